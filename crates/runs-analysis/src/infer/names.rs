//! Name resolution in expressions: what a name means, and what to suggest if it means nothing.

use runs_text::suggest::did_you_mean;
use runs_value::Name;

use super::InferenceContext;
use super::expr::Expectation;
use super::members::{MemberUse, unknown_member};
use super::operand::Operand;
use super::scope::{DeferredError, ScopeEntry};
use crate::definition::ItemType;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ExprId, ItemKind};
use crate::items::{Item, qualify};
use crate::resolve::{Resolution, resolve};
use crate::symbol::Usage;
use crate::symbol_index::{members_near, names_near};
use crate::tables::Coercion;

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
        let wanted = expect.hint().filter(|ty| ty.as_enum().is_some());
        let member = wanted.and_then(|ty| Some((ty, self.member_position(ty, path)?)));
        match self.entry(path).cloned() {
            // A variable of another type cannot be what is meant where a member would do.
            Some(ScopeEntry::Variable(binding))
                if member.is_none_or(|(ty, _)| {
                    self.tables[binding.variable].ty.without_optional() == ty
                        || self.table_slot_type(binding.variable).as_ref() == Some(ty)
                }) =>
            {
                self.variables[binding.variable].is_read = true;
                self.record_name(site, Usage::Read, || binding.symbol);
                let value = self.read_variable(id, binding.variable);
                return match self.table_slot_type(binding.variable) {
                    Some(keys) => self.record_coercion(value, Coercion::Integer, keys),
                    None => self.narrow(value),
                };
            }
            Some(ScopeEntry::Error(error)) if member.is_none() => {
                return self.report_deferred(path, id, error);
            }
            _ => {}
        }
        if let Some((ty, position)) = member {
            return self.member(ty, position, MemberUse::bare(id, site));
        }
        let found = match self.resolve(path) {
            Resolution::Unavailable => return self.error(id),
            resolution => resolution.found(),
        };
        if let Some(item) = found.filter(|item| item.kind(self.db) == ItemKind::Const) {
            self.check_privacy(item, path);
            let value = self.constant(item, (id, site), expect);
            return self.narrow(value);
        }
        if path.prefix.is_none() && self.scope.maybe_bound.contains(&path.name) {
            return self.error(id);
        }
        if let Some(wanted) = wanted.and_then(|ty| ty.as_enum()) {
            let names = wanted.members.iter().chain(self.scope.names());
            let problem = unknown_member(wanted, &path.to_string(), site);
            return self.fail(id, problem.suggest(self.suggest_among(&path.to_string(), names)));
        }
        match (&self.enums_with(path)[..], found) {
            ([], None) => self.report_unknown_name(path, id),
            ([], Some(item)) => self.fail(id, self.wrong_kind(path, item, "a value")),
            (enums, _) => self.member_among(enums, path, MemberUse::bare(id, site), expect),
        }
    }

    /// What a declaration means, where the source names it by this path.
    pub(super) fn named_item_type(&mut self, item: Item<'db>, path: &hir::Path) -> &'db ItemType {
        self.check_privacy(item, path);
        self.item_type_of(item, path.site)
    }

    pub(super) fn check_privacy(&mut self, item: Item<'db>, path: &hir::Path) {
        // A name can be looked up several times.
        let is_reported = |it: &Problem| it.code == Code::PrivateName && it.site == path.site;
        if path.name.starts_with('_')
            && item.package(self.db) != self.package
            && !self.report.problems.iter().rev().any(is_reported)
        {
            let message = format!("`{path}` is private to its package");
            let note = "a name that starts with `_` may change or go away in any release";
            self.report(Problem::new(Code::PrivateName, path.site, message).note(note));
        }
    }

    /// The Processor or Network that a path names.
    pub(super) fn declared_code(&self, path: &hir::Path) -> Option<Item<'db>> {
        self.resolve(path).found().filter(|item| item.kind(self.db).is_code())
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

    pub(super) fn entry(&self, path: &hir::Path) -> Option<&ScopeEntry> {
        self.scope.get(&path.name).filter(|_| path.prefix.is_none())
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
