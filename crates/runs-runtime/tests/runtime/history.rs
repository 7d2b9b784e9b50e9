//! Seeking, playing on from the past, and the cap on memory.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use runs_ir::Game;
use runs_runtime::{Build, Engine, MarkKind, Replay, ReplayFrom, Runner};
use serde_json::{Value as Json, json};

use crate::{Driver, FLEET, build, compile, fleet_with, on_both_engines};

const NO_LOG: (&str, &str) = ("    log: string[max: 2]\n", "");

/// It gives another result each time, and faults on about half of all states.
const REFRESH: &str = "\
processor refresh(inout ships: ship[2], seed: int)
  preconditions:
    ships[1].fuel % 2 == 0
  ships[0].x += 1 + seed as float

network tick";

static VERSIONS: LazyLock<[Game; 5]> = LazyLock::new(|| {
    let edits: [&[_]; 5] = [
        &[],
        &[("* 31", "* 37")],
        &[NO_LOG, ("  x: float\n", "  x: float\n  lives: int = 3\n")],
        &[("ship[2]", "ship[3]"), ("  idle\n  flying", "  flying\n  idle")],
        &[("network tick", REFRESH)],
    ];
    edits.map(|edits| compile(&fleet_with(edits), Engine::Interpreter).game().clone())
});

#[derive(Debug, Clone)]
enum Act {
    Ticks(u64),
    /// A thrust of 0 makes ticks fault.
    Inputs(Json),
    Edit(&'static str, Json),
    Reload(usize),
    /// Each takes a fraction of history.
    Look(f64),
    Rewind(f64),
}

fn act() -> impl Strategy<Value = Act> {
    let radio = (".{0,3}", any::<i64>(), -9.0_f32..9.0).prop_map(|(text, channel, gain)| {
        json!({"text": text, "gain": gain, "channels": [channel], "band": "flying", "on": true})
    });
    prop_oneof![
        4 => (1..300_u64).prop_map(Act::Ticks),
        2 => (-1..5).prop_map(|thrust| Act::Inputs(json!({"thrust": thrust}))),
        1 => radio.prop_map(|radio| Act::Inputs(json!({"radio": radio}))),
        1 => (0..50_i32).prop_map(|fuel| Act::Edit("ships[1].fuel", fuel.into())),
        1 => ".{0,3}".prop_map(|name| Act::Edit("ships[0]", json!({"name": name, "target": 7}))),
        2 => (0..VERSIONS.len()).prop_map(Act::Reload),
        1 => (0.0..1.0).prop_map(Act::Look),
        1 => (0.0..1.0).prop_map(Act::Rewind),
    ]
}

/// Does the acts, and gives what was seen at each tick when it was the latest.
fn perform(runner: &mut Runner, engine: Engine, acts: &[Act]) -> BTreeMap<u64, (String, Json)> {
    let mut seen = BTreeMap::new();
    let mut see = |runner: &Runner| {
        let report = runner.report();
        seen.split_off(&report.tick);
        seen.insert(report.tick, (report.hash, report.produces.to_json()));
    };
    let tick_at = |runner: &Runner, part: f64| (*runner.history().end() as f64 * part) as u64;
    see(runner);
    for act in acts {
        match act {
            Act::Ticks(count) => (0..*count).for_each(|_| _ = (runner.tick(), see(runner))),
            Act::Inputs(inputs) => runner.set_inputs(inputs).unwrap(),
            Act::Edit(path, value) => _ = runner.edit(path, value).unwrap(),
            Act::Reload(i) => _ = runner.reload(Build::new(VERSIONS[*i].clone(), engine).unwrap()),
            Act::Rewind(part) => runner.rewind(tick_at(runner, *part)).unwrap(),
            Act::Look(part) => {
                runner.seek(tick_at(runner, *part)).unwrap();
                runner.seek(*runner.history().end()).unwrap();
            }
        }
        see(runner);
    }
    seen
}

proptest! {
    #![proptest_config(Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_seek_finds_what_was_there(
        acts in prop::collection::vec(act(), 1..25),
        stops in prop::collection::vec(any::<prop::sample::Index>(), 12),
        engine in prop::sample::select(&crate::ENGINES),
    ) {
        let mut runner = Runner::start(Build::new(VERSIONS[0].clone(), engine).unwrap()).unwrap();
        let seen = perform(&mut runner, engine, &acts);
        let marked: Vec<_> = runner.marks().map(|mark| mark.tick).collect();
        for tick in stops.iter().map(|stop| stop.index(seen.len()) as u64).chain(marked) {
            runner.seek(tick).unwrap();
            let report = runner.report();
            prop_assert_eq!(&(report.hash, report.produces.to_json()), &seen[&tick]);
        }
    }

