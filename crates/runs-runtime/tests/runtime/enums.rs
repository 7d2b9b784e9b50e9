//! Enums with fields and tables, through reloads, edits, plots and reruns.

use runs_runtime::{Engine, Rerun};
use serde_json::json;

use crate::reloading::{check, idle_game};
use crate::restoring::{pass_through, start};
use crate::{Driver, compile};

const KITCHEN: &str = include_str!("../../../../test-data/formats/kitchen/game.runs");

#[test]
fn a_member_moves_by_name_and_its_fields_as_a_records() {
    check(
        "enum e|  hit(n: int8, by: string)|  wait(n: int)|  gone(n: int)|state: es: e[3]",
        json!({"es": [{"hit": {"n": 3, "by": "a"}}, {"wait": {"n": 300}}, {"gone": {"n": 1}}]}),
        "enum e|  wait(n: int8 = 7)|  strike(crit: bool = true, n: float)|    was: hit|state: es: e[3]",
        json!({"es": [{"strike": {"crit": true, "n": 3.0}}, {"wait": {"n": 7}}, {"wait": {"n": 7}}]}),
        &[
            "es[] renamed",
            "es[].strike.crit added",
            "es[].strike.n retyped",
            "es[].strike.by removed lost",
            "es[].wait.n retyped lost",
            "es[] member-removed lost",
            "es[] reordered",
        ],
    );
}

#[test]
fn an_enum_gains_and_loses_fields() {
    let (plain, tagged) =
        ("enum e|  a|  b|state: x: e| y: e?", "enum e|  a|  b(n: int = 4)|state: x: e| y: e?");
    let after = json!({"x": {"b": {"n": 4}}, "y": "a"});
    check(
        plain,
        json!({"x": "b", "y": "a"}),
        tagged,
        after.clone(),
        &["x.b.n added", "y.b.n added"],
    );
    check(
        tagged,
        after,
        plain,
        json!({"x": "b", "y": "a"}),
        &["x.b.n removed lost", "y.b.n removed"],
    );
}

#[test]
fn an_entrys_default_fills_only_the_member_that_it_names() {
    check(
        "enum e|  a(n: int)|  b(n: int)|state: es: e[2]",
        json!({"es": [{"a": {"n": 1}}, {"a": {"n": 2}}]}),
        "enum e|  a(n: int, m: int = 5)|  b(n: int, m: int)|state: es: e[2] = [a(0, 8), b(0, 9)]",
        json!({"es": [{"a": {"n": 1, "m": 8}}, {"a": {"n": 2, "m": 5}}]}),
        &["es[].a.m added", "es[].b.m added", "es default-changed"],
    );
}

#[test]
fn a_table_moves_by_name() {
    check(
        "enum k|  a|  b|  c|state: t: int8[k]",
        json!({"t": {"a": 1, "b": 2, "c": 3}}),
        "enum k|  d|  see|    was: c|  a|state: t: int[k] = { a = 7, d = 8, see = 9 }",
        json!({"t": {"d": 8, "see": 3, "a": 1}}),
        &[
            "t.d member-added",
            "t.see renamed",
            "t[] retyped",
            "t reordered",
            "t.b member-removed lost",
            "t default-changed",
        ],
    );
    check(
        "enum k|  a|  b|state: t: int[k]",
        json!({"t": {"a": 1, "b": 2}}),
        "enum k|  b|    was: a|state: t: int[k]",
        json!({"t": {"b": 2}}),
        &["t.a member-removed lost"],
    );
}

#[test]
fn a_list_and_a_table_never_become_each_other() {
    let (list, table) = ("state: t: int[2]", "enum k|  a|  b|state: t: int[k]");
    check(list, json!({"t": [1, 2]}), table, json!({"t": {"a": 0, "b": 0}}), &["t retyped lost"]);
    check(table, json!({"t": {"a": 1}}), list, json!({"t": [0, 0]}), &["t retyped lost"]);
}

