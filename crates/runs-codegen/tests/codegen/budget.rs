//! Every engine runs out of budget at the same point, whatever it inlines, unrolls or runs in
//! parallel.

use std::sync::Arc;

use runs_ir::budget::CHARGE_INTERVAL;
use runs_ir::{FaultKind, FunctionKind, Machine, Metering, StmtKind};
use runs_value::{Memory, Region, Value};

use crate::{EnginePair, analyze, differential, generator, processor};

/// The least budget with which one tick does not run out. Both engines are held to that edge.
fn cost(pair: &mut EnginePair) -> u64 {
    let start = pair.memories.clone();
    let mut runs_out = |budget| {
        pair.jit.set_budget(budget);
        let outcome = pair.jit.run(&mut start[1].clone());
        outcome.is_err_and(|fault| fault.kind == FaultKind::Budget)
    };
    let (mut least, mut enough) = (0, 1 << 24);
    while least < enough {
        let middle = u64::midpoint(least, enough);
        if runs_out(middle) { least = middle + 1 } else { enough = middle }
    }
    for budget in least.checked_sub(1).into_iter().chain([least]) {
        pair.set_budget(budget);
        pair.memories.clone_from(&start);
        let ran_out = pair.tick().is_err_and(|fault| fault.kind == FaultKind::Budget);
        assert_eq!(ran_out, budget < least);
    }
    least
}

/// `k` is 3 and `many` is 100, which no engine knows before it runs.
#[track_caller]
fn check(expected: u64, body: &str) {
    for is_small in [true, false] {
        let source = [
            "network tick\n  state:\n    n: int\n    k: int = 3\n    many: int = 100\n    i: uint8\n  \
             phases:\n    - processor: main\n",
            &processor("main", &["n: int", "<k: int", "<many: int"], body, is_small),
            &processor("step", &["n: int"], "n += 1", is_small),
            &processor(
                "repeat",
                &["n: int", "<times: int"],
                "for _ in range(times):\n  n += 1",
                is_small,
            ),
        ];
        assert_eq!(cost(&mut EnginePair::of(&source.concat())), expected, "{body}");
    }
}

#[test]
fn long_loops_pay_for_their_iterations_and_short_ones_and_calls_are_free() {
    check(9, "for _ in range(9):\n  n += 1");
    check(240, "for a in range(240):\n  for b in range(4):\n    n += a + b");
    check(100, "for _ in range(many):\n  for _ in range(k):\n    step(n, i)");
    check(100 + 100 * 9, "for _ in range(many):\n  repeat(n, 8, i)\n  repeat(n, 9, i)");
    check(9 + 10 + 11 + 12, "for a in range(12):\n  repeat(n, a, i)");
    check(0, "for _ in [1, 2, 3]:\n  for _ in range(-many):\n    n += 1");
}

#[test]
fn short_loops_that_hold_much_work_pay_too() {
    let nest = |depth| {
        (0..depth).fold("n += 1".to_owned(), |inner, _| {
            format!("for _ in range(k):\n  {}", inner.replace('\n', "\n  "))
        })
    };
    check(0, &nest(2));
    check(3, &nest(3));
    check(3 * 3 * 3 * 3 + 3, &nest(6));
}

#[test]
fn a_loop_that_can_break_pays_for_the_iterations_that_it_finishes() {
    let until =
        |count, last| format!("for a in range({count}):\n  if a == {last}:\n    break\n  n += 1");
    check(0, &until("many", "8"));
    check(9, &until("1 << 62", "k * 3"));
    check(100, &until("many", "-1"));
}

#[test]
fn a_return_is_a_break_of_every_loop_around_it_and_a_continue_is_neither() {
    let nested =
        "for a in range(many):\n  for b in range(many):\n    if a == 20 and b == 30:\n      return";
    check(20 * 100 + 30 + 20, nested);
    check(0, "for a in range(many):\n  if a == k:\n    return");
    check(100, "for a in range(many):\n  if a > k:\n    continue\n  n += 1");
}

#[test]
fn a_range_pays_for_the_distance_between_its_ends() {
    check(97, "for _ in range(k, many):\n  n += 1");
    check(0, "for _ in range(many, k):\n  n += 1\nfor _ in range(many - 8, many):\n  n += 1");
    check(103, "for a in range(-many, 1 << 62):\n  if a == k:\n    break");
    check(100, "n = len([a for a in range(many) if a < k])");
}

