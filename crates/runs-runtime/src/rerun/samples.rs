//! The past of some numbers, rebuilt from a stretch so that the game need not wait for it.

use std::ops::Range;
use std::sync::Arc;

use runs_ir::{Entry, Game};

use super::Stretch;
use crate::engine::Code;
use crate::history::Event;
use crate::place::Place;

impl Stretch {
    /// A row for each of these ticks, with what [`Runner::number`](crate::Runner::number) gave then
    /// for each path. The paths are those of `game`, and follow a field back through its renames.
    /// It compiles each version that it runs, so call it off the game's thread.
    ///
    /// The ticks must be in the stretch, and not its last.
    pub fn sample(
        &self,
        game: &Game,
        paths: &[String],
        ticks: Range<u64>,
    ) -> Vec<Vec<Option<f64>>> {
        let versions = self.versions();
        let places: Vec<_> = paths.iter().map(|path| places(path, &game.tick, &versions)).collect();
        let (mut moment, mut version, mut machine) = ((*self.start).clone(), 0, None);
        let mut events = self.events.iter().peekable();
        let mut rows = Vec::new();
        for tick in moment.at.tick..ticks.end {
            if tick > moment.at.tick {
                let machine = machine.get_or_insert_with(|| versions[version].replayer());
                moment.advance(&mut **machine).expect("a tick gives the same result every time");
            }
            while let Some((_, event)) = events.next_if(|(before, _)| *before == tick) {
                event.apply(&mut moment);
                if let Event::Reload { .. } = event {
                    (version, machine) = (version + 1, None);
                }
            }
            if ticks.contains(&tick) {
                let places = places.iter().map(|places| places[version].as_ref());
                rows.push(places.map(|place| place?.number(&moment.memory)).collect());
            }
        }
        rows
    }

    /// The code at the start, and after each reload.
    fn versions(&self) -> Vec<&Arc<Code>> {
        let reloaded = self.events.iter().filter_map(|(_, event)| match event {
            Event::Reload { code, .. } => Some(code),
            _ => None,
        });
        [&self.start.code].into_iter().chain(reloaded).collect()
    }
}

/// Where each version has the number that a later one has at this path.
fn places<'a>(path: &str, mut later: &'a Entry, versions: &[&'a Arc<Code>]) -> Vec<Option<Place>> {
    let mut place = Place::of_number_in(later, path);
    let backwards = versions.iter().rev().map(|code| {
        let entry = &code.game.tick;
        place = match &place {
            Some(place) => place.before_reload(entry, later),
            // A field may be gone for a while, and come back.
            None if Place::of_number_in(later, path).is_none() => Place::of_number_in(entry, path),
            None => None,
        };
        later = entry;
        place.clone()
    });
    let mut places: Vec<_> = backwards.collect();
    places.reverse();
    places
}
