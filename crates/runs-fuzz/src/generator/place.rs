//! The parts of the variables in scope, and the arguments of calls that write back to them.

use super::types::{Bound, MEMBERS, Ty};
use super::{Callee, Generator, Variable, Write};

#[derive(Clone)]
pub(super) struct Place {
    pub text: String,
    pub ty: Ty,
    /// What must hold for the place to be there.
    pub guards: Vec<String>,
    pub write: Write,
    /// Whether it may be wider than its type says, so that replacing it would lose fields.
    pub is_narrow: bool,
}

/// A call whose outputs go back to its arguments.
pub(super) struct Firing {
    pub call: String,
    pub guards: Vec<String>,
    pub written: Vec<String>,
}

/// Whether one place may be inside the other, going by their names and fields.
pub(super) fn overlap(a: &str, b: &str) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

impl Generator {
    /// One of the places that pass a test.
    pub(super) fn place(&mut self, wanted: impl Fn(&Self, &Place) -> bool) -> Option<Place> {
        let mut places = Vec::new();
        for Variable { name, ty, write } in self.scope.clone() {
            let is_narrow = matches!(ty, Ty::List(_, Bound::Narrow));
            self.collect_places(
                Place { text: name, ty, guards: Vec::new(), write, is_narrow },
                3,
                &mut places,
            );
        }
        places.retain(|place| wanted(self, place));
        self.rng.choice(places)
    }

    /// A path of at least one step into a value of that type, for `with`.
    pub(super) fn part_of(&mut self, whole: &Place) -> Option<Place> {
        let mut parts = Vec::new();
        self.collect_places(Place { write: Write::Output, ..whole.clone() }, 2, &mut parts);
        self.rng.choice(parts.split_off(1))
    }

    /// `None` if there is no place for an input that is also an output.
    pub(super) fn firing(&mut self, callee: &Callee) -> Option<Firing> {
        let (mut arguments, mut guards, mut written) = (Vec::new(), Vec::new(), Vec::new());
        for input in &callee.inputs {
            if input.write == Write::Never {
                arguments.push(self.stored(&input.ty, 1));
                continue;
            }
            let place =
                self.place(|this, place| this.accepts_write_back(place, &input.ty, &written))?;
            arguments.push(place.text.clone());
            written.push(place.text);
            guards.extend(place.guards);
        }
        Some(Firing { call: format!("{}({})", callee.name, arguments.join(", ")), guards, written })
    }

    /// Whether an output of that type can go to a place, beside the others that are written.
    pub(super) fn accepts_write_back(&self, place: &Place, ty: &Ty, written: &[String]) -> bool {
        let is_free =
            !self.is_lent(&place.text) && !written.iter().any(|it| overlap(it, &place.text));
        self.suits_output(place, ty) && place.write == Write::Assign && is_free
    }

    pub(super) fn suits_output(&self, place: &Place, ty: &Ty) -> bool {
        match (&place.ty, ty) {
            (Ty::List(..), Ty::List(_, Bound::Narrow)) => self.fits(&place.ty, ty),
            (Ty::List(element, bound), Ty::List(own, Bound::Open)) => {
                element == own && matches!(bound, Bound::AtMost(_) | Bound::Open)
            }
            (Ty::Record(_), Ty::Record(_)) => self.fits(&place.ty, ty),
            _ => place.ty == *ty,
        }
    }

    /// A test covers only a path of names, says nothing of what `output` has written, and does not
    /// outlast an `&`.
    pub(super) fn can_narrow(&self, place: &Place) -> bool {
        !place.text.contains('[') && place.write != Write::Output && !self.is_lent(&place.text)
    }

    /// An index that is below 3, and that may change what another one reads.
    fn unguarded_index(&mut self) -> String {
        if self.lent.is_some() && self.chance(10) { "turn(&k)".into() } else { self.index() }
    }

    fn collect_places(&mut self, whole: Place, depth: usize, places: &mut Vec<Place>) {
        let text = &whole.text;
        let mut parts = Vec::new();
        let part = |text, ty: &Ty, guard: Option<String>, is_narrow| {
            let guards = whole.guards.iter().cloned().chain(guard).collect();
            Place { text, ty: ty.clone(), guards, write: whole.write, is_narrow }
        };
        let mut add_fields = |fields: &[(String, Ty)], guard: Option<String>| {
            for (name, ty) in fields {
                let text = format!("{}.{name}", text.trim_end_matches('.'));
                parts.push(part(text, ty, guard.clone(), false));
            }
        };
        match &whole.ty {
            _ if depth == 0 => {}
            Ty::Record(index) => add_fields(&self.records[*index].fields, None),
            Ty::Optional(inner)
                if let Ty::Record(index) = **inner
                    && self.can_narrow(&whole) =>
            {
                add_fields(&self.records[index].fields, Some(format!("{text} != none")));
            }
            Ty::Union(index) if self.can_narrow(&whole) => {
                let members = &self.unions[*index];
                let member = &members[self.member_choice % members.len()];
                add_fields(&member.fields, Some(format!("{text} is {}", member.name)));
            }
            Ty::Table(element) if text != "." => {
                let key = match self.rng.bool() {
                    true => self.pick(&MEMBERS).into(),
                    false => format!("({}) as mode", self.unguarded_index()),
                };
                parts.push(part(format!("{text}[{key}]"), element, None, false));
            }
            Ty::List(element, bound) if text != "." => {
                let is_guarded = !matches!(bound, Bound::Exactly(_)) && !self.may_fault();
                let index = if is_guarded { self.index() } else { self.unguarded_index() };
                let guard = is_guarded.then(|| format!("{index} < len({text})"));
                parts.push(part(format!("{text}[{index}]"), element, guard, whole.is_narrow));
            }
            _ => {}
        }
        places.push(whole);
        parts.into_iter().for_each(|part| self.collect_places(part, depth - 1, places));
    }
}
