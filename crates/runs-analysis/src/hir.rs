//! The high-level IR: declarations as plain data, with no text offsets.
//!
//! Each node has a [`Site`], numbered from 0 within its declaration, and a separate table gives the
//! range of each. So an edit elsewhere in the file leaves a declaration equal to what it was. The
//! header is numbered before the body, so an edit to the body leaves the header equal too.
//!
//! Whatever the parser has already reported becomes an `Error` node or is left out, and the
//! analyzer says nothing more about it.

mod desugar;
mod item_kind;
mod lower;
mod walk;

use num_bigint::BigInt;
pub(crate) use runs_ir::{CompareOp, Site};
pub(crate) use runs_value::Name;

pub(crate) use desugar::{ExprId, SyntheticIds};
pub use item_kind::ItemKind;
pub(crate) use lower::{lower_expression, lower_file};

/// A declaration with its place in the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Declaration {
    /// Always at [`Site`] 0. A declaration with no name is left out.
    pub(crate) name: Path,
    pub(crate) kind: ItemKind,
    pub(crate) type_parameters: Vec<TypeParameter>,
    pub(crate) header: Header,
    pub(crate) body: Body,
    /// The range of each site, with no space or comment at either end.
    pub(crate) ranges: Vec<std::ops::Range<u32>>,
    /// From the declaration's word to the end of its last token.
    pub(crate) range: runs_syntax::TextRange,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Header {
    Number(Vec<Annotation>),
    Enum(Vec<Member>),
    /// A named Field, whose `name` is the declaration's without its prefix.
    Alias(Field),
    Record {
        fields: Vec<Field>,
        annotations: Vec<Annotation>,
    },
    Const {
        ty: Option<TypeExpr>,
        value: Initial,
    },
    /// The declaration's name is the record that it extends.
    Extend(Vec<Field>),
    /// A Processor or a bundle.
    Processor(Vec<Port>),
    Network(Vec<Port>),
    /// The declaration's name is the test's title in quotes, so that no source can name it.
    Test,
}

/// `T`, or `N: number`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TypeParameter {
    pub(crate) name: Ident,
    pub(crate) bound: Option<Ident>,
}

/// Only Processors, Networks and tests have one that is not empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Body {
    pub(crate) preconditions: Vec<Expr>,
    /// A bundle's wires are `Let`s, and the lines of its `output:` section are `Output`s.
    pub(crate) statements: Vec<Stmt>,
    /// A bare `arcs:` section is one phase.
    pub(crate) phases: Vec<Phase>,
    /// A test's `seed:`.
    pub(crate) seed: Option<Box<Expr>>,
    /// Whether it has any `&place`. If not, no expression in it writes anything.
    pub(crate) has_references: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Ident {
    pub(crate) site: Site,
    pub(crate) name: Name,
}

/// `name` or `prefix:name`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Path {
    pub(crate) site: Site,
    pub(crate) prefix: Option<Name>,
    pub(crate) name: Name,
}

/// A `key: text` line. What is nested under it is not kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Annotation {
    pub(crate) key: Ident,
    /// Trimmed, and without its comment.
    pub(crate) text: Name,
    /// The text, or the key if there is none.
    pub(crate) site: Site,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub(crate) name: Ident,
    pub(crate) fields: Vec<Field>,
    pub(crate) annotations: Vec<Annotation>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: Ident,
    pub(crate) ty: TypeExpr,
    pub(crate) initial: Option<Initial>,
    pub(crate) annotations: Vec<Annotation>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Initial {
    /// `= e`, or a `default:` line.
    Value(Expr),
    /// `source: "data/level.json"`, without the quotes.
    File { site: Site, path: String, legend: Vec<LegendEntry> },
    /// `source: aems:manifestation/needle`, or any other source that is not quoted.
    Reference { site: Site, text: String },
}

/// `"#": solid`
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LegendEntry {
    /// The text in the quotes.
    pub(crate) key: Ident,
    pub(crate) value: Expr,
}

