//! Validates the output paths that a command is given.

use std::path::Path;

use anyhow::{Context, ensure};
use runs_files::{Kind, Output};

/// Refuses a path, before any work is done, if writing it would fail or destroy another file.
pub(crate) fn check(path: &Path, kind: Kind) -> anyhow::Result<Output> {
    let shown = path.display();
    let is_source =
        runs_workspace::is_source(path) || path.ends_with(runs_workspace::MANIFEST_NAME);
    ensure!(
        !is_source,
        "cannot write `{shown}`: a {} of that name would take a source's place",
        kind.noun
    );
    Output::new(path, kind).with_context(|| format!("cannot write `{shown}`"))
}
