//! Writes routines into a Cranelift module. The code holds no address and no mutable global, so
//! the module may as well be an object file.
//!
//! Scalars are SSA values. A variable in memory is bound to a `Location`, which is known here, at
//! compile time, and which any number of variables may share: see `ownership`.

mod call;
mod cast;
mod control;
mod copy;
mod elastic;
mod function;
mod instruction;
mod location;
mod number;
mod ownership;

use cranelift_module::{DataDescription, DataId, FuncId, Module};
use runs_ir::{Entry, MAX_STATE_BYTES, Region, Strings, Type, Value};
use rustc_hash::FxHashMap;

use self::call::Variant;
use self::function::Native;
use crate::context::{Cell, FaultPoint};
use crate::mir::Routine;
use crate::shapes::Shapes;
use crate::{Error, Statistics, inline, liveness, lower, with_room};

/// The one routine, besides C's, that a module imports: `void (uint64_t (*pairs)[2], size_t count)`.
pub(crate) const SORT_SYMBOL: &str = "runs_sort_pairs";

/// What it takes to run the code in a module.
pub(crate) struct Artifact {
    pub root: FuncId,
    /// The numbers that the code has for its strings.
    pub strings: Strings,
    pub fault_points: Vec<FaultPoint>,
    pub cells: usize,
    /// The native stack that the deepest chain of calls takes.
    pub stack_bytes: usize,
    pub statistics: Statistics,
}

pub(crate) fn compile(entry: &Entry, module: &mut dyn Module) -> Result<Artifact, Error> {
    if Region::ALL.iter().any(|&region| entry.ty(region).layout().size > MAX_STATE_BYTES) {
        return Err(Error::TooLarge);
    }
    with_room(|| {
        let shapes = Shapes::default();
        let mut routines = lower::lower(&entry.program, &shapes);
        routines.iter_mut().for_each(liveness::annotate);
        inline::choose(&mut routines);

        let mut unit = Unit {
            module,
            shapes: &shapes,
            routines: &routines,
            variants: routines.iter().map(|_| Vec::new()).collect(),
            copiers: FxHashMap::default(),
            constants: FxHashMap::default(),
            strings: Strings::default(),
            fault_points: Vec::new(),
            cells: Cell::RESERVED,
            statistics: Statistics::default(),
            error: None,
        };
        let (root, ()) = unit.define(|emitter| emitter.root(entry));
        let Unit { strings, fault_points, cells, statistics, error, .. } = unit;
        let statistics = Statistics { scratch_bytes: root.scratch_end, ..statistics };
        let stack_bytes = root.stack_bytes;
        error.map_or(
            Ok(Artifact { root: root.id, strings, fault_points, cells, stack_bytes, statistics }),
            Err,
        )
    })
}

/// What all the functions of a module share.
struct Unit<'p> {
    module: &'p mut dyn Module,
    shapes: &'p Shapes,
    routines: &'p [Routine],
    /// For each routine, the functions that have been made of it.
    variants: Vec<Vec<Variant>>,
    /// Functions that copy a heavy record, by its logical type and the two physical ones.
    copiers: FxHashMap<[Type; 3], Native>,
    /// By type, and by the address of the value's parts, which the routines keep alive.
    constants: FxHashMap<(Type, Option<usize>), DataId>,
    strings: Strings,
    fault_points: Vec<FaultPoint>,
    cells: usize,
    statistics: Statistics,
    /// After the first error, emission runs to its end but compiles nothing.
    error: Option<Error>,
}

impl Unit<'_> {
    fn cell(&mut self) -> Cell {
        self.cells += 1;
        Cell(self.cells - 1)
    }

    fn constant(&mut self, ty: &Type, value: &Value) -> DataId {
        let key = (ty.clone(), (*value != Value::None).then(|| value.parts().as_ptr().addr()));
        if let Some(&known) = self.constants.get(&key) {
            return known;
        }
        let id = self.module.declare_anonymous_data(false, false).expect("it has no name to clash");
        self.constants.insert(key, id);
        self.attempt(ty.layout().size, |unit| {
            let mut bytes = vec![0; ty.layout().size as usize];
            value.store(ty, &mut bytes, &mut unit.strings);
            let mut data = DataDescription::new();
            data.define(bytes.into());
            data.set_align(8);
            Ok(unit.module.define_data(id, &data)?)
        });
        id
    }

    /// Defines something that needs that much memory, unless that is too much or it is too late.
    fn attempt(&mut self, bytes: u64, define: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.error.is_none() {
            let result = if bytes > MAX_STATE_BYTES { Err(Error::TooLarge) } else { define(self) };
            self.error = result.err();
        }
    }
}
