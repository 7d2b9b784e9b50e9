//! The mid-level IR (MIR): structured control flow over mutable variables, each of which is one
//! scalar or one aggregate in memory. Every check is explicit.
//!
//! Every variable has value semantics, so a `Read` of one into another means a copy. It is left to
//! `emit` to find that the two can share their memory.

mod print;
mod program;
mod size;

use runs_ir::{BinaryOp, CompareOp, Site, UnaryOp};
use runs_value::{Bits, Bound, Name, Repr, Type, Value};

pub(crate) use self::program::{MirFunction, MirProgram, RoutineId, Signature};
pub(crate) use self::size::{Size, weight};

/// The unit of inlining and of native compilation: an IR function, or a piece that is outlined from
/// one.
pub(crate) struct Routine {
    pub kind: RoutineKind,
    pub variables: Vec<Type>,
    pub inputs: Vec<Var>,
    pub outputs: Vec<Var>,
    pub body: Vec<Instr>,
    /// Measured once, as it was lowered.
    pub size: Size,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RoutineKind {
    Function,
    /// An outlined dispatch. In a stack trace, its frame stands for its function's. If it can run
    /// in parallel, this has its list's capacity, and its first two inputs are the range of
    /// elements to visit.
    Dispatch {
        parallel_capacity: Option<u32>,
    },
    /// Traverses one large record. It has no frame in a stack trace.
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
    /// The position of the member that a tagged union holds.
    Tag,
    /// A field of a tagged union that is not split. It overlaps the fields of other members.
    MemberField {
        member: usize,
        field: usize,
    },
    /// The only way into a tagged union that is split: a scalar that its members share, at this
    /// offset from its start. No two overlap.
    Word(u64, Type),
}

/// What a fault in an instruction would report.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FaultOrigin {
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
    Alloc {
        to: Var,
        zeroed: bool,
    },
    /// `to` may have any type as which the source [can be
    /// viewed](crate::type_info::TypeInfo::can_view).
    Read {
        to: Var,
        from: Address,
    },
    /// The path is not empty.
    Write {
        to: Address,
        from: Var,
    },
    /// Writes a length that is no greater than the list has.
    Shorten {
        list: Var,
        length: Var,
    },
    Compute {
        to: Var,
        op: Op,
        operands: Vec<Var>,
        origin: FaultOrigin,
    },
    Check {
        check: Check,
        operands: Vec<Var>,
        origin: FaultOrigin,
    },
    /// True only if the two are known to share their memory.
    IsShared {
        to: Var,
        a: Address,
        b: Address,
    },
    /// Promises that the fields of `new_type` at this place are written before they are next read.
    /// Until `EndOverwrite`, a variable that shares their memory may change them in place.
    BeginOverwrite {
        place: Address,
        new_type: Type,
    },
    EndOverwrite(Var),
    /// How much of the budget is left.
    SaveBudget {
        to: Var,
    },
    RestoreBudget(Var),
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
        origin: FaultOrigin,
    },
    /// A `Break` to its label goes to its end.
    Block(Label, Body),
    /// Runs the body, which ends with `Break`, if the condition has that value.
    If(Var, bool, Body),
    /// Repeats until a `Break`.
    Loop(LoopBounds, Body),
    Break(Label),
    /// A variable in memory is not read again before it is next set. Added by `liveness`.
    Release(Var),
}

/// The range that a loop counts through, unless it is left early. Its body does the counting.
#[derive(Debug)]
pub(crate) struct LoopBounds {
    /// Identifies the loop.
    pub label: Label,
    pub first: Var,
    pub limit: Var,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub code: Vec<Instr>,
    /// The scalars that the code defines and that are live outside it: at the end of a `Block`,
    /// where an `If` is not taken, or in the next iteration of a `Loop`. Filled in by `liveness`.
    pub changed: Vec<Var>,
}

/// The types are those of the variables.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Op {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Compare(CompareOp),
    Cast,
    /// Adds one to a loop counter.
    Increment,
    /// How many steps it is from one `int` up to another, or 0, as a `uint64`.
    Distance,
    /// The scalar at that offset in a [word](Part::Word).
    Extract {
        offset: u64,
    },
    /// Takes a word, and a scalar to put at that offset in it. The word is left out if the scalar
    /// fills it.
    Insert {
        offset: u64,
    },
    /// A `uint64` that sorts as the operand does in a dispatch.
    SortKey {
        descending: bool,
    },
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Check {
    /// Takes a condition.
    Precondition,
    /// Takes an `int` or a `uint64`, and a length.
    Index,
    /// Takes an `int`, and a length that it may not exceed.
    Prefix,
    /// Takes a length.
    Bound(Bound),
    Budget(Charge),
    /// Takes a counter and its limit. It generates no code, and tells range analysis that the first
    /// is less.
    AssumeLess,
    /// As `AssumeLess`, for a signed counter, its first value and its limit.
    AssumeBetween,
}

