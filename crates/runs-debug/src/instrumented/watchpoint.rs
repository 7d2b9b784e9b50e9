//! Software watchpoints: rewrites a tick's root function to save a part of the state on entry, and
//! to trap after any write that has changed it. For a member's field, the whole enum is watched.

use runs_ir::{Block, CompareOp, Expr, ExprKind, Function, LocalId, Projection, Stmt, StmtKind};
use runs_value::{Type, Value};

use super::rewrite::{TRAP_SITE, add_local, expr, int, project, read, statement};
use crate::path::{StatePath, positions};
use crate::step_table::DebugCode;

/// A larger part is compared after a whole dispatch, and not after each element.
const SMALL_BYTES: u64 = 256;

struct Watchpoint {
    local: LocalId,
    check: Stmt,
    is_small: bool,
}

pub(super) fn insert_watchpoint(root: &mut Function, code: &DebugCode, path: &StatePath) {
    let Some(local) = code.state_local(path) else { return };
    let name = &root.local(local).name;
    let input = root.inputs.iter().copied().find(|&input| root.local(input).name == *name);
    let Some((input, (at, _))) = input.zip(positions(&root.local(local).ty, &path.0[1..])) else {
        return;
    };
    let [at_start, now] = [input, local].map(|whole| part_or_none(read(root, &whole.into()), &at));

    let is_small = now.ty.layout().size <= SMALL_BYTES;
    let saved = add_local(root, "", now.ty.clone());
    let same = ExprKind::Compare(CompareOp::Equal, now.into(), read(root, &saved.into()).into());
    let check = statement(StmtKind::Require(expr(Type::Bool, same)));
    Watchpoint { local, check, is_small }.block(&mut root.body);
    root.body.insert(0, statement(StmtKind::Assign { place: saved.into(), value: at_start }));
}

impl Watchpoint {
    fn block(&self, block: &mut Block) {
        for mut old in std::mem::take(block) {
            let mut writes = false;
            if matches!(old.kind, StmtKind::Dispatch(_)) && !self.is_small {
                old.walk(&mut |inner| writes |= self.is_written_by(inner));
            } else {
                old.blocks_mut().into_iter().for_each(|inner| self.block(inner));
                writes = self.is_written_by(&old);
            }
            block.push(old);
            block.extend(writes.then(|| self.check.clone()));
        }
    }

    fn is_written_by(&self, statement: &Stmt) -> bool {
        let (places, _) = statement.operands();
        places.iter().any(|place| place.local == self.local)
    }
}

/// Reads a part. If it may be past the end of a list or inside a `none`, the result is an optional.
fn part_or_none(mut part: Expr, positions: &[usize]) -> Expr {
    let mut tests = Vec::new();
    for &position in positions {
        if let Type::Optional(_) = part.ty {
            tests.push(expr(Type::Bool, ExprKind::IsPresent(part.clone().into())));
            part = project(part, Projection::Present);
        }
        let Some(list) = part.ty.as_list() else {
            part = project(part, Projection::Field(position));
            continue;
        };
        let index = int(position as i64);
        if !list.bound.is_exact() {
            let length = expr(Type::INT, ExprKind::Length(part.clone().into()));
            let is_inside = ExprKind::Compare(CompareOp::Less, index.clone().into(), length.into());
            tests.push(expr(Type::Bool, is_inside));
        }
        part = project(part, Projection::Index { index, site: TRAP_SITE });
    }
    if tests.is_empty() {
        return part;
    }
    let ty = part.ty.clone().optional();
    let present =
        if part.ty == ty { part } else { expr(ty.clone(), ExprKind::Convert(part.into())) };
    let none = expr(ty.clone(), ExprKind::Constant(Value::None));
    expr(ty, ExprKind::If(vec![(expr(Type::Bool, ExprKind::And(tests)), present)], none.into()))
}
