//! The fuzz targets, each with its seed corpus.

mod engines;
mod maps;
mod source;
mod stored;

use std::path::Path;
use std::sync::LazyLock;

use runs_analysis::Diagnostic;

use crate::Target;

/// Parses, formats and checks a source, and runs what has no errors on both engines.
pub static SOURCE: Target =
    Target { samples: LazyLock::new(source::samples), check: source::check };

/// Reads a Score's guard, and compares its value with that of the RUNS that is written for it.
pub static GUARDS: Target =
    Target { samples: LazyLock::new(maps::guards), check: maps::check_guard };

/// Reads, edits, analyses, simulates and scaffolds a whole Score.
pub static SCORES: Target =
    Target { samples: LazyLock::new(maps::scores), check: maps::check_score };

/// Loads a save into a game, plays on, and writes it again.
pub static SAVES: Target =
    Target { samples: LazyLock::new(stored::saves), check: stored::check_save };

/// Replays a recording.
pub static RECORDINGS: Target =
    Target { samples: LazyLock::new(stored::recordings), check: stored::check_recording };

/// Takes the bytes as a generator's choices, and runs its program on both engines.
pub static ENGINES: Target =
    Target { samples: LazyLock::new(engines::samples), check: engines::check };

/// The texts of the files with this ending in a folder of the repository, in order of name.
fn files_in(folder: &str, ending: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(ending));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Shows each diagnostic, and sees that it and its fix point at text that is there.
fn show(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let related = diagnostic.related.iter();
        let edits = diagnostic.fix.iter().flat_map(|fix| &fix.edits);
        for at in related.chain(edits).map(|(at, _)| at).chain([&diagnostic.location]) {
            assert!(at.file.text.get(at.range.clone()).is_some(), "{diagnostic:?}");
        }
        diagnostic.render(Path::new(""), false);
    }
}
