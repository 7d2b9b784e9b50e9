//! Whole-file checks for syntax that is not RUNS 1.0: a later version, upstream's experimental
//! dialect, and other languages' comments.

use std::collections::HashSet;

use rowan::{TextRange, TextSize};

use crate::SyntaxKind::*;
use crate::layout::Layout;
use crate::lexer::{self, BOM, Token};
use crate::{ErrorCode, SyntaxError};

/// Checks the version in a first line such as `#! runs-prim 1.0`.
pub(crate) fn check_version(text: &str) -> Option<SyntaxError> {
    let first = lexer::tokens(text).find(|token| &text[token.range] != BOM)?;
    let line = text[first.range].trim_end();
    let range = TextRange::at(first.range.start(), TextSize::of(line));
    let mut words = line.strip_prefix("#!")?.split('#').next()?.split_whitespace();
    words.next().filter(|format| format.starts_with("runs"))?;
    let version = words.next()?;
    let parts: Result<Vec<u64>, _> = version.split('.').map(str::parse).collect();
    match parts.as_deref() {
        Ok([0, ..]) => None,
        Ok([1, minor @ ..]) if minor.iter().all(|&part| part == 0) => None,
        Ok(_) => Some(
            SyntaxError::new(range, format!("this file asks for version {version} of RUNS"))
                .code(ErrorCode::Unsupported)
                .help("this toolchain reads version 1.0"),
        ),
        Err(_) => Some(
            SyntaxError::new(range, "this line does not give a version number")
                .help("write `#! runs-prim 1.0`, or leave the line out"),
        ),
    }
}

/// Finds the first line that only upstream's later experiment would write.
pub(crate) fn check_experimental_dialect(
    text: &str,
    layout: &Layout,
    free_text_ranges: &FreeTextRanges,
) -> Option<SyntaxError> {
    let line = layout.lines.windows(2).find_map(|pair| {
        let (line, below) = (&pair[0], &pair[1]);
        let tokens = &layout.tokens[line.first..line.end];
        let word = |n: usize| tokens.get(n).map_or("", |token| &text[token.range]);
        let names = |n: usize| tokens.get(n).is_some_and(|token| token.kind == Ident);
        let is_later = match (word(0), word(1), word(2)) {
            ("machine" | "stream", _, "") => line.indent == 0 && names(1),
            ("game" | "interface" | "presentation", "record" | "stream", _) => names(2),
            ("places" | "transitions", "", _) => line.indent == 0 && below.indent > 0,
            ("in" | "out" | "emit", _, ":") | ("run", _, "" | "(") => names(1),
            ("set", ..) => names(1) && line.assigns,
            _ => false,
        };
        (is_later && !free_text_ranges.contains(tokens[0])).then_some(tokens)
    })?;
    let message = "this file is written in a later, experimental form of RUNS, which is not \
                   the language that this toolchain reads";
    let help = "that form has `set`, `machine`, `in` and `out` lines and `.net` files; RUNS 1.0 \
                lists `inputs:` and `outputs:`, assigns with `x = 1` and wires with `phases:`";
    let range = line[0].range.cover(line[line.len() - 1].range);
    Some(SyntaxError::new(range, message).code(ErrorCode::Unsupported).help(help))
}

/// Reports `//` and `;` comments, once for each block of them.
pub(crate) fn check_comments(
    text: &str,
    layout: &Layout,
    free_text_ranges: &FreeTextRanges,
    errors: &mut Vec<SyntaxError>,
) {
    let mut found = Vec::<SyntaxError>::new();
    let mut block_end: Option<(TextSize, &str)> = None;
    for &token in layout.trivia.iter().filter(|token| token.kind == Comment) {
        let comment = &text[token.range];
        let marker = if comment.starts_with(';') { ";" } else { "//" };
        if comment.starts_with('#') || free_text_ranges.contains(token) {
            continue;
        }
        let error = comment_error(token, comment, marker);
        let continues = block_end.is_some_and(|(end, last_marker)| {
            let between = &text[TextRange::new(end, token.range.start())];
            marker == last_marker && between.trim().is_empty()
        });
        match found.last_mut().and_then(|last| last.fix.as_mut()) {
            Some(fix) if continues => fix.edits.extend(error.fix.into_iter().flat_map(|f| f.edits)),
            _ => found.push(error),
        }
        block_end = Some((token.range.end(), marker));
    }
    // A line gets one error. `//` may have cut off its end, as in `(a // b)`, so it is to blame.
    // `;` comes after a mistake more often than it causes one, as in `for (i = 0; ...`.
    let line_of = |error: &SyntaxError| {
        let start = error.range.start();
        let line = layout
            .lines
            .partition_point(|line| line.indentation.start() <= start)
            .checked_sub(1)?;
        let last = layout.tokens[layout.lines[line].end - 1].range.end();
        let is_on_it =
            start <= last || text[TextRange::new(last, start)].bytes().all(|byte| byte == b' ');
        is_on_it.then_some(line)
    };
    let is_slashes = |error: &SyntaxError| text[error.range].starts_with('/');
    let cut_off: HashSet<_> =
        found.iter().filter(|it| is_slashes(it)).filter_map(line_of).collect();
    errors.retain(|error| {
        error.code != ErrorCode::Syntax
            || !line_of(error).is_some_and(|line| cut_off.contains(&line))
    });
    let broken: HashSet<_> = errors.iter().filter_map(line_of).collect();
    found.retain(|error| !line_of(error).is_some_and(|line| broken.contains(&line)));
    errors.append(&mut found);
}

/// The ranges of free text in a file, in order. Nothing in them is a mistake.
#[derive(Default)]
pub(crate) struct FreeTextRanges(pub Vec<TextRange>);

impl FreeTextRanges {
    fn contains(&self, token: Token) -> bool {
        let after = self.0.partition_point(|range| range.start() <= token.range.start());
        self.0[..after].last().is_some_and(|range| range.contains(token.range.start()))
    }
}

fn comment_error(token: Token, comment: &str, marker: &str) -> SyntaxError {
    let rest = comment.trim_start_matches(|c| marker.contains(c));
    let range = TextRange::at(token.range.start(), TextSize::of(comment) - TextSize::of(rest));
    let content = rest.split('#').next().unwrap_or_default().trim();
    if marker == ";" && content.is_empty() {
        SyntaxError::new(range, "a line needs no `;` at its end").remove()
    } else if marker == ";" && content.contains("= ") {
        SyntaxError::new(range, "`;` neither separates statements nor starts a comment")
            .help("give each statement a line of its own, and start a comment with `#`")
    } else if marker == "//"
        && content
            .split([' ', ')', ']', ':'])
            .next()
            .is_some_and(|word| word.parse::<u64>().is_ok())
    {
        SyntaxError::new(range, "RUNS has no `//`").help("`/` divides, and `#` starts a comment")
    } else {
        SyntaxError::new(range, format!("a comment starts with `#`, not `{marker}`"))
            .replace_with("#")
    }
}
