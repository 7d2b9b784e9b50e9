//! The verifier's checks of types, constants, conversions and merges.
//!
//! All of these are DAGs whose trees can be exponentially large, so each check is memoized. A part
//! is recorded before it is checked, which is safe because the first failure ends verification.

use runs_value::{Field, ListType, RecordType, Repr, Type, Value};
use rustc_hash::FxHashSet;

use super::{Checked, ensure};
use crate::Merge;

/// Addresses are stable keys, because the program is borrowed for as long as this lives.
#[derive(Default)]
pub(super) struct TypeChecks {
    composites: FxHashSet<Type>,
    /// The parts of a constant, with its type and, in a tagged union, its member.
    constants: FxHashSet<(*const Value, Type, u32)>,
    conversions: FxHashSet<(Type, Type)>,
    merges: FxHashSet<(*const Merge, Type, Type)>,
}

impl TypeChecks {
    pub(super) fn well_formed(&mut self, ty: &Type) -> Checked {
        match ty {
            Type::Unknown => Err("a type is unknown".into()),
            Type::Parameter(_) => Err(format!("the type parameter `{ty}` is not substituted")),
            Type::Optional(inner) => {
                ensure!(!matches!(**inner, Type::Optional(_)), "an optional holds an optional");
                self.well_formed(inner)
            }
            Type::List(list) => self.well_formed(&list.element),
            Type::Record(record) if self.composites.insert(ty.clone()) => self.fields(record),
            Type::TaggedUnion(union) if self.composites.insert(ty.clone()) => {
                (0..union.members.len()).try_for_each(|member| self.fields(union.fields(member)))
            }
            _ => Ok(()),
        }
    }

    fn fields(&mut self, record: &RecordType) -> Checked {
        record.fields().iter().try_for_each(|field| {
            self.well_formed(&field.ty)?;
            field.default.iter().try_for_each(|value| self.constant(value, &field.ty))
        })
    }

    /// As [`Value::is_of`], but memoized.
    pub(super) fn constant(&mut self, value: &Value, ty: &Type) -> Checked {
        let mut is_new =
            |member| self.constants.insert((value.parts().as_ptr(), ty.clone(), member));
        match (value, ty.without_optional()) {
            (Value::Record(values), Type::Record(record))
                if values.len() == record.fields().len() =>
            {
                if is_new(0) {
                    let mut fields = values.iter().zip(record.fields());
                    fields.try_for_each(|(value, field)| self.constant(value, &field.ty))?;
                }
            }
            (Value::Tagged(member, values), union)
                if let Ok(fields) = member_fields(union, *member as usize)
                    && values.len() == fields.len() =>
            {
                if is_new(*member) {
                    let mut fields = values.iter().zip(fields);
                    fields.try_for_each(|(value, field)| self.constant(value, &field.ty))?;
                }
            }
            (Value::List(values), Type::List(list)) if list.bound.admits(values.len() as u64) => {
                if is_new(0) {
                    values.iter().try_for_each(|value| self.constant(value, &list.element))?;
                }
            }
            _ => ensure!(value.is_of(ty), "a constant is not a `{ty}`"),
        }
        Ok(())
    }

    /// The rule of [`ExprKind::Convert`](crate::ExprKind::Convert).
    pub(super) fn conversion(&mut self, from: &Type, to: &Type) -> Checked {
        match (from, to) {
            _ if from == to => Ok(()),
            (Type::Never, _) => Ok(()),
            (_, Type::Optional(inner)) => self.conversion(from.without_optional(), inner),
            (Type::List(from), Type::List(to)) => self.conversion(&from.element, &to.element),
            (Type::Record(source), Type::Record(target)) => {
                if !self.conversions.insert((from.clone(), to.clone())) {
                    return Ok(());
                }
                // A field that the source lacks takes its default.
                target.fields().iter().try_for_each(|field| match source.field(&field.name) {
                    Some((_, own)) => self.conversion(&own.ty, &field.ty),
                    None => Ok(()),
                })
            }
            _ => Err(format!("a `{from}` does not convert to a `{to}`")),
        }
    }

    pub(super) fn merge(&mut self, merge: &Merge, from: &Type, to: &Type) -> Checked {
        if *merge != Merge::Replace && !self.merges.insert((merge, from.clone(), to.clone())) {
            return Ok(());
        }
        match (merge, to) {
            (Merge::Replace, _) => self.conversion(from, to),
            (Merge::Cast, _) => {
                let are_integers = is_integer(from) && is_integer(to.without_optional());
                ensure!(are_integers, "a write-back casts a `{from}` to a `{to}`");
                Ok(())
            }
            (Merge::Present(inner), Type::Optional(to)) => {
                self.merge(inner, from.without_optional(), to)
            }
            (Merge::Present(_), _) => Err(format!("a `{to}` is not optional")),
            (Merge::Elements(inner), _) => {
                self.merge(inner, &as_list(from)?.element, &as_list(to)?.element)
            }
            (Merge::Fields(fields), _) => fields.iter().try_for_each(|(source, target, inner)| {
                self.merge(inner, field_type(from, *source)?, field_type(to, *target)?)
            }),
        }
    }
}

pub(super) fn is_integer(ty: &Type) -> bool {
    ty.repr().is_some_and(Repr::is_integer)
}

/// What can be cast to a number, or be the key of an ordered dispatch.
pub(super) fn is_numeric(ty: &Type) -> bool {
    matches!(ty, Type::Number(_) | Type::Bool | Type::Enum(_))
}

pub(super) fn as_list(ty: &Type) -> Checked<&ListType> {
    ty.as_list().ok_or_else(|| format!("a `{ty}` is not a list"))
}

pub(super) fn as_record(ty: &Type) -> Checked<&RecordType> {
    ty.as_record().ok_or_else(|| format!("a `{ty}` is not a record"))
}

pub(super) fn field_type(ty: &Type, position: usize) -> Checked<&Type> {
    let field = as_record(ty)?.fields().get(position);
    field.map(|field| &field.ty).ok_or_else(|| format!("a `{ty}` has no field {position}"))
}

pub(super) fn member_fields(ty: &Type, member: usize) -> Checked<&[Field]> {
    let Type::TaggedUnion(union) = ty else {
        return Err(format!("a `{ty}` is not a tagged union"));
    };
    ensure!(member < union.members.len(), "a `{ty}` has no member {member}");
    Ok(union.fields(member).fields())
}
