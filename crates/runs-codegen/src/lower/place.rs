//! Places, and scalar replacement of aggregates (SRA).
//!
//! A small record, optional or tagged union becomes one variable for each of its leaves, so it can
//! live in registers. Lists and large records stay in memory. A [`Place`] hides the difference from
//! the rest of lowering. The split is always valid, because RUNS has no references and only lists
//! are indexed at run time.

use runs_ir::{Projection, Site};
use runs_value::{Bits, Encoding, Repr, Type, Value};

use super::Lowerer;
use super::tagged_union::Packed;
use crate::mir::{Address, Check, Instr, Op, Part, Var, is_scalar, part_type};

#[derive(Clone)]
pub(super) struct Place {
    pub ty: Type,
    pub kind: PlaceKind,
}

#[derive(Clone)]
pub(super) enum PlaceKind {
    /// One variable for each leaf of the type.
    Leaves(Vec<Var>),
    Memory(Address),
    /// In a tagged union that is split: where each leaf of the type lies in its words.
    Packed(Vec<Packed>),
}

impl Lowerer<'_> {
    /// New variables, not yet set.
    pub(super) fn declare(&mut self, ty: &Type) -> Place {
        let vars = self.type_info.leaves(ty).iter().map(|leaf| self.variable(&leaf.ty)).collect();
        self.place_of_leaves(ty, vars)
    }

    /// A new value, to be written part by part.
    pub(super) fn alloc(&mut self, ty: &Type, zeroed: bool) -> Place {
        let place = self.declare(ty);
        let vars = self.leaves(&place);
        self.code.extend(vars.into_iter().map(|to| Instr::Alloc { to, zeroed }));
        place
    }

    pub(super) fn constant(&mut self, ty: &Type, value: &Value) -> Place {
        match ty {
            _ if is_scalar(ty) || self.type_info.is_unsplit(ty) => {
                let var = self.scalar(ty, value.clone());
                self.place_of(var)
            }
            Type::Record(record) => {
                self.record(ty, |this, i| this.constant(&record.fields()[i].ty, &value.parts()[i]))
            }
            Type::TaggedUnion(union) if let Value::Tagged(member, values) = value => {
                let fields = union.fields(*member as usize).fields().iter().zip(values.iter());
                let fields: Vec<_> =
                    fields.map(|(it, value)| self.constant(&it.ty, value)).collect();
                self.member(ty, *member as usize, &fields)
            }
            _ if *value == Value::None => self.alloc(ty, true),
            _ => {
                let payload = self.constant(ty.without_optional(), value);
                self.some(ty, &payload)
            }
        }
    }

    /// A record whose fields are made in the order of its type.
    pub(super) fn record(
        &mut self,
        ty: &Type,
        mut make: impl FnMut(&mut Self, usize) -> Place,
    ) -> Place {
        let count = ty.as_record().expect("a record").fields().len();
        if !self.type_info.is_unsplit(ty) {
            let leaves = (0..count).flat_map(|i| {
                let field = make(self, i);
                self.leaves(&field)
            });
            return Place { ty: ty.clone(), kind: PlaceKind::Leaves(leaves.collect()) };
        }
        let record = self.alloc(ty, false);
        for i in 0..count {
            let field = make(self, i);
            self.write(&self.field(&record, i), &field);
        }
        record
    }

    /// An optional that holds the payload.
    pub(super) fn some(&mut self, ty: &Type, payload: &Place) -> Place {
        let optional = self.alloc(ty, false);
        self.write(&self.part(&optional, Part::Payload), payload);
        self.set_flag(&self.part(&optional, Part::Flag), true);
        optional
    }

    pub(super) fn place_of(&self, var: Var) -> Place {
        self.place_of_leaves(&self.variables[var.0], vec![var])
    }

    pub(super) fn part(&self, whole: &Place, part: Part) -> Place {
        let ty = part_type(&whole.ty, &part);
        let kind = match &whole.kind {
            _ if matches!(part, Part::MemberField { .. })
                && !self.type_info.is_unsplit(&whole.ty) =>
            {
                PlaceKind::Packed(self.packed_field(whole, &part))
            }
            PlaceKind::Memory(address) => PlaceKind::Memory(address.then(&[part])),
            PlaceKind::Packed(packed) => {
                PlaceKind::Packed(self.leaves_in(&whole.ty, &part, packed))
            }
            PlaceKind::Leaves(vars) => {
                return self.place_of_leaves(&ty, self.leaves_in(&whole.ty, &part, vars));
            }
        };
        Place { ty, kind }
    }

    /// Given something for each leaf of a `whole`, those for the leaves of one of its parts.
    fn leaves_in<T: Clone>(&self, whole: &Type, part: &Part, all: &[T]) -> Vec<T> {
        let leaves = self.type_info.leaves(whole);
        let inside = leaves.iter().zip(all).filter(|(leaf, _)| leaf.path[0] == *part);
        inside.map(|(_, it)| it.clone()).collect()
    }

    pub(super) fn field(&self, whole: &Place, position: usize) -> Place {
        let record = whole.ty.as_record().expect("a record");
        self.part(whole, Part::Field(record.fields()[position].name.clone()))
    }

    pub(super) fn element(&self, list: &Place, index: Var) -> Place {
        self.part(list, Part::Element(index))
    }

    pub(super) fn length(&mut self, list: &Place) -> Var {
        match list.ty.as_list().expect("a list").bound {
            bound if bound.is_exact() => {
                self.scalar(&Type::INT, Value::Int(bound.capacity().into()))
            }
            _ => self.read(&self.part(list, Part::Length)),
        }
    }

    pub(super) fn set_length(&mut self, list: &Place, length: Var) {
        if !list.ty.as_list().expect("a list").bound.is_exact() {
            self.write(&self.part(list, Part::Length), &self.place_of(length));
        }
    }

    pub(super) fn is_present(&mut self, optional: &Place) -> Var {
        self.read(&self.part(optional, Part::Flag))
    }

    /// Evaluates and checks the indices of a path.
    pub(super) fn resolve(&mut self, whole: &Place, path: &[Projection]) -> Vec<Part> {
        let mut place = whole.clone();
        let parts = path.iter().map(|projection| {
            let part = match projection {
                Projection::Field(position) => {
                    let record = place.ty.as_record().expect("a record");
                    Part::Field(record.fields()[*position].name.clone())
                }
                Projection::Present => Part::Payload,
                &Projection::MemberField { member, field } => Part::MemberField { member, field },
                Projection::Index { index, site } => {
                    let index = self.operand(index);
                    let (index, length) = (self.widen(index), self.length(&place));
                    self.check(Check::Index, &[index, length], *site);
                    Part::Element(index)
                }
            };
            place = self.part(&place, part.clone());
            part
        });
        parts.collect()
    }

    pub(super) fn follow(&self, whole: &Place, parts: &[Part]) -> Place {
        parts.iter().fold(whole.clone(), |place, part| self.part(&place, part.clone()))
    }

    pub(super) fn project(&mut self, whole: &Place, path: &[Projection]) -> Place {
        let parts = self.resolve(whole, path);
        self.follow(whole, &parts)
    }

    pub(super) fn ir_place(&mut self, place: &runs_ir::Place) -> Place {
        self.project(&self.local(place.local), &place.path)
    }

    /// A copy of any integer: a `uint64` as it is, and any other as an `int`.
    pub(super) fn widen(&mut self, integer: Var) -> Var {
        match self.variables[integer.0].repr() {
            Some(Repr::Bits(Bits { width: 64, encoding: Encoding::Unsigned, .. })) => {
                self.copied_leaves(&self.place_of(integer))[0]
            }
            _ => self.compute(&Type::INT, Op::Cast, &[integer], Site(0)),
        }
    }

    /// The variables that hold a value. They may be those of a local.
    pub(super) fn leaves(&mut self, place: &Place) -> Vec<Var> {
        match &place.kind {
            PlaceKind::Leaves(vars) => vars.clone(),
            PlaceKind::Memory(address) if address.path.is_empty() => vec![address.var],
            PlaceKind::Memory(_) | PlaceKind::Packed(_) => self.copied_leaves(place),
        }
    }

    /// New variables that hold a value.
    pub(super) fn copied_leaves(&mut self, place: &Place) -> Vec<Var> {
        let leaves = self.type_info.leaves(&place.ty);
        let copies = leaves.iter().enumerate().map(|(i, leaf)| {
            let from = match &place.kind {
                PlaceKind::Leaves(vars) => vars[i].into(),
                PlaceKind::Memory(address) => address.then(&leaf.path),
                PlaceKind::Packed(packed) => return self.unpack(&packed[i], &leaf.ty),
            };
            let to = self.variable(&leaf.ty);
            self.code.push(Instr::Read { to, from });
            to
        });
        copies.collect()
    }

    pub(super) fn read(&mut self, scalar: &Place) -> Var {
        self.leaves(scalar)[0]
    }

    /// A copy of the current value, which later writes do not affect.
    pub(super) fn snapshot(&mut self, place: &Place) -> Place {
        let vars = self.copied_leaves(place);
        self.place_of_leaves(&place.ty, vars)
    }

    /// A value in memory, under another type as which it can be viewed.
    pub(super) fn view(&mut self, place: &Place, ty: &Type) -> Place {
        let PlaceKind::Memory(from) = place.kind.clone() else {
            panic!("a `{}` is not in memory", place.ty)
        };
        let to = self.variable(ty);
        self.code.push(Instr::Read { to, from });
        self.place_of(to)
    }

    pub(super) fn write(&mut self, target: &Place, value: &Place) {
        let mut sources = self.leaves(value);
        if let PlaceKind::Packed(packed) = &target.kind {
            return packed.iter().zip(sources).for_each(|(to, from)| self.pack(to, from));
        }
        if let Some(address) = target.inner_address() {
            for (leaf, from) in self.type_info.leaves(&target.ty).iter().zip(sources) {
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

    pub(super) fn set_flag(&mut self, flag: &Place, value: bool) {
        let value = self.constant(&Type::Bool, &Value::Bool(value));
        self.write(flag, &value);
    }

    /// Lowers the value that is about to be written to `target`. The target is dead from the
    /// value's last use of the variable around it, so `xs[i].items ++ [x]` can grow in place.
    pub(super) fn replacement(
        &mut self,
        target: &Place,
        make: impl FnOnce(&mut Self) -> Place,
    ) -> Place {
        let start = self.code.len();
        let value = make(self);
        if let Some(place) = self.overwritable_address(target) {
            let last_use = self.code[start..].iter().rposition(|instr| {
                let mut is_use = false;
                instr.walk(&mut |inner| is_use |= inner.uses().contains(&place.var));
                is_use
            });
            let begin_overwrite = Instr::BeginOverwrite { place, new_type: target.ty.clone() };
            self.code.insert(start + last_use.map_or(0, |i| i + 1), begin_overwrite);
        }
        value
    }

    /// Writes what [`Lowerer::replacement`] made.
    pub(super) fn replace(&mut self, target: &Place, value: &Place) {
        self.write(target, value);
        self.code
            .extend(self.overwritable_address(target).map(|place| Instr::EndOverwrite(place.var)));
    }

    /// Only memory can be shared, and a whole variable is simply dead before it is replaced.
    pub(super) fn overwritable_address(&self, target: &Place) -> Option<Address> {
        let has_memory =
            || self.type_info.leaves(&target.ty).iter().any(|leaf| !is_scalar(&leaf.ty));
        target.inner_address().filter(|_| has_memory()).cloned()
    }

    fn place_of_leaves(&self, ty: &Type, vars: Vec<Var>) -> Place {
        let whole = self.type_info.is_unsplit(ty);
        Place {
            ty: ty.clone(),
            kind: if whole { PlaceKind::Memory(vars[0].into()) } else { PlaceKind::Leaves(vars) },
        }
    }
}

impl Place {
    /// Where this is, if it is a part of a variable in memory.
    fn inner_address(&self) -> Option<&Address> {
        match &self.kind {
            PlaceKind::Memory(address) if !address.path.is_empty() => Some(address),
            _ => None,
        }
    }
}
