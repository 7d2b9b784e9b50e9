//! A running game: its state, its ticks, its history, and swapping its code.
//!
//! It starts from a [`runs_ir::Game`], and knows nothing of files, syntax or salsa.

mod call;
mod engine;
mod fault;
mod history;
mod inputs;
mod migration;
mod moment;
mod report;
mod runner;

pub use call::{Call, CallError};
pub use engine::{Build, Engine, LoadError};
pub use fault::FaultReport;
pub use inputs::Inputs;
pub use migration::{Change, ChangeKind, Migration};
pub use report::Report;
pub use runner::{NotInHistory, Runner, StartError};
