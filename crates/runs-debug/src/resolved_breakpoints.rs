//! Breakpoints resolved against one program version, and the search for the first or the last step
//! of a replayed tick that hits one.

use std::iter::Peekable;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use runs_analysis::Location;
use runs_interp::Activation;
use runs_ir::{FunctionId, Site};
use runs_value::Value;
use rustc_hash::FxHashMap;

use crate::breakpoints::{Breakpoint, BreakpointSite, BreakpointTarget};
use crate::condition::Condition;
use crate::path::StatePath;
use crate::sources::SharedSources;
use crate::step_table::DebugCode;
use crate::stop::{Reason, Stop};
use crate::tick_replay::TickReplay;
use crate::variable::Variable;
use crate::writes::Write;

pub(crate) struct ResolvedBreakpoints {
    pub(crate) code: Arc<DebugCode>,
    pub(crate) by_site: FxHashMap<(FunctionId, Site), Vec<ResolvedBreakpoint>>,
    pub(crate) watchpoints: Vec<(StatePath, Arc<Breakpoint>)>,
    sources: SharedSources,
}

pub(crate) struct ResolvedBreakpoint {
    breakpoint: Arc<Breakpoint>,
    pub(crate) condition: Option<Condition>,
}

/// A data breakpoint, and its writes that the replay has not reached yet.
type PendingWrites<'a> = (&'a Breakpoint, Peekable<Box<dyn Iterator<Item = Write> + 'a>>);

impl ResolvedBreakpoints {
    /// A breakpoint whose step or whose condition's names this version lacks is left out.
    pub(crate) fn new(
        code: DebugCode,
        breakpoints: &[Arc<Breakpoint>],
        sources: &SharedSources,
    ) -> ResolvedBreakpoints {
        let (mut by_site, mut watchpoints) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for breakpoint in breakpoints {
            let anchor = match &breakpoint.site {
                BreakpointSite::Step(anchor, _) => anchor,
                BreakpointSite::Data(path) => {
                    watchpoints.push((path.clone(), breakpoint.clone()));
                    continue;
                }
            };
            let renamed = anchor.before_renaming(&code, &sources.lock().running);
            for (id, step_info, _) in
                renamed.as_ref().unwrap_or(anchor).find(&code).filter(|it| it.2)
            {
                let compile =
                    |text| Condition::compile(&sources.lock(), &code, (id, step_info.scope), text);
                if let Ok(condition) =
                    breakpoint.request.condition.as_deref().map(compile).transpose()
                {
                    let resolved = ResolvedBreakpoint { breakpoint: breakpoint.clone(), condition };
                    by_site.entry((id, step_info.site)).or_default().push(resolved);
                }
            }
        }
        ResolvedBreakpoints { code: Arc::new(code), by_site, watchpoints, sources: sources.clone() }
    }

    /// The first step from `first` on that hits a breakpoint, or for which `goal` returns a reason.
    /// Hits on the way are counted and logged.
    pub(crate) fn first_stop(
        &self,
        replay: &TickReplay,
        first: u64,
        mut goal: impl FnMut(u64, &[Activation]) -> Option<Reason>,
        mut log: impl FnMut(String, Location),
    ) -> Option<Stop> {
        let mut pending: Vec<PendingWrites> = Vec::new();
        for (path, breakpoint) in &self.watchpoints {
            let changes = sorted_writes(replay, path).into_iter();
            let writes = changes.filter(move |it| it.end > first).map(|it| replay.trace(it));
            let writes: Box<dyn Iterator<Item = _>> =
                Box::new(writes.filter(move |it| it.step >= first));
            pending.push((breakpoint, writes.peekable()));
        }
        let mut stop = None;
        _ = replay.run(|step, stack| {
            if step < first {
                return Continue(());
            }
            let here = || replay.stop(stack, Reason::Step);
            let mut hits = Vec::new();
            for (breakpoint, note) in self.hits_at(replay, stack).filter(|it| it.0.count_hit()) {
                match &breakpoint.request.log_message {
                    Some(text) => log(self.interpolate(text, &here()), here().location()),
                    None => hits.push((breakpoint, note)),
                }
            }
            for (breakpoint, writes) in &mut pending {
                while let Some(write) = writes.next_if(|write| write.step <= step) {
                    let note = self
                        .test_watchpoint(breakpoint, &write, here)
                        .filter(|_| breakpoint.count_hit());
                    hits.extend(note.map(|note| (*breakpoint, Some(note))));
                }
            }
            stop =
                stop_reason(&hits).or_else(|| goal(step, stack)).map(|it| replay.stop(stack, it));
            if stop.is_some() { Break(()) } else { Continue(()) }
        });
        stop
    }

