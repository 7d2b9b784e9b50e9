//! Write-back aliasing: a narrower list may be written back only over the records it came from.
//!
//! A callee that sees some fields of a list's records has its output merged back element by
//! element. If it moved, added or removed elements, the fields that it never saw would stay behind
//! with the wrong record. So each body has an interprocedural summary of the parts of its outputs
//! that it overwrites whole (a mod set), and each such write-back is checked against its callee's.

use indexmap::IndexSet;
use runs_value::Name;
use rustc_hash::FxHashMap;

use crate::access_path::{AccessPath, Projection};
use crate::cycles::in_one_cycle;
use crate::db::{Db, Package};
use crate::definition::ItemType;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ExprId};
use crate::infer::{infer_body, infer_header};
use crate::items::Item;
use crate::resolve::find;
use crate::shapes::{MergePlanner, Part, parameter_in};
use crate::stack::ensure_query_stack;
use crate::tables::{
    Effects, ExprResolution, ImplicitCopy, OutputWrite, StatementInfo, StatementResolution, Tables,
    Wiring, WriteConversion,
};

/// An output with more overwrites than this counts as overwritten whole. Otherwise calls that
/// fan out could make a summary exponential in the source.
const MAX_OVERWRITES: usize = 4096;

/// A part of an output that a body overwrites whole.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Overwrite {
    output: Name,
    path: Vec<Part>,
    /// It is an element that is written back, so it is still the same record.
    keeps_identity: bool,
}

/// `caller` is the item that has these tables, if there is one.
pub(super) fn check<'db>(
    db: &'db dyn Db,
    package: Package,
    caller: Option<Item<'db>>,
    tables: &Tables,
) -> Vec<Problem> {
    let check_write = |wiring: &Wiring, write: &OutputWrite| {
        let (name, output) = (&tables.callees[wiring.callee].name, &write.value.name);
        let (value, place) = (&write.value.ty, tables.place_type(&write.place));
        let mut planner = MergePlanner::default();
        let first_list = planner.plan(value, place)?.first_list?;
        let callee = find(db, package, name)?;
        if caller.is_some_and(|caller| in_one_cycle(db, caller, callee)) {
            return None;
        }
        let list = if write.was_passed {
            let mut of_output = overwrites(db, callee).iter().filter(|it| it.output == *output);
            of_output
                .find_map(|it| planner.list_under((value, place), &it.path, !it.keeps_identity))?
        } else {
            first_list
        };
        let list = list.inside(Part::Field(output.clone()));
        let reason = match write.was_passed {
            true => format!("it may move, add or remove elements of `{list}`"),
            false => format!("`{list}` is not the list that was passed to it"),
        };
        let message =
            format!("`{name}` cannot write back over the wider records of `{place}`: {reason}");
        let problem = Problem::new(Code::ShapeMismatch, write.site, message)
            .related(Anchor::Part(name.clone(), output.clone()), "it sees only some of their fields")
            .note("the fields that it does not see would end up in the wrong records")
            .help("change only fields of elements, as in `xs[i].f = e`, or declare the list with the whole record");
        Some(problem)
    };
    let writes =
        tables.wirings().flat_map(|(_, it)| it.writes.iter().map(move |write| (it, write)));
    let merges = writes.filter(|(_, write)| write.conversion == WriteConversion::Merge);
    merges.filter_map(|(wiring, write)| check_write(wiring, write)).collect()
}

/// The summary of a body.
#[salsa::tracked(returns(deref))]
fn overwrites<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Overwrite> {
    // The value of a compound assignment is never what its place held, so it needs no look.
    let mut values = FxHashMap::default();
    for outer in &item.body(db).statements {
        outer.walk(&mut |statement| match &statement.kind {
            hir::StmtKind::Output { op: None, value, .. }
            | hir::StmtKind::Assign { op: None, value, .. } => {
                _ = values.insert(statement.site, value)
            }
            _ => {}
        });
    }
    let tables = &infer_body(db, item).tables;
    let mut summary = Summary { db, item, tables, found: IndexSet::new() };
    summary.copies(&tables.entry);
    for (site, StatementInfo { resolution, effects }) in &tables.statements {
        match (resolution, values.get(site)) {
            (StatementResolution::Assign(place), Some(value)) => summary.assign(place, value),
            (StatementResolution::Assign(place), None) => summary.add(place, &[], false),
            (StatementResolution::Call(wiring), _) => ensure_query_stack(|| summary.call(wiring)),
            (StatementResolution::Dispatch(it), _) if it.removes => {
                summary.add(&it.list, &[], false)
            }
            _ => {}
        }
        summary.copies(effects);
    }
    summary.found.into_iter().collect()
}

