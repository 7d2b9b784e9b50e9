//! A function's routines and the native code made of them, found again for as long as any program
//! uses them. So after an edit, only what has changed is compiled.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use runs_ir::budget::Charges;
use runs_ir::{DeclName, Function, FunctionId, Linked, Program, Type};
use rustc_hash::FxHashMap;

use crate::emit::{Manner, Native};
use crate::mir::{Callee, Routine};
use crate::shapes::Shapes;
use crate::{liveness, lower};

pub(crate) struct Lowered {
    code: Arc<Function>,
    /// The types of each callee's outputs. These and the charges are all that lowering knows of it.
    results: Vec<Vec<Type>>,
    charges: Charges,
    /// The function's own routine is last.
    pub routines: Vec<Routine>,
    natives: Mutex<Vec<(usize, Manner, Weak<Native>)>>,
}

/// A routine of a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RoutineId {
    pub function: FunctionId,
    pub position: usize,
}

/// The routines of a whole program.
pub(crate) struct Routines<'p> {
    pub program: &'p Program,
    pub functions: Vec<Arc<Lowered>>,
}

/// This keeps nothing alive, and no program means anything else for what it holds.
static IN_USE: LazyLock<Mutex<FxHashMap<DeclName, Vec<Weak<Lowered>>>>> =
    LazyLock::new(Mutex::default);

impl<'p> Routines<'p> {
    pub(crate) fn of(program: &'p Program, shapes: &Shapes) -> Routines<'p> {
        lock(&IN_USE).retain(|_, known| {
            known.retain(|lowered| lowered.strong_count() > 0);
            !known.is_empty()
        });
        let lowered = |(linked, charges)| Lowered::of(program, linked, charges, shapes);
        let functions = program.functions.iter().zip(Charges::of(program)).map(lowered);
        Routines { program, functions: functions.collect() }
    }

    pub(crate) fn lowered(&self, function: FunctionId) -> &Arc<Lowered> {
        &self.functions[function.0 as usize]
    }

    pub(crate) fn get(&self, id: RoutineId) -> &Routine {
        &self.lowered(id.function).routines[id.position]
    }

    pub(crate) fn own(&self, function: FunctionId) -> RoutineId {
        RoutineId { function, position: self.lowered(function).routines.len() - 1 }
    }

    /// Where a call in that function goes.
    pub(crate) fn resolve(&self, caller: FunctionId, callee: Callee) -> RoutineId {
        match callee {
            Callee::Function(position) => self.own(self.program[caller].callees[position]),
            Callee::Sibling(position) => RoutineId { function: caller, position },
        }
    }
}

impl Lowered {
    fn of(
        program: &Program,
        Linked { code, callees, .. }: &Linked,
        charges: Charges,
        shapes: &Shapes,
    ) -> Arc<Lowered> {
        let results_of = |callee: FunctionId| {
            let code = &program[callee].code;
            code.outputs.iter().map(|&output| &code.local(output).ty)
        };
        let is_alike = |known: &Arc<Lowered>| {
            let mut results = known.results.iter().zip(callees);
            known.code == *code
                && known.charges == charges
                && results.all(|(types, &callee)| results_of(callee).eq(types))
        };
        let find =
            |all: &Vec<Weak<Lowered>>| all.iter().rev().filter_map(Weak::upgrade).find(is_alike);
        if let Some(known) = lock(&IN_USE).get(&code.name).and_then(find) {
            return known;
        }
        let results: Vec<_> = callees.iter().map(|&it| results_of(it).cloned().collect()).collect();
        let mut routines = lower::lower(code, &results, &charges, shapes);
        routines.iter_mut().for_each(liveness::annotate);
        let natives = Mutex::default();
        let lowered = Arc::new(Lowered { code: code.clone(), results, charges, routines, natives });
        lock(&IN_USE).entry(code.name.clone()).or_default().push(Arc::downgrade(&lowered));
        lowered
    }

    /// What has been made of a routine in that manner, newest first. Each may assume other callees.
    pub(crate) fn natives(&self, position: usize, manner: &Manner) -> Vec<Arc<Native>> {
        let natives = lock(&self.natives);
        let alike = natives.iter().rev().filter(|known| known.0 == position && known.1 == *manner);
        alike.filter_map(|(.., native)| native.upgrade()).collect()
    }

    pub(crate) fn remember(&self, position: usize, manner: Manner, native: &Arc<Native>) {
        let mut natives = lock(&self.natives);
        natives.retain(|(.., known)| known.strong_count() > 0);
        natives.push((position, manner, Arc::downgrade(native)));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
