//! Shares the elements of an independent dispatch among threads, when that is found to be quicker.
//!
//! Nothing here can change a result. Each thread takes the next few elements in turn, so all before
//! a fault are visited, and the fault that is reported is the one that a single thread would meet.
//! Each thread starts with all that is left of the budget, and what they spent is added up afterwards.

#![expect(unsafe_code, reason = "generated code calls this, and is called from it")]

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashMap;

use crate::context::{Cell, Context};

/// What [`spread`] gives if one thread would have run out of budget, at a point that another passed.
pub const OVERDRAWN: u64 = u64::MAX;

/// Waking a thread and waiting for it takes a good part of this.
const HEAVY_SECONDS: f64 = 150e-6;

/// Once in this many runs, a heavy dispatch tries the way that was slower.
const RUNS_BETWEEN_TRIALS: u32 = 64;

const SHARES_PER_THREAD: u64 = 8;

/// `RUNS_THREADS`, or else the number of cores.
static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let asked = std::env::var("RUNS_THREADS").ok().and_then(|count| count.parse().ok());
    asked.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
});

static HELPERS: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(THREADS.max(2) - 1).build().ok());

/// Takes a context and a frame, the first element, the end, and the rest of its arguments.
type Visit = unsafe extern "C" fn(*mut u64, *mut u64, u64, u64, *const u64) -> u64;

pub(crate) struct Crew {
    /// Shares whatever can be shared, however light.
    pub is_eager: bool,
    pub shared_runs: u64,
    sizes: (usize, usize),
    stack_bytes: usize,
    contexts: Vec<Context>,
    /// What each share of the dispatch that is running took from the budget.
    costs: Vec<AtomicU64>,
    paces: FxHashMap<usize, Pace>,
}

/// The seconds that an element of one dispatch has lately taken.
#[derive(Default)]
struct Pace {
    alone: f64,
    shared: f64,
    runs: u32,
    /// What the whole of its last run took from the budget.
    cost: u64,
}

/// One run of a dispatch.
struct Job {
    visit: Visit,
    arguments: *const u64,
    /// In words, from a context.
    frame: usize,
    count: u64,
    share: u64,
    next: AtomicU64,
}

// SAFETY: The arguments are only read, and the code that is given them writes only the elements that
// it is asked to visit, and reads nothing that another visit writes.
unsafe impl Sync for Job {}

/// What generated code calls in place of `visit`, whose status it gives.
///
/// # Safety
///
/// The context's crew cell must be null or lead to the crew of its program, which nothing else is
/// using. `visit` must be a function of that program that can be divided, with what it needs.
#[unsafe(export_name = "runs_spread")]
pub unsafe extern "C" fn spread(
    context: *mut u64,
    frame: *mut u64,
    visit: Visit,
    count: u64,
    arguments: *const u64,
) -> u64 {
    let cell = Cell::CREW.of(context).cast::<*mut Crew>();
    // SAFETY: As above. The crew is taken out meanwhile, so a dispatch inside this one has none.
    unsafe {
        let crew = cell.replace(std::ptr::null_mut());
        let frame = frame.offset_from_unsigned(context);
        let job = Job { visit, arguments, frame, count, share: count, next: AtomicU64::new(0) };
        let status = match crew.as_mut() {
            Some(crew) => crew.run(job, context),
            None => job.visit(context, 0),
        };
        cell.write(crew);
        status
    }
}

impl Crew {
    pub(crate) fn new(sizes: (usize, usize), stack_bytes: usize) -> Crew {
        Crew {
            is_eager: false,
            shared_runs: 0,
            sizes,
            stack_bytes,
            contexts: Vec::new(),
            costs: Vec::new(),
            paces: FxHashMap::default(),
        }
    }

    /// # Safety
    ///
    /// As for [`spread`].
    unsafe fn run(&mut self, job: Job, context: *mut u64) -> u64 {
        let (key, count) = (job.visit as usize, job.count.max(1) as f64);
        let pace = self.paces.entry(key).or_default();
        pace.runs = pace.runs.wrapping_add(1);
        let is_trial = pace.runs.is_multiple_of(RUNS_BETWEEN_TRIALS);
        let is_heavy = *THREADS > 1 && pace.alone * count > HEAVY_SECONDS;
        // SAFETY: Every context has this cell.
        let left = || unsafe { Cell::BUDGET.of(context).read() };
        let budget = left();
        // One thread can say exactly where the budget ends.
        let may_run_out = pace.cost.saturating_add(pace.cost / 4) > budget;
        let pays = is_heavy && !may_run_out && (pace.shared < pace.alone) != is_trial;
        let helpers = (pays || self.is_eager).then(|| HELPERS.as_ref()).flatten();
        let start = Instant::now();
        // SAFETY: As for this function.
        let status = unsafe {
            match helpers {
                Some(helpers) => self.share(helpers, job, context),
                None => job.visit(context, 0),
            }
        };
        let (seconds, pace) =
            (start.elapsed().as_secs_f64() / count, self.paces.entry(key).or_default());
        pace.cost = budget - left();
        let lately = if helpers.is_some() { &mut pace.shared } else { &mut pace.alone };
        // One slow run may only have been interrupted.
        *lately = if *lately > 0.0 { seconds.min(*lately * 1.25) } else { seconds };
        status
    }

