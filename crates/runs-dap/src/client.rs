//! How the client counts lines and columns, and how it spells paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dap::requests::PathFormat;
use dap::types::Source;
use runs_debug::Location;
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
    /// What the client has called each file that it named.
    #[serde(skip)]
    spellings: HashMap<PathBuf, String>,
}

/// Where something starts, in the client's terms.
pub(crate) struct Spot {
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
        line.saturating_add(lag(self.lines_start_at1))
    }

    pub(crate) fn learn_spelling(&mut self, own: &Path, clients: &str) {
        self.spellings.insert(own.to_owned(), clients.to_owned());
    }

    pub(crate) fn spot(&self, Location { file, range }: &Location) -> Spot {
        let path = self.spellings.get(&file.path).map_or(&*file.path, Path::new);
        let source = Source {
            name: path.file_name().map(|name| name.display().to_string()),
            path: Some(path.display().to_string()),
            ..Source::default()
        };
        let position = file.position(range.start);
        // The protocol counts columns in UTF-16.
        let before = file.text[..range.start].chars().rev().take(position.column as usize - 1);
        let column = 1 + before.map(char::len_utf16).sum::<usize>() as i64;
        Spot {
            source,
            line: i64::from(position.line) - lag(self.lines_start_at1),
            column: column - lag(self.columns_start_at1),
        }
    }
}

fn lag(starts_at_one: Option<bool>) -> i64 {
    i64::from(starts_at_one == Some(false))
}
