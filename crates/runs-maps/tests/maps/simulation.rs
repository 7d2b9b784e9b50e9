//! Playthroughs whose odds are known, and the page.

use expect_test::expect;
use runs_maps::{SimulationError, SimulationOptions};
use serde_json::{Value as Json, json};

use crate::{DUNGEON, net, sketch};

fn simulate(score: &str, playthroughs: u32, steps: u32, seed: u64) -> Json {
    net(score).simulate(SimulationOptions { playthroughs, steps, seed }).unwrap().to_json()
}

#[track_caller]
fn assert_near(found: &Json, expected: f64, within: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= within, "{found} is not near {expected}");
}

/// With 3 of 10 coins, a gambler wins 3 times in 10, and plays 3 × 7 rounds on average.
#[test]
fn the_gamblers_ruin() {
    let verbs = [
        "win: a -> a | guard: mine > 0, consume: { theirs: 1 }, produce: { mine: 1 }",
        "lose: a -> a | guard: theirs > 0, consume: { mine: 1 }, produce: { theirs: 1 }",
        "rich: a -> b | guard: theirs == 0",
        "ruined: a -> c | guard: mine == 0",
    ];
    let found = simulate(&sketch("mine: 3, theirs: 7", &verbs), 2000, 1000, 1);
    assert_near(&found["states"]["b"]["share"], 0.3, 0.03);
    assert_eq!(
        [&found["states"]["b"]["first_step"]["min"], &found["states"]["c"]["first_step"]["min"]],
        [8, 4]
    );
    assert_near(&found["verbs"]["win"], 2000.0 * 10.5, 1500.0);
    assert_eq!(found["states"]["d"], json!({ "reached": 0, "share": 0.0, "first_step": null }));
    assert_eq!(
        (&found["deadlocks"][0]["states"], &found["unfinished"]),
        (&json!(["c"]), &json!(0))
    );
    found["marks"]["mine"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|sample| assert_near(&sample["mean"], 3.0, 0.35));
}

/// Of 100 tosses, a tenth of runs have 44 heads or fewer, and nine tenths have 56 or fewer.
#[test]
fn a_marks_spread_is_that_of_coin_tosses() {
    let found = simulate(
        &sketch("heads: 0", &["heads: a -> a | produce: { heads: 1 }", "tails: a -> a"]),
        2000,
        100,
        2,
    );
    let last = &found["marks"]["heads"][100];
    [("p10", 44.0), ("median", 50.0), ("p90", 56.0), ("step", 100.0)]
        .iter()
        .for_each(|(key, it)| assert_near(&last[key], *it, 1.0));
    assert_eq!(found["unfinished"], 2000);
}

#[test]
fn a_long_run_keeps_few_samples_and_always_the_last() {
    let score = sketch("n: 0", &["up: a -> a | guard: n < 1001, produce: { n: 1 }"]);
    for (steps, last, unfinished) in [(0, 0, 2), (777, 777, 2), (1001, 1001, 0), (5000, 1001, 0)] {
        let found = simulate(&score, 2, steps, 0);
        let samples = found["marks"]["n"].as_array().unwrap();
        assert!(
            samples.len() <= 201
                && samples.iter().all(|it| it["min"] == it["step"] && it["max"] == it["step"])
        );
        assert_eq!(
            (&samples[samples.len() - 1]["step"], &found["unfinished"]),
            (&json!(last), &json!(unfinished))
        );
    }
}

