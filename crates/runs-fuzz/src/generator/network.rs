//! Generates Networks.

use super::types::{Bound, Ty};
use super::{Generator, Variable, Write};

/// What an arc or a phase does, and what must hold for that not to fault.
struct Action {
    /// Any other condition goes before these, so that their test of a member is the one that counts.
    guards: Vec<String>,
    lines: Vec<String>,
}

impl Generator {
    pub(super) fn tick(&mut self) {
        let seed = Variable { name: "seed".into(), ty: Ty::Number("uint8"), write: Write::Never };
        let given = self.any_type();
        let requires = [seed, self.variable(given, Write::Assign)];
        let mut types = self.pool.clone();
        types.extend([self.any_type(), self.any_type()]);
        let state: Vec<_> = types.into_iter().map(|ty| self.variable(ty, Write::Assign)).collect();
        self.indented("network tick", |this| {
            this.section("requires:", &requires);
            this.section("state:", &state);
            this.scope = [&requires[..], &state].concat();
            this.indices = ["0", "1", "seed % 3", "seed / 3 % 3"].map(String::from).into();
            this.phases(3..7, true);
        });
    }

    pub(super) fn sub_network(&mut self) {
        let callee = self.signature(&[Write::Assign]);
        self.declaration("network", &callee, |this| this.phases(1..4, true));
        self.callees.push(callee);
    }

    fn phases(&mut self, count: std::ops::Range<usize>, may_iterate: bool) {
        self.indented("phases:", |this| {
            for _ in 0..this.rng.usize(count) {
                let choice = this.rng.u32(..100);
                if choice < 12 && may_iterate {
                    let count = this.rng.u32(1..4);
                    this.indented(format!("- iterate: {count}"), |this| this.phases(1..3, false));
                } else if choice >= 50 || this.dispatch().is_none() {
                    let mut action = this.action();
                    if this.chance(20) || action.guards.is_empty() && this.chance(10) {
                        action.guards.insert(0, this.condition(1));
                    }
                    this.item(action);
                }
            }
        });
    }

    fn dispatch(&mut self) -> Option<()> {
        let list = self.place(|_, place| {
            let is_plain = place.guards.is_empty() && !place.text.contains('[');
            matches!(place.ty, Ty::List(..)) && is_plain && place.write == Write::Assign
        })?;
        let Ty::List(element, bound) = list.ty else { return None };
        self.indented(format!("- dispatch: {}", list.text), |this| {
            let root = list.text.split('.').next();
            for variable in this.scope.iter_mut().filter(|variable| Some(&*variable.name) == root) {
                variable.write = Write::Never;
            }
            // It is listed often so that it is picked often.
            let element = Variable { name: ".".into(), ty: *element, write: Write::Assign };
            this.scope.extend(std::iter::repeat_n(element, 3));
            this.indices.push("slot % 3".into());
            if this.chance(40) {
                let number = Ty::Number(this.number_type());
                let ty = this.pick(&[Ty::Bool, Ty::Mode, number.clone(), number]);
                let (key, direction) =
                    (this.typed(&ty, 1), this.pick(&["ascending", "descending"]));
                this.line(format!("order: {key} {direction}"));
            }
            if this.chance(20)
                && let Action { guards, lines } = this.action()
                && guards.is_empty()
            {
                return lines.iter().for_each(|line| this.line(line));
            }
            this.indented("arcs:", |this| {
                for _ in 0..this.rng.usize(1..4) {
                    let word = |line: &str| Action { guards: Vec::new(), lines: vec![line.into()] };
                    let mut action = match this.rng.u32(..10) {
                        0 => word("skip: true"),
                        1..3 if matches!(bound, Bound::AtMost(_) | Bound::Open) => {
                            word("remove: true")
                        }
                        _ => this.action(),
                    };
                    action
                        .guards
                        .insert(0, if this.chance(25) { "true".into() } else { this.condition(1) });
                    this.item(action);
                }
            });
        });
        Some(())
    }

    fn action(&mut self) -> Action {
        self.member_choice = self.rng.usize(..12);
        if self.chance(10)
            && let Some((call, guards)) = self.list_call()
        {
            let mut lines = vec![format!("processor: {call}")];
            if ["list:try_push", "list:remove_at", "list:pop"].iter().any(|it| call.starts_with(it))
            {
                lines.extend(["binds:".into(), self.set_result_aside()]);
            }
            return Action { guards, lines };
        }
        for _ in 0..4 {
            let callee = self.pick(&self.callees.clone());
            let Some(mut firing) = self.firing(&callee) else { continue };
            let mut binds = Vec::new();
            let is_input = |name: &str| callee.inputs.iter().any(|input| input.name == name);
            for output in callee.outputs.iter().filter(|output| !is_input(&output.name)) {
                let place = self.place(|this, place| match &place.ty {
                    Ty::Optional(inner) if this.fits(inner, &output.ty) => {
                        this.accepts_write_back(place, &place.ty, &firing.written)
                            && matches!((&**inner, &output.ty), (Ty::Record(_), Ty::Record(_)))
                    }
                    _ => this.accepts_write_back(place, &output.ty, &firing.written),
                });
                if let Some(place) = place {
                    binds.push(format!("  {}: .{}", place.text, output.name));
                    firing.written.push(place.text);
                    firing.guards.extend(place.guards);
                } else if output.name == "result" {
                    binds.push(self.set_result_aside());
                }
            }
            let heading = (!binds.is_empty()).then(|| "binds:".into());
            let lines =
                [format!("processor: {}", firing.call)].into_iter().chain(heading).chain(binds);
            return Action { guards: firing.guards, lines: lines.collect() };
        }
        let identity = self.typed_literal(&Ty::Optional(Box::new(Ty::Bool)));
        Action { guards: Vec::new(), lines: vec![format!("processor: {identity}")] }
    }

    /// An output that is not bound goes by its own name, which only one type may have.
    fn set_result_aside(&mut self) -> String {
        format!("  {}: .result", self.name("_unused"))
    }

    fn item(&mut self, Action { guards, mut lines }: Action) {
        if !guards.is_empty() {
            lines.insert(0, format!("guard: {}", guards.join(" and ")));
        }
        self.indented(format!("- {}", lines[0]), |this| {
            lines[1..].iter().for_each(|line| this.line(line))
        });
    }
}
