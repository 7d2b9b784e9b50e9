//! `runs publish`: checks a package, drafts its release, asks for confirmation, and sends it.

mod confirm;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use runs_analysis::{Code, Diagnostic, ItemKind, Package, file_items};
use runs_commons::{Draft, DraftFile};
use runs_release::{
    Contents, Lock, RelayUrl, ReleaseRequirement, Requirement, nevent, npub, table_as_json,
};
use runs_workspace::{BuildError, Manifest, PackageInfo, PublishError, Snapshot};
use toml_edit::{Document, Item};

use super::key;
use crate::commons::{self, RelayArgs, refusal, status};
use crate::output::{self, Status};
use crate::project;

/// Sign the package and send it to relays, for good; print the release's nevent
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, or a file or folder in one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Show what would become public, and contact no relay
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before sending
    #[arg(long, short)]
    yes: bool,
    /// Also copy its dependencies to relays that lack them
    #[arg(long)]
    with_dependencies: bool,
    #[command(flatten)]
    relays: RelayArgs,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, package) = commons::open_package(&self.path)?;
        let info = workspace.info(package).expect("it was opened");
        let manifest = info.manifest.as_ref().expect("it was opened as a package");
        check(&workspace, info)?;
        let draft = draft(&workspace, info, manifest)?;
        draft.check()?;
        let ignored = project::ignored_sources(&workspace, package);
        if is_empty(&workspace, package, &draft.contents, !ignored.is_empty()) {
            return Err(refusal(format!(
                "the release would be empty, since no source or Score declares anything{ignored}"
            )));
        }
        if !ignored.is_empty() {
            output::warn(format!("the release leaves out what is ignored{ignored}"));
        }
        let settings = self.relays.writing(&manifest.commons.relays)?;
        let summary = self.summary(&draft, &settings.relays);
        if self.dry_run {
            write!(io::stdout(), "{summary}")?;
            anstream::eprintln!("This was a dry run, so nothing was sent.");
            return Ok(Status::Success);
        }
        let mut commons = commons::connect(Some(&info.folder), settings)?;
        commons.check_has_relays()?;
        anstream::eprint!("{summary}");
        if !self.yes {
            confirm::prompt()?;
        }
        let published = commons.publish(&draft, &key::unlock()?, self.with_dependencies)?;
        let relays = commons::report(&published.outcomes);
        let pin = published.release.pin();
        let verb = if published.is_new { "Published" } else { "Unchanged" };
        status(verb, format!("{pin} by {}", npub(&pin.package.author)));
        writeln!(io::stdout(), "{}", nevent(pin.id, Some(pin.package.author), &relays))?;
        Ok(Status::Success)
    }

    fn summary(&self, draft: &Draft, relays: &[RelayUrl]) -> String {
        let Contents {
            umbrella, version, description, license, game, input, replace, aems, ..
        } = &draft.contents;
        let mut lines =
            vec![format!("{umbrella} {version} becomes public, and cannot be taken back:")];
        let mut add = |label: &str, what: String| lines.push(format!("  {label:<11} {what}"));
        draft
            .files
            .iter()
            .for_each(|(path, it)| add("file", format!("{path} ({} bytes)", it.bytes.len())));
        description.iter().for_each(|text| add("description", text.clone()));
        add("license", license.clone().unwrap_or("none given".into()));
        for (name, table) in [("[game]", game), ("[input]", input), ("[replace]", replace)] {
            table.iter().for_each(|(key, value)| add(name, format!("{key} = {value}")));
        }
        aems.keys().for_each(|name| add("[aems]", name.clone()));
        draft.contents.forked_from.iter().for_each(|id| add("forked from", id.to_hex()));
        let label = if self.with_dependencies { "a copy of" } else { "depends on" };
        draft.dependencies.iter().for_each(|it| add(label, it.release().pin().to_string()));
        relays.iter().for_each(|url| add("to", url.to_string()));
        lines.join("\n") + "\n"
    }
}

fn check(snapshot: &Snapshot, info: &PackageInfo) -> Result<(), BuildError> {
    let local = info.path_dependencies().map(|at| Diagnostic {
        help: Some("publish that package first, and depend on its release with `runs add`".into()),
        ..Diagnostic::new(
            Code::BadManifest,
            at.clone(),
            "no one else has this folder, so a release cannot depend on it",
        )
    });
    let errors = snapshot.diagnostics().into_iter().filter(Diagnostic::is_error);
    let (local, errors) = (Vec::from_iter(local), Vec::from_iter(errors));
    let (what, diagnostics) =
        if errors.is_empty() { ("path dependencies", local) } else { ("errors", errors) };
    match diagnostics.is_empty() {
        true => Ok(()),
        false => Err(BuildError {
            message: format!("a package with {what} cannot be published"),
            diagnostics,
        }),
    }
}

