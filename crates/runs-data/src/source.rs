//! What a `source:` names: a file, its format, and the part of it after `#`.

use crate::reader::File;
use crate::{json, ldtk, tiled};

const EXTENSIONS: [&str; 8] = ["json", "jsonc", "csv", "tsv", "txt", "tmx", "tmj", "ldtk"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    Sheet,
    TextGrid,
    Tiled,
    Ldtk,
}

pub(crate) struct Source<'a> {
    pub(crate) file: &'a str,
    /// What follows the `#`, if anything does.
    pub(crate) selector: &'a str,
    pub(crate) format: Format,
}

impl Source<'_> {
    pub(crate) fn parse(source: &str) -> Source<'_> {
        let file = file_of(source);
        let selector = source[file.len()..].strip_prefix('#');
        let is_pointer = selector.is_none_or(|it| it.starts_with('/'));
        let format = match &*extension(file) {
            "csv" | "tsv" => Format::Sheet,
            "tmx" => Format::Tiled,
            "tmj" if !is_pointer => Format::Tiled,
            "json" if !is_pointer && selector != Some("") => Format::Tiled,
            "ldtk" if !is_pointer => Format::Ldtk,
            _ => Format::Json,
        };
        Source { file, selector: selector.unwrap_or(""), format }
    }
}

/// A source without the `#` and what follows it. Any other `#` is part of the file's name.
pub fn file_of(source: &str) -> &str {
    let ends_file = |&at: &usize| {
        source[at..].starts_with("#/") && !extension(&source[..at]).is_empty()
            || EXTENSIONS.contains(&&*extension(&source[..at]))
    };
    source.match_indices('#').map(|(at, _)| at).find(ends_file).map_or(source, |at| &source[..at])
}

/// Whether a source is one that a `legend:` turns into a grid.
pub fn takes_legend(source: &str) -> bool {
    extension(source) == "txt"
}

/// The files that this one names and that reading it may need, as paths from the package's root.
/// They may name others in turn.
pub fn referenced_files(path: &str, text: &str) -> Vec<String> {
    let file = File { index: 0, path: path.into(), text: text.into() };
    let written = match &*extension(path) {
        "tmx" | "tmj" | "tx" | "tj" => tiled::references(&file),
        "json" if text.contains("\"firstgid\"") || text.contains("\"template\"") => {
            tiled::references(&file)
        }
        "ldtk" => json::parse(&file).map(|root| ldtk::references(&root)).unwrap_or_default(),
        _ => Vec::new(),
    };
    let mut paths: Vec<_> = written.iter().map(|it| resolve(path, it)).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// The path from the package's root of what the file at `from` calls `written`.
pub(crate) fn resolve(from: &str, written: &str) -> String {
    if written.starts_with('/') {
        return written.to_owned();
    }
    let folder = from.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut parts = Vec::new();
    for part in folder.split('/').chain(written.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// In lower case, or empty if there is none.
pub(crate) fn extension(path: &str) -> String {
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    name.rsplit_once('.').map_or(String::new(), |(_, it)| it.to_ascii_lowercase())
}
