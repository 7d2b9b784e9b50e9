//! Compiles and runs one JSON test, and compares the outcome with what it expects.

use runs_analysis::Package;
use runs_runtime::{Build, Call, CallError, Engine, FaultReport, Inputs, Runner, StartError};
use runs_value::{Region, Type, Value};
use runs_workspace::Snapshot;

use super::compare::differences;
use super::file::{Case, Scenario};
use crate::output;

/// How the outcome differs from what was expected, or why the test cannot be run.
pub(super) type TestResult = anyhow::Result<Vec<String>>;

pub(super) struct TestRunner<'a> {
    pub snapshot: &'a Snapshot,
    pub package: Package,
    pub engine: Engine,
}

impl TestRunner<'_> {
    /// If the Processor cannot be built, only the first case is reported.
    pub(super) fn cases<'c>(&self, name: &str, cases: &'c [Case]) -> Vec<(&'c Case, TestResult)> {
        let mut results = Vec::new();
        let mut last = None;
        for case in cases {
            match self.prepare(name, case, last.take()) {
                Ok(call) => results.push((case, run_case(last.insert(call), case))),
                Err(error) => {
                    results.push((case, Err(error)));
                    if results.len() == 1 {
                        break;
                    }
                }
            }
        }
        results
    }

    pub(super) fn scenario(&self, scenario: &Scenario) -> TestResult {
        let game = self.snapshot.game(self.package, scenario.entry.as_deref())?;
        let expected_fault = scenario.expected_fault.as_deref();
        let mut runner =
            match Runner::start_with_seed(Build::new(game, self.engine)?, scenario.seed) {
                Ok(runner) => runner,
                Err(StartError::Init(report)) => {
                    return Ok(compare_fault(expected_fault, report.fault));
                }
                Err(error) => return Err(error.into()),
            };
        runner.set_state(&scenario.state).map_err(|error| error.inside("state"))?;
        let read = |(i, object)| {
            let inputs = Inputs::read(&runner.game().tick.requires, object);
            inputs.map_err(|error| error.inside(&format!("inputs[{i}]")))
        };
        let script: Vec<_> =
            scenario.inputs.iter().enumerate().map(read).collect::<Result<_, _>>()?;
        let mut script = script.into_iter();
        let played = (0..scenario.ticks).try_for_each(|_| {
            script.next().into_iter().for_each(|inputs| runner.hold(inputs));
            runner.tick()
        });
        let mut reasons = compare_fault(expected_fault, played.err());
        if reasons.is_empty() {
            let (memory, (ty, produced)) = (runner.memory(), produced(&runner));
            let (state_type, state) = (memory.ty(Region::State), memory.get(Region::State));
            reasons.extend(differences("state", state_type, &scenario.expected_state, &state));
            reasons.extend(differences("produces", &ty, &scenario.expected_produces, &produced));
        }
        Ok(reasons)
    }

    /// Reuses the previous case's code, unless this case's lists need more capacity.
    fn prepare(&self, name: &str, case: &Case, last: Option<Call>) -> anyhow::Result<Call> {
        let entry = self.snapshot.call(self.package, name, &case.inputs)?;
        match last.filter(|last| last.entry().requires == entry.requires) {
            Some(last) => Ok(last),
            None => Ok(Call::new(entry, self.engine)?),
        }
    }
}

fn run_case(call: &mut Call, case: &Case) -> TestResult {
    match (call.run(&case.inputs), &case.expected_outputs) {
        (Err(CallError::Inputs(error)), _) => Err(error.inside("inputs").into()),
        (Err(CallError::Fault(fault)), _) => {
            Ok(compare_fault(case.expected_fault.as_deref(), Some(fault)))
        }
        (Ok(got), Some(expected)) => {
            Ok(differences("outputs", &call.entry().produces, expected, &got))
        }
        (Ok(_), None) => Ok(compare_fault(case.expected_fault.as_deref(), None)),
    }
}

fn compare_fault(expected: Option<&str>, got: Option<FaultReport>) -> Vec<String> {
    if expected == got.as_ref().map(|got| got.fault.kind.code()) {
        return Vec::new();
    }
    let expected = expected.map_or("no fault".into(), |kind| format!("the fault `{kind}`"));
    let got = got.map_or("none".into(), |got| got.render(output::current_dir()));
    vec![format!("expected {expected}, got {got}")]
}

/// What a host would read, as one record.
fn produced(runner: &Runner) -> (Type, Value) {
    let (game, memory) = (runner.game(), runner.memory());
    let (fields, values) = (game.produced.iter())
        .filter_map(|name| {
            let (region, _) = game.tick.home(name, Region::Produces);
            let (_, field) = game.tick.ty(region).as_record()?.field(name)?;
            Some((field.clone(), memory.field(region, name)?))
        })
        .unzip();
    (Type::shape(fields), Value::record(values))
}
