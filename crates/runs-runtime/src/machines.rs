//! Machine code for the newest version of a game, and for the few older ones that were last needed.

use std::sync::Arc;

use runs_ir::{Machine, Memory};

use crate::engine::Code;
use crate::moment::Moment;
use crate::view::View;
use crate::{Build, FaultReport};

pub(crate) struct Machines {
    pub newest: Build,
    /// Whether the newest machine, with its watchdog, ran every tick of its version.
    pub newest_ran_all: bool,
    /// The one that was used last is last.
    rebuilt: Vec<Rebuilt>,
    room: usize,
}

struct Rebuilt {
    code: Arc<Code>,
    machine: Option<Box<dyn Machine>>,
    view: Option<View>,
}

impl Machines {
    /// `room` is how many older versions keep their machine code.
    pub(crate) fn new(newest: Build, room: usize) -> Machines {
        Machines { newest: newest.released(), newest_ran_all: true, rebuilt: Vec::new(), room }
    }

    /// Runs ticks that have been run before, until that many are complete.
    pub(crate) fn replay(&mut self, moment: &mut Moment, until: u64) {
        if moment.at.tick >= until {
            return;
        }
        let machine = if self.newest_ran_all && Arc::ptr_eq(&moment.code, &self.newest.code) {
            &mut self.newest.machine
        } else {
            self.rebuilt(&moment.code).machine.get_or_insert_with(|| moment.code.replayer())
        };
        while moment.at.tick < until {
            moment.advance(&mut **machine).expect("a tick gives the same result every time");
        }
    }

    /// Draws with the newest view if it can read the moment, or else with the moment's own.
    pub(crate) fn draw(&mut self, moment: &Moment) -> Option<Result<&Memory, FaultReport>> {
        let Moment { code, memory, .. } = moment;
        if self.newest.view.as_ref().is_some_and(|view| view.can_draw(memory)) {
            return self.newest.view.as_mut().map(|view| view.draw(memory));
        }
        let entry = code.view.as_ref()?;
        let build = || View::new(entry, code.engine).expect("it has been built before");
        Some(self.rebuilt(code).view.get_or_insert_with(build).draw(memory))
    }

    fn rebuilt(&mut self, code: &Arc<Code>) -> &mut Rebuilt {
        let known = self.rebuilt.iter().position(|it| Arc::ptr_eq(&it.code, code));
        let entry = match known {
            Some(i) => self.rebuilt.remove(i),
            None => Rebuilt { code: code.clone(), machine: None, view: None },
        };
        if self.rebuilt.len() >= self.room {
            self.rebuilt.remove(0);
        }
        self.rebuilt.push_mut(entry)
    }
}
