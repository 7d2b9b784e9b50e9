//! Renders a simulation as text and as JSON.

use std::fmt;

use serde_json::{Value as Json, json};

use super::{CumulativeCounts, Distribution, Simulation};
use crate::formatting::{count, number, write_table};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MAX_BARS: usize = 20;
const MAX_ENDINGS: usize = 10;

impl Simulation<'_> {
    pub fn to_json(&self) -> Json {
        let Simulation { net, options, .. } = self;
        let state = |(state, times): (usize, &CumulativeCounts)| {
            let summary = json!({
                "reached": times.count(),
                "share": self.share(times.count()),
                "first_step": times.distribution().map(Distribution::to_json),
            });
            (net.id(state).as_str(), summary)
        };
        let mark = |(position, mark): (usize, usize)| {
            let over_time = self.samples.iter().map(|sample| {
                let mut distribution = sample.distributions[position].to_json();
                distribution["step"] = sample.step.into();
                distribution
            });
            (net.id(mark).as_str(), Json::from_iter(over_time))
        };
        let ending = |(states, times): (&Vec<usize>, &CumulativeCounts)| {
            json!({
                "states": Json::from_iter(states.iter().map(|&state| net.id(state).as_str())),
                "count": times.count(),
                "step": times.distribution().map(Distribution::to_json),
            })
        };
        json!({
            "runs": options.playthroughs,
            "steps": options.steps,
            "seed": options.seed,
            "states": Json::from_iter(self.arrivals.iter().enumerate().map(state)),
            "marks": Json::from_iter(net.marks().enumerate().map(mark)),
            "verbs": Json::from_iter(net.verbs.iter().map(|it| it.id.as_str()).zip(self.firings.clone())),
            "deadlocks": Json::from_iter(self.endings.iter().map(ending)),
            "unfinished": self.unfinished(),
            "start": net.start_as_json(),
        })
    }

    pub(super) fn summary(&self) -> String {
        let (playthroughs, steps) = (
            count(self.options.playthroughs, "random playthrough"),
            count(self.options.steps, "Verb"),
        );
        format!("{playthroughs} of up to {steps}, from seed {}", self.options.seed)
    }

    pub(super) fn share(&self, playthroughs: u32) -> f64 {
        f64::from(playthroughs) / f64::from(self.options.playthroughs)
    }

    /// Only none is 0%, and only all is 100%.
    pub(super) fn percent(&self, playthroughs: u32) -> String {
        match self.share(playthroughs) * 100.0 {
            0.0 => "0%".to_owned(),
            100.0 => "100%".to_owned(),
            ..0.1 => "<0.1%".to_owned(),
            percent => format!("{:.1}%", percent.min(99.9)),
        }
    }

    /// How the playthroughs ended: where, how many, and the median step.
    pub(super) fn outcomes(&self) -> Vec<(String, u32, Option<i64>)> {
        let endings = self.endings.iter().take(MAX_ENDINGS).map(|(states, times)| {
            (
                format!("at {}", self.net.describe_states(states)),
                times.count(),
                times.distribution().map(|it| it.median),
            )
        });
        let others = self.endings.values().skip(MAX_ENDINGS).map(CumulativeCounts::count).sum();
        let rest = [
            ("elsewhere".to_owned(), others, None),
            ("still playing".to_owned(), self.unfinished(), None),
        ];
        endings.chain(rest).filter(|&(_, count, _)| count > 0).collect()
    }

    pub(super) fn firings_each(&self, verb: usize) -> f64 {
        self.firings[verb] as f64 / f64::from(self.options.playthroughs)
    }

    fn unfinished(&self) -> u32 {
        self.options.playthroughs - self.endings.values().map(CumulativeCounts::count).sum::<u32>()
    }

    /// A Mark's mean, from the first step to the last.
    fn sparkline(&self, mark: usize) -> String {
        let (last, bars) = (self.samples.len() - 1, self.samples.len().min(MAX_BARS));
        let means = (0..bars)
            .map(|bar| self.samples[bar * last / (bars - 1).max(1)].distributions[mark].mean);
        let top = means.clone().fold(f64::MIN_POSITIVE, f64::max);
        means.map(|mean| BARS[(mean / top * 7.0).round() as usize]).collect()
    }
}

impl fmt::Display for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let net = self.net;
        writeln!(f, "{}: {}.", net.heading(), self.summary())?;
        net.write_start(f)?;
        let states = self.arrivals.iter().enumerate().map(|(state, times)| {
            let steps = times.distribution().map(|it| [it.min, it.median, it.p90].map(number));
            let [soonest, median, late] = steps.unwrap_or_default();
            [net.id(state).to_string(), self.percent(times.count()), soonest, median, late]
        });
        let heads = ["State", "reached", "soonest", "median", "90% by"].map(String::from);
        write_table(
            f,
            "How often each State is reached, and after how many Verbs",
            [heads].into_iter().chain(states),
        )?;

        let last = &self.samples[self.samples.len() - 1];
        let marks =
            net.marks().zip(&last.distributions).enumerate().map(|(position, (mark, it))| {
                let [min, p10, median, p90, max] =
                    [it.min, it.p10, it.median, it.p90, it.max].map(number);
                [net.id(mark).to_string(), min, p10, median, p90, max, self.sparkline(position)]
            });
        let heads =
            ["Mark", "least", "10%", "median", "90%", "most", "mean over time"].map(String::from);
        let heads = (!net.marks().is_empty()).then_some(heads);
        write_table(
            f,
            &format!("Marks after {}", count(last.step, "Verb")),
            heads.into_iter().chain(marks),
        )?;

        let verbs = net
            .verbs
            .iter()
            .enumerate()
            .map(|(verb, it)| [it.id.to_string(), format!("{:.2}", self.firings_each(verb))]);
        write_table(f, "Firings of each Verb in a mean playthrough", verbs)?;
        let outcomes = self.outcomes().into_iter().map(|(place, playthroughs, median)| {
            let median = median.map(|step| format!("after a median of {}", count(step, "Verb")));
            [place, self.percent(playthroughs), median.unwrap_or_default()]
        });
        write_table(f, "How playthroughs end", outcomes)
    }
}

impl Distribution {
    fn to_json(self) -> Json {
        let Distribution { min, p10, median, p90, max, mean } = self;
        json!({ "min": min, "p10": p10, "median": median, "p90": p90, "max": max, "mean": mean })
    }
}
