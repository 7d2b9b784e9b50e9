//! Escapes, wraps and truncates source text for labels.

use std::iter::once;

const WIDTH: usize = 40;
const MAX_LINES: usize = 4;

/// Source on one line, without its comments, and with what cannot be shown spelt out.
pub(crate) fn quote(source: &str) -> String {
    let lines = source.split(['\r', '\n']).map(|line| without_comment(line).trim());
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    visible(&lines.join(" "))
}

/// Spells out the characters that XML forbids or that have no shape.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A few short lines.
pub(crate) fn wrap(text: &str) -> Vec<String> {
    let options =
        textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    clip(textwrap::wrap(text, options).into_iter().map(String::from).collect())
}

/// The first few lines, and `…` for any more.
pub(crate) fn clip(lines: Vec<String>) -> Vec<String> {
    if lines.len() <= MAX_LINES {
        return lines;
    }
    lines.into_iter().take(MAX_LINES - 1).chain(once("…".to_owned())).collect()
}

fn without_comment(line: &str) -> &str {
    let (mut in_string, mut is_escaped) = (false, false);
    for (at, character) in line.char_indices() {
        match character {
            '#' if !in_string => return &line[..at],
            '"' if !is_escaped => in_string = !in_string,
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    line
}