#[test]
fn each_tick_of_a_test_has_a_whole_budget_and_leaves_the_tests_own_alone() {
    // The call in the middle loop would be charged anywhere else.
    let calls = "  step(n)\n".repeat(300);
    let test = |before: u32, ticks: u32, after: u32| {
        let mut entry = analyze(&format!(
            "processor step(inout n: int)\n  n += 1\n\
             processor game(inout n: int)\n{calls}  for _ in range(50):\n    n += 1\n\
             processor tick(inout n: int)\n  for _ in range({before}):\n    n += 1\n  \
             for _ in range({ticks}):\n    game(n)\n  for _ in range({after}):\n    n += 1\n"
        ))
        .unwrap();
        let root = Arc::make_mut(
            &mut Arc::make_mut(&mut entry.program).functions.last_mut().unwrap().code,
        );
        root.kind = FunctionKind::Test;
        let mut loops = root.body.iter_mut().filter_map(|statement| match &mut statement.kind {
            StmtKind::Range { metering, .. } => Some(metering),
            _ => None,
        });
        *loops.nth(1).unwrap() = Metering::PerIteration;
        cost(&mut EnginePair::new(entry))
    };
    assert_eq!(test(20, 200, 20), 50);
    assert_eq!(test(40, 3, 40), 80);
    assert_eq!(test(0, 0, 10), 10);
}

#[test]
fn a_loop_that_goes_on_for_long_pays_for_the_iterations_that_it_has_begun() {
    let source = "processor tick\n  inputs:\n    last: int\n  outputs:\n    n: int\n  n = 0\n  \
                  for a in range(last + 3):\n    if a == last:\n      break\n";
    let mut pair = EnginePair::of(source);
    pair.set(Region::Requires, &Value::record(vec![Value::Int(CHARGE_INTERVAL as i64 + 20)]));
    assert_eq!(cost(&mut pair), CHARGE_INTERVAL + 20);
}

#[test]
fn calls_that_double_pay_for_every_few_levels() {
    let level = |at| {
        let call = format!("p{}(n, i)", at - 1);
        processor(&format!("p{at}"), &["n: int"], &format!("{call}\n{call}"), true)
    };
    let levels: String = (1..=10).map(level).collect();
    let tick = processor("tick", &["n: int"], "p10(n, i)", true);
    let source = processor("p0", &["n: int"], "n += 1", true) + &levels + &tick;
    // `p8` is the first that holds more than 256 calls.
    assert_eq!(cost(&mut EnginePair::of(&source)), 4);
}

const CELLS: &str = "
record cell
  rounds: int = 50
  divisor: int = 1
  x: int
network tick
  state:
    cells: cell[64]
  phases:
    - dispatch: cells
      arcs:
        - guard: true
          processor: work(.)
processor work
  inputs:
    cell: cell
  outputs:
    cell: cell
  for _ in range(cell.rounds):
    cell.x += 1
  cell.x /= cell.divisor
";

#[test]
fn threads_spend_one_budget_between_them() {
    let mut pair = EnginePair::of(CELLS);
    assert_eq!(cost(&mut pair), 64 + 64 * 50);
    assert!(pair.jit.parallel_dispatches() > 0);
}

#[test]
fn among_threads_the_budget_or_a_fault_comes_first_as_it_would_on_one() {
    let mut pair = EnginePair::of(CELLS);
    for faulting in [0, 17, 63] {
        let cell = |slot| [50, (slot != faulting).into(), 0].map(Value::Int).to_vec();
        let cells = Value::list((0..64).map(cell).map(Value::record).collect());
        pair.set(Region::State, &Value::record(vec![cells]));
        assert_eq!(cost(&mut pair), 64 + 50 * (faulting as u64 + 1));
        assert_eq!(pair.tick().unwrap_err().kind, FaultKind::DivisionByZero);
    }
}

#[test]
fn generated_programs_run_out_alike() {
    let mut paying = 0;
    for seed in differential::seeds().step_by(4) {
        let mut pair = EnginePair::of(&generator::program(seed));
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..3 {
            pair.memories = [(); 2].map(|()| Memory::new(&pair.entry).unwrap());
            for region in [Region::Requires, Region::State] {
                pair.set(region, &generator::value(&mut rng, pair.entry.ty(region)));
            }
            paying += usize::from(cost(&mut pair) > 0);
        }
        for budget in [0, 3, 20] {
            pair.set_budget(budget);
            pair.play(seed);
        }
    }
    assert!(paying >= 10, "only {paying} ticks cost anything");
}
