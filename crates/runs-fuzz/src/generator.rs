//! A type-directed generator of random well-typed RUNS programs, and of values to feed them. It
//! knows no engine.

mod control;
mod entropy;
mod enumeration;
mod expression;
mod list;
mod network;
mod place;
mod processor;
mod reference;
mod types;
mod value;

use self::entropy::Entropy;
use self::enumeration::Member;
pub use self::types::{NUMBER_DECLARATIONS, NUMBERS};
use self::types::{Record, Ty};
pub use self::value::{edges, value};

/// What any generated expression may call.
const HELPERS: &str = "\
processor turn(inout k: int) -> int
  k = (k + 1) % 3
  return k
processor exchange[T](inout place: T, value: T) -> T
  let old = place
  place = value
  return old
processor after[T, U](inout place: T, value: T, kept: U) -> U
  place = value
  return kept
processor choose[T](a: T, b: T, is_first: bool) -> T
  if is_first or a == b:
    return a
  return b
processor blend[N: number](a: N, b: N) -> N
  return clamp(a, 0, 2) * 3 - min(max(b, 0), 1)
";

/// A program whose top-level Network is `tick`.
pub fn program(seed: u64) -> String {
    program_from_bytes(&[], seed)
}

/// As [`program`], but each byte makes one of the first choices.
pub fn program_from_bytes(bytes: &[u8], seed: u64) -> String {
    let mut rng = Entropy::new(bytes, seed);
    let mut generator = Generator {
        fault_percent: rng.choice([0, 0, 1, 4, 15]).unwrap(),
        is_alias_heavy: rng.bool(),
        rng,
        text: String::new(),
        indent: 0,
        names: 0,
        records: Vec::new(),
        unions: Vec::new(),
        pool: Vec::new(),
        identities: Vec::new(),
        callees: Vec::new(),
        scope: Vec::new(),
        indices: Vec::new(),
        loops: 0,
        result: None,
        lent: None,
        held: Vec::new(),
        member_choice: 0,
    };
    generator.declare_types();
    for _ in 0..generator.rng.usize(2..6) {
        if generator.callees.len() > 1 && generator.chance(20) {
            generator.sub_network();
        } else {
            generator.processor();
        }
    }
    generator.tick();
    generator.declare_identities();
    generator.text += HELPERS;
    generator.text
}

struct Generator {
    rng: Entropy,
    /// How often, in a hundred, something that can fault is left unguarded.
    fault_percent: u32,
    /// With few types and many short statements, values share their memory far more often.
    is_alias_heavy: bool,
    text: String,
    indent: usize,
    names: usize,
    records: Vec<Record>,
    /// The members of each enum that has fields.
    unions: Vec<Vec<Member>>,
    /// The types that variables have. They are few, so that values often fit places.
    pool: Vec<Ty>,
    /// Each has a Processor, `as_N`, that gives a literal exactly that type.
    identities: Vec<Ty>,
    callees: Vec<Callee>,
    scope: Vec<Variable>,
    /// Expressions whose values are below 3.
    indices: Vec<String>,
    /// How many loops are open.
    loops: usize,
    /// The output that `return e` would set.
    result: Option<Variable>,
    /// The places that the current statement may pass with `&`. `None` outside a body's statements.
    lent: Option<Vec<String>>,
    /// The places that the calls around the current expression write back.
    held: Vec<String>,
    /// Picks the member whose fields are places. It stays the same within a statement or an arc, so
    /// that their guards agree.
    member_choice: usize,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Ty,
    write: Write,
}

/// The one way in which a variable is changed, since two ways would be `mixed-writes`.
#[derive(Clone, Copy, PartialEq)]
enum Write {
    Never,
    Let,
    Assign,
    Output,
}

#[derive(Clone)]
struct Callee {
    name: String,
    /// One that can be written is an output too.
    inputs: Vec<Variable>,
    outputs: Vec<Variable>,
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn may_fault(&mut self) -> bool {
        self.chance(self.fault_percent)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "  ".repeat(self.indent), line.as_ref());
    }

    /// Writes a heading and what is under it. The names that it binds are forgotten afterwards.
    fn indented(&mut self, heading: impl AsRef<str>, write: impl FnOnce(&mut Self)) {
        self.line(heading);
        self.indent += 1;
        self.scoped(write);
        self.indent -= 1;
    }

    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.scope.clone(), self.indices.clone(), self.lent.clone());
        let written = write(self);
        (self.scope, self.indices, self.lent) = outer;
        written
    }

    fn index(&mut self) -> String {
        self.pick(&self.indices.clone())
    }

    fn section(&mut self, heading: &str, variables: &[Variable]) {
        if !variables.is_empty() {
            self.indented(heading, |this| {
                variables
                    .iter()
                    .for_each(|Variable { name, ty, .. }| this.line(format!("{name}: {ty}")));
            });
        }
    }

    fn variable(&mut self, ty: Ty, write: Write) -> Variable {
        Variable { name: self.name("v"), ty, write }
    }
}
