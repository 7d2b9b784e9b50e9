//! Renaming every name in the examples, one after another.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::lsp::{Lsp, edited, path, span, uri};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
/// Each name gets this and a number of its own, so that no rename can make up for a mistake of another.
const MARK: &str = "_renamed";

/// Every file is open, so that nothing is written until the end.
struct Editor {
    lsp: Lsp,
    texts: BTreeMap<String, String>,
    /// All but those of names that are built in or bundled.
    refusals: BTreeSet<String>,
    renames: usize,
}

/// Checks that afterwards the packages pass their tests, and that the games play as they did, both
/// from the start and from an old save.
#[track_caller]
fn check(packages: &[&str], games: &[&str], refusals: Expect) {
    let project = Project::new(&[]);
    let mut texts = BTreeMap::new();
    packages.iter().for_each(|it| copy(&project, Path::new(it), &mut texts));
    let run = |args: &[&str]| {
        let outcome = project.run(&[args, &["--engine", "interp"]].concat());
        assert_eq!(outcome.status, 0, "{args:?}: {outcome:#?}");
        assert!(!outcome.stderr.contains("warning"), "{args:?}: {outcome:#?}");
        unmarked(&outcome.stdout)
    };
    let play = |game: &&str| {
        let [start, save] = [["--seed", "5"], ["--load", &format!("{game}.save")]]
            .map(|from| run(&[&["run", game, "--ticks", "20"], &from[..]].concat()));
        [start, save].map(|printed| {
            let result: Value = printed.parse().unwrap();
            ["state", "produces"].map(|key| result[key].clone())
        })
    };
    for game in games {
        run(&["run", game, "--ticks", "20", "--save", &format!("{game}.save")]);
    }
    let before: Vec<_> = games.iter().flat_map(play).collect();

    let mut editor =
        Editor { lsp: Lsp::start(&project), texts, refusals: BTreeSet::new(), renames: 0 };
    editor.texts.iter().for_each(|(uri, text)| editor.lsp.open(uri, text));
    let sources: Vec<_> = editor.texts.keys().filter(|it| it.ends_with(".runs")).cloned().collect();
    sources.iter().rev().for_each(|source| editor.rename_all_in(source));
    for (uri, text) in &editor.texts {
        fs::write(path(&json!(uri)), text).unwrap();
    }

    refusals.assert_eq(&editor.refusals.iter().map(|it| format!("{it}\n")).collect::<String>());
    assert!(editor.renames > 50 * packages.len(), "only {} names were renamed", editor.renames);
    let checked = project.run(&["check", "--deny-warnings"]);
    assert_eq!(checked.status, 0, "{checked:#?}");
    run(&["test"]);
    for (after, before) in games.iter().flat_map(play).zip(before) {
        assert_eq!(after, before);
    }
}

fn unmarked(text: &str) -> String {
    text.split(MARK).map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit())).collect()
}

fn copy(project: &Project, relative: &Path, texts: &mut BTreeMap<String, String>) {
    let original = Path::new(EXAMPLES).join(relative);
    if original.is_dir() {
        for entry in fs::read_dir(original).unwrap() {
            copy(project, &relative.join(entry.unwrap().file_name()), texts);
        }
    } else {
        let text = fs::read_to_string(original).unwrap();
        project.write(relative.to_str().unwrap(), &text);
        texts.insert(uri(&project.root.join(relative)), text);
    }
}

impl Editor {
    fn rename_all_in(&mut self, source: &str) {
        let (mut names, mut done) = (self.names_in(source), 0);
        while let Some((position, name)) = names.get(done).cloned() {
            done += 1;
            if !name.contains(MARK) && self.rename(source, position, &name) {
                names = self.names_in(source);
            }
        }
    }

    /// Says whether it was done.
    fn rename(&mut self, source: &str, position: Value, name: &str) -> bool {
        let (document, new) = (json!({ "uri": source }), format!("{name}{MARK}{}", self.renames));
        let params = json!({ "textDocument": document, "position": position, "newName": new });
        match self.lsp.attempt("textDocument/rename", params) {
            Ok(edit) => {
                for (uri, edits) in edit["changes"].as_object().unwrap() {
                    let text = self.texts.get_mut(uri).unwrap();
                    *text = edited(text, edits);
                    self.lsp.change(uri, json!({ "text": text }));
                }
                self.renames += 1;
                true
            }
            Err(refusal) => {
                let reason = refusal["message"].as_str().unwrap();
                let is_foreign = reason.ends_with("is bundled with the toolchain")
                    || reason.starts_with(&format!("`{name}` is built in"));
                self.refusals.extend((!is_foreign).then(|| unmarked(reason)));
                false
            }
        }
    }

    /// Whatever the server colours as a name, and where it starts.
    fn names_in(&mut self, source: &str) -> Vec<(Value, String)> {
        let data = self.lsp.about("semanticTokens/full", source, json!({}))["data"].take();
        let data: Vec<usize> = serde_json::from_value(data).unwrap();
        let legend = &self.lsp.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
        let lines: Vec<_> = self.texts[source].lines().collect();
        let (mut line, mut column, mut names) = (0, 0, Vec::new());
        for token in data.chunks(5) {
            column = token[1] + if token[0] == 0 { column } else { 0 };
            line += token[0];
            let others = ["namespace", "keyword", "number", "string", "comment"];
            if !others.contains(&legend[token[3]].as_str().unwrap()) {
                let name: String = lines[line].chars().skip(column).take(token[2]).collect();
                names.push((span(line, column, column)["start"].take(), name.replace('"', "")));
            }
        }
        names
    }
}

#[test]
fn in_pong() {
    check(
        &["pong"],
        &["pong"],
        expect![[r#"
            `seed` must keep its name, by which `pong:new_game` is given the game's seed
        "#]],
    );
}

#[test]
fn in_the_crypt() {
    check(
        &["crypt"],
        &["crypt"],
        expect![[r#"
        `seed` must keep its name, by which `crypt:new_game` is given the game's seed
    "#]],
    );
}

#[test]
fn in_the_duel_with_its_library_and_its_variant() {
    check(
        &["physics", "duel", "house-rules"],
        &["duel", "house-rules"],
        expect![[r#"
        `seed` must keep its name, by which `duel:new_game` is given the game's seed
    "#]],
    );
}
