//! The reference evaluator of RUNS: a tree-walking interpreter over the IR, on value trees. It is
//! the plain statement of what a program means, and native code is tested against it.
//!
//! | Module | Has |
//! |---|---|
//! | `statement`, `expression` | The evaluation of each kind of node |
//! | `number`, `aggregate` | Operations on values |
//! | `stack` | The call stack and the budget |
//! | `observer` | The hooks for a debugger |
//! | `fuel` | A limit on total work, for constants and other answers that someone waits for |
//! | `moves` | Liveness, so that a last use moves a value and a write need not copy it |

mod aggregate;
mod expression;
mod fuel;
mod moves;
mod number;
mod observer;
mod stack;
mod statement;

use std::ops::ControlFlow;

use runs_ir::{Block, EntryPoint, Expr, ExprKind, Fault, FaultKind, FunctionId, Machine, Program};
use runs_value::{Memory, Region, Value};

pub use crate::fuel::Fuel;
pub use crate::observer::{Observer, Write};
pub use crate::stack::Activation;
use crate::stack::{Evaluator, ProgramInfo, Stop};

/// The fuel that [`call`] allows for each unit of its budget.
const FUEL_PER_ITERATION: u64 = 64;

/// Calls the program's root, and returns its outputs. This is for an answer that someone is waiting
/// for, so `budget` also sets a limit on fuel.
pub fn call(program: &Program, arguments: Vec<Value>, budget: u64) -> Result<Vec<Value>, Fault> {
    let fuel = Fuel::new(budget.saturating_mul(FUEL_PER_ITERATION));
    call_with(program, &ProgramInfo::new(program), arguments, budget, &fuel)
}

/// The one output of a root that has no inputs. It also ends in a `budget` fault when the `fuel`
/// runs out, and the parts of that output cost fuel too.
pub fn call_constant(program: &Program, budget: u64, fuel: &Fuel) -> Result<Value, FaultKind> {
    let outputs = call_with(program, &ProgramInfo::for_constant(program), Vec::new(), budget, fuel);
    let value = outputs.map_err(|fault| fault.kind)?.remove(0);
    fuel.spend_on_parts(&value).map(|()| value)
}

/// As [`call_constant`], or `None` if the expression has a local, a call or a capacity in it.
pub fn evaluate_constant(expr: &Expr, fuel: &Fuel) -> Option<Result<Value, FaultKind>> {
    let mut is_constant = true;
    expr.walk(&mut |part| {
        is_constant &=
            !matches!(part.kind, ExprKind::Local(_) | ExprKind::Call(_) | ExprKind::Capacity(_));
    });
    is_constant.then(|| {
        let nothing = Program { functions: Vec::new() };
        let value =
            Evaluator::new(&nothing, &ProgramInfo::new(&nothing), 0, fuel, None).evaluate(expr);
        let value = value.map_err(|stop| match stop {
            Stop::Fault(kind, _) => kind,
            Stop::Interrupted => unreachable!("there is no observer"),
        })?;
        fuel.spend_on_parts(&value).map(|()| value)
    })
}

pub struct Interpreter {
    entry: EntryPoint,
    info: ProgramInfo,
}

impl Interpreter {
    pub fn new(entry: &EntryPoint) -> Interpreter {
        Interpreter { entry: entry.clone(), info: ProgramInfo::new(&entry.program) }
    }

    /// Runs for the observer alone. The memory is not changed.
    pub fn observe(
        &self,
        memory: &Memory,
        observer: &mut dyn Observer,
    ) -> Result<ControlFlow<()>, Fault> {
        Ok(self.outputs(memory, Some(observer))?.map_continue(drop))
    }

    /// Calls the root and returns its outputs, for code that is called again and again.
    pub fn call(&self, arguments: Vec<Value>) -> Result<Vec<Value>, Fault> {
        call_with(&self.entry.program, &self.info, arguments, self.entry.budget, &Fuel::unlimited())
    }

    /// The value of an expression of a function with these locals, or `None` if it faults.
    pub fn evaluate(
        &self,
        function: FunctionId,
        locals: Vec<Option<Value>>,
        expr: &Expr,
    ) -> Option<Value> {
        let fuel = Fuel::unlimited();
        let mut evaluator =
            Evaluator::new(&self.entry.program, &self.info, self.entry.budget, &fuel, None);
        evaluator.push(function, locals);
        evaluator.evaluate(expr).ok()
    }

    /// The locals of a function after a block of it has run with these, or `None` if it faults. A
    /// large local that nothing reads later may be left unset.
    pub fn execute(
        &self,
        function: FunctionId,
        locals: Vec<Option<Value>>,
        block: &Block,
    ) -> Option<Vec<Option<Value>>> {
        let fuel = Fuel::unlimited();
        let mut evaluator =
            Evaluator::new(&self.entry.program, &self.info, self.entry.budget, &fuel, None);
        evaluator.push(function, locals);
        let _ = evaluator.block(block).ok()?;
        Some(std::mem::take(&mut evaluator.top().locals))
    }

    fn outputs(
        &self,
        memory: &Memory,
        observer: Option<&mut dyn Observer>,
    ) -> Result<ControlFlow<(), Vec<Value>>, Fault> {
        let EntryPoint { program, budget, .. } = &self.entry;
        assert!(memory.suits(&self.entry), "the memory is for another entry");
        let root = &program[program.root()].code;
        let arguments = root.inputs.iter().map(|&input| {
            let name = &root.local(input).name;
            let (region, _) = self.entry.home(name, Region::Requires);
            memory.field(region, name).expect("an input's home has it")
        });
        Evaluator::new(program, &self.info, *budget, &Fuel::unlimited(), observer)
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
        self.store(outputs.expect("only an observer interrupts a run"), memory);
        Ok(())
    }
}

fn call_with(
    program: &Program,
    info: &ProgramInfo,
    arguments: Vec<Value>,
    budget: u64,
    fuel: &Fuel,
) -> Result<Vec<Value>, Fault> {
    let outputs = Evaluator::new(program, info, budget, fuel, None).root(arguments)?;
    Ok(outputs.continue_value().expect("only an observer interrupts a run"))
}
