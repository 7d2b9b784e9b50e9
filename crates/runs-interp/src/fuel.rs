//! Fuel: a limit on all the work of a run. The budget is not enough for that, since it counts
//! iterations, and one iteration can copy a whole list.

use std::cell::Cell;

use runs_ir::FaultKind;
use runs_value::{RecordType, Type, Value};

/// How many steps are left. An operation is one, and so is each part of a value that it makes,
/// copies or compares.
pub struct Fuel(Option<Cell<u64>>);

impl Fuel {
    pub fn new(steps: u64) -> Fuel {
        Fuel(Some(steps.into()))
    }

    pub(crate) fn unlimited() -> Fuel {
        Fuel(None)
    }

    pub fn steps_left(&self) -> u64 {
        self.0.as_ref().map_or(u64::MAX, Cell::get)
    }

    pub(crate) fn spend(&self, steps: usize) -> Result<(), FaultKind> {
        if let Some(left) = &self.0 {
            left.set(left.get().checked_sub(steps as u64).ok_or(FaultKind::Budget)?);
        }
        Ok(())
    }

    /// A shared part is charged at each occurrence, since whoever takes the value will visit each.
    pub(crate) fn spend_on_parts(&self, value: &Value) -> Result<(), FaultKind> {
        self.spend(value.parts().len())?;
        value.parts().iter().try_for_each(|part| self.spend_on_parts(part))
    }

    pub(crate) fn default_value(&self, ty: &Type) -> Result<Value, FaultKind> {
        if self.0.is_some() {
            self.spend_on_default(ty)?;
        }
        Ok(ty.default_value())
    }

    fn spend_on_default(&self, ty: &Type) -> Result<(), FaultKind> {
        match ty {
            Type::List(list) if list.bound.is_exact() => {
                self.spend(list.bound.capacity() as usize)?;
                self.spend_on_default(&list.element)
            }
            Type::Record(record) => self.spend_on_fields(record),
            Type::TaggedUnion(union) => self.spend_on_fields(union.fields(0)),
            _ => Ok(()),
        }
    }

    fn spend_on_fields(&self, record: &RecordType) -> Result<(), FaultKind> {
        self.spend(record.fields().len())?;
        record.fields().iter().try_for_each(|field| self.spend_on_default(&field.ty))
    }
}
