//! Calls: inlined, to a function specialised to its arguments, and the one that the host makes.

use std::rc::Rc;

use cranelift_codegen::ir::Value;
use runs_ir::{LocalId, Region, Type};
use runs_native::Cell;
use rustc_hash::FxHashMap;

use super::function::{Activation, Emitter, Key, register_type};
use super::location::Location;
use super::native::{Assumption, Passed, Returned, Usage};
use super::ownership::{Binding, Bindings};
use crate::lowered::RoutineId;
use crate::mir::{Callee, Kind, Origin, Part, Var};
use crate::shapes::is_scalar;
use crate::target::Target;

/// Past this many functions for one routine, arguments are copied to their logical layout.
const MAX_VARIANTS: usize = 32;

impl<'p> Emitter<'_, 'p> {
    /// The body of the function that the host calls, with the addresses of its three records. A
    /// list of the state is bound to its place there, and normally never leaves it.
    pub(super) fn root(&mut self, id: RoutineId, types: &[Type; 3]) -> Vec<Returned> {
        let regions = Region::ALL.map(|region| {
            self.pointer_parameter(&types[region as usize], region != Region::Requires)
        });
        let code = &self.unit.routines.program[id.function].code;
        let state = types[Region::State as usize].as_record().expect("a record");
        let homes = |locals: &[LocalId], otherwise| {
            let mut homes = Vec::new();
            for local in locals.iter().map(|&local| code.local(local)) {
                let region = state.field(&local.name).map_or(otherwise, |_| Region::State);
                let field = regions[region as usize].part(&Part::Field(local.name.clone()));
                let leaves = self.unit.shapes.leaves(&local.ty);
                homes.extend(leaves.iter().map(|leaf| self.follow(&field, &leaf.path)));
            }
            homes
        };
        let (sources, homes) =
            (homes(&code.inputs, Region::Requires), homes(&code.outputs, Region::Produces));

        let Activation { routine, .. } = *self.enter(id);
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
        self.code(&routine.body);
        let mut targets = Bindings::new();
        for (&output, at) in routine.outputs.iter().zip(homes) {
            if !is_scalar(&at.ty) {
                targets.insert(self.key(output), Rc::new(Binding { ty: at.ty.clone(), at }));
            } else if loaded.get(&self.scalar(output)) != Some(&at) {
                self.store(&at, self.scalar(output));
            }
        }
        self.settle(&targets);
        Vec::new()
    }

    pub(super) fn call(&mut self, callee: Callee, inputs: &[Var], outputs: &[Var], origin: Origin) {
        let Activation { id: from, number, base: caller, .. } = *self.activation();
        let (routines, sizes) = (self.unit.routines, &self.unit.sizes);
        let id = routines.resolve(from.function, callee);
        // The size of what is inlined has counted its own small callees.
        let is_inlined = match self.activations.len() {
            _ if self.is_worth_dividing(id) => false,
            1 => sizes.admit([from, id], self.is_hot, &mut self.growth),
            _ => sizes.is_small(id),
        };
        self.reach((!matches!(routines.get(id).kind, Kind::Part { .. })).then_some(origin));
        if !is_inlined {
            return self.call_function(id, callee, [inputs, outputs], origin);
        }
        let code = routines.lowered(id.function).clone();
        self.native.assumptions.push(Assumption::Inlined { caller: number, callee, code });
        let Activation { routine, base, .. } = *self.enter(id);
        for (argument, input) in inputs.iter().zip(&routine.inputs) {
            self.hand_over(caller + argument.0, base + input.0);
        }
        self.code(&routine.body);
        for (output, result) in routine.outputs.iter().zip(outputs) {
            self.hand_over(base + output.0, caller + result.0);
        }
        self.activations.pop();
        self.scalars.truncate(base);
    }

    fn enter(&mut self, id: RoutineId) -> &Activation<'p> {
        let (routine, base) = (self.unit.routines.get(id), self.scalars.len());
        self.scalars.resize(base + routine.variables.len(), None);
        let number = self.links.activations.len();
        self.links.activations.push(id.function);
        self.activations.push(Activation { id, routine, number, base, at: None });
        self.activation()
    }

    fn hand_over(&mut self, from: Key, to: Key) {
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
        origin: Origin,
    ) {
        let (mut usage, locations) = self.usage(id, inputs);
        if let Usage::Call { inputs, .. } = &usage
            && self.is_worth_dividing(id)
        {
            let divisible = Usage::Divisible(inputs.clone());
            let position = self.unit.function(id, &divisible);
            if self.unit.functions[position].native.outputs.len() == outputs.len() {
                usage = divisible;
            }
        }
        let position = self.unit.function(id, &usage);
        let returned = self.unit.functions[position].native.outputs.clone();
        let mut arguments: Vec<Value> = Vec::new();
        for (&input, at) in inputs.iter().zip(&locations) {
            let Some(at) = at else {
                arguments.push(self.scalar(input));
                continue;
            };
            arguments.extend(buffers(at).into_iter().map(|buffer| self.address(buffer)));
            if self.storage.owns(self.key(input), at) {
                self.note_write(at);
            }
        }
        for (&output, &returned) in outputs.iter().zip(&returned) {
            let at = match returned {
                Returned::Cell => continue,
                Returned::Input(i) => locations[i].clone().expect("it is in memory"),
                Returned::Buffer => {
                    let buffer = self.storage.allocate(self.type_of(output));
                    arguments.push(self.address(&buffer));
                    self.note_write(&buffer);
                    buffer
                }
            };
            self.storage.bind(self.key(output), at, self.type_of(output));
        }

        let caller = self.activation().number;
        let is_divisible = matches!(usage, Usage::Divisible(_));
        let assumption = Assumption::Called { caller, callee, usage, outputs: returned };
        let status = match is_divisible {
            true => self.call_divisible(position, assumption, &arguments, origin),
            false => self.call_native(position, assumption, &arguments),
        };
        self.pass_on_fault(status);
        for (position, &output) in outputs.iter().enumerate() {
            let ty = self.type_of(output);
            if is_scalar(ty) {
                let value = self.load_cell(Cell::output(position), register_type(ty));
                self.set_new_scalar(output, value);
            }
        }
    }

    fn is_worth_dividing(&self, id: RoutineId) -> bool {
        matches!(self.unit.routines.get(id).kind, Kind::Part { independent: Some(most) }
            if self.unit.target != Target::Library && self.unit.sizes.may_be_heavy(id, most))
    }

    /// How a routine is called with these arguments, and where those in memory are.
    fn usage(&mut self, id: RoutineId, arguments: &[Var]) -> (Usage, Vec<Option<Location>>) {
        let pass_all = |this: &mut Self| -> (Usage, Vec<Option<Location>>) {
            let (inputs, locations) =
                arguments.iter().map(|&argument| this.pass(this.key(argument), id)).unzip();
            (Usage::Call { inputs, is_hot: this.is_hot }, locations)
        };
        let (usage, locations) = pass_all(self);
        if self.unit.variant_count(id) < MAX_VARIANTS || self.unit.known(id, &usage).is_some() {
            return (usage, locations);
        }
        let in_memory = arguments.iter().zip(&locations).filter(|(_, at)| at.is_some());
        in_memory.for_each(|(&argument, _)| self.relocate(self.key(argument)));
        pass_all(self)
    }

    /// A list that might come back as a longer output is given the room for that.
    fn pass(&mut self, argument: Key, routine: RoutineId) -> (Passed, Option<Location>) {
        let Some(binding) = self.storage.bindings.get(&argument).cloned() else {
            return (Passed::Scalar, None);
        };
        let (callee, writable) =
            (self.unit.routines.get(routine), self.storage.owns(argument, &binding.at));
        let mut outputs = callee.outputs.iter().map(|output| &callee.variables[output.0]);
        let at = match outputs.find(|output| writable && self.can_stretch(&binding.at, output)) {
            Some(output) => self.stretch(&binding.at, output),
            None => binding.at.clone(),
        };
        let types = buffers(&at).into_iter().map(|buffer| buffer.ty.clone()).collect();
        (Passed::Memory { types, writable }, Some(at))
    }

    /// The body of a function that others call.
    pub(super) fn function(
        &mut self,
        id: RoutineId,
        inputs: &[Passed],
        is_hot: bool,
    ) -> Vec<Returned> {
        self.is_hot = is_hot;
        let Activation { routine, .. } = *self.enter(id);
        let mut sources = Vec::new();
        for (&input, passed) in routine.inputs.iter().zip(inputs) {
            if let Passed::Memory { types, writable } = passed {
                let mut at = self.pointer_parameter(&types[0], *writable);
                if let Some(spare) = types.get(1) {
                    at = Location::elastic(at, self.pointer_parameter(spare, *writable));
                    self.storage.elastics.push(at.clone());
                }
                self.storage.bind(self.key(input), at.clone(), self.type_of(input));
                sources.push(Some(at));
            } else {
                let value = self.parameter(register_type(self.type_of(input)));
                self.set_new_scalar(input, value);
                sources.push(None);
            }
        }
        self.code(&routine.body);
        let outputs = routine.outputs.iter().enumerate();
        outputs.map(|(position, &output)| self.give_back(position, output, &sources)).collect()
    }

    fn give_back(&mut self, position: usize, output: Var, inputs: &[Option<Location>]) -> Returned {
        let ty = self.type_of(output);
        if is_scalar(ty) {
            self.store_cell(Cell::output(position), self.scalar(output));
            return Returned::Cell;
        }
        let at = &self.binding(self.key(output)).at;
        for (i, input) in inputs.iter().enumerate() {
            match input {
                Some(input) if input == at => {}
                Some(input) if input.has_home(at) => self.mark_at_home(input),
                _ => continue,
            }
            return Returned::Input(i);
        }
        let buffer = self.pointer_parameter(ty, true);
        self.copy(&buffer, at, ty);
        Returned::Buffer
    }
}

/// What is passed for a value: its location, or the home and the spare of an elastic list.
fn buffers(at: &Location) -> Vec<&Location> {
    at.as_elastic().map_or(vec![at], |elastic| vec![&elastic.home, &elastic.spare])
}
