//! Operands: what the walk knows of an expression that it has inferred, and their table entries.

use std::ops::Range;

use runs_ir::Site;
use runs_value::{Type, Value};

use super::InferenceContext;
use crate::access_path::{AccessPath, Projection, VariableId};
use crate::diagnostic::Problem;
use crate::hir::ExprId;
use crate::tables::{Coercion, ExprInfo, ExprResolution, Subject};

/// An inferred expression, as its parent sees it. It refers to no other operand.
#[derive(Debug, Clone)]
pub(super) struct Operand {
    pub(super) id: ExprId,
    /// After the coercions so far.
    pub(super) ty: Type,
    pub(super) subject: Option<Subject>,
    /// Whether an index on the way to its subject may be out of range.
    pub(super) may_fault: bool,
    /// Its part of [`InferenceContext::reads`].
    pub(super) reads: Range<usize>,
    /// Its value, if it is a constant `int` where a sized integer is expected.
    pub(super) integer: Option<i128>,
}

impl Operand {
    /// An operand of which only the type is known.
    pub(super) fn new(id: ExprId, ty: Type) -> Operand {
        Operand { id, ty, subject: None, may_fault: false, reads: 0..0, integer: None }
    }

    pub(super) fn site(&self) -> Site {
        self.id.site
    }

    /// The place that it reads, if that is all it does.
    pub(super) fn place(&self) -> Option<&AccessPath> {
        match &self.subject {
            Some(Subject::Place(place)) => Some(place),
            _ => None,
        }
    }

    /// Its value, if it is a literal or the name of a constant.
    pub(super) fn constant(&self) -> Option<&Value> {
        match &self.subject {
            Some(Subject::Constant(value, steps)) if steps.is_empty() => Some(value),
            _ => None,
        }
    }

    /// Whether it is the value inside an optional.
    pub(super) fn is_narrowed(&self) -> bool {
        self.subject.as_ref().is_some_and(|it| it.steps().last() == Some(&Projection::Present))
    }
}

impl InferenceContext<'_> {
    /// Enters an expression in the tables, in place of any earlier entry.
    pub(super) fn record_expr(
        &mut self,
        id: ExprId,
        ty: Type,
        resolution: ExprResolution,
    ) -> Operand {
        let subject = match &resolution {
            ExprResolution::Variable(variable) => Some(Subject::Place((*variable).into())),
            ExprResolution::Constant(value) => Some(Subject::Constant(value.clone(), Vec::new())),
            _ => None,
        };
        self.record_operand(Operand { subject, ..Operand::new(id, ty) }, resolution)
    }

    /// The same, for an expression whose value is that of `inner`.
    pub(super) fn record_alias(
        &mut self,
        id: ExprId,
        inner: Operand,
        resolution: ExprResolution,
    ) -> Operand {
        self.record_operand(Operand { id, ..inner }, resolution)
    }

    pub(super) fn record_operand(
        &mut self,
        operand: Operand,
        resolution: ExprResolution,
    ) -> Operand {
        if operand.id.is_recorded() {
            let (ty, place) = (operand.ty.clone(), operand.place().cloned());
            let info = ExprInfo { ty, resolution, coercions: Vec::new(), place };
            self.tables.exprs.insert(operand.id, info);
        }
        operand
    }

    pub(super) fn record_constant(&mut self, id: ExprId, ty: Type, value: Value) -> Operand {
        self.record_expr(id, ty, ExprResolution::Constant(value))
    }

    /// Adds a coercion to an expression's entry.
    pub(super) fn record_coercion(
        &mut self,
        mut value: Operand,
        coercion: Coercion,
        ty: Type,
    ) -> Operand {
        match (&coercion, &mut value.subject) {
            (Coercion::Narrow, Some(subject)) => subject.steps_mut().push(Projection::Present),
            (Coercion::Widen, Some(subject)) => _ = subject.steps_mut().pop(),
            (_, subject) => *subject = None,
        }
        if let Some(info) = self.tables.exprs.get_mut(&value.id) {
            if coercion.keeps_place() {
                info.place = value.place().cloned();
            }
            info.coercions.push((coercion, ty.clone()));
        }
        Operand { ty, ..value }
    }

    pub(super) fn read_variable(&mut self, id: ExprId, variable: VariableId) -> Operand {
        let reads = self.reads.len()..self.reads.len() + 1;
        self.reads.push(variable);
        let ty = self.tables[variable].ty.clone();
        Operand { reads, ..self.record_expr(id, ty, ExprResolution::Variable(variable)) }
    }

    /// A read that the source does not write.
    pub(super) fn implicit_read(&mut self, site: Site, variable: VariableId) -> Operand {
        let id = self.synthetic_ids.next_at(site);
        self.read_variable(id, variable)
    }

    pub(super) fn variables_read_by(&self, value: &Operand) -> &[VariableId] {
        &self.reads[value.reads.clone()]
    }

    /// Reports a problem, and gives an operand that draws no more.
    pub(super) fn fail(&mut self, id: ExprId, problem: Problem) -> Operand {
        self.report(problem);
        self.error(id)
    }

    /// Stands for an expression whose error has been reported.
    pub(super) fn error(&mut self, id: ExprId) -> Operand {
        self.tables.exprs.remove(&id);
        Operand::new(id, self.error_type())
    }
}
