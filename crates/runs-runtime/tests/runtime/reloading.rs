//! Each rule by which state moves to a new program.

use runs_runtime::{Change, Engine};
use serde_json::{Value as Json, json};

use crate::{Driver, on_both_engines};

/// Starts the old source with that state, and swaps in the new. In a source, `|` is a line break.
/// Each change is its path and kind, and `lost` if it is.
#[track_caller]
pub(crate) fn check(old: &str, before: Json, new: &str, after: Json, changes: &[&str]) {
    for engine in crate::ENGINES {
        let mut game = Driver::start(&idle_game(old), engine);
        game.runner.set_state(&before).unwrap();
        let migration = game.edit(&idle_game(new));
        assert_eq!(game.tick(json!({}))["state"], after);
        assert_eq!(migration.state.iter().map(summary).collect::<Vec<_>>(), changes);
    }
}

/// Declarations, then `state:` and its entries.
pub(crate) fn idle_game(sketch: &str) -> String {
    let (declarations, state) = sketch.split_once("state:").expect("a sketch has state");
    let (declarations, state) = (declarations.replace('|', "\n"), state.replace('|', "\n   "));
    format!("{declarations}\nnetwork tick\n  state:\n   {state}\n")
}

pub(crate) fn summary(change: &Change) -> String {
    format!("{} {}{}", change.path, change.kind.name(), if change.lost { " lost" } else { "" })
}

#[test]
fn new_parts_take_their_defaults() {
    check(
        "record ship|  fuel: int|state: ships: ship[2]",
        json!({"ships": [{"fuel": 1}, {"fuel": 2}]}),
        "record ship|  fuel: int = 9|  shield: int = 3|state: ships: ship[3]| lives: int = 5",
        json!({
            "ships": [{"fuel": 1, "shield": 3}, {"fuel": 2, "shield": 3}, {"fuel": 9, "shield": 3}],
            "lives": 5,
        }),
        &["ships resized", "ships[].fuel default-changed", "ships[].shield added", "lives added"],
    );
}

#[test]
fn an_entrys_own_default_fills_its_new_parts() {
    check(
        "record ship|  fuel: int|state: xs: int[1]| boss: ship",
        json!({"xs": [1], "boss": {"fuel": 1}}),
        "record ship|  fuel: int|  size: int|state: xs: int[3] = [7, 8, 9]| boss: ship = { fuel = 5, size = 6 }",
        json!({"xs": [1, 8, 9], "boss": {"fuel": 1, "size": 6}}),
        &["xs resized", "boss.size added", "xs default-changed", "boss default-changed"],
    );
}

#[test]
fn order_and_a_records_name_do_not_matter() {
    check(
        "enum mode|  idle|  flying|record ship|  a: int|  m: mode|state: s: ship",
        json!({"s": {"a": 4, "m": "flying"}}),
        "enum mode|  flying|  idle|record craft|  m: mode|  a: int|state: s: craft",
        json!({"s": {"a": 4, "m": "flying"}}),
        &["s retyped", "s.m reordered", "s reordered"],
    );
}

