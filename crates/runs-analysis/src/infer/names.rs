//! Name resolution in expressions: variables, constants and enum members, and what to suggest
//! instead.

use runs_ir::Site;
use runs_text::suggest::did_you_mean;
use runs_value::{EnumType, Name, Type, Value};

use super::InferenceContext;
use super::expr::Expectation;
use super::operand::Operand;
use super::scope::{DeferredError, ScopeEntry};
use crate::definition::ItemType;
use crate::diagnostic::{Anchor, Code, Problem, listing};
use crate::hir::{self, ExprId, ItemKind};
use crate::items::{Item, qualify};
use crate::resolve::{Resolution, enums_with_member, package_under, resolve};
use crate::symbol::{Cursor, Symbol, Usage};
use crate::symbol_index::{members_near, names_near};

/// Looking through a whole package for a similar name is slow, so only the first problems get one.
const MAX_SUGGESTIONS: usize = 32;

impl<'db> InferenceContext<'db> {
    pub(super) fn infer_name(
        &mut self,
        path: &hir::Path,
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let site = path.site;
        self.record_value_cursor(&path.name, expect.hint());
        let wanted = expect.hint().filter(|ty| matches!(ty, Type::Enum(_)));
        let member = wanted.and_then(|ty| Some((ty, self.member_position(ty, path)?)));
        match self.entry(path).cloned() {
            // A variable of another type cannot be what is meant where a member would do.
            Some(ScopeEntry::Variable(binding))
                if member.is_none_or(|(ty, _)| {
                    self.tables[binding.variable].ty.without_optional() == ty
                }) =>
            {
                self.variables[binding.variable].is_read = true;
                self.record_name(site, Usage::Read, || binding.symbol);
                let value = self.read_variable(id, binding.variable);
                return self.narrow(value);
            }
            Some(ScopeEntry::Error(error)) if member.is_none() => {
                return self.report_deferred(path, id, error);
            }
            _ => {}
        }
        if let Some((ty, position)) = member {
            return self.member(ty, position, (id, site));
        }
        let found = match self.resolve(path) {
            Resolution::Unavailable => return self.error(id),
            resolution => resolution.found(),
        };
        if let Some(item) = found.filter(|item| item.kind(self.db) == ItemKind::Const) {
            let value = self.constant(item, (id, site), expect);
            return self.narrow(value);
        }
        if path.prefix.is_none() && self.scope.maybe_bound.contains(&path.name) {
            return self.error(id);
        }
        if let Some(Type::Enum(wanted)) = wanted {
            let names = wanted.members.iter().chain(self.scope.names());
            let problem = unknown_member(wanted, &path.to_string(), site);
            return self.fail(id, problem.suggest(self.suggest_among(&path.to_string(), names)));
        }
        match (&self.enums_with(path)[..], found) {
            ([], None) => self.report_unknown_name(path, id),
            ([], Some(item)) => self.fail(id, self.wrong_kind(path, item, "a value")),
            _ if expect.hint() == Some(&Type::Unknown) => self.error(id),
            ([only], _) => self.member_of(*only, &path.name, (id, site)),
            (several, _) => {
                let names: Vec<_> = several.iter().map(|item| item.name(self.db)).collect();
                let message = format!("`{path}` is a member of {}", listing(&names));
                let problem = Problem::new(Code::AmbiguousMember, site, message);
                self.fail(
                    id,
                    problem.help(format!("say which, as in `{}.{}`", names[0], path.name)),
                )
            }
        }
    }

    /// A string literal, which is a member where an enum is expected.
    pub(super) fn string(&mut self, text: &Name, id: ExprId, expect: Expectation<'_>) -> Operand {
        let site = id.site;
        let Some(ty @ Type::Enum(wanted)) = expect.hint() else {
            let value = Value::String(text.as_str().into());
            return self.record_constant(id, Type::String, value);
        };
        self.record_cursor(text, |_| Cursor::QuotedMember(ty.clone()));
        match wanted.position(text) {
            Some(position) => self.member(ty, position, (id, site)),
            None => {
                let meant =
                    self.suggest_among(text, &wanted.members).map(|member| format!("\"{member}\""));
                self.fail(id, unknown_member(wanted, text, site).suggest(meant))
            }
        }
    }

    /// `mode.idle`, if `mode` is an enum and nothing that has fields.
    pub(super) fn qualified_member(
        &mut self,
        of: &hir::Expr,
        member: &hir::Ident,
        id: ExprId,
    ) -> Option<Operand> {
        let hir::ExprKind::Path(path) = &of.kind else { return None };
        let is_shadowed = match self.entry(path) {
            Some(ScopeEntry::Variable(binding)) => {
                !matches!(self.tables[binding.variable].ty, Type::Enum(_))
            }
            entry => entry.is_some(),
        };
        let item = self.resolve(path).found().filter(|item| item.kind(self.db) == ItemKind::Enum);
        let item = item.filter(|_| !is_shadowed)?;
        self.item_type_of(item, path.site);
        Some(self.member_of(item, &member.name, (id, member.site)))
    }

    /// Whether a path is a variable or a constant.
    pub(super) fn names_a_value(&self, path: &hir::Path) -> bool {
        self.entry(path).is_some() || self.constant_named(path).is_some()
    }

