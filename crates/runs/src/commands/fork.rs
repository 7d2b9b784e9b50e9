//! `runs fork`: copies a release into a new package, which records its origin.

mod rename;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use runs_commons::{Commons, Update};
use runs_release::{Lock, MANIFEST_NAME, Release, aems, nevent};

use super::new::{create, read_prefix};
use crate::commons::{self, FoundRelease, ReleaseArgs, status};
use crate::output::Status;

/// Make a copy of a release to change, which records where it came from
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    release: ReleaseArgs,
    /// A new folder [default: the prefix]
    folder: Option<PathBuf>,
    /// Give the copy another prefix, in its source, Scores and tests too
    #[arg(long, value_parser = read_prefix)]
    prefix: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let FoundRelease { release, mut commons, hints } = self.release.find()?;
        let pin = release.pin();
        let prefix = self.prefix.as_ref().unwrap_or(&pin.package.prefix);
        let folder = self.folder.clone().unwrap_or(prefix.into());
        let is_free = folder.symlink_metadata().is_err();
        ensure!(is_free, "`{}` exists already; name a new folder", folder.display());
        ensure!(
            *prefix == pin.package.prefix || !release.contents().dependencies.contains_key(prefix),
            "{pin} has a dependency called `{prefix}`; choose another prefix"
        );
        let stored = commons.download(&[pin.id])?.remove(0)?;

        let mut manifest = release.manifest();
        manifest["package"]["forked_from"] =
            nevent(pin.id, Some(pin.package.author), &hints).into();
        rename::in_manifest(&mut manifest, &pin.package.prefix, prefix);
        let files = stored.package.files().iter();
        let files = files.map(|(path, bytes)| match str::from_utf8(bytes) {
            Ok(text) => (&**path, rename::in_file(path, text, &pin.package.prefix, prefix).into()),
            Err(_) => (&**path, bytes.to_vec()),
        });
        let files =
            BTreeMap::from_iter(files.chain([(MANIFEST_NAME, manifest.to_string().into())]));

        // Staged in a temporary folder and renamed, so that a failure leaves nothing behind.
        let cannot_write = || format!("cannot write `{}`", folder.display());
        let parent = std::path::absolute(&folder)?
            .parent()
            .map(Path::to_owned)
            .with_context(cannot_write)?;
        let scratch = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
        let scratch = scratch.with_context(cannot_write)?;
        let draft = scratch.path().join("fork");
        for (path, bytes) in files {
            create(&draft.join(path), bytes).with_context(cannot_write)?;
        }
        lock(&release, &draft, &mut commons)?;
        fs::rename(draft, &folder).with_context(cannot_write)?;
        status("Forked", format!("{pin} into `{}`", folder.display()));
        Ok(Status::Success)
    }
}

/// Pins the copy to what the original was built with.
fn lock(original: &Release, folder: &Path, commons: &mut Commons) -> anyhow::Result<()> {
    let mut lock = Lock::default();
    for &id in original.contents().dependencies.values() {
        let pin = commons.release(id)?.pin().clone();
        lock.releases.insert(pin.package.clone(), pin);
    }
    lock.manifestations
        .extend(original.contents().aems.values().map(|it| (aems::address(it), it.clone())));
    if lock != Lock::default() {
        lock.write(folder)?;
    }
    let (workspace, package) = commons::open_package(folder)?;
    let synced = commons.sync(&workspace.remote_dependencies(package)?, &Update::Nothing)?;
    if synced.new != synced.old {
        synced.new.write(folder)?;
    }
    Ok(())
}
