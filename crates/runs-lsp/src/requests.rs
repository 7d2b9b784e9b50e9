//! Request handlers. Each is a function from a snapshot and the parameters to the response.

mod annotations;
mod code_actions;
mod completion;
mod navigation;
mod rename;
mod run_and_debug;
mod scores;
mod symbols;

pub(crate) use annotations::*;
pub(crate) use code_actions::*;
pub(crate) use completion::*;
pub(crate) use navigation::*;
pub(crate) use rename::*;
pub(crate) use run_and_debug::*;
pub(crate) use symbols::*;
