//! Monomorphization: the IR of a generic Processor, with types in place of its parameters.

use std::sync::Arc;

use runs_ir::{Expr, ExprKind, Function, Projection, Stmt};
use runs_value::Type;

use super::lower_instance;
use super::nodes::hole;
use crate::db::Db;
use crate::definition::ItemType;
use crate::infer::{infer_header, size_error};
use crate::items::Item;
use crate::shapes::Substitution;
use crate::stack::ensure_stack;

/// It fails if a type comes out past a limit, with what is wrong with that type.
#[salsa::tracked]
pub(crate) fn monomorphize<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: Vec<Option<u32>>,
    type_arguments: Vec<Type>,
) -> Result<Arc<Function>, String> {
    let ItemType::Code(signature) = &infer_header(db, item).item_type else {
        unreachable!("only code is called")
    };
    let generic = lower_instance(db, item, &capacities);
    let types = Substitution::new(&signature.type_parameters, &type_arguments);
    let (mut rewriter, mut function) = (Rewriter { generic, types }, Function::clone(generic));
    function.body.iter_mut().for_each(|outer| outer.walk_mut(&mut |it| rewriter.statement(it)));
    let of_locals = function.locals.iter_mut().map(|local| &mut local.ty);
    let of_callees = function.callees.iter_mut().flat_map(|callee| &mut callee.type_arguments);
    of_locals.chain(of_callees).for_each(|ty| *ty = rewriter.types.apply(ty));
    rewriter.types.results().filter_map(size_error).min().map_or(Ok(Arc::new(function)), Err)
}

struct Rewriter<'a> {
    generic: &'a Function,
    types: Substitution,
}

impl Rewriter<'_> {
    fn statement(&mut self, statement: &mut Stmt) {
        for place in statement.operands_mut().0 {
            self.path(&self.generic.local(place.local).ty, &mut place.path);
        }
        statement.exprs_mut().into_iter().for_each(|expr| self.expr(expr));
    }

    /// Outside in, since a path is followed through the generic type of its whole.
    fn expr(&mut self, expr: &mut Expr) {
        if let ExprKind::With(base, updates) = &mut expr.kind {
            updates.iter_mut().for_each(|(path, _)| self.path(&base.ty, path));
        }
        ensure_stack(|| expr.operands_mut().into_iter().for_each(|operand| self.expr(operand)));
        expr.ty = self.types.apply(&expr.ty);
        let operand = match &mut expr.kind {
            ExprKind::Project(whole, step) if **step == Projection::Present => whole,
            ExprKind::Cast(operand) | ExprKind::Convert(operand) => operand,
            _ => return,
        };
        if operand.ty == expr.ty {
            *expr = std::mem::replace(&mut **operand, hole(expr.site));
        }
    }

    /// A `T?` of an optional is that optional, so there is no step into it.
    fn path(&mut self, mut whole: &Type, path: &mut Vec<Projection>) {
        path.retain(|step| {
            whole = step.part_of(whole);
            *step != Projection::Present || !matches!(self.types.apply(whole), Type::Optional(_))
        });
    }
}
