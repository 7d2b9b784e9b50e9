//! Tests of the parser through its public interface.

mod docs;
mod edit;
mod fixup;
mod format;
mod limits;
mod properties;
mod snapshots;

use runs_syntax::{Fix, Parse};

/// A file that uses every construct.
const TOUR: &str = include_str!("tour.runs");

/// Parses `text`, and checks what must hold of any text at all.
fn parse(text: &str) -> Parse {
    let parse = runs_syntax::parse(text);
    assert!(parse.syntax().text() == text, "the tree does not print back as {text:?}");
    for error in parse.errors() {
        assert!(text.get(std::ops::Range::<usize>::from(error.range)).is_some(), "{error:?}");
    }
    parse
}

fn apply(fix: &Fix, text: &str) -> String {
    assert!(
        fix.edits.windows(2).all(|pair| pair[0].range.end() <= pair[1].range.start()),
        "{fix:?}"
    );
    let mut text = text.to_owned();
    for edit in fix.edits.iter().rev() {
        text.replace_range(std::ops::Range::<usize>::from(edit.range), &edit.new_text);
    }
    text
}
