//! Stops, steps and inspects a RUNS game. It knows no protocol and starts no threads.
//!
//! A tick is a pure function of the state and the inputs, so nothing is ever left half done. To
//! stop, the interpreter copies its stack and abandons the tick. To go on, it runs that tick again
//! from the start and lets as many steps go by. So a stop is only a tick and a count of steps, and
//! debugging cannot change a result. A tick in which nothing can stop runs as native code.
//!
//! | Module | Job |
//! |---|---|
//! | `debugger` | Launches a game, and hands it out to be run. |
//! | `timeline` | The game between two ticks. |
//! | `outline` | The steps of each function, and the phases around them. |
//! | `breakpoints` | From a line to a step. |
//! | `run` | Goes on to the next stop. |
//! | `stop`, `frames`, `scopes`, `variable`, `evaluate` | What can be seen there. |

mod breakpoints;
mod debugger;
mod evaluate;
mod frames;
mod outline;
mod run;
mod scopes;
mod stop;
mod timeline;
mod variable;

pub use breakpoints::{Breakpoint, BreakpointId, Unplaced};
pub use debugger::{Debugger, Event, Launch, LaunchError};
pub use evaluate::EvaluateError;
pub use frames::Frame;
pub use run::{Halt, Motion, Run};
pub use runs_analysis::{Diagnostic, Location};
pub use scopes::{Scope, ScopeKind};
pub use stop::{Reason, Stop};
pub use variable::{Parts, Variable};
