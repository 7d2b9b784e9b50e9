//! Definitions, references, the call hierarchy, outlines and ranges.

use expect_test::{Expect, expect};
use runs_ide::*;

use crate::{Fixture, in_arcs, in_body, in_phases, shown};

#[track_caller]
fn check_definition(source: &str, expected: Expect) {
    let fixture = Fixture::new(source);
    expected.assert_eq(
        definition(&fixture.db, fixture.position).iter().map(shown).collect::<String>().trim_end(),
    );
}

#[track_caller]
fn check_references(source: &str, expected: Expect) {
    let Fixture { db, packages, position } = Fixture::new(source);
    let found = references(&db, &packages, position);
    expected.assert_eq(
        &found
            .iter()
            .map(|it| format!("{:?} {}", it.usage, shown(&it.location)))
            .collect::<String>(),
    );
}

#[test]
fn definitions() {
    check_definition(&in_body("let x = ship.fu$0el"), expect!["ships.runs: «fuel»: int32 = 100"]);
    check_definition(&in_body("let x = tur$0n"), expect!["main.runs: «turn»: float"]);
    check_definition(
        &in_body("ship.mode = \"fly$0ing\""),
        expect!["ships.runs: «flying» # Under way."],
    );
    check_definition(
        &in_body("phys:st$0ep(ship, turn)"),
        expect!["physics.runs: processor «step»"],
    );
    check_definition(&in_body("let x = ship.position.y$0"), expect!["library.runs: «y»: float"]);
    check_definition(
        &in_body("let x = burn(ship, 1).stal$0led"),
        expect!["ships.runs: «stalled»: bool"],
    );
    check_definition(
        &in_body("let r = { a = 1 }\nlet x = r.a$0"),
        expect!["main.runs: let r = { «a» = 1 }"],
    );
    check_definition(
        &in_body("if turn > 0:\n  let n = 1\nelse:\n  n = 2\nlet x = n$0"),
        expect![[r#"
        main.runs: let «n» = 1
        main.runs: «n» = 2"#]],
    );
    check_definition(
        &in_phases(
            "- processor: burn(ships[0], cost)\n- guard: stal$0led\n  processor: burn(ships[1], 1)",
        ),
        expect!["ships.runs: «stalled»: bool"],
    );
}

#[test]
fn definitions_in_half_typed_code() {
    check_definition(
        &in_body("let x = (ship.fu$0el + "),
        expect!["ships.runs: «fuel»: int32 = 100"],
    );
    check_definition(&in_body("bu$0rn(ship, "), expect!["ships.runs: processor «burn»"]);
    check_definition(&in_body("ship.vel$0ocity"), expect!["ships.runs: «velocity»: vec2"]);
}

#[test]
fn type_definitions() {
    let cases = [
        in_body("let x = ship.mo$0de"),
        in_phases("- dispatch: sh$0ips\n  arcs:\n    - skip: true"),
        in_arcs("- processor: burn(.$0, 1)"),
    ];
    let found = cases.map(|source| {
        let fixture = Fixture::new(&source);
        shown(&type_definition(&fixture.db, fixture.position).unwrap())
    });
    expect![[r#"
        ships.runs: enum «mode»
        ships.runs: record «ship»
        ships.runs: record «ship»
    "#]]
    .assert_eq(&found.concat());
}

#[test]
fn reads_are_told_from_writes() {
    check_references(
        &in_body("ship.fu$0el = 1\nlet other = ship with { fuel = ship.fuel }"),
        expect![[r#"
        Write main.runs: ship.«fuel» = 1
        Write main.runs: let other = ship with { «fuel» = ship.fuel }
        Read main.runs: let other = ship with { fuel = ship.«fuel» }
        Declare ships.runs: «fuel»: int32 = 100
        Write ships.runs: ship.«fuel» -= cost
        Read ships.runs: output stalled = ship.«fuel» < 0
    "#]],
    );
    check_references(
        &in_body("for i in range(3) from sum$0 = 0:\n  let sum = sum + i\nlet sum = sum"),
        expect![[r#"
        Declare main.runs: for i in range(3) from «sum» = 0:
        Write main.runs: let «sum» = sum + i
        Read main.runs: let sum = «sum» + i
        Read main.runs: let sum = «sum»
    "#]],
    );
    check_references(
        &in_body("let fired = burn(ship, 1)\nlet x = fired.stalled$0"),
        expect![[r#"
        Read main.runs: let x = fired.«stalled»
        Declare ships.runs: «stalled»: bool
        Write ships.runs: output «stalled» = ship.fuel < 0
    "#]],
    );
    check_references(
        &in_phases(
            "- processor: burn(ships$0[0], cost)\n- processor: burn(ships[1], ships[0].fuel)",
        ),
        expect![[r#"
        Declare main.runs: «ships»: ship[FLEET]
        Write main.runs: - processor: burn(«ships»[0], cost)
        Write main.runs: - processor: burn(«ships»[1], ships[0].fuel)
        Read main.runs: - processor: burn(ships[1], «ships»[0].fuel)
    "#]],
    );
}

#[test]
fn highlights_stay_in_the_file() {
    let fixture = Fixture::new(&in_body("ship.fu$0el += 1"));
    let found = highlights(&fixture.db, fixture.position);
    expect![[r#"
        main.runs: ship.«fuel» += 1
    "#]]
    .assert_eq(&found.iter().map(|it| shown(&it.location)).collect::<String>());
}

#[test]
fn implementations_are_the_records_that_fit() {
    let Fixture { db, packages, position } =
        Fixture::new("record rock\n  position: vec2\n\nfield b: phys:bo$0dy\n");
    expect![[r#"
        ships.runs: record «ship»
    "#]]
    .assert_eq(&implementations(&db, &packages, position).iter().map(shown).collect::<String>());
}

#[test]
fn call_hierarchy_goes_through_calls_and_wiring() {
    let source = in_body("burn(ship, 1)\nphys:step(ship, turn)\nburn(ship, 2)")
        + &in_arcs("- processor: burn(., cost)");
    let list = |calls: Vec<CallSites>| {
        calls
            .iter()
            .map(|it| format!("{} x{}; ", it.other.name, it.sites.len()))
            .collect::<String>()
    };
    let Fixture { db, packages, position } = Fixture::new(&source.replacen("burn", "bu$0rn", 1));
    assert_eq!(callable_at(&db, position).unwrap().name, "game:burn");
    expect!["game:steer x2; game:tick x1; "]
        .assert_eq(&list(incoming_calls(&db, &packages, position)));
    let Fixture { db, position, .. } = Fixture::new(&source.replacen("steer", "st$0eer", 1));
    expect!["game:burn x2; physics:step x1; "].assert_eq(&list(outgoing_calls(&db, position)));
}

#[test]
fn outlines() {
    let fixture = Fixture::new("");
    let line = |heading: &OutlineEntry| {
        format!("{:?} {} {}\n", heading.kind, heading.name, heading.detail.as_deref().unwrap_or(""))
    };
    let outline = document_outline(&fixture.db, fixture.files()[1]);
    let lines = outline.iter().map(|heading| {
        heading.parts.iter().fold(line(heading), |text, part| text + "  " + &line(part))
    });
    expect![[r#"
        Item(Enum) game:mode
          Member idle
          Member flying
          Member wrecked
        Item(Record) game:ship
          Field mode mode
          Field fuel int32
          Field position vec2
          Field velocity vec2
          Field target vec2?
        Item(Const) game:FLEET
        Item(Processor) game:burn
          Port ship ship (inputs)
          Port cost int32 (inputs)
          Port ship ship (outputs)
          Port stalled bool (outputs)
    "#]]
    .assert_eq(&lines.collect::<String>().replace(" \n", "\n"));
    let found = workspace_symbols(&fixture.db, &fixture.packages, "step");
    assert_eq!(found[0].name, "physics:step");
}

#[test]
fn folds_and_selections() {
    let fixture = Fixture::new(&format!(
        "# One.\n# Two.\n{}",
        in_body("if turn > 0:\n  ship.fuel -= 1 + abs(2$0)\nelse:\n  burn(\n    ship, 1)")
    ));
    let text = fixture.text();
    let line = |offset: usize| text[..offset].matches('\n').count() + 1;
    let folds = folds(&fixture.db, fixture.position.file)
        .into_iter()
        .map(|it| format!("{}-{} ", line(it.range.start), line(it.range.end)));
    expect!["1-2 3-13 4-6 7-8 9-10 11-13 12-13 "].assert_eq(&folds.collect::<String>());
    let selections = selection_ranges(&fixture.db, fixture.position)
        .into_iter()
        .take(5)
        .map(|range| &text[range]);
    expect!["2 | (2) | abs(2) | 1 + abs(2) | ship.fuel -= 1 + abs(2)"]
        .assert_eq(&selections.collect::<Vec<_>>().join(" | "));
}
