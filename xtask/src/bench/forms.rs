//! The short forms of the language, each beside the same work written out by hand.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Rig;
use super::figures::{median, processor_time, reported, spread};
use super::workloads::{self, MANIFEST};

const ROUNDS: usize = 7;

/// Enough for a good part of a second.
const TICKS: usize = 4000;

/// What is measured, and its name in `forms.runs`.
const PAIRS: [(&str, &str); 12] = [
    ("`list:push` and `list:pop`", "stack"),
    ("`list:contains`", "contains"),
    ("`list:index_of`", "index_of"),
    ("`list:sum`", "sum"),
    ("`list:swap`", "swap"),
    ("`list:insert` and `list:remove_at`", "shift"),
    ("A generic Processor", "generic"),
    ("Draws with `&rng`", "draws"),
    ("A comprehension", "comprehension"),
    ("`match` on an enum with fields", "match"),
    ("`??`", "coalesce"),
    ("`range(a, b)`", "range"),
];

pub(super) fn measure(rig: &Rig) -> Result<()> {
    println!("| Form | Short / by hand | Time by hand |");
    println!("|---|---|---|");
    for (title, name) in PAIRS {
        let games = ["short", "by_hand"].map(|spelling| game(rig, &format!("{name}_{spelling}")));
        let games = games.into_iter().collect::<Result<Vec<_>>>()?;
        let (mut times, mut first) = ([const { Vec::new() }; 2], None);
        for _ in 0..ROUNDS {
            for (game, times) in games.iter().zip(&mut times) {
                let ((time, checksum), (overhead, _)) =
                    (run(rig, game, TICKS + 1)?, run(rig, game, 1)?);
                ensure!(*first.get_or_insert(checksum) == checksum, "the two `{name}`s disagree");
                times.push(time.saturating_sub(overhead));
            }
        }
        let [short, by_hand] = times;
        println!("| {title} | {} | {:.2?} |", spread(&short, &by_hand), median(by_hand.clone()));
    }
    Ok(())
}

/// A game whose tick calls that Processor.
fn game(rig: &Rig, processor: &str) -> Result<PathBuf> {
    let step = format!("processor step(inout world: world)\n  {processor}(world)\n");
    let source = workloads::read("forms.runs")? + &step;
    rig.package(processor, [("runs.toml".into(), MANIFEST.into()), ("game.runs".into(), source)])
}

/// The time that it takes, and the checksum.
fn run(rig: &Rig, game: &Path, ticks: usize) -> Result<(Duration, i64)> {
    let mut printed = String::new();
    let time = processor_time(|| {
        let output = rig.runs(game).args(["run", "--ticks", &ticks.to_string()]).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        printed = String::from_utf8(output.stdout)?;
        Ok(())
    })?;
    Ok((time, reported(&printed, "produces")?["sum"].as_i64().context("there is no checksum")?))
}
