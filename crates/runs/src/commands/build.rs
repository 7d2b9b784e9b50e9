//! `runs build`

mod kinds;
mod linker;

use std::env::consts::EXE_EXTENSION;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Error, ensure};
use runs_codegen::{Library, ProgramObject};
use runs_files::Output;
use runs_ir::Game;
use runs_runtime::{Description, LoadError};

use crate::output::{self, Status};
use crate::{output_paths, project};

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
        let (main, header) = match self.emit {
            // Windows runs no program that lacks an extension.
            Emit::Exe if self.out.extension().is_none() => (
                output_paths::claim(&self.out.with_extension(EXE_EXTENSION), kinds::PROGRAM)?,
                None,
            ),
            Emit::Exe => (output_paths::claim(&self.out, kinds::PROGRAM)?, None),
            Emit::Lib => {
                let header = self.out.with_extension("h");
                ensure!(
                    header != self.out,
                    "`--out` names the library, and the header goes beside it"
                );
                (
                    output_paths::claim(&self.out, kinds::LIBRARY)?,
                    Some(output_paths::claim(&header, kinds::HEADER)?),
                )
            }
        };
        let (workspace, package) = project::open_code(&self.path)?;
        let game = workspace.game(package, self.entry.as_deref())?;
        if let Some(header) = header {
            let prefix = package.prefix(workspace.db()).as_deref().unwrap_or("game");
            let library = Library::compile(&game, prefix).map_err(LoadError::from)?;
            write(&main, &library.archive)?;
            write(&header, library.header.as_bytes())?;
        } else {
            program(game, &main)?;
        }
        Ok(Status::Fine)
    }
}

fn program(game: Game, out: &Output) -> anyhow::Result<()> {
    let object = ProgramObject::compile(&game).map_err(LoadError::from)?;
    let description = Description { game, tick: object.tick.clone(), init: object.init.clone() };
    let description = description.into_json(output::base()).map_err(Error::msg)?;
    let scratch = tempfile::tempdir()?;
    let linked = linker::link(&object.finish(&description)?, scratch.path())?;
    Ok(write(out, &fs::read(&linked)?)?.set_permissions(linked.metadata()?.permissions())?)
}

fn write(output: &Output, contents: &[u8]) -> anyhow::Result<fs::File> {
    let path = output.path();
    let file =
        output.write(contents).with_context(|| format!("cannot write `{}`", path.display()))?;
    anstream::eprintln!("Wrote {}", output::shown(path));
    Ok(file)
}
