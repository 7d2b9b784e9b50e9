//! The parts of a value that have a provenance of their own.

use runs_ir::Projection;
use runs_value::{Name, Type};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Part {
    Field(Name),
    /// Every element of a list.
    Element,
    /// It always has its declared type, and so hides nothing.
    MemberField {
        member: usize,
        field: usize,
    },
}

impl Part {
    /// Where a step into a `whole` leads, unless it only enters an optional.
    pub(super) fn at(step: &Projection, whole: &Type) -> Option<Part> {
        match *step {
            Projection::Field(position) => {
                Some(Part::Field(whole.as_record()?.fields()[position].name.clone()))
            }
            Projection::Index { .. } => Some(Part::Element),
            Projection::MemberField { member, field } => Some(Part::MemberField { member, field }),
            Projection::Present => None,
        }
    }

    pub(super) fn of<'t>(&self, whole: &'t Type) -> Option<&'t Type> {
        let whole = whole.without_optional();
        Some(match self {
            Part::Field(name) => &whole.as_record()?.field(name)?.1.ty,
            Part::Element => &whole.as_list()?.element,
            Part::MemberField { member, field } => {
                &whole.as_enum()?.fields(*member).fields()[*field].ty
            }
        })
    }
}
