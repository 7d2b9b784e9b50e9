//! Why code could not be generated.

use runs_ir::VerifyError;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the program's temporary values would take more than 1 GiB; use smaller lists")]
    TooLarge,
    #[error("there is not enough memory for the program's {0} bytes of temporary values")]
    OutOfMemory(u64),
    #[error("native code cannot be made: {0}")]
    Backend(String),
    /// A bug in whatever made the IR. No source should lead to this.
    #[error("internal error: the IR is invalid: {0}")]
    InvalidIr(#[from] VerifyError),
}

impl Error {
    pub(crate) fn backend(error: impl std::fmt::Debug) -> Error {
        Error::Backend(format!("{error:?}"))
    }
}

impl From<cranelift_module::ModuleError> for Error {
    fn from(error: cranelift_module::ModuleError) -> Error {
        Error::backend(error)
    }
}
