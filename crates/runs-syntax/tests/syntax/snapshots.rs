//! Runs the files in `cases/`. Each case is a source, a `---` line and the result, which
//! `UPDATE_EXPECT=1` rewrites. A `→` stands for a tab, and a source whose first line is indented
//! is the body of a Processor.

use std::fmt::Write;

use expect_test::{ExpectFile, expect_file};
use runs_syntax::{Parse, SyntaxKind, SyntaxNode};

use crate::{apply, parse};

#[test]
fn trees() {
    check(expect_file!["cases/trees.txt"], |text| {
        let parse = parse(text);
        assert_eq!(parse.errors(), [], "{text}");
        outline(&parse)
    });
}

#[test]
fn mistakes_in_bodies() {
    check(expect_file!["cases/bodies.txt"], one_mistake);
}

#[test]
fn mistakes_in_declarations() {
    check(expect_file!["cases/declarations.txt"], one_mistake);
}

#[test]
fn mistakes_in_wiring() {
    check(expect_file!["cases/wiring.txt"], one_mistake);
}

#[test]
fn what_survives_a_mistake() {
    check(expect_file!["cases/recovery.txt"], |text| one_mistake(text) + &outline(&parse(text)));
}

fn check(file: ExpectFile, result: impl Fn(&str) -> String) {
    let cases = file.data();
    let results = cases.split("===\n").map(|case| {
        let source = case.split("---\n").next().unwrap();
        let header = if source.starts_with(' ') { "processor p\n" } else { "" };
        let text = format!("{header}{}", source.replace('→', "\t"));
        format!("{source}---\n{}", result(&text))
    });
    file.assert_eq(&results.collect::<Vec<_>>().join("===\n"));
}

/// Describes the only error in `text`. Its fix, if it has one, must leave no error.
fn one_mistake(text: &str) -> String {
    let broken = parse(text);
    let [error] = broken.errors() else { panic!("{text}{:#?}", broken.errors()) };
    let line = text[..error.range.start().into()].split('\n').count() - 1;
    let shown = text.split('\n').nth(line).unwrap().trim();
    let mut out = format!("{} at {:?} in {shown:?}\n", error.code.as_str(), &text[error.range]);
    writeln!(out, "{}", error.message).unwrap();
    if let Some(help) = &error.help {
        writeln!(out, "help: {help}").unwrap();
    }
    if let Some(fix) = &error.fix {
        let fixed = apply(fix, text);
        assert_eq!(parse(&fixed).errors(), [], "{fixed}");
        let changed = fixed.lines().zip(text.lines()).filter(|(new, old)| new != old);
        writeln!(out, "fix: {} {:?}", fix.title, changed.map(|it| it.0).collect::<Vec<_>>())
            .unwrap();
    }
    out
}

/// The tree without trivia. A node that stands on one line of the source gets one line here.
fn outline(parse: &Parse) -> String {
    let mut out = String::new();
    for node in parse.syntax().children() {
        write_node(&node, 0, &mut out);
        out.push('\n');
    }
    out
}

fn write_node(node: &SyntaxNode, depth: usize, out: &mut String) {
    if matches!(node.kind(), SyntaxKind::Literal | SyntaxKind::NameExpr | SyntaxKind::NameRef) {
        return write!(out, "{node}").unwrap();
    }
    write!(out, "{:?}(", node.kind()).unwrap();
    let mut separator = String::new();
    for child in node.children_with_tokens() {
        if child.kind() == SyntaxKind::Newline {
            separator = format!("\n{}", "  ".repeat(depth + 1));
        } else if !child.kind().is_trivia() {
            out.push_str(&std::mem::replace(&mut separator, " ".to_owned()));
            match child.as_node() {
                Some(node) => write_node(node, depth + 1, out),
                None => write!(out, "{child}").unwrap(),
            }
        }
    }
    out.push(')');
}
