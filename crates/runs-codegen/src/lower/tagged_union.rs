//! Lowers tagged unions: making and comparing members, and packing their fields into the words that
//! a [split](crate::type_info) one is made of.

use runs_ir::CompareOp;
use runs_value::{EnumType, Type, Value};

use super::Lowerer;
use super::place::Place;
use crate::mir::{Label, Op, Part, Var, part_offset, part_type};
use crate::type_info::member_fields;

/// Where a scalar lies in a tagged union that is split.
#[derive(Clone)]
pub(super) struct Packed {
    word: Place,
    /// In bytes, from the start of the word.
    offset: u64,
}

impl Lowerer<'_> {
    /// A new value of a tagged union.
    pub(super) fn member(&mut self, ty: &Type, member: usize, fields: &[Place]) -> Place {
        let union = self.alloc(ty, false);
        let tag = self.part(&union, Part::Tag);
        let position = self.constant(&tag.ty, &Value::Int(member as i64));
        self.write(&tag, &position);
        for (field, value) in fields.iter().enumerate() {
            self.write(&self.part(&union, Part::MemberField { member, field }), value);
        }
        union
    }

    pub(super) fn break_unless_member(&mut self, union: &Place, member: usize, end: Label) {
        let tag = self.part(union, Part::Tag);
        let (held, wanted) = (self.read(&tag), self.scalar(&tag.ty, Value::Int(member as i64)));
        self.break_unless(held, CompareOp::Equal, wanted, end);
    }

    /// Breaks unless the two hold the same member, with equal fields.
    pub(super) fn break_unless_same_member(
        &mut self,
        union: &EnumType,
        [a, b]: [&Place; 2],
        differ: Label,
    ) {
        self.break_unless_equal(&self.part(a, Part::Tag), &self.part(b, Part::Tag), differ);
        for member in (0..union.members.len()).filter(|&it| !union.fields(it).fields().is_empty()) {
            self.labeled_block(|this, other| {
                this.break_unless_member(a, member, other);
                for field in member_fields(union, member) {
                    let [a, b] = [a, b].map(|side| this.part(side, field.clone()));
                    this.break_unless_equal(&a, &b, differ);
                }
            });
        }
    }

    /// Where each leaf of a member's field lies.
    pub(super) fn packed_field(&self, union: &Place, field: &Part) -> Vec<Packed> {
        let words = self.type_info.leaves(&union.ty);
        let leaves = self.type_info.leaves(&part_type(&union.ty, field));
        let packed = leaves.iter().map(|leaf| {
            let offset = part_offset(&union.ty, field) + leaf.offset;
            let word = &words[words.partition_point(|word| word.offset <= offset) - 1];
            Packed { word: self.follow(union, &word.path), offset: offset - word.offset }
        });
        packed.collect()
    }

    /// A new variable that holds the scalar.
    pub(super) fn unpack(&mut self, Packed { word, offset }: &Packed, ty: &Type) -> Var {
        let bits = self.copied_leaves(word)[0];
        if word.ty == *ty { bits } else { self.pure(ty, Op::Extract { offset: *offset }, &[bits]) }
    }

    pub(super) fn pack(&mut self, Packed { word, offset }: &Packed, scalar: Var) {
        let (ty, insert) = (&self.variables[scalar.0], Op::Insert { offset: *offset });
        let bits = if *ty == word.ty {
            scalar
        } else if ty.layout().size == word.ty.layout().size {
            self.pure(&word.ty, insert, &[scalar])
        } else {
            let old = self.read(word);
            self.pure(&word.ty, insert, &[old, scalar])
        };
        self.write(word, &self.place_of(bits));
    }
}
