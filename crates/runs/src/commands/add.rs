//! `runs add`: fetches a release or a Manifestation, and adds its line to the manifest.

use std::path::PathBuf;

use anyhow::Context;
use runs_commons::{Commons, Update};
use runs_files::write_atomically;
use runs_release::{
    Lock, Nip19Coordinate, PackageId, RelayUrl, ReleaseRequirement, RemoteDependencies, aems, naddr,
};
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
struct ManifestLine {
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
        let dependencies = match manifest.prefix {
            Some(_) => workspace.remote_dependencies_lossy(package),
            None => workspace.remote_dependencies(package)?,
        };
        let own = manifest.prefix.as_deref().unwrap_or_default();
        let hints = match &self.name {
            Name::Release(name) => name.hints(),
            Name::Manifestation(name) => &name.relays,
        };
        let mut commons = self.relays.reading(Some(&dependencies), hints)?;
        let mut hints = [hints, &self.relays.relays].concat();
        hints.sort();
        hints.dedup();
        let line = match &self.name {
            Name::Release(name) => {
                self.dependency(name, own, &dependencies, &hints, &mut commons)?
            }
            Name::Manifestation(name) => self.manifestation(name, &dependencies, &hints)?,
        };

        // The manifest is written only once all that it then asks for has been fetched.
        let text = line.insert_into(&manifest.file.text)?;
        workspace.set_overlay(&manifest.file.path, &text);
        let synced = commons.sync(&workspace.remote_dependencies(package)?, &Update::Nothing)?;
        write_atomically(&manifest.file.path, text.as_bytes())
            .with_context(|| format!("cannot write `{}`", manifest.file.path.display()))?;
        commons::save(&synced)?;
        status("Added", format!("`{}` to [{}]", line.key, line.table));
        Ok(Status::Success)
    }

    fn dependency(
        &self,
        name: &ReleaseName,
        own: &str,
        dependencies: &RemoteDependencies,
        hints: &[RelayUrl],
        commons: &mut Commons,
    ) -> anyhow::Result<ManifestLine> {
        let release = name.find(commons, Some(dependencies))?;
        let pin = release.pin();
        let requirement = match name {
            ReleaseName::Exact(_) => {
                ReleaseRequirement::Exact { id: pin.id, author: Some(pin.package.author) }
            }
            ReleaseName::Newest(_, Some(range), _) => {
                ReleaseRequirement::Range { package: pin.package.clone(), versions: range.clone() }
            }
            _ => ReleaseRequirement::Range {
                package: pin.package.clone(),
                versions: pin.version.to_string().parse()?,
            },
        };
        let key = self.key_for(&pin.package, own, dependencies, commons)?;
        Ok(ManifestLine { table: "dependencies", value: requirement.to_toml(&key, hints), key })
    }

    /// The key that was asked for, or else the one that the package has here, or else its prefix.
    fn key_for(
        &self,
        package: &PackageId,
        own: &str,
        dependencies: &RemoteDependencies,
        commons: &mut Commons,
    ) -> anyhow::Result<String> {
        let lock = Lock::read(&dependencies.folder)?;
        let mut package_of =
            |requirement: &ReleaseRequirement| match (requirement, lock.find(requirement)) {
                (ReleaseRequirement::Range { package, .. }, _) => Some(package.clone()),
                (_, Some(pin)) => Some(pin.package.clone()),
                (ReleaseRequirement::Exact { id, .. }, None) => {
                    Some(commons.release(*id).ok()?.pin().package.clone())
                }
            };
        let lines = dependencies.requests.iter().filter(|request| request.dependent == own);
        let lines =
            Vec::from_iter(lines.filter_map(|it| Some((&it.key, package_of(&it.requirement)?))));
        let present = lines.iter().find(|(_, other)| other == package).map(|(key, _)| *key);
        let key = self.key.as_ref().or(present).unwrap_or(&package.prefix);
        let conflict = match lines.iter().find(|(other, _)| *other == key) {
            _ if key == own => "is this package's own prefix".into(),
            Some((_, other)) if other != package => format!("already means {other} in {own}"),
            _ => return Ok(key.clone()),
        };
        let help = "give it another with `--as KEY`";
        Err(refusal(format!("{package} cannot be seen as `{key}`, which {conflict}\n  {help}")))
    }

    fn manifestation(
        &self,
        name: &Nip19Coordinate,
        dependencies: &RemoteDependencies,
        hints: &[RelayUrl],
    ) -> anyhow::Result<ManifestLine> {
        let own_name = name.identifier.rsplit(':').next().unwrap_or_default();
        let key =
            self.key.clone().unwrap_or(own_name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        if dependencies
            .manifestations
            .iter()
            .any(|(other, it)| *other == key && *it != name.coordinate)
        {
            let why = format!(
                "`{key}` already means another Manifestation; name this one with `--as KEY`"
            );
            return Err(refusal(why));
        }
        Ok(ManifestLine { table: "aems", key, value: naddr(name, hints).into() })
    }
}

impl ManifestLine {
    /// The rest of the manifest keeps its comments, its line ends and its BOM.
    fn insert_into(&self, manifest: &str) -> anyhow::Result<String> {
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
