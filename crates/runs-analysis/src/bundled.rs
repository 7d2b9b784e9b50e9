//! The packages that come with the toolchain.

use std::collections::BTreeMap;
use std::path::Path;

use runs_text::SourceFile;
use salsa::{Durability, Setter};

use crate::db::{DEFAULT_LIST_LIMIT, Database, Db, File, Package};

/// Prefixes that only bundled packages may declare under.
pub const RESERVED_PREFIXES: [&str; 3] = ["runs", "math", "view"];

/// The bundled package whose prefix is not reserved. Whatever else has that prefix hides it.
pub(crate) const LIST_PREFIX: &str = "list";

/// The path and text of each bundled file. A path's folder is its package's prefix.
pub const BUNDLED_FILES: &[(&str, &str)] = &[
    ("runs/library.runs", include_str!("../bundled/runs/library.runs")),
    ("list/lists.runs", include_str!("../bundled/list/lists.runs")),
    ("list/order.runs", include_str!("../bundled/list/order.runs")),
    ("math/elementary.runs", include_str!("../bundled/math/elementary.runs")),
    ("math/random.runs", include_str!("../bundled/math/random.runs")),
    ("math/rounding.runs", include_str!("../bundled/math/rounding.runs")),
    ("math/vectors.runs", include_str!("../bundled/math/vectors.runs")),
    ("view/assets.runs", include_str!("../bundled/view/assets.runs")),
    ("view/colors.runs", include_str!("../bundled/view/colors.runs")),
    ("view/shapes.runs", include_str!("../bundled/view/shapes.runs")),
    ("view/sounds.runs", include_str!("../bundled/view/sounds.runs")),
    ("view/sprites.runs", include_str!("../bundled/view/sprites.runs")),
    ("view/tones.runs", include_str!("../bundled/view/tones.runs")),
];

/// Where the files are said to be when they are nowhere on disk.
pub(crate) const ROOT: &str = "<bundled>";

#[salsa::input(singleton)]
struct Bundled {
    packages: BTreeMap<&'static str, Package>,
}

pub fn bundled_packages(db: &dyn Db) -> impl Iterator<Item = Package> {
    Bundled::get(db).packages(db).values().copied()
}

pub(crate) fn package(db: &dyn Db, prefix: &str) -> Option<Package> {
    Bundled::get(db).packages(db).get(prefix).copied()
}

pub(crate) fn install(db: &mut Database, root: &Path) {
    let mut packages = BTreeMap::new();
    for prefix in RESERVED_PREFIXES.into_iter().chain([LIST_PREFIX]) {
        let (key, own) = (format!("{ROOT}/{prefix}").into(), Some(prefix.into()));
        let package =
            Package::builder(key, own, vec![], vec![], DEFAULT_LIST_LIMIT, BTreeMap::new())
                .durability(Durability::HIGH)
                .new(db);
        let files = BUNDLED_FILES
            .iter()
            .filter(|(path, _)| Path::new(path).starts_with(prefix))
            .map(|&(path, text)| SourceFile { path: root.join(path), text: text.into() })
            .map(|source| File::with_durability(db, package, source, Durability::HIGH))
            .collect();
        package.set_files(db).to(files);
        packages.insert(prefix, package);
    }
    let _ = Bundled::builder(packages).durability(Durability::HIGH).new(db);
}
