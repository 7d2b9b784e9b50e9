//! Names in expressions: variables, constants and enum members.

use runs_ir::{EnumType, Expr, ExprKind, Name, Site, Type, Value};

use super::Checker;
use super::declaration::Meaning;
use super::expr::Expect;
use super::scope::{Dispute, Entry};
use crate::diagnostic::{Anchor, Code, Problem, listing};
use crate::hir;
use crate::items::{Item, ItemKind, enums_with_member, qualify};
use crate::lexicon::{members_near, names_near};
use crate::notes::{Cursor, Symbol, Usage};
use crate::resolve::{Resolution, package_under, resolve};
use runs_text::suggest::did_you_mean;

/// Looking through a whole package for a near miss is slow, so only the first problems get one.
const MOST_SUGGESTIONS: usize = 32;

impl<'db> Checker<'db> {
    pub(super) fn infer_name(&mut self, path: &hir::Path, expect: Expect<'_>) -> Expr {
        let site = path.site;
        self.note_value_cursor(&path.name, expect.hint());
        let wanted = expect.hint().filter(|ty| matches!(ty, Type::Enum(_)));
        let member = wanted.and_then(|ty| Some((ty, self.member_position(ty, path)?)));
        match self.entry(path).cloned() {
            // A variable of another type cannot be what is meant where a member would do.
            Some(Entry::Variable(variable))
                if member.is_none_or(|(ty, _)| {
                    self.locals[variable.local].ty.without_optional() == ty
                }) =>
            {
                self.locals.traits(variable.local).is_read = true;
                self.note(site, Usage::Read, || variable.symbol);
                return self.narrow(self.locals.read(variable.local, site));
            }
            Some(Entry::Disputed(dispute)) if member.is_none() => {
                return self.report_dispute(path, dispute);
            }
            _ => {}
        }
        if let Some((ty, position)) = member {
            return self.member(ty, position, site);
        }
        let found = match self.resolve(path) {
            Resolution::Unavailable => return self.unknown(site),
            resolution => resolution.found(),
        };
        if let Some(item) = found.filter(|item| item.kind(self.db) == ItemKind::Const) {
            let value = self.constant(item, site, expect);
            return self.narrow(value);
        }
        if path.prefix.is_none() && self.scope.doubtful.contains(&path.name) {
            return self.unknown(site);
        }
        if let Some(Type::Enum(wanted)) = wanted {
            let names = wanted.members.iter().chain(self.scope.names());
            let problem = unknown_member(wanted, &path.to_string(), site);
            return self.fail(problem.suggest(self.guess(&path.to_string(), names)));
        }
        match (&self.enums_with(path)[..], found) {
            ([], None) => self.report_unknown_name(path),
            ([], Some(item)) => self.fail(self.wrong_kind(path, item, "a value")),
            _ if expect.hint() == Some(&Type::Unknown) => self.unknown(site),
            ([only], _) => self.member_of(*only, &path.name, site),
            (several, _) => {
                let names: Vec<_> = several.iter().map(|item| item.name(self.db)).collect();
                let message = format!("`{path}` is a member of {}", listing(&names));
                let problem = Problem::new(Code::AmbiguousMember, site, message);
                self.fail(problem.help(format!("say which, as in `{}.{}`", names[0], path.name)))
            }
        }
    }

    /// A string literal, which is a member where an enum is expected.
    pub(super) fn string(&mut self, text: &Name, site: Site, expect: Expect<'_>) -> Expr {
        let Some(ty @ Type::Enum(wanted)) = expect.hint() else {
            let value = Value::String(text.as_str().into());
            return Expr { site, ty: Type::String, kind: ExprKind::Constant(value) };
        };
        self.note_cursor(text, |_| Cursor::QuotedMember(ty.clone()));
        match wanted.position(text) {
            Some(position) => self.member(ty, position, site),
            None => {
                let meant = self.guess(text, &wanted.members).map(|member| format!("\"{member}\""));
                self.fail(unknown_member(wanted, text, site).suggest(meant))
            }
        }
    }

