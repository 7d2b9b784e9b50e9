//! Taking [`Notes`] for an editor. Unless it has asked for them, none of this does anything.

use runs_ir::{Role, Site, Type};

use super::{Checker, Stage, settle};
use crate::db::Db;
use crate::hir;
use crate::items::Item;
use crate::notes::{CURSOR, Cursor, Notes, Occurrence, Symbol, Usage, Visible};

pub(crate) fn take_notes<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    header: &hir::Header,
    body: &hir::Body,
) -> Notes {
    let mut checker =
        Checker { notes: Some(Notes::default()), ..Checker::for_item(db, item, Stage::Header) };
    checker.declaration(item, header);
    let mut notes = checker.notes;
    if item.kind(db).is_code() {
        let start = || Checker { notes: notes.clone(), ..Checker::for_item(db, item, Stage::Body) };
        notes = settle(start, |checker| checker.function(item, body, &[])).1;
    }
    notes.unwrap_or_default()
}

impl Checker<'_> {
    pub(super) fn note(&mut self, site: Site, usage: Usage, symbol: impl FnOnce() -> Symbol) {
        if let Some(notes) = &mut self.notes {
            notes.occurrences.insert(site, Occurrence { symbol: symbol(), usage });
        }
    }

    pub(super) fn note_usage(&mut self, site: Site, usage: Usage) {
        if let Some(noted) = self.notes.as_mut().and_then(|notes| notes.occurrences.get_mut(&site))
        {
            noted.usage = usage;
        }
    }

    pub(super) fn note_type(&mut self, site: Site, ty: &Type) {
        if let Some(notes) = &mut self.notes {
            notes.types.insert(site, ty.clone());
        }
    }

    /// Notes what belongs here, if `name` is the cursor.
    pub(super) fn note_cursor(&mut self, name: &str, cursor: impl FnOnce(&Self) -> Cursor) {
        if self.notes.is_some() && name == CURSOR {
            let cursor = Some(cursor(self));
            self.notes = self.notes.take().map(|notes| Notes { cursor, ..notes });
        }
    }

    pub(super) fn note_value_cursor(&mut self, name: &str, expected: Option<&Type>) {
        self.note_cursor(name, |this| Cursor::Value {
            expected: expected.cloned(),
            scope: this.visible(),
        });
    }

    pub(super) fn tie(&mut self, a: Symbol, b: Symbol) {
        if let Some(notes) = self.notes.as_mut().filter(|_| a != b) {
            notes.ties.insert((a, b));
        }
    }

    /// Ties a variable to what is wired to it by name.
    pub(super) fn tie_variable(&mut self, name: &str, other: impl FnOnce() -> Symbol) {
        if let Some(variable) = self.scope.variable(name).filter(|_| self.notes.is_some()) {
            self.tie(variable.symbol.clone(), other());
        }
    }

    /// Ties the fields that two types share, at any depth.
    pub(super) fn tie_shapes(&mut self, a: &Type, b: &Type) {
        if let Some(notes) = &mut self.notes {
            notes.ties.extend(Symbol::shared_fields(a, b));
        }
    }

    /// Checks what is left of a line with a syntax error, for its names alone.
    pub(super) fn salvage(&mut self, pieces: &[hir::Expr]) {
        let reported = self.report.problems.len();
        self.infer_for_errors(pieces);
        self.report.problems.truncate(reported);
    }

    pub(super) fn visible(&self) -> Vec<Visible> {
        let variables = self.scope.names().filter_map(|name| {
            let variable = self.scope.variable(name)?;
            let ty = self.narrow(self.locals.read(variable.local, Site(0))).ty;
            Some(Visible { name: name.clone(), ty, role: variable.role })
        });
        let element = self.wiring.dispatching.iter().map(|dispatching| Visible {
            name: ".".into(),
            ty: self.narrow(dispatching.element.clone()).ty,
            role: Role::Element,
        });
        let mut visible: Vec<_> = element.chain(variables).collect();
        visible.sort_by(|a, b| a.name.cmp(&b.name));
        visible
    }
}
