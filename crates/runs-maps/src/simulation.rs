//! Monte Carlo simulation: random playthroughs, in which each enabled Verb is as likely as any
//! other.
//!
//! They advance in lockstep, so a Mark's distribution is sampled as they go and no history is kept.

mod chart;
mod page;
mod report;

use indexmap::IndexMap;

use crate::formatting::number;
use crate::limits;
use crate::net::{GuardFault, Net};

/// When there are more samples than this, every other one is dropped.
const MAX_SAMPLES: usize = 200;

#[derive(Debug, Clone, Copy)]
pub struct SimulationOptions {
    pub playthroughs: u32,
    /// A playthrough that meets no deadlock ends after this many Verbs.
    pub steps: u32,
    pub seed: u64,
}

/// It prints as a report for people.
pub struct Simulation<'a> {
    net: &'a Net,
    options: SimulationOptions,
    /// For each State, when the playthroughs first reached it.
    arrivals: Vec<CumulativeCounts>,
    /// When the playthroughs met a deadlock, by which States held tokens. The commonest is first.
    endings: IndexMap<Vec<usize>, CumulativeCounts>,
    /// How often each Verb fired.
    firings: Vec<u64>,
    /// The last is of the last step that any playthrough took.
    samples: Vec<Sample>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SimulationError {
    #[error(transparent)]
    Fault(#[from] GuardFault),
    #[error("this Score is too large for that many playthroughs; the most is {}", number(.0))]
    TooLarge(usize),
}

/// Steps in order, each with how many playthroughs had done something by then.
#[derive(Default, Clone)]
struct CumulativeCounts(Vec<(u32, u32)>);

struct Sample {
    step: u32,
    /// For each Mark, over all playthroughs. One that has ended keeps its last amounts.
    distributions: Vec<Distribution>,
}

#[derive(Clone, Copy)]
struct Distribution {
    min: i64,
    p10: i64,
    median: i64,
    p90: i64,
    max: i64,
    mean: f64,
}

struct Playthrough {
    amounts: Vec<i64>,
    has_reached: Vec<bool>,
    random: fastrand::Rng,
    has_ended: bool,
}

impl Net {
    /// The same options give the same result on every platform.
    pub fn simulate(&self, options: SimulationOptions) -> Result<Simulation<'_>, SimulationError> {
        let playthroughs = options.playthroughs.clamp(1, limits::PLAYTHROUGHS);
        let options =
            SimulationOptions { playthroughs, steps: options.steps.min(limits::STEPS), ..options };
        let most = limits::SIMULATED_AMOUNTS / self.places.len();
        if playthroughs as usize > most {
            return Err(SimulationError::TooLarge(most));
        }
        let mut simulation = Simulation {
            net: self,
            options,
            arrivals: vec![CumulativeCounts::default(); self.states().len()],
            endings: IndexMap::new(),
            firings: vec![0; self.verbs.len()],
            samples: Vec::new(),
        };
        simulation.run()?;
        simulation.endings.sort_by(|_, a, _, b| b.count().cmp(&a.count()));
        Ok(simulation)
    }
}

impl Simulation<'_> {
    fn run(&mut self) -> Result<(), GuardFault> {
        let mut seeds = fastrand::Rng::with_seed(self.options.seed);
        let mut all: Vec<_> =
            (0..self.options.playthroughs).map(|_| self.begin(seeds.fork())).collect();
        let (mut enabled, mut stride) = (Vec::new(), 1);
        for step in 0..=self.options.steps {
            let sample =
                (step % stride == 0 || step == self.options.steps).then(|| self.sample(step, &all));
            for playthrough in all.iter_mut().filter(|it| !it.has_ended) {
                self.advance(playthrough, step, &mut enabled)?;
            }
            if step == self.options.steps || all.iter().all(|it| it.has_ended) {
                self.samples.push(sample.unwrap_or_else(|| self.sample(step, &all)));
                break;
            }
            self.samples.extend(sample);
            if self.samples.len() > MAX_SAMPLES {
                stride *= 2;
                self.samples.retain(|sample| sample.step % stride == 0);
            }
        }
        Ok(())
    }

    fn begin(&mut self, random: fastrand::Rng) -> Playthrough {
        let amounts = self.net.start.clone();
        self.net.occupied(&amounts).into_iter().for_each(|state| self.arrivals[state].add(0));
        let has_reached = self.net.states().map(|state| amounts[state] > 0).collect();
        Playthrough { amounts, has_reached, random, has_ended: false }
    }

    /// `step` counts the Verbs that have fired.
    fn advance(
        &mut self,
        playthrough: &mut Playthrough,
        step: u32,
        enabled: &mut Vec<usize>,
    ) -> Result<(), GuardFault> {
        let (net, Playthrough { amounts, has_reached, random, has_ended }) =
            (self.net, playthrough);
        net.find_enabled(amounts, enabled).map_err(|(verb, fault)| GuardFault {
            verb: net.verbs[verb].id.clone(),
            fault,
            when: format!("at step {step} of a playthrough"),
        })?;
        if enabled.is_empty() {
            *has_ended = true;
            self.endings.entry(net.occupied(amounts)).or_default().add(step);
        } else if step < self.options.steps {
            let verb = enabled[random.u32(..enabled.len() as u32) as usize];
            self.firings[verb] += 1;
            net.verbs[verb].fire(amounts);
            for &(place, _) in net.verbs[verb].changes.iter().filter(|(_, change)| *change > 0) {
                if has_reached.get_mut(place).is_some_and(|it| !std::mem::replace(it, true)) {
                    self.arrivals[place].add(step + 1);
                }
            }
        }
        Ok(())
    }

    fn sample(&self, step: u32, all: &[Playthrough]) -> Sample {
        let distribution =
            |mark: usize| Distribution::of(all.iter().map(|it| it.amounts[mark]).collect());
        Sample { step, distributions: self.net.marks().map(distribution).collect() }
    }
}

impl CumulativeCounts {
    fn add(&mut self, step: u32) {
        let count = self.count() + 1;
        self.0.pop_if(|(last, _)| *last == step);
        self.0.push((step, count));
    }

    fn count(&self) -> u32 {
        self.0.last().map_or(0, |&(_, count)| count)
    }

    fn count_by(&self, step: u32) -> u32 {
        self.0[..self.0.partition_point(|&(at, _)| at <= step)]
            .last()
            .map_or(0, |&(_, count)| count)
    }

    /// Over the playthroughs that got there, if any did.
    fn distribution(&self) -> Option<Distribution> {
        let mut steps = Vec::new();
        self.0.iter().for_each(|&(step, count)| steps.resize(count as usize, i64::from(step)));
        (!steps.is_empty()).then(|| Distribution::of(steps))
    }
}

impl Distribution {
    /// Each percentile is the least of the values that so many of them do not pass.
    fn of(mut values: Vec<i64>) -> Distribution {
        values.sort_unstable();
        let at = |percent: usize| values[(values.len() * percent).div_ceil(100).max(1) - 1];
        let mean =
            values.iter().map(|&it| i128::from(it)).sum::<i128>() as f64 / values.len() as f64;
        Distribution { min: at(0), p10: at(10), median: at(50), p90: at(90), max: at(100), mean }
    }
}
