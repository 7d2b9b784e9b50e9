//! The declarations that a declaration refers to, found from its syntax before any type is known.
//!
//! This must miss nothing that inference will ask about, or a cycle of queries could form.

use indexmap::IndexSet;
use runs_ir::Site;
use runs_value::Name;
use rustc_hash::FxHashMap;

use crate::db::{Db, Declared, File, NameReference, Package, ReferenceEdge, ReferenceKind};
use crate::hir::*;
use crate::items::{Item, file_items, qualify};
use crate::outline::ByName;
use crate::resolve::resolve;

impl NameReference {
    pub(crate) fn prefix(&self) -> Option<&Name> {
        self.prefix.as_ref()
    }

    /// The declaration of that name, whatever its kind.
    pub(crate) fn resolve<'db>(&self, db: &'db dyn Db, package: Package) -> Option<Item<'db>> {
        resolve(db, package, self.prefix(), &self.name).found()
    }

    /// The position of what it means among the names of a package that is known by the prefix
    /// `own`.
    pub(crate) fn target(&self, own: Option<&Name>, names: &ByName<Declared>) -> Option<usize> {
        let written = self.prefix.as_ref();
        let key = qualify(written.filter(|_| own.is_none()), &self.name);
        let (position, _, declared) = names.get_full(&key)?;
        let is_wanted = match self.kind {
            ReferenceKind::Type => declared[0].kind.is_type(),
            ReferenceKind::Value => matches!(declared[0].kind, ItemKind::Const | ItemKind::Enum),
            ReferenceKind::Code => declared[0].kind.is_code(),
        };
        (is_wanted && [None, own, declared[0].prefix.as_ref()].contains(&written))
            .then_some(position)
    }

    /// The same, for the enum that it may be a member of. Inference looks an enum up by its member
    /// only if no other has one of that name.
    pub(crate) fn enum_target(
        &self,
        own: Option<&Name>,
        names: &ByName<Declared>,
        members: &ByName<Name>,
    ) -> Option<usize> {
        let keys = members.get(&self.name).filter(|_| self.kind != ReferenceKind::Type)?;
        let is_under_prefix = |key: &&Name| {
            self.prefix.is_none() || own.or(names[*key][0].prefix.as_ref()) == self.prefix()
        };
        let mut keys = keys.iter().filter(is_under_prefix);
        names.get_index_of(keys.next()?).filter(|_| keys.next().is_none())
    }
}

/// Each name that may be a type, a constant or something callable, in written order.
pub(crate) fn item_references<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<(Site, NameReference)> {
    let (header, body) = (item.header(db), item.body(db));
    let mut collector =
        ReferenceCollector { found: header_references(header), ..ReferenceCollector::default() };
    header.fields().iter().for_each(|field| collector.bind(&field.name.name));
    body.preconditions.iter().chain(body.seed.as_deref()).for_each(|it| collector.expr(it));
    collector.block(&body.statements);
    collector.phases(&body.phases);
    collector.found
}

/// The same, for a header alone.
pub(crate) fn header_references(header: &Header) -> Vec<(Site, NameReference)> {
    let mut collector = ReferenceCollector::default();
    if let Header::Const { ty: Some(ty), .. } = header {
        collector.ty(ty);
    }
    header.fields().iter().for_each(|field| collector.ty(&field.ty));
    for initial in header.initials() {
        match initial {
            Initial::Value(value) => collector.expr(value),
            Initial::File { legend, .. } => legend.iter().for_each(|it| collector.expr(&it.value)),
            Initial::Reference { .. } => {}
        }
    }
    collector.found
}

#[derive(Default)]
struct ReferenceCollector {
    found: Vec<(Site, NameReference)>,
    /// How many bindings of each name are certainly in scope, hiding a constant of that name.
    locals: FxHashMap<Name, usize>,
}

impl ReferenceCollector {
    fn reference(&mut self, Path { site, prefix, name }: &Path, kind: ReferenceKind) {
        self.found
            .push((*site, NameReference { prefix: prefix.clone(), name: name.clone(), kind }));
    }

    fn bind(&mut self, name: &Name) {
        *self.locals.entry(name.clone()).or_default() += 1;
    }

