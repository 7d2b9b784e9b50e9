//! A diagnostic as text for a terminal, and as JSON for a script.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use indexmap::IndexMap;

use super::{Diagnostic, Location, Severity};

impl Diagnostic {
    /// The message over its labelled source. Paths below `base` are shown relative to it.
    pub fn render(&self, base: &Path, colour: bool) -> String {
        let primary = (AnnotationKind::Primary, &self.location, &self.label);
        let related = self.related.iter().map(|(at, label)| (AnnotationKind::Context, at, label));
        let mut by_file = IndexMap::<_, Vec<_>>::new();
        for (kind, at, label) in std::iter::once(primary).chain(related) {
            let label = (!label.is_empty()).then_some(label.as_str());
            let annotation = kind.span(at.range.clone()).label(label);
            by_file.entry((at.shown_path(base), &*at.file.text)).or_default().push(annotation);
        }
        let snippets = by_file
            .into_iter()
            .map(|((path, text), marks)| Snippet::source(text).path(path).annotations(marks));
        let level = match self.code.severity() {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let group = level
            .primary_title(self.message.as_str())
            .id(self.code.name())
            .elements(snippets)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note.as_str())))
            .elements(self.help.iter().map(|help| Level::HELP.message(help.as_str())));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }

    /// The object that `runs check --format json` prints.
    pub fn to_json(&self, base: &Path) -> serde_json::Value {
        let Location { file, range } = &self.location;
        let (start, end) = (file.position(range.start), file.position(range.end));
        serde_json::json!({
            "file": self.location.shown_path(base),
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
            "severity": self.code.severity().to_string(),
            "code": self.code.name(),
            "message": self.message,
            "notes": self.notes,
            "help": self.help,
        })
    }
}

impl Location {
    fn shown_path(&self, base: &Path) -> String {
        self.file.path.strip_prefix(base).unwrap_or(&self.file.path).display().to_string()
    }
}
