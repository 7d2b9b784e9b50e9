//! Flow-sensitive narrowing: a `T?` is a `T` where a test against `none` has shown it present, and
//! an enum has a member's fields where `is` or `match` has shown that it holds that member.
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
    /// With the member's position.
    IsMember(Subject, usize),
    /// The optionals and members of an output are still those of its input, so a test of one tests both.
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

/// Forgets what a write of a `ty` to `written` may make untrue.
pub(super) fn kill_facts(facts: &mut Vec<Fact>, written: &AccessPath, ty: &Type) {
    let is_leaf = ty.depth() == 0 && !matches!(ty, Type::Optional(_) | Type::TaggedUnion(_));
    facts.retain(|fact| match &fact.predicate {
        Predicate::Present(tested) | Predicate::IsMember(tested, _) => {
            let is_overwritten = matches!(tested, Subject::Place(tested)
                if written.steps.len() <= tested.steps.len() && written.may_alias(tested));
            !is_overwritten && !index_variables(tested.steps()).contains(&written.variable)
        }
        Predicate::Mirrors { output, .. } => is_leaf || *output != written.variable,
    });
}

impl FlowState {
    /// What `pick` finds in the newest fact about a subject, or else about the input that it mirrors.
    fn find<T>(
        &self,
        subject: &Subject,
        pick: impl Fn(&Predicate, &Subject) -> Option<T>,
    ) -> Option<T> {
        let about = |subject| self.facts.iter().rev().find_map(|it| pick(&it.predicate, subject));
        about(subject).or_else(|| {
            let Subject::Place(place) = subject else { return None };
            let input = self.facts.iter().find_map(|fact| match fact.predicate {
                Predicate::Mirrors { output, input } if output == place.variable => Some(input),
                _ => None,
            })?;
            let of_input = Subject::Place(AccessPath { variable: input, ..place.clone() });
            self.facts.iter().rev().find_map(|it| pick(&it.predicate, &of_input))
        })
    }

    fn is_present(&self, optional: &Subject) -> bool {
        let pick = |predicate: &Predicate, subject: &Subject| {
            matches!(predicate, Predicate::Present(known) if known == subject).then_some(())
        };
        self.find(optional, pick).is_some()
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
            (Hir::Is { is_negated, .. }, _) => match self.tables.resolution(condition.id()) {
                Some(ExprResolution::MemberTest { member, subject: Some(subject) })
                    if outcome != *is_negated =>
                {
                    let predicate = Predicate::IsMember((**subject).clone(), *member);
                    vec![Fact { predicate, site: condition.site }]
                }
                _ => Vec::new(),
            },
            (Hir::Unary(hir::UnaryOp::Not, operand), _) => self.facts_if(operand, !outcome),
            (Hir::And(parts), true) | (Hir::Or(parts), false) => {
                let mut facts = Vec::new();
                for part in parts {
                    self.forget_written_by(part, &mut facts);
                    facts.extend(self.facts_if(part, outcome));
                }
                facts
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
        let (known, saved) = (self.flow.facts.len(), self.facts_now());
        let first_write = self.reference_writes.len();
        self.spend_flow_steps(facts.len());
        self.flow.facts.extend_from_slice(facts);
        let result = infer(self);
        if !self.has_references {
            self.flow.facts.truncate(known);
            return result;
        }
        self.flow.facts = saved;
        for (place, _) in &self.reference_writes[first_write..] {
            if self.spend_flow_steps(self.flow.facts.len()) {
                kill_facts(&mut self.flow.facts, place, self.tables.place_type(place));
            }
        }
        result
    }

    /// A copy of the facts, if an expression can kill any.
    pub(super) fn facts_now(&self) -> Vec<Fact> {
        let is_needed = self.has_references && self.spend_flow_steps(self.flow.facts.len());
        if is_needed { self.flow.facts.clone() } else { Vec::new() }
    }

    /// Kills the facts that an inferred expression's writes through `&` may make untrue.
    pub(super) fn forget_written_by(&self, expr: &hir::Expr, facts: &mut Vec<Fact>) {
        if self.has_references && !facts.is_empty() {
            for (place, ty) in self.tables.places_written_by(expr) {
                self.spend_flow_steps(facts.len());
                kill_facts(facts, place, ty);
            }
        }
    }

    /// The same, for an operand that runs before others but is inferred after them. Its places are
    /// not known yet, so each counts as its whole variable.
    pub(super) fn forget_referenced(&mut self, operand: &hir::Expr) {
        if !self.has_references || self.flow.facts.is_empty() {
            return;
        }
        operand.walk(&mut |part| {
            let name = part.referent().and_then(|place| place.root().bare_name());
            if let Some(variable) = name.and_then(|it| Some(self.scope.binding(it)?.variable)) {
                kill_facts(&mut self.flow.facts, &variable.into(), &self.tables[variable].ty);
            }
        });
    }

    /// The position of the member that an enum is known to hold.
    pub(super) fn known_member(&self, subject: &Subject) -> Option<usize> {
        self.spend_flow_steps(self.flow.facts.len()).then_some(())?;
        self.flow.find(subject, |predicate, subject| match predicate {
            Predicate::IsMember(known, member) if known == subject => Some(*member),
            _ => None,
        })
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
