//! Paths, plots, the view and the phases' times.

use runs_runtime::{Engine, FaultReport, PhaseTimer};
use runs_value::{Memory, Region, json as ir_json};
use serde_json::{Value as Json, json};

use crate::{Driver, FLEET, fleet_with, on_both_engines};

pub(crate) const VIEW: &str = "
processor draw
  inputs:
    ships: ship[2]
    heard: radio
  outputs:
    label: string
    text: string
    level: int32
  output label = ships[1].name
  output text = heard.text
  output level = 10000 / ships[0].fuel
";

pub(crate) fn picture(drawn: Option<Result<&Memory, FaultReport>>) -> Json {
    let memory = drawn.expect("there is a view").expect("it does not fault");
    ir_json::write(memory.ty(Region::Produces), &memory.get(Region::Produces))
}

#[test]
fn an_edit_changes_its_place_alone() {
    let edits = [
        ("ships[1].fuel", "/ships/1/fuel", json!(-5)),
        ("ships[0].target", "/ships/0/target", json!(255)),
        ("ships[0].target", "/ships/0/target", json!(null)),
        ("log", "/log", json!(["a", "b"])),
        ("log[1]", "/log/1", json!("é")),
    ];
    let mut game = Driver::start(FLEET, Engine::Jit);
    let mut expected = game.state();
    for (path, pointer, value) in edits {
        game.runner.edit(path, &value).unwrap();
        *expected.pointer_mut(pointer).unwrap() = value;
        assert_eq!(game.state(), expected);
    }
}

#[test]
fn a_bad_edit_is_refused_by_its_path() {
    let cases = [
        ("ships[2].fuel", "`ships[2].fuel`: it is past the end of a list"),
        ("log[0]", "past the end of a list"),
        ("ships[0].fule", "a `ship` has no field `fule`"),
        ("ships[0].target", "`ships[0].target`: 300 is out of range"),
        ("thrust", "the state has no `thrust`"),
        ("noise[0]", "a `int` is not a list"),
        ("ships[-1]", "expected a path"),
        ("ships[0]x", "expected a path"),
        ("", "expected a path"),
    ];
    let mut game = Driver::start(FLEET, Engine::Interpreter);
    let before = game.state();
    for (path, reason) in cases {
        let error = game.runner.edit(path, &json!(300)).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    assert_eq!((game.state(), game.runner.marks().len()), (before, 0));
}

#[test]
fn a_plot_follows_a_number_across_reloads() {
    on_both_engines(FLEET, |mut game| {
        game.run(2);
        game.edit(&fleet_with(&[
            ("ship[2]", "ship[3]"),
            ("  x: float\n", "  y: int\n  x: float\n"),
        ]));
        game.tick(json!({"thrust": 5, "radio": {"on": true}}));
        game.run(1);
        game.runner.seek(1).unwrap();
        let segment = game.runner.segment(0..=4).unwrap();
        let plots = [
            ("ships[0].heat", [Some(0.0), Some(0.25), Some(0.5), Some(0.75)]),
            ("ships[2].x", [None, None, Some(0.0), Some(0.5)]),
            ("heard.on", [Some(0.0), Some(0.0), Some(0.0), Some(1.0)]),
            ("thrust", [Some(1.0), Some(1.0), Some(5.0), Some(5.0)]),
            ("ships[0].target", [None; 4]),
        ];
        for (path, numbers) in plots {
            assert_eq!(segment.sample(&[path.into()], 0..4).concat(), numbers, "{path}");
            assert_eq!(game.runner.number(path), Ok(numbers[1]));
        }
        assert!(game.runner.number("log").unwrap_err().message.contains("not a number"));
    });
}

#[test]
fn any_moment_is_drawn_by_the_newest_view_that_can_read_it() {
    let source = format!("{FLEET}{VIEW}");
    on_both_engines(&source, |mut game| {
        game.runner.edit("ships[1].name", &json!("Ada")).unwrap();
        game.tick(json!({"radio": {"text": "hello"}}));
        let first = json!({"label": "Ada", "text": "hello", "level": 101});
        assert_eq!(picture(game.runner.draw()), first);
        game.run(1);

        game.edit(&source.replace("10000 /", "990 /"));
        game.runner.seek(1).unwrap();
        assert_eq!(picture(game.runner.draw())["level"], 10);
        game.edit(&source.replace("10000 /", "0 /").replace("ship[2]", "ship[3]"));
        assert_eq!(picture(game.runner.draw()), first);

        game.runner.edit("ships[0].fuel", &json!(0)).unwrap();
        assert!(game.runner.draw().unwrap().is_err());
        game.edit(FLEET);
        assert!(game.runner.draw().is_none());
    });
}

#[test]
fn each_top_level_phase_is_timed_on_a_copy() {
    let last = "    - processor: listen(noise, thrust, radio, frame)\n";
    let more = "    - guard: noise > 5\n      processor: fly(ships[0], list:sum([thrust for _ in range(1)]))\n";
    let mut game = Driver::start(&fleet_with(&[(last, &format!("{last}{more}"))]), Engine::Jit);
    let mut timer = PhaseTimer::new(game.runner.game()).unwrap();
    let phases = timer.measure(game.runner.memory()).unwrap();
    let phases: Vec<_> = phases.iter().map(|it| (it.name.as_str(), it.line)).collect();
    assert_eq!(phases, [("dispatch ships", 71), ("listen", 75), ("fly", 76)]);

    game.runner.set_inputs(&json!({"thrust": 0})).unwrap();
    assert_eq!(timer.measure(game.runner.memory()), None);
    game.edit("processor tick\n  outputs:\n    n: int\n  let a = 1\n  output n = a\n");
    assert_eq!(timer.measure(game.runner.memory()), None);
    let whole = PhaseTimer::new(game.runner.game()).unwrap().measure(game.runner.memory());
    assert_eq!(Vec::from_iter(whole.unwrap().into_iter().map(|it| it.name)), ["tick"]);
}
