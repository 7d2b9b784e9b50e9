//! Attaching to another engine, which has a live session and no player.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use runs_dap::{Config, LocalHost};
use runs_live::discovery::{self, Registration};
use runs_live::{
    AttachTarget, BuildOptions, Builder, DebuggableHost, Handle, Host, HostedGame, LiveSession,
    RebuildError, TickHook, Version,
};
use runs_runtime::{FaultReport, Runner};
use serde_json::json;

use super::{FLEET, Game};
use crate::support::wait_until;

struct Engine {
    game: EngineGame,
    hook: Option<Box<dyn TickHook>>,
}

struct EngineGame {
    runner: Runner,
    is_playing: bool,
}

impl Host for Engine {
    fn on_rebuild(&mut self, outcome: Result<Version, RebuildError>) {
        let migration = outcome.and_then(|it| runs_live::swap(&mut self.game.runner, it.build));
        match (&mut self.hook, migration) {
            (Some(hook), Ok(migration)) => hook.reloaded(&mut self.game, &migration),
            (Some(hook), Err(error)) => hook.build_failed(&error.into()),
            (None, _) => {}
        }
    }
}

impl DebuggableHost for Engine {
    fn tick_hook(&mut self) -> &mut Option<Box<dyn TickHook>> {
        &mut self.hook
    }

    fn with_game(&mut self, work: impl FnOnce(&mut dyn HostedGame)) {
        work(&mut self.game);
    }
}

impl HostedGame for EngineGame {
    fn runner(&mut self) -> &mut Runner {
        &mut self.runner
    }

    fn apply_inputs(&mut self) {
        self.runner.set_inputs(&json!({ "cost": 2 })).unwrap();
    }

    fn end_tick(&mut self, outcome: Result<(), FaultReport>) {
        outcome.unwrap();
    }

    fn is_playing(&self) -> bool {
        self.is_playing
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.is_playing = is_playing;
    }
}

impl Engine {
    /// Paused before its first tick, on a thread of its own.
    fn start(game: &Game) -> (Handle<Engine>, Registration) {
        let home = game.project.home();
        let builder = Builder::open(&home, &game.program, BuildOptions::default()).unwrap();
        let runner = Runner::start(builder.build().unwrap().build).unwrap();
        let program = discovery::program_key(&builder).unwrap();
        let mut session = LiveSession::new();
        session.watch(builder).unwrap();
        let handle = session.handle();
        let host = LocalHost { target: AttachTarget::new(handle.clone()), url: None };
        let registration = runs_dap::listen(program, host, Config { home, launch_player: None });

        let mut engine = Engine { game: EngineGame { runner, is_playing: false }, hook: None };
        thread::spawn(move || {
            while session.run_jobs(&mut engine, Duration::from_millis(2)) {
                engine.tick();
            }
        });
        (handle, registration.unwrap())
    }

    fn tick(&mut self) {
        match &mut self.hook {
            _ if !self.game.is_playing => {}
            Some(hook) => hook.tick(&mut self.game),
            None => self.game.runner.tick().unwrap(),
        }
    }
}

#[test]
fn a_debugger_stops_rewinds_and_reloads_a_game_in_another_engine() {
    let game = Game::fleet();
    let (engine, _registration) = Engine::start(&game);
    let mut dap = game.adapter();
    dap.request("attach", json!({ "program": "fleet" }));
    assert_eq!(dap.run().reason, "entry");
    let line = game.line("cost < 5");
    dap.break_on(&game.file, json!([{ "line": line, "condition": "tick % 3 == 2" }]));
    for (request, expected) in
        [("continue", "[2, 2]"), ("continue", "[5, 2]"), ("reverseContinue", "[2, 2]")]
    {
        assert_eq!(dap.go(request).line, line);
        assert_eq!(dap.value("[tick, cost as int]"), expected);
    }

    let unsaved = FLEET.replace("score += i", "score += i * 100");
    dap.request("runs/edit", json!({ "path": game.file, "text": unsaved }));
    assert_eq!(dap.event("runs/reloaded")["ok"], true);
    dap.stop();
    dap.go("continue");
    assert_eq!(dap.value("[tick, score]"), "[5, 604]");
    game.project.edit("parts/parts.runs", "fuel - cost", "fuel - cots");
    assert_eq!(dap.event("runs/reloaded")["ok"], false);
    assert!(dap.events.iter().all(|it| it["event"] != "runs/player"));

    dap.disconnect();
    wait_until("the engine plays on", || {
        let (sender, ticks) = mpsc::channel();
        engine.send(move |engine| _ = sender.send(engine.game.runner.ticks()));
        ticks.recv().unwrap() > 6
    });
    engine.stop();
}
