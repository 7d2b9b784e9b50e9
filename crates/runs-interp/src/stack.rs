//! The evaluator's state: its call stack, its budget and its observer.

use std::ops::ControlFlow;

use runs_ir::budget::Charges;
use runs_ir::{
    ExprKind, Fault, FaultKind, Frame, Function, FunctionId, LocalId, Place, Program, Projection,
    Site, Step, Stmt,
};
use runs_value::Value;

use crate::aggregate::{Path, PathStep};
use crate::fuel::Fuel;
use crate::moves::{MoveCache, Moves};
use crate::{Observer, Write, number};

/// A call that has not yet returned.
pub struct Activation<'p> {
    pub function: FunctionId,
    pub code: &'p Function,
    /// In the innermost call, the step that is about to run. In any other, the call being made.
    pub site: Site,
    /// The step that this call reached last.
    pub step: Option<Step>,
    /// How many steps the run had taken when this call began.
    pub first_step: u64,
    /// How many steps the run had taken when this call reached `step`.
    pub last_step: u64,
    /// The element that is being dispatched.
    pub slot: Option<u32>,
    pub(crate) locals: Vec<Option<Value>>,
    pub(crate) moves: &'p Moves,
    charges: &'p Charges,
    /// The slots to remove when the dispatch ends.
    pub(crate) removed: Vec<u32>,
}

impl Activation<'_> {
    /// `None` until some part of the local is written. The other parts then show their defaults.
    pub fn local(&self, id: LocalId) -> Option<&Value> {
        self.locals[id.0 as usize].as_ref()
    }

    /// What is at a place whose indices are constants or locals, if it is there and is set.
    pub fn read(&self, place: &Place) -> Option<&Value> {
        place.path.iter().try_fold(self.local(place.local)?, |whole, projection| match projection {
            Projection::Field(position) => whole.parts().get(*position),
            Projection::Present => PathStep::Present.get(whole),
            &Projection::MemberField { member, field } => {
                PathStep::MemberField { member, field }.get(whole)
            }
            Projection::Index { index, .. } => {
                let value = match &index.kind {
                    ExprKind::Constant(value) => value,
                    _ => self.read(&index.as_place()?)?,
                };
                whole.parts().get(usize::try_from(number::units(value, &index.ty)).ok()?)
            }
        })
    }
}

/// What is computed once for all the runs of a program.
pub(crate) struct ProgramInfo {
    moves: MoveCache,
    charges: Vec<Charges>,
}

impl ProgramInfo {
    pub(crate) fn new(program: &Program) -> ProgramInfo {
        ProgramInfo { moves: MoveCache::new(program), charges: Charges::of(program) }
    }

    /// For a run whose [`Fuel`] is limited, so that short loops and calls need never be charged.
    /// That saves reading the functions that it does not call.
    pub(crate) fn for_constant(program: &Program) -> ProgramInfo {
        let charges = vec![Charges::default(); program.functions.len()];
        ProgramInfo { moves: MoveCache::new(program), charges }
    }
}

pub(crate) struct Evaluator<'p, 'h> {
    program: &'p Program,
    info: &'p ProgramInfo,
    observer: Option<&'h mut dyn Observer>,
    steps: u64,
    stack: Vec<Activation<'p>>,
    /// The remaining budget.
    pub(crate) budget: u64,
    pub(crate) whole_budget: u64,
    pub(crate) fuel: &'p Fuel,
}

/// Why a run ends early. The stack stays as it was at that moment.
pub(crate) enum Stop {
    Fault(FaultKind, Site),
    Interrupted,
}

/// Attaches a site to a fault.
pub(crate) fn at(site: Site) -> impl Fn(FaultKind) -> Stop {
    move |kind| Stop::Fault(kind, site)
}

/// Makes room on the native stack for one more level of nesting or calls.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 8 << 20, work)
}

impl<'p, 'h> Evaluator<'p, 'h> {
    pub(crate) fn new(
        program: &'p Program,
        info: &'p ProgramInfo,
        budget: u64,
        fuel: &'p Fuel,
        observer: Option<&'h mut dyn Observer>,
    ) -> Self {
        Evaluator {
            program,
            info,
            observer,
            steps: 0,
            stack: Vec::new(),
            budget,
            whole_budget: budget,
            fuel,
        }
    }

