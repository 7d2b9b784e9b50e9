//! The meaning of RUNS source: names, types, shapes, guards, diagnostics, and lowering to IR.
//!
//! Every front end asks this one salsa [`Database`]. It does no I/O: whoever owns the database
//! feeds it [`Package`]s and [`File`]s.
//!
//! ```
//! use runs_analysis::{Code, Database, file_diagnostics};
//!
//! let mut db = Database::default();
//! let file = db.add_lone_file("ship.runs", "record ship\n  fuel: nit\n");
//! let [typo] = file_diagnostics(&db, file) else { panic!("one mistake gives one diagnostic") };
//! assert_eq!(typo.code, Code::UnknownType);
//! assert_eq!(typo.help.as_deref(), Some("did you mean `int`?"));
//! ```

mod bundled;
mod check;
mod compile;
mod cycles;
mod db;
mod diagnostic;
mod hir;
mod items;
mod lexicon;
mod link;
mod mentions;
mod notes;
mod outline;
mod resolve;
mod shapes;
mod variants;

pub use bundled::{BUNDLED_FILES, RESERVED_PREFIXES, bundled_packages};
pub use check::{BUILT_IN_FUNCTIONS, BuiltIn, Constant, MANIFESTATION_SOURCE, Meaning, Signature};
pub use compile::{
    CompileError, GameSettings, VIEW_LIST_LIMIT, compile_call, compile_expression, compile_game,
    compile_view, function, meaning, tick_of,
};
pub use db::{DEFAULT_LIST_LIMIT, Database, Db, Dependency, File, Package};
pub use diagnostic::{
    Code, Diagnostic, Fix, Location, Printer, Remedy, Severity, explain, file_diagnostics,
    prepare_file,
};
pub use items::{Item, ItemKind, file_items, find, package_items, packages_seen_from, parse};
pub use lexicon::{Nameable, is_prefix, names_like};
// TEMPORARY: until every import names its own crate.
pub use notes::{
    CURSOR, Cursor, Notes, Occurrence, Symbol, Usage, Visible, notes_of, probe, ties_of,
};
pub use outline::data_sources;
pub use resolve::{BUILT_IN_TYPES, lookup, written_name};
pub use runs_text::suggest::did_you_mean as near_miss;
pub use shapes::fits;
pub use variants::{
    Copies, Replacement, extensions_of, is_variant, replacement_diagnostics, replacement_of,
};
