//! Lost writes: dead stores to locals, found by a backward liveness analysis over access paths.
//!
//! A loop is not iterated to a fixpoint. Whatever its body reads of the variables from outside it
//! counts as live on its back edge, which can miss a lost write but never invents one.

use runs_ir::{Role, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::access_path::{AccessPath, Projection, VariableId};
use crate::diagnostic::{Anchor, Code, FixKind, Problem};
use crate::hir;
use crate::stack::ensure_stack;
use crate::tables::{
    ExprResolution, ImplicitCopy, PlaceOrigin, StatementResolution, Tables, Wiring,
};

/// The work is a body's paths times what is live on them. Past this the analysis stays quiet.
const MAX_STEPS: usize = 1 << 22;

/// The parts of each local that may still be read.
#[derive(Clone, Default)]
struct Live(FxHashMap<VariableId, Vec<AccessPath>>);

pub(super) fn check(body: &[hir::Stmt], tables: &Tables) -> Vec<Problem> {
    let mut may_have_any = !tables.unapplied_updates.is_empty();
    for outer in body {
        outer.walk(&mut |statement| {
            may_have_any |=
                matches!(statement.kind, hir::StmtKind::Assign { .. } | hir::StmtKind::Expr(_));
        });
    }
    let of_statements = tables.statements.values().flat_map(|info| &info.effects.bindings);
    let bindings = of_statements.chain(tables.joins.values().flat_map(|join| &join.bindings));
    let locals = bindings.filter(|it| it.role == Role::Local && may_have_any).map(|it| it.variable);
    let locals: FxHashSet<_> = locals.collect();
    if locals.is_empty() && tables.unapplied_updates.is_empty() {
        return Vec::new();
    }
    let (read, found, loops) = Default::default();
    let mut pass = Liveness { tables, locals, read, found, loops, is_gathering: false, steps: 0 };
    pass.block(body, &mut Live::default());
    // A local that nothing reads is `unused` instead.
    let is_shown =
        |local: VariableId| pass.read.contains(&local) && !tables[local].name.starts_with('_');
    let found = pass.found.iter().rev().filter(|(local, _)| local.is_none_or(is_shown));
    found.filter(|_| pass.steps <= MAX_STEPS).map(|(_, problem)| problem.clone()).collect()
}

struct Liveness<'a> {
    tables: &'a Tables,
    locals: FxHashSet<VariableId>,
    /// The locals that anything reads.
    read: FxHashSet<VariableId>,
    /// Each with the local that it is about.
    found: Vec<(Option<VariableId>, Problem)>,
    /// What is live after each loop around this point, and on its back edge.
    loops: Vec<[Live; 2]>,
    /// The walk only collects what a loop's body reads: it kills nothing, and reports nothing.
    is_gathering: bool,
    steps: usize,
}

