//! Generates Processors, in both notations.

use super::types::{Bound, Ty};
use super::{Callee, Generator, Variable, Write};

impl Generator {
    pub(super) fn processor(&mut self) {
        let mut callee =
            self.signature(&[Write::Never, Write::Assign, Write::Assign, Write::Output]);
        let mut results = Vec::new();
        for _ in 0..self.rng.usize(usize::from(callee.outputs.is_empty())..2) {
            let (ty, write) = (self.any_type(), self.pick(&[Write::Assign, Write::Output]));
            results.push(self.variable(ty, write));
        }
        callee.outputs.extend(results.clone());
        self.indented(format!("processor {}", callee.name), |this| {
            this.ports(&callee);
            if this.may_fault() {
                let condition = this.condition(1);
                this.line(format!("preconditions:\n    {condition}"));
            }
            for (name, cast) in [("i", ""), ("j", " as int")] {
                let value = this.typed(&Ty::Number("uint8"), 2);
                this.line(format!("let {name} = (({value} + seed) % 3){cast}"));
                this.indices.extend([name.into(), name.into()]);
            }
            if this.chance(35) {
                // This is too long to be inlined.
                this.line(format!("let _padding = seed{}", " + seed".repeat(300)));
            }
            for result in results {
                let value = this.stored(&result.ty, 2);
                this.write(result.write, &result.name, &value);
                this.scope.push(result);
            }
            (0..this.rng.usize(if this.is_alias_heavy { 4..10 } else { 1..6 }))
                .for_each(|_| this.statement(2));
        });
        self.callees.push(callee);
    }

    /// Each input is changed in one of those ways. The first is always `seed`, a `uint8`.
    pub(super) fn signature(&mut self, writes: &[Write]) -> Callee {
        let mut inputs =
            vec![Variable { name: "seed".into(), ty: Ty::Number("uint8"), write: Write::Never }];
        for _ in 0..self.rng.usize(1..4) {
            let twin = inputs[1..].last().filter(|_| self.chance(25)).map(|twin| twin.ty.clone());
            let (ty, write) = (twin.unwrap_or_else(|| self.port_type()), self.pick(writes));
            inputs.push(self.variable(ty, write));
        }
        let outputs = inputs.iter().filter(|input| input.write != Write::Never).cloned().collect();
        Callee { name: self.name("p"), inputs, outputs }
    }

    pub(super) fn ports(&mut self, callee: &Callee) {
        self.section("inputs:", &callee.inputs);
        self.section("outputs:", &callee.outputs);
        self.scope = callee.inputs.clone();
        self.indices = ["0", "1", "2", "seed % 3"].map(String::from).into();
    }

    fn block(&mut self, heading: String, depth: usize, bind: impl FnOnce(&mut Self)) {
        self.indented(heading, |this| {
            bind(this);
            (0..this.rng.usize(1..4)).for_each(|_| this.statement(depth - 1));
        });
    }

