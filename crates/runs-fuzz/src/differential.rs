//! Differential testing: runs the JIT and the interpreter side by side, and asserts that they
//! agree.

use std::path::Path;

use fastrand::Rng;
use runs_analysis::{CompileError, Database, GameSettings, compile_game};
use runs_codegen::Jit;
use runs_interp::Interpreter;
use runs_ir::{EntryPoint, Fault, FaultKind, Frame, Machine};
use runs_value::{Memory, Region, Value};

use crate::generator::value;

const STARTS: usize = 4;
const TICKS: usize = 3;

/// One entry on both engines, each with its own memory.
pub struct EnginePair {
    pub entry: EntryPoint,
    pub interpreter: Interpreter,
    pub jit: Jit,
    pub memories: [Memory; 2],
}

impl EnginePair {
    pub fn of(source: &str) -> EnginePair {
        EnginePair::new(analyze(source).unwrap_or_else(|errors| panic!("{errors}")))
    }

    pub fn new(entry: EntryPoint) -> EnginePair {
        let (interpreter, mut jit) = (Interpreter::new(&entry), Jit::compile(&entry).unwrap());
        jit.force_parallel();
        let memory = Memory::new(&entry).unwrap();
        EnginePair { entry, interpreter, jit, memories: [memory.clone(), memory] }
    }

    pub fn set_budget(&mut self, budget: u64) {
        self.entry.budget = budget;
        self.interpreter = Interpreter::new(&self.entry);
        self.jit.set_budget(budget);
    }

    pub fn set(&mut self, region: Region, value: &Value) {
        self.memories.iter_mut().for_each(|memory| memory.set(region, value).unwrap());
    }

    /// Runs a few ticks from each of a few random states, and returns the fault of each, if any.
    pub fn play(&mut self, seed: u64) -> Vec<Option<FaultKind>> {
        let (mut rng, mut faults) = (Rng::with_seed(seed), Vec::new());
        for _ in 0..STARTS {
            self.set(Region::State, &value(&mut rng, &self.entry.state));
            for _ in 0..TICKS {
                self.set(Region::Requires, &value(&mut rng, &self.entry.requires));
                faults.push(self.tick().err().map(|fault| fault.kind));
            }
        }
        faults
    }

    /// Runs one tick on each engine, and asserts that they agree. A faulted tick is undone.
    pub fn tick(&mut self) -> Result<(), Fault> {
        let [interpreted, native] = &mut self.memories;
        let requires = interpreted.get(Region::Requires);
        let inputs = || requires.display(&self.entry.requires);
        let outcome = self.interpreter.run(interpreted);
        let parallel_before = self.jit.parallel_dispatches();
        let mut native_outcome = self.jit.run(native);
        if let (Err(found), Err(expected)) = (&mut native_outcome, &outcome)
            && self.jit.parallel_dispatches() > parallel_before
            && stops_at_dispatch(found, expected)
        {
            found.frames.clone_from(&expected.frames);
        }
        assert_eq!(native_outcome, outcome, "native, then interpreted, given {}", inputs());
        assert_eq!(native.get(Region::Requires), requires);
        for region in [Region::State, Region::Produces] {
            let (expected, found) = (interpreted.get(region), native.get(region));
            let fields = self.entry.ty(region).as_record().unwrap().fields();
            for ((field, expected), found) in fields.iter().zip(expected.parts()).zip(found.parts())
            {
                assert!(found.is_of(&field.ty), "`{}` is not valid", field.name);
                assert!(
                    outcome.is_err() || found == expected,
                    "`{}` is {}, and should be {}, given {}",
                    field.name,
                    found.display(&field.ty),
                    expected.display(&field.ty),
                    inputs(),
                );
            }
        }
        if outcome.is_err() {
            native.clone_from(interpreted);
        }
        outcome
    }
}

/// Whether threads used up the budget between them, in a dispatch that the expected fault is
/// inside.
fn stops_at_dispatch(found: &Fault, expected: &Fault) -> bool {
    let Some((last, callers)) = found.frames.split_last() else { return false };
    let is_in_dispatch = |it: &Frame| it.function == last.function && it.slot.is_some();
    found.kind == FaultKind::Budget
        && last.slot.is_none()
        && expected.frames.starts_with(callers)
        && expected.frames.get(callers.len()).is_some_and(is_in_dispatch)
}

/// The entry for the declaration called `tick`, or the errors in the source.
pub fn analyze(source: &str) -> Result<EntryPoint, String> {
    let mut db = Database::default();
    let package = db.add_lone_file("game.runs", source).package(&db);
    let settings = GameSettings { tick: Some("tick".into()), ..GameSettings::default() };
    compile_game(&db, package, &settings).map(|game| game.tick).map_err(|error| match error {
        CompileError::Source(errors) => {
            errors.iter().map(|e| e.render(Path::new(""), false) + "\n").collect()
        }
        other => other.to_string(),
    })
}
