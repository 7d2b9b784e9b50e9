//! Tables, and the other uses of an enum as the set of its members.

use std::sync::Arc;

use runs_ir::Site;
use runs_value::{EnumType, Field, Name, Type};

use super::InferenceContext;
use super::expr::Expectation;
use super::operand::Operand;
use crate::access_path::VariableId;
use crate::diagnostic::{Anchor, Code, FixKind, Problem, listing};
use crate::hir;
use crate::shapes::grow;
use crate::symbol::Cursor;

impl InferenceContext<'_> {
    /// The enum that an expression names, unless a local hides it.
    pub(super) fn enum_operand(&mut self, expr: &hir::Expr) -> Option<Type> {
        match &expr.kind {
            hir::ExprKind::Enum(ty) => Some(ty.clone()),
            hir::ExprKind::Path(path) if self.entry(path).is_none() => self.enum_named(expr),
            _ => None,
        }
    }

    /// An enum whose members can be listed. If one has fields, that is reported.
    pub(super) fn enumerable(&mut self, ty: &Type, site: Site) -> Option<Arc<EnumType>> {
        match ty {
            Type::Enum(enumeration) => return Some(enumeration.clone()),
            Type::TaggedUnion(union) => {
                let message =
                    format!("this needs an enum whose members have no fields, unlike `{ty}`");
                let problem = Problem::new(Code::TypeMismatch, site, message);
                self.report(
                    problem.related(Anchor::Declaration(union.name.clone()), "declared here"),
                );
            }
            _ => self.report.incomplete = true,
        }
        None
    }

    /// The type that `slot` has in the source, if this is the slot of a dispatch over a table.
    pub(super) fn table_slot_type(&self, variable: VariableId) -> Option<Type> {
        let (_, dispatch) = self.phase.dispatch.as_ref().filter(|(_, it)| it.slot == variable)?;
        self.tables.place_type(&dispatch.list).as_list()?.keys.clone().map(Type::Enum)
    }

    /// An index of a table.
    pub(super) fn table_index(&mut self, index: &hir::Expr, keys: &Arc<EnumType>) -> Operand {
        let ty = Type::Enum(keys.clone());
        let value = self.infer(index, Expectation::CoerceTo(&ty));
        self.require(value, &format!("only a `{ty}` indexes this table"), |own| *own == ty)
    }

    /// Checks `{ strike = 1, guard = 2 }` against a table, and gives its type as it has grown.
    pub(super) fn check_table_literal(
        &mut self,
        element: &Type,
        keys: &Arc<EnumType>,
        entries: &[(hir::Ident, hir::Expr)],
        site: Site,
    ) -> Option<Type> {
        let as_field = |member: &Name| Field::new(member.clone(), element.clone());
        let (mut is_listed, mut values) = (vec![false; keys.members.len()], Vec::new());
        for (key, value) in entries {
            let position = self.required_member(&Type::Enum(keys.clone()), &key.name, key.site);
            self.record_cursor(&key.name, |_| Cursor::Key {
                record: Type::shape(keys.members.iter().map(as_field).collect()),
                listed: entries.iter().map(|(key, _)| key.name.clone()).collect(),
            });
            if let Some(position) = position {
                self.record_member(keys, position, key.site);
                is_listed[position] = true;
            }
            values.push(self.infer(value, Expectation::CoerceTo(element)));
        }
        let grown = values.iter().fold(element.clone(), |ty, value| grow(&ty, &value.ty));
        for value in values {
            self.coerce(value, &grown);
        }
        // A key that it does not know is most likely the one that it seems to lack.
        if is_listed.iter().filter(|&&it| it).count() < entries.len() {
            return None;
        }
        let missing = keys.members.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed);
        let missing: Vec<_> = missing.map(|(member, _)| member).collect();
        if missing.is_empty() {
            return Some(Type::table(grown, keys.clone()));
        }
        let message = format!("this table has no value for {}", listing(&missing));
        let problem = Problem::new(Code::MissingCase, site, message)
            .related(
                Anchor::Declaration(keys.name.clone()),
                "it needs one for each of these members",
            )
            .fix_kind(FixKind::FillLiteral(missing.into_iter().map(as_field).collect()));
        self.report(problem);
        None
    }
}
