//! Runs a query for many files in parallel, on a rayon pool with large stacks.

use std::sync::LazyLock;

use rayon::prelude::*;
use runs_analysis::File;

use crate::{Snapshot, address_space_limit, stack_bytes};

/// How many threads there are at most under a limit on address space, which their stacks use up.
const THREADS_IF_LIMITED: usize = 4;

static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // To rayon, 0 means as many as there are cores.
    let threads = address_space_limit().map_or(0, |_| cores.min(THREADS_IF_LIMITED));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_bytes());
    pool.thread_name(|i| format!("analysis-{i}")).build().expect("threads can be started")
});

impl Snapshot {
    /// The query's result for each file, in order. Call it outside any query.
    pub fn for_files<T: Send>(
        &self,
        files: &[File],
        query: impl Fn(&Snapshot, File) -> T + Send + Sync,
    ) -> Vec<T> {
        let snapshot = self.clone();
        POOL.install(move || {
            files.par_iter().map_with(snapshot, |snapshot, &file| query(snapshot, file)).collect()
        })
    }
}
