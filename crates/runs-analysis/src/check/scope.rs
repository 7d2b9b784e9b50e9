//! Locals, and the names by which the source knows them.

use std::ops::Index;

use indexmap::IndexMap;
use runs_ir::{
    Binding, BindingId, Bound, Expr, ExprKind, Local, LocalId, Name, Place, Projection, Role, Site,
    Step, StmtKind, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::access::locals_read_by;
use super::flow::{Claim, Fact};
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::notes::Symbol;
use crate::shapes::{grow, map_open_bounds};

#[derive(Default)]
pub(super) struct Locals {
    pub(super) declared: Vec<Local>,
    traits: Vec<Traits>,
}

#[derive(Default)]
pub(super) struct Traits {
    /// The site under which hindsight knows a local whose type may still grow.
    grows_at: Option<Site>,
    /// It starts as an optional that is known to be present, so it may be given `none` later.
    may_become_optional: bool,
    pub(super) is_read: bool,
    /// The warning to give if nothing reads it.
    pub(super) if_unused: Option<Problem>,
    /// The locals of which it takes one when branches join.
    pub(super) merges: Vec<LocalId>,
    /// The variables of the loops on whose rounds its value depends. Such a variable has itself
    /// here until its loop ends.
    pub(super) varies_with: Vec<LocalId>,
}

/// The names in scope. Changes are logged, so that a branch can be undone in its own time.
#[derive(Default)]
pub(super) struct Scope {
    names: FxHashMap<Name, Entry>,
    log: Vec<(Name, Option<Entry>)>,
    pub(super) bindings: Vec<Binding>,
    newest: Option<BindingId>,
    /// Names on lines that could not be read, which those lines may have meant to bind.
    pub(super) doubtful: FxHashSet<Name>,
    /// Disputed names whose reading has been reported, each with the site of its evidence.
    pub(super) reported: FxHashSet<(Name, Site)>,
}

#[derive(Debug, Clone)]
pub(super) enum Entry {
    Variable(Variable),
    /// Paths have joined that do not agree on this name. Reading it reports this.
    Disputed(Dispute),
}

#[derive(Debug, Clone)]
pub(super) struct Variable {
    pub(super) local: LocalId,
    pub(super) role: Role,
    pub(super) symbol: Symbol,
    /// How many loops were around its binding.
    pub(super) depth: usize,
    /// It is in the `from` of the loop at its depth, so a `let` there updates it.
    pub(super) is_carried: bool,
    /// It is bound straight to a call with this one output.
    pub(super) call_output: Option<(Name, Symbol)>,
}

#[derive(Debug, Clone)]
pub(super) struct Dispute {
    pub(super) code: Code,
    /// Follows the name in the message.
    pub(super) complaint: String,
    pub(super) evidence: Vec<(Site, String)>,
    /// The locals that some paths gave it.
    pub(super) locals: Vec<LocalId>,
}

pub(super) struct Mark(usize, Option<BindingId>);

impl Scope {
    pub(super) fn get(&self, name: &str) -> Option<&Entry> {
        self.names.get(name)
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Variable> {
        match self.get(name)? {
            Entry::Variable(variable) => Some(variable),
            Entry::Disputed(_) => None,
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.keys()
    }

    pub(super) fn newest(&self) -> Option<BindingId> {
        self.newest
    }

    pub(super) fn bind(&mut self, name: Name, entry: Entry) {
        if let Entry::Variable(variable) = &entry {
            self.show(name.clone(), variable.role, variable.local.into());
        }
        let hidden = self.names.insert(name.clone(), entry);
        self.log.push((name, hidden));
    }

    /// Gives a place a name for a debugger alone.
    pub(super) fn show(&mut self, name: Name, role: Role, place: Place) {
        let previous = self.newest.replace(BindingId(self.bindings.len() as u32));
        self.bindings.push(Binding { name, role, place, previous });
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.log.len(), self.newest)
    }

    /// Undoes every binding since the mark, and gives the last that each name had.
    pub(super) fn rewind(&mut self, Mark(length, newest): Mark) -> IndexMap<Name, Entry> {
        let undone = self.log.split_off(length);
        let last =
            undone.iter().map(|(name, _)| (name.clone(), self.names[name].clone())).collect();
        for (name, hidden) in undone.into_iter().rev() {
            match hidden {
                Some(entry) => self.names.insert(name, entry),
                None => self.names.remove(&name),
            };
        }
        self.newest = newest;
        last
    }
}

impl Locals {
    pub(super) fn add(&mut self, name: impl Into<Name>, ty: Type) -> LocalId {
        self.declared.push(Local { name: name.into(), ty });
        self.traits.push(Traits::default());
        LocalId(self.declared.len() as u32 - 1)
    }

    pub(super) fn traits(&mut self, local: LocalId) -> &mut Traits {
        &mut self.traits[local.0 as usize]
    }

    pub(super) fn read(&self, local: LocalId, site: Site) -> Expr {
        Expr { site, ty: self[local].ty.clone(), kind: ExprKind::Local(local) }
    }

    /// The variables of the open loops on whose rounds any of these locals depends.
    pub(super) fn variation(&self, locals: impl IntoIterator<Item = LocalId>) -> Vec<LocalId> {
        let own = |local: LocalId| &self.traits[local.0 as usize].varies_with;
        let each = locals.into_iter().flat_map(own).copied();
        let mut variables: Vec<_> = each.filter(|&it| own(it).contains(&it)).collect();
        variables.sort();
        variables.dedup();
        variables
    }

    /// Notes that `local` has been given this value.
    pub(super) fn derive(&mut self, local: LocalId, value: &Expr) {
        self.derive_from(local, &locals_read_by(value));
    }

    /// Notes that `local` has been given a value that was made from these.
    pub(super) fn derive_from(&mut self, local: LocalId, sources: &[LocalId]) {
        let variation = self.variation(sources.iter().copied().chain([local]));
        self.traits(local).varies_with = variation;
    }

    pub(super) fn unused(&mut self) -> Vec<Problem> {
        // A merged local is younger than those it merges, so one backward pass settles them all.
        for position in (0..self.traits.len()).rev() {
            if self.traits[position].is_read {
                for source in std::mem::take(&mut self.traits[position].merges) {
                    self.traits(source).is_read = true;
                }
            }
        }
        let unread = self.traits.iter_mut().filter(|traits| !traits.is_read);
        unread.filter_map(|traits| traits.if_unused.take()).collect()
    }
}

impl Index<LocalId> for Locals {
    type Output = Local;

    fn index(&self, local: LocalId) -> &Local {
        &self.declared[local.0 as usize]
    }
}

impl Checker<'_> {
    /// A local that starts out as a `ty`, and grows to hold whatever it is later given.
    pub(super) fn growing_local(&mut self, name: &Name, site: Site, ty: &Type) -> LocalId {
        let learnt = self.hindsight.local_types.get(&(site, name.clone()));
        let ty = match learnt {
            Some(learnt @ Type::Optional(_)) => grow(ty, learnt.without_optional()).optional(),
            Some(learnt) => grow(ty, learnt),
            None => ty.clone(),
        };
        let local = self.locals.add(name.clone(), self.with_room(&ty));
        self.locals.traits(local).grows_at = Some(site);
        local
    }

    /// A new local for a name that the source binds to `value`.
    pub(super) fn start_local(
        &mut self,
        name: &hir::Ident,
        ty: &Type,
        value: Expr,
        (site, step): (Site, Option<Step>),
    ) -> LocalId {
        let local = self.growing_local(&name.name, name.site, ty);
        let is_tested = value.ty == *ty
            && matches!(&value.kind, ExprKind::Project(_, step) if **step == Projection::Present);
        self.locals.traits(local).may_become_optional = is_tested;
        self.store(local.into(), value, site, step);
        if is_tested && matches!(self.locals[local].ty, Type::Optional(_)) {
            self.flow.facts.push(Fact { claim: Claim::Present(local.into()), site: name.site });
        }
        local
    }

    /// Grows a place's local, if it can, to hold an `incoming` there. Gives the place's type.
    pub(super) fn make_room(&mut self, place: &Place, incoming: &Type) -> Type {
        let current = self.locals[place.local].ty.clone();
        if let Some(site) = self.locals.traits(place.local).grows_at {
            let mut grown = grow_at(&current, &place.path, incoming);
            let is_optional = place.path.is_empty() && matches!(incoming, Type::Optional(_));
            if is_optional && self.locals.traits(place.local).may_become_optional {
                grown = grown.optional();
            }
            if grown != current {
                let grown = self.with_room(&grown);
                let local = &mut self.locals.declared[place.local.0 as usize];
                self.hindsight.local_types.insert((site, local.name.clone()), grown.clone());
                local.ty = grown;
                self.learnt = true;
            }
        }
        self.type_of(place).clone()
    }

    pub(super) fn type_of(&self, place: &Place) -> &Type {
        place.path.iter().fold(&self.locals[place.local].ty, |ty, step| step.part_of(ty))
    }

    /// A new variable at the present depth.
    pub(super) fn variable(&self, local: LocalId, role: Role, symbol: Symbol) -> Variable {
        let depth = self.loops.len();
        Variable { local, role, symbol, depth, is_carried: false, call_output: None }
    }

    /// Evaluates something now, into a local that the source cannot name.
    pub(super) fn spill(&mut self, value: Expr) -> Expr {
        let local = self.locals.add("", value.ty.clone());
        let read = self.locals.read(local, value.site);
        self.locals.derive(local, &value);
        self.emit(value.site, None, StmtKind::Assign { place: local.into(), value });
        read
    }

    /// Every `T[]` that is kept holds at least the package's `list_limit`.
    fn with_room(&self, ty: &Type) -> Type {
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
    let part = grow_at(step.part_of(whole), rest, incoming);
    match (step, whole) {
        _ if part == *step.part_of(whole) => whole.clone(),
        (Projection::Field(position), Type::Record(record)) if record.name().is_none() => {
            let mut fields = record.fields().to_vec();
            fields[*position].ty = part;
            Type::shape(fields)
        }
        (_, Type::List(list)) => Type::list(part, list.bound),
        (_, Type::Optional(_)) => part.optional(),
        _ => whole.clone(),
    }
}
