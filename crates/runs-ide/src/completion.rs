//! Code completion.
//!
//! [`context`] asks the analyzer what kind of name belongs at the cursor, and [`candidates`] lists
//! such names. [`keywords`] adds the keys and snippets that start a line. All are then filtered and
//! ranked by a subsequence match against what has been typed.

mod candidates;
mod context;
mod keywords;

use std::ops::Range;

use runs_analysis::{Db, File, ItemType, Package, is_prefix, item_type, lookup};
use runs_syntax::SyntaxKind;

use self::candidates::Candidates;
use crate::display::ShortSignature;
use crate::hover::documentation;
use crate::locate::{FilePosition, SemanticKind, is_name_char, token_before};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completions {
    /// What a completion replaces.
    pub range: Range<usize>,
    /// Best first.
    pub items: Vec<Completion>,
    /// Some were left out, so ask again when more has been typed.
    pub is_incomplete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: SemanticKind,
    /// A declaration's detail and documentation wait for [`describe_completion`].
    pub detail: Option<String>,
    pub documentation: Option<String>,
    /// With tab stops as `${1:text}`, and `$0` for where the cursor ends up. Later lines are
    /// indented from the first.
    pub snippet: String,
}

pub fn completions(db: &dyn Db, position: FilePosition) -> Completions {
    let text = &position.file.source(db).text;
    let range = word_at(db, position.file.package(db), text, position.offset);
    let typed = &text[range.start..position.offset];
    let takes_no_name = token_before(db, position).is_some_and(|token| match token.kind() {
        SyntaxKind::Comment => usize::from(token.text_range().start()) < position.offset,
        // A `:` asks for completions, and after a block's, Enter would take one.
        SyntaxKind::Colon if typed.is_empty() => token.parent().is_some_and(|header| {
            use SyntaxKind::{Branch, ForStmt, MatchArm, MatchStmt};
            matches!(header.kind(), Branch | ForStmt | MatchStmt | MatchArm)
        }),
        kind => kind == SyntaxKind::Text,
    });
    let mut candidates = Candidates::new(db, position, typed, text[range.end..].starts_with('('));
    if !takes_no_name && !typed.starts_with(|first: char| first.is_ascii_digit()) {
        let before = token_before(db, FilePosition { offset: range.start, ..position });
        let keywords = (before.and_then(keywords::in_signature))
            .unwrap_or_else(|| keywords::completions(text, range.start));
        candidates.items.extend(keywords.items);
        if keywords.may_be_code
            && let Some(context) = context::analyze(db, position.file, range.clone())
        {
            candidates.add(context);
        }
    }
    let Candidates { mut items, is_incomplete, .. } = candidates;
    items.retain(|item| match_quality(typed, &item.label).is_some());
    items.sort_by_key(|item| match_quality(typed, &item.label));
    Completions { range, items, is_incomplete }
}

/// The detail and the documentation of a declaration that was offered in a file. Few of the many
/// that are offered are ever looked at.
pub fn describe_completion(db: &dyn Db, file: File, label: &str) -> Option<Completion> {
    let item = lookup(db, file.package(db), label)?;
    let detail = match item_type(db, item) {
        ItemType::Code(signature) => {
            Some(ShortSignature::of(db, file.package(db), signature).on_one_line())
        }
        ItemType::Constant(constant) => {
            constant.typed.as_ref().map(|(ty, value)| value.display(ty))
        }
        _ => None,
    };
    let documentation = documentation(db, item, None);
    Some(Completion {
        detail,
        documentation,
        ..Completion::new(label, SemanticKind::Item(item.kind(db)))
    })
}

impl Completion {
    fn new(label: impl Into<String>, kind: SemanticKind) -> Completion {
        let label = label.into();
        Completion { snippet: label.clone(), label, kind, detail: None, documentation: None }
    }

    /// The snippet with its tab stops taken out, for an editor that has none.
    pub fn plain_text(&self) -> String {
        let mut parts = self.snippet.split('$');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            match part.split_once(':').filter(|_| part.starts_with('{')) {
                Some((_, rest)) => text + &rest.replacen('}', "", 1),
                None => text + &part[1..],
            }
        })
    }
}

/// How well a name matches what was typed, lower being better. `None` unless it has those letters
/// in that order, whatever their case.
pub(crate) fn match_quality(typed: &str, name: &str) -> Option<u8> {
    let mut letters = name.bytes();
    let has_letters =
        typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)));
    let bare = name.rsplit(':').next().unwrap_or(name);
    has_letters.then(|| match () {
        () if name == typed || bare == typed => 0,
        () if name.starts_with(typed) || bare.starts_with(typed) => 1,
        () if name.contains(typed) => 2,
        () => 3,
    })
}

/// The name around an offset, with its prefix. In `fuel:int`, what is before the colon is none.
fn word_at(db: &dyn Db, package: Package, text: &str, offset: usize) -> Range<usize> {
    let start_of = |end: usize| text[..end].trim_end_matches(is_name_char).len();
    let (start, end) =
        (start_of(offset), text.len() - text[offset..].trim_start_matches(is_name_char).len());
    if !text[..start].ends_with(':') {
        return start..end;
    }
    let with_colon = &text[start_of(start - 1)..start];
    let is_prefix = is_prefix(db, package, with_colon.trim_end_matches(':'));
    if is_prefix { start - with_colon.len()..end } else { start..end }
}
