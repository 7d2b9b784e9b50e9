//! A diagnostic as text for a terminal, and as JSON for a script.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use indexmap::IndexMap;
use runs_text::{LineColumn, LineIndex, SourceFile};
use rustc_hash::FxHashMap;

use super::{Diagnostic, Location, Severity};

/// A longer line is pointed to but not quoted, and marks that are further apart are quoted apart.
const MAX_BYTES_PASSED: usize = 16 << 10;

/// Shows many diagnostics, each in a time that does not grow with its file.
pub struct Printer<'a> {
    base: &'a Path,
    /// By the address of a text, which its index keeps alive.
    indices: FxHashMap<usize, LineIndex>,
}

struct Mark<'a> {
    kind: AnnotationKind,
    at: &'a Location,
    label: &'a str,
}

impl Diagnostic {
    /// As [`Printer::render`], for a diagnostic that is one of a few.
    pub fn render(&self, base: &Path, colour: bool) -> String {
        Printer::new(base).render(self, colour)
    }

    /// As [`Printer::to_json`], likewise.
    pub fn to_json(&self, base: &Path) -> serde_json::Value {
        Printer::new(base).to_json(self)
    }
}

impl<'a> Printer<'a> {
    /// Paths below `base` are shown relative to it.
    pub fn new(base: &'a Path) -> Printer<'a> {
        Printer { base, indices: FxHashMap::default() }
    }

    /// The message over its labelled source.
    pub fn render(&mut self, diagnostic: &Diagnostic, colour: bool) -> String {
        let Diagnostic { code, message, location, label, related, notes, help, .. } = diagnostic;
        let primary = Mark { kind: AnnotationKind::Primary, at: location, label };
        let related =
            related.iter().map(|(at, label)| Mark { kind: AnnotationKind::Context, at, label });
        let mut passages = IndexMap::<_, Vec<_>>::new();
        for mark in std::iter::once(primary).chain(related) {
            let Location { file, range } = mark.at;
            let distance = range.start.abs_diff(location.range.start) / MAX_BYTES_PASSED;
            passages.entry((&file.path, file.text.len(), distance)).or_default().push(mark);
        }
        let level = match code.severity() {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let group = level
            .primary_title(message.as_str())
            .id(code.name())
            .elements(passages.values().map(|marks| self.quote(marks)))
            .elements(notes.iter().map(|note| Level::NOTE.message(note.as_str())))
            .elements(help.iter().map(|help| Level::HELP.message(help.as_str())));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }

    /// The object that `runs check --format json` prints.
    pub fn to_json(&mut self, diagnostic: &Diagnostic) -> serde_json::Value {
        let Location { file, range } = &diagnostic.location;
        let [start, end] = [range.start, range.end].map(|at| self.index(file).position(at));
        serde_json::json!({
            "file": self.shown_path(file),
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
            "severity": diagnostic.code.severity().to_string(),
            "code": diagnostic.code.name(),
            "message": diagnostic.message,
            "notes": diagnostic.notes,
            "help": diagnostic.help,
        })
    }

    /// The lines from the first of some marks in one file to the last.
    fn quote<'m>(&mut self, marks: &[Mark<'m>]) -> Element<'m> {
        let Location { file, range } = marks[0].at;
        let (path, index) = (self.shown_path(file), self.index(file));
        let ends = marks.iter().flat_map(|mark| [mark.at.range.start, mark.at.range.end]);
        let lines = ends.map(|offset| index.line_at(offset));
        if lines.clone().any(|line| line.len() > MAX_BYTES_PASSED) {
            let LineColumn { line, column } = index.position(range.start);
            return Origin::path(path).line(line as usize).char_column(column as usize).into();
        }
        let quoted = lines.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0);
        let annotation = |&Mark { kind, at, label }: &Mark<'m>| {
            let [start, end] =
                [at.range.start, at.range.end].map(|at| at.saturating_sub(quoted.start));
            kind.span(start..end).label((!label.is_empty()).then_some(label))
        };
        // The renderer does not take CR alone for a line end.
        let text = &file.text[quoted.clone()];
        let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        let snippet = Snippet::source(text).line_start(index.position(quoted.start).line as usize);
        snippet.path(path).annotations(marks.iter().map(annotation)).into()
    }

    fn index(&mut self, file: &SourceFile) -> &LineIndex {
        self.indices.entry(file.text.as_ptr().addr()).or_insert_with(|| LineIndex::of(file))
    }

    fn shown_path(&self, file: &SourceFile) -> String {
        file.path.strip_prefix(self.base).unwrap_or(&file.path).display().to_string()
    }
}
