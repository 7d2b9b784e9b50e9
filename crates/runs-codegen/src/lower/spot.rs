//! Where a value is while it is lowered: spread over variables, or inside one that is in memory.

use runs_ir::{Bits, Encoding, Place, Projection, Repr, Site, Type, Value};

use super::Lowerer;
use crate::mir::{Address, Check, Instr, Op, Part, Var};
use crate::shapes::{is_scalar, type_of};

#[derive(Clone)]
pub(super) struct Spot {
    pub ty: Type,
    pub at: At,
}

#[derive(Clone)]
pub(super) enum At {
    /// One variable for each leaf of the type.
    Leaves(Vec<Var>),
    Memory(Address),
}

impl Lowerer<'_> {
    /// New variables, not yet set.
    pub(super) fn declare(&mut self, ty: &Type) -> Spot {
        let vars = self.shapes.leaves(ty).iter().map(|leaf| self.variable(&leaf.ty)).collect();
        self.spot(ty, vars)
    }

    /// A new value, to be written part by part.
    pub(super) fn fresh(&mut self, ty: &Type, zeroed: bool) -> Spot {
        let spot = self.declare(ty);
        let vars = self.leaves(&spot);
        self.code.extend(vars.into_iter().map(|to| Instr::Fresh { to, zeroed }));
        spot
    }

    pub(super) fn constant(&mut self, ty: &Type, value: &Value) -> Spot {
        match ty {
            _ if is_scalar(ty) || self.shapes.stays_whole(ty) => {
                let var = self.scalar(ty, value.clone());
                self.of(var)
            }
            Type::Record(record) => {
                self.record(ty, |this, i| this.constant(&record.fields()[i].ty, &value.parts()[i]))
            }
            _ if *value == Value::None => self.fresh(ty, true),
            _ => {
                let payload = self.constant(ty.without_optional(), value);
                self.present(ty, &payload)
            }
        }
    }

    /// A record whose fields are made in the order of its type.
    pub(super) fn record(
        &mut self,
        ty: &Type,
        mut make: impl FnMut(&mut Self, usize) -> Spot,
    ) -> Spot {
        let count = ty.as_record().expect("a record").fields().len();
        if !self.shapes.stays_whole(ty) {
            let leaves = (0..count).flat_map(|i| {
                let field = make(self, i);
                self.leaves(&field)
            });
            return Spot { ty: ty.clone(), at: At::Leaves(leaves.collect()) };
        }
        let record = self.fresh(ty, false);
        for i in 0..count {
            let field = make(self, i);
            self.write(&self.field(&record, i), &field);
        }
        record
    }

    /// An optional that holds the payload.
    pub(super) fn present(&mut self, ty: &Type, payload: &Spot) -> Spot {
        let optional = self.fresh(ty, false);
        self.write(&self.part(&optional, Part::Payload), payload);
        self.set(&self.part(&optional, Part::Flag), true);
        optional
    }

    pub(super) fn of(&self, var: Var) -> Spot {
        self.spot(&self.variables[var.0], vec![var])
    }

    pub(super) fn part(&self, whole: &Spot, part: Part) -> Spot {
        let ty = type_of(&whole.ty, &part);
        let vars = match &whole.at {
            At::Memory(address) => return Spot { ty, at: At::Memory(address.then(&[part])) },
            At::Leaves(vars) => vars,
        };
        let leaves = self.shapes.leaves(&whole.ty);
        let inside = leaves.iter().zip(vars).filter(|(leaf, _)| leaf.path[0] == part);
        self.spot(&ty, inside.map(|(_, &var)| var).collect())
    }

    pub(super) fn field(&self, whole: &Spot, position: usize) -> Spot {
        let record = whole.ty.as_record().expect("a record");
        self.part(whole, Part::Field(record.fields()[position].name.clone()))
    }

    pub(super) fn element(&self, list: &Spot, index: Var) -> Spot {
        self.part(list, Part::Element(index))
    }

    pub(super) fn length(&mut self, list: &Spot) -> Var {
        match list.ty.as_list().expect("a list").bound {
            bound if bound.is_exact() => {
                self.scalar(&Type::INT, Value::Int(bound.capacity().into()))
            }
            _ => self.read(&self.part(list, Part::Length)),
        }
    }

    pub(super) fn set_length(&mut self, list: &Spot, length: Var) {
        if !list.ty.as_list().expect("a list").bound.is_exact() {
            self.write(&self.part(list, Part::Length), &self.of(length));
        }
    }

    pub(super) fn is_present(&mut self, optional: &Spot) -> Var {
        self.read(&self.part(optional, Part::Flag))
    }

    /// Evaluates and checks the indices of a path.
    pub(super) fn resolve(&mut self, whole: &Spot, path: &[Projection]) -> Vec<Part> {
        let mut spot = whole.clone();
        let parts = path.iter().map(|projection| {
            let part = match projection {
                Projection::Field(position) => {
                    let record = spot.ty.as_record().expect("a record");
                    Part::Field(record.fields()[*position].name.clone())
                }
                Projection::Present => Part::Payload,
                Projection::Index { index, site } => {
                    let index = self.operand(index);
                    let (index, length) = (self.widen(index), self.length(&spot));
                    self.check(Check::Index, &[index, length], *site);
                    Part::Element(index)
                }
            };
            spot = self.part(&spot, part.clone());
            part
        });
        parts.collect()
    }

    pub(super) fn follow(&self, whole: &Spot, parts: &[Part]) -> Spot {
        parts.iter().fold(whole.clone(), |spot, part| self.part(&spot, part.clone()))
    }

    pub(super) fn project(&mut self, whole: &Spot, path: &[Projection]) -> Spot {
        let parts = self.resolve(whole, path);
        self.follow(whole, &parts)
    }

    pub(super) fn place(&mut self, place: &Place) -> Spot {
        self.project(&self.local(place.local), &place.path)
    }

    /// A copy of any integer: a `uint64` as it is, and any other as an `int`.
    pub(super) fn widen(&mut self, integer: Var) -> Var {
        match self.variables[integer.0].repr() {
            Some(Repr::Bits(Bits { width: 64, encoding: Encoding::Unsigned, .. })) => {
                self.copied_leaves(&self.of(integer))[0]
            }
            _ => self.compute(&Type::INT, Op::Cast, &[integer], Site(0)),
        }
    }

    /// The variables that hold a value. They may be those of a local.
    pub(super) fn leaves(&mut self, spot: &Spot) -> Vec<Var> {
        match &spot.at {
            At::Leaves(vars) => vars.clone(),
            At::Memory(address) if address.path.is_empty() => vec![address.var],
            At::Memory(_) => self.copied_leaves(spot),
        }
    }

    /// New variables that hold a value.
    pub(super) fn copied_leaves(&mut self, spot: &Spot) -> Vec<Var> {
        let leaves = self.shapes.leaves(&spot.ty);
        let copies = leaves.iter().enumerate().map(|(i, leaf)| {
            let from = match &spot.at {
                At::Leaves(vars) => vars[i].into(),
                At::Memory(address) => address.then(&leaf.path),
            };
            let to = self.variable(&leaf.ty);
            self.code.push(Instr::Read { to, from });
            to
        });
        copies.collect()
    }

    pub(super) fn read(&mut self, scalar: &Spot) -> Var {
        self.leaves(scalar)[0]
    }

    /// The value that is there now, whatever is written afterwards.
    pub(super) fn snapshot(&mut self, spot: &Spot) -> Spot {
        let vars = self.copied_leaves(spot);
        self.spot(&spot.ty, vars)
    }

    /// A value in memory, under another type as which it can be viewed.
    pub(super) fn view(&mut self, spot: &Spot, ty: &Type) -> Spot {
        let At::Memory(from) = spot.at.clone() else { panic!("a `{}` is not in memory", spot.ty) };
        let to = self.variable(ty);
        self.code.push(Instr::Read { to, from });
        self.of(to)
    }

    pub(super) fn write(&mut self, target: &Spot, value: &Spot) {
        let mut sources = self.leaves(value);
        if let Some(address) = target.inner_address() {
            for (leaf, from) in self.shapes.leaves(&target.ty).iter().zip(sources) {
                self.code.push(Instr::Write { to: address.then(&leaf.path), from });
            }
            return;
        }
        let targets = self.leaves(target);
        if sources.iter().enumerate().any(|(i, source)| targets[..i].contains(source)) {
            sources = self.copied_leaves(value);
        }
        let moves = targets.into_iter().zip(sources);
        self.code.extend(moves.map(|(to, from)| Instr::Read { to, from: from.into() }));
    }

    pub(super) fn set(&mut self, flag: &Spot, value: bool) {
        let value = self.constant(&Type::Bool, &Value::Bool(value));
        self.write(flag, &value);
    }

    /// Makes the value that is about to be written to `target`. From its last look at the variable
    /// around the target, the target is vacant, so `xs[i].items ++ [x]` can grow where it is.
    pub(super) fn replacement(
        &mut self,
        target: &Spot,
        make: impl FnOnce(&mut Self) -> Spot,
    ) -> Spot {
        let start = self.code.len();
        let value = make(self);
        if let Some(place) = self.address_to_vacate(target) {
            let last_look = self.code[start..].iter().rposition(|instr| {
                let mut looks = false;
                instr.walk(&mut |inner| looks |= inner.uses().contains(&place.var));
                looks
            });
            let vacate = Instr::Vacate { place, refill: target.ty.clone() };
            self.code.insert(start + last_look.map_or(0, |i| i + 1), vacate);
        }
        value
    }

    /// Writes what [`Lowerer::replacement`] made.
    pub(super) fn replace(&mut self, target: &Spot, value: &Spot) {
        self.write(target, value);
        self.code.extend(self.address_to_vacate(target).map(|place| Instr::Reclaim(place.var)));
    }

    /// Only memory can be shared, and a whole variable is simply dead before it is replaced.
    pub(super) fn address_to_vacate(&self, target: &Spot) -> Option<Address> {
        let has_memory = || self.shapes.leaves(&target.ty).iter().any(|leaf| !is_scalar(&leaf.ty));
        target.inner_address().filter(|_| has_memory()).cloned()
    }

    fn spot(&self, ty: &Type, vars: Vec<Var>) -> Spot {
        let whole = self.shapes.stays_whole(ty);
        Spot {
            ty: ty.clone(),
            at: if whole { At::Memory(vars[0].into()) } else { At::Leaves(vars) },
        }
    }
}

impl Spot {
    /// Where this is, if it is a part of a variable in memory.
    fn inner_address(&self) -> Option<&Address> {
        match &self.at {
            At::Memory(address) if !address.path.is_empty() => Some(address),
            _ => None,
        }
    }
}
