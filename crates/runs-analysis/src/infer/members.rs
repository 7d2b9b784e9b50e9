//! Enum members: finding the one that is named, making one, and reading its fields.

use runs_ir::Site;
use runs_value::{EnumType, Name, Type, Value};

use super::InferenceContext;
use super::expr::Expectation;
use super::operand::Operand;
use super::scope::ScopeEntry;
use crate::access_path::Projection;
use crate::definition::ItemType;
use crate::diagnostic::{Anchor, Code, Problem, count, listing};
use crate::hir::{self, ExprId, ItemKind};
use crate::items::Item;
use crate::resolve::{enums_with_member, package_under};
use crate::symbol::{Cursor, Symbol, Usage};
use crate::tables::{ExprResolution, Subject};

/// An expression that makes a member.
#[derive(Clone, Copy)]
pub(super) struct MemberUse<'h> {
    id: ExprId,
    /// That of the member's name.
    site: Site,
    arguments: &'h [hir::Expr],
}

impl MemberUse<'_> {
    pub(super) fn bare(id: ExprId, site: Site) -> MemberUse<'static> {
        MemberUse { id, site, arguments: &[] }
    }
}

impl<'db> InferenceContext<'db> {
    /// A string literal, which is a member where an enum is expected.
    pub(super) fn string(&mut self, text: &Name, id: ExprId, expect: Expectation<'_>) -> Operand {
        let Some(ty) = expect.hint().filter(|ty| ty.as_enum().is_some()) else {
            return self.record_constant(id, Type::String, Value::String(text.as_str().into()));
        };
        match self.quoted_member(ty, text, id.site) {
            Some(position) => self.member(ty, position, MemberUse::bare(id, id.site)),
            None => self.error(id),
        }
    }

    /// `mode.idle`, if `mode` is an enum and nothing that has such a field.
    pub(super) fn qualified_member(
        &mut self,
        of: &hir::Expr,
        member: &hir::Ident,
        id: ExprId,
    ) -> Option<Operand> {
        let hir::ExprKind::Path(path) = &of.kind else { return None };
        let variable = match self.entry(path) {
            Some(ScopeEntry::Variable(binding)) => {
                self.tables[binding.variable].ty.as_enum()?;
                Some(binding.variable)
            }
            Some(ScopeEntry::Error(_)) => return None,
            None => None,
        };
        let item = self.enum_item(path)?;
        let is_hidden = variable.is_some_and(|variable| match &self.tables[variable].ty {
            Type::TaggedUnion(own) => {
                let known = self.known_member(&Subject::Place(variable.into()));
                own.name != item.name(self.db)
                    || own.position(&member.name).is_none()
                    || known.is_some_and(|it| own.fields(it).field(&member.name).is_some())
            }
            // An enum with fields may depend on this body, and `cycles` sees only the local.
            _ => !item.header(self.db).fields().is_empty(),
        });
        if is_hidden {
            return None;
        }
        self.named_item_type(item, path);
        Some(self.member_of(item, &member.name, MemberUse::bare(id, member.site)))
    }

