//! The object file of a standalone game, which is linked with `runs-standalone`.

use cranelift_module::{Linkage, Module};
use cranelift_object::ObjectModule;
use runs_ir::Game;
use runs_native::Tables;
use runs_value::Strings;

use super::link::{data, link};
use super::native::NativeBackend;
use crate::compile::compile;
use crate::error::Error;

/// The part of a standalone program that is particular to its game.
pub struct ProgramObject {
    module: ObjectModule,
    pub tick: Tables,
    pub init: Option<Tables>,
}

impl ProgramObject {
    /// Defines `runs_roots`, which has the address of the tick, and that of `init` or else null.
    pub fn compile(game: &Game) -> Result<ProgramObject, Error> {
        let backend = NativeBackend::program()?;
        let (mut module, mut roots) = (backend.object_module()?, data([0; 16]));
        let mut define = |entry, offset| -> Result<Tables, Error> {
            let program = compile(entry, &backend, Strings::default())?;
            let root = link(&program, &mut module)?;
            let root = module.declare_func_in_data(root, &mut roots);
            roots.write_function_addr(offset, root);
            Ok(program.tables())
        };
        let tick = define(&game.tick, 0)?;
        let init = game.init.as_ref().map(|init| define(init, 8)).transpose()?;
        let id = module.declare_data("runs_roots", Linkage::Export, false, false)?;
        module.define_data(id, &roots)?;
        Ok(ProgramObject { module, tick, init })
    }

    /// Returns the file, with some text that has no zero byte as the C string `runs_description`.
    pub fn finish(mut self, description: &[u8]) -> Result<Vec<u8>, Error> {
        let id = self.module.declare_data("runs_description", Linkage::Export, false, false)?;
        self.module.define_data(id, &data([description, &[0]].concat()))?;
        self.module.finish().emit().map_err(Error::backend)
    }
}
