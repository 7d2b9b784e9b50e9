//! Renames in files that the client does not share. `e2e/` has them in real editors.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::lsp::{Lsp, edited, path, span, uri};
use crate::support::{Project, wait_until};

const GAME: &str = "\
record side
  score: int
  human: bool

network tick
  requires:
    push: bool
  state:
    left: side
      source: \"left.dat\"
";
const TEST: &str = "tests/one.json";
const FILES: [(&str, &str); 4] = [
    ("game.runs", GAME),
    ("runs.toml", "[package]\nprefix = \"game\"\n\n[input]\npush = \"Space\"\n"),
    ("left.dat", "\u{feff}{\"score\": 3, \"human\": true}\r\n"),
    (
        TEST,
        r#"{"ticks": 1, "inputs": [{"push": true}], "expected_state": {"left": {"score": 3, "human": true}}}"#,
    ),
];

/// It shares only `game.runs`, and keeps a buffer of each file that it is told to edit.
struct Client {
    project: Project,
    lsp: Lsp,
    buffers: BTreeMap<String, String>,
}

impl Client {
    fn start(mut initialize: Value) -> Client {
        let project = Project::new(&FILES);
        initialize["rootUri"] = uri(&project.root).into();
        let mut lsp = Lsp::start_as(&project, initialize);
        lsp.open(&uri(&project.root.join("game.runs")), GAME);
        Client { project, lsp, buffers: [("game.runs".into(), GAME.into())].into() }
    }

    fn editor() -> Client {
        let capabilities = json!({ "workspace": { "applyEdit": true } });
        Client::start(json!({ "clientInfo": { "name": "ed" }, "capabilities": capabilities }))
    }

    fn uri(&self, name: &str) -> String {
        uri(&self.project.root.join(name))
    }

    /// Gives the edits by URI.
    fn ask(&mut self, old: &str, new: &str) -> Value {
        let mut lines = self.buffers["game.runs"].lines().enumerate();
        let (line, column) =
            lines.find_map(|(i, it)| Some((i, it.find(&format!(" {old}:"))? + 1))).unwrap();
        let document = json!({ "uri": self.uri("game.runs") });
        let position = &span(line, column, column)["start"];
        let params = json!({ "textDocument": document, "position": position, "newName": new });
        self.lsp.request("textDocument/rename", params)["changes"].take()
    }

    fn rename(&mut self, old: &str, new: &str) {
        for (uri, edits) in self.ask(old, new).as_object().unwrap() {
            let path = path(&json!(uri));
            let name = path.strip_prefix(&self.project.root).unwrap().to_str().unwrap();
            let on_disk = self.project.read(name).replace('\u{feff}', "");
            let buffer = self.buffers.entry(name.into()).or_insert(on_disk);
            *buffer = edited(buffer, edits);
        }
        self.type_source(&self.buffers["game.runs"].clone());
    }

    fn type_source(&mut self, text: &str) {
        self.buffers.insert("game.runs".into(), text.into());
        self.lsp.change(&self.uri("game.runs"), json!({ "text": text }));
    }

    fn save_all(&self) {
        self.buffers.iter().for_each(|(name, text)| self.project.save(name, text));
    }

    #[track_caller]
    fn await_on_disk(&self, name: &str, part: &str) {
        wait_until(&format!("{name} has {part}"), || self.project.read(name).contains(part));
    }

    /// Checks that the package passes, and that each other file has these renames and no other change.
    #[track_caller]
    fn quit_having(mut self, renames: &[[&str; 2]]) {
        self.lsp.request("shutdown", Value::Null);
        for (name, text) in &FILES[1..] {
            let expected =
                renames.iter().fold(text.to_string(), |it, [old, new]| it.replace(old, new));
            assert_eq!(self.project.read(name), expected);
        }
        let outcome = self.project.run(&["test"]);
        assert_eq!(outcome.status, 0, "{outcome:#?}");
    }
}

#[test]
fn they_change_when_the_source_is_saved_and_not_before() {
    let mut editor = Client::editor();
    let renames =
        [["score", "points_won"], ["human", "is_person"], ["push", "go"], ["points_won", "won"]];
    renames.iter().for_each(|[old, new]| editor.rename(old, new));
    editor.lsp.request("workspace/symbol", json!({ "query": "" }));
    assert_eq!(editor.buffers.len(), 1);
    FILES.iter().for_each(|(name, text)| assert_eq!(editor.project.read(name), *text));
    editor.save_all();
    editor.await_on_disk(TEST, "\"won\"");
    editor.rename("won", "total");
    editor.save_all();
    editor.quit_having(&[&renames[..], &[["won", "total"]]].concat());
}

#[test]
fn the_server_works_with_the_text_to_come() {
    let mut editor = Client::editor();
    editor.rename("score", "points");
    let reader = "record probe\n  points: int\nconst P: probe\n  source: \"left.dat\"\n";
    let source = &editor.buffers["game.runs"];
    editor.type_source(&format!("{source}{reader}const A = B\nconst C = 1 / P.points\n"));
    // With the data as it is on disk, there would be `constant-fault` too.
    editor.lsp.diagnostics(&editor.uri("game.runs"), &["unknown-name"]);
    editor.quit_having(&[]);
}

