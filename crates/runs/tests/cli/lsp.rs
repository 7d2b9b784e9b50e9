//! `runs lsp`, over stdio. What each feature answers is tested in `runs-ide`.

mod capabilities;
mod deferred_renames;
mod features;
mod positions;
mod projects;
mod renaming_everything;
mod run_and_debug;
mod scores;
mod tests_and_enums;

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::lsp::{Lsp, path, span, uri};

const MANIFEST: &str = "[package]\nprefix = \"game\"\n";

/// A package of one file, which is open.
fn editing(text: &str) -> (Project, Lsp, String) {
    let project = Project::new(&[("runs.toml", MANIFEST), ("main.runs", text)]);
    let (mut lsp, main) = (Lsp::start(&project), uri(&project.root.join("main.runs")));
    lsp.open(&main, text);
    (project, lsp, main)
}

#[test]
fn it_ends_on_exit_and_when_its_input_closes() {
    let project = Project::new(&[]);
    for (shuts_down, exits, status) in
        [(true, true, 0), (false, true, 1), (true, false, 0), (false, false, 1)]
    {
        let mut lsp = Lsp::start(&project);
        if shuts_down {
            assert_eq!(lsp.request("shutdown", Value::Null), Value::Null);
        }
        if exits {
            lsp.notify("exit", Value::Null)
        } else {
            lsp.close_input()
        }
        assert_eq!(lsp.exit_status(), status);
    }
}

#[test]
fn a_giant_message_is_refused_by_its_header() {
    let endless = "x".repeat(5000);
    for (header, reason) in [
        ("Content-Length: 67108865\r\n\r\n", "67108865 bytes is over the limit of 64 MiB"),
        (&endless, "header has no end"),
    ] {
        let project = Project::new(&[]);
        let mut command = project.command(&["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut input = server.stdin.take().unwrap();
        input.write_all(header.as_bytes()).unwrap();
        let ended = server.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&ended.stderr).contains(reason), "{ended:?}");
    }
}

#[test]
fn a_message_with_no_length_gets_a_parse_error() {
    let project = Project::new(&[]);
    let mut command = project.command(&["lsp"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    server.stdin.take().unwrap().write_all(b"Content-Type: json\r\n\r\n{}").unwrap();
    let ended = server.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stdout).contains("-32700"), "{ended:?}");
}

#[test]
fn a_bad_request_costs_only_itself() {
    let (_project, mut lsp, main) = editing("const A = 1\n");
    assert_eq!(lsp.attempt("runs/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(
        lsp.attempt("textDocument/hover", json!({ "position": 3 })).unwrap_err()["code"],
        -32602
    );
    assert_eq!(lsp.at("hover", "file:///nowhere/else.runs", 0, 0), Value::Null);
    assert_eq!(lsp.at("hover", &main, 0, 6)["range"], span(0, 6, 7));
}

#[test]
fn a_message_with_a_repeated_key_is_refused() {
    let (_project, mut lsp, main) = editing("const A = 1\n");
    let document = format!(r#""textDocument":{{"uri":"{main}","version":9}}"#);
    let change = format!(r#"{{{document},"contentChanges":[{{"text":"","text":"\n"}}]}}"#);
    let start = r#"{"rootUri":null,"rootUri":null,"capabilities":{}}"#;
    for (id, members, key) in [
        (json!(70), format!(r#""id":70,"method":"initialize","params":{start}"#), "rootUri"),
        (json!("x"), r#""id":"x","method":"exit","method":"shutdown""#.into(), "method"),
        (Value::Null, format!(r#""method":"textDocument/didChange","params":{change}"#), "text"),
    ] {
        lsp.send_text(&format!(r#"{{"jsonrpc":"2.0",{members}}}"#));
        let error = lsp.reply(id).unwrap_err();
        let expected = format!("the key {key:?} is repeated");
        assert!(error["message"].as_str().unwrap().starts_with(&expected), "{error}");
        assert_eq!(error["code"], -32600);
    }
    assert_eq!(lsp.at("hover", &main, 0, 6)["range"], span(0, 6, 7));
}

#[test]
fn empty_parameters_and_unknown_optional_requests_are_answered() {
    let (_project, mut lsp, _) = editing("");
    lsp.notify("$/nothing", json!({}));
    assert_eq!(lsp.attempt("$/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(lsp.request("shutdown", json!({})), Value::Null);
    lsp.notify("exit", json!({}));
    assert_eq!(lsp.exit_status(), 0);
}

#[cfg(unix)]
#[test]
fn a_uri_may_have_characters_that_should_have_been_encoded() {
    for folder in ["[jam] pong", "a|b^c{d}`é\"<e>\\", "100% #1?"] {
        let source = format!("{folder}/main.runs");
        let project = Project::new(&[(&format!("{folder}/runs.toml"), MANIFEST), (&source, "")]);
        let [root, main] =
            [folder, &source].map(|it| format!("file://{}/{it}", project.root.display()));
        let folders = json!([{ "uri": root, "name": folder }]);
        let start = json!({ "rootUri": root, "workspaceFolders": folders, "capabilities": {} });
        let mut lsp = Lsp::start_as(&project, start);
        lsp.open(&main, "const A = game:B\nconst B = 1\n");
        let found = lsp.at("definition", &main, 0, 15)[0].take();
        assert_eq!(
            (path(&found["uri"]), &found["range"]),
            (project.root.join(source), &span(1, 6, 7))
        );
        lsp.diagnostics(found["uri"].as_str().unwrap(), &[]);
    }
}

#[test]
fn a_request_sees_the_edits_before_it_and_none_after() {
    let (_project, mut lsp, main) = editing("const A = 0\n");
    let hover =
        json!({ "textDocument": { "uri": main }, "position": { "line": 0, "character": 6 } });
    for value in 1..=100 {
        lsp.change(&main, json!({ "text": format!("const A = {value}\n") }));
        let id = lsp.send_request("textDocument/hover", hover.clone());
        lsp.change(&main, json!({ "text": "const A = -1\n" }));
        match lsp.reply(id) {
            Ok(shown) => assert_eq!(
                shown["contents"]["value"],
                format!("```runs\nconst game:A: int = {value}\n```")
            ),
            Err(error) => assert_eq!(error["code"], -32801, "only a newer edit may cancel it"),
        }
    }
    assert!(lsp.request("textDocument/hover", hover).to_string().contains("= -1"));
}

#[test]
fn typing_on_does_not_cancel_a_completion() {
    let text =
        |typed: &str| format!("processor p\n  inputs:\n    at: vec2\n  let a = at.{typed}\n");
    let (_project, mut lsp, main) = editing(&text(""));
    let at = json!({ "textDocument": { "uri": main }, "position": { "line": 3, "character": 13 } });
    for _ in 0..20 {
        lsp.change(&main, json!({ "text": text("") }));
        let id = lsp.send_request("textDocument/completion", at.clone());
        lsp.change(&main, json!({ "text": text("y") }));
        assert_eq!(lsp.reply(id).unwrap()["items"][0]["label"], "x");
    }
}
