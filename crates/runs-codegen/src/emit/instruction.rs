//! The dispatch on MIR instructions, and the simple ones among them.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, LibCall, Value};
use runs_ir::FaultKind;
use runs_native::{Cause, Cell};
use runs_value::{Bound, Type};
use rustc_hash::FxHashSet;

use super::arithmetic::{bits_of, is_uint64};
use super::control::Reachable;
use super::emitter::Emitter;
use crate::analysis::alias::{Location, Root};
use crate::analysis::range::Range;
use crate::clif::{Symbol, register_type};
use crate::compiled::Assumption;
use crate::mir::{Address, Charge, Check, Instr, Op, Part, Var, is_scalar};

impl<'p> Emitter<'_, 'p> {
    pub(super) fn instructions(&mut self, code: &'p [Instr]) -> Reachable {
        code.iter().all(|instr| self.instruction(instr))
    }

    fn instruction(&mut self, instr: &'p Instr) -> Reachable {
        match instr {
            Instr::Constant { to, value } => self.constant(*to, value),
            Instr::Alloc { to, zeroed } => self.alloc(*to, *zeroed),
            Instr::Read { to, from } => self.read(instr, *to, from),
            Instr::Write { to, from } => self.write(to, *from),
            Instr::Shorten { list, length } => self.shorten(*list, self.scalar(*length)),
            Instr::Compute { to, op, operands, origin } => {
                self.set_fault_origin(Some(*origin));
                let earlier = self.cursor.func.dfg.num_values();
                let value = self.compute(self.type_of(*to), *op, operands);
                // An operation may return its operand, whose range must not be narrowed to this
                // type's elsewhere.
                match value.as_u32() as usize >= earlier {
                    true => self.set_new_scalar(*to, value),
                    false => self.set_scalar(*to, value),
                }
                if let Some(only) = self.range(value).as_constant() {
                    let constant = self.int(only);
                    self.set_scalar(*to, constant);
                }
            }
            Instr::Check { check, operands, origin } => {
                self.set_fault_origin(Some(*origin));
                self.check(*check, operands);
            }
            Instr::IsShared { to, a, b } => {
                let is_shared = self.int((self.locate(a) == self.locate(b)).into());
                self.set_scalar(*to, is_shared);
            }
            Instr::BeginOverwrite { place, new_type } => self.begin_overwrite(place, new_type),
            Instr::EndOverwrite(var) => self.storage.end_overwrite(self.key(*var)),
            Instr::Release(var) => _ = self.storage.bindings.remove(&self.key(*var)),
            Instr::SaveBudget { to } => {
                let left = self.load_cell(Cell::BUDGET, I64);
                self.set_scalar(*to, left);
            }
            Instr::RestoreBudget(saved) => self.store_cell(Cell::BUDGET, self.scalar(*saved)),
            Instr::Sort { pairs, count } => self.sort(*pairs, *count),
            Instr::Call { callee, inputs, outputs, origin } => {
                self.call(*callee, inputs, outputs, *origin);
            }
            Instr::Block(label, body) => return self.block(*label, body),
            Instr::If(condition, is, body) => return self.conditional(*condition, *is, body),
            Instr::Loop(bounds, body) => self.counted_loop(bounds, body),
            Instr::Break(label) => self.break_to(*label),
        }
        !matches!(instr, Instr::Loop(..) | Instr::Break(_))
    }

    fn constant(&mut self, to: Var, value: &runs_value::Value) {
        use runs_value::Value as Tree;
        let ty = self.type_of(to);
        self.assume_strings(value, &mut FxHashSet::default());
        let scalar = match value {
            Tree::Bool(b) => self.int((*b).into()),
            Tree::Int(raw) => self.int(*raw),
            Tree::Float(x) => self.ins().f64const(*x),
            Tree::Float32(x) => self.ins().f32const(*x),
            Tree::Member(position) => self.int((*position).into()),
            Tree::String(text) => {
                let number = self.unit.strings.intern(text);
                self.int(number.into())
            }
            Tree::None if is_scalar(ty) => self.int(0),
            Tree::None | Tree::Record(_) | Tree::List(_) | Tree::Tagged(..) => {
                // A constant list needs no spare capacity.
                let length = Bound::Exactly(value.parts().len() as u32);
                let physical = ty
                    .as_list()
                    .map_or(ty.clone(), |list| Type::list(list.element.clone(), length));
                let (bytes, known) =
                    (self.unit.constant(&physical, value), &mut self.compiled.constants);
                let position = known.iter().position(|it| Arc::ptr_eq(it, &bytes));
                let position = position.unwrap_or(known.len());
                known.extend((position == known.len()).then_some(bytes));
                let at = Location::new(Root::Constant(position), &physical);
                return self.storage.bind(self.key(to), at, ty);
            }
        };
        self.set_scalar(to, scalar);
    }

    /// Records the number of each string in a constant. Shared parts are visited once.
    fn assume_strings(&mut self, value: &runs_value::Value, seen: &mut FxHashSet<usize>) {
        if let runs_value::Value::String(text) = value {
            let number = self.unit.strings.intern(text);
            self.compiled.assumptions.push(Assumption::String(text.clone(), number));
        } else if !value.parts().is_empty() && seen.insert(value.parts().as_ptr().addr()) {
            value.parts().iter().for_each(|part| self.assume_strings(part, seen));
        }
    }

    fn alloc(&mut self, to: Var, zeroed: bool) {
        let ty = self.type_of(to);
        let zero = match register_type(ty) {
            F64 => self.ins().f64const(0.0),
            F32 => self.ins().f32const(0.0),
            _ => self.int(0),
        };
        if is_scalar(ty) {
            return self.set_scalar(to, zero);
        }
        let at = self.storage.allocate(ty);
        match ty {
            _ if !zeroed => {}
            Type::List(list) if !list.bound.is_exact() => self.store(&at.part(&Part::Length), zero),
            Type::Optional(_) => self.store(&at.part(&Part::Flag), zero),
            _ => {
                let (address, size) = (self.address(&at), self.int(ty.layout().size as i64));
                self.record_write(&at);
                let byte = self.ins().iconst(I32, 0);
                self.call_library(LibCall::Memset, [address, byte, size]);
            }
        }
        self.storage.bind(self.key(to), at, ty);
    }

    fn read(&mut self, instr: &Instr, to: Var, from: &Address) {
        let ty = self.type_of(to);
        let value = match from.path.split_last() {
            _ if !is_scalar(ty) => return self.storage.bind(self.key(to), self.locate(from), ty),
            None => self.scalar(from.var),
            Some((Part::Length, list)) => {
                let list = self.follow(&self.binding(self.key(from.var)).at, list);
                let bound = list.ty.as_list().expect("a list").bound;
                let within = Range::new(0, bound.capacity().into());
                match bound.is_exact() {
                    true => self.length(&list),
                    false => self.read_scalar(instr, &list.part(&Part::Length), within),
                }
            }
            Some(_) => self.read_scalar(instr, &self.locate(from), Range::of(ty)),
        };
        self.set_scalar(to, value);
    }

    fn write(&mut self, to: &Address, from: Var) {
        let (ty, key) = (self.type_of(from), self.key(from));
        if let Some((Part::Length, list)) = to.path.split_last() {
            self.prepare_write(to);
            let list = self.follow(&self.binding(self.key(to.var)).at, list);
            self.resize(&list, self.scalar(from), true);
        } else if is_scalar(ty) {
            if !self.accesses.still_holds(&self.locate(to), self.scalar(from)) {
                let at = self.prepare_write(to);
                self.write_scalar(&at, self.scalar(from));
            }
        } else if self.locate(to) != self.binding(key).at {
            let at = self.prepare_write(to);
            self.copy(&at, &self.binding(key).at, ty);
        }
    }

    fn compute(&mut self, ty: &Type, op: Op, operands: &[Var]) -> Value {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let [(a, a_ty), (b, b_ty)] = [first, last].map(|var| (self.scalar(var), self.type_of(var)));
        match op {
            Op::Unary(op) => self.unary(op, a, ty),
            Op::Binary(op) => self.binary(op, a, ty, b, b_ty),
            Op::Compare(op) => {
                let holds = self.compare(op, a, a_ty, b, b_ty);
                self.ins().uextend(I64, holds)
            }
            Op::Cast => self.cast(a, a_ty, ty),
            Op::Increment => self.increment(a),
            Op::Distance => self.distance(a, b),
            Op::Extract { offset } => self.extract(a, offset, ty),
            // The word is a float only if it holds nothing else.
            Op::Insert { .. } if register_type(ty) != I64 => b,
            Op::Insert { offset } => {
                self.insert((operands.len() > 1).then_some(a), offset, b, b_ty)
            }
            Op::SortKey { descending } => self.sort_key(a, a_ty, descending),
        }
    }

    fn check(&mut self, check: Check, operands: &[Var]) {
        let value = self.scalar(operands[0]);
        match check {
            Check::Precondition => {
                let is_false = self.ins().icmp_imm_s(IntCC::Equal, value, 0);
                self.fault(is_false, FaultKind::Precondition);
            }
            Check::Index => {
                let length = self.scalar(operands[1]);
                if self.range(value).low >= 0 && self.ranges().is_less(value, length) {
                    return;
                }
                let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, value, length);
                let cause =
                    Cause::Index { is_unsigned: is_uint64(bits_of(self.type_of(operands[0]))) };
                self.fault_if(is_outside, cause, &[(Cell::INDEX, value), (Cell::LENGTH, length)]);
            }
            Check::Prefix => {
                let length = self.scalar(operands[1]);
                if self.range(value).low >= 0 && self.ranges().is_less(value, length) {
                    return;
                }
                let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThan, value, length);
                let details = [(Cell::INDEX, value), (Cell::LENGTH, length)];
                self.fault_if(is_outside, Cause::Index { is_unsigned: false }, &details);
            }
            Check::Bound(bound) => {
                let most = i64::from(bound.capacity());
                if self
                    .range(value)
                    .is_within(Range::new(if bound.is_exact() { most } else { 0 }, most))
                {
                    return;
                }
                let misses =
                    if bound.is_exact() { IntCC::NotEqual } else { IntCC::UnsignedGreaterThan };
                let misses = self.ins().icmp_imm_s(misses, value, most);
                self.fault_if(misses, Cause::Bound(bound), &[(Cell::LENGTH, value)]);
            }
            Check::Budget(Charge::Upfront { free }) => self.charge(value, free),
            Check::Budget(Charge::Periodic) => self.charge_periodically(value),
            Check::Budget(Charge::Remainder { free }) => {
                self.charge_remainder(value, self.scalar(operands[1]), free);
            }
            Check::AssumeLess => {
                self.slot.get_or_insert(value);
                let limit = self.scalar(operands[1]);
                self.ranges().assume_comparison(IntCC::UnsignedLessThan, value, limit);
            }
            Check::AssumeBetween => {
                let [first, limit] = [operands[1], operands[2]].map(|end| self.scalar(end));
                self.ranges().assume_comparison(IntCC::SignedLessThanOrEqual, first, value);
                self.ranges().assume_comparison(IntCC::SignedLessThan, value, limit);
            }
        }
    }

    fn sort(&mut self, pairs: Var, count: Var) {
        let pairs = self.prepare_write(&pairs.into());
        self.record_write(&pairs);
        let arguments = [self.address(&pairs), self.scalar(count)];
        let sort = self.symbol_name(Symbol::Sort);
        self.call_named(sort, false, &arguments);
    }
}
