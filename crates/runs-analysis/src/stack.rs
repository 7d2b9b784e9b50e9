//! Growing the stack on demand, for recursion whose depth the source decides.

/// Runs a query or a pass. A chain of declarations, each defined by the last, nests these deeply.
pub(crate) fn ensure_query_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 16 << 20, run)
}

/// Runs one level of a recursive walk over a tree.
pub(crate) fn ensure_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, run)
}
