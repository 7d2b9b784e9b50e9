//! The interface between the compiler and its back ends.
//!
//! A back end describes its [`Target`], and turns one function of optimized Cranelift IR at a time
//! into code. `compile` returns those as a `CompiledProgram`, which the back end then links.

use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::CallConv;
use cranelift_module::ModuleReloc;

use crate::error::Error;

pub(crate) trait Backend {
    fn target(&self) -> Target;

    fn assemble(&self, function: Function) -> Result<MachineCode, Error>;
}

/// All that emission and the passes know of a back end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Target {
    /// Code is cached for each target, so back ends whose code differs must differ in this.
    pub name: &'static str,
    pub call_conv: CallConv,
    /// Whether the code is position independent, with its callees and constants nearby.
    pub is_pic: bool,
    /// Whether two `f64`s fit one vector register.
    pub has_vectors: bool,
    /// Whether the code runs under [`runs_native`], which has the threads and decodes faults. If
    /// not, no dispatch is parallel, and a fault stores its kind for the caller.
    pub has_runtime: bool,
}

#[derive(Default)]
pub(crate) struct MachineCode {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    /// What is not a library routine is named by a [`Symbol`](crate::clif::Symbol).
    pub relocations: Vec<ModuleReloc>,
    pub stack_bytes: usize,
}
