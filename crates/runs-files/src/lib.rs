//! Reading and writing files so that nothing is lost.
//!
//! | To | Use |
//! |---|---|
//! | Rewrite a file that is ours, or that the user asked to have changed | [`write_atomically`] |
//! | Write to a path that the user named as an output | [`Output`] |
//! | Read JSON | [`json`] |
//!
//! `draft` replaces a file atomically, `output` decides whether it may, and `backup` keeps the old.

mod backup;
mod draft;
pub mod json;
mod output;

pub use backup::Backup;
pub use draft::{Draft, write_atomically};
pub use output::{Kind, Output};