#[test]
fn a_retyped_number_is_kept_only_if_it_is_exact() {
    let ones = |width| format!("type w{width}|  width: {width}|  complement: ones|");
    let cases = [
        ("int", "127", "int8", Some("127")),
        ("int", "128", "int8", None),
        ("int", "-1", "uint64", None),
        ("uint64", "18446744073709551615", "int", None),
        ("uint64", "18446744073709551615", "float", None),
        ("int", "9007199254740992", "float", Some("9007199254740992.0")),
        ("int", "9007199254740993", "float", None),
        ("int", "9223372036854775807", "float", None),
        ("int", "16777217", "float32", None),
        ("int", "-3", "fixed16", Some("-3")),
        ("int", "32768", "fixed16", None),
        ("fixed16", "-2", "int", Some("-2")),
        ("fixed16", "-2.5", "int", None),
        ("fixed16", "2.5", "float32", Some("2.5")),
        ("float", "3", "uint8", Some("3")),
        ("float", "3.5", "int", None),
        ("float", "1e300", "int", None),
        ("float", "0.1", "float32", None),
        ("float", "0.1", "fixed16", None),
        ("float", "0.25", "fixed16", Some("0.25")),
        ("float", "\"NaN\"", "float32", Some("\"NaN\"")),
        ("float", "\"NaN\"", "int", None),
        ("float32", "\"Infinity\"", "float", Some("\"Infinity\"")),
        ("w8", "\"-0\"", "w18", Some("\"-0\"")),
        ("w8", "-5", "int", Some("-5")),
        ("int", "200", "w8", None),
        ("int", "5", "int8?", Some("5")),
        ("int", "5", "int?", Some("5")),
        ("int?", "5", "int", Some("5")),
        ("int?", "null", "int", None),
        ("int?", "null", "float?", Some("null")),
        ("bool", "true", "int", None),
    ];
    let types = ones(8) + &ones(18);
    for (from, value, to, kept) in cases {
        let mut game = Driver::start(&idle_game(&format!("{types}state: x: {from}")), Engine::Jit);
        game.runner.set_state(&format!("{{\"x\": {value}}}").parse().unwrap()).unwrap();
        let migration = game.edit(&idle_game(&format!("{types}state: x: {to} = 7")));
        let got = &game.state()["x"];
        let case = format!("{value} from {from} to {to} gave {got}");
        match kept {
            Some(kept) if got.is_number() => assert_eq!(got.as_f64(), kept.parse().ok(), "{case}"),
            Some(kept) => assert_eq!(got.to_string(), kept, "{case}"),
            None => assert_eq!(got.as_f64(), Some(7.0), "{case}"),
        }
        let change = if kept.is_some() { "x retyped" } else { "x retyped lost" };
        assert_eq!(summary(&migration.state[0]), change, "{case}");
    }
}

#[test]
fn what_has_no_place_is_dropped_and_marked() {
    check(
        "enum mode|  a|  b|  c|  d|state: gone: int| xs: int[3]| ys: int[max: 4]| ms: mode[2]",
        json!({"gone": 1, "xs": [1, 2, 3], "ys": [1], "ms": ["b", "c"]}),
        "enum mode|  e|  a|  c|state: xs: int[2]| ys: int[max: 2]| ms: mode[2]",
        json!({"xs": [1, 2], "ys": [1], "ms": ["e", "c"]}),
        &[
            "xs resized lost",
            "ys resized",
            "ms[] member-added",
            "ms[] member-removed lost",
            "ms[] member-removed",
            "gone removed lost",
        ],
    );
}

#[test]
fn a_field_of_no_element_loses_nothing() {
    check(
        "record r|  a: int|  b: int|state: rs: r[max: 2]| one: r?",
        json!({}),
        "record r|  a: int|state: rs: r[max: 2]| one: r?",
        json!({"rs": [], "one": null}),
        &["rs[].b removed", "one.b removed"],
    );
}

#[test]
fn a_rename_is_never_guessed() {
    check(
        "state: hp: int",
        json!({"hp": 3}),
        "state: life: int",
        json!({"life": 0}),
        &["life added", "hp removed lost"],
    );
}

#[test]
fn was_carries_a_value_to_its_new_name() {
    check(
        "record r|  hp: int|state: old: r",
        json!({"old": {"hp": 3}}),
        "record r|  life: float|    was: hp|state: new: r|   was: old",
        json!({"new": {"life": 3.0}}),
        &["new renamed", "new.life renamed", "new.life retyped"],
    );
}

#[test]
fn was_counts_once() {
    let swapped = "state: a: int|   was: b| b: int|   was: a";
    on_both_engines(&idle_game("state: a: int = 1| b: int = 2"), |mut game| {
        game.edit(&idle_game(swapped));
        assert_eq!(game.state(), json!({"a": 2, "b": 1}));
        game.edit(&idle_game(&format!("{swapped}| c: int")));
        assert_eq!(game.state(), json!({"a": 2, "b": 1, "c": 0}));
    });
}

