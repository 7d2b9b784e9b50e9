//! Completion, navigation and renaming. `$0` is the cursor.

use expect_test::{Expect, expect};
use runs_analysis::Location;
use runs_maps::Library;
use runs_maps::ide::{self, DocumentPosition};

use crate::{DUNGEON, analyze, find, library};

const TRAP: (&str, &str) = (
    "trap",
    "pattern: trap\nversion: 1\ndescription: It bites.\nstates: [armed, sprung]\nmarks: { bait: 1 }\n\
     verbs: [{ id: spring, preconditions: [{ source: armed, guard: bait > 0 }], effects: [{ target: sprung }] }]",
);

fn open(files: &[(&str, &str)]) -> (Library, DocumentPosition) {
    let (name, offset) =
        files.iter().find_map(|(name, text)| Some((name, text.find("$0")?))).unwrap();
    let texts: Vec<_> = files.iter().map(|(_, text)| text.replace("$0", "")).collect();
    let library = library(&Vec::from_iter(
        files.iter().zip(&texts).map(|((name, _), text)| (*name, &**text)),
    ));
    let document = find(&library, name);
    (library, DocumentPosition { document, offset })
}

fn shown(Location { file, range }: &Location) -> String {
    let name = file.path.to_str().unwrap().trim_end_matches(".maps.yaml");
    format!("{name}:{} {}", file.position(range.start).line, &file.text[range.clone()])
}

fn renamed(files: &[(&str, &str)], new_name: &str) -> Result<Vec<(String, String)>, String> {
    let (library, at) = open(files);
    let edits = ide::rename(&library, at, new_name)?;
    let edited = files.iter().map(|(name, text)| {
        let mut text = text.replace("$0", "");
        let own = edits.iter().rev().filter(|(at, _)| at.file.path == crate::path(name));
        own.for_each(|(at, new)| text.replace_range(at.range.clone(), new));
        (name.to_string(), text)
    });
    Ok(edited.collect())
}

#[track_caller]
fn check_rename(files: &[(&str, &str)], new_name: &str, expected: Expect) {
    let texts = renamed(files, new_name)
        .unwrap()
        .into_iter()
        .map(|(name, text)| format!("--- {name}\n{text}\n"));
    expected.assert_eq(&String::from_iter(texts));
}

#[test]
fn completion_knows_what_belongs_at_the_cursor() {
    let arc = |keys: &str| {
        format!("verbs:\n  - id: go\n    preconditions:\n      - arc:\n          {keys}")
    };
    let cases = [
        (arc("source: $0"), "", "far-side|armed|sprung"),
        (arc("source: far-$0si\n          guard: [broken"), "far-si", "far-side|armed|sprung"),
        (arc("guard: bait-pack.$0 >"), "pack.", "pack.food|bait"),
        (arc("guard: \"(bait > 0 and $0\""), "", "pack.food|bait"),
        (arc("consume: { $0 }"), "", "pack.food|bait"),
        (arc("consume: { bait: 1, pa$0"), "pa", "pack.food|bait"),
        (arc("consume:\n            $0"), "", "pack.food|bait"),
        (arc("source: armed\n          $0"), "", "target: |guard: |min: |consume: |produce: "),
        (arc("source: armed\n          gu$0: 1"), "gu", "target|guard|min|consume|produce"),
        ("verbs:\n  - id: go\n    $0".into(), "", "preconditions: |effects: |description: "),
        ("verbs:\n  - id: $0".into(), "", "spring"),
        ("initial: [armed, $0]".into(), "", "far-side|armed|sprung"),
        (
            "  - maps:lo$0".into(),
            "maps:lo",
            "maps:basic-exchange@1.0|maps:locked-transition@1.0|maps:resource-acquire@1.0|trap@1.0|game:trap@1.0",
        ),
        ("  - pattern: trap@1\n    rename: { armed: a, $0 }".into(), "", "bait|sprung|spring"),
        ("  - pattern: trap@1\n    rename:\n      bait: $0".into(), "", "pack.food|bait"),
        ("description: some $0".into(), "", ""),
        ("# sta$0".into(), "", ""),
    ];
    for (rest, replaced, expected) in cases {
        let text =
            format!("states: [far-side]\nmarks: {{ pack.food: 1 }}\nimports:\n  - trap@1\n{rest}");
        let (library, at) = open(&[("score", &text), TRAP]);
        let found = ide::completions(&library, at);
        let texts = Vec::from_iter(found.items.iter().map(|it| &*it.text)).join("|");
        assert_eq!(
            (&library.file(at.document).text[found.range], &*texts),
            (replaced, expected),
            "{rest}"
        );
    }
}

