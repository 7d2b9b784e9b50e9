//! How an edit reaches the state: `game.reload`, and the offer of a changed default.

use serde_json::{Value as Json, json};

use crate::support::dap::Dap;
use crate::support::page::Page;
use crate::support::{Project, RunningCommand};

const RELOAD: &str = "reload = \"mine:refresh\"\n";

const SOURCE: &str = "\
const LEVEL: int[max: 8]
  source: \"level.json\"

processor begin() -> tiles: int[max: 8]
  return LEVEL

processor refresh(depth: int, seed: int) -> tiles: int[max: 8], floor: int
  tiles = LEVEL
  floor = LEVEL[depth] + seed

processor dig(inout gold: int, tiles: int[max: 8])
  gold += tiles[0]

network tick
  state:
    tiles: int[max: 8]
    depth: int = 1
    floor: int
    gold: int
    prices: int[2]
      source: \"prices.json\"
  phases:
    - processor: dig
";

fn mine() -> Project {
    let manifest = format!("[package]\nprefix = \"mine\"\n[game]\ninit = \"begin\"\n{RELOAD}");
    Project::new(&[
        ("runs.toml", &manifest),
        ("game.runs", SOURCE),
        ("level.json", "[1, 2]"),
        ("prices.json", "[5, 6]"),
    ])
}

fn watch(project: &Project, args: &[&str]) -> RunningCommand {
    let mut game = project.start(&[&["run", "--stdio", "--watch"], args].concat());
    game.receive();
    game
}

/// Each as its path and its kind.
fn changes(migration: &Json) -> Vec<String> {
    let summary = |it: &Json| ["path", "change"].map(|key| it[key].as_str().unwrap()).join(" ");
    migration.as_array().unwrap().iter().map(summary).collect()
}

#[test]
fn it_runs_after_each_reload_and_is_in_the_recording() {
    for engine in ["jit", "interp"] {
        let project = mine();
        let mut game = watch(&project, &["--seed", "100", "--record", "run", "--engine", engine]);
        assert_eq!(game.ask("{}")["state"]["floor"], 0);
        project.save("level.json", "[10, 20]");
        assert_eq!(changes(&game.receive()["migration"]), ["tiles updated", "floor updated"]);
        let last = game.ask("{}");
        assert_eq!([&last["state"]["gold"], &last["state"]["floor"]], [11, 120]);
        assert_eq!(game.finish(), 0);
        assert_eq!(project.run(&["run", "--replay", "run", "--since-reload"]).json(0), last);

        project.save("level.json", "[1, 2]");
        assert_eq!(project.run(&["run", "--replay", "run"]).json(0), last);
    }
}

#[test]
fn a_fault_in_it_fails_the_reload() {
    let project = mine();
    let mut game = watch(&project, &[]);
    game.ask("{}");
    let before = game.ask("{}")["state"].take();
    let changed = SOURCE.replace("    gold: int\n", "    gold: int8\n");
    project.save("game.runs", changed.replace("LEVEL[depth]", "LEVEL[depth + 1]"));
    let event = game.receive();
    assert_eq!([&event["event"], &event["fault"]["kind"]], ["reload_failed", "index-out-of-range"]);
    let diagnostic = &event["diagnostics"][0];
    assert_eq!((&diagnostic["code"], &diagnostic["line"]), (&json!("reload-fault"), &json!(9)));
    assert_eq!(game.ask("bad line")["state"], before);
    assert_eq!(game.ask("{}")["state"]["gold"], 3);

    project.save("game.runs", SOURCE);
    assert_eq!(changes(&game.receive()["migration"]), ["floor updated"]);
}

