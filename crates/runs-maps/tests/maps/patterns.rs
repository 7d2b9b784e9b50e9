//! Imports, and Content Instances.

use runs_text::SourceFile;
use serde_json::json;

use crate::{analyze, check, check_files, find, library, net, net_of};

const PICKABLE: &str = "
pattern: pickable
version: 2.1
imports: [maps:locked-transition@1.0]
marks: { skill: 1 }
verbs:
  - { id: pick, preconditions: [{ source: near_door, guard: skill > 1 }], effects: [{ target: door_open }] }
";

#[test]
fn each_bundled_pattern_plays_alone() {
    for (name, marks, configurations) in [
        ("locked-transition", "inventory.keys: 1", 2),
        ("resource-acquire", "resource.supply: 4", 5),
        ("basic-exchange", "inventory.currency: 2, trader.stock: 5", 3),
    ] {
        let found = analyze(&net(&format!("imports: [maps:{name}@1.0]\nmarks: {{ {marks} }}")), 99);
        assert_eq!(
            [&found["configurations"], &found["dead_verbs"], &found["unreachable_states"]],
            [&json!(configurations), &json!([]), &json!([])]
        );
    }
}

#[test]
fn the_importers_own_definition_wins() {
    let score = "
imports: [maps:locked-transition@1]
states: [hall, door_open]
verbs:
  - { id: open_door, preconditions: [{ source: hall }], effects: [{ target: door_open }] }
";
    let found = analyze(&net(score), 99);
    assert_eq!(
        (&found["shortest"], &found["unreachable_states"]),
        (&json!({ "hall": 0, "door_open": 1 }), &json!(["near_door"]))
    );
}

#[test]
fn a_pattern_extends_another_and_is_renamed_as_a_whole() {
    for (file, name) in [
        ("pickable", "pickable"),
        ("deep/pickable", "game:pickable"),
        ("lib/pickable", "lib:pickable"),
    ] {
        let score = format!(
            "imports:\n- pattern: {name}@2.1\n  rename: {{ near_door: door_open, door_open: near_door, skill: wits }}\nmarks: {{ wits: 2 }}"
        );
        let found = analyze(&net_of(&[("score", &score), (file, PICKABLE)]), 99);
        assert_eq!(
            (&found["shortest"], &found["dead_verbs"]),
            (&json!({ "door_open": 0, "near_door": 1 }), &json!(["open_door"]))
        );
    }
}

#[test]
fn a_missing_pattern_is_one_mistake() {
    for import in [
        "maps:locked-transiton@1.0  #< unknown-pattern: did you mean `maps:locked-transition@1.0`?",
        "lib:pickable@2.0  #< unknown-pattern: it is there as version 2.1",
        "pickable@2.1  #< unknown-pattern: did you mean `lib:pickable@2.1`?",
        "other:trap@1.0  #< unknown-pattern: `other` is not among the `[dependencies]`",
        "maps:teleport@1.0  #< unknown-pattern: in reach are `maps:basic-exchange@1.0`",
    ] {
        check_files(&[
            ("score", &format!("initial: near_door\nimports:\n- {import}")),
            ("lib/pickable", PICKABLE),
        ]);
    }
}

#[test]
fn imports_must_agree_unless_the_importer_decides() {
    let twice = "imports:\n- maps:locked-transition@1.0\n- pattern: maps:locked-transition@1.0  #< duplicate-name: the Verb `open_door` differently\n  rename: { near_door: gate }\n";
    check(twice);
    let twice = twice.replace("#<", "#");
    check(&twice.replace("gate", "gate, open_door: open_gate"));
    check(&format!("{twice}verbs: [{{ id: open_door }}]"));
    check_files(&[
        ("score", "imports: [maps:locked-transition@1.0, pickable@2.1]"),
        ("pickable", PICKABLE),
    ]);
}

