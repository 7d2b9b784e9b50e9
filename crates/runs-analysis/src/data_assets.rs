//! The images and samples that a package's data files name.
//!
//! Only its type says that a string in a data file is a path. So the owner of the database loads the
//! data, asks here, and then loads these too.

use std::collections::BTreeSet;

use crate::db::{Db, Package};
use crate::infer::infer_header;
use crate::items::file_items;
use crate::outline::files_with_sources;
use crate::step_limit::item_past_step_limit;

/// Their paths from the package's folder, which its `data` must hold.
#[salsa::tracked]
pub fn named_assets(db: &dyn Db, package: Package) -> BTreeSet<String> {
    let files = files_with_sources(db, package).iter();
    let files = files.filter(|&&file| item_past_step_limit(db, file).is_none());
    let items = files.flat_map(|&file| file_items(db, file));
    items.flat_map(|&item| &infer_header(db, item).report.named_assets).cloned().collect()
}
