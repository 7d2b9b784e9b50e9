//! Liveness analysis, by backward dataflow over the IR. It finds the last use of each large local,
//! which then moves the value out, so that the value is unshared and the next write to it need not
//! copy. Only speed depends on this.

use std::sync::OnceLock;

use runs_ir::{
    Block, Expr, ExprKind, Function, FunctionId, LocalId, Place, Program, Projection, Stmt,
    StmtKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::stack::with_stack;

/// Smaller values are cheaper to copy than to track.
const TRACKED_BYTES: u64 = 128;

/// The moves of each function that has been called, without and with a debugger watching.
pub(crate) struct MoveCache(Vec<[OnceLock<Moves>; 2]>);

/// Expressions, statements and blocks are known by their addresses.
#[derive(Default)]
pub(crate) struct Moves {
    last_reads: FxHashSet<usize>,
    dead_stores: FxHashSet<usize>,
    dead_at_start: FxHashMap<usize, Vec<LocalId>>,
}

impl MoveCache {
    pub(crate) fn new(program: &Program) -> MoveCache {
        MoveCache(program.functions.iter().map(|_| Default::default()).collect())
    }

    pub(crate) fn of(&self, id: FunctionId, code: &Function, is_observed: bool) -> &Moves {
        self.0[id.0 as usize][usize::from(is_observed)].get_or_init(|| {
            let mut liveness = Liveness { code, moves: Moves::default(), recording: true };
            if is_observed {
                code.body
                    .iter()
                    .for_each(|outer| outer.walk(&mut |inner| liveness.observed_statement(inner)));
            } else {
                let (mut live, no_loop) = (liveness.at_return(), &Live::default());
                liveness.block(&code.body, &mut live, Exits { after: no_loop, next: no_loop });
            }
            liveness.moves
        })
    }
}

impl Moves {
    pub(crate) fn is_last_read(&self, local: &Expr) -> bool {
        self.last_reads.contains(&address(local))
    }

    /// Whether nothing reads what this assignment stores.
    pub(crate) fn is_dead_store(&self, statement: &Stmt) -> bool {
        self.dead_stores.contains(&address(statement))
    }

    pub(crate) fn dead_at_start(&self, block: &Block) -> &[LocalId] {
        self.dead_at_start.get(&address(block)).map_or(&[], Vec::as_slice)
    }
}

/// The locals whose values may still be read.
type Live = FxHashSet<LocalId>;

/// What is live where the jumps of the innermost loop go.
#[derive(Clone, Copy)]
struct Exits<'a> {
    after: &'a Live,
    /// At the end of an iteration.
    next: &'a Live,
}

/// Walks a function backwards. Each method turns what is live after some code into what is live
/// before it.
struct Liveness<'a> {
    code: &'a Function,
    moves: Moves,
    /// Off while a loop's body is walked only to learn what its next iteration reads.
    recording: bool,
}