/// See [`runs_ir::budget`]. Nothing is charged for `free` iterations or fewer.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Charge {
    /// Takes a number of iterations.
    Upfront { free: u64 },
    /// Takes the index of the iteration that begins.
    Periodic,
    /// Takes the number of iterations that a loop finished, and its count.
    Remainder { free: u64 },
}

/// Whether a value of this type is kept in a register.
pub(crate) fn is_scalar(ty: &Type) -> bool {
    !matches!(ty, Type::Optional(_) | Type::List(_) | Type::Record(_) | Type::TaggedUnion(_))
}

/// The type of a part of a `whole`.
pub(crate) fn part_type(whole: &Type, part: &Part) -> Type {
    match (whole, part) {
        (_, Part::Length) => Type::INT,
        (_, Part::Flag) => Type::Bool,
        (_, Part::Word(_, ty)) => ty.clone(),
        (Type::TaggedUnion(union), Part::Tag) => unsigned(union.tag_size()),
        (Type::TaggedUnion(union), &Part::MemberField { member, field }) => {
            union.fields(member).fields()[field].ty.clone()
        }
        (Type::Optional(inner), Part::Payload) => (**inner).clone(),
        (Type::List(list), Part::Element(_)) => list.element.clone(),
        (Type::Record(record), Part::Field(name)) if let Some((_, field)) = record.field(name) => {
            field.ty.clone()
        }
        _ => panic!("a `{whole}` has no {part:?}"),
    }
}

/// Where any part but an element starts in a `whole`.
pub(crate) fn part_offset(whole: &Type, part: &Part) -> u64 {
    match (whole, part) {
        (_, Part::Length | Part::Flag | Part::Tag) => 0,
        (_, Part::Word(offset, _)) => *offset,
        (_, Part::Payload) => whole.offset_in_optional(),
        (Type::Record(record), Part::Field(name))
            if let Some((position, _)) = record.field(name) =>
        {
            record.offset(position)
        }
        (Type::TaggedUnion(union), &Part::MemberField { member, field }) => {
            union.field_offset(member, field)
        }
        _ => panic!("a `{whole}` has no {part:?} at a fixed offset"),
    }
}

/// The unsigned integer of that many bytes.
pub(crate) fn unsigned(size: u64) -> Type {
    Type::number(Repr::Bits(Bits::unsigned(8 * size as u32)))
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
    /// The variables that this reads or partly writes, not counting its body.
    pub(crate) fn uses(&self) -> Vec<Var> {
        match self {
            Instr::Read { from: address, .. } | Instr::BeginOverwrite { place: address, .. } => {
                address.uses().collect()
            }
            Instr::Write { to, from } => to.uses().chain([*from]).collect(),
            Instr::Compute { operands, origin, .. }
            | Instr::Check { operands, origin, .. }
            | Instr::Call { inputs: operands, origin, .. } => {
                operands.iter().copied().chain(origin.slot).collect()
            }
            Instr::IsShared { a, b, .. } => a.uses().chain(b.uses()).collect(),
            Instr::Sort { pairs: list, count: length } | Instr::Shorten { list, length } => {
                vec![*list, *length]
            }
            Instr::If(var, ..) | Instr::RestoreBudget(var) => vec![*var],
            Instr::Loop(LoopBounds { first, limit, .. }, _) => vec![*first, *limit],
            _ => Vec::new(),
        }
    }

    /// The variables that this defines, not counting its body.
    pub(crate) fn defs(&self) -> &[Var] {
        match self {
            Instr::Constant { to, .. }
            | Instr::Alloc { to, .. }
            | Instr::Read { to, .. }
            | Instr::Compute { to, .. }
            | Instr::SaveBudget { to }
            | Instr::IsShared { to, .. } => std::slice::from_ref(to),
            Instr::Call { outputs, .. } => outputs,
            _ => &[],
        }
    }

    pub(crate) fn body(&self) -> Option<&Body> {
        match self {
            Instr::Block(_, body) | Instr::If(_, _, body) | Instr::Loop(_, body) => Some(body),
            _ => None,
        }
    }

    /// Visits this instruction and all inside it.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Instr)) {
        visit(self);
        self.body().iter().flat_map(|body| &body.code).for_each(|inner| inner.walk(visit));
    }
}
