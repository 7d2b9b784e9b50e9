//! `runs play`: memory and stalls over a thousand reloads, seeking in an hour, and a crowded view.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value as Json, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use super::{Rig, median, megabytes, memory, timed};

const RELOADS: usize = 1000;
const EDITED: &str = "heading -= amount * TURN_RATE";
const HOUR: u64 = 60 * 60 * 60;
const FRAME: Duration = Duration::from_micros(16_667);

/// `runs play`, and its page's socket. Dropping it ends the process.
struct Page {
    player: Child,
    socket: WebSocket<TcpStream>,
}

pub(super) fn measure(rig: &Rig) -> Result<()> {
    reloads(rig)?;
    seeks(rig)?;
    shapes(rig)
}

/// The game's thread answers each frame, so no stall of it is longer than the longest wait for one.
fn reloads(rig: &Rig) -> Result<()> {
    let folder = rig.duel("reloads")?;
    let source = fs::read_to_string(folder.join("ships.runs"))?;
    ensure!(source.contains(EDITED), "the edited line is gone");
    let mut page = Page::open(rig, &folder)?;
    let (mut builds, mut stalls, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for count in 1..=RELOADS {
        fs::write(
            folder.join("draft"),
            source.replace(EDITED, &format!("{EDITED} * 1.{count:04}")),
        )?;
        fs::rename(folder.join("draft"), folder.join("ships.runs"))?;
        let mut longest = Duration::ZERO;
        let milliseconds = loop {
            let asked = Instant::now();
            let notes = page.frame()?["notes"].take();
            longest = longest.max(asked.elapsed());
            ensure!(notes["problems"][0].is_null(), "the edit does not build: {notes}");
            match notes["reload"]["milliseconds"].as_u64() {
                Some(milliseconds) => break milliseconds,
                None => std::thread::sleep(FRAME / 4),
            }
        };
        builds.push(Duration::from_millis(milliseconds));
        stalls.push(longest);
        if [10, 100, RELOADS / 2, RELOADS].contains(&count) {
            sizes.push(format!("{} after {count}", megabytes(memory(page.player.id(), "VmRSS"))));
        }
    }
    println!("Memory, by reloads of the duel: {}.", sizes.join(", "));
    let (build, stall) = (median(builds), median(stalls));
    println!(
        "During a build of {build:.0?}, the longest wait for a frame is {stall:.2?} (medians)."
    );
    Ok(())
}

fn seeks(rig: &Rig) -> Result<()> {
    let mut page = Page::open(rig, &rig.duel("seeks")?)?;
    page.order(json!({ "speed": 100 }))?;
    while page.frame()?["status"]["tick"].as_u64() < Some(HOUR) {
        let down = page.frame()?["status"]["tick"].as_u64().is_some_and(|tick| tick % 2 == 0);
        page.order(json!({ "button": { "name": "Space", "down": down } }))?;
    }
    let seek = |number: u64| {
        let tick = number * 133_493 % HOUR;
        timed(|| {
            ensure!(page.order(json!({ "seek": tick }))?["status"]["tick"] == tick);
            Ok(())
        })
    };
    let times = (1..=200).map(seek).collect::<Result<Vec<_>>>()?;
    let (worst, size) = (times.iter().max().copied(), memory(page.player.id(), "VmRSS"));
    println!(
        "After an hour of the duel: {}. A seek takes {:.1?}, and at worst {:.1?}.",
        megabytes(size),
        median(times),
        worst.unwrap_or_default()
    );
    Ok(())
}

fn shapes(rig: &Rig) -> Result<()> {
    let mut page = Page::open(rig, &crate::root().join("e2e/player/games/swarm"))?;
    let frames = (0..100).map(|_| timed(|| page.order(json!("step")).map(drop)));
    let frame = median(frames.collect::<Result<_>>()?);
    println!("A frame of 40,000 circles reaches the page in {frame:.1?}.");
    Ok(())
}

impl Page {
    fn open(rig: &Rig, folder: &Path) -> Result<Page> {
        let mut command = rig.runs(folder);
        command.args(["play", "--no-open", "--seed", "0"]).stderr(Stdio::null());
        let mut player = command.stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(player.stdout.take().context("no output")?).lines();
        let url = lines.next().context("the player did not start")??;
        let mut request = (url.replacen("http", "ws", 1) + "socket").into_client_request()?;
        let address = request.uri().authority().context("no address")?.to_string();
        request.headers_mut().insert("origin", format!("http://{address}").parse()?);
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        Ok(Page { player, socket: tungstenite::client(request, stream)?.0 })
    }

    /// Gives the frame that follows the command.
    fn order(&mut self, command: Json) -> Result<Json> {
        self.socket.send(Message::text(json!({ "command": command }).to_string()))?;
        self.frame()
    }

    fn frame(&mut self) -> Result<Json> {
        self.socket.send(Message::text("\"frame\""))?;
        let bytes = match self.socket.read()? {
            Message::Binary(bytes) => bytes,
            refusal => bail!("{refusal}"),
        };
        let (length, rest) = bytes.split_first_chunk().context("the frame is empty")?;
        Ok(serde_json::from_slice(&rest[..u32::from_le_bytes(*length) as usize])?)
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        _ = self.player.kill();
        _ = self.player.wait();
    }
}
