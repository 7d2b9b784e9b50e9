//! A static upper bound on the Processors that a Network fires in one run, by a memoized walk of
//! its IR: sequences add, branches take the maximum, and loops multiply.

use runs_analysis::{Db, Item, ItemKind, Package, find, function};
use runs_ir::{Block, ExprKind, Function, StmtKind};
use runs_value::{DeclName, Value};
use rustc_hash::FxHashMap;

/// `None` if an `iterate:` takes its count from state, or an error is in the way.
pub(crate) fn max_firings(db: &dyn Db, network: Item<'_>) -> Option<u64> {
    FiringBounds::default().of(db, network)
}

/// Memoizes the bound of each Network.
#[derive(Default)]
struct FiringBounds(FxHashMap<DeclName, Option<u64>>);

impl FiringBounds {
    fn of(&mut self, db: &dyn Db, item: Item<'_>) -> Option<u64> {
        if item.kind(db) == ItemKind::Processor {
            return Some(1);
        }
        if let Some(&known) = self.0.get(&item.name(db)) {
            return known;
        }
        // A Network that reaches itself has no count.
        self.0.insert(item.name(db), None);
        let function = function(db, item)?;
        let max = stacker::maybe_grow(256 << 10, 4 << 20, || {
            self.in_block(db, item.package(db), function, &function.body)
        });
        self.0.insert(item.name(db), max);
        max
    }

    fn in_block(
        &mut self,
        db: &dyn Db,
        package: Package,
        function: &Function,
        block: &Block,
    ) -> Option<u64> {
        block.iter().try_fold(0_u64, |total, statement| {
            let mut inside = statement
                .blocks()
                .into_iter()
                .map(|block| self.in_block(db, package, function, block));
            let once = inside.try_fold(0, |max, firings| Some(firings?.max(max)))?;
            let max = match &statement.kind {
                StmtKind::Call { call, .. } => {
                    self.of(db, find(db, package, &function.callees[call.callee].name)?)?
                }
                // The loop of a comprehension.
                StmtKind::Range { .. } if once == 0 => 0,
                StmtKind::Range { end: count, .. } => {
                    let ExprKind::Constant(Value::Int(count)) = count.kind else { return None };
                    once.saturating_mul(count.try_into().unwrap_or(0))
                }
                StmtKind::Dispatch(dispatch) => {
                    let list = &dispatch.list;
                    let ty = list
                        .path
                        .iter()
                        .fold(&function.local(list.local).ty, |ty, step| step.part_of(ty));
                    once.saturating_mul(ty.as_list()?.bound.capacity().into())
                }
                _ => once,
            };
            Some(total.saturating_add(max))
        })
    }
}
