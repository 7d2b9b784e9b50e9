//! `runs search`: finds published packages by keyword, or by a record that they accept.

mod fits;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use runs_release::{PublicKey, Release, nevent, npub, printable};
use serde_json::json;

use self::fits::RecordQuery;
use crate::commons::{self, RelayArgs};
use crate::output::{self, Format, Status, count};

const MAX_NAMES_SHOWN: usize = 8;

/// Find published packages, by name or by what they would work on
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Part of a prefix, of a declaration's name or of a description [default: everything]
    words: Option<String>,
    /// Only Processors that take this record or enum of yours as it is
    #[arg(long, value_name = "RECORD")]
    fits: Option<String>,
    /// The package that has the record
    #[arg(long, default_value = ".", requires = "fits")]
    path: PathBuf,
    /// Only this author's
    #[arg(long, value_name = "NPUB")]
    #[arg(value_parser = |it: &str| PublicKey::parse(it).map_err(|_| "it is not a whole `npub`"))]
    author: Option<PublicKey>,
    /// A few lines for each package, or one object
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    relays: RelayArgs,
}

/// A release, and those of its declarations that were looked for.
type Hit = (Arc<Release>, Vec<String>);

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let record =
            self.fits.as_ref().map(|name| RecordQuery::find(&self.path, name)).transpose()?;
        let dependencies = match &record {
            Some(record) => Some(record.dependencies()),
            None => commons::current_dependencies()?,
        };
        let relays = dependencies.map(|dependencies| dependencies.relays).unwrap_or_default();
        let mut commons = self.relays.reading(None, &relays)?;
        let words = self.words.as_deref().unwrap_or_default();
        let releases = commons.search(words, self.author)?;
        let hits = match record {
            Some(record) => record.accepting_releases(&releases, &mut commons)?,
            None => releases.into_iter().map(|release| named(release, words)).collect(),
        };
        for (release, names) in &hits {
            let (pin, description) = (release.pin(), &release.contents().description);
            let author = npub(&pin.package.author);
            let name = nevent(pin.id, Some(pin.package.author), &commons.relays_with(pin.id));
            if self.format == Format::Json {
                output::print_json(&json!({
                    "prefix": pin.package.prefix,
                    "version": pin.version.to_string(),
                    "description": description,
                    "author": author,
                    "id": pin.id,
                    "nevent": name,
                    "matches": names,
                }))?;
                continue;
            }
            let limit = if self.fits.is_some() { usize::MAX } else { MAX_NAMES_SHOWN };
            let more = (names.len() > limit).then(|| format!("and {} more", names.len() - limit));
            let details = description.iter().chain(names.iter().take(limit)).chain(&more);
            let details: String = details.map(|line| format!("  {}\n", printable(line))).collect();
            writeln!(io::stdout(), "{pin} by {author}\n{details}  runs add {name}\n")?;
        }
        anstream::eprintln!("Found {}", count(hits.len(), "package"));
        Ok(Status::Success)
    }
}

fn named(release: Arc<Release>, words: &str) -> Hit {
    let words = words.to_lowercase();
    let names =
        release.contents().components.iter().filter(|it| it.to_lowercase().contains(&words));
    let names = names.cloned().collect();
    (release, names)
}
