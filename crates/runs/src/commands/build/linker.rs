//! Links a game's object file with the runtime, through the system's linker.

use std::env::consts::{ARCH, EXE_EXTENSION};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, bail, ensure};

/// The runtime with no compiler, and the system's libraries that it needs.
const STANDALONE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/standalone.a"));
const LIBRARIES: &str = include_str!(concat!(env!("OUT_DIR"), "/standalone.libraries"));

const IS_MSVC: bool = cfg!(target_env = "msvc");

const HOW_TO_GET_ONE: &str = if IS_MSVC {
    "install the Visual Studio Build Tools for C++"
} else {
    "install a C compiler (`apt install gcc`, `dnf install gcc` or `xcode-select --install`), or \
     name one in `CC`"
};

/// Returns the path of the program, which is in `scratch`.
pub(super) fn link(object: &[u8], scratch: &Path) -> anyhow::Result<PathBuf> {
    let [game, runtime] = ["game.o", "runtime.a"].map(|name| scratch.join(name));
    fs::write(&game, object)?;
    fs::write(&runtime, STANDALONE)?;

    let program = scratch.join("game").with_extension(EXE_EXTENSION);
    let mut command = if IS_MSVC { msvc(&program) } else { cc(&program) };
    let name = command.get_program().display().to_string();
    let outcome = match command.args([game, runtime]).args(LIBRARIES.split_whitespace()).output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("there is no linker called `{name}`: {HOW_TO_GET_ONE}; `--emit lib` needs none")
        }
        outcome => outcome.with_context(|| format!("cannot run `{name}`"))?,
    };
    let complaint = [outcome.stdout, outcome.stderr].concat();
    let complaint = String::from_utf8_lossy(&complaint);
    ensure!(outcome.status.success(), "`{name}` could not link the game:\n{complaint}");
    Ok(program)
}

fn cc(program: &Path) -> Command {
    let trimming =
        if cfg!(target_os = "macos") { "-Wl,-dead_strip" } else { "-Wl,--gc-sections,-s" };
    let mut command = Command::new(env::var_os("CC").unwrap_or_else(|| "cc".into()));
    command.args([trimming, "-o"]).arg(program);
    command
}

fn msvc(program: &Path) -> Command {
    let mut command =
        find_msvc_tools::find(ARCH, "link.exe").unwrap_or_else(|| Command::new("link.exe"));
    let out = OsString::from_iter(["/OUT:".as_ref(), program.as_os_str()]);
    command.args(["/NOLOGO", "/SUBSYSTEM:CONSOLE", "/OPT:REF"]).arg(out);
    command
}
