//! Outlining: makes a routine of each dispatch, so that it can be compiled, cached and run in
//! parallel apart from the rest of its function.

use runs_ir::{Dispatch, ExprKind, Function, LocalId, Stmt};
use rustc_hash::FxHashSet;

use super::dependence::is_independent;
use super::{COUNTER, Lowerer};
use crate::mir::{Callee, Instr, RoutineKind, Var};

impl Lowerer<'_> {
    pub(super) fn outline(&mut self, statement: &Stmt, dispatch: &Dispatch) {
        let mut use_counts = vec![0; self.locals.len()];
        count_uses(statement, &mut use_counts);
        let total_uses = &self.function.use_counts;
        let is_private = |local: usize| use_counts[local] == total_uses[local];
        let list = self.function.code.type_at(&dispatch.list).as_list().expect("a list");
        let parallel_capacity =
            is_independent(dispatch, &list.element, |it| is_private(it.0 as usize))
                .then_some(list.bound.capacity());
        let ends = parallel_capacity.map(|_| {
            let list = self.ir_place(&dispatch.list);
            let length = self.length(&list);
            self.charge(length, statement.site);
            [self.counter(0), length]
        });

        let mut outlined = Lowerer::new(self.function, self.type_info, self.output);
        let inner_ends = ends.map(|ends| ends.map(|_| outlined.variable(&COUNTER)));
        let mut shared: Vec<(Var, Var)> =
            inner_ends.into_iter().flatten().zip(ends.into_iter().flatten()).collect();
        for (position, local) in self.function.code.locals.iter().enumerate() {
            let place = (use_counts[position] > 0).then(|| outlined.declare(&local.ty));
            if let (Some(inner), Some(outer)) = (&place, &self.locals[position])
                && !is_private(position)
            {
                shared.extend(outlined.leaves(inner).into_iter().zip(outlined.leaves(outer)));
            }
            outlined.locals.push(place);
        }
        match inner_ends {
            Some(ends) => outlined.dispatch_between(dispatch, ends, statement.site),
            None => outlined.dispatch(dispatch, statement.site),
        }

        let (mut used, mut changed) = (FxHashSet::default(), FxHashSet::default());
        for instr in &outlined.code {
            instr.walk(&mut |inner| {
                used.extend(inner.uses());
                changed.extend(inner.defs());
                if let Instr::Write { to, .. } = inner {
                    changed.insert(to.var);
                }
            });
        }
        shared.retain(|(inner, _)| used.contains(inner) || changed.contains(inner));
        let (inputs, arguments): (_, Vec<_>) = shared.iter().copied().unzip();
        let (outputs, results): (_, Vec<_>) =
            shared.into_iter().filter(|(inner, _)| changed.contains(inner)).unzip();
        let callee = Callee::Sibling(outlined.finish(
            RoutineKind::Dispatch { parallel_capacity },
            inputs,
            outputs,
        ));

        let inputs =
            arguments.iter().flat_map(|&it| self.copied_leaves(&self.place_of(it))).collect();
        let origin = self.origin(statement.site);
        self.code.push(Instr::Call { callee, inputs, outputs: results, origin });
    }
}

/// How often each local is used. Being a port counts as a use.
pub(super) fn use_counts(function: &Function) -> Vec<usize> {
    let mut counts = vec![0; function.locals.len()];
    function.inputs.iter().chain(&function.outputs).for_each(|port| counts[port.0 as usize] += 1);
    function.body.iter().for_each(|statement| count_uses(statement, &mut counts));
    counts
}

fn count_uses(outer: &Stmt, counts: &mut [usize]) {
    let mut count = |local: LocalId| counts[local.0 as usize] += 1;
    outer.walk(&mut |statement| {
        statement.loop_variables().into_iter().for_each(&mut count);
        statement.operands().0.iter().for_each(|place| count(place.local));
        for expr in statement.exprs() {
            expr.walk(&mut |operand| {
                if let ExprKind::Local(local) = operand.kind {
                    count(local);
                }
            });
        }
    });
}
