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
    /// Defines `runs_roots`, which has the address of the tick, and that of `init` or else null.
    pub fn compile(game: &Game) -> Result<ProgramObject, Error> {
        let (mut module, mut roots) = (new_module(Target::Program)?, data([0; 16]));
        let mut define = |entry, offset| -> Result<Tables, Error> {
            let artifact = emit::compile(entry, Target::Program, Strings::default())?;
            let root = link(&artifact, &mut module)?;
            let root = module.declare_func_in_data(root, &mut roots);
            roots.write_function_addr(offset, root);
            Ok(artifact.tables())
        };
        let tick = define(&game.tick, 0)?;
        let init = game.init.as_ref().map(|init| define(init, 8)).transpose()?;
        let id = module.declare_data("runs_roots", Linkage::Export, false, false)?;
        module.define_data(id, &roots)?;
        Ok(ProgramObject { module, tick, init })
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