#[test]
fn what_a_member_or_a_table_loses_comes_back() {
    let members = "enum e|  rest|  hit(id: int, by: string)|state: es: e[2]";
    let hits = json!({"es": [{"hit": {"id": 3, "by": "a"}}, {"hit": {"id": 4, "by": "b"}}]});
    let table = "enum k|  a|  b|record r|  x: int|  y: int|state: t: r[k]";
    let entries = json!({"t": {"a": {"x": 1, "y": 2}, "b": {"x": 3, "y": 4}}});
    let no_y = "enum k|  b|  a|record r|  x: int|state: t: r[k]";
    let no_a = "enum k|  b|record r|  x: int|state: t: r[k]";
    let cases: [(_, _, &[_], _); 7] = [
        (members, &hits, &["enum e|  rest|  hit|state: es: e[2]"], "es[].hit.by"),
        (members, &hits, &["enum e|  rest|state: es: e[2]"], "es[]"),
        (
            members,
            &hits,
            &["enum e|  hit(id: int)|state: es: e[2]", "enum e|  rest|state: es: e[2]"],
            "es[].hit.by",
        ),
        (table, &entries, &[no_y], "t[].y"),
        (table, &entries, &[no_y, no_a], "t.a"),
        (
            table,
            &entries,
            &[no_y, no_a, "enum k|  b|record r|  x: int|  y: int|state: t: r[k]"],
            "t[].y",
        ),
        (table, &entries, &["record r|  x: int|  y: int|state: t: r[2]"], "t"),
    ];
    for (first, state, between, path) in cases {
        let mut game = start(first, state);
        let changes = pass_through(&mut game, &[between, &[first]].concat());
        assert_eq!(&game.state(), state, "through {between:?}");
        let restored = changes.iter().filter(|it| **it == format!("{path} restored"));
        assert_eq!(restored.count(), 1, "{changes:?} through {between:?}");
        assert!(
            !changes.iter().any(|it| it.starts_with(&format!("{path} ")) && it.ends_with(" added"))
        );
    }
}

#[test]
fn a_field_returns_only_to_its_own_member_and_follows_its_id() {
    let first = "enum e|  ship(id: int, hp: int)|  rock(id: int, hp: int)|state: es: e[max: 3]";
    let ship = |id, hp| json!({"ship": {"id": id, "hp": hp}});
    let mut game = start(first, &json!({"es": [ship(1, 10), ship(2, 20)]}));
    pass_through(
        &mut game,
        &["enum e|  ship(id: int)|  rock(id: int, hp: int)|state: es: e[max: 3]"],
    );
    let rock = json!({"rock": {"id": 1, "hp": 5}});
    game.runner.edit("es", &json!([{"ship": {"id": 2}}, {"ship": {"id": 1}}, rock])).unwrap();
    pass_through(&mut game, &[first]);
    assert_eq!(game.state(), json!({"es": [ship(2, 20), ship(1, 10), rock]}));
}

#[test]
fn a_record_that_loses_its_id_too_gets_both_back() {
    let first = "record r|  id: int|  hp: int|state: rs: r[2]";
    let state = json!({"rs": [{"id": 5, "hp": 1}, {"id": 6, "hp": 2}]});
    let mut game = start(first, &state);
    pass_through(&mut game, &["record r|  other: int|state: rs: r[2]", first]);
    assert_eq!(game.state(), state);
}

#[test]
fn members_that_share_a_type_take_no_exponential_time() {
    let source = |leaf: &str| {
        let levels = (1..=40).map(|n| format!("enum e{n}|  a(x: e{0})|  b(x: e{0})|", n - 1));
        format!("enum e0|  a(x: {leaf})|{}state: e: e40", levels.collect::<String>())
    };
    let nested = |leaf| (0..40).fold(json!({"a": {"x": leaf}}), |x, _| json!({"b": {"x": x}}));
    let mut game = start(&source("int"), &json!({"e": nested(1)}));
    let path = format!("e{}", ".x".repeat(41));
    game.runner.edit(&path, &json!(300)).unwrap();
    assert!(game.runner.number(&path).unwrap_err().message.contains("choices of members"));
    game.run(1);
    let segment = game.runner.segment(0..=1).unwrap();
    let wider = compile(&idle_game(&source("float")), Engine::Jit);
    assert_eq!(Rerun::new(segment.under(&wider)).unwrap().difference(), None);

    let migration = game.edit(&idle_game(&source("int8")));
    assert_eq!((migration.losses().count(), game.state()), (1, json!({"e": nested(0)})));
    game.edit(&idle_game(&source("int")));
    assert_eq!(game.state(), json!({"e": nested(300)}));
}

