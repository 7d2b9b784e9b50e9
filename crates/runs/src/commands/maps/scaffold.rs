//! `runs maps scaffold`: generates a RUNS package from a Score.

use std::path::PathBuf;

use anyhow::{Context, bail};

use super::Score;
use crate::commands::new::create;
use crate::output::{SUCCESS_STYLE, Status};

/// Write a RUNS package that plays by the Score's rules
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    score: Score,
    /// The package's folder. Nothing in it is overwritten
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<Status> {
        let files = self.score.load()?.scaffold().files();
        let paths = files.iter().map(|(name, _)| self.out.join(name));
        let is_in_the_way = |path: &PathBuf| {
            path.symlink_metadata().is_ok()
                || path.parent().is_some_and(|it| it.exists() && !it.is_dir())
        };
        if let Some(taken) = paths.clone().find(is_in_the_way) {
            let taken =
                taken.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&taken);
            bail!("`{}` is there already, so nothing was written", taken.display());
        }
        for (path, (_, text)) in paths.zip(&files) {
            create(&path, text).with_context(|| format!("cannot write `{}`", path.display()))?;
        }
        anstream::eprintln!(
            "{SUCCESS_STYLE}Made{SUCCESS_STYLE:#} a package in `{}`. `runs run --stdio` there takes a Verb a line, as \
             {{\"verb\": NAME}}.",
            self.out.display()
        );
        Ok(Status::Success)
    }
}
