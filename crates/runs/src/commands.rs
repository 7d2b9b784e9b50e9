//! Each module has an `Args`, whose doc comment is the command's help and whose `run` does it.

pub(crate) mod add;
pub(crate) mod aems;
pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod dap;
pub(crate) mod eval;
pub(crate) mod explain;
pub(crate) mod fetch;
pub(crate) mod fmt;
pub(crate) mod fork;
pub(crate) mod graph;
pub(crate) mod key;
pub(crate) mod lineage;
pub(crate) mod lsp;
pub(crate) mod maps;
pub(crate) mod new;
pub(crate) mod play;
pub(crate) mod publish;
pub(crate) mod relay;
pub(crate) mod run;
pub(crate) mod search;
pub(crate) mod setup;
pub(crate) mod test;
pub(crate) mod update;
pub(crate) mod vendor;
