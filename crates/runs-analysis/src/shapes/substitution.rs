//! Substituting types for the type parameters of a generic Processor.

use runs_value::{Field, Type, TypeParameter};
use rustc_hash::FxHashMap;

/// The parameter that a written type is made of. It can have only one, since no record is generic.
pub(crate) fn parameter_in(written: &Type) -> Option<&TypeParameter> {
    match written.innermost() {
        Type::Parameter(parameter) => Some(parameter),
        _ => None,
    }
}

pub(crate) struct Substitution {
    /// The parameters at first. Records share their parts, so each result is remembered too.
    results: FxHashMap<Type, Type>,
}

impl Substitution {
    pub(crate) fn new(parameters: &[Type], arguments: &[Type]) -> Substitution {
        let pairs = parameters.iter().cloned().zip(arguments.iter().cloned());
        Substitution { results: pairs.collect() }
    }

    /// A `T?` of an optional is that optional.
    pub(crate) fn apply(&mut self, ty: &Type) -> Type {
        if let Some(known) = self.results.get(ty) {
            return known.clone();
        }
        let result = match ty {
            Type::Optional(inner) => self.apply(inner).optional(),
            Type::List(list) => list.with_element(self.apply(&list.element)),
            Type::Record(record) if record.name().is_none() => {
                let field = |it: &Field| Field { ty: self.apply(&it.ty), ..it.clone() };
                Type::shape(record.fields().iter().map(field).collect())
            }
            _ => return ty.clone(),
        };
        self.results.insert(ty.clone(), result.clone());
        result
    }

    /// Every type that it has given.
    pub(crate) fn results(&self) -> impl Iterator<Item = &Type> {
        self.results.values()
    }
}