    #[test]
    fn a_replay_from_the_last_reload_ends_as_the_game_did(
        acts in prop::collection::vec(act(), 1..15),
    ) {
        let (engine, folder) = (Engine::Jit, tempfile::tempdir().unwrap());
        let path = folder.path().join("run");
        let build = Build::new(VERSIONS[0].clone(), engine).unwrap();
        let mut runner = Runner::start_with_seed(build, 99).unwrap();
        runner.record(&path).unwrap();
        perform(&mut runner, engine, &acts);
        runner.stop_recording().unwrap();
        let build = Build::new(runner.game().clone(), Engine::Interpreter).unwrap();
        let (mut replay, mut again) = Replay::open(&path, build, ReplayFrom::LastReload).unwrap();
        while replay.prepare(&mut again).unwrap() {
            let fault = again.tick().err();
            replay.check(&again, fault.as_ref()).unwrap();
        }
        let [first, second] = [runner, again].map(|it| it.report().into_json("".as_ref()));
        prop_assert_eq!(first, second);
    }
}

fn marks(runner: &Runner) -> Vec<String> {
    let show = |mark: &runs_runtime::Mark| match &mark.kind {
        MarkKind::Reload(migration) => format!("{} reload {}", mark.tick, migration.state.len()),
        MarkKind::Fault(report) => format!("{} {}", mark.tick, report.fault.kind.code()),
        MarkKind::Edit(path) => format!("{} {path}", mark.tick),
    };
    runner.marks().map(show).collect()
}

#[test]
fn looking_keeps_the_future_and_playing_drops_it() {
    on_both_engines(FLEET, |mut game| {
        game.run(3);
        game.runner.edit("noise", &json!(5)).unwrap();
        game.run(3);
        game.edit(&fleet_with(&[NO_LOG, ("+= 0.25", "+= 10")]));
        (0..3).for_each(|_| _ = game.tick(json!({"thrust": 0})));
        game.runner.seek(4).unwrap();
        assert!(game.runner.is_in_past() && game.state()["log"].is_array());
        assert_eq!(marks(&game.runner), ["3 noise", "6 reload 1", "6 division-by-zero"]);

        game.runner.edit("log", &json!([])).unwrap_err();
        game.runner.set_inputs(&json!({"thrust": "full"})).unwrap_err();
        assert_eq!(game.runner.history(), 0..=6);

        assert_eq!(game.tick(json!({}))["state"]["ships"][0]["heat"], 11.0);
        assert_eq!(marks(&game.runner), ["3 noise", "4 reload 1"]);
        assert_eq!(game.runner.history(), 0..=5);
    });
}

#[test]
fn going_back_to_before_a_reload_undoes_its_loss() {
    on_both_engines(FLEET, |mut game| {
        game.runner.edit("log", &json!(["kept"])).unwrap();
        assert!(game.edit(&fleet_with(&[NO_LOG])).state[0].lost);
        game.run(5);
        let reload = game.runner.marks().last().unwrap().clone();
        game.runner.seek_before(&reload).unwrap();
        game.edit(FLEET);
        assert_eq!((game.runner.ticks(), game.runner.history()), (0, 0..=5));
        assert_eq!(game.tick(json!({}))["state"]["log"], json!(["kept"]));
    });
}

