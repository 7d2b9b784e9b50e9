//! Finds packages on disk and in an editor, and feeds them to the analyzer's database.
//!
//! A [`Workspace`] is the one writer. It dereferences to a [`Snapshot`], which answers questions
//! and can be cloned for another thread.
//!
//! Paths keep the spelling that they were given, and two spellings of one file are one file.

mod build;
mod bundled;
mod commons;
mod control;
mod data;
mod diagnostics;
mod disk;
mod feed;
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
mod test_files;
mod unsupported;
mod variants;
mod watcher;
mod workspace;

pub use build::BuildError;
pub use bundled::home;
pub use disk::{MANIFEST_NAME, is_source, read_text};
pub use ignores::Ignored;
pub use input::{InputBinding, InputSource};
pub use manifest::{CommonsSettings, Manifest};
pub use parallel::STACK_BYTES;
pub use publishing::PublishError;
pub use snapshot::{PackageInfo, Snapshot};
pub use test_files::is_test;
pub use unsupported::unsupported_notation;
pub use watcher::WatchError;
pub use workspace::{Mended, OpenError, Workspace};
