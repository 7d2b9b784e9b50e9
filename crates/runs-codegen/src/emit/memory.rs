//! Address arithmetic, and plain loads and stores of scalars.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{GlobalValueData, InstBuilder, Value};
use runs_value::{Encoding, Repr, Type};

use super::emitter::Emitter;
use crate::analysis::alias::{Location, PathStep, Root};
use crate::clif::{MEM_FLAGS, Symbol, register_type};
use crate::mir::Part;

impl Emitter<'_, '_> {
    /// Adds a parameter that is the address of a value of that physical type.
    pub(super) fn pointer_parameter(&mut self, ty: &Type, writable: bool) -> Location {
        Location::new(Root::Parameter { pointer: self.parameter(I64), writable }, ty)
    }

    pub(super) fn follow(&self, whole: &Location, path: &[Part]) -> Location {
        path.iter().fold(whole.clone(), |at, part| match part {
            Part::Element(index) => self.element(&at, self.scalar(*index)),
            _ => at.part(part),
        })
    }

    pub(super) fn element(&self, list: &Location, index: Value) -> Location {
        list.element(index, self.as_constant(index))
    }

    pub(super) fn address(&mut self, at: &Location) -> Value {
        let (base, offset) = self.base_and_offset(at);
        self.ins().iadd_imm_s(base, i64::from(offset))
    }

    pub(super) fn length(&mut self, list: &Location) -> Value {
        match list.ty.as_list().expect("a list").bound {
            bound if bound.is_exact() => self.int(bound.capacity().into()),
            _ => self.load(&list.part(&Part::Length)),
        }
    }

    pub(super) fn load(&mut self, at: &Location) -> Value {
        let value = self.load_unrecorded(at);
        self.accesses.record_load(at, value);
        value
    }

    pub(super) fn load_unrecorded(&mut self, at: &Location) -> Value {
        let (base, offset) = self.base_and_offset(at);
        match (register_type(&at.ty), at.ty.layout().size, is_signed(&at.ty)) {
            (I64, 1, true) => self.ins().sload8(I64, MEM_FLAGS, base, offset),
            (I64, 1, false) => self.ins().uload8(I64, MEM_FLAGS, base, offset),
            (I64, 2, true) => self.ins().sload16(I64, MEM_FLAGS, base, offset),
            (I64, 2, false) => self.ins().uload16(I64, MEM_FLAGS, base, offset),
            (I64, 4, true) => self.ins().sload32(MEM_FLAGS, base, offset),
            (I64, 4, false) => self.ins().uload32(MEM_FLAGS, base, offset),
            (ty, ..) => self.ins().load(ty, MEM_FLAGS, base, offset),
        }
    }

    /// The integer at a location, if that is a fixed part of a constant.
    pub(super) fn constant_at(&self, at: &Location) -> Option<i64> {
        let (Root::Constant(position), I64) = (&at.root, register_type(&at.ty)) else {
            return None;
        };
        let offsets = at.path.iter().map(|step| match *step {
            PathStep::Offset(bytes) | PathStep::MemberField { offset: bytes, .. } => {
                Some(bytes as usize)
            }
            PathStep::Element { .. } => None,
        });
        let (offset, size) = (offsets.sum::<Option<usize>>()?, at.ty.layout().size as usize);
        let mut word = [0; 8];
        word[8 - size..]
            .copy_from_slice(self.compiled.constants[*position].get(offset..)?.get(..size)?);
        let (high, unused_bits) = (u64::from_le_bytes(word), 64 - 8 * size);
        Some(if is_signed(&at.ty) {
            high as i64 >> unused_bits
        } else {
            (high >> unused_bits) as i64
        })
    }

    pub(super) fn store(&mut self, at: &Location, value: Value) {
        self.record_write(at);
        let value = self.before_wrapping(value, 8 * at.ty.layout().size as u32);
        let (base, offset) = self.base_and_offset(at);
        match (register_type(&at.ty), at.ty.layout().size) {
            (I64, 1) => self.ins().istore8(MEM_FLAGS, value, base, offset),
            (I64, 2) => self.ins().istore16(MEM_FLAGS, value, base, offset),
            (I64, 4) => self.ins().istore32(MEM_FLAGS, value, base, offset),
            _ => self.ins().store(MEM_FLAGS, value, base, offset),
        };
    }

    /// No value passes 1 GiB, so an offset fits.
    pub(super) fn base_and_offset(&mut self, at: &Location) -> (Value, i32) {
        let (mut base, mut offset) = match at.root {
            Root::Parameter { pointer, .. } => (pointer, 0),
            Root::Scratch { offset, .. } => (self.frame, offset),
            Root::Constant(position) => (self.constant_address(position), 0),
            Root::Spillable(ref spillable) => (self.spillable_address(spillable), 0),
        };
        for step in &at.path {
            let (PathStep::Offset(bytes)
            | PathStep::Element { first: bytes, .. }
            | PathStep::MemberField { offset: bytes, .. }) = *step;
            offset = offset.wrapping_add(bytes);
            if let PathStep::Element { index, stride, .. } = *step {
                let distance = self.ins().imul_imm_s(index, stride as i64);
                base = self.ins().iadd(base, distance);
            }
        }
        (base, offset as i32)
    }

    fn constant_address(&mut self, position: usize) -> Value {
        let name = self.symbol_name(Symbol::Constant(position));
        let (offset, colocated) = (0.into(), self.unit.target.is_pic);
        let symbol = GlobalValueData::Symbol { name, offset, colocated, tls: false };
        let symbol = self.cursor.func.create_global_value(symbol);
        self.ins().symbol_value(I64, symbol)
    }
}

pub(super) fn is_signed(ty: &Type) -> bool {
    ty.repr().and_then(Repr::bits).is_some_and(|bits| bits.encoding != Encoding::Unsigned)
}
