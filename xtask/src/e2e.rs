//! Tests that drive outside programs: a browser, the editors, other people's clients and relays.
//!
//! Each folder of `e2e/` with a `run` script is a suite. The script takes the binary, installs what
//! it needs, lints its own code, and fails if any test does.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::ensure;

use crate::{cargo, root};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Folders of `e2e/` [default: all]
    suites: Vec<String>,
    /// The binary to test [default: a debug build]
    #[arg(long)]
    binary: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let known = suites()?;
        for name in &self.suites {
            ensure!(known.contains(name), "no suite is called `{name}`: try {}", known.join(", "));
        }
        let binary = match self.binary {
            Some(binary) => fs::canonicalize(binary)?,
            None => {
                cargo("build --locked")?;
                root().join("target/debug/runs")
            }
        };
        let mut failed = Vec::new();
        for name in if self.suites.is_empty() { known } else { self.suites } {
            eprintln!("== e2e/{name}");
            let folder = root().join("e2e").join(&name);
            if !Command::new(folder.join("run"))
                .arg(&binary)
                .current_dir(folder)
                .status()?
                .success()
            {
                failed.push(name);
            }
        }
        ensure!(failed.is_empty(), "these suites failed: {}", failed.join(", "));
        Ok(())
    }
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
