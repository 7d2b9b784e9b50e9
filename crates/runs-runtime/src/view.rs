//! Running the Processor that draws a game.

use runs_ir::{EntryPoint, Machine};
use runs_value::{Field, Memory, Region};

use crate::{Engine, FaultReport, LoadError};

pub(crate) struct View {
    entry: EntryPoint,
    machine: Box<dyn Machine>,
    memory: Memory,
}

impl View {
    pub(crate) fn new(entry: &EntryPoint, engine: Engine) -> Result<View, LoadError> {
        let (machine, memory) = engine.load(entry)?;
        Ok(View { entry: entry.clone(), machine, memory })
    }

    /// Whether a game's memory has every input of this view, with exactly its type.
    pub(crate) fn can_draw(&self, game: &Memory) -> bool {
        inputs_of(&self.entry).iter().all(|field| source_region(field, game).is_some())
    }

    pub(crate) fn draw(&mut self, game: &Memory) -> Result<&Memory, FaultReport> {
        for field in inputs_of(&self.entry) {
            let from = source_region(field, game).expect("the view is for this game");
            let outcome = self.memory.copy_field(Region::Requires, &field.name, game, from);
            outcome.expect("both have the field");
        }
        let outcome = self.machine.run(&mut self.memory);
        outcome.map_err(|fault| FaultReport::new(fault, &self.entry, None))?;
        Ok(&self.memory)
    }
}

fn inputs_of(view: &EntryPoint) -> &[Field] {
    view.requires.as_record().expect("a region is a record").fields()
}

fn source_region(field: &Field, game: &Memory) -> Option<Region> {
    [Region::State, Region::Produces].into_iter().find(|&region| {
        let same_name = game.ty(region).as_record().and_then(|it| it.field(&field.name));
        same_name.is_some_and(|(_, same_name)| same_name.ty == field.ty)
    })
}
