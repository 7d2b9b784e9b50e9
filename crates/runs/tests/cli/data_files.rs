//! Data files on disk and in the editor. `test-data/language/data_*.runs` has the rules of each format.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::lsp::{Lsp, edited, span, uri};

const GAME: &str = r##"enum tile
  empty
  solid

record card
  max_hp: int
  cost: int = 1

record tag
  first: int
    source_key: "from"
  last: int

const CARDS: card[]
  source: "cards.csv"

const COSTS: int[]
  source: "./cards.csv#Max HP"

const GROUND: tile[1][2]
  source: "maps/cave.tmx#ground"

const SKETCH: tile[1][1]
  source: "sketch.txt"
  legend:
    "#": solid

const TAGS: tag[]
  source: "tags.json#/tags"
"##;

const MAP: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
 <tileset firstgid="1" source="../cave.tsx"/>
 <layer id="1" name="ground" width="2" height="1">
  <data encoding="csv">
0,1
</data>
 </layer>
</map>
"#;

const TAGS: &str = r#"{"last": 0, "tags": [{"from": 1, "last": 2}]}"#;

fn project() -> Project {
    Project::new(&[
        ("runs.toml", "[package]\nprefix = \"game\"\n"),
        ("game.runs", GAME),
        ("cards.csv", "Max HP,Rank\r\n3,7\r\n"),
        ("maps/cave.tmx", MAP),
        ("cave.tsx", "<tileset name=\"cave\"><tile id=\"0\" type=\"Solid\"/></tileset>"),
        ("sketch.txt", "#\n"),
        ("tags.json", TAGS),
    ])
}

fn editing(project: &Project) -> (Lsp, String) {
    let (mut lsp, game) = (Lsp::start(project), uri(&project.root.join("game.runs")));
    lsp.open(&game, GAME);
    (lsp, game)
}

#[test]
fn check_shows_each_mistake_once_at_its_place() {
    let project = project();
    assert_eq!(project.run(&["check"]).status, 0);
    assert_eq!(project.run(&["fmt", "--check"]).status, 0);
    project.write("cards.csv", "Max HP,Cots\r\nthree,7\r\n");
    project.edit("maps/cave.tmx", "0,1", "0,2");
    project.write("sketch.txt", "x");
    let checked = project.run(&["check"]);
    assert_eq!(checked.status, 1);
    expect![[r#"
        warning[unknown-key]: `Cots` is ignored, so `cost` takes its default
          --> cards.csv:1:8
           |
         1 | Max HP,Cots
           |        ^^^^
           |
          ::: game.runs:15:11
           |
        15 |   source: "cards.csv"
           |           ----------- read here
           |
           = help: did you mean `cost`?

        error[bad-data]: `Max HP`: expected a number (`int`), found `three`
          --> cards.csv:2:1
           |
         2 | three,7
           | ^^^^^
           |
          ::: game.runs:15:11
           |
        15 |   source: "cards.csv"
           |           ----------- read here

        error[bad-data]: tile 2 has no class, so it is no member of `game:tile`, at x 1, y 0
          --> maps/cave.tmx:6:3
           |
         6 | 0,2
           |   ^
           |
          ::: game.runs:21:11
           |
        21 |   source: "maps/cave.tmx#ground"
           |           ---------------------- read here
           |
           = help: in Tiled, edit the tileset, select the tile and set its Class

        error[bad-data]: "x" is not in the legend
          --> sketch.txt:1:1
           |
         1 | x
           | ^
           |
          ::: game.runs:24:11
           |
        24 |   source: "sketch.txt"
           |           ------------ read here
           |
           = help: it has `#`

        Checked 1 file: 3 errors, 1 warning
    "#]]
    .assert_eq(&(checked.stdout + &checked.stderr));
}

#[test]
fn the_editor_shows_a_mistake_in_the_data_file_until_it_is_mended() {
    let project = project();
    project.write("cards.csv", "Rank,Max HP\né,three\n");
    let ((mut lsp, game), cards) = (editing(&project), uri(&project.root.join("cards.csv")));
    assert_eq!(lsp.diagnostics(&cards, &["bad-data"])[0]["range"], span(1, 2, 7));
    lsp.diagnostics(&game, &[]);
    lsp.open(&cards, "Rank,Max HP\né,3\n");
    lsp.diagnostics(&cards, &[]);
}

/// The lines that a rename adds to the source, and the JSON after it.
fn rename(project: &Project, old: &str, new: &str) -> Result<(Vec<String>, String), Value> {
    let ((mut lsp, game), tags) = (editing(project), uri(&project.root.join("tags.json")));
    lsp.open(&tags, &project.read("tags.json"));
    let line = GAME.lines().position(|line| line.trim_start().starts_with(old)).unwrap();
    let position = json!({ "line": line, "character": 2 });
    let params = json!({ "textDocument": { "uri": game }, "position": position, "newName": new });
    let changes = lsp.attempt("textDocument/rename", params)?["changes"].take();
    assert!(changes.as_object().unwrap().keys().all(|it| [&game, &tags].contains(&it)));
    let source = edited(GAME, &changes[&game]);
    let added = source.lines().filter(|line| GAME.lines().all(|it| it != *line));
    let json = changes.get(&tags).map_or(TAGS.to_owned(), |edits| edited(TAGS, edits));
    Ok((added.map(|line| line.trim().to_owned()).collect(), json))
}

#[test]
fn a_rename_keeps_what_is_read() {
    let project = project();
    for (old, new, added, json) in [
        ("max_hp", "health", &["health: int", "was: max_hp"][..], TAGS),
        ("solid", "rock", &["rock", "was: solid", "\"#\": rock"], TAGS),
        ("cost", "price", &["price: int = 1"], TAGS),
        ("first", "start", &["start: int"], TAGS),
        ("last", "end", &["end: int"], r#"{"last": 0, "tags": [{"from": 1, "end": 2}]}"#),
    ] {
        let renamed = rename(&project, old, new).unwrap();
        assert_eq!(renamed, (added.iter().map(|&it| it.into()).collect(), json.into()));
    }
    let refusal = rename(&project, "cost", "rank").unwrap_err()["message"].to_string();
    assert!(refusal.contains("`game:CARDS` at game.runs:14 would then give another"), "{refusal}");
    project.write("tags.json", &TAGS[..20]);
    assert_eq!(rename(&project, "last", "end").unwrap().0, ["end: int", "was: last"]);
}
