//! The player's side of the interface to a debugger.

use runs_live::{DebuggableHost, HostedGame, TickHook};
use runs_runtime::{FaultReport, Migration, Runner};

use super::{PlayerHost, ResumeHint};

/// A host whose game has started.
struct GameHandle<'a>(&'a mut PlayerHost);

impl DebuggableHost for PlayerHost {
    fn tick_hook(&mut self) -> &mut Option<Box<dyn TickHook>> {
        &mut self.tick_hook
    }

    fn with_game(&mut self, work: impl FnOnce(&mut dyn HostedGame)) {
        if self.runner.is_some() {
            self.detecting_resume(ResumeHint::Possible, |host| work(&mut GameHandle(host)));
        }
    }
}

impl HostedGame for GameHandle<'_> {
    fn runner(&mut self) -> &mut Runner {
        self.0.runner.as_mut().expect("the game has started")
    }

    fn apply_inputs(&mut self) {
        self.0.controls.apply(self.0.runner.as_mut().expect("the game has started"));
    }

    fn end_tick(&mut self, outcome: Result<(), FaultReport>) {
        self.0.end_tick(outcome);
    }

    fn is_playing(&self) -> bool {
        self.0.is_playing
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.0.replay = None;
        self.0.plots.clear();
        let fault = self.0.fault.take().filter(|_| !is_playing);
        self.0.set_playing(is_playing);
        let next = self.runner().ticks();
        self.0.fault = fault.filter(|fault| fault.tick == Some(next));
    }
}

impl PlayerHost {
    /// Does nothing unless a debugger is attached.
    pub(super) fn call_hook(
        &mut self,
        hint: ResumeHint,
        call: impl FnOnce(&mut dyn TickHook, &mut dyn HostedGame),
    ) {
        let Some(mut hook) = self.tick_hook.take_if(|_| self.runner.is_some()) else { return };
        self.detecting_resume(hint, |host| call(&mut *hook, &mut GameHandle(host)));
        self.tick_hook = Some(hook);
    }

    /// The debugger stops anew under the new code, which must not end the replay that the save is
    /// for.
    pub(super) fn notify_hook_of_reload(&mut self, migration: &Migration) {
        let (replay, is_playing) = (self.replay.take(), self.is_playing);
        self.call_hook(ResumeHint::Possible, |hook, game| hook.reloaded(game, migration));
        if replay.is_some() {
            (self.replay, self.is_playing) = (replay, is_playing);
        }
    }
}
