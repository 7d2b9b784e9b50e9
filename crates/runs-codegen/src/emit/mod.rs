//! Turns routines into native functions.
//!
//! Scalars are SSA values. A variable in memory is bound to a `Location`, which is known here, at
//! compile time, and which any number of variables may share: see `ownership`.

mod budget;
mod call;
mod cast;
mod control;
mod copy;
mod elastic;
mod encoding;
mod exact;
mod function;
mod instruction;
mod loads;
mod location;
mod loops;
mod native;
mod number;
mod ownership;
mod ranges;
mod spread;
mod unit;

use std::sync::Arc;

use runs_ir::{Entry, MAX_STATE_BYTES, Region, Strings};
use runs_native::{Cell, FunctionTable, Tables};

pub(crate) use self::function::ACCESS;
use self::native::Usage;
pub(crate) use self::native::{Manner, Native, Placed, Reference};
use self::unit::Unit;
use crate::lowered::{Lowered, Routines};
use crate::shapes::Shapes;
use crate::target::Target;
use crate::{Error, Statistics, with_room};

/// A whole program's native code, before it has an address.
pub(crate) struct Artifact {
    /// Callees come before their callers, and the root is last.
    pub functions: Vec<Placed>,
    /// The numbers that the code has for its strings.
    pub strings: Strings,
    reused: usize,
    /// Held so that the next version of the program finds them.
    _lowered: Vec<Arc<Lowered>>,
}

/// `strings` are those that already have numbers.
pub(crate) fn compile(entry: &Entry, target: Target, strings: Strings) -> Result<Artifact, Error> {
    let regions = Region::ALL.map(|region| entry.ty(region).clone());
    if regions.iter().any(|ty| ty.layout().size > MAX_STATE_BYTES) {
        return Err(Error::TooLarge);
    }
    with_room(|| {
        let shapes = Shapes::default();
        let routines = Routines::of(&entry.program, &shapes);
        let mut unit = Unit::new(&routines, &shapes, target, strings)?;
        unit.function(routines.own(entry.program.root()), &Usage::Root(regions));
        let Unit { functions, strings, reused, error, .. } = unit;
        error.map_or(Ok(Artifact { functions, strings, reused, _lowered: routines.functions }), Err)
    })
}

impl Artifact {
    fn root(&self) -> &Placed {
        self.functions.last().expect("there is a root")
    }

    pub(crate) fn tables(&self) -> Tables {
        let table = |Placed { native, activations, callees, .. }: &Placed| FunctionTable {
            fault_points: native.fault_points.clone(),
            activations: activations.clone(),
            callees: callees.clone(),
            frame_bytes: native.frame_bytes,
        };
        let outputs = self.functions.iter().map(|placed| placed.native.outputs.len());
        Tables {
            functions: self.functions.iter().map(table).collect(),
            strings: self.strings.iter().cloned().collect(),
            cells: Cell::output(outputs.max().unwrap_or(0)).position(),
            scratch_bytes: self.root().scratch_bytes,
            stack_bytes: self.root().stack_bytes,
        }
    }

    pub(crate) fn statistics(&self) -> Statistics {
        let natives = || self.functions.iter().map(|placed| &placed.native);
        Statistics {
            functions: self.functions.len(),
            reused_functions: self.reused,
            code_bytes: natives().map(|native| native.code.bytes.len() as u64).sum(),
            scratch_bytes: self.root().scratch_bytes,
            largest_copy: natives().map(|native| native.largest_copy).max().unwrap_or(0),
            unrolled_loops: natives().map(|native| native.unrolled_loops).sum(),
            jump_tables: natives().map(|native| native.code.polished.jump_tables).sum(),
            float_pairs: natives().map(|native| native.code.polished.float_pairs).sum(),
        }
    }
}
