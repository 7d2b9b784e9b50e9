//! The fields and members that data files name.
//!
//! A rename edits JSON. Spreadsheets and levels belong to other programs, which would save over an
//! edit, so there the old name stays, and a `was:` goes on reading it.

use indexmap::IndexSet;
use runs_analysis::{Db, Package, Symbol, data_reads_of, package_items};

use super::NameUse;
use super::former_names::parts_of;

#[derive(Default)]
pub(super) struct DataNames {
    pub(super) editable: Vec<NameUse>,
    /// What data goes on calling by its old name.
    pub(super) kept: IndexSet<Symbol>,
}

impl DataNames {
    pub(super) fn of(db: &dyn Db, packages: &[Package]) -> DataNames {
        let mut names = DataNames::default();
        let items = packages.iter().flat_map(|&package| package_items(db, package));
        for read in items.flat_map(|item| data_reads_of(db, item)) {
            // Data with an error may name any part, past where reading stopped.
            if read.value.is_none() {
                names.kept.extend(parts_of([read.ty]));
            }
            for (symbol, location) in read.names {
                match location {
                    Some(location) => names.editable.push((symbol, location)),
                    None => _ = names.kept.insert(symbol),
                }
            }
        }
        names
    }
}
