//! Samples the past of some numbers by replaying a segment, so that the game need not wait.

use std::ops::Range;

use super::HistorySegment;
use crate::history::Event;
use crate::path::NumberPath;

impl HistorySegment {
    /// A row for each of these ticks, with what [`Runner::number`](crate::Runner::number) gave then
    /// for each path. A path follows its field back through renames. This compiles each version
    /// that it runs, so call it off the game's thread.
    ///
    /// The ticks must be in the segment, and not its last.
    pub fn sample(&self, paths: &[String], ticks: Range<u64>) -> Vec<Vec<Option<f64>>> {
        let versions = &self.versions;
        let places: Vec<_> =
            paths.iter().map(|it| NumberPath::in_each_version(it, versions)).collect();
        let (mut snapshot, mut version, mut machine) = ((*self.start).clone(), 0, None);
        let mut events = self.events.iter().peekable();
        let mut rows = Vec::new();
        for tick in snapshot.at.tick..ticks.end {
            if tick > snapshot.at.tick {
                let machine = machine.get_or_insert_with(|| versions[version].recompile());
                snapshot.advance(&mut **machine).expect("a tick gives the same result every time");
            }
            while let Some((_, event)) = events.next_if(|(before, _)| *before == tick) {
                event.apply(&mut snapshot);
                if let Event::Reload { .. } = event {
                    (version, machine) = (version + 1, None);
                }
            }
            if ticks.contains(&tick) {
                let places = places.iter().map(|places| places[version].as_ref());
                rows.push(places.map(|place| place?.number(&snapshot.memory)).collect());
            }
        }
        rows
    }
}
