//! A bare simulation: ticks, snapshots and faults with no history.

use runs_runtime::{Engine, Inputs, Runner, Simulation};
use serde_json::json;

use crate::{ENGINES, FLEET, compile, fleet_with};

fn start(source: &str, engine: Engine) -> Simulation {
    Simulation::start(compile(source, engine), 42).unwrap()
}

/// Gives the hash after a tick with each thrust.
fn play(simulation: &mut Simulation, thrusts: &[i64]) -> String {
    for thrust in thrusts {
        simulation.set_inputs(&json!({ "thrust": thrust })).unwrap();
        simulation.tick().unwrap();
    }
    simulation.report().hash
}

#[test]
fn each_branch_from_a_snapshot_ends_as_a_runner_does() {
    for engine in ENGINES {
        let mut simulation = start(FLEET, engine);
        play(&mut simulation, &[1, 2]);
        let fork = simulation.snapshot().clone();
        for last in [3, -4, 3] {
            let mut runner = Runner::start_with_seed(compile(FLEET, engine), 42).unwrap();
            for thrust in [1, 2, last] {
                runner.set_inputs(&json!({ "thrust": thrust })).unwrap();
                runner.tick().unwrap();
            }
            assert_eq!(simulation.restore(&fork), Default::default());
            assert_eq!(play(&mut simulation, &[last]), runner.report().hash);
            assert_eq!((fork.ticks(), simulation.ticks()), (2, 3));
        }
    }
}

#[test]
fn a_fault_stays_until_a_snapshot_is_restored() {
    let mut simulation = start(FLEET, Engine::Jit);
    let first = simulation.snapshot().clone();
    for thrust in [0, 1] {
        simulation.set_inputs(&json!({ "thrust": thrust })).unwrap();
        assert_eq!(simulation.tick().unwrap_err().fault.kind.code(), "division-by-zero");
    }
    assert_eq!(simulation.report().fault.unwrap().tick, Some(0));
    simulation.restore(&first);
    assert_eq!(play(&mut simulation, &[5]), play(&mut start(FLEET, Engine::Jit), &[5]));
}

#[test]
fn a_snapshot_and_a_save_migrate_into_other_code() {
    let mut old = start(FLEET, Engine::Interpreter);
    play(&mut old, &[7]);
    let changed = fleet_with(&[("  x: float\n", "  x: float\n  lives: int = 3\n")]);
    let mut restored = start(&changed, Engine::Jit);
    let migration = restored.restore(old.snapshot());
    assert_eq!(migration.state[0].path, "ships[].lives");
    let (mut loaded, same) = Simulation::start_from(compile(&changed, Engine::Jit), &old.save());
    assert_eq!(same, migration);
    assert_eq!(play(&mut restored, &[1]), play(&mut loaded, &[1]));
    assert_eq!(restored.report().state.to_json()["ships"][0]["fuel"], 92);
}

#[test]
fn ticking_keeps_no_history() {
    let mut simulation = start(FLEET, Engine::Jit);
    let inputs = Inputs::read(&simulation.game().tick.requires, &json!({"thrust": 2})).unwrap();
    let mut run = |ticks| {
        for _ in 0..ticks {
            simulation.hold(&inputs);
            simulation.tick().unwrap();
        }
    };
    run(1);
    assert_eq!(allocation_counter::measure(|| run(1000)).bytes_current, 0);
}

#[test]
fn a_simulation_reloads_whole_or_not_at_all() {
    let with_refresh = |body: &str| {
        let refresh = format!("processor refresh(inout noise: int)\n  {body}\nnetwork tick");
        compile(&fleet_with(&[("network tick", &refresh)]), Engine::Jit)
    };
    let mut simulation = Simulation::start(compile(FLEET, Engine::Jit), 5).unwrap();
    let before = simulation.report().hash;
    assert!(simulation.reload(with_refresh("noise /= noise - 5")).is_err());
    assert_eq!(simulation.report().hash, before);
    simulation.reload(with_refresh("noise *= 2")).unwrap();
    assert_eq!(simulation.report().state.to_json()["noise"], 10);
}
