//! Lowers literals of lists, records, tables and members, and `with`. A literal of constants is
//! folded to one.

use runs_ir::{self as ir, Expr, ExprKind, Site, StmtKind};
use runs_value::{ListType, Type, Value};

use super::FunctionBuilder;
use super::expr::path;
use super::nodes::{constant, integer};
use crate::access_path::Projection;
use crate::hir;

impl FunctionBuilder<'_> {
    pub(super) fn list(&mut self, elements: &[hir::Expr]) -> ExprKind {
        folded_list(self.exprs(elements))
    }

    /// The fields that are left out come last, with their defaults.
    pub(super) fn record(
        &mut self,
        listed: &[(hir::Ident, hir::Expr)],
        site: Site,
        ty: &Type,
    ) -> ExprKind {
        let record = ty.as_record().expect("a record literal has a record type");
        let mut left_out: Vec<_> = record.fields().iter().map(Some).collect();
        let mut values = Vec::new();
        for ((name, _), value) in listed.iter().zip(self.exprs(listed.iter().map(|(_, it)| it))) {
            let (position, _) = record.field(&name.name).expect("its type has each listed field");
            left_out[position] = None;
            values.push((position, value));
        }
        values.extend(left_out.into_iter().enumerate().filter_map(|(position, field)| {
            Some((position, constant(site, field?.ty.clone(), field?.default_value())))
        }));
        if !values.iter().all(|(_, value)| is_constant(value)) {
            return ExprKind::Record(values);
        }
        values.sort_by_key(|&(position, _)| position);
        let values = constants(values.iter().map(|(_, value)| value));
        ExprKind::Constant(Value::record(values.unwrap_or_default()))
    }

    /// Its values are evaluated in the order in which they are written.
    pub(super) fn table(
        &mut self,
        entries: &[(hir::Ident, hir::Expr)],
        table: &ListType,
        site: Site,
    ) -> ExprKind {
        let position = |(key, _): &(hir::Ident, _)| table.keys.as_ref()?.position(&key.name);
        let positions = entries.iter().map(|it| position(it).expect("each key is a member"));
        let mut values: Vec<_> =
            positions.zip(self.exprs(entries.iter().map(|(_, it)| it))).collect();
        let computed = values.iter().filter(|(_, value)| !is_constant(value));
        if computed.is_sorted_by_key(|&(position, _)| position) {
            values.sort_by_key(|&(position, _)| position);
            return folded_list(values.into_iter().map(|(_, value)| value).collect());
        }
        let filled = ExprKind::Repeat(Box::new(values.remove(0).1), table.bound.capacity());
        let filled = Expr { site, ty: table.with_element(table.element.clone()), kind: filled };
        let update = |(position, value): (usize, Expr)| {
            (vec![ir::Projection::Index { index: integer(site, position as i64), site }], value)
        };
        ExprKind::With(Box::new(filled), values.into_iter().map(update).collect())
    }

    pub(super) fn member(
        &mut self,
        member: usize,
        arguments: &[hir::Expr],
        site: Site,
        ty: &Type,
    ) -> ExprKind {
        let fields = ty.as_enum().expect("a member has an enum's type").fields(member).fields();
        let mut values = self.exprs(arguments);
        let left_out = fields[arguments.len()..].iter();
        values
            .extend(left_out.map(|field| constant(site, field.ty.clone(), field.default_value())));
        match constants(&values) {
            Some(fields) => ExprKind::Constant(Value::Tagged(member as u32, fields.into())),
            None => ExprKind::Member(member as u32, values),
        }
    }

    /// `whole` is the `with` itself. If a part needs statements, each update is one too.
    pub(super) fn with(
        &mut self,
        whole: &hir::Expr,
        base: &hir::Expr,
        updates: &[hir::Update],
        paths: &[Vec<Projection>],
    ) -> ExprKind {
        let is_sequenced = self.needs_statements(whole);
        let base = self.expr(base);
        if !is_sequenced {
            let update = |(update, steps): (&hir::Update, &Vec<Projection>)| {
                let indices = update.path.iter().filter_map(hir::Segment::index);
                let indices = indices.map(|(site, index)| self.index(site, index)).collect();
                (path(steps, indices), self.expr(&update.value))
            };
            return ExprKind::With(Box::new(base), updates.iter().zip(paths).map(update).collect());
        }
        let copy = self.temporary(base.ty.clone());
        self.assign(copy, base);
        for (update, steps) in updates.iter().zip(paths) {
            let indices: Vec<_> = update.path.iter().filter_map(hir::Segment::index).collect();
            let (place, value) =
                (self.resolve_now(copy, steps, &indices), self.expr(&update.value));
            self.emit(whole.site, None, StmtKind::Assign { place, value });
        }
        ExprKind::Local(copy)
    }
}

fn folded_list(elements: Vec<Expr>) -> ExprKind {
    constants(&elements).map(Value::list).map_or(ExprKind::List(elements), ExprKind::Constant)
}

fn is_constant(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Constant(_))
}

fn constants<'a>(values: impl IntoIterator<Item = &'a Expr>) -> Option<Vec<Value>> {
    let constant = |value: &Expr| match &value.kind {
        ExprKind::Constant(constant) => Some(constant.clone()),
        _ => None,
    };
    values.into_iter().map(constant).collect()
}
