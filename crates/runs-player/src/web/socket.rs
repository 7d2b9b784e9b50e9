//! One page's WebSocket. `page/protocol.d.ts` is the other side.
//!
//! The protocol is pull-based, which gives backpressure: the page requests the next response of a
//! kind only once it has shown the last. Each kind has its own task, so a large frame never delays
//! a key press.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use runs_ir::{Game, Program};
use runs_runtime::{PhaseTime, PhaseTimer};
use runs_value::{Memory, Region};
use runs_workspace::Asset;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, JoinSet, block_in_place, spawn_blocking};
use tokio::time::timeout;
use tracing::{debug, info};

use crate::audio::AudioUpdate;
use crate::host::{FrameUpdate, GameInfo, Status};
use crate::inspector::{OpenBranches, rows};
use crate::scene::Scene;
use crate::{Command, Player};

const MAX_REQUEST_BYTES: usize = 64 << 10;
const MAX_PLOTS: usize = 8;
/// An inspection waits this long for the past of its plots. After that, a later one brings it.
const BACKFILL_WAIT: Duration = Duration::from_millis(300);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Command(Command),
    Frame,
    Inspect { open: OpenBranches, plots: Vec<String> },
    TimePhases,
}

#[derive(Serialize)]
struct Frame<'a> {
    status: Status,
    notes: Option<GameInfo>,
    scenes: Option<&'a [Scene]>,
    view_fault: Option<Json>,
    #[serde(flatten)]
    audio: AudioUpdate,
    assets: Vec<Json>,
}

type Responses = mpsc::Sender<Message>;

pub(super) async fn open(State(player): State<Player>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.max_message_size(MAX_REQUEST_BYTES).max_frame_size(MAX_REQUEST_BYTES);
    upgrade.on_upgrade(async move |socket| {
        info!("a page connected");
        serve_socket(socket, &player).await;
        info!("a page disconnected");
        player.command(Command::Release);
    })
}

/// Ends when the page or the game does.
async fn serve_socket(mut socket: WebSocket, player: &Player) -> Option<()> {
    let (responses, mut outbox) = mpsc::channel(1);
    let (request_frame, frames) = mpsc::channel(1);
    let (request_inspection, inspections) = mpsc::channel(1);
    let (request_timing, timings) = mpsc::channel(1);
    let mut tasks = JoinSet::new();
    tasks.spawn(serve_frames(player.clone(), frames, responses.clone()));
    tasks.spawn(serve_inspections(player.clone(), inspections, responses.clone()));
    tasks.spawn(serve_timings(player.clone(), timings, responses));
    loop {
        let text = tokio::select! {
            _ = tasks.join_next() => return None,
            response = outbox.recv() => {
                socket.send(response?).await.ok()?;
                continue;
            }
            message = socket.recv() => match message? {
                Ok(Message::Text(text)) => text,
                Ok(_) => continue,
                // Such as a request that is too large, whose rest is never read.
                Err(error) => return socket.send(refusal_message(error)).await.ok(),
            },
        };
        let mut refusal = None;
        match runs_files::json::from_str(&text) {
            Ok(Request::Frame) => _ = request_frame.try_send(()),
            Ok(Request::Inspect { open, plots }) => _ = request_inspection.try_send((open, plots)),
            Ok(Request::TimePhases) => _ = request_timing.try_send(()),
            Ok(Request::Command(command)) => {
                debug!(?command, "a page sent a command");
                refusal = player.command(command).recv().await.ok()?.err().map(|it| it.to_string());
            }
            Err(error) => refusal = Some(format!("the request is malformed: {error}")),
        }
        if let Some(reason) = refusal {
            info!(reason, "refused a page's request");
            socket.send(refusal_message(reason)).await.ok()?;
        }
    }
}

