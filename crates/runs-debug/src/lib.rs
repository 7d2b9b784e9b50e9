//! Stops, steps and inspects a RUNS game, forwards and backwards. It knows no protocol.
//!
//! A tick is a pure function of the state and the inputs, so nothing is ever left half done, and a
//! stop is only a tick and a count of steps. History can rebuild any tick's start, and the
//! interpreter can then replay that tick to any step. Results only ever come from native code.
//!
//! Between stops the game runs as a *scout*: a native copy of its code that gives up on a tick as
//! soon as a breakpoint would be hit. Only such a tick goes to the interpreter.
//!
//! | Module | Job |
//! |---|---|
//! | `sources`, `follow` | The source as it is now, and finding a place of one version in another. |
//! | `outline` | The steps of each function, and the phases around them. |
//! | `breakpoints`, `traps`, `formula` | What is asked for, and what that is in one version's code. |
//! | `scout`, `lookout` | Finding the ticks in which something happens. |
//! | `take`, `writes` | Finding the step within a tick. |
//! | `pilot` | Moving about, setting values, going on after an edit, and keeping in step with a player. |
//! | `venue` | Where the game's inputs come from. |
//! | `stop`, `frames`, `scopes`, `variable`, `path`, `spot`, `reads`, `evaluate`, `complete` | What can be seen at a stop. |

mod breakpoints;
mod complete;
mod evaluate;
mod follow;
mod formula;
mod frames;
mod lookout;
mod outline;
mod path;
mod pilot;
mod reads;
mod scopes;
mod scout;
mod sources;
mod spot;
mod stop;
mod take;
mod traps;
mod variable;
mod venue;
mod writes;

pub use breakpoints::{Breakpoint, BreakpointId, Target, Unplaced, Wish};
pub use complete::{Completion, CompletionKind};
pub use evaluate::EvaluateError;
pub use frames::Frame;
pub use path::StatePath;
pub use pilot::{Event, Motion, Pause, Pilot};
pub use runs_analysis::{Diagnostic, Location};
pub use scopes::{Scope, ScopeKind};
pub use sources::{SharedSources, Sources};
pub use stop::{Reason, Stop};
pub use variable::{Parts, Variable};
pub use venue::{Headless, Script, Venue};
