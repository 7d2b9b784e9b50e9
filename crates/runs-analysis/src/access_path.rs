//! Access paths: a variable, and the projections that lead to a part of it.
//!
//! A path holds no source positions, so two mentions of one place compare equal. Indices are
//! compared symbolically, as [`IndexTerm`]s. Narrowing, definite assignment and the alias checks
//! all work on these.

use runs_ir::{BinaryOp, Site};
use runs_value::{ListType, Name, Type};

use crate::shapes::Part;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct VariableId(pub(crate) u32);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Variable {
    /// Empty for one that the source cannot name.
    pub(crate) name: Name,
    pub(crate) ty: Type,
}

/// `V` identifies a variable.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct AccessPath<V = VariableId> {
    pub(crate) variable: V,
    pub(crate) steps: Vec<Projection<V>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Projection<V = VariableId> {
    Field(usize),
    Index(IndexTerm<V>),
    /// The value of an optional that is known to be present.
    Present,
    /// A field of an enum that is known to hold this member.
    MemberField {
        member: usize,
        field: usize,
    },
}

/// Equal terms have equal values, so long as no variable in them is written.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum IndexTerm<V = VariableId> {
    Integer(i128),
    Read(AccessPath<V>),
    Cast(Type, Box<IndexTerm<V>>),
    Arithmetic(Box<IndexTerm<V>>, Vec<(BinaryOp, IndexTerm<V>)>),
    /// Anything else, with the variables that it reads. It equals no other mention.
    Opaque(Site, Vec<V>),
}

impl<V> From<V> for AccessPath<V> {
    fn from(variable: V) -> AccessPath<V> {
        AccessPath { variable, steps: Vec::new() }
    }
}

impl AccessPath {
    /// Whether one of the two certainly contains the other.
    pub(crate) fn must_alias(&self, other: &AccessPath) -> bool {
        self.variable == other.variable && self.steps.iter().zip(&other.steps).all(|(a, b)| a == b)
    }

    /// Whether one of the two contains the other, for some values of their indices.
    pub(crate) fn may_alias(&self, other: &AccessPath) -> bool {
        use {IndexTerm::Integer, Projection::Index};
        let may_meet = |(a, b): (&Projection, &Projection)| match (a, b) {
            (Index(Integer(a)), Index(Integer(b))) => a == b,
            (Index(_), Index(_)) => true,
            _ => a == b,
        };
        self.variable == other.variable && self.steps.iter().zip(&other.steps).all(may_meet)
    }

    /// The variables that its indices read.
    pub(crate) fn index_variables(&self) -> Vec<VariableId> {
        index_variables(&self.steps)
    }

    /// The path as source would spell it. An index that is not simple shows as `_`.
    pub(crate) fn display(&self, variables: &[Variable]) -> String {
        let root = &variables[self.variable.0 as usize];
        let (mut text, mut ty) = (root.name.to_string(), &root.ty);
        for step in &self.steps {
            match (step, ty) {
                (Projection::Field(position), Type::Record(record)) => {
                    text = format!("{text}.{}", record.fields()[*position].name);
                    ty = &record.fields()[*position].ty;
                }
                (&Projection::MemberField { member, field }, Type::TaggedUnion(union)) => {
                    let field = &union.fields(member).fields()[field];
                    (text, ty) = (format!("{text}.{}", field.name), &field.ty);
                }
                (Projection::Index(index), Type::List(list)) => {
                    text = match index {
                        IndexTerm::Integer(index) => {
                            format!("{text}[{}]", index_text(list, *index))
                        }
                        IndexTerm::Read(index) => format!("{text}[{}]", index.display(variables)),
                        _ => format!("{text}[_]"),
                    };
                    ty = &list.element;
                }
                _ => ty = ty.without_optional(),
            }
        }
        text
    }

    /// The same, inside a dispatch whose `element` is spelt `.`.
    pub(crate) fn display_in(
        &self,
        variables: &[Variable],
        element: Option<&AccessPath>,
    ) -> String {
        let text = self.display(variables);
        match element.and_then(|element| text.strip_prefix(&element.display(variables))) {
            Some(fields) if fields.starts_with('.') => fields.to_owned(),
            Some(rest) => format!(".{rest}"),
            None => text,
        }
    }
}

impl Projection {
    /// The type of this part of a `whole`.
    pub(crate) fn type_in<'t>(&self, whole: &'t Type) -> &'t Type {
        match (self, whole) {
            (Projection::Field(position), Type::Record(record)) => &record.fields()[*position].ty,
            (Projection::Index(_), Type::List(list)) => &list.element,
            (Projection::Present, Type::Optional(inner)) => inner,
            (&Projection::MemberField { member, field }, Type::TaggedUnion(union)) => {
                &union.fields(member).fields()[field].ty
            }
            _ => &Type::Unknown,
        }
    }

    /// The part of a `whole` that this leads to, unless it only enters an optional.
    pub(crate) fn part_in(&self, whole: &Type) -> Option<Part> {
        match self {
            Projection::Field(position) => {
                Some(Part::Field(whole.as_record()?.fields()[*position].name.clone()))
            }
            Projection::Index(_) => Some(Part::Element),
            Projection::MemberField { member, field } => {
                Some(Part::Field(whole.as_enum()?.fields(*member).fields()[*field].name.clone()))
            }
            Projection::Present => None,
        }
    }
}

impl IndexTerm {
    /// `self op operand`. A chain is one flat term, however it is parenthesised.
    pub(crate) fn then(self, op: BinaryOp, operand: IndexTerm) -> IndexTerm {
        match self {
            IndexTerm::Arithmetic(first, mut rest) => {
                rest.push((op, operand));
                IndexTerm::Arithmetic(first, rest)
            }
            first => IndexTerm::Arithmetic(Box::new(first), vec![(op, operand)]),
        }
    }

    fn variables(&self) -> Vec<VariableId> {
        match self {
            IndexTerm::Integer(_) => Vec::new(),
            IndexTerm::Read(path) => {
                path.index_variables().into_iter().chain([path.variable]).collect()
            }
            IndexTerm::Cast(_, operand) => operand.variables(),
            IndexTerm::Arithmetic(first, rest) => rest
                .iter()
                .flat_map(|(_, term)| term.variables())
                .chain(first.variables())
                .collect(),
            IndexTerm::Opaque(_, variables) => variables.clone(),
        }
    }
}

/// A constant index as source would spell it. That of a table is a member.
pub(crate) fn index_text(list: &ListType, index: i128) -> String {
    let member = list.keys.as_ref().and_then(|keys| keys.members.get(index as usize));
    member.map_or_else(|| index.to_string(), Name::to_string)
}

/// The variables that the indices among these steps read.
pub(crate) fn index_variables(steps: &[Projection]) -> Vec<VariableId> {
    let terms = steps.iter().filter_map(|step| match step {
        Projection::Index(term) => Some(term),
        _ => None,
    });
    terms.flat_map(IndexTerm::variables).collect()
}
