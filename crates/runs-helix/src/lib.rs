//! What Helix needs to edit RUNS: the contents of `editors/helix`, as files to install.
//!
//! Nothing here does I/O. Paths are relative to Helix's configuration folder.
//! `languages` merges our settings into the user's, and `build.rs` compiles the grammar.

mod languages;

use std::borrow::Cow;
use std::env::consts::DLL_EXTENSION;

pub use crate::languages::{LanguagesError, with_runs};

/// The file that is the user's, to which [`with_runs`] adds.
pub const LANGUAGES: &str = "languages.toml";

/// The grammar and the queries, which are ours to overwrite.
pub fn runtime_files() -> Vec<(String, Cow<'static, [u8]>)> {
    let grammar = include_bytes!(concat!(env!("OUT_DIR"), "/grammar.so"));
    // On macOS, Helix looks for `.so` up to 25.07, and for `.dylib` after.
    let extensions = cfg!(target_os = "macos").then_some("so").into_iter().chain([DLL_EXTENSION]);
    let mut files: Vec<_> = extensions
        .map(|extension| (format!("runtime/grammars/runs.{extension}"), grammar.into()))
        .collect();
    let path = |language, name| format!("runtime/queries/{language}/{name}.scm");
    files.extend(QUERIES.map(|(name, text)| (path("runs", name), text.as_bytes().into())));
    for (language, base) in [("runs-manifest", "toml"), ("runs-score", "yaml")] {
        let text = format!("; inherits: {base}\n").into_bytes();
        let names = ["highlights", "indents", "textobjects"];
        files.extend(names.map(|name| (path(language, name), text.clone().into())));
    }
    files
}

macro_rules! queries {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../editors/helix/queries/", $name, ".scm")))),*]
    };
}

const QUERIES: [(&str, &str); 4] = queries!["highlights", "indents", "locals", "textobjects"];