#[test]
fn definitions_and_hovers() {
    let cases = [
        ("imports: [trap@1]\ninitial: ar$0med", "/trap:4 armed", "State armed"),
        (
            "imports: [trap@1]\ninitial: armed$0\nstates: [{ id: armed, visibility: dim }]",
            "/score:3 armed",
            "State armed|Visibility: dim",
        ),
        (
            "imports: [{ pattern: trap@1, rename: { armed: set } }]\ninitial: $0set",
            "/score:1 set",
            "State set",
        ),
        (
            "imports: [{ pattern: trap@1, rename: { $0bait: cheese } }]",
            "/trap:5 bait",
            "Mark bait|Starts at 1.",
        ),
        (
            "imports: [tr$0ap@1]",
            "/trap:1 trap",
            "trap@1|It bites.|States: `armed`, `sprung`|Marks: `bait`|Verbs: `spring`",
        ),
        ("score: trap.maps.yaml\nmarks: { bait$0: 3 }", "/trap:5 bait", "Mark bait|Starts at 1."),
        (
            "imports: [maps:locked-transition@1]\ninitial: $0door_open",
            "/bundled/maps/locked-transition:7 door_open",
            "State door_open|The way has been opened.",
        ),
    ];
    for (text, definition, hover) in cases {
        let (library, at) = open(&[("score", text), TRAP]);
        let found = ide::hover(&library, at).unwrap();
        assert_eq!(shown(&ide::definition(&library, at).unwrap()), definition);
        assert_eq!([vec![found.title], found.paragraphs].concat().join("|"), hover);
    }
}

