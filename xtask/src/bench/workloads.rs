//! The games in `xtask/workloads`.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

pub(super) const MANIFEST: &str = "[package]\nprefix = \"bench\"\n[game]\ninit = \"setup\"\n";

pub(super) struct Workload {
    pub name: &'static str,
    /// The usual `SIZE`, and one that makes a tick ten times the work.
    pub sizes: [usize; 2],
    /// A tick's work is `SIZE` to this power.
    pub dimensions: i32,
    /// Enough for a good part of a second at the usual size.
    pub ticks: usize,
}

pub(super) const WORKLOADS: [Workload; 6] = [
    Workload { name: "entities", sizes: [10_000, 100_000], dimensions: 1, ticks: 6_000 },
    Workload { name: "gravity", sizes: [300, 949], dimensions: 2, ticks: 1_000 },
    Workload { name: "collisions", sizes: [500, 1_581], dimensions: 2, ticks: 2_500 },
    Workload { name: "fixed_point", sizes: [2_000, 20_000], dimensions: 1, ticks: 12_000 },
    Workload { name: "automaton", sizes: [256, 810], dimensions: 2, ticks: 2_000 },
    Workload { name: "flood", sizes: [256, 810], dimensions: 2, ticks: 600 },
];

pub(super) fn folder() -> PathBuf {
    crate::root().join("xtask/workloads")
}

pub(super) fn read(name: &str) -> Result<String> {
    Ok(fs::read_to_string(folder().join(name))?)
}

/// A workload as one file, which gives its checksum in the last of that many ticks.
pub(super) fn source(name: &str, size: usize, ticks: usize) -> Result<String> {
    let mut source = format!("const SIZE = {size}\nconst TICKS = {ticks}\n");
    for part in ["common", "main", name] {
        source += &read(&format!("{part}.runs"))?;
    }
    Ok(source)
}
