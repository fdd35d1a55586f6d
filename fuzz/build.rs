//! Compiles the C program that the `calls` target drives.

fn main() {
    for file in ["../ffi-tests/c/sequences.c", "../ffi-tests/c/check.h", "../include/segue.h"] {
        println!("cargo::rerun-if-changed={file}");
    }
    cc::Build::new()
        .file("../ffi-tests/c/sequences.c")
        .include("../include")
        .define("FUZZING", None)
        .compile("sequences");
}