const COUNTER: &str = "\
const STEP = 1
processor tick
  inputs:
    total: int = 100
    by: int
    dt: runs:delta_time
  outputs:
    total: int
    seen: float
  total += STEP * by
  output seen = dt
";

#[test]
fn live_values_stay_and_constants_change() {
    on_both_engines(COUNTER, |mut game| {
        game.tick(json!({"by": 2}));
        let migration = game.edit(&COUNTER.replace("= 100", "= 5").replace("= 1\n", "= 10\n"));
        assert_eq!(
            migration.state.iter().map(summary).collect::<Vec<_>>(),
            ["total default-changed"]
        );
        let report = game.tick(json!({}));
        assert_eq!([&report["tick"], &report["state"]["total"]], [2, 122]);
    });
}

#[test]
fn held_inputs_move_too() {
    on_both_engines(COUNTER, |mut game| {
        game.tick(json!({"by": 2, "dt": 9}));
        let edited = COUNTER.replace("by: int", "by: int8").replace("= dt", "= step");
        let migration = game
            .edit(&edited.replace("dt: runs:delta_time", "step: runs:delta_time\n      was: dt"));
        let changes: Vec<_> = migration.inputs.iter().map(summary).collect();
        assert_eq!(changes, ["by retyped", "step renamed"]);
        let report = game.tick(json!({}));
        assert_eq!(report["state"]["total"], 104);
        assert_eq!(report["produces"]["seen"], 9.0);
    });
}

#[test]
fn a_fault_after_a_reload_goes_back_under_the_new_code() {
    on_both_engines(COUNTER, |mut game| {
        game.tick(json!({"by": 1}));
        assert_eq!(game.edit(&COUNTER.replace("STEP * by", "10 / by")).to_json(), json!([]));
        game.tick(json!({}));
        let report = game.tick(json!({"by": 0}));
        assert_eq!(report["fault"]["kind"], "division-by-zero");
        assert_eq!(report["state"]["total"], 111);
    });
}

#[test]
fn a_field_may_have_had_several_names() {
    let newest = "state: money: int|   was: coins|   was: gold";
    for old in ["gold", "coins"] {
        let (before, state) = (format!("state: {old}: int"), json!({old: 5}));
        check(&before, state, newest, json!({"money": 5}), &["money renamed"]);
    }
    // `gold` came into use again after the first rename.
    check(
        "state: coins: int|   was: gold| gold: int",
        json!({"coins": 5, "gold": 6}),
        "state: money: int|   was: gold|   was: coins| gold: int",
        json!({"money": 5, "gold": 6}),
        &["money renamed"],
    );
}

#[test]
fn a_value_follows_a_swap_of_names_and_one_more_rename() {
    check(
        "state: b: int|   was: t|   was: a| a: int|   was: b",
        json!({"b": 1, "a": 2}),
        "state: c: int|   was: b|   was: t|   was: a| a: int|   was: b",
        json!({"c": 1, "a": 2}),
        &["c renamed"],
    );
}

#[test]
fn a_value_that_was_claims_does_not_also_go_to_a_new_field_of_the_old_name() {
    check(
        "state: speed: int",
        json!({"speed": 300}),
        "state: top_speed: int|   was: speed| speed: int = 1",
        json!({"top_speed": 300, "speed": 1}),
        &["top_speed renamed", "speed added"],
    );
}

#[test]
fn was_carries_an_enum_member_to_its_new_name() {
    check(
        "enum job|  squire|  mage|  witch|state: party: job[3]",
        json!({"party": ["mage", "squire", "witch"]}),
        "enum job|  squire|  wizard|    was: mage|    was: witch|  mage|state: party: job[3]",
        json!({"party": ["wizard", "squire", "wizard"]}),
        &["party[] member-added", "party[] renamed", "party[] renamed"],
    );
}
