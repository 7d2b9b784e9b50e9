//! A linked Score as a Petri net, with its firing rule.
//!
//! A State and a Mark are both a place that holds an amount, and a configuration (a marking) is the
//! amount of each place: the States in order, and then the Marks.

use std::collections::BTreeMap;
use std::ops::Range;

use runs_analysis::{Diagnostic, Location};
use runs_text::SourceFile;
use runs_text::suggest::did_you_mean;
use runs_value::Name;
use rustc_hash::FxHashMap;

use crate::ast::Ast;
use crate::formatting::{join_list, number, one_line};
use crate::guard::{Expr, Fault, Op};
use crate::library::SUFFIX;
use crate::limits;
use crate::rules::{Arc, Definition, IdKind, Rules};

#[derive(Debug, Clone)]
pub struct Net {
    pub(crate) title: String,
    pub(crate) description: Option<Name>,
    pub(crate) places: Vec<Place>,
    pub(crate) verbs: Vec<Verb>,
    pub(crate) start: Vec<i64>,
    /// The file of each Content Instance, in the order in which they were applied.
    pub(crate) instances: Vec<String>,
    /// What set each Mark that does not start as the Score says.
    pub(crate) set_by: FxHashMap<usize, String>,
    state_count: usize,
    warnings: Vec<Diagnostic>,
}

/// A guard that has no value in a configuration that can be reached.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the guard of `{verb}` {fault} {when}")]
pub struct GuardFault {
    pub verb: Name,
    pub fault: Fault,
    /// Such as "after rest, rest".
    pub when: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MarkError {
    #[error("there is no Mark `{0}`{hint}", hint = .1.as_ref().map_or(String::new(), |it| format!("; did you mean `{it}`?")))]
    Unknown(String, Option<Name>),
    #[error("a Mark may start at 0 to {}", number(limits::AMOUNT))]
    OutOfRange,
}

#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub id: Name,
    pub description: Option<Name>,
    pub visibility: Option<Name>,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub(crate) struct Verb {
    pub id: Name,
    pub description: Option<Name>,
    pub location: Location,
    pub arcs: Vec<Arc<usize>>,
    /// The least that each place must hold, in order of places.
    pub needs: Vec<(usize, i64)>,
    /// These are tried in order, and only once the needs are met.
    pub guards: Vec<Expr<usize>>,
    /// What firing adds to each place, in order of places. None is zero.
    pub changes: Vec<(usize, i64)>,
}

impl Net {
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Changes what a Mark starts at, as `--mark` does.
    pub fn set_mark(&mut self, name: &str, amount: i64) -> Result<(), MarkError> {
        let unknown = || {
            let meant = did_you_mean(name, self.marks().map(|mark| self.id(mark)));
            MarkError::Unknown(name.to_owned(), meant.cloned())
        };
        let mark = self.marks().find(|&mark| &**self.id(mark) == name).ok_or_else(unknown)?;
        if !(0..=limits::AMOUNT).contains(&amount) {
            return Err(MarkError::OutOfRange);
        }
        self.start[mark] = amount;
        self.set_by.insert(mark, "--mark".into());
        Ok(())
    }

    /// The rules must have passed the linker's checks.
    pub(crate) fn new(
        file: &SourceFile,
        ast: &Ast,
        rules: &Rules,
        warnings: Vec<Diagnostic>,
    ) -> Net {
        let of = |kind| rules.iter().filter(move |(key, _)| key.0 == kind);
        let places = || of(IdKind::State).chain(of(IdKind::Mark));
        let positions: FxHashMap<_, _> = places().map(|(key, _)| key).zip(0..).collect();
        let mut position = |kind, name: &Name| positions[&(kind, name.clone())];
        let verbs = of(IdKind::Verb).map(|((_, id), definition)| {
            Verb::new(
                id,
                definition,
                definition.arcs.iter().map(|arc| arc.map(&mut position)).collect(),
            )
        });
        let place = |((_, id), it): (&(IdKind, Name), &Definition)| Place {
            id: id.clone(),
            description: it.description.clone(),
            visibility: it.visibility.clone(),
            location: it.location.clone(),
        };
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let mut net = Net {
            title: one_line(name.trim_end_matches(SUFFIX)),
            description: ast.description.clone(),
            places: places().map(place).collect(),
            verbs: verbs.collect(),
            start: places().map(|(_, definition)| definition.default).collect(),
            instances: Vec::new(),
            set_by: FxHashMap::default(),
            state_count: of(IdKind::State).count(),
            warnings,
        };
        net.start[0] = 1;
        net.set_initial_configuration(ast);
        net
    }

    pub(crate) fn apply_instance(&mut self, name: String, ast: &Ast) {
        self.set_initial_configuration(ast);
        for mark in self.marks() {
            if ast.rules.contains_key(&(IdKind::Mark, self.id(mark).clone())) {
                self.set_by.insert(mark, name.clone());
            }
        }
        self.instances.push(name);
    }