#[test]
fn a_seed_gives_the_same_report_as_ever() {
    assert_ne!(simulate(DUNGEON, 50, 50, 1)["verbs"], simulate(DUNGEON, 50, 50, 2)["verbs"]);
    let report = net(DUNGEON)
        .simulate(SimulationOptions { playthroughs: 200, steps: 15, seed: 7 })
        .unwrap()
        .to_string();
    expect![[r#"
        score: 200 random playthroughs of up to 15 Verbs, from seed 7.

        Play starts at camp, with these Marks
          health          2
          inventory.gold  0
          mine.seams      3
          stock.stew      3
          inventory.keys  0
          stock.keys      1

        How often each State is reached, and after how many Verbs
          State    reached  soonest  median  90% by
          camp     100%     0        0       0
          mine     100%     1        1       1
          gate     83.5%    5        10      14
          vault    65.0%    6        10      14
          crowned  44.5%    9        12      15
          eaten    18.5%    7        10      12

        Marks after 15 Verbs
          Mark            least  10%  median  90%  most  mean over time
          health          1      1    2       4    4     ▆▆▆▆▆▇▇▇████▇▇▇▇
          inventory.gold  0      0    0       1    3     ▁▁▅▆████▇▆▅▅▅▄▄▄
          mine.seams      0      0    0       2    3     ██▇▆▅▅▄▄▃▃▃▃▃▃▂▂
          stock.stew      0      1    2       3    3     ██████▇▇▇▆▆▆▆▆▆▆
          inventory.keys  0      0    0       1    1     ▁▁▁▁▃▄▆▇▇█▇▅▄▄▄▄
          stock.keys      0      0    0       1    1     ████▇▇▆▆▅▄▄▄▄▃▃▃

        Firings of each Verb in a mean playthrough
          go_mining  2.96
          come_back  2.88
          descend    0.83
          force      0.04
          fight      0.35
          bribe      0.10
          fall       0.18
          dig        2.40
          buy_key    0.73
          buy_stew   1.01
          unlock     0.61

        How playthroughs end
          at crowned     44.5%  after a median of 12 Verbs
          at eaten       18.5%  after a median of 10 Verbs
          at gate        14.0%  after a median of 11 Verbs
          still playing  23.0%
    "#]]
    .assert_eq(&report);
}

#[test]
fn refusals() {
    let options = SimulationOptions { playthroughs: 1_000_000, steps: 5, seed: 0 };
    let wide = json!({ "states": Vec::from_iter((0..100).map(|it| format!("s{it}"))) }).to_string();
    assert_eq!(net(&wide).simulate(options).err(), Some(SimulationError::TooLarge(500_000)));
    let faulty = net(&sketch(
        "n: 1",
        &["spend: a -> b | consume: { n: 1 }", "share: b -> c | guard: 1 / n > 0"],
    ));
    let fault = faulty.simulate(SimulationOptions { playthroughs: 1, ..options }).err().unwrap();
    assert_eq!(
        fault.to_string(),
        "the guard of `share` divides by zero at step 1 of a playthrough"
    );
}

#[test]
fn the_page_has_a_chart_for_each_place_and_an_authors_text_stays_text() {
    let text = "</p><script>alert(\"&\")</script>";
    let score = format!(
        "description: {text}\nstates:\n  - id: a\n    description: {text}\nmarks: {{ n: 1000000000, none: 0 }}"
    );
    for (score, charts) in [(&*score, 3), (DUNGEON, 12)] {
        let page = net(score)
            .simulate(SimulationOptions { playthroughs: 20, steps: 50, seed: 0 })
            .unwrap()
            .to_html();
        let page =
            roxmltree::Document::parse(page.strip_prefix("<!DOCTYPE html>").unwrap()).unwrap();
        let named = |name: &'static str| page.descendants().filter(move |it| it.has_tag_name(name));
        assert_eq!((named("svg").count(), named("script").count()), (charts, 0));
        assert_eq!(named("p").any(|it| it.text() == Some(text)), charts == 3);
        for point in named("polyline")
            .chain(named("polygon"))
            .flat_map(|it| it.attribute("points").unwrap().split(' '))
        {
            let (x, y) = point.split_once(',').unwrap();
            assert!(
                (0.0..=320.0).contains(&x.parse().unwrap())
                    && (0.0..=150.0).contains(&y.parse().unwrap()),
                "{point}"
            );
        }
    }
}
