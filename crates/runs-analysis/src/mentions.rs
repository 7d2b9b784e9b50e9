//! Which declarations a declaration names, found before any type is known.
//!
//! This must miss nothing that checking will ask about, or a circle of queries could form.

use runs_ir::{Name, Site};
use rustc_hash::FxHashMap;

use crate::db::Db;
use crate::hir::*;
use crate::items::{Item, ItemKind, qualify};
use crate::outline::{ByName, Declared};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Mention {
    prefix: Option<Name>,
    name: Name,
    wanted: Wanted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Wanted {
    Type,
    Const,
    Code,
}

impl Mention {
    pub(crate) fn prefix(&self) -> Option<&Name> {
        self.prefix.as_ref()
    }

    /// The position of what it means among the names of a package that is known by the prefix `own`.
    pub(crate) fn target(&self, own: Option<&Name>, names: &ByName<Declared>) -> Option<usize> {
        let written = self.prefix.as_ref();
        let key = qualify(written.filter(|_| own.is_none()), &self.name);
        let (position, _, declared) = names.get_full(&key)?;
        let is_wanted = match self.wanted {
            Wanted::Type => declared[0].kind.is_type(),
            Wanted::Const => declared[0].kind == ItemKind::Const,
            Wanted::Code => declared[0].kind.is_code(),
        };
        (is_wanted && [None, own, declared[0].prefix.as_ref()].contains(&written))
            .then_some(position)
    }
}

/// Each name that may be a type, a constant or something callable, in written order.
pub(crate) fn mentions<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<(Site, Mention)> {
    let mut finder = Finder::default();
    let (header, body) = (item.header(db), item.body(db));
    if let Header::Const { ty: Some(ty), .. } = header {
        finder.ty(ty);
    }
    let fields = header.fields();
    fields.iter().for_each(|field| finder.ty(&field.ty));
    for initial in header.initials() {
        if let Initial::Value(value) = initial {
            finder.expr(value);
        }
    }
    fields.iter().for_each(|field| finder.bind(&field.name.name));
    body.preconditions.iter().for_each(|condition| finder.expr(condition));
    finder.block(&body.statements);
    finder.phases(&body.phases);
    finder.found
}

#[derive(Default)]
struct Finder {
    found: Vec<(Site, Mention)>,
    /// How many bindings of each name are certainly in scope, hiding a constant of that name.
    locals: FxHashMap<Name, usize>,
}

impl Finder {
    fn mention(&mut self, Path { site, prefix, name }: &Path, wanted: Wanted) {
        self.found.push((*site, Mention { prefix: prefix.clone(), name: name.clone(), wanted }));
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
            TypeKind::Named(path) => self.mention(path, Wanted::Type),
            TypeKind::Optional(inner) | TypeKind::List(inner, BoundExpr::Open) => self.ty(inner),
            TypeKind::List(element, BoundExpr::Exactly(n) | BoundExpr::AtMost(n)) => {
                self.ty(element);
                self.expr(n);
            }
            TypeKind::Error => {}
        }
    }

    fn expr(&mut self, expr: &Expr) {
        let is_local = |name| self.locals.get(name).is_some_and(|&count| count > 0);
        match &expr.kind {
            ExprKind::Path(_) if expr.bare_name().is_some_and(is_local) => {}
            ExprKind::Path(path) => self.mention(path, Wanted::Const),
            ExprKind::Call(path, _) => self.mention(path, Wanted::Code),
            ExprKind::Cast(_, ty) => self.ty(ty),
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
            StmtKind::Expr(expr) => self.expr(expr),
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    self.expr(&arm.condition);
                    self.block(&arm.body);
                }
                otherwise.iter().for_each(|arm| self.block(&arm.body));
            }
            StmtKind::For(repeat) => {
                self.expr(&repeat.source);
                repeat.carried.iter().for_each(|(_, value)| self.expr(value));
                let carried = repeat.carried.iter().map(|(name, _)| &name.name);
                let inside = carried.clone().chain(repeat.variable.iter().map(|name| &name.name));
                inside.clone().for_each(|name| self.bind(name));
                self.block(&repeat.body);
                self.unbind(inside);
                return carried.collect();
            }
            StmtKind::Error { pieces, .. } => pieces.iter().for_each(|piece| self.expr(piece)),
            StmtKind::Break => {}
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
        self.mention(&firing.target, Wanted::Code);
        firing.arguments.iter().flatten().for_each(|argument| self.expr(argument));
        firing.binds.iter().for_each(|bind| self.expr(&bind.place));
    }
}
