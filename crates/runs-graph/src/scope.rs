//! The reaching definitions of one function's names: which versions a read sees, and where a write
//! goes.
//!
//! The ports of an expanded sub-Network stand for its caller's Records, so data is followed
//! straight through it.

use indexmap::{IndexMap, IndexSet};
use runs_ir::{Expr, ExprKind, LinkedFunction, LocalId, Place, Projection, Stmt, StmtKind};
use runs_value::{Name, Type};

use crate::def_use::{DefUse, RecordId, VersionId};
use crate::model::{NodeId, Role};
use crate::phases::is_computation;
use crate::text;

pub(crate) struct Scope<'a> {
    pub function: &'a LinkedFunction,
    pub values: Values,
    pub destinations: IndexMap<Variable, Vec<Destination>>,
    /// The `slot` of the dispatch that is being visited, and its list.
    pub dispatch: Option<(LocalId, &'a Place)>,
    /// Those of comprehensions, which may have the name of a Record.
    loop_variables: IndexSet<LocalId>,
}

pub(crate) type Values = IndexMap<Variable, Vec<Origin>>;

/// The locals that share a name are one Record to the reader.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Named(Name),
    Temporary(LocalId),
}

/// A part of a Record that a value comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub version: VersionId,
    pub path: String,
    /// Whether the value is that very part, and not something worked out from it.
    pub is_exact: bool,
}

