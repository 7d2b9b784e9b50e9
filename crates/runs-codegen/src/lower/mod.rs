//! Turns a function into routines, and has the means to write their instructions.

mod dispatch;
mod expression;
mod independence;
mod loops;
mod outline;
mod reshape;
mod spot;
mod statement;

use runs_ir::budget::Charges;
use runs_ir::{BinaryOp, Bits, CompareOp, Function, LocalId, Repr, Site, Type, Value};
use rustc_hash::FxHashMap;

use self::spot::Spot;
use crate::inline::weight;
use crate::mir::{Callee, Check, Instr, Kind, Label, Op, Origin, Payment, Routine, Var};
use crate::shapes::Shapes;

/// Counters wrap, since they cannot overflow and a check would cost time.
const COUNTER: Type = Type::number(Repr::Bits(Bits::unsigned(64)));

/// The function's own routine is last. `results` has the types of each callee's outputs.
pub(crate) fn lower(
    code: &Function,
    results: &[Vec<Type>],
    charges: &Charges,
    shapes: &Shapes,
) -> Vec<Routine> {
    let function = Subject { code, results, charges, mentions: outline::mentions(code) };
    let mut output = Output::default();
    let mut lowerer = Lowerer::new(&function, shapes, &mut output);
    lowerer.locals = code.locals.iter().map(|local| Some(lowerer.declare(&local.ty))).collect();
    lowerer.block(&code.body);
    let [inputs, outputs] = [&code.inputs, &code.outputs]
        .map(|ports| ports.iter().flat_map(|&port| lowerer.leaves(&lowerer.local(port))).collect());
    lowerer.finish(Kind::Function, inputs, outputs);
    output.routines
}

struct Subject<'a> {
    code: &'a Function,
    results: &'a [Vec<Type>],
    charges: &'a Charges,
    mentions: Vec<usize>,
}

#[derive(Default)]
struct Output {
    routines: Vec<Routine>,
    helpers: FxHashMap<(Helper, Vec<Type>, Type), usize>,
}

/// What a routine does that walks one heavy record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Helper {
    Equal,
    Convert,
    Merge,
}

/// Writes one routine.
struct Lowerer<'a> {
    function: &'a Subject<'a>,
    shapes: &'a Shapes,
    output: &'a mut Output,
    variables: Vec<Type>,
    /// `None` for one that this routine does not mention.
    locals: Vec<Option<Spot>>,
    code: Vec<Instr>,
    labels: usize,
    /// Where `break` goes.
    loop_exit: Option<Label>,
    /// The element being dispatched.
    slot: Option<Var>,
    /// Whether that element is to be removed.
    removal: Option<Spot>,
}

impl<'a> Lowerer<'a> {
    fn new(function: &'a Subject<'a>, shapes: &'a Shapes, output: &'a mut Output) -> Self {
        Lowerer {
            function,
            shapes,
            output,
            variables: Vec::new(),
            locals: Vec::new(),
            code: Vec::new(),
            labels: 0,
            loop_exit: None,
            slot: None,
            removal: None,
        }
    }

    /// Gives the routine's position.
    fn finish(self, kind: Kind, inputs: Vec<Var>, outputs: Vec<Var>) -> usize {
        let Lowerer { variables, code: body, output, .. } = self;
        let (mut size, mut loops, mut callees) = (0, 0, Vec::new());
        for instr in &body {
            instr.walk(&mut |inner| {
                size += weight(inner);
                loops += usize::from(matches!(inner, Instr::Loop(..)));
                if let Instr::Call { callee, .. } = inner {
                    callees.push(*callee);
                }
            });
        }
        output.routines.push(Routine {
            kind,
            variables,
            inputs,
            outputs,
            body,
            size,
            loops,
            callees,
        });
        output.routines.len() - 1
    }

    fn local(&self, id: LocalId) -> Spot {
        self.locals[id.0 as usize].clone().expect("it is mentioned")
    }

    fn variable(&mut self, ty: &Type) -> Var {
        self.variables.push(ty.clone());
        Var(self.variables.len() - 1)
    }

    fn origin(&self, site: Site) -> Origin {
        Origin { site, slot: self.slot }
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
        let from = self.pure(&COUNTER, Op::Increment, &[counter]).into();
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

    /// Code that can be left early, through the label that it is given.
    fn scope(&mut self, write: impl FnOnce(&mut Self, Label)) {
        let end = self.label();
        let code = self.nested(|this| write(this, end));
        self.code.push(Instr::Block(end, code.into()));
    }

    /// If the condition has that value, runs some code and leaves a scope.
    fn branch(&mut self, condition: Var, is: bool, end: Label, write: impl FnOnce(&mut Self)) {
        let mut code = self.nested(write);
        code.push(Instr::Leave(end));
        self.code.push(Instr::When(condition, is, code.into()));
    }

    fn leave_if(&mut self, condition: Var, is: bool, end: Label) {
        self.branch(condition, is, end, |_| {});
    }

    fn leave_unless(&mut self, a: Var, op: CompareOp, b: Var, end: Label) {
        let holds = self.pure(&Type::Bool, Op::Compare(op), &[a, b]);
        self.leave_if(holds, false, end);
    }

    /// Runs some code only if the condition has that value.
    fn only_if(&mut self, condition: Var, is: bool, write: impl FnOnce(&mut Self)) {
        self.scope(|this, end| {
            this.leave_if(condition, !is, end);
            write(this);
        });
    }

    fn call(
        &mut self,
        callee: Callee,
        arguments: &[Spot],
        outputs: &[Type],
        site: Site,
    ) -> Vec<Spot> {
        if matches!(callee, Callee::Function(it) if self.function.charges.is_charged(it)) {
            let one = self.counter(1);
            self.check(Check::Budget(Payment::Whole { free: 0 }), &[one], site);
        }
        let inputs = arguments.iter().flat_map(|argument| self.copied_leaves(argument)).collect();
        let results: Vec<Spot> = outputs.iter().map(|ty| self.declare(ty)).collect();
        let outputs = results.iter().flat_map(|result| self.leaves(result)).collect();
        let origin = self.origin(site);
        self.code.push(Instr::Call { callee, inputs, outputs, origin });
        results
    }

    /// Calls the helper for these types, which `write` defines if it is new.
    fn call_helper(
        &mut self,
        helper: Helper,
        arguments: &[Spot],
        result: &Type,
        site: Site,
        write: impl FnOnce(&mut Lowerer, &[Spot]) -> Spot,
    ) -> Spot {
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let key = (helper, types, result.clone());
        if !self.output.helpers.contains_key(&key) {
            let mut lowerer = Lowerer::new(self.function, self.shapes, self.output);
            let inputs: Vec<Spot> = key.1.iter().map(|ty| lowerer.declare(ty)).collect();
            let result = write(&mut lowerer, &inputs);
            let outputs = lowerer.copied_leaves(&result);
            let inputs = inputs.iter().flat_map(|input| lowerer.leaves(input)).collect();
            let routine = lowerer.finish(Kind::Helper, inputs, outputs);
            self.output.helpers.insert(key.clone(), routine);
        }
        let callee = Callee::Sibling(self.output.helpers[&key]);
        self.call(callee, arguments, std::slice::from_ref(result), site).remove(0)
    }
}
