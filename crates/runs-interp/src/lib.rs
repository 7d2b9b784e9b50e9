//! The reference evaluator of RUNS. It works on value trees and on the IR as the analyzer wrote
//! it, so it is the plain statement of what a program means. Native code is held to it.

mod effort;
mod expression;
mod moves;
mod number;
mod observer;
mod shape;
mod stack;
mod statement;

use std::ops::ControlFlow;

use runs_ir::{
    Entry, Expr, ExprKind, Fault, FaultKind, FunctionId, Machine, Memory, Program, Region, Value,
};

pub use crate::effort::Effort;
pub use crate::observer::{Observer, Write};
pub use crate::stack::Activation;
use crate::stack::{Prepared, Run, Stop};

/// What [`call`] allows for each round of its budget.
const STEPS_PER_ROUND: u64 = 64;

/// Calls the program's root, and gives its outputs. This is for an answer that someone is waiting
/// for, so `budget` also limits the work that a tick would have for free.
pub fn call(program: &Program, arguments: Vec<Value>, budget: u64) -> Result<Vec<Value>, Fault> {
    let effort = Effort::of(budget.saturating_mul(STEPS_PER_ROUND));
    call_with(program, &Prepared::new(program), arguments, budget, &effort)
}

/// The one output of a root that has no inputs. It also ends in a `budget` fault when the `effort`
/// is used up, which pays for the parts of that output too.
pub fn call_constant(program: &Program, budget: u64, effort: &Effort) -> Result<Value, FaultKind> {
    let outputs = call_with(program, &Prepared::for_constant(program), Vec::new(), budget, effort);
    let value = outputs.map_err(|fault| fault.kind)?.remove(0);
    effort.spend_on_parts(&value).map(|()| value)
}

/// As [`call_constant`], or `None` if the expression has a local, a call or a capacity in it.
pub fn evaluate_constant(expr: &Expr, effort: &Effort) -> Option<Result<Value, FaultKind>> {
    let mut is_constant = true;
    expr.walk(&mut |part| {
        is_constant &=
            !matches!(part.kind, ExprKind::Local(_) | ExprKind::Call(_) | ExprKind::Capacity(_));
    });
    is_constant.then(|| {
        let nothing = Program { functions: Vec::new() };
        let value = Run::new(&nothing, &Prepared::new(&nothing), 0, effort, None).evaluate(expr);
        let value = value.map_err(|stop| match stop {
            Stop::Fault(kind, _) => kind,
            Stop::Hook => unreachable!("there is no hook"),
        })?;
        effort.spend_on_parts(&value).map(|()| value)
    })
}

pub struct Interpreter {
    entry: Entry,
    prepared: Prepared,
}

impl Interpreter {
    pub fn new(entry: &Entry) -> Interpreter {
        Interpreter { entry: entry.clone(), prepared: Prepared::new(&entry.program) }
    }

    /// Runs only to be watched: the result is not kept.
    pub fn observe(
        &self,
        memory: &Memory,
        observer: &mut dyn Observer,
    ) -> Result<ControlFlow<()>, Fault> {
        Ok(self.outputs(memory, Some(observer))?.map_continue(drop))
    }

    /// Calls the root and gives its outputs, for code that is called again and again.
    pub fn call(&self, arguments: Vec<Value>) -> Result<Vec<Value>, Fault> {
        call_with(
            &self.entry.program,
            &self.prepared,
            arguments,
            self.entry.budget,
            &Effort::unlimited(),
        )
    }

    /// What an expression of a function comes to with these locals, unless it faults.
    pub fn evaluate(
        &self,
        function: FunctionId,
        locals: Vec<Option<Value>>,
        expr: &Expr,
    ) -> Option<Value> {
        let effort = Effort::unlimited();
        let mut run =
            Run::new(&self.entry.program, &self.prepared, self.entry.budget, &effort, None);
        run.push(function, locals);
        run.evaluate(expr).ok()
    }

    fn outputs(
        &self,
        memory: &Memory,
        observer: Option<&mut dyn Observer>,
    ) -> Result<ControlFlow<(), Vec<Value>>, Fault> {
        let Entry { program, budget, .. } = &self.entry;
        assert!(memory.suits(&self.entry), "the memory is for another entry");
        let root = &program[program.root()].code;
        let arguments = root.inputs.iter().map(|&input| {
            let name = &root.local(input).name;
            let (region, _) = self.entry.home(name, Region::Requires);
            memory.field(region, name).expect("an input's home has it")
        });
        Run::new(program, &self.prepared, *budget, &Effort::unlimited(), observer)
            .root(arguments.collect())
    }

    fn store(&self, outputs: Vec<Value>, memory: &mut Memory) {
        let root = &self.entry.program[self.entry.program.root()].code;
        for (&output, value) in root.outputs.iter().zip(outputs) {
            let name = &root.local(output).name;
            let (region, _) = self.entry.home(name, Region::Produces);
            memory.set_field(region, name, &value).expect("an output has the type of its home");
        }
    }
}

impl Machine for Interpreter {
    fn run(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        let outputs = self.outputs(memory, None)?.continue_value();
        self.store(outputs.expect("only a hook breaks off a run"), memory);
        Ok(())
    }
}

fn call_with(
    program: &Program,
    prepared: &Prepared,
    arguments: Vec<Value>,
    budget: u64,
    effort: &Effort,
) -> Result<Vec<Value>, Fault> {
    let outputs = Run::new(program, prepared, budget, effort, None).root(arguments)?;
    Ok(outputs.continue_value().expect("only a hook breaks off a run"))
}
