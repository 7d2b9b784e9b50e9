//! Filling the [`SourceTables`]. Unless an editor has asked for them, none of this does anything.

use runs_ir::{Role, Site};
use runs_value::{Name, Type};

use super::InferenceContext;
use super::scope::Binding;
use crate::access_path::{AccessPath, VariableId};
use crate::hir;
use crate::symbol::{CURSOR, Cursor, Occurrence, Symbol, Usage, VisibleVariable};
use crate::tables::{NameMatch, Subject};

impl InferenceContext<'_> {
    pub(super) fn record_name(
        &mut self,
        site: Site,
        usage: Usage,
        symbol: impl FnOnce() -> Symbol,
    ) {
        if let Some(source) = &mut self.source {
            source.occurrences.insert(site, Occurrence { symbol: symbol(), usage });
        }
    }

    /// Changes the usage of a name that has been recorded.
    pub(super) fn record_usage(&mut self, site: Site, usage: Usage) {
        if let Some(found) = self.source.as_mut().and_then(|it| it.occurrences.get_mut(&site)) {
            found.usage = usage;
        }
    }

    /// Marks the field that a target ends in, or else its name, as written.
    pub(super) fn record_write(&mut self, target: &hir::Expr) {
        let site = match &target.kind {
            hir::ExprKind::Index(list, _) => return self.record_write(list),
            hir::ExprKind::Field(_, field) => field.site,
            hir::ExprKind::Path(path) => path.site,
            _ => return,
        };
        self.record_usage(site, Usage::Write);
    }

    pub(super) fn record_type(&mut self, site: Site, ty: &Type) {
        if let Some(source) = &mut self.source {
            source.types.insert(site, ty.clone());
        }
    }

    pub(super) fn record_variable_type(&mut self, site: Site, variable: VariableId) {
        if let Some(source) = &mut self.source {
            source.types.insert(site, self.tables[variable].ty.clone());
        }
    }

    /// Records what belongs here, if `name` is the cursor.
    pub(super) fn record_cursor(&mut self, name: &str, cursor: impl FnOnce(&Self) -> Cursor) {
        let cursor = (self.source.is_some() && name == CURSOR).then(|| cursor(self));
        if let (Some(source), Some(cursor)) = (&mut self.source, cursor) {
            source.cursor = Some(cursor);
        }
    }

    pub(super) fn record_value_cursor(&mut self, name: &str, expected: Option<&Type>) {
        self.record_cursor(name, |this| Cursor::Value {
            expected: expected.cloned(),
            scope: this.visible_variables(),
        });
    }

    pub(super) fn record_match(&mut self, a: Symbol, b: Symbol) {
        if let Some(source) = self.source.as_mut().filter(|_| a != b) {
            source.name_matches.push(NameMatch::Symbols(a, b));
        }
    }

    /// Matches a variable with what is wired to it by name.
    pub(super) fn record_variable_match(&mut self, name: &str, other: impl FnOnce() -> Symbol) {
        if let Some(binding) = self.scope.binding(name).filter(|_| self.source.is_some()) {
            self.record_match(binding.symbol.clone(), other());
        }
    }

    pub(super) fn record_field_matches(&mut self, a: &Type, b: &Type) {
        if let Some(source) = self.source.as_mut().filter(|_| a != b) {
            source.name_matches.push(NameMatch::Fields(a.clone(), b.clone()));
        }
    }

    pub(super) fn visible_variables(&self) -> Vec<VisibleVariable> {
        let visible = |name: Name, place: AccessPath, ty: &Type, role| {
            let ty = self.narrowed_type(&Subject::Place(place), ty).unwrap_or(ty).clone();
            VisibleVariable { name, ty, role }
        };
        let variables = self.scope.names().filter_map(|name| {
            let &Binding { variable, role, .. } = self.scope.binding(name)?;
            Some(visible(name.clone(), variable.into(), &self.tables[variable].ty, role))
        });
        let element = self.phase.dispatch.iter().map(|(_, dispatch)| {
            visible(".".into(), dispatch.element.clone(), &dispatch.element_type, Role::Element)
        });
        let mut visible: Vec<_> = element.chain(variables).collect();
        visible.sort_by(|a, b| a.name.cmp(&b.name));
        visible
    }
}