#[test]
fn a_path_names_a_tables_member_or_a_field_of_the_member_that_is_held() {
    let mut game = Driver::start(KITCHEN, Engine::Jit);
    game.runner.edit("served[pie]", &json!(1)).unwrap();
    game.runner.edit("rota[0].minutes", &json!(9)).unwrap();
    game.runner.edit("task", &json!("cook")).unwrap();
    let numbers =
        ["served.pie", "served[tea]", "task.minutes", "rota[0].minutes", "rota[1].minutes"];
    let numbers = numbers.map(|path| game.runner.number(path).unwrap());
    assert_eq!(numbers, [Some(1.0), Some(30.0), Some(2.0), Some(9.0), None]);
    for (path, reason) in [
        ("served[0]", "`dish` has no member `0`"),
        ("served.pi", "did you mean `pie`?"),
        ("task.name", "the member is now `cook`, which has no such field"),
        ("task.hours", "no member of `task` has a field `hours`"),
        ("rota[0].minutes", "300 is out of range for `uint8`"),
    ] {
        let error = game.runner.edit(path, &json!(300)).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

/// `tea` is `chai`, and comes first. `cook` is `prepare`, and its `minutes` are `left`.
fn renamed_kitchen() -> String {
    let declared = "  prepare(dish: dish, left: int (was: minutes) = 2)\n    was: cook\n";
    KITCHEN
        .replace("  soup\n  pie\n  tea\n", "  chai\n    was: tea\n  soup\n  pie\n")
        .replace("tea =", "chai =")
        .replace("  cook(dish: dish, minutes: int = 2)\n", declared)
        .replace("cook:\n      task.minutes", "prepare:\n      task.left")
        .replace("task.minutes <=", "task.left <=")
}

/// Tea is ordered, and then given longer by an edit.
fn played_kitchen() -> Driver {
    let mut game = Driver::start(KITCHEN, Engine::Jit);
    game.tick(json!({"order": {"cook": {"dish": "tea"}}}));
    game.runner.edit("task.minutes", &json!(3)).unwrap();
    game.runner.edit("served.tea", &json!(0)).unwrap();
    game.run(4);
    game
}

#[test]
fn former_names_serve_in_inputs_edits_and_plots() {
    let mut game = played_kitchen();
    assert_eq!(game.edit(&renamed_kitchen()).losses().count(), 0);
    game.runner.edit("task.minutes", &json!(1)).unwrap();
    game.runner.edit("served[tea]", &json!(5)).unwrap();
    game.run(1);
    game.tick(json!({"order": {"cook": {"dish": "tea", "minutes": 8}}, "burners": {"tea": true}}));
    game.run(1);
    assert_eq!(game.state()["task"], json!({"prepare": {"dish": "chai", "left": 6}}));
    let paths = ["task.left".into(), "served.chai".into()];
    let rows = game.runner.segment(0..=8).unwrap().sample(&paths, 2..7);
    assert_eq!(json!(rows), json!([[2.0, 0.0], [1.0, 0.0], [null, 1.0], [1.0, 5.0], [null, 6.0]]));
}

#[test]
fn a_rerun_pairs_members_and_entries_by_name() {
    let mut game = played_kitchen();
    for (old, new, expected) in [
        ("", "", ""),
        ("else 1", "else 0", "2 task.left 2 3"),
        ("+= 1", "+= 2", "4 served.chai 1 2"),
        ("<= 0", "<= 2", r#"2 task "cook" "idle""#),
    ] {
        let build = compile(&renamed_kitchen().replacen(old, new, 1), Engine::Jit);
        let rerun = Rerun::new(game.runner.segment(0..=5).unwrap().under(&build)).unwrap();
        let found =
            rerun.difference().map(|it| format!("{} {} {} {}", it.tick, it.path, it.old, it.new));
        assert_eq!(found.unwrap_or_default(), expected);
    }
}

#[test]
fn the_sample_recording_replays_under_new_names() {
    for source in [KITCHEN.into(), renamed_kitchen()] {
        let path = crate::files::sample("kitchen/recording-2.jsonl");
        let (runner, checked) = crate::files::replay(&path, compile(&source, Engine::Jit)).unwrap();
        assert_eq!((runner.number("served.pie"), checked), (Ok(Some(21.0)), 7));
    }
}
