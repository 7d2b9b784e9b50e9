//! A fixed-timestep accumulator, which says when ticks are due.

use std::time::{Duration, Instant};

/// A game that falls further behind than this slows down, and does not rush to catch up.
const MAX_SECONDS_BEHIND: f64 = 0.25;
pub(crate) const MAX_WAIT: Duration = Duration::from_secs(1);

/// Rates are in ticks a second.
pub(crate) struct Pacer {
    /// The ticks that were due at `counted` and have not been taken.
    accumulated: f64,
    updated_at: Instant,
}

impl Pacer {
    pub(crate) fn starting(now: Instant) -> Pacer {
        Pacer { accumulated: 0.0, updated_at: now }
    }

    /// Says whether a tick is due, and if so counts it as run.
    pub(crate) fn take(&mut self, now: Instant, rate: f64) -> bool {
        let accumulated = self.accumulated_at(now, rate);
        let is_due = accumulated >= 1.0;
        *self = Pacer { accumulated: accumulated - f64::from(is_due), updated_at: now };
        is_due
    }

    pub(crate) fn until_due(&self, now: Instant, rate: f64) -> Duration {
        let seconds = (1.0 - self.accumulated_at(now, rate)) / rate;
        Duration::from_secs_f64(seconds.clamp(0.0, MAX_WAIT.as_secs_f64()))
    }

    fn accumulated_at(&self, now: Instant, rate: f64) -> f64 {
        let accumulated = self.accumulated + (now - self.updated_at).as_secs_f64() * rate;
        accumulated.min(2.0 + rate * MAX_SECONDS_BEHIND)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From outside, this could only be tested against the real clock.
    #[test]
    fn ticks_keep_to_the_rate_and_a_stall_is_not_made_up_for() {
        // The rate, the milliseconds between wakings, how many wakings, and the ticks taken.
        let cases =
            [(60.0, 7, 1001, 420), (60.0, 101, 100, 606), (0.5, 900, 10, 4), (60.0, 9000, 1, 17)];
        for (rate, gap, wakings, expected) in cases {
            let start = Instant::now();
            let mut pacer = Pacer::starting(start);
            let mut taken = 0;
            for waking in 1..=wakings {
                let now = start + Duration::from_millis(gap * waking) + Duration::from_micros(1);
                taken += (0..).take_while(|_| pacer.take(now, rate)).count();
                assert!(pacer.until_due(now, rate) > Duration::ZERO);
            }
            assert_eq!(taken, expected, "at {rate} with gaps of {gap} ms");
        }
    }
}
