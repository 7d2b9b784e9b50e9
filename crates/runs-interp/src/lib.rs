//! The reference evaluator of RUNS. It works on value trees and on the IR as the analyzer wrote
//! it, so it is the plain statement of what a program means. Native code is held to it.

mod expression;
mod moves;
mod number;
mod shape;
mod stack;
mod statement;

use std::ops::ControlFlow;

use runs_ir::{Entry, Expr, ExprKind, Fault, FaultKind, Machine, Memory, Program, Region, Value};

use crate::moves::MoveCache;
pub use crate::stack::Activation;
use crate::stack::{Run, Stop};

/// Is shown the stack, from the root inwards, just before each step. It may break off the run.
pub type Hook<'a> = &'a mut dyn FnMut(&[Activation]) -> ControlFlow<()>;

/// Calls the program's root, and gives its outputs. Loop rounds and calls count against `budget`.
pub fn call(program: &Program, arguments: Vec<Value>, budget: u64) -> Result<Vec<Value>, Fault> {
    let moves = MoveCache::new(program);
    let outputs = Run::new(program, &moves, budget, None).root(arguments)?;
    Ok(outputs.continue_value().expect("only a hook breaks off a run"))
}

/// The value of an expression, or `None` if it has a local, a call or a capacity in it.
pub fn evaluate_constant(expr: &Expr) -> Option<Result<Value, FaultKind>> {
    let mut is_constant = true;
    expr.walk(&mut |part| {
        is_constant &=
            !matches!(part.kind, ExprKind::Local(_) | ExprKind::Call(_) | ExprKind::Capacity(_));
    });
    is_constant.then(|| {
        let nothing = Program { functions: Vec::new() };
        let value = Run::new(&nothing, &MoveCache::new(&nothing), 0, None).evaluate(expr);
        value.map_err(|stop| match stop {
            Stop::Fault(kind, _) => kind,
            Stop::Hook => unreachable!("there is no hook"),
        })
    })
}

pub struct Interpreter {
    entry: Entry,
    moves: MoveCache,
}

impl Interpreter {
    pub fn new(entry: &Entry) -> Interpreter {
        Interpreter { entry: entry.clone(), moves: MoveCache::new(&entry.program) }
    }

    /// Runs as [`Machine::run`] does, and calls the hook at each step. A run that faults or is
    /// broken off leaves the memory as it was.
    pub fn run_with_hook(
        &mut self,
        memory: &mut Memory,
        hook: Hook,
    ) -> Result<ControlFlow<()>, Fault> {
        self.run_on(memory, Some(hook))
    }

    fn run_on(&self, memory: &mut Memory, hook: Option<Hook>) -> Result<ControlFlow<()>, Fault> {
        let Entry { program, budget, .. } = &self.entry;
        assert!(memory.suits(&self.entry), "the memory is for another entry");
        let root = &program[program.root()].code;
        let arguments = root.inputs.iter().map(|&input| {
            let name = &root.local(input).name;
            let (region, _) = self.entry.home(name, Region::Requires);
            memory.field(region, name).expect("an input's home has it")
        });
        let run = Run::new(program, &self.moves, *budget, hook).root(arguments.collect())?;
        Ok(run.map_continue(|values| {
            for (&output, value) in root.outputs.iter().zip(values) {
                let name = &root.local(output).name;
                let (region, _) = self.entry.home(name, Region::Produces);
                memory.set_field(region, name, &value).expect("an output has the type of its home");
            }
        }))
    }
}

impl Machine for Interpreter {
    fn run(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        self.run_on(memory, None).map(|_| ())
    }
}
