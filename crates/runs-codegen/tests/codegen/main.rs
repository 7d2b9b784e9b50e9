//! Native code is held to the interpreter, on programs that go through the real analyzer.

mod aliasing;
mod differential;
mod generator;
mod in_place;
mod integers;
mod loops;
mod numbers;
mod polish;
mod proofs;
mod reuse;
mod scale;
mod threads;

use std::path::Path;

use runs_analysis::{CompileError, Database, GameSettings, compile_game};
use runs_codegen::Jit;
use runs_interp::Interpreter;
use runs_ir::{Entry, Fault, Machine, Memory, Region};

/// One entry on both engines, each with its own memory.
struct Pair {
    entry: Entry,
    interpreter: Interpreter,
    jit: Jit,
    memories: [Memory; 2],
}

/// The entry for the declaration called `tick`, or the errors in the source.
fn analyze(source: &str) -> Result<Entry, String> {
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

/// `ports` are inputs, and outputs unless they start with `<`. The last input is `i`, a `uint8`.
fn processor(name: &str, ports: &[&str], body: &str, is_small: bool) -> String {
    let inputs: String =
        ports.iter().map(|port| format!("    {}\n", port.trim_start_matches('<'))).collect();
    let outputs = ports.iter().filter(|port| !port.starts_with('<'));
    let outputs: String = outputs.map(|port| format!("    {port}\n")).collect();
    let padding = " + i".repeat(if is_small { 0 } else { 400 });
    let body = body.replace('\n', "\n  ");
    format!(
        "processor {name}\n  inputs:\n{inputs}    i: uint8\n  outputs:\n{outputs}  let _padding = i{padding}\n  {body}\n"
    )
}

impl Pair {
    fn of(source: &str) -> Pair {
        Pair::new(analyze(source).unwrap_or_else(|errors| panic!("{errors}")))
    }

    fn new(entry: Entry) -> Pair {
        let (interpreter, mut jit) = (Interpreter::new(&entry), Jit::compile(&entry).unwrap());
        jit.share_eagerly();
        let memory = Memory::new(&entry).unwrap();
        Pair { entry, interpreter, jit, memories: [memory.clone(), memory] }
    }

    fn set(&mut self, region: Region, value: &runs_ir::Value) {
        self.memories.iter_mut().for_each(|memory| memory.set(region, value).unwrap());
    }

    /// Runs one tick on each engine, and asserts that they agree. A faulted tick is undone.
    fn tick(&mut self) -> Result<(), Fault> {
        let [plain, native] = &mut self.memories;
        let requires = plain.get(Region::Requires);
        let inputs = || requires.display(&self.entry.requires);
        let outcome = self.interpreter.run(plain);
        assert_eq!(self.jit.run(native), outcome, "native, then interpreted, given {}", inputs());
        assert_eq!(native.get(Region::Requires), requires);
        for region in [Region::State, Region::Produces] {
            let (expected, found) = (plain.get(region), native.get(region));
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
            native.clone_from(plain);
        }
        outcome
    }
}
