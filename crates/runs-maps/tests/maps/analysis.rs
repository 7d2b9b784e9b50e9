//! Nets whose counts are known, what is proved at the limit, and the report.

use expect_test::expect;
use serde_json::{Value as Json, json};

use crate::random::Model;
use crate::{DUNGEON, analyze, net, sketch};

#[track_caller]
fn check(score: &str, limit: u32, expected: Json) {
    let found = analyze(&net(score), limit);
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&found[key], value, "`{key}` of {found}");
    }
}

fn verb(id: String, sources: &[String], targets: &[String]) -> Json {
    let arcs =
        |end: &str, states: &[String]| Json::from_iter(states.iter().map(|it| json!({ end: it })));
    json!({ "id": id, "preconditions": arcs("source", sources), "effects": arcs("target", targets) })
}

/// The counts are the companion Pell numbers, and the one deadlock has a left fork in every hand.
#[test]
fn dining_philosophers() {
    for (seats, configurations) in [(2, 6), (3, 14), (5, 82), (8, 1154)] {
        let (mut states, mut initial, mut verbs) = (Vec::new(), Vec::new(), Vec::new());
        for seat in 0..seats {
            let [thinks, waits, eats, left] =
                ["thinks", "waits", "eats", "fork"].map(|it| format!("{it}{seat}"));
            let right = format!("fork{}", (seat + 1) % seats);
            verbs.push(verb(
                format!("left{seat}"),
                &[thinks.clone(), left.clone()],
                std::slice::from_ref(&waits),
            ));
            verbs.push(verb(
                format!("right{seat}"),
                &[waits.clone(), right.clone()],
                std::slice::from_ref(&eats),
            ));
            verbs.push(verb(
                format!("done{seat}"),
                std::slice::from_ref(&eats),
                &[thinks.clone(), left.clone(), right],
            ));
            initial.extend([thinks.clone(), left.clone()]);
            states.extend([thinks, waits, eats, left]);
        }
        let score = json!({ "states": states, "initial": initial, "verbs": verbs }).to_string();
        check(
            &score,
            10_000,
            json!({ "configurations": configurations, "complete": true, "deadlocks": 1, "dead_verbs": [] }),
        );
    }
}

/// n discs can stand in 3^n ways, and take 2^n - 1 moves.
#[test]
fn the_tower_of_hanoi() {
    let (discs, mut verbs) = (5, Vec::new());
    for (disc, [from, to, spare]) in (0..discs).flat_map(|disc| {
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].map(|it| (disc, it))
    }) {
        let on = |peg| {
            (0..disc)
                .map(|smaller| format!("d{smaller}p{spare}"))
                .chain([format!("d{disc}p{peg}")])
                .collect::<Vec<_>>()
        };
        verbs.push(verb(format!("d{disc}p{from}p{to}"), &on(from), &on(to)));
    }
    let on = |peg| Vec::from_iter((0..discs).map(|disc| format!("d{disc}p{peg}")));
    verbs.push(verb("finish".into(), &on(2), &["done".into()]));
    let score = json!({ "states": ([on(0), on(1), on(2), vec!["done".into()]].concat()), "initial": on(0), "verbs": verbs });
    let found = analyze(&net(&score.to_string()), 10_000);
    assert_eq!(
        (&found["configurations"], &found["shortest"]["done"]),
        (&json!(243 + 1), &json!(31 + 1))
    );
}

/// k tokens lie on 5 States in (k + 4) choose 4 ways.
#[test]
fn tokens_on_a_ring() {
    let ring = sketch("", &["ab: a -> b", "bc: b -> c", "cd: c -> d", "de: d -> e", "ea: e -> a"]);
    check(
        &format!("{ring}initial: {{ a: 10 }}"),
        10_000,
        json!({ "configurations": 1001, "deadlocks": 0 }),
    );
    check(
        &format!("{ring}initial: [a, a, c]"),
        10_000,
        json!({ "configurations": 35, "shortest": { "a": 0, "b": 1, "c": 0, "d": 1, "e": 2 } }),
    );
    check(
        &format!("{ring}initial: []"),
        10_000,
        json!({ "configurations": 1, "deadlocks": 1, "shortest": {} }),
    );
}

#[test]
fn the_limit_is_exact_and_progress_is_told() {
    let score = sketch("n: 0", &["up: a -> a | guard: n < 299, produce: { n: 1 }"]);
    check(&score, 300, json!({ "configurations": 300, "complete": true, "deadlocks": 1 }));
    check(
        &score,
        299,
        json!({ "configurations": 299, "complete": false, "deadlocks": 0, "unbounded_marks": [] }),
    );
    let mut told = Vec::new();
    net(&score.replace("299", "250000"))
        .analyze(300_000, |it| told.push(it.configurations))
        .unwrap();
    assert_eq!(told, [250_000]);
}

