//! Enums with fields, tables, generics, `&`, comprehensions and the jumps.

use expect_test::expect;
use serde_json::{Value, json};

use super::Game;
use crate::support::dap::Dap;

fn cards() -> Game {
    Game::lone(include_str!("cards.runs"))
}

/// The innermost frame's name and its line of source.
fn position(game: &Game, dap: &mut Dap) -> String {
    let frame = dap.frames().remove(0);
    let is_own = frame["source"]["path"] == json!(game.file);
    let line = game.text.lines().nth(frame["line"].as_u64().unwrap() as usize - 1);
    let text = line.filter(|_| is_own).map_or("(bundled)", str::trim);
    format!("{} | {text}", frame["name"].as_str().unwrap())
}

fn named(dap: &mut Dap, parent: &Value, name: &str) -> Value {
    dap.children(parent).into_iter().find(|it| it["name"] == name).unwrap()
}

fn in_scope(dap: &mut Dap, scope: &str, name: &str) -> Value {
    let scope = dap.scopes().into_iter().find(|it| it["name"] == scope).unwrap();
    named(dap, &scope, name)
}

#[test]
fn every_step_is_visited_forwards_and_again_backwards() {
    let game = cards();
    let mut dap = game.launch(json!({ "stopOnEntry": true }));
    dap.run();
    let (mut path, mut snapshots) = (Vec::new(), Vec::new());
    while dap.value("tick") == "0" {
        path.push(position(&game, &mut dap));
        snapshots.push(dap.snapshot());
        dap.go("stepIn");
    }
    path.dedup_by(|a, b| a == b && a.ends_with("(bundled)"));
    expect![[r#"
        phase buy | - processor: buy
        buy | for i, wanted in [guard, strike]:
        buy | if i > 5:
        buy | elif spend(&hero.gold, COSTS[wanted]):
        spend | if cost > gold:
        spend | return false
        buy | if i > 5:
        buy | elif spend(&hero.gold, COSTS[wanted]):
        spend | if cost > gold:
        spend | gold -= cost
        spend | return true
        buy | bought[wanted] += 1
        buy | keep(hero.hand, wanted)
        keep[card] | list:push(all, one)
        list:push[card] | (bundled)
        buy | let doubled = [double(n) for n in range(3) if n > 0]
        double | return n * 2
        double | return n * 2
        buy | keep(hero.log, list:sum(doubled))
        list:sum[int] | (bundled)
        keep[int] | list:push(all, one)
        list:push[int] | (bundled)
        phase weaken | - processor: weaken
        weaken | match effect:
        weaken | effect = damage(9)
        phase dispatch: ages | - dispatch: ages
        ages[strike]: arc age(.) | processor: age(.)
        age | count += 100
        ages[guard]: arc age(.) | processor: age(.)
        age | count += 100
        guard effect is heal and len([c for c in hero.hand if c == strike]) > 0 | - guard: effect is heal and len([c for c in hero.hand if c == strike]) > 0"#]].assert_eq(&path.join("\n"));
    for expected in snapshots.into_iter().rev() {
        dap.command(":back in");
        assert_eq!(dap.snapshot(), expected);
    }
}

#[test]
fn a_call_in_the_middle_of_a_statement_is_stepped_over_and_out_of() {
    let game = cards();
    let mut dap = game.stop_at("gold -= cost");
    expect![[r#"
        [
            "spend",
            "buy",
            "phase buy",
            "tick 0: main",
        ]
    "#]]
    .assert_debug_eq(&dap.stack());
    assert_eq!(dap.go("stepOut").line, game.line("bought[wanted] += 1"));
    expect![[r#"
        Locals: i = 1
        Locals: wanted = strike
        Inputs: hero = { gold = 10, log = [], hand = [] }
        Inputs: bought = { strike = 0, guard = 0 }
        Outputs: hero = { gold = 7, log = [], hand = [] }
        Outputs: bought = { strike = 0, guard = 0 }
        State: hero = { gold = 10, log = [], hand = [] }
        State: bought = { strike = 0, guard = 0 }
        State: ages = { strike = 0, guard = 0 }
        State: effect = rest"#]]
    .assert_eq(&dap.variables().join("\n"));
    assert_eq!(dap.go("stepBack").line, game.line("elif spend"));
    assert_eq!(dap.value("hero.gold"), "10");
    assert_eq!(dap.go("next").line, game.line("bought[wanted] += 1"));

    dap.set_breakpoints(&game.file, &[game.line("let doubled")]);
    dap.go("continue");
    assert_eq!(dap.go("next").line, game.line("list:sum(doubled)"));
    assert_eq!(dap.value("doubled"), "[2, 4]");
}

#[test]
fn a_breakpoint_on_a_member_is_in_its_block() {
    let game = cards();
    let mut dap = game.launch(json!({ "ticks": 9 }));
    let set = dap.set_breakpoints(&game.file, &[game.line("    damage:"), game.line("    else:")]);
    assert_eq!(set[0]["line"], game.line("if not spend"));
    let mut hits = vec![(dap.run().line, dap.value("tick"))];
    hits.extend((0..3).map(|_| (dap.go("continue").line, dap.value("tick"))));
    let [damage, other] = ["if not spend", "    else:"].map(|it| game.line(it));
    let ticks = ["1", "2", "3", "4"].map(String::from);
    assert_eq!(hits, Vec::from_iter([damage, damage, damage, other + 1].into_iter().zip(ticks)));
}

#[test]
fn a_breakpoint_in_a_generic_is_in_each_instance_that_its_condition_suits() {
    let game = cards();
    let line = game.line("list:push(all, one)");
    for (condition, expected) in [
        ("true", &["keep[card]", "keep[int]"][..]),
        ("one > 5", &["keep[int]"]),
        ("one == strike", &["keep[card]"]),
    ] {
        let mut dap = game.launch(json!({ "ticks": 1 }));
        let set = dap.break_on(&game.file, json!([{ "line": line, "condition": condition }]));
        assert_eq!(set[0]["verified"], true, "{set:?}");
        dap.configure();
        let mut hits = Vec::new();
        while dap.stop_or_end().is_some() {
            hits.push(dap.stack().remove(0));
            dap.thread_request("continue");
        }
        assert_eq!(hits, expected);
    }
}

#[test]
fn members_and_tables_expand_and_can_be_set() {
    let game = cards();
    let mut dap = game.stop_at("if not spend");
    let effect = in_scope(&mut dap, "Outputs", "effect");
    let bought = in_scope(&mut dap, "State", "bought");
    assert_eq!(
        (&effect["value"], &bought["value"]),
        (&json!("damage(9)"), &json!("{ strike = 2, guard = 0 }"))
    );
    assert_eq!(named(&mut dap, &effect, "amount")["evaluateName"], "effect.amount");
    assert_eq!(named(&mut dap, &bought, "guard")["evaluateName"], "bought[guard]");
    for (parent, name) in [(&effect, "amount"), (&bought, "guard")] {
        let arguments = json!({ "variablesReference": parent["variablesReference"], "name": name, "value": "7" });
        assert_eq!(dap.request("setVariable", arguments)["value"], "7");
    }
    assert_eq!(dap.value("effect"), "damage(7)");
    assert_eq!(dap.value(":set effect = damage(1)"), "effect = damage(1)");
    assert_eq!(
        dap.value(":set ages = { guard = 1, strike = 2 }"),
        "ages = { strike = 2, guard = 1 }"
    );
    assert_eq!(dap.value(":set ages[strike] = 5"), "ages[strike] = 5");
    expect![[r#"
        Err(
            "`effect.times`: the member is now `damage`, which has no such field",
        )
    "#]]
    .assert_debug_eq(&dap.evaluate(":set effect.times = 5"));
}

#[test]
fn the_slot_of_a_table_is_a_member() {
    let game = cards();
    let mut dap = game.launch(json!({ "ticks": 2 }));
    let condition = "slot == guard and COSTS[slot] == 20";
    dap.break_on(&game.file, json!([{ "line": game.line("age(.)"), "condition": condition }]));
    dap.run();
    expect![[r#"
        62
        ages[guard]: arc age(.)
        phase dispatch: ages
        tick 0: main
        Element: slot = guard
        Element: . = 0
        Changed this tick: hero.gold = 7 (was 10)
        Changed this tick: hero.log = [6] (was [])
        Changed this tick: hero.hand = [strike] (was [])
        Changed this tick: bought[strike] = 1 (was 0)
        Changed this tick: ages[strike] = 100 (was 0)
        Changed this tick: effect = damage(9) (was rest)
        State: hero = { gold = 7, log = [6], hand = [strike] }
        State: bought = { strike = 1, guard = 0 }
        State: ages = { strike = 100, guard = 0 }
        State: effect = damage(9)"#]]
    .assert_eq(&dap.snapshot().join("\n"));
    assert_eq!(dap.value("bought[slot]"), "0");
    assert_eq!(dap.value(":watch ages[slot]"), "watching ages[guard]");
}

#[test]
fn expressions_know_the_new_forms() {
    let game = cards();
    let mut dap = game.stop_at("if not spend");
    let expressions = [
        "effect is damage",
        "effect.amount + 1",
        "effect.times",
        "effect.amont",
        "bought[strike] * COSTS[strike]",
        "[COSTS[c] for c in hero.hand]",
        "[e.amount for e in [effect]]",
        "list:last(hero.log) ?? 0",
        "effect as string",
        "spend(&hero.gold, 1)",
        "spend(hero.gold, 1)",
    ];
    let answers = expressions.map(|it| format!("{it} => {:?}", dap.evaluate(it)));
    expect![[r#"
        effect is damage => Ok("true")
        effect.amount + 1 => Ok("10")
        effect.times => Err("`effect` is `damage` here, which has no `times`")
        effect.amont => Err("no member of `effect` has a field called `amont`; did you mean `amount`?")
        bought[strike] * COSTS[strike] => Ok("6")
        [COSTS[c] for c in hero.hand] => Ok("[3, 3]")
        [e.amount for e in [effect]] => Err("`amount` is a field of `damage` and `heal`, but it is not known which member this is; test it first, with `match e:` or `if e is damage`, and do not write it in between")
        list:last(hero.log) ?? 0 => Ok("6")
        effect as string => Ok("\"damage\"")
        spend(&hero.gold, 1) => Err("`&` writes to a place, which the debugger's expressions cannot do; leave it out to see all of the call's outputs")
        spend(hero.gold, 1) => Ok("{ gold = 3, result = true }")"#]].assert_eq(&answers.join("\n"));

    let mut labels = |text: &str| {
        let reply = dap.request("completions", json!({ "text": text, "column": text.len() + 1 }));
        let targets = reply["targets"].as_array().unwrap().iter();
        Vec::from_iter(targets.map(|it| it["label"].as_str().unwrap().to_owned()))
    };
    assert_eq!(labels("effect."), ["amount"]);
    assert_eq!(labels("effect is not "), ["rest", "damage", "heal"]);
    assert_eq!(labels("COSTS[")[..2], ["strike", "guard"]);
    assert_eq!(labels("list:pu"), ["list:push"]);
}

#[test]
fn a_condition_may_read_a_members_field_and_have_a_comprehension() {
    let game = cards();
    let line = game.line("match effect:");
    for (condition, tick) in [
        ("effect.amount == 5", "2"),
        ("effect.times == 1", "4"),
        ("effect.amount == 2", "4"),
        ("len([n for n in hero.log if n > bought[guard]]) == 4", "3"),
    ] {
        let mut dap = game.launch(json!({ "ticks": 9 }));
        dap.break_on(&game.file, json!([{ "line": line, "condition": condition }]));
        dap.run();
        assert_eq!(dap.value("tick"), tick, "{condition}");
    }
    let mut dap = game.launch(json!({}));
    let wrong = ["spend(&hero.gold, 1)", "effect.amount > lost"];
    let set =
        dap.break_on(&game.file, wrong.map(|it| json!({ "line": line, "condition": it })).into());
    expect![[r#"
        "the condition is wrong: `&` writes to a place, which the debugger's expressions cannot do; leave it out to see all of the call's outputs"
        "the condition is wrong: there is no variable or constant called `lost`""#]].assert_eq(&format!("{}\n{}", set[0]["message"], set[1]["message"]));
}

#[test]
fn a_guard_says_which_member_it_found() {
    let game = cards();
    let mut dap = game.launch(json!({}));
    dap.set_breakpoints(&game.file, &[game.line("guard: effect is heal")]);
    dap.run();
    let before = dap.variables().remove(0);
    dap.command(":goto 3");
    dap.go("continue");
    expect![[r#"
        Guards: effect is heal and len([c for c in hero.hand if c == strike]) > 0 = false: effect = damage(9)
        Guards: effect is heal and len([c for c in hero.hand if c == strike]) > 0 = true: effect = heal(2, 1), hero.hand = [strike, strike, strike], [c for c in hero.hand if c == strike] = [strike, strike, strike]"#]].assert_eq(&format!("{before}\n{}", dap.variables()[0]));
}

#[test]
fn why_follows_references_returns_members_and_tables() {
    let game = cards();
    let mut dap = game.launch(json!({ "stopOnEntry": true }));
    dap.run();
    dap.command(":goto 3");
    let mut answers = Vec::new();
    let mut ask = |dap: &mut Dap, place: &str| answers.push(dap.value(&format!(":why {place}")));
    for place in
        ["hero.gold", "bought[strike]", "effect.amount", "effect", "hero.log", "ages[guard]"]
    {
        ask(&mut dap, place);
    }
    dap.set_breakpoints(&game.file, &[game.line("if cost > gold"), game.line("list:sum(doubled)")]);
    dap.go("continue");
    ["gold", "cost"].iter().for_each(|place| ask(&mut dap, place));
    dap.select_frame(1);
    ask(&mut dap, "wanted");
    dap.go("continue");
    dap.go("continue");
    ask(&mut dap, "doubled");
    expect![[r#"
        `hero.gold` changed from 4 to 1 in tick 2, by spend at game.runs:20: `gold -= cost`, which read gold = 4, cost = 3
        `bought[strike]` changed from 2 to 3 in tick 2, by buy at game.runs:34: `bought[wanted] += 1`, which read bought[wanted] = 2, wanted = strike
        `effect.amount` changed from 5 to 1 in tick 2, by spend at game.runs:20: `gold -= cost`, which read gold = 5, cost = 4
        `effect.amount` changed from 5 to 1 in tick 2, by spend at game.runs:20: `gold -= cost`, which read gold = 5, cost = 4
        `hero.log` changed from [6, 6] to [6, 6, 6] in tick 2, by keep[int] at game.runs:27: `list:push(all, one)`, which read all = [6, 6], one = 6
        `ages[guard]` changed from 200 to 300 in tick 2, by age (slot 1) at game.runs:50: `count += 100`, which read count = 200
        `hero.gold` changed from 4 to 1 in tick 2, by spend at game.runs:20: `gold -= cost`, which read gold = 4, cost = 3
        `cost` is as it was passed by `spend(&hero.gold, COSTS[wanted])`
        `wanted` is as its loop set it for this iteration
        `doubled` was set to [2, 4] in tick 3, by buy at game.runs:36: `let doubled = [double(n) for n in range(3) if n > 0]`"#]].assert_eq(&answers.join("\n"));
}

#[test]
fn a_data_breakpoint_follows_a_members_field_a_table_and_a_push() {
    let game = cards();
    let mut changes = Vec::new();
    for place in ["effect.amount", "bought[strike]", "hero.hand"] {
        let mut dap = game.launch(json!({ "ticks": 5 }));
        dap.request("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": place }] }));
        dap.configure();
        while let Some(stop) = dap.stop_or_end() {
            changes.push(format!("{} | {}", stop.event["description"], position(&game, &mut dap)));
            dap.thread_request("continue");
        }
    }
    expect![[r#"
        "`effect.amount` changes from nothing to 9" | weaken | effect = damage(9)
        "`effect.amount` changes from 9 to 5" | spend | gold -= cost
        "`effect.amount` changes from 5 to 1" | spend | gold -= cost
        "`effect.amount` changes from 1 to 2" | weaken | effect = heal(2)
        "`bought[strike]` changes from 0 to 1" | buy | bought[wanted] += 1
        "`bought[strike]` changes from 1 to 2" | buy | bought[wanted] += 1
        "`bought[strike]` changes from 2 to 3" | buy | bought[wanted] += 1
        "`bought[strike]` changes from 3 to 4" | buy | bought[wanted] += 1
        "`hero.hand` changes from [] to [strike]" | keep[card] | list:push(all, one)
        "`hero.hand` changes from [strike] to [strike, strike]" | keep[card] | list:push(all, one)
        "`hero.hand` changes from [strike, strike] to [strike, strike, strike]" | keep[card] | list:push(all, one)
        "`hero.hand` changes from [strike, strike, strike, guard] to [strike, strike, strike, guard, strike]" | keep[card] | list:push(all, one)"#]].assert_eq(&changes.join("\n"));
}

#[test]
fn a_save_comes_back_to_the_same_instance_of_a_generic() {
    let game = cards();
    let mut dap = game.launch(json!({ "ticks": 1 }));
    dap.set_breakpoints(&game.file, &[game.line("list:push(all, one)")]);
    dap.run();
    dap.go("continue");
    assert_eq!(dap.value("one"), "6");
    game.project.edit("game.runs", "n * 2", "n * 5");
    assert_eq!(dap.stop().reason, "reload");
    assert_eq!((dap.stack().remove(0), dap.value("one")), ("keep[int]".into(), "15".into()));
}

#[test]
fn a_fault_inside_a_list_processor_stops_at_its_call() {
    let game = cards();
    let mut dap = game.launch(json!({}));
    let stop = dap.run();
    assert_eq!(stop.line, game.line("list:push(all, one)"));
    let message = "a list of length 10 goes where at most 9 fit, in `list:push(all, one)`";
    assert_eq!((&stop.event["text"], dap.value("len(all)")), (&json!(message), "9".into()));
}
