//! The hooks through which a debugger follows a run.

use std::ops::ControlFlow;

use runs_ir::{LocalId, Stmt};

use crate::Activation;

/// Each hook gets the call stack, from the root inwards. A closure is an observer of steps alone.
pub trait Observer {
    /// Called just before each step. It may interrupt the run.
    fn step(&mut self, stack: &[Activation]) -> ControlFlow<()>;

    /// Just after the innermost call has written to a local.
    fn wrote(&mut self, _stack: &[Activation], _write: &Write) {}
}

/// An assignment, the write of a call's output, or the removals at the end of a dispatch.
pub struct Write<'a> {
    pub statement: &'a Stmt,
    pub local: LocalId,
    /// Where in the local. Each step is a part's position, or `None` to enter an optional. A
    /// write to a member's field counts as a write of the whole tagged union.
    pub path: &'a [Option<usize>],
    /// A position in the outputs of the statement's callee.
    pub output: Option<usize>,
}

impl<F: FnMut(&[Activation]) -> ControlFlow<()>> Observer for F {
    fn step(&mut self, stack: &[Activation]) -> ControlFlow<()> {
        self(stack)
    }
}
