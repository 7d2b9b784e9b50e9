//! Compiles an entry into this process's memory.

#![expect(unsafe_code, reason = "this is where generated code is loaded and freed")]

use cranelift_jit::{JITBuilder, JITModule};
use runs_ir::{Entry, Fault, Machine, Memory, Strings};
use runs_native::{Loaded, Root};

use crate::emit::{self, Artifact};
use crate::link::{SORT_SYMBOL, SPREAD_SYMBOL, link};
use crate::target::Target;
use crate::{Error, Statistics};

/// An entry as native code. Dropping it frees the code.
pub struct Jit {
    loaded: Loaded,
    artifact: Artifact,
    _code: Code,
}

/// Holds the module until it is dropped.
struct Code(Option<JITModule>);

impl Jit {
    pub fn compile(entry: &Entry) -> Result<Jit, Error> {
        let artifact = emit::compile(entry, Target::Here, Strings::default())?;
        let mut builder =
            JITBuilder::with_isa(Target::Here.isa()?, cranelift_module::default_libcall_names());
        builder.symbol(SORT_SYMBOL, runs_native::sort_pairs as *const u8);
        builder.symbol(SPREAD_SYMBOL, runs_native::spread as *const u8);
        let mut code = Code(None);
        let module = code.0.insert(JITModule::new(builder));
        let root = link(&artifact, module)?;
        module.finalize_definitions()?;
        let address = module.get_finalized_function(root);
        // SAFETY: `emit` gives the root this signature, in the platform's C convention. The code
        // is kept beside what runs it, which is never given away.
        let loaded = unsafe {
            let root = std::mem::transmute::<*const u8, Root>(address);
            Loaded::try_new(entry.clone(), artifact.tables(), root)
        };
        let loaded = loaded.ok_or(Error::OutOfMemory(artifact.statistics().scratch_bytes))?;
        Ok(Jit { loaded, artifact, _code: code })
    }

    /// Replaces the entry's budget.
    pub fn set_budget(&mut self, budget: u64) {
        self.loaded.set_budget(budget);
    }

    /// See [`Loaded::share_eagerly`].
    pub fn share_eagerly(&mut self) {
        self.loaded.share_eagerly();
    }

    /// See [`Loaded::shared_dispatches`].
    pub fn shared_dispatches(&self) -> u64 {
        self.loaded.shared_dispatches()
    }

    pub fn statistics(&self) -> Statistics {
        self.artifact.statistics()
    }
}

impl Machine for Jit {
    fn run(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        self.loaded.run(memory)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: Only the `Jit` that owns this has a pointer into the module, and it is not
            // running, since it is being dropped.
            unsafe { module.free_memory() }
        }
    }
}
