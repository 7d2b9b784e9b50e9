//! Puts native functions and their constants into a Cranelift module.

use std::sync::Arc;

use cranelift_module::{DataId, FuncId, Linkage, Module, ModuleRelocTarget};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::emit::{Artifact, Reference};
use crate::object::data;

/// [`runs_native::sort_pairs`]
pub(crate) const SORT_SYMBOL: &str = "runs_sort_pairs";

/// [`runs_native::spread`]
pub(crate) const SPREAD_SYMBOL: &str = "runs_spread";

/// Gives the root. The code holds no mutable global.
pub(crate) fn link(artifact: &Artifact, module: &mut dyn Module) -> Result<FuncId, Error> {
    // Only code that is compiled against a module reads its signatures.
    let signature = module.make_signature();
    let mut constants = FxHashMap::default();
    let mut ids: Vec<FuncId> = Vec::new();
    for placed in &artifact.functions {
        let id = module.declare_anonymous_function(&signature)?;
        let code = &placed.native.code;
        let mut relocations = code.relocations.clone();
        for relocation in &mut relocations {
            relocation.name = match relocation.name {
                ModuleRelocTarget::User { namespace, index } => {
                    match Reference::from_name(namespace, index) {
                        Reference::Callee(callee) => ids[placed.callees[callee]].into(),
                        Reference::Constant(position) => {
                            let bytes = &placed.native.constants[position];
                            define_constant(module, &mut constants, bytes)?.into()
                        }
                        Reference::Spread => module
                            .declare_function(SPREAD_SYMBOL, Linkage::Import, &signature)?
                            .into(),
                        Reference::Sort => module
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