/// A part of a Record that a write goes to.
#[derive(Clone)]
pub(crate) struct Destination {
    pub record: RecordId,
    pub path: String,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(function: &'a LinkedFunction) -> Scope<'a> {
        Scope {
            function,
            values: Values::new(),
            destinations: IndexMap::new(),
            dispatch: None,
            loop_variables: IndexSet::new(),
        }
    }

    pub(crate) fn key(&self, local: LocalId) -> Variable {
        let name = &self.function.code.local(local).name;
        let is_slot = self.dispatch.is_some_and(|(slot, _)| slot == local);
        if name.is_empty() || is_slot || self.loop_variables.contains(&local) {
            Variable::Temporary(local)
        } else {
            Variable::Named(name.clone())
        }
    }

    /// Remembers what a value was made from, if `statement` sets one aside for a later phase.
    pub(crate) fn track_temporary(&mut self, statement: &Stmt) {
        if let StmtKind::Assign { place, value } = &statement.kind {
            if let key @ Variable::Temporary(_) = self.key(place.local) {
                self.values.insert(key, self.origins(value));
            }
        } else if is_computation(statement) {
            self.track_block_statement(statement);
        }
    }

    /// Whatever a loop or a choice sets aside is made from all that it reads.
    fn track_block_statement(&mut self, statement: &Stmt) {
        let (mut read, mut written) = (IndexSet::new(), Vec::new());
        statement.walk(&mut |inner| {
            match &inner.kind {
                StmtKind::Range { variable, .. } => self.loop_variables.extend([*variable]),
                StmtKind::Each { variable, index, .. } => {
                    self.loop_variables.extend(index.iter().chain([variable]));
                }
                StmtKind::Assign { place, .. } => written.push(self.key(place.local)),
                _ => {}
            }
            let origins = inner.exprs().into_iter().flat_map(|expr| self.origins(expr));
            read.extend(origins.map(|origin| Origin { is_exact: false, ..origin }));
        });
        for key in written.into_iter().filter(|key| matches!(key, Variable::Temporary(_))) {
            self.values.insert(key, read.iter().cloned().collect());
        }
    }

    /// All that `expr` reads.
    pub(crate) fn origins(&self, expr: &Expr) -> Vec<Origin> {
        let mut found = IndexSet::new();
        let mut pending = vec![(expr, true)];
        while let Some((expr, is_exact)) = pending.pop() {
            if let Some(place) = expr.as_place() {
                let own = self.origins_at(&place).into_iter();
                found.extend(own.map(|it| Origin { is_exact: is_exact && it.is_exact, ..it }));
                found.extend(self.index_origins(&place));
            } else {
                let is_exact = is_exact && matches!(expr.kind, ExprKind::Convert(_));
                pending.extend(expr.operands().into_iter().rev().map(|part| (part, is_exact)));
            }
        }
        found.into_iter().collect()
    }

    pub(crate) fn origins_at(&self, place: &Place) -> Vec<Origin> {
        let path = self.path(place);
        let origins = self.values.get(&self.key(place.local)).into_iter().flatten().cloned();
        origins
            .map(|it| if it.is_exact { Origin { path: it.path + &path, ..it } } else { it })
            .collect()
    }

    /// What is read to find a place.
    pub(crate) fn index_origins(&self, place: &Place) -> Vec<Origin> {
        let indices = place.path.iter().filter_map(Projection::index);
        let origins = indices.flat_map(|index| self.origins(index));
        origins.map(|origin| Origin { is_exact: false, ..origin }).collect()
    }

    /// Where a write to `place` goes. A name that is new becomes a Record.
    pub(crate) fn destinations_at(
        &mut self,
        place: &Place,
        def_use: &mut DefUse,
    ) -> Vec<Destination> {
        let (key, path) = (self.key(place.local), self.path(place));
        if matches!(key, Variable::Temporary(_)) {
            return Vec::new();
        }
        let local = self.function.code.local(place.local);
        let new = || {
            vec![Destination { record: def_use.declare(local, Role::Local), path: String::new() }]
        };
        let destinations = self.destinations.entry(key).or_insert_with(new).iter().cloned();
        destinations
            .map(|destination| Destination { path: destination.path + &path, ..destination })
            .collect()
    }

    /// The values that were written at or after `time`.
    pub(crate) fn written_since(&self, time: VersionId) -> Vec<(Variable, VersionId)> {
        let named = self.values.iter().filter(|(key, _)| self.destinations.contains_key(*key));
        let all = named.flat_map(|(key, origins)| origins.iter().map(move |it| (key, it.version)));
        all.filter(|&(_, version)| version >= time).map(|(key, it)| (key.clone(), it)).collect()
    }

    /// Makes each name read what was `written` to it, as one version of each Record, in `group`.
    pub(crate) fn merge_writes(
        &mut self,
        written: &[(Variable, VersionId)],
        group: Option<NodeId>,
        def_use: &mut DefUse,
    ) {
        let mut by_record = IndexMap::<_, IndexSet<_>>::new();
        for &(_, version) in written {
            by_record.entry(def_use.record(version)).or_default().insert(version);
        }
        let merge = |(record, versions)| (record, def_use.merge(&Vec::from_iter(versions), group));
        let merged: IndexMap<RecordId, VersionId> = by_record.into_iter().map(merge).collect();
        for (key, _) in written {
            let origins = self.destinations[key].iter().filter_map(|destination| {
                let version = *merged.get(&destination.record)?;
                Some(Origin { version, path: destination.path.clone(), is_exact: true })
            });
            self.values.insert(key.clone(), origins.collect());
        }
    }

    /// The way from a place's local to the place, such as `[slot].fuel`.
    fn path(&self, place: &Place) -> String {
        let mut ty = &self.function.code.local(place.local).ty;
        let mut path = String::new();
        for step in &place.path {
            match (step, ty) {
                (Projection::Field(position), Type::Record(record)) => {
                    path += &format!(".{}", record.fields()[*position].name);
                }
                (&Projection::MemberField { member, field }, Type::TaggedUnion(union)) => {
                    path += &format!(".{}", union.fields(member).fields()[field].name);
                }
                (Projection::Index { index, .. }, _) => {
                    path += &format!("[{}]", self.expr_text(index))
                }
                _ => {}
            }
            ty = step.part_of(ty);
        }
        path
    }

    pub(crate) fn place_text(&self, place: &Place) -> String {
        format!("{}{}", self.function.code.local(place.local).name, self.path(place))
    }

    pub(crate) fn expr_text(&self, expr: &Expr) -> String {
        match (&expr.kind, self.dispatch) {
            (ExprKind::Local(local), Some((slot, _))) if *local == slot => "slot".to_owned(),
            _ => text::quote(self.function.source.text(expr.site)),
        }
    }
}
