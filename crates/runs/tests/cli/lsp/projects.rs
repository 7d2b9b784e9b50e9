//! Which files the server knows, under which names, and what it forgets.

use std::fs;

use serde_json::json;

use super::{MANIFEST, editing};
use crate::support::Project;
use crate::support::lsp::{Lsp, span, uri};

#[test]
fn closed_files_and_the_manifest_get_diagnostics() {
    let manifest = format!("{MANIFEST}verison = \"1.0.0\"\n");
    let project = Project::new(&[
        ("runs.toml", &manifest),
        ("a.runs", "const A = 1\n"),
        ("deep/b.runs", "const B = A\n"),
    ]);
    let [toml, a, b] =
        ["runs.toml", "a.runs", "deep/b.runs"].map(|name| uri(&project.root.join(name)));
    let mut lsp = Lsp::start(&project);
    assert_eq!(lsp.diagnostics(&toml, &["unknown-key"])[0]["range"], span(2, 0, 7));
    let actions = lsp.about(
        "codeAction",
        &toml,
        json!({ "range": span(2, 0, 0), "context": { "diagnostics": [] } }),
    );
    assert_eq!(actions[0]["edit"]["changes"][&toml][0]["newText"], "version");
    lsp.open(&toml, MANIFEST);
    lsp.diagnostics(&toml, &[]);

    lsp.open(&a, "const RENAMED = 1\n");
    lsp.diagnostics(&b, &["unknown-name"]);
    lsp.notify("textDocument/didClose", json!({ "textDocument": { "uri": a } }));
    lsp.diagnostics(&b, &[]);
}

#[test]
fn files_change_behind_the_editors_back() {
    let (project, mut lsp, main) = editing("const B = A\n");
    let [first, second] = ["new/first.runs", "new/second.runs"].map(|name| project.root.join(name));
    lsp.diagnostics(&main, &["unknown-name"]);
    project.write("new/first.runs", "const A = 1\nfield f: nothing\n");
    lsp.diagnostics(&main, &[]);
    lsp.diagnostics(&uri(&first), &["unknown-type"]);

    fs::rename(&first, &second).unwrap();
    lsp.diagnostics(&uri(&first), &[]);
    lsp.diagnostics(&uri(&second), &["unknown-type"]);
    assert_eq!(lsp.at("definition", &main, 0, 10)[0]["uri"], uri(&second));

    fs::remove_file(&second).unwrap();
    lsp.diagnostics(&uri(&second), &[]);
    lsp.diagnostics(&main, &["unknown-name"]);
    assert_eq!(lsp.request("workspace/symbol", json!({ "query": "game:A" })), json!([]));
}

#[test]
fn several_packages_share_a_window() {
    let project = Project::new(&[
        ("one/runs.toml", &format!("{MANIFEST}[dependencies]\nlib = {{ path = \"../lib\" }}\n")),
        ("one/a.runs", "const A = lib:X + B\n"),
        ("two/runs.toml", MANIFEST),
        ("two/b.runs", "const B = A\n"),
        ("lib/runs.toml", "[package]\nprefix = \"common\"\n"),
        ("lib/x.runs", "const X = 1\n"),
    ]);
    let [one, two, a, b, x] = ["one", "two", "one/a.runs", "two/b.runs", "lib/x.runs"]
        .map(|name| uri(&project.root.join(name)));
    let [one, two] = [one, two].map(|uri| json!({ "uri": uri, "name": "" }));
    let mut lsp = Lsp::start_as(&project, json!({ "workspaceFolders": [one], "capabilities": {} }));
    assert_eq!(lsp.diagnostics(&a, &["unknown-name"])[0]["range"], span(0, 18, 19));
    assert_eq!(lsp.at("definition", &a, 0, 14)[0]["uri"], x);

    lsp.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": [two], "removed": [one] } }),
    );
    lsp.diagnostics(&b, &["unknown-name"]);
    lsp.diagnostics(&a, &[]);
}

#[test]
fn no_root_a_lone_file_and_an_untitled_buffer() {
    let project = Project::new(&[("lone.runs", ""), ("neighbour.runs", "const B = 1\n")]);
    let mut lsp = Lsp::start_as(&project, json!({ "rootUri": null, "capabilities": {} }));
    for document in [
        uri(&project.root.join("lone.runs")),
        uri(&project.root.join("unsaved.runs")),
        "untitled:Untitled-1".into(),
    ] {
        lsp.open(&document, "const t:A = 1\nconst C = t:A + B\n");
        lsp.diagnostics(&document, &["unknown-name"]);
        assert_eq!(
            lsp.at("definition", &document, 1, 12),
            json!([{ "uri": document, "range": span(0, 6, 9) }])
        );
        lsp.notify("textDocument/didClose", json!({ "textDocument": { "uri": document } }));
        lsp.diagnostics(&document, &[]);
    }
}

#[test]
fn two_spellings_of_a_uri_are_one_file() {
    let project = Project::new(&[("runs.toml", MANIFEST), ("a,b/main.runs", "const A = 1\n")]);
    let plain = uri(&project.root.join("a,b/main.runs")).replace("%2C", ",");
    let mut lsp = Lsp::start(&project);
    let escaped = plain.replace(',', "%2c").replace("main", "m%61in");
    lsp.open(&escaped, "const A = 1\nconst B = A + C\n");
    // Were they two files, `A` would be declared twice.
    lsp.diagnostics(&escaped, &["unknown-name"]);
    assert_eq!(lsp.at("definition", &plain, 1, 10)[0]["uri"], escaped);
}

#[cfg(unix)]
#[test]
fn answers_under_a_symlinked_root_use_the_clients_spelling() {
    let project = Project::new(&[
        ("real/runs.toml", MANIFEST),
        ("real/a.runs", "const A = X\n"),
        ("real/b.runs", ""),
    ]);
    let link = project.root.join("link");
    std::os::unix::fs::symlink(project.root.join("real"), &link).unwrap();
    let mut lsp = Lsp::start_as(&project, json!({ "rootUri": uri(&link), "capabilities": {} }));
    let [a, b] = ["a.runs", "b.runs"].map(|name| uri(&link.join(name)));
    lsp.diagnostics(&a, &["unknown-name"]);
    lsp.open(&b, "const B = A\n");
    assert_eq!(lsp.at("definition", &b, 0, 10)[0]["uri"], a);
    project.save("real/a.runs", "const A = 1\n");
    lsp.diagnostics(&a, &[]);
}
