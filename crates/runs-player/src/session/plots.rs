//! The recent values of the numbers that are plotted.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use runs_runtime::{Rerun, Runner, Side};
use serde::Serialize;

/// A plot shows up to this many ticks before the one that is shown.
const WINDOW: u64 = 600;
/// Filling in a plot's past replays ticks on the game's thread, so a slow game gets fewer of them.
const LONGEST_FILL: Duration = Duration::from_millis(40);
/// A plot that no one has asked for in this time is dropped.
const UNWANTED: Duration = Duration::from_secs(5);

/// Ticks and values.
type Points = VecDeque<(u64, Option<f64>)>;

#[derive(Serialize)]
pub(crate) struct Plot {
    path: String,
    points: Points,
}

#[derive(Default)]
pub(super) struct Plots {
    series: HashMap<String, Series>,
    /// A moving average.
    tick_time: Duration,
}

struct Series {
    points: Points,
    asked: Instant,
}

impl Plots {
    pub(super) fn clear(&mut self) {
        self.series.clear();
    }

    pub(super) fn note_tick(&mut self, runner: &Runner, took: Duration) {
        self.tick_time = (self.tick_time * 15 + took) / 16;
        let tick = runner.ticks();
        self.series.retain(|path, series| {
            let follows = series.last_tick() == Some(tick - 1);
            series.push(tick, runner.number(path).ok().flatten());
            follows && series.asked.elapsed() < UNWANTED
        });
    }

    pub(super) fn of_game(&mut self, runner: &mut Runner, path: String) -> Plot {
        let affordable = LONGEST_FILL.div_duration_f64(self.tick_time) as u64;
        let (series, now) = (self.series(&path), runner.ticks());
        if series.last_tick() != Some(now) {
            let ticks =
                now.saturating_sub(WINDOW.min(affordable)).max(*runner.history().start())..=now;
            series.points = ticks.clone().zip(runner.sample(&path, ticks)).collect();
        }
        Plot { points: series.points.clone(), path }
    }

    /// A rerun has no history, so its plots grow by a point each time they are asked for.
    pub(super) fn of_rerun(&mut self, rerun: &Rerun, paths: Vec<String>) -> Vec<Plot> {
        let state = (!paths.is_empty()).then(|| rerun.report(Side::New).state).unwrap_or_default();
        let plot = |path: String| {
            let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
            let series = self.series(&path);
            series.points.retain(|&(tick, _)| tick < rerun.ticks());
            series.push(rerun.ticks(), state.pointer(&pointer).and_then(|value| value.as_f64()));
            Plot { points: series.points.clone(), path }
        };
        paths.into_iter().map(plot).collect()
    }

    fn series(&mut self, path: &str) -> &mut Series {
        let asked = Instant::now();
        self.series.retain(|kept, series| kept == path || asked - series.asked < UNWANTED);
        let series =
            self.series.entry(path.into()).or_insert(Series { points: Points::new(), asked });
        series.asked = asked;
        series
    }
}

impl Series {
    fn last_tick(&self) -> Option<u64> {
        self.points.back().map(|&(tick, _)| tick)
    }

    fn push(&mut self, tick: u64, value: Option<f64>) {
        self.points.push_back((tick, value));
        while self.points.pop_front_if(|(oldest, _)| *oldest + WINDOW < tick).is_some() {}
    }
}
