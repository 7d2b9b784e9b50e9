//! Writing a recording without slowing the game.
//!
//! Making JSON takes a good part of a small game's tick, and so does waking a thread. So the game
//! only hashes its state and queues what has happened, and a writer thread polls the queue.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use runs_files::{Backup, Output};
use runs_value::{MemoryError, QuickHasher, Region, Type, Value, json};

use super::{EditLine, Hash, Header, Line};
use crate::files::{FileError, RECORDING_FILE, SaveRef};
use crate::path::Edit;
use crate::snapshot::Snapshot;
use crate::{Inputs, Save};

const TIME_BETWEEN_WRITES: Duration = Duration::from_millis(100);
/// A game that runs flat out waits for the writer when it is two or three times this far ahead.
const TICKS_BETWEEN_WAKE_UPS: u64 = 8192;
const BUFFER_BYTES: usize = 256 << 10;
/// Room to drop deeply nested code, which the writer may be the last to hold.
const WRITER_STACK_BYTES: usize = 64 << 20;

pub(crate) struct Recorder {
    path: PathBuf,
    /// The recording that this one has replaced.
    backup: Option<Backup>,
    hasher: QuickHasher,
    queue: Queue,
    /// Dropping the sender ends the writer. Both are there until the recording is finished.
    writer: Option<(SyncSender<WakeUp>, JoinHandle<io::Result<()>>)>,
    has_failed: bool,
}

pub(crate) enum Message {
    /// The game's `requires`, and new values for some of its fields.
    Inputs(Type, Vec<(usize, Value)>),
    Edit(Arc<Edit>),
    /// How many were complete after the first, and the hash after each.
    Ticks(u64, Vec<u64>),
    Fault(&'static str),
    /// The snapshot just afterwards. If there was no memory for it, the recording fails there.
    Reload(Result<Box<Save>, MemoryError>),
    Jump(Result<Box<Save>, MemoryError>),
}

#[derive(Clone, Default)]
struct Queue(Arc<Mutex<Vec<Message>>>);

/// If it has a sender, that is told when all so far is written.
type WakeUp = Option<SyncSender<()>>;

impl Recorder {
    pub(crate) fn start(
        path: &Path,
        snapshot: &Snapshot,
        seed: u64,
        seed_is_enough: bool,
    ) -> Result<Recorder, FileError> {
        let (mut hasher, queue) = (QuickHasher::default(), Queue::default());
        let mut start = || -> io::Result<_> {
            let save = (!seed_is_enough).then(|| SaveRef::of(snapshot, seed));
            let header = Header::new(seed, Hash(hasher.hash(&snapshot.memory)), save);
            let draft = Output::new(path, RECORDING_FILE)?.draft()?;
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, draft.file());
            write_line(&mut out, &header)?;
            out.into_inner()?;
            let ((file, backup), queue) = (draft.commit_with_backup()?, queue.clone());
            let thread = thread::Builder::new().stack_size(WRITER_STACK_BYTES);
            let (sender, wake_ups) = mpsc::sync_channel(1);
            Ok(((sender, thread.spawn(move || write_messages(file, &queue, &wake_ups))?), backup))
        };
        let (writer, backup) = start().map_err(|error| FileError::new("write", path, error))?;
        Ok(Recorder {
            path: path.into(),
            backup,
            hasher,
            queue,
            writer: Some(writer),
            has_failed: false,
        })
    }

    pub(crate) fn send(&self, message: Message) {
        if !self.has_failed {
            self.queue.lock().push(message);
        }
    }

    /// Sends those of the inputs that the game does not hold already.
    pub(crate) fn send_inputs(&self, inputs: &Inputs, Snapshot { memory, given, .. }: &Snapshot) {
        let requires = memory.ty(Region::Requires);
        let fields = requires.as_record().expect("a region is a record").fields();
        let is_new = |(position, value): &&(usize, Value)| {
            !given.contains(&fields[*position].name)
                || memory.part(Region::Requires, &[*position]).as_ref() != Some(value)
        };
        let changed: Vec<_> = inputs.values.iter().filter(is_new).cloned().collect();
        if !changed.is_empty() {
            self.send(Message::Inputs(requires.clone(), changed));
        }
    }

