//! Random programs of small integers, indices and loops, where range analysis removes the most
//! checks. Unlike the programs of `generator`, these take no care to stay inside their lists.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use runs_value::{Region, Value};

use crate::differential::seeds;
use crate::{EnginePair, analyze};

const PORTS: &str =
    "    xs: int[max: 6]\n    ys: int[4]\n    one: int[1]\n    a: int\n    b: int\n";
const STATE: &str = "    xs: int[max: 6] = [1, 2, 0]\n    ys: int[4] = [3, 0, -1, 2]\n    one: int[1]\n    a: int\n    b: int = 2\n";
const INPUTS: [i64; 10] = [i64::MIN, -2, -1, 0, 1, 2, 3, 4, 7, i64::MAX];

struct ProgramWriter {
    rng: Rng,
    text: String,
    variables: Vec<String>,
    loops: usize,
}

#[test]
fn engines_agree() {
    let (mut ticks, mut finished) = (0, 0);
    for seed in seeds() {
        let source = program(seed);
        // The analyzer refuses a constant that is sure to fault.
        let Ok(entry) = analyze(&source) else { continue };
        let outcome = catch_unwind(AssertUnwindSafe(|| play(EnginePair::new(entry))));
        finished += outcome.unwrap_or_else(|_| panic!("seed {seed} fails:\n{source}"));
        ticks += INPUTS.len();
    }
    assert!(2 * ticks > seeds().count() * INPUTS.len(), "too many programs are refused");
    assert!((ticks / 5..ticks * 4 / 5).contains(&finished), "{finished} of {ticks} ticks finish");
}

/// Returns the number of ticks that finish.
fn play(mut pair: EnginePair) -> usize {
    let start = pair.memories[0].get(Region::State);
    let finishes = |&k: &i64| {
        pair.set(Region::State, &start);
        pair.set(Region::Requires, &Value::record(vec![Value::Int(k)]));
        pair.tick().is_ok()
    };
    INPUTS.into_iter().filter(finishes).count()
}

fn program(seed: u64) -> String {
    let text = format!(
        "network tick\n  requires:\n    k: int\n  state:\n{STATE}  phases:\n    - processor: f(xs, ys, one, a, b, k)\n\
         processor f\n  inputs:\n{PORTS}    k: int\n  outputs:\n{PORTS}  c = 1\n  d = k & 3\n"
    );
    let variables = ["k", "a", "b", "c", "d", "len(xs)"].map(String::from).into();
    let mut writer = ProgramWriter { rng: Rng::with_seed(seed), text, variables, loops: 0 };
    writer.block(1);
    writer.text + "  b = b ^ c ^ d\n"
}

impl ProgramWriter {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.rng.choice(choices).unwrap()
    }

    fn line(&mut self, depth: usize, text: String) {
        self.text += &format!("{}{text}\n", "  ".repeat(depth));
    }

    fn block(&mut self, depth: usize) {
        (0..self.rng.usize(1..4)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: usize) {
        let (kind, value) = (self.rng.u32(if depth < 4 { 0..12 } else { 6..12 }), self.number(2));
        let condition = self.condition(1);
        match kind {
            0..3 => {
                let (counter, fixed) =
                    (format!("j{}", self.text.len()), self.pick(&["1", "3", "4", "9"]));
                let source = match self.rng.u32(..5) {
                    0 => self.pick(&["[-1, 0, 2]", "ys", "range(len(xs))"]).into(),
                    1 => format!("range(min({}, 5))", self.number(0)),
                    _ => format!("range({fixed})"),
                };
                self.line(depth, format!("for {counter} in {source}:"));
                self.variables.extend([counter.clone(), counter]);
                self.loops += 1;
                self.block(depth + 1);
                self.loops -= 1;
                self.variables.truncate(self.variables.len() - 2);
            }
            3..6 => {
                self.line(depth, format!("if {condition}:"));
                self.block(depth + 1);
                if kind == 5 {
                    self.line(depth, "else:".into());
                    self.block(depth + 1);
                }
            }
            6 if self.loops > 0 => {
                self.line(depth, format!("if {condition}:"));
                self.line(depth + 1, "break".into());
            }
            7 => {
                let element = self.element(1);
                self.line(depth, format!("{element} = {value}"));
            }
            8 if self.rng.bool() => self.line(depth, format!("xs = xs ++ [{value}]")),
            _ => {
                let (name, how) =
                    (self.pick(&["a", "c", "c", "d"]), self.pick(&["=", "=", "+=", "-="]));
                self.line(depth, format!("{name} {how} {value}"));
            }
        }
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else {
            return self.rng.choice(&self.variables).unwrap().clone();
        };
        let (first, second) = (self.number(below), self.operand(below));
        let step = self.pick(&["1", "1", "2", "3"]);
        match self.rng.u32(..12) {
            0 | 1 => self.element(below),
            2 | 3 => format!("({first} {} {second})", self.pick(&["+", "-", "*", "^"])),
            4..7 => format!("({first} {} {step})", self.pick(&["+", "-", "&", "%", "/", ">>"])),
            7 => format!("{}({first}, {second})", self.pick(&["min", "max"])),
            8 => format!("(({first} as {} - {step}) as int)", self.pick(&["uint8", "int8"])),
            _ => first,
        }
    }

    fn operand(&mut self, depth: usize) -> String {
        if self.rng.bool() {
            self.number(depth)
        } else {
            self.pick(&["-1", "0", "1", "3", "4"]).into()
        }
    }

    fn element(&mut self, depth: usize) -> String {
        format!("{}[{}]", self.pick(&["xs", "xs", "ys", "ys", "ys", "one"]), self.number(depth))
    }

    fn condition(&mut self, depth: usize) -> String {
        if depth > 0 && self.rng.bool() {
            let how = self.pick(&["and", "or", "and not"]);
            return format!("({}) {how} ({})", self.condition(0), self.condition(0));
        }
        let (depth, how) = (self.rng.usize(..2), self.pick(&["<", "<=", ">", ">=", "==", "!="]));
        format!("{} {how} {}", self.number(depth), self.operand(0))
    }
}
