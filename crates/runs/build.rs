//! Builds `runs-standalone` as a static library, which the binary carries for `runs build`.
//!
//! Cargo cannot yet depend on another crate's artifact, so this runs it again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let variable = |name| env::var(name).expect("cargo sets it");
    for input in ["files", "ir", "interp", "native", "runtime", "standalone", "text", "value"] {
        println!("cargo::rerun-if-changed=../runs-{input}/src");
        println!("cargo::rerun-if-changed=../runs-{input}/Cargo.toml");
    }
    println!("cargo::rerun-if-changed=../../Cargo.lock");

    // Every profile's build uses the one library, so it is made in a folder above them all.
    let (out, target) = (PathBuf::from(variable("OUT_DIR")), variable("TARGET"));
    let folder = out.ancestors().nth(4).expect("it is inside the target folder").join("standalone");
    let needs = folder.join(format!("{target}.libraries"));
    let status = Command::new(variable("CARGO"))
        .args(["rustc", "--package=runs-standalone", "--crate-type=staticlib"])
        .args(["--profile=standalone", "--target", &target, "--target-dir"])
        .arg(&folder)
        .arg("--")
        .arg(format!("--print=native-static-libs={}", needs.display()))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .expect("cargo can be run");
    assert!(status.success(), "the standalone runtime does not build");

    let name =
        if target.ends_with("msvc") { "runs_standalone.lib" } else { "libruns_standalone.a" };
    let copy = |from: &Path, name| fs::copy(from, out.join(name)).expect("it has been built");
    copy(&folder.join(&target).join("standalone").join(name), "standalone.a");
    copy(&needs, "standalone.libraries");
    if !target.ends_with("msvc") {
        strip_debug_information(&out.join("standalone.a"), &target);
    }
}

/// Cargo strips only what it links, and the standard library comes with debug information. `strip`
/// is installed with the linker.
fn strip_debug_information(archive: &Path, target: &str) {
    let mut strip = Command::new("strip");
    if !target.contains("apple") {
        // Bitcode is for a link-time optimisation that has been done already.
        strip.args(["--remove-section=.llvmbc", "--remove-section=.llvmcmd"]);
    }
    let status = strip.arg("-S").arg(archive).status().expect("`strip` can be run");
    assert!(status.success(), "the standalone runtime cannot be stripped");
}
