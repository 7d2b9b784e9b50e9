//! Rewriting the statements of one function, for the traces of its arguments.
//!
//! A local has one trace, which holds for all that is ever written to it. The body is rewritten
//! again and again, until that changes no trace.

use std::rc::Rc;

use indexmap::IndexSet;
use runs_ir::{
    Block, Call, Expr, ExprKind, Field, Function, FunctionId, LocalId, Merge, Place, Projection,
    Site, Stmt, StmtKind, Type, WriteBack,
};
use rustc_hash::FxHashMap;

use super::expression::{convert, converted, read};
use super::overwrite::{Overwrite, definitions};
use super::trace::{At, Cause, Loss, Trace};
use super::{Failure, Pass, Specialised};
use crate::check::access::{Access, Hop};
use crate::check::defaults::default_of;
use crate::shapes::{Part, Planner};

pub(super) struct Body<'a, 'p> {
    pub pass: &'a mut Pass<'p>,
    id: FunctionId,
    /// As it was, with its declared types.
    pub code: &'p Function,
    pub traces: Vec<Trace>,
    /// The value of each local that is written only once.
    pub definitions: FxHashMap<LocalId, &'p Expr>,
    /// Each original callee's position, with the new function that is called in its place.
    callees: IndexSet<(usize, FunctionId)>,
    /// The places that hold a value by now.
    set: IndexSet<Access>,
    /// The locals that are set part by part, which leaves out what they hide.
    piecemeal: IndexSet<LocalId>,
}

impl<'a, 'p> Body<'a, 'p> {
    pub(super) fn new(pass: &'a mut Pass<'p>, id: FunctionId, inputs: &[Trace]) -> Self {
        let code = &*pass.original[id].code;
        let mut traces = vec![Trace::vacant(); code.locals.len()];
        for (input, trace) in code.inputs.iter().zip(inputs) {
            traces[input.0 as usize] = trace.clone();
        }
        let (callees, set, piecemeal) = Default::default();
        Body { pass, id, code, traces, definitions: definitions(code), callees, set, piecemeal }
    }

    /// The new function, its callees, and the traces of its outputs.
    pub(super) fn rewrite(mut self) -> Result<(Function, Vec<FunctionId>, Vec<Trace>), Failure> {
        let body = loop {
            let (before, mut body) = (self.traces.clone(), self.code.body.clone());
            self.callees.clear();
            self.set = self.code.inputs.iter().map(|&input| input.into()).collect();
            self.block(&mut body)?;
            if self.traces == before {
                break body;
            }
        };
        let Function { name, kind, locals, inputs, outputs, bindings, .. } = self.code;
        let mut locals = locals.clone();
        locals.iter_mut().zip(&self.traces).for_each(|(it, trace)| it.ty = trace.widen(&it.ty));
        let widened = self.piecemeal.iter().filter(|local| self.trace(**local).hides_anything());
        let defaults = widened.map(|&local| {
            let ty = &locals[local.0 as usize].ty;
            let value = default_of(&Field::new("".into(), ty.clone()), ty, Site(0));
            Stmt {
                site: Site(0),
                step: None,
                kind: StmtKind::Assign { place: local.into(), value },
            }
        });
        let function = Function {
            name: name.clone(),
            kind: *kind,
            body: defaults.chain(body).collect(),
            locals,
            inputs: inputs.clone(),
            outputs: outputs.clone(),
            callees: self.callees.iter().map(|&(it, _)| self.code.callees[it].clone()).collect(),
            bindings: bindings.clone(),
        };
        let outputs = outputs.iter().map(|&output| self.trace(output).clone()).collect();
        Ok((function, self.callees.iter().map(|&(_, id)| id).collect(), outputs))
    }

    pub(super) fn at(&self, site: Site) -> At {
        At { function: self.id, site }
    }

    pub(super) fn trace(&self, local: LocalId) -> &Trace {
        &self.traces[local.0 as usize]
    }

