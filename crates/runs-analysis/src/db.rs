//! The salsa database and its inputs. Everything else in this crate is derived from these.

mod summary;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use runs_text::SourceFile;
use runs_value::Name;
pub use salsa::Database as Db;
use salsa::Durability;

pub(crate) use self::summary::{Declared, NameReference, Outline, ReferenceEdge, ReferenceKind};

/// How many elements a `T[]` holds unless its package says otherwise.
pub const DEFAULT_LIST_LIMIT: u32 = 1024;

/// Cloning gives a snapshot for another thread. A write waits until every clone is dropped, and
/// makes their queries unwind with [`salsa::Cancelled`].
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    pub(crate) storage: salsa::Storage<Self>,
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
    /// Packages must not depend on each other in a cycle.
    pub dependencies: Vec<Dependency>,
    #[returns(copy)]
    pub list_limit: u32,
    /// The text of each file that a [`source:`](crate::data_sources) reaches, or why it cannot be
    /// read. A sound image or sample has the empty text.
    pub data: BTreeMap<String, Result<Arc<str>, String>>,
    /// What the paths of `data` start from, in diagnostics.
    #[default]
    pub folder: PathBuf,
    /// The dependency whose game is this one's, unless it names a tick of its own.
    #[default]
    pub game_from: Option<Name>,
    /// The manifest's `[game]`, which says what a test's variables are and how they start.
    #[default]
    pub game: GameSettings,
    #[default]
    pub replacements: Vec<Replacement>,
    /// The variant that this is one of the [`Copies`](crate::Copies) for.
    #[default]
    #[returns(copy)]
    pub copied_for: Option<Package>,
}

/// The `[game]` table of a manifest.
#[derive(Debug, Clone, PartialEq)]
pub struct GameSettings {
    /// `None` means the package's one top-level Network.
    pub tick: Option<String>,
    pub init: Option<String>,
    pub reload: Option<String>,
    /// It is compiled apart, by [`compile_view`](crate::compile_view), so that its errors stop no
    /// headless run.
    pub view: Option<String>,
    pub tick_rate: f64,
    pub tick_budget: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dependency {
    pub prefix: Name,
    /// `None` if it could not be loaded. Names under its prefix then draw no diagnostics.
    pub package: Option<Package>,
}

/// A line of `[replace]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
}

#[salsa::input(debug)]
pub struct File {
    #[returns(copy)]
    pub package: Package,
    pub(crate) contents: Arc<SourceFile>,
    /// Durable copies of what package-wide queries read from it. See [`crate::outline`].
    pub(crate) durable_outline: Option<Arc<Outline>>,
    /// Dropped at the first edit, since most keystrokes change these.
    pub(crate) durable_references: Option<Arc<[ReferenceEdge]>>,
}

impl Default for GameSettings {
    fn default() -> GameSettings {
        GameSettings {
            tick: None,
            init: None,
            reload: None,
            view: None,
            tick_rate: 60.0,
            tick_budget: 1 << 30,
        }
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
}