#[test]
fn a_restart_runs_the_newest_init_with_its_seed() {
    on_both_engines(FLEET, |mut game| {
        game.run(3);
        game.edit(&fleet_with(&[("seed as int", "seed as int + 1")]));
        game.runner.restart(0x1_0007).unwrap();
        assert_eq!(game.state()["noise"], 8);
        assert_eq!((game.runner.history(), game.runner.marks().len()), (0..=0, 0));
    });
}

/// Plays with a new input on every tick, and gives the state's hash at each 1,001st.
fn play_busily(runner: &mut Runner, ticks: u64, cap: usize) -> Vec<(u64, String)> {
    let requires = &runner.game().tick.requires;
    let read = |n: i64| runs_runtime::Inputs::read(requires, &json!({"thrust": n})).unwrap();
    let moves = [1, 2, -3, 4, 500].map(read);
    let mut hashes = Vec::new();
    runner.set_history_cap(cap);
    for tick in 0..ticks {
        if tick % 1001 == 0 {
            hashes.push((tick, runner.report().hash));
        }
        runner.hold(moves[tick as usize % moves.len()].clone());
        runner.tick().unwrap();
        assert!(runner.history_bytes() <= cap);
    }
    hashes
}

#[test]
fn an_hour_of_changing_inputs_stays_reachable() {
    let mut game = Driver::start(FLEET, Engine::Jit);
    let hashes = play_busily(&mut game.runner, 216_000, 20 << 20);
    for (tick, hash) in hashes.iter().rev() {
        game.runner.seek(*tick).unwrap();
        assert_eq!(&game.runner.report().hash, hash);
    }
}

#[test]
fn the_cap_thins_first_and_then_forgets_the_oldest_ticks() {
    let roomy = fleet_with(&[(
        "    noise: int\n    dial: word\n    log",
        "    map: int[10000]\n    noise: int\n    dial: word\n    log",
    )]);
    for (ticks, forgets) in [(5_000, false), (30_000, true)] {
        let mut game = Driver::start(&roomy, Engine::Jit);
        let hashes = play_busily(&mut game.runner, ticks, 1 << 20);
        let history = game.runner.history();
        assert_eq!(*history.start() > 0, forgets);
        assert!(history.end() - history.start() >= 2_000, "{history:?}");
        for (tick, hash) in hashes {
            let found = game.runner.seek(tick).ok().map(|()| game.runner.report().hash);
            assert_eq!(found, history.contains(&tick).then_some(hash));
        }
    }
}

/// Counts all that this thread allocates, the compiler's database included.
#[test]
fn a_thousand_reloads_leave_memory_flat() {
    let source = |step| {
        format!("processor tick\n  inputs:\n    n: int\n  outputs:\n    n: int\n  n += {step}\n")
    };
    let mut game = Driver::start(&source(0), Engine::Jit);
    let mut reload = |steps: std::ops::Range<u32>| {
        let counted = allocation_counter::measure(|| {
            for step in steps {
                game.file.set_text(&mut game.db, &source(step));
                game.runner.reload(build(&game.db, game.file, Engine::Jit)).unwrap();
                game.run(20);
            }
        });
        counted.bytes_current
    };
    let (filling, rest) = (reload(1..300), reload(300..1001));
    assert!(rest < filling / 10, "300 reloads took {filling} bytes, and 700 more added {rest}");
    let estimate = game.runner.history_bytes() as i64;
    assert!(filling < 4 * estimate, "history puts its {filling} bytes at {estimate}");
    game.runner.seek(20 * 800 + 1).unwrap();
    assert_eq!(game.state()["n"], 20 * (1..=800).sum::<i64>() + 801);
}
