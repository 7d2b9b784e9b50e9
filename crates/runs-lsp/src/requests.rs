//! Each request, as a function from its parameters to its answer.

mod completing;
mod fixing;
mod navigating;
mod playing;
mod renaming;
mod scores;
mod showing;
mod symbols;

pub(crate) use completing::*;
pub(crate) use fixing::*;
pub(crate) use navigating::*;
pub(crate) use playing::*;
pub(crate) use renaming::*;
pub(crate) use showing::*;
pub(crate) use symbols::*;
