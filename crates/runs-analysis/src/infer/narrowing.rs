//! Flow-sensitive narrowing: a `T?` is a `T` where a test against `none` has shown it present.
//!
//! A condition generates facts, a write kills those that it may alias, and a join intersects them.

use runs_ir::{CompareOp, Site};
use runs_value::Type;

use super::InferenceContext;
use super::flow::FlowState;
use super::operand::Operand;
use crate::access_path::{AccessPath, VariableId, index_variables};
use crate::hir;
use crate::tables::{Coercion, ExprResolution, Subject};

#[derive(Debug, Clone)]
pub(super) struct Fact {
    pub(super) predicate: Predicate,
    /// Where it was established.
    pub(super) site: Site,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Predicate {
    Present(Subject),
    /// The optionals of an output are still those of its input, so a test of one tests both.
    Mirrors {
        output: VariableId,
        input: VariableId,
    },
}

/// Facts are mostly asked for in their own order, so each search starts where the last one ended.
pub(super) fn is_among(facts: &[Fact]) -> impl FnMut(&Fact) -> bool {
    let mut next = 0;
    move |wanted| {
        let found =
            (next..facts.len()).chain(0..next).find(|&at| facts[at].predicate == wanted.predicate);
        found.inspect(|at| next = at + 1).is_some()
    }
}

impl FlowState {
    /// Forgets what a write of a `ty` to `written` may make untrue.
    pub(super) fn kill_facts(&mut self, written: &AccessPath, ty: &Type) {
        let is_leaf = !matches!(ty, Type::Optional(_) | Type::List(_) | Type::Record(_));
        self.facts.retain(|fact| match &fact.predicate {
            Predicate::Present(Subject::Place(tested))
                if written.steps.len() <= tested.steps.len() && written.may_alias(tested) =>
            {
                false
            }
            Predicate::Present(tested) => {
                !index_variables(tested.steps()).contains(&written.variable)
            }
            Predicate::Mirrors { output, .. } => is_leaf || *output != written.variable,
        });
    }

    fn is_present(&self, optional: &Subject) -> bool {
        self.facts.iter().any(|fact| match (&fact.predicate, optional) {
            (Predicate::Present(known), _) => known == optional,
            (&Predicate::Mirrors { output, input }, Subject::Place(place))
                if output == place.variable =>
            {
                let of_input = Subject::Place(AccessPath { variable: input, ..place.clone() });
                let predicate = Predicate::Present(of_input);
                self.facts.iter().any(|fact| fact.predicate == predicate)
            }
            _ => false,
        })
    }
}

impl InferenceContext<'_> {
    /// What is known if `condition`, which has been inferred, turns out to be `outcome`.
    pub(super) fn facts_if(&self, condition: &hir::Expr, outcome: bool) -> Vec<Fact> {
        use hir::ExprKind as Hir;
        if !self.is_within_flow_budget() {
            return Vec::new();
        }
        match (&condition.kind, outcome) {
            (Hir::Compare(op, ..), _) => match self.tables.resolution(condition.id()) {
                Some(ExprResolution::NoneTest { subject: Some(subject), .. })
                    if outcome == (*op == CompareOp::NotEqual) =>
                {
                    let predicate = Predicate::Present((**subject).clone());
                    vec![Fact { predicate, site: condition.site }]
                }
                _ => Vec::new(),
            },
            (Hir::Unary(hir::UnaryOp::Not, operand), _) => self.facts_if(operand, !outcome),
            (Hir::And(parts), true) | (Hir::Or(parts), false) => {
                parts.iter().flat_map(|part| self.facts_if(part, outcome)).collect()
            }
            (Hir::And(parts), false) | (Hir::Or(parts), true) => {
                let each = parts.iter().map(|part| self.facts_if(part, outcome));
                let shared = each.reduce(|mut facts, others| {
                    facts.retain(is_among(&others));
                    facts
                });
                shared.unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// Runs `infer` with more facts, which are dropped afterwards.
    pub(super) fn assuming<T>(&mut self, facts: &[Fact], infer: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.flow.facts.len();
        self.spend_flow_steps(facts.len());
        self.flow.facts.extend_from_slice(facts);
        let result = infer(self);
        self.flow.facts.truncate(known);
        result
    }

    /// The type inside `ty`, if that is an optional and the subject is known to be present.
    pub(super) fn narrowed_type<'t>(&self, subject: &Subject, ty: &'t Type) -> Option<&'t Type> {
        let Type::Optional(inner) = ty else { return None };
        let is_present = **inner != Type::Never
            && self.spend_flow_steps(self.flow.facts.len())
            && self.flow.is_present(subject);
        is_present.then_some(&**inner)
    }

    /// The value inside an optional that is known to be present. Anything else is left as it is.
    pub(super) fn narrow(&mut self, value: Operand) -> Operand {
        match value.subject.as_ref().and_then(|it| self.narrowed_type(it, &value.ty)).cloned() {
            Some(inner) => self.record_coercion(value, Coercion::Narrow, inner),
            None => value,
        }
    }

    /// The optional itself, if `value` has been narrowed from one.
    pub(super) fn widen(&mut self, value: Operand) -> Operand {
        if !value.is_narrowed() {
            return value;
        }
        let optional = value.ty.clone().optional();
        self.record_coercion(value, Coercion::Widen, optional)
    }
}
