//! Editor features for RUNS, as pure functions from a file position to data.
//!
//! Nothing here knows a protocol or does I/O. Offsets and ranges are in bytes. A function that
//! looks beyond one file is given the packages that the user works on, dependencies included.
//!
//! | Module | Job |
//! |---|---|
//! | `completion`, `signature_help` | Help while typing. |
//! | `hover`, `firing_bound`, `inlay_hints` | Types and computed facts, shown at the code. |
//! | `semantic_tokens`, `inline_values` | Highlighting, and values beside the code at a stop. |
//! | `navigation`, `references`, `hierarchy` | Definitions, uses, and the call hierarchy. |
//! | `outline`, `ranges` | Symbols, and folding and selection ranges. |
//! | `fixes`, `refactorings`, `rename` | Quick fixes, other rewrites, and rename. |
//! | `locate`, `callee`, `display`, `edit` | Shared: position to symbol, call to callee, types as text, and tree edits. |

mod callee;
mod completion;
mod display;
mod edit;
mod firing_bound;
mod fixes;
mod hierarchy;
mod hover;
mod inlay_hints;
mod inline_values;
mod locate;
mod navigation;
mod outline;
mod ranges;
mod refactorings;
mod references;
mod rename;
mod semantic_tokens;
mod signature_help;

pub use completion::{Completion, Completions, completions, describe_completion};
pub use edit::Edit;
pub use fixes::fixes;
pub use hierarchy::{CallSites, callable_at, incoming_calls, outgoing_calls};
pub use hover::{Hover, hover};
pub use inlay_hints::{Hint, HintKind, inlay_hints};
pub use inline_values::inline_values;
pub use locate::{FilePosition, SemanticKind};
pub use navigation::{definition, implementations, type_definition};
pub use outline::{OutlineEntry, document_outline, workspace_symbols};
pub use ranges::{Fold, folds, selection_ranges};
pub use refactorings::refactorings;
pub use references::{Reference, highlights, references};
pub use rename::{
    NonSourceFiles, RecordedRename, RenameResult, detect_renames, prepare_rename, rename,
};
pub use semantic_tokens::{Token, semantic_tokens};
pub use signature_help::{SignatureHelp, signature_help};
