//! Generates expressions of a given type.

use super::Generator;
use super::place::Place;
use super::types::{Bound, MEMBERS, Ty, is_float, is_integer};

impl Generator {
    /// An expression for where a `ty` is expected. It may only fit that type.
    pub(super) fn stored(&mut self, ty: &Ty, depth: usize) -> String {
        let choice = self.rng.u32(..100);
        if choice < 45
            && let Some(place) = self.place(|this, place| this.fits(&place.ty, ty))
            && place.guards.is_empty()
        {
            return place.text;
        }
        match ty {
            Ty::List(element, Bound::AtMost(_) | Bound::Open)
                if choice < 60
                    && depth > 0
                    && let Some(call) = self.call(&element.list(Bound::Open), depth - 1) =>
            {
                call
            }
            Ty::List(element, Bound::AtMost(_) | Bound::Open) if choice < 66 && depth > 0 => {
                self.short_list(element, depth - 1)
            }
            Ty::List(element, bound) if choice < 75 && depth > 0 => {
                self.joined(element, *bound, depth - 1)
            }
            Ty::Optional(_) | Ty::List(..) | Ty::Table(_) | Ty::Record(_) if choice >= 75 => {
                self.literal(ty, depth)
            }
            _ => self.typed(ty, depth),
        }
    }

    /// An expression that has exactly that type wherever it stands.
    pub(super) fn typed(&mut self, ty: &Ty, depth: usize) -> String {
        let is_plain = self.is_alias_heavy && matches!(ty, Ty::Number(_)) && self.chance(70);
        let made = match (self.rng.u32(..100), depth.checked_sub(1)) {
            _ if self.chance(25)
                && let Some(call) = self.call_with_reference(ty, depth) =>
            {
                Some(call)
            }
            _ if is_plain => None,
            (_, None) | (..25, _) => None,
            (..33, Some(depth)) => self.call(ty, depth),
            (..41, Some(depth)) => {
                let mut text =
                    format!("(if {} then {}", self.condition(depth), self.typed(ty, depth));
                if self.chance(25) {
                    text +=
                        &format!(" elif {} then {}", self.condition(depth), self.typed(ty, depth));
                }
                Some(format!("{text} else {})", self.typed(ty, depth)))
            }
            (..44, Some(depth)) if !ty.is_open() => {
                let (a, b) = (self.typed(ty, depth), self.stored(ty, depth));
                Some(format!("choose({a}, {b}, {})", self.condition(0)))
            }
            (..52, Some(depth)) if let Some(either) = self.coalesced(ty, depth) => Some(either),
            (_, Some(depth)) => match ty {
                Ty::Number(number) => Some(self.number(number, depth)),
                Ty::Bool => Some(self.condition(depth)),
                Ty::Record(index) if self.records[*index].is_vector && self.chance(50) => {
                    self.vector(*index, depth)
                }
                Ty::Record(_) | Ty::List(..) | Ty::Table(_) => self.with(ty, depth),
                Ty::Mode => Some(self.member_at(depth)),
                Ty::String => Some(self.member_name(depth)),
                Ty::Union(index) => Some(self.member(*index, depth + 1)),
                Ty::Optional(inner) => self.last_element(inner),
            },
        };
        made.unwrap_or_else(|| self.simple(ty))
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        let deeper = depth.saturating_sub(1);
        let equality = self.pick(&["==", "!="]);
        match self.rng.u32(..if depth == 0 { 8 } else { 12 }) {
            0..3 => {
                let ty = Ty::Number(self.number_type());
                let widens =
                    matches!(ty, Ty::Number(number) if is_integer(number)) && self.chance(20);
                let other = if widens { &Ty::Number("int") } else { &ty };
                let op = self.pick(&["<", "<=", ">", ">=", equality]);
                format!("({} {op} {})", self.typed(&ty, depth), self.typed(other, deeper))
            }
            3..5 => {
                let ty = self.any_type();
                format!("({} {equality} {})", self.typed(&ty, deeper), self.typed(&ty, deeper))
            }
            5..7 => {
                format!("({} {equality} {})", self.index(), self.rng.u32(..3))
            }
            7 => self.member_test(deeper),
            8 => self.list_test(deeper),
            9 => format!("(not {})", self.condition(deeper)),
            _ => {
                let op = self.pick(&["and", "or"]);
                format!("({} {op} {})", self.condition(deeper), self.condition(deeper))
            }
        }
    }

