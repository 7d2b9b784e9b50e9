//! Creating the database and changing its inputs, which keeps the durable summaries of files
//! current.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use runs_text::SourceFile;
use runs_value::Name;
use salsa::{Durability, Setter};

use crate::bundled;
use crate::db::{DEFAULT_LIST_LIMIT, Database, File, Package};
use crate::name_references::file_references;
use crate::outline::read_outline;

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

impl File {
    /// Changes the path and the text, and says whether they differed.
    pub fn set_source(self, db: &mut Database, source: SourceFile) -> bool {
        if **self.source(db) == source {
            return false;
        }
        self.set_contents(db).with_durability(Durability::LOW).to(Arc::new(source));
        self.update_durable_outline(db);
        if self.durable_references(db).is_some() {
            self.set_durable_references(db).to(None);
        }
        true
    }

    /// Says that the file is likely to stay as it is, so that edits to others need not look at it.
    pub fn mark_durable(self, db: &mut Database) {
        if self.durable_outline(db).is_none() {
            self.update_durable_outline(db);
            let references = file_references(db, self).clone();
            self.set_durable_references(db).to(Some(references));
        }
    }

    pub fn set_text(self, db: &mut Database, text: &str) {
        self.set_source(db, SourceFile { path: self.source(db).path.clone(), text: text.into() });
    }

    fn update_durable_outline(self, db: &mut Database) {
        let outline = read_outline(db, self).clone();
        if self.durable_outline(db).as_ref() != Some(&outline) {
            self.set_durable_outline(db).to(Some(outline));
        }
    }
}