#[test]
fn a_misspelt_new_name_is_pointed_out() {
    let score = |first: &str, second: &str| {
        let import = "- pattern: maps:locked-transition@1.0\n  rename:\n";
        format!(
            "imports:\n{import}    near_door: street\n    door_open: {first}\n\
             {import}    open_door: open_safe\n    near_door: {second}\n"
        )
    };
    check(&score("lobby", "lobyy  #< unused: did you mean `lobby`?"));
    check(&(score("hall", "celar  #< unused: did you mean `cellar`?") + "states: [cellar]"));
    for (first, second) in [("lobby", "lobby"), ("room1", "room2"), ("room_a", "room_b")] {
        check(&score(first, second));
    }
    check(&(score("lobby", "hobby") + "states: [lobby, hobby]"));
}

#[test]
fn mistakes_in_renamings_and_names() {
    check(
        "imports:\n- pattern: maps:locked-transition@1.0\n  rename:\n    near_dor: a  #< unknown-name: did you mean `near_door`?\n    inventory.keys: my-keys  #< bad-score: cannot name a Mark",
    );
    check("pattern: maps:mine  #< reserved-prefix\nversion: 1\nstates: [a]");
    check("pattern: lib:mine  #< foreign-prefix\nversion: 1\nstates: [a]");
    let newer = PICKABLE.replace("2.1", "2.2");
    check_files(&[
        ("a", PICKABLE),
        ("b", &newer),
        ("c", &PICKABLE.replace("pickable", "pickable  #< duplicate-name")),
    ]);
    let circle = |own, other| {
        format!(
            "pattern: {own}\nversion: 1\nimports: [{other}@1]  #< recursion: {own}@1 -> {other}@1 -> {own}@1"
        )
    };
    check_files(&[("a", &circle("a", "b")), ("b", &circle("b", "a")), ("score", "imports: [a@1]")]);
}

#[test]
fn a_patterns_error_is_its_own_and_stops_its_importer() {
    let broken = PICKABLE.replace("{ skill: 1 }", "{ skill: x }  #< bad-score");
    let files =
        [("score", "imports: [lib:pickable@2.1]"), ("lib/pickable", &*format!("{broken}stray: 1"))];
    check_files(&files);
    let library = library(&files);
    let [error] = &library.net(find(&library, "score"), None).unwrap_err()[..] else { panic!() };
    assert!(error.location.file.path.starts_with("/lib"));
}

#[test]
fn an_instance_sets_how_play_starts() {
    let files = [
        ("levels/one", "score: ../score.maps.yaml\nmarks: [{ type: skill, default: 2 }]"),
        ("score", "imports: [pickable@2.1]"),
        ("pickable", PICKABLE),
    ];
    assert_eq!(analyze(&net_of(&files), 99)["dead_verbs"], json!(["open_door"]));
    let library = library(&files);
    let with = |text: &str| {
        library.net(
            find(&library, "levels/one"),
            Some(SourceFile { path: "more.yaml".into(), text: text.into() }),
        )
    };
    let found =
        analyze(&with("initial: { near_door: 2 }\nmarks: { inventory.keys: 1 }").unwrap(), 99);
    assert_eq!((&found["configurations"], &found["dead_verbs"]), (&json!(5), &json!([])));
    assert_eq!(with("marks: { skil: 1 }").unwrap_err()[0].message, "there is no Mark `skil`");
    for score in [PICKABLE, "states: [a]", "verbs: []\ninitial: nowhere"] {
        assert!(with(score).unwrap_err().iter().any(|it| it.is_error()));
    }
}

#[test]
fn an_instance_is_checked_against_its_score() {
    check_files(&[
        ("score", "states: [a]\nmarks: { n: 1 }"),
        (
            "one",
            "score: score.maps.yaml\ninitial: b  #< unknown-name\nmarks: { m: 1 }  #< unknown-name\nverbs: []  #< unknown-key",
        ),
        ("two", "score: two.maps.yaml  #< bad-score: not a Score of this package\ninitial: b"),
        ("for_any_score", "marks: { anything: 1 }"),
    ]);
}
