//! What type inference returns: side tables over the HIR of one body.
//!
//! The tables say what each expression's type is, what each name and call resolved to, which
//! implicit conversions apply, and where each output of a call is written. They hold no code.
//! Lowering, the checking passes and the editor walk the HIR and look these up, and none of them
//! infers anything again. Whatever has an error has no entry.

use std::collections::BTreeMap;
use std::ops::Index;

use indexmap::IndexSet;
use runs_ir::{Instance, Role, Site};
use runs_value::{Bound, DeclName, Name, RecordType, Type, Value};
use rustc_hash::FxHashMap;

use crate::access_path::{AccessPath, Projection, Variable, VariableId};
use crate::definition::BuiltInKind;
use crate::diagnostic::Problem;
use crate::hir::{self, ExprId};
use crate::symbol::{Cursor, DataRead, Occurrence, Symbol};

/// The result of inferring one body.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Inference {
    pub(crate) tables: Tables,
    pub(crate) report: Report,
    /// A warning for each variable that nothing reads. They hold only if the body has no error.
    pub(crate) unused: Vec<Problem>,
    /// How many chains of instantiations start here. It is `usize::MAX` once one has been refused.
    pub(crate) instantiation_chains: usize,
}

/// What inferring a header or a body found wrong, and what it depended on.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Report {
    pub(crate) problems: Vec<Problem>,
    /// The declarations that must be free of errors for this one to run.
    pub(crate) uses: Vec<DeclName>,
    /// An error, here or in a header that this read, left a hole in the result.
    pub(crate) incomplete: bool,
    /// What evaluating its constants and reading its data cost.
    pub(crate) evaluation_steps: u64,
    /// The paths of the images and samples that its data names, whether or not they are loaded.
    pub(crate) named_assets: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Tables {
    /// By [`VariableId`]. A name that is bound again is a new variable.
    pub(crate) variables: Vec<Variable>,
    pub(crate) inputs: Vec<VariableId>,
    pub(crate) outputs: Vec<VariableId>,
    /// Each declaration that is called, with the capacities that it is instantiated at.
    pub(crate) callees: IndexSet<Instance>,
    pub(crate) exprs: FxHashMap<ExprId, ExprInfo>,
    /// The names of the ports, and the first values of the outputs.
    pub(crate) entry: Effects,
    /// By the site of a statement, a firing, a dispatch, an `iterate:`, a `remove:`, a name that the
    /// first line of a `for` binds, a comprehension, or a call with `&`. A test's `init` is under
    /// the site of its title.
    pub(crate) statements: BTreeMap<Site, StatementInfo>,
    /// By the site of an `if`, a `match`, the guard of a phase, or a set of arcs.
    pub(crate) joins: FxHashMap<Site, Join>,
    /// By the site of a call in an expression that has several outputs.
    pub(crate) unapplied_updates: BTreeMap<Site, Vec<UnappliedUpdate>>,
    /// Whether there is a comprehension, a `??`, a call with `&` or an `expect`. Those are the
    /// expressions that may lower to statements.
    pub(crate) has_compound_exprs: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ExprInfo {
    /// Before its coercions.
    pub(crate) ty: Type,
    pub(crate) resolution: ExprResolution,
    /// In the order in which they apply, each with the type that it gives.
    pub(crate) coercions: Vec<(Coercion, Type)>,
    /// The place that it reads, if that is all it does before it is converted.
    pub(crate) place: Option<AccessPath>,
}

/// What an expression means, where its syntax does not say.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ExprResolution {
    /// The syntax and the type say it all.
    AsWritten,
    /// A literal, a constant, an enum member, or a length that a list's type gives.
    Constant(Value),
    /// The default value of its type.
    Default,
    Variable(VariableId),
    /// The `.` of the dispatch around it.
    Element,
    /// A constant with no written type, whose literal takes the type that is expected here.
    Expansion(Box<hir::Expr>),
    /// The value of its operand: a cast to the same type, or `.name` on a call's only output.
    Identity,
    Field(usize),
    MemberField {
        member: usize,
        field: usize,
    },
    /// The member at this position, made from arguments.
    Member(usize),
    /// The path of each update.
    With(Box<[Vec<Projection>]>),
    /// The count of `[value; count]`.
    Repeat(u32),
    /// A position in [`Tables::callees`].
    Call(usize),
    /// A call with `&`, whose [`Wiring`] is under its site. These take the outputs that remain.
    UpdatingCall(Box<[VariableId]>),
    BuiltIn(BuiltInKind),
    /// `is`, with what it tests if that is known by its spelling.
    MemberTest {
        member: usize,
        subject: Option<Box<Subject>>,
    },
    /// A comparison with `none`. `subject` is what it tests, if that is known by its spelling.
    NoneTest {
        is_none_first: bool,
        subject: Option<Box<Subject>>,
    },
}

/// A conversion that the source does not write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Coercion {
    /// From an optional that is known to be present to its value.
    Narrow,
    /// Undoes a narrowing.
    Widen,
    /// Between `int` and a sized integer. Also from an `int` to a generic number, from the slot
    /// of a table to its member, and from a number in a `view:text` to `float`.
    Integer,
    /// To another shape, bound or optional, with no leaf changed.
    Structural,
    /// Puts 0 in the fields of a vector at these positions, which an `extend` added.
    ZeroFields(Vec<usize>),
}