    pub(crate) fn root(
        mut self,
        arguments: Vec<Value>,
    ) -> Result<ControlFlow<(), Vec<Value>>, Fault> {
        match self.enter(self.program.root(), arguments) {
            Ok(outputs) => Ok(ControlFlow::Continue(outputs)),
            Err(Stop::Interrupted) => Ok(ControlFlow::Break(())),
            Err(Stop::Fault(kind, site)) => {
                self.top().site = site;
                let frame = |call: &Activation| Frame {
                    function: call.function,
                    site: call.site,
                    slot: call.slot,
                };
                Err(Fault { kind, frames: self.stack.iter().map(frame).collect() })
            }
        }
    }

    pub(crate) fn top(&mut self) -> &mut Activation<'p> {
        self.stack.last_mut().expect("a function is running")
    }

    pub(crate) fn local(&mut self, id: LocalId) -> &mut Option<Value> {
        &mut self.top().locals[id.0 as usize]
    }

    /// The function at that position among the running function's callees.
    pub(crate) fn callee(&mut self, position: usize) -> (FunctionId, &'p Function) {
        let program = self.program;
        let id = program[self.top().function].callees[position];
        (id, &program[id].code)
    }

    pub(crate) fn call(
        &mut self,
        callee: usize,
        arguments: Vec<Value>,
        site: Site,
    ) -> Result<Vec<Value>, Stop> {
        if self.top().charges.is_charged(callee, site) {
            self.spend(1, site)?;
        }
        let (function, code) = self.callee(callee);
        self.fuel.spend(code.locals.len()).map_err(at(site))?;
        self.top().site = site;
        self.enter(function, arguments)
    }

    /// Charges iterations of the loop or the dispatch at a site, unless so few are free.
    pub(crate) fn charge(&mut self, iterations: u64, site: Site) -> Result<(), Stop> {
        if iterations > self.top().charges.free_iterations(site) {
            self.spend(iterations, site)
        } else {
            Ok(())
        }
    }

    fn spend(&mut self, cost: u64, site: Site) -> Result<(), Stop> {
        self.budget = self.budget.checked_sub(cost).ok_or(Stop::Fault(FaultKind::Budget, site))?;
        Ok(())
    }

    pub(crate) fn notify_step(&mut self, step: Option<Step>, site: Site) -> Result<(), Stop> {
        if let (Some(observer), Some(_), Some(top)) =
            (&mut self.observer, step, self.stack.last_mut())
        {
            (top.step, top.site, top.last_step) = (step, site, self.steps);
            self.steps += 1;
            if observer.step(&self.stack).is_break() {
                return Err(Stop::Interrupted);
            }
        }
        Ok(())
    }

    pub(crate) fn notify_write(
        &mut self,
        statement: &Stmt,
        to: &Place,
        at: &Path,
        output: Option<usize>,
    ) {
        if let Some(observer) = &mut self.observer {
            let steps = at.0.iter().map_while(|step| match *step {
                PathStep::Part(position) => Some(Some(position)),
                PathStep::Present => Some(None),
                PathStep::MemberField { .. } => None,
            });
            let path = &steps.collect::<Vec<_>>();
            observer.wrote(&self.stack, &Write { statement, local: to.local, path, output });
        }
    }

    pub(crate) fn push(&mut self, function: FunctionId, locals: Vec<Option<Value>>) {
        let code = &*self.program[function].code;
        self.stack.push(Activation {
            function,
            code,
            site: Site(0),
            step: None,
            first_step: self.steps,
            last_step: self.steps,
            slot: None,
            locals,
            moves: self.info.moves.of(function, code, self.observer.is_some()),
            charges: &self.info.charges[function.0 as usize],
            removed: Vec::new(),
        });
    }

    fn enter(&mut self, function: FunctionId, arguments: Vec<Value>) -> Result<Vec<Value>, Stop> {
        let code = &*self.program[function].code;
        let mut locals = vec![None; code.locals.len()];
        for (input, argument) in code.inputs.iter().zip(arguments) {
            locals[input.0 as usize] = Some(argument);
        }
        self.push(function, locals);
        let _ = self.block(&code.body)?;
        let outputs = code.outputs.iter().map(|&output| self.local_or_default(output).cloned());
        let outputs = outputs.collect::<Result<_, _>>()?;
        self.stack.pop();
        Ok(outputs)
    }

    /// A local that is about to be read or partly written. If it is unset, it becomes its default.
    pub(crate) fn local_or_default(&mut self, id: LocalId) -> Result<&mut Value, Stop> {
        let (fuel, &mut Activation { code, site, .. }) = (self.fuel, self.top());
        Ok(match self.local(id) {
            Some(value) => value,
            unset => unset.insert(fuel.default_value(&code.local(id).ty).map_err(at(site))?),
        })
    }
}
