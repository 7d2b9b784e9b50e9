//! Spillable lists, which grow in place although they may outgrow their memory.
//!
//! `xs = f(xs)` makes a `T[]` that may be longer than `xs` has room for, and checks the bound only
//! afterwards. Such a list stays at its *home* while it fits there, and is in a *spill* buffer
//! while it does not. The spill buffer's length is zero while it is unused.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, LibCall, Value};
use runs_value::Type;

use super::emitter::Emitter;
use crate::analysis::alias::{Location, Spillable, capacity};
use crate::clif::MEM_FLAGS;
use crate::mir::Part;

impl Emitter<'_, '_> {
    /// Whether the list at `home` could hold any `ty` if only it had the capacity.
    pub(super) fn can_make_spillable(&self, home: &Location, ty: &Type) -> bool {
        home.ty.as_list().zip(ty.as_list()).is_some_and(|(physical, logical)| {
            !physical.bound.is_exact()
                && !logical.bound.is_exact()
                && physical.bound.capacity() < logical.bound.capacity()
                && home.as_spillable().is_none()
                && home.is_always_valid()
                && self.unit.type_info.have_same_layout(&physical.element, &logical.element)
        })
    }

    /// The list at `home`, with a spill buffer that holds any `ty`.
    pub(super) fn make_spillable(&mut self, home: &Location, ty: &Type) -> Location {
        let suits = |known: &&Location| known.has_home(home) && capacity(&known.ty) >= capacity(ty);
        let list = self.storage.spillable_lists.iter().find(suits).cloned().unwrap_or_else(|| {
            let list = Location::spillable(home.clone(), self.storage.allocate_permanent(ty));
            self.storage.spillable_lists.push(list.clone());
            list
        });
        self.mark_unspilled(&list);
        list
    }

    pub(super) fn mark_unspilled(&mut self, list: &Location) {
        let Spillable { spill, .. } = list.as_spillable().expect("a spillable list");
        let zero = self.int(0);
        self.store(&spill.part(&Part::Length), zero);
    }

    pub(super) fn spillable_address(&mut self, Spillable { home, spill }: &Spillable) -> Value {
        let spilled_length = self.length(spill);
        let (spill, home) = (self.address(spill), self.address(home));
        self.ins().select(spilled_length, spill, home)
    }

    /// Sets the length of a list, whose elements are lost unless they are to be kept.
    pub(super) fn resize(&mut self, list: &Location, length: Value, keep_elements: bool) {
        let Some(Spillable { home, spill }) = list.as_spillable() else {
            return self.write_scalar(&list.part(&Part::Length), length);
        };
        let room = i64::from(capacity(&home.ty));
        let outgrows = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, length, room);
        let (spill, home) = (self.address(spill), self.address(home));
        let new = self.ins().select(outgrows, spill, home);
        if keep_elements {
            self.move_elements(list, new, length);
        }
        self.mark_unspilled(list);
        self.record_write(list);
        self.ins().istore32(MEM_FLAGS, length, new, 0);
    }

    fn move_elements(&mut self, list: &Location, new: Value, new_length: Value) {
        let old = self.address(list);
        let moves = self.ins().icmp(IntCC::NotEqual, new, old);
        let [moving, end] = self.branch(moves);
        self.switch_to(moving);
        self.cursor.func.layout.set_cold(moving);
        let ty = list.ty.as_list().expect("a list");
        let old_length = self.length(list);
        let count = self.ins().umin(old_length, new_length);
        let size = self.ins().imul_imm_s(count, ty.element.layout().size as i64);
        let [to, from] =
            [new, old].map(|at| self.ins().iadd_imm_s(at, ty.elements_offset() as i64));
        self.call_library(LibCall::Memmove, [to, from, size]);
        self.jump(end, &[]);
        self.switch_to(end);
    }
}
