//! Runs native code, whether the JIT has just made it or a linker put it in this program.
//!
//! Every function is passed the context, below which lie 8-byte [`Cell`]s, and its own frame in the
//! scratch area above it. The frames of its callees follow that. A function returns 0, or else the
//! number of the [`FaultPoint`] at which it stopped.
//!
//! | Module | Job |
//! |---|---|
//! | `loaded` | An entry point that is ready to run. |
//! | `context`, `tables` | Working memory, side tables, and the decoding of faults. |
//! | `worker_pool` | Parallel dispatch. |

mod context;
mod loaded;
mod tables;
mod worker_pool;

pub use context::Cell;
pub use loaded::{Loaded, Root, sort_pairs};
pub use tables::{Cause, FaultPoint, FunctionTable, Tables};
pub use worker_pool::{OUT_OF_BUDGET, parallel_dispatch};
