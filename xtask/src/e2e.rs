//! Tests that drive outside programs: a browser, the editors, other people's clients and relays.
//!
//! Each folder of `e2e/` with a `run` script is a suite. The script takes the binary, installs what
//! it needs, lints its own code, and fails if any test does. `XTASK` names this program.

use std::io::{self, Seek, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;
use std::{env, fs, thread};

use anyhow::ensure;

use crate::{cargo, root};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Folders of `e2e/` [default: all]
    suites: Vec<String>,
    /// The binary to test [default: a debug build]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// A suite to leave out
    #[arg(long, value_name = "SUITE")]
    skip: Vec<String>,
    /// How many suites run at once
    #[arg(long, default_value = "2")]
    jobs: NonZero<usize>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let known = suites()?;
        for name in self.suites.iter().chain(&self.skip) {
            ensure!(known.contains(name), "no suite is called `{name}`: try {}", known.join(", "));
        }
        let binary = match self.binary {
            Some(binary) => fs::canonicalize(binary)?,
            None => {
                cargo("build --locked")?;
                root().join("target/debug/runs")
            }
        };
        let mut names = if self.suites.is_empty() { known } else { self.suites };
        names.retain(|name| !self.skip.contains(name));
        let (queue, failed) = (Mutex::new(names.iter()), Mutex::new(Vec::new()));
        let next = || queue.lock().expect("no thread panics").next();
        let work = || -> anyhow::Result<()> {
            while let Some(name) = next() {
                if !run_suite(name, &binary)? {
                    failed.lock().expect("no thread panics").push(name.as_str());
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs.get()).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no thread panics"))
        })?;
        let failed = failed.into_inner().expect("no thread panics");
        ensure!(failed.is_empty(), "these suites failed: {}", failed.join(", "));
        Ok(())
    }
}

/// Says whether it passed. Its output is shown at its end, so that suites do not mix theirs.
fn run_suite(name: &str, binary: &Path) -> anyhow::Result<bool> {
    let (folder, mut log, start) =
        (root().join("e2e").join(name), tempfile::tempfile()?, Instant::now());
    let mut command = Command::new(folder.join("run"));
    command.arg(binary).current_dir(folder).env("XTASK", env::current_exe()?);
    let status = command.stdout(log.try_clone()?).stderr(log.try_clone()?).status()?;
    let mut out = io::stderr().lock();
    writeln!(out, "== e2e/{name} took {} s", start.elapsed().as_secs())?;
    log.rewind()?;
    io::copy(&mut log, &mut out)?;
    Ok(status.success())
}

fn suites() -> anyhow::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root().join("e2e"))? {
        let entry = entry?;
        if entry.path().join("run").is_file() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}
