//! The default value of a type, as an expression.

use runs_ir::{Expr, ExprKind, Site};
use runs_value::{Field, Type, Value};
use rustc_hash::FxHashMap;

/// A larger record is made as the game runs, so that the analyzer need not hold all of its parts.
const MAX_BYTES_SPELT_OUT: u64 = 4096;

pub(crate) fn default_of(ty: &Type, site: Site) -> Expr {
    Defaults { site, known: FxHashMap::default() }.of_type(ty)
}

struct Defaults<'t> {
    site: Site,
    known: FxHashMap<&'t Type, Value>,
}

impl<'t> Defaults<'t> {
    /// Where the field has no default of its own, it takes that of `ty`.
    fn of_field(&mut self, field: &Field, ty: &'t Type) -> Expr {
        match field.default.clone() {
            Some(own) => {
                Expr { site: self.site, ty: field.ty.clone(), kind: ExprKind::Constant(own) }
            }
            None => self.of_type(ty),
        }
    }

    fn of_type(&mut self, ty: &'t Type) -> Expr {
        let kind = match ty {
            Type::List(list) if list.bound.is_exact() => {
                ExprKind::Repeat(Box::new(self.of_type(&list.element)), list.bound.capacity())
            }
            Type::Record(record) if ty.layout().size > MAX_BYTES_SPELT_OUT => {
                let fields = record.fields().iter().map(|field| self.of_field(field, &field.ty));
                ExprKind::Record(fields.enumerate().collect())
            }
            _ => ExprKind::Constant(
                self.known.entry(ty).or_insert_with(|| ty.default_value()).clone(),
            ),
        };
        Expr { site: self.site, ty: ty.clone(), kind }
    }
}
