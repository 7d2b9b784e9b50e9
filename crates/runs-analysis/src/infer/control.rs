//! The statements that jump: `break`, `continue` and `return`.

use runs_ir::Site;

use super::InferenceContext;
use super::expr::Expectation;
use crate::access_path::VariableId;
use crate::diagnostic::{Code, Problem, listing};
use crate::hir;
use crate::tables::StatementResolution;

#[derive(Clone, Copy)]
pub(super) enum LoopJump {
    Break,
    Continue,
}

impl InferenceContext<'_> {
    pub(super) fn loop_jump(&mut self, site: Site, jump: LoopJump) {
        let flow = self.fork_flow();
        match (self.loops.last_mut(), jump) {
            (Some(innermost), LoopJump::Break) => innermost.breaks.push(flow),
            (Some(innermost), LoopJump::Continue) => innermost.continues.push(flow),
            (None, _) => {
                let word = if let LoopJump::Break = jump { "break" } else { "continue" };
                let message = format!("`{word}` must be inside a `for` loop");
                return self.report(Problem::new(Code::Syntax, site, message));
            }
        }
        self.flow.unreachable = true;
        self.record_statement(site, StatementResolution::AsWritten);
    }

    pub(super) fn return_statement(&mut self, site: Site, value: Option<&hir::Expr>) {
        let output = value.and_then(|value| self.return_value(site, value));
        for output in Vec::from_iter(self.flow.assigned.keys().copied()) {
            self.check_assigned_at_return(output, site);
        }
        self.spend_flow_steps(self.flow.assigned.len());
        self.flow.unreachable = true;
        self.record_statement(site, StatementResolution::Return(output));
    }

    /// Stores the value in the only output that is not an input, and gives that output.
    fn return_value(&mut self, site: Site, written: &hir::Expr) -> Option<VariableId> {
        if let [output] = self.outputs.results[..] {
            let ty = self.tables[output].ty.clone();
            let value = self.infer(written, Expectation::CoerceTo(&ty));
            self.store(&output.into(), value, site);
            self.outputs.has_return = true;
            return Some(output);
        }
        let (message, help) = match &self.outputs.results[..] {
            _ if self.test.is_some() => {
                ("a test gives no value".to_owned(), "write `return` alone, or use `expect`")
            }
            [] => (
                format!("`{}` has no output for this value", self.name),
                "declare one, as in `-> int`, or write `return` alone",
            ),
            several => (
                format!(
                    "this value could be for {}",
                    listing(several.iter().map(|&output| &self.tables[output].name))
                ),
                "assign each output by its name, and then write `return` alone",
            ),
        };
        self.infer_for_errors([written]);
        self.suppress_unassigned_outputs();
        if self.item.is_none_or(|item| !item.has_syntax_error(self.db)) {
            self.report(Problem::new(Code::TypeMismatch, written.site, message).help(help));
        }
        None
    }
}