    /// Points a call at the function for its arguments. Also gives that function as it was.
    pub(super) fn call(
        &mut self,
        call: &mut Call,
    ) -> Result<(Rc<Specialised>, &'p Function), Failure> {
        let mut traces = Vec::new();
        for argument in &mut call.arguments {
            let mut trace = self.expr(argument)?;
            // To the callee, each list that it is given is the whole list.
            trace.for_each(&mut |inner| inner.may_be_rebuilt = false);
            traces.push(trace);
        }
        let program = self.pass.original;
        let original = program[self.id].callees[call.callee];
        let callee = self.pass.specialise(original, traces)?;
        let arguments = std::mem::take(&mut call.arguments).into_iter().zip(&callee.inputs);
        call.arguments = arguments.map(|(argument, ty)| converted(argument, ty)).collect();
        call.callee = self.callees.insert_full((call.callee, callee.id)).0;
        Ok((callee, &program[original].code))
    }

    fn block(&mut self, block: &mut Block) -> Result<(), Failure> {
        crate::check::with_stack_to_spare(|| block.iter_mut().try_for_each(|it| self.statement(it)))
    }

    /// Rewrites a block that may not run, and gives the places that it sets.
    fn branch(&mut self, block: &mut Block) -> Result<IndexSet<Access>, Failure> {
        let before = self.set.len();
        self.block(block)?;
        Ok(self.set.split_off(before))
    }

