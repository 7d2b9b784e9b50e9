//! Runs the elements of an independent dispatch in parallel, when that is measured to be quicker.
//!
//! Threads claim chunks of elements from an atomic counter (dynamic scheduling). Nothing here can
//! change a result. Chunks are claimed in order, so every element before a fault is visited, and
//! the fault that is reported is the one that a serial run would meet. Each thread starts with the
//! whole remaining budget, and the chunks' costs are added up afterwards.

#![expect(unsafe_code, reason = "generated code calls this, and is called from it")]

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashMap;

use crate::context::{Cell, Context};

/// The status of a [`parallel_dispatch`] whose threads together spent more than the budget.
pub const OUT_OF_BUDGET: u64 = u64::MAX;

/// Waking a thread and waiting for it takes a good part of this.
const MIN_PARALLEL_SECONDS: f64 = 150e-6;

/// Once in this many runs, an expensive dispatch tries whichever of serial and parallel was slower.
const RUNS_BETWEEN_TRIALS: u32 = 64;

const CHUNKS_PER_THREAD: u64 = 8;

/// `RUNS_THREADS`, or else the number of cores.
static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let asked = std::env::var("RUNS_THREADS").ok().and_then(|count| count.parse().ok());
    asked.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
});

static THREAD_POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(THREADS.max(2) - 1).build().ok());

/// Takes a context and a frame, the first element, the end, and the rest of its arguments.
type DispatchFunction = unsafe extern "C" fn(*mut u64, *mut u64, u64, u64, *const u64) -> u64;

pub(crate) struct WorkerPool {
    /// Runs every independent dispatch in parallel, however cheap.
    pub is_forced: bool,
    pub parallel_runs: u64,
    sizes: (usize, usize),
    stack_bytes: usize,
    contexts: Vec<Context>,
    /// What each chunk of the current dispatch took from the budget.
    costs: Vec<AtomicU64>,
    timings: FxHashMap<usize, Timing>,
}

/// The recent seconds for each element of one dispatch.
#[derive(Default)]
struct Timing {
    serial: f64,
    parallel: f64,
    runs: u32,
    /// What the whole of its last run took from the budget.
    cost: u64,
}

/// One run of a dispatch.
struct Job {
    visit: DispatchFunction,
    arguments: *const u64,
    /// In words, from a context.
    frame: usize,
    count: u64,
    chunk_size: u64,
    next: AtomicU64,
}

// SAFETY: The arguments are only read, and the code that is given them writes only the elements
// that it is asked to visit, and reads nothing that another visit writes.
unsafe impl Sync for Job {}

/// What generated code calls in place of `visit`, whose status it returns.
///
/// # Safety
///
/// The context's pool cell must be null or lead to the pool of its program, which nothing else is
/// using. `visit` must be a parallel dispatch of that program, with its packed arguments.
#[unsafe(export_name = "runs_parallel_dispatch")]
pub unsafe extern "C" fn parallel_dispatch(
    context: *mut u64,
    frame: *mut u64,
    visit: DispatchFunction,
    count: u64,
    arguments: *const u64,
) -> u64 {
    let cell = Cell::WORKER_POOL.address(context).cast::<*mut WorkerPool>();
    // SAFETY: As above. The pool is taken out meanwhile, so a dispatch inside this one has none.
    unsafe {
        let pool = cell.replace(std::ptr::null_mut());
        let frame = frame.offset_from_unsigned(context);
        let job =
            Job { visit, arguments, frame, count, chunk_size: count, next: AtomicU64::new(0) };
        let status = match pool.as_mut() {
            Some(pool) => pool.run(job, context),
            None => job.run_chunk(context, 0),
        };
        cell.write(pool);
        status
    }
}

impl WorkerPool {
    pub(crate) fn new(sizes: (usize, usize), stack_bytes: usize) -> WorkerPool {
        WorkerPool {
            is_forced: false,
            parallel_runs: 0,
            sizes,
            stack_bytes,
            contexts: Vec::new(),
            costs: Vec::new(),
            timings: FxHashMap::default(),
        }
    }

