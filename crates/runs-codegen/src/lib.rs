//! Native code for RUNS, through Cranelift.
//!
//! | Step | Module | Does |
//! |---|---|---|
//! | 1 | `lower` | Turns each function into a `mir` routine, splitting records into their leaves. |
//! | 2 | `liveness` | Marks where each value in memory is read for the last time. |
//! | 3 | `inline` | Chooses the calls to inline. |
//! | 4 | `emit` | Makes native functions, and copies a value in memory only when a write would disturb another that is still live. |
//! | 5 | `polish` | Improves each for Cranelift: selects, jump tables, and floats in pairs. |
//! | 6 | `link` | Puts them into a Cranelift module. |
//! | 7 | `jit`, `object` | Loads that into memory for [`runs_native`] to run, or writes it as an object file. |
//!
//! What steps 1 to 5 make is used again by any later program that has it in common: see `lowered`.
//! The code is as safe as the IR is well typed, which the analyzer guarantees.

mod emit;
mod inline;
mod jit;
mod link;
mod liveness;
mod lower;
mod lowered;
mod mir;
mod object;
mod polish;
mod shapes;
mod target;

pub use jit::Jit;
pub use object::{Library, ProgramObject};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the program's temporary values would take more than 1 GiB; use smaller lists")]
    TooLarge,
    #[error("there is not enough memory for the program's {0} bytes of temporary values")]
    OutOfMemory(u64),
    #[error("native code cannot be made: {0}")]
    Backend(String),
}

/// What a program was compiled to. The figures do not depend on timing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Native functions. An inlined Processor has none.
    pub functions: usize,
    /// Those that were taken from a program that was still loaded, and not compiled again.
    pub reused_functions: usize,
    pub code_bytes: u64,
    /// The room for lists and large records that are not in the state.
    pub scratch_bytes: u64,
    /// The size of the largest list or large record that the code copies anywhere.
    pub largest_copy: u64,
    pub unrolled_loops: usize,
    pub jump_tables: usize,
    /// Operations and stores that each take two floats at once.
    pub float_pairs: usize,
}

impl Error {
    fn backend(error: impl std::fmt::Debug) -> Error {
        Error::Backend(format!("{error:?}"))
    }
}

impl From<cranelift_module::ModuleError> for Error {
    fn from(error: cranelift_module::ModuleError) -> Error {
        Error::backend(error)
    }
}

/// Runs `work` with enough native stack for one function, however deeply its code is nested.
fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(32 << 20, 128 << 20, work)
}
