//! Lists that may outgrow their memory.
//!
//! `xs = f(xs)` gives a `T[]` that may be longer than `xs` has room for, and only then checks it.
//! Such a list stays at its *home* for as long as it fits there, and is in a *spare* buffer while it
//! does not. The spare's length is zero while it is unused.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, LibCall, Value};
use runs_ir::Type;

use super::function::{ACCESS, Emitter};
use super::location::{Location, Root};
use crate::mir::Part;

#[derive(Debug, PartialEq)]
pub(super) struct Elastic {
    pub home: Location,
    /// Nothing else is ever put here.
    pub spare: Location,
}

impl Location {
    pub(super) fn elastic(home: Location, spare: Location) -> Location {
        let ty = spare.ty.clone();
        Location::new(Root::Elastic(Rc::new(Elastic { home, spare })), &ty)
    }

    /// Where a list of that logical type is sure to be.
    pub(super) fn narrowed_to(self, ty: &Type) -> Location {
        match self.as_elastic() {
            Some(Elastic { home, .. }) if capacity(ty) <= capacity(&home.ty) => home.clone(),
            _ => self,
        }
    }

    pub(super) fn has_home(&self, at: &Location) -> bool {
        self.as_elastic().is_some_and(|elastic| elastic.home == *at)
    }
}

impl Emitter<'_, '_> {
    /// Whether room is all that the list at `home` lacks to be any `ty`.
    pub(super) fn can_stretch(&self, home: &Location, ty: &Type) -> bool {
        home.ty.as_list().zip(ty.as_list()).is_some_and(|(physical, logical)| {
            !physical.bound.is_exact()
                && !logical.bound.is_exact()
                && physical.bound.capacity() < logical.bound.capacity()
                && home.as_elastic().is_none()
                && home.is_always_there()
                && self.unit.shapes.are_congruent(&physical.element, &logical.element)
        })
    }

    /// The list at `home`, with room to be any `ty`.
    pub(super) fn stretch(&mut self, home: &Location, ty: &Type) -> Location {
        let suits = |known: &&Location| known.has_home(home) && capacity(&known.ty) >= capacity(ty);
        let list = self.storage.elastics.iter().find(suits).cloned().unwrap_or_else(|| {
            let list = Location::elastic(home.clone(), self.storage.allocate_for_good(ty));
            self.storage.elastics.push(list.clone());
            list
        });
        self.mark_at_home(&list);
        list
    }

    pub(super) fn mark_at_home(&mut self, list: &Location) {
        let Elastic { spare, .. } = list.as_elastic().expect("an elastic list");
        let zero = self.int(0);
        self.store(&spare.part(&Part::Length), zero);
    }

    pub(super) fn elastic_address(&mut self, Elastic { home, spare }: &Elastic) -> Value {
        let in_spare = self.length(spare);
        let (spare, home) = (self.address(spare), self.address(home));
        self.ins().select(in_spare, spare, home)
    }

    /// Sets the length of a list, whose elements are lost unless they are to be kept.
    pub(super) fn resize(&mut self, list: &Location, length: Value, keep_elements: bool) {
        let Some(Elastic { home, spare }) = list.as_elastic() else {
            return self.put(&list.part(&Part::Length), length);
        };
        let room = i64::from(capacity(&home.ty));
        let outgrows = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, length, room);
        let (spare, home) = (self.address(spare), self.address(home));
        let new = self.ins().select(outgrows, spare, home);
        if keep_elements {
            self.move_elements(list, new, length);
        }
        self.mark_at_home(list);
        self.note_write(list);
        self.ins().istore32(ACCESS, length, new, 0);
    }

    fn move_elements(&mut self, list: &Location, new: Value, new_length: Value) {
        let old = self.address(list);
        let moves = self.ins().icmp(IntCC::NotEqual, new, old);
        let [moving, end] = self.fork(moves);
        self.start(moving);
        self.cursor.func.layout.set_cold(moving);
        let ty = list.ty.as_list().expect("a list");
        let old_length = self.length(list);
        let count = self.ins().umin(old_length, new_length);
        let size = self.ins().imul_imm_s(count, ty.element.layout().size as i64);
        let [to, from] =
            [new, old].map(|at| self.ins().iadd_imm_s(at, ty.elements_offset() as i64));
        self.call_library(LibCall::Memmove, [to, from, size]);
        self.jump(end, &[]);
        self.start(end);
    }
}

fn capacity(list: &Type) -> u32 {
    list.as_list().expect("a list").bound.capacity()
}
