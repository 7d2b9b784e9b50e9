//! Measures what history and recording cost the duel, and how long seeking takes.
//!
//! `cargo run --release -p runs-runtime --example history_speed`

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use runs_runtime::{Build, Engine, Runner};
use runs_workspace::Workspace;
use serde_json::{Value as Json, json};

/// Ticks are timed in bursts. As in real play, the recording's writer catches up between them.
const BURST: u64 = 500;
const BURSTS: u64 = 200;
const LONG_GAME: u64 = 1_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let mut workspace = Workspace::new(scratch.path());
    let duel = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/duel");
    let package = workspace.open(&duel)?;
    let game = workspace.game(package, None)?;
    let start = || Ok::<_, Box<dyn Error>>(Runner::start(Build::new(game.clone(), Engine::Jit)?)?);

    for hold in [1, 10] {
        let (mut plain, mut recorded) = (start()?, start()?);
        let file = scratch.path().join("duel.jsonl");
        recorded.record(&file)?;
        let (mut times, mut whole) = ([Vec::new(), Vec::new()], Duration::ZERO);
        for _ in 0..BURSTS {
            times[0].push(play(&mut plain, BURST, hold)?);
            let began = Instant::now();
            times[1].push(play(&mut recorded, BURST, hold)?);
            recorded.flush_recording()?;
            whole += began.elapsed();
        }
        let [plain, recorded] = times.map(|it| percentile(it, 50) / BURST as u32);
        let ticks = BURST * BURSTS;
        println!(
            "new inputs every {hold} ticks: a tick takes {plain:?}, or {recorded:?} while recording \
             ({:?} with the writer's work, {} bytes)",
            whole / ticks as u32,
            file.metadata()?.len() / ticks
        );
    }

    let mut runner = start()?;
    play(&mut runner, LONG_GAME, 1)?;
    let mut seeks = Vec::new();
    for i in 1..=500 {
        let began = Instant::now();
        runner.seek(i * 618_033 % LONG_GAME)?;
        seeks.push(began.elapsed());
    }
    let [median, worst] = [50, 100].map(|rank| percentile(seeks.clone(), rank));
    let (ticks, mebibytes) = (runner.history(), runner.history_bytes() >> 20);
    println!(
        "ticks {ticks:?} take {mebibytes} MiB; a seek takes {median:?}, and at worst {worst:?}"
    );
    Ok(())
}

/// Gives new inputs every `hold` ticks, as JSON, and says how long it all took.
fn play(runner: &mut Runner, ticks: u64, hold: u64) -> Result<Duration, Box<dyn Error>> {
    let pad = |n: i64| json!({"turn": n % 3 - 1, "thrust": n % 4 == 0, "fire": n % 5 == 0});
    let moves: Vec<Json> = (0..60).map(|n| json!({"pads": [pad(n), pad(n / 2)]})).collect();
    let began = Instant::now();
    for tick in runner.ticks()..runner.ticks() + ticks {
        if tick % hold == 0 {
            runner.set_inputs(&moves[(tick / hold) as usize % moves.len()])?;
        }
        runner.tick()?;
    }
    Ok(began.elapsed())
}

fn percentile(mut times: Vec<Duration>, rank: usize) -> Duration {
    times.sort();
    times[(times.len() - 1) * rank / 100]
}
