//! Lowering: from the HIR of a body and inference's [`Tables`] to IR.
//!
//! It decides nothing about types and reports nothing. It spells out coercions, folds literal
//! records and lists, adds temporaries, and builds the steps and scopes that a debugger shows.
//! An expression that has an error becomes a hole of the type `Unknown`, and a statement that has
//! one is left out. Such IR may be read, and must not be run.

mod defaults;
mod expr;
mod phase;
mod stmt;

use std::sync::Arc;

use runs_ir::{self as ir, Role, Site};
use runs_value::{DeclName, Name, Type};
use rustc_hash::FxHashMap;

pub(crate) use self::defaults::default_of;
use crate::access_path::{Variable, VariableId};
use crate::db::Db;
use crate::hir::{self, ItemKind};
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
pub(crate) fn lower_expr(tables: &Tables, expr: &hir::Expr) -> ir::Expr {
    FunctionBuilder::new(tables).expr(expr)
}

fn lower_item<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> Arc<ir::Function> {
    let (tables, body) = (&infer_instance(db, item, capacities).tables, item.body(db));
    let kind = match item.kind(db) {
        ItemKind::Processor => ir::FunctionKind::Processor,
        _ => ir::FunctionKind::Network,
    };
    Arc::new(lower_function(item.name(db), kind, tables, |builder| {
        for condition in &body.preconditions {
            let (step, condition) =
                (builder.step(ir::StepKind::Statement), builder.expr(condition));
            builder.emit(condition.site, step, ir::StmtKind::Require(condition));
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
}

impl<'t> FunctionBuilder<'t> {
    fn new(tables: &'t Tables) -> FunctionBuilder<'t> {
        let (locals, local_ids, bindings, block) = Default::default();
        FunctionBuilder { tables, locals, local_ids, bindings, scope: None, block, element: None }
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
        let (site, ty) = (value.site, value.ty.clone());
        self.emit(site, None, ir::StmtKind::Assign { place: local.into(), value });
        ir::Expr { site, ty, kind: ir::ExprKind::Local(local) }
    }

    /// A point where a debugger can stop, and see the names that are in scope now.
    fn step(&self, kind: ir::StepKind) -> Option<ir::Step> {
        Some(ir::Step { kind, scope: self.scope })
    }

    fn emit(&mut self, site: Site, step: Option<ir::Step>, kind: ir::StmtKind) {
        self.block.push(ir::Stmt { site, step, kind });
    }

    /// The statements that `lower` emits, as a block of their own. Its names stay in scope.
    fn collect(&mut self, lower: impl FnOnce(&mut Self)) -> ir::Block {
        let outer = std::mem::take(&mut self.block);
        ensure_stack(|| lower(self));
        std::mem::replace(&mut self.block, outer)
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
