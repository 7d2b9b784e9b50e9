//! Benchmarks. Each drives the release binary as a user would, and prints what it measured.

mod debugging;
mod editing;
mod figures;
mod forms;
mod lsp;
mod playing;
mod recording;
mod reload;
mod scores;
mod ticks;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;

use self::figures::{median, megabytes, memory, timed};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// All of them, if none is named
    subjects: Vec<Subject>,
    /// Measure this binary, and build none
    #[arg(long)]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    /// Breakpoints that are not hit, beside a plain run, and stepping back a million ticks in
    Debugging,
    /// A cold check, and keystrokes in the language server
    Editing,
    /// Generic calls, `match` and the other short forms, beside the same work written out
    Forms,
    /// A thousand reloads, seeking in an hour's history, and a crowded view
    Playing,
    /// What history and a recording add to the duel's ticks
    Recording,
    /// From a save to the next tick, beside `rustc -O`
    Reload,
    /// Six workloads, beside Rust and LuaJIT, which must be on PATH
    Ticks,
    /// Exploring a million configurations of a MAPS Score
    Scores,
    /// The same workloads on all cores, beside one
    Threads,
}

/// The binary that is measured, and a folder to work in.
struct Rig {
    binary: PathBuf,
    scratch: tempfile::TempDir,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let binary = match self.binary {
            Some(binary) => binary.canonicalize()?,
            None => {
                crate::cargo("build --release --package runs")?;
                crate::root().join("target/release/runs")
            }
        };
        let rig = Rig { binary, scratch: tempfile::tempdir()? };
        let subjects =
            if self.subjects.is_empty() { Subject::value_variants() } else { &self.subjects };
        subjects.iter().try_for_each(|subject| match subject {
            Subject::Debugging => debugging::measure(&rig),
            Subject::Editing => editing::measure(&rig),
            Subject::Forms => forms::measure(&rig),
            Subject::Playing => playing::measure(&rig),
            Subject::Recording => recording::measure(&rig),
            Subject::Reload => reload::measure(&rig),
            Subject::Ticks => ticks::measure(&rig),
            Subject::Scores => scores::measure(&rig),
            Subject::Threads => ticks::measure_threads(&rig),
        })
    }
}

impl Rig {
    /// The binary, to be run in a folder.
    fn runs(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(folder).env("RUNS_HOME", self.scratch.path().join("home"));
        command
    }

    /// Writes files into a new folder.
    fn package(
        &self,
        name: &str,
        files: impl IntoIterator<Item = (String, String)>,
    ) -> anyhow::Result<PathBuf> {
        let folder = self.scratch.path().join(name);
        std::fs::create_dir_all(&folder)?;
        files.into_iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))?;
        Ok(folder)
    }

    /// A new copy of the duel, beside a copy of the package that it depends on.
    fn duel(&self, name: &str) -> anyhow::Result<PathBuf> {
        let folder = self.scratch.path().join(name);
        for package in ["duel", "physics"] {
            std::fs::create_dir_all(folder.join(package))?;
            for entry in crate::root().join("examples").join(package).read_dir()? {
                let entry = entry?;
                if entry.file_type()?.is_file() {
                    std::fs::copy(entry.path(), folder.join(package).join(entry.file_name()))?;
                }
            }
        }
        Ok(folder.join("duel"))
    }
}
