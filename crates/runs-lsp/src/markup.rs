//! Renders comments and code as Markdown or as plain text.

use tower_lsp_server::ls_types::{Documentation, HoverContents, MarkupContent, MarkupKind};

use crate::client::Markup;

impl Markup {
    pub(crate) fn documentation(self, comment: Option<String>) -> Option<Documentation> {
        comment.map(|comment| match self {
            Markup::Plain => Documentation::String(comment),
            Markup::Markdown => Documentation::MarkupContent(self.content(escaped(&comment))),
        })
    }

    pub(crate) fn hover<'a>(
        self,
        code: Option<&str>,
        paragraphs: impl IntoIterator<Item = &'a str>,
    ) -> HoverContents {
        let paragraphs = paragraphs.into_iter();
        let blocks: Vec<_> = match self {
            Markup::Plain => {
                code.map(String::from).into_iter().chain(paragraphs.map(String::from)).collect()
            }
            Markup::Markdown => {
                code.map(fenced).into_iter().chain(paragraphs.map(escaped)).collect()
            }
        };
        HoverContents::Markup(self.content(blocks.join("\n\n")))
    }

    fn content(self, value: String) -> MarkupContent {
        let kind = match self {
            Markup::Plain => MarkupKind::PlainText,
            Markup::Markdown => MarkupKind::Markdown,
        };
        MarkupContent { kind, value }
    }
}

fn fenced(code: &str) -> String {
    // No string in the code can then close the block early.
    let longest_run = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}runs\n{code}\n{fence}")
}

/// An author's comment. It is untrusted, so it stays text, but for `code` in it.
fn escaped(comment: &str) -> String {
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
