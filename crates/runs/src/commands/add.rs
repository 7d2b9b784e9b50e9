//! `runs add`

use std::path::PathBuf;

use anyhow::Context;
use runs_commons::{Commons, Update};
use runs_files::write_atomically;
use runs_release::{Lock, Needs, Nip19Coordinate, PackageId, RelayUrl, Want, aems, naddr};
use runs_runtime::without_bom;
use toml_edit::{DocumentMut, Item, Value};

use crate::commons::{self, RelayArgs, ReleaseName, refusal, status};
use crate::output::Status;

/// Depend on a release, or on an AEMS Manifestation, and fetch it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// An nevent for that very release; `npub1.../PREFIX` or `npub1.../PREFIX@1.2` for a range of
    /// versions; or a Manifestation's naddr
    #[arg(value_parser = read_name)]
    name: Name,
    /// A package, or a file or folder in one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The prefix to see it under [default: its own]
    #[arg(long = "as", value_name = "KEY")]
    key: Option<String>,
    #[command(flatten)]
    relays: RelayArgs,
}

#[derive(Clone)]
enum Name {
    Release(ReleaseName),
    Manifestation(Nip19Coordinate),
}

/// A line for the manifest.
struct Line {
    table: &'static str,
    key: String,
    value: Value,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (mut workspace, package) = commons::open_package(&self.path)?;
        let manifest =
            workspace.info(package).and_then(|it| it.manifest.clone()).expect("it has one");
        // The line that is replaced may be the one with the mistake.
        let needs = match manifest.prefix {
            Some(_) => workspace.legible_needs(package),
            None => workspace.needs(package)?,
        };
        let own = manifest.prefix.as_deref().unwrap_or_default();
        let hints = match &self.name {
            Name::Release(name) => name.hints(),
            Name::Manifestation(name) => &name.relays,
        };
        let mut commons = self.relays.reading(Some(&needs), hints)?;
        let mut hints = [hints, &self.relays.relays].concat();
        hints.sort();
        hints.dedup();
        let line = match &self.name {
            Name::Release(name) => self.dependency(name, own, &needs, &hints, &mut commons)?,
            Name::Manifestation(name) => self.manifestation(name, &needs, &hints)?,
        };

        // The manifest is written only once all that it then asks for has been fetched.
        let text = line.put_in(&manifest.file.text)?;
        workspace.set_overlay(&manifest.file.path, &text);
        let synced = commons.sync(&workspace.needs(package)?, &Update::Nothing)?;
        write_atomically(&manifest.file.path, text.as_bytes())
            .with_context(|| format!("cannot write `{}`", manifest.file.path.display()))?;
        commons::save(&synced)?;
        status("Added", format!("`{}` to [{}]", line.key, line.table));
        Ok(Status::Fine)
    }

    fn dependency(
        &self,
        name: &ReleaseName,
        own: &str,
        needs: &Needs,
        hints: &[RelayUrl],
        commons: &mut Commons,
    ) -> anyhow::Result<Line> {
        let release = name.find(commons, Some(needs))?;
        let pin = release.pin();
        let want = match name {
            ReleaseName::Exact(_) => Want::Exact { id: pin.id, author: Some(pin.package.author) },
            ReleaseName::Newest(_, Some(range), _) => {
                Want::Range { package: pin.package.clone(), versions: range.clone() }
            }
            _ => Want::Range {
                package: pin.package.clone(),
                versions: pin.version.to_string().parse()?,
            },
        };
        let key = self.key_for(&pin.package, own, needs, commons)?;
        Ok(Line { table: "dependencies", value: want.to_toml(&key, hints), key })
    }

    /// The key that was asked for, or else the one that the package has here, or else its prefix.
    fn key_for(
        &self,
        package: &PackageId,
        own: &str,
        needs: &Needs,
        commons: &mut Commons,
    ) -> anyhow::Result<String> {
        let lock = Lock::read(&needs.folder)?;
        let mut package_of = |want: &Want| match (want, lock.find(want)) {
            (Want::Range { package, .. }, _) => Some(package.clone()),
            (_, Some(pin)) => Some(pin.package.clone()),
            (Want::Exact { id, .. }, None) => {
                Some(commons.release(*id).ok()?.pin().package.clone())
            }
        };
        let lines = needs.asks.iter().filter(|ask| ask.by == own);
        let lines = Vec::from_iter(lines.filter_map(|it| Some((&it.key, package_of(&it.want)?))));
        let present = lines.iter().find(|(_, other)| other == package).map(|(key, _)| *key);
        let key = self.key.as_ref().or(present).unwrap_or(&package.prefix);
        let holder = match lines.iter().find(|(other, _)| *other == key) {
            _ if key == own => "is this package's own prefix".into(),
            Some((_, other)) if other != package => format!("already means {other} in {own}"),
            _ => return Ok(key.clone()),
        };
        let help = "give it another with `--as KEY`";
        Err(refusal(format!("{package} cannot be seen as `{key}`, which {holder}\n  {help}")))
    }

    fn manifestation(
        &self,
        name: &Nip19Coordinate,
        needs: &Needs,
        hints: &[RelayUrl],
    ) -> anyhow::Result<Line> {
        let own_name = name.identifier.rsplit(':').next().unwrap_or_default();
        let key =
            self.key.clone().unwrap_or(own_name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        if needs.manifestations.iter().any(|(other, it)| *other == key && *it != name.coordinate) {
            let why = format!(
                "`{key}` already means another Manifestation; name this one with `--as KEY`"
            );
            return Err(refusal(why));
        }
        Ok(Line { table: "aems", key, value: naddr(name, hints).into() })
    }
}

impl Line {
    /// The rest of the manifest keeps its comments, its line ends and its BOM.
    fn put_in(&self, manifest: &str) -> anyhow::Result<String> {
        let body = without_bom(manifest);
        let mut document: DocumentMut = body.parse()?;
        let table = document.entry(self.table).or_insert(toml_edit::table()).as_table_like_mut();
        let entry =
            table.context("the manifest has errors")?.entry(&self.key).or_insert(Item::None);
        let mut value = self.value.clone();
        if let Some(old) = entry.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *entry = value.into();
        let text = document.to_string();
        let text = if body.contains("\r\n") {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        };
        Ok(manifest[..manifest.len() - body.len()].to_owned() + &text)
    }
}

fn read_name(text: &str) -> Result<Name, String> {
    let manifestation = aems::read_naddr(text, aems::MANIFESTATION).map(Name::Manifestation);
    manifestation.or_else(|_| text.parse().map(Name::Release))
}
