//! Time series of the numbers that are plotted, in a sliding window of ticks.
//!
//! Each new tick is sampled as it runs. Earlier ones must be run again, perhaps under older code
//! that must first be compiled, so that is done on another thread as a [`Backfill`].

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::time::{Duration, Instant};

use runs_runtime::{HistorySegment, Rerun, Runner, Side};
use serde::Serialize;

use super::PlayerHost;
use crate::Player;

/// A plot shows up to this many ticks before the one that is shown, and in a replay after it too.
const WINDOW: u64 = 600;
/// A plot that no one has asked for in this time is dropped.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);

/// A number at one tick, and in a replay its value under the old code.
type Sample = [Option<f64>; 2];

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
    /// Counts the times that the past has changed, which makes a backfill stale.
    generation: u64,
}

struct Series {
    samples: BTreeMap<u64, Sample>,
    last_requested: Instant,
}

/// A job that samples the earlier ticks that some plots lack.
pub(crate) struct Backfill {
    generation: u64,
    paths: Vec<String>,
    ticks: Range<u64>,
    segment: HistorySegment,
    /// Whether the segment is to be run under the newest code too.
    is_replay: bool,
}

impl PlayerHost {
    pub(crate) fn plot(&mut self, paths: Vec<String>) -> Vec<Plot> {
        let Some(runner) = &self.runner else { return Vec::new() };
        let rerun = self.replay.as_ref().and_then(|replay| replay.rerun.as_ref());
        let has_ghost = self.replay.as_ref().is_some_and(|replay| replay.has_true_past());
        let plots = paths.into_iter().map(|path| {
            let series = self.plots.series(&path);
            // An edit or a reload may have changed the newest.
            let (tick, last) = match rerun {
                Some(rerun) => (series.sample_rerun(rerun, &path), u64::MAX),
                None => (series.sample_game(runner, &path), runner.ticks()),
            };
            let side = |side: usize| -> Vec<_> {
                series.samples.range(..=last).map(|(&tick, it)| (tick, it[side])).collect()
            };
            let ghost = if rerun.is_some() && has_ghost { side(1) } else { Vec::new() };
            Plot { path, tick, points: side(0), ghost }
        });
        plots.collect()
    }

    /// `None` if these plots have all their ticks.
    pub(crate) fn backfill(&mut self, paths: Vec<String>) -> Option<Backfill> {
        let runner = self.runner.as_mut()?;
        let rerun = self.replay.as_ref().and_then(|replay| replay.rerun.as_ref());
        let (earliest, now) = match rerun {
            Some(rerun) => (*rerun.segment().ticks().start(), rerun.ticks()),
            None => (*runner.history().start(), runner.ticks()),
        };
        let window = now.saturating_sub(WINDOW).max(earliest)..now;
        let gaps =
            paths.iter().filter_map(|path| self.plots.series(path).missing_range(window.clone()));
        let ticks = gaps.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        let segment = match rerun {
            Some(rerun) => rerun.segment().clone(),
            None => {
                let from = runner.snapshot_tick(ticks.start)?;
                runner.segment(from..=now).ok()?
            }
        };
        let (generation, is_replay) = (self.plots.generation, rerun.is_some());
        Some(Backfill { generation, paths, ticks, segment, is_replay })
    }
}

impl Backfill {
    /// Slow. Sends the samples to the game's thread when it is done.
    pub(crate) fn run(self, player: &Player) {
        let rows = self.rows().unwrap_or_default();
        let Backfill { generation, paths, ticks, .. } = self;
        player.send(move |PlayerHost { plots, .. }| {
            if plots.generation != generation {
                return;
            }
            for (i, path) in paths.iter().enumerate() {
                let column = rows.iter().map(|row| row[i]);
                plots.series(path).samples.extend(ticks.clone().zip(column));
            }
        });
    }

    /// For each tick, a sample of each path.
    fn rows(&self) -> Option<Vec<Vec<Sample>>> {
        let Backfill { paths, ticks, segment, .. } = self;
        if !self.is_replay {
            let rows = segment.sample(paths, ticks.clone()).into_iter();
            return Some(rows.map(|row| row.into_iter().map(|it| [it, None]).collect()).collect());
        }
        let mut rerun = Rerun::new(segment.clone()).ok()?;
        let rows = ticks.clone().map(|tick| {
            while rerun.ticks() < tick && rerun.step() {}
            paths.iter().map(|path| sample_of(&rerun, path)).collect()
        });
        Some(rows.collect())
    }
}

impl Plots {
    pub(super) fn clear(&mut self) {
        self.forget_from(0);
    }

    /// To be called when history is cut at that tick.
    pub(super) fn forget_from(&mut self, tick: u64) {
        self.generation += 1;
        self.series.values_mut().for_each(|series| _ = series.samples.split_off(&tick));
    }

    pub(super) fn sample_tick(&mut self, runner: &Runner) {
        self.active().for_each(|(path, series)| _ = series.sample_game(runner, path));
    }

    pub(super) fn sample_rerun(&mut self, rerun: &Rerun) {
        self.active().for_each(|(path, series)| _ = series.sample_rerun(rerun, path));
    }

    fn active(&mut self) -> impl Iterator<Item = (&String, &mut Series)> {
        self.series.retain(|_, series| series.last_requested.elapsed() < IDLE_TIMEOUT);
        self.series.iter_mut()
    }

    fn series(&mut self, path: &str) -> &mut Series {
        let last_requested = Instant::now();
        self.series.retain(|kept, series| {
            kept == path || last_requested - series.last_requested < IDLE_TIMEOUT
        });
        let series = self
            .series
            .entry(path.into())
            .or_insert(Series { samples: BTreeMap::new(), last_requested });
        series.last_requested = last_requested;
        series
    }
}

impl Series {
    /// From the first of these ticks that it lacks to the last.
    fn missing_range(&self, ticks: Range<u64>) -> Option<Range<u64>> {
        let mut missing = ticks.filter(|tick| !self.samples.contains_key(tick));
        let first = missing.next()?;
        Some(first..missing.next_back().unwrap_or(first) + 1)
    }

    /// Returns the tick that it has sampled.
    fn sample_game(&mut self, runner: &Runner, path: &str) -> u64 {
        self.set(runner.ticks(), [runner.number(path).ok().flatten(), None])
    }

    fn sample_rerun(&mut self, rerun: &Rerun, path: &str) -> u64 {
        self.set(rerun.ticks(), sample_of(rerun, path))
    }

    fn set(&mut self, tick: u64, sample: Sample) -> u64 {
        self.samples.insert(tick, sample);
        self.samples.retain(|kept, _| kept.abs_diff(tick) <= WINDOW);
        tick
    }
}

fn sample_of(rerun: &Rerun, path: &str) -> Sample {
    [Side::New, Side::Old].map(|side| rerun.number(side, path))
}
