//! What a debugger sees.

use std::ops::ControlFlow;

use runs_analysis::{Database, GameSettings, compile_game};
use runs_interp::{Activation, Interpreter};
use runs_ir::{Binding, EntryPoint};
use runs_value::{Memory, Region, Value};

const GAME: &str = "\
processor burn
  inputs:
    fuel: int
  outputs:
    fuel: int
  let left = fuel - 1
  output fuel = 6 / left

network tick
  state:
    tanks: int[2] = [3, 1]
  phases:
    - dispatch: tanks
      arcs:
        - guard: true
          processor: burn(.)
";

fn game() -> (EntryPoint, Interpreter, Memory) {
    let mut db = Database::default();
    let package = db.add_lone_file("game.runs", GAME).package(&db);
    let entry = compile_game(&db, package, &GameSettings::default()).unwrap().tick;
    (entry.clone(), Interpreter::new(&entry), Memory::new(&entry).unwrap())
}

/// The line, the slot and a name's value, in one call.
fn describe(entry: &EntryPoint, call: &Activation, name: &str) -> String {
    let source = &entry.program[call.function].source;
    let line = source.file.position(source.range(call.site).start).line;
    let binding = call.code.scope(call.step.unwrap().scope).find(|binding| binding.name == name);
    let value = binding.and_then(|Binding { place, .. }| {
        Some(call.read(place)?.display(call.code.type_at(place)))
    });
    format!("line {line} slot {:?} {name}={}", call.slot, value.unwrap_or("?".into()))
}

#[test]
fn the_stack_at_each_step() {
    let (entry, interpreter, memory) = game();
    let mut seen = Vec::new();
    let outcome = interpreter.observe(&memory, &mut |stack: &[Activation]| {
        if let [tick, burn] = stack {
            seen.push(format!(
                "{}, {}",
                describe(&entry, tick, "."),
                describe(&entry, burn, "left")
            ));
        }
        ControlFlow::Continue(())
    });
    let expected = [
        "line 16 slot Some(0) .=3, line 6 slot None left=?",
        "line 16 slot Some(0) .=3, line 7 slot None left=2",
        "line 16 slot Some(1) .=1, line 6 slot None left=?",
        "line 16 slot Some(1) .=1, line 7 slot None left=0",
    ];
    assert_eq!(seen, expected);
    assert_eq!(outcome.unwrap_err().message(&entry.program), "division by zero, in `6 / left`");
}

#[test]
fn an_observer_can_interrupt_a_run() {
    let (_, interpreter, mut memory) = game();
    let tanks = Value::list(vec![Value::Int(2), Value::Int(2)]);
    memory.set_field(Region::State, "tanks", &tanks).unwrap();
    let outcome = interpreter.observe(&memory, &mut |stack: &[Activation]| match stack[0].slot {
        Some(1) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(outcome, Ok(ControlFlow::Break(())));
}
