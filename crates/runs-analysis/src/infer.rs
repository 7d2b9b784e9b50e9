//! Bidirectional type inference. It resolves names, checks types, and returns [`Tables`].
//!
//! | Query | Use it for |
//! |---|---|
//! | [`infer_header`] | What a declaration means to others: its type, value or signature. |
//! | [`infer_body`] | A body with each `T[]` at its default capacity. Users see its diagnostics. |
//! | [`infer_instance`] | A body for a caller whose lists have other capacities. |
//! | [`infer_for_editor`] | Both again, uncached, with the tables that only an editor reads. |
//!
//! A body reads only the headers of others, so an edit to a body reruns that body alone.
//!
//! A body is inferred in one forward walk that is flow-sensitive: a test against `none` narrows a
//! type, and whether an output is assigned decides what its name means after a branch. A few
//! things are learnt later than they are needed, such as what `[]` holds, or that a loop undoes a
//! narrowing. The walk keeps those as [`FixpointFacts`], and repeats until they stop changing.

mod aggregate;
mod asset;
mod assignment;
mod branch;
mod built_in;
mod call;
mod coercion;
mod constant;
mod control;
mod data_source;
mod definite_assignment;
mod expr;
mod extension;
mod firing;
mod flow;
mod function;
mod generics;
mod header;
mod instantiation;
mod literal;
mod loop_source;
mod loops;
mod manifestation;
mod matching;
mod members;
mod mixed_records;
mod names;
mod narrowing;
mod number_type;
mod operand;
mod operator;
mod phase;
mod projection;
mod reference;
mod scope;
mod signature;
mod source_tables;
mod stmt;
mod table;
mod test;
mod text_numbers;
mod type_expr;
mod variables;
mod write_back;

use std::cell::Cell;
use std::rc::Rc;

use runs_ir::Site;
use runs_value::{DeclName, Field, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::asset::{asset_handle, normalized_path};
use self::assignment::Outputs;
pub(crate) use self::constant::MAX_EVALUATION_STEPS;
pub(crate) use self::data_source::grown_for_json;
use self::flow::FlowState;
use self::instantiation::Instantiations;
pub(crate) use self::instantiation::{MAX_INSTANCES, too_many_instances};
use self::loops::Loop;
use self::mixed_records::MixedRecord;
use self::phase::PhaseContext;
use self::scope::Scope;
use self::test::TestedGame;
pub(crate) use self::type_expr::size_error;
use self::variables::VariableStates;
use crate::access_path::{AccessPath, VariableId};
use crate::cycles::in_one_cycle;
use crate::db::{Db, Package};
use crate::definition::{ItemType, Signature};
use crate::diagnostic::{Code, Problem};
use crate::hir::{self, SyntheticIds};
use crate::items::{Item, NAME_SITE};
use crate::stack::ensure_query_stack;
use crate::symbol::{Symbol, Usage};
use crate::tables::{
    Effects, Inference, Report, SourceTables, StatementInfo, StatementResolution, Tables,
};
use crate::variants::replacement_of;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct InferredHeader {
    pub(crate) item_type: ItemType,
    pub(crate) report: Report,
}

#[salsa::tracked]
pub(crate) fn infer_header<'db>(db: &'db dyn Db, item: Item<'db>) -> InferredHeader {
    ensure_query_stack(|| {
        let mut context = InferenceContext::for_item(db, item, Stage::Header);
        let item_type = context.header(item, item.header(db));
        InferredHeader { item_type, report: context.report.finished() }
    })
}

#[salsa::tracked]
pub(crate) fn infer_body<'db>(db: &'db dyn Db, item: Item<'db>) -> Inference {
    infer_at_capacities(db, item, &[])
}

/// There is a capacity for each `T[]` of the inputs and then the outputs. `None` is the default.
pub(crate) fn infer_instance<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> &'db Inference {
    #[salsa::tracked]
    fn instance<'db>(db: &'db dyn Db, item: Item<'db>, capacities: Vec<Option<u32>>) -> Inference {
        infer_at_capacities(db, item, &capacities)
    }
    if capacities.iter().all(Option::is_none) {
        infer_body(db, item)
    } else {
        instance(db, item, capacities.to_vec())
    }
}

