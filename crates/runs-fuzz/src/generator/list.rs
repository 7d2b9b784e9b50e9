//! Generates comprehensions, and calls of the bundled `list:`.

use super::Generator;
use super::place::Place;
use super::types::{Bound, Ty};

impl Generator {
    /// A list of variable length that seldom has more than three elements.
    pub(super) fn short_list(&mut self, element: &Ty, depth: usize) -> String {
        let list = self.comprehension(element, depth);
        match self.may_fault() {
            true => list,
            // The slice is of a second list, which is as long as the first unless there is an `&`.
            false => format!("list:slice({list}, 0, min(3, len({list})))"),
        }
    }

    /// An optional that holds the last element of some list.
    pub(super) fn last_element(&mut self, element: &Ty) -> Option<String> {
        let list =
            self.list_place(|list| matches!(&list.ty, Ty::List(own, _) if **own == *element))?;
        let can_pop = self.can_lend(&list) && !matches!(list.ty, Ty::List(_, Bound::Exactly(_)));
        Some(format!("list:{}{})", if can_pop { "pop(&" } else { "last(" }, list.text))
    }

    pub(super) fn list_test(&mut self, depth: usize) -> String {
        match &self.list_place(|_| true) {
            Some(list)
                if let Ty::List(element, bound) = &list.ty
                    && self.rng.bool() =>
            {
                let can_push = self.can_lend(list) && matches!(bound, Bound::AtMost(_));
                let call = if can_push { "try_push(&" } else { "contains(" };
                format!(
                    "list:{call}{}, {})",
                    list.text,
                    self.holding(list, |this| this.stored(element, depth))
                )
            }
            _ => format!(
                "list:{}({})",
                self.pick(&["any", "all"]),
                self.comprehension(&Ty::Bool, depth)
            ),
        }
    }

    pub(super) fn list_number(&mut self, number: &'static str, depth: usize) -> String {
        let ty = Ty::Number(number);
        let index = match self.list_place(|_| true) {
            Some(Place { text, ty: Ty::List(element, _), .. }) if self.chance(30) => {
                format!("list:index_of({text}, {})", self.stored(&element, depth))
            }
            _ if number != "int" && self.rng.bool() => {
                return format!("list:sum({})", self.comprehension(&ty, depth));
            }
            _ => format!(
                "list:{}({})",
                self.pick(&["min_index", "max_index"]),
                self.comprehension(&ty, depth)
            ),
        };
        format!("(({index} ?? 3) as {number})")
    }

    /// A call that changes a list, and what must hold for it not to fault.
    pub(super) fn list_call(&mut self) -> Option<(String, Vec<String>)> {
        let Place { text: list, ty, mut guards, .. } = self.place(|this, place| {
            matches!(place.ty, Ty::List(_, Bound::Exactly(_) | Bound::AtMost(_)))
                && !place.is_narrow
                && this.accepts_write_back(place, &place.ty, &[])
        })?;
        let Ty::List(element, bound) = ty else { return None };
        let (i, j, new) = (self.index(), self.index(), self.stored(&element, 1));
        let choices = if let Bound::Exactly(_) = bound { 4 } else { 9 };
        let (call, guard) = match self.rng.u32(..choices) {
            0 => (
                format!("swap({list}, {i}, {j})"),
                format!("{i} < len({list}) and {j} < len({list})"),
            ),
            1 => (format!("reverse({list})"), "true".into()),
            2 if let Ty::Number(_) = *element => (format!("sort({list})"), "true".into()),
            2 | 3 => {
                let keys = format!("[(n + {i} as int) * 5 % 3 for n, _ in {list}]");
                (format!("sort_by({list}, {keys})"), "true".into())
            }
            4 => (format!("push({list}, {new})"), format!("len({list}) < 3")),
            5 => (
                format!("insert({list}, {i}, {new})"),
                format!("{i} <= len({list}) and len({list}) < 3"),
            ),
            6 => (format!("try_push({list}, {new})"), "true".into()),
            7 => (format!("remove_at({list}, {i})"), format!("{i} < len({list})")),
            _ => (format!("pop({list})"), "true".into()),
        };
        guards.extend((!self.may_fault()).then_some(guard));
        Some((format!("list:{call}"), guards))
    }

    fn comprehension(&mut self, element: &Ty, depth: usize) -> String {
        self.scoped(|this| {
            let heading = this.loop_heading();
            let condition = this.rng.bool().then(|| format!(" if {}", this.condition(0)));
            format!("[{} {heading}{}]", this.typed(element, depth), condition.unwrap_or_default())
        })
    }

    /// A list that is always there, and whose elements are no wider than they seem.
    fn list_place(&mut self, wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        self.place(|_, place| {
            let is_plain = place.guards.is_empty() && !place.is_narrow;
            matches!(place.ty, Ty::List(..)) && is_plain && wanted(place)
        })
    }
}
