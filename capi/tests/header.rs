//! `include/segue.h` must be what cbindgen makes of the source. With `SEGUE_UPDATE_HEADER=1` this test rewrites it.

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};
use std::path::Path;

#[test]
fn the_header_is_up_to_date() {
    let capi = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = Config {
        language: Language::C,
        header: Some(include_str!("../tutorial.h").trim_end().into()),
        include_guard: Some("SEGUE_H".into()),
        after_includes: Some(format!("\n#define SEGUE_VERSION \"{}\"", env!("CARGO_PKG_VERSION"))),
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into(),
        cpp_compat: true,
        usize_is_size_t: true,
        style: Style::Both,
        documentation_style: DocumentationStyle::C99,
        line_length: 120,
        tab_width: 4,
        ..Config::default()
    };
    let mut header = Vec::new();
    Builder::new().with_config(config).with_src(capi.join("src/lib.rs")).generate().unwrap().write(&mut header);
    let header = String::from_utf8(header).unwrap();

    let path = capi.join("../include/segue.h");
    if std::env::var_os("SEGUE_UPDATE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().lines().eq(header.lines()),
        "include/segue.h is stale: run `SEGUE_UPDATE_HEADER=1 cargo test -p segue-capi --test header`"
    );
}