#[test]
fn growth_is_claimed_only_when_it_can_go_on_for_ever() {
    let cases: [(&[&str], Json); 9] = [
        (&["dig: a -> a | produce: { gold: 1 }"], json!(["gold"])),
        (&["dig: a -> a | guard: gold >= 0 and gems < 1, produce: { gold: 1 }"], json!(["gold"])),
        (&["dig: a -> a | guard: gold < 1000000000, produce: { gold: 1 }"], json!([])),
        (&["dig: a -> a | guard: gold != 5000, produce: { gold: 1 }"], json!([])),
        (&["dig: a -> a | guard: gold % 5000 < 4999, produce: { gold: 1 }"], json!([])),
        (&["dig: a -> a | guard: gold * gold < 9000000, produce: { gold: 1 }"], json!([])),
        (
            &["dig: a -> b | produce: { gold: 1 }", "back: b -> a | guard: not gold > 5000"],
            json!([]),
        ),
        (
            &[
                "dig: a -> a | produce: { gold: 1 }",
                "go: a -> b",
                "buy: b -> b | consume: { gold: 9000 }, produce: { gems: 1 }",
            ],
            json!(["gold", "gems"]),
        ),
        (
            &[
                "dig: a -> a | produce: { gold: 1 }",
                "buy: a -> a | guard: gems < 900, consume: { gold: 1 }, produce: { gems: 1 }",
            ],
            json!(["gold"]),
        ),
    ];
    for (verbs, unbounded) in cases {
        check(
            &sketch("gold: 0, gems: 0", verbs),
            100,
            json!({ "complete": false, "unbounded_marks": unbounded }),
        );
    }
    check(
        &sketch("", &["spawn: a -> a b"]),
        100,
        json!({ "unbounded_marks": [], "unbounded_states": ["b"] }),
    );
}

