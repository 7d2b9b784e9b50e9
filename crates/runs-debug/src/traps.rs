//! What some breakpoints come to in one version of the code, and the steps of a tick that hit them.

use std::iter::Peekable;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use runs_analysis::Location;
use runs_interp::Activation;
use runs_ir::{FunctionId, Site, Value};
use rustc_hash::FxHashMap;

use crate::breakpoints::{Breakpoint, On, Target};
use crate::formula::Condition;
use crate::outline::Code;
use crate::path::StatePath;
use crate::sources::SharedSources;
use crate::stop::{Reason, Stop};
use crate::take::Take;
use crate::variable::Variable;
use crate::writes::Write;

pub(crate) struct Traps {
    pub(crate) code: Arc<Code>,
    pub(crate) at: FxHashMap<(FunctionId, Site), Vec<Trap>>,
    pub(crate) watches: Vec<(StatePath, Arc<Breakpoint>)>,
    sources: SharedSources,
}

pub(crate) struct Trap {
    breakpoint: Arc<Breakpoint>,
    pub(crate) condition: Option<Condition>,
}

/// The writes that a data breakpoint has still to see in a tick.
type Upcoming<'a> = (&'a Breakpoint, Peekable<Box<dyn Iterator<Item = Write> + 'a>>);

impl Traps {
    /// A breakpoint whose step or whose condition's names this version lacks is left out.
    pub(crate) fn new(
        code: Code,
        breakpoints: &[Arc<Breakpoint>],
        sources: &SharedSources,
    ) -> Traps {
        let (mut at, mut watches) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for breakpoint in breakpoints {
            let anchor = match &breakpoint.on {
                On::Step(anchor, _) => anchor,
                On::Data(path) => {
                    watches.push((path.clone(), breakpoint.clone()));
                    continue;
                }
            };
            let renamed = anchor.before_renaming(&code, &sources.lock().running);
            for (id, point, _) in renamed.as_ref().unwrap_or(anchor).find(&code).filter(|it| it.2) {
                let compile =
                    |text| Condition::compile(&sources.lock(), &code, (id, point.scope), text);
                if let Ok(condition) = breakpoint.wish.condition.as_deref().map(compile).transpose()
                {
                    let trap = Trap { breakpoint: breakpoint.clone(), condition };
                    at.entry((id, point.site)).or_default().push(trap);
                }
            }
        }
        Traps { code: Arc::new(code), at, watches, sources: sources.clone() }
    }

    /// The first step from `first` on that hits a breakpoint or that `goal` has a reason for. Hits
    /// on the way are counted and logged.
    pub(crate) fn first_stop(
        &self,
        take: &Take,
        first: u64,
        mut goal: impl FnMut(u64, &[Activation]) -> Option<Reason>,
        mut log: impl FnMut(String, Location),
    ) -> Option<Stop> {
        let mut upcoming: Vec<Upcoming> = Vec::new();
        for (path, breakpoint) in &self.watches {
            let changes = changes(take, path).into_iter();
            let writes = changes.filter(move |it| it.end > first).map(|it| take.trace(it));
            let writes: Box<dyn Iterator<Item = _>> =
                Box::new(writes.filter(move |it| it.step >= first));
            upcoming.push((breakpoint, writes.peekable()));
        }
        let mut stop = None;
        _ = take.run(|step, stack| {
            if step < first {
                return Continue(());
            }
            let here = || take.stop(stack, Reason::Step);
            let mut hits = Vec::new();
            for (breakpoint, note) in self.sprung(take, stack).filter(|it| it.0.count_hit()) {
                match &breakpoint.wish.log_message {
                    Some(text) => log(self.fill_in(text, &here()), here().location()),
                    None => hits.push((breakpoint, note)),
                }
            }
            for (breakpoint, writes) in &mut upcoming {
                while let Some(write) = writes.next_if(|write| write.step <= step) {
                    let note =
                        self.judge(breakpoint, &write, here).filter(|_| breakpoint.count_hit());
                    hits.extend(note.map(|note| (*breakpoint, Some(note))));
                }
            }
            stop = reason(&hits).or_else(|| goal(step, stack)).map(|it| take.stop(stack, it));
            if stop.is_some() { Break(()) } else { Continue(()) }
        });
        stop
    }

