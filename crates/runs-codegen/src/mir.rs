//! The middle IR: structured code over variables that are each one scalar, or one value in memory.
//!
//! Every variable has value semantics. Reading one into another is a copy as far as meaning goes,
//! and it is left to `emit` to find that the two can share their memory.

use runs_ir::{BinaryOp, Bound, CompareOp, Name, Site, Type, UnaryOp, Value};

use crate::shapes::is_scalar;

pub(crate) struct Routine {
    pub kind: Kind,
    pub variables: Vec<Type>,
    pub inputs: Vec<Var>,
    pub outputs: Vec<Var>,
    pub body: Vec<Instr>,
    /// The sum of its instructions' [weights](crate::inline::weight).
    pub size: usize,
    pub loops: usize,
    /// Where each of its calls goes.
    pub callees: Vec<Callee>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    /// One dispatch of a function, whose frame in a fault stands for the function's. If its elements
    /// are independent, this has the most that there can be, and its first two inputs are the first
    /// to visit and the end.
    Part {
        independent: Option<u32>,
    },
    /// It walks one heavy record, and has no frame in a fault.
    Helper,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    /// A position in [`runs_ir::Function::callees`].
    Function(usize),
    /// An earlier routine of the same function.
    Sibling(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Var(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Label(pub usize);

/// A variable, or a part of one that is in memory.
#[derive(Debug, Clone)]
pub(crate) struct Address {
    pub var: Var,
    pub path: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    /// By name, since the memory may hold a wider record than the variable's type.
    Field(Name),
    /// The index has been checked.
    Element(Var),
    Length,
    /// Whether an optional is present.
    Flag,
    Payload,
}

/// Where a fault would be.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Origin {
    pub site: Site,
    pub slot: Option<Var>,
}

#[derive(Debug)]
pub(crate) enum Instr {
    Constant {
        to: Var,
        value: Value,
    },
    /// A new value. Unless it is zeroed, every part is written before any is read.
    Fresh {
        to: Var,
        zeroed: bool,
    },
    /// `to` may have any type as which the source [can be viewed](crate::shapes::Shapes::can_view).
    Read {
        to: Var,
        from: Address,
    },
    /// The path is not empty.
    Write {
        to: Address,
        from: Var,
    },
    Compute {
        to: Var,
        op: Op,
        operands: Vec<Var>,
        origin: Origin,
    },
    Check {
        check: Check,
        operands: Vec<Var>,
        origin: Origin,
    },
    /// True only if the two are known to share their memory.
    IsShared {
        to: Var,
        a: Address,
        b: Address,
    },
    /// Promises that the fields of `refill` at this place are written before they are next read.
    /// Until `Reclaim`, whatever shares their memory may change them.
    Vacate {
        place: Address,
        refill: Type,
    },
    Reclaim(Var),
    /// Sorts the start of a list of pairs of unsigned words.
    Sort {
        pairs: Var,
        count: Var,
    },
    /// Nothing reads the inputs that are in memory afterwards.
    Call {
        callee: Callee,
        inputs: Vec<Var>,
        outputs: Vec<Var>,
        origin: Origin,
    },
    /// `Leave` goes to its end.
    Block(Label, Body),
    /// Runs the body, which ends with `Leave`, if the condition has that value.
    When(Var, bool, Body),
    /// Repeats until a `Leave`.
    Loop(Rounds, Body),
    Leave(Label),
    /// A variable in memory is not read again before it is next set. Added by `liveness`.
    Release(Var),
}

/// What a loop counts through, unless it is left early. Its own code does the counting.
#[derive(Debug)]
pub(crate) struct Rounds {
    /// It only tells loops apart.
    pub label: Label,
    pub first: Var,
    pub limit: Var,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub code: Vec<Instr>,
    /// The scalars that the code sets and that matter outside it: at the end of a `Block`, where a
    /// `When` is not taken, or in the next round of a `Loop`. Filled in by `liveness`.
    pub changed: Vec<Var>,
}

/// The types are those of the variables.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Op {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Compare(CompareOp),
    Cast,
    /// Of a counter.
    Increment,
    /// A `uint64` that sorts as the operand does in a dispatch.
    SortKey {
        descending: bool,
    },
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    /// Of a condition.
    Precondition,
    /// Of an `int` or a `uint64`, and a length.
    Index,
    /// Of a length.
    Bound(Bound),
    Budget(Payment),
    /// Of a counter and its limit. This only says that the first is less.
    Counting,
}

/// See [`runs_ir::budget`]. Nothing is paid for `free` rounds or fewer.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Payment {
    /// Of a number of rounds.
    Whole { free: u64 },
    /// Of the index of a round that begins.
    Instalment,
    /// Of the rounds that a loop has finished, and those that it might have.
    Balance { free: u64 },
}

impl Routine {
    pub(crate) fn in_memory(&self, var: Var) -> bool {
        !is_scalar(&self.variables[var.0])
    }
}

impl From<Var> for Address {
    fn from(var: Var) -> Address {
        Address { var, path: Vec::new() }
    }
}

impl From<Vec<Instr>> for Body {
    fn from(code: Vec<Instr>) -> Body {
        Body { code, changed: Vec::new() }
    }
}

impl Address {
    pub(crate) fn then(&self, parts: &[Part]) -> Address {
        Address { var: self.var, path: [&self.path, parts].concat() }
    }

    fn uses(&self) -> impl Iterator<Item = Var> {
        let indices = self.path.iter().filter_map(|part| match part {
            Part::Element(index) => Some(*index),
            _ => None,
        });
        indices.chain([self.var])
    }
}

impl Instr {
    /// The variables that this reads or partly writes, those of its body aside.
    pub(crate) fn uses(&self) -> Vec<Var> {
        match self {
            Instr::Read { from: address, .. } | Instr::Vacate { place: address, .. } => {
                address.uses().collect()
            }
            Instr::Write { to, from } => to.uses().chain([*from]).collect(),
            Instr::Compute { operands, origin, .. }
            | Instr::Check { operands, origin, .. }
            | Instr::Call { inputs: operands, origin, .. } => {
                operands.iter().copied().chain(origin.slot).collect()
            }
            Instr::IsShared { a, b, .. } => a.uses().chain(b.uses()).collect(),
            Instr::Sort { pairs, count } => vec![*pairs, *count],
            Instr::When(condition, ..) => vec![*condition],
            Instr::Loop(Rounds { first, limit, .. }, _) => vec![*first, *limit],
            _ => Vec::new(),
        }
    }

    /// The variables that this sets whole, those of its body aside.
    pub(crate) fn sets(&self) -> &[Var] {
        match self {
            Instr::Constant { to, .. }
            | Instr::Fresh { to, .. }
            | Instr::Read { to, .. }
            | Instr::Compute { to, .. }
            | Instr::IsShared { to, .. } => std::slice::from_ref(to),
            Instr::Call { outputs, .. } => outputs,
            _ => &[],
        }
    }

    /// Visits this instruction and all inside it.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Instr)) {
        visit(self);
        if let Instr::Block(_, body) | Instr::When(_, _, body) | Instr::Loop(_, body) = self {
            body.code.iter().for_each(|inner| inner.walk(visit));
        }
    }
}
