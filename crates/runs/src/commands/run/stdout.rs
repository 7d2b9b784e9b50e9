//! Standard output that stops waiting for its reader once a signal has come.
//!
//! The state is printed straight from the runner, which a signal needs for its save. A write to a
//! full pipe cannot be cancelled, so another thread does the writing.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::SharedGame;

/// How often a write that is waiting looks for a signal.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct InterruptibleStdout {
    game: Arc<SharedGame>,
    chunks: mpsc::Sender<Vec<u8>>,
    outcomes: mpsc::Receiver<io::Result<()>>,
}

impl InterruptibleStdout {
    pub(super) fn new(game: Arc<SharedGame>) -> InterruptibleStdout {
        let (chunks, unwritten) = mpsc::channel::<Vec<u8>>();
        let (written, outcomes) = mpsc::channel();
        thread::spawn(move || {
            for chunk in unwritten {
                _ = written
                    .send(io::stdout().write_all(&chunk).and_then(|()| io::stdout().flush()));
            }
        });
        InterruptibleStdout { game, chunks, outcomes }
    }

    fn fail_if_signalled(&self) -> io::Result<()> {
        match self.game.is_signalled() {
            true => Err(io::Error::other("a signal has ended the run")),
            false => Ok(()),
        }
    }
}

impl Write for &InterruptibleStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.fail_if_signalled()?;
        self.chunks.send(bytes.to_vec()).map_err(io::Error::other)?;
        loop {
            match self.outcomes.recv_timeout(POLL_INTERVAL) {
                Ok(outcome) => return outcome.map(|()| bytes.len()),
                Err(_) => self.fail_if_signalled()?,
            }
        }
    }

    /// Each write is flushed.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