    /// # Safety
    ///
    /// As for [`spread`].
    unsafe fn share(&mut self, helpers: &ThreadPool, mut job: Job, context: *mut u64) -> u64 {
        self.shared_runs += 1;
        let wanted = helpers.current_num_threads() - self.contexts.len();
        // A helper that cannot get its memory is left out.
        self.contexts.extend((0..wanted).map_while(|_| Context::of_sizes(self.sizes)));
        let others = self.contexts.len();
        job.share = job.count.div_ceil(SHARES_PER_THREAD * (1 + others as u64)).max(1);
        self.costs.clear();
        self.costs.resize_with(job.count.div_ceil(job.share) as usize, AtomicU64::default);
        let costs = &self.costs[..];
        let (job, stack, budget_cell) = (&job, self.stack_bytes, Cell::BUDGET.of(context));
        let mut faults = vec![None; others];
        // SAFETY: Each thread has a context of its own, as large as the program's, and the stack
        // that it needs. Afterwards only this thread is running.
        unsafe {
            let budget = budget_cell.read();
            let own_fault = helpers.in_place_scope(|scope| {
                for (context, fault) in self.contexts.iter_mut().zip(&mut faults) {
                    let work = move || *fault = job.take_shares(context.start(budget), costs);
                    scope.spawn(move |_| stacker::maybe_grow(stack, 2 * stack, work));
                }
                job.take_shares(context, costs)
            });
            let faults = faults.into_iter().zip(&self.contexts);
            let faults = faults.filter_map(|(fault, other)| Some((fault?, Some(other))));
            let first = faults.chain(own_fault.zip(Some(None))).min_by_key(|&(fault, _)| fault);
            // One thread would not have reached the shares after a fault.
            let end = first.map_or(u64::MAX, |((element, _), _)| element / job.share + 1);
            let mut reached = costs.iter().zip(0..end).map(|(it, _)| it.load(Ordering::Relaxed));
            let left = reached.try_fold(budget, u64::checked_sub);
            budget_cell.write(left.unwrap_or(0));
            if left.is_none() {
                return OVERDRAWN;
            }
            let Some(((_, status), elsewhere)) = first else { return 0 };
            if let Some(other) = elsewhere {
                let (cells, frames) = other.notes_from(job.frame);
                context.sub(cells.len()).copy_from(cells.as_ptr(), cells.len());
                context.add(job.frame).copy_from(frames.as_ptr(), frames.len());
            }
            status
        }
    }
}

impl Job {
    /// Gives the first element of the share that faulted, and the status.
    ///
    /// # Safety
    ///
    /// As for [`spread`], with a context that no other thread is using.
    unsafe fn take_shares(&self, context: *mut u64, costs: &[AtomicU64]) -> Option<(u64, u64)> {
        let shares = std::iter::repeat_with(|| self.next.fetch_add(self.share, Ordering::Relaxed));
        let budget = Cell::BUDGET.of(context);
        // SAFETY: As for this function, and no share is taken twice.
        let visit = |first: u64| unsafe {
            let before = budget.read();
            let status = self.visit(context, first);
            costs[(first / self.share) as usize].store(before - budget.read(), Ordering::Relaxed);
            (first, status)
        };
        let mut outcomes = shares.take_while(|&first| first < self.count).map(visit);
        let fault = outcomes.find(|&(_, status)| status != 0);
        self.next.fetch_max(self.count, Ordering::Relaxed);
        fault
    }

    /// # Safety
    ///
    /// As for [`Job::take_shares`], with a share that no other thread is visiting.
    unsafe fn visit(&self, context: *mut u64, first: u64) -> u64 {
        let end = self.count.min(first + self.share);
        // SAFETY: As for this function.
        unsafe { (self.visit)(context, context.add(self.frame), first, end, self.arguments) }
    }
}
