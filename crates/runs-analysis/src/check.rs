//! Checking, which also lowers to IR as it goes.
//!
//! A declaration's [`header`] and its [`body`] are separate queries, and a body reads only the
//! headers of others. So editing a body rechecks that body alone.
//!
//! A body is checked in one forward walk. A few things are only learnt later than they are needed,
//! such as what `[]` holds, or that a loop undoes a test against `none`. The walk notes those as
//! [`Hindsight`] and starts again, until it learns nothing new.

mod access;
mod aggregate;
mod allowance;
mod assign;
mod assigned;
mod branch;
mod built_in;
mod call;
mod carry;
mod constant;
mod convert;
mod data;
mod declaration;
mod defaults;
mod expr;
mod extension;
mod firing;
mod flow;
mod function;
mod guards;
mod literal;
mod loops;
mod names;
mod network;
mod noting;
mod number_type;
mod operator;
mod projection;
mod scope;
mod signature;
mod sizing;
mod stmt;
mod tearing;
mod tracking;
mod type_expr;
mod write_back;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

pub use built_in::{BUILT_IN_FUNCTIONS, BuiltIn};
pub(crate) use carry::carry_added_fields;
pub use constant::Constant;
pub use data::MANIFESTATION_SOURCE;
pub(crate) use data::grown_for_json;
pub use declaration::Meaning;
pub(crate) use function::{check_expression, check_wired};
use indexmap::IndexSet;
pub(crate) use noting::take_notes;
use runs_ir::{
    Block, DeclName, Expr, ExprKind, Function, Instance, Name, Site, Step, StepKind, Stmt,
    StmtKind, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
pub use signature::Signature;
pub(crate) use sizing::{MOST_SIZES, too_many_sizes};

use self::assign::Outputs;
use self::flow::Flow;
use self::loops::Loop;
use self::scope::{Locals, Scope};
use crate::cycles::in_one_cycle;
use crate::db::{Db, Package};
use crate::diagnostic::{Problem, Severity};
use crate::items::{Item, find};
use crate::notes::{Notes, Symbol, Usage};
use crate::variants::replacement_of;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CheckedHeader {
    pub(crate) meaning: Meaning,
    pub(crate) report: Report,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CheckedBody {
    pub(crate) function: Arc<Function>,
    pub(crate) report: Report,
    /// See [`sizing::Sizing::chains`].
    pub(crate) chains: usize,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Report {
    pub(crate) problems: Vec<Problem>,
    /// The declarations that must be free of errors for this one to run.
    pub(crate) uses: BTreeSet<DeclName>,
    /// An error, here or in a header that this read, left a hole in the result.
    pub(crate) incomplete: bool,
    share: allowance::Share,
}

#[salsa::tracked]
pub(crate) fn header<'db>(db: &'db dyn Db, item: Item<'db>) -> CheckedHeader {
    with_stack_to_spare(|| {
        let mut checker = Checker::for_item(db, item, Stage::Header);
        let meaning = checker.declaration(item, item.header(db));
        CheckedHeader { meaning, report: checker.report }
    })
}

/// The body with each `T[]` at its default capacity. Its diagnostics are the ones that users see.
#[salsa::tracked]
pub(crate) fn body<'db>(db: &'db dyn Db, item: Item<'db>) -> CheckedBody {
    check_body(db, item, &[])
}

/// The body for a caller whose lists have these capacities.
pub(crate) fn instance<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> &'db CheckedBody {
    #[salsa::tracked]
    fn sized<'db>(db: &'db dyn Db, item: Item<'db>, capacities: Vec<Option<u32>>) -> CheckedBody {
        check_body(db, item, &capacities)
    }
    if capacities.iter().all(Option::is_none) {
        body(db, item)
    } else {
        sized(db, item, capacities.to_vec())
    }
}

fn check_body<'db>(db: &'db dyn Db, item: Item<'db>, capacities: &[Option<u32>]) -> CheckedBody {
    let start = || Checker::for_item(db, item, Stage::Body);
    with_stack_to_spare(|| {
        settle(start, |checker| checker.function(item, item.body(db), capacities)).0
    })
}

/// Walks a body again and again, until a walk learns nothing that it should have known earlier.
fn settle<'db>(
    start: impl Fn() -> Checker<'db>,
    walk: impl Fn(&mut Checker<'db>) -> Function,
) -> (CheckedBody, Option<Notes>) {
    const MOST_WALKS: usize = 64;
    let mut hindsight = Hindsight::default();
    for walks in 1.. {
        let mut checker = Checker { hindsight, ..start() };
        let function = Arc::new(walk(&mut checker));
        if checker.learnt && walks == MOST_WALKS {
            checker.report_unsettled();
        } else if checker.learnt {
            hindsight = checker.hindsight;
            continue;
        }
        let Checker { report, sizing, notes, .. } = checker;
        return (CheckedBody { function, report, chains: sizing.chains }, notes);
    }
    unreachable!("the walks are counted")
}

