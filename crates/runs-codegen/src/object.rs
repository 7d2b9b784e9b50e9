//! A game as an object file, for this kind of machine.

mod header;
mod interface;

use cranelift_module::{DataDescription, Linkage, Module};
use cranelift_object::{ObjectBuilder, ObjectModule};
use runs_ir::{Game, Strings};
use runs_native::Tables;

pub use self::interface::Library;
use crate::link::link;
use crate::target::Target;
use crate::{Error, emit};

/// The part of a standalone program that is particular to its game.
pub struct ProgramObject {
    module: ObjectModule,
    pub tick: Tables,
    pub init: Option<Tables>,
}

impl ProgramObject {
    /// Defines `runs_tick` and `runs_init`.
    pub fn compile(game: &Game) -> Result<ProgramObject, Error> {
        let mut module = new_module(Target::Program)?;
        let mut define = |entry, name| -> Result<Tables, Error> {
            let artifact = emit::compile(entry, Target::Program, Strings::default())?;
            link(&artifact, &mut module, Some(name))?;
            Ok(artifact.tables())
        };
        let tick = define(&game.tick, "runs_tick")?;
        let init = define(game.init.as_ref().unwrap_or(&game.tick), "runs_init")?;
        Ok(ProgramObject { module, tick, init: game.init.is_some().then_some(init) })
    }

    /// Gives the file, with some text that has no zero byte as the C string `runs_description`.
    pub fn finish(mut self, description: &[u8]) -> Result<Vec<u8>, Error> {
        let id = self.module.declare_data("runs_description", Linkage::Export, false, false)?;
        self.module.define_data(id, &data([description, &[0]].concat()))?;
        self.module.finish().emit().map_err(Error::backend)
    }
}

fn new_module(target: Target) -> Result<ObjectModule, Error> {
    let names = cranelift_module::default_libcall_names();
    Ok(ObjectModule::new(ObjectBuilder::new(target.isa()?, "game", names)?))
}

pub(crate) fn data(bytes: impl Into<Box<[u8]>>) -> DataDescription {
    let mut data = DataDescription::new();
    data.define(bytes.into());
    data.set_align(8);
    data
}
