//! What the client supports, and conversions to its lines, columns and paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dap::requests::PathFormat;
use dap::types::Source;
use runs_debug::{Location, Sources};
use runs_text::{ColumnUnit, LineIndex};
use serde::Deserialize;

/// The arguments of `initialize` that matter to us.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Client {
    #[serde(rename = "clientID")]
    id: Option<String>,
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<PathFormat>,
    supports_invalidated_event: Option<bool>,
    supports_runs_events: Option<bool>,
    /// The older texts that it has been shown. Their references count from 1.
    #[serde(skip)]
    old_texts: Vec<Arc<str>>,
    /// The client's path for each file that it has named.
    #[serde(skip)]
    client_paths: HashMap<PathBuf, String>,
}

/// Where something starts, in the client's terms. An editor would select up to any end that it was
/// given, and the next key would then replace the statement.
pub(crate) struct ClientPosition {
    pub(crate) source: Source,
    pub(crate) line: i64,
    pub(crate) column: i64,
}

impl Client {
    pub(crate) fn uses_paths(&self) -> bool {
        matches!(self.path_format, None | Some(PathFormat::Path))
    }

    pub(crate) fn is_helix(&self) -> bool {
        self.id.as_deref() == Some("hx")
    }

    /// One of the client's lines, counted from 1.
    pub(crate) fn line_from_one(&self, line: i64) -> i64 {
        line.saturating_add(base_offset(self.lines_start_at1))
    }

    /// The inverse of [`Client::line_from_one`].
    pub(crate) fn client_line(&self, line: i64) -> i64 {
        line.saturating_sub(base_offset(self.lines_start_at1))
    }

    pub(crate) fn supports_invalidated(&self) -> bool {
        self.supports_invalidated_event == Some(true)
    }

    /// VS Code hands an event that it does not know to its extensions. Others log it as an error.
    pub(crate) fn supports_runs_events(&self) -> bool {
        self.supports_runs_events.unwrap_or(self.id.as_deref() == Some("vscode"))
    }

    /// The part of a line of some text that is before a column.
    pub(crate) fn before<'a>(&self, text: &'a str, line: Option<i64>, column: i64) -> &'a str {
        let line = line.map_or(0, |line| self.line_from_one(line).max(1) - 1) as usize;
        let column = column.saturating_add(base_offset(self.columns_start_at1)).max(1) - 1;
        let index = LineIndex::counting_bom(text.into());
        &text[index.line_range(line).start..index.offset(line, column as usize, ColumnUnit::Utf16)]
    }

    pub(crate) fn old_text(&self, reference: i64) -> Option<&str> {
        Some(self.old_texts.get(usize::try_from(reference).ok()?.checked_sub(1)?)?)
    }

    /// Code that runs may be older than its file. If its line is still there, that is shown, and
    /// otherwise the older text. Helix cannot ask for that, and gets the nearest line.
    pub(crate) fn position_of_running_code(
        &mut self,
        location: &Location,
        sources: &Sources,
    ) -> ClientPosition {
        match sources.map_to_current(location) {
            Ok(now) => return self.position(&now),
            Err(nearest) if self.is_helix() => return self.position(&nearest),
            Err(_) => {}
        }
        let text = &location.file.text;
        if !self.old_texts.contains(text) {
            self.old_texts.push(text.clone());
        }
        let mut converted = self.position(location);
        converted.source = Source {
            name: converted.source.name.map(|name| format!("older {name}")),
            source_reference: self
                .old_texts
                .iter()
                .position(|it| it == text)
                .map(|it| it as i32 + 1),
            ..Source::default()
        };
        converted
    }

    pub(crate) fn set_client_path(&mut self, own: &Path, client_path: &str) {
        self.client_paths.insert(own.to_owned(), client_path.to_owned());
    }

    pub(crate) fn position(&self, Location { file, range }: &Location) -> ClientPosition {
        let path = self.client_paths.get(&file.path).map_or(&*file.path, Path::new);
        let source = Source {
            name: path.file_name().map(|name| name.display().to_string()),
            path: Some(path.display().to_string()),
            ..Source::default()
        };
        let (line, column) = LineIndex::of(file).line_and_column(range.start, ColumnUnit::Utf16);
        let line = self.client_line(line as i64 + 1);
        let column = column as i64 + 1 - base_offset(self.columns_start_at1);
        ClientPosition { source, line, column }
    }
}

fn base_offset(starts_at_one: Option<bool>) -> i64 {
    i64::from(starts_at_one == Some(false))
}
