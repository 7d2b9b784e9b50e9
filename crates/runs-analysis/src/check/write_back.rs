//! Calls whose outputs are written to places: call statements, and what phases and arcs do.

use runs_ir::{
    Expr, Field, Merge, Place, Projection, Role, Site, Step, StepKind, StmtKind, Type, WriteBack,
};
use rustc_hash::FxHashMap;

use super::Checker;
use super::access::{Access, locals_read_by};
use super::assign::Spelling;
use super::call::Callee;
use super::convert::{converts, misfit, narrowing};
use super::expr::Expect;
use super::scope::Entry;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir;
use crate::notes::Symbol;
use crate::shapes::{Plan, Planner, fits, is_sized_integer};

/// Where one output goes.
pub(super) struct Destination {
    pub(super) output: usize,
    pub(super) site: Site,
    pub(super) target: Target,
}

pub(super) enum Target {
    /// The name is that of the variable that the place is in. It is `None` for a dispatch's `.`.
    Place(Place, Option<hir::Ident>),
    /// A name that does not exist yet. The symbol is `None` if the source declares it there.
    New(hir::Ident, Option<Symbol>),
}

impl<'db> Checker<'db> {
    pub(super) fn call_statement(&mut self, site: Site, target: &hir::Path, written: &[hir::Expr]) {
        let step = self.step(StepKind::Statement);
        let goes_nowhere =
            Problem::new(Code::Unused, site, "nothing is written back from this call")
                .help("an output goes back to the place that is passed for the input of its name");
        if let Some(built_in) = self.built_in(target) {
            let value = self.call_built_in(built_in, written, site, Expect::Nothing);
            self.spill(value);
            return self.report(goes_nowhere);
        }
        let Some(callee) = self.callee(target) else {
            return self.describe_missing_callee(target, written, first_place);
        };
        let Some(arguments) = self.arguments(&callee, written, site) else { return };
        let mut destinations = Vec::new();
        for (output, field) in callee.signature.outputs.iter().enumerate() {
            let Some((input, _)) = callee.signature.input(&field.name) else { continue };
            let (root, site) = (written[input].root(), written[input].site);
            let (Some(place), Some(name)) = (arguments[input].as_place(), root.bare_name()) else {
                continue;
            };
            let name = hir::Ident { site: root.site, name: name.clone() };
            self.note_spelling(&name, Spelling::Plain);
            if self.assignable(&name).is_some() {
                self.note_written(&written[input]);
                destinations.push(Destination {
                    output,
                    site,
                    target: Target::Place(place, Some(name)),
                });
            }
        }
        if destinations.is_empty()
            && !callee.signature.outputs.is_empty()
            && !self.report.incomplete
        {
            self.report(goes_nowhere);
        }
        self.fire((site, step), &callee, arguments, destinations);
    }

    /// Emits a call, and the writes of its outputs.
    pub(super) fn fire(
        &mut self,
        (site, step): (Site, Option<Step>),
        callee: &Callee<'db>,
        arguments: Vec<Expr>,
        mut destinations: Vec<Destination>,
    ) {
        let outputs = &callee.signature.outputs;
        let mut place_types = vec![None; outputs.len()];
        for Destination { output, target, .. } in &mut destinations {
            let Target::Place(place, _) = target else { continue };
            let declared = &outputs[*output].ty;
            if matches!(declared, Type::Optional(_)) {
                place.path.pop_if(|last| *last == Projection::Present);
            }
            let empty = crate::shapes::map_open_bounds(declared, &mut |_| runs_ir::Bound::Open(0));
            let ty = self.make_room(place, &empty);
            place_types[*output].get_or_insert(ty);
        }
        self.check_conflicts(callee, &destinations);
        let passed: Vec<_> = arguments.iter().map(Access::read_by).collect();
        let (call, types) = self.instantiate(callee, arguments, &place_types, site);

        let variation = self.locals.variation(call.arguments.iter().flat_map(locals_read_by));
        let (mut writes, mut written) = (Vec::new(), Vec::new());
        for Destination { output, site, target } in destinations {
            let (place, name) = self.make_place(target, &types[output]);
            let input = callee.signature.input(&outputs[output].name).map(|(input, _)| input);
            let was_passed = input.is_some_and(|input| passed[input] == Some(Access::of(&place)));
            let ty = self.type_of(&place).clone();
            // A place that did not fit the input has been reported already.
            let is_reported =
                input.is_some_and(|input| was_passed && call.arguments[input].ty == Type::Unknown);
            let merge = match is_reported {
                true => Merge::Replace,
                false => self.merge(callee, (output, &types[output]), (site, &ty), was_passed),
            };
            self.wrote(&place, &ty, site);
            self.locals.derive_from(place.local, &variation);
            written.extend(name.map(|name| (name, place.local)));
            writes.push(WriteBack { output, place, merge, site });
        }
        self.emit(site, step, StmtKind::Call { call, writes });
        for (name, local) in written {
            self.pass_to_output(&name, local);
        }
    }

