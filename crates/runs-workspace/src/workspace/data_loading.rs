//! Keeps each package's data and assets in step with its `source:` lines and with the disk.

use std::collections::BTreeSet;
use std::sync::Arc;

use runs_analysis::{Package, data_sources, named_assets};
use tracing::debug;

use super::Workspace;
use crate::Snapshot;
use crate::data::{DataReader, PackageData};

impl Workspace {
    /// Reads the data that is newly named or stale, and says whether the analyzer sees a difference.
    pub(super) fn load_data(&mut self, package: Package, is_stale: impl Fn(&str) -> bool) -> bool {
        let named = self.data.get(&package).map(|data| data.named_assets.clone());
        self.load_files(package, named.unwrap_or_default(), is_stale)
    }

    /// Reads the assets that data files have come to name, and says whether the analyzer sees a
    /// difference. That takes their types, which an edit to any package may change.
    pub(super) fn load_named_assets(&mut self) -> bool {
        let outdated = |(&package, data): (&Package, &Arc<PackageData>)| {
            let named = data.may_name_assets().then(|| named_assets(self.db(), package).clone());
            Some((package, named.unwrap_or_default())).filter(|(_, it)| *it != data.named_assets)
        };
        let mut differs = false;
        for (package, named) in Vec::from_iter(self.data.iter().filter_map(outdated)) {
            differs |= self.load_files(package, named, |_| false);
        }
        if differs {
            self.update_variants();
        }
        differs
    }

    fn load_files(
        &mut self,
        package: Package,
        named_assets: BTreeSet<String>,
        is_stale: impl Fn(&str) -> bool,
    ) -> bool {
        let Snapshot { db, index, data, .. } = &mut self.current;
        let reader = DataReader { info: &index.packages[&package], overlays: &self.overlays };
        let data = Arc::make_mut(data).entry(package).or_default();
        let new = reader.load(data_sources(db, package), named_assets, data, is_stale);
        self.sync.changed |= !new.assets().eq(data.assets());
        *data = new.into();
        let texts = data.texts();
        let differs = texts != *package.data(db);
        if differs {
            debug!(package = %reader.info.folder.display(), files = texts.len(), "data changed");
            self.sync.set(package.set_data(db), texts);
        }
        differs
    }
}
