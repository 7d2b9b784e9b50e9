//! `runs setup`: installs the grammar, the queries and the language settings in Helix.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;
use runs_files::{Kind, Output};

use crate::output::{SUCCESS_STYLE, Status};

/// Install an editor's support for RUNS
#[derive(clap::Args)]
pub(crate) struct Args {
    /// VS Code is not among them, since its extension needs no setting up
    editor: Editor,
    /// List the files that would change, and change none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Editor {
    Helix,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let Editor::Helix = self.editor;
        let folder = helix_folder().context("cannot tell where your home folder is")?;
        let settings = folder.join(runs_helix::LANGUAGES);
        let merged = merged(&settings).with_context(|| {
            format!("nothing was installed, since {} cannot be added to", settings.display())
        })?;
        let mut files = runs_helix::runtime_files();
        files.push((runs_helix::LANGUAGES.into(), merged.into_bytes().into()));
        files.retain(|(name, wanted)| !fs::read(folder.join(name)).is_ok_and(|it| it == **wanted));

        let mut listing = String::new();
        for (name, contents) in &files {
            let path = folder.join(name);
            let verb = if path.exists() { "update" } else { "create" };
            if !self.dry_run {
                write(&path, contents)
                    .with_context(|| format!("cannot {verb} {}", path.display()))?;
            }
            listing += &format!("{verb} {}\n", path.display());
        }
        io::stdout().write_all(listing.as_bytes())?;
        match (files.is_empty(), self.dry_run) {
            (true, _) => anstream::eprintln!("Helix is set up already."),
            (false, true) => anstream::eprintln!("Nothing was changed, since this is a dry run."),
            (false, false) => anstream::eprintln!(
                "{SUCCESS_STYLE}Set up{SUCCESS_STYLE:#} Helix. Start it in a game's folder, and play with \
                 `:debug-start play`."
            ),
        }
        Ok(Status::Success)
    }
}

/// Helix follows the XDG rules on macOS too.
fn helix_folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let base = match cfg!(windows) {
        true => env::var_os("APPDATA")?.into(),
        false => chosen.or_else(|| Some(env::home_dir()?.join(".config")))?,
    };
    Some(base.join("helix"))
}

fn merged(settings: &Path) -> anyhow::Result<String> {
    let text = if settings.try_exists()? { fs::read_to_string(settings)? } else { String::new() };
    Ok(runs_helix::with_runs(&text, &own_command()?)?)
}

/// Plain `runs` if that finds this binary, since it goes on working when the binary is moved.
fn own_command() -> anyhow::Result<String> {
    let own = env::current_exe()?.canonicalize()?;
    let (name, path) = (format!("runs{}", env::consts::EXE_SUFFIX), env::var_os("PATH"));
    let folders = env::split_paths(path.as_deref().unwrap_or_default());
    let mut found = folders.filter_map(|folder| folder.join(&name).canonicalize().ok());
    if found.next().as_ref() == Some(&own) {
        return Ok("runs".into());
    }
    Ok(own.to_str().context("the path of this binary is not UTF-8")?.into())
}

/// A running Helix has the grammar mapped, so no file may be changed in place.
fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    if path.extension().is_none_or(|it| it != "scm") {
        return runs_files::write_atomically(path, contents).map(drop);
    }
    // People adjust their queries, and there is no telling that from an earlier version of ours.
    let draft = Output::new(path, Kind { noun: "query", recognizes: |_| Ok(true) })?.draft()?;
    draft.file().write_all(contents)?;
    if let (_, Some(backup)) = draft.commit_with_backup()? {
        anstream::eprintln!("The query that was there is kept as {}", backup.path.display());
    }
    Ok(())
}
