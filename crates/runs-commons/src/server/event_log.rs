//! The local relay's storage: an append-only log with a header and one event a line, replayed into
//! memory at startup.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use nostr_relay_builder::prelude::{
    BoxedFuture, MemoryDatabase, MemoryDatabaseOptions, NostrDatabase, PolicyResult, WritePolicy,
};
use nostr_sdk::{Event, JsonUtil};
use tracing::{debug, info};

const HEADER: &str = "{\"format\":\"runs-relay\",\"version\":1}\n";

/// It is the relay's write policy, so that an event is accepted only once it is synced to disk.
#[derive(Debug)]
pub(super) struct EventLog {
    pub database: Arc<MemoryDatabase>,
    file: Mutex<File>,
}

impl EventLog {
    pub(super) async fn open(path: &Path) -> io::Result<EventLog> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        // Windows cannot shorten a file that is opened to append.
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                io::Error::other("another relay is using it; pass `--data FOLDER`")
            }
            TryLockError::Error(error) => error,
        })?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        if HEADER.as_bytes().starts_with(&bytes) {
            file.write_all(&HEADER.as_bytes()[bytes.len()..])?;
            bytes = HEADER.into();
        }
        // A last line with no end was being written when the relay died, and was never acknowledged.
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let Some(lines) = bytes[..whole].strip_prefix(HEADER.as_bytes()) else {
            return Err(io::Error::other("it is in a format that this `runs` does not read"));
        };
        let options = MemoryDatabaseOptions { events: true, max_events: None };
        let database = Arc::new(MemoryDatabase::with_opts(options));
        for (number, line) in (2..).zip(lines.split_inclusive(|&byte| byte == b'\n')) {
            let event = runs_files::json::from_slice::<Event>(line);
            let event = event.map_err(|_| io::Error::other(format!("line {number} is damaged")))?;
            database.save_event(&event).await.map_err(io::Error::other)?;
        }
        file.set_len(whole as u64)?;
        info!(path = %path.display(), bytes = whole, "replayed the event log");
        Ok(EventLog { database, file: Mutex::new(file) })
    }

    fn append(&self, event: &Event) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let length = file.seek(SeekFrom::End(0))?;
        let written = file.write_all((event.as_json() + "\n").as_bytes());
        written.and_then(|()| file.sync_data()).inspect_err(|_| _ = file.set_len(length))
    }
}

impl WritePolicy for EventLog {
    fn admit_event<'a>(
        &'a self,
        event: &'a Event,
        _: &'a SocketAddr,
    ) -> BoxedFuture<'a, PolicyResult> {
        Box::pin(async move {
            let is_known = matches!(self.database.event_by_id(&event.id).await, Ok(Some(_)));
            if is_known || event.kind.is_ephemeral() {
                return PolicyResult::Accept;
            }
            match self.append(event) {
                Ok(()) => {
                    debug!(event = %event.id, kind = %event.kind, "stored");
                    PolicyResult::Accept
                }
                Err(error) => {
                    info!(event = %event.id, %error, "cannot store an event");
                    PolicyResult::Reject(format!("the event cannot be stored: {error}"))
                }
            }
        })
    }
}
