//! What is known at one point of a body: which optionals are present, and which outputs are set.

use std::collections::BTreeMap;

use runs_ir::{Expr, ExprKind, LocalId, Place, Projection, Site, Type, UnaryOp, Value};

use super::Checker;
use super::access::{Access, Hop, Term, index_locals};
use super::assigned::{self, Assigned, Key};
use crate::diagnostic::{Anchor, Code, Problem, Remedy};

#[derive(Debug, Clone, Default)]
pub(super) struct Flow {
    /// After a `break`.
    pub(super) unreachable: bool,
    pub(super) facts: Vec<Fact>,
    /// Only the outputs that must be set before they are read.
    pub(super) assigned: BTreeMap<LocalId, Assigned>,
}

#[derive(Debug, Clone)]
pub(super) struct Fact {
    pub(super) claim: Claim,
    /// Where it was established.
    pub(super) site: Site,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Claim {
    Present(Access),
    /// The optional is a constant, or this part of one.
    PresentIn(Value, Vec<Hop>),
    /// The optionals of an output are still those of its input, so a test of one tests both.
    Mirrors {
        output: LocalId,
        input: LocalId,
    },
}

/// A path that left an output with less set than another path did.
pub(super) struct Shortfall {
    pub(super) output: LocalId,
    pub(super) assigned: Assigned,
    pub(super) elsewhere: Assigned,
    pub(super) site: Site,
    pub(super) label: &'static str,
}

/// Why an output must be set by now.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Read(Site),
    /// The body has ended. The site is the output's declaration.
    Return(Site),
}

