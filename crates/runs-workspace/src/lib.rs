//! Finds packages on disk and in an editor, and keeps the analyzer's database in step with them.
//!
//! A [`Workspace`] is the only writer. It dereferences to a [`Snapshot`], which answers queries and
//! can be cloned for another thread.
//!
//! Loading has three steps: `listing` walks a folder and applies `ignores`; `scan` reads manifests
//! and follows dependencies; `database_sync` sets the salsa inputs that differ. `watcher` says when
//! to load again.
//!
//! Paths are shown as they were given, and compared in canonical form (`disk::canonical`), so two
//! paths to one file are one file.
//!
//! | Module | Job |
//! |---|---|
//! | `workspace`, `snapshot`, `overlays` | The writer, its read-only view, and editor buffers. |
//! | `listing`, `ignores`, `scan`, `disk`, `watcher` | Finding, reading and watching files. |
//! | `manifest`, `input`, `control` | `runs.toml`, and its `[input]` bindings. |
//! | `database_sync`, `variants`, `data` | Setting the inputs of the database. |
//! | `assets` | Checking images and samples, and giving them to hosts. |
//! | `build`, `diagnostics`, `unsupported` | Compiling a package, and collecting its diagnostics. |
//! | `commons`, `bundled`, `publishing` | Fetched and bundled packages, and what is published. |
//! | `scores`, `test_files` | A package's Scores and tests. |
//! | `parallel`, `stack` | Threads for queries. |

mod assets;
mod build;
mod bundled;
mod commons;
mod control;
mod data;
mod database_sync;
mod diagnostics;
mod disk;
mod ignores;
mod input;
mod listing;
mod manifest;
mod overlays;
mod parallel;
mod publishing;
mod scan;
mod scores;
mod snapshot;
mod stack;
mod test_files;
mod unsupported;
mod variants;
mod watcher;
mod workspace;

pub use assets::{Asset, Assets};
pub use build::BuildError;
pub use bundled::home;
pub use diagnostics::remove_repeats;
pub use disk::{MANIFEST_NAME, is_source, read_text};
pub use ignores::Ignored;
pub use input::{InputBinding, InputSource};
pub use manifest::{CommonsSettings, Manifest};
pub use publishing::PublishError;
pub use snapshot::{PackageInfo, Snapshot};
pub use stack::{address_space_limit, stack_bytes};
pub use test_files::is_test;
pub use unsupported::unsupported_notation;
pub use watcher::WatchError;
pub use workspace::{OpenError, Repairs, Workspace};
