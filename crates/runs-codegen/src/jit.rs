//! Compiles an entry into this process's memory, and runs it.

#![expect(unsafe_code, reason = "this is where generated code is called")]

use cranelift_jit::{JITBuilder, JITModule};
use runs_ir::{Entry, Fault, Machine, Memory};

use crate::context::{Cell, Context};
use crate::crew::{Crew, spread};
use crate::emit::{self, Artifact};
use crate::link::{SORT_SYMBOL, SPREAD_SYMBOL, link};
use crate::target::Target;
use crate::{Error, Statistics};

/// Room on the native stack for the library routines that generated code calls.
const LIBRARY_STACK_BYTES: usize = 128 << 10;

/// An entry as native code. Dropping it frees the code.
pub struct Jit {
    entry: Entry,
    artifact: Artifact,
    context: Context,
    crew: Crew,
    root: Root,
    _code: Code,
}

/// Takes the context and its frame, then `requires`, `state` and `produces`.
type Root = unsafe extern "C" fn(*mut u64, *mut u64, *mut u8, *mut u8, *mut u8) -> u64;

/// Holds the module until it is dropped.
struct Code(Option<JITModule>);

impl Jit {
    pub fn compile(entry: &Entry) -> Result<Jit, Error> {
        let artifact = emit::compile(entry, Target::Here)?;
        let mut builder =
            JITBuilder::with_isa(Target::Here.isa()?, cranelift_module::default_libcall_names());
        builder.symbol(SORT_SYMBOL, sort_pairs as *const u8);
        builder.symbol(SPREAD_SYMBOL, spread as *const u8);
        let mut code = Code(None);
        let module = code.0.insert(JITModule::new(builder));
        let root = link(&artifact, module)?;
        module.finalize_definitions()?;
        let address = module.get_finalized_function(root);
        // SAFETY: `emit` gives the root this signature, in the platform's C convention.
        let root = unsafe { std::mem::transmute::<*const u8, Root>(address) };
        let context = Context::new(&artifact);
        let crew = Crew::new(&context, artifact.root().stack_bytes + LIBRARY_STACK_BYTES);
        Ok(Jit { entry: entry.clone(), artifact, context, crew, root, _code: code })
    }

    /// Replaces the entry's budget.
    pub fn set_budget(&mut self, budget: u64) {
        self.entry.budget = budget;
    }

    /// Shares every dispatch that might be worth it among threads, without timing it first.
    pub fn share_eagerly(&mut self) {
        self.crew.is_eager = true;
    }

    /// How often a dispatch has been shared among threads.
    pub fn shared_dispatches(&self) -> u64 {
        self.crew.shared_runs
    }

    pub fn statistics(&self) -> Statistics {
        self.artifact.statistics()
    }
}

impl Machine for Jit {
    fn run(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        assert!(memory.suits(&self.entry), "the memory is for another entry");
        let [requires, state, produces] = memory.addresses(&self.artifact.strings);
        let context = self.context.start(self.entry.budget);
        let stack = self.artifact.root().stack_bytes + LIBRARY_STACK_BYTES;
        // SAFETY: The context has this cell. Only `spread` reads it, during the run below.
        unsafe { Cell::CREW.of(context).cast::<*mut Crew>().write(&raw mut self.crew) };
        // SAFETY: The code lives as long as `self`. The buffers are borrowed for the whole call and
        // hold values of the types that it was compiled for, the context and the stack have the
        // sizes that it needs, and it checks every index and length. It writes only such values.
        let run = || unsafe { (self.root)(context, context, requires, state, produces) };
        let status = stacker::maybe_grow(stack, 2 * stack, run);
        self.context.outcome(status, &self.artifact)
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

/// # Safety
///
/// `pairs` must be aligned, and lead to `count` pairs that nothing else is using.
unsafe extern "C" fn sort_pairs(pairs: *mut [u64; 2], count: usize) {
    // SAFETY: Generated code passes a buffer of the scratch area, which is made of `u64`s, and the
    // length of the list that the buffer was sized for.
    unsafe { std::slice::from_raw_parts_mut(pairs, count) }.sort_unstable();
}
