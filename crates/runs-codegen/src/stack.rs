//! Stack space for the recursive passes.

/// Runs `work` with enough native stack for one function, however deeply its code is nested.
pub(crate) fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(32 << 20, 128 << 20, work)
}
