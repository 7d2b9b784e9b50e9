//! Makes a routine of one statement, so that it can be compiled apart from the rest of its function.

use runs_ir::{ExprKind, Function, LocalId, Projection, Stmt, StmtKind};
use rustc_hash::FxHashSet;

use super::Lowerer;
use crate::mir::{Callee, Instr, Kind, Var};

impl Lowerer<'_> {
    /// `write` lowers the statement, which leaves no loop around it.
    pub(super) fn outline(&mut self, statement: &Stmt, write: impl FnOnce(&mut Lowerer<'_>)) {
        let mut part = Lowerer::new(self.function, self.shapes, self.output);
        let mut mentions = vec![0; self.locals.len()];
        count_mentions(statement, &mut mentions);
        let mut shared: Vec<(Var, Var)> = Vec::new();
        for (position, local) in self.function.code.locals.iter().enumerate() {
            let spot = (mentions[position] > 0).then(|| part.declare(&local.ty));
            if let (Some(inner), Some(outer)) = (&spot, &self.locals[position])
                && mentions[position] < self.function.mentions[position]
            {
                shared.extend(part.leaves(inner).into_iter().zip(part.leaves(outer)));
            }
            part.locals.push(spot);
        }
        write(&mut part);

        let (mut used, mut changed) = (FxHashSet::default(), FxHashSet::default());
        for instr in &part.code {
            instr.walk(&mut |inner| {
                used.extend(inner.uses());
                changed.extend(inner.sets());
                if let Instr::Write { to, .. } = inner {
                    changed.insert(to.var);
                }
            });
        }
        shared.retain(|(inner, _)| used.contains(inner) || changed.contains(inner));
        let (inputs, arguments): (_, Vec<_>) = shared.iter().copied().unzip();
        let (outputs, results): (_, Vec<_>) =
            shared.into_iter().filter(|(inner, _)| changed.contains(inner)).unzip();
        let callee = Callee::Sibling(part.finish(Kind::Part, inputs, outputs));

        let inputs = arguments.iter().flat_map(|&it| self.copied_leaves(&self.of(it))).collect();
        let origin = self.origin(statement.site);
        self.code.push(Instr::Call { callee, inputs, outputs: results, origin });
    }
}

/// How often each local is mentioned. Being a port counts.
pub(super) fn mentions(function: &Function) -> Vec<usize> {
    let mut counts = vec![0; function.locals.len()];
    function.inputs.iter().chain(&function.outputs).for_each(|port| counts[port.0 as usize] += 1);
    function.body.iter().for_each(|statement| count_mentions(statement, &mut counts));
    counts
}

fn count_mentions(outer: &Stmt, counts: &mut [usize]) {
    let mut count = |local: LocalId| counts[local.0 as usize] += 1;
    outer.walk(&mut |statement| {
        match &statement.kind {
            StmtKind::Range { variable, .. } | StmtKind::Each { variable, .. } => count(*variable),
            StmtKind::Dispatch(dispatch) => count(dispatch.slot),
            _ => {}
        }
        let (places, exprs) = statement.operands();
        places.iter().for_each(|place| count(place.local));
        let indices = places.iter().flat_map(|place| &place.path).filter_map(Projection::index);
        for expr in indices.chain(exprs) {
            expr.walk(&mut |part| {
                if let ExprKind::Local(local) = part.kind {
                    count(local);
                }
            });
        }
    });
}