    pub(super) fn constant_named(&self, path: &hir::Path) -> Option<Item<'db>> {
        let item = self.entry(path).is_none().then(|| self.resolve(path).found())??;
        (item.kind(self.db) == ItemKind::Const).then_some(item)
    }

    pub(super) fn resolve(&self, path: &hir::Path) -> Resolution<'db> {
        resolve(self.db, self.package, path.prefix.as_ref(), &path.name)
    }

    /// The most similar name among `others` and the declarations of a wanted kind, written as `path` is.
    pub(super) fn suggestion(
        &self,
        path: &hir::Path,
        wanted: fn(ItemKind) -> bool,
        others: impl IntoIterator<Item = Name>,
    ) -> Option<Name> {
        if !self.makes_suggestions() {
            return None;
        }
        let own = path.prefix.as_ref().and(self.package.prefix(self.db).as_ref());
        let items = names_near(self.db, self.package, wanted, &path.name).into_iter();
        let items = items.map(|item| {
            qualify(own.filter(|_| item.file.package(self.db) == self.package), &item.written)
        });
        did_you_mean(&path.to_string(), items.chain(others))
    }

    /// The most similar name among the parts of one declaration.
    pub(super) fn suggest_among<T: AsRef<str>>(
        &self,
        written: &str,
        names: impl IntoIterator<Item = T>,
    ) -> Option<T> {
        self.makes_suggestions().then(|| did_you_mean(written, names))?
    }

    /// A name means a declaration, but not of the kind that is needed.
    pub(super) fn wrong_kind(&self, path: &hir::Path, item: Item<'db>, needed: &str) -> Problem {
        let is_type = matches!(needed, "a type" | "a record");
        let code = if is_type { Code::UnknownType } else { Code::UnknownName };
        let message =
            format!("`{path}` is {}, but {needed} is needed here", item.kind(self.db).describe());
        Problem::new(code, path.site, message)
            .related(Anchor::Declaration(item.name(self.db)), "declared here")
    }

    /// The problems of a walk for an editor are never shown.
    fn makes_suggestions(&self) -> bool {
        self.report.problems.len() <= MAX_SUGGESTIONS && self.source.is_none()
    }

    fn entry(&self, path: &hir::Path) -> Option<&ScopeEntry> {
        self.scope.get(&path.name).filter(|_| path.prefix.is_none())
    }

    fn member_position(&self, ty: &Type, path: &hir::Path) -> Option<usize> {
        let Type::Enum(enumeration) = ty else { return None };
        let is_under_prefix = path.prefix.is_none()
            || self.enums_with(path).iter().any(|item| item.name(self.db) == enumeration.name);
        enumeration.position(&path.name).filter(|_| is_under_prefix)
    }

    /// The enums that have such a member, in the package that the path's prefix picks.
    fn enums_with(&self, path: &hir::Path) -> Vec<Item<'db>> {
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

    fn member_of(&mut self, item: Item<'db>, name: &Name, (id, site): (ExprId, Site)) -> Operand {
        let ItemType::Type(ty @ Type::Enum(enumeration)) = self.item_type_of(item, site) else {
            return self.error(id);
        };
        self.record_cursor(name, |_| Cursor::Part(ty.clone()));
        match enumeration.position(name) {
            Some(position) => self.member(ty, position, (id, site)),
            None => {
                let meant = self.suggest_among(name, &enumeration.members);
                self.fail(id, unknown_member(enumeration, name, site).suggest(meant))
            }
        }
    }

    /// `site` is that of the member's name.
    fn member(&mut self, ty: &Type, position: usize, (id, site): (ExprId, Site)) -> Operand {
        if let Type::Enum(enumeration) = ty {
            let EnumType { name, members, .. } = &**enumeration;
            self.record_name(site, Usage::Read, || {
                Symbol::Part(name.clone(), members[position].clone())
            });
        }
        self.record_constant(id, ty.clone(), Value::Member(position as u32))
    }

    fn report_deferred(&mut self, path: &hir::Path, id: ExprId, error: DeferredError) -> Operand {
        let DeferredError { code, complaint, evidence, .. } = error;
        let is_new = self.scope.reported.insert((path.name.clone(), evidence[0].0));
        if !is_new || self.scope.maybe_bound.contains(&path.name) {
            return self.error(id);
        }
        let help = match code {
            Code::MaybeUnbound => "give it a value on every path, or one to start with",
            _ => "give it one type on every path",
        };
        let problem = Problem::new(code, path.site, format!("`{path}` {complaint}")).help(help);
        let related = |problem: Problem, (site, label)| problem.related(Anchor::Here(site), label);
        self.fail(id, evidence.into_iter().fold(problem, related))
    }

    fn report_unknown_name(&mut self, path: &hir::Path, id: ExprId) -> Operand {
        let foreign_spelling = match path.to_string().as_str() {
            "null" | "nil" | "None" => Some("none"),
            "True" => Some("true"),
            "False" => Some("false"),
            _ => None,
        };
        if let Some(spelling) = foreign_spelling {
            let message = format!("RUNS spells `{path}` as `{spelling}`");
            return self
                .fail(id, Problem::new(Code::Syntax, path.site, message).suggest(Some(spelling)));
        }
        let members = std::iter::once_with(|| members_near(self.db, self.package, &path.name));
        let others = self.scope.names().cloned().chain(members.flatten());
        let meant = self.suggestion(path, |kind| kind == ItemKind::Const, others);
        let message = format!("there is no variable or constant called `{path}`");
        self.fail(id, Problem::new(Code::UnknownName, path.site, message).suggest(meant))
    }
}

fn unknown_member(of: &EnumType, name: &str, site: Site) -> Problem {
    Problem::new(Code::UnknownMember, site, format!("`{}` has no member called `{name}`", of.name))
        .note(format!("its members are {}", listing(&of.members)))
}
