//! Games that are compiled from source, run, edited and run again, on both engines.

mod enums;
mod files;
mod history;
mod inspecting;
mod reloading;
mod renaming;
mod rerunning;
mod restoring;
mod simulating;
mod ticking;

use std::path::Path;

use runs_analysis::{Database, File, GameSettings, compile_game, compile_view};
use runs_runtime::{Build, Engine, Migration, Runner};
use serde_json::Value as Json;

const ENGINES: [Engine; 2] = [Engine::Jit, Engine::Interpreter];

/// A game with every kind of type, whose state depends on all of its past.
const FLEET: &str = include_str!("../../../../test-data/formats/fleet/game.runs");

/// A lone file whose tick is called `tick`, and whose `init`, if it has one, is called `setup`.
/// Its view, likewise, is called `draw`, and its `game.reload` `refresh`.
struct Driver {
    db: Database,
    file: File,
    engine: Engine,
    runner: Runner,
}

impl Driver {
    fn start(source: &str, engine: Engine) -> Driver {
        let mut db = Database::default();
        let file = db.add_lone_file("game.runs", source);
        let runner = Runner::start(build(&db, file, engine)).expect("the game starts");
        Driver { db, file, engine, runner }
    }

    fn edit(&mut self, source: &str) -> Migration {
        self.file.set_text(&mut self.db, source);
        let (db, file, engine) = (self.db.clone(), self.file, self.engine);
        let build = std::thread::spawn(move || build(&db, file, engine));
        self.runner.reload(build.join().expect("the edit compiles")).expect("nothing faults")
    }

    /// Runs one tick with these inputs, and gives what a host would see.
    fn tick(&mut self, inputs: Json) -> Json {
        self.runner.set_inputs(&inputs).expect("the inputs suit the game");
        let fault = self.runner.tick().err();
        runs_runtime::Report { fault, ..self.runner.report() }.into_json(Path::new(""))
    }

    fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.runner.tick().expect("no tick faults"));
    }

    fn state(&self) -> Json {
        self.runner.report().state.to_json()
    }
}

fn build(db: &Database, file: File, engine: Engine) -> Build {
    let declared = |name: &str| {
        file.source(db).text.contains(&format!("processor {name}")).then(|| name.into())
    };
    let settings = GameSettings {
        tick: Some("tick".into()),
        init: declared("setup"),
        reload: declared("refresh"),
        view: None,
        tick_rate: 4.0,
        tick_budget: 100_000,
    };
    let game = compile_game(db, file.package(db), &settings).expect("the source has no errors");
    let view = file.source(db).text.contains("processor draw").then(|| {
        compile_view(db, file.package(db), &game.tick, "draw").expect("the view has no errors")
    });
    Build::with_view(game, view, engine).expect("the game loads")
}

fn compile(source: &str, engine: Engine) -> Build {
    let mut db = Database::default();
    let file = db.add_lone_file("game.runs", source);
    build(&db, file, engine)
}

/// [`FLEET`], with the first of each piece replaced.
fn fleet_with(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(FLEET.into(), |source: String, (old, new)| {
        assert!(source.contains(old), "the source has no `{old}`");
        source.replacen(old, new, 1)
    })
}

fn on_both_engines(source: &str, test: impl Fn(Driver)) {
    ENGINES.into_iter().for_each(|engine| test(Driver::start(source, engine)));
}
