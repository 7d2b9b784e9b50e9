//! Diagnostics as people see them.

use std::path::Path;

use expect_test::{Expect, expect};
use runs_analysis::{Database, file_diagnostics};

use crate::package_of;

#[track_caller]
fn check(texts: &[&str], expected: Expect) {
    let mut db = Database::default();
    let (_, files) = package_of(&mut db, texts);
    let found = files.iter().flat_map(|&file| file_diagnostics(&db, file));
    expected.assert_eq(
        &found.map(|found| found.render(Path::new(""), false) + "\n").collect::<String>(),
    );
}

#[test]
fn a_shape_mismatch_lists_each_field_and_points_at_both_records() {
    let body = "record body\n  at: vec3\n  mass: float\n\nprocessor fall\n  inputs:\n    body: body\n  outputs:\n";
    let ship = "record ship\n  at: vec2\n  mass: int\n\nnetwork tick\n  state:\n    ship: ship\n  phases:\n    - processor: fall(ship)\n";
    check(
        &[ship, body],
        expect![[r#"
        error[shape-mismatch]: `game:ship` does not fit `game:body`: `at.z: float` is missing; `mass` is `int`, not `float`
         --> 0.runs:9:23
          |
        1 | record ship
          |        ---- the shape that it has
        ...
        9 |     - processor: fall(ship)
          |                       ^^^^
          |
         ::: 1.runs:1:8
          |
        1 | record body
          |        ---- the shape that is needed
        ...
        7 |     body: body
          |     ---- for this input
    "#]],
    );
}

#[test]
fn the_suggestion_is_what_comparing_with_every_name_would_find() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut word = || {
        let length = random.usize(1..12);
        String::from_iter((0..length).map(|_| ['j', 'J', 'k', 'w', 'z'][random.usize(..5)]))
    };
    let names = std::collections::BTreeSet::from_iter((0..150).map(|_| word()));
    let typos = Vec::from_iter((0..150).map(|_| word()).filter(|it| !names.contains(it)));
    let declarations = names.iter().map(|name| format!("field {name}: int\n"));
    let uses = typos.iter().zip(0..).map(|(typo, n)| format!("field use_number_{n}: {typo}\n"));
    let mut db = runs_analysis::Database::default();
    let file = db.add_lone_file("a.runs", &String::from_iter(declarations.chain(uses)));
    let found = runs_analysis::file_diagnostics(&db, file).iter();
    let fixes = found.map(|it| it.fix.as_ref().map(|fix| &fix.edits[0].1));
    let meant = typos.iter().map(|typo| runs_text::suggest::did_you_mean(typo, &names));
    assert_eq!(Vec::from_iter(fixes), Vec::from_iter(meant));
}

#[test]
fn a_member_is_suggested_where_no_type_is_expected() {
    let mut db = Database::default();
    let file = db.add_lone_file("a.runs", "enum mode\n  idle\n  flying\nconst A = flyign\n");
    assert_eq!(file_diagnostics(&db, file)[0].help.as_deref(), Some("did you mean `flying`?"));
}

#[test]
fn how_a_file_is_saved_does_not_change_how_it_is_quoted() {
    let shown = |text: &str| {
        let mut db = Database::default();
        let file = db.add_lone_file("game.runs", text);
        file_diagnostics(&db, file)[0].render(Path::new(""), false)
    };
    let text = "const A = 1\nconst B = 2\nconst A = 3\n";
    assert!(shown(text).contains("game.runs:3:7"));
    for saved in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r")] {
        assert_eq!(shown(&saved), shown(text), "{saved:?}");
    }
}

#[test]
fn a_typo_gets_a_suggestion() {
    check(
        &["const SPEED = 2\nconst FAST = SPEDE * 2\nconst WAVE = cos(1)\n"],
        expect![[r#"
        error[unknown-name]: there is no variable or constant called `SPEDE`
         --> 0.runs:2:14
          |
        2 | const FAST = SPEDE * 2
          |              ^^^^^
          |
          = help: did you mean `SPEED`?
        error[unknown-name]: there is no Processor or Network called `cos`
         --> 0.runs:3:14
          |
        3 | const WAVE = cos(1)
          |              ^^^
          |
          = help: did you mean `math:cos`?
    "#]],
    );
}

#[test]
fn an_unset_output_names_the_field_and_the_path() {
    let source = "processor aim\n  inputs:\n    up: bool\n  outputs:\n    at: vec2\n  at.x = 0\n  if up:\n    at.y = 1\n";
    check(
        &[source],
        expect![[r#"
        error[unassigned-output]: the output `at.y` is not set on every path
         --> 0.runs:5:5
          |
        5 |     at: vec2
          |     ^^
        6 |   at.x = 0
        7 |   if up:
          |   ----- not set when this is false
          |
          = help: set it on every path, as in `output at.y = ...`
    "#]],
    );
}

#[test]
fn a_cycle_is_shown_once() {
    check(
        &["const A = B + 1\n", "const B = C\nconst C = A\n"],
        expect![[r#"
        error[recursion]: `game:A` depends on itself: game:A -> game:B -> game:C -> game:A
         --> 0.runs:1:11
          |
        1 | const A = B + 1
          |           ^ the cycle starts here
          |
         ::: 1.runs:1:7
          |
        1 | const B = C
          |       - it goes on through here
        2 | const C = A
          |       - it goes on through here
          |
          = help: a constant must be known before anything that uses it
    "#]],
    );
}

#[test]
fn guard_warnings_give_a_witness() {
    let source = "\
network tick
  state:
    heat: float[2]
  phases:
    - dispatch: heat
      arcs:
        - guard: . > 0.5
          skip: true
        - guard: . >= 1 and slot == 1 or . < 0
          skip: true
        - guard: slot > 1
          skip: true
";
    check(
        &[source],
        expect![[r#"
        warning[guard-gap]: there is a case that no arc takes: `. == 0.0 and slot == 0`
         --> 0.runs:5:7
          |
        5 |     - dispatch: heat
          |       ^^^^^^^^^^^^^^
          |
          = help: add an arc for it, with `skip: true` if nothing should happen
        warning[guard-overlap]: two arcs take the same case: `. == 1.0 and slot == 1`
         --> 0.runs:9:18
          |
        7 |         - guard: . > 0.5
          |                  ------- this arc comes first, and fires
        8 |           skip: true
        9 |         - guard: . >= 1 and slot == 1 or . < 0
          |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ this arc loses
          |
          = help: narrow one guard, or make this the last arc with `guard: true`
        warning[unreachable-arc]: this arc can never fire: its guard is never true
          --> 0.runs:11:18
           |
        11 |         - guard: slot > 1
           |                  ^^^^^^^^
    "#]],
    );
}
