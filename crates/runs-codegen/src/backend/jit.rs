//! The JIT: compiles an entry point into this process's memory.

#![expect(unsafe_code, reason = "this is where generated code is loaded and freed")]

use cranelift_jit::{JITBuilder, JITModule};
use runs_ir::{EntryPoint, Fault, Machine};
use runs_native::{Loaded, Root};
use runs_value::{Memory, Strings};

use super::link::{PARALLEL_DISPATCH_SYMBOL, SORT_SYMBOL, link};
use super::native::NativeBackend;
use crate::compile::compile;
use crate::compiled::{CompiledProgram, Statistics};
use crate::error::Error;

/// An entry as native code. Dropping it frees the code.
pub struct Jit {
    loaded: Loaded,
    program: CompiledProgram,
    _module: OwnedModule,
}

/// Holds the module until it is dropped.
struct OwnedModule(Option<JITModule>);

impl Jit {
    /// Verifies the IR first, and refuses it with [`Error::InvalidIr`] if it is malformed.
    pub fn compile(entry: &EntryPoint) -> Result<Jit, Error> {
        let backend = NativeBackend::jit()?;
        let program = compile(entry, &backend, Strings::default())?;
        let mut builder =
            JITBuilder::with_isa(backend.isa, cranelift_module::default_libcall_names());
        builder.symbol(SORT_SYMBOL, runs_native::sort_pairs as *const u8);
        builder.symbol(PARALLEL_DISPATCH_SYMBOL, runs_native::parallel_dispatch as *const u8);
        let mut code = OwnedModule(None);
        let module = code.0.insert(JITModule::new(builder));
        let root = link(&program, module)?;
        module.finalize_definitions()?;
        let address = module.get_finalized_function(root);
        // SAFETY: `compile` has verified the IR, and gives the root this signature, in the
        // platform's C convention. The code is kept beside what runs it, which is never given away.
        let loaded = unsafe {
            let root = std::mem::transmute::<*const u8, Root>(address);
            Loaded::new(entry.clone(), program.tables(), root)
        };
        let loaded = loaded.ok_or(Error::OutOfMemory(program.statistics().scratch_bytes))?;
        Ok(Jit { loaded, program, _module: code })
    }

    /// Replaces the entry's budget.
    pub fn set_budget(&mut self, budget: u64) {
        self.loaded.set_budget(budget);
    }

    /// See [`Loaded::force_parallel`].
    pub fn force_parallel(&mut self) {
        self.loaded.force_parallel();
    }

    /// See [`Loaded::parallel_dispatches`].
    pub fn parallel_dispatches(&self) -> u64 {
        self.loaded.parallel_dispatches()
    }

    pub fn statistics(&self) -> Statistics {
        self.program.statistics()
    }
}

impl Machine for Jit {
    fn run(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        self.loaded.run(memory)
    }
}

impl Drop for OwnedModule {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: Only the `Jit` that owns this has a pointer into the module, and it is not
            // running, since it is being dropped.
            unsafe { module.free_memory() }
        }
    }
}
