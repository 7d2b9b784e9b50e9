//! Keeping the records of a list whole when a narrower list is written back over it.
//!
//! The write-back goes element by element. If the callee moved, added or removed elements, the
//! fields that it never saw would stay behind with the wrong record.

use runs_ir::{
    Expr, ExprKind, Function, LocalId, Name, Place, Projection, Site, Stmt, StmtKind, Type,
};

use super::access::{Access, Hop};
use super::call::Callee;
use super::declaration::Meaning;
use super::{Checker, body, header};
use crate::db::Db;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::items::{Item, find};
use crate::shapes::{Part, PartPath, Planner};

/// An output with more overwrites than this counts as overwritten whole. Otherwise calls that
/// double would double them.
const MOST_OVERWRITES: usize = 4096;

/// A part of an output that a body overwrites whole.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Overwrite {
    output: Name,
    path: Vec<Part>,
    /// It is an element that is written back, so it is still the same record.
    keeps_identity: bool,
}

impl<'db> Checker<'db> {
    /// The problem, if there is one. `first_list` is the first part of the output that is merged
    /// element by element.
    pub(super) fn tearing(
        &self,
        callee: &Callee<'db>,
        (output, value): (&Name, &Type),
        first_list: PartPath,
        (site, place): (Site, &Type),
        was_passed: bool,
    ) -> Option<Problem> {
        if self.shares_cycle_with(callee.item) {
            return None;
        }
        let list = if was_passed {
            let (overwrites, mut planner) = (overwrites(self.db, callee.item), Planner::default());
            overwrites.iter().filter(|write| write.output == *output).find_map(|write| {
                planner.list_under((value, place), &write.path, !write.keeps_identity)
            })?
        } else {
            first_list
        };
        let list = list.inside(Part::Field(output.clone()));
        let reason = match was_passed {
            true => format!("it may move, add or remove elements of `{list}`"),
            false => format!("`{list}` is not the list that was passed to it"),
        };
        let message = format!(
            "`{}` cannot write back over the wider records of `{place}`: {reason}",
            callee.name
        );
        let problem = Problem::new(Code::ShapeMismatch, site, message)
            .related(Anchor::Part(callee.name.clone(), output.clone()), "it sees only some of their fields")
            .note("the fields that it does not see would end up in the wrong records")
            .help("change only fields of elements, as in `xs[i].f = e`, or declare the list with the whole record");
        Some(problem)
    }
}

#[salsa::tracked(returns(deref))]
fn overwrites<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Overwrite> {
    let function = &body(db, item).function;
    let mut finder = Finder { db, item, function, found: indexmap::IndexSet::new() };
    super::with_stack_to_spare(|| {
        function
            .body
            .iter()
            .for_each(|outer| outer.walk(&mut |statement| finder.statement(statement)));
    });
    finder.found.into_iter().collect()
}

struct Finder<'db> {
    db: &'db dyn Db,
    item: Item<'db>,
    function: &'db Function,
    found: indexmap::IndexSet<Overwrite>,
}

impl Finder<'_> {
    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Assign { place, value } => self.assign(place.clone(), value),
            StmtKind::Call { call, writes } => {
                let name = &self.function.callees[call.callee].name;
                let Some(callee) = find(self.db, self.item.package(self.db), name) else { return };
                let Meaning::Code(signature) = &header(self.db, callee).meaning else { return };
                for write in writes {
                    let output = &signature.outputs[write.output].name;
                    let passed = signature.input(output).map(|(input, _)| &call.arguments[input]);
                    self.write_back(&write.place, callee, output, passed);
                }
            }
            StmtKind::Dispatch(dispatch) => {
                let mut removes = false;
                statement.walk(&mut |inner| removes |= inner.kind == StmtKind::Remove);
                if removes {
                    self.add(&dispatch.list, &[], false);
                }
            }
            _ => {}
        }
    }

    fn assign(&mut self, place: Place, value: &Expr) {
        match &value.kind {
            _ if self.is_same(&place, value) => {}
            ExprKind::Convert(inner) => self.assign(place, inner),
            ExprKind::With(base, updates) => {
                self.assign(place.clone(), base);
                for (path, value) in updates {
                    self.assign(Place { path: [&place.path[..], path].concat(), ..place }, value);
                }
            }
            ExprKind::If(arms, otherwise) => {
                let values = arms.iter().map(|(_, value)| value).chain([&**otherwise]);
                values.for_each(|value| self.assign(place.clone(), value));
            }
            _ => self.add(&place, &[], false),
        }
    }

    fn write_back(
        &mut self,
        place: &Place,
        callee: Item<'_>,
        output: &Name,
        passed: Option<&Expr>,
    ) {
        let last = place.path.iter().rfind(|step| **step != Projection::Present);
        let is_element = matches!(last, Some(Projection::Index { .. }));
        let is_cyclic = crate::cycles::in_one_cycle(self.db, self.item, callee);
        if is_cyclic || !passed.is_some_and(|argument| self.is_same(place, argument)) {
            return self.add(place, &[], is_element);
        }
        let inside = overwrites(self.db, callee).iter().filter(|inner| inner.output == *output);
        if inside.clone().count() > MOST_OVERWRITES {
            return self.add(place, &[], is_element);
        }
        for inner in inside {
            self.add(
                place,
                &inner.path,
                inner.keeps_identity || (is_element && inner.path.is_empty()),
            );
        }
    }

    /// Whether a value is what the place holds, or held when the body began.
    fn is_same(&self, place: &Place, value: &Expr) -> bool {
        if let ExprKind::Convert(inner) = &value.kind {
            return self.is_same(place, inner);
        }
        let (Some(read), written) = (Access::read_by(value), Access::of(place)) else {
            return false;
        };
        let is_twin = |input: LocalId| {
            self.function.inputs.contains(&input)
                && self.function.local(input).name == self.function.local(place.local).name
        };
        let steps = |access: &Access| {
            access.steps.iter().filter(|hop| **hop != Hop::Present).cloned().collect::<Vec<_>>()
        };
        (read.local == place.local || is_twin(read.local)) && steps(&read) == steps(&written)
    }

    fn add(&mut self, place: &Place, below: &[Part], keeps_identity: bool) {
        let is_port = |ports: &[LocalId]| ports.contains(&place.local);
        if !is_port(&self.function.outputs) && !is_port(&self.function.inputs) {
            return;
        }
        let local = self.function.local(place.local);
        let (mut path, mut ty) = (Vec::new(), &local.ty);
        for step in &place.path {
            path.extend(Part::at(step, ty));
            ty = step.part_of(ty);
        }
        // Only what has parts can be torn.
        if ty.depth() > 0 {
            path.extend_from_slice(below);
            self.found.insert(Overwrite { output: local.name.clone(), path, keeps_identity });
        }
    }
}
