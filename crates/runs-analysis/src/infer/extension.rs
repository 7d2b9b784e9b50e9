//! `extend`: the fields that a variant adds to a record.

use std::sync::Arc;

use runs_value::{Field, RecordType, Type};
use rustc_hash::FxHashSet;

use super::header::with_closed_bounds;
use super::operand::Operand;
use super::{InferenceContext, infer_header};
use crate::definition::ItemType;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ItemKind};
use crate::items::{Item, NAME_SITE};
use crate::resolve::Resolution;
use crate::symbol::{Symbol, Usage};
use crate::tables::Coercion;
use crate::variants::{extensions_of, may_vary};

impl<'db> InferenceContext<'db> {
    /// The added fields, as a record of their own. The record's header reads this one, so this must
    /// not read that.
    pub(super) fn extension(&mut self, item: Item<'db>, fields: &[hir::Field]) -> Option<Type> {
        let record = self.extended_record(item)?;
        self.name = record.name(self.db);
        self.record_name(NAME_SITE, Usage::Read, || Symbol::Item(record.name(self.db)));
        let mut added = Vec::new();
        for field in self.distinct(fields, |field| &field.name) {
            let (name, site) = (&field.name.name, field.name.site);
            let declared = with_closed_bounds(self.declared_field(field));
            if record.part_declarer(self.db, name).is_some_and(|first| first != item) {
                let message = format!("`{}` already has `{name}`", self.name);
                let first = Anchor::Part(self.name.clone(), name.clone());
                let problem = Problem::new(Code::DuplicateName, site, message);
                self.report(problem.label("again here").related(first, "first here"));
                continue;
            }
            if field.initial.is_none() {
                let message = format!("`{name}` needs a default");
                let note = format!("`{}` is also made by code that knows nothing of it", self.name);
                self.report(Problem::new(Code::BadVariant, site, message).note(note));
            }
            added.push(Field { is_added: true, ..declared });
        }
        Some(Type::shape(added))
    }

    /// What extensions add to a record.
    pub(super) fn added_fields(&mut self, record: Item<'db>) -> Vec<Field> {
        let mut fields = Vec::new();
        for &extension in extensions_of(self.db, record) {
            let header = infer_header(self.db, extension);
            self.report.incomplete |= header.report.incomplete;
            match &header.item_type {
                ItemType::Type(Type::Record(added)) => fields.extend_from_slice(added.fields()),
                ItemType::Oversized => self.names_oversized_type = true,
                _ => {}
            }
        }
        fields
    }

    /// Gives an operand of `+` or `-` that was converted from `own` 0 in the added fields it
    /// lacked.
    pub(super) fn zero_added_fields(&mut self, operand: Operand, own: &Type) {
        let ty = operand.ty.clone();
        let Some((record, own)) = ty.as_record().zip(own.as_record()) else { return };
        let fields = record.fields().iter().enumerate();
        let lacking: Vec<_> =
            fields.filter(|(_, it)| own.field(&it.name).is_none()).map(|(at, _)| at).collect();
        if !lacking.is_empty() {
            self.record_coercion(operand, Coercion::ZeroFields(lacking), ty);
        }
    }

    fn extended_record(&mut self, item: Item<'db>) -> Option<Item<'db>> {
        let (prefix, name) = (item.prefix(self.db).clone(), item.bare_name(self.db).clone());
        let path = hir::Path { site: NAME_SITE, prefix, name };
        let is_record = |kind| kind == ItemKind::Record;
        let problem = match self.resolve(&path) {
            Resolution::Found(other) if !is_record(other.kind(self.db)) => {
                self.wrong_kind(&path, other, "a record")
            }
            Resolution::Found(record) if may_vary(self.db, self.package, record) => {
                return Some(record);
            }
            Resolution::Found(_) => {
                let message = format!("`{path}` is bundled, and cannot be extended");
                Problem::new(Code::BadVariant, NAME_SITE, message)
                    .help("declare a record with its fields and yours, which fits wherever it does")
            }
            Resolution::Missing => {
                let message = format!("there is no record called `{path}`");
                Problem::new(Code::UnknownType, NAME_SITE, message).suggest(self.suggestion(
                    &path,
                    is_record,
                    [],
                ))
            }
            Resolution::Unavailable => return None,
        };
        self.report(problem);
        None
    }
}

/// An extended vector, less the added fields that no literal in an operand lists. Their defaults
/// would take part in the arithmetic. `None` if it is not extended.
pub(super) fn without_unlisted_fields(vector: &Type, operand: &hir::Expr) -> Option<Type> {
    let record = vector.as_record().filter(|it| it.fields().iter().any(|field| field.is_added))?;
    let (mut pending, mut listed) = (vec![operand], FxHashSet::default());
    while let Some(expr) = pending.pop() {
        if let hir::ExprKind::Record(fields) = &expr.kind {
            listed.extend(fields.iter().map(|(key, _)| &key.name));
        }
        pending.extend(expr.operands());
    }
    let fields = record.fields().iter().filter(|it| !it.is_added || listed.contains(&it.name));
    Some(Type::Record(Arc::new(RecordType::new(record.name().cloned(), fields.cloned().collect()))))
}
