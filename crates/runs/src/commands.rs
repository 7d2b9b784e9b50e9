//! Each module has an `Args`, whose doc comment is the command's help and whose `run` does it.

pub(crate) mod check;
pub(crate) mod dap;
pub(crate) mod eval;
pub(crate) mod explain;
pub(crate) mod fmt;
pub(crate) mod graph;
pub(crate) mod lsp;
pub(crate) mod maps;
pub(crate) mod new;
pub(crate) mod play;
pub(crate) mod run;
pub(crate) mod setup;
pub(crate) mod test;