    fn statement(&mut self, statement: &mut Stmt) -> Result<(), Failure> {
        let site = statement.site;
        if self.is_root() {
            self.pass.root_site = site;
        }
        match &mut statement.kind {
            StmtKind::Assign { place, value } => self.assign(place, value, site)?,
            StmtKind::Call { call, writes } => {
                let (callee, original) = self.call(call)?;
                for write in writes {
                    let declared = &original.local(original.outputs[write.output]).ty;
                    let output = callee.outputs[write.output].clone();
                    self.write_back(write, (output, declared), &call.arguments)?;
                }
            }
            StmtKind::Require(condition) => _ = self.expr(condition)?,
            StmtKind::If { arms, otherwise } => {
                let mut sets = Vec::new();
                for arm in arms {
                    self.expr(&mut arm.condition)?;
                    sets.push(self.branch(&mut arm.body)?);
                }
                let last = self.branch(otherwise)?.into_iter();
                self.set.extend(last.filter(|place| sets.iter().all(|set| set.contains(place))));
            }
            StmtKind::Range { variable, count, body } => {
                self.expr(count)?;
                self.repeat(*variable, &Trace::default(), body)?;
            }
            StmtKind::Each { variable, list, body } => {
                let element = self.expr(list)?.part(&Part::Element);
                self.repeat(*variable, &element, body)?;
            }
            StmtKind::Dispatch(dispatch) => {
                self.path(&mut dispatch.list.path)?;
                if let Some(order) = &mut dispatch.order {
                    self.expr(&mut order.key)?;
                }
                self.repeat(dispatch.slot, &Trace::default(), &mut dispatch.body)?;
            }
            StmtKind::Break | StmtKind::Remove => {}
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        variable: LocalId,
        values: &Trace,
        body: &mut Block,
    ) -> Result<(), Failure> {
        // Nothing else writes it.
        self.traces[variable.0 as usize] = values.clone();
        // A loop that sets elements of a list is taken to fill it.
        for mut place in self.branch(body)? {
            if let Some(list) = place.steps.iter().position(|hop| matches!(hop, Hop::Index(_))) {
                place.steps.truncate(list);
                self.set.insert(place);
            }
        }
        Ok(())
    }

    fn assign(&mut self, place: &mut Place, value: &mut Expr, site: Site) -> Result<(), Failure> {
        self.path(&mut place.path)?;
        let (from, mut trace) = self.before_conversion(value)?;
        let to = self.code.type_at(place);
        let overwrite = Overwrite {
            place: Some(Access::of(place)),
            is_set: self.is_set(Access::of(place)),
            is_element: is_element(&place.path),
            is_write_back: false,
            values: std::slice::from_ref(value),
            site,
        };
        let kept = self.decide(&overwrite, (&mut trace, &from), (&self.trace_at(place), to))?;
        let trace = trace.convert(&from, to, &self.pass.steps)?;
        self.store(place, trace, site)?;
        let ty = self.trace_at(place).widen(to);
        convert(value, &ty);
        if !kept.is_empty() {
            *value = kept.restore(&self.read_place(place, site), value.clone());
        }
        Ok(())
    }

    fn write_back(
        &mut self,
        write: &mut WriteBack,
        (mut trace, from): (Trace, &Type),
        arguments: &[Expr],
    ) -> Result<(), Failure> {
        let WriteBack { place, merge, site, .. } = write;
        self.path(&mut place.path)?;
        let (to, is_set) = (self.code.type_at(place), self.is_set(Access::of(place)));
        let overwrite = Overwrite {
            place: Some(Access::of(place)),
            is_set,
            is_element: is_element(&place.path),
            is_write_back: true,
            values: arguments,
            site: *site,
        };
        // A merge keeps whatever the value lacks, and by now its trace lacks what is to be kept.
        let kept = self.decide(&overwrite, (&mut trace, from), (&self.trace_at(place), to))?;
        self.store(place, trace.convert(from, to, &self.pass.steps)?, *site)?;
        let (value, target) = (trace.widen(from), self.trace_at(place).widen(to));
        // A place that is not yet set has nothing to keep.
        let may_keep = is_set || !kept.is_empty() || *merge != Merge::Replace;
        if may_keep && (&value, &target) != (from, to) {
            *merge =
                Planner::default().plan(&value, &target).expect("the declared types merge").merge;
        }
        Ok(())
    }

    /// Adds to the trace of a place's local what is written there.
    fn store(&mut self, place: &Place, value: Trace, site: Site) -> Result<(), Failure> {
        let (local, mut access) = (self.code.local(place.local), Access::of(place));
        let mut trace = value;
        for (depth, step) in place.path.iter().enumerate().rev() {
            let whole = place.path[..depth].iter().fold(&local.ty, |ty, step| step.part_of(ty));
            access.steps.truncate(depth);
            let mut around = Trace::vacant();
            if !self.is_set(access.clone()) {
                self.piecemeal.insert(place.local);
                around = whole.as_record().map_or(around, Trace::of_unset_record);
            }
            if let Some(part) = Part::at(step, whole) {
                around.set_part(part, trace);
                trace = around;
            }
        }
        self.pass.steps.take(trace.size())?;
        self.pass.hides_anything |= trace.hides_anything();
        let is_output = self.is_root() && self.code.outputs.contains(&place.local);
        if is_output && let Some((field, loss)) = trace.visible_loss(&local.ty) {
            return Err(Failure::Lost { output: local.name.clone(), field, loss });
        }
        // The host knows these by their declared types.
        if is_output || self.is_root() && self.code.inputs.contains(&place.local) {
            let loss = Loss { cause: Cause::Stored, at: self.at(site) };
            trace.for_each(&mut |inner| {
                let dropped = std::mem::take(&mut inner.hidden).into_iter();
                inner.losses.extend(dropped.map(|field| (field.name, loss)));
            });
        }
        self.set.insert(Access::of(place));
        self.traces[place.local.0 as usize].join(&trace)
    }

    fn is_root(&self) -> bool {
        self.id == self.pass.original.root()
    }

    fn is_set(&self, mut place: Access) -> bool {
        while !self.set.contains(&place) {
            if place.steps.pop().is_none() {
                return false;
            }
        }
        true
    }

    pub(super) fn trace_at(&self, place: &Place) -> Trace {
        trace_at(self.trace(place.local), &self.code.local(place.local).ty, &place.path)
    }

    fn read_place(&self, place: &Place, site: Site) -> Expr {
        let ty = self.trace(place.local).widen(&self.code.local(place.local).ty);
        read(Expr { site, ty, kind: ExprKind::Local(place.local) }, &place.path)
    }
}

/// The trace of a part of a value of this type.
pub(super) fn trace_at(whole: &Trace, mut ty: &Type, path: &[Projection]) -> Trace {
    let mut trace = whole.clone();
    for step in path {
        if let Some(part) = Part::at(step, ty) {
            trace = trace.part(&part);
        }
        ty = step.part_of(ty);
    }
    trace
}

pub(super) fn is_element(path: &[Projection]) -> bool {
    path.iter().rfind(|step| **step != Projection::Present).is_some_and(|it| it.index().is_some())
}
