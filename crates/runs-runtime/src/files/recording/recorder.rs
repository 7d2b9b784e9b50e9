//! Writing a recording without slowing the game.
//!
//! Hashing the state takes longer than a small game's tick, and so does waking a thread. So the game
//! only counts its ticks and queues its events. A writer looks in now and then, runs the same ticks
//! on a copy of its own, and hashes that.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use runs_ir::{Machine, Region, json};
use serde_json::Value as Json;

use super::{Header, Line, ShortHash};
use crate::files::{FileError, RECORDING, to_line, write_atomically};
use crate::history::Event;
use crate::moment::Moment;
use crate::{Inputs, Save};

const TIME_BETWEEN_WRITES: Duration = Duration::from_millis(100);
/// A game that runs flat out waits for the writer when it is two or three times this far ahead.
const TICKS_BETWEEN_WAKINGS: u64 = 4096;
/// Room to drop deeply nested code, which the writer may be the last to hold.
const WRITER_STACK_BYTES: usize = 64 << 20;

pub(crate) struct Recorder {
    path: PathBuf,
    shared: Arc<Shared>,
    /// Dropping the sender ends the writer. Both are there until the recording is finished.
    writer: Option<(SyncSender<Waking>, JoinHandle<io::Result<()>>)>,
    has_failed: bool,
}

pub(crate) enum Note {
    Event(Event),
    Fault(&'static str),
    /// To a moment, with its seed.
    Jump(Box<Moment>, u64),
}

/// If it has a sender, that is told when all so far is written.
type Waking = Option<SyncSender<()>>;

#[derive(Default)]
struct Shared {
    /// How many have run since the recording began.
    ticks: AtomicU64,
    /// Each with what `ticks` was then.
    notes: Mutex<Vec<(u64, Note)>>,
}

struct Writer {
    file: BufWriter<File>,
    moment: Moment,
    seed: u64,
    ticks: u64,
    /// For the moment's code. Made when its first tick is run.
    machine: Option<Box<dyn Machine>>,
}

impl Recorder {
    pub(crate) fn start(
        path: &Path,
        moment: Moment,
        seed: u64,
        seed_is_enough: bool,
    ) -> Result<Recorder, FileError> {
        let shared = Arc::<Shared>::default();
        let (sender, wakings) = mpsc::sync_channel(1);
        let thread = Writer::create(path, moment, seed, seed_is_enough).and_then(|writer| {
            let (shared, thread) = (shared.clone(), thread::Builder::new());
            thread.stack_size(WRITER_STACK_BYTES).spawn(move || writer.run(&shared, &wakings))
        });
        let writer = Some((sender, thread.map_err(|error| FileError::new("write", path, error))?));
        Ok(Recorder { path: path.into(), shared, writer, has_failed: false })
    }

    pub(crate) fn note(&mut self, note: Note) {
        if !self.has_failed {
            self.shared.notes().push((self.shared.ticks.load(Ordering::Relaxed), note));
        }
    }

    pub(crate) fn note_tick(&mut self) {
        let ticks = self.shared.ticks.load(Ordering::Relaxed) + 1;
        self.shared.ticks.store(ticks, Ordering::Release);
        if ticks.is_multiple_of(TICKS_BETWEEN_WAKINGS) {
            self.has_failed = !self.wake(None);
        }
    }

    pub(crate) fn is_writing(&self) -> bool {
        self.writer.as_ref().is_some_and(|(_, thread)| !thread.is_finished())
    }

    /// Says whether all is written.
    pub(crate) fn flush(&self) -> bool {
        let (sender, written) = mpsc::sync_channel(1);
        self.wake(Some(sender)) && written.recv().is_ok()
    }

    pub(crate) fn finish(&mut self) -> Result<(), FileError> {
        let Some((sender, thread)) = self.writer.take() else { return Ok(()) };
        drop(sender);
        let outcome =
            thread.join().unwrap_or_else(|_| Err(io::Error::other("the writer panicked")));
        outcome.map_err(|error| FileError::new("write", &self.path, error))
    }

