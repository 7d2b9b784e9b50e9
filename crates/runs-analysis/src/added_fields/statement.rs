//! Rewrites the statements of one function, for the provenance of its arguments.
//!
//! The analysis is flow-insensitive: a local has one provenance, the join of all that is ever
//! written to it. The body is rewritten until those reach a fixpoint.

use std::rc::Rc;

use indexmap::IndexSet;
use runs_ir::{
    Block, Call, Expr, ExprKind, Function, FunctionId, LocalId, Merge, Place, Projection, Site,
    Stmt, StmtKind, WriteBack,
};
use runs_value::Type;
use rustc_hash::FxHashMap;

use super::access::{LocalPath, LocalStep};
use super::expression::{convert, converted, read};
use super::overwrite::{Overwrite, definitions};
use super::part::Part;
use super::provenance::{ProgramPoint, Provenance};
use super::{Failure, Propagation, Specialized};
use crate::lower::default_of;
use crate::shapes::MergePlanner;
use crate::stack::ensure_query_stack;

pub(super) struct FunctionRewriter<'a, 'p> {
    pub pass: &'a mut Propagation<'p>,
    id: FunctionId,
    /// As it was, with its declared types.
    pub code: &'p Function,
    pub provenances: Vec<Provenance>,
    /// What each local that is written only once is computed from.
    pub definitions: FxHashMap<LocalId, &'p [Expr]>,
    /// Each original callee's position, with the new function that is called in its place.
    callees: IndexSet<(usize, FunctionId)>,
    /// The places that hold a value by now.
    set: IndexSet<LocalPath>,
    /// The locals that are set part by part, which leaves out what they hide.
    assigned_in_parts: IndexSet<LocalId>,
}

impl<'a, 'p> FunctionRewriter<'a, 'p> {
    pub(super) fn new(
        pass: &'a mut Propagation<'p>,
        id: FunctionId,
        inputs: &[Provenance],
    ) -> Self {
        let code = &*pass.original[id].code;
        let mut provenances = vec![Provenance::bottom(); code.locals.len()];
        for (input, provenance) in code.inputs.iter().zip(inputs) {
            provenances[input.0 as usize] = provenance.clone();
        }
        let (callees, set, assigned_in_parts) = Default::default();
        FunctionRewriter {
            pass,
            id,
            code,
            provenances,
            definitions: definitions(code),
            callees,
            set,
            assigned_in_parts,
        }
    }

