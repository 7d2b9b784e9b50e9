//! Calls: inlined, to a function specialised to its arguments, and the one that the host makes.

use std::rc::Rc;

use cranelift_codegen::ir::Value;
use runs_ir::{Entry, LocalId, Region, Site, Type};
use rustc_hash::FxHashMap;

use super::function::{Activation, Emitter, Key, Native, register_type};
use super::location::Location;
use super::ownership::{Binding, Bindings};
use crate::context::{Cause, Cell};
use crate::mir::{Part, Var};
use crate::shapes::is_scalar;

/// Past this many functions for one routine, arguments are copied to their logical layout.
const MAX_VARIANTS: usize = 32;

/// A routine as a function. Its parameters are the context, a value or addresses for each input,
/// and an address for each output that is `Returned::Buffer`.
#[derive(Clone)]
pub(super) struct Variant {
    inputs: Vec<Passed>,
    outputs: Vec<Returned>,
    native: Native,
}

#[derive(Clone, PartialEq)]
enum Passed {
    Scalar,
    /// With the physical type of each of its [`buffers`]. The callee may change it if no one else can see it.
    Memory {
        types: Vec<Type>,
        writable: bool,
    },
}

#[derive(Clone, Copy)]
enum Returned {
    Cell(Cell),
    /// Where that input was.
    Input(usize),
    Buffer,
}

