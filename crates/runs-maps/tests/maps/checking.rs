//! Mistakes in one file.

use crate::{DUNGEON, analyze, check, check_files, net, net_of};

/// A Verb with this one precondition.
fn with_arc(keys: &str) -> String {
    format!(
        "states: [camp, peak]\nmarks: {{ rope: 1, pack.food: 2 }}\nverbs:\n- id: climb\n  preconditions:\n  - arc:\n      {}",
        keys.replace('\n', "\n      ")
    )
}

#[test]
fn ids_and_keys() {
    check(
        "
states:
  - id: camp
    descripton: x  #< unknown-key: did you mean `description`?
  - id: camp  #< duplicate-name: the State `camp` is given twice
  - no
initial: [cmap]  #< unknown-name: did you mean `camp`?
marks:
  - type: rope
    default: 1
    default: 2  #< duplicate-name: the key `default`
colour: red  #< unknown-key: its keys are `states`
verbs:
  - id: camp
    effects: [{ target: no, produce: { camp: 1 } }]  #< unknown-name: `camp` is a State, not a Mark
",
    );
}

#[test]
fn values_of_the_wrong_form() {
    for text in [
        "#< bad-score: at least one State",
        "just words  #< bad-score: expected a Score",
        "states: camp  #< bad-score: a list under `states:`\ninitial: camp",
        "states: [{ di: camp }]  #< bad-score: needs an `id:`\ninitial: camp",
        "states: [near the door]  #< bad-score: cannot name a State",
        "states: [a]\nmarks: { hit-points: 1 }  #< bad-score: cannot name a Mark",
        "states: [a]\nmarks: { not: 1 }  #< bad-score: guards use that word",
        "states: [a]\nmarks: { n: -1 }  #< bad-score: 0 or more, and found `-1`",
        "states: [a]\nmarks: { n: [1] }  #< bad-score: found a list",
        "states: [a]\nmarks: { n }  #< bad-score: needs an amount",
        "states: [a]\nversion: one  #< bad-score: a version",
        "states: [a]\nnotation: 0.2  #< unsupported: reads MAPS 0.1",
        "pattern: lever  #< bad-score: needs a `version:`\nstates: [a]",
        "imports: [maps:basic-exchange]  #< bad-score: its version\ninitial: near_trader",
    ] {
        check(text);
    }
}

#[test]
fn an_arc_joins_a_state_to_a_verb() {
    for keys in [
        "source: camp\ntarget: climb",
        "source: climb  #< bad-arc: `climb` is a Verb, not a State",
        "source: rope  #< bad-arc: `rope` is a Mark",
        "source: camp\ntarget: peak  #< bad-arc: its own Verb, `climb`",
        "target: peak  #< bad-arc: a precondition needs a `source:`",
        "guard: rope > 0\nsorce: camp  #< bad-arc: did you mean `source`?",
        "source: camp\ngaurd: rope > 0  #< unknown-key: did you mean `guard`?",
        "source:  #< bad-arc",
    ] {
        check(&with_arc(keys));
    }
    check(
        &with_arc("target: peak\nguard: rope > 0  #< bad-arc: cannot be conditional")
            .replace("preconditions", "effects"),
    );
    check(
        "states: [a]\nverbs:\n- id: go\n  effects:\n  - arc:  #< bad-arc: indented further\n    target: a",
    );
}

#[test]
fn guards() {
    for guard in [
        "pack.food + rope * 2 >= 3 and not rope == 0",
        "pack.fod > 0  #< unknown-name: did you mean `pack.food`?",
        "rope  #< bad-guard: as in `rope > 0`",
        "rope + (rope > 1) > 0  #< bad-guard: not a number",
        "0 < rope < 3  #< bad-guard: do not chain",
        "rope > 0 && rope < 3  #< bad-guard: spells `&&` as `and`",
        "rope > 0 AND rope < 3  #< bad-guard: spells `AND` as `and`",
        "rope = 1  #< bad-guard: as `==`",
        "rope ≥ 1  #< bad-guard: as `>=`",
        "rope >=  #< bad-guard: ends where a Mark or a number",
        "(rope > 1  #< bad-guard: `)`",
        "rope is big  #< bad-guard: expected an operator, and found `is`",
        "rope > 0.5  #< bad-guard: not a whole number",
        "rope > 9223372036854775808  #< bad-guard: 64 bits",
        "rope / (2 - 2) > 0  #< bad-guard: divides by zero",
        "rope > 4611686018427387904 * 2  #< bad-guard: overflows",
        "!rope  #< syntax: write `not`",
        " #< bad-guard: empty",
        ">-\n  rope > 0 and\n  rop > 0  #< bad-guard",
    ] {
        check(&with_arc(&format!("source: camp\nguard: {guard}")));
    }
}