    /// The new function, its callees, and the provenances of its outputs.
    pub(super) fn rewrite(
        mut self,
    ) -> Result<(Function, Vec<FunctionId>, Vec<Provenance>), Failure> {
        let body = loop {
            let (before, mut body) = (self.provenances.clone(), self.code.body.clone());
            self.callees.clear();
            self.set = self.code.inputs.iter().map(|&input| input.into()).collect();
            self.block(&mut body)?;
            if self.provenances == before {
                break body;
            }
        };
        let Function { name, kind, locals, inputs, outputs, bindings, .. } = self.code;
        let mut locals = locals.clone();
        locals
            .iter_mut()
            .zip(&self.provenances)
            .for_each(|(it, provenance)| it.ty = provenance.widen(&it.ty));
        let widened =
            self.assigned_in_parts.iter().filter(|local| self.provenance(**local).hides_anything());
        let defaults = widened.map(|&local| {
            let ty = &locals[local.0 as usize].ty;
            let value = default_of(ty, Site(0));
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
        let outputs = outputs.iter().map(|&output| self.provenance(output).clone()).collect();
        Ok((function, self.callees.iter().map(|&(_, id)| id).collect(), outputs))
    }

    pub(super) fn at(&self, site: Site) -> ProgramPoint {
        ProgramPoint { function: self.id, site }
    }

    pub(super) fn provenance(&self, local: LocalId) -> &Provenance {
        &self.provenances[local.0 as usize]
    }

    /// Points a call at the function for its arguments. Also gives that function as it was.
    pub(super) fn call(
        &mut self,
        call: &mut Call,
    ) -> Result<(Rc<Specialized>, &'p Function), Failure> {
        let mut provenances = Vec::new();
        for argument in &mut call.arguments {
            let mut provenance = self.expr(argument)?;
            // To the callee, each list that it is given is the whole list.
            provenance.for_each(&mut |inner| inner.may_be_rebuilt = false);
            provenances.push(provenance);
        }
        let program = self.pass.original;
        let original = program[self.id].callees[call.callee];
        let callee = self.pass.specialize(original, provenances)?;
        let arguments = std::mem::take(&mut call.arguments).into_iter().zip(&callee.inputs);
        call.arguments = arguments.map(|(argument, ty)| converted(argument, ty)).collect();
        call.callee = self.callees.insert_full((call.callee, callee.id)).0;
        Ok((callee, &program[original].code))
    }

    fn block(&mut self, block: &mut Block) -> Result<(), Failure> {
        ensure_query_stack(|| block.iter_mut().try_for_each(|it| self.statement(it)))
    }

    /// Rewrites a block that may not run, and gives the places that it sets.
    fn branch(&mut self, block: &mut Block) -> Result<IndexSet<LocalPath>, Failure> {
        let before = self.set.len();
        self.block(block)?;
        Ok(self.set.split_off(before))
    }

    /// As `branch`, but `None` if the block does not reach what follows it.
    fn arm(&mut self, block: &mut Block) -> Result<Option<IndexSet<LocalPath>>, Failure> {
        let set = self.branch(block)?;
        Ok((!block.last().is_some_and(Stmt::is_jump)).then_some(set))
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
                    self.block(&mut arm.prelude)?;
                    self.expr(&mut arm.condition)?;
                    sets.extend(self.arm(&mut arm.body)?);
                }
                sets.extend(self.arm(otherwise)?);
                let last = sets.pop().into_iter().flatten();
                self.set.extend(last.filter(|place| sets.iter().all(|set| set.contains(place))));
            }
            StmtKind::Range { variable, start, end, body, .. } => {
                start.iter_mut().chain([end]).try_for_each(|it| self.expr(it).map(drop))?;
                self.loop_body(*variable, &Provenance::default(), body)?;
            }
            StmtKind::Each { variable, index, list, body } => {
                if let Some(index) = index {
                    self.provenances[index.0 as usize] = Provenance::default();
                }
                let element = self.expr(list)?.part(&Part::Element);
                self.loop_body(*variable, &element, body)?;
            }
            StmtKind::Dispatch(dispatch) => {
                self.path(&mut dispatch.list.path)?;
                if let Some(order) = &mut dispatch.order {
                    self.expr(&mut order.key)?;
                }
                self.loop_body(dispatch.slot, &Provenance::default(), &mut dispatch.body)?;
            }
            StmtKind::CheckIndices(place) => self.path(&mut place.path)?,
            StmtKind::Break | StmtKind::Continue | StmtKind::Return | StmtKind::Remove => {}
        }
        Ok(())
    }

    fn loop_body(
        &mut self,
        variable: LocalId,
        values: &Provenance,
        body: &mut Block,
    ) -> Result<(), Failure> {
        // Nothing else writes it.
        self.provenances[variable.0 as usize] = values.clone();
        // A loop that sets elements of a list is taken to fill it.
        for mut place in self.branch(body)? {
            if let Some(list) =
                place.steps.iter().position(|step| matches!(step, LocalStep::Index(_)))
            {
                place.steps.truncate(list);
                self.set.insert(place);
            }
        }
        Ok(())
    }

    fn assign(&mut self, place: &mut Place, value: &mut Expr, site: Site) -> Result<(), Failure> {
        self.path(&mut place.path)?;
        let (from, mut provenance) = self.before_conversion(value)?;
        let to = self.code.type_at(place);
        let overwrite = Overwrite {
            place: Some(LocalPath::of(place)),
            is_set: self.is_set(LocalPath::of(place)),
            is_element: is_element(&place.path),
            is_write_back: false,
            values: std::slice::from_ref(value),
            site,
        };
        let kept = self.preserved_fields(
            &overwrite,
            (&mut provenance, &from),
            (&self.provenance_at(place), to),
        )?;
        let provenance = provenance.convert(&from, to, &self.pass.fuel)?;
        self.store(place, provenance, site)?;
        let ty = self.provenance_at(place).widen(to);
        convert(value, &ty);
        if !kept.is_empty() {
            *value = kept.restore(&self.read_place(place, site), value.clone());
        }
        Ok(())
    }

    fn write_back(
        &mut self,
        write: &mut WriteBack,
        (mut provenance, from): (Provenance, &Type),
        arguments: &[Expr],
    ) -> Result<(), Failure> {
        let WriteBack { place, merge, site, .. } = write;
        self.path(&mut place.path)?;
        let (to, is_set) = (self.code.type_at(place), self.is_set(LocalPath::of(place)));
        let overwrite = Overwrite {
            place: Some(LocalPath::of(place)),
            is_set,
            is_element: is_element(&place.path),
            is_write_back: true,
            values: arguments,
            site: *site,
        };
        // A merge keeps whatever the value lacks, and by now its provenance lacks what is to be
        // kept.
        let kept = self.preserved_fields(
            &overwrite,
            (&mut provenance, from),
            (&self.provenance_at(place), to),
        )?;
        self.store(place, provenance.convert(from, to, &self.pass.fuel)?, *site)?;
        let (value, target) = (provenance.widen(from), self.provenance_at(place).widen(to));
        // A place that is not yet set has nothing to keep.
        let may_keep = is_set || !kept.is_empty() || *merge != Merge::Replace;
        if may_keep && (&value, &target) != (from, to) {
            *merge = MergePlanner::default()
                .plan(&value, &target)
                .expect("the declared types merge")
                .merge;
        }
        Ok(())
    }

    /// Adds to the provenance of a place's local what is written there.
    fn store(&mut self, place: &Place, value: Provenance, site: Site) -> Result<(), Failure> {
        let (local, mut access) = (self.code.local(place.local), LocalPath::of(place));
        let mut provenance = value;
        for (depth, step) in place.path.iter().enumerate().rev() {
            let whole = place.path[..depth].iter().fold(&local.ty, |ty, step| step.part_of(ty));
            access.steps.truncate(depth);
            let mut around = Provenance::bottom();
            if !self.is_set(access.clone()) {
                self.assigned_in_parts.insert(place.local);
                around = whole.as_record().map_or(around, Provenance::of_unset_record);
            }
            if let Some(part) = Part::at(step, whole) {
                around.write_part(part, provenance, self.at(site));
                provenance = around;
            }
        }
        self.pass.fuel.take(provenance.size())?;
        self.pass.hides_anything |= provenance.hides_anything();
        let is_output = self.is_root() && self.code.outputs.contains(&place.local);
        if is_output && let Some((field, loss)) = provenance.visible_loss(&local.ty) {
            return Err(Failure::Lost { output: local.name.clone(), field, loss });
        }
        // The host knows these by their declared types.
        if is_output || self.is_root() && self.code.inputs.contains(&place.local) {
            provenance.drop_hidden(self.at(site));
        }
        self.set.insert(LocalPath::of(place));
        self.provenances[place.local.0 as usize].join(&provenance)
    }

    fn is_root(&self) -> bool {
        self.id == self.pass.original.root()
    }

    fn is_set(&self, mut place: LocalPath) -> bool {
        while !self.set.contains(&place) {
            if place.steps.pop().is_none() {
                return false;
            }
        }
        true
    }

    pub(super) fn provenance_at(&self, place: &Place) -> Provenance {
        provenance_at(self.provenance(place.local), &self.code.local(place.local).ty, &place.path)
    }

    fn read_place(&self, place: &Place, site: Site) -> Expr {
        let ty = self.provenance(place.local).widen(&self.code.local(place.local).ty);
        read(Expr { site, ty, kind: ExprKind::Local(place.local) }, &place.path)
    }
}

/// The provenance of a part of a value of this type.
pub(super) fn provenance_at(whole: &Provenance, mut ty: &Type, path: &[Projection]) -> Provenance {
    let mut provenance = whole.clone();
    for step in path {
        if let Some(part) = Part::at(step, ty) {
            provenance = provenance.part(&part);
        }
        ty = step.part_of(ty);
    }
    provenance
}

pub(super) fn is_element(path: &[Projection]) -> bool {
    path.iter().rfind(|step| **step != Projection::Present).is_some_and(|it| it.index().is_some())
}
