//! `runs run --stdio`: another program is the host.
//!
//! One thread reads lines and another compiles, and both send to the loop that ticks. So neither a
//! silent host nor a slow build holds up the other.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;

use anyhow::Context;
use runs_runtime::{Build, InputLine, InputLines, Runner};
use runs_workspace::BuildError;
use serde_json::{Value as Json, json};

use super::Reloader;
use crate::output::{self, Status};

/// How far reading may get ahead of the game.
const QUEUE_LENGTH: usize = 8;

enum Event {
    Line(io::Result<InputLine>),
    EndOfInput,
    Rebuilt(Result<Box<Build>, BuildError>),
}

pub(super) fn serve(
    runner: &mut Runner,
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
        let reply = match event {
            Event::Line(line) => {
                runner.answer(&line.context("cannot read standard input")?, output::base())
            }
            Event::EndOfInput => break,
            Event::Rebuilt(Ok(build)) => {
                let migration = runner.reload(*build).to_json();
                format!("{}\n", json!({ "event": "reloaded", "migration": migration }))
            }
            Event::Rebuilt(Err(BuildError { diagnostics, .. })) => {
                let objects: Json =
                    diagnostics.iter().map(|it| it.to_json(output::base())).collect();
                format!("{}\n", json!({ "event": "reload_failed", "diagnostics": objects }))
            }
        };
        // What a host has been told is in the recording, even if this process is killed next.
        runner.flush_recording()?;
        io::stdout().write_all(reply.as_bytes())?;
    }
    Ok(Status::Fine)
}