/// The header and the body may be those of another text of the item.
pub(crate) fn infer_for_editor<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    header: &hir::Header,
    body: &hir::Body,
) -> (SourceTables, Tables) {
    let start =
        |stage, source| InferenceContext { source, ..InferenceContext::for_item(db, item, stage) };
    let mut context = start(Stage::Header, Some(SourceTables::default()));
    context.header(item, header);
    if item.kind(db).has_body() {
        let source = context.source;
        context = run_to_fixpoint(
            || start(Stage::Body, source.clone()),
            |context| context.function(item, body, &[]),
        );
    }
    (context.source.unwrap_or_default(), context.tables)
}

/// A function called `name` that evaluates one expression over some variables. Its one output is
/// called `value`, and is left for lowering to write.
pub(crate) fn infer_expression(
    db: &dyn Db,
    package: Package,
    name: &DeclName,
    variables: &[Field],
    expr: &hir::Expr,
) -> Inference {
    let start = || InferenceContext::new(db, package, name.clone());
    run_to_fixpoint(start, |context| context.expression_function(variables, expr)).finish()
}

/// A Network called `name` with this signature, which runs `target` once, wired by name. Its one
/// site is the target's name.
pub(crate) fn infer_wrapper<'db>(
    db: &'db dyn Db,
    package: Package,
    name: &DeclName,
    signature: &Signature,
    target: Item<'db>,
) -> Inference {
    let start = || InferenceContext::new(db, package, name.clone());
    run_to_fixpoint(start, |context| context.wrapper_function(signature, target)).finish()
}

fn infer_at_capacities<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> Inference {
    let start = || InferenceContext::for_item(db, item, Stage::Body);
    ensure_query_stack(|| {
        run_to_fixpoint(start, |context| context.function(item, item.body(db), capacities)).finish()
    })
}

/// Infers a body, and blames its mistakes on their likeliest cause.
fn run_to_fixpoint<'db>(
    start: impl Fn() -> InferenceContext<'db>,
    walk: impl Fn(&mut InferenceContext<'db>),
) -> InferenceContext<'db> {
    mixed_records::with_fewest_errors(|retyped_literals| {
        iterate(FixpointFacts { retyped_literals, ..FixpointFacts::default() }, &start, &walk)
    })
}

/// Repeats a walk until it learns nothing that it should have known earlier, and gives the last.
fn iterate<'db>(
    fixpoint: FixpointFacts,
    start: impl Fn() -> InferenceContext<'db>,
    walk: impl Fn(&mut InferenceContext<'db>),
) -> InferenceContext<'db> {
    const MAX_ITERATIONS: usize = 64;
    let mut context = InferenceContext { fixpoint, ..start() };
    walk(&mut context);
    for _ in 1..MAX_ITERATIONS {
        if !context.fixpoint_changed {
            return context;
        }
        context = InferenceContext { fixpoint: context.fixpoint, ..start() };
        walk(&mut context);
    }
    if context.fixpoint_changed {
        let message = "the types of this body's locals do not settle";
        let problem = Problem::new(Code::LimitExceeded, NAME_SITE, message);
        context.report(problem.help("give a type to each local that starts as `[]` or `none`"));
    }
    context
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    Header,
    Body,
}

/// What an earlier walk of a body learnt too late.
#[derive(Debug, Default)]
struct FixpointFacts {
    /// The type that a variable turned out to need, by the site that binds it and its name.
    variable_types: FxHashMap<(Site, Name), Type>,
    /// The tests that no longer hold on a loop's back edge: the loop's site, and the test's.
    invalidated_tests: FxHashSet<(Site, Site)>,
    /// The whole literals that are taken to be mistakes for numbers of these types.
    retyped_literals: FxHashMap<Site, Type>,
}

