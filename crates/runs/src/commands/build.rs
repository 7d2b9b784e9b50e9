//! `runs build`

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Error, bail, ensure};
use runs_codegen::{Library, ProgramObject};
use runs_ir::Game;
use runs_runtime::{Description, LoadError, write_atomically};

use crate::output::{self, Status};
use crate::project;

/// The runtime with no compiler, and the system's libraries that it needs.
const STANDALONE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/standalone.a"));
const LIBRARIES: &str = include_str!(concat!(env!("OUT_DIR"), "/standalone.libraries"));

const HOW_TO_GET_A_LINKER: &str = "install a C compiler (`apt install gcc`, `dnf install gcc` or \
    `xcode-select --install`), or name one in `CC`; `--emit lib` needs none";

/// Compile a game to a program or a library that needs no toolchain
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The file to write. A library's header goes beside it, with the extension `.h`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, value_enum, default_value = "exe")]
    emit: Emit,
    /// The Network or Processor to run as the tick, in place of the manifest's
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// A program that runs the game as `runs run` does
    Exe,
    /// A static library, and a header for C and C++
    Lib,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let is_source = runs_workspace::is_source(&self.out)
            || self.out.ends_with(runs_workspace::MANIFEST_NAME);
        ensure!(
            !is_source,
            "`{}` is no name for a build, which would take a source's place",
            self.out.display()
        );
        let (workspace, package) = project::open(&self.path)?;
        let game = workspace.game(package, self.entry.as_deref())?;
        match self.emit {
            Emit::Exe => program(game, &self.out)?,
            Emit::Lib => {
                let prefix = package.prefix(workspace.db()).as_deref().unwrap_or("game");
                library(&game, prefix, &self.out)?;
            }
        }
        Ok(Status::Fine)
    }
}

fn program(game: Game, out: &Path) -> anyhow::Result<()> {
    let object = ProgramObject::compile(&game).map_err(LoadError::from)?;
    let description = Description { game, tick: object.tick.clone(), init: object.init.clone() };
    let description = description.into_json(output::base()).map_err(Error::msg)?;
    let folder = tempfile::tempdir()?;
    let [game, runtime, linked] = ["game.o", "runtime.a", "game"].map(|it| folder.path().join(it));
    fs::write(&game, object.finish(&description)?)?;
    fs::write(&runtime, STANDALONE)?;

    let linker = env::var_os("CC").unwrap_or_else(|| OsString::from("cc"));
    let trimming =
        if cfg!(target_os = "macos") { "-Wl,-dead_strip" } else { "-Wl,--gc-sections,-s" };
    let mut command = Command::new(&linker);
    command.args([&game, &runtime]).args(LIBRARIES.split_whitespace());
    let outcome = match command.args([trimming, "-o"]).arg(&linked).output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("there is no linker called `{}`: {HOW_TO_GET_A_LINKER}", linker.display())
        }
        outcome => outcome.with_context(|| format!("cannot run `{}`", linker.display()))?,
    };
    let complaint = String::from_utf8_lossy(&outcome.stderr);
    ensure!(
        outcome.status.success(),
        "`{}` could not link the game:\n{complaint}",
        linker.display()
    );
    Ok(write(out, &fs::read(&linked)?)?.set_permissions(linked.metadata()?.permissions())?)
}

fn library(game: &Game, prefix: &str, out: &Path) -> anyhow::Result<()> {
    let header_path = out.with_extension("h");
    ensure!(header_path != out, "`--out` names the library, and the header goes beside it");
    let Library { archive, header } = Library::compile(game, prefix).map_err(LoadError::from)?;
    write(out, &archive)?;
    write(&header_path, header.as_bytes()).map(drop)
}

fn write(path: &Path, contents: &[u8]) -> anyhow::Result<fs::File> {
    let file = write_atomically(path, contents);
    let file = file.with_context(|| format!("cannot write `{}`", path.display()))?;
    anstream::eprintln!("Wrote {}", output::shown(path));
    Ok(file)
}
