//! Resolves types as they are written, and enforces the limits on their size.

use runs_ir::Site;
use runs_syntax::MAX_NESTING;
use runs_value::{Bound, MAX_STATE_BYTES, Type};

use super::InferenceContext;
use crate::definition::ItemType;
use crate::diagnostic::{Code, Problem};
use crate::hir::{self, BoundExpr, ItemKind, TypeKind};
use crate::resolve::{BUILT_IN_TYPES, Resolution};
use crate::symbol::{Cursor, Symbol, Usage};

impl InferenceContext<'_> {
    pub(super) fn resolve_type(&mut self, written: &hir::TypeExpr) -> Type {
        let ty = match &written.kind {
            TypeKind::Named(path) => self.named_type(path),
            TypeKind::Optional(inner) => self.resolve_type(inner).optional(),
            TypeKind::List(element, bound) => {
                let element = self.resolve_type(element);
                if element == Type::Unknown && self.names_oversized_type {
                    return element;
                }
                if let BoundExpr::Exactly(keys) = bound
                    && let Some(ty) = self.enum_named(keys)
                {
                    let table = self.enumerable(&ty, keys.site).map(|it| Type::table(element, it));
                    let table = table.filter(|table| self.check_size(table, written.site));
                    let table = table.unwrap_or_else(|| self.error_type());
                    self.record_type(written.site, &table);
                    return table;
                }
                let bound = match bound {
                    BoundExpr::Exactly(length) => self.constant_length(length).map(Bound::Exactly),
                    BoundExpr::AtMost(length) => self.constant_length(length).map(Bound::AtMost),
                    BoundExpr::Open => Some(Bound::Open(self.list_limit())),
                };
                let list = bound.map(|bound| Type::list(element, bound));
                list.filter(|list| self.check_size(list, written.site))
                    .unwrap_or_else(|| self.error_type())
            }
            TypeKind::Error => self.error_type(),
        };
        self.record_type(written.site, &ty);
        ty
    }

    /// Whether values of a type are within the limits. If not, that is reported.
    pub(super) fn check_size(&mut self, ty: &Type, site: Site) -> bool {
        let Some(message) = size_error(ty) else { return true };
        self.names_oversized_type = true;
        self.report(Problem::new(Code::LimitExceeded, site, message));
        false
    }

    fn named_type(&mut self, path: &hir::Path) -> Type {
        self.record_cursor(&path.name, |_| Cursor::Type);
        if let Some((site, ty)) = self.type_parameter(&path.name).filter(|_| path.prefix.is_none())
        {
            let symbol = Symbol::Local(self.name.clone(), site);
            self.record_name(path.site, Usage::Read, || symbol);
            self.report.incomplete |= ty == Type::Unknown;
            return ty;
        }
        let built_in = BUILT_IN_TYPES
            .into_iter()
            .find(|(name, _)| path.prefix.is_none() && path.name == *name);
        let problem = match (self.resolve(path), built_in) {
            (Resolution::Found(item), _) if item.kind(self.db).is_type() => {
                return match self.named_item_type(item, path) {
                    ItemType::Type(ty) => ty.clone(),
                    item_type => {
                        self.names_oversized_type |= *item_type == ItemType::Oversized;
                        self.error_type()
                    }
                };
            }
            (_, Some((name, ty))) => {
                self.record_name(path.site, Usage::Read, || Symbol::BuiltIn(name.into()));
                return ty;
            }
            (Resolution::Unavailable, _) => return self.error_type(),
            (Resolution::Found(item), _) => self.wrong_kind(path, item, "a type"),
            (Resolution::Missing, _) => {
                let meant = match &*path.name {
                    "f64" | "double" | "float64" => Some("float".into()),
                    "f32" => Some("float32".into()),
                    "boolean" => Some("bool".into()),
                    "integer" => Some("int".into()),
                    "str" => Some("string".into()),
                    _ => self.suggestion(
                        path,
                        ItemKind::is_type,
                        BUILT_IN_TYPES.map(|(name, _)| name.into()),
                    ),
                };
                Problem::new(
                    Code::UnknownType,
                    path.site,
                    format!("there is no type called `{path}`"),
                )
                .suggest(meant)
            }
        };
        self.report(problem);
        self.error_type()
    }
}

/// What is wrong with a type whose values are past a limit.
pub(crate) fn size_error(ty: &Type) -> Option<String> {
    if ty.layout().size > MAX_STATE_BYTES {
        let limit =
            "this would take more than 1 GiB, which is the limit for a value and for all of state";
        return Some(limit.to_owned());
    }
    (ty.depth() > MAX_NESTING)
        .then(|| format!("this nests records and lists more than {MAX_NESTING} levels deep"))
}