    /// `place with { ... }`, and what must hold for it not to fault.
    pub(super) fn changed(&mut self, base: &Place, depth: usize) -> Option<(String, Vec<String>)> {
        let (mut updates, mut guards) = (Vec::new(), base.guards.clone());
        for _ in 0..self.rng.usize(1..3) {
            let part = self.part_of(base)?;
            let path = part.text[base.text.len()..].trim_start_matches('.');
            let value = match self.grown(&part, depth) {
                Some(grown) if self.chance(50) => grown,
                _ => self.stored(&part.ty, depth),
            };
            updates.push(format!("{path} = {value}"));
            guards.extend(part.guards);
        }
        Some((format!("{} with {{ {} }}", base.text, updates.join(", ")), guards))
    }

    /// The list at a place, with one more element if there is room.
    pub(super) fn grown(&mut self, place: &Place, depth: usize) -> Option<String> {
        let Ty::List(element, bound @ (Bound::AtMost(_) | Bound::Open)) = &place.ty else {
            return None;
        };
        let (list, element) = (&place.text, self.stored(element, depth));
        Some(match self.may_fault() || (*bound == Bound::Open && self.chance(30)) {
            true => format!("{list} ++ [{element}]"),
            false => format!("(if len({list}) < 3 then {list} ++ [{element}] else {list})"),
        })
    }

    fn simple(&mut self, ty: &Ty) -> String {
        let unwraps = self.chance(20) && !matches!(ty, Ty::Optional(_));
        let place = self.place(|this, place| match &place.ty {
            Ty::Optional(inner) if unwraps => {
                **inner == *ty && !place.text.contains('[') && !this.is_lent(&place.text)
            }
            other => other == ty,
        });
        match place.filter(|_| self.chance(90)) {
            Some(place) if place.ty == *ty => self.guarded(place.text, &place.guards, ty),
            Some(Place { text, mut guards, .. }) => {
                guards.push(format!("{text} != none"));
                self.guarded(text, &guards, ty)
            }
            None => self.typed_literal(ty),
        }
    }

    /// `a ?? b`, if there is an optional that is worth testing.
    fn coalesced(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        if matches!(ty, Ty::Optional(_)) || ty.is_open() {
            return None;
        }
        let optional = Ty::Optional(Box::new(ty.clone()));
        let first = match self.place(|_, place| place.ty == optional) {
            Some(_) => self.typed(&optional, depth),
            None => self.last_element(ty)?,
        };
        let second = self.last_element(ty).filter(|_| self.chance(30));
        let operands: Vec<_> =
            [first].into_iter().chain(second).chain([self.typed(ty, depth)]).collect();
        Some(format!("({})", operands.join(" ?? ")))
    }

    fn guarded(&mut self, text: String, guards: &[String], ty: &Ty) -> String {
        match guards {
            [] => text,
            _ => {
                format!("(if {} then {text} else {})", guards.join(" and "), self.typed_literal(ty))
            }
        }
    }

    /// A literal that has exactly that type wherever it stands.
    pub(super) fn typed_literal(&mut self, ty: &Ty) -> String {
        let literal = self.literal(ty, 0);
        if !matches!(ty, Ty::Optional(_) | Ty::List(..) | Ty::Table(_) | Ty::Record(_)) {
            return literal;
        }
        let identity = self.identities.iter().position(|known| known == ty).unwrap_or_else(|| {
            self.identities.push(ty.clone());
            self.identities.len() - 1
        });
        format!("as_{identity}({literal})")
    }

