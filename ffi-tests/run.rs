//! Builds the two libraries, then compiles and runs the programs in `c/` against them, as a C user would.
//!
//! `$CC` names the compiler. `$SEGUE_RUNNER` is a command to run each program under, such as `valgrind -q`.

#![cfg(unix)]

use std::env::{self, consts::DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const TEMPORARY_DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");

/// The start of the sample corpus. All of it would take minutes under Valgrind.
static SAMPLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let text = fs::read_to_string(Path::new(ROOT).join("examples/sample/phones.txt")).unwrap();
    let path = Path::new(TEMPORARY_DIRECTORY).join("phones.txt");
    fs::write(&path, text.split_inclusive('\n').take(150).collect::<String>()).unwrap();
    path
});

/// Cargo builds only Rust libraries for a test, so it is asked for these. Naming this test in the request gives the
/// dependencies the features that they have under `cargo test --workspace`, so they are not built again.
static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(TEMPORARY_DIRECTORY).parent().unwrap();
    run_command(
        Command::new(env!("CARGO")).args(["build", "--workspace", "--lib", "--test", "c", "--target-dir"]).arg(target),
    );
    target.join("debug")
});

fn run_command(command: &mut Command) -> String {
    let output = command.current_dir(ROOT).output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Returns the program's standard output.
fn run_program(source: &str, library_suffix: &str, flags: &[&str]) -> String {
    let program = Path::new(TEMPORARY_DIRECTORY).join(format!("{}{library_suffix}.run", source.replace('/', "-")));
    run_command(
        Command::new(env::var("CC").unwrap_or("cc".into()))
            .args(["-std=c99", "-g", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Iinclude", source, "-o"])
            .args([&program, &LIBRARIES.join(format!("libsegue{library_suffix}"))])
            .args(["-pthread", "-lm", "-ldl"])
            .args(flags),
    );
    let runner = env::var("SEGUE_RUNNER").unwrap_or_default();
    run_command(Command::new("env").args(runner.split_whitespace()).arg(program).arg(&*SAMPLE))
}

fn run_with_both_libraries(source: &str) -> String {
    let stdout = run_program(source, ".a", &[]);
    assert_eq!(stdout, run_program(source, DLL_SUFFIX, &[]));
    stdout
}

#[test]
fn bad_arguments_are_rejected_and_change_nothing() {
    run_with_both_libraries("ffi-tests/c/arguments.c");
}

#[test]
fn every_way_to_give_an_utterance_agrees() {
    run_with_both_libraries("ffi-tests/c/learning.c");
}

#[test]
fn any_sequence_of_calls_leaves_a_valid_segmenter() {
    run_program("ffi-tests/c/sequences.c", ".a", &[]);
}

#[test]
fn results_have_the_expected_values() {
    run_with_both_libraries("ffi-tests/c/results.c");
}

#[test]
fn streams_ids_and_networks_have_the_expected_values() {
    run_with_both_libraries("ffi-tests/c/speech.c");
}

#[test]
fn files_are_read_as_the_command_reads_them() {
    run_with_both_libraries("ffi-tests/c/formats.c");
}

#[test]
fn words_are_split_into_morphs() {
    run_with_both_libraries("ffi-tests/c/morph.c");
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_allocation_is_a_status() {
    run_program(
        "ffi-tests/c/allocation.c",
        ".a",
        &["-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign"],
    );
}

#[test]
fn stack_use_does_not_grow_with_the_input() {
    // Valgrind forbids reading below the stack pointer, which is how this measures.
    if env::var_os("SEGUE_RUNNER").is_none() {
        print!("{}", run_program("ffi-tests/c/stack.c", ".a", &[]));
    }
}

#[test]
fn the_example_segments_the_sample() {
    let (stdout, input) = (run_with_both_libraries("examples/segment.c"), fs::read_to_string(&*SAMPLE).unwrap());
    assert_eq!(stdout.replace(' ', ""), input.replace(' ', ""));
    let [lines, words, symbols] =
        [input.lines().count(), stdout.split_whitespace().count(), input.split_whitespace().count()];
    assert!(2 * lines < words && 2 * words < symbols, "{words} words");
}

#[test]
fn every_function_of_the_header_is_tested() {
    let read = |path| fs::read_to_string(path).unwrap();
    let programs: String =
        fs::read_dir(Path::new(ROOT).join("ffi-tests/c")).unwrap().map(|file| read(file.unwrap().path())).collect();
    let header = read(Path::new(ROOT).join("include/segue.h"));
    let declarations = header.lines().filter(|line| line.starts_with("segue_status ") || line.starts_with("void "));
    let names: Vec<_> = declarations.map(|line| line.split([' ', '(']).nth(1).unwrap()).collect();
    assert!(names.contains(&"segue_push"));
    let untested: Vec<_> = names.iter().filter(|name| !programs.contains(&format!("{name}("))).collect();
    assert!(untested.is_empty(), "no program in ffi-tests/c calls {untested:?}");
}
