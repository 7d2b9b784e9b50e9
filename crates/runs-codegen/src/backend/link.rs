//! Links compiled functions and their constants into a Cranelift module, by resolving each
//! relocation's symbol.

use std::sync::Arc;

use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleRelocTarget};
use rustc_hash::FxHashMap;

use crate::clif::Symbol;
use crate::compiled::CompiledProgram;
use crate::error::Error;

/// [`runs_native::sort_pairs`]
pub(super) const SORT_SYMBOL: &str = "runs_sort_pairs";

/// [`runs_native::parallel_dispatch`]
pub(super) const PARALLEL_DISPATCH_SYMBOL: &str = "runs_parallel_dispatch";

/// Returns the root. The code holds no mutable global.
pub(super) fn link(program: &CompiledProgram, module: &mut dyn Module) -> Result<FuncId, Error> {
    // Only code that is compiled against a module reads its signatures.
    let signature = module.make_signature();
    let mut constants = FxHashMap::default();
    let mut ids: Vec<FuncId> = Vec::new();
    for function in &program.functions {
        let id = module.declare_anonymous_function(&signature)?;
        let code = &function.compiled.code;
        let mut relocations = code.relocations.clone();
        for relocation in &mut relocations {
            relocation.name = match relocation.name {
                ModuleRelocTarget::User { namespace, index } => {
                    match Symbol::from_name(namespace, index) {
                        Symbol::Callee(callee) => ids[function.callees[callee]].into(),
                        Symbol::Constant(position) => {
                            let bytes = &function.compiled.constants[position];
                            define_constant(module, &mut constants, bytes)?.into()
                        }
                        Symbol::ParallelDispatch => module
                            .declare_function(
                                PARALLEL_DISPATCH_SYMBOL,
                                Linkage::Import,
                                &signature,
                            )?
                            .into(),
                        Symbol::Sort => module
                            .declare_function(SORT_SYMBOL, Linkage::Import, &signature)?
                            .into(),
                    }
                }
                ModuleRelocTarget::FunctionOffset(_, at) => {
                    ModuleRelocTarget::FunctionOffset(id, at)
                }
                _ => continue,
            };
        }
        module.define_function_bytes(id, code.alignment, &code.bytes, &relocations)?;
        ids.push(id);
    }
    Ok(ids.pop().expect("there is a root"))
}

fn define_constant(
    module: &mut dyn Module,
    defined: &mut FxHashMap<*const [u8], DataId>,
    bytes: &Arc<[u8]>,
) -> Result<DataId, Error> {
    if let Some(&id) = defined.get(&Arc::as_ptr(bytes)) {
        return Ok(id);
    }
    let id = module.declare_anonymous_data(false, false)?;
    module.define_data(id, &data(&**bytes))?;
    defined.insert(Arc::as_ptr(bytes), id);
    Ok(id)
}

pub(super) fn data(bytes: impl Into<Box<[u8]>>) -> DataDescription {
    let mut data = DataDescription::new();
    data.define(bytes.into());
    data.set_align(8);
    data
}
