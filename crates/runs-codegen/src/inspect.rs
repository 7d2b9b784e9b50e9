//! Compiles an entry point only to dump its MIR or Cranelift IR after each pass.

use runs_ir::EntryPoint;
use runs_value::Strings;

use crate::backend::NativeBackend;
use crate::compile::build_mir;
use crate::dump::{Dump, Dumps};
use crate::emit;
use crate::error::Error;
use crate::stack::with_large_stack;
use crate::type_info::TypeInfo;

/// The MIR of each routine after lowering, and after each pass that changes it.
pub fn dump_mir(entry: &EntryPoint) -> Result<Vec<Dump>, Error> {
    let mut dumps = Dumps::enabled();
    with_large_stack(|| build_mir(entry, &TypeInfo::default(), &mut dumps))?;
    Ok(dumps.into_vec())
}

/// The Cranelift IR of each native function of a standalone program after emission, and after each
/// pass that changes it. Cranelift's own optimizer comes later, and is not shown.
pub fn dump_clif(entry: &EntryPoint) -> Result<Vec<Dump>, Error> {
    let (backend, mut dumps) = (NativeBackend::program()?, Dumps::enabled());
    with_large_stack(|| {
        let type_info = TypeInfo::default();
        let mir = build_mir(entry, &type_info, &mut Dumps::default())?;
        emit::program(entry, &mir, &type_info, &backend, Strings::default(), &mut dumps)
    })?;
    Ok(dumps.into_vec())
}