impl Liveness<'_> {
    /// Turns what is live after a block into what is live before it.
    fn block(&mut self, block: &[hir::Stmt], live: &mut Live) {
        for statement in block.iter().rev() {
            if self.steps <= MAX_STEPS {
                ensure_stack(|| self.statement(statement, live));
            }
        }
    }

    fn statement(&mut self, statement: &hir::Stmt, live: &mut Live) {
        use {StatementResolution as Resolved, hir::StmtKind as Hir};
        let (site, tables) = (statement.site, self.tables);
        let info = tables.statements.get(&site);
        info.iter().flat_map(|it| &it.effects.copies).for_each(|copy| self.read_copied(copy, live));
        match (&statement.kind, info.map(|info| &info.resolution)) {
            (Hir::Let { value, .. }, Some(Resolved::Assign(place))) => {
                self.store(place, value, live)
            }
            (
                Hir::Output { target, op, value } | Hir::Assign { target, op, value },
                Some(Resolved::Assign(place)),
            ) => {
                let is_declaration = info.is_some_and(|info| !info.effects.bindings.is_empty());
                if self.is_lost(place, live) && !is_declaration {
                    self.report_write(place, target.site, "this assignment");
                    self.read_expr(value, live);
                } else {
                    self.store(place, value, live);
                }
                match op {
                    Some(_) => self.read_expr(target, live),
                    None => self.read_indices(target, live),
                }
            }
            (Hir::Expr(call), Some(Resolved::Call(wiring))) => {
                self.check_call_statement(call, wiring, live);
                self.read_expr(call, live);
            }
            (Hir::If { arms, otherwise }, _) => {
                self.branches(statement, otherwise.is_none(), live);
                arms.iter().for_each(|arm| self.read_expr(&arm.condition, live));
            }
            (Hir::Match { subject, .. }, _) => {
                self.branches(statement, false, live);
                self.read_expr(subject, live);
            }
            (Hir::For(for_loop), Some(Resolved::Loop(info))) => {
                self.loop_body(&for_loop.body, info.variable, live);
                for_loop.carried.iter().for_each(|(_, value)| self.read_expr(value, live));
                self.read_expr(&for_loop.head.source, live);
            }
            (Hir::Break | Hir::Continue, _) if !self.is_gathering => {
                let target = usize::from(statement.kind == Hir::Continue);
                *live = self.loops.last().map(|it| it[target].clone()).unwrap_or_default();
                self.steps += live.size();
            }
            (kind, resolution) => {
                if matches!(resolution, Some(Resolved::Return(_))) && !self.is_gathering {
                    live.0.clear();
                }
                let whole =
                    if let Hir::Expr(call) = kind { Some(call) } else { statement.sole_operand() };
                whole.into_iter().for_each(|expr| self.read_expr(expr, live));
            }
        }
    }

    /// `may_skip` says that there is a path through none of the statement's blocks.
    fn branches(&mut self, statement: &hir::Stmt, may_skip: bool, live: &mut Live) {
        let copies = self.tables.joins.get(&statement.site).map_or(&[][..], |join| &join.copies);
        let after = if self.is_gathering { Live::default() } else { std::mem::take(live) };
        let blocks = statement.blocks().into_iter().chain(may_skip.then_some(&[][..]));
        for (position, block) in blocks.enumerate() {
            if self.steps > MAX_STEPS {
                return;
            }
            let mut inside = after.clone();
            self.steps += after.size() + copies.len();
            for (_, copy) in copies.iter().filter(|(branch, _)| *branch == position) {
                if self.is_gathering || after.0.contains_key(&copy.to) {
                    self.read_copied(copy, &mut inside);
                }
            }
            self.block(block, &mut inside);
            inside.0.values().flatten().for_each(|place| self.read(place, live));
        }
    }

    /// The variables from outside the loop are those that are older than its `variable`.
    fn loop_body(&mut self, body: &[hir::Stmt], variable: VariableId, live: &mut Live) {
        if self.is_gathering {
            return self.block(body, live);
        }
        let (after, mut reads) = (live.clone(), Live::default());
        self.is_gathering = true;
        self.block(body, &mut reads);
        self.is_gathering = false;
        let of_outer = reads.0.values().flatten().filter(|place| place.variable < variable);
        of_outer.for_each(|place| self.read(place, live));
        self.steps += live.size();
        self.loops.push([after, live.clone()]);
        self.block(body, &mut live.clone());
        self.loops.pop();
    }

    fn store(&mut self, place: &AccessPath, value: &hir::Expr, live: &mut Live) {
        let is_as_given = self.tables.expr(value.id()).is_some_and(|it| it.coercions.is_empty());
        if is_as_given && self.locals.contains(&place.variable) {
            self.check_updates(value, Some(place.variable), |field| {
                let steps = [&place.steps[..], &[Projection::Field(field)]].concat();
                live.may_read(&AccessPath { variable: place.variable, steps })
            });
        }
        // Past any other step, a write needs what was written before it to be there.
        let is_certain = place.steps.iter().all(|step| matches!(step, Projection::Field(_)));
        if let Some(parts) =
            live.0.get_mut(&place.variable).filter(|_| is_certain && !self.is_gathering)
        {
            self.steps += parts.len();
            parts.retain(|part| !part.steps.starts_with(&place.steps));
        }
        self.read_expr(value, live);
    }

    fn read_expr(&mut self, expr: &hir::Expr, live: &mut Live) {
        let info = self.tables.expr(expr.id());
        if let Some(place) = info.and_then(|info| info.place.as_ref()) {
            self.read(place, live);
            return self.read_indices(expr, live);
        }
        if let (hir::ExprKind::Field(call, _), Some(&ExprResolution::Field(used))) =
            (&expr.kind, info.map(|info| &info.resolution))
        {
            self.check_updates(call, None, |field| field == used);
        }
        ensure_stack(|| expr.operands().into_iter().for_each(|it| self.read_expr(it, live)));
    }

    fn read_indices(&mut self, place: &hir::Expr, live: &mut Live) {
        place.indices().into_iter().for_each(|(_, index)| self.read_expr(index, live));
    }

    fn read_copied(&mut self, copy: &ImplicitCopy, live: &mut Live) {
        if let Some(place) = self.tables.expr(copy.value).and_then(|info| info.place.as_ref()) {
            self.read(&place.variable.into(), live);
        }
    }

    fn read(&mut self, place: &AccessPath, live: &mut Live) {
        if self.locals.contains(&place.variable) && self.steps <= MAX_STEPS {
            self.read.insert(place.variable);
            let parts = live.0.entry(place.variable).or_default();
            self.steps += 1 + parts.len();
            if !parts.contains(place) {
                parts.push(place.clone());
            }
        }
    }

    fn is_lost(&mut self, place: &AccessPath, live: &Live) -> bool {
        self.steps += live.0.get(&place.variable).map_or(0, Vec::len);
        !self.is_gathering && self.locals.contains(&place.variable) && !live.may_read(place)
    }

    /// A call statement is reported only if all that it writes is lost.
    fn check_call_statement(&mut self, call: &hir::Expr, wiring: &Wiring, live: &Live) {
        let arguments = call.operands();
        let are_all_lost = wiring.writes.iter().all(|write| {
            matches!(write.origin, PlaceOrigin::Argument(at) if arguments[at].referent().is_none())
                && self.is_lost(&write.place, live)
        });
        if let Some(first) = wiring.writes.first().filter(|_| are_all_lost) {
            self.report_write(&first.place, first.site, "this call");
        }
    }

    fn report_write(&mut self, place: &AccessPath, site: Site, writer: &str) {
        let (text, name) =
            (place.display(&self.tables.variables), &self.tables[place.variable].name);
        let problem =
            Problem::new(Code::LostWrite, site, format!("nothing reads `{text}` after {writer}"))
                .note(format!(
                    "`{name}` is a local, so changing it changes nothing that it was copied from"
                ))
                .help("write to the original, or store the local back there afterwards");
        self.found.push((Some(place.variable), problem));
    }

    /// Reports each output of a call that was meant for a place, unless its field `is_read`.
    fn check_updates(
        &mut self,
        call: &hir::Expr,
        holder: Option<VariableId>,
        is_read: impl Fn(usize) -> bool,
    ) {
        let updates = self.tables.unapplied_updates.get(&call.site).filter(|_| !self.is_gathering);
        let result = self.tables.expr(call.id()).and_then(|info| info.ty.as_record());
        let Some((updates, result)) = updates.zip(result) else { return };
        for update in updates.iter().filter(|update| !is_read(update.field)) {
            let (output, remaining) = update.split(result);
            let message = format!("this call gives a new `{output}`, and nothing reads it");
            let problem = Problem::new(Code::LostWrite, call.site, message)
                .related(Anchor::Here(update.argument), "this stays as it was")
                .help("write `&` before the argument, to have it written back");
            self.found.push((holder, problem.fix_kind(FixKind::AddReference { remaining })));
        }
    }
}

impl Live {
    fn may_read(&self, place: &AccessPath) -> bool {
        self.0.get(&place.variable).is_some_and(|parts| parts.iter().any(|it| it.may_alias(place)))
    }

    fn size(&self) -> usize {
        self.0.values().map(|parts| 1 + parts.len()).sum()
    }
}
