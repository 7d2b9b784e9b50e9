//! Makes a routine of a dispatch, so that it can be compiled apart from the rest of its function.

use runs_ir::{Dispatch, ExprKind, Function, LocalId, Projection, Stmt, StmtKind};
use rustc_hash::FxHashSet;

use super::independence::is_independent;
use super::{COUNTER, Lowerer};
use crate::mir::{Callee, Instr, Kind, Var};

impl Lowerer<'_> {
    pub(super) fn outline(&mut self, statement: &Stmt, dispatch: &Dispatch) {
        let mut mentions = vec![0; self.locals.len()];
        count_mentions(statement, &mut mentions);
        let everywhere = &self.function.mentions;
        let is_private = |local: usize| mentions[local] == everywhere[local];
        let list = self.function.code.type_at(&dispatch.list).as_list().expect("a list");
        let independent = is_independent(dispatch, &list.element, |it| is_private(it.0 as usize))
            .then_some(list.bound.capacity());
        let ends = independent.map(|_| {
            let list = self.place(&dispatch.list);
            let length = self.length(&list);
            self.charge(length, statement.site);
            [self.counter(0), length]
        });

        let mut part = Lowerer::new(self.function, self.shapes, self.output);
        let inner_ends = ends.map(|ends| ends.map(|_| part.variable(&COUNTER)));
        let mut shared: Vec<(Var, Var)> =
            inner_ends.into_iter().flatten().zip(ends.into_iter().flatten()).collect();
        for (position, local) in self.function.code.locals.iter().enumerate() {
            let spot = (mentions[position] > 0).then(|| part.declare(&local.ty));
            if let (Some(inner), Some(outer)) = (&spot, &self.locals[position])
                && !is_private(position)
            {
                shared.extend(part.leaves(inner).into_iter().zip(part.leaves(outer)));
            }
            part.locals.push(spot);
        }
        match inner_ends {
            Some(ends) => part.dispatch_between(dispatch, ends, statement.site),
            None => part.dispatch(dispatch, statement.site),
        }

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
        let callee = Callee::Sibling(part.finish(Kind::Part { independent }, inputs, outputs));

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
