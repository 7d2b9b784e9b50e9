//! A time-travelling debugger for RUNS games: it stops, steps and inspects, forwards and backwards.
//! It knows no protocol.
//!
//! This is record-and-replay debugging, as in rr. A tick is a pure function of the state and the
//! inputs, so a stop is only a tick number and a count of steps. History can rebuild the start of
//! any tick, and the interpreter can then replay that tick to any step. The game's own state only
//! ever comes from native code.
//!
//! Between stops the game runs as instrumented native code, which abandons a tick as soon as a
//! breakpoint would be hit. Only such a tick is replayed on the interpreter.
//!
//! | Module | Job |
//! |---|---|
//! | `controller` | Execution control: stepping, reverse execution, edit and continue, `:why`. |
//! | `target`, `test_run` | The game or the test that is debugged, and where its inputs come from. |
//! | `sources`, `position_map` | The current source, and mapping positions between versions. |
//! | `step_table` | The steps of each function, and the phases around them. |
//! | `breakpoints`, `condition` | Resolving breakpoint requests, and compiling their conditions. |
//! | `resolved_breakpoints`, `breakpoint_cache` | The breakpoints of each program version. |
//! | `instrumented` | Finding the ticks that hit a breakpoint, at native speed. |
//! | `tick_replay`, `writes` | Finding the step or the write within a tick. |
//! | `stop`, `frames`, `scopes`, `variable`, `reads` | The stack and the values at a stop. |
//! | `path`, `place` | Naming a part of a value, and tracing it to the state. |
//! | `expression`, `evaluate`, `complete` | Expressions that the user types. |

mod breakpoint_cache;
mod breakpoints;
mod complete;
mod condition;
mod controller;
mod evaluate;
mod expression;
mod frames;
mod instrumented;
mod path;
mod place;
mod position_map;
mod reads;
mod resolved_breakpoints;
mod scopes;
mod sources;
mod step_table;
mod stop;
mod target;
mod test_run;
mod tick_replay;
mod variable;
mod writes;

pub use breakpoints::{
    Breakpoint, BreakpointId, BreakpointRequest, BreakpointTarget, ResolveError,
};
pub use complete::{Completion, CompletionKind};
pub use controller::{Controller, Event, PauseFlag, ResumeAction};
pub use evaluate::EvaluateError;
pub use frames::Frame;
pub use path::StatePath;
pub use runs_analysis::{Diagnostic, Location};
pub use scopes::{Scope, ScopeKind};
pub use sources::{SharedSources, Sources};
pub use stop::{Reason, Stop};
pub use target::{DebugTarget, HeadlessOptions, HeadlessTarget};
pub use variable::{ChildCount, Variable};
