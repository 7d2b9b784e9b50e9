//! The analyses that `emit` consults. None of them generates an instruction.
//!
//! All but `inline_cost` are online: `emit` walks structured code in execution order and updates
//! them as it goes. So they see through inlining and unrolling, and need no control-flow graph.

pub(crate) mod alias;
pub(crate) mod available_loads;
pub(crate) mod inline_cost;
pub(crate) mod range;
pub(crate) mod storage;
