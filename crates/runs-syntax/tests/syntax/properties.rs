//! What holds of every text, tried on arbitrary ones and on damaged copies of a valid one.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use runs_syntax::ast::{AstNode, Declaration, Documented, Expr};
use runs_syntax::{Parse, SyntaxKind};

use crate::{TOUR, apply, parse};

fn tour_tokens() -> Vec<String> {
    let elements = parse(TOUR).syntax().descendants_with_tokens();
    elements.filter_map(|element| Some(element.into_token()?.text().to_owned())).collect()
}

fn piece() -> impl Strategy<Value = String> {
    let odd = "\t|\n\t|\r|\r\n|\n  |\n    |\n- |;|//|&&|!|?|..|'|\"|\\|é|\u{feff}|%=|1.|while|return|mod|??|=>|case|lambda";
    let odd: Vec<_> = odd.split('|').map(str::to_owned).collect();
    prop_oneof![3 => prop::sample::select(tour_tokens()), 1 => prop::sample::select(odd)]
}

fn check(text: &str) {
    let parse = parse(text);
    for fix in parse.errors().iter().filter_map(|error| error.fix.as_ref()) {
        assert_ne!(apply(fix, text), text);
    }
    for node in parse.syntax().descendants().skip(1) {
        for edge in [node.first_token(), node.last_token()] {
            assert!(edge.is_some_and(|token| !token.kind().is_trivia()), "{node:?} in {text:?}");
        }
        let is_broken = matches!(node.kind(), SyntaxKind::Skipped | SyntaxKind::ErrorStmt)
            || matches!(Expr::cast(node.clone()), Some(Expr::Error(_)));
        assert!(!is_broken || !parse.errors().is_empty(), "{node:?} is unreported in {text:?}");
        Declaration::cast(node).map(|declaration| declaration.documentation());
    }
}

/// The kinds of everything but trivia, in order.
fn shape(parse: &Parse) -> Vec<SyntaxKind> {
    let kinds = parse.syntax().descendants_with_tokens().map(|element| element.kind());
    kinds.filter(|kind| !kind.is_trivia()).collect()
}

#[test]
fn how_a_file_is_saved_changes_nothing() {
    let clean = parse(TOUR);
    assert_eq!(clean.errors(), []);
    let widened = TOUR.lines().map(|line| {
        let indent = line.len() - line.trim_start().len();
        format!("{}{line}\n", " ".repeat(indent))
    });
    for text in [
        format!("\u{feff}{TOUR}"),
        TOUR.replace('\n', "\r\n"),
        TOUR.replace('\n', "\r"),
        TOUR.replace('\n', " \t\n"),
        TOUR.replace('\n', "\n\n\t\n# flush\n         # deep\n"),
        TOUR.trim_end().to_owned(),
        widened.collect(),
    ] {
        let parse = parse(&text);
        assert_eq!(parse.errors(), [], "{text}");
        assert_eq!(shape(&parse), shape(&clean), "{text}");
    }
}

#[test]
fn a_tab_on_any_line_is_one_error() {
    let is_indented_code = |line: &str| line.starts_with(' ') && !line.trim().starts_with("//");
    let lines: Vec<_> = TOUR.split_inclusive('\n').collect();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| is_indented_code(line)) {
        let code = line.trim_start_matches(' ');
        let tabs = "\t".repeat((line.len() - code.len()) / 2);
        let text = format!("{}{tabs}{code}{}", lines[..at].concat(), lines[at + 1..].concat());
        let parse = parse(&text);
        assert_eq!(parse.errors().len(), 1, "{line}");
        assert_eq!(shape(&parse), shape(&crate::parse(TOUR)), "{line}");
    }
}

#[test]
fn every_beginning_of_a_file_parses() {
    TOUR.char_indices().step_by(3).for_each(|(end, _)| check(&TOUR[..end]));
}

proptest! {
    #![proptest_config(Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text(chars in prop::collection::vec(any::<char>(), 0..60)) {
        check(&chars.into_iter().collect::<String>());
    }

    #[test]
    fn any_tokens(
        start in prop::sample::select(vec!["", "processor p\n ", "network n\n phases:\n ", "record r\n ", "processor p(", "enum e\n a(", "test \"t\"\n match x:\n  "]),
        pieces in prop::collection::vec(piece(), 0..40),
    ) {
        check(&format!("{start}{}", pieces.concat()));
        let text = pieces.concat();
        prop_assert!(runs_syntax::parse_expression(&text).syntax().text() == text.as_str());
    }

    #[test]
    fn damaged_files(edits in prop::collection::vec((any::<Index>(), 0..3usize, prop::option::of(piece())), 1..12)) {
        let mut tokens = tour_tokens();
        for (at, removed, added) in edits {
            let at = at.index(tokens.len() - removed);
            tokens.splice(at..at + removed, added);
        }
        check(&tokens.concat());
    }
}