    /// # Safety
    ///
    /// As for [`parallel_dispatch`].
    unsafe fn run(&mut self, job: Job, context: *mut u64) -> u64 {
        let (key, count) = (job.visit as usize, job.count.max(1) as f64);
        let timing = self.timings.entry(key).or_default();
        timing.runs = timing.runs.wrapping_add(1);
        let is_trial = timing.runs.is_multiple_of(RUNS_BETWEEN_TRIALS);
        let is_expensive = *THREADS > 1 && timing.serial * count > MIN_PARALLEL_SECONDS;
        // SAFETY: Every context has this cell.
        let left = || unsafe { Cell::BUDGET.address(context).read() };
        let budget = left();
        // Only a serial run can say exactly where the budget ends.
        let may_run_out = timing.cost.saturating_add(timing.cost / 4) > budget;
        let is_worthwhile =
            is_expensive && !may_run_out && (timing.parallel < timing.serial) != is_trial;
        let threads = (is_worthwhile || self.is_forced).then(|| THREAD_POOL.as_ref()).flatten();
        let start = Instant::now();
        // SAFETY: As for this function.
        let status = unsafe {
            match threads {
                Some(threads) => self.run_parallel(threads, job, context),
                None => job.run_chunk(context, 0),
            }
        };
        let (seconds, timing) =
            (start.elapsed().as_secs_f64() / count, self.timings.entry(key).or_default());
        timing.cost = budget - left();
        let recent = if threads.is_some() { &mut timing.parallel } else { &mut timing.serial };
        // One slow run may only have been interrupted.
        *recent = if *recent > 0.0 { seconds.min(*recent * 1.25) } else { seconds };
        status
    }

    /// # Safety
    ///
    /// As for [`parallel_dispatch`].
    unsafe fn run_parallel(
        &mut self,
        threads: &ThreadPool,
        mut job: Job,
        context: *mut u64,
    ) -> u64 {
        self.parallel_runs += 1;
        let wanted = threads.current_num_threads() - self.contexts.len();
        // A thread that cannot get its memory is left out.
        self.contexts.extend((0..wanted).map_while(|_| Context::new(self.sizes)));
        let others = self.contexts.len();
        job.chunk_size = job.count.div_ceil(CHUNKS_PER_THREAD * (1 + others as u64)).max(1);
        self.costs.clear();
        self.costs.resize_with(job.count.div_ceil(job.chunk_size) as usize, AtomicU64::default);
        let costs = &self.costs[..];
        let (job, stack, budget_cell) = (&job, self.stack_bytes, Cell::BUDGET.address(context));
        let mut faults = vec![None; others];
        // SAFETY: Each thread has a context of its own, as large as the program's, and the stack
        // that it needs. Afterwards only this thread is running.
        unsafe {
            let budget = budget_cell.read();
            let own_fault = threads.in_place_scope(|scope| {
                for (context, fault) in self.contexts.iter_mut().zip(&mut faults) {
                    let work = move || *fault = job.run_chunks(context.start(budget), costs);
                    scope.spawn(move |_| stacker::maybe_grow(stack, 2 * stack, work));
                }
                job.run_chunks(context, costs)
            });
            let faults = faults.into_iter().zip(&self.contexts);
            let faults = faults.filter_map(|(fault, other)| Some((fault?, Some(other))));
            let first = faults.chain(own_fault.zip(Some(None))).min_by_key(|&(fault, _)| fault);
            // A serial run would not have reached the chunks after a fault.
            let end = first.map_or(u64::MAX, |((element, _), _)| element / job.chunk_size + 1);
            let mut reached = costs.iter().zip(0..end).map(|(it, _)| it.load(Ordering::Relaxed));
            let left = reached.try_fold(budget, u64::checked_sub);
            budget_cell.write(left.unwrap_or(0));
            if left.is_none() {
                return OUT_OF_BUDGET;
            }
            let Some(((_, status), elsewhere)) = first else { return 0 };
            if let Some(other) = elsewhere {
                let (cells, frames) = other.fault_details(job.frame);
                context.sub(cells.len()).copy_from(cells.as_ptr(), cells.len());
                context.add(job.frame).copy_from(frames.as_ptr(), frames.len());
            }
            status
        }
    }
}

impl Job {
    /// Returns the first element of the chunk that faulted, and the status.
    ///
    /// # Safety
    ///
    /// As for [`parallel_dispatch`], with a context that no other thread is using.
    unsafe fn run_chunks(&self, context: *mut u64, costs: &[AtomicU64]) -> Option<(u64, u64)> {
        let chunks =
            std::iter::repeat_with(|| self.next.fetch_add(self.chunk_size, Ordering::Relaxed));
        let budget = Cell::BUDGET.address(context);
        // SAFETY: As for this function, and no chunk is taken twice.
        let visit = |first: u64| unsafe {
            let before = budget.read();
            let status = self.run_chunk(context, first);
            costs[(first / self.chunk_size) as usize]
                .store(before - budget.read(), Ordering::Relaxed);
            (first, status)
        };
        let mut outcomes = chunks.take_while(|&first| first < self.count).map(visit);
        let fault = outcomes.find(|&(_, status)| status != 0);
        self.next.fetch_max(self.count, Ordering::Relaxed);
        fault
    }

    /// # Safety
    ///
    /// As for [`Job::run_chunks`], with a chunk that no other thread is visiting.
    unsafe fn run_chunk(&self, context: *mut u64, first: u64) -> u64 {
        let end = self.count.min(first + self.chunk_size);
        // SAFETY: As for this function.
        unsafe { (self.visit)(context, context.add(self.frame), first, end, self.arguments) }
    }
}
