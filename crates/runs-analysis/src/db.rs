//! The database and its inputs. Everything else in this crate is derived from these.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use runs_ir::{Name, SourceFile};
pub use salsa::Database as Db;
use salsa::{Durability, Setter};

use crate::bundled;
use crate::cycles::{Mentioning, file_mentions};
use crate::outline::{Outline, read_outline};
use crate::variants::Replacement;

/// How many elements a `T[]` holds unless its package says otherwise.
pub const DEFAULT_LIST_LIMIT: u32 = 1024;

/// Cloning gives a snapshot for another thread. A write waits until every clone is dropped, and
/// makes their queries unwind with [`salsa::Cancelled`].
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl Db for Database {}

/// A set of files that share one namespace.
#[salsa::input(debug)]
pub struct Package {
    /// Unique among the packages that any one package sees.
    pub key: Name,
    /// `None` for a folder or a lone file with no manifest, which may declare under any prefix.
    pub prefix: Option<Name>,
    pub files: Vec<File>,
    /// Packages must not depend on each other in a circle.
    pub dependencies: Vec<Dependency>,
    #[returns(copy)]
    pub list_limit: u32,
    /// The text of each of [`data_sources`](crate::data_sources), or why it cannot be read.
    pub data: BTreeMap<String, Result<Arc<str>, String>>,
    /// The dependency whose game is this one's, unless it names a tick of its own.
    #[default]
    pub game_from: Option<Name>,
    #[default]
    pub replacements: Vec<Replacement>,
    /// The variant that this is one of the [`Copies`](crate::Copies) for.
    #[default]
    #[returns(copy)]
    pub copied_for: Option<Package>,
    /// What its constants and data have cost, of those that the database holds.
    #[default]
    pub(crate) steps_held: Arc<AtomicU64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dependency {
    pub prefix: Name,
    /// `None` if it could not be loaded. Names under its prefix then draw no diagnostics.
    pub package: Option<Package>,
}

#[salsa::input(debug)]
pub struct File {
    #[returns(copy)]
    pub package: Package,
    pub(crate) contents: Arc<SourceFile>,
    /// Durable copies of what package-wide queries read from it. See [`crate::outline`].
    pub(crate) outline_copy: Option<Arc<Outline>>,
    /// Dropped at the first edit, since most keystrokes change these.
    pub(crate) mentions_copy: Option<Arc<[Mentioning]>>,
}

impl Database {
    /// A database that holds the bundled packages, whose files it places under `bundled_root`.
    pub fn new(bundled_root: &Path) -> Database {
        Database::with_storage(salsa::Storage::default(), bundled_root)
    }

    /// A database that tells `log` of each event, such as a query being run.
    pub fn with_event_log(log: impl Fn(salsa::Event) + Send + Sync + 'static) -> Database {
        Database::with_storage(salsa::Storage::new(Some(Box::new(log))), Path::new(bundled::ROOT))
    }

    /// Adds a package that has no files yet.
    pub fn add_package(&mut self, key: &str, prefix: Option<&str>) -> Package {
        let (key, prefix) = (key.into(), prefix.map(Name::from));
        Package::builder(key, prefix, Vec::new(), Vec::new(), DEFAULT_LIST_LIMIT, BTreeMap::new())
            .durability(Durability::MEDIUM)
            .new(self)
    }

    /// Adds a package with no manifest and one file.
    pub fn add_lone_file(&mut self, path: &str, text: &str) -> File {
        let package = self.add_package(path, None);
        let file = File::create(self, package, path.into(), text);
        package.set_files(self).to(vec![file]);
        file
    }

    fn with_storage(storage: salsa::Storage<Database>, bundled_root: &Path) -> Database {
        let mut db = Database { storage };
        bundled::install(&mut db, bundled_root);
        db
    }
}

impl Default for Database {
    fn default() -> Database {
        Database::new(Path::new(bundled::ROOT))
    }
}

impl Package {
    /// The package whose `extend` and `[replace]` hold here.
    pub(crate) fn variant(self, db: &dyn Db) -> Package {
        self.copied_for(db).unwrap_or(self)
    }
}

impl File {
    /// A file that is still to be listed in its package's `files`.
    pub fn create(db: &dyn Db, package: Package, path: PathBuf, text: &str) -> File {
        File::with_durability(db, package, SourceFile { path, text: text.into() }, Durability::LOW)
    }

    pub fn source(self, db: &dyn Db) -> &Arc<SourceFile> {
        self.contents(db)
    }

    /// Changes the path and the text, and says whether they differed.
    pub fn set_source(self, db: &mut Database, source: SourceFile) -> bool {
        if **self.source(db) == source {
            return false;
        }
        self.set_contents(db).with_durability(Durability::LOW).to(Arc::new(source));
        self.package(db).renew_allowance(db);
        self.copy_outline(db);
        if self.mentions_copy(db).is_some() {
            self.set_mentions_copy(db).to(None);
        }
        true
    }

    /// Says that the file is likely to stay as it is, so that edits to others need not look at it.
    pub fn settle(self, db: &mut Database) {
        if self.outline_copy(db).is_none() {
            self.copy_outline(db);
            let mentions = file_mentions(db, self).clone();
            self.set_mentions_copy(db).to(Some(mentions));
        }
    }

    pub fn set_text(self, db: &mut Database, text: &str) {
        self.set_source(db, SourceFile { path: self.source(db).path.clone(), text: text.into() });
    }

    pub(crate) fn with_durability(
        db: &dyn Db,
        package: Package,
        source: SourceFile,
        durability: Durability,
    ) -> File {
        File::builder(package, Arc::new(source), None, None)
            .durability(durability.max(Durability::MEDIUM))
            .contents_durability(durability)
            .new(db)
    }

    fn copy_outline(self, db: &mut Database) {
        let outline = read_outline(db, self).clone();
        if self.outline_copy(db).as_ref() != Some(&outline) {
            self.set_outline_copy(db).to(Some(outline));
        }
    }
}
