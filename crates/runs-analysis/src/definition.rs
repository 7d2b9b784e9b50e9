//! Definitions: what a declaration or a built-in function is to the code that names it.

use runs_ir::{BinaryOp, HostValue};
use runs_value::{Bound, Field, Name, Type, Value};
use rustc_hash::FxHashMap;

use crate::hir;
use crate::shapes::{is_integer, open_capacities};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemType {
    Type(Type),
    Constant(Constant),
    Code(Signature),
    /// A type that is past a limit, or that holds one.
    Oversized,
    /// An error keeps it from meaning anything.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Constant {
    /// Its written type and its value. With no written type, what it is where nothing is expected,
    /// which is `None` if a number in it is too large for an `int`.
    pub typed: Option<(Type, Value)>,
    /// The literal that a constant with no written type stands for.
    pub(crate) literal: Option<hir::Expr>,
}

/// In a top-level Network, what it requires is an input, what it produces is an output, and its
/// state is both.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Signature {
    /// Each is a [`Type::Parameter`].
    pub type_parameters: Vec<Type>,
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// What a host reads after a tick. It may include state.
    pub produced: Vec<Name>,
    /// The inputs that a host can fill by itself.
    pub host_values: Vec<(Name, HostValue)>,
    /// Each name's position among the inputs, and among the outputs.
    pub(crate) positions: [FxHashMap<Name, usize>; 2],
}

impl Signature {
    pub(crate) fn new(inputs: Vec<Field>, outputs: Vec<Field>) -> Signature {
        Signature {
            positions: [port_positions(&inputs), port_positions(&outputs)],
            inputs,
            outputs,
            ..Signature::default()
        }
    }

    pub fn input(&self, name: &str) -> Option<(usize, &Field)> {
        self.positions[0].get(name).map(|&position| (position, &self.inputs[position]))
    }

    pub fn output(&self, name: &str) -> Option<(usize, &Field)> {
        self.positions[1].get(name).map(|&position| (position, &self.outputs[position]))
    }

    /// The capacities at which it runs as the tick. State has one size, going in and coming out.
    pub(crate) fn capacities_as_tick(&self) -> Vec<Option<u32>> {
        let own_size = |field: &Field| {
            let state = self.output(&field.name).and(self.input(&field.name));
            open_capacities(&field.ty, state.map(|(_, input)| &input.ty))
        };
        self.inputs.iter().chain(&self.outputs).flat_map(own_size).collect()
    }

    /// The input by which it is given the game's seed, when it is the `init` for this state.
    pub(crate) fn seed_input(&self, state: &[Field]) -> Option<&Field> {
        let (_, seed) = self.input("seed")?;
        (is_integer(&seed.ty) && state.iter().all(|field| field.name != seed.name)).then_some(seed)
    }
}

pub(crate) fn port_positions(ports: &[Field]) -> FxHashMap<Name, usize> {
    ports.iter().map(|port| port.name.clone()).zip(0..).collect()
}

/// A function that needs no declaration.
#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub inputs: &'static [&'static str],
    pub documentation: &'static str,
    pub(crate) kind: BuiltInKind,
}

pub const BUILT_IN_FUNCTIONS: [BuiltIn; 9] = {
    use BuiltInKind::*;
    const fn of(
        kind: BuiltInKind,
        name: &'static str,
        inputs: &'static [&'static str],
        documentation: &'static str,
    ) -> BuiltIn {
        BuiltIn { name, inputs, documentation, kind }
    }
    [
        of(Len, "len", &["list"], "How many elements a list has, or how many members an enum."),
        of(Capacity, "capacity", &["list"], "The most elements that the list can hold."),
        of(Min, "min", &["a", "b"], "The smaller of two numbers: `if b < a then b else a`."),
        of(Max, "max", &["a", "b"], "The larger of two numbers: `if b > a then b else a`."),
        of(Abs, "abs", &["x"], "A number without its sign."),
        of(Clamp, "clamp", &["x", "low", "high"], "`min(max(x, low), high)`."),
        of(Sqrt, "sqrt", &["x"], "The square root of a float, correctly rounded."),
        of(Floor, "floor", &["x"], "The largest whole float that is not above `x`."),
        of(
            Range,
            "range",
            &["n"],
            "In a `for`, the numbers from 0 up to `n - 1`. `range(a, b)` starts at `a`, and ends before `b`.",
        ),
    ]
};

/// Only the bundled `list:` sees this. It is what lets `list:pop` take constant time.
pub(crate) const TRUNCATE: BuiltIn = BuiltIn {
    name: "_truncate",
    inputs: &["list", "length"],
    documentation: "The first `length` elements, or the fault `index-out-of-range`.",
    kind: BuiltInKind::Truncate,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BuiltInKind {
    Len,
    Capacity,
    Min,
    Max,
    Abs,
    Clamp,
    Sqrt,
    Floor,
    Range,
    Truncate,
}

impl BuiltInKind {
    /// What `len` or `capacity` gives for every list of this bound, if they all give the same.
    pub(crate) fn static_size(self, bound: Bound) -> Option<u32> {
        let is_written = self == BuiltInKind::Capacity && !matches!(bound, Bound::Open(_));
        (is_written || bound.is_exact()).then(|| bound.capacity())
    }

    /// The operators that stand between its arguments, if it is a chain of them.
    pub(crate) fn operators(self) -> &'static [BinaryOp] {
        match self {
            BuiltInKind::Min => &[BinaryOp::Min],
            BuiltInKind::Max => &[BinaryOp::Max],
            BuiltInKind::Clamp => &[BinaryOp::Max, BinaryOp::Min],
            _ => &[],
        }
    }
}