/// A variant needs no source of its own, since its manifest can make a game of its dependencies.
fn is_empty(snapshot: &Snapshot, package: Package, contents: &Contents, has_ignored: bool) -> bool {
    let db = snapshot.db();
    let is_variant = !contents.game.is_empty() && !contents.dependencies.is_empty();
    package.files(db).iter().all(|&file| file_items(db, file).is_empty())
        && snapshot.scores_of(package).next().is_none()
        && (has_ignored || !is_variant)
}

fn draft(snapshot: &Snapshot, info: &PackageInfo, manifest: &Manifest) -> anyhow::Result<Draft> {
    let version = manifest.version.clone().ok_or_else(|| {
        refusal("a release needs a version: write `version = \"0.1.0\"` under `[package]`".into())
    })?;
    let mut declared = declarations(snapshot, info.package);
    let file = |(path, bytes): (String, _)| {
        let declares = declared.remove(&info.folder.join(&path)).unwrap_or_default();
        (path, DraftFile::new(bytes, declares))
    };
    let files = snapshot.files_to_publish(info).map_err(|error| match error {
        PublishError::Ignored(_) | PublishError::IgnoredPackage(_) => refusal(error.to_string()),
        other => other.into(),
    })?;
    let files = BTreeMap::from_iter(files.into_iter().map(file));
    let mut components =
        Vec::from_iter(files.values().flat_map(|it| &it.declares).map(|it| it.1.clone()));
    components.sort();
    // A package may hold several versions of a Pattern.
    components.dedup();

    let document = Document::parse(&*manifest.file.text)?;
    let table = |name| {
        document.get(name).and_then(Item::as_table_like).map(table_as_json).unwrap_or_default()
    };
    let mut contents = Contents {
        format: Contents::TEXT_FORMAT,
        umbrella: manifest.prefix.as_deref().context("the manifest has no prefix")?.into(),
        version,
        description: manifest.description.clone(),
        license: manifest.license.clone(),
        language: table("package").get("language").and_then(|it| it.as_str()).map(String::from),
        previous_note_id: None,
        forked_from: manifest.commons.forked_from,
        components,
        files: BTreeMap::new(),
        binary: BTreeSet::new(),
        dependencies: BTreeMap::new(),
        requirements: BTreeMap::new(),
        game: table("game"),
        input: table("input"),
        replace: table("replace"),
        aems: BTreeMap::new(),
    };
    let (dependencies, lock) =
        (snapshot.remote_dependencies(info.package)?, Lock::read(&info.folder)?);
    const STALE: &str = "runs.lock has just changed; try again";
    for request in dependencies.requests {
        contents
            .dependencies
            .insert(request.key.clone(), lock.find(&request.requirement).context(STALE)?.id);
        if let ReleaseRequirement::Range { package, versions: version } = request.requirement {
            let range = Requirement { author: package.author, umbrella: package.prefix, version };
            contents.requirements.insert(request.key, range);
        }
    }
    for (name, address) in dependencies.manifestations {
        contents.aems.insert(name, lock.manifestations.get(&address).context(STALE)?.clone());
    }
    Ok(Draft { contents, files, dependencies: snapshot.releases_used_by(info.package) })
}

/// The names that each file offers to other packages, with their offsets.
fn declarations(snapshot: &Snapshot, package: Package) -> BTreeMap<PathBuf, Vec<(usize, String)>> {
    let db = snapshot.db();
    let of_file = |&file| {
        let items = file_items(db, file).iter().filter(|item| {
            !matches!(item.kind(db), ItemKind::Extend | ItemKind::Test)
                && !item.bare_name(db).starts_with('_')
        });
        let names =
            items.map(|item| (item.name_location(db).range.start, item.name(db).to_string()));
        (file.source(db).path.clone(), names.collect())
    };
    let scores = snapshot.scores();
    let of_score = |id| (scores.file(id).path.clone(), Vec::from_iter(scores.declaration(id)));
    package.files(db).iter().map(of_file).chain(snapshot.scores_of(package).map(of_score)).collect()
}
