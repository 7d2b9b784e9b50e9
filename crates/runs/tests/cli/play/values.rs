//! The inspector: reading what is typed, and showing states of any size.

use serde_json::json;

use super::edit;
use crate::support::Project;
use crate::support::page::Page;

const KINDS: &str = "enum mood
  calm
  wild

type word
  width: 18
  complement: ones

record pet
  name: string
  at: vec2

network tick
  state:
    count: int
    small: int8
    word: word
    speed: float
    heat: fixed16
    limit: float?
    is_on: bool
    vote: bool?
    mood: mood
    whim: mood?
    title: string
    motto: string?
    pet: pet?
    marks: int[max: 3]?
";

#[test]
fn values_are_read_as_people_type_them() {
    let project = Project::new(&[("kinds.runs", KINDS)]);
    let mut page = Page::paused(&project, &["kinds.runs"]);
    let cases: [(&str, &[(&str, &str)]); 14] = [
        ("count", &[(" +7 ", "7"), ("007", "7"), ("1_000", "1000"), ("5.", "5"), ("1e3", "1000")]),
        ("count", &[("0xFF", "255"), ("-0b101", "-5"), ("0o17", "15"), ("−4", "-4"), ("-0", "0")]),
        ("small", &[("0xFF", "-1"), ("-128", "-128")]),
        ("word", &[("-0", "-0"), ("0", "0")]),
        (
            "speed",
            &[(".5", "0.5"), ("-.5", "-0.5"), ("2.", "2.0"), (".5E1", "5.0"), ("-0", "-0.0")],
        ),
        ("speed", &[("-inf", "-Infinity"), ("Infinity", "Infinity"), ("nan", "NaN")]),
        ("heat", &[(".25", "0.25"), ("1.5fx", "1.5")]),
        ("limit", &[(".5", "0.5"), ("None", "none"), ("1", "1.0"), ("", "none"), ("null", "none")]),
        ("is_on", &[("True", "true"), (" false", "false")]),
        ("vote", &[("true", "true"), ("none", "none")]),
        ("mood", &[(" wild", "wild"), ("mood.calm", "calm"), ("\"wild\"", "wild")]),
        ("whim", &[("wild", "wild"), ("none", "none")]),
        ("title", &[("12", "12"), ("none", "none"), (" a ", " a "), (r#""a\nb""#, r#""a\nb""#)]),
        ("motto", &[("", ""), ("none", "none"), (r#""none""#, r#""none""#)]),
    ];
    for (path, texts) in cases {
        for (text, exact) in texts {
            page.command(edit(path, text));
            assert_eq!(page.value(path), *exact, "for `{text}`");
            page.command(edit(path, exact));
            assert_eq!(page.value(path), *exact, "an edit that changes nothing");
        }
    }

    for text in [r#"{ name = "a, b", at = { x = .5 }, }"#, r#"{"name":"a, b","at":{"x":0.5}}"#] {
        page.command(edit("pet", text));
        assert_eq!([page.value("pet.name"), page.value("pet.at.x")], ["a, b", "0.5"]);
        page.command(edit("pet", "none"));
    }
    page.command(edit("marks", "[1, 0x10]"));
    assert_eq!(page.value("marks[1]"), "16");

    for (path, text, reason) in [
        ("count", ".5", "not a whole number"),
        ("count", "none", "expected a number"),
        ("small", "0x100", "out of range"),
        ("speed", ".", "expected a number"),
        ("speed", "1,5", "expected a number"),
        ("speed", "--1", "expected a number"),
        ("whim", "wlid", "did you mean `wild`"),
        ("pet", r#"{"at": {"x": 1, "x": 2}}"#, "`pet.at`: `x` is repeated"),
        ("pet", "{ nmae = 1 }", "did you mean `name`"),
        ("marks", "[1, two]", "`marks[1]`: expected a number"),
    ] {
        let refusal = page.attempt(edit(path, text)).unwrap();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_repeated_key_in_a_request_is_refused() {
    let project = Project::new(&[("kinds.runs", KINDS)]);
    let mut page = Page::paused(&project, &["kinds.runs"]);
    let answer = page.ask(r#"{"inspect": {"open": {"pet": 0, "pet": 1}, "plots": []}}"#);
    assert!(answer["refused"].as_str().unwrap().contains("is repeated"), "{answer}");
}

const WORLD: &str = "processor dig
  inputs:
    map: uint8[1100][1100]
    turn: int
  outputs:
    map: uint8[1100][1100]
    turn: int
  map[1099][turn % 1100] = 1
  turn += 1

network tick
  state:
    map: uint8[1100][1100]
    turn: int
  phases:
    - processor: dig(map, turn)
";

#[test]
fn a_large_map_is_paged_edited_and_replayed() {
    let project = Project::new(&[("world.runs", WORLD)]);
    let mut page = Page::paused(&project, &["world.runs"]);
    page.command(edit("map[1099][1099]", "9"));
    page.step(3);
    let open = json!({ "map": 1099, "map[1099]": 1098 });
    let answer = page.ask(json!({ "inspect": { "open": open, "plots": [] } }));
    let shown: Vec<_> = answer["state"].as_array().unwrap().iter().map(|it| &it["shown"]).collect();
    assert_eq!(shown, ["1100 items", "1100 items", "0", "9", "3"]);

    page.command(json!({ "replay": { "from": 1, "to": 3 } }));
    page.reload(|| project.edit("world.runs", "] = 1", "] = 2"));
    page.wait_until(|shown| shown["notes"]["replay"]["ready"] == true);
    let expected = json!({ "tick": 2, "path": "map[1099][1]", "old": "1", "new": "2" });
    assert_eq!(page.shown["notes"]["replay"]["difference"], expected);
}