    /// The last step before `end` that hits a breakpoint or is no deeper than `depth`. It is `None`
    /// too if the user has asked for a pause.
    pub(crate) fn last_stop(&self, replay: &TickReplay, end: u64, depth: usize) -> Option<Stop> {
        let mut last = None;
        _ = replay.run(|step, stack| {
            if step >= end || replay.pause.is_requested() {
                return Break(());
            }
            let is_goal = || depth > 0 && replay.depth(stack) <= depth;
            let found = stop_reason(&Vec::from_iter(self.hits_at(replay, stack)));
            if let Some(reason) = found.or_else(|| is_goal().then_some(Reason::Step)) {
                last = Some((step, reason));
            }
            Continue(())
        });
        for (path, breakpoint) in &self.watchpoints {
            let after = last.as_ref().map_or(0, |(step, _)| *step);
            let changes = sorted_writes(replay, path).into_iter().rev();
            let changes = changes.filter(|it| it.step < end && it.end > after);
            let mut writes =
                changes.map(|it| replay.trace(it)).filter(|it| (after..end).contains(&it.step));
            let hit = writes.find_map(|write| {
                let note = self.test_watchpoint(breakpoint, &write, || {
                    replay.stop_at(write.step, Reason::Step)
                })?;
                Some((write.step, stop_reason(&[(breakpoint, Some(note))])?))
            });
            last = hit.or(last);
        }
        last.filter(|_| !replay.pause.is_requested())
            .map(|(step, reason)| replay.stop_at(step, reason))
    }

    /// The breakpoints at this step whose conditions are not false, each with any fault of it.
    fn hits_at<'a>(
        &'a self,
        replay: &TickReplay,
        stack: &[Activation],
    ) -> impl Iterator<Item = (&'a Breakpoint, Option<String>)> {
        let top = &stack[stack.len() - 1];
        self.by_site.get(&(top.function, top.site)).into_iter().flatten().filter_map(|resolved| {
            match resolved
                .condition
                .as_ref()
                .map_or(Ok(true), |it| it.holds(stack, replay.invocation.tick()))
            {
                Ok(holds) => holds.then_some((&*resolved.breakpoint, None)),
                Err(fault) => {
                    Some((&*resolved.breakpoint, Some(format!("the condition failed: {fault}"))))
                }
            }
        })
    }

    /// Describes a write, unless the breakpoint's condition is false.
    fn test_watchpoint(
        &self,
        breakpoint: &Breakpoint,
        write: &Write,
        stop: impl Fn() -> Stop,
    ) -> Option<String> {
        let (old, new) = write.values();
        let note = format!("`{}` changes from {old} to {new}", write.place);
        let Some(condition) = &breakpoint.request.condition else { return Some(note) };
        let values = [("old", &write.old), ("new", &write.new)];
        let values = values.map(|(name, it)| Variable::new(name, write.ty.clone(), it.clone()));
        let stop = stop();
        match self.sources.lock().evaluate_with(&stop, stop.calls.len() - 1, condition, &values) {
            Ok(result) => (result.value != Some(Value::Bool(false))).then_some(note),
            Err(error) => Some(format!("{note}; the condition failed: {error}")),
        }
    }

    fn interpolate(&self, mut message: &str, stop: &Stop) -> String {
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
fn sorted_writes(replay: &TickReplay, path: &StatePath) -> Vec<Write> {
    let mut changes = replay.changes_of_state(path);
    changes.sort_by_key(|write| write.step);
    changes
}

fn stop_reason(hits: &[(&Breakpoint, Option<String>)]) -> Option<Reason> {
    let target: BreakpointTarget = hits.last()?.0.request.target.clone();
    let ids = hits.iter().map(|(breakpoint, _)| breakpoint.request.id).collect();
    Some(Reason::Breakpoint { ids, target, note: hits.iter().rev().find_map(|it| it.1.clone()) })
}