impl<'p> Emitter<'_, 'p> {
    /// The body of the function that the host calls, with the addresses of its three records. A
    /// list of the state is bound to its place there, and normally never leaves it.
    pub(super) fn root(&mut self, entry: &Entry) {
        let regions = Region::ALL
            .map(|region| self.pointer_parameter(entry.ty(region), region != Region::Requires));
        let code = &entry.program[entry.program.root()].code;
        let homes = |locals: &[LocalId], otherwise| {
            let mut homes = Vec::new();
            for local in locals.iter().map(|&local| code.local(local)) {
                let (region, _) = entry.home(&local.name, otherwise);
                let field = regions[region as usize].part(&Part::Field(local.name.clone()));
                let leaves = self.unit.shapes.leaves(&local.ty);
                homes.extend(leaves.iter().map(|leaf| self.follow(&field, &leaf.path)));
            }
            homes
        };
        let (sources, homes) =
            (homes(&code.inputs, Region::Requires), homes(&code.outputs, Region::Produces));

        let Activation { routine, .. } = *self.enter(self.unit.routines.len() - 1);
        let mut loaded = FxHashMap::default();
        for (&input, at) in routine.inputs.iter().zip(sources) {
            if is_scalar(&at.ty) {
                let value = self.load(&at);
                self.set_scalar(input, value);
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
    }

    pub(super) fn call(&mut self, routine: usize, inputs: &[Var], outputs: &[Var], inline: bool) {
        if !inline {
            return self.call_function(routine, inputs, outputs);
        }
        let caller = self.activation().base;
        let Activation { routine, base, .. } = *self.enter(routine);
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

    fn enter(&mut self, id: usize) -> &Activation<'p> {
        let (routine, base) = (&self.unit.routines[id], self.scalars.len());
        self.scalars.resize(base + routine.variables.len(), None);
        self.activations.push(Activation { id, routine, base, at: (Site(0), None) });
        self.activation()
    }

    fn hand_over(&mut self, from: Key, to: Key) {
        match self.storage.bindings.remove(&from) {
            Some(binding) => _ = self.storage.bindings.insert(to, binding),
            None => self.scalars[to] = self.scalars[from],
        }
    }

    fn call_function(&mut self, routine: usize, inputs: &[Var], outputs: &[Var]) {
        let (variant, locations) = self.variant(routine, inputs);
        let mut arguments: Vec<Value> = Vec::new();
        for (&input, at) in inputs.iter().zip(&locations) {
            let Some(at) = at else {
                arguments.push(self.scalar(input));
                continue;
            };
            arguments.extend(buffers(at).into_iter().map(|buffer| self.address(buffer)));
            if self.storage.owns(self.key(input), at) {
                self.history.note_write(at);
            }
        }
        for (&output, &returned) in outputs.iter().zip(&variant.outputs) {
            let at = match returned {
                Returned::Cell(_) => continue,
                Returned::Input(i) => locations[i].clone().expect("it is in memory"),
                Returned::Buffer => {
                    let buffer = self.storage.allocate(self.type_of(output));
                    arguments.push(self.address(&buffer));
                    buffer
                }
            };
            self.storage.bind(self.key(output), at, self.type_of(output));
        }

        let one = self.int(1);
        self.spend(one);
        let (status, cell) = (self.call_native(variant.native, &arguments), self.unit.cell());
        self.fault_if(status, Cause::Callee(cell), &[(cell, status)]);
        for (&output, &returned) in outputs.iter().zip(&variant.outputs) {
            if let Returned::Cell(cell) = returned {
                let value = self.load_cell(cell, register_type(self.type_of(output)));
                self.set_scalar(output, value);
            }
        }
    }

    /// The function for a routine that suits these arguments, and where those in memory are.
    fn variant(&mut self, routine: usize, arguments: &[Var]) -> (Variant, Vec<Option<Location>>) {
        let pass_all = |this: &mut Self| -> (Vec<Passed>, Vec<Option<Location>>) {
            arguments.iter().map(|&argument| this.pass(this.key(argument), routine)).unzip()
        };
        let find = |variants: &[Variant], inputs: &[Passed]| {
            variants.iter().find(|variant| variant.inputs == inputs).cloned()
        };
        let (mut inputs, mut locations) = pass_all(self);
        let variants = &self.unit.variants[routine];
        if variants.len() >= MAX_VARIANTS && find(variants, &inputs).is_none() {
            let in_memory = arguments.iter().zip(&locations).filter(|(_, at)| at.is_some());
            in_memory.for_each(|(&argument, _)| self.relocate(self.key(argument)));
            (inputs, locations) = pass_all(self);
        }
        let variant = find(&self.unit.variants[routine], &inputs).unwrap_or_else(|| {
            let (native, outputs) = self.unit.define(|callee| callee.function(routine, &inputs));
            let variant = Variant { inputs, outputs, native };
            self.unit.variants[routine].push(variant.clone());
            variant
        });
        (variant, locations)
    }

    /// A list that might come back as a longer output is given the room for that.
    fn pass(&mut self, argument: Key, routine: usize) -> (Passed, Option<Location>) {
        let Some(binding) = self.storage.bindings.get(&argument).cloned() else {
            return (Passed::Scalar, None);
        };
        let (callee, writable) =
            (&self.unit.routines[routine], self.storage.owns(argument, &binding.at));
        let mut outputs = callee.outputs.iter().map(|output| &callee.variables[output.0]);
        let at = match outputs.find(|output| writable && self.can_stretch(&binding.at, output)) {
            Some(output) => self.stretch(&binding.at, output),
            None => binding.at.clone(),
        };
        let types = buffers(&at).into_iter().map(|buffer| buffer.ty.clone()).collect();
        (Passed::Memory { types, writable }, Some(at))
    }

    /// The body of a [`Variant`].
    fn function(&mut self, routine: usize, inputs: &[Passed]) -> Vec<Returned> {
        let Activation { routine, .. } = *self.enter(routine);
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
                self.set_scalar(input, value);
                sources.push(None);
            }
        }
        self.code(&routine.body);
        routine.outputs.iter().map(|&output| self.give_back(output, &sources)).collect()
    }

    fn give_back(&mut self, output: Var, inputs: &[Option<Location>]) -> Returned {
        let ty = self.type_of(output);
        if is_scalar(ty) {
            let cell = self.unit.cell();
            self.store_cell(cell, self.scalar(output));
            return Returned::Cell(cell);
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
