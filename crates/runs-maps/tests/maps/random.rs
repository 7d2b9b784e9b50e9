//! Random Scores, with a plain model of their meaning that shares no code with the crate.

use std::collections::{HashSet, VecDeque};

use fastrand::Rng;
use serde_json::json;

/// Ids that RUNS has uses of its own for, cannot spell, or would spell alike.
const IDS: [&str; 28] = [
    "hall",
    "open",
    "if",
    "for",
    "none",
    "tick",
    "verb",
    "states",
    "marks",
    "fired",
    "nothing",
    "min",
    "int",
    "vec2",
    "slot",
    "a-b",
    "a.b",
    "a_b",
    "2nd",
    "été",
    "record",
    "default",
    "fields",
    "inventory",
    "output",
    "range",
    "_x",
    "source",
];
const MARKS: [&str; 14] = [
    "gold",
    "inventory",
    "inventory.keys",
    "inventory.bag.gems",
    "if.then",
    "marks.gold",
    "states",
    "größe",
    "fields",
    "default.default",
    "verb.open",
    "_y",
    "state",
    "x.processor",
];

pub(crate) struct Model {
    pub states: Vec<&'static str>,
    pub marks: Vec<&'static str>,
    pub verbs: Vec<Verb>,
    /// The States' tokens and then the Marks' amounts.
    pub start: Vec<i64>,
}

pub(crate) struct Verb {
    pub id: &'static str,
    preconditions: Vec<Arc>,
    effects: Vec<Arc>,
}

struct Arc {
    state: usize,
    guard: Option<Term>,
    /// Its `min`, `consume` and `produce`.
    amounts: [Option<(usize, i64)>; 3],
}

enum Term {
    Number(i64),
    Place(usize),
    Prefix(&'static str, Box<Term>),
    Infix(&'static str, Box<Term>, Box<Term>),
}

impl Model {
    /// With `may_fault`, guards may divide by a Mark or overflow.
    pub(crate) fn new(seed: u64, may_fault: bool) -> Model {
        let random = &mut Rng::with_seed(seed);
        let mut some = |names: &[&'static str], counts| {
            let mut names = names.to_vec();
            random.shuffle(&mut names);
            names[..random.usize(counts)].to_vec()
        };
        let (states, marks, verbs) = (some(&IDS, 1..5), some(&MARKS, 0..4), some(&IDS, 0..8));
        let mut start: Vec<_> = states.iter().map(|_| random.i64(0..=2)).collect();
        start.extend(marks.iter().map(|_| random.i64(0..=4)));
        let mut model = Model { states, marks, verbs: Vec::new(), start };
        for id in verbs {
            let counts = [[0, 1, 1, 1, 1, 1, 1, 2], [0, 0, 1, 1, 1, 1, 1, 2]]
                .map(|it| it[random.usize(..8)]);
            // Half of the Scores make no new tokens, so that more of them are finite.
            let counts = if seed.is_multiple_of(2) { [1, 1] } else { counts };
            let preconditions =
                (0..counts[0]).map(|_| model.arc(random, true, may_fault)).collect();
            let effects = (0..counts[1]).map(|_| model.arc(random, false, may_fault)).collect();
            model.verbs.push(Verb { id, preconditions, effects });
        }
        model
    }

    pub(crate) fn text(&self) -> String {
        let arc = |arc: &Arc, end: &str| {
            let mut keys = json!({ end: self.states[arc.state] });
            arc.guard.iter().for_each(|guard| keys["guard"] = self.show(guard).into());
            for (key, amount) in ["min", "consume", "produce"].into_iter().zip(arc.amounts) {
                amount.inspect(|&(mark, amount)| keys[key] = json!({ self.name(mark): amount }));
            }
            json!({ "arc": keys })
        };
        let verbs = self.verbs.iter().map(|verb| {
            let preconditions = Vec::from_iter(verb.preconditions.iter().map(|it| arc(it, "source")));
            let effects = Vec::from_iter(verb.effects.iter().map(|it| arc(it, "target")));
            json!({ "id": verb.id, "preconditions": preconditions, "effects": effects, "description": "one\n# two\r\"" })
        });
        let amounts = |places: std::ops::Range<usize>| {
            serde_json::Value::from_iter(places.map(|it| (self.name(it), self.start[it])))
        };
        let (initial, marks) =
            (amounts(0..self.states.len()), amounts(self.states.len()..self.start.len()));
        format!(
            "{:#}",
            json!({ "states": self.states, "initial": initial, "marks": marks, "verbs": Vec::from_iter(verbs) })
        )
    }

    /// What firing leads to if the Verb is enabled, or the kind of fault in its guard.
    pub(crate) fn fire(
        &self,
        verb: usize,
        before: &[i64],
    ) -> Result<Option<Vec<i64>>, &'static str> {
        let Verb { preconditions, effects, .. } = &self.verbs[verb];
        let arcs = || preconditions.iter().chain(effects);
        let mut after = before.to_vec();
        preconditions.iter().for_each(|arc| after[arc.state] -= 1);
        arcs().filter_map(|arc| arc.amounts[1]).for_each(|(mark, amount)| after[mark] -= amount);
        if after.iter().any(|&amount| amount < 0)
            || arcs().filter_map(|arc| arc.amounts[0]).any(|(mark, least)| before[mark] < least)
        {
            return Ok(None);
        }
        for guard in arcs().flat_map(|arc| &arc.guard) {
            if guard.value(before)? == 0 {
                return Ok(None);
            }
        }
        effects.iter().for_each(|arc| after[arc.state] += 1);
        arcs().filter_map(|arc| arc.amounts[2]).for_each(|(mark, amount)| after[mark] += amount);
        Ok(Some(after))
    }

    /// Up to `most` configurations, nearest first, each with its distance.
    pub(crate) fn reachable(&self, most: usize) -> Vec<(Vec<i64>, u32)> {
        let (mut seen, mut pending) =
            (HashSet::from([self.start.clone()]), VecDeque::from([(self.start.clone(), 0)]));
        let next = || {
            let (amounts, distance) = pending.pop_front()?;
            let after = (0..self.verbs.len()).filter_map(|verb| self.fire(verb, &amounts).unwrap());
            pending.extend(after.filter(|it| seen.insert(it.clone())).map(|it| (it, distance + 1)));
            Some((amounts, distance))
        };
        std::iter::from_fn(next).take(most).collect()
    }

    pub(crate) fn name(&self, place: usize) -> &'static str {
        self.states.iter().chain(&self.marks).nth(place).unwrap()
    }