#[test]
fn a_variant_inherits_it_and_another_entry_does_not() {
    let project = mine();
    let manifest = "[package]\nprefix = \"deep\"\n[dependencies]\nmine = { path = \"..\" }\n[game]\nfrom = \"mine\"\n";
    project.write("deep/runs.toml", manifest);
    project.write("deep/notes.runs", "const UNUSED = 1\n");
    let mut games = [watch(&project, &["deep"]), watch(&project, &["--entry", "dig"])];
    project.save("level.json", "[7, 8]");
    assert_eq!(changes(&games[0].receive()["migration"]), ["tiles updated", "floor updated"]);
    assert_eq!(games[1].receive(), json!({"event": "reloaded", "migration": []}));
}

#[test]
fn check_finds_what_cannot_be_wired() {
    let cases = [
        ("runs.toml", "refresh", "refrsh", "runs.toml:5:10"),
        ("runs.toml", "refresh", "LEVEL", "which cannot be run"),
        ("game.runs", "    depth: int = 1\n", "", "`depth`"),
    ];
    for (path, old, new, expected) in cases {
        let project = mine();
        assert_eq!(project.run(&["check"]).status, 0);
        project.edit(path, old, new);
        let outcome = project.run(&["check"]);
        assert!(outcome.status == 1 && outcome.stdout.contains(expected), "{}", outcome.stdout);
    }
}

#[test]
fn what_has_not_reached_the_state_is_reported() {
    let project = mine();
    project.edit("runs.toml", RELOAD, "");
    let mut game = watch(&project, &[]);
    project.save("prices.json", "[7, 8]");
    let event = game.receive();
    assert_eq!(changes(&event["migration"]), ["prices default-changed"]);
    assert_eq!(event["init_changed"], Json::Null);

    let from_file = "int[2]\n      source: \"prices.json\"";
    project.edit("game.runs", from_file, "int[3] = [7, 8, 9]");
    assert_eq!(changes(&game.receive()["migration"]), ["prices resized"]);
    project.edit("game.runs", "int[3] = [7, 8, 9]", "int[4] = [0, 8, 9, 9]");
    assert_eq!(changes(&game.receive()["migration"]), ["prices resized", "prices default-changed"]);

    for (level, has_changed) in [("[3, 4]", json!(true)), ("[1, 2]", Json::Null)] {
        project.save("level.json", level);
        assert_eq!(game.receive()["init_changed"], has_changed);
    }
}

#[test]
fn the_page_offers_a_new_default_and_taking_it_is_an_edit() {
    let project = mine();
    let mut page = Page::paused(&project, &["--record", "run"]);
    let offered = |page: &Page| page.shown["notes"]["new_defaults"].clone();
    page.step(1);
    page.reload(|| project.save("prices.json", "[7, 8]"));
    page.reload(|| project.edit("game.runs", "network", "# A remark.\nnetwork"));
    assert_eq!((offered(&page), page.value("prices[0]")), (json!(["prices"]), "5".into()));

    page.step(2);
    page.command(json!({ "take_default": "prices" }));
    assert_eq!((offered(&page), page.value("prices[0]")), (json!([]), "7".into()));
    assert_eq!(page.shown["notes"]["marks"][2]["kind"], "edit");
    page.command(json!({ "seek": 2 }));
    assert_eq!(page.value("prices[0]"), "5");
    // Editing the past forgets that it was taken.
    page.command(json!({ "edit": { "path": "gold", "text": "0" } }));
    assert_eq!(offered(&page), json!(["prices"]));

    page.command(json!({ "decline_defaults": ["prices"] }));
    assert_eq!(offered(&page), json!([]));
    page.reload(|| project.save("prices.json", "[5, 6]"));
    assert_eq!(offered(&page), json!([]));
    page.reload(|| project.save("prices.json", "[9, 9]"));
    assert_eq!(offered(&page), json!(["prices"]));
    let refusal = page.attempt(json!({ "take_default": "prizes" })).unwrap();
    assert!(refusal.contains("the state has no `prizes`"), "{refusal}");

    page.command(json!({ "take_default": "prices" }));
    page.step(1);
    assert_eq!(page.process.interrupt(), 0);
    let replayed = project.run(&["run", "--replay", "run", "--since-reload"]).json(0);
    assert_eq!(replayed["state"]["prices"], json!([9, 9]));
}

