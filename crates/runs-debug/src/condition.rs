//! Breakpoint conditions: the names that are in scope at a step, and a condition compiled once
//! against them.

use std::sync::Arc;

use runs_analysis::{ItemKind, lookup};
use runs_interp::{Activation, Interpreter};
use runs_ir::{Binding, BindingId, EntryPoint, ExprKind, Function, FunctionId, LocalId};
use runs_value::{Field, Type, Value};
use rustc_hash::FxHashSet;

use crate::expression::{ExpressionCompiler, MemberField, result_type};
use crate::sources::Sources;
use crate::step_table::DebugCode;
use crate::stop::{read_binding, type_of_binding};

/// What `slot` is in a condition that is reached outside any dispatch.
pub(crate) const NO_SLOT: i64 = -1;

/// How many enums one condition may read the fields of without testing their members.
const MAX_MEMBER_TESTS: usize = 3;

/// Where a name gets its value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Operand {
    Own(Binding),
    Tick,
    /// The slot of the nearest enclosing dispatch.
    Slot,
    /// An input or output of the tick, as a local of the root. While a test is in its tick, it is
    /// the port of that function instead.
    Root(LocalId, Option<(FunctionId, LocalId)>),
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
        (Field::new(it.name.clone(), type_of_binding(body, it)), Operand::Own(it.clone()))
    });
    let counters = [("tick", Operand::Tick), ("slot", Operand::Slot)]
        .map(|(name, operand)| (Field::new(name.into(), Type::INT), operand));
    // The tick's names are added for convenience, so they must not shadow a constant.
    let tick_ports = code.tick_names().filter_map(|(id, _)| {
        let local = root.local(id);
        let is_constant =
            lookup(db, package, &local.name).is_some_and(|it| it.kind(db) == ItemKind::Const);
        (!is_constant).then(|| {
            (
                Field::new(local.name.clone(), local.ty.clone()),
                Operand::Root(id, code.port_in_tick(id)),
            )
        })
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
        let compiler = ExpressionCompiler { db: sources.db(), package, variables: fields };
        let narrowed = with_member_tests(&compiler, &[], text)?;
        let mut entry = compiler.compile(&narrowed).map_err(|error| error.message)?;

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
                Operand::Own(binding) => read_binding(&stack[stack.len() - 1], binding),
                Operand::Tick => Some(Value::Int(tick as i64)),
                Operand::Slot => Some(Value::Int(slot())),
                Operand::Root(id, in_tick) => {
                    let in_tick = in_tick.and_then(|(tick, port)| {
                        Some(stack.iter().find(|call| call.function == tick)?.local(port))
                    });
                    in_tick.unwrap_or_else(|| stack[0].local(*id)).cloned()
                }
            };
            value.unwrap_or_else(|| field.ty.default_value())
        };
        let outputs = self.interpreter.call(self.operands.iter().map(value).collect());
        Ok(outputs.map_err(|fault| fault.message(&self.entry.program))?[0] == Value::Bool(true))
    }
}

/// Source must test an enum's member before it reads that member's field. A condition need not: this
/// puts the tests in front, so that it is false while the enum holds a member with no such field.
fn with_member_tests(
    compiler: &ExpressionCompiler,
    tests: &[String],
    condition: &str,
) -> Result<String, String> {
    let all = tests.join(" and ");
    let text = if tests.is_empty() { condition.into() } else { format!("{all} and ({condition})") };
    let Err(error) = compiler.compile(&text) else { return Ok(text) };
    let Some(MemberField { whole, field, .. }) =
        error.member_field(&text).filter(|_| tests.len() < MAX_MEMBER_TESTS)
    else {
        return Err(error.message);
    };
    let whole = &text[whole];
    let probe =
        if tests.is_empty() { whole.into() } else { format!("if {all} then {whole} else none") };
    let ty = compiler.compile(&probe).ok().map(|entry| result_type(&entry).clone());
    let members = ty.iter().filter_map(|ty| ty.without_optional().as_enum()).flat_map(|union| {
        let members = union.members.iter().enumerate();
        members.filter(|&(position, _)| union.fields(position).field(&field).is_some())
    });
    let choices = members.map(|(_, member)| format!("{whole} is \"{member}\""));
    let (mut sound, mut message) = (Vec::new(), error.message);
    for test in choices.filter(|test| !tests.contains(test)) {
        match with_member_tests(compiler, &[tests, &[test]].concat(), condition) {
            Ok(text) => sound.push(text),
            Err(later) => message = later,
        }
    }
    if sound.is_empty() { Err(message) } else { Ok(sound.join(" or ")) }
}

fn locals_read(function: &Function) -> FxHashSet<LocalId> {
    let mut read = FxHashSet::default();
    for outer in &function.body {
        outer.walk(&mut |statement| {
            for expr in statement.exprs() {
                expr.walk(&mut |part| {
                    if let ExprKind::Local(id) = part.kind {
                        read.insert(id);
                    }
                });
            }
        });
    }
    read
}