    /// `mode.idle`, if `mode` is an enum and nothing that has fields.
    pub(super) fn qualified_member(&mut self, of: &hir::Expr, member: &hir::Ident) -> Option<Expr> {
        let hir::ExprKind::Path(path) = &of.kind else { return None };
        let is_hidden = match self.entry(path) {
            Some(Entry::Variable(variable)) => {
                !matches!(self.locals[variable.local].ty, Type::Enum(_))
            }
            entry => entry.is_some(),
        };
        let item = self.resolve(path).found().filter(|item| item.kind(self.db) == ItemKind::Enum);
        let item = item.filter(|_| !is_hidden)?;
        self.meaning_of(item, path.site);
        Some(self.member_of(item, &member.name, member.site))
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

    /// The nearest miss among `others` and the declarations of a wanted kind, written as `path` is.
    pub(super) fn suggestion(
        &self,
        path: &hir::Path,
        wanted: fn(ItemKind) -> bool,
        others: impl IntoIterator<Item = Name>,
    ) -> Option<Name> {
        if !self.makes_guesses() {
            return None;
        }
        let own = path.prefix.as_ref().and(self.package.prefix(self.db).as_ref());
        let items = names_near(self.db, self.package, wanted, &path.name).into_iter();
        let items = items.map(|item| {
            qualify(own.filter(|_| item.file.package(self.db) == self.package), &item.written)
        });
        did_you_mean(&path.to_string(), items.chain(others))
    }

    /// The nearest miss among the parts of one declaration.
    pub(super) fn guess<T: AsRef<str>>(
        &self,
        written: &str,
        names: impl IntoIterator<Item = T>,
    ) -> Option<T> {
        self.makes_guesses().then(|| did_you_mean(written, names))?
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

    /// The problems of a walk that takes notes are never shown.
    fn makes_guesses(&self) -> bool {
        self.report.problems.len() <= MOST_SUGGESTIONS && self.notes.is_none()
    }

    fn entry(&self, path: &hir::Path) -> Option<&Entry> {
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

    fn member_of(&mut self, item: Item<'db>, name: &Name, site: Site) -> Expr {
        let Meaning::Type(ty @ Type::Enum(enumeration)) = self.meaning_of(item, site) else {
            return self.unknown(site);
        };
        self.note_cursor(name, |_| Cursor::Part(ty.clone()));
        match enumeration.position(name) {
            Some(position) => self.member(ty, position, site),
            None => {
                let meant = self.guess(name, &enumeration.members);
                self.fail(unknown_member(enumeration, name, site).suggest(meant))
            }
        }
    }

    fn member(&mut self, ty: &Type, position: usize, site: Site) -> Expr {
        if let Type::Enum(enumeration) = ty {
            let EnumType { name, members, .. } = &**enumeration;
            self.note(site, Usage::Read, || Symbol::Part(name.clone(), members[position].clone()));
        }
        Expr { site, ty: ty.clone(), kind: ExprKind::Constant(Value::Member(position as u32)) }
    }

    fn report_dispute(&mut self, path: &hir::Path, dispute: Dispute) -> Expr {
        let Dispute { code, complaint, evidence, .. } = dispute;
        let is_new = self.scope.reported.insert((path.name.clone(), evidence[0].0));
        if !is_new || self.scope.doubtful.contains(&path.name) {
            return self.unknown(path.site);
        }
        let help = match code {
            Code::MaybeUnbound => "give it a value on every path, or one to start with",
            _ => "give it one type on every path",
        };
        let problem = Problem::new(code, path.site, format!("`{path}` {complaint}")).help(help);
        let related = |problem: Problem, (site, label)| problem.related(Anchor::Here(site), label);
        self.fail(evidence.into_iter().fold(problem, related))
    }

    fn report_unknown_name(&mut self, path: &hir::Path) -> Expr {
        let habit = match path.to_string().as_str() {
            "null" | "nil" | "None" => Some("none"),
            "True" => Some("true"),
            "False" => Some("false"),
            _ => None,
        };
        if let Some(spelling) = habit {
            let message = format!("RUNS spells `{path}` as `{spelling}`");
            return self
                .fail(Problem::new(Code::Syntax, path.site, message).suggest(Some(spelling)));
        }
        let members = std::iter::once_with(|| members_near(self.db, self.package, &path.name));
        let others = self.scope.names().cloned().chain(members.flatten());
        let meant = self.suggestion(path, |kind| kind == ItemKind::Const, others);
        let message = format!("there is no variable or constant called `{path}`");
        self.fail(Problem::new(Code::UnknownName, path.site, message).suggest(meant))
    }
}

fn unknown_member(of: &EnumType, name: &str, site: Site) -> Problem {
    Problem::new(Code::UnknownMember, site, format!("`{}` has no member called `{name}`", of.name))
        .note(format!("its members are {}", listing(&of.members)))
}
