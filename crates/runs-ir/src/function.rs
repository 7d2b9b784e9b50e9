//! The IR's data types: structured statements over mutable locals, and pure expressions.
//!
//! Each item below states its typing rule, which [`verify`](crate::verify()) checks. The analyzer
//! also guarantees that no part of a local is read before it is written. Operands are evaluated in
//! the order in which they are listed here. A chain of any length is one flat node, so the depth of
//! the tree is bounded by the nesting of the source.

use std::sync::Arc;

use runs_value::{DeclName, Name, Type, Value};
use serde::{Deserialize, Serialize};

/// A Processor, a Network, a constant expression or a test.
///
/// It holds no text offsets, so a function that only moved compares equal to what it was.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    pub name: DeclName,
    pub kind: FunctionKind,
    pub locals: Vec<Local>,
    /// These start as the arguments. The body may write them, which the caller never sees.
    pub inputs: Vec<LocalId>,
    /// None of these is also an input: the body starts by copying such an input to its output.
    pub outputs: Vec<LocalId>,
    pub callees: Vec<Instance>,
    /// What the names in the source mean at each [`Step`].
    pub bindings: Vec<Binding>,
    pub body: Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    Processor,
    Network,
    Expression,
    /// Only ever a root. Its `Require`s are `expect`s.
    Test,
}

/// A declaration, with a capacity for each `T[]` in its inputs and then its outputs, and a type for
/// each of its type parameters.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub name: DeclName,
    /// `None` leaves the capacity to the callee.
    pub capacities: Vec<Option<u32>>,
    pub type_arguments: Vec<Type>,
}

/// A position-independent reference to a piece of source. [`SourceMap`](crate::SourceMap) maps it to a
/// range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub u32);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Local {
    pub name: Name,
    pub ty: Type,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BindingId(pub u32);

/// One link in a scope chain, from the newest name back. A name shadows the same name further back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Binding {
    /// `.` for the element of a dispatch.
    pub name: Name,
    pub role: Role,
    pub place: Place,
    pub previous: Option<BindingId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    /// A name that is only an output, or an input that is updated by assignment.
    Output,
    Local,
    LoopVariable,
    Element,
    Requires,
    State,
    Produces,
}

pub type Block = Vec<Stmt>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stmt {
    pub site: Site,
    /// `None` for what the analyzer added, where a debugger has nothing to show.
    pub step: Option<Step>,
    pub kind: StmtKind,
}

/// A point at which a debugger can stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub kind: StepKind,
    /// The newest name in scope just before the step.
    pub scope: Option<BindingId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    /// A statement, a precondition or an `elif`.
    Statement,
    Phase,
    /// The guard of an arc.
    Guard,
    /// What an arc does when it fires.
    Arc,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StmtKind {
    /// The value has exactly the type of the place.
    Assign {
        place: Place,
        value: Expr,
    },
    /// Evaluates the arguments, resolves the places, runs the callee, and writes in order. A write
    /// is skipped if an earlier one took its place away, by shortening a list, storing `none`
    /// or storing another member of a tagged union.
    Call {
        call: Call,
        writes: Vec<WriteBack>,
    },
    /// A `precondition` fault unless the condition holds.
    Require(Expr),
    If {
        arms: Vec<Arm>,
        otherwise: Block,
    },
    /// Counts an `int` from `start` up to `end`, each of which is evaluated once. With no `start`
    /// it counts from 0, and `end` is of any integer type. With one, both are `int`s. It is empty
    /// unless `end` is the greater, and never overflows.
    Range {
        variable: LocalId,
        start: Option<Expr>,
        end: Expr,
        metering: Metering,
        body: Block,
    },
    /// Visits the elements that the list had when the loop began.
    Each {
        variable: LocalId,
        /// An `int`.
        index: Option<LocalId>,
        list: Expr,
        body: Block,
    },
    /// Leaves the innermost `Range` or `Each`.
    Break,
    /// Ends this iteration of the innermost `Range` or `Each`.
    Continue,
    /// Ends the function. For the budget it is a `Break` of every loop around it, innermost first.
    /// It is never inside a dispatch.
    Return,
    /// Evaluates and checks the place's indices. It reads and writes nothing, and the place need
    /// not have been written yet.
    CheckIndices(Place),
    Dispatch(Box<Dispatch>),
    /// Takes the current element out of its list when the dispatch around this ends.
    Remove,
}

