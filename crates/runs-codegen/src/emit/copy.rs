//! Copies a value between two locations, whose physical types may differ.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, InstBuilder, LibCall, Value};
use runs_value::{EnumType, ListType, Type};

use super::emitter::Emitter;
use crate::analysis::alias::Location;
use crate::clif::MEM_FLAGS;
use crate::compiled::{Assumption, ReturnMode};
use crate::mir::{Part, is_scalar, part_type};
use crate::type_info::member_fields;

/// A longer copy calls `memmove`.
const MAX_UNROLLED_BYTES: i64 = 64;

impl Emitter<'_, '_> {
    /// Writes the parts that `ty` has, and no others. The locations do not overlap.
    pub(super) fn copy(&mut self, to: &Location, from: &Location, ty: &Type) {
        self.record_copy(to, from, ty);
        match ty {
            _ if is_scalar(ty) => {
                let value = self.load(from);
                self.store(to, value);
            }
            _ if self.copies_as_bytes(to, from, ty) => {
                let size = self.int(ty.layout().size as i64);
                self.copy_bytes(to, from, size);
            }
            Type::List(list) => {
                let length = self.length(from);
                self.copy_list(to, from, list, length);
            }
            _ if self.unit.type_info.is_large(ty) => {
                let types = [ty.clone(), to.ty.clone(), from.ty.clone()];
                let (copy_function, arguments) =
                    (self.unit.copy_function(&types), [to, from].map(|at| self.address(at)));
                self.call_compiled(copy_function, Assumption::CopyFunction(types), &arguments);
            }
            Type::Record(_) | Type::TaggedUnion(_) => self.copy_fields(to, from, ty),
            _ => {
                let flag = self.load(&from.part(&Part::Flag));
                self.store(&to.part(&Part::Flag), flag);
                let [present, end] = self.branch(flag);
                self.switch_to(present);
                self.copy(
                    &to.part(&Part::Payload),
                    &from.part(&Part::Payload),
                    ty.without_optional(),
                );
                self.jump(end, &[]);
                self.skip_to(end, to);
            }
        }
    }

    pub(super) fn record_copy(&mut self, to: &Location, from: &Location, ty: &Type) {
        // A constant list is held with no spare capacity, so it may be far smaller than its type.
        let size = ty.layout().size.min(from.ty.layout().size);
        self.compiled.largest_copy = self.compiled.largest_copy.max(size);
        self.record_write(to);
    }

    /// The body of a function that copies a large record or tagged union.
    pub(super) fn copy_function(&mut self, [ty, to, from]: &[Type; 3]) -> Vec<ReturnMode> {
        let (to, from) = (self.pointer_parameter(to, true), self.pointer_parameter(from, false));
        self.copy_fields(&to, &from, ty);
        Vec::new()
    }

    fn copies_as_bytes(&self, to: &Location, from: &Location, ty: &Type) -> bool {
        let type_info = self.unit.type_info;
        let is_plain =
            |at: &Location| at.as_spillable().is_none() && type_info.have_same_layout(ty, &at.ty);
        type_info.is_bytewise_copyable(ty) && is_plain(to) && is_plain(from)
    }

    fn copy_fields(&mut self, to: &Location, from: &Location, ty: &Type) {
        let parts = match ty {
            Type::Record(record) => {
                record.fields().iter().map(|field| Part::Field(field.name.clone())).collect()
            }
            Type::TaggedUnion(union) if self.unit.type_info.is_unsplit(ty) => {
                return self.copy_member(to, from, ty, union);
            }
            _ => Vec::from_iter(self.unit.type_info.leaves(ty).iter().map(|it| it.path[0].clone())),
        };
        parts.iter().for_each(|part| self.copy_part(to, from, ty, part));
    }

    fn copy_part(&mut self, to: &Location, from: &Location, whole: &Type, part: &Part) {
        self.copy(&to.part(part), &from.part(part), &part_type(whole, part));
    }

    /// Copies the tag, and the fields of just the member that is there.
    fn copy_member(&mut self, to: &Location, from: &Location, ty: &Type, union: &EnumType) {
        let (tag, end) = (self.load(&from.part(&Part::Tag)), self.new_block());
        self.store(&to.part(&Part::Tag), tag);
        for member in (0..union.members.len()).filter(|&it| !union.fields(it).fields().is_empty()) {
            let is_held = self.ins().icmp_imm_s(IntCC::Equal, tag, member as i64);
            let [held, other] = self.branch(is_held);
            self.switch_to(held);
            member_fields(union, member).for_each(|field| self.copy_part(to, from, ty, &field));
            self.jump(end, &[]);
            self.skip_to(other, to);
        }
        self.jump(end, &[]);
        self.switch_to(end);
    }

    /// Copies the first so many elements.
    pub(super) fn copy_list(
        &mut self,
        to: &Location,
        from: &Location,
        list: &ListType,
        length: Value,
    ) {
        let zero = self.int(0);
        if !to.ty.as_list().expect("a list").bound.is_exact() {
            self.resize(to, length, false);
        }
        let [first_to, first_from] = [to, from].map(|list| self.element(list, zero));
        if self.copies_as_bytes(&first_to, &first_from, &list.element) {
            let stride = list.element.layout().size as i64;
            let size = match self.as_constant(length) {
                Some(length) => self.int(length.wrapping_mul(stride)),
                None => self.ins().imul_imm_s(length, stride),
            };
            return self.copy_bytes(&first_to, &first_from, size);
        }
        let head = self.new_block();
        let index = self.block_parameter(head, zero);
        self.jump(head, &[zero]);
        self.switch_to(head);
        let is_inside = self.ins().icmp(IntCC::UnsignedLessThan, index, length);
        let [body, end] = self.branch(is_inside);
        self.switch_to(body);
        self.copy(&self.element(to, index), &self.element(from, index), &list.element);
        let next = self.ins().iadd_imm_s(index, 1);
        self.jump(head, &[next]);
        self.skip_to(end, to);
    }

    /// Continues after a part of a copy that may not have run, so what that stored is not
    /// available.
    fn skip_to(&mut self, end: Block, written: &Location) {
        self.switch_to(end);
        self.available.kill(written);
    }

    fn copy_bytes(&mut self, to: &Location, from: &Location, size: Value) {
        let (to, from) = (self.address(to), self.address(from));
        let Some(size @ 0..=MAX_UNROLLED_BYTES) = self.as_constant(size) else {
            return self.call_library(LibCall::Memmove, [to, from, size]);
        };
        let mut done = 0;
        while done < size as i32 {
            let width = 1 << (size as i32 - done).min(8).ilog2();
            let ty = ir::Type::int_with_byte_size(width as u16).expect("it is 1, 2, 4 or 8");
            let piece = self.ins().load(ty, MEM_FLAGS, from, done);
            self.ins().store(MEM_FLAGS, piece, to, done);
            done += width;
        }
    }
}
