//! Columns in either encoding, and line ends of each kind.

use serde_json::{Value, json};

use super::{MANIFEST, editing};
use crate::support::Project;
use crate::support::lsp::{Lsp, span, uri};

const LINE: &str = "const SAME = \"é😀\u{2028}\" == NAME and \"𝄞\" != NAME # ñ😀";

/// Every range anywhere in an answer.
fn ranges(answer: &Value) -> Vec<&Value> {
    match answer {
        Value::Object(fields) if fields.contains_key("start") => vec![answer],
        Value::Object(fields) => fields.values().flat_map(ranges).collect(),
        Value::Array(elements) => elements.iter().flat_map(ranges).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_request_at_every_column_gives_right_ranges() {
    let text = format!("{LINE}\nconst NAME = \"\"\n");
    let project = Project::new(&[("main.runs", &text)]);
    let main = uri(&project.root.join("main.runs"));
    for (encoding, width) in
        [("utf-8", str::len as fn(&str) -> usize), ("utf-16", |text| text.encode_utf16().count())]
    {
        let mut lsp = Lsp::start_as(
            &project,
            json!({ "capabilities": { "general": { "positionEncodings": [encoding] } } }),
        );
        assert_eq!(lsp.capabilities["positionEncoding"], encoding);
        lsp.open(&main, &text);
        let names: Vec<_> = LINE.match_indices("NAME").map(|(at, _)| width(&LINE[..at])).collect();
        let boundaries: Vec<_> =
            (0..=LINE.len()).filter_map(|end| LINE.get(..end)).map(width).collect();
        let uses = json!([
            span(0, names[0], names[0] + 4),
            span(0, names[1], names[1] + 4),
            span(1, 6, 10)
        ]);

        for column in 0..width(LINE) + 3 {
            let position = json!({ "line": 0, "character": column });
            let params = json!({
                "textDocument": { "uri": main }, "position": position, "positions": [position], "newName": "N",
                "range": span(0, 0, column), "context": { "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false, "diagnostics": [] },
            });
            let name = names.iter().find(|&&start| (start..=start + 4).contains(&column));
            for method in [
                "hover",
                "definition",
                "typeDefinition",
                "implementation",
                "references",
                "documentHighlight",
                "completion",
                "signatureHelp",
                "prepareRename",
                "rename",
                "selectionRange",
                "prepareCallHierarchy",
                "inlayHint",
                "codeAction",
            ] {
                let answer = lsp.attempt(&format!("textDocument/{method}"), params.clone());
                let answer = answer.unwrap_or_else(|error| {
                    (assert_eq!(error["code"], -32803, "{method}"), Value::Null).1
                });
                let found = ranges(&answer);
                for end in found
                    .iter()
                    .flat_map(|range| [&range["start"], &range["end"]])
                    .filter(|end| end["line"] == 0)
                {
                    assert!(
                        boundaries.iter().any(|&at| end["character"] == at),
                        "{encoding} {method} {column}: {end}"
                    );
                }
                match (method, name) {
                    ("hover" | "prepareRename", Some(&start)) => {
                        assert_eq!(json!(found), json!([span(0, start, start + 4)]))
                    }
                    ("references" | "documentHighlight" | "rename", Some(_)) => {
                        assert_eq!(json!(found), uses)
                    }
                    _ => {}
                }
            }
        }
        let tokens = lsp.about("semanticTokens/full", &main, json!({}))["data"].take();
        assert_eq!(
            tokens.as_array().unwrap().chunks(5).nth(3).unwrap()[1..3],
            [json!(names[0] - 13), json!(4)]
        );

        lsp.change(
            &main,
            json!({ "range": span(0, names[1], names[1] + 1), "text": "😀\" == \"" }),
        );
        lsp.change(
            &main,
            json!({ "range": span(0, names[1], names[1] + width("😀\" == \"")), "text": "G" }),
        );
        assert_eq!(lsp.diagnostics(&main, &["unknown-name"])[0]["range"], uses[1]);
    }
}

#[test]
fn positions_past_the_end_clamp() {
    let (_project, mut lsp, main) = editing("const A = 1\r\nconst B = A\r\n");
    assert_eq!(lsp.at("definition", &main, 1, 999)[0]["range"], span(0, 6, 7));
    assert_eq!(lsp.at("hover", &main, 999, 999), Value::Null);
    lsp.change(&main, json!({ "range": span(0, 999, 1000), "text": " +" }));
    lsp.change(&main, json!({ "range": span(0, 999, 999), "text": " C" }));
    lsp.change(&main, json!({ "range": span(999, 0, 0), "text": "const D = E" }));
    let found = lsp.diagnostics(&main, &["unknown-name", "unknown-name"]);
    assert_eq!([&found[0]["range"], &found[1]["range"]], [&span(0, 14, 15), &span(2, 10, 11)]);
}

#[test]
fn formatting_keeps_line_ends_and_leaves_broken_text_alone() {
    let (_project, mut lsp, main) = editing("");
    let mut format = |text: &str| {
        lsp.change(&main, json!({ "text": text }));
        lsp.about("formatting", &main, json!({ "options": { "tabSize": 4, "insertSpaces": true } }))
    };
    assert_eq!(format("record a\r\n  x: int\r\n"), json!([]));
    let whole =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 2, "character": 0 } });
    assert_eq!(
        format("record a\r\n    x:int\r\n"),
        json!([{ "range": whole, "newText": "record a\r\n  x: int\r\n" }])
    );
    assert_eq!(format("record   a\n  x: int[\n"), Value::Null);
}

#[test]
fn no_edit_splits_a_crlf() {
    let text = "network n\r\n  state:\r\n    on: bool\r\n  phases:\r\n    - arcs:\r\n        - guard: on\r\n          skip: true\r\n";
    let (_project, mut lsp, main) = editing(text);
    let actions = lsp.about(
        "codeAction",
        &main,
        json!({ "range": span(4, 0, 0), "context": { "diagnostics": [] } }),
    );
    let added = "\r\n        - guard: not on\r\n          skip: true";
    assert_eq!(
        actions[0]["edit"]["changes"][&main],
        json!([{ "range": span(6, 20, 20), "newText": added }])
    );
}

#[test]
fn a_closed_file_is_counted_as_an_editor_would_show_it() {
    let project = Project::new(&[
        ("runs.toml", MANIFEST),
        ("a.runs", "\u{feff}const A = X\rconst B = Y\r\n"),
    ]);
    let found = Lsp::start(&project)
        .diagnostics(&uri(&project.root.join("a.runs")), &["unknown-name", "unknown-name"]);
    assert_eq!([&found[0]["range"], &found[1]["range"]], [&span(0, 10, 11), &span(1, 10, 11)]);
}
