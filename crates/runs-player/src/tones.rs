//! A ring buffer of the tones of recent ticks, numbered so that each listener gets each one once.

use std::collections::VecDeque;

use runs_ir::Game;
use runs_value::{Memory, Name, Region};
use serde::Serialize;

use crate::view_records::{FieldOffsets, for_each_record};

/// A listener that is further behind than this misses the oldest.
const MAX_TONES: usize = 1024;
const MAX_SECONDS: f64 = 10.0;
/// The members of `view:wave`.
const WAVES: [&str; 5] = ["square", "sine", "triangle", "sawtooth", "noise"];

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Tone {
    tick: u64,
    frequency: f64,
    slide: f64,
    duration: f64,
    volume: f64,
    pan: f64,
    wave: &'static str,
}

#[derive(Default)]
pub(crate) struct Tones {
    /// The `produces:` entries that hold tones, by where they are.
    sources: Vec<(Region, usize, FieldOffsets<6>)>,
    recent: VecDeque<Tone>,
    count: usize,
}

impl Tones {
    pub(crate) fn bind(&mut self, game: &Game) {
        let source = |name: &Name| {
            let (region, position) = game.tick.home(name, Region::Produces);
            let ty = game.tick.ty(region).as_record()?.fields()[position].ty.innermost();
            let paths = ["frequency", "slide", "duration", "volume", "pan", "wave"];
            Some((region, position, FieldOffsets::of(ty, paths)?))
        };
        self.sources = game.produced.iter().filter_map(source).collect();
    }

    /// Collects the tones of a tick that has just run under the game that is bound.
    pub(crate) fn collect(&mut self, memory: &Memory, tick: u64) {
        for (region, position, offsets) in &self.sources {
            let Some(produced) = memory.flat(*region).part(*position) else { continue };
            for_each_record(produced, &mut |tone| {
                let numbers = offsets.read(tone);
                let [frequency, slide, duration, volume, pan, wave] = numbers;
                if numbers.iter().all(|it| it.is_finite()) && duration > 0.0 && volume > 0.0 {
                    self.count += 1;
                    self.recent.push_back(Tone {
                        tick,
                        frequency,
                        slide,
                        duration: duration.min(MAX_SECONDS),
                        volume: volume.min(1.0),
                        pan: pan.clamp(-1.0, 1.0),
                        wave: WAVES[wave as usize],
                    });
                }
            });
        }
        self.recent.drain(..self.recent.len().saturating_sub(MAX_TONES));
    }

    /// How many there have ever been.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Those that came after an earlier [`Tones::count`].
    pub(crate) fn since(&self, count: usize) -> Vec<Tone> {
        self.recent.range(self.recent.len().saturating_sub(self.count - count)..).cloned().collect()
    }
}