    pub(super) fn literal(&mut self, ty: &Ty, depth: usize) -> String {
        let part = |this: &mut Self, ty| match depth {
            0 => this.literal(ty, 0),
            _ => this.stored(ty, depth - 1),
        };
        match ty {
            Ty::Bool => self.rng.bool().to_string(),
            Ty::String => self.pick(&["\"\"", "\"a\"", "\"thé\""]).into(),
            Ty::Mode => format!("mode.{}", self.pick(&MEMBERS)),
            Ty::Number(number) if is_integer(number) || self.chance(30) => {
                let edge = [0, 1, 2, 3, -1, 7, 255, -128, 262_143, 1 << 31, i64::MAX, -i64::MAX];
                format!("({} as {number})", self.pick(&edge))
            }
            Ty::Number(number) => {
                format!("({} as {number})", self.pick(&["0.5", "-1.25", "0.1", "3.0"]))
            }
            Ty::Optional(_) if self.chance(40) => "none".into(),
            Ty::Optional(inner) => part(self, inner),
            Ty::List(element, bound) => {
                let count =
                    if let Bound::Exactly(count) = bound { *count } else { self.rng.usize(..4) };
                if count > 0 && (depth == 0 || self.chance(30)) {
                    return format!("[{}; {count}]", part(self, element));
                }
                format!(
                    "[{}]",
                    (0..count).map(|_| part(self, element)).collect::<Vec<_>>().join(", ")
                )
            }
            Ty::Table(element) if depth == 0 || self.chance(30) => {
                format!("[{}; mode]", part(self, element))
            }
            Ty::Table(element) => {
                let mut keys = MEMBERS;
                self.rng.shuffle(&mut keys);
                format!(
                    "{{ {} }}",
                    keys.map(|key| format!("{key} = {}", part(self, element))).join(", ")
                )
            }
            Ty::Union(index) => self.member(*index, depth),
            Ty::Record(index) => {
                let mut fields = self.records[*index].fields.clone();
                self.rng.shuffle(&mut fields);
                let values = fields.iter().map(|(name, ty)| match depth {
                    0 => format!("{name} = {}", self.literal(ty, 0)),
                    _ => format!("{name} = {}", self.stored(ty, depth - 1)),
                });
                format!("{{ {} }}", values.collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn joined(&mut self, element: &Ty, bound: Bound, depth: usize) -> String {
        let ty = element.list(bound);
        let list = |this: &mut Self| {
            let is_list = |this: &Self, place: &Place| matches!(&place.ty, Ty::List(inner, Bound::AtMost(_) | Bound::Open) if this.fits(inner, element));
            this.place(|this, place| is_list(this, place) && place.guards.is_empty())
        };
        let (Some(first), Some(second)) = (list(self), list(self)) else {
            return self.literal(&ty, depth);
        };
        let capacity = |list: &Place| match list.ty {
            Ty::List(_, Bound::AtMost(count)) => count,
            _ => usize::MAX,
        };
        if matches!(bound, Bound::Exactly(count) if capacity(&first) < count) {
            return self.literal(&ty, depth);
        }
        // The arms of an `if` need the very same fields.
        let may_stand_alone = matches!(&first.ty, Ty::List(inner, _) if **inner == *element);
        let (a, b, extra) = (first.text, second.text, self.stored(element, depth));
        let (joined, length) = match self.rng.u32(..4) {
            0 if may_stand_alone => (a.clone(), format!("len({a})")),
            1 => (format!("[{extra}] ++ {a}"), format!("len({a}) + 1")),
            2 => (format!("{a} ++ {b}"), format!("len({a}) + len({b})")),
            _ => (format!("{a} ++ [{extra}] ++ {b}"), format!("len({a}) + len({b}) + 1")),
        };
        let room = match bound {
            _ if self.may_fault() => return joined,
            Bound::Exactly(count) => format!("== {count}"),
            Bound::AtMost(count) => format!("<= {count}"),
            Bound::Open | Bound::Narrow => "<= 3".into(),
        };
        format!("(if {length} {room} then {joined} else {})", self.literal(&ty, 0))
    }

    fn with(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let base = self.place(|_, place| place.ty == *ty && place.text != ".")?;
        let (text, guards) = self.changed(&base, depth)?;
        Some(self.guarded(text, &guards, ty))
    }

    fn call(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let callee = self.rng.choice(&self.callees)?.clone();
        let output = callee.outputs.iter().find(|output| output.ty == *ty)?;
        let arguments: Vec<_> =
            callee.inputs.iter().map(|input| self.stored(&input.ty, depth)).collect();
        Some(format!("{}({}).{}", callee.name, arguments.join(", "), output.name))
    }

    fn vector(&mut self, index: usize, depth: usize) -> Option<String> {
        let (ty, scalar) = (Ty::Record(index), self.records[index].fields[0].1.clone());
        if scalar == Ty::Number("int") && self.fault_percent == 0 {
            return None;
        }
        let (vector, scalar) = (self.typed(&ty, depth), self.typed(&scalar, depth));
        Some(match self.rng.u32(..5) {
            0 => format!("(-{vector})"),
            1 => format!("({scalar} * {vector})"),
            2 => format!("({vector} * {scalar} - {})", self.typed(&ty, depth)),
            3 => format!("({vector} / max({scalar}, 1))"),
            _ => format!("({vector} + {})", self.typed(&ty, depth)),
        })
    }

    fn number(&mut self, number: &'static str, depth: usize) -> String {
        let may_fault = self.may_fault();
        let operand = |this: &mut Self| match this.typed(&Ty::Number(number), depth) {
            small if number == "int" && !may_fault => format!("(({small} as int16) as int)"),
            any => any,
        };
        let a = operand(self);
        match self.rng.u32(..14) {
            0..4 => {
                let [first, second] = [(); 2].map(|()| self.pick(&["+", "-", "*"]));
                format!("({a} {first} {} {second} {})", operand(self), self.pick(&["1", "2", &a]))
            }
            4 => {
                let op = if is_integer(number) { self.pick(&["/", "%"]) } else { "/" };
                match operand(self) {
                    any if may_fault || is_float(number) => format!("({a} {op} {any})"),
                    any => format!("({a} {op} max({any}, 1))"),
                }
            }
            5 => format!("{}({a}, {})", self.pick(&["min", "max"]), operand(self)),
            6 if is_float(number) => format!("{}({a})", self.pick(&["sqrt", "floor", "abs", "-"])),
            6 => format!("({}({a}))", self.pick(&["abs", "-", "~"])),
            7 if !is_float(number) => {
                format!("({a} {} {})", self.pick(&["&", "|", "^"]), operand(self))
            }
            8 if !is_float(number) => {
                let op = self.pick(&["<<", ">>", if number == "int" { ">>" } else { ">>>" }]);
                let count = self.typed(&Ty::Number("int8"), depth);
                format!("({a} {op} ({count}{}))", if may_fault { "" } else { " & 31" })
            }
            9 if let Some(list) =
                self.place(|_, p| matches!(p.ty, Ty::List(..)) && p.guards.is_empty()) =>
            {
                format!("({}({}) as {number})", self.pick(&["len", "len", "capacity"]), list.text)
            }
            10 => self.list_number(number, depth),
            11 => format!("blend({a}, {})", operand(self)),
            _ => self.cast(number, depth),
        }
    }

    fn cast(&mut self, to: &str, depth: usize) -> String {
        if is_integer(to) && self.chance(15) {
            let from = self.pick(&[Ty::Bool, Ty::Mode]);
            return format!("({} as {to})", self.typed(&from, depth));
        }
        let from = self.number_type();
        let value = self.typed(&Ty::Number(from), depth);
        let can_fault = !is_float(to) && (!is_integer(from) || (from, to) == ("uint64", "int"));
        match can_fault && !self.may_fault() {
            true => format!("(max(0, min(3, {value})) as {to})"),
            false => format!("({value} as {to})"),
        }
    }
}
