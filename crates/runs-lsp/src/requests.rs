//! Request handlers. Each is a function from a snapshot and the parameters to the response.

mod completion;
mod code_actions;
mod navigation;
mod run_and_debug;
mod rename;
mod scores;
mod annotations;
mod symbols;

pub(crate) use completion::*;
pub(crate) use code_actions::*;
pub(crate) use navigation::*;
pub(crate) use run_and_debug::*;
pub(crate) use rename::*;
pub(crate) use annotations::*;
pub(crate) use symbols::*;