    fn make_place(&mut self, target: Target, ty: &Type) -> (Place, Option<hir::Ident>) {
        let (name, symbol) = match target {
            Target::Place(place, name) => return (place, name),
            Target::New(name, symbol) => (name, symbol),
        };
        let local = self.growing_local(&name.name, name.site, ty);
        let variable = match symbol {
            Some(symbol) => {
                let message = format!("nothing reads this phase's output `{}`", name.name);
                let problem = Problem::new(Code::Unused, name.site, message).help(format!(
                    "pass it on, list it under `produces:`, or drop it with `binds:` and `_{0}: .{0}`",
                    name.name
                ));
                self.locals.traits(local).if_unused =
                    Some(problem).filter(|_| !name.name.starts_with('_'));
                self.variable(local, Role::Local, symbol)
            }
            None => self.declare(&name, local, Role::Local),
        };
        self.scope.bind(name.name, Entry::Variable(variable));
        (local.into(), None)
    }

    fn merge(
        &mut self,
        callee: &Callee<'db>,
        (output, value): (usize, &Type),
        (site, place): (Site, &Type),
        was_passed: bool,
    ) -> Merge {
        let name = &callee.signature.outputs[output].name;
        if converts(value, place) && !fits(value, place) {
            if is_sized_integer(place.without_optional()) {
                self.report(narrowing(site, place.without_optional()));
            }
            return Merge::Cast;
        }
        self.tie_shapes(value, place);
        if let Some(Plan { merge, first_list }) = Planner::default().plan(value, place) {
            let tearing =
                |list| self.tearing(callee, (name, value), list, (site, place), was_passed);
            match first_list.and_then(tearing) {
                None => return merge,
                Some(problem) => self.report(problem),
            }
            return Merge::Replace;
        }
        let problem = match (value, place) {
            (Type::Optional(inner), _) if converts(inner, place) => {
                let message =
                    format!("the output `{name}` may be `none`, but it goes to a `{place}`");
                Problem::new(Code::UncheckedOptional, site, message)
            }
            _ => misfit(site, value, place).label(format!("the output `{name}` goes here")),
        };
        self.report(problem.related(Anchor::Part(callee.name.clone(), name.clone()), "the output"));
        Merge::Replace
    }

    fn check_conflicts(&mut self, callee: &Callee<'db>, destinations: &[Destination]) {
        let mut by_root = FxHashMap::<_, Vec<(&Destination, Option<Access>)>>::default();
        for later in destinations {
            let (root, place) = match &later.target {
                Target::Place(place, _) => (Ok(place.local), Some(Access::of(place))),
                Target::New(new, _) => (Err(&new.name), None),
            };
            let others = by_root.entry(root).or_default();
            let overlaps = |other: &Option<Access>| {
                other.as_ref().zip(place.as_ref()).is_none_or(|(a, b)| a.overlaps(b))
            };
            let earlier = others.iter().find(|(_, other)| overlaps(other)).map(|&(it, _)| it);
            others.push((later, place));
            let Some(earlier) = earlier else { continue };
            let [a, b] = [earlier, later].map(|to| &callee.signature.outputs[to.output].name);
            let message =
                format!("the outputs `{a}` and `{b}` of `{}` go to the same place", callee.name);
            let problem = Problem::new(Code::ConflictingWrites, later.site, message)
                .label(format!("`{b}` goes here"))
                .related(Anchor::Here(earlier.site), format!("`{a}` goes here"));
            self.report(problem.note("one of the two writes would be lost"));
        }
    }
}

/// What a call that writes back most likely changes.
pub(super) fn first_place(places: Vec<Field>) -> Vec<Field> {
    places.into_iter().take(1).collect()
}
