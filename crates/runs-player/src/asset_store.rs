//! The game's images and samples, numbered so that each page gets each version of one once.

use std::collections::BTreeMap;

use runs_workspace::{Asset, Assets};

/// A handle that the newest code lacks keeps its last file, since history may still hold it.
#[derive(Default)]
pub(crate) struct AssetStore {
    /// Each file, with the [`AssetStore::revision`] that brought it.
    files: BTreeMap<String, (u64, Asset)>,
    revision: u64,
}

impl AssetStore {
    pub(crate) fn update(&mut self, assets: Assets) {
        for (handle, asset) in assets {
            if self.files.get(&handle).is_none_or(|(_, known)| known.digest != asset.digest) {
                self.revision += 1;
                self.files.insert(handle, (self.revision, asset));
            }
        }
    }

    /// It starts at 0, and goes up with each change.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The files that have changed after a revision, with their handles.
    pub(crate) fn since(&self, revision: u64) -> Vec<(String, Asset)> {
        let changed = self.files.iter().filter(|(_, (changed_at, _))| *changed_at > revision);
        changed.map(|(handle, (_, asset))| (handle.clone(), asset.clone())).collect()
    }
}
