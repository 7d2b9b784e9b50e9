//! Rename: what changes together, `was:` annotations, and conflicts.

use std::sync::Arc;

use expect_test::{Expect, expect};
use runs_analysis::{file_items, semantic_info_of};
use runs_ide::{FilePosition, NonSourceFiles, RenameResult, rename};
use runs_text::SourceFile;
use salsa::Setter;

use crate::{Fixture, SHIPS, in_arcs, in_body, in_phases, shown};

pub(crate) fn attempt(fixture: &Fixture, position: FilePosition, new: &str) -> RenameResult {
    let packages = fixture.packages.map(|package| NonSourceFiles {
        package,
        folder: "".into(),
        manifest: None,
        tests: Vec::new(),
    });
    rename(&fixture.db, &packages, position, new)
}

#[track_caller]
fn check(source: &str, new: &str, expected: Expect) {
    let mut fixture = Fixture::new(source);
    assert_eq!(fixture.errors(), [""; 0]);
    let outcome = attempt(&fixture, fixture.position, new).map(|edits| fixture.apply(&edits));
    expected.assert_eq(&outcome.unwrap_or_else(|reason| reason));
    assert_eq!(fixture.errors(), [""; 0]);
}

#[test]
fn locals_declarations_and_members() {
    check(
        &in_body(
            "if turn > 0:\n  let n$0 = 1\nelse:\n  let n = 2\nship.fuel = n as int32\nlet n = 3",
        ),
        "count",
        expect![[r#"
        main.runs|    let count = 1
        main.runs|    let count = 2
        main.runs|  ship.fuel = count as int32
    "#]],
    );
    check(
        &in_body("game:bu$0rn(ship, 1)\nburn(ship, 2)"),
        "spend",
        expect![[r#"
        main.runs|  game:spend(ship, 1)
        main.runs|  spend(ship, 2)
        ships.runs|processor spend
    "#]],
    );
    check(
        &in_body(
            "ship.mode = \"idle\"\nship.mode = game:id$0le\nship.mode = mode.idle\nlet _text = \"idle\"",
        ),
        "parked",
        expect![[r#"
        main.runs|  ship.mode = "parked"
        main.runs|  ship.mode = game:parked
        main.runs|  ship.mode = mode.parked
        ships.runs|  parked
    "#]],
    );
}

#[test]
fn a_field_takes_the_shapes_that_it_must_fit_with_it() {
    let rock = "record rock\n  velocity: vec2\n\n";
    check(
        &format!(
            "{rock}{}",
            in_body("phys:step(ship, turn)\nlet r = { velocity = ship.velo$0city }")
        ),
        "speed",
        expect![[r#"
        main.runs|  let r = { velocity = ship.speed }
        ships.runs|    speed: vec2
        physics.runs|  speed: vec2
        physics.runs|  body.position += body.speed * seconds
    "#]],
    );
    check(
        &in_body(
            "let start = { position = ship.position, velocity$0 = ship.position }\nlet _moved = phys:step(start, turn)",
        ),
        "speed",
        expect![[r#"
        main.runs|  let start = { position = ship.position, speed = ship.position }
        physics.runs|  speed: vec2
        physics.runs|  body.position += body.speed * seconds
    "#]],
    );
}

#[test]
fn a_port_takes_what_is_wired_to_it_by_name() {
    let count = "processor count\n  inputs:\n    ships: ship[]\n  outputs:\n    cost: int32\n  cost = len(ships) as int32\n\n";
    check(
        &format!("{count}{}", in_phases("- processor: count\n- processor: burn(ships[0], co$0st)")),
        "price",
        expect![[r#"
            main.runs|    price: int32
            main.runs|  price = len(ships) as int32
            main.runs|    price: int32
            main.runs|      was: cost
            main.runs|    - processor: burn(ships[0], price)
        "#]],
    );
    check(
        &format!("{count}{}", in_phases("- processor: count\n- processor: burn(shi$0ps[0], 1)")),
        "fleet",
        expect![[r#"
            main.runs|    fleet: ship[]
            main.runs|  cost = len(fleet) as int32
            main.runs|    fleet: ship[FLEET]
            main.runs|      was: ships
            main.runs|    - processor: burn(fleet[0], 1)
        "#]],
    );
    check(
        &in_body("if burn(ship, 1).stal$0led:\n  ship.fuel = 0"),
        "empty",
        expect![[r#"
        main.runs|  if burn(ship, 1).empty:
        ships.runs|    empty: bool
        ships.runs|  output empty = ship.fuel < 0
    "#]],
    );
}

/// Renames the first `old` of a source to `new`, for each pair in turn.
#[track_caller]
fn renamed(source: &str, manifest: &str, renames: &[[&str; 2]]) -> Result<String, String> {
    let mut fixture = Fixture::with_ships(source, "");
    let manifest = Arc::new(SourceFile { path: "runs.toml".into(), text: manifest.into() });
    let (package, folder) = (fixture.packages[0], "".into());
    let packages =
        [NonSourceFiles { package, folder, manifest: Some(manifest), tests: Vec::new() }];
    for [old, new] in renames {
        assert_eq!(fixture.errors(), [""; 0]);
        let position =
            FilePosition { offset: fixture.text().find(old).unwrap(), ..fixture.position };
        let edits = rename(&fixture.db, &packages, position, new)?;
        fixture.apply(&edits);
    }
    assert_eq!(fixture.errors(), [""; 0]);
    Ok(fixture.text().to_owned())
}

const FARM: &str = "\
enum crop
  rye # Hardy.
  oat
record plot
    grown: crop?
        default: oat
    wet: int[2] = [
      1, 2,
    ]
record barn
  plots: plot[2][3]
extend barn
  mice: int = 2
record scrap
  junk: int
network year
  requires:
    rain: bool
  produces:
    yard: barn
    sold: int
  state:
    yard: barn
  phases:
    - processor: sell
processor sell
  outputs:
    sold: int
  sold = 1
";

#[test]
fn whatever_the_game_holds_gets_its_former_name() {
    let renames = [
        ["rye", "spelt"],
        ["grown", "sown"],
        ["wet", "damp"],
        ["mice", "rats"],
        ["rain", "storm"],
        ["yard", "farm"],
        ["junk", "waste"],
        ["sold", "paid"],
        ["crop", "grain"],
    ];
    let outcome = renamed(FARM, "", &renames).unwrap();
    expect![[r#"
        enum grain
          spelt # Hardy.
            was: rye
          oat
        record plot
            sown: grain?
                default: oat
                was: grown
            damp: int[2] = [
              1, 2,
            ]
              was: wet
        record barn
          plots: plot[2][3]
        extend barn
          rats: int = 2
            was: mice
        record scrap
          waste: int
        network year
          requires:
            storm: bool
              was: rain
          produces:
            farm: barn
            paid: int
          state:
            farm: barn
              was: yard
          phases:
            - processor: sell
        processor sell
          outputs:
            paid: int
          paid = 1
    "#]]
    .assert_eq(&outcome);
    let with_crlf = renamed(&FARM.replace('\n', "\r\n"), "", &renames);
    assert_eq!(with_crlf, Ok(outcome.replace('\n', "\r\n")));
}

#[test]
fn former_names_add_up_and_a_name_that_comes_back_is_not_one() {
    let after = |renames: &[[&str; 2]]| {
        let source = "processor tick\n  outputs:\n    v0: int\n  inputs:\n    v0: int\n";
        let text = renamed(source, "[game]\ntick = 'tick'", renames).unwrap();
        text.split_once("inputs:").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(after(&[["v0", "v1"], ["v1", "v2"]]), "v2: int was: v1 was: v0");
    assert_eq!(after(&[["v0", "v1"], ["v1", "v0"]]), "v0: int was: v1");
    assert_eq!(after(&[["v0", "v1"], ["v1", "v0"], ["v0", "v1"]]), "v1: int was: v0");
}

#[test]
fn init_keeps_its_seed() {
    let source = "\
processor begin
  inputs:
    seed: int
  outputs:
    luck: int
  output luck = seed
network tick
  state:
    luck: int
    turn: int
";
    let attempt = |source: &str, names| renamed(source, "[game]\ninit = 'begin'", &[names]);
    expect!["`seed` must keep its name, by which `game:begin` is given the game's seed"]
        .assert_eq(&attempt(source, ["seed", "salt"]).unwrap_err());
    expect![
        "`turn` cannot become `seed`: that name is in use, so the game would be wired differently"
    ]
    .assert_eq(&attempt(source, ["turn", "seed"]).unwrap_err());
    let as_state = attempt(&source.replace("turn", "seed"), ["seed", "salt"]).unwrap();
    assert_eq!(
        as_state,
        source.replace("seed", "salt").replace("turn: int", "salt: int\n      was: seed")
    );
}

#[test]
fn reload_stays_wired_to_the_state_and_keeps_its_seed() {
    let source = "\
processor refresh(inout luck: int, seed: int)
  luck += seed
network tick
  state:
    luck: int
";
    let attempt = |names| renamed(source, "[game]\nreload = 'refresh'", &[names]);
    assert_eq!(attempt(["luck", "fate"]).unwrap().matches("fate").count(), 3);
    expect!["`seed` must keep its name, by which `game:refresh` is given the game's seed"]
        .assert_eq(&attempt(["seed", "salt"]).unwrap_err());
}

#[test]
fn refusals_say_why() {
    check(&in_body("let a$0 = 1"), "for", expect!["`for` is a reserved word"]);
    check(
        &in_body("let a$0 = 1"),
        "9 lives",
        expect!["`9 lives` is not a name, which has letters, digits and `_`, and no digit first"],
    );
    check(
        &in_body("let a = ab$0s(turn)"),
        "size",
        expect!["`abs` is built in, or is wired by name to something that is"],
    );
    check(
        &in_body("let a = ship.position.x$0"),
        "east",
        expect![
            "`x` must keep its name to match `x` of `runs:vec2`, which is bundled with the toolchain"
        ],
    );
    check(
        &format!(
            "record spot\n  x$0: float\n  y: float\n\n{}",
            in_body("let s: spot = ship.position")
        ),
        "east",
        expect![
            "`x` must keep its name to match `x` of `runs:vec2`, which is bundled with the toolchain"
        ],
    );
    check(
        &in_body("ship.fu$0el = 1"),
        "mode",
        expect!["`fuel` cannot become `mode`: `game:ship` already has `mode`, at ships.runs:12"],
    );
    check(
        &in_body("let a$0 = 1.0\nship.position.x = turn + a"),
        "turn",
        expect![
            "`a` cannot become `turn`: that name is in use, so `game:steer` at main.runs:1 would do something else"
        ],
    );
    check(
        &in_phases(
            "- processor: burn(ships[0], 1)\n- guard: stal$0led\n  processor: burn(ships[1], 1)",
        )
        .replace("cost: int32", "quit: bool"),
        "quit",
        expect![
            "`stalled` cannot become `quit`: that name is in use, so `game:tick` at main.runs:1 would do something else"
        ],
    );
}

#[test]
fn manifests_data_and_tests_follow() {
    let source = "const START: ship[]\n  source: \"start.json\"\n\nprocessor begin\n  outputs:\n    cost: int32\n  cost = 1\n\n".to_owned()
        + &in_phases("- processor: burn(ships[0], cost)");
    let file =
        |path: &str, text: &str| Arc::new(SourceFile { path: path.into(), text: text.into() });
    let mut shown_all = String::new();
    for (old, new) in [
        ("fuel:", "gas"),
        ("flying", "away"),
        ("burn", "spend"),
        ("begin", "start"),
        ("cost: int32\n  cost", "price"),
    ] {
        let [main, ships] =
            [&*source, SHIPS].map(|text| text.replacen(old, &format!("$0{old}"), 1));
        let Fixture { mut db, packages: [game, physics], position } =
            Fixture::with_ships(&main, &ships);
        game.set_data(&mut db).to([(
            "start.json".to_owned(),
            Ok(r#"[{"fuel": 1, "mode": "flying"}]"#.into()),
        )]
        .into());
        let tests = vec![
            file(
                "case.json",
                r#"{"processor": "game:burn", "cases": [{"inputs": {"ship": {"fuel": 2}, "cost": 1}}]}"#,
            ),
            file(
                "play.json",
                r#"{"ticks": 1, "expected_state": {"cost": 1, "ships": [{"mode": "flying"}]}}"#,
            ),
            file(
                "other.json",
                r#"{"entry": "begin", "ticks": 1, "expected_produces": {"cost": 1}}"#,
            ),
        ];
        let manifest = Some(file("runs.toml", "[game]\ninit = 'game:begin'\n"));
        let packages = [
            NonSourceFiles { package: game, folder: "".into(), manifest, tests },
            NonSourceFiles {
                package: physics,
                folder: "".into(),
                manifest: None,
                tests: Vec::new(),
            },
        ];
        let edits = rename(&db, &packages, position, new).unwrap();
        shown_all.extend(
            edits
                .iter()
                .map(|(place, _)| place)
                .filter(|place| place.file.path.extension().unwrap() != "runs")
                .map(shown),
        );
    }
    expect![[r#"
        case.json: {"processor": "game:burn", "cases": [{"inputs": {"ship": {"«fuel»": 2}, "cost": 1}}]}
        start.json: [{"«fuel»": 1, "mode": "flying"}]
        play.json: {"ticks": 1, "expected_state": {"cost": 1, "ships": [{"mode": "«flying»"}]}}
        start.json: [{"fuel": 1, "mode": "«flying»"}]
        case.json: {"processor": "game:«burn»", "cases": [{"inputs": {"ship": {"fuel": 2}, "cost": 1}}]}
        other.json: {"entry": "«begin»", "ticks": 1, "expected_produces": {"cost": 1}}
        runs.toml: init = 'game:«begin»'
        other.json: {"entry": "begin", "ticks": 1, "expected_produces": {"«cost»": 1}}
        play.json: {"ticks": 1, "expected_state": {"«cost»": 1, "ships": [{"mode": "flying"}]}}
    "#]].assert_eq(&shown_all);
}

#[test]
fn no_rename_of_any_name_leaves_a_clean_package_broken() {
    let body = "let fired = burn(ship, FLEET)\nif fired.stalled or ship.mode == \"wrecked\":\n  ship = fired.ship with { target = none }\nphys:step(ship, turn)";
    let source = in_body(body)
        + &in_arcs(
            "- guard: .mode == flying\n  processor: steer(., seconds)\n- processor: burn(., cost)",
        );
    let fixture = Fixture::new(&source);
    let mut renamed = 0;
    for (position, &file) in fixture.files().iter().enumerate() {
        let items = file_items(&fixture.db, file).iter();
        let sites = items.flat_map(|&item| {
            semantic_info_of(&fixture.db, item).occurrences.keys().map(move |&site| (item, site))
        });
        for (offset, new) in sites
            .map(|(item, site)| item.locate(&fixture.db, site).range.start)
            .zip(["fresh", "ship", "cost"].iter().cycle())
        {
            let mut copy = Fixture::new(&source);
            if let Ok(edits) =
                attempt(&copy, FilePosition { file: copy.files()[position], offset }, new)
            {
                copy.apply(&edits);
                assert_eq!(copy.errors(), [""; 0], "at {offset} to {new}");
                renamed += 1;
            }
        }
    }
    assert!(renamed > 40, "only {renamed} renames went through");
}
