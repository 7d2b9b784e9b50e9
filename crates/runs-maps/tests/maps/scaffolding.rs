//! The RUNS that a Score becomes.

use expect_test::expect;
use runs_analysis::{Database, GameSettings, compile_game, file_diagnostics};
use runs_maps::Scaffold;
use runs_runtime::{Build, Engine, Runner};
use serde_json::json;

use crate::random::Model;
use crate::{net, sketch};

/// Its sources are formatted, and have no diagnostics.
fn start(scaffold: &Scaffold, engine: Engine) -> Runner {
    let sources: Vec<_> = scaffold
        .files()
        .into_iter()
        .filter(|(name, _)| name.ends_with(".runs"))
        .map(|it| it.1)
        .collect();
    sources
        .iter()
        .for_each(|text| assert_eq!(runs_syntax::format(text).as_ref(), Some(text), "{text}"));
    let (mut db, source) = (Database::default(), sources.join("\n"));
    let file = db.add_lone_file("game.runs", &source);
    let found =
        Vec::from_iter(file_diagnostics(&db, file).iter().map(|it| it.render("".as_ref(), false)));
    assert!(found.is_empty(), "{source}\n{}", found.join("\n"));
    let settings = GameSettings {
        tick: Some("tick".into()),
        init: None,
        reload: None,
        view: None,
        tick_rate: 1.0,
        tick_budget: 1000,
    };
    let game = compile_game(&db, file.package(&db), &settings).unwrap();
    Runner::start(Build::new(game, engine).unwrap()).unwrap()
}

#[test]
fn a_random_score_and_its_runs_agree_step_for_step() {
    let (mut fired, mut refused, mut faults) = (0, 0, 0);
    for seed in 0..100 {
        let (model, mut random) = (Model::new(seed, true), fastrand::Rng::with_seed(seed));
        let net = net(&model.text());
        let scaffold = net.scaffold();
        let mut game =
            start(&scaffold, if seed % 5 == 0 { Engine::Jit } else { Engine::Interpreter });
        let mut amounts = model.start.clone();
        assert_eq!(game.report().state.to_json(), scaffold.state(&amounts), "seed {seed}");
        for verb in (0..30).filter_map(|_| random.choice(0..model.verbs.len())) {
            game.set_inputs(&scaffold.choice(verb)).unwrap();
            let outcome = game.tick().map_err(|fault| fault.to_json("".as_ref())["kind"].take());
            let outcome = outcome.map(|()| game.report().produces.to_json()["fired"].take());
            let expected = model.fire(verb, &amounts);
            assert_eq!(
                outcome,
                expected.as_ref().map(|after| json!(after.is_some())).map_err(|kind| json!(kind)),
                "seed {seed}"
            );
            match expected {
                Ok(Some(after)) => (amounts, fired) = (after, fired + 1),
                Ok(None) => refused += 1,
                Err(_) => faults += 1,
            }
            assert_eq!(game.report().state.to_json(), scaffold.state(&amounts), "seed {seed}");
        }
    }
    assert!(
        fired > 300 && refused > 300 && faults > 5,
        "too few of one outcome: {fired}, {refused}, {faults}"
    );
}

#[test]
fn the_longest_and_deepest_guards_are_fit_for_runs() {
    let (long, deep) = (
        format!("{}n>0", "n+".repeat(498)),
        format!("{}n{} > 0", "1-(".repeat(32), ")".repeat(32)),
    );
    let net = net(&sketch(
        "n: 1",
        &[&format!("long: a -> a | guard: {long}"), &format!("deep: a -> b | guard: {deep}")],
    ));
    let test = || {
        let mut game = start(&net.scaffold(), Engine::Interpreter);
        for verb in ["long", "deep"] {
            game.set_inputs(&json!({ "verb": verb })).unwrap();
            game.tick().unwrap();
            assert_eq!(game.report().produces.to_json()["fired"], true);
        }
    };
    std::thread::scope(|scope| {
        _ = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, test).unwrap()
    });
}

#[test]
fn the_source_is_what_a_person_would_write() {
    let score = "
description: A toll bridge.
states: [{ id: bank, description: Where the road ends., visibility: always }, far-side]
marks: [{ type: purse.coins, default: 2 }, { type: luck }]
verbs:
  - id: pay
    description: The honest way.
    preconditions: [{ source: bank, guard: purse.coins >= 2, consume: { purse.coins: 2 } }]
    effects: [{ target: far-side }]
  - id: break
    preconditions: [{ source: bank, guard: luck > 1 or not (luck + 1) * 2 == 4 }]
    effects: [{ target: bank, produce: { luck: 1 } }]
";
    let files = net(score).scaffold().files();
    let shown = files
        .iter()
        .filter(|(name, _)| !name.ends_with(".json"))
        .map(|(name, text)| format!("--- {name}\n{text}"));
    expect![[r#"
        --- runs.toml
        [package]
        prefix = "score"
        version = "0.1.0"

        [game]
        tick = "tick"
        --- game.runs
        # A toll bridge.
        #
        # The Score `score`. Each tick fires the chosen Verb, if its Arcs allow it.
        network tick
          requires:
            verb: verb
          produces:
            fired: bool  # False if the chosen Verb was not enabled.
          state:
            states: states
            marks: marks
          phases:
            - guard: verb == pay and states.bank >= 1 and marks.purse.coins >= 2
              processor: pay(states, marks)
            - guard: verb == break_ and states.bank >= 1 and (marks.luck > 1 or not ((marks.luck + 1) * 2 == 4))
              processor: break_(marks)
        --- records.runs
        # The tokens on each State.
        record states
          bank: int = 1  # Where the road ends. Visibility: always.
          far_side: int  # In the Score this is `far-side`.

        # The amount of each Mark.
        record marks
          luck: int
          purse: purse

        # The Marks under `purse`.
        record purse
          coins: int = 2
        --- verbs.runs
        # What the player does in one tick.
        enum verb
          nothing
          pay
          break_

        # The honest way.
        processor pay(inout states: states, inout marks: marks) -> fired: bool
          states.bank -= 1
          marks.purse.coins -= 2
          states.far_side += 1
          return true

        # In the Score this is `break`.
        processor break_(inout marks: marks) -> fired: bool
          marks.luck += 1
          return true
    "#]].assert_eq(&String::from_iter(shown));
}