struct Summary<'db> {
    db: &'db dyn Db,
    item: Item<'db>,
    tables: &'db Tables,
    found: IndexSet<Overwrite>,
}

impl Summary<'_> {
    fn copies(&mut self, effects: &Effects) {
        for &ImplicitCopy { to, value } in &effects.copies {
            if !self.is_same(&to.into(), value) {
                self.add(&to.into(), &[], false);
            }
        }
    }

    fn assign(&mut self, place: &AccessPath, value: &hir::Expr) {
        match (&value.kind, self.tables.resolution(value.id())) {
            _ if self.is_same(place, value.id()) => {}
            (hir::ExprKind::With(base, updates), Some(ExprResolution::With(paths))) => {
                self.assign(place, base);
                for (update, path) in updates.iter().zip(paths) {
                    let steps = [&place.steps[..], path].concat();
                    self.assign(&AccessPath { variable: place.variable, steps }, &update.value);
                }
            }
            (hir::ExprKind::If(arms, otherwise), Some(_)) => {
                let values = arms.iter().map(|(_, value)| value).chain([&**otherwise]);
                values.for_each(|value| self.assign(place, value));
            }
            _ => self.add(place, &[], false),
        }
    }

    fn call(&mut self, wiring: &Wiring) {
        let (db, name) = (self.db, &self.tables.callees[wiring.callee].name);
        let Some(callee) = find(db, self.item.package(db), name) else { return };
        let ItemType::Code(signature) = &infer_header(db, callee).item_type else { return };
        for OutputWrite { place, value, .. } in &wiring.writes {
            let last = place.steps.iter().rfind(|step| **step != Projection::Present);
            let is_element = matches!(last, Some(Projection::Index(_)));
            let passed = signature.input(&value.name).map(|(input, _)| wiring.arguments[input]);
            let is_update = passed.is_some_and(|argument| self.is_same(place, argument))
                && !in_one_cycle(db, self.item, callee);
            let inside = is_update.then(|| overwrites(db, callee).iter());
            let inside = inside.map(|all| all.filter(|inner| inner.output == value.name));
            let Some(inside) = inside.filter(|it| it.clone().count() <= MAX_OVERWRITES) else {
                self.add(place, &[], is_element);
                continue;
            };
            for Overwrite { path, keeps_identity, .. } in inside {
                self.add(place, path, *keeps_identity || (is_element && path.is_empty()));
            }
        }
    }

    /// Whether a value is what the place holds, or held when the body began.
    fn is_same(&self, place: &AccessPath, value: ExprId) -> bool {
        let tables = self.tables;
        let Some(read) = tables.expr(value).and_then(|it| it.place.as_ref()) else { return false };
        let is_its_input = || {
            tables.inputs.contains(&read.variable)
                && tables[read.variable].name == tables[place.variable].name
        };
        let [read_steps, written_steps] =
            [read, place].map(|path| path.steps.iter().filter(|it| **it != Projection::Present));
        (read.variable == place.variable || is_its_input()) && read_steps.eq(written_steps)
    }

    fn add(&mut self, place: &AccessPath, below: &[Part], keeps_identity: bool) {
        let Tables { inputs, outputs, .. } = self.tables;
        if !outputs.contains(&place.variable) && !inputs.contains(&place.variable) {
            return;
        }
        let port = &self.tables[place.variable];
        let (mut path, mut ty) = (Vec::new(), &port.ty);
        for step in &place.steps {
            path.extend(step.part_in(ty));
            ty = step.type_in(ty);
        }
        // A value with no parts holds no list, and is no record. A `T` may be either.
        if ty.depth() > 0 || parameter_in(ty).is_some() {
            path.extend_from_slice(below);
            self.found.insert(Overwrite { output: port.name.clone(), path, keeps_identity });
        }
    }
}