/// A value that is known by its spelling, so that a test of it holds for its other mentions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Subject {
    Place(AccessPath),
    /// A constant, or this part of one.
    Constant(Value, Vec<Projection>),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct StatementInfo {
    pub(crate) resolution: StatementResolution,
    pub(crate) effects: Effects,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum StatementResolution {
    AsWritten,
    /// The place that a `let`, an assignment or a name of a `from` writes.
    Assign(AccessPath),
    Call(Box<Wiring>),
    /// A `for` or a comprehension.
    Loop(LoopInfo),
    /// The positions of the members of each arm.
    Match(Vec<Vec<usize>>),
    /// With the output that its value goes to.
    Return(Option<VariableId>),
    Expect(ExpectInfo),
    Advance(Box<AdvanceInfo>),
    Dispatch(Box<DispatchInfo>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct LoopInfo {
    pub(crate) kind: LoopKind,
    pub(crate) variable: VariableId,
    pub(crate) index: Option<VariableId>,
}

/// What a loop goes over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoopKind {
    Range,
    List,
    Enum,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ExpectInfo {
    pub(crate) condition: Site,
    /// The operands that a failure shows. Each is kept in an output of the test, which is an
    /// optional record of one field.
    pub(crate) operands: Vec<(ExprId, VariableId)>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct AdvanceInfo {
    /// The call of one tick.
    pub(crate) wiring: Box<Wiring>,
    /// The variables that count the ticks.
    pub(crate) frame_numbers: Vec<VariableId>,
}

/// What happens after a statement, though the source does not write it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    pub(crate) copies: Vec<ImplicitCopy>,
    /// The names that come into scope, oldest first.
    pub(crate) bindings: Vec<NameBinding>,
}

/// Such as from a variable that was assigned to the output of its name.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ImplicitCopy {
    pub(crate) to: VariableId,
    /// A variable, a constant or a default, which has no HIR.
    pub(crate) value: ExprId,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct NameBinding {
    pub(crate) name: Name,
    pub(crate) role: Role,
    pub(crate) variable: VariableId,
}

/// Where branches meet. A name that they bind differently gets a new variable, as at a phi node.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Join {
    /// Each with the position of the branch that ends with it.
    pub(crate) copies: Vec<(usize, ImplicitCopy)>,
    pub(crate) bindings: Vec<NameBinding>,
}

/// How a call that writes to places is connected to the variables around it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Wiring {
    /// A position in [`Tables::callees`].
    pub(crate) callee: usize,
    /// Those that are passed by name are variables, and have no HIR.
    pub(crate) arguments: Vec<ExprId>,
    pub(crate) writes: Vec<OutputWrite>,
    /// The element of the dispatch around it.
    pub(crate) element: Option<AccessPath>,
}

/// Where one output of a call goes.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct OutputWrite {
    /// A position among the callee's outputs.
    pub(crate) output: usize,
    /// The output's name, and its type in this instance of the callee.
    pub(crate) value: Variable,
    pub(crate) site: Site,
    pub(crate) place: AccessPath,
    pub(crate) origin: PlaceOrigin,
    pub(crate) conversion: WriteConversion,
    /// The very same place is passed for the input of the output's name.
    pub(crate) was_passed: bool,
}

/// An output that has the name of an input, where a place is passed for that without `&`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct UnappliedUpdate {
    /// The output's position in the record that the call gives.
    pub(crate) field: usize,
    pub(crate) argument: Site,
}

/// Where the source names the place that an output goes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlaceOrigin {
    /// The argument at this position.
    Argument(usize),
    /// The line of `binds:` at this position.
    Bind(usize),
    /// Nowhere: it is the variable of the output's name.
    SameName,
    /// The call declares the variable.
    NewVariable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteConversion {
    /// The fields that the output lacks stay as they are.
    Merge,
    /// Between `int` and a sized integer.
    Integer,
    /// It does not fit, which has been reported.
    Error,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct DispatchInfo {
    /// The expression for the list, less a bound that is restated as an index.
    pub(crate) source: ExprId,
    /// The place that holds the list while the arcs run.
    pub(crate) list: AccessPath,
    pub(crate) storage: ListStorage,
    /// The bound of the list's type, unless that has an error.
    pub(crate) bound: Option<Bound>,
    /// A `T[]` whose bound is restated must meet this type when the game runs.
    pub(crate) checked_type: Option<Type>,
    pub(crate) slot: VariableId,
    /// `list[slot]`.
    pub(crate) element: AccessPath,
    pub(crate) element_type: Type,
    /// Whether an arc has `remove:`.
    pub(crate) removes: bool,
}

/// How a dispatched list is kept from moving while its arcs run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ListStorage {
    /// It is a place. Each index that is not a constant is evaluated first, into its variable here.
    InPlace(Vec<Option<VariableId>>),
    /// It is computed, into the variable of [`DispatchInfo::list`].
    Temporary,
}

