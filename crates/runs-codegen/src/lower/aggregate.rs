//! Lowers the operations that traverse a whole aggregate: equality, conversion and merging. For a
//! large record or tagged union, the traversal is outlined into a helper routine, which keeps code
//! size linear in the size of the type's DAG.

use runs_ir::{BinaryOp, CompareOp, Merge, Site};
use runs_value::{Type, Value};

use super::place::{Place, PlaceKind};
use super::{Helper, Lowerer};
use crate::mir::{Check, Instr, Label, Op, Part, Var, is_scalar};
use crate::type_info::bound_implies;

impl Lowerer<'_> {
    pub(super) fn equal(&mut self, a: &Place, b: &Place) -> Place {
        let sides = [a.clone(), b.clone()];
        if is_scalar(&a.ty) {
            self.fieldwise(&Type::Bool, Op::Compare(CompareOp::Equal), &sides, Site(0))
        } else if self.type_info.is_large(&a.ty) {
            self.call_helper(Helper::Equal, &sides, &Type::Bool, Site(0), |helper, sides| {
                helper.equal_parts(&sides[0], &sides[1])
            })
        } else {
            self.equal_parts(a, b)
        }
    }

    pub(super) fn check_bound(&mut self, length: Var, list: &Type, site: Site) {
        self.check(Check::Bound(list.as_list().expect("a list").bound), &[length], site);
    }

    /// The result shares the value's memory wherever it can.
    pub(super) fn convert(&mut self, value: &Place, to: &Type, site: Site) -> Place {
        let from = &value.ty;
        let (in_memory, is_unsplit) =
            (matches!(value.kind, PlaceKind::Memory(_)), self.type_info.is_unsplit(to));
        match (from, to) {
            _ if from == to => value.clone(),
            _ if in_memory && is_unsplit && self.type_info.can_view(to, from) => {
                self.view(value, to)
            }
            (Type::Never, _) => self.alloc(to, true),
            (Type::Optional(_), Type::Optional(inner)) => {
                let (result, present) = (self.alloc(to, true), self.is_present(value));
                self.conditional(present, true, |this| {
                    let payload = this.convert(&this.part(value, Part::Payload), inner, site);
                    this.write(&this.part(&result, Part::Payload), &payload);
                    this.set_flag(&this.part(&result, Part::Flag), true);
                });
                result
            }
            (_, Type::Optional(inner)) => {
                let payload = self.convert(value, inner, site);
                self.some(to, &payload)
            }
            (Type::List(source), Type::List(list)) => {
                let length = self.length(value);
                if !bound_implies(source.bound, list.bound) {
                    self.check_bound(length, to, site);
                }
                if self.type_info.can_view(&list.element, &source.element) {
                    return self.view(value, to);
                }
                self.list(to, length, |this, index| {
                    this.convert(&this.element(value, index), &list.element, site)
                })
            }
            _ if is_unsplit && self.type_info.is_large(to) => {
                let arguments = std::slice::from_ref(value);
                self.call_helper(Helper::Convert, arguments, to, site, |helper, inputs| {
                    helper.convert_fields(&inputs[0], to, site)
                })
            }
            _ => self.convert_fields(value, to, site),
        }
    }

    /// Marks the parts of `target` that a merge will overwrite, so that a callee that was passed
    /// them can update them in place. Returns the variables that need an `EndOverwrite` after the
    /// merge.
    pub(super) fn begin_overwrite(
        &mut self,
        merge_kind: &Merge,
        from: &Type,
        target: &Place,
    ) -> Vec<Var> {
        let (place, new_type) = match (merge_kind, from, &target.kind) {
            (Merge::Replace, ..) => (self.overwritable_address(target), &target.ty),
            _ if matches!(target.ty, Type::Optional(_)) => return Vec::new(),
            (Merge::Fields(fields), Type::Record(record), _)
                if !self.type_info.is_unsplit(from) =>
            {
                let owners = fields.iter().flat_map(|(i, j, merge_kind)| {
                    self.begin_overwrite(
                        merge_kind,
                        &record.fields()[*i].ty,
                        &self.field(target, *j),
                    )
                });
                return owners.collect();
            }
            (Merge::Fields(_) | Merge::Elements(_), _, PlaceKind::Memory(place)) => {
                (Some(place.clone()), from)
            }
            _ => return Vec::new(),
        };
        let owner = place.iter().map(|place| place.var).collect();
        self.code
            .extend(place.map(|place| Instr::BeginOverwrite { place, new_type: new_type.clone() }));
        owner
    }

    pub(super) fn merge(&mut self, merge_kind: &Merge, value: &Place, target: &Place, site: Site) {
        match (merge_kind, &value.kind, &target.kind) {
            (Merge::Replace, ..) => {
                let value = self.convert(value, &target.ty, site);
                self.write(target, &value);
            }
            (Merge::Present(merge_kind), ..) => {
                self.merge_optional(merge_kind, value, target, site)
            }
            _ if matches!(target.ty, Type::Optional(_)) => {
                self.merge_optional(merge_kind, value, target, site)
            }
            (Merge::Cast, ..) => {
                let value = self.fieldwise(&target.ty, Op::Cast, std::slice::from_ref(value), site);
                self.write(target, &value);
            }
            (_, PlaceKind::Memory(a), PlaceKind::Memory(b))
                if self.type_info.is_unsplit(&value.ty) =>
            {
                let shared = self.variable(&Type::Bool);
                self.code.push(Instr::IsShared { to: shared, a: a.clone(), b: b.clone() });
                self.conditional(shared, false, |this| {
                    this.merge_whole(merge_kind, value, target, site)
                });
            }
            _ => self.merge_parts(merge_kind, value, target, site),
        }
    }

    fn equal_parts(&mut self, a: &Place, b: &Place) -> Place {
        let result = self.constant(&Type::Bool, &Value::Bool(false));
        self.labeled_block(|this, differ| {
            match &a.ty {
                Type::Record(record) => (0..record.fields().len()).for_each(|i| {
                    this.break_unless_equal(&this.field(a, i), &this.field(b, i), differ);
                }),
                Type::TaggedUnion(union) => this.break_unless_same_member(union, [a, b], differ),
                Type::List(_) => {
                    let (length, other) = (this.length(a), this.length(b));
                    this.break_unless(length, CompareOp::Equal, other, differ);
                    this.counted_loop(length, |this, i, _| {
                        this.break_unless_equal(&this.element(a, i), &this.element(b, i), differ);
                    });
                }
                _ => {
                    let (present, other) = (this.is_present(a), this.is_present(b));
                    this.break_unless(present, CompareOp::Equal, other, differ);
                    let [a, b] = [a, b].map(|side| this.part(side, Part::Payload));
                    this.conditional(present, true, |this| this.break_unless_equal(&a, &b, differ));
                }
            }
            this.set_flag(&result, true);
        });
        result
    }

    pub(super) fn break_unless_equal(&mut self, a: &Place, b: &Place, end: Label) {
        let equal = self.equal(a, b);
        let equal = self.read(&equal);
        self.break_if(equal, false, end);
    }

    fn convert_fields(&mut self, value: &Place, to: &Type, site: Site) -> Place {
        let (Type::Record(source), Type::Record(record)) = (&value.ty, to) else {
            panic!("a `{}` does not convert to a `{to}`", value.ty);
        };
        self.record(to, |this, i| {
            let field = &record.fields()[i];
            match source.field(&field.name) {
                Some((position, _)) => this.convert(&this.field(value, position), &field.ty, site),
                None => this.constant(&field.ty, &field.default_value()),
            }
        })
    }

    fn merge_optional(&mut self, merge_kind: &Merge, value: &Place, target: &Place, site: Site) {
        let (flag, payload) = (self.part(target, Part::Flag), self.part(target, Part::Payload));
        self.labeled_block(|this, end| {
            let mut value = value.clone();
            if let Type::Optional(_) = value.ty {
                let present = this.is_present(&value);
                this.branch(present, false, end, |this| this.set_flag(&flag, false));
                value = this.part(&value, Part::Payload);
            }
            let present = this.read(&flag);
            this.conditional(present, false, |this| {
                let default = this.constant(&payload.ty, &payload.ty.default_value());
                this.write(&payload, &default);
                this.set_flag(&flag, true);
            });
            this.merge(merge_kind, &value, &payload, site);
        });
    }

    fn merge_whole(&mut self, merge_kind: &Merge, value: &Place, target: &Place, site: Site) {
        if !self.type_info.is_large(&value.ty) {
            return self.merge_parts(merge_kind, value, target, site);
        }
        let arguments = [value.clone(), target.clone()];
        let merged = self.replacement(target, |this| {
            this.call_helper(Helper::Merge, &arguments, &target.ty, site, |helper, inputs| {
                let merged = helper.snapshot(&inputs[1]);
                helper.merge_parts(merge_kind, &inputs[0], &merged, site);
                merged
            })
        });
        self.replace(target, &merged);
    }

    fn merge_parts(&mut self, merge_kind: &Merge, value: &Place, target: &Place, site: Site) {
        match merge_kind {
            Merge::Fields(fields) => fields.iter().for_each(|(i, j, merge_kind)| {
                self.merge(merge_kind, &self.field(value, *i), &self.field(target, *j), site);
            }),
            Merge::Elements(merge_kind) => {
                let lengths = [self.length(value), self.length(target)];
                let count = self.pure(&Type::INT, Op::Binary(BinaryOp::Min), &lengths);
                self.counted_loop(count, |this, i, _| {
                    this.merge(merge_kind, &this.element(value, i), &this.element(target, i), site);
                });
            }
            _ => unreachable!("{merge_kind:?} has no parts"),
        }
    }
}
