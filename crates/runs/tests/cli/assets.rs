//! Handles of images and samples, in everything that stores or shows state.

use std::fs;
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::build::{built, run_c_host, succeed};
use crate::support::Project;
use crate::support::dap::Dap;
use crate::support::lsp::{Lsp, uri};
use crate::support::page::Page;

/// The files of the sample game, less its manifest and its save.
pub(crate) const GALLERY: [&str; 7] = [
    "game.runs",
    "data/cast.json",
    "art/hero.png",
    "art/foe.png",
    "sound/c#4.wav",
    "sound/tune.ogg",
    "sound/cry.opus",
];

const HERO: &str = "gallery:art/hero.png";
const FOE: &str = "gallery:art/foe.png";

pub(crate) fn sample(path: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/formats/gallery");
    fs::read(folder.join(path)).unwrap()
}

/// The state after two ticks.
pub(crate) fn gallery_state() -> Json {
    json!({
        "blank": "",
        "music": "gallery:sound/tune.ogg",
        "notes": ["gallery:sound/c#4.wav", "gallery:sound/c#4.wav"],
        "actors": [{"look": HERO, "cry": null}, {"look": FOE, "cry": "gallery:sound/cry.opus"}],
        "flags": {"ours": HERO, "theirs": FOE},
        "heroes": 1,
    })
}

fn gallery() -> Project {
    let project = Project::new(&[]);
    for path in GALLERY.into_iter().chain(["runs.toml", "save-2.json"]) {
        project.write(path, sample(path));
    }
    project
}

#[test]
fn every_way_of_running_agrees_and_repainting_changes_no_hash() {
    let project = gallery();
    let run = |args: &[&str]| project.run(&[&["run"], args].concat()).json(0);
    let played = run(&["--ticks", "2", "--record", "played.jsonl"]);
    assert_eq!(played["state"], gallery_state());
    succeed(&mut project.command(&["build", "--out", "game"]));

    project.write("art/hero.png", sample("art/foe.png"));
    let loaded = run(&["--load", "save-2.json", "--ticks", "0"]);
    assert!(loaded["migration"].as_array().is_none_or(Vec::is_empty), "{loaded}");
    let others = [
        loaded,
        run(&["--ticks", "2", "--engine", "interp"]),
        run(&["--replay", "played.jsonl"]),
        succeed(built(&project, "game").args(["--ticks", "2"])).parse().unwrap(),
    ];
    for other in others {
        assert_eq!((&other["state"], &other["hash"]), (&played["state"], &played["hash"]));
    }
}

#[test]
fn logic_can_neither_read_a_handle_nor_make_one() {
    let project = gallery();
    for (source, complaint) in [
        ("const A = HERO as string", "`as string` gives the name of an enum's member"),
        ("const A: string = HERO", "this is `view:image`, but `string` is needed"),
        ("const A: view:image = \"art/hero.png\"", "name the file in a `source:` line"),
        ("const A = \"\" as view:image", "`view:image` is none of those"),
        ("const A = HERO == \"art/hero.png\"", "must have one type"),
        ("const A = HERO == NOTE", "must have one type"),
        ("const A = HERO < HERO", "only numbers have an order"),
        ("const A: view:sample\n  source: \"art/hero.png\"", "needs a `.wav`, `.ogg` or `.opus`"),
        ("const A: view:image\n  source: \"data/cast.json\"", "needs a `.png` file"),
        (
            "const A: string\n  source: \"art/hero.png\"",
            "can fill a `view:image`, but not `string`",
        ),
        ("type image\n", "a `type` needs a `width:`"),
    ] {
        project.write("more.runs", source);
        let outcome = project.run(&["check"]);
        let shown = outcome.stdout + &outcome.stderr;
        assert!(outcome.status == 1 && shown.contains(complaint), "{source}: {shown}");
    }
}

#[test]
fn a_running_game_goes_on_past_a_bad_save_of_an_asset() {
    let project = gallery();
    let mut game = project.start(&["run", "--stdio", "--watch"]);
    game.receive();
    let hero = sample("art/hero.png");
    let saves: [(&str, &[u8], &str); 3] = [
        (
            "art/hero.png",
            &hero[..60],
            "`art/hero.png` cannot be read: it is cut off after 60 bytes",
        ),
        ("art/foe.png", b"GIF89a", "`[1].look`: `art/foe.png` cannot be read"),
        ("data/cast.json", br#"[{"look": "new.png"}, {}]"#, "`data/new.png` cannot be read"),
    ];
    for (path, bytes, complaint) in saves {
        project.save(path, bytes);
        let failure = game.receive().to_string();
        assert!(failure.contains(complaint), "{failure}");
        game.ask("{}");
        assert_eq!(game.ask("{}")["state"]["flags"], gallery_state()["flags"]);
        project.save(if path.ends_with(".png") { path } else { "data/new.png" }, &hero);
        assert_eq!(game.receive()["event"], "reloaded");
    }
    project.save("art/hero.png", sample("art/foe.png"));
    assert_eq!(game.receive(), json!({"event": "reloaded", "migration": []}));

    project.edit("game.runs", "blank: view:image", "blank: view:sample");
    assert_eq!(game.receive()["migration"][0]["detail"], "from `view:image` to `view:sample`");
    assert_eq!(game.ask("{}")["state"]["heroes"], 3);
}

#[test]
fn a_c_host_finds_a_handle_among_the_strings() {
    let project = gallery();
    let host = r#"
        #include <stdio.h>
        #include "gallery.h"
        int main(void) {
            static gallery_scratch scratch;
            gallery_state state;
            gallery_init(&state, 0, &scratch);
            printf("[%s] %s", gallery_strings[state.blank], gallery_strings[state.flags[gallery_side_theirs]]);
        }
    "#;
    project.write("host.c", host);
    succeed(&mut project.command(&["build", "--emit", "lib", "--out", "gallery.a"]));
    assert_eq!(run_c_host(&project, "host.c", "gallery.a"), format!("[] {FOE}"));
}

#[test]
fn the_debugger_the_player_and_the_editor_show_handles() {
    let project = gallery();
    let (file, text) = (project.root.join("game.runs"), project.read("game.runs"));
    let mut dap = Dap::start(&project);
    dap.launch(json!({ "program": project.root, "ticks": 2 }));
    dap.set_breakpoints(&file, &[1 + text.lines().position(|it| it.contains("+= 1")).unwrap()]);
    dap.run();
    assert_eq!(dap.value("CAST[1].look"), format!("\"{FOE}\""));
    assert_eq!(dap.value("actors[0].look == HERO"), "true");

    let mut page = Page::paused(&project, &[]);
    page.command(json!({ "edit": { "path": "blank", "text": FOE } }));
    assert_eq!(page.value("blank"), FOE);

    let mut lsp = Lsp::start(&project);
    lsp.open(&uri(&file), &text);
    let mut hover = |column| lsp.at("hover", &uri(&file), 0, column)["contents"].to_string();
    assert!(hover(7).contains(&format!("const gallery:HERO: view:image = \\\"{HERO}")));
    assert!(hover(19).contains("A PNG file of the package"));
    project.save("art/hero.png", "");
    lsp.diagnostics(&uri(&file), &["bad-data"]);
}