    fn mark(&self, random: &mut Rng) -> Option<usize> {
        random.choice(self.states.len()..self.start.len())
    }

    fn arc(&self, random: &mut Rng, is_precondition: bool, may_fault: bool) -> Arc {
        let guard =
            (is_precondition && random.bool()).then(|| self.condition(random, 2, may_fault));
        let odds = if is_precondition { [15, 40, 10] } else { [0, 10, 25] };
        let amounts = odds.map(|odds| {
            Some((self.mark(random).filter(|_| random.u8(..100) < odds)?, random.i64(0..=2)))
        });
        Arc { state: random.usize(..self.states.len()), guard, amounts }
    }

    fn condition(&self, random: &mut Rng, depth: u32, may_fault: bool) -> Term {
        match random.u8(..if depth == 0 { 1 } else { 7 }) {
            0..4 => {
                let [left, right] =
                    [depth, depth / 2].map(|depth| Box::new(self.number(random, depth, may_fault)));
                Term::Infix(random.choice(["<", "<=", "==", "!=", ">=", ">"]).unwrap(), left, right)
            }
            4 => Term::Prefix("not", Box::new(self.condition(random, depth - 1, may_fault))),
            pick => {
                let [left, right] =
                    [(); 2].map(|()| Box::new(self.condition(random, depth - 1, may_fault)));
                Term::Infix(if pick == 5 { "and" } else { "or" }, left, right)
            }
        }
    }

    fn number(&self, random: &mut Rng, depth: u32, may_fault: bool) -> Term {
        let mark = self.mark(random).map(Term::Place);
        let inner = |random: &mut Rng| Box::new(self.number(random, depth - 1, may_fault));
        match (random.u8(..if depth == 0 { 3 } else { 10 }), mark) {
            (0 | 1, Some(mark)) => mark,
            (3, _) => Term::Prefix("-", inner(random)),
            (4..7, _) => {
                Term::Infix(random.choice(["+", "-", "*"]).unwrap(), inner(random), inner(random))
            }
            (7 | 8, mark) => {
                let divisor = mark
                    .filter(|_| may_fault && random.bool())
                    .unwrap_or(Term::Number(random.i64(1..4)));
                Term::Infix(random.choice(["/", "%"]).unwrap(), inner(random), Box::new(divisor))
            }
            (9, Some(mark)) if may_fault => {
                Term::Infix("*", Box::new(mark), Box::new(Term::Number(1 << 61)))
            }
            _ => Term::Number(random.i64(0..6)),
        }
    }

    fn show(&self, term: &Term) -> String {
        match term {
            Term::Number(number) => number.to_string(),
            Term::Place(place) => self.name(*place).to_owned(),
            Term::Prefix(op, operand) => format!("({op} {})", self.show(operand)),
            Term::Infix(op, left, right) => {
                format!("({} {op} {})", self.show(left), self.show(right))
            }
        }
    }
}

impl Term {
    fn value(&self, amounts: &[i64]) -> Result<i128, &'static str> {
        let value = match self {
            Term::Number(number) => i128::from(*number),
            Term::Place(place) => i128::from(amounts[*place]),
            Term::Prefix("not", operand) => i128::from(operand.value(amounts)? == 0),
            Term::Prefix(_, operand) => -operand.value(amounts)?,
            Term::Infix("and", left, right) => {
                i128::from(left.value(amounts)? == 1 && right.value(amounts)? == 1)
            }
            Term::Infix("or", left, right) => {
                i128::from(left.value(amounts)? == 1 || right.value(amounts)? == 1)
            }
            Term::Infix(op, left, right) => {
                match (*op, left.value(amounts)?, right.value(amounts)?) {
                    ("/" | "%", _, 0) => return Err("division-by-zero"),
                    ("/", left, right) => left / right,
                    ("%", left, right) => left % right,
                    ("+", left, right) => left + right,
                    ("-", left, right) => left - right,
                    ("*", left, right) => left * right,
                    ("!=", left, right) => i128::from(left != right),
                    (op, left, right) => i128::from(
                        op.contains(['<', '=', '>'][(left.cmp(&right) as i8 + 1) as usize]),
                    ),
                }
            }
        };
        i64::try_from(value).map(i128::from).map_err(|_| "overflow")
    }
}
