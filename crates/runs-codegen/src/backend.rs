//! The back ends: what is made of a `CompiledProgram`.
//!
//! | Module | Does |
//! |---|---|
//! | `native` | Implements `target::Backend` with Cranelift, for this kind of processor. |
//! | `loop_alignment` | Keeps tight loops within a cache line. |
//! | `link` | Puts a compiled program into a Cranelift module. |
//! | `jit` | Loads that into this process. |
//! | `program` | Writes it as the object file of a standalone game. |
//! | `library`, `header` | Write it as a static library, with a C header. |

mod header;
mod jit;
mod library;
mod link;
mod loop_alignment;
mod native;
mod program;

pub use self::jit::Jit;
pub use self::library::Library;
pub(crate) use self::native::NativeBackend;
pub use self::program::ProgramObject;