/// An `inout` port is two of these with the same field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Port {
    pub(crate) section: Section,
    pub(crate) field: Field,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Section {
    Inputs,
    Outputs,
    Requires,
    Produces,
    State,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TypeExpr {
    pub(crate) site: Site,
    pub(crate) kind: TypeKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum TypeKind {
    Named(Path),
    Optional(Box<TypeExpr>),
    /// A run of brackets reads from the outside in: `T[48][32]` is 48 lists of `T[32]`.
    List(Box<TypeExpr>, BoundExpr),
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum BoundExpr {
    Exactly(Box<Expr>),
    AtMost(Box<Expr>),
    Open,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Stmt {
    /// For `if`, `match` and `for`, the first line only.
    pub(crate) site: Site,
    pub(crate) kind: StmtKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum StmtKind {
    Let {
        name: Ident,
        ty: Option<TypeExpr>,
        value: Expr,
    },
    /// `op` is that of `+=` and the like.
    Output {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    Assign {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    /// A call alone on its line. `return(n)` is one too, until inference finds no such Processor.
    Expr(Expr),
    If {
        arms: Vec<IfArm>,
        otherwise: Option<ElseArm>,
    },
    Match {
        subject: Expr,
        arms: Vec<MatchArm>,
        otherwise: Option<ElseArm>,
    },
    For(Box<For>),
    Break,
    Continue,
    Return(Option<Expr>),
    Expect(Expr),
    Advance(Expr),
    /// A line that could not be read, and the names on it, any of which it may have meant to bind.
    /// A block under it is left out, and its names are listed too.
    Error {
        names: Vec<Name>,
        pieces: Vec<Expr>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct IfArm {
    /// From `if` or `elif` to the end of the condition.
    pub(crate) site: Site,
    pub(crate) condition: Expr,
    pub(crate) body: Vec<Stmt>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct MatchArm {
    /// Its first line.
    pub(crate) site: Site,
    pub(crate) members: Vec<Expr>,
    pub(crate) body: Vec<Stmt>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ElseArm {
    /// The word `else`.
    pub(crate) site: Site,
    pub(crate) body: Vec<Stmt>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct For {
    pub(crate) head: LoopHead,
    pub(crate) carried: Vec<(Ident, Expr)>,
    pub(crate) body: Vec<Stmt>,
}

/// `for index, variable in source`, in a statement or a comprehension.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LoopHead {
    pub(crate) index: Option<Ident>,
    pub(crate) variable: Option<Ident>,
    /// `range(n)` is a call like any other here.
    pub(crate) source: Expr,
}

/// `[element for x in xs if condition]`
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Comprehension {
    pub(crate) head: LoopHead,
    pub(crate) condition: Option<Expr>,
    pub(crate) element: Expr,
}

/// Parentheses leave no node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expr {
    pub(crate) site: Site,
    /// Tells apart the expressions at one site. See [`ExprId`].
    serial: u32,
    pub(crate) kind: ExprKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ExprKind {
    /// A literal of more than 1,000 digits is 2^4096, which no type holds.
    Integer {
        value: BigInt,
        decimal: bool,
    },
    /// A literal with a point, an exponent or `fx`, as the bits of the nearest `f64`.
    Real {
        bits: u64,
        fixed: bool,
    },
    Bool(bool),
    /// With its escapes undone.
    String(Name),
    None,
    Path(Path),
    /// The `.` of a dispatch. `.f` is a `Field` of this, whose site is the dot.
    Element,
    Field(Box<Expr>, Ident),
    Index(Box<Expr>, Box<Expr>),
    /// Of a Processor, a built-in or an enum member.
    Call(Path, Vec<Expr>),
    /// `effect.damage(6)`: the `Field` before the brackets, and the arguments.
    MemberCall(Box<Expr>, Vec<Expr>),
    /// `&place`
    Reference(Box<Expr>),
    List(Vec<Expr>),
    Comprehension(Box<Comprehension>),
    /// `[value; count]`
    Repeat(Box<Expr>, Box<Expr>),
    /// A literal in which an entry could not be read is an `Error`.
    Record(Vec<(Ident, Expr)>),
    With(Box<Expr>, Vec<Update>),
    Unary(UnaryOp, Box<Expr>),
    Cast(Box<Expr>, TypeExpr),
    /// Operators of one level of precedence, left to right.
    Binary(Box<Expr>, Vec<Operation>),
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// `operand is member`, or `is not`.
    Is {
        operand: Box<Expr>,
        member: Box<Expr>,
        is_negated: bool,
    },
    /// A chain of `??`.
    Coalesce(Vec<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Vec<(Expr, Expr)>, Box<Expr>),
    /// Not from the parser: a part of an untyped constant that has been evaluated.
    Known(runs_value::Type, runs_value::Value),
    /// Not from the parser: the enum of an untyped constant's `[value; card]`, once it is found.
    Enum(runs_value::Type),
    /// With the names and field paths that are whole in it, for an editor.
    Error(Vec<Expr>),
}

/// `a.b[i] = value`, inside `with { }`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Update {
    pub(crate) path: Vec<Segment>,
    pub(crate) value: Expr,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Segment {
    Field(Ident),
    /// The site covers the brackets.
    Index(Site, Expr),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Operation {
    /// From the start of the chain to the end of this operand.
    pub(crate) site: Site,
    pub(crate) op: BinaryOp,
    pub(crate) operand: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Not,
    FlipBits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    /// Never `Min` or `Max`.
    Number(runs_ir::BinaryOp),
    Concat,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Phase {
    /// The phase's first line.
    pub(crate) site: Site,
    pub(crate) guard: Option<Expr>,
    pub(crate) kind: PhaseKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum PhaseKind {
    Fire(Firing),
    Dispatch(Box<Dispatch>),
    /// `arcs:` with no `dispatch:`. The site is that key.
    Choice(Site, Vec<Arc>),
    /// The site is the `iterate:` line.
    Iterate {
        site: Site,
        count: Expr,
        phases: Vec<Phase>,
    },
    Group(Vec<Phase>),
    Error,
}

/// A `processor:` or `network:` line, with its `binds:`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Firing {
    /// The target and its arguments.
    pub(crate) site: Site,
    pub(crate) target: Path,
    /// `None` with no parentheses.
    pub(crate) arguments: Option<Vec<Expr>>,
    pub(crate) binds: Vec<Bind>,
}

/// `place: .output`
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Bind {
    pub(crate) place: Expr,
    /// `None` if the line has a syntax error.
    pub(crate) output: Option<Ident>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Dispatch {
    /// The `dispatch:` line.
    pub(crate) site: Site,
    /// A bound restated as `ships[8]` is an `Index` here.
    pub(crate) list: Expr,
    /// The N of `ships[max: N]`.
    pub(crate) restated_max: Option<Expr>,
    /// `None` for `insertion`, and for `slot` with no direction.
    pub(crate) order: Option<Order>,
    /// A `processor:` in place of `arcs:` is one arc with no guard.
    pub(crate) arcs: Vec<Arc>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Order {
    pub(crate) key: Expr,
    pub(crate) descending: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Arc {
    /// The arc's first line.
    pub(crate) site: Site,
    pub(crate) guard: Option<Expr>,
    pub(crate) action: Action,
}

/// The sites are the lines that say so.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Action {
    Fire(Firing),
    Skip(Site),
    Remove(Site),
    Error,
}
