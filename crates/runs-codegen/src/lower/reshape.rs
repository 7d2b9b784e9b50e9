//! Lowers what walks a whole value: comparing, converting and merging.

use runs_ir::{BinaryOp, CompareOp, Merge, Site, Type, Value};

use super::spot::{At, Spot};
use super::{Helper, Lowerer};
use crate::mir::{Check, Instr, Label, Op, Part, Var};
use crate::shapes::{is_scalar, is_within};

impl Lowerer<'_> {
    pub(super) fn equal(&mut self, a: &Spot, b: &Spot) -> Spot {
        let sides = [a.clone(), b.clone()];
        if is_scalar(&a.ty) {
            self.fieldwise(&Type::Bool, Op::Compare(CompareOp::Equal), &sides, Site(0))
        } else if self.shapes.is_heavy(&a.ty) {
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
    pub(super) fn convert(&mut self, value: &Spot, to: &Type, site: Site) -> Spot {
        let from = &value.ty;
        let (in_memory, stays_whole) =
            (matches!(value.at, At::Memory(_)), self.shapes.stays_whole(to));
        match (from, to) {
            _ if from == to => value.clone(),
            _ if in_memory && stays_whole && self.shapes.can_view(to, from) => self.view(value, to),
            (Type::Never, _) => self.fresh(to, true),
            (Type::Optional(_), Type::Optional(inner)) => {
                let (result, present) = (self.fresh(to, true), self.is_present(value));
                self.only_if(present, true, |this| {
                    let payload = this.convert(&this.part(value, Part::Payload), inner, site);
                    this.write(&this.part(&result, Part::Payload), &payload);
                    this.set(&this.part(&result, Part::Flag), true);
                });
                result
            }
            (_, Type::Optional(inner)) => {
                let payload = self.convert(value, inner, site);
                self.present(to, &payload)
            }
            (Type::List(source), Type::List(list)) => {
                let length = self.length(value);
                if !is_within(source.bound, list.bound) {
                    self.check_bound(length, to, site);
                }
                if self.shapes.can_view(&list.element, &source.element) {
                    return self.view(value, to);
                }
                self.list(to, length, |this, index| {
                    this.convert(&this.element(value, index), &list.element, site)
                })
            }
            _ if stays_whole && self.shapes.is_heavy(to) => {
                let arguments = std::slice::from_ref(value);
                self.call_helper(Helper::Convert, arguments, to, site, |helper, inputs| {
                    helper.convert_fields(&inputs[0], to, site)
                })
            }
            _ => self.convert_fields(value, to, site),
        }
    }

    /// Says which parts of `target` a merge will overwrite, so that a callee that was passed them
    /// can change them where they are. Gives the variables to reclaim after the merge.
    pub(super) fn vacate(&mut self, how: &Merge, from: &Type, target: &Spot) -> Vec<Var> {
        let (place, refill) = match (how, from, &target.at) {
            (Merge::Replace, ..) => (self.address_to_vacate(target), &target.ty),
            _ if matches!(target.ty, Type::Optional(_)) => return Vec::new(),
            (Merge::Fields(fields), Type::Record(record), _) if !self.shapes.stays_whole(from) => {
                let owners = fields.iter().flat_map(|(i, j, how)| {
                    self.vacate(how, &record.fields()[*i].ty, &self.field(target, *j))
                });
                return owners.collect();
            }
            (Merge::Fields(_) | Merge::Elements(_), _, At::Memory(place)) => {
                (Some(place.clone()), from)
            }
            _ => return Vec::new(),
        };
        let owner = place.iter().map(|place| place.var).collect();
        self.code.extend(place.map(|place| Instr::Vacate { place, refill: refill.clone() }));
        owner
    }

    pub(super) fn merge(&mut self, how: &Merge, value: &Spot, target: &Spot, site: Site) {
        match (how, &value.at, &target.at) {
            (Merge::Replace, ..) => {
                let value = self.convert(value, &target.ty, site);
                self.write(target, &value);
            }
            (Merge::Present(how), ..) => self.merge_optional(how, value, target, site),
            _ if matches!(target.ty, Type::Optional(_)) => {
                self.merge_optional(how, value, target, site)
            }
            (Merge::Cast, ..) => {
                let value = self.fieldwise(&target.ty, Op::Cast, std::slice::from_ref(value), site);
                self.write(target, &value);
            }
            (_, At::Memory(a), At::Memory(b)) if self.shapes.stays_whole(&value.ty) => {
                let shared = self.variable(&Type::Bool);
                self.code.push(Instr::IsShared { to: shared, a: a.clone(), b: b.clone() });
                self.only_if(shared, false, |this| this.merge_whole(how, value, target, site));
            }
            _ => self.merge_parts(how, value, target, site),
        }
    }

    fn equal_parts(&mut self, a: &Spot, b: &Spot) -> Spot {
        let result = self.constant(&Type::Bool, &Value::Bool(false));
        self.scope(|this, differ| {
            match &a.ty {
                Type::Record(record) => (0..record.fields().len()).for_each(|i| {
                    this.leave_unless_equal(&this.field(a, i), &this.field(b, i), differ);
                }),
                Type::List(_) => {
                    let (length, other) = (this.length(a), this.length(b));
                    this.leave_unless(length, CompareOp::Equal, other, differ);
                    this.repeat(length, |this, i, _| {
                        this.leave_unless_equal(&this.element(a, i), &this.element(b, i), differ);
                    });
                }
                _ => {
                    let (present, other) = (this.is_present(a), this.is_present(b));
                    this.leave_unless(present, CompareOp::Equal, other, differ);
                    let [a, b] = [a, b].map(|side| this.part(side, Part::Payload));
                    this.only_if(present, true, |this| this.leave_unless_equal(&a, &b, differ));
                }
            }
            this.set(&result, true);
        });
        result
    }

    fn leave_unless_equal(&mut self, a: &Spot, b: &Spot, end: Label) {
        let equal = self.equal(a, b);
        let equal = self.read(&equal);
        self.leave_if(equal, false, end);
    }

    fn convert_fields(&mut self, value: &Spot, to: &Type, site: Site) -> Spot {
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

    fn merge_optional(&mut self, how: &Merge, value: &Spot, target: &Spot, site: Site) {
        let (flag, payload) = (self.part(target, Part::Flag), self.part(target, Part::Payload));
        self.scope(|this, end| {
            let mut value = value.clone();
            if let Type::Optional(_) = value.ty {
                let present = this.is_present(&value);
                this.branch(present, false, end, |this| this.set(&flag, false));
                value = this.part(&value, Part::Payload);
            }
            let present = this.read(&flag);
            this.only_if(present, false, |this| {
                let default = this.constant(&payload.ty, &payload.ty.default_value());
                this.write(&payload, &default);
                this.set(&flag, true);
            });
            this.merge(how, &value, &payload, site);
        });
    }

    fn merge_whole(&mut self, how: &Merge, value: &Spot, target: &Spot, site: Site) {
        if !self.shapes.is_heavy(&value.ty) {
            return self.merge_parts(how, value, target, site);
        }
        let arguments = [value.clone(), target.clone()];
        let merged = self.replacement(target, |this| {
            this.call_helper(Helper::Merge, &arguments, &target.ty, site, |helper, inputs| {
                let merged = helper.snapshot(&inputs[1]);
                helper.merge_parts(how, &inputs[0], &merged, site);
                merged
            })
        });
        self.replace(target, &merged);
    }

    fn merge_parts(&mut self, how: &Merge, value: &Spot, target: &Spot, site: Site) {
        match how {
            Merge::Fields(fields) => fields.iter().for_each(|(i, j, how)| {
                self.merge(how, &self.field(value, *i), &self.field(target, *j), site);
            }),
            Merge::Elements(how) => {
                let lengths = [self.length(value), self.length(target)];
                let count = self.pure(&Type::INT, Op::Binary(BinaryOp::Min), &lengths);
                self.repeat(count, |this, i, _| {
                    this.merge(how, &this.element(value, i), &this.element(target, i), site);
                });
            }
            _ => unreachable!("{how:?} has no parts"),
        }
    }
}
