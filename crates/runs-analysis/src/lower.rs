//! Lowering: from the HIR of a body and inference's [`Tables`] to IR.
//!
//! It decides nothing about types and reports nothing. It spells out coercions, folds literal
//! records and lists, adds temporaries, and builds the steps and scopes that a debugger shows.
//! An expression that has an error becomes a hole of the type `Unknown`, and a statement that has
//! one is left out. Such IR may be read, and must not be run.
//!
//! | Module | Lowers |
//! |---|---|
//! | `expr`, `aggregate`, `defaults`, `nodes` | Expressions and places |
//! | `sequencing` | The expressions that need statements, in their order of evaluation |
//! | `stmt`, `loops`, `phase`, `test` | Statements, loops, phases, and what only a test has |
//! | `monomorphization` | A generic function, to one of its instances |

mod aggregate;
mod defaults;
mod expr;
mod loops;
mod monomorphization;
mod nodes;
mod phase;
mod sequencing;
mod stmt;
mod test;

use std::sync::Arc;

use runs_ir::{self as ir, Role, Site};
use runs_value::{DeclName, Name, Type};
use rustc_hash::FxHashMap;

pub(crate) use self::defaults::default_of;
pub(crate) use self::monomorphization::monomorphize;
use self::nodes::no_op;
use crate::access_path::{Variable, VariableId};
use crate::db::Db;
use crate::hir::{self, ExprId, ItemKind};
use crate::infer::infer_instance;
use crate::items::{Item, NAME_SITE};
use crate::stack::ensure_stack;
use crate::tables::{Effects, ImplicitCopy, NameBinding, Tables};

/// The IR of a body, with a capacity for each `T[]` as for [`infer_instance`].
pub(crate) fn lower_instance<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> &'db Arc<ir::Function> {
    #[salsa::tracked]
    fn lower_body<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<ir::Function> {
        lower_item(db, item, &[])
    }
    #[salsa::tracked]
    fn lower_at_capacities<'db>(
        db: &'db dyn Db,
        item: Item<'db>,
        capacities: Vec<Option<u32>>,
    ) -> Arc<ir::Function> {
        lower_item(db, item, &capacities)
    }
    if capacities.iter().all(Option::is_none) {
        lower_body(db, item)
    } else {
        lower_at_capacities(db, item, capacities.to_vec())
    }
}

/// The function whose tables [`infer_expression`](crate::infer::infer_expression) gave.
pub(crate) fn lower_expression_function(
    name: DeclName,
    tables: &Tables,
    expr: &hir::Expr,
) -> ir::Function {
    lower_function(name, ir::FunctionKind::Expression, tables, |builder| {
        let (value, place) = (builder.expr(expr), builder.local(tables.outputs[0]).into());
        builder.emit(expr.site, None, ir::StmtKind::Assign { place, value });
    })
}

/// The function whose tables [`infer_wrapper`](crate::infer::infer_wrapper) gave.
pub(crate) fn lower_wrapper(name: DeclName, tables: &Tables) -> ir::Function {
    lower_function(name, ir::FunctionKind::Network, tables, |builder| {
        builder.call(NAME_SITE, None, None, &[]);
    })
}

/// One expression with no function around it. Its calls are positions in [`Tables::callees`].
pub(crate) struct LoweredExpr {
    pub(crate) locals: Vec<ir::Local>,
    /// What must run before it.
    pub(crate) prelude: ir::Block,
    pub(crate) value: ir::Expr,
}

pub(crate) fn lower_expr(tables: &Tables, expr: &hir::Expr) -> LoweredExpr {
    let mut builder = FunctionBuilder::new(tables);
    let value = builder.expr(expr);
    LoweredExpr { locals: builder.locals, prelude: builder.block, value }
}

fn lower_item<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> Arc<ir::Function> {
    let (tables, body) = (&infer_instance(db, item, capacities).tables, item.body(db));
    let kind = match item.kind(db) {
        ItemKind::Processor => ir::FunctionKind::Processor,
        ItemKind::Test => ir::FunctionKind::Test,
        _ => ir::FunctionKind::Network,
    };
    Arc::new(lower_function(item.name(db), kind, tables, |builder| {
        if kind == ir::FunctionKind::Test {
            builder.start_test();
        }
        for condition in &body.preconditions {
            let step = builder.step(ir::StepKind::Statement);
            builder.emit_step(condition.site, step, |it| ir::StmtKind::Require(it.expr(condition)));
        }
        builder.statements(&body.statements);
        builder.phases(&body.phases);
    }))
}

fn lower_function(
    name: DeclName,
    kind: ir::FunctionKind,
    tables: &Tables,
    body: impl FnOnce(&mut FunctionBuilder<'_>),
) -> ir::Function {
    let mut builder = FunctionBuilder::new(tables);
    let [inputs, outputs] = [&tables.inputs, &tables.outputs]
        .map(|ports| ports.iter().map(|&port| builder.local(port)).collect());
    builder.effects(&tables.entry);
    body(&mut builder);
    let FunctionBuilder { locals, bindings, block, .. } = builder;
    let callees = tables.callees.iter().cloned().collect();
    ir::Function { name, kind, locals, inputs, outputs, callees, bindings, body: block }
}

struct FunctionBuilder<'t> {
    tables: &'t Tables,
    locals: Vec<ir::Local>,
    local_ids: FxHashMap<VariableId, ir::LocalId>,
    bindings: Vec<ir::Binding>,
    /// The newest name in scope.
    scope: Option<ir::BindingId>,
    /// The statements so far of the innermost block.
    block: ir::Block,
    /// A read of the element of the dispatch around this point.
    element: Option<ir::Expr>,
    /// The indices that have been evaluated already, and must not be again.
    evaluated: FxHashMap<ExprId, ir::Expr>,
    /// The operands of the present `expect`, each with the output that keeps its value.
    shown_operands: &'t [(ExprId, VariableId)],
}