    /// Starts with a file's tokens, if it places any, and with the amounts of its Marks.
    fn set_initial_configuration(&mut self, ast: &Ast) {
        if let Some(initial) = &ast.initial {
            let states: FxHashMap<_, _> =
                self.states().map(|it| (self.id(it).clone(), it)).collect();
            self.start[..self.state_count].fill(0);
            initial.iter().for_each(|(state, tokens)| self.start[states[state]] += tokens);
        }
        for mark in self.marks() {
            if let Some(definition) = ast.rules.get(&(IdKind::Mark, self.id(mark).clone())) {
                self.start[mark] = definition.default;
            }
        }
    }

    pub(crate) fn states(&self) -> Range<usize> {
        0..self.state_count
    }

    pub(crate) fn marks(&self) -> Range<usize> {
        self.state_count..self.places.len()
    }

    pub(crate) fn id(&self, place: usize) -> &Name {
        &self.places[place].id
    }

    pub(crate) fn show(&self, expr: &Expr<usize>) -> Expr<&Name> {
        expr.map(&mut |&place| self.id(place))
    }

    /// The States that hold a token.
    pub(crate) fn occupied(&self, amounts: &[i64]) -> Vec<usize> {
        self.states().filter(|&state| amounts[state] > 0).collect()
    }

    /// Such as "hall and cellar".
    pub(crate) fn describe_states(&self, states: &[usize]) -> String {
        const MAX_SHOWN: usize = 5;
        let shown = states.iter().take(MAX_SHOWN).map(|&state| self.id(state).to_string());
        let more = states.len().checked_sub(MAX_SHOWN).filter(|&more| more > 0);
        let all = join_list(shown.chain(more.map(|more| format!("{more} more"))), "and");
        if states.is_empty() { "no State".to_owned() } else { all }
    }

    /// Fills `enabled` with the Verbs that can fire, or gives the one whose guard faults.
    pub(crate) fn find_enabled(
        &self,
        amounts: &[i64],
        enabled: &mut Vec<usize>,
    ) -> Result<(), (usize, Fault)> {
        enabled.clear();
        for (position, verb) in self.verbs.iter().enumerate() {
            if verb.is_enabled(amounts).map_err(|fault| (position, fault))? {
                enabled.push(position);
            }
        }
        Ok(())
    }
}

impl Verb {
    pub(crate) fn is_enabled(&self, amounts: &[i64]) -> Result<bool, Fault> {
        if self.needs.iter().any(|&(place, least)| amounts[place] < least) {
            return Ok(false);
        }
        for guard in &self.guards {
            if guard.value(&|&place| amounts[place])? == 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(crate) fn fire(&self, amounts: &mut [i64]) {
        self.changes.iter().for_each(|&(place, change)| amounts[place] += change);
    }

    /// Its needs and then its guards, each as a condition.
    pub(crate) fn conditions(&self) -> Vec<Expr<usize>> {
        self.needs.iter().map(|&need| at_least(need)).chain(self.guards.iter().cloned()).collect()
    }

    fn new(id: &Name, definition: &Definition, arcs: Vec<Arc<usize>>) -> Verb {
        let (mut needs, mut changes) = (BTreeMap::<_, i64>::new(), BTreeMap::<_, i64>::new());
        for arc in &arcs {
            let token = [(arc.state, 1)];
            let (taken, given) =
                if arc.is_effect { (&[][..], &token[..]) } else { (&token[..], &[][..]) };
            for &(place, amount) in taken.iter().chain(&arc.consume) {
                *needs.entry(place).or_default() += amount;
                *changes.entry(place).or_default() -= amount;
            }
            for &(place, amount) in given.iter().chain(&arc.produce) {
                *changes.entry(place).or_default() += amount;
            }
        }
        for &(mark, least) in arcs.iter().flat_map(|arc| &arc.min) {
            needs.entry(mark).and_modify(|need| *need = least.max(*need)).or_insert(least);
        }
        let repeats_a_need = |guard: &Expr<usize>| match guard.marks()[..] {
            [&mark] => needs
                .get(&mark)
                .is_some_and(|&least| least > 0 && *guard == at_least((mark, least))),
            _ => false,
        };
        let guards = arcs.iter().flat_map(|arc| &arc.guard).flat_map(Expr::conjuncts);
        let guards = guards.filter(|guard| !repeats_a_need(guard)).cloned().collect();
        let [needs, changes] =
            [needs, changes].map(|it| it.into_iter().filter(|it| it.1 != 0).collect());
        let Definition { description, location, .. } = definition;
        Verb {
            id: id.clone(),
            description: description.clone(),
            location: location.clone(),
            arcs,
            needs,
            guards,
            changes,
        }
    }
}

pub(crate) fn at_least((place, least): (usize, i64)) -> Expr<usize> {
    Expr::binary(Op::AtLeast, Expr::Mark(place), Expr::Number(least))
}
