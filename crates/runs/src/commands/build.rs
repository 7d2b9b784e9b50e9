//! `runs build`

mod linker;

use std::env::consts::EXE_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, ensure};
use runs_codegen::{Library, ProgramObject};
use runs_files::write_atomically;
use runs_ir::Game;
use runs_runtime::{Description, LoadError};

use crate::output::{self, Status};
use crate::project;

/// Compile a game to a program or a library that needs no toolchain
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The file to write. A library's header goes beside it, with the extension `.h`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to make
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
        let holds_text = self.out.is_file()
            && fs::read_to_string(&self.out)
                .is_ok_and(|text| !text.is_empty() && !text.contains('\0'));
        ensure!(!holds_text, "`{}` holds text, which a build would replace", self.out.display());
        let (workspace, package) = project::open_code(&self.path)?;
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
    let scratch = tempfile::tempdir()?;
    let linked = linker::link(&object.finish(&description)?, scratch.path())?;
    // Windows runs no program that lacks an extension.
    let out = if out.extension().is_none() { &out.with_extension(EXE_EXTENSION) } else { out };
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