    /// The last step before `end` that hits a breakpoint or is no deeper than `depth`. It is `None`
    /// too if the user has asked for a pause.
    pub(crate) fn last_stop(&self, take: &Take, end: u64, depth: usize) -> Option<Stop> {
        let mut last = None;
        _ = take.run(|step, stack| {
            if step >= end || take.pause.is_asked() {
                return Break(());
            }
            let is_goal = || depth > 0 && take.depth(stack) <= depth;
            let found = reason(&Vec::from_iter(self.sprung(take, stack)));
            if let Some(reason) = found.or_else(|| is_goal().then_some(Reason::Step)) {
                last = Some((step, reason));
            }
            Continue(())
        });
        for (path, breakpoint) in &self.watches {
            let after = last.as_ref().map_or(0, |(step, _)| *step);
            let changes = changes(take, path).into_iter().rev();
            let changes = changes.filter(|it| it.step < end && it.end > after);
            let mut writes =
                changes.map(|it| take.trace(it)).filter(|it| (after..end).contains(&it.step));
            let hit = writes.find_map(|write| {
                let note =
                    self.judge(breakpoint, &write, || take.stop_at(write.step, Reason::Step))?;
                Some((write.step, reason(&[(breakpoint, Some(note))])?))
            });
            last = hit.or(last);
        }
        last.filter(|_| !take.pause.is_asked()).map(|(step, reason)| take.stop_at(step, reason))
    }

    /// The breakpoints at this step whose conditions are not false, each with any fault of it.
    fn sprung<'a>(
        &'a self,
        take: &Take,
        stack: &[Activation],
    ) -> impl Iterator<Item = (&'a Breakpoint, Option<String>)> {
        let top = &stack[stack.len() - 1];
        self.at.get(&(top.function, top.site)).into_iter().flatten().filter_map(|trap| {
            match trap.condition.as_ref().map_or(Ok(true), |it| it.holds(stack, take.when.tick())) {
                Ok(holds) => holds.then_some((&*trap.breakpoint, None)),
                Err(fault) => {
                    Some((&*trap.breakpoint, Some(format!("the condition failed: {fault}"))))
                }
            }
        })
    }

    /// What to say of a write, unless the breakpoint's condition is false.
    fn judge(
        &self,
        breakpoint: &Breakpoint,
        write: &Write,
        stop: impl Fn() -> Stop,
    ) -> Option<String> {
        let (old, new) = write.values();
        let note = format!("`{}` changes from {old} to {new}", write.place);
        let Some(condition) = &breakpoint.wish.condition else { return Some(note) };
        let values = [("old", &write.old), ("new", &write.new)];
        let values = values.map(|(name, it)| Variable::named(name, write.ty.clone(), it.clone()));
        let stop = stop();
        match self.sources.lock().evaluate_with(&stop, stop.calls.len() - 1, condition, &values) {
            Ok(result) => (result.value != Some(Value::Bool(false))).then_some(note),
            Err(error) => Some(format!("{note}; the condition failed: {error}")),
        }
    }

    fn fill_in(&self, mut message: &str, stop: &Stop) -> String {
        let mut line = String::new();
        while let Some((text, rest)) = message.split_once('{') {
            let mut depth = 1;
            let closes = |c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            };
            let Some((expression, rest)) = rest.split_once(closes) else { break };
            let value =
                self.sources.lock().evaluate_with(stop, stop.calls.len() - 1, expression, &[]);
            line += text;
            line += &value.map_or_else(|error| format!("<{error}>"), |value| value.summary());
            message = rest;
        }
        line + message
    }
}

/// In the order of their steps. A removal arrives later than that, when its dispatch ends.
fn changes(take: &Take, path: &StatePath) -> Vec<Write> {
    let mut changes = take.changes_of_state(path);
    changes.sort_by_key(|write| write.step);
    changes
}

fn reason(hits: &[(&Breakpoint, Option<String>)]) -> Option<Reason> {
    let target: Target = hits.last()?.0.wish.target.clone();
    let ids = hits.iter().map(|(breakpoint, _)| breakpoint.wish.id).collect();
    Some(Reason::Breakpoint { ids, target, note: hits.iter().rev().find_map(|it| it.1.clone()) })
}
