//! `runs lineage`: lists a release's earlier versions and the releases that it was forked from.

use std::io::{self, Write};

use runs_release::{Release, npub};

use crate::commons::{FoundRelease, ReleaseArgs};
use crate::output::{self, Status};

/// Show the versions that led to a release, and what it was forked from
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    release: ReleaseArgs,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let FoundRelease { release, mut commons, .. } = self.release.find()?;
        let mut out = io::stdout();
        writeln!(out, "{:11} {}", "", describe(&release))?;
        for ancestor in commons.lineage(&release) {
            let step = if ancestor.is_origin { "forked from" } else { "after" };
            match ancestor.release {
                Ok(release) => writeln!(out, "{step:>11} {}", describe(&release))?,
                Err(why) => {
                    writeln!(out, "{step:>11} {}, which is not known", ancestor.id)?;
                    output::warn(why);
                }
            }
        }
        Ok(Status::Success)
    }
}

fn describe(release: &Release) -> String {
    let (pin, time) = (release.pin(), release.event().created_at.to_human_datetime());
    let day = time.split('T').next().unwrap_or_default();
    format!("{pin}, {day}, by {}\n{:11} {}", npub(&pin.package.author), "", pin.id)
}
