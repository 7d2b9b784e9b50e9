//! Hover, signature help, inlay hints and semantic tokens.

use expect_test::{Expect, expect};
use runs_ide::*;

use crate::{Fixture, in_arcs, in_body, in_phases};

#[track_caller]
fn check_hover(source: &str, expected: Expect) {
    let fixture = Fixture::new(source);
    let hover = hover(&fixture.db, fixture.position).unwrap();
    expected.assert_eq(
        &[hover.code]
            .into_iter()
            .chain(hover.documentation)
            .chain(hover.facts)
            .collect::<Vec<_>>()
            .join("\n-- "),
    );
}

#[track_caller]
fn check_signature(source: &str, expected: Expect) {
    let fixture = Fixture::new(source);
    let shown = signature_help(&fixture.db, fixture.position).map(|help| {
        let (range, comment) = &help.inputs[help.active];
        format!("{} at `{}` {comment:?}", help.label, &help.label[range.clone()])
    });
    expected.assert_eq(&shown.unwrap_or_default());
}

#[test]
fn hover_on_declarations() {
    check_hover(
        "field s: sh$0ip",
        expect![[r#"
        record game:ship
          mode: mode
          fuel: int32 = 100
          position: vec2
          velocity: vec2
          target: vec2?
          scope: internal
        -- It takes 64 bytes."#]],
    );
    check_hover(
        "field m: mo$0de",
        expect![[r#"
        enum game:mode
          idle
          flying
          wrecked
        -- What a ship is doing."#]],
    );
    check_hover(
        &in_body("phys:st$0ep(ship, turn)"),
        expect![[r#"
        processor physics:step
          inputs:
            body: phys:body
            seconds: float
          outputs:
            body: phys:body
        -- Moves a body on by one step."#]],
    );
    check_hover(
        "type wo$0rd\n  width: 18\n  complement: ones\n",
        expect![[r#"
        type game:word
          width: 18
          complement: ones
        -- 18 bits in ones' complement, from -131071 to 131071. It wraps."#]],
    );
    check_hover(
        &in_body("let x = turn * FLE$0ET"),
        expect![[r#"
        const game:FLEET: int = 4
        -- Here it is `4.0`, as `float`."#]],
    );
}

#[test]
fn hover_shows_former_names() {
    check_hover(
        "record r\n  c$0: int\n    was: b\n    was: a\n",
        expect![[r#"
        c: int
          was: b
          was: a
        -- A field of `game:r`."#]],
    );
    check_hover(
        "enum e\n  c$0\n    was: b\n    was: a\n",
        expect![[r#"
        game:e.c
          was: b
          was: a
        -- As an integer it is 0."#]],
    );
}

#[test]
fn hover_on_parts_and_values() {
    check_hover(
        &in_body("let x = ship.fu$0el"),
        expect![[r#"
        fuel: int32 = 100
        -- Burns away.
        -- A field of `game:ship`."#]],
    );
    check_hover(
        &in_body("ship.mode = fly$0ing"),
        expect![[r#"
        game:mode.flying
        -- Under way.
        -- As an integer it is 1."#]],
    );
    check_hover(
        &in_body("let x = tu$0rn"),
        expect![[r#"
        turn: float
        -- An input of `game:steer`."#]],
    );
    check_hover(
        &in_body("if ship.target != none:\n  let ai$0m = ship.target"),
        expect!["aim: vec2"],
    );
    check_hover(
        &in_body("ship.fuel = 0xFFFF_FF$0FE"),
        expect![[r#"
        -2: int32
        -- Its 32 bits are `0xfffffffe`."#]],
    );
    check_hover(
        &in_body("let x: fixed16 = 0.$01"),
        expect![[r#"
        0.100006103515625: fixed16
        -- Its 32 bits are `0x0000199a`."#]],
    );
    check_hover(
        &in_body("let x = cla$0mp(turn, 0, 1)"),
        expect![[r#"
        clamp(x, low, high)
        -- `min(max(x, low), high)`."#]],
    );
    check_hover(&in_arcs("- processor: burn($0., 1)"), expect![".: ship"]);
}

#[test]
fn hover_on_a_network_counts_its_firings() {
    let phases = "- iterate: 3\n  phases:\n    - dispatch: ships\n      arcs:\n        - guard: .mode == idle\n          processor: burn(., 1)\n        - processor: burn(., 2)\n- processor: burn(ships[0], 1)";
    check_hover(
        &in_phases(phases).replacen("tick", "ti$0ck", 1),
        expect![[r#"
        network game:tick
          requires:
            seconds: float
          state:
            ships: ship[4]
            cost: int32
        -- It fires at most 13 Processors a tick."#]],
    );
    let fixture =
        Fixture::new(&in_phases(&phases.replace('3', "cost")).replacen("tick", "ti$0ck", 1));
    expect!["How many Processors it fires a tick is known only when it runs."]
        .assert_eq(&hover(&fixture.db, fixture.position).unwrap().facts[0]);
}

#[test]
fn signature_help_follows_the_commas() {
    check_signature(
        &in_body("phys:step(ship, $0"),
        expect![[
            r#"phys:step(inout body: phys:body, seconds: float) at `seconds: float` Some("How long the step is.")"#
        ]],
    );
    check_signature(
        &in_body("burn($0)"),
        expect!["burn(inout ship: ship, cost: int32) -> stalled: bool at `inout ship: ship` None"],
    );
    check_signature(
        &in_body("burn(ship, min(1, 2)$0)"),
        expect!["burn(inout ship: ship, cost: int32) -> stalled: bool at `cost: int32` None"],
    );
    check_signature(&in_body("burn(ship, min(1, $0"), expect!["min(a, b) at `b` None"]);
    check_signature(
        &in_arcs("- processor: burn(., $0"),
        expect!["burn(inout ship: ship, cost: int32) -> stalled: bool at `cost: int32` None"],
    );
    check_signature(&in_body("burn(ship, 1)$0"), expect![""]);
}

#[test]
fn inlay_hints_show_types_inputs_and_write_targets() {
    let body = in_body(
        "let hit = burn(ship, 2)\nlet n: int = 1\nfor i in [1.5] from xs = []:\n  xs = xs ++ [i]",
    );
    let fixture = Fixture::new(
        &(body
            + &in_arcs(
                "- guard: .mode == idle\n  processor: burn(., cost)\n- processor: phys:step(., seconds)",
            )),
    );
    let mut text = fixture.text().to_owned();
    for hint in inlay_hints(&fixture.db, fixture.position.file, 0..text.len()).iter().rev() {
        text.insert_str(hint.offset, &format!("«{}»", hint.label));
    }
    expect![[r#"
        let hit«: { ship: game:ship, stalled: bool }» = burn(ship, «cost:»2)
        for i«: float» in [1.5] from xs«: float[]» = []:
        processor: burn(«ship:»., cost)«-> ship into ., new stalled»
        - processor: phys:step(«body:»., seconds)«-> body into .»
    "#]]
    .assert_eq(
        &text
            .lines()
            .filter(|line| line.contains('«'))
            .map(|line| format!("{}\n", line.trim()))
            .collect::<String>(),
    );
}

#[test]
fn semantic_tokens_know_what_each_name_is() {
    let fixture = Fixture::new(
        "processor p # Why.\n  outputs:\n    m: game:mode\n  let n = len([FLEET, 1])\n  m = \"idle\"\n",
    );
    let tokens = semantic_tokens(&fixture.db, fixture.position.file).into_iter();
    let lines = tokens.map(|it| {
        format!(
            "{} {:?}{}\n",
            &fixture.text()[it.range],
            it.kind,
            it.usage.map_or(String::new(), |u| format!(" {u:?}"))
        )
    });
    expect![[r#"
        processor Keyword
        p Item(Processor) Declare
        # Why. Comment
        outputs Keyword
        m Port Declare
        game Prefix
        mode Item(Enum) Read
        let Keyword
        n Local Declare
        len BuiltInFunction Read
        FLEET Item(Const) Read
        1 Number
        m Port Write
        "idle" Member Read
    "#]]
    .assert_eq(&lines.collect::<String>());
}
