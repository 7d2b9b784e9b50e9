//! The `numbers` of a `view:text`. Records are not generic, so this is how they may be of any type.

use runs_value::{Bound, Type};

use super::InferenceContext;
use super::expr::Expectation;
use super::operand::Operand;
use crate::hir;
use crate::tables::{Coercion, ExprResolution};

impl InferenceContext<'_> {
    /// Infers what a literal or a `with` gives for a record's field, which is a `ty`.
    pub(super) fn infer_field(
        &mut self,
        record: &Type,
        field: &str,
        value: &hir::Expr,
        ty: &Type,
    ) -> Operand {
        match &value.kind {
            hir::ExprKind::List(elements)
                if field == "numbers"
                    && record.declaration().is_some_and(|name| name.to_string() == "view:text") =>
            {
                self.list_of_floats(elements, value)
            }
            _ => self.infer(value, Expectation::CoerceTo(ty)),
        }
    }

    /// A list literal whose numbers convert as by `as float`.
    fn list_of_floats(&mut self, elements: &[hir::Expr], list: &hir::Expr) -> Operand {
        let first_read = self.reads.len();
        for element in elements {
            let value = self.infer(element, Expectation::CoerceTo(&Type::FLOAT));
            match value.ty {
                Type::Number(_) if value.ty != Type::FLOAT => {
                    self.record_coercion(value, Coercion::Integer, Type::FLOAT)
                }
                _ => self.coerce(value, &Type::FLOAT),
            };
        }
        let ty = Type::list(Type::FLOAT, Bound::Exactly(elements.len() as u32));
        self.record_type(list.site, &ty);
        let list = self.record_aggregate(list.id(), ty, ExprResolution::AsWritten);
        Operand { reads: first_read..self.reads.len(), ..list }
    }
}
