//! Keeps glibc's allocator within a limit on address space.

/// glibc reserves 64 MiB for each thread that allocates, up to eight threads a core. Under
/// `ulimit -v`, that would leave no room for the game.
#[expect(unsafe_code, reason = "no safe call sets this")]
pub(crate) fn limit_arenas() {
    if runs_workspace::address_space_limit().is_some() {
        // SAFETY: It only sets a number, and no other thread has started.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 4) };
    }
}
