//! From a saved edit to the first tick on the new code, beside rebuilding the same game in Rust.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::Rig;
use super::figures::{median, quartiles, ratios, timed};
use super::workloads::{self, WORKLOADS};

const COPIES: [usize; 2] = [1, 10];
const EDITS: usize = 101;
const REBUILDS: usize = 5;

/// In a Processor that is inlined into a dispatch, so the whole loop is compiled again.
const EDITED_FILE: &str = "entities_0.runs";
const EDITED_TEXT: &str = "energy += 3";

/// `runs run --stdio --watch`, which ends when this is dropped and its input closes.
struct Watched {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
    edited: PathBuf,
    source: String,
    lines: usize,
}

pub(super) fn measure(rig: &Rig) -> Result<()> {
    let mut games = [Watched::start(rig, COPIES[0])?, Watched::start(rig, COPIES[1])?];
    let mut times = [const { Vec::new() }; 2];
    for edit in 0..EDITS {
        for (game, times) in games.iter_mut().zip(&mut times) {
            times.push(game.reload(edit)?);
        }
    }
    println!("| Lines of RUNS | Save to tick | `rustc -O` | Ratio |");
    println!("|---|---|---|---|");
    for ((Watched { lines, .. }, times), copies) in games.iter().zip(&times).zip(COPIES) {
        let (reload, rebuild) = (median(times.clone()), rebuild(rig, copies)?);
        let ratio = rebuild.div_duration_f64(reload);
        println!("| {lines} | {reload:.1?} | {rebuild:.0?} | 1/{ratio:.0} |");
    }
    let [low, middle, high] = quartiles(ratios(&times[1], &times[0]));
    println!(
        "\nThe larger takes {middle:.2} times as long, and in the middle half of the edits {low:.2} to {high:.2}."
    );
    Ok(())
}

impl Watched {
    fn start(rig: &Rig, copies: usize) -> Result<Watched> {
        let files = game(copies)?;
        let lines = files.iter().map(|(_, text)| text.lines().count()).sum();
        let folder = rig.package(&format!("reload-{copies}"), files)?;
        let (edited, mut command) = (folder.join(EDITED_FILE), rig.runs(&folder));
        command.args(["run", "--stdio", "--watch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut process, source) = (command.spawn()?, fs::read_to_string(&edited)?);
        let replies = BufReader::new(process.stdout.take().context("it has an output")?).lines();
        let mut game = Watched { process, replies, edited, source, lines };
        game.receive()?;
        Ok(game)
    }

    /// From writing the file to having read the next tick's whole report.
    fn reload(&mut self, edit: usize) -> Result<Duration> {
        // Files that change without a pause are taken for one save.
        std::thread::sleep(Duration::from_millis(50));
        let text = self.source.replace(EDITED_TEXT, &format!("energy += {}", 4 + edit));
        let (mut event, mut report) = Default::default();
        let time = timed(|| {
            fs::write(&self.edited, text)?;
            event = self.receive()?;
            writeln!(self.process.stdin.as_ref().context("it has an input")?, "{{}}")?;
            report = self.receive()?;
            Ok(())
        })?;
        ensure!(event.parse::<Json>()?["event"] == "reloaded", "{event}");
        ensure!(report.parse::<Json>()?["tick"] == edit + 1, "{report}");
        Ok(time)
    }

    fn receive(&mut self) -> Result<String> {
        Ok(self.replies.next().context("the game ended")??)
    }
}

/// Each workload's name, and what tells one copy of it from the others.
fn parts(copies: usize) -> impl Iterator<Item = (&'static str, String)> {
    (0..copies).flat_map(|copy| WORKLOADS.map(|it| (it.name, format!("{}_{copy}", it.name))))
}

/// A game whose tick steps that many small copies of every workload.
fn game(copies: usize) -> Result<Vec<(String, String)>> {
    let (mut state, mut phases, mut setup) = (String::new(), String::new(), String::new());
    let mut files = Vec::new();
    for (name, part) in parts(copies) {
        let source = workloads::read(&format!("{name}.runs"))?;
        files.push((format!("{part}.runs"), with_suffix(&source, &part)));
        state += &format!("    {part}: world_{part}\n");
        phases += &format!("    - network: step_{part}({part})\n");
        setup += &format!("  setup_{part}({part})\n");
    }
    let main = format!(
        "const SIZE = 4\nnetwork tick\n  state:\n{state}  phases:\n{phases}\
         processor setup\n  inputs:\n{state}  outputs:\n{state}{setup}"
    );
    files.push(("main.runs".into(), workloads::read("common.runs")? + &main));
    files.push(("runs.toml".into(), workloads::MANIFEST.into()));
    Ok(files)
}

/// Adds a suffix to every word that the source declares.
fn with_suffix(source: &str, suffix: &str) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let headers = source.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let declared: Vec<_> = headers.filter_map(|line| line.split([' ', ':']).nth(1)).collect();
    let renamed = |piece: &str| match piece.trim_end_matches(|letter| !is_in_word(letter)) {
        word if declared.contains(&word) => piece.replacen(word, &format!("{word}_{suffix}"), 1),
        _ => piece.to_owned(),
    };
    source.split_inclusive(|letter| !is_in_word(letter)).map(renamed).collect()
}

fn rebuild(rig: &Rig, copies: usize) -> Result<Duration> {
    let module = |name: &str, alias: &str| {
        format!("#[path = {:?}]\nmod {alias};\n", workloads::folder().join(format!("{name}.rs")))
    };
    let mut library = module("common", "common") + "use common::Workload;\n";
    for (name, part) in parts(copies) {
        library += &module(name, &part);
        library += &format!(
            "#[unsafe(no_mangle)]\nfn setup_{part}() -> {part}::World {{ Workload::setup() }}\n\
             #[unsafe(no_mangle)]\nfn step_{part}(world: &mut {part}::World) {{ world.step() }}\n"
        );
    }
    let folder = rig.package(&format!("rebuild-{copies}"), [("game.rs".into(), library)])?;
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "--edition", "2024", "--crate-type", "cdylib", "-Awarnings", "game.rs"]);
    let build = |_| {
        timed(|| {
            ensure!(rustc.current_dir(&folder).status()?.success(), "the library does not compile");
            Ok(())
        })
    };
    Ok(median((0..REBUILDS).map(build).collect::<Result<_>>()?))
}