    /// `damage(6)`, if that is a member. A Processor hides one, and a built-in does unless the
    /// member's enum is expected.
    pub(super) fn member_call(
        &mut self,
        target: &hir::Path,
        arguments: &[hir::Expr],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Option<Operand> {
        if self.declared_code(target).is_some() {
            return None;
        }
        let used = MemberUse { id, site: target.site, arguments };
        if let Some(ty) = expect.hint()
            && let Some(position) = self.member_position(ty, target)
        {
            return Some(self.member(ty, position, used));
        }
        let enums = self.built_in(target).is_none().then(|| self.enums_with(target))?;
        (!enums.is_empty()).then(|| self.member_among(&enums, target, used, expect))
    }

    /// `effect.damage(6)`. `callee` is what stands before the brackets.
    pub(super) fn qualified_member_call(
        &mut self,
        callee: &hir::Expr,
        arguments: &[hir::Expr],
        id: ExprId,
    ) -> Operand {
        let hir::ExprKind::Field(of, member) = &callee.kind else {
            self.infer_for_errors(arguments);
            return self.error(id);
        };
        if let hir::ExprKind::Path(path) = &of.kind
            && let Some(item) = self.enum_item(path)
        {
            self.named_item_type(item, path);
            let used = MemberUse { id, site: member.site, arguments };
            return self.member_of(item, &member.name, used);
        }
        let receiver = self.infer(of, Expectation::INSPECTED);
        self.infer_for_errors(arguments);
        if receiver.ty == Type::Unknown {
            return self.error(id);
        }
        let name = hir::Path { site: member.site, prefix: None, name: member.name.clone() };
        let is_callable = self.declared_code(&name).is_some() || self.built_in(&name).is_some();
        let meant = if is_callable { None } else { self.suggest_callee(&name) };
        let (meant, receiver) = (meant.unwrap_or(name.name), of.bare_name().map_or("x", |it| it));
        let rest = if arguments.is_empty() { "" } else { ", ..." };
        let problem = Problem::new(Code::Syntax, member.site, "RUNS has no methods");
        self.fail(id, problem.help(format!("pass the value, as in `{meant}({receiver}{rest})`")))
    }

    /// The member of the only one of these enums. It is an error if there are several.
    pub(super) fn member_among(
        &mut self,
        enums: &[Item<'db>],
        path: &hir::Path,
        used: MemberUse<'_>,
        expect: Expectation<'_>,
    ) -> Operand {
        if expect.hint() != Some(&Type::Unknown) {
            if let [only] = enums {
                return self.member_of(*only, &path.name, used);
            }
            let names: Vec<_> = enums.iter().map(|item| item.name(self.db)).collect();
            let message = format!("`{path}` is a member of {}", listing(&names));
            let help = format!("say which, as in `{}.{}`", names[0], path.name);
            self.report(Problem::new(Code::AmbiguousMember, path.site, message).help(help));
        }
        self.infer_for_errors(used.arguments);
        self.error(used.id)
    }

    /// Makes the member at this position.
    pub(super) fn member(&mut self, ty: &Type, position: usize, used: MemberUse<'_>) -> Operand {
        let MemberUse { id, site, arguments } = used;
        let Some(enumeration) = ty.as_enum() else { return self.error(id) };
        self.record_member(enumeration, position, site);
        let fields = enumeration.fields(position).fields();
        let needed = fields.iter().rposition(|it| it.default.is_none()).map_or(0, |it| it + 1);
        if !(needed..=fields.len()).contains(&arguments.len()) {
            self.infer_for_errors(arguments);
            return self.fail(id, wrong_field_count(enumeration, position, needed, used));
        }
        if arguments.is_empty() {
            let defaults = fields.iter().map(|field| field.default_value()).collect::<Vec<_>>();
            let value = match ty {
                Type::TaggedUnion(_) => Value::Tagged(position as u32, defaults.into()),
                _ => Value::Member(position as u32),
            };
            return self.record_constant(id, ty.clone(), value);
        }
        let member = Anchor::Part(enumeration.name.clone(), enumeration.members[position].clone());
        for (argument, field) in arguments.iter().zip(fields) {
            let value = self.infer(argument, Expectation::CoerceTo(&field.ty));
            self.coerce_for(value, &field.ty, Some((member.clone(), "for a field of this member")));
        }
        self.record_expr(id, ty.clone(), ExprResolution::Member(position))
    }

    /// The step to a field of the member that `whole` is known to hold, and the field's type.
    pub(super) fn member_field(
        &mut self,
        whole: &Operand,
        field: &hir::Ident,
    ) -> Option<(Projection, Type)> {
        let union = whole.ty.as_enum()?;
        let known = whole.subject.as_ref().and_then(|subject| self.known_member(subject));
        if let Some(member) = known {
            let fields = union.fields(member);
            self.record_cursor(&field.name, |_| {
                Cursor::Part(Type::shape(fields.fields().to_vec()))
            });
            if let Some((position, found)) = fields.field(&field.name) {
                self.record_name(field.site, Usage::Read, || {
                    let member = union.members[member].clone();
                    Symbol::MemberField(union.name.clone(), member, field.name.clone())
                });
                return Some((
                    Projection::MemberField { member, field: position },
                    found.ty.clone(),
                ));
            }
        }
        self.report(self.unknown_member_field(whole, union, known, field));
        None
    }

    /// The enum that an expression names, with no regard to the locals.
    pub(super) fn enum_named(&mut self, expr: &hir::Expr) -> Option<Type> {
        let hir::ExprKind::Path(path) = &expr.kind else { return None };
        Some(match self.named_item_type(self.enum_item(path)?, path) {
            ItemType::Type(ty) => ty.clone(),
            _ => self.error_type(),
        })
    }

    pub(super) fn member_position(&self, ty: &Type, path: &hir::Path) -> Option<usize> {
        let enumeration = ty.as_enum()?;
        let position = enumeration.position(&path.name)?;
        let is_under_prefix = path.prefix.is_none()
            || self.enums_with(path).iter().any(|item| item.name(self.db) == enumeration.name);
        is_under_prefix.then_some(position)
    }

    /// The position of the member that a string names. If there is none, that is reported.
    pub(super) fn quoted_member(&mut self, ty: &Type, text: &Name, site: Site) -> Option<usize> {
        let wanted = ty.as_enum()?;
        self.record_cursor(text, |_| Cursor::QuotedMember(ty.clone()));
        let position = wanted.position(text);
        if position.is_none() {
            let meant = self.suggest_among(text, &wanted.members).map(|it| format!("\"{it}\""));
            self.report(unknown_member(wanted, text, site).suggest(meant));
        }
        position
    }

    /// The same, for a name that must be a member.
    pub(super) fn required_member(&mut self, ty: &Type, name: &Name, site: Site) -> Option<usize> {
        let wanted = ty.as_enum()?;
        self.record_cursor(name, |_| Cursor::Part(ty.clone()));
        let position = wanted.position(name);
        if position.is_none() {
            let meant = self.suggest_among(name, &wanted.members);
            self.report(unknown_member(wanted, name, site).suggest(meant));
        }
        position
    }

    pub(super) fn record_member(&mut self, of: &EnumType, position: usize, site: Site) {
        let symbol = || Symbol::Part(of.name.clone(), of.members[position].clone());
        self.record_name(site, Usage::Read, symbol);
    }

    /// The enums that have such a member, in the package that the path's prefix picks.
    pub(super) fn enums_with(&self, path: &hir::Path) -> Vec<Item<'db>> {
        let owner = match &path.prefix {
            Some(prefix) => package_under(self.db, self.package, prefix),
            None => Some(self.package),
        };
        let Some(owner) = owner else { return Vec::new() };
        let is_under_prefix = |item: &&Item<'db>| {
            let prefix = owner.prefix(self.db).as_ref().or(item.prefix(self.db).as_ref());
            owner != self.package || path.prefix.is_none() || prefix == path.prefix.as_ref()
        };
        enums_with_member(self.db, owner, path.name.clone())
            .iter()
            .filter(is_under_prefix)
            .copied()
            .collect()
    }

