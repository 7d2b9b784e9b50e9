//! An entry point whose native code is in this process's memory, ready to run.

#![expect(unsafe_code, reason = "this is where generated code is called")]

use runs_ir::{EntryPoint, Fault, Machine};
use runs_value::{Memory, Strings};

use crate::Tables;
use crate::context::{Cell, Context};
use crate::worker_pool::WorkerPool;

/// Room on the native stack for the library routines that generated code calls.
const LIBRARY_STACK_BYTES: usize = 128 << 10;

/// Takes the context and its frame, then `requires`, `state` and `produces`.
pub type Root = unsafe extern "C" fn(*mut u64, *mut u64, *mut u8, *mut u8, *mut u8) -> u64;

pub struct Loaded {
    entry: EntryPoint,
    tables: Tables,
    strings: Strings,
    context: Context,
    pool: WorkerPool,
    root: Root,
}

impl Loaded {
    /// `None` if there is not enough memory for the code's temporary values.
    ///
    /// # Safety
    ///
    /// The code generator must have made `root` and `tables` together, for an entry of these types,
    /// and the code must stay in memory for as long as this does.
    pub unsafe fn new(entry: EntryPoint, tables: Tables, root: Root) -> Option<Loaded> {
        let sizes = (tables.cells, (tables.scratch_bytes / 8) as usize);
        let pool = WorkerPool::new(sizes, tables.stack_bytes + LIBRARY_STACK_BYTES);
        let mut strings = Strings::default();
        tables.strings.iter().for_each(|text| _ = strings.intern(text));
        Some(Loaded { entry, tables, strings, context: Context::new(sizes)?, pool, root })
    }

    /// Replaces the entry's budget.
    pub fn set_budget(&mut self, budget: u64) {
        self.entry.budget = budget;
    }

    /// Runs in parallel every dispatch that was compiled for it, without timing it first.
    pub fn force_parallel(&mut self) {
        self.pool.is_forced = true;
    }

    /// How often a dispatch has run in parallel.
    pub fn parallel_dispatches(&self) -> u64 {
        self.pool.parallel_runs
    }
}

impl Machine for Loaded {
    fn run(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        assert!(memory.suits(&self.entry), "the memory is for another entry");
        let [requires, state, produces] = memory.addresses(&self.strings);
        let context = self.context.start(self.entry.budget);
        let (root, stack) = (self.root, self.tables.stack_bytes + LIBRARY_STACK_BYTES);
        // SAFETY: The context has this cell. Only `parallel_dispatch` reads it, during the run
        // below.
        unsafe {
            Cell::WORKER_POOL.address(context).cast::<*mut WorkerPool>().write(&raw mut self.pool)
        };
        // SAFETY: The code outlives `self`. The buffers are borrowed for the whole call and hold
        // values of the types that it was compiled for, the context and the stack have the sizes
        // that it needs, and it checks every index and length. It writes only such values.
        let run = || unsafe { root(context, context, requires, state, produces) };
        let status = stacker::maybe_grow(stack, 2 * stack, run);
        self.context.outcome(status, &self.tables)
    }
}

/// What generated code calls to order a dispatch.
///
/// # Safety
///
/// `pairs` must be aligned, and lead to `count` pairs that nothing else is using.
#[unsafe(export_name = "runs_sort_pairs")]
pub unsafe extern "C" fn sort_pairs(pairs: *mut [u64; 2], count: usize) {
    // SAFETY: Generated code passes a buffer of the scratch area, which is made of `u64`s, and the
    // length of the list that the buffer was sized for.
    unsafe { std::slice::from_raw_parts_mut(pairs, count) }.sort_unstable();
}