pub(super) fn facts_if(condition: &Expr, outcome: bool) -> Vec<Fact> {
    match (&condition.kind, outcome) {
        (ExprKind::IsPresent(optional), true) => presence_of(optional)
            .map(|claim| Fact { claim, site: condition.site })
            .into_iter()
            .collect(),
        (ExprKind::Unary(UnaryOp::Not, operand), _) => facts_if(operand, !outcome),
        (ExprKind::And(parts), true) | (ExprKind::Or(parts), false) => {
            parts.iter().flat_map(|part| facts_if(part, outcome)).collect()
        }
        (ExprKind::And(parts), false) | (ExprKind::Or(parts), true) => {
            let each = parts.iter().map(|part| facts_if(part, outcome));
            each.reduce(|facts, others| shared(facts, &others)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// The claim that an optional is present, if it can be known by its spelling.
fn presence_of(optional: &Expr) -> Option<Claim> {
    match &optional.kind {
        ExprKind::Local(local) => Some(Claim::Present((*local).into())),
        ExprKind::Constant(value) => Some(Claim::PresentIn(value.clone(), Vec::new())),
        ExprKind::Project(whole, step) => {
            let mut claim = presence_of(whole)?;
            if let Claim::Present(Access { steps, .. }) | Claim::PresentIn(_, steps) = &mut claim {
                steps.push(Hop::of(step));
            }
            Some(claim)
        }
        _ => None,
    }
}

fn shared(mut facts: Vec<Fact>, others: &[Fact]) -> Vec<Fact> {
    facts.retain(is_among(others));
    facts
}

/// Facts are mostly asked for in their own order, so each search starts where the last one ended.
pub(super) fn is_among(facts: &[Fact]) -> impl FnMut(&Fact) -> bool {
    let mut next = 0;
    move |wanted| {
        let found = (next..facts.len()).chain(0..next).find(|&at| facts[at].claim == wanted.claim);
        found.inspect(|at| next = at + 1).is_some()
    }
}

impl Flow {
    /// What holds whichever of two paths was taken.
    pub(super) fn meet(self, other: &Flow) -> Flow {
        if self.unreachable || other.unreachable {
            return if other.unreachable { self } else { other.clone() };
        }
        let both = self.assigned.iter().map(|(output, own)| {
            (
                *output,
                other.assigned.get(output).map_or(own.clone(), |theirs| own.intersect(theirs)),
            )
        });
        Flow {
            unreachable: false,
            assigned: both.collect(),
            facts: shared(self.facts, &other.facts),
        }
    }

    fn holds(&self, claim: &Claim) -> bool {
        self.facts.iter().any(|fact| fact.claim == *claim)
    }

    fn is_present(&self, optional: &Expr) -> bool {
        let Some(wanted) = presence_of(optional) else { return false };
        self.facts.iter().any(|fact| match (&fact.claim, &wanted) {
            (&Claim::Mirrors { output, input }, Claim::Present(place)) if output == place.local => {
                self.holds(&Claim::Present(Access { local: input, ..place.clone() }))
            }
            (known, _) => *known == wanted,
        })
    }

    /// Forgets what a write of a `ty` to `written` may make untrue.
    fn forget(&mut self, written: &Access, ty: &Type) {
        let is_leaf = !matches!(ty, Type::Optional(_) | Type::List(_) | Type::Record(_));
        self.facts.retain(|fact| match &fact.claim {
            Claim::Present(tested) => {
                let replaced =
                    written.steps.len() <= tested.steps.len() && written.may_overlap(tested);
                !replaced && !tested.index_locals().contains(&written.local)
            }
            Claim::PresentIn(_, steps) => !index_locals(steps).contains(&written.local),
            Claim::Mirrors { output, .. } => is_leaf || *output != written.local,
        });
    }
}

impl Checker<'_> {
    /// Runs `check` with more facts, which are dropped afterwards.
    pub(super) fn assuming<T>(&mut self, facts: &[Fact], check: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.flow.facts.len();
        self.can_track(facts.len());
        self.flow.facts.extend_from_slice(facts);
        let result = check(self);
        self.flow.facts.truncate(known);
        result
    }

    /// The value inside an optional that is known to be present. Anything else is left as it is.
    pub(super) fn narrow(&self, expr: Expr) -> Expr {
        match &expr.ty {
            Type::Optional(inner)
                if **inner != Type::Never
                    && self.can_track(self.flow.facts.len())
                    && self.flow.is_present(&expr) =>
            {
                let (site, ty) = (expr.site, (**inner).clone());
                Expr {
                    site,
                    ty,
                    kind: ExprKind::Project(Box::new(expr), Box::new(Projection::Present)),
                }
            }
            _ => expr,
        }
    }

    /// Notes a write of a `ty`.
    pub(super) fn wrote(&mut self, place: &Place, ty: &Type, site: Site) {
        let written = Access::of(place);
        if self.can_track(self.flow.facts.len()) {
            self.flow.forget(&written, ty);
        }
        self.outputs.written.insert(place.local);
        if !self.flow.assigned.contains_key(&place.local) {
            return;
        }
        let (keys, is_whole) = self.keys(&written);
        if is_whole {
            let copied = self.flow.assigned.get_mut(&place.local).map_or(0, |it| it.set(&keys));
            self.can_track(copied);
        } else if !self.type_at(place.local, &keys).as_list().is_some_and(|l| l.bound.is_exact()) {
            // Reaching inside an optional or a list of variable length reads it.
            self.require_set(place.local, &keys, Need::Read(site));
        }
    }

    /// Reports a read of an output that may not be set yet.
    pub(super) fn check_read(&mut self, expr: &Expr) {
        if self.flow.assigned.is_empty() {
            return;
        }
        let read =
            Access::read_by(expr).filter(|read| self.flow.assigned.contains_key(&read.local));
        if let Some(read) = read {
            let (keys, _) = self.keys(&read);
            self.require_set(read.local, &keys, Need::Read(expr.site));
        }
    }

    /// Reports a part of an output that is not set on every path to here, once for each output.
    pub(super) fn require_set(&mut self, output: LocalId, part: &[Key], need: Need) {
        let Some(assigned) = self.flow.assigned.get(&output) else { return };
        let gap_in = |assigned: &Assigned, path: &[Key]| {
            let assigned = path.iter().fold(assigned.clone(), |assigned, &key| assigned.part(key));
            assigned.first_gap(self.type_at(output, path))
        };
        let Some(gap) = gap_in(assigned, part) else { return };
        if self.flow.unreachable || self.outputs.excused.contains(&output) || !self.is_tracking() {
            return;
        }
        let gap = [part, &gap].concat();
        let local = &self.locals[output];
        let (path, ty) = assigned::spell(&gap, &local.ty);
        let name = format!("{}{path}", local.name);
        let remedy = Remedy::SetOutput { place: name.clone(), ty: ty.clone() };
        let culprit = self.outputs.shortfalls.iter().find(|path| {
            let is_missing = |assigned| gap_in(assigned, &gap).is_some();
            path.output == output && is_missing(&path.assigned) && !is_missing(&path.elsewhere)
        });
        let (site, complaint) = match (need, culprit) {
            (Need::Read(site), None) => (site, "is read before it is set"),
            (Need::Read(site), Some(_)) => (site, "is read, but is not set on every path to here"),
            (Need::Return(site), None) => (site, "is never set"),
            (Need::Return(site), Some(_)) => (site, "is not set on every path"),
        };
        let message = format!("the output `{name}` {complaint}");
        let mut problem = Problem::new(Code::UnassignedOutput, site, message)
            .remedy(remedy)
            .help(format!("set it on every path, as in `output {name} = ...`"));
        if let Some(path) = culprit {
            problem = problem.related(Anchor::Here(path.site), format!("not set {}", path.label));
        }
        self.outputs.excused.insert(output);
        self.report(problem);
    }

    /// As much of a place as can be tracked, and whether that is all of it.
    fn keys(&self, access: &Access) -> (Vec<Key>, bool) {
        let mut keys = Vec::new();
        for hop in &access.steps {
            let list = self.type_at(access.local, &keys).as_list();
            let length =
                list.filter(|list| list.bound.is_exact()).map(|list| list.bound.capacity());
            let key = match (hop, length) {
                (Hop::Field(position), _) => Some(Key::Field(*position)),
                (Hop::Index(Term::Integer(index)), Some(_)) => Some(Key::Element(*index as u32)),
                (Hop::Index(Term::Read(index)), Some(length)) if index.steps.is_empty() => {
                    let counting = self.loops.iter().find(|l| l.variable == Some(index.local));
                    counting.map(|counting| Key::AtVariable {
                        variable: index.local,
                        covers: counting.counts_to == Some(length.into()),
                    })
                }
                _ => None,
            };
            let Some(key) = key else { return (keys, false) };
            keys.push(key);
        }
        (keys, true)
    }

    fn type_at(&self, local: LocalId, path: &[Key]) -> &Type {
        path.iter().fold(&self.locals[local].ty, |ty, key| match (key, ty) {
            (Key::Field(position), Type::Record(record)) => &record.fields()[*position].ty,
            (_, Type::List(list)) => &list.element,
            _ => &Type::Unknown,
        })
    }
}

/// The optional itself, if `expr` is the value inside one.
pub(super) fn widen(expr: Expr) -> Expr {
    match expr.kind {
        ExprKind::Project(optional, projection) if *projection == Projection::Present => *optional,
        _ => expr,
    }
}