/// How a loop is charged against the [budget](crate::budget).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metering {
    Shared,
    /// Only in a test, for `advance`. The loop and the `Call` statements directly in its body are
    /// free. Each iteration starts with the entry's whole budget, and after the loop the budget is
    /// what it was before. So a tick runs out in a test exactly when it would in a game.
    PerIteration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arm {
    pub site: Site,
    /// Reached just before the prelude.
    pub step: Option<Step>,
    /// Runs just before the condition is evaluated. It has no steps, and no `Break`, `Continue` or
    /// `Return` that leaves it.
    pub prelude: Block,
    pub condition: Expr,
    pub body: Block,
}

/// Runs `body` once for each index of a list.
///
/// The body reaches the element as `list[slot]`, and changes neither the list's length nor the
/// indices in `list`, which are constants or locals. It holds no other dispatch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dispatch {
    pub list: Place,
    /// An `int`.
    pub slot: LocalId,
    pub order: Option<Order>,
    pub body: Block,
}

/// The key is evaluated for every slot first. Ties go by slot, and NaN is last in both directions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Order {
    /// A number, a `bool` or an enum with no fields.
    pub key: Expr,
    pub descending: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// A position in [`Function::callees`].
    pub callee: usize,
    /// Each has exactly the type of its input.
    pub arguments: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WriteBack {
    /// A position in the callee's outputs. One output may go to several places.
    pub output: usize,
    pub place: Place,
    pub merge: Merge,
    pub site: Site,
}

