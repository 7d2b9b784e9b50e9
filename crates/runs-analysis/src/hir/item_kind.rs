//! The kinds of declaration.

use super::{Header, Port, Section};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Number,
    Enum,
    Field,
    Record,
    Const,
    Extend,
    Processor,
    /// A Network with `inputs:` and `outputs:`.
    SubNetwork,
    Network,
    Test,
}

impl ItemKind {
    pub fn is_type(self) -> bool {
        matches!(self, ItemKind::Number | ItemKind::Enum | ItemKind::Field | ItemKind::Record)
    }

    /// Whether it is a Processor or a Network of either kind.
    pub fn is_code(self) -> bool {
        matches!(self, ItemKind::Processor | ItemKind::SubNetwork | ItemKind::Network)
    }

    pub fn has_body(self) -> bool {
        self.is_code() || self == ItemKind::Test
    }

    /// Whether its body is statements, as opposed to phases.
    pub fn has_statements(self) -> bool {
        matches!(self, ItemKind::Processor | ItemKind::Test)
    }

    /// Such as "a record", for a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            ItemKind::Number => "a number type",
            ItemKind::Enum => "an enum",
            ItemKind::Field => "a named Field",
            ItemKind::Record => "a record",
            ItemKind::Const => "a constant",
            ItemKind::Extend => "an extension",
            ItemKind::Processor => "a Processor",
            ItemKind::SubNetwork => "a sub-Network",
            ItemKind::Network => "a top-level Network",
            ItemKind::Test => "a test",
        }
    }

    /// `is_bracketed` says that brackets follow its name, which may list no port.
    pub(super) fn of(header: &Header, is_bracketed: bool) -> ItemKind {
        let is_plain = |port: &Port| matches!(port.section, Section::Inputs | Section::Outputs);
        match header {
            Header::Number(_) => ItemKind::Number,
            Header::Enum(_) => ItemKind::Enum,
            Header::Alias(_) => ItemKind::Field,
            Header::Record { .. } => ItemKind::Record,
            Header::Const { .. } => ItemKind::Const,
            Header::Extend(_) => ItemKind::Extend,
            Header::Processor(_) => ItemKind::Processor,
            Header::Network(ports) if is_bracketed || ports.first().is_some_and(is_plain) => {
                ItemKind::SubNetwork
            }
            Header::Network(_) => ItemKind::Network,
            Header::Test => ItemKind::Test,
        }
    }
}