    fn enum_item(&self, path: &hir::Path) -> Option<Item<'db>> {
        self.resolve(path).found().filter(|item| item.kind(self.db) == ItemKind::Enum)
    }

    fn member_of(&mut self, item: Item<'db>, name: &Name, used: MemberUse<'_>) -> Operand {
        if let ItemType::Type(ty) = self.item_type_of(item, used.site)
            && let Some(position) = self.required_member(ty, name, used.site)
        {
            return self.member(ty, position, used);
        }
        self.infer_for_errors(used.arguments);
        self.error(used.id)
    }

    fn unknown_member_field(
        &self,
        whole: &Operand,
        union: &EnumType,
        known: Option<usize>,
        field: &hir::Ident,
    ) -> Problem {
        let (name, members) = (&field.name, 0..union.members.len());
        let problem = |message| Problem::new(Code::UnknownField, field.site, message);
        let names_of = |member| union.fields(member).fields().iter().map(|field| &field.name);
        if let Some(member) = known.filter(|&member| names_of(member).len() == 0) {
            return problem(format!(
                "`{}` has no fields, so it has no `{name}`",
                union.members[member]
            ));
        }
        if let Some(member) = known {
            return problem(format!("`{}` has no field called `{name}`", union.members[member]))
                .note(format!("its fields are {}", listing(names_of(member))))
                .suggest(self.suggest_among(name, names_of(member)));
        }
        let owners = members.clone().filter(|&member| union.fields(member).field(name).is_some());
        let owners: Vec<_> = owners.map(|member| &union.members[member]).collect();
        let Some(first) = owners.first() else {
            return problem(format!("no member of `{}` has a field called `{name}`", union.name))
                .suggest(
                    self.suggest_among(name, members.flat_map(names_of).chain(&union.members)),
                );
        };
        let place =
            whole.place().map(|it| it.display_in(&self.tables.variables, self.element_place()));
        let help = match place.filter(|place| !place.contains("[_]")) {
            Some(place) => format!(
                "test it first, with `match {place}:` or `if {place} is {first}`, and do not write it in between"
            ),
            None => "bind it with `let`, and test that name with `match` or `is`".to_owned(),
        };
        let message = format!(
            "`{name}` is a field of {}, but it is not known which member this is",
            listing(&owners)
        );
        problem(message).help(help)
    }
}

pub(super) fn unknown_member(of: &EnumType, name: &str, site: Site) -> Problem {
    Problem::new(Code::UnknownMember, site, format!("`{}` has no member called `{name}`", of.name))
        .note(format!("its members are {}", listing(&of.members)))
}

fn wrong_field_count(of: &EnumType, member: usize, needed: usize, used: MemberUse<'_>) -> Problem {
    let (name, fields) = (&of.members[member], of.fields(member).fields());
    let takes = match fields.len() {
        all if all == needed => count(all, "argument"),
        all => format!("{needed} to {all} arguments"),
    };
    let message = format!("`{name}` takes {takes}, but this gives {}", used.arguments.len());
    let problem = Problem::new(Code::ArgumentCount, used.id.site, message)
        .related(Anchor::Part(of.name.clone(), name.clone()), "declared here")
        .note(format!("its fields are {}", listing(fields.iter().map(|field| &field.name))));
    match used.arguments {
        [] => problem.help(format!("give its fields in brackets, or test for it with `is {name}`")),
        _ => problem,
    }
}
