//! Lowers an IR function to MIR routines. This file has the builder that the submodules share.
//!
//! Lowering does scalar replacement of aggregates (`place`, `tagged_union`), expands operations on
//! whole aggregates (`aggregate`), makes checks and metering explicit, and outlines each dispatch
//! (`outline`).

mod aggregate;
mod dependence;
mod dispatch;
mod expression;
mod loops;
mod outline;
mod place;
mod statement;
mod tagged_union;

use runs_ir::budget::Charges;
use runs_ir::{BinaryOp, CompareOp, Function, LocalId, Site};
use runs_value::{Bits, Repr, Type, Value};
use rustc_hash::FxHashMap;

use self::loops::SourceLoop;
use self::place::Place;
use crate::mir::{
    Callee, Charge, Check, FaultOrigin, Instr, Label, Op, Routine, RoutineKind, Signature, Size,
    Var,
};
use crate::type_info::TypeInfo;

/// Counters wrap, since they cannot overflow and a check would cost time.
const COUNTER: Type = Type::number(Repr::Bits(Bits::unsigned(64)));

/// The function's own routine is last. The function must have been verified.
pub(crate) fn lower(
    code: &Function,
    callees: &[Signature],
    charges: &Charges,
    type_info: &TypeInfo,
) -> Vec<Routine> {
    let function =
        FunctionContext { code, callees, charges, use_counts: outline::use_counts(code) };
    let mut output = Output::default();
    let mut lowerer = Lowerer::new(&function, type_info, &mut output);
    lowerer.locals = code.locals.iter().map(|local| Some(lowerer.declare(&local.ty))).collect();
    lowerer.function_body(&code.body);
    let [inputs, outputs] = [&code.inputs, &code.outputs]
        .map(|ports| ports.iter().flat_map(|&port| lowerer.leaves(&lowerer.local(port))).collect());
    lowerer.finish(RoutineKind::Function, inputs, outputs);
    output.routines
}

/// What all the routines of one function are lowered from.
struct FunctionContext<'a> {
    code: &'a Function,
    callees: &'a [Signature],
    charges: &'a Charges,
    /// How often each local is used.
    use_counts: Vec<usize>,
}

#[derive(Default)]
struct Output {
    routines: Vec<Routine>,
    helpers: FxHashMap<(Helper, Vec<Type>, Type), usize>,
}

/// What a helper routine does to a large record or tagged union.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Helper {
    Equal,
    Convert,
    Merge,
}

/// Builds one routine.
struct Lowerer<'a> {
    function: &'a FunctionContext<'a>,
    type_info: &'a TypeInfo,
    output: &'a mut Output,
    variables: Vec<Type>,
    /// `None` for a local that this routine does not use.
    locals: Vec<Option<Place>>,
    code: Vec<Instr>,
    labels: usize,
    /// The loops of the source that are around the code being lowered, outermost first.
    loops: Vec<SourceLoop>,
    /// Where `return` goes.
    function_end: Option<Label>,
    /// In a test, the budget that it began with.
    whole_budget: Option<Var>,
    /// The element being dispatched.
    slot: Option<Var>,
    /// Whether that element is to be removed.
    removal: Option<Place>,
}

impl<'a> Lowerer<'a> {
    fn new(
        function: &'a FunctionContext<'a>,
        type_info: &'a TypeInfo,
        output: &'a mut Output,
    ) -> Self {
        Lowerer {
            function,
            type_info,
            output,
            variables: Vec::new(),
            locals: Vec::new(),
            code: Vec::new(),
            labels: 0,
            loops: Vec::new(),
            function_end: None,
            whole_budget: None,
            slot: None,
            removal: None,
        }
    }

    /// Returns the routine's position.
    fn finish(self, kind: RoutineKind, inputs: Vec<Var>, outputs: Vec<Var>) -> usize {
        let Lowerer { variables, code: body, output, .. } = self;
        let size = Size::of(&body);
        output.routines.push(Routine { kind, variables, inputs, outputs, body, size });
        output.routines.len() - 1
    }

    fn local(&self, id: LocalId) -> Place {
        self.locals[id.0 as usize].clone().expect("the routine uses it")
    }

    fn variable(&mut self, ty: &Type) -> Var {
        self.variables.push(ty.clone());
        Var(self.variables.len() - 1)
    }

    fn origin(&self, site: Site) -> FaultOrigin {
        FaultOrigin { site, slot: self.slot }
    }