/// The tables that only an editor reads. They are filled only for one, to save memory.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourceTables {
    /// What each name resolved to.
    pub(crate) occurrences: BTreeMap<Site, Occurrence>,
    /// Of each expression and written type, and of each name where it is declared.
    pub(crate) types: BTreeMap<Site, Type>,
    /// Of each number literal, in its type.
    pub(crate) values: BTreeMap<Site, Value>,
    /// By the name of each generic Processor where it is called.
    pub(crate) type_arguments: BTreeMap<Site, Vec<Type>>,
    pub(crate) name_matches: Vec<NameMatch>,
    pub(crate) cursor: Option<Cursor>,
    pub(crate) data_reads: Vec<DataRead>,
}

/// Things that inference connected because they have the same name.
#[derive(Debug, Clone)]
pub(crate) enum NameMatch {
    Symbols(Symbol, Symbol),
    /// The fields that two types share.
    Fields(Type, Type),
}

impl Report {
    /// Sorts what it uses, and drops the repeats.
    pub(crate) fn finished(mut self) -> Report {
        self.uses.sort_unstable();
        self.uses.dedup();
        self.uses.shrink_to_fit();
        self
    }
}

impl Tables {
    pub(crate) fn expr(&self, id: ExprId) -> Option<&ExprInfo> {
        self.exprs.get(&id)
    }

    pub(crate) fn resolution(&self, id: ExprId) -> Option<&ExprResolution> {
        Some(&self.expr(id)?.resolution)
    }

    /// The type of an expression after its coercions.
    pub(crate) fn expr_type(&self, id: ExprId) -> &Type {
        self.expr(id).map_or(&Type::Unknown, |info| info.type_after(&info.coercions))
    }

    pub(crate) fn place_type(&self, place: &AccessPath) -> &Type {
        place.steps.iter().fold(&self[place.variable].ty, |whole, step| step.type_in(whole))
    }

    pub(crate) fn statement(&self, site: Site) -> Option<&StatementResolution> {
        Some(&self.statements.get(&site)?.resolution)
    }

    /// Where a chain starts with several literals: the one that they come to, and the other
    /// operations.
    pub(crate) fn folded_prefix<'h>(
        &self,
        operations: &'h [hir::Operation],
    ) -> Option<(ExprId, &'h [hir::Operation])> {
        let is_folded = |it: &hir::Operation| {
            matches!(self.resolution(it.id()), Some(ExprResolution::Constant(_)))
        };
        let last = operations.iter().position(is_folded)?;
        Some((operations[last].id(), &operations[last + 1..]))
    }

    /// The places that an expression writes through `&`, each with its type.
    pub(crate) fn places_written_by(&self, expr: &hir::Expr) -> Vec<(&AccessPath, &Type)> {
        let mut places = Vec::new();
        expr.walk(&mut |part| {
            if let Some(ExprResolution::UpdatingCall(_)) = self.resolution(part.id())
                && let Some(StatementResolution::Call(wiring)) = self.statement(part.site)
            {
                places
                    .extend(wiring.writes.iter().map(|it| (&it.place, self.place_type(&it.place))));
            }
        });
        places
    }

    /// The wiring of each call statement, call with `&` and firing, in written order.
    pub(crate) fn wirings(&self) -> impl Iterator<Item = (Site, &Wiring)> {
        self.statements.iter().filter_map(|(&site, info)| match &info.resolution {
            StatementResolution::Call(wiring) => Some((site, &**wiring)),
            _ => None,
        })
    }
}

impl Index<VariableId> for Tables {
    type Output = Variable;

    fn index(&self, variable: VariableId) -> &Variable {
        &self.variables[variable.0 as usize]
    }
}

impl ExprInfo {
    /// Its type once these, the first of its coercions, have applied.
    pub(crate) fn type_after<'a>(&'a self, coercions: &'a [(Coercion, Type)]) -> &'a Type {
        coercions.last().map_or(&self.ty, |(_, ty)| ty)
    }

    /// The place that it reads, if none of these coercions makes a new value.
    pub(crate) fn place_after(&self, coercions: &[(Coercion, Type)]) -> Option<&AccessPath> {
        self.place.as_ref().filter(|_| coercions.iter().all(|(it, _)| it.keeps_place()))
    }
}

impl UnappliedUpdate {
    /// The name of its output among those of the call's `result`, and the names of the others.
    pub(crate) fn split(&self, result: &RecordType) -> (Name, Vec<Name>) {
        let mut others: Vec<_> = result.fields().iter().map(|field| field.name.clone()).collect();
        (others.remove(self.field), others)
    }
}

impl Coercion {
    pub(crate) fn keeps_place(&self) -> bool {
        matches!(self, Coercion::Narrow | Coercion::Widen)
    }
}

impl Subject {
    pub(crate) fn steps(&self) -> &[Projection] {
        let (Subject::Place(AccessPath { steps, .. }) | Subject::Constant(_, steps)) = self;
        steps
    }

    pub(crate) fn steps_mut(&mut self) -> &mut Vec<Projection> {
        let (Subject::Place(AccessPath { steps, .. }) | Subject::Constant(_, steps)) = self;
        steps
    }
}
