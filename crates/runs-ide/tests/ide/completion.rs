//! Completion, mostly on lines that are half typed.

use expect_test::{Expect, expect};
use runs_ide::completions;

use crate::{Fixture, in_arcs, in_body, in_phases};

/// Shows what the first few completions would insert.
#[track_caller]
fn check(source: &str, most: usize, expected: Expect) {
    let fixture = Fixture::new(source);
    let items = completions(&fixture.db, fixture.position).items;
    let shown: Vec<_> =
        items.iter().take(most).map(|item| item.plain_text().replace('\n', "⏎")).collect();
    expected.assert_eq(&shown.join(" | "));
}

#[test]
fn fields_after_a_dot_wherever_the_line_stops() {
    for line in [
        "let x = ship.$0",
        "ship.$0",
        "if ship.$0",
        "let x = max(1, ship.$0",
        "let x = [abs(ship.$0), 2]",
        "let x = if ship.$0",
        "let x = if turn > 0 then ship.$0",
        "let x = { a = ship.$0",
        "for i in range(ship.$0",
        "output ship.$0",
        "let x = ship with { $0",
        "let x = burn(ship, 1).ship.$0 +",
    ] {
        let fixture = Fixture::new(&in_body(&format!("{line}\nlet later = 1")));
        let labels: Vec<_> = completions(&fixture.db, fixture.position)
            .items
            .into_iter()
            .map(|it| it.label)
            .collect();
        assert_eq!(labels, ["mode", "fuel", "position", "velocity", "target"], "{line}");
    }
    check(&in_body("let x = ship.po$0"), 9, expect!["position"]);
    check(&in_body("let x = ship.position.$0"), 9, expect!["x | y"]);
    check(&in_body("let x = burn(ship, 1).$0"), 9, expect!["ship | stalled"]);
}

#[test]
fn fields_of_the_element_of_a_dispatch() {
    check(&in_arcs("- guard: .$0"), 9, expect!["mode | fuel | position | velocity | target"]);
    check(&in_arcs("- guard: true\n  processor: burn(., .f$0"), 9, expect!["fuel"]);
    check(
        &in_arcs("- guard: true\n  processor: burn(., 1)\n  binds:\n    cost: .$0"),
        9,
        expect!["ship | stalled"],
    );
}

#[test]
fn members_of_the_expected_enum_come_first() {
    check(&in_body("if ship.mode == $0"), 5, expect!["idle | flying | wrecked | ship | turn"]);
    check(&in_body("ship.mode = \"f$0"), 5, expect!["flying"]);
    check(&in_body("let m = mode.$0"), 5, expect!["idle | flying | wrecked"]);
    check(&in_arcs("- guard: .mode != $0\n  skip: true"), 3, expect!["idle | flying | wrecked"]);
    check("record probe\n  state: mode = $0\n", 3, expect!["idle | flying | wrecked"]);
}

#[test]
fn the_fields_that_a_literal_lacks() {
    check(
        &in_body("ship = { mode = idle, $0 }"),
        9,
        expect!["position =  | velocity =  | fuel =  | target = "],
    );
    check(&in_body("ship = {\n  position = { x = 1, $0 },\n}"), 9, expect!["y = "]);
}

#[test]
fn variables_that_fit_come_first() {
    check(
        &in_body("let a = 1\nlet z = 2.0\nship.position.x = $0"),
        4,
        expect!["turn | z | a | ship"],
    );
    check(
        &in_body("let inner = 1\nfor i in range(2):\n  let inside = 1\nlet x = in$0"),
        1,
        expect!["inner"],
    );
    check(&in_body("output $0"), 9, expect!["ship"]);
}

#[test]
fn declarations_of_this_and_other_packages() {
    check(&in_body("let x = FL$0"), 1, expect!["FLEET"]);
    check(&in_body("let x = phys:$0"), 9, expect!["phys:step(body, seconds)"]);
    check(&in_body("let x = game:bu$0(ship, 1)"), 9, expect!["game:burn"]);
    check(&in_body("let x = add_v$0"), 1, expect!["add_vec3(a, b)"]);
    check("record probe\n  at: ve$0\n", 3, expect!["vec2 | vec3 | velocity"]);
    check("record probe\n  at:phys:$0\n", 3, expect!["phys:body"]);
}

#[test]
fn processors_that_fit_a_phase_come_first_with_their_arguments() {
    check(
        &in_arcs("- guard: true\n  processor: $0"),
        2,
        expect!["burn(., cost) | phys:step(., seconds)"],
    );
    check(&in_phases("- processor: bu$0"), 1, expect!["burn(ship, cost)"]);
}

#[test]
fn keys_and_snippets() {
    check("rec$0", 1, expect!["record name⏎  field: int"]);
    check(&(in_body("") + "\nproc$0"), 9, expect!["processor name(input: int) -> int⏎  "]);
    check(
        "processor p\n  inputs:\n    a: int\n  $0",
        3,
        expect!["outputs:⏎   | preconditions:⏎   | a"],
    );
    check("processor p\ninputs:\n  a: int\nou$0", 2, expect!["outputs:⏎   | output "]);
    check("network n\n  state:\n  $0\n  phases:\n", 9, expect!["requires:⏎   | produces:⏎  "]);
    check(
        "record r\n  a: int\n    $0\n",
        9,
        expect![[r#"default:  | source: "data.json" | source_key: "key" | was: old_name"#]],
    );
    check("enum e\n  a\n    was: b\n    $0\n", 9, expect!["was: old_name"]);
    check("extend ship\n  a: int = 1\n    was: b\n    w$0\n", 9, expect!["was: old_name"]);
    check(&in_phases("- $0"), 2, expect!["processor:  | network: "]);
    check(&in_phases("- processor: burn\n$0"), 2, expect!["- processor:  | - network: "]);
    check(&in_phases("- processor: burn\n  $0"), 9, expect!["binds:⏎  "]);
    check(
        &in_phases("- dispatch: ships\n  order: slot\n  $0"),
        9,
        expect!["arcs:⏎   | processor:  | network: "],
    );
    check(
        &in_arcs("- guard: true\n  $0"),
        9,
        expect!["processor:  | network:  | skip: true | remove: true"],
    );
    check(&in_body("if turn > 0:\n  le$0"), 2, expect!["let name =  | len(list)"]);
}

#[test]
fn nothing_in_comments_numbers_or_new_names() {
    for source in [
        in_body("# ship.$0"),
        in_body("let x = 1$0"),
        in_body("let sh$0 = 1"),
        "record r\n  fields:\n    sh$0".into(),
    ] {
        check(&source, 9, expect![""]);
    }
}

#[test]
fn a_large_package_offers_a_few_names_and_more_are_found_by_typing() {
    let many = String::from_iter((0..300).map(|n| format!("const SIZE_{n} = {n}\n")));
    let others = format!("{many}const ICE = 0\n");
    let offered = |typed: &str| {
        let main = format!("const X = {typed}$0\nconst SIZE_HERE = 1\n");
        let fixture = Fixture::with_ships(&main, &others);
        let found = completions(&fixture.db, fixture.position);
        (Vec::from_iter(found.items.into_iter().map(|it| it.label)), found.is_incomplete)
    };
    let (labels, is_incomplete) = offered("SIZE");
    assert!(is_incomplete && labels.len() < 50 && labels[0] == "SIZE_HERE", "{labels:?}");
    assert_eq!(offered("I").0[0], "ICE");
    assert_eq!(offered("sz299"), (vec!["SIZE_299".to_owned()], false));
}
