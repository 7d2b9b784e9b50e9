//! Symbols: what a name in the source resolves to, and what may stand where a cursor is.

use runs_ir::{Role, Site};
use runs_value::{DeclName, Field, Name, Type, Value};
use rustc_hash::FxHashSet;

use crate::diagnostic::Location;

/// A name that no source has. [`probe`](crate::probe) tells what could stand in its place.
pub const CURSOR: &str = "runs__cursor";

/// A name in the source, and what it means.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Occurrence {
    pub symbol: Symbol,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Declare,
    Read,
    Write,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Symbol {
    Item(DeclName),
    /// A record's field, an enum's member, or a port. An input and an output of one name are one.
    Part(DeclName, Name),
    /// A field of an enum's member: the enum, the member and the field.
    MemberField(DeclName, Name, Name),
    /// A name bound at that site of that declaration. A type parameter is one too.
    Local(DeclName, Site),
    /// A field of a record that has no declaration.
    ShapeField(Type, Name),
    BuiltIn(Name),
}

/// What one `source:` gave, which a rename must not change.
#[derive(Debug, Clone)]
pub struct DataRead {
    pub ty: Type,
    /// `None` after an error. The data may then have more names than were found.
    pub value: Option<Value>,
    /// The fields and members that the data names, each with its place if that can be edited.
    pub names: Vec<(Symbol, Option<Location>)>,
}

/// What kind of name belongs where [`CURSOR`] stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cursor {
    Value {
        expected: Option<Type>,
        scope: Vec<VisibleVariable>,
    },
    /// What a call or a phase runs.
    Callee {
        scope: Vec<VisibleVariable>,
    },
    /// A field of this record, or a member of this enum: after a `.` or an `is`, or in a `match`.
    Part(Type),
    /// A key of a literal of this record, which has these keys already. A table is given as a
    /// record with a field for each member.
    Key {
        record: Type,
        listed: Vec<Name>,
    },
    /// A string that is a member of this enum.
    QuotedMember(Type),
    /// One of these outputs.
    Output(Vec<Field>),
    Type,
}

/// A variable in scope. The element of a dispatch is called `.`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VisibleVariable {
    pub name: Name,
    pub ty: Type,
    pub role: Role,
}

impl Symbol {
    /// The fields that two types match by name, at any depth.
    pub fn shared_fields(a: &Type, b: &Type) -> Vec<(Symbol, Symbol)> {
        let (mut shared, mut pending, mut seen) = (Vec::new(), vec![(a, b)], FxHashSet::default());
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (a.innermost(), b.innermost());
            let (Some(x), Some(y)) = (a.as_record(), b.as_record()) else { continue };
            if x != y && seen.insert((x, y)) {
                for (field, other) in
                    x.fields().iter().filter_map(|f| Some((f, y.field(&f.name)?.1)))
                {
                    shared.push((Symbol::field(a, &field.name), Symbol::field(b, &field.name)));
                    pending.push((&field.ty, &other.ty));
                }
            }
        }
        shared
    }

    /// The field of that name in a record.
    pub fn field(record: &Type, name: &Name) -> Symbol {
        match record.declaration() {
            Some(declaration) => Symbol::Part(declaration.clone(), name.clone()),
            None => Symbol::ShapeField(record.clone(), name.clone()),
        }
    }
}