    fn scalar(&mut self, ty: &Type, value: Value) -> Var {
        let to = self.variable(ty);
        self.code.push(Instr::Constant { to, value });
        to
    }

    fn counter(&mut self, count: usize) -> Var {
        self.scalar(&COUNTER, Value::Int(count as i64))
    }

    fn compute(&mut self, ty: &Type, op: Op, operands: &[Var], site: Site) -> Var {
        let (to, origin) = (self.variable(ty), self.origin(site));
        self.code.push(Instr::Compute { to, op, operands: operands.into(), origin });
        to
    }

    /// An operation that cannot fault.
    fn pure(&mut self, ty: &Type, op: Op, operands: &[Var]) -> Var {
        self.compute(ty, op, operands, Site(0))
    }

    fn add(&mut self, a: Var, b: Var) -> Var {
        self.pure(&COUNTER, Op::Binary(BinaryOp::Add), &[a, b])
    }

    fn increment(&mut self, counter: Var) {
        let ty = self.variables[counter.0].clone();
        let from = self.pure(&ty, Op::Increment, &[counter]).into();
        self.code.push(Instr::Read { to: counter, from });
    }

    fn check(&mut self, check: Check, operands: &[Var], site: Site) {
        let origin = self.origin(site);
        self.code.push(Instr::Check { check, operands: operands.into(), origin });
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Instr> {
        let outer = std::mem::take(&mut self.code);
        write(self);
        std::mem::replace(&mut self.code, outer)
    }

    /// A block that the code can break out of, with the label that it is given.
    fn labeled_block(&mut self, write: impl FnOnce(&mut Self, Label)) {
        let end = self.label();
        let code = self.nested(|this| write(this, end));
        self.code.push(Instr::Block(end, code.into()));
    }

    /// If the condition has that value, runs some code and breaks to `end`.
    fn branch(&mut self, condition: Var, is: bool, end: Label, write: impl FnOnce(&mut Self)) {
        let mut code = self.nested(write);
        code.push(Instr::Break(end));
        self.code.push(Instr::If(condition, is, code.into()));
    }

    fn break_if(&mut self, condition: Var, is: bool, end: Label) {
        self.branch(condition, is, end, |_| {});
    }

    fn break_unless(&mut self, a: Var, op: CompareOp, b: Var, end: Label) {
        let holds = self.pure(&Type::Bool, Op::Compare(op), &[a, b]);
        self.break_if(holds, false, end);
    }

    /// Runs some code only if the condition has that value.
    fn conditional(&mut self, condition: Var, is: bool, write: impl FnOnce(&mut Self)) {
        self.labeled_block(|this, end| {
            this.break_if(condition, !is, end);
            write(this);
        });
    }

    fn call(
        &mut self,
        callee: Callee,
        arguments: &[Place],
        outputs: &[Type],
        site: Site,
    ) -> Vec<Place> {
        if matches!(callee, Callee::Function(it) if self.function.charges.is_charged(it, site)) {
            let one = self.counter(1);
            self.check(Check::Budget(Charge::Upfront { free: 0 }), &[one], site);
        }
        let inputs = arguments.iter().flat_map(|argument| self.copied_leaves(argument)).collect();
        let results: Vec<Place> = outputs.iter().map(|ty| self.declare(ty)).collect();
        let outputs = results.iter().flat_map(|result| self.leaves(result)).collect();
        let origin = self.origin(site);
        self.code.push(Instr::Call { callee, inputs, outputs, origin });
        results
    }

    /// Calls the helper for these types, which `write` defines if it is new.
    fn call_helper(
        &mut self,
        helper: Helper,
        arguments: &[Place],
        result: &Type,
        site: Site,
        write: impl FnOnce(&mut Lowerer, &[Place]) -> Place,
    ) -> Place {
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let key = (helper, types, result.clone());
        if !self.output.helpers.contains_key(&key) {
            let mut lowerer = Lowerer::new(self.function, self.type_info, self.output);
            let inputs: Vec<Place> = key.1.iter().map(|ty| lowerer.declare(ty)).collect();
            let result = write(&mut lowerer, &inputs);
            let outputs = lowerer.copied_leaves(&result);
            let inputs = inputs.iter().flat_map(|input| lowerer.leaves(input)).collect();
            let routine = lowerer.finish(RoutineKind::Helper, inputs, outputs);
            self.output.helpers.insert(key.clone(), routine);
        }
        let callee = Callee::Sibling(self.output.helpers[&key]);
        self.call(callee, arguments, std::slice::from_ref(result), site).remove(0)
    }
}
