//! The recent values of the numbers that are plotted.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use runs_runtime::{MarkKind, Rerun, Runner, Side};
use serde::Serialize;

/// A plot shows up to this many ticks before the one that is shown, and in a replay after it too.
const WINDOW: u64 = 600;
/// Filling in a plot's past replays ticks on the game's thread, so a slow game gets fewer of them.
const LONGEST_FILL: Duration = Duration::from_millis(10);
/// A plot that no one has asked for in this time is dropped.
const UNWANTED: Duration = Duration::from_secs(5);

#[derive(Serialize)]
pub(crate) struct Plot {
    path: String,
    /// The one that is shown.
    tick: u64,
    points: Vec<(u64, Option<f64>)>,
    /// In a replay, what really happened.
    ghost: Vec<(u64, Option<f64>)>,
}

#[derive(Default)]
pub(super) struct Plots {
    series: HashMap<String, Series>,
    /// A moving average.
    tick_time: Duration,
}

struct Series {
    /// By tick: the value, and the ghost's.
    values: BTreeMap<u64, [Option<f64>; 2]>,
    asked: Instant,
}

impl Plots {
    pub(super) fn clear(&mut self) {
        self.series.clear();
    }

    pub(super) fn note_tick(&mut self, runner: &Runner, took: Duration) {
        self.tick_time = (self.tick_time * 15 + took) / 16;
        self.series.retain(|path, series| {
            let follows = series.last_tick() == Some(runner.ticks() - 1);
            series.follow_game(runner, path);
            follows && series.asked.elapsed() < UNWANTED
        });
    }

    /// A rerun has no history, so its plots fill in as it loops.
    pub(super) fn note_rerun(&mut self, rerun: &Rerun) {
        self.series.iter_mut().for_each(|(path, series)| series.follow_rerun(rerun, path));
    }

    pub(super) fn of_game(&mut self, runner: &mut Runner, path: String, is_going: bool) -> Plot {
        let (now, from) = (runner.ticks(), self.first_to_fill(runner, is_going));
        let series = self.series(&path);
        if series.last_tick() != Some(now) {
            let values = runner.sample(&path, from..now).into_iter().map(|value| [value, None]);
            series.values = (from..now).zip(values).collect();
        }
        // An edit or a reload may have changed the newest.
        series.follow_game(runner, &path);
        Plot { path, tick: now, points: series.side(0), ghost: Vec::new() }
    }

    pub(super) fn of_rerun(&mut self, rerun: &Rerun, path: String) -> Plot {
        let series = self.series(&path);
        series.follow_rerun(rerun, &path);
        Plot { path, tick: rerun.ticks(), points: series.side(0), ghost: series.side(1) }
    }

    /// Ticks from before a reload need their code compiled again, which a running game cannot wait for.
    fn first_to_fill(&self, runner: &Runner, is_going: bool) -> u64 {
        let affordable = LONGEST_FILL.div_duration_f64(self.tick_time) as u64;
        let mut reloads = runner.marks().filter(|mark| matches!(mark.kind, MarkKind::Reload(_)));
        let reloaded = reloads.next_back().filter(|_| is_going).map_or(0, |mark| mark.tick);
        let first = runner.ticks().saturating_sub(WINDOW.min(affordable));
        first.max(*runner.history().start()).max(reloaded)
    }

    fn series(&mut self, path: &str) -> &mut Series {
        let asked = Instant::now();
        self.series.retain(|kept, series| kept == path || asked - series.asked < UNWANTED);
        let series =
            self.series.entry(path.into()).or_insert(Series { values: BTreeMap::new(), asked });
        series.asked = asked;
        series
    }
}

impl Series {
    fn last_tick(&self) -> Option<u64> {
        self.values.keys().next_back().copied()
    }

    fn side(&self, side: usize) -> Vec<(u64, Option<f64>)> {
        self.values.iter().map(|(&tick, values)| (tick, values[side])).collect()
    }

    fn follow_game(&mut self, runner: &Runner, path: &str) {
        self.set(runner.ticks(), [runner.number(path).ok().flatten(), None]);
    }

    fn follow_rerun(&mut self, rerun: &Rerun, path: &str) {
        self.set(rerun.ticks(), [Side::New, Side::Old].map(|side| rerun.number(side, path)));
    }

    fn set(&mut self, tick: u64, values: [Option<f64>; 2]) {
        self.values.insert(tick, values);
        self.values.retain(|kept, _| kept.abs_diff(tick) <= WINDOW);
    }
}
