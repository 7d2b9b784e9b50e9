//! Scores that are checked, analysed, simulated, drawn, scaffolded and edited.

mod analysis;
mod checking;
mod drawing;
mod editing;
mod limits;
mod patterns;
mod random;
mod scaffolding;
mod simulation;

use std::path::Path;

use runs_maps::{Document, DocumentId, Library, Net, PackageDocuments};
use runs_text::SourceFile;
use serde_json::Value as Json;

const DUNGEON: &str = include_str!("../../../../examples/dungeon/dungeon.maps.yaml");

/// Files under `lib/` are a dependency, which is seen as `lib` and calls itself `library`. The
/// others are the package `game`.
fn library(files: &[(&str, &str)]) -> Library {
    let documents = |is_dependency: bool| {
        let files = files.iter().filter(|(name, _)| name.starts_with("lib/") == is_dependency);
        files
            .map(|&(name, text)| {
                Document::new(SourceFile { path: path(name), text: text.into() }, path(name))
            })
            .collect()
    };
    let game = PackageDocuments {
        prefix: Some("game".into()),
        is_opened: true,
        documents: documents(false),
        dependencies: vec![("lib".into(), Some(1))],
    };
    let dependency = PackageDocuments {
        prefix: Some("library".into()),
        documents: documents(true),
        ..PackageDocuments::default()
    };
    Library::new(vec![game, dependency], Path::new("/bundled"))
}

fn path(name: &str) -> std::path::PathBuf {
    format!("/{}.maps.yaml", name.trim_end_matches(".maps.yaml")).into()
}

fn find(library: &Library, name: &str) -> DocumentId {
    library.find(&path(name)).unwrap()
}

/// The diagnostics are those that the lines mark with `#< code`, or `#< code: part of the message`.
#[track_caller]
fn check_files(files: &[(&str, &str)]) {
    let library = library(files);
    for (name, text) in files {
        let found = library.diagnostics(find(&library, name));
        let found: Vec<_> = found
            .iter()
            .map(|it| {
                let line = it.location.file.position(it.location.range.start).line;
                (
                    line,
                    format!("{}: {} | {}", it.code, it.message, it.help.as_deref().unwrap_or("")),
                )
            })
            .collect();
        let marked: Vec<_> = (1..)
            .zip(text.lines())
            .filter_map(|(line, it)| Some((line, it.split_once("#< ")?.1)))
            .collect();
        let agree = |((line, found), (marked_line, mark)): (&(u32, String), &(u32, &str))| {
            let (code, part) = mark.split_once(": ").unwrap_or((mark, ""));
            line == marked_line && found.starts_with(&format!("{code}: ")) && found.contains(part)
        };
        assert!(
            found.len() == marked.len() && found.iter().zip(&marked).all(agree),
            "{name}:\n{text}\n{found:#?}"
        );
    }
}

#[track_caller]
fn check(text: &str) {
    check_files(&[("score", text)]);
}

/// The net of the first file.
#[track_caller]
fn net_of(files: &[(&str, &str)]) -> Net {
    let library = library(files);
    let net = library.net(find(&library, files[0].0), None);
    let messages = |found: &[runs_analysis::Diagnostic]| {
        Vec::from_iter(found.iter().map(|it| it.render(Path::new("/"), false))).join("\n")
    };
    let net = net.unwrap_or_else(|found| panic!("{}", messages(&found)));
    assert_eq!(messages(net.warnings()), "");
    net
}

#[track_caller]
fn net(text: &str) -> Net {
    net_of(&[("score", text)])
}

#[track_caller]
fn analyze(net: &Net, limit: u32) -> Json {
    net.analyze(limit, |_| ()).unwrap().to_json()
}

/// A Score of the States `a` to `e`. Each Verb is `id: sources -> targets`, then any more keys of its
/// first precondition after `|`.
fn sketch(marks: &str, verbs: &[&str]) -> String {
    let verb = |verb: &&str| {
        let (id, rest) = verb.split_once(": ").unwrap();
        let (ends, more) = rest.split_once('|').unwrap_or((rest, ""));
        let (sources, targets) = ends.split_once("->").unwrap();
        let more = std::iter::once(more).chain(std::iter::repeat(""));
        let sources = sources
            .split_whitespace()
            .zip(more)
            .map(|(state, more)| format!("{{ source: {state}, {more} }}, "));
        let targets = targets.split_whitespace().map(|state| format!("{{ target: {state} }}, "));
        format!(
            "  - {{ id: {id}, preconditions: [{}], effects: [{}] }}\n",
            String::from_iter(sources),
            String::from_iter(targets)
        )
    };
    format!(
        "states: [a, b, c, d, e]\nmarks: {{ {marks} }}\nverbs:\n{}",
        String::from_iter(verbs.iter().map(verb))
    )
}
