//! Repairs damaged copies of releases and of the bundled packages, with no network.

use std::io;
use std::path::{Path, PathBuf};

use runs_analysis::Diagnostic;
use runs_release::{FileError, RescuedFile};
use rustc_hash::FxHashSet;
use tracing::info;

use super::Workspace;
use crate::{Snapshot, bundled, disk};

/// What a repair did.
#[derive(Debug, Default)]
pub struct Repairs {
    /// The folders that were damaged.
    pub restored: Vec<PathBuf>,
    pub rescued: Vec<RescuedFile>,
}

impl Workspace {
    /// Puts the bundled packages on disk, as read-only files at the paths that they are said to have.
    /// The caller tells the user of each edited copy that was kept.
    pub fn write_bundled(&self) -> io::Result<Vec<RescuedFile>> {
        bundled::write(&self.bundled_root)
    }

    /// The same, for an editor: from now on, damage to them is [noticed](Snapshot::damaged_bundled).
    pub fn write_and_watch_bundled(&mut self) -> io::Result<Vec<RescuedFile>> {
        let rescued = self.write_bundled()?;
        self.watches_bundled = true;
        self.rescan();
        Ok(rescued)
    }

    /// Restores each damaged copy that can be restored with no relay.
    pub fn repair(&mut self) -> Result<Repairs, FileError> {
        self.refresh();
        let mut repairs = Repairs::default();
        let root = &self.bundled_root;
        if (self.watches_bundled || root.exists()) && !bundled::damage(root).is_empty() {
            repairs.rescued = bundled::write(root).map_err(FileError::at("write", root))?;
            info!(folder = %root.display(), "restored the bundled packages");
            repairs.restored.push(root.clone());
            self.refresh();
        }
        // A scan stops at the first damaged release, so each repair may reveal another.
        let mut tried = FxHashSet::default();
        while let Some((store, id)) =
            self.releases.damaged().into_iter().find(|(store, id)| tried.insert(store.root_of(*id)))
        {
            if let Some(installed) = store.restore(id)? {
                info!(folder = %installed.folder.display(), "restored a release");
                repairs.restored.push(installed.folder);
                repairs.rescued.extend(installed.rescued);
                self.refresh();
            }
        }
        Ok(repairs)
    }
}

impl Snapshot {
    /// An error in each bundled file that is not on disk as it is in the toolchain. Builds never
    /// read those files, but editors show them.
    pub fn damaged_bundled(&self) -> &[Diagnostic] {
        &self.index.damaged_bundled
    }

    /// Whether a path is a damaged bundled file, or in a release that cannot be loaded.
    pub fn is_in_damaged_copy(&self, path: &Path) -> bool {
        let canonical = disk::canonical(path);
        let is_here = |it: &Diagnostic| disk::canonical(&it.location.file.path) == canonical;
        let info = self.package_at(path).and_then(|package| self.info(package));
        self.damaged_bundled().iter().any(is_here) || info.is_some_and(|it| it.is_unusable_release)
    }
}

impl Repairs {
    /// What to tell the user. There is nothing if no copy was damaged.
    pub fn messages(&self) -> Vec<String> {
        let restored = self.restored.iter().map(|it| format!("Restored `{}`.", it.display()));
        restored.chain(self.rescued.iter().map(|it| format!("{it}."))).collect()
    }
}
