//! Detects from a file's text whether a rename has been applied to it.
//!
//! An editor does not say whether it applied a rename, or whether the user undid it. So the text is
//! aligned with the texts from before and after by a patience diff of their words, to see which
//! name the renamed places have.

use std::path::Path;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp};

use super::RecordedRename;
use super::recorded::WorkspaceVersion;
use crate::locate::is_name_char;

/// For each rename, oldest first: whether the file in which it was asked for now has the new name
/// or the old one. `None` where it has neither, or `read` gives no text.
pub fn detect_renames(
    renames: &[&RecordedRename],
    read: impl Fn(&Path) -> Option<String>,
) -> Vec<Option<bool>> {
    let mut texts = FxHashMap::default();
    for origin in renames.iter().map(|rename| rename.origin()) {
        texts.entry(origin).or_insert_with(|| read(origin).unwrap_or_default());
    }
    let mut files: FxHashMap<_, _> =
        texts.iter().map(|(path, text)| (*path, words(text).0)).collect();
    let mut results = Vec::new();
    for rename in renames.iter().rev() {
        let path = rename.origin();
        let (old_places, new_places) = rename.places(path);
        let old = surviving_words(&rename.before, path, &old_places, &files[path]).len();
        let new = surviving_words(&rename.after, path, &new_places, &files[path]).len();
        results.push((old != new).then_some(new > old));
        // The renames before it are judged as if it had not been made.
        for (path, words) in files.iter_mut().filter(|_| new > old) {
            for position in surviving_words(&rename.after, path, &rename.places(path).1, words) {
                words[position] = &rename.before.name;
            }
        }
    }
    results.reverse();
    results
}

/// The positions in `present` of the words that start at these places of one side's text.
fn surviving_words(
    side: &WorkspaceVersion,
    path: &Path,
    places: &[usize],
    present: &[&str],
) -> Vec<usize> {
    let Some(text) = side.contents.text(path).filter(|_| !places.is_empty()) else {
        return Vec::new();
    };
    let (known, starts) = words(text);
    let mut found = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Patience, &known, present) {
        if let DiffOp::Equal { old_index, new_index, len } = step {
            let is_place = |i: &usize| places.binary_search(&starts[old_index + i]).is_ok();
            found.extend((0..len).filter(is_place).map(|i| new_index + i));
        }
    }
    found
}

/// The words of a text, and where each starts. A `was:` is left out, since it has the old name.
fn words(text: &str) -> (Vec<&str>, Vec<usize>) {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with("was:"));
    let pieces = lines.flat_map(|line| {
        let mut pieces = line.split("(was:");
        pieces.next().into_iter().chain(pieces.filter_map(|it| Some(it.split_once(')')?.1)))
    });
    let words = pieces.flat_map(|line| line.split(|letter| !is_name_char(letter)));
    let start = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    words.filter(|word| !word.is_empty()).map(|word| (word, start(word))).unzip()
}