impl<'t> FunctionBuilder<'t> {
    fn new(tables: &'t Tables) -> FunctionBuilder<'t> {
        FunctionBuilder {
            tables,
            locals: Vec::new(),
            local_ids: FxHashMap::default(),
            bindings: Vec::new(),
            scope: None,
            block: Vec::new(),
            element: None,
            evaluated: FxHashMap::default(),
            shown_operands: &[],
        }
    }

    /// The local of a variable, which is declared at its first use.
    fn local(&mut self, variable: VariableId) -> ir::LocalId {
        *self.local_ids.entry(variable).or_insert_with(|| {
            let Variable { name, ty } = self.tables[variable].clone();
            self.locals.push(ir::Local { name, ty });
            ir::LocalId(self.locals.len() as u32 - 1)
        })
    }

    fn temporary(&mut self, ty: Type) -> ir::LocalId {
        self.locals.push(ir::Local { name: Name::default(), ty });
        ir::LocalId(self.locals.len() as u32 - 1)
    }

    /// Evaluates something now, and gives a read of the result.
    fn spill(&mut self, value: ir::Expr) -> ir::Expr {
        let local = self.temporary(value.ty.clone());
        self.spill_into(local, value)
    }

    fn spill_into(&mut self, local: ir::LocalId, value: ir::Expr) -> ir::Expr {
        let site = value.site;
        self.assign(local, value);
        self.read(local, site)
    }

    fn assign(&mut self, local: ir::LocalId, value: ir::Expr) {
        self.emit(value.site, None, ir::StmtKind::Assign { place: local.into(), value });
    }

    fn read(&self, local: ir::LocalId, site: Site) -> ir::Expr {
        let ty = self.locals[local.0 as usize].ty.clone();
        ir::Expr { site, ty, kind: ir::ExprKind::Local(local) }
    }

    /// A point where a debugger can stop, and see the names that are in scope now.
    fn step(&self, kind: ir::StepKind) -> Option<ir::Step> {
        Some(ir::Step { kind, scope: self.scope })
    }

    fn emit(&mut self, site: Site, step: Option<ir::Step>, kind: ir::StmtKind) {
        self.block.push(ir::Stmt { site, step, kind });
    }

    /// Emits the statement that `lower` gives. If its operands emit statements of their own, the
    /// step comes before those.
    fn emit_step(
        &mut self,
        site: Site,
        step: Option<ir::Step>,
        lower: impl FnOnce(&mut Self) -> ir::StmtKind,
    ) {
        let start = self.block.len();
        let kind = lower(self);
        if self.block.len() == start || step.is_none() {
            return self.emit(site, step, kind);
        }
        self.block.insert(start, ir::Stmt { site, step, kind: no_op() });
        self.emit(site, None, kind);
    }

    /// What `lower` gives, after the statements that it emits.
    fn with_prelude<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (ir::Block, T) {
        let outer = std::mem::take(&mut self.block);
        let lowered = ensure_stack(|| lower(self));
        (std::mem::replace(&mut self.block, outer), lowered)
    }

    /// The statements that `lower` emits, as a block of their own. Its names stay in scope.
    fn collect(&mut self, lower: impl FnOnce(&mut Self)) -> ir::Block {
        self.with_prelude(lower).0
    }

    /// The same, for a block whose names go out of scope as it ends.
    fn scoped_block(&mut self, lower: impl FnOnce(&mut Self)) -> ir::Block {
        let scope = self.scope;
        let block = self.collect(lower);
        self.scope = scope;
        block
    }

    fn bind(&mut self, name: Name, role: Role, place: ir::Place) {
        let previous = self.scope.replace(ir::BindingId(self.bindings.len() as u32));
        self.bindings.push(ir::Binding { name, role, place, previous });
    }

    fn bind_all(&mut self, bindings: &[NameBinding]) {
        for NameBinding { name, role, variable } in bindings {
            let place = self.local(*variable).into();
            self.bind(name.clone(), *role, place);
        }
    }

    fn effects(&mut self, effects: &Effects) {
        for copy in &effects.copies {
            let statement = self.copy(copy);
            self.block.push(statement);
        }
        self.bind_all(&effects.bindings);
    }

    fn effects_of(&mut self, site: Site) {
        if let Some(info) = self.tables.statements.get(&site) {
            self.effects(&info.effects);
        }
    }

    fn copy(&mut self, &ImplicitCopy { to, value }: &ImplicitCopy) -> ir::Stmt {
        let kind = ir::StmtKind::Assign { value: self.leaf(value), place: self.local(to).into() };
        ir::Stmt { site: value.site, step: None, kind }
    }
}