impl Liveness<'_> {
    /// An observer may read any local at any step. So only `x` in `x = e` can move, if `e` has no
    /// call.
    fn observed_statement(&mut self, statement: &Stmt) {
        let StmtKind::Assign { place, value } = &statement.kind else { return };
        let (mut last_read, mut calls) = (None, false);
        value.walk(&mut |part| match part.kind {
            ExprKind::Local(local) if *place == local.into() => last_read = Some(address(part)),
            ExprKind::Call(_) => calls = true,
            _ => {}
        });
        self.moves.last_reads.extend(last_read.filter(|_| !calls));
    }

    fn block(&mut self, block: &Block, live: &mut Live, exits: Exits<'_>) {
        with_stack(|| {
            block.iter().rev().for_each(|statement| self.statement(statement, live, exits))
        });
    }

    fn statement(&mut self, statement: &Stmt, live: &mut Live, exits: Exits<'_>) {
        match &statement.kind {
            StmtKind::Assign { place, value } => {
                if self.recording && self.is_tracked(place.local) && !live.contains(&place.local) {
                    self.moves.dead_stores.insert(address(statement));
                }
                self.write(place, place.path.is_empty(), live);
                self.expr(value, live);
                self.indices(place, live);
            }
            StmtKind::Call { call, writes } => {
                writes.iter().rev().for_each(|to| self.write(&to.place, to.replaces_local(), live));
                writes.iter().rev().for_each(|to| self.indices(&to.place, live));
                call.arguments.iter().rev().for_each(|argument| self.expr(argument, live));
            }
            StmtKind::Require(condition) => self.expr(condition, live),
            StmtKind::If { arms, otherwise } => {
                let after = live.clone();
                self.block(otherwise, live, exits);
                let mut starts = vec![(otherwise, live.clone())];
                // What may hold a value when some block starts.
                let mut held = live.clone();
                for arm in arms.iter().rev() {
                    let mut start = after.clone();
                    self.block(&arm.body, &mut start, exits);
                    live.extend(&start);
                    self.expr(&arm.condition, live);
                    held.extend(&*live);
                    self.block(&arm.prelude, live, exits);
                    held.extend(&*live);
                    starts.push((&arm.body, start));
                }
                for (block, start) in starts.into_iter().filter(|_| self.recording) {
                    let dead = held.difference(&start).copied().collect();
                    self.moves.dead_at_start.insert(address(block), dead);
                }
            }
            StmtKind::Range { variable, body, .. } | StmtKind::Each { variable, body, .. } => {
                self.loop_body(*variable, body, live);
                statement.exprs().into_iter().rev().for_each(|source| self.expr(source, live));
            }
            StmtKind::Break => live.clone_from(exits.after),
            StmtKind::Continue => live.clone_from(exits.next),
            StmtKind::Return => *live = self.at_return(),
            StmtKind::CheckIndices(place) => self.indices(place, live),
            StmtKind::Dispatch(dispatch) => {
                self.read(dispatch.list.local, live);
                self.loop_body(dispatch.slot, &dispatch.body, live);
                let recording = std::mem::replace(&mut self.recording, false);
                dispatch.order.iter().for_each(|order| self.expr(&order.key, live));
                self.recording = recording;
                self.indices(&dispatch.list, live);
            }
            StmtKind::Remove => {}
        }
    }

    fn loop_body(&mut self, variable: LocalId, body: &Block, live: &mut Live) {
        let after = live.clone();
        let recording = std::mem::replace(&mut self.recording, false);
        self.block(body, live, Exits { after: &after, next: &after });
        live.remove(&variable);
        live.extend(&after);
        self.recording = recording;
        if recording {
            self.block(body, &mut live.clone(), Exits { after: &after, next: live });
        }
    }

    fn expr(&mut self, expr: &Expr, live: &mut Live) {
        with_stack(|| match &expr.kind {
            ExprKind::Local(local) => {
                if self.read(*local, live) && self.recording {
                    self.moves.last_reads.insert(address(expr));
                }
            }
            ExprKind::If(arms, otherwise) => {
                let after = live.clone();
                self.expr(otherwise, live);
                for (condition, value) in arms.iter().rev() {
                    let mut start = after.clone();
                    self.expr(value, &mut start);
                    live.extend(start);
                    self.expr(condition, live);
                }
            }
            _ => expr.operands().into_iter().rev().for_each(|operand| self.expr(operand, live)),
        });
    }

    fn write(&mut self, place: &Place, replaces_local: bool, live: &mut Live) {
        if replaces_local {
            live.remove(&place.local);
        } else {
            self.read(place.local, live);
        }
    }

    fn indices(&mut self, place: &Place, live: &mut Live) {
        place
            .path
            .iter()
            .filter_map(Projection::index)
            .rev()
            .for_each(|index| self.expr(index, live));
        if !place.path.is_empty() {
            self.read(place.local, live);
        }
    }

    fn at_return(&self) -> Live {
        self.code.outputs.iter().copied().filter(|&output| self.is_tracked(output)).collect()
    }

    /// Whether this is the last read of a tracked local.
    fn read(&self, local: LocalId, live: &mut Live) -> bool {
        self.is_tracked(local) && live.insert(local)
    }

    fn is_tracked(&self, local: LocalId) -> bool {
        self.code.local(local).ty.layout().size >= TRACKED_BYTES
    }
}

fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}
