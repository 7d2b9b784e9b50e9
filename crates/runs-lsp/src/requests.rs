//! Each request, as a function from its parameters to its answer.

mod editing;
mod navigating;
mod playing;
mod scores;
mod showing;

pub(crate) use editing::*;
pub(crate) use navigating::*;
pub(crate) use playing::*;
pub(crate) use showing::*;
use tower_lsp_server::ls_types::{Documentation, MarkupContent, MarkupKind};

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// An author's comment. A stranger may have written it, so it stays text, but for `code` in it.
fn prose(comment: &str) -> String {
    let is_balanced = comment.matches('`').count().is_multiple_of(2) && !comment.contains("``");
    let escape = |text: &str| {
        text.chars()
            .flat_map(|c| "\\`*_[]<>#&|~".contains(c).then_some('\\').into_iter().chain([c]))
            .collect()
    };
    let line = |line: &str| match is_balanced && line.matches('`').count().is_multiple_of(2) {
        true => line
            .split('`')
            .zip(0..)
            .map(|(part, i)| if i % 2 == 0 { escape(part) } else { format!("`{part}`") })
            .collect(),
        false => escape(line),
    };
    comment.lines().map(line).collect::<Vec<String>>().join("\n")
}

fn documentation(comment: Option<String>) -> Option<Documentation> {
    comment.map(|comment| Documentation::MarkupContent(markdown(prose(&comment))))
}
