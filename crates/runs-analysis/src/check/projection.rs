//! Parts of values: `.field` and `[index]`, in reads, in places and in `with`.

use runs_ir::{Bound, Expr, ExprKind, Place, Projection, Site, Type};

use super::Checker;
use super::access::{Access, Hop};
use super::expr::Expect;
use crate::diagnostic::{Anchor, Code, Problem, listing};
use crate::hir;
use crate::notes::{Cursor, Symbol, Usage};
use crate::shapes::is_integer;

impl Checker<'_> {
    pub(super) fn field(&mut self, whole: &hir::Expr, field: &hir::Ident, site: Site) -> Expr {
        if let Some(member) = self.qualified_member(whole, field) {
            return Expr { site, ..member };
        }
        let value = self.infer_unread(whole, Expect::GLANCE);
        if let Some(output) = self.sole_output_named(whole, field) {
            self.note(field.site, Usage::Read, || output);
            return Expr { site, ..value };
        }
        let part = self.project_field(value, field, site);
        self.narrow(part)
    }

    pub(super) fn index(&mut self, list: &hir::Expr, index: &hir::Expr, site: Site) -> Expr {
        let list = self.infer_unread(list, Expect::GLANCE);
        let element = self.project_index(list, index, site);
        self.narrow(element)
    }

    /// The place that `target` names, where its root stands for the place that `root` reads.
    pub(super) fn place_in(&mut self, root: Expr, target: &hir::Expr) -> Option<Place> {
        self.reach(root, target).as_place()
    }

    pub(super) fn with(
        &mut self,
        base: &hir::Expr,
        updates: &[hir::Update],
        site: Site,
        expect: Expect<'_>,
    ) -> Expr {
        let base = self.infer(base, expect);
        let has_parts = |ty: &Type| matches!(ty, Type::Record(_) | Type::List(_));
        let base = self.require(base, "`with` changes a record or a list", has_parts);
        let anonymous = Expr { kind: ExprKind::List(Vec::new()), ty: base.ty.clone(), site };
        let mut lowered: Vec<(Vec<Projection>, Expr)> = Vec::new();
        let mut reshaped: Vec<Hop> = Vec::new();
        for update in updates {
            // Tests against `none` of the base hold in the copy, until an update may undo them.
            let is_tested =
                Access::read_by(&base).is_some() && !self.may_follow(&reshaped, update, &base.ty);
            let start = if is_tested { base.clone() } else { anonymous.clone() };
            let (path, ty) = self.follow(start, &update.path);
            let value = self.check(&update.value, &ty);
            if matches!(ty, Type::Optional(_) | Type::Record(_) | Type::List(_)) {
                reshaped.extend(path.first().map(Hop::of));
            }
            lowered.push((path, value));
        }
        Expr { site, ty: base.ty.clone(), kind: ExprKind::With(Box::new(base), lowered) }
    }

    /// The type of a list's elements, which must be known by now.
    pub(super) fn element_type(&mut self, list: &Expr) -> Type {
        match list.ty.as_list().map(|list| &list.element) {
            Some(Type::Never) => {
                let problem = Problem::new(
                    Code::TypeMismatch,
                    list.site,
                    "nothing says what this empty list holds",
                );
                self.fail(problem.help("give it a type, as in `let xs: int[] = []`")).ty
            }
            Some(element) => element.clone(),
            None => self.unknown_type(),
        }
    }

    pub(super) fn report_unknown_field(&mut self, record: &Type, field: &hir::Ident) -> Expr {
        let fields = record.as_record().into_iter().flat_map(|record| record.fields());
        let names = fields.map(|field| &field.name);
        let message = format!("`{record}` has no field called `{}`", field.name);
        let mut problem = Problem::new(Code::UnknownField, field.site, message)
            .note(format!("its fields are {}", listing(names.clone())))
            .suggest(self.guess(&field.name, names));
        if let Some(declaration) = record.declaration() {
            // A line of the record that could not be read may have declared the field.
            if self.is_garbled(declaration) {
                return self.unknown(field.site);
            }
            problem = problem.related(Anchor::Declaration(declaration.clone()), "declared here");
        }
        self.fail(problem)
    }

    fn reach(&mut self, root: Expr, target: &hir::Expr) -> Expr {
        let part = match &target.kind {
            hir::ExprKind::Field(whole, field) => {
                let whole = self.reach(root, whole);
                self.project_field(self.narrow(whole), field, target.site)
            }
            hir::ExprKind::Index(list, index) => {
                let list = self.reach(root, list);
                self.project_index(self.narrow(list), index, target.site)
            }
            _ => root,
        };
        self.note_type(target.site, &part.ty);
        part
    }

    fn may_follow(&self, earlier: &[Hop], update: &hir::Update, base: &Type) -> bool {
        match (update.path.first(), base.as_record()) {
            (Some(hir::Segment::Field(field)), Some(record)) => record
                .field(&field.name)
                .is_some_and(|(position, _)| earlier.contains(&Hop::Field(position))),
            _ => !earlier.is_empty(),
        }
    }

    /// The steps from `start` to the part that a `with` replaces, and that part's type.
    fn follow(&mut self, start: Expr, segments: &[hir::Segment]) -> (Vec<Projection>, Type) {
        let outside = Access::read_by(&start).map_or(0, |access| access.steps.len());
        let mut part = segments.iter().enumerate().fold(start, |whole, (position, segment)| {
            let whole = if position == 0 { whole } else { self.narrow(whole) };
            match segment {
                hir::Segment::Field(field) => self.project_field(whole, field, field.site),
                hir::Segment::Index(site, index) => self.project_index(whole, index, *site),
            }
        });
        if let Some(hir::Segment::Field(field)) = segments.last() {
            self.note_usage(field.site, Usage::Write);
        }
        let (ty, mut path) = (part.ty.clone(), Vec::new());
        while let ExprKind::Project(whole, projection) = part.kind {
            path.push(*projection);
            part = *whole;
        }
        (path.into_iter().rev().skip(outside).collect(), ty)
    }

    fn project_field(&mut self, whole: Expr, field: &hir::Ident, site: Site) -> Expr {
        self.note_cursor(&field.name, |_| Cursor::Part(whole.ty.without_optional().clone()));
        if !matches!(whole.ty.without_optional(), Type::Record(_) | Type::Unknown) {
            let message = format!("`{}` has no fields, so it has no `{}`", whole.ty, field.name);
            let problem = Problem::new(Code::UnknownField, field.site, message);
            let is_length =
                whole.ty.as_list().is_some() && matches!(&*field.name, "len" | "length" | "size");
            return self.fail(if is_length {
                problem.help("a list's length is `len(list)`")
            } else {
                problem
            });
        }
        let whole = self.require(whole, "only a record has fields", |ty| ty.as_record().is_some());
        let Some(record) = whole.ty.as_record() else { return self.unknown(site) };
        let Some((position, found)) = record.field(&field.name) else {
            return self.report_unknown_field(&whole.ty, field);
        };
        let ty = found.ty.clone();
        self.note(field.site, Usage::Read, || Symbol::field(&whole.ty, &field.name));
        self.note_type(field.site, &ty);
        Expr {
            site,
            ty,
            kind: ExprKind::Project(Box::new(whole), Box::new(Projection::Field(position))),
        }
    }

    fn project_index(&mut self, list: Expr, index: &hir::Expr, site: Site) -> Expr {
        let list = self.require(list, "only a list has elements", |ty| ty.as_list().is_some());
        let in_mask = std::mem::take(&mut self.in_mask);
        let index = self.infer(index, Expect::Nothing);
        self.in_mask = in_mask;
        let index = self.require(index, "an index must be an integer", is_integer);
        let Some(bound) = list.ty.as_list().map(|list| list.bound) else {
            return self.unknown(site);
        };
        let end = if matches!(bound, Bound::Open(_)) { i128::MAX } else { bound.capacity().into() };
        if let Some(constant) = self.integer_value(&index).filter(|n| !(0..end).contains(n)) {
            let message = format!("index {constant} is outside `{}`", list.ty);
            let problem = Problem::new(Code::IndexOutOfRange, index.site, message);
            self.report(
                problem.note("indices count from 0, and the last is one less than the length"),
            );
        }
        let ty = self.element_type(&list);
        Expr {
            site,
            ty,
            kind: ExprKind::Project(Box::new(list), Box::new(Projection::Index { index, site })),
        }
    }
}