#[test]
fn a_rename_that_is_cancelled_or_undone_leaves_nothing() {
    let mut editor = Client::editor();
    editor.ask("score", "cancelled");
    editor.rename("human", "undone");
    editor.type_source(GAME);
    editor.rename("push", "saved_and_undone");
    editor.save_all();
    editor.await_on_disk("runs.toml", "saved_and_undone");
    editor.type_source(&format!("# cancelled, undone\n{GAME}"));
    editor.rename("score", "kept");
    editor.save_all();
    editor.quit_having(&[["score", "kept"]]);
}

#[test]
fn what_was_written_in_between_is_kept_and_renamed_too() {
    let mut editor = Client::editor();
    editor.rename("score", "points");
    editor.rename("left", "west");
    let test = r#"{"about": "score", "ticks": 0, "state": {"left": {"score": 1}}, "expected_state": {"left": {"score": 1}}}"#;
    editor.project.save(TEST, test);
    editor.save_all();
    editor.await_on_disk(TEST, "west");
    assert_eq!(editor.project.read(TEST), test.replace(r#"left": {"score"#, r#"west": {"points"#));
}

#[test]
fn a_swap_that_git_takes_back_is_not_taken_back_twice() {
    let mut editor = Client::editor();
    for [old, new] in [["score", "spare"], ["human", "score"], ["spare", "human"]] {
        editor.rename(old, new);
    }
    editor.save_all();
    editor.await_on_disk(TEST, r#"{"human": 3, "score": true}"#);
    editor.await_on_disk("left.dat", r#"{"human": 3, "score": true}"#);
    FILES.iter().rev().for_each(|(name, text)| editor.project.save(name, text));
    editor.quit_having(&[]);
}

#[test]
fn a_file_that_is_opened_meanwhile_gets_its_edit_in_the_editor() {
    let mut editor = Client::editor();
    editor.rename("push", "go");
    let (manifest, text) = (editor.uri("runs.toml"), FILES[1].1);
    editor.lsp.open(&manifest, text);
    let edits = editor.lsp.expect("workspace/applyEdit")["edit"]["changes"][&manifest].take();
    assert_eq!(edited(text, &edits), text.replace("push", "go"));
    editor.save_all();
    editor.lsp.request("shutdown", Value::Null);
    assert!(editor.project.read(TEST).contains("go"));
    assert_eq!(editor.project.read("runs.toml"), text);
}

#[test]
fn another_package_waits_too_since_the_editor_may_have_given_it_to_another_server() {
    let mut editor = Client::editor();
    editor.project.write("../lib/runs.toml", "[package]\nprefix = \"lib\"\n");
    editor.project.write("../lib/lib.runs", "record tally\n  score: int\n");
    editor.project.edit(
        "runs.toml",
        "[input]",
        "[dependencies]\nlib = { path = \"../lib\" }\n[input]",
    );
    editor.lsp.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    editor.type_source(&format!(
        "{GAME}    best: lib:tally = SIDE\nconst SIDE: side = {{ score = 1, human = true }}\n"
    ));
    editor.rename("score", "points");
    editor.project.edit("../lib/lib.runs", "record", "# Unsaved at the time.\nrecord");
    editor.save_all();
    editor.await_on_disk("../lib/lib.runs", "time.\nrecord tally\n  points: int\n    was: score\n");
}

#[test]
fn a_client_that_can_be_asked_to_share_json_edits_it_itself() {
    let capabilities = json!({
        "workspace": { "applyEdit": true },
        "textDocument": { "synchronization": { "dynamicRegistration": true } },
    });
    let mut editor =
        Client::start(json!({ "clientInfo": { "name": "ed" }, "capabilities": capabilities }));
    let registered = editor.lsp.expect("client/registerCapability")["registrations"].take();
    assert_eq!(registered[1]["method"], "textDocument/didChange");
    let unsaved = format!("\n  {}", FILES[3].1);
    editor.lsp.open(&editor.uri(TEST), &unsaved);
    let edits = editor.ask("score", "points")[editor.uri(TEST)].take();
    assert_eq!(edited(&unsaved, &edits), unsaved.replace("score", "points"));
}

#[test]
fn a_tool_is_given_every_edit_and_they_fit_whatever_it_did_with_the_last() {
    let mut tool = Client::start(json!({ "capabilities": {} }));
    tool.rename("score", "points_won");
    let before = tool.buffers["game.runs"].clone();
    tool.rename("left", "undone_in_the_source");
    tool.type_source(&before);
    tool.ask("human", "cancelled");
    tool.rename("human", "is_person");
    tool.buffers.get_mut("left.dat").unwrap().insert(0, '\u{feff}');
    tool.save_all();
    tool.quit_having(&[["score", "points_won"], ["human", "is_person"]]);
}
