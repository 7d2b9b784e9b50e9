//! Emission: turns MIR routines into Cranelift IR in SSA form, in one walk in execution order.
//!
//! A scalar variable is an SSA value. A variable in memory is bound to a `Location` that is known
//! at compile time. The optimizations here are those that need to know the locations or the
//! constants of one particular call, and so cannot be passes over MIR.
//!
//! | Module | Does |
//! |---|---|
//! | `unit` | Finds or makes each native function of a program, and hands it to the back end |
//! | `emitter`, `instruction` | The state of one function, and the dispatch on MIR instructions |
//! | `control`, `loops` | SSA construction, and loop unrolling |
//! | `call`, `parallel` | Inlining, specialization, and parallel dispatches |
//! | `copy_on_write`, `spill`, `copy` | Copy elision, and the copies that remain |
//! | `loads`, `carried_lengths`, `memory` | Redundant load elimination and hoisting, and address arithmetic |
//! | `arithmetic`, `checked_arithmetic`, `cast`, `encoding` | Operations on numbers |
//! | `fault`, `budget` | Exits for faults, and metering |

mod arithmetic;
mod budget;
mod call;
mod carried_lengths;
mod cast;
mod checked_arithmetic;
mod control;
mod copy;
mod copy_on_write;
mod emitter;
mod encoding;
mod fault;
mod instruction;
mod loads;
mod loops;
mod memory;
mod parallel;
mod spill;
mod unit;

use runs_ir::EntryPoint;
use runs_value::{Region, Strings};

use self::unit::CompilationUnit;
use crate::compiled::{CompiledProgram, Specialization};
use crate::dump::Dumps;
use crate::error::Error;
use crate::mir::MirProgram;
use crate::target::Backend;
use crate::type_info::TypeInfo;

/// Compiles the root, and whatever it turns out to call. `strings` already have numbers.
pub(crate) fn program(
    entry: &EntryPoint,
    mir: &MirProgram<'_>,
    type_info: &TypeInfo,
    backend: &dyn Backend,
    strings: Strings,
    dumps: &mut Dumps,
) -> Result<CompiledProgram, Error> {
    let mut unit = CompilationUnit::new(mir, type_info, backend, strings, dumps);
    let regions = Region::ALL.map(|region| entry.ty(region).clone());
    unit.function(mir.main_routine(mir.ir.root()), &Specialization::Root(regions));
    let CompilationUnit { functions, strings, reused, error, .. } = unit;
    error.map_or(
        Ok(CompiledProgram { functions, strings, reused, _mir: mir.functions.clone() }),
        Err,
    )
}