    fn unbind<'a>(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        for name in names {
            self.locals.entry(name.clone()).and_modify(|count| *count -= 1);
        }
    }

    fn ty(&mut self, ty: &TypeExpr) {
        match &ty.kind {
            TypeKind::Named(path) => self.reference(path, ReferenceKind::Type),
            TypeKind::Optional(inner) | TypeKind::List(inner, BoundExpr::Open) => self.ty(inner),
            TypeKind::List(element, BoundExpr::Exactly(n) | BoundExpr::AtMost(n)) => {
                self.ty(element);
                self.expr(n);
                // No local hides the enum of a table.
                if let ExprKind::Path(path) = &n.kind {
                    self.reference(path, ReferenceKind::Type);
                }
            }
            TypeKind::Error => {}
        }
    }

    fn expr(&mut self, expr: &Expr) {
        let is_local = |name| self.locals.get(name).is_some_and(|&count| count > 0);
        match &expr.kind {
            ExprKind::Path(_) if expr.bare_name().is_some_and(is_local) => {}
            ExprKind::Path(path) => self.reference(path, ReferenceKind::Value),
            ExprKind::Call(path, _) => self.reference(path, ReferenceKind::Code),
            ExprKind::Cast(_, ty) => self.ty(ty),
            // No local hides the enum before a member's brackets.
            ExprKind::MemberCall(member, _) if let ExprKind::Path(path) = &member.root().kind => {
                self.reference(path, ReferenceKind::Type);
            }
            ExprKind::Comprehension(it) => {
                self.expr(&it.head.source);
                it.head.names().for_each(|name| self.bind(&name.name));
                it.condition.iter().chain([&it.element]).for_each(|inner| self.expr(inner));
                return self.unbind(it.head.names().map(|name| &name.name));
            }
            _ => {}
        }
        expr.operands().into_iter().for_each(|operand| self.expr(operand));
    }

    fn block(&mut self, block: &[Stmt]) {
        let mut bound = Vec::new();
        for statement in block {
            for name in self.statement(statement) {
                self.bind(name);
                bound.push(name);
            }
        }
        self.unbind(bound);
    }

    /// Gives the names that the statement binds.
    fn statement<'a>(&mut self, statement: &'a Stmt) -> Vec<&'a Name> {
        match &statement.kind {
            StmtKind::Let { name, ty, value } => {
                ty.iter().for_each(|ty| self.ty(ty));
                self.expr(value);
                return vec![&name.name];
            }
            StmtKind::Output { target, value, .. } | StmtKind::Assign { target, value, .. } => {
                self.expr(value);
                self.expr(target);
            }
            StmtKind::Expr(expr)
            | StmtKind::Return(Some(expr))
            | StmtKind::Expect(expr)
            | StmtKind::Advance(expr) => self.expr(expr),
            StmtKind::Match { subject, arms, .. } => {
                self.expr(subject);
                arms.iter().flat_map(|arm| &arm.members).for_each(|member| self.expr(member));
                statement.blocks().into_iter().for_each(|block| self.block(block));
            }
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    self.expr(&arm.condition);
                    self.block(&arm.body);
                }
                otherwise.iter().for_each(|arm| self.block(&arm.body));
            }
            StmtKind::For(repeat) => {
                self.expr(&repeat.head.source);
                repeat.carried.iter().for_each(|(_, value)| self.expr(value));
                let carried = repeat.carried.iter().map(|(name, _)| &name.name);
                let inside = carried.clone().chain(repeat.head.names().map(|name| &name.name));
                inside.clone().for_each(|name| self.bind(name));
                self.block(&repeat.body);
                self.unbind(inside);
                return carried.collect();
            }
            StmtKind::Error { pieces, .. } => pieces.iter().for_each(|piece| self.expr(piece)),
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => {}
        }
        Vec::new()
    }

    fn phases(&mut self, phases: &[Phase]) {
        for phase in phases {
            phase.guard.iter().for_each(|guard| self.expr(guard));
            match &phase.kind {
                PhaseKind::Fire(firing) => self.firing(firing),
                PhaseKind::Dispatch(dispatch) => {
                    self.expr(&dispatch.list);
                    dispatch.restated_max.iter().for_each(|bound| self.expr(bound));
                    dispatch.order.iter().for_each(|order| self.expr(&order.key));
                    self.arcs(&dispatch.arcs);
                }
                PhaseKind::Choice(_, arcs) => self.arcs(arcs),
                PhaseKind::Iterate { count, phases, .. } => {
                    self.expr(count);
                    self.phases(phases);
                }
                PhaseKind::Group(phases) => self.phases(phases),
                PhaseKind::Error => {}
            }
        }
    }

    fn arcs(&mut self, arcs: &[Arc]) {
        for arc in arcs {
            arc.guard.iter().for_each(|guard| self.expr(guard));
            if let Action::Fire(firing) = &arc.action {
                self.firing(firing);
            }
        }
    }

    fn firing(&mut self, firing: &Firing) {
        self.reference(&firing.target, ReferenceKind::Code);
        firing.arguments.iter().flatten().for_each(|argument| self.expr(argument));
        firing.binds.iter().for_each(|bind| self.expr(&bind.place));
    }
}

#[salsa::tracked]
pub(crate) fn file_references(db: &dyn Db, file: File) -> std::sync::Arc<[ReferenceEdge]> {
    let items = file_items(db, file).iter().filter(|item| item.kind(db) != ItemKind::Extend);
    let all = items.flat_map(|&item| {
        let (prefix, name) = (item.prefix(db), item.bare_name(db));
        let each = |(_, reference)| ReferenceEdge {
            prefix: prefix.clone(),
            name: name.clone(),
            reference,
        };
        item_references(db, item).into_iter().map(each)
    });
    all.collect::<IndexSet<_>>().into_iter().collect()
}
