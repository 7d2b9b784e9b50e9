//! Places in memory as the compiler knows them, and loading and storing scalars there.

use std::rc::Rc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{GlobalValueData, InstBuilder, Value};
use runs_ir::{Bits, Encoding, Repr, Type};
use rustc_hash::FxHashMap;

use super::elastic::Elastic;
use super::function::{ACCESS, Emitter, register_type};
use super::native::Reference;
use crate::mir::Part;
use crate::shapes::type_of;

/// Looking back over more writes than this is not worth the one store that it could save.
const MAX_LOOK_BACK: usize = 256;

/// Two that are equal have the same address when the code runs.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Location {
    pub root: Root,
    path: Vec<Hop>,
    /// The physical type.
    pub ty: Type,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Root {
    /// One that is writable shares its memory with no other.
    Parameter {
        pointer: Value,
        writable: bool,
    },
    /// A buffer in this function's frame. Each use of it is a new generation.
    Scratch {
        offset: u64,
        generation: usize,
    },
    /// A position among the function's constants.
    Constant(usize),
    Elastic(Rc<Elastic>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Hop {
    Offset(u64),
    Element { first: u64, index: Value, stride: u64, capacity: u32 },
}

/// What has been loaded and written so far, to tell when a store would change nothing.
#[derive(Default)]
pub(super) struct History {
    writes: Vec<Location>,
    /// Where each value was loaded from, and after how many writes.
    loads: FxHashMap<Value, (Location, usize)>,
}

impl Location {
    pub(super) fn new(root: Root, ty: &Type) -> Location {
        Location { root, path: Vec::new(), ty: ty.clone() }
    }

    pub(super) fn is_writable(&self) -> bool {
        match &self.root {
            Root::Parameter { writable, .. } => *writable,
            Root::Scratch { .. } => true,
            Root::Constant(_) => false,
            Root::Elastic(elastic) => elastic.home.is_writable(),
        }
    }

    /// The list that this is, if it is an elastic one.
    pub(super) fn as_elastic(&self) -> Option<&Elastic> {
        match &self.root {
            Root::Elastic(elastic) if self.path.is_empty() => Some(elastic),
            _ => None,
        }
    }

    /// Whether this is there on every path. A part of an elastic list is not, while the list is short.
    pub(super) fn is_always_there(&self) -> bool {
        self.home().is_none_or(|home| self.path.is_empty() && home.is_always_there())
    }

    /// The offset of the reusable buffer that this is in.
    pub(super) fn buffer(&self) -> Option<u64> {
        match self.root {
            Root::Scratch { offset, .. } => Some(offset),
            _ => self.home()?.buffer(),
        }
    }

    /// Whether the address depends on no index, and so can be worked out anywhere in the function.
    pub(super) fn is_static(&self) -> bool {
        self.path.iter().all(|hop| matches!(hop, Hop::Offset(_)))
            && self.home().is_none_or(Location::is_static)
    }

    /// Each index on the way here, with the capacity of its list.
    pub(super) fn indices(&self) -> impl Iterator<Item = (Value, u32)> {
        self.path.iter().filter_map(|hop| match *hop {
            Hop::Element { index, capacity, .. } => Some((index, capacity)),
            Hop::Offset(_) => None,
        })
    }

    pub(super) fn contains(&self, inner: &Location) -> bool {
        (self.root == inner.root && inner.path.starts_with(&self.path))
            || inner.home().is_some_and(|home| self.contains(home))
    }

    pub(super) fn may_overlap(&self, other: &Location) -> bool {
        let part = |hops| match hops {
            (&Hop::Offset(a), &Hop::Offset(b)) => a != b,
            // A list's length comes before its elements.
            (&Hop::Offset(at), &Hop::Element { first, .. })
            | (&Hop::Element { first, .. }, &Hop::Offset(at)) => at < first,
            _ => false,
        };
        match (&self.root, &other.root) {
            (a, b) if a == b => !self.path.iter().zip(&other.path).any(part),
            (Root::Scratch { offset: a, .. }, Root::Scratch { offset: b, .. }) => a == b,
            // One elastic list may be inside an element of another, so the deeper goes home first.
            _ if self.depth() < other.depth() => other.may_overlap(self),
            _ => self.home().is_some_and(|home| home.may_overlap(other)),
        }
    }

    /// Any part but an element.
    pub(super) fn part(&self, part: &Part) -> Location {
        match (part, &self.ty) {
            (Part::Field(name), Type::Record(record))
                if let Some((i, field)) = record.field(name) =>
            {
                self.hop(Hop::Offset(record.offset(i)), field.ty.clone())
            }
            (Part::Length, _) => {
                self.hop(Hop::Offset(0), Type::number(Repr::Bits(Bits::unsigned(32))))
            }
            (Part::Payload, ty) => {
                self.hop(Hop::Offset(ty.offset_in_optional()), type_of(ty, part))
            }
            (_, ty) => self.hop(Hop::Offset(0), type_of(ty, part)),
        }
    }

    /// The home of the elastic list that this is in.
    fn home(&self) -> Option<&Location> {
        match &self.root {
            Root::Elastic(elastic) => Some(&elastic.home),
            _ => None,
        }
    }

    fn depth(&self) -> usize {
        self.home().map_or(0, |home| 1 + home.depth())
    }

    fn hop(&self, hop: Hop, ty: Type) -> Location {
        Location { root: self.root.clone(), path: [&self.path[..], &[hop]].concat(), ty }
    }
}

impl History {
    pub(super) fn writes(&self) -> &[Location] {
        &self.writes
    }

    pub(super) fn note_write(&mut self, at: &Location) {
        self.writes.push(at.clone());
    }

    /// Whether the value was loaded from there, and is still there.
    pub(super) fn still_holds(&self, at: &Location, value: Value) -> bool {
        self.loads.get(&value).is_some_and(|(source, time)| {
            let since = &self.writes[*time..];
            source == at
                && since.len() <= MAX_LOOK_BACK
                && !since.iter().any(|to| to.may_overlap(at))
        })
    }

    /// At the start of a loop, writes that are not yet emitted may already have run.
    pub(super) fn forget(&mut self) {
        self.loads = FxHashMap::default();
    }
}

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
        let ty = list.ty.as_list().expect("a list");
        let (first, stride) = (ty.elements_offset(), ty.element.layout().size);
        // An index past the end is only on a path that faults, so it must not pass for a static place.
        let has_room = |index: &i64| (0..ty.bound.capacity().into()).contains(index);
        let hop = match self.known(index).filter(has_room) {
            Some(index) => Hop::Offset(first.saturating_add(stride.saturating_mul(index as u64))),
            None => Hop::Element { first, index, stride, capacity: ty.bound.capacity() },
        };
        list.hop(hop, ty.element.clone())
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
        let value = self.load_unnoted(at);
        self.history.loads.insert(value, (at.clone(), self.history.writes.len()));
        value
    }

    pub(super) fn load_unnoted(&mut self, at: &Location) -> Value {
        let (base, offset) = self.base_and_offset(at);
        match (register_type(&at.ty), at.ty.layout().size, is_signed(&at.ty)) {
            (I64, 1, true) => self.ins().sload8(I64, ACCESS, base, offset),
            (I64, 1, false) => self.ins().uload8(I64, ACCESS, base, offset),
            (I64, 2, true) => self.ins().sload16(I64, ACCESS, base, offset),
            (I64, 2, false) => self.ins().uload16(I64, ACCESS, base, offset),
            (I64, 4, true) => self.ins().sload32(ACCESS, base, offset),
            (I64, 4, false) => self.ins().uload32(ACCESS, base, offset),
            (ty, ..) => self.ins().load(ty, ACCESS, base, offset),
        }
    }

    /// The integer at a location, if that is a fixed part of a constant.
    pub(super) fn constant_at(&self, at: &Location) -> Option<i64> {
        let (Root::Constant(position), I64) = (&at.root, register_type(&at.ty)) else {
            return None;
        };
        let steps = at.path.iter().map(|hop| match *hop {
            Hop::Offset(step) => Some(step as usize),
            Hop::Element { .. } => None,
        });
        let (offset, size) = (steps.sum::<Option<usize>>()?, at.ty.layout().size as usize);
        let mut word = [0; 8];
        word[8 - size..]
            .copy_from_slice(self.native.constants[*position].get(offset..)?.get(..size)?);
        let (high, spare) = (u64::from_le_bytes(word), 64 - 8 * size);
        Some(if is_signed(&at.ty) { high as i64 >> spare } else { (high >> spare) as i64 })
    }

    pub(super) fn store(&mut self, at: &Location, value: Value) {
        self.note_write(at);
        let value = self.before_wrapping(value, 8 * at.ty.layout().size as u32);
        let (base, offset) = self.base_and_offset(at);
        match (register_type(&at.ty), at.ty.layout().size) {
            (I64, 1) => self.ins().istore8(ACCESS, value, base, offset),
            (I64, 2) => self.ins().istore16(ACCESS, value, base, offset),
            (I64, 4) => self.ins().istore32(ACCESS, value, base, offset),
            _ => self.ins().store(ACCESS, value, base, offset),
        };
    }

    /// No value passes 1 GiB, so an offset fits.
    pub(super) fn base_and_offset(&mut self, at: &Location) -> (Value, i32) {
        let (mut base, mut offset) = match at.root {
            Root::Parameter { pointer, .. } => (pointer, 0),
            Root::Scratch { offset, .. } => (self.frame, offset),
            Root::Constant(position) => (self.constant_address(position), 0),
            Root::Elastic(ref elastic) => (self.elastic_address(elastic), 0),
        };
        for hop in &at.path {
            let (Hop::Offset(step) | Hop::Element { first: step, .. }) = *hop;
            offset = offset.wrapping_add(step);
            if let Hop::Element { index, stride, .. } = *hop {
                let distance = self.ins().imul_imm_s(index, stride as i64);
                base = self.ins().iadd(base, distance);
            }
        }
        (base, offset as i32)
    }

    fn constant_address(&mut self, position: usize) -> Value {
        let name = self.refer_to(Reference::Constant(position));
        let (offset, colocated) = (0.into(), self.unit.isa.flags().is_pic());
        let symbol = GlobalValueData::Symbol { name, offset, colocated, tls: false };
        let symbol = self.cursor.func.create_global_value(symbol);
        self.ins().symbol_value(I64, symbol)
    }
}

fn is_signed(ty: &Type) -> bool {
    ty.repr().and_then(Repr::bits).is_some_and(|bits| bits.encoding != Encoding::Unsigned)
}
