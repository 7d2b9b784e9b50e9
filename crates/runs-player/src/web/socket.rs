//! One page's connection. `page/protocol.d.ts` is the other side.
//!
//! Nothing is sent unasked, and the page asks for the next answer of a kind only once it has shown
//! the last. Each kind has its own task, so a large frame never holds up a key press.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use runs_ir::{Game, Memory, Program, Region};
use runs_runtime::{PhaseTime, PhaseTimer};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, JoinSet, block_in_place, spawn_blocking};
use tokio::time::timeout;

use crate::rows::{Open, rows};
use crate::scene::Scene;
use crate::session::{Notes, Sight, Status};
use crate::tones::Tone;
use crate::{Command, Host};

const LARGEST_REQUEST_BYTES: usize = 64 << 10;
const MOST_PLOTS: usize = 8;
/// An inspection waits this long for the past of its plots. After that, a later one brings it.
const BACKFILL_WAIT: Duration = Duration::from_millis(300);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Command(Command),
    Frame,
    Inspect { open: Open, plots: Vec<String> },
    TimePhases,
}

#[derive(Serialize)]
struct Frame<'a> {
    status: Status,
    notes: Option<Notes>,
    scenes: Option<&'a [Scene]>,
    view_fault: Option<Json>,
    tones: Vec<Tone>,
}

type Answers = mpsc::Sender<Message>;

pub(super) async fn open(State(host): State<Host>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade =
        upgrade.max_message_size(LARGEST_REQUEST_BYTES).max_frame_size(LARGEST_REQUEST_BYTES);
    upgrade.on_upgrade(async move |socket| {
        converse(socket, &host).await;
        host.command(Command::Release);
    })
}

/// Ends when the page or the game does.
async fn converse(mut socket: WebSocket, host: &Host) -> Option<()> {
    let (answers, mut outbox) = mpsc::channel(1);
    let (want_frame, frames) = mpsc::channel(1);
    let (want_inspection, inspections) = mpsc::channel(1);
    let (want_timing, timings) = mpsc::channel(1);
    let mut tasks = JoinSet::new();
    tasks.spawn(answer_frames(host.clone(), frames, answers.clone()));
    tasks.spawn(answer_inspections(host.clone(), inspections, answers.clone()));
    tasks.spawn(answer_timings(host.clone(), timings, answers));
    loop {
        let text = tokio::select! {
            _ = tasks.join_next() => return None,
            answer = outbox.recv() => {
                socket.send(answer?).await.ok()?;
                continue;
            }
            message = socket.recv() => match message? {
                Ok(Message::Text(text)) => text,
                Ok(_) => continue,
                // Such as a request that is too large, whose rest is never read.
                Err(error) => return socket.send(refusal_of(error)).await.ok(),
            },
        };
        let mut refusal = None;
        match runs_files::json::from_str(&text) {
            Ok(Request::Frame) => _ = want_frame.try_send(()),
            Ok(Request::Inspect { open, plots }) => _ = want_inspection.try_send((open, plots)),
            Ok(Request::TimePhases) => _ = want_timing.try_send(()),
            Ok(Request::Command(command)) => {
                refusal =
                    host.command(command).arrival().await.ok()?.err().map(|it| it.to_string());
            }
            Err(error) => refusal = Some(format!("the request is malformed: {error}")),
        }
        if let Some(reason) = refusal {
            socket.send(refusal_of(reason)).await.ok()?;
        }
    }
}

async fn answer_frames(host: Host, mut asked: mpsc::Receiver<()>, answers: Answers) -> Option<()> {
    let mut seen = None;
    loop {
        asked.recv().await?;
        let sight = host.ask(move |session| session.sight(seen)).arrival().await.ok()?;
        seen = Some(sight.seen);
        answers.send(Message::binary(block_in_place(|| pack(sight)))).await.ok()?;
    }
}

/// The length of the JSON, the JSON padded to whole words, then each scene's words.
fn pack(Sight { status, notes, scenes, view_fault, tones, .. }: Sight) -> Vec<u8> {
    let frame = Frame { status, notes, scenes: scenes.as_deref(), view_fault, tones };
    let mut head = serde_json::to_vec(&frame).expect("every key is a string");
    head.resize(head.len().next_multiple_of(4), b' ');
    let mut bytes = [&(head.len() as u32).to_le_bytes(), &head[..]].concat();
    for word in scenes.iter().flatten().flat_map(|scene| &scene.words) {
        bytes.extend_from_slice(&word.to_le_bytes());
    }
    bytes
}

async fn answer_inspections(
    host: Host,
    mut asked: mpsc::Receiver<(Open, Vec<String>)>,
    answers: Answers,
) -> Option<()> {
    let mut backfill: Option<JoinHandle<()>> = None;
    loop {
        let (open, mut paths) = asked.recv().await?;
        paths.truncate(MOST_PLOTS);
        if backfill.as_ref().is_none_or(JoinHandle::is_finished) {
            let (paths, game) = (paths.clone(), host.clone());
            if let Some(work) = host.ask(|session| session.backfill(paths)).arrival().await.ok()? {
                let task = backfill.insert(spawn_blocking(move || work.run(&game)));
                _ = timeout(BACKFILL_WAIT, task).await;
            }
        }
        let reply = host.ask(move |session| {
            let of_region = |region| session.memory().map(|memory| rows(memory, region, &open));
            (Region::ALL.map(of_region).map(Option::unwrap_or_default), session.plot(paths))
        });
        let ([requires, state, produces], plots) = reply.arrival().await.ok()?;
        let answer =
            json!({ "requires": requires, "state": state, "produces": produces, "plots": plots });
        answers.send(text_of(&answer)).await.ok()?;
    }
}

async fn answer_timings(host: Host, mut asked: mpsc::Receiver<()>, answers: Answers) -> Option<()> {
    let mut timer = None;
    loop {
        asked.recv().await?;
        let reply = host.ask(|session| session.game().cloned().zip(session.memory().cloned()));
        let shown = reply.arrival().await.ok()?;
        let phases = block_in_place(|| time_phases(&mut timer, shown?)).unwrap_or_default();
        answers.send(text_of(&json!({ "phases": phases }))).await.ok()?;
    }
}

/// Keeps the timer for as long as the program is the same, since making one compiles.
fn time_phases(
    kept: &mut Option<(Arc<Program>, PhaseTimer)>,
    (game, memory): (Game, Memory),
) -> Option<Vec<Json>> {
    if kept.as_ref().is_none_or(|(program, _)| !Arc::ptr_eq(program, &game.tick.program)) {
        *kept = Some((game.tick.program.clone(), PhaseTimer::new(&game).ok()?));
    }
    let phases = kept.as_mut()?.1.measure(&memory)?.into_iter();
    let describe = |PhaseTime { name, line, time }| json!({ "name": name, "line": line, "nanoseconds": time.as_nanos() });
    Some(phases.map(describe).collect())
}

fn refusal_of(reason: impl ToString) -> Message {
    text_of(&json!({ "refused": reason.to_string() }))
}

fn text_of(answer: &Json) -> Message {
    Message::text(answer.to_string())
}
