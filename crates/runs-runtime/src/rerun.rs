//! Replay with my edit: a stretch of history, run again under new code beside what really happened.

mod difference;
mod pairing;
mod samples;

use std::ops::RangeInclusive;
use std::sync::Arc;

use runs_ir::Memory;

pub use self::difference::Difference;
use crate::engine::Code;
use crate::history::Event;
use crate::machines::Machines;
use crate::migration::carry_inputs;
use crate::moment::Moment;
use crate::place::{Edit, Place};
use crate::{Build, FaultReport, LoadError, Migration, Report, Save};

/// Some ticks of a game, from [`Runner::stretch`](crate::Runner::stretch). It is cheap to clone, can
/// go to another thread, and stays whole whatever becomes of the game.
#[derive(Debug, Clone)]
pub struct Stretch {
    pub(crate) start: Arc<Moment>,
    pub(crate) events: Arc<[(u64, Event)]>,
    pub(crate) end: u64,
    /// The code at the start, and then each later version. The last is the one to rerun under.
    pub(crate) versions: Vec<Arc<Code>>,
}

/// The two outcomes of a stretch, which step together.
pub struct Rerun {
    stretch: Stretch,
    machines: Machines,
    old: Moment,
    new: Moment,
    /// The start of the stretch, moved to the new code.
    new_start: Moment,
    lost_paths: Vec<String>,
    difference: Option<Difference>,
    fault: Option<FaultReport>,
    skipped_edits: Vec<(u64, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// What happened, under the code of that time.
    Old,
    /// What the new code makes of the same start, inputs and edits.
    New,
}

impl Stretch {
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.start.at.tick..=self.end
    }

    /// The same stretch, to be rerun under this build's code.
    pub fn under(&self, build: &Build) -> Stretch {
        let mut stretch = self.clone();
        stretch.versions.push(build.code.clone());
        stretch
    }

    /// The versions from that of a moment of the stretch to the last.
    fn versions_from(&self, moment: &Moment) -> &[Arc<Code>] {
        let position = self.versions.iter().position(|code| Arc::ptr_eq(code, &moment.code));
        &self.versions[position.expect("the moment is of this stretch")..]
    }
}

impl Rerun {
    /// Compiles both sides and runs them through once, so call it off the game's thread. The result
    /// is at the start of the stretch, and knows the first difference already.
    pub fn new(stretch: Stretch) -> Result<Rerun, LoadError> {
        let (mut new, mut migration) = ((*stretch.start).clone(), Migration::default());
        stretch.versions[1..].iter().for_each(|code| migration.extend(new.migrate_to(code)));
        let mut machines = Machines::new(Build::of(new.code.clone())?, usize::MAX);
        machines.newest_ran_all = false;
        let mut rerun = Rerun {
            old: (*stretch.start).clone(),
            new_start: new.clone(),
            new,
            lost_paths: migration.losses().map(|change| change.path.clone()).collect(),
            stretch,
            machines,
            difference: None,
            fault: None,
            skipped_edits: Vec::new(),
        };
        loop {
            if rerun.difference.is_none() && rerun.old.at.tick == rerun.new.at.tick {
                let versions = rerun.stretch.versions_from(&rerun.old);
                rerun.difference = Difference::between(&rerun.old, &rerun.new, versions);
            }
            if !rerun.step() {
                break;
            }
        }
        rerun.restart();
        Ok(rerun)
    }

    /// The first place in the whole stretch where the outcomes differ.
    pub fn difference(&self) -> Option<&Difference> {
        self.difference.as_ref()
    }

    /// A fault of the new code. That side stands still before the faulting tick.
    pub fn fault(&self) -> Option<&FaultReport> {
        self.fault.as_ref()
    }

    /// The values at the start of the stretch that were lost on the way to the new code.
    pub fn lost_paths(&self) -> &[String] {
        &self.lost_paths
    }

    /// The tick and path of each edit that the new side had no place for.
    pub fn skipped_edits(&self) -> &[(u64, String)] {
        &self.skipped_edits
    }

    /// How many of the game's ticks are complete.
    pub fn ticks(&self) -> u64 {
        self.old.at.tick
    }

    /// Runs one tick on each side. At the end of the stretch it does nothing, and gives `false`.
    pub fn step(&mut self) -> bool {
        let tick = self.old.at.tick;
        if tick == self.stretch.end {
            return false;
        }
        let has_faulted = self.new.at.tick != tick;
        let events = self.stretch.events.clone();
        let next = &events[self.old.at.events - self.stretch.start.at.events..];
        for (_, event) in next.iter().take_while(|(before, _)| *before == tick) {
            event.apply(&mut self.old);
            if !has_faulted {
                self.follow(event);
            }
        }
        self.machines.replay(&mut self.old, tick + 1);
        // Only the first pass runs into a fault, and nothing looks at the memory that it spoils.
        if !has_faulted
            && self.fault.as_ref().is_none_or(|fault| fault.tick != Some(tick))
            && let Err(fault) = self.new.advance(&mut *self.machines.newest.machine)
        {
            self.fault = Some(self.new.describe(fault));
        }
        true
    }

    /// Goes back to the start of the stretch.
    pub fn restart(&mut self) {
        self.old.clone_from(&self.stretch.start);
        self.new.clone_from(&self.new_start);
    }

    pub fn memory(&self, side: Side) -> &Memory {
        &self.moment(side).memory
    }

    /// As [`Runner::number`](crate::Runner::number), but also `None` if that side has no such number.
    /// The path is the new code's.
    pub fn number(&self, side: Side, path: &str) -> Option<f64> {
        let moment = self.moment(side);
        let places = Place::in_each_version(path, self.stretch.versions_from(moment));
        places.first()?.as_ref()?.number(&moment.memory)
    }

    /// The new side as it is now. `seed` is the one that the game started with.
    pub fn save(&self, seed: u64) -> Save {
        Save::of(&self.new, seed)
    }

    pub fn stretch(&self) -> &Stretch {
        &self.stretch
    }

    pub fn report(&self, side: Side) -> Report {
        Report::of(self.moment(side))
    }

    /// As [`Runner::draw`](crate::Runner::draw).
    pub fn draw(&mut self, side: Side) -> Option<Result<&Memory, FaultReport>> {
        self.machines.draw(if side == Side::Old { &self.old } else { &self.new })
    }

    fn moment(&self, side: Side) -> &Moment {
        if side == Side::Old { &self.old } else { &self.new }
    }

    /// Does to the new side what has just been done to the old.
    fn follow(&mut self, event: &Event) {
        match event {
            Event::Inputs(_) => _ = carry_inputs(&self.old, &mut self.new),
            Event::Reload { .. } => {}
            Event::Edit(edit) => {
                match Edit::read(&self.new.memory, &edit.path, &edit.value_as_json()) {
                    Ok(edit) => edit.apply(&mut self.new.memory),
                    Err(_) => {
                        let skipped = (self.ticks(), edit.path.clone());
                        if !self.skipped_edits.contains(&skipped) {
                            self.skipped_edits.push(skipped);
                        }
                    }
                }
            }
        }
    }
}