    fn statement(&mut self, depth: usize) {
        #[expect(
            clippy::match_overlapping_arm,
            reason = "an arm that cannot apply yields its share"
        )]
        let written = match self.rng.u32(..100) {
            ..14 if depth > 0 => {
                self.branches(depth);
                Some(())
            }
            ..28 if depth > 0 => {
                self.repetition(depth);
                Some(())
            }
            ..33 if self.loops > 0 => {
                let condition = self.condition(0);
                self.guard(&[condition], |this| this.line("break"));
                Some(())
            }
            ..48 => self.call_statement(),
            ..85 => self.update(),
            _ => None,
        };
        written.unwrap_or_else(|| self.binding());
    }

    fn binding(&mut self) {
        let (ty, write) = (self.local_type(), self.pick(&[Write::Let, Write::Assign]));
        let (value, variable) = (self.stored(&ty, 2), self.variable(ty, write));
        self.line(format!("let {}: {} = {value}", variable.name, variable.ty));
        self.scope.push(variable);
    }

    fn update(&mut self) -> Option<()> {
        if self.chance(15) {
            return self.overgrow_list();
        }
        let mut place = self.place(|this, place| {
            let is_whole = this.scope.iter().any(|variable| variable.name == place.text);
            !place.is_narrow
                && place.write != Write::Never
                && (place.write != Write::Let || is_whole)
        })?;
        let value = match self.rng.u32(..3) {
            0 => self.grown(&place, 1),
            1 => self.changed(&place, 1).map(|(value, guards)| {
                place.guards = guards;
                value
            }),
            _ => None,
        };
        let value = value.unwrap_or_else(|| self.stored(&place.ty, 2));
        let target = match place.write {
            Write::Let => format!("{}: {}", place.text, place.ty),
            _ => place.text,
        };
        self.guard(&place.guards, |this| this.write(place.write, &target, &value));
        Some(())
    }

    /// Takes a list out of its place, lets it grow past its bound, and puts it back if it fits.
    fn overgrow_list(&mut self) -> Option<()> {
        let place = self.place(|_, place| {
            matches!(place.ty, Ty::List(_, Bound::AtMost(_) | Bound::Open))
                && place.write == Write::Assign
        })?;
        let Ty::List(element, _) = &place.ty else { return None };
        self.indented(
            format!("if {}:", [&place.guards[..], &["true".into()]].concat().join(" and ")),
            |this| {
                let (extra, list) = (
                    this.stored(element, 1),
                    this.variable(element.list(Bound::Open), Write::Assign),
                );
                this.line(format!("let {}: {} = {} ++ [{extra}]", list.name, list.ty, place.text));
                // With the place out of sight, its old value can die.

                this.scope.retain(|variable| !place.text.starts_with(&variable.name));
                this.scope.extend([list.clone(), list.clone()]);
                (0..this.rng.usize(..3)).for_each(|_| this.statement(1));

                let name = list.name;
                let last = format!("[{name}[len({name}) - 1]]");
                this.line(format!("{} = if len({name}) <= 3 then {name} else {last}", place.text));
            },
        );
        Some(())
    }

    fn write(&mut self, write: Write, target: &str, value: &str) {
        let keyword = match write {
            Write::Let => "let ",
            Write::Output => "output ",
            Write::Assign | Write::Never => "",
        };
        self.line(format!("{keyword}{target} = {value}"));
    }

    fn call_statement(&mut self) -> Option<()> {
        let callee = self.rng.choice(&self.callees)?.clone();
        let firing = self.firing(&callee)?;
        self.guard(&firing.guards, |this| this.line(&firing.call));
        Some(())
    }

    fn guard(&mut self, guards: &[String], write: impl FnOnce(&mut Self)) {
        match guards {
            [] => write(self),
            _ => self.indented(format!("if {}:", guards.join(" and ")), write),
        }
    }

    fn branches(&mut self, depth: usize) {
        for keyword in &["if", "elif"][..self.rng.usize(1..3)] {
            let condition = self.condition(1);
            self.block(format!("{keyword} {condition}:"), depth, |_| {});
        }
        if self.chance(50) {
            self.block("else:".into(), depth, |_| {});
        }
    }

    fn repetition(&mut self, depth: usize) {
        let list =
            self.place(|_, place| matches!(place.ty, Ty::List(..)) && place.guards.is_empty());
        let (source, ty) = match list.map(|list| (list.text, list.ty)) {
            Some((list, Ty::List(element, bound))) if bound != Bound::Narrow && self.chance(50) => {
                (list, Some(*element))
            }
            _ => (format!("range({} + 1)", self.pick(&self.indices.clone())), None),
        };
        let variable = self.variable(ty.clone().unwrap_or(Ty::Number("int")), Write::Never);
        let mut heading = format!("for {} in {source}", variable.name);
        if self.chance(50) {
            let ty = self.local_type();
            let (first, carried) = (self.typed(&ty, 0), self.variable(ty, Write::Let));
            heading += &format!(" from {} = {first}", carried.name);
            self.scope.push(carried);
        }
        self.loops += 1;
        self.block(heading + ":", depth, |this| {
            this.indices.extend(ty.is_none().then(|| variable.name.clone()));
            this.scope.push(variable);
        });
        self.loops -= 1;
    }
}
