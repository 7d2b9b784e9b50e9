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
        if let [only] = &mut results[..]
            && self.rng.bool()
        {
            only.name = "result".into();
        }
        callee.outputs.extend(results.clone());
        self.declaration("processor", &callee, |this| {
            if this.may_fault() {
                let condition = this.condition(1);
                this.line(format!("preconditions:\n    {condition}"));
            }
            for (name, cast) in [("i", ""), ("j", " as int")] {
                let value = this.typed(&Ty::Number("uint8"), 2);
                this.line(format!("let {name} = (({value} + seed) % 3){cast}"));
                this.indices.extend([name.into(), name.into()]);
            }
            this.line("let k = j");
            this.indices.push("k".into());
            if this.chance(35) {
                // This is too long to be inlined.
                this.line(format!("let _padding = seed{}", " + seed".repeat(300)));
            }
            this.result = results.first().cloned();
            for result in results {
                let value = this.stored(&result.ty, 2);
                this.write(result.write, &result.name, &value);
                this.scope.push(result);
            }
            (0..this.rng.usize(if this.is_alias_heavy { 4..10 } else { 1..6 }))
                .for_each(|_| this.statement(2));
            if this.chance(25) {
                this.return_statement();
            }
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

    /// Writes a heading and its ports, in either spelling, and then the rest.
    pub(super) fn declaration(
        &mut self,
        keyword: &str,
        callee: &Callee,
        rest: impl FnOnce(&mut Self),
    ) {
        let is_short = self.rng.bool();
        let ports = if is_short { callee.short_signature() } else { String::new() };
        self.indented(format!("{keyword} {}{ports}", callee.name), |this| {
            if !is_short {
                this.section("inputs:", &callee.inputs);
                this.section("outputs:", &callee.outputs);
            }
            this.scope = callee.inputs.clone();
            this.indices = ["0", "1", "2", "seed % 3"].map(String::from).into();
            rest(this);
        });
    }

    pub(super) fn statement(&mut self, depth: usize) {
        self.member_choice = self.rng.usize(..12);
        self.lend();
        #[expect(
            clippy::match_overlapping_arm,
            reason = "an arm that cannot apply yields its share"
        )]
        let written = match self.rng.u32(..100) {
            ..12 if depth > 0 => {
                self.branches(depth);
                Some(())
            }
            ..19 if depth > 0 => {
                self.match_statement(depth);
                Some(())
            }
            ..31 if depth > 0 => {
                self.repetition(depth);
                Some(())
            }
            ..40 if self.loops > 0 || self.chance(15) => {
                self.jump();
                Some(())
            }
            ..50 => self.call_statement(),
            ..56 => {
                self.list_call().map(|(call, guards)| self.guard(&guards, |this| this.line(call)))
            }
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
                && !this.is_lent(&place.text)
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
        if let (None, Write::Assign, Ty::Number(number)) = (&value, place.write, &place.ty)
            && *number != "int"
            && self.chance(30)
        {
            let line = format!("{} += {}", place.text, self.typed(&place.ty, 2));
            self.guard(&place.guards, |this| this.line(line));
            return Some(());
        }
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
        let place = self.place(|this, place| {
            matches!(place.ty, Ty::List(_, Bound::AtMost(_) | Bound::Open))
                && !this.is_lent(&place.text)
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
}

impl Callee {
    /// Such as `(seed: uint8, inout v1: r0) -> v2: int`.
    fn short_signature(&self) -> String {
        let inputs = self.inputs.iter().map(|Variable { name, ty, write }| {
            format!("{}{name}: {ty}", if *write == Write::Never { "" } else { "inout " })
        });
        let is_input = |name: &str| self.inputs.iter().any(|input| input.name == name);
        let results = self.outputs.iter().filter(|output| !is_input(&output.name));
        let results = results.map(|Variable { name, ty, .. }| match &**name {
            "result" => format!(" -> {ty}"),
            _ => format!(" -> {name}: {ty}"),
        });
        format!("({}){}", inputs.collect::<Vec<_>>().join(", "), results.collect::<String>())
    }
}
