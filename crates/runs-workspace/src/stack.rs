//! How much stack a thread gets if it runs queries.

/// To verify a result, salsa recurses as deep as the longest chain of declarations. Only the part
/// that is used takes memory.
const USUAL_BYTES: u64 = 512 << 20;
/// All of a stack counts against a limit on address space, and a dozen threads may have one.
const SHARE_OF_LIMIT: u64 = 64;
const LEAST_BYTES: u64 = 16 << 20;

/// The size of the stack for a thread that runs queries.
pub fn stack_bytes() -> usize {
    let share = address_space_limit().map_or(USUAL_BYTES, |limit| limit / SHARE_OF_LIMIT);
    share.clamp(LEAST_BYTES, USUAL_BYTES) as usize
}

/// What `ulimit -v` has set, in bytes.
pub fn address_space_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    None
}
