//! `runs build`: compiles a game to a program or a C library, or prints a stage of the compiler.

mod linker;
mod output_kinds;

use std::env::consts::EXE_EXTENSION;
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, bail, ensure};
use runs_codegen::{Library, ProgramObject, dump_clif, dump_mir};
use runs_files::Output;
use runs_ir::{EntryPoint, Game};
use runs_runtime::{GameMetadata, LoadError};

use crate::output::{self, Status};
use crate::{output_paths, project};

/// Compile a game to a program or a library that needs no toolchain
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The file to write. A library's header goes beside it, with the extension `.h`
    #[arg(
        long,
        value_name = "FILE",
        required_unless_present = "emit",
        required_if_eq_any = [("emit", "exe"), ("emit", "lib")]
    )]
    out: Option<PathBuf>,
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
    /// The typed IR, on stdout
    Ir,
    /// The mid-level IR after each pass, on stdout
    Mir,
    /// The Cranelift IR after each pass, on stdout
    Clif,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        match (self.emit, &self.out) {
            (Emit::Exe, Some(out)) => self.program(out)?,
            (Emit::Lib, Some(out)) => self.library(out)?,
            (Emit::Exe | Emit::Lib, None) => unreachable!("clap requires `--out` for these"),
            (_, Some(_)) => {
                bail!("`--emit ir`, `mir` and `clif` print to stdout, and take no `--out`")
            }
            (Emit::Ir, None) => self.print(|entry| Ok(vec![entry.program.clone()]))?,
            (Emit::Mir, None) => self.print(dump_mir)?,
            (Emit::Clif, None) => self.print(dump_clif)?,
        }
        Ok(Status::Success)
    }

    /// The game, and the prefix of its package.
    fn game(&self) -> anyhow::Result<(Game, String)> {
        let (workspace, package) = project::open_code(&self.path)?;
        let game = workspace.game(package, self.entry.as_deref())?;
        Ok((game, package.prefix(workspace.db()).as_deref().unwrap_or("game").to_owned()))
    }

    fn program(&self, out: &Path) -> anyhow::Result<()> {
        // Windows runs no program that lacks an extension.
        let out = match out.extension() {
            Some(_) => out.to_owned(),
            None => out.with_extension(EXE_EXTENSION),
        };
        let out = output_paths::check(&out, output_kinds::PROGRAM)?;
        write_program(self.game()?.0, &out)
    }

    fn library(&self, out: &Path) -> anyhow::Result<()> {
        let header = out.with_extension("h");
        ensure!(header != out, "`--out` names the library, and the header goes beside it");
        let archive = output_paths::check(out, output_kinds::LIBRARY)?;
        let header = output_paths::check(&header, output_kinds::HEADER)?;
        let (game, prefix) = self.game()?;
        let library = Library::compile(&game, &prefix).map_err(LoadError::from)?;
        write(&archive, &library.archive)?;
        write(&header, library.header.as_bytes())?;
        Ok(())
    }

    /// Prints what `dump` makes of the game's `init`, and then of its tick.
    fn print<T: Display>(
        &self,
        dump: impl Fn(&EntryPoint) -> Result<Vec<T>, runs_codegen::Error>,
    ) -> anyhow::Result<()> {
        let (game, _) = self.game()?;
        let mut sections = Vec::new();
        for entry in game.init.iter().chain([&game.tick]) {
            sections.extend(dump(entry).map_err(LoadError::from)?.iter().map(T::to_string));
        }
        Ok(io::stdout().write_all(sections.join("\n").as_bytes())?)
    }
}

fn write_program(game: Game, out: &Output) -> anyhow::Result<()> {
    let object = ProgramObject::compile(&game).map_err(LoadError::from)?;
    let description = GameMetadata { game, tick: object.tick.clone(), init: object.init.clone() };
    let description = description.into_json(output::current_dir()).map_err(Error::msg)?;
    let scratch = tempfile::tempdir()?;
    let linked = linker::link(&object.finish(&description)?, scratch.path())?;
    Ok(write(out, &fs::read(&linked)?)?.set_permissions(linked.metadata()?.permissions())?)
}

fn write(output: &Output, contents: &[u8]) -> anyhow::Result<fs::File> {
    let path = output.path();
    let file =
        output.write(contents).with_context(|| format!("cannot write `{}`", path.display()))?;
    anstream::eprintln!("Wrote {}", output::display_path(path));
    Ok(file)
}
