//! Projections: `.field` and `[index]`, in reads, in places and in `with`.

use runs_value::{Bound, Type, Value};

use super::InferenceContext;
use super::coercion::operand_problem;
use super::expr::Expectation;
use super::operand::Operand;
use crate::access_path::{AccessPath, IndexTerm, Projection, VariableId};
use crate::diagnostic::{Anchor, Code, Problem, listing};
use crate::hir::{self, ExprId};
use crate::resolve::find;
use crate::shapes::{integer_of, is_integer, is_table};
use crate::symbol::{Cursor, Symbol, Usage};
use crate::tables::{Coercion, ExprResolution};

impl InferenceContext<'_> {
    pub(super) fn field(&mut self, whole: &hir::Expr, field: &hir::Ident, id: ExprId) -> Operand {
        if let Some(member) = self.qualified_member(whole, field, id) {
            return member;
        }
        let value = self.infer_unread(whole, Expectation::INSPECTED);
        if let Some(output) = self.sole_output_named(whole, field) {
            self.record_name(field.site, Usage::Read, || output);
            return self.record_alias(id, value, ExprResolution::Identity);
        }
        let (part, _) = self.project_field(value, field, id);
        self.narrow(part)
    }

    pub(super) fn index(&mut self, list: &hir::Expr, index: &hir::Expr, id: ExprId) -> Operand {
        let list = self.infer_unread(list, Expectation::INSPECTED);
        let (element, _) = self.project_index(list, index, id);
        self.narrow(element)
    }

    /// The place that `target` names, where its root stands for the place that `root` reads.
    pub(super) fn place_in(&mut self, root: Operand, target: &hir::Expr) -> Option<AccessPath> {
        self.project_target(root, target).place().cloned()
    }

    pub(super) fn place_in_variable(
        &mut self,
        variable: VariableId,
        target: &hir::Expr,
    ) -> Option<AccessPath> {
        let root = self.read_variable(ExprId::unrecorded(target.root().site), variable);
        self.place_in(root, target)
    }

    pub(super) fn with(
        &mut self,
        base: &hir::Expr,
        updates: &[hir::Update],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let base = self.infer(base, expect);
        let has_parts =
            |ty: &Type| matches!(ty, Type::Record(_) | Type::List(_) | Type::TaggedUnion(_));
        let base = self.require(base, "`with` changes a record or a list", has_parts);
        let (mut paths, mut replaced) = (Vec::new(), Vec::new());
        for update in updates {
            // Narrowings of the base hold in the copy, until an update may undo them.
            let start = match base.place() {
                Some(_) if !may_be_inside(&replaced, update, &base.ty) => {
                    Operand { id: ExprId::unrecorded(base.site()), ..base.clone() }
                }
                _ => Operand::new(ExprId::unrecorded(id.site), base.ty.clone()),
            };
            let (path, ty) = self.update_path(start, &update.path);
            let value = match &update.path[..] {
                [hir::Segment::Field(it)] => {
                    self.infer_field(&base.ty, &it.name, &update.value, &ty)
                }
                _ => self.infer(&update.value, Expectation::CoerceTo(&ty)),
            };
            self.coerce(value, &ty);
            if matches!(ty, Type::Optional(_)) || has_parts(&ty) {
                replaced.extend(path.first().cloned());
            }
            paths.push(path);
        }
        self.record_expr(id, base.ty, ExprResolution::With(paths.into()))
    }

    /// The type of a list's elements, which must be known by now.
    pub(super) fn element_type(&mut self, list: &Operand) -> Type {
        match list.ty.as_list().map(|list| &list.element) {
            Some(Type::Never) => {
                let message = "nothing says what this empty list holds";
                let problem = Problem::new(Code::TypeMismatch, list.site(), message);
                self.report(problem.help("give it a type, as in `let xs: int[] = []`"));
                self.error_type()
            }
            Some(element) => element.clone(),
            None => self.error_type(),
        }
    }

    pub(super) fn report_unknown_field(&mut self, record: &Type, field: &hir::Ident) {
        let fields = record.as_record().into_iter().flat_map(|record| record.fields());
        let names = fields.map(|field| &field.name);
        let message = format!("`{record}` has no field called `{}`", field.name);
        let mut problem = Problem::new(Code::UnknownField, field.site, message)
            .note(format!("its fields are {}", listing(names.clone())))
            .suggest(self.suggest_among(&field.name, names));
        if let Some(declaration) = record.declaration() {
            // A line of the record that has a syntax error may have declared the field.
            let item = find(self.db, self.package, declaration);
            if item.is_some_and(|item| item.has_syntax_error(self.db)) {
                self.report.incomplete = true;
                return;
            }
            problem = problem.related(Anchor::Declaration(declaration.clone()), "declared here");
        }
        self.report(problem);
    }

    fn project_target(&mut self, root: Operand, target: &hir::Expr) -> Operand {
        let id = ExprId::unrecorded(target.site);
        let part = match &target.kind {
            hir::ExprKind::Field(whole, field) => {
                let whole = self.project_target(root, whole);
                let whole = self.narrow(whole);
                self.project_field(whole, field, id).0
            }
            hir::ExprKind::Index(list, index) => {
                let list = self.project_target(root, list);
                let list = self.narrow(list);
                self.project_index(list, index, id).0
            }
            _ => root,
        };
        self.record_type(target.site, &part.ty);
        part
    }

    /// The steps from `start` to the part that a `with` replaces, and that part's type.
    fn update_path(
        &mut self,
        start: Operand,
        segments: &[hir::Segment],
    ) -> (Vec<Projection>, Type) {
        let (mut part, mut path) = (start, Vec::new());
        for (position, segment) in segments.iter().enumerate() {
            if position > 0 {
                part = self.narrow(part);
                path.extend(part.is_narrowed().then_some(Projection::Present));
            }
            let step;
            (part, step) = match segment {
                hir::Segment::Field(field) => {
                    self.project_field(part, field, ExprId::unrecorded(field.site))
                }
                hir::Segment::Index(site, index) => {
                    self.project_index(part, index, ExprId::unrecorded(*site))
                }
            };
            match step {
                Some(step) => path.push(step),
                None => path.clear(),
            }
        }
        if let Some(hir::Segment::Field(field)) = segments.last() {
            self.record_usage(field.site, Usage::Write);
        }
        (path, part.ty)
    }

    /// The field, and the step to it unless there is an error.
    fn project_field(
        &mut self,
        whole: Operand,
        field: &hir::Ident,
        id: ExprId,
    ) -> (Operand, Option<Projection>) {
        // The value of an enum has no members, and only some have fields.
        if whole.ty.without_optional().as_enum().is_none() {
            self.record_cursor(&field.name, |_| Cursor::Part(whole.ty.without_optional().clone()));
        }
        if let Type::TaggedUnion(_) = whole.ty.without_optional() {
            let whole =
                self.require(whole, "only a member has fields", |ty| ty.as_enum().is_some());
            let Some((step @ Projection::MemberField { member, field: position }, ty)) =
                self.member_field(&whole, field)
            else {
                return (self.error(id), None);
            };
            self.record_type(field.site, &ty);
            let resolution = ExprResolution::MemberField { member, field: position };
            return (self.record_operand(projected(whole, &step, id, ty), resolution), Some(step));
        }
        if !matches!(whole.ty.without_optional(), Type::Record(_) | Type::Unknown) {
            let message = format!("`{}` has no fields, so it has no `{}`", whole.ty, field.name);
            let mut problem = Problem::new(Code::UnknownField, field.site, message);
            if whole.ty.as_list().is_some() && matches!(&*field.name, "len" | "length" | "size") {
                problem = problem.help("a list's length is `len(list)`");
            } else if is_table(&whole.ty) {
                problem = problem.help(format!("index a table with brackets: `[{}]`", field.name));
            }
            return (self.fail(id, problem), None);
        }
        let whole = self.require(whole, "only a record has fields", |ty| ty.as_record().is_some());
        let Some(record) = whole.ty.as_record() else { return (self.error(id), None) };
        let Some((position, found)) = record.field(&field.name) else {
            self.report_unknown_field(&whole.ty, field);
            return (self.error(id), None);
        };
        let (ty, step) = (found.ty.clone(), Projection::Field(position));
        self.record_name(field.site, Usage::Read, || Symbol::field(&whole.ty, &field.name));
        self.record_type(field.site, &ty);
        let part = projected(whole, &step, id, ty);
        (self.record_operand(part, ExprResolution::Field(position)), Some(step))
    }

    /// The element, and the step to it unless there is an error.
    fn project_index(
        &mut self,
        list: Operand,
        written: &hir::Expr,
        id: ExprId,
    ) -> (Operand, Option<Projection>) {
        let rule = "only a list or a table has elements";
        let list = match list.constant().and(list.ty.as_record()).filter(|it| it.name().is_none()) {
            Some(_) => {
                let help =
                    "a literal is a table only if its type says so, as in `const COST: int[card]`";
                self.fail(list.id, operand_problem(&list, rule).help(help))
            }
            None => self.require(list, rule, |ty| ty.as_list().is_some()),
        };
        let in_mask = std::mem::take(&mut self.in_mask);
        let index = match list.ty.as_list().map(|list| &list.keys) {
            Some(Some(keys)) => self.table_index(written, keys),
            Some(None) => {
                let reported = self.report.problems.len();
                let index = self.infer(written, Expectation::None);
                self.explain_slice(written, reported);
                self.require(index, "an index must be an integer", is_integer)
            }
            // It may have been a table.
            None => self.infer(written, Expectation::CoerceTo(&Type::Unknown)),
        };
        self.in_mask = in_mask;
        let Some(bound) = list.ty.as_list().map(|list| list.bound) else {
            return (self.error(id), None);
        };
        let end = if matches!(bound, Bound::Open(_)) { i128::MAX } else { bound.capacity().into() };
        let constant = self.integer_value(written, &index);
        if let Some(constant) = constant.filter(|n| !(0..end).contains(n)) {
            let message = format!("index {constant} is outside `{}`", list.ty);
            let problem = Problem::new(Code::IndexOutOfRange, index.site(), message)
                .note("indices count from 0, and the last is one less than the length");
            self.report(match constant {
                -1 => problem.help("for the last element, write `list:last(xs)`"),
                _ => problem,
            });
        }
        let ty = self.element_type(&list);
        let step = Projection::Index(self.index_term(written, self.variables_read_by(&index)));
        let mut element = projected(list, &step, id, ty);
        element.may_fault |= !bound.is_exact() || constant.is_none();
        (self.record_operand(element, ExprResolution::AsWritten), Some(step))
    }

    /// `xs[a:b]` reads as an index by the name `a:b`. The problems from `reported` on are its own.
    fn explain_slice(&mut self, index: &hir::Expr, reported: usize) {
        let mut is_slice = false;
        if self.report.problems[reported..].iter().any(|it| it.code == Code::UnknownName) {
            index.walk(&mut |part| {
                if let hir::ExprKind::Path(path) | hir::ExprKind::Call(path, _) = &part.kind
                    && let Some(prefix) = path.prefix.clone()
                {
                    is_slice |= self.names_a_value(&hir::Path {
                        site: path.site,
                        prefix: None,
                        name: prefix,
                    });
                }
            });
        }
        if is_slice {
            self.report.problems.truncate(reported);
            let problem = Problem::new(Code::Syntax, index.site, "an index cannot be a range");
            self.report(problem.help("write `list:slice(xs, start, end)`"));
        }
    }

    /// The symbolic form of a part of an index that has been inferred, all of which `reads` these.
    fn index_term(&self, expr: &hir::Expr, reads: &[VariableId]) -> IndexTerm {
        use hir::ExprKind as Hir;
        let opaque = || IndexTerm::Opaque(expr.site, reads.to_vec());
        let Some(info) = self.tables.expr(expr.id()) else { return opaque() };
        let term = |part: &hir::Expr| self.index_term(part, reads);
        let own = match (&info.resolution, &expr.kind) {
            _ if let Some(place) = &info.place => IndexTerm::Read(place.clone()),
            (&ExprResolution::Constant(Value::Member(position)), _) => {
                IndexTerm::Integer(position.into())
            }
            (ExprResolution::Constant(value), _) => {
                integer_of(value, &info.ty).map_or_else(opaque, IndexTerm::Integer)
            }
            (ExprResolution::Identity, Hir::Cast(operand, _)) => term(operand),
            (_, Hir::Cast(operand, _)) => IndexTerm::Cast(info.ty.clone(), Box::new(term(operand))),
            (_, Hir::Binary(first, rest)) => {
                let (mut chain, rest) = match self.tables.folded_prefix(rest) {
                    Some((last, rest)) => {
                        let folded = self.tables.expr(last).and_then(|it| match &it.resolution {
                            ExprResolution::Constant(value) => integer_of(value, &it.ty),
                            _ => None,
                        });
                        (
                            self.coerced_term(last, folded.map_or_else(opaque, IndexTerm::Integer)),
                            rest,
                        )
                    }
                    None => (term(first), &rest[..]),
                };
                for step in rest {
                    let hir::BinaryOp::Number(op) = step.op else { return opaque() };
                    chain = self.coerced_term(step.id(), chain.then(op, term(&step.operand)));
                }
                chain
            }
            (ExprResolution::BuiltIn(kind), Hir::Call(_, arguments))
                if !kind.operators().is_empty() =>
            {
                let steps = kind.operators().iter().zip(&arguments[1..]);
                steps.fold(term(&arguments[0]), |chain, (&op, it)| chain.then(op, term(it)))
            }
            _ => opaque(),
        };
        self.coerced_term(expr.id(), own)
    }

    fn coerced_term(&self, id: ExprId, term: IndexTerm) -> IndexTerm {
        let coercions = self.tables.expr(id).into_iter().flat_map(|info| &info.coercions);
        let casts = coercions.filter(|(coercion, _)| *coercion == Coercion::Integer);
        casts.fold(term, |term, (_, ty)| IndexTerm::Cast(ty.clone(), Box::new(term)))
    }
}

/// The part of `whole` at `step`, which is a `ty`.
fn projected(mut whole: Operand, step: &Projection, id: ExprId, ty: Type) -> Operand {
    whole.subject.iter_mut().for_each(|subject| subject.steps_mut().push(step.clone()));
    Operand { id, ty, ..whole }
}

/// Whether an update may lead through one of the parts of `base` that earlier ones `replaced`.
fn may_be_inside(replaced: &[Projection], update: &hir::Update, base: &Type) -> bool {
    match (update.path.first(), base.as_record()) {
        (Some(hir::Segment::Field(field)), Some(record)) => record
            .field(&field.name)
            .is_some_and(|(position, _)| replaced.contains(&Projection::Field(position))),
        // No update of its fields changes which member an enum holds.
        _ if base.as_enum().is_some() => !replaced.is_empty() && update.path.len() > 1,
        _ => !replaced.is_empty(),
    }
}
