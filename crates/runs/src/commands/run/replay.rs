//! Running the ticks of a recording.

use runs_runtime::{FaultReport, Mismatch, Replay};

use super::SharedGame;
use crate::output;

/// Why the ticks stopped, if they did not just run out.
pub(super) struct RunEnd {
    pub fault: Option<FaultReport>,
    pub mismatch: Option<Mismatch>,
}

/// Runs up to that many of a recording's ticks. A fault that was recorded counts only if it is last.
pub(super) fn replay(
    game: &SharedGame,
    mut replay: Replay,
    ticks: Option<u64>,
) -> anyhow::Result<RunEnd> {
    let (mut left, mut fault) = (ticks.unwrap_or(u64::MAX), None);
    while left > 0 && replay.prepare(&mut game.lock())? {
        let mut runner = game.lock();
        fault = runner.tick().err();
        left -= u64::from(fault.is_none());
        if let Err(mismatch) = replay.check(&runner, fault.as_ref()) {
            return Ok(RunEnd { fault, mismatch: Some(mismatch) });
        }
    }
    if replay.is_cut_short() {
        output::print_status(format!(
            "note: the recording is cut short after tick {}",
            game.lock().ticks()
        ));
    }
    Ok(RunEnd { fault, mismatch: None })
}
