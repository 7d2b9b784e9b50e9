//! Native code for RUNS, through Cranelift.
//!
//! ```text
//! IR ─ verify ─ lower ─ MIR ─ mir_passes ─ emit ─ Cranelift IR ─ clif_passes ─ backend
//! ```
//!
//! A module uses only those above it in this table. A test holds the code to that.
//!
//! | Module | Has |
//! |---|---|
//! | `error` | Why code could not be generated |
//! | `stack` | Stack space for recursion |
//! | `dump` | The text of a function after each pass |
//! | `mir` | The mid-level IR, and its printer |
//! | `type_info` | How types split into scalars, and how their layouts relate |
//! | `lower` | IR to MIR: scalar replacement, outlining, and the dependence check of a dispatch |
//! | `mir_passes` | Liveness |
//! | `clif` | This crate's conventions for Cranelift IR |
//! | `clif_passes` | DCE, jump tables, if-conversion, SLP vectorization, and back edges |
//! | `analysis` | Inlining costs, ranges, aliasing, available loads, and storage |
//! | `target` | The `Backend` trait, and what it says of its target |
//! | `compiled` | Compiled functions and programs, with the assumptions that let them be reused |
//! | `cache` | MIR and compiled functions that a loaded program still uses |
//! | `emit` | MIR to Cranelift IR: inlining, unrolling, copy elision, check elimination, hoisting |
//! | `compile` | The driver, which starts with [`runs_ir::verify()`] |
//! | `backend` | Machine code: in memory, as a program's object file, or as a C library |
//! | `inspect` | Dumps, for `runs build --emit mir` and `--emit clif` |

mod analysis;
mod backend;
mod cache;
mod clif;
mod clif_passes;
mod compile;
mod compiled;
mod dump;
mod emit;
mod error;
mod inspect;
mod lower;
mod mir;
mod mir_passes;
mod stack;
mod target;
mod type_info;

pub use backend::{Jit, Library, ProgramObject};
pub use compiled::Statistics;
pub use dump::Dump;
pub use error::Error;
pub use inspect::{dump_clif, dump_mir};
