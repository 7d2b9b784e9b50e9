//! What an editor can ask about RUNS source, as plain functions from a position to data.
//!
//! Nothing here knows a protocol or does I/O. Offsets and ranges are in bytes. A function that
//! looks beyond one file is given the packages that the user works on, dependencies included.

mod completion;
mod edit;
mod firings;
mod fixes;
mod hierarchy;
mod hover;
mod inlay;
mod inline_values;
mod locate;
mod navigation;
mod outline;
mod ranges;
mod references;
mod rename;
mod semantic;
mod signature_help;
mod spelling;

pub use completion::{Completion, Completions, completions, describe_completion};
pub use edit::Edit;
pub use fixes::fixes;
pub use hierarchy::{CallSites, callable_at, incoming_calls, outgoing_calls};
pub use hover::{Hover, hover};
pub use inlay::{Hint, HintKind, inlay_hints};
pub use inline_values::inline_values;
pub use locate::{Kind, Position};
pub use navigation::{definition, implementations, type_definition};
pub use outline::{Heading, document_outline, workspace_symbols};
pub use ranges::{Fold, folds, selection_ranges};
pub use references::{Reference, highlights, references};
pub use rename::{Companions, Renaming, Replay, prepare_rename, rename, renames_made};
pub use semantic::{Token, semantic_tokens};
pub use signature_help::{SignatureHelp, signature_help};
