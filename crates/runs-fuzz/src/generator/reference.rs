//! Generates calls that are passed `&place`, in any expression of a body.
//!
//! Each statement first sets aside a few places as *lent*. Only those are passed with `&`, and the
//! statement neither assigns nor narrows them, so its writes never conflict.

use super::place::{Place, overlap};
use super::types::Ty;
use super::{Generator, Write};

impl Generator {
    /// Chooses the lent places of a new statement.
    pub(super) fn lend(&mut self) {
        let count = self.pick(&[0, 0, 0, 1, 2]);
        let is_plain = |place: &Place| place.guards.is_empty() && !place.text.contains('[');
        let places = (0..count)
            .filter_map(|_| self.place(|_, place| place.write == Write::Assign && is_plain(place)));
        self.lent = Some(places.map(|place| place.text).collect());
    }

    /// Whether a place may overlap one that is lent.
    pub(super) fn is_lent(&self, place: &str) -> bool {
        self.lent.iter().flatten().any(|lent| overlap(lent, place))
    }

    pub(super) fn can_lend(&self, place: &Place) -> bool {
        let is_inside = |lent: &String| {
            place
                .text
                .strip_prefix(lent)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let is_free = !self.held.iter().any(|held| overlap(held, &place.text));
        self.lent.iter().flatten().any(is_inside)
            && is_free
            && place.guards.is_empty()
            && !place.is_narrow
    }

    /// Generates the other arguments of a call that writes back to a place.
    pub(super) fn holding<T>(&mut self, place: &Place, generate: impl FnOnce(&mut Self) -> T) -> T {
        // Elements are taken to overlap.
        self.held.extend(place.text.split('[').next().map(String::from));
        let generated = generate(self);
        self.held.pop();
        generated
    }

    /// An expression of exactly that type, which also writes a place.
    pub(super) fn call_with_reference(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        self.lent.as_ref().filter(|lent| !lent.is_empty() && !ty.is_open())?;
        let deeper = depth.saturating_sub(1);
        if let Some(call) = self.declared_call_with_reference(ty, deeper) {
            return Some(call);
        }
        let place = self.place(|this, place| this.can_lend(place) && !place.ty.is_open())?;
        Some(self.holding(&place, |this| {
            let (target, value) = (&place.text, this.stored(&place.ty, deeper));
            match place.ty == *ty {
                true => format!("exchange(&{target}, {value})"),
                false => format!("after(&{target}, {value}, {})", this.typed(ty, deeper)),
            }
        }))
    }

    /// The same, with a generated callee. The place may be wider than its input, or bound its list.
    fn declared_call_with_reference(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let callee = self.rng.choice(&self.callees)?.clone();
        let lent = self.rng.choice(callee.inputs.iter().filter(|it| it.write != Write::Never))?;
        let output = callee.outputs.iter().find(|it| it.ty == *ty && it.name != lent.name)?;
        let place = self.place(|this, it| this.can_lend(it) && this.suits_output(it, &lent.ty))?;
        let arguments = self.holding(&place, |this| {
            let arguments = callee.inputs.iter().map(|input| match input.name == lent.name {
                true => format!("&{}", place.text),
                false => this.stored(&input.ty, depth),
            });
            arguments.collect::<Vec<_>>().join(", ")
        });
        let field =
            if callee.outputs.len() > 2 { format!(".{}", output.name) } else { String::new() };
        Some(format!("{}({arguments}){field}", callee.name))
    }
}
