//! Breakpoint conditions: the names that are in scope at a step, and a condition compiled once
//! against them.

use std::sync::Arc;

use runs_analysis::{CompileError, ItemKind, compile_expression, lookup};
use runs_interp::{Activation, Interpreter};
use runs_ir::{Binding, BindingId, EntryPoint, ExprKind, Function, FunctionId, LocalId, Stmt};
use runs_value::{Field, Type, Value};
use rustc_hash::FxHashSet;

use crate::evaluate::{BUDGET, format_error};
use crate::sources::Sources;
use crate::step_table::DebugCode;

/// What `slot` is in a condition that is reached outside any dispatch.
pub(crate) const NO_SLOT: i64 = -1;

/// Where a name gets its value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Operand {
    Own(Binding),
    Tick,
    /// The slot of the nearest enclosing dispatch.
    Slot,
    /// An input or output of the tick.
    Root(LocalId),
}

pub(crate) struct Condition {
    /// Its root takes the operands, in order.
    pub(crate) entry: EntryPoint,
    pub(crate) operands: Vec<(Field, Operand)>,
    interpreter: Interpreter,
}

/// The names in scope at a step, without those that are shadowed.
pub(crate) fn operands(
    sources: &Sources,
    code: &DebugCode,
    function: FunctionId,
    scope: Option<BindingId>,
) -> Vec<(Field, Operand)> {
    let (body, root, db) = (&code.function(function).code, code.root(), sources.db());
    let package = sources.package_of(body);
    let bound = body.scope(scope).map(|it| {
        (Field::new(it.name.clone(), body.type_at(&it.place).clone()), Operand::Own(it.clone()))
    });
    let counters = [("tick", Operand::Tick), ("slot", Operand::Slot)]
        .map(|(name, operand)| (Field::new(name.into(), Type::INT), operand));
    // The tick's names are added for convenience, so they must not shadow a constant.
    let tick_ports = root.outputs.iter().chain(&root.inputs).filter_map(|&id| {
        let local = root.local(id);
        let is_constant =
            lookup(db, package, &local.name).is_some_and(|it| it.kind(db) == ItemKind::Const);
        (!is_constant)
            .then(|| (Field::new(local.name.clone(), local.ty.clone()), Operand::Root(id)))
    });
    let mut seen = FxHashSet::default();
    bound.chain(counters).chain(tick_ports).filter(|(it, _)| seen.insert(it.name.clone())).collect()
}

impl Condition {
    pub(crate) fn compile(
        sources: &Sources,
        code: &DebugCode,
        (function, scope): (FunctionId, Option<BindingId>),
        text: &str,
    ) -> Result<Condition, String> {
        let all = operands(sources, code, function, scope);
        let fields: Vec<_> = all.iter().map(|(field, _)| field.clone()).collect();
        let package = sources.package_of(&code.function(function).code);
        let compiled = compile_expression(sources.db(), package, &fields, text, BUDGET);
        let mut entry = compiled.map_err(|error| match &error {
            CompileError::Source(errors) if !errors.is_empty() => format_error(&errors[0], text),
            _ => error.to_string(),
        })?;

        let root = Arc::make_mut(&mut entry.program).functions.last_mut();
        let root = Arc::make_mut(&mut root.expect("a program has a root").code);
        let ty = &root.local(root.outputs[0]).ty;
        if *ty != Type::Bool {
            return Err(format!("it must be a `bool`, but it is of the type `{ty}`"));
        }
        let read = locals_read(root);
        let used = root.inputs.iter().zip(all).filter(|(input, _)| read.contains(input));
        let operands;
        (root.inputs, operands) = used.map(|(input, operand)| (*input, operand)).unzip();
        Ok(Condition { interpreter: Interpreter::new(&entry), entry, operands })
    }

    /// An output that has not been written counts as its default. The error is a fault's message.
    pub(crate) fn holds(&self, stack: &[Activation], tick: u64) -> Result<bool, String> {
        let value = |(field, operand): &(Field, Operand)| {
            let slot = || stack.iter().rev().find_map(|call| call.slot).map_or(NO_SLOT, i64::from);
            let value = match operand {
                Operand::Own(binding) => stack[stack.len() - 1].read(&binding.place).cloned(),
                Operand::Tick => Some(Value::Int(tick as i64)),
                Operand::Slot => Some(Value::Int(slot())),
                Operand::Root(id) => stack[0].local(*id).cloned(),
            };
            value.unwrap_or_else(|| field.ty.default_value())
        };
        let outputs = self.interpreter.call(self.operands.iter().map(value).collect());
        Ok(outputs.map_err(|fault| fault.message(&self.entry.program))?[0] == Value::Bool(true))
    }
}

fn locals_read(function: &Function) -> FxHashSet<LocalId> {
    let mut read = FxHashSet::default();
    for expr in function.body.iter().flat_map(Stmt::exprs) {
        expr.walk(&mut |part| {
            if let ExprKind::Local(id) = part.kind {
                read.insert(id);
            }
        });
    }
    read
}
