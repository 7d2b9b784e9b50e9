//! Handles the signals that ask a process to end: Ctrl-C, termination, and a terminal's hangup.

use std::{io, thread};

pub(crate) const NOTHING_SAVED: &str = "ended by a second signal, with nothing saved";

/// Calls `handle` on another thread for each such signal, in place of ending the process. It is
/// given the exit status that a shell shows for that signal.
pub(crate) fn on_termination(mut handle: impl FnMut(u8) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let mut listener = runtime.block_on(async { Listener::new() })?;
    thread::Builder::new().name("signals".into()).spawn(move || {
        loop {
            handle(128 + runtime.block_on(listener.next()));
        }
    })?;
    Ok(())
}

#[cfg(unix)]
use unix::Listener;
#[cfg(windows)]
use windows::Listener;

#[cfg(unix)]
mod unix {
    use std::io;

    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub(super) struct Listener {
        interrupt: Signal,
        terminate: Signal,
        /// Until it has come, since a terminal that closes sends it twice: itself, and by the shell.
        hangup: Option<Signal>,
    }

    impl Listener {
        pub(super) fn new() -> io::Result<Listener> {
            Ok(Listener {
                interrupt: signal(SignalKind::interrupt())?,
                terminate: signal(SignalKind::terminate())?,
                hangup: (!is_under_nohup()).then(|| signal(SignalKind::hangup())).transpose()?,
            })
        }

        /// Returns its number.
        pub(super) async fn next(&mut self) -> u8 {
            let hangup = async { self.hangup.as_mut()?.recv().await };
            let number = tokio::select! {
                _ = self.interrupt.recv() => libc::SIGINT,
                _ = self.terminate.recv() => libc::SIGTERM,
                Some(()) = hangup => libc::SIGHUP,
            };
            // Nor may closing the terminal cut short a save that another signal has begun.
            self.hangup = None;
            number as u8
        }
    }

    #[expect(unsafe_code, reason = "no safe call says whether a signal is ignored")]
    fn is_under_nohup() -> bool {
        // SAFETY: All zeros is a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::io;

    use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

    pub(super) struct Listener(CtrlC, CtrlBreak, CtrlClose);

    impl Listener {
        pub(super) fn new() -> io::Result<Listener> {
            Ok(Listener(ctrl_c()?, ctrl_break()?, ctrl_close()?))
        }

        /// Returns the number of the equivalent signal on Unix.
        pub(super) async fn next(&mut self) -> u8 {
            tokio::select! { _ = self.0.recv() => 2, _ = self.1.recv() => 15, _ = self.2.recv() => 1 }
        }
    }
}
