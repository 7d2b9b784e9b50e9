//! Enums, whose members may have fields.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::digest::{Digest, compare_by_digest, digest};
use crate::layout::UnionLayout;
use crate::{DeclName, Field, Name, RecordType, Type};

#[derive(Debug)]
pub struct EnumType {
    pub name: DeclName,
    /// At least one.
    pub members: Vec<Name>,
    /// For each member, the names that it had before, from its `was:` annotations.
    pub was: Vec<Vec<Name>>,
    /// A record of each member's fields. There are none unless some member has a field.
    pub(crate) payloads: Vec<Type>,
    positions: FxHashMap<Name, usize>,
    /// The members' positions, in the order of their names.
    pub(crate) by_name: Vec<usize>,
    pub(crate) layout: UnionLayout,
    /// Members overlap, so the size of a tagged union does not limit a walk over its types. What
    /// would take such a walk is kept here.
    pub(crate) depth: u32,
    pub(crate) holds_strings: bool,
    digest: Digest,
}

/// A member as it is declared.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct EnumMember {
    pub name: Name,
    /// The names that it had before, from its `was:` annotations.
    pub was: Vec<Name>,
    pub fields: Vec<Field>,
}

impl Type {
    /// A [`Type::TaggedUnion`] if any member has a field, and otherwise a [`Type::Enum`].
    /// The members' names must differ.
    pub fn enumeration(name: DeclName, members: Vec<EnumMember>) -> Type {
        let enumeration = Arc::new(EnumType::from_members(name, members));
        if enumeration.has_fields() {
            Type::TaggedUnion(enumeration)
        } else {
            Type::Enum(enumeration)
        }
    }

    /// An enum, with or without fields.
    pub fn as_enum(&self) -> Option<&EnumType> {
        match self {
            Type::Enum(enumeration) | Type::TaggedUnion(enumeration) => Some(enumeration),
            _ => None,
        }
    }
}

impl EnumType {
    /// An enum with no fields. The members' names must differ.
    pub fn new(name: DeclName, members: Vec<Name>) -> EnumType {
        EnumType::with_former_names(name, members.into_iter().map(|member| (member, Vec::new())))
    }

    /// As [`EnumType::new`], where each member comes with the names that it had before.
    pub fn with_former_names(
        name: DeclName,
        members: impl IntoIterator<Item = (Name, Vec<Name>)>,
    ) -> EnumType {
        let member = |(name, was)| EnumMember { name, was, fields: Vec::new() };
        EnumType::from_members(name, members.into_iter().map(member).collect())
    }

    fn from_members(name: DeclName, declared: Vec<EnumMember>) -> EnumType {
        let digest = digest(&(&name, &declared));
        let has_fields = declared.iter().any(|member| !member.fields.is_empty());
        let (mut members, mut was, mut payloads) = (Vec::new(), Vec::new(), Vec::new());
        for member in declared {
            members.push(member.name);
            was.push(member.was);
            payloads.extend(has_fields.then(|| Type::shape(member.fields)));
        }
        let mut by_name: Vec<usize> = (0..members.len()).collect();
        by_name.sort_by_key(|&position| &members[position]);
        EnumType {
            positions: members.iter().cloned().zip(0..).collect(),
            layout: UnionLayout::new(members.len(), payloads.iter().map(Type::layout)),
            depth: payloads.iter().map(|payload| 1 + payload.depth()).max().unwrap_or(0),
            holds_strings: payloads.iter().any(Type::holds_strings),
            name,
            members,
            was,
            payloads,
            by_name,
            digest,
        }
    }

    pub fn position(&self, member: &str) -> Option<usize> {
        self.positions.get(member).copied()
    }

    /// Whether any member has a field, which makes this a tagged union.
    pub fn has_fields(&self) -> bool {
        !self.payloads.is_empty()
    }

    /// The fields of the member at that position, as a record with no name.
    pub fn fields(&self, member: usize) -> &RecordType {
        self.payload(member).as_record().expect("a payload is a record")
    }

    /// As [`EnumType::fields`], as a type.
    pub fn payload(&self, member: usize) -> &Type {
        static EMPTY: LazyLock<Type> = LazyLock::new(|| Type::shape(Vec::new()));
        if self.has_fields() { &self.payloads[member] } else { &EMPTY }
    }
}

compare_by_digest!(EnumType);
