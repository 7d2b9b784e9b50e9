//! A stretch of history that loops under the newest code. The game itself waits meanwhile.

use std::sync::Arc;
use std::thread;

use runs_runtime::{Build, Rerun, Stretch};
use runs_workspace::STACK_BYTES;

use super::Session;
use crate::Host;
use crate::builder::failure;

pub(super) struct Replay {
    /// Each save makes a new one, by which the reruns of older saves are known to be stale.
    pub stretch: Arc<Stretch>,
    /// The last one goes on looping while the next is prepared.
    pub rerun: Option<Rerun>,
    /// Whether a rerun is being prepared.
    pub is_stale: bool,
}

impl Replay {
    pub(super) fn of(stretch: Stretch, host: &Host) -> Replay {
        Replay { stretch: prepare(stretch, host), rerun: None, is_stale: true }
    }

    pub(super) fn rerun_under(&mut self, build: &Build, host: &Host) {
        self.stretch = prepare(self.stretch.under(build), host);
        self.is_stale = true;
    }

    /// Steps or starts over, and gives the rerun if the newest code has just completed a tick.
    pub(super) fn advance(&mut self) -> Option<&Rerun> {
        let rerun = self.rerun.as_mut()?;
        if !rerun.step() {
            rerun.restart();
            return None;
        }
        let has_faulted = rerun.fault().is_some_and(|fault| fault.tick < Some(rerun.ticks()));
        (!has_faulted && !self.is_stale).then_some(rerun)
    }

    /// Says whether the tick is in the stretch.
    pub(super) fn seek(&mut self, tick: u64) -> bool {
        let is_inside = self.stretch.ticks().contains(&tick);
        let Some(rerun) = self.rerun.as_mut().filter(|_| is_inside) else { return false };
        if tick < rerun.ticks() {
            rerun.restart();
        }
        while rerun.ticks() < tick && rerun.step() {}
        true
    }
}

/// Compiles and compares on another thread, which then hands the rerun to the session.
fn prepare(stretch: Stretch, host: &Host) -> Arc<Stretch> {
    let (stretch, host) = (Arc::new(stretch), host.clone());
    let wanted = stretch.clone();
    let work = move || {
        let outcome = Rerun::new((*wanted).clone());
        host.send(move |session: &mut Session| {
            let replay = session.replay.as_mut().filter(|it| Arc::ptr_eq(&it.stretch, &wanted));
            match (replay, outcome) {
                (None, _) => {}
                (Some(replay), Ok(rerun)) => {
                    (replay.rerun, replay.is_stale) = (Some(rerun), false);
                    session.plots.clear();
                    session.note_change();
                }
                (Some(_), Err(error)) => session.fail_build(failure(error)),
            }
        })
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread can be started");
    stretch
}
