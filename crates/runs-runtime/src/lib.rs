//! A running game: its state, its ticks, its history, and swapping its code.
//!
//! It starts from a [`runs_ir::Game`], and knows nothing of sources, syntax or salsa.
//!
//! | To | Use |
//! |---|---|
//! | Compile, on any thread | [`Build::new`], [`Build::with_view`] |
//! | Tick and branch, with no history | [`Simulation`], [`Snapshot`] |
//! | Play | [`Runner::start_with_seed`], [`Runner::set_inputs`], [`Runner::tick`] |
//! | Draw | [`Runner::draw`] |
//! | Change it | [`Runner::reload`], [`Runner::edit`], [`Runner::take_default`], [`Runner::restart`] |
//! | Seek | [`Runner::history`], [`Runner::marks`], [`Runner::seek`], [`Runner::resume`] |
//! | Plot and profile | [`Runner::number`], [`HistorySegment::sample`], [`PhaseTimer`] |
//! | Replay with an edit | [`Runner::segment`], [`HistorySegment::under`], [`Rerun`] |
//! | Save and load | [`Runner::save`], [`Save`], [`Runner::start_from`], [`Runner::load`] |
//! | Record and replay | [`Runner::record`], [`Runner::stop_recording`], [`Replay`] |
//!
//! | Module | Job |
//! |---|---|
//! | `engine`, `code_cache`, `metadata` | Compiled code, and a built game's metadata. |
//! | `simulation`, `snapshot`, `inputs` | Ticking, and all that a tick depends on. |
//! | `runner`, `reload`, `history`, `rerun` | Hot reload, seeking, and differential replay. |
//! | `migration`, `former_names` | Moving values to new types, and reading old names. |
//! | `files` | Saves, recordings and inputs files. |
//! | `view`, `call`, `profiler` | Drawing, calling one Processor, and profiling. |
//! | `path`, `report`, `fault` | Naming a part of the state, and reporting results and faults. |

mod call;
mod code_cache;
mod engine;
mod fault;
mod files;
mod former_names;
mod history;
mod inputs;
mod metadata;
mod migration;
mod path;
#[cfg(feature = "jit")]
mod profiler;
mod reload;
mod report;
mod rerun;
mod runner;
mod simulation;
mod snapshot;
mod view;

pub use call::{Call, CallError};
pub use engine::{Build, Engine, LoadError};
pub use fault::FaultReport;
pub use files::{
    FileError, InputLine, InputLines, InputsFile, LastPart, Mismatch, RECORDING_FILE, Replay,
    ReplayError, ReplayFrom, SAVE_FILE, Save, without_bom,
};
pub use history::{DEFAULT_HISTORY_CAP, Mark, MarkKind};
pub use inputs::Inputs;
pub use metadata::GameMetadata;
pub use migration::{Change, ChangeKind, Migration};
#[cfg(feature = "jit")]
pub use profiler::{PhaseTime, PhaseTimer};
pub use report::{Report, ReportExtras};
pub use rerun::{Difference, HistorySegment, Rerun, Side};
pub use runner::{Attempt, HEADLESS_HISTORY_CAP, NotInHistory, Runner, Script};
pub use simulation::{Simulation, StartError};
pub use snapshot::{Snapshot, init_memory};