#[test]
fn at_the_limit_what_is_not_proved_is_undecided() {
    let verbs = [
        "dig: a -> a | produce: { gold: 1 }",
        "retire: a -> b | guard: gold >= 5000",
        "train: a -> a | guard: strength < 3, produce: { strength: 1 }",
        "lift: a -> c | guard: strength >= 5 and gold > 0",
        "leave: c -> d",
    ];
    let net = net(&sketch("gold: 0, strength: 0", &verbs));
    let expected = json!({ "unreachable_states": ["c", "d", "e"], "dead_verbs": ["lift", "leave"], "undecided_states": ["b"], "undecided_verbs": ["retire"] });
    check(&sketch("gold: 0, strength: 0", &verbs), 100, expected);
    expect![[r#"
        score: stopped at the limit, after 100 configurations. There is no end to them.

        Play starts at a, with these Marks
          gold      0
          strength  0

        Fewest Verbs to each State
          a  0

        Unreachable States
          c
          d
          e

        Dead Verbs
          lift   needs strength >= 5, and it never passes 3
          leave  needs a token on c, which is never reached

        Undecided
          b       not reached so far
          retire  not enabled so far

        Marks
          gold      grows without bound
          strength  0 to 3 so far

        Real choices: 74 configurations so far
          at a  74  dig or train

        No deadlocks so far.
    "#]]
    .assert_eq(&net.analyze(100, |_| ()).unwrap().to_string());
}

#[test]
fn each_dead_verb_has_its_reason() {
    let verbs = [
        "go: a -> b | consume: { n: 2 }",
        "too_weak: a -> c | guard: n >= 5",
        "too_strong: a -> c | guard: n < 1",
        "too_costly: a -> c | consume: { n: 4 }",
        "skipped: a -> c | guard: n == 2",
        "sum: a -> c | guard: n + fixed > 20 or fixed == 0",
        "spent: b -> c | min: { n: 2 }",
        "torn: a b -> c",
        "crowd: a a -> c",
        "cut_off: c -> d",
        "never: a -> c | guard: false",
        "turn: b -> b | guard: side == 0, produce: { side: 1 }",
        "apart: b -> c | guard: side == 0 and side == 1",
    ];
    let found = analyze(&net(&sketch("n: 3, fixed: 7, side: 0", &verbs)), 100);
    let reasons = found["why_dead"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(verb, why)| format!("{verb}: {}\n", why.as_str().unwrap()));
    expect![[r#"
        too_weak: needs n >= 5, and it never passes 3
        too_strong: needs n < 1, and it never falls below 1
        too_costly: needs n >= 4, and it never passes 3
        skipped: needs n == 2, which is never true: n is always 3 while at a
        sum: needs (n + fixed > 20 or fixed == 0), which is never true: n stays from 1 to 3 and fixed is always 7
        spent: needs n >= 2, and it never passes 1 while at b
        torn: needs a token on a and a token on b, which never come together
        crowd: needs 2 tokens on a, and it never passes 1
        cut_off: needs a token on c, which is never reached
        never: needs false, which is never true
        apart: needs a token on b, side == 0 and side == 1, which never come together
    "#]].assert_eq(&String::from_iter(reasons));
}

#[test]
fn verbs_that_do_the_same_are_no_real_choice() {
    check(&sketch("", &["walk: a -> b", "run: a -> b"]), 100, json!({ "choices": 0 }));
    check(
        &sketch("n: 0", &["walk: a -> b", "run: a -> b | produce: { n: 1 }"]),
        100,
        json!({ "choices": 1 }),
    );
}

#[test]
fn a_guard_with_no_value_is_a_fault_with_its_way() {
    let verbs = ["leave: a -> a | consume: { party: 1 }", "share: a -> b | guard: 6 / party > 9"];
    let fault = net(&sketch("party: 2", &verbs)).analyze(100, |_| ()).err().unwrap();
    assert_eq!(fault.to_string(), "the guard of `share` divides by zero after leave ×2");
    let safe = [verbs[0], "share: a -> b | guard: party > 0 and 6 / party > 9"];
    check(&sketch("party: 2", &safe), 100, json!({ "dead_verbs": ["share"] }));
}

#[test]
fn guards_have_the_usual_precedence() {
    let truths = [
        "1 + 2 * n == 7",
        "(1 + 2) * n == 9",
        "10 - n - 2 == 5",
        "12 / n / 2 == 2",
        "-n + 5 == 2",
        "0 - 7 / n == -2",
        "-7 % n == -1",
        "n - -1 == 4",
        "not n == 4 and n == 3",
        "n == 3 or n == 4 and n == 5",
        "not (n == 3 and n == 4)",
        "not not true",
        "n>=-1",
        "n < 1_000",
    ];
    for guard in truths {
        check(
            &sketch(
                "n: 3",
                &[
                    &format!("yes: a -> b | guard: {guard}"),
                    &format!("no: a -> b | guard: not ({guard})"),
                ],
            ),
            9,
            json!({ "dead_verbs": ["no"] }),
        );
    }
}

/// Where the model runs out of configurations, all must agree. Where it does not, or the analysis is
/// stopped early, the model must see nothing that was claimed never to happen.
#[test]
fn random_scores_agree_with_the_model() {
    const MOST: usize = 400;
    let (mut finite, mut proofs) = (0, 0);
    for seed in 0..300 {
        let model = Model::new(seed, false);
        let (net, all) = (net(&model.text()), model.reachable(MOST));
        let is_enabled = |verb, amounts: &[i64]| model.fire(verb, amounts).unwrap().is_some();
        let distance =
            |state: usize| all.iter().find(|(amounts, _)| amounts[state] > 0).map(|it| it.1);
        let (states, verbs) = (0..model.states.len(), 0..model.verbs.len());
        let unreached = Vec::from_iter(
            states.clone().filter(|&it| distance(it).is_none()).map(|it| json!(model.name(it))),
        );
        let unused =
            verbs.clone().filter(|&verb| !all.iter().any(|(amounts, _)| is_enabled(verb, amounts)));
        let unused = Vec::from_iter(unused.map(|verb| json!(model.verbs[verb].id)));

        let early = analyze(&net, 3);
        let claims = |key: &str| early[key].as_array().unwrap();
        assert!(
            claims("unreachable_states").iter().all(|it| unreached.contains(it)),
            "seed {seed}: {early}"
        );
        assert!(claims("dead_verbs").iter().all(|it| unused.contains(it)), "seed {seed}: {early}");
        let unbounded = claims("unbounded_marks").len() + claims("unbounded_states").len();
        proofs += usize::from(unbounded > 0);
        if all.len() < MOST {
            finite += usize::from(all.len() > 3);
            assert_eq!(unbounded, 0, "seed {seed}");
            let deadlocks = all
                .iter()
                .filter(|(amounts, _)| !verbs.clone().any(|verb| is_enabled(verb, amounts)))
                .count();
            let shortest =
                Json::from_iter(states.filter_map(|it| Some((model.name(it), distance(it)?))));
            let expected = json!({
                "configurations": all.len(), "complete": true, "deadlocks": deadlocks, "shortest": shortest,
                "unreachable_states": unreached, "dead_verbs": unused, "undecided_states": [], "undecided_verbs": [],
            });
            check(&model.text(), MOST as u32, expected);
        }
    }
    assert!(finite > 30 && proofs > 30, "too few of one kind: {finite}, {proofs}");
}

#[test]
fn the_manual_shows_the_dungeons_real_report() {
    let library = crate::library(&[("dungeon", DUNGEON)]);
    let net = library.net(crate::find(&library, "dungeon"), None).unwrap();
    let report = net.analyze(1000, |_| ()).unwrap().to_string();
    assert!(include_str!("../../../../docs/maps.md").contains(&report), "{report}");
}
