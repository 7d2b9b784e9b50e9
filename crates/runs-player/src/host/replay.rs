//! Loops a range of history under the newest code, beside what happened in it. The game itself
//! waits meanwhile.

use std::sync::Arc;
use std::thread;

use runs_live::RebuildError;
use runs_runtime::{HistorySegment, Rerun};
use runs_workspace::stack_bytes;

use super::PlayerHost;
use super::recording::Recording;
use crate::{Event, Player};

pub(super) struct Replay {
    /// Each save makes a new one, by which the reruns of older saves are known to be stale.
    pub segment: Arc<HistorySegment>,
    /// The last one goes on looping while the next is prepared.
    pub rerun: Option<Rerun>,
    /// Whether a rerun is being prepared.
    pub is_stale: bool,
    /// The one that history was made from, if any.
    pub recording: Option<Recording>,
    /// A seek that came before there was a rerun.
    pending_seek: Option<u64>,
}

impl Replay {
    pub(super) fn of(segment: HistorySegment, player: &Player) -> Replay {
        let segment = prepare(segment, player);
        Replay { segment, rerun: None, is_stale: true, recording: None, pending_seek: None }
    }

    /// Whether the old side is what really happened. A run that differs from its recording is not.
    pub(super) fn has_true_past(&self) -> bool {
        self.recording.as_ref().is_none_or(|recording| recording.mismatch.is_none())
    }

    pub(super) fn rerun(&mut self, segment: HistorySegment, player: &Player) {
        self.segment = prepare(segment, player);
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

    /// Goes to the nearest tick of the segment.
    pub(super) fn seek(&mut self, tick: u64) {
        let Some(rerun) = &mut self.rerun else {
            self.pending_seek = Some(tick);
            return;
        };
        if tick < rerun.ticks() {
            rerun.restart();
        }
        while rerun.ticks() < tick && rerun.step() {}
    }
}

/// Compiles and compares on another thread, which then sends the rerun to the game's.
fn prepare(segment: HistorySegment, player: &Player) -> Arc<HistorySegment> {
    let (segment, player) = (Arc::new(segment), player.clone());
    let requested = segment.clone();
    let work = move || {
        let outcome = Rerun::new((*requested).clone());
        player.send(move |host: &mut PlayerHost| {
            let replay = host.replay.as_mut().filter(|it| Arc::ptr_eq(&it.segment, &requested));
            match (replay, outcome) {
                (None, _) => {}
                (Some(replay), Ok(rerun)) => {
                    let fault = rerun.fault().cloned();
                    (replay.rerun, replay.is_stale) = (Some(rerun), false);
                    if let Some(tick) = replay.pending_seek.take() {
                        replay.seek(tick);
                    }
                    fault.into_iter().map(Event::Faulted).for_each(&mut host.on_event);
                    host.plots.clear();
                    host.mark_changed();
                }
                (Some(_), Err(error)) => host.fail_build(RebuildError::Load(error).into()),
            }
        })
    };
    thread::Builder::new().stack_size(stack_bytes()).spawn(work).expect("a thread can be started");
    segment
}
