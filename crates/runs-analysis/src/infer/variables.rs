//! Variables: widening their types to what they are given, and tracking their uses.

use std::ops::{Index, IndexMut};

use runs_ir::Site;
use runs_value::{Bound, Name, Type};

use super::InferenceContext;
use super::narrowing::{Fact, Predicate};
use super::operand::Operand;
use crate::access_path::{AccessPath, Projection, Variable, VariableId};
use crate::diagnostic::Problem;
use crate::hir;
use crate::shapes::{grow, map_open_bounds};
use crate::tables::Subject;

/// What the walk knows of each variable besides its name and type.
#[derive(Default)]
pub(super) struct VariableStates(Vec<VariableState>);

#[derive(Default)]
pub(super) struct VariableState {
    /// The site under which the fixpoint facts know a variable whose type may still grow.
    grows_at: Option<Site>,
    /// It starts as an optional that is known to be present, so it may be given `none` later.
    may_become_optional: bool,
    pub(super) is_read: bool,
    /// The warning to give if nothing reads it.
    pub(super) if_unused: Option<Problem>,
    /// The variables of which it takes one when branches join.
    pub(super) merges: Vec<VariableId>,
    /// The variables of the loops in which its value is not invariant. Such a variable has itself
    /// here until its loop ends.
    pub(super) varies_with: Vec<VariableId>,
}

impl VariableStates {
    /// The variables of the open loops in which any of these is not invariant.
    pub(super) fn loop_dependencies(
        &self,
        variables: impl IntoIterator<Item = VariableId>,
    ) -> Vec<VariableId> {
        let each = variables.into_iter().flat_map(|it| &self[it].varies_with).copied();
        let mut found: Vec<_> = each.filter(|&it| self[it].varies_with.contains(&it)).collect();
        found.sort();
        found.dedup();
        found
    }

    /// Notes that `variable` has been given a value that was computed from these.
    pub(super) fn add_dependencies(&mut self, variable: VariableId, sources: &[VariableId]) {
        self[variable].varies_with =
            self.loop_dependencies(sources.iter().copied().chain([variable]));
    }

    pub(super) fn into_unused_warnings(mut self) -> Vec<Problem> {
        // A merged variable is younger than those it merges, so one backward pass is enough.
        for position in (0..self.0.len()).rev() {
            if self.0[position].is_read {
                for source in std::mem::take(&mut self.0[position].merges) {
                    self[source].is_read = true;
                }
            }
        }
        // Collecting by value would keep the whole allocation of the states.
        self.0
            .iter_mut()
            .filter(|state| !state.is_read)
            .filter_map(|it| it.if_unused.take())
            .collect()
    }
}

impl Index<VariableId> for VariableStates {
    type Output = VariableState;

    fn index(&self, variable: VariableId) -> &VariableState {
        &self.0[variable.0 as usize]
    }
}

impl IndexMut<VariableId> for VariableStates {
    fn index_mut(&mut self, variable: VariableId) -> &mut VariableState {
        &mut self.0[variable.0 as usize]
    }
}

impl InferenceContext<'_> {
    pub(super) fn add_variable(&mut self, name: impl Into<Name>, ty: Type) -> VariableId {
        self.tables.variables.push(Variable { name: name.into(), ty });
        self.variables.0.push(VariableState::default());
        VariableId(self.tables.variables.len() as u32 - 1)
    }

    /// A variable that starts out as a `ty`, and grows to hold whatever it is later given.
    pub(super) fn add_growing_variable(
        &mut self,
        name: &Name,
        site: Site,
        ty: &Type,
    ) -> VariableId {
        let ty = match self.fixpoint.variable_types.get(&(site, name.clone())) {
            Some(learnt @ Type::Optional(_)) => grow(ty, learnt.without_optional()).optional(),
            Some(learnt) => grow(ty, learnt),
            None => ty.clone(),
        };
        let variable = self.add_variable(name.clone(), self.with_list_limit(&ty));
        self.variables[variable].grows_at = Some(site);
        variable
    }

    /// A new variable for a name that the statement at `site` binds to `value`.
    pub(super) fn add_initialized_variable(
        &mut self,
        name: &hir::Ident,
        ty: &Type,
        value: Operand,
        site: Site,
    ) -> VariableId {
        let variable = self.add_growing_variable(&name.name, name.site, ty);
        let is_narrowed = value.ty == *ty && value.is_narrowed();
        self.variables[variable].may_become_optional = is_narrowed;
        let member = value.subject.as_ref().filter(|_| value.ty.as_enum().is_some());
        let member = member.and_then(|subject| self.known_member(subject));
        self.store(&variable.into(), value, site);
        if let Some(member) = member.filter(|_| self.tables[variable].ty.as_enum().is_some()) {
            let predicate = Predicate::IsMember(Subject::Place(variable.into()), member);
            self.flow.facts.push(Fact { predicate, site: name.site });
        }
        if is_narrowed && matches!(self.tables[variable].ty, Type::Optional(_)) {
            let predicate = Predicate::Present(Subject::Place(variable.into()));
            self.flow.facts.push(Fact { predicate, site: name.site });
        }
        variable
    }

    /// Grows a place's variable, if it can, to hold an `incoming` there. Gives the place's type.
    pub(super) fn grow_to_hold(&mut self, place: &AccessPath, incoming: &Type) -> Type {
        if let Some(site) = self.variables[place.variable].grows_at {
            let current = &self.tables[place.variable].ty;
            let mut grown = grow_at(current, &place.steps, incoming);
            let is_optional = place.steps.is_empty() && matches!(incoming, Type::Optional(_));
            if is_optional && self.variables[place.variable].may_become_optional {
                grown = grown.optional();
            }
            if grown != *current {
                let grown = self.with_list_limit(&grown);
                let variable = &mut self.tables.variables[place.variable.0 as usize];
                self.fixpoint.variable_types.insert((site, variable.name.clone()), grown.clone());
                variable.ty = grown;
                self.fixpoint_changed = true;
            }
        }
        self.tables.place_type(place).clone()
    }

    /// Notes that `variable` has been given this value.
    pub(super) fn add_dependencies(&mut self, variable: VariableId, value: &Operand) {
        self.variables.add_dependencies(variable, &self.reads[value.reads.clone()]);
    }

    /// Every `T[]` that is stored holds at least the package's `list_limit`.
    fn with_list_limit(&self, ty: &Type) -> Type {
        map_open_bounds(ty, &mut |capacity| Bound::Open(capacity.max(self.list_limit())))
    }

    pub(super) fn open_list(&self, element: Type) -> Type {
        Type::list(element, Bound::Open(self.list_limit()))
    }

    pub(super) fn list_limit(&self) -> u32 {
        self.package.list_limit(self.db)
    }
}

fn grow_at(whole: &Type, path: &[Projection], incoming: &Type) -> Type {
    let Some((step, rest)) = path.split_first() else { return grow(whole, incoming) };
    let part = grow_at(step.type_in(whole), rest, incoming);
    match (step, whole) {
        _ if part == *step.type_in(whole) => whole.clone(),
        (Projection::Field(position), Type::Record(record)) if record.name().is_none() => {
            let mut fields = record.fields().to_vec();
            fields[*position].ty = part;
            Type::shape(fields)
        }
        (_, Type::List(list)) => list.with_element(part),
        (_, Type::Optional(_)) => part.optional(),
        _ => whole.clone(),
    }
}
