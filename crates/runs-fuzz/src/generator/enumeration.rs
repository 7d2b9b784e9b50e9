//! Generates enums with fields, and what makes, tests and names the members of any enum.

use super::types::{MEMBERS, Ty, is_integer};
use super::{Generator, Write};

#[derive(Clone)]
pub(super) struct Member {
    pub name: String,
    pub fields: Vec<(String, Ty)>,
    /// Whether the last field has a default.
    has_default: bool,
}

impl Generator {
    pub(super) fn declare_union(&mut self) -> Ty {
        let (ty, mut members) = (Ty::Union(self.unions.len()), Vec::new());
        // One of only scalars fits in registers, where members share words in many ways.
        let is_small = self.rng.bool();
        self.indented(format!("enum {ty}"), |this| {
            for position in 0..this.rng.usize(2..5) {
                let count = this.rng.usize(usize::from(position == 1)..4);
                // Members may give one name to fields of different types.
                let fields = (0..count).map(|i| {
                    let is_scalar = is_small && this.chance(85);
                    (format!("g{i}"), if is_scalar { this.scalar_type() } else { this.any_type() })
                });
                let fields: Vec<_> = fields.collect();
                let has_default =
                    matches!(fields.last(), Some((_, Ty::Number(_)))) && this.chance(30);
                let (name, default) = (this.name("m"), if has_default { " = 1" } else { "" });
                let ports: Vec<_> =
                    fields.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
                match count {
                    0 => this.line(&name),
                    _ => this.line(format!("{name}({}{default})", ports.join(", "))),
                }
                members.push(Member { name, fields, has_default });
            }
        });
        self.unions.push(members);
        ty
    }

    /// A new value. At depth 0 its fields are literals.
    pub(super) fn member(&mut self, union: usize, depth: usize) -> String {
        let Member { name, mut fields, has_default } = self.pick(&self.unions[union].clone());
        if has_default && self.rng.bool() {
            fields.pop();
        }
        let values = fields.iter().map(|(_, ty)| match depth {
            0 => self.literal(ty, 0),
            _ => self.stored(ty, depth - 1),
        });
        match values.collect::<Vec<_>>().join(", ") {
            values if values.is_empty() => format!("u{union}.{name}"),
            values => format!("u{union}.{name}({values})"),
        }
    }

    pub(super) fn member_test(&mut self, depth: usize) -> String {
        let (ty, members) = self.any_enum();
        let (operand, op) = (self.typed(&ty, depth), self.pick(&["is", "is not"]));
        format!("({operand} {op} {})", self.pick(&members).name)
    }

    pub(super) fn member_name(&mut self, depth: usize) -> String {
        let (ty, _) = self.any_enum();
        format!("({} as string)", self.typed(&ty, depth))
    }

    /// The `mode` at some position.
    pub(super) fn member_at(&mut self, depth: usize) -> String {
        let position = match self.number_type() {
            number if is_integer(number) && self.may_fault() => {
                self.typed(&Ty::Number(number), depth)
            }
            _ => self.index(),
        };
        format!("(({position}) as mode)")
    }

    pub(super) fn match_statement(&mut self, depth: usize) {
        let (ty, mut members) = self.any_enum();
        let known =
            self.place(|this, it| it.ty == ty && it.guards.is_empty() && this.can_narrow(it));
        let known = known.filter(|_| self.chance(75));
        let subject = known.as_ref().map_or_else(|| self.typed(&ty, 1), |place| place.text.clone());
        self.rng.shuffle(&mut members);
        let count = members.len();
        self.indented(format!("match {subject}:"), |this| {
            while !members.is_empty() {
                if members.len() < count && this.chance(20) {
                    return this.block("else:".into(), depth, |_| {});
                }
                let arm = members.split_off(
                    members.len() - 1 - usize::from(members.len() > 1 && this.chance(20)),
                );
                let names: Vec<_> = arm.iter().map(|member| &*member.name).collect();
                let heading = format!("{}:", names.join(", "));
                if this.chance(15) {
                    this.line(heading);
                    continue;
                }
                this.block(heading, depth, |this| {
                    let (Some(subject), [member]) = (&known, &arm[..]) else { return };
                    for (name, ty) in &member.fields {
                        let field = format!("{}.{name}", subject.text);
                        if subject.write == Write::Assign && !subject.is_narrow && this.chance(40) {
                            let value = this.stored(ty, 1);
                            this.line(format!("{field} = {value}"));
                        }
                        let copy = this.variable(ty.clone(), Write::Assign);
                        this.line(format!("let {}: {ty} = {field}", copy.name));
                        this.scope.push(copy);
                    }
                });
            }
        });
    }

    fn any_enum(&mut self) -> (Ty, Vec<Member>) {
        let index = self.rng.usize(..self.unions.len() + 1);
        let plain =
            |name: &str| Member { name: name.into(), fields: Vec::new(), has_default: false };
        match self.unions.get(index) {
            Some(members) => (Ty::Union(index), members.clone()),
            None => (Ty::Mode, MEMBERS.map(plain).into()),
        }
    }
}
