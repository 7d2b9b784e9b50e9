//! Generates branches, loops and jumps.

use super::types::{Bound, Ty};
use super::{Generator, Write};

impl Generator {
    pub(super) fn block(&mut self, heading: String, depth: usize, begin: impl FnOnce(&mut Self)) {
        self.indented(heading, |this| {
            begin(this);
            (0..this.rng.usize(1..4)).for_each(|_| this.statement(depth - 1));
        });
    }

    /// Writes something that runs only if all the guards hold.
    pub(super) fn guard(&mut self, guards: &[String], write: impl FnOnce(&mut Self)) {
        let all = guards.join(" and ");
        if guards.is_empty() {
            write(self);
        } else if self.chance(85) {
            self.indented(format!("if {all}:"), write);
        } else {
            self.indented("for _ in range(1):", |this| {
                this.indented(format!("if not ({all}):"), |this| this.line("continue"));
                write(this);
            });
        }
    }

    pub(super) fn branches(&mut self, depth: usize) {
        for keyword in &["if", "elif"][..self.rng.usize(1..3)] {
            let condition = self.condition(1);
            self.block(format!("{keyword} {condition}:"), depth, |_| {});
        }
        if self.chance(50) {
            self.block("else:".into(), depth, |_| {});
        }
    }

    /// A `break`, a `continue` or a `return`, under a condition.
    pub(super) fn jump(&mut self) {
        let condition = self.condition(0);
        self.indented(format!("if {condition}:"), |this| {
            if this.chance(30) {
                this.statement(0);
            }
            match this.rng.u32(..4) {
                0 | 1 if this.loops > 0 => this.line("break"),
                2 if this.loops > 0 => this.line("continue"),
                _ => this.return_statement(),
            }
        });
    }

    pub(super) fn return_statement(&mut self) {
        self.lend();
        match self.result.clone() {
            Some(result) if !self.is_lent(&result.name) && self.chance(70) => {
                let value = self.stored(&result.ty, 1);
                self.line(format!("return {value}"));
            }
            _ => self.line("return"),
        }
    }

    pub(super) fn repetition(&mut self, depth: usize) {
        let carried = self.chance(40).then(|| {
            let ty = self.local_type();
            (self.typed(&ty, 0), self.variable(ty, Write::Let))
        });
        self.scoped(|this| {
            let mut heading = this.loop_heading();
            if let Some((first, carried)) = &carried {
                heading += &format!(" from {} = {first}", carried.name);
                this.scope.push(carried.clone());
            }
            this.loops += 1;
            this.block(heading + ":", depth, |_| {});
            this.loops -= 1;
        });
        self.scope.extend(carried.map(|(_, carried)| carried));
    }

    /// `for x in xs`, for a loop or a comprehension. Its variables go into scope.
    pub(super) fn loop_heading(&mut self) -> String {
        let list = self.place(|_, place| {
            let is_list = matches!(place.ty, Ty::List(_, bound) if bound != Bound::Narrow);
            (is_list || matches!(place.ty, Ty::Table(_))) && place.guards.is_empty()
        });
        let (int, mut names) = (Ty::Number("int"), Vec::new());
        let (source, ty, is_index) = match (&list, self.rng.u32(..10)) {
            (Some(list), ..5) if let Ty::List(element, _) | Ty::Table(element) = &list.ty => {
                if matches!(list.ty, Ty::List(..)) && self.rng.bool() {
                    let index = self.variable(int, Write::Never);
                    self.indices.push(format!("{} % 3", index.name));
                    names.push(index);
                }
                (list.text.clone(), (**element).clone(), false)
            }
            (_, 5) => ("mode".into(), Ty::Mode, false),
            (_, 6) => (format!("range({}, {} + 1)", self.index(), self.index()), int, true),
            // This may be long enough to be charged.
            (_, 7) => (format!("range(({}) as int - 5, 5)", self.index()), int, false),
            _ => (format!("range({} + 1)", self.index()), int, true),
        };
        let variable = self.variable(ty, Write::Never);
        self.indices.extend(is_index.then(|| variable.name.clone()));
        names.push(variable);
        self.scope.extend(names.clone());
        let names: Vec<_> = names.into_iter().map(|variable| variable.name).collect();
        format!("for {} in {source}", names.join(", "))
    }
}
