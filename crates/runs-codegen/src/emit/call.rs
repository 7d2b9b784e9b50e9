//! Calls: inlining, function specialization, and the root that the host calls.
//!
//! A callee that is not inlined is compiled once for each combination of physical layouts and
//! ownership that it is passed, so an argument is not copied to fit its parameter.

use std::rc::Rc;

use cranelift_codegen::ir::Value;
use runs_ir::LocalId;
use runs_native::Cell;
use runs_value::{Region, Type};
use rustc_hash::FxHashMap;

use super::emitter::{Activation, Emitter};
use crate::analysis::alias::Location;
use crate::analysis::storage::{Binding, Bindings, VarKey};
use crate::clif::register_type;
use crate::compiled::{ArgumentMode, Assumption, ReturnMode, Specialization};
use crate::mir::{Callee, FaultOrigin, Part, RoutineId, RoutineKind, Var, is_scalar};

/// Past this many functions for one routine, arguments are copied to their logical layout.
const MAX_SPECIALIZATIONS: usize = 32;

impl<'p> Emitter<'_, 'p> {
    /// The body of the function that the host calls, with the addresses of its three records. A
    /// list of the state is bound to its place there, and normally never leaves it.
    pub(super) fn root_function(&mut self, id: RoutineId, types: &[Type; 3]) -> Vec<ReturnMode> {
        let regions = Region::ALL.map(|region| {
            self.pointer_parameter(&types[region as usize], region != Region::Requires)
        });
        let code = &self.unit.mir.function(id.function).code;
        let state = types[Region::State as usize].as_record().expect("a record");
        let homes = |locals: &[LocalId], otherwise| {
            let mut homes = Vec::new();
            for local in locals.iter().map(|&local| code.local(local)) {
                let region = state.field(&local.name).map_or(otherwise, |_| Region::State);
                let field = regions[region as usize].part(&Part::Field(local.name.clone()));
                let leaves = self.unit.type_info.leaves(&local.ty);
                homes.extend(leaves.iter().map(|leaf| self.follow(&field, &leaf.path)));
            }
            homes
        };
        let (sources, homes) =
            (homes(&code.inputs, Region::Requires), homes(&code.outputs, Region::Produces));

        let Activation { routine, .. } = *self.push_activation(id);
        let mut loaded = FxHashMap::default();
        for (&input, at) in routine.inputs.iter().zip(sources) {
            if is_scalar(&at.ty) {
                let value = self.load(&at);
                self.set_new_scalar(input, value);
                loaded.insert(value, at);
            } else {
                self.storage.bind(self.key(input), at, self.type_of(input));
            }
        }
        self.instructions(&routine.body);
        let mut targets = Bindings::new();
        for (&output, at) in routine.outputs.iter().zip(homes) {
            if !is_scalar(&at.ty) {
                targets.insert(self.key(output), Rc::new(Binding { ty: at.ty.clone(), at }));
            } else if loaded.get(&self.scalar(output)) != Some(&at) {
                self.store(&at, self.scalar(output));
            }
        }
        self.parallel_move(&targets);
        Vec::new()
    }

    pub(super) fn call(
        &mut self,
        callee: Callee,
        inputs: &[Var],
        outputs: &[Var],
        origin: FaultOrigin,
    ) {
        let Activation { id: from, number, base: caller, .. } = *self.activation();
        let (mir, costs) = (self.unit.mir, &self.unit.costs);
        let id = mir.resolve(from.function, callee);
        // The cost of an inlined routine already includes its own small callees.
        let is_inlined = match self.activations.len() {
            _ if self.is_worth_parallelizing(id) => false,
            1 => costs.should_inline([from, id], self.is_hot, &mut self.inline_growth),
            _ => costs.is_small(id),
        };
        self.set_fault_origin(
            (!matches!(mir.routine(id).kind, RoutineKind::Dispatch { .. })).then_some(origin),
        );
        if !is_inlined {
            return self.call_function(id, callee, [inputs, outputs], origin);
        }
        let code = mir.function(id.function).clone();
        self.compiled.assumptions.push(Assumption::Inlined { caller: number, callee, code });
        let Activation { routine, base, .. } = *self.push_activation(id);
        for (argument, input) in inputs.iter().zip(&routine.inputs) {
            self.move_variable(caller + argument.0, base + input.0);
        }
        self.instructions(&routine.body);
        for (output, result) in routine.outputs.iter().zip(outputs) {
            self.move_variable(base + output.0, caller + result.0);
        }
        self.activations.pop();
        self.scalars.truncate(base);
    }

    fn push_activation(&mut self, id: RoutineId) -> &Activation<'p> {
        let (routine, base) = (self.unit.mir.routine(id), self.scalars.len());
        self.scalars.resize(base + routine.variables.len(), None);
        let number = self.dependencies.activations.len();
        self.dependencies.activations.push(id.function);
        self.activations.push(Activation { id, routine, number, base, at: None });
        self.activation()
    }

    fn move_variable(&mut self, from: VarKey, to: VarKey) {
        match self.storage.bindings.remove(&from) {
            Some(binding) => _ = self.storage.bindings.insert(to, binding),
            None => self.scalars[to] = self.scalars[from],
        }
    }

    fn call_function(
        &mut self,
        id: RoutineId,
        callee: Callee,
        [inputs, outputs]: [&[Var]; 2],
        origin: FaultOrigin,
    ) {
        let (mut specialization, locations) = self.specialize(id, inputs);
        if let Specialization::Call { inputs, .. } = &specialization
            && self.is_worth_parallelizing(id)
        {
            let parallel = Specialization::Parallel(inputs.clone());
            let position = self.unit.function(id, &parallel);
            if self.unit.functions[position].compiled.outputs.len() == outputs.len() {
                specialization = parallel;
            }
        }
        let position = self.unit.function(id, &specialization);
        let returned = self.unit.functions[position].compiled.outputs.clone();
        let mut arguments: Vec<Value> = Vec::new();
        for (&input, at) in inputs.iter().zip(&locations) {
            let Some(at) = at else {
                arguments.push(self.scalar(input));
                continue;
            };
            arguments.extend(buffers(at).into_iter().map(|buffer| self.address(buffer)));
            if self.storage.owns(self.key(input), at) {
                self.record_write(at);
            }
        }
        for (&output, &returned) in outputs.iter().zip(&returned) {
            let at = match returned {
                ReturnMode::Cell => continue,
                ReturnMode::Input(i) => locations[i].clone().expect("it is in memory"),
                ReturnMode::Buffer => {
                    let buffer = self.storage.allocate(self.type_of(output));
                    arguments.push(self.address(&buffer));
                    self.record_write(&buffer);
                    buffer
                }
            };
            self.storage.bind(self.key(output), at, self.type_of(output));
        }

        let caller = self.activation().number;
        let is_parallel = matches!(specialization, Specialization::Parallel(_));
        let assumption = Assumption::Called { caller, callee, specialization, outputs: returned };
        let status = match is_parallel {
            true => self.call_parallel(position, assumption, &arguments, origin),
            false => self.call_compiled(position, assumption, &arguments),
        };
        self.propagate_fault(status);
        for (position, &output) in outputs.iter().enumerate() {
            let ty = self.type_of(output);
            if is_scalar(ty) {
                let value = self.load_cell(Cell::output(position), register_type(ty));
                self.set_new_scalar(output, value);
            }
        }
    }

    fn is_worth_parallelizing(&self, id: RoutineId) -> bool {
        matches!(self.unit.mir.routine(id).kind, RoutineKind::Dispatch { parallel_capacity: Some(most) }
            if self.unit.target.has_runtime && self.unit.costs.may_be_expensive(id, most))
    }

    /// The specialization for these arguments, and the locations of those in memory.
    fn specialize(
        &mut self,
        id: RoutineId,
        arguments: &[Var],
    ) -> (Specialization, Vec<Option<Location>>) {
        let pass_all = |this: &mut Self| -> (Specialization, Vec<Option<Location>>) {
            let (inputs, locations) = arguments
                .iter()
                .map(|&argument| this.pass_argument(this.key(argument), id))
                .unzip();
            (Specialization::Call { inputs, is_hot: this.is_hot }, locations)
        };
        let (specialization, locations) = pass_all(self);
        if self.unit.specialization_count(id) < MAX_SPECIALIZATIONS
            || self.unit.find(id, &specialization).is_some()
        {
            return (specialization, locations);
        }
        let in_memory = arguments.iter().zip(&locations).filter(|(_, at)| at.is_some());
        in_memory.for_each(|(&argument, _)| self.relocate(self.key(argument)));
        pass_all(self)
    }

    /// A list that the callee may return as a longer output is made spillable.
    fn pass_argument(
        &mut self,
        argument: VarKey,
        routine: RoutineId,
    ) -> (ArgumentMode, Option<Location>) {
        let Some(binding) = self.storage.bindings.get(&argument).cloned() else {
            return (ArgumentMode::Scalar, None);
        };
        let (callee, writable) =
            (self.unit.mir.routine(routine), self.storage.owns(argument, &binding.at));
        let mut outputs = callee.outputs.iter().map(|output| &callee.variables[output.0]);
        let at =
            match outputs.find(|output| writable && self.can_make_spillable(&binding.at, output)) {
                Some(output) => self.make_spillable(&binding.at, output),
                None => binding.at.clone(),
            };
        let types = buffers(&at).into_iter().map(|buffer| buffer.ty.clone()).collect();
        (ArgumentMode::Memory { types, writable }, Some(at))
    }

    /// The body of a function that others call.
    pub(super) fn function(
        &mut self,
        id: RoutineId,
        inputs: &[ArgumentMode],
        is_hot: bool,
    ) -> Vec<ReturnMode> {
        self.is_hot = is_hot;
        let Activation { routine, .. } = *self.push_activation(id);
        let mut sources = Vec::new();
        for (&input, passed) in routine.inputs.iter().zip(inputs) {
            if let ArgumentMode::Memory { types, writable } = passed {
                let mut at = self.pointer_parameter(&types[0], *writable);
                if let Some(spill) = types.get(1) {
                    at = Location::spillable(at, self.pointer_parameter(spill, *writable));
                    self.storage.spillable_lists.push(at.clone());
                }
                self.storage.bind(self.key(input), at.clone(), self.type_of(input));
                sources.push(Some(at));
            } else {
                let value = self.parameter(register_type(self.type_of(input)));
                self.set_new_scalar(input, value);
                sources.push(None);
            }
        }
        self.instructions(&routine.body);
        let outputs = routine.outputs.iter().enumerate();
        outputs.map(|(position, &output)| self.return_output(position, output, &sources)).collect()
    }

    fn return_output(
        &mut self,
        position: usize,
        output: Var,
        inputs: &[Option<Location>],
    ) -> ReturnMode {
        let ty = self.type_of(output);
        if is_scalar(ty) {
            self.store_cell(Cell::output(position), self.scalar(output));
            return ReturnMode::Cell;
        }
        let at = &self.binding(self.key(output)).at;
        for (i, input) in inputs.iter().enumerate() {
            match input {
                Some(input) if input == at => {}
                Some(input) if input.has_home(at) => self.mark_unspilled(input),
                _ => continue,
            }
            return ReturnMode::Input(i);
        }
        let buffer = self.pointer_parameter(ty, true);
        self.copy(&buffer, at, ty);
        ReturnMode::Buffer
    }
}

/// The buffers that are passed for a value: its location, or the home and the spill buffer of a
/// list.
fn buffers(at: &Location) -> Vec<&Location> {
    at.as_spillable().map_or(vec![at], |spillable| vec![&spillable.home, &spillable.spill])
}
