//! The summaries of a file that it carries as durable inputs. Queries further on compute them.

use runs_value::Name;

use super::File;
use crate::hir::ItemKind;

/// What one file gives its package. It follows from the text alone, so its copy outlasts any change
/// to the manifest.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    pub(crate) declared: Vec<Declared>,
    pub(crate) data_sources: Vec<String>,
    pub(crate) extends: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Declared {
    pub(crate) file: File,
    pub(crate) bare_name: Name,
    /// As written.
    pub(crate) prefix: Option<Name>,
    pub(crate) kind: ItemKind,
    pub(crate) members: Vec<Name>,
}

/// A declaration's name as it is written, with one name that it refers to.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ReferenceEdge {
    pub(crate) prefix: Option<Name>,
    pub(crate) name: Name,
    pub(crate) reference: NameReference,
}

/// A name that may refer to a declaration.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct NameReference {
    pub(crate) prefix: Option<Name>,
    pub(crate) name: Name,
    pub(crate) kind: ReferenceKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ReferenceKind {
    Type,
    /// A constant, an enum, or a member of one.
    Value,
    /// A Processor, a Network, or an enum's member.
    Code,
}
