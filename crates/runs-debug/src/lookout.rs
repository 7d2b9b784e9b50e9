//! Some breakpoints, made ready for each version of the code as ticks of it come by.

use std::ops::Range;
use std::sync::Arc;

use runs_runtime::Runner;

use crate::breakpoints::Breakpoint;
use crate::outline::Code;
use crate::pilot::Pause;
use crate::scout::{Scout, Verdict};
use crate::sources::SharedSources;
use crate::take::{Take, When};
use crate::traps::Traps;

/// The ticks and the views of a few versions.
const POSTS_KEPT: usize = 8;

/// History only runs forwards, so a search backwards runs ever longer stretches, up to this.
const LONGEST_STRETCH: u64 = 1 << 14;

pub(crate) struct Lookout {
    breakpoints: Vec<Arc<Breakpoint>>,
    sources: SharedSources,
    pause: Pause,
    /// The one that was used last is first.
    posts: Vec<Post>,
}

struct Post {
    traps: Arc<Traps>,
    scout: Option<Scout>,
}

impl Lookout {
    pub(crate) fn new(
        breakpoints: Vec<Arc<Breakpoint>>,
        sources: &SharedSources,
        pause: &Pause,
    ) -> Lookout {
        Lookout { breakpoints, sources: sources.clone(), pause: pause.clone(), posts: Vec::new() }
    }

    /// The runner must be at that tick, as for [`Lookout::scout`].
    pub(crate) fn take(&mut self, runner: &mut Runner, when: When) -> (Take, Arc<Traps>) {
        let traps = self.post(runner, when).traps.clone();
        let (code, pause) = (traps.code.clone(), self.pause.clone());
        (Take { when, memory: when.memory(runner, &code), code, pause }, traps)
    }

    pub(crate) fn scout(&mut self, runner: &mut Runner, when: When) -> Verdict {
        self.post(runner, when);
        let Post { traps, scout } = &mut self.posts[0];
        let scout = scout.get_or_insert_with(|| Scout::new(traps));
        loop {
            let mut verdict = None;
            let mut run = |memory: &mut _| {
                let attempt;
                (attempt, verdict) = scout.run(memory, when.tick(), &self.pause);
                attempt
            };
            match when {
                When::Tick(_) => runner.attempt_tick(run),
                _ => _ = run(&mut when.memory(runner, &traps.code)),
            }
            if let Some(verdict) = verdict {
                return verdict;
            }
        }
    }

    /// Whether the view of the moment that is shown has a breakpoint. No other view is run.
    pub(crate) fn watches_view(&mut self, runner: &Runner) -> bool {
        let view = When::View(runner.ticks());
        !self.breakpoints.is_empty()
            && runner.view().is_some()
            && view > When::first(runner)
            && !self.post(runner, view).traps.at.is_empty()
    }

    /// Has `examine` look at each of these ticks, and each view before one, in which a breakpoint
    /// may be hit, from the last, until it finds something. After a pause, the error is the
    /// earliest tick that was searched.
    pub(crate) fn search_back<T>(
        &mut self,
        runner: &mut Runner,
        mut ticks: Range<u64>,
        mut examine: impl FnMut(Take, &Traps) -> Option<T>,
    ) -> Result<Option<T>, u64> {
        let seek = |runner: &mut Runner, tick| runner.seek(tick).expect("history has the tick");
        let mut length = 1;
        while !ticks.is_empty() && !self.breakpoints.is_empty() {
            let stretch = ticks.end.saturating_sub(length).max(ticks.start)..ticks.end;
            let mut suspects = Vec::new();
            seek(runner, stretch.start);
            for tick in stretch.clone() {
                let view = When::View(tick);
                if self.watches_view(runner) && self.scout(runner, view) != Verdict::Clear {
                    suspects.push(view);
                }
                let verdict = self.scout(runner, When::Tick(tick));
                if self.pause.is_asked() {
                    return Err(ticks.end);
                } else if verdict != Verdict::Clear {
                    suspects.push(When::Tick(tick));
                    seek(runner, tick + 1);
                }
            }
            for when in suspects.into_iter().rev() {
                seek(runner, when.tick());
                let (take, traps) = self.take(runner, when);
                match examine(take, &traps) {
                    _ if self.pause.is_asked() => return Err(when.tick() + 1),
                    None => {}
                    found => return Ok(found),
                }
            }
            (ticks.end, length) = (stretch.start, (length * 8).min(LONGEST_STRETCH));
        }
        Ok(None)
    }

    fn post(&mut self, runner: &Runner, when: When) -> &Post {
        let entry = when.entry(runner).expect("the game has that code");
        let is_it = |post: &Post| Arc::ptr_eq(&post.traps.code.entry.program, &entry.program);
        match self.posts.iter().position(is_it) {
            Some(0) => {}
            Some(position) => self.posts[..=position].rotate_right(1),
            None => {
                let code = match when {
                    When::View(_) => Code::of_view(entry, &runner.game().tick),
                    _ => Code::new(entry),
                };
                let traps = Arc::new(Traps::new(code, &self.breakpoints, &self.sources));
                self.posts.truncate(POSTS_KEPT - 1);
                self.posts.insert(0, Post { traps, scout: None });
            }
        }
        &self.posts[0]
    }
}
