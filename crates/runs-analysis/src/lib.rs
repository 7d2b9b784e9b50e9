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
//!
//! # The order of the modules
//!
//! Each module uses only those that are declared before it below. The one exception is
//! `const_eval`: a bound or a default may call a Processor, so inference reaches the later stages
//! through that module, and through no other. `tests/analysis/layers.rs` checks this.
//!
//! # The modules, by job
//!
//! | Module | Job |
//! |---|---|
//! | `hir`, `diagnostic` | Declarations without text offsets, and what is reported about them. |
//! | `shapes`, `access_path`, `stack` | Structural typing, paths to places, and stack growth. |
//! | `db`, `inputs`, `bundled`, `variants` | The database, and the packages in it. |
//! | `items`, `outline`, `resolve`, `symbol_index` | Declarations, and finding them by name. |
//! | `name_references`, `cycles` | Cycles among declarations, found before inference. |
//! | `game` | Finding a package's tick. |
//! | `infer`, `definition`, `symbol`, `tables` | Type inference, and the data that it returns. |
//! | `const_eval`, `step_limit` | Constant evaluation, and the limit on its work. |
//! | `data_assets` | The images and samples that data files name. |
//! | `passes`, `collect_diagnostics` | The checks after inference, and all diagnostics together. |
//! | `semantic_info` | What an editor reads from the tables. |
//! | `lower`, `link`, `added_fields`, `compile` | From the tables to a linked program. |

// Plain data.
mod stack;

mod hir;

mod diagnostic;

mod shapes;

mod access_path;

// Inputs, declarations and name resolution. Nothing here knows a type.
mod db;

mod bundled;

mod items;

mod outline;

mod resolve;

mod symbol_index;

mod name_references;

mod inputs;

mod variants;

mod cycles;

mod game;

// Type inference, after the data that it returns.
mod definition;

mod symbol;

mod tables;

mod infer;

mod step_limit;

mod data_assets;

// The readers of inference's tables.
mod semantic_info;

mod passes;

mod lower;

// Whole programs.
mod added_fields;

mod link;

mod collect_diagnostics;

mod const_eval;

mod compile;

pub use bundled::{BUNDLED_FILES, RESERVED_PREFIXES, bundled_packages};
pub use collect_diagnostics::{file_diagnostics, prepare_file};
pub use compile::{
    CompileError, ExpectFailure, Test, compile_call, compile_expression, compile_game,
    compile_test, compile_view, function, item_type, tick_of,
};
pub use data_assets::named_assets;
pub use db::{
    DEFAULT_LIST_LIMIT, Database, Db, Dependency, File, GameSettings, Package, Replacement,
};
pub use definition::{BUILT_IN_FUNCTIONS, BuiltIn, Constant, ItemType, Signature};
pub use diagnostic::{Code, Diagnostic, Fix, FixKind, Location, Printer, Severity, explain};
pub use hir::ItemKind;
pub use infer::{asset_handle, normalized_path};
pub use items::{Item, file_items, package_items, parse};
pub use outline::{MANIFESTATION_SOURCE, data_sources};
pub use resolve::{BUILT_IN_TYPES, find, lookup, packages_seen_from, written_name};
pub use semantic_info::{SemanticInfo, data_reads_of, linked_names_of, probe, semantic_info_of};
pub use shapes::fits;
pub use symbol::{CURSOR, Cursor, DataRead, Occurrence, Symbol, Usage, VisibleVariable};
pub use symbol_index::{IndexedSymbol, is_prefix, search_symbols};
pub use variants::{Copies, extensions_of, is_variant, replacement_diagnostics, replacement_of};