#[test]
fn an_id_is_followed_through_imports_and_instances() {
    let files = [
        ("score", "imports: [trap@1]\nmarks: { $0bait: 2 }\nstates: [bait]"),
        ("level", "score: score.maps.yaml\nmarks: { bait: 0 }"),
        (
            "other",
            "imports: [{ pattern: trap@1, rename: { bait: cheese } }]\nmarks: { bait: 5, cheese: 1 }",
        ),
        ("stranger", "states: [a]\nmarks: { bait: 1 }"),
        TRAP,
    ];
    let (library, at) = open(&files);
    let found = Vec::from_iter(ide::references(&library, at).iter().map(|it| shown(&it.location)));
    assert_eq!(
        found,
        ["/level:2 bait", "/other:1 bait", "/score:2 bait", "/trap:5 bait", "/trap:6 bait"]
    );
    check_rename(
        &files,
        "lure",
        expect![[r#"
        --- score
        imports: [trap@1]
        marks: { lure: 2 }
        states: [bait]
        --- level
        score: score.maps.yaml
        marks: { lure: 0 }
        --- other
        imports: [{ pattern: trap@1, rename: { lure: cheese } }]
        marks: { bait: 5, cheese: 1 }
        --- stranger
        states: [a]
        marks: { bait: 1 }
        --- trap
        pattern: trap
        version: 1
        description: It bites.
        states: [armed, sprung]
        marks: { lure: 1 }
        verbs: [{ id: spring, preconditions: [{ source: armed, guard: lure > 0 }], effects: [{ target: sprung }] }]
    "#]],
    );
}

#[test]
fn an_id_from_someone_elses_pattern_is_renamed_in_the_import() {
    let files = [
        (
            "score",
            "imports:\n  - \"lib:trap@1\"  # plain\n  - pattern: lib:trap@1\n  - { pattern: lib:trap@1, rename: { bait: bait } }\n  - pattern: lib:trap@1\n    rename:\n      'bait': bait\ninitial: $0armed",
        ),
        ("lib/trap", TRAP.1),
    ];
    let [score, dependency] = &renamed(&files, "set").unwrap()[..] else { panic!() };
    assert_eq!(dependency.1, TRAP.1);
    expect![[r#"
        imports:
          - { pattern: lib:trap@1, rename: { armed: set } }  # plain
          - rename: { armed: set }
            pattern: lib:trap@1
          - { pattern: lib:trap@1, rename: { armed: set, bait: bait } }
          - pattern: lib:trap@1
            rename:
              armed: set
              'bait': bait
        initial: set"#]]
    .assert_eq(&score.1);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let user = ("user", "imports: [trap@1]\nstates: [calm]");
    let cases = [
        ("imports: [trap@1]\ninitial: $0armed", "sprung", "there is already a State `sprung`"),
        ("imports: [trap@1]\ninitial: $0armed", "calm", "one and the same in user.maps.yaml"),
        ("imports: [trap@1]\ninitial: $0armed", "null", "that would"),
        ("imports: [trap@1]\nmarks: { $0bait: 1 }", "fish-heads", "cannot name a Mark"),
        ("imports: [trap@1]\ninitial: $0armed\nverbs: [", "set", "score.maps.yaml has errors"),
        (
            "imports: [{ pattern: maps:basic-exchange@1, rename: { $0exchange: buy } }]",
            "x",
            "belongs to a bundled Pattern",
        ),
        ("$0states: [a]", "x", "only a State, a Mark or a Verb"),
    ];
    for (text, new_name, reason) in cases {
        let refusal = renamed(&[("score", text), TRAP, user], new_name).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn every_id_of_the_dungeon_can_be_renamed_and_plays_the_same() {
    let before = analyze(&crate::net(DUNGEON), 999).to_string();
    for id in [
        "camp",
        "vault",
        "health",
        "inventory.gold",
        "inventory.keys",
        "stock.keys",
        "unlock",
        "fight",
    ] {
        let at = DUNGEON.rfind(&format!(" {id}")).unwrap() + 1;
        let (_, text) =
            &renamed(&[("score", &format!("{}$0{}", &DUNGEON[..at], &DUNGEON[at..]))], "fresh")
                .unwrap()[0];
        assert!(text.contains("fresh"));
        assert_eq!(
            analyze(&crate::net(text), 999).to_string(),
            before.replace(id, "fresh"),
            "{id}"
        );
    }
}

#[test]
fn nothing_panics_on_a_mangled_score() {
    let pieces = [
        "",
        "\n",
        " ",
        ":",
        "- ",
        "{",
        "]",
        "\"",
        "&a ",
        "*a",
        "<<: ",
        "é🎲",
        "\r",
        "\t",
        "|\n",
        "#",
        "!",
        "? ",
        "---\n",
        "\"\\x41é\"",
        "\0",
        "%",
    ];
    for seed in 0..120 {
        let (mut random, mut text) = (fastrand::Rng::with_seed(seed), DUNGEON.to_owned());
        let mut offset = 0;
        for _ in 0..random.usize(1..4) {
            offset = text.floor_char_boundary(random.usize(..text.len()));
            text.replace_range(
                offset..text.floor_char_boundary(offset + random.usize(..12)),
                pieces[random.usize(..pieces.len())],
            );
        }
        let library = library(&[("score", &text)]);
        let at = DocumentPosition { document: find(&library, "score"), offset };
        let found = library.diagnostics(at.document);
        found.iter().for_each(|it| {
            assert!(
                text.get(it.location.range.clone()).is_some()
                    && !it.render("".as_ref(), false).is_empty()
            )
        });
        assert_eq!(
            library.net(at.document, None).is_err(),
            found.iter().any(|it| it.is_error()),
            "seed {seed}"
        );
        assert!(text.get(ide::completions(&library, at).range).is_some());
        _ = (ide::hover(&library, at), ide::rename(&library, at, "fresh"));
    }
}
