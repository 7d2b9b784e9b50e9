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

const VERSIONS_KEPT: usize = 4;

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
                When::Init => _ = run(&mut when.memory(runner, &traps.code)),
                When::Tick(_) => runner.attempt_tick(run),
            }
            if let Some(verdict) = verdict {
                return verdict;
            }
        }
    }

    /// Has `examine` look at each of these ticks in which a breakpoint may be hit, from the last,
    /// until it finds something. After a pause, the error is the earliest tick that was searched.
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
                let verdict = self.scout(runner, When::Tick(tick));
                if self.pause.is_asked() {
                    return Err(ticks.end);
                } else if verdict != Verdict::Clear {
                    suspects.push(tick);
                    seek(runner, tick + 1);
                }
            }
            for tick in suspects.into_iter().rev() {
                seek(runner, tick);
                let (take, traps) = self.take(runner, When::Tick(tick));
                match examine(take, &traps) {
                    _ if self.pause.is_asked() => return Err(tick + 1),
                    None => {}
                    found => return Ok(found),
                }
            }
            (ticks.end, length) = (stretch.start, (length * 8).min(LONGEST_STRETCH));
        }
        Ok(None)
    }

    fn post(&mut self, runner: &Runner, when: When) -> &Post {
        let entry = match when {
            When::Init => {
                runner.first_game().and_then(|game| game.init.as_ref()).expect("there is an `init`")
            }
            When::Tick(_) => &runner.game().tick,
        };
        let is_it = |post: &Post| Arc::ptr_eq(&post.traps.code.entry.program, &entry.program);
        match self.posts.iter().position(is_it) {
            Some(0) => {}
            Some(position) => self.posts[..=position].rotate_right(1),
            None => {
                let traps =
                    Arc::new(Traps::new(Code::new(entry), &self.breakpoints, &self.sources));
                self.posts.truncate(VERSIONS_KEPT - 1);
                self.posts.insert(0, Post { traps, scout: None });
            }
        }
        &self.posts[0]
    }
}