async fn serve_frames(
    player: Player,
    mut requests: mpsc::Receiver<()>,
    responses: Responses,
) -> Option<()> {
    let mut revision = None;
    loop {
        requests.recv().await?;
        let update = player.query(move |host| host.frame_update(revision)).recv().await.ok()?;
        revision = Some(update.revision);
        responses.send(Message::binary(block_in_place(|| encode_frame(update)))).await.ok()?;
    }
}

/// The length of the JSON, the JSON, each scene's bytes, and then each asset's.
fn encode_frame(update: FrameUpdate) -> Vec<u8> {
    let FrameUpdate { status, notes, scenes, view_fault, audio, assets: files, .. } = update;
    let describe = |(handle, file): &(String, Asset)| json!({ "handle": handle, "media_type": file.media_type, "size": file.bytes.len() });
    let assets = files.iter().map(describe).collect();
    let frame = Frame { status, notes, scenes: scenes.as_deref(), view_fault, audio, assets };
    let head = serde_json::to_vec(&frame).expect("every key is a string or a number");
    let length = (head.len() as u32).to_le_bytes();
    let mut parts = vec![&length[..], &head[..]];
    parts.extend(scenes.iter().flatten().map(|scene| &scene.bytes[..]));
    parts.extend(files.iter().map(|(_, file)| &file.bytes[..]));
    parts.concat()
}

async fn serve_inspections(
    player: Player,
    mut requests: mpsc::Receiver<(OpenBranches, Vec<String>)>,
    responses: Responses,
) -> Option<()> {
    let mut backfill: Option<JoinHandle<()>> = None;
    loop {
        let (open, mut paths) = requests.recv().await?;
        paths.truncate(MAX_PLOTS);
        if backfill.as_ref().is_none_or(JoinHandle::is_finished) {
            let (paths, player) = (paths.clone(), player.clone());
            if let Some(work) = player.query(|host| host.backfill(paths)).recv().await.ok()? {
                let task = backfill.insert(spawn_blocking(move || work.run(&player)));
                _ = timeout(BACKFILL_WAIT, task).await;
            }
        }
        let reply = player.query(move |host| {
            let of_region = |region| host.memory().map(|memory| rows(memory, region, &open));
            (Region::ALL.map(of_region).map(Option::unwrap_or_default), host.plot(paths))
        });
        let ([requires, state, produces], plots) = reply.recv().await.ok()?;
        let response =
            json!({ "requires": requires, "state": state, "produces": produces, "plots": plots });
        responses.send(text_message(&response)).await.ok()?;
    }
}

async fn serve_timings(
    player: Player,
    mut requests: mpsc::Receiver<()>,
    responses: Responses,
) -> Option<()> {
    let mut timer = None;
    loop {
        requests.recv().await?;
        let reply = player.query(|host| host.game().cloned().zip(host.memory().cloned()));
        let shown = reply.recv().await.ok()?;
        let phases = block_in_place(|| time_phases(&mut timer, shown?)).unwrap_or_default();
        responses.send(text_message(&json!({ "phases": phases }))).await.ok()?;
    }
}

/// Keeps the timer for as long as the program is the same, since making one compiles.
fn time_phases(
    cached: &mut Option<(Arc<Program>, PhaseTimer)>,
    (game, memory): (Game, Memory),
) -> Option<Vec<Json>> {
    if cached.as_ref().is_none_or(|(program, _)| !Arc::ptr_eq(program, &game.tick.program)) {
        *cached = Some((game.tick.program.clone(), PhaseTimer::new(&game).ok()?));
    }
    let phases = cached.as_mut()?.1.measure(&memory)?.into_iter();
    let describe = |PhaseTime { name, line, time }| json!({ "name": name, "line": line, "nanoseconds": time.as_nanos() });
    Some(phases.map(describe).collect())
}

fn refusal_message(reason: impl ToString) -> Message {
    text_message(&json!({ "refused": reason.to_string() }))
}

fn text_message(response: &Json) -> Message {
    Message::text(response.to_string())
}