/// A long chain of declarations, each defined by the last, is a deep stack of queries.
fn with_stack_to_spare<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 16 << 20, run)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    Header,
    Body,
}

/// What an earlier walk of a body learnt too late.
#[derive(Debug, Default)]
struct Hindsight {
    /// The type that a local turned out to need, by the site that binds it and its name.
    local_types: FxHashMap<(Site, Name), Type>,
    /// The tests that no longer hold when a loop comes round: the loop's site, and the test's.
    undone_tests: FxHashSet<(Site, Site)>,
}

/// The state of one walk. Its methods are spread over this module's files, by subject.
struct Checker<'db> {
    db: &'db dyn Db,
    package: Package,
    /// `None` for code that the toolchain makes up.
    item: Option<Item<'db>>,
    name: DeclName,
    stage: Stage,
    report: Report,
    notes: Option<Notes>,
    hindsight: Hindsight,
    /// Whether this walk has added to the hindsight.
    learnt: bool,

    locals: Locals,
    scope: Scope,
    flow: Flow,
    tracking_steps: Cell<usize>,
    outputs: Outputs,
    loops: Vec<Loop>,
    wiring: network::Wiring,
    callees: IndexSet<Instance>,
    sizing: sizing::Sizing,
    /// The statements of the block that is being lowered.
    block: Block,
    /// Literals are beside `&`, `|` or `^`, where they are bit patterns.
    in_mask: bool,
    /// A type that this names is past a limit, which has been reported there.
    names_oversized_type: bool,
}

impl<'db> Checker<'db> {
    fn new(db: &'db dyn Db, package: Package, name: DeclName) -> Checker<'db> {
        Checker {
            db,
            package,
            item: None,
            name,
            stage: Stage::Body,
            report: Report::default(),
            notes: None,
            hindsight: Hindsight::default(),
            learnt: false,
            locals: Locals::default(),
            scope: Scope::default(),
            flow: Flow::default(),
            tracking_steps: Cell::default(),
            outputs: Outputs::default(),
            loops: Vec::new(),
            wiring: network::Wiring::default(),
            callees: IndexSet::new(),
            sizing: sizing::Sizing::default(),
            block: Block::new(),
            in_mask: false,
            names_oversized_type: false,
        }
    }

    fn for_item(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> Checker<'db> {
        Checker { item: Some(item), stage, ..Checker::new(db, item.package(db), item.name(db)) }
    }

    fn report(&mut self, problem: Problem) {
        self.report.incomplete |= problem.code.severity() == Severity::Error;
        self.report.problems.push(problem);
    }

    /// Reports a problem, and gives an expression that draws no more.
    fn fail(&mut self, problem: Problem) -> Expr {
        let site = problem.site;
        self.report(problem);
        self.unknown(site)
    }

    /// Stands for something whose error has been reported.
    fn unknown(&mut self, site: Site) -> Expr {
        Expr { site, ty: self.unknown_type(), kind: ExprKind::Constant(Value::None) }
    }

    fn unknown_type(&mut self) -> Type {
        self.report.incomplete = true;
        Type::Unknown
    }

    /// What another declaration means. This is the only way in which checking reads a header.
    fn meaning_of(&mut self, item: Item<'db>, site: Site) -> &'db Meaning {
        let db = self.db;
        self.note(site, Usage::Read, || Symbol::Item(item.name(db)));
        let item = self.in_force(item);
        if self.stage == Stage::Header && self.shares_cycle_with(item) {
            self.report.incomplete = true;
            return &Meaning::Unknown;
        }
        let header = header(self.db, item);
        self.report.uses.insert(item.name(db));
        self.report.incomplete |= header.report.incomplete;
        &header.meaning
    }

    /// What naming a declaration comes to here. Inside a replacement, it is still the original.
    fn in_force(&self, named: Item<'db>) -> Item<'db> {
        replacement_of(self.db, named).filter(|&new| Some(new) != self.item).unwrap_or(named)
    }

    fn shares_cycle_with(&self, other: Item<'db>) -> bool {
        self.item.is_some_and(|item| in_one_cycle(self.db, item, other))
    }

    /// Whether a declaration has a syntax error, so that some of its parts may be missing.
    fn is_garbled(&self, name: &DeclName) -> bool {
        find(self.db, self.package, name).is_some_and(|item| item.has_syntax_error(self.db))
    }

    /// A point where a debugger can stop, and see the names that are in scope now.
    fn step(&self, kind: StepKind) -> Option<Step> {
        Some(Step { kind, scope: self.scope.newest() })
    }

    fn emit(&mut self, site: Site, step: Option<Step>, kind: StmtKind) {
        self.block.push(Stmt { site, step, kind });
    }

    /// The statements that `lower` emits, as a block of their own.
    fn collect(&mut self, lower: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        stacker::maybe_grow(256 << 10, 4 << 20, || lower(self));
        std::mem::replace(&mut self.block, outer)
    }
}