/// The state of one walk. Its methods are spread over this module's files, by subject.
struct InferenceContext<'db> {
    db: &'db dyn Db,
    package: Package,
    /// `None` for code that the toolchain makes up.
    item: Option<Item<'db>>,
    name: DeclName,
    stage: Stage,
    /// Each with where it is declared.
    type_parameters: Vec<(hir::Ident, Type)>,
    /// In a test: its game, or why it has none.
    test: Option<Result<Rc<TestedGame<'db>>, &'db str>>,

    tables: Tables,
    source: Option<SourceTables>,
    report: Report,
    /// Those of the statement that is being inferred.
    effects: Effects,
    synthetic_ids: SyntheticIds,
    fixpoint: FixpointFacts,
    /// Whether this walk has added to those facts.
    fixpoint_changed: bool,

    variables: VariableStates,
    /// Each read of a variable, in the order of inference. See [`Operand::reads`].
    reads: Vec<VariableId>,
    scope: Scope,
    flow: FlowState,
    flow_steps: Cell<usize>,
    outputs: Outputs,
    loops: Vec<Loop>,
    phase: PhaseContext,
    instantiations: Instantiations,
    /// The walk is in the statements of a body that has a `&place`.
    has_references: bool,
    /// Each place that has been written through `&`, and its site, in the order of inference.
    reference_writes: Vec<(AccessPath, Site)>,
    mixed_records: Vec<MixedRecord>,
    /// Literals are beside `&`, `|` or `^`, where they are bit patterns.
    in_mask: bool,
    /// A type that this names is past a limit, which has been reported there.
    names_oversized_type: bool,
}

impl<'db> InferenceContext<'db> {
    fn new(db: &'db dyn Db, package: Package, name: DeclName) -> InferenceContext<'db> {
        InferenceContext {
            db,
            package,
            item: None,
            name,
            stage: Stage::Body,
            type_parameters: Vec::new(),
            test: None,
            tables: Tables::default(),
            source: None,
            report: Report::default(),
            effects: Effects::default(),
            synthetic_ids: SyntheticIds::default(),
            fixpoint: FixpointFacts::default(),
            fixpoint_changed: false,
            variables: VariableStates::default(),
            reads: Vec::new(),
            scope: Scope::default(),
            flow: FlowState::default(),
            flow_steps: Cell::default(),
            outputs: Outputs::default(),
            loops: Vec::new(),
            phase: PhaseContext::default(),
            instantiations: Instantiations::default(),
            has_references: false,
            reference_writes: Vec::new(),
            mixed_records: Vec::new(),
            in_mask: false,
            names_oversized_type: false,
        }
    }

    fn for_item(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> InferenceContext<'db> {
        let context = InferenceContext::new(db, item.package(db), item.name(db));
        let type_parameters = generics::type_parameters_of(db, item);
        InferenceContext { item: Some(item), stage, type_parameters, ..context }
    }

    fn finish(self) -> Inference {
        Inference {
            tables: self.tables,
            report: self.report.finished(),
            unused: self.variables.into_unused_warnings(),
            instantiation_chains: self.instantiations.chains,
        }
    }

    fn report(&mut self, problem: Problem) {
        let problem = self.with_reference_help(problem);
        self.report.incomplete |= problem.is_error();
        self.report.problems.push(problem);
    }

    /// The type of something whose error has been reported. It agrees with every other type.
    fn error_type(&mut self) -> Type {
        self.report.incomplete = true;
        Type::Unknown
    }

    /// Ends a statement: enters it in the tables, with the effects that it has had.
    fn record_statement(&mut self, site: Site, resolution: StatementResolution) {
        let effects = std::mem::take(&mut self.effects);
        self.tables.statements.insert(site, StatementInfo { resolution, effects });
    }

    /// What another declaration means. This is the only way in which a name leads to a header.
    fn item_type_of(&mut self, item: Item<'db>, site: Site) -> &'db ItemType {
        let db = self.db;
        self.record_name(site, Usage::Read, || Symbol::Item(item.name(db)));
        let item = self.after_replacement(item);
        if self.stage == Stage::Header && self.shares_cycle_with(item) {
            self.report.incomplete = true;
            return &ItemType::Unknown;
        }
        let header = infer_header(self.db, item);
        self.report.uses.push(item.name(db));
        self.report.incomplete |= header.report.incomplete;
        &header.item_type
    }

    /// What `[replace]` makes of a declaration. Inside its replacement, it is still the original.
    fn after_replacement(&self, named: Item<'db>) -> Item<'db> {
        replacement_of(self.db, named).filter(|&new| Some(new) != self.item).unwrap_or(named)
    }

    fn shares_cycle_with(&self, other: Item<'db>) -> bool {
        self.item.is_some_and(|item| in_one_cycle(self.db, item, other))
    }
}
