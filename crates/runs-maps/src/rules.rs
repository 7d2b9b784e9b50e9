//! States, Marks, Verbs and Arcs, as a Score or a Pattern defines them.

use std::fmt;

use indexmap::IndexMap;
use runs_analysis::Location;
use runs_value::Name;

use crate::guard::Expr;

/// Each kind has ids of its own, so a State and a Verb may share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum IdKind {
    State,
    Mark,
    Verb,
}

/// Every definition, in order.
pub(crate) type Rules = IndexMap<(IdKind, Name), Definition>;

#[derive(Debug, Clone)]
pub(crate) struct Definition {
    /// Where it gets its id, which may be in a Pattern or in a renaming.
    pub location: Location,
    pub description: Option<Name>,
    pub visibility: Option<Name>,
    /// What a Mark starts at.
    pub default: i64,
    /// A Verb's Arcs.
    pub arcs: Vec<Arc<Name>>,
}

/// `P` names a State or a Mark.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Arc<P> {
    pub is_effect: bool,
    pub state: P,
    pub guard: Option<Expr<P>>,
    pub min: Vec<(P, i64)>,
    pub consume: Vec<(P, i64)>,
    pub produce: Vec<(P, i64)>,
}

impl IdKind {
    pub(crate) const ALL: [IdKind; 3] = [IdKind::State, IdKind::Mark, IdKind::Verb];
}

impl fmt::Display for IdKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Definition {
    pub(crate) fn at(location: Location) -> Definition {
        Definition { location, description: None, visibility: None, default: 0, arcs: Vec::new() }
    }

    pub(crate) fn is_equivalent(&self, other: &Definition) -> bool {
        self.default == other.default && self.arcs == other.arcs
    }
}

impl<P> Arc<P> {
    pub(crate) fn map<Q>(&self, rename: &mut impl FnMut(IdKind, &P) -> Q) -> Arc<Q> {
        let [min, consume, produce] = [&self.min, &self.consume, &self.produce].map(|amounts| {
            amounts.iter().map(|(mark, amount)| (rename(IdKind::Mark, mark), *amount)).collect()
        });
        let guard =
            self.guard.as_ref().map(|guard| guard.map(&mut |mark| rename(IdKind::Mark, mark)));
        let state = rename(IdKind::State, &self.state);
        Arc { is_effect: self.is_effect, state, guard, min, consume, produce }
    }
}
