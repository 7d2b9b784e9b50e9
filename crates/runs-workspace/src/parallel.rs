//! Runs a query for many files in parallel, on a rayon pool with large stacks.

use std::sync::LazyLock;

use rayon::prelude::*;
use runs_analysis::File;

use crate::Snapshot;

/// The stack for a thread that runs queries. To verify a result, salsa recurses as deep as the
/// longest chain of declarations. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 512 << 20;

static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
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