    /// Takes the snapshot just after it.
    pub(crate) fn send_tick(&mut self, snapshot: &Snapshot) {
        if self.has_failed {
            return;
        }
        let (tick, hash) = (snapshot.at.tick, self.hasher.hash(&snapshot.memory));
        let mut queue = self.queue.lock();
        match queue.last_mut() {
            Some(Message::Ticks(_, hashes)) => hashes.push(hash),
            _ => queue.push(Message::Ticks(tick, vec![hash])),
        }
        drop(queue);
        if tick.is_multiple_of(TICKS_BETWEEN_WAKE_UPS) {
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

    /// Gives where the recording that this one replaced is kept, if the two differ.
    pub(crate) fn finish(&mut self) -> Result<Option<PathBuf>, FileError> {
        let Some((sender, thread)) = self.writer.take() else { return Ok(None) };
        drop(sender);
        let outcome =
            thread.join().unwrap_or_else(|_| Err(io::Error::other("the writer panicked")));
        let kept = outcome.and_then(|()| self.backup.take().map_or(Ok(None), Backup::unless_same));
        kept.map_err(|error| FileError::new("write", &self.path, error))
    }

    fn wake(&self, wake_up: WakeUp) -> bool {
        self.writer.as_ref().is_some_and(|(sender, _)| sender.send(wake_up).is_ok())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.finish();
    }
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Vec<Message>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Message {
    fn write(self, file: &mut impl Write) -> io::Result<()> {
        let line = match self {
            Message::Inputs(requires, values) => {
                let fields = requires.as_record().expect("a region is a record").fields();
                let named = values.iter().map(|(position, value)| (&fields[*position], value));
                Line::Inputs(
                    named.map(|(it, value)| (&*it.name, json::write(&it.ty, value))).collect(),
                )
            }
            Message::Edit(edit) => {
                Line::Edit(EditLine { path: edit.path.clone(), value: edit.value_as_json() })
            }
            Message::Ticks(first, hashes) => {
                return (first..).zip(hashes).try_for_each(|it| write_tick(file, it));
            }
            Message::Fault(kind) => Line::Fault(kind.into()),
            Message::Reload(save) => Line::Reload(save.map_err(io::Error::other)?),
            Message::Jump(save) => Line::Jump(save.map_err(io::Error::other)?),
        };
        write_line(file, &line)
    }
}

fn write_line(file: &mut impl Write, line: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *file, line)?;
    file.write_all(b"\n")
}

/// Writes a `Line::Tick`, of which there are too many to go through serde or `write!`.
fn write_tick(file: &mut impl Write, (tick, hash): (u64, u64)) -> io::Result<()> {
    let mut digits = [0; 16];
    hex::encode_to_slice(hash.to_be_bytes(), &mut digits).expect("a byte is two digits");
    file.write_all(b"{\"tick\":[")?;
    file.write_all(itoa::Buffer::new().format(tick).as_bytes())?;
    file.write_all(b",\"")?;
    file.write_all(&digits)?;
    file.write_all(b"\"]}\n")
}

fn write_messages(file: File, queue: &Queue, wake_ups: &Receiver<WakeUp>) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    loop {
        let wake_up = wake_ups.recv_timeout(TIME_BETWEEN_WRITES);
        let taken = std::mem::take(&mut *queue.lock());
        taken.into_iter().try_for_each(|message| message.write(&mut file))?;
        file.flush()?;
        match wake_up {
            Ok(Some(waiter)) => _ = waiter.send(()),
            Ok(None) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return file.get_ref().sync_all(),
        }
    }
}
