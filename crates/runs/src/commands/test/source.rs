//! Compiles and runs the tests that are written in RUNS.

use std::collections::HashSet;

use runs_analysis::{ExpectFailure, Location, Package, Test};
use runs_runtime::{Build, Call, CallError, Engine, FaultReport, Simulation};
use runs_value::DeclName;
use runs_workspace::Snapshot;
use serde_json::json;

use super::report::Outcome;
use crate::output;

const EXPECTS_NOTHING: &str = "this test has no `expect`, so only a fault can fail it";

pub(super) struct SourceTestRunner<'a> {
    snapshot: &'a Snapshot,
    engine: Engine,
    /// Machine code is reused only while something has it loaded. So each test that was the first
    /// to reach some declaration is kept, and the game is compiled once.
    kept: Vec<Call>,
    reached: HashSet<DeclName>,
}

impl<'a> SourceTestRunner<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, engine: Engine) -> SourceTestRunner<'a> {
        SourceTestRunner { snapshot, engine, kept: Vec::new(), reached: HashSet::new() }
    }

    pub(super) fn run(&mut self, package: Package, title: &str) -> anyhow::Result<Outcome> {
        let test = self.snapshot.test(package, title)?;
        let mut call = Call::new(test.reporting_entry(), self.engine)?;
        let failure = match call.run(&json!({})) {
            Ok(produced) => test.failure(&produced).map(describe_failure),
            Err(CallError::Fault(report)) => Some(self.describe_fault(&test, report)),
            Err(error) => return Err(error.into()),
        };
        self.keep(call);
        let warning = test.expects_nothing().then_some(EXPECTS_NOTHING);
        Ok(Outcome { warning, ..failure.unwrap_or_default() })
    }

    fn keep(&mut self, call: Call) {
        let (_, callees) = call.entry().program.functions.split_last().expect("it has a root");
        let known = self.reached.len();
        self.reached.extend(callees.iter().map(|callee| callee.code.name.clone()));
        self.kept.extend((self.reached.len() > known).then_some(call));
    }

    /// The location is that of the test's own statement.
    fn describe_fault(&self, test: &Test, mut report: FaultReport) -> Outcome {
        let outermost = report.fault.frames[0];
        let source = &report.program[outermost.function].source;
        let location = Location { file: source.file.clone(), range: source.range(outermost.site) };
        if report.fault.frames.len() > 1 && test.is_advance(outermost.site) {
            report.tick = self.tick_of_fault(test);
        }
        let reasons = vec![report.render(output::current_dir())];
        Outcome { reasons, location: Some(location), ..Outcome::default() }
    }

    /// A fault leaves no values behind, so the test is run again, one tick at a time.
    fn tick_of_fault(&self, test: &Test) -> Option<u64> {
        let mut game = Simulation::start(Build::new(test.as_game(), self.engine).ok()?, 0).ok()?;
        while game.tick().is_ok() {
            Test::current_advance(game.memory(), game.ticks())?;
        }
        Some(game.ticks())
    }
}

fn describe_failure(ExpectFailure { condition, operands }: ExpectFailure) -> Outcome {
    let Location { file, range } = &condition;
    let (path, at) = (output::display_path(&file.path), file.position(range.start));
    let quote = Vec::from_iter(file.text[range.clone()].lines().map(str::trim)).join(" ");
    let mut reason = format!("`expect {quote}` failed, at {path}:{}:{}", at.line, at.column);
    let operands = Vec::from_iter(operands.iter().map(|(text, value)| format!("{text} = {value}")));
    reason.extend(operands.iter().map(|operand| format!("\n  {operand}")));
    Outcome { reasons: vec![reason], location: Some(condition), operands, warning: None }
}
