//! `runs new`: creates a package from the Pong example.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use runs_analysis::RESERVED_PREFIXES;
use runs_syntax::SyntaxKind;
use runs_workspace::MANIFEST_NAME;

use crate::output::{SUCCESS_STYLE, Status};

/// Make a small game that plays at once, with tests
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder that is new or empty. Its name gives the package's prefix
    name: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (folder, shown) = (&self.name, self.name.display());
        let prefix = prefix_for(folder)?;
        let is_free = is_new_or_empty(folder).with_context(|| format!("cannot use `{shown}`"))?;
        ensure!(is_free, "`{shown}` is not empty");

        for &(name, text) in PONG {
            let text = match name {
                MANIFEST_NAME => &text.replacen("\"pong\"", &format!("\"{prefix}\""), 1),
                _ => text,
            };
            let path = folder.join(name);
            create(&path, text).with_context(|| format!("cannot write `{}`", path.display()))?;
        }
        anstream::eprintln!(
            "{SUCCESS_STYLE}Made{SUCCESS_STYLE:#} a game of Pong in `{shown}`, with the prefix `{prefix}`.\n\
             Start it with `runs play` in that folder, and change game.runs while it runs."
        );
        Ok(Status::Success)
    }
}

macro_rules! pong_files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../../examples/pong/", $name)))),*]
    };
}

/// The sources use bare names, so only the manifest has the prefix.
const PONG: &[(&str, &str)] =
    pong_files!["runs.toml", "game.runs", "view.runs", "tests/point.json", "tests/rules.runs"];

/// The folder's own name in lower case, with `_` between its words.
fn prefix_for(folder: &Path) -> anyhow::Result<String> {
    let absolute = path::absolute(folder)?;
    let name = absolute.file_name().context("the path must end in the game's name")?;
    let name = name.to_string_lossy();
    let prefix = name.to_ascii_lowercase().replace([' ', '-', '.'], "_");
    read_prefix(&prefix).map_err(|why| anyhow!("`{name}` gives no prefix: {why}"))
}

/// Accepts only what the lexer would read as a prefix.
pub(super) fn read_prefix(text: &str) -> Result<String, String> {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word {
        Err("start with a letter, and use only A to Z, digits and `_`".into())
    } else if RESERVED_PREFIXES.contains(&text) || SyntaxKind::of_word(text).is_reserved() {
        Err(format!("`{text}` is reserved"))
    } else {
        Ok(text.into())
    }
}

fn is_new_or_empty(folder: &Path) -> io::Result<bool> {
    Ok(!folder.try_exists()? || fs::read_dir(folder)?.next().is_none())
}

pub(super) fn create(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::create_new(path)?.write_all(contents.as_ref())
}