#[test]
fn seeks_playing_on_and_reruns_pass_through_it() {
    let project = mine();
    let mut page = Page::paused(&project, &["--seed", "0"]);
    page.step(2);
    page.reload(|| project.save("level.json", "[10, 20]"));
    page.step(2);
    // The second reload takes the place of the first one's snapshot, so that one is replayed.
    page.reload(|| project.save("level.json", "[100, 200]"));
    for (tick, gold) in [(1, "1"), (3, "12"), (4, "22")] {
        page.command(json!({ "seek": tick }));
        assert_eq!(page.value("gold"), gold);
    }

    page.command(json!({ "replay": { "from": 0, "to": 2 } }));
    page.wait_until(|shown| shown["notes"]["replay"]["ready"] == true);
    let difference = json!({ "tick": 0, "path": "tiles[0]", "old": "1", "new": "100" });
    assert_eq!(page.shown["notes"]["replay"]["difference"], difference);
    page.command(json!("end_replay"));

    page.command(json!({ "seek": 1 }));
    page.command(json!({ "edit": { "path": "gold", "text": "0" } }));
    page.step(1);
    assert_eq!(page.value("gold"), "100");
}

#[test]
fn a_fault_refuses_a_save_but_is_skipped_in_the_past() {
    let project = mine();
    let mut page = Page::paused(&project, &[]);
    let set_depth = |text| json!({ "edit": { "path": "depth", "text": text } });
    page.command(set_depth("2"));
    page.step(1);
    project.save("level.json", "[10, 20]");
    page.wait_until(|shown| shown["notes"]["has_built"] == false);
    let problem = page.shown["notes"]["problems"][0].as_str().unwrap();
    assert!(problem.contains("reload-fault") && problem.contains("game.runs:9"), "{problem}");
    page.step(1);
    assert_eq!(page.value("gold"), "2");

    page.command(set_depth("0"));
    page.reload(|| project.save("level.json", "[30, 40]"));
    assert_eq!(page.shown["notes"]["problems"], json!([]));
    page.command(json!({ "seek": 1 }));
    page.command(set_depth("1"));
    assert_eq!(changes(&page.shown["notes"]["reload"]["changes"]), [" reload-skipped"]);
    assert_eq!(page.value("tiles[0]"), "1");
}

fn debug(project: &Project, line: usize) -> Dap {
    let mut dap = Dap::start(project);
    dap.launch(json!({ "program": project.root, "ticks": 5 }));
    dap.set_breakpoints(&project.root.join("game.runs"), &[line]);
    dap.run();
    dap.set_breakpoints(&project.root.join("game.runs"), &[]);
    dap
}

#[test]
fn the_debugger_runs_it_at_the_tick_that_is_shown() {
    let project = mine();
    let mut dap = debug(&project, 12);
    dap.command(":goto 3");
    dap.command(":goto 1");
    project.save("level.json", "[10, 20]");
    assert_eq!(
        changes(&dap.event("runs/reloaded")["migration"]),
        ["tiles updated", "floor updated"]
    );
    dap.stop();
    assert_eq!(dap.value("tiles[0]"), "10");
    assert!(dap.value(":why floor").ends_with("by a reload"));

    project.save("level.json", "[7]");
    let failed = dap.event("runs/reloaded");
    assert_eq!(failed["diagnostics"][0]["code"], "reload-fault");
    assert_eq!(dap.value("tiles[0]"), "10");
}

#[test]
fn it_cannot_keep_out_the_save_that_mends_init() {
    let project = mine();
    project.edit("game.runs", "  return LEVEL\n", "  return [LEVEL[len(LEVEL)]]\n");
    project.edit("game.runs", "LEVEL[depth]", "LEVEL[depth + 1]");
    let mut dap = debug(&project, 12);
    project.edit("game.runs", "[LEVEL[len(LEVEL)]]", "LEVEL");
    assert_eq!(dap.event("runs/reloaded")["ok"], true);
}
