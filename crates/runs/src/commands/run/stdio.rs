//! `runs run --stdio`: another program is the host.
//!
//! One thread reads lines and another compiles, and both send to the loop that ticks. So neither a
//! silent host nor a slow build holds up the other.

use std::io;
use std::sync::mpsc;
use std::thread;

use anyhow::Context;
use runs_analysis::Diagnostic;
use runs_runtime::{InputLine, InputLines, Remarks, Report};
use runs_workspace::BuildError;
use serde_json::{Value as Json, json};

use super::reloader::Rebuilt;
use super::{Game, Reloader};
use crate::output::{self, Status};

/// How far reading may get ahead of the game.
const QUEUE_LENGTH: usize = 8;
/// A state up to this size is printed from a copy. So a host that has stopped reading cannot keep a
/// signal from saving the game.
const MAX_COPIED_BYTES: usize = 4 << 20;

enum Event {
    Line(io::Result<InputLine>),
    EndOfInput,
    Rebuilt(Result<Box<Rebuilt>, BuildError>),
}

pub(super) fn serve(
    game: &Game,
    reloader: Option<Reloader>,
    ready: &Json,
) -> anyhow::Result<Status> {
    let (sender, events) = mpsc::sync_channel(QUEUE_LENGTH);
    if let Some(reloader) = reloader {
        let sender = sender.clone();
        reloader.start(move |build| _ = sender.send(Event::Rebuilt(build.map(Box::new))))?;
    }
    thread::spawn(move || {
        let lines = InputLines::new(io::stdin().lock()).map(Event::Line);
        lines.chain([Event::EndOfInput]).try_for_each(|event| sender.send(event).ok())
    });
    output::print_json(ready)?;
    for event in events {
        match event {
            Event::Line(line) => answer(game, &line.context("cannot read standard input")?)?,
            Event::EndOfInput => break,
            Event::Rebuilt(Ok(rebuilt)) => output::print_json(&reload(game, *rebuilt)?)?,
            Event::Rebuilt(Err(BuildError { diagnostics, .. })) => {
                let diagnostics = to_json(&diagnostics);
                output::print_json(
                    &json!({ "event": "reload_failed", "diagnostics": diagnostics }),
                )?;
            }
        }
    }
    Ok(Status::Fine)
}

fn answer(game: &Game, line: &InputLine) -> anyhow::Result<()> {
    let mut runner = game.lock();
    let remarks = runner.answer(line);
    // What a host has been told is in the recording, even if this process is killed next.
    runner.flush_recording()?;
    if runner.memory().size() > MAX_COPIED_BYTES {
        return Ok(runner.print(io::stdout(), output::base(), &remarks)?);
    }
    let Remarks { fault, members } = remarks;
    let report = Report { fault, ..runner.report() };
    drop(runner);
    Ok(report.print(io::stdout(), output::base(), members)?)
}

/// Gives the line for the host.
fn reload(game: &Game, Rebuilt { build, errors }: Rebuilt) -> anyhow::Result<Json> {
    let mut runner = game.lock();
    let mut line = json!({ "event": "reloaded", "migration": runner.reload(build).to_json() });
    runner.flush_recording()?;
    if !errors.is_empty() {
        line["diagnostics"] = to_json(&errors);
    }
    Ok(line)
}

fn to_json(diagnostics: &[Diagnostic]) -> Json {
    diagnostics.iter().map(|diagnostic| diagnostic.to_json(output::base())).collect()
}