#[test]
fn a_mistake_in_a_guard_is_placed_however_the_guard_is_written() {
    for guard in [
        "rope > 0 and röpe > 0",
        "\"rope > 0 and röpe > 0\"  # röpe",
        "'rope > 0 and röpe > 0'",
        "rope > 0\n  and röpe > 0",
        "|\n  rope > 0\n  and röpe > 0\n",
    ] {
        let text =
            format!("\u{feff}# 🎲 é\n{}", with_arc(&format!("source: camp\nguard: {guard}")))
                .replace('\n', "\r\n");
        let library = crate::library(&[("score", &text)]);
        let [found] = &library.diagnostics(crate::find(&library, "score"))[..] else {
            panic!("{text}")
        };
        let start = text.find("röpe").unwrap();
        assert_eq!(found.location.range, start..start + "röpe".len(), "{text}");
    }
}

#[test]
fn broken_yaml_is_one_mistake() {
    check(
        "initial: [later]\nstates:\n  - id: a\n   oops: 1  #< syntax: not valid YAML\n  - id: later",
    );
    check("states: [a]\n---\nstates: [b]  #< syntax: a second");
    check("states: &all [a, *all]  #< syntax: inside the value");
    check("---\nstates: [a]\n---\n");
}

#[test]
fn a_score_pasted_without_its_indentation_is_told_so() {
    let score = with_arc("source: camp")
        .replace("  preconditions:", "  preconditions:  #< syntax: lost its indentation");
    for margin in ["", "    "] {
        check(&String::from_iter(score.lines().map(|line| format!("{margin}{}\n\n", line.trim()))));
    }
    check("states:\n- id: camp\n- id: peak\ninitial:\n- peak");
}

#[test]
fn a_no_break_space_is_named_where_it_does_harm() {
    check("version:\u{a0}1.0  #< syntax: no-break space\nstates: [a]");
    check("states:\n  - id: a\n  \u{a0} description: b  #< syntax: no-break space");
    check("description: 'Note:\u{a0}fine'\nstates: [a]");
}

#[test]
fn aliases_and_merge_keys_are_written_out() {
    let score = "
states: [a, b, c]
marks: { n: 2 }
verbs:
  - { id: one, preconditions: [&toll { source: a, consume: { n: 1 } }], effects: [{ target: b }] }
  - { id: two, preconditions: [{ <<: *toll, source: b }], effects: [{ target: c }] }
  - { id: three, preconditions: [{ source: c, <<: [*toll] }] }
";
    assert_eq!(
        analyze(&net(score), 9)["why_dead"]["three"],
        "needs n >= 1, and it never passes 0 while at c"
    );
    check(&score.replace(
        "consume: { n: 1 } }], effects: [{ target: b }] }",
        "consume: { m: 1 } }] }  #< unknown-name",
    ));
}

#[test]
fn a_file_as_people_save_it_means_the_same() {
    let clean = analyze(&net(DUNGEON), 1000);
    for saved in [
        format!("\u{feff}{DUNGEON}"),
        DUNGEON.replace('\n', "\r\n"),
        DUNGEON.replace('\n', "\r"),
        DUNGEON.replace('\n', " \t\n\n"),
        DUNGEON.trim_end().into(),
    ] {
        assert_eq!(analyze(&net(&saved), 1000), clean);
    }
}

#[test]
fn the_sample_files_open() {
    let score = ("score-0.1", include_str!("../../../../test-data/formats/score-0.1.maps.yaml"));
    let instance =
        ("instance", include_str!("../../../../test-data/formats/instance-0.1.maps.yaml"));
    assert_eq!(analyze(&net_of(&[score]), 99)["shortest"]["island"], 4);
    assert_eq!(analyze(&net_of(&[instance, score]), 99)["configurations"], 3);
}

#[test]
fn the_examples_in_the_manual_do_what_they_say() {
    let examples = |page: &'static str| {
        page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap())
    };
    let mistakes = examples(include_str!("../../../../docs/diagnostics.md"));
    assert_eq!(
        mistakes.inspect(|example| check(example)).filter(|example| example.contains("#<")).count(),
        4
    );
    let named =
        |example: &'static str| (example.lines().next().unwrap().trim_start_matches("# "), example);
    let files: Vec<_> = examples(include_str!("../../../../docs/maps.md")).map(named).collect();
    assert!(files.len() > 3);
    check_files(&files);
}
