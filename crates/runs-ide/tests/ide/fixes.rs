//! Quick fixes, each applied with LF and with CRLF.

use expect_test::{Expect, expect};
use runs_analysis::file_diagnostics;

use crate::{Fixture, in_arcs, in_body};

/// Applies the last fix of the one diagnostic that has any, which must leave nothing to report.
#[track_caller]
fn check(source: &str, expected: Expect) {
    let [plain, with_crlf] = ["\n", "\r\n"].map(|line_end| {
        let mut fixture = Fixture::new(&source.replace('\n', line_end));
        let file = fixture.position.file;
        let [diagnostic] = file_diagnostics(&fixture.db, file) else {
            panic!("{:#?}", file_diagnostics(&fixture.db, file))
        };
        let fix = runs_ide::fixes(&fixture.db, file, diagnostic).pop().expect("there is a fix");
        let shown = format!("{}\n{}", fix.title, fixture.apply(&fix.edits));
        assert_eq!(
            file_diagnostics(&fixture.db, file).iter().map(|it| &it.message).collect::<Vec<_>>(),
            [""; 0]
        );
        assert_eq!(fixture.text().matches('\n').count(), fixture.text().matches(line_end).count());
        shown
    });
    expected.assert_eq(&plain);
    assert_eq!(with_crlf, plain);
}

#[test]
fn typos() {
    check(
        &in_body("ship.feul = 1"),
        expect![[r#"
        Change to `fuel`
        main.runs|  ship.fuel = 1
    "#]],
    );
    check(
        &in_body("ship.mode = \"flyng\""),
        expect![[r#"
        Change to `"flying"`
        main.runs|  ship.mode = "flying"
    "#]],
    );
    check(
        "field b: body\n",
        expect![[r#"
        Change to `phys:body`
        main.runs|field b: phys:body
    "#]],
    );
}

#[test]
fn fields_that_a_shape_or_a_literal_lacks() {
    check(
        &format!(
            "record rock\n  position: vec2 # Here.\n\n{}",
            in_body(
                "let rock: rock = { position = ship.position }\nphys:step(rock, turn)\nship.position = rock.position"
            )
        ),
        expect![[r#"
            Add `velocity` to `game:rock`
            main.runs|  velocity: vec2 = { x = 0.0, y = 0.0 }
        "#]],
    );
    check(
        &in_body("ship = { fuel = 1 }"),
        expect![[r#"
        Add the missing fields
        main.runs|  ship = { fuel = 1, mode = idle, position = { x = 0.0, y = 0.0 }, velocity = { x = 0.0, y = 0.0 } }
    "#]],
    );
}

#[test]
fn missing_arcs() {
    check(
        &in_arcs("- guard: .mode == idle\n  skip: true"),
        expect![[r#"
        Add the missing arcs
        main.runs|        - guard: .mode == flying
        main.runs|          skip: true
        main.runs|        - guard: .mode == wrecked
        main.runs|          skip: true
    "#]],
    );
    check(
        &in_arcs("- guard: .fuel > 0\n  skip: true"),
        expect![[r#"
        Add the missing arc
        main.runs|        - guard: true
        main.runs|          skip: true
    "#]],
    );
}

#[test]
fn a_processor_from_its_use() {
    check(
        &in_arcs("- processor: repair(., cost, 2.5)"),
        expect![[r#"
            Create the Processor `repair`
            main.runs|
            main.runs|processor repair(inout ship: ship, cost: int32, value3: float)
        "#]],
    );
    check(
        &in_body("ship.position = aim_at(ship.velocity, turn)"),
        expect![[r#"
        Create the Processor `aim_at`
        main.runs|
        main.runs|processor aim_at
        main.runs|  inputs:
        main.runs|    velocity: vec2
        main.runs|    turn: float
        main.runs|  outputs:
        main.runs|    result: vec2
        main.runs|  output result = { x = 0.0, y = 0.0 }
    "#]],
    );
}

#[test]
fn missing_outputs() {
    check(
        "processor p\n  outputs:\n    v: vec2\n  v.x = 1\n",
        expect![[r#"
        Set `v.y`
        main.runs|  v.y = 0.0
    "#]],
    );
    check(
        "processor p\n  inputs:\n    c: bool\n  outputs:\n    m: mode\n  if c:\n    output m = flying\n",
        expect![[r#"
        Set `m`
        main.runs|  output m = idle
    "#]],
    );
    check(
        "processor p\noutputs:\n  n: int[2]\n",
        expect![[r#"
        Set `n`
        main.runs|output n = [0; 2]
    "#]],
    );
}

#[test]
fn casts() {
    check(
        &in_body("ship.position.x = ship.fuel + 1"),
        expect![[r#"
        Convert with `as float`
        main.runs|  ship.position.x = (ship.fuel + 1) as float
    "#]],
    );
    check(
        &in_body("ship.position.x = ship.fuel * turn"),
        expect![[r#"
        Convert with `as float`
        main.runs|  ship.position.x = ship.fuel as float * turn
    "#]],
    );
    check(
        &in_body("let n = 1\nship.fuel = n"),
        expect![[r#"
        Convert with `as int32`
        main.runs|  ship.fuel = n as int32
    "#]],
    );
}

#[test]
fn foreign_syntax_and_tabs() {
    check(
        &in_body("if turn > 0 && turn < 1:\n  ship.fuel = 1"),
        expect![[r#"
        Write `and`
        main.runs|  if turn > 0 and turn < 1:
    "#]],
    );
    check(
        &in_body("ship.target = null"),
        expect![[r#"
        Change to `none`
        main.runs|  ship.target = none
    "#]],
    );
    check(
        "record r\n\ta: int\n\tb: int\n",
        expect![[r#"
        Indent with spaces
        main.runs|  a: int
        main.runs|  b: int
    "#]],
    );
}