    fn wake(&self, waking: Waking) -> bool {
        self.writer.as_ref().is_some_and(|(sender, _)| sender.send(waking).is_ok())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.finish();
    }
}

impl Shared {
    fn notes(&self) -> MutexGuard<'_, Vec<(u64, Note)>> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Writer {
    fn create(path: &Path, moment: Moment, seed: u64, seed_is_enough: bool) -> io::Result<Writer> {
        let header = Header {
            format: RECORDING.name.into(),
            version: RECORDING.version,
            seed,
            hash: ShortHash::of(&moment.memory),
            start: (!seed_is_enough).then(|| Save::of(&moment, seed).to_json()).transpose()?,
        };
        let file = BufWriter::new(write_atomically(path, &to_line(&header)?)?);
        Ok(Writer { file, moment, seed, ticks: 0, machine: None })
    }

    fn run(mut self, shared: &Shared, wakings: &Receiver<Waking>) -> io::Result<()> {
        let mut notes = Vec::new();
        loop {
            let waking = wakings.recv_timeout(TIME_BETWEEN_WRITES);
            // The count comes first, so that every note before its last tick is in the queue.
            let ticks = shared.ticks.load(Ordering::Acquire);
            std::mem::swap(&mut notes, &mut shared.notes());
            for (ticks_before, note) in notes.drain(..) {
                self.run_until(ticks_before)?;
                self.follow(note)?;
            }
            self.run_until(ticks)?;
            self.file.flush()?;
            match waking {
                Ok(Some(waiter)) => _ = waiter.send(()),
                Ok(None) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return self.file.get_ref().sync_all(),
            }
        }
    }

    fn run_until(&mut self, ticks: u64) -> io::Result<()> {
        while self.ticks < ticks {
            let machine = self.machine.get_or_insert_with(|| self.moment.code.replayer());
            self.moment.advance(&mut **machine).expect("a tick gives the same result every time");
            self.ticks += 1;
            self.write(&Line::Tick(self.moment.at.tick, ShortHash::of(&self.moment.memory)))?;
        }
        Ok(())
    }

    fn follow(&mut self, note: Note) -> io::Result<()> {
        let line = match note {
            Note::Fault(kind) => Line::Fault(kind.into()),
            Note::Jump(moment, seed) => {
                self.machine.take_if(|_| !Arc::ptr_eq(&moment.code, &self.moment.code));
                (self.moment, self.seed) = (*moment, seed);
                Line::Jump(Save::of(&self.moment, seed).to_json()?)
            }
            Note::Event(Event::Inputs(packed)) => {
                let inputs = packed.unpack();
                let Some(news) = self.news_in(&inputs) else { return Ok(()) };
                self.moment.hold(&inputs);
                Line::Inputs(news)
            }
            Note::Event(Event::Edit(edit)) => {
                edit.apply(&mut self.moment.memory);
                Line::Edit { path: edit.path.clone(), value: edit.value_as_json() }
            }
            Note::Event(reload @ Event::Reload { .. }) => {
                reload.apply(&mut self.moment);
                self.machine = None;
                Line::Reload(Save::of(&self.moment, self.seed).to_json()?)
            }
        };
        self.write(&line)
    }

    /// Those of the inputs that the game does not hold already, if there are any.
    fn news_in(&self, inputs: &Inputs) -> Option<Json> {
        let Moment { memory, given, .. } = &self.moment;
        let fields = memory.ty(Region::Requires).as_record()?.fields();
        let news = inputs.values.iter().filter_map(|(position, value)| {
            let field = &fields[*position];
            let held = memory.part(Region::Requires, &[*position]);
            let is_new = !given.contains(&field.name) || held.as_ref() != Some(value);
            is_new.then(|| (field.name.to_string(), json::write(&field.ty, value)))
        });
        Some(news.collect::<serde_json::Map<_, _>>()).filter(|it| !it.is_empty()).map(Json::Object)
    }

    fn write(&mut self, line: &Line) -> io::Result<()> {
        self.file.write_all(&to_line(line)?)
    }
}