/// How a value is written over another, which may have fields that it lacks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merge {
    /// Converts as [`ExprKind::Convert`] does, and overwrites.
    Replace,
    /// Converts between integer types as [`ExprKind::Cast`] does, and overwrites. If the place is
    /// optional, its inner type is meant.
    Cast,
    /// Merges the value's field at the first position into the place's field at the second.
    Fields(Arc<[(usize, usize, Merge)]>),
    /// Merges element by element. The two lists have the same length.
    Elements(Arc<Merge>),
    /// The place is optional, and the value may be. `none` overwrites. Anything else is merged into
    /// what is there, which first becomes its type's default if it was `none`.
    Present(Arc<Merge>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub local: LocalId,
    pub path: Vec<Projection>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Projection {
    Field(usize),
    /// The index is of any integer type. An `index-out-of-range` fault is at `site`.
    Index {
        index: Expr,
        site: Site,
    },
    /// The value of an optional that is known to be present.
    Present,
    /// A field of a tagged union that is known to hold this member.
    MemberField {
        member: usize,
        field: usize,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expr {
    pub site: Site,
    pub ty: Type,
    pub kind: ExprKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ExprKind {
    Constant(Value),
    Local(LocalId),
    /// A part of a value.
    Project(Box<Expr>, Box<Projection>),
    /// Every field, in written order, with its position in the type.
    Record(Vec<(usize, Expr)>),
    /// A member of a tagged union, with all of its fields in order.
    Member(u32, Vec<Expr>),
    /// The elements, whose number meets the type's bound.
    List(Vec<Expr>),
    /// That many copies, which meets the type's bound.
    Repeat(Box<Expr>, u32),
    /// A copy with each part replaced in turn. A path is resolved before its value is evaluated.
    With(Box<Expr>, Vec<(Vec<Projection>, Expr)>),
    /// Joins lists that have this type's elements. When all are evaluated, a length that does not
    /// meet this type's bound is a `list-bound` fault.
    Concat(Vec<Expr>),
    /// The first so many elements of a list of variable length, with the list's type. Unless that
    /// `int` is from 0 to the length, it is an `index-out-of-range` fault.
    Truncate(Box<Expr>, Box<Expr>),
    /// The one output of the callee, or else a record of its outputs in order.
    Call(Call),
    If(Vec<(Expr, Expr)>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Applies each operation to the result so far, which always has this expression's type.
    Arithmetic(Box<Expr>, Vec<Operation>),
    /// Both sides have one type, except that an `int` may stand beside a `uint64`. Only numbers
    /// are ordered.
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// Whether an optional is present.
    IsPresent(Box<Expr>),
    /// A list's length, as an `int`.
    Length(Box<Expr>),
    /// The capacity in a list's type, as an `int`. The list is still evaluated.
    Capacity(Box<Expr>),
    /// `as`: from a number, a `bool` or an enum to a number, from a tagged union to an integer, or
    /// from an integer to an enum with no fields. A member stands for its position, and an integer
    /// that is no position is a `bad-conversion` fault. A cast to the same type changes nothing.
    Cast(Box<Expr>),
    /// Changes a value's shape and no leaf of it, at any depth: picks a record's fields by name,
    /// makes a `T` a `T?`, and gives a list another bound, which can be a `list-bound` fault. A
    /// list's length is checked before its elements, and fields go in the order of the new type.
    Convert(Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// On a number, or field by field on a vector.
    Negate,
    Not,
    FlipBits,
    Abs,
    Sqrt,
    Floor,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    pub op: BinaryOp,
    pub operand: Expr,
    /// Where a fault of this operation is.
    pub site: Site,
}

/// The operand has the type of the other side, except for a shift's count, which is any integer.
///
/// A vector is a record whose fields are all of one number type. It is added to and subtracted
/// from its like, and multiplied and divided by that number type, field by field. In
/// `scalar * vector`, and only there, the first value of an `Arithmetic` is not of its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    RotateRight,
    Min,
    Max,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Site {
    /// The site of all code that a debugger inserts. Calls there do not affect the
    /// [budget](crate::budget) of the rest.
    pub const DEBUGGER: Site = Site(u32::MAX);
}

impl Function {
    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }

    pub fn type_at(&self, place: &Place) -> &Type {
        place.path.iter().fold(&self.local(place.local).ty, |whole, part| part.part_of(whole))
    }

    /// The scope chain that starts at `newest`, shadowed names included.
    pub fn scope(&self, newest: Option<BindingId>) -> impl Iterator<Item = &Binding> {
        let get = |id: Option<BindingId>| id.map(|id| &self.bindings[id.0 as usize]);
        std::iter::successors(get(newest), move |binding| get(binding.previous))
    }
}

impl WriteBack {
    /// Whether this overwrites the whole local.
    pub fn replaces_local(&self) -> bool {
        self.place.path.is_empty() && self.merge == Merge::Replace
    }
}

impl From<LocalId> for Place {
    fn from(local: LocalId) -> Place {
        Place { local, path: Vec::new() }
    }
}

impl Expr {
    /// The place that this expression reads, if it does nothing more than that.
    pub fn as_place(&self) -> Option<Place> {
        match &self.kind {
            ExprKind::Local(local) => Some((*local).into()),
            ExprKind::Project(whole, projection) => {
                let mut place = whole.as_place()?;
                place.path.push((**projection).clone());
                Some(place)
            }
            _ => None,
        }
    }
}

impl Projection {
    /// The type of this part of a `whole`.
    pub fn part_of<'a>(&self, whole: &'a Type) -> &'a Type {
        match (self, whole) {
            (Projection::Field(position), Type::Record(record)) => &record.fields()[*position].ty,
            (Projection::Index { .. }, Type::List(list)) => &list.element,
            (Projection::Present, Type::Optional(inner)) => inner,
            (Projection::MemberField { member, field }, Type::TaggedUnion(union)) => {
                &union.fields(*member).fields()[*field].ty
            }
            _ => &Type::Unknown,
        }
    }
}

impl Stmt {
    /// Whether this is, or contains, a `Break` or a `Return` that leaves the enclosing loop.
    pub fn breaks(&self) -> bool {
        self.jumps_out(&StmtKind::Break) || self.returns()
    }

    /// Whether this is, or contains, a `Continue` of the enclosing loop.
    pub fn continues(&self) -> bool {
        self.jumps_out(&StmtKind::Continue)
    }

    /// Whether this is, or contains, a `Return`.
    pub fn returns(&self) -> bool {
        self.kind == StmtKind::Return || self.blocks().into_iter().flatten().any(Stmt::returns)
    }

    /// Whether this is a `Break`, a `Continue` or a `Return`.
    pub fn is_jump(&self) -> bool {
        matches!(self.kind, StmtKind::Break | StmtKind::Continue | StmtKind::Return)
    }

    fn jumps_out(&self, jump: &StmtKind) -> bool {
        match &self.kind {
            StmtKind::If { .. } => self.blocks().into_iter().flatten().any(|it| it.jumps_out(jump)),
            kind => kind == jump,
        }
    }
}
