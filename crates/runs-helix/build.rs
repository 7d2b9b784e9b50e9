//! Builds the grammar as the shared library that Helix loads, so that users need no C compiler.

use std::env;
use std::path::Path;

const SOURCES: &str = "../../editors/helix/grammar/src";

fn main() {
    println!("cargo::rerun-if-changed={SOURCES}");
    let mut build = cc::Build::new();
    build.std("c11").opt_level(1).debug(false).include(SOURCES);
    build.files(["parser.c", "scanner.c"].map(|name| Path::new(SOURCES).join(name)));
    let objects = build.compile_intermediates();
    for object in &objects {
        println!("cargo::rustc-link-arg-tests={}", object.display());
    }

    let library = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("grammar.so");
    let compiler = build.get_compiler();
    let mut link = compiler.to_command();
    link.args(objects);
    if compiler.is_like_msvc() {
        link.args(["/LD", "/link", &format!("/out:{}", library.display())]);
    } else {
        link.args(["-shared", "-o"]).arg(library);
    }
    assert!(link.status().is_ok_and(|status| status.success()), "{link:?} failed");
}
