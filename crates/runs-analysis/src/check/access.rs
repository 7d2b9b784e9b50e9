//! Places with their sites taken out, so that two mentions of one place can be compared.

use runs_ir::{BinaryOp, Expr, ExprKind, Local, LocalId, Place, Projection, Site, Type, Value};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Access {
    pub(super) local: LocalId,
    pub(super) steps: Vec<Hop>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Hop {
    Field(usize),
    Index(Term),
    Present,
}

/// An index. Equal terms have equal values, so long as no local in them is written.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Integer(i128),
    Read(Access),
    Cast(Type, Box<Term>),
    Arithmetic(Box<Term>, Vec<(BinaryOp, Term)>),
    /// Anything else, with the locals that it reads. It equals no other mention.
    Opaque(Site, Vec<LocalId>),
}

impl Access {
    pub(super) fn of(place: &Place) -> Access {
        Access { local: place.local, steps: place.path.iter().map(Hop::of).collect() }
    }

    /// The place that an expression reads, if that is all it does.
    pub(super) fn read_by(expr: &Expr) -> Option<Access> {
        match &expr.kind {
            ExprKind::Local(local) => Some((*local).into()),
            ExprKind::Project(whole, projection) => {
                let mut access = Access::read_by(whole)?;
                access.steps.push(Hop::of(projection));
                Some(access)
            }
            _ => None,
        }
    }

    /// Whether one of the two certainly contains the other.
    pub(super) fn overlaps(&self, other: &Access) -> bool {
        self.local == other.local && self.steps.iter().zip(&other.steps).all(|(a, b)| a == b)
    }

    /// Whether one of the two contains the other, for some values of their indices.
    pub(super) fn may_overlap(&self, other: &Access) -> bool {
        let may_meet = |(a, b): (&Hop, &Hop)| match (a, b) {
            (Hop::Index(Term::Integer(a)), Hop::Index(Term::Integer(b))) => a == b,
            (Hop::Index(_), Hop::Index(_)) => true,
            _ => a == b,
        };
        self.local == other.local && self.steps.iter().zip(&other.steps).all(may_meet)
    }

    /// The locals that its indices read.
    pub(super) fn index_locals(&self) -> Vec<LocalId> {
        index_locals(&self.steps)
    }

    /// The place as source would spell it. An index that is not simple shows as `_`.
    pub(super) fn spell(&self, locals: &[Local]) -> String {
        let root = &locals[self.local.0 as usize];
        let (mut text, mut ty) = (root.name.to_string(), &root.ty);
        for hop in &self.steps {
            match (hop, ty) {
                (Hop::Field(position), Type::Record(record)) => {
                    text = format!("{text}.{}", record.fields()[*position].name);
                    ty = &record.fields()[*position].ty;
                }
                (Hop::Index(index), Type::List(list)) => {
                    text = match index {
                        Term::Integer(index) => format!("{text}[{index}]"),
                        Term::Read(index) => format!("{text}[{}]", index.spell(locals)),
                        _ => format!("{text}[_]"),
                    };
                    ty = &list.element;
                }
                _ => ty = ty.without_optional(),
            }
        }
        text
    }
}

impl From<LocalId> for Access {
    fn from(local: LocalId) -> Access {
        Access { local, steps: Vec::new() }
    }
}

impl Hop {
    pub(super) fn of(projection: &Projection) -> Hop {
        match projection {
            Projection::Field(position) => Hop::Field(*position),
            Projection::Index { index, .. } => Hop::Index(Term::of(index)),
            Projection::Present => Hop::Present,
        }
    }
}

impl Term {
    fn of(expr: &Expr) -> Term {
        if let Some(access) = Access::read_by(expr) {
            return Term::Read(access);
        }
        match (&expr.kind, expr.ty.repr().and_then(|repr| repr.bits())) {
            (ExprKind::Constant(Value::Int(raw)), Some(bits)) => Term::Integer(bits.units(*raw)),
            (ExprKind::Cast(operand), _) => {
                Term::Cast(expr.ty.clone(), Box::new(Term::of(operand)))
            }
            (ExprKind::Arithmetic(first, rest), _) => {
                let rest = rest.iter().map(|step| (step.op, Term::of(&step.operand)));
                Term::Arithmetic(Box::new(Term::of(first)), rest.collect())
            }
            _ => Term::Opaque(expr.site, locals_read_by(expr)),
        }
    }

    fn locals(&self) -> Vec<LocalId> {
        match self {
            Term::Integer(_) => Vec::new(),
            Term::Read(access) => access.index_locals().into_iter().chain([access.local]).collect(),
            Term::Cast(_, operand) => operand.locals(),
            Term::Arithmetic(first, rest) => {
                rest.iter().flat_map(|(_, term)| term.locals()).chain(first.locals()).collect()
            }
            Term::Opaque(_, locals) => locals.clone(),
        }
    }
}

pub(super) fn index_locals(steps: &[Hop]) -> Vec<LocalId> {
    let terms = steps.iter().filter_map(|hop| match hop {
        Hop::Index(term) => Some(term),
        Hop::Field(_) | Hop::Present => None,
    });
    terms.flat_map(Term::locals).collect()
}

pub(super) fn locals_read_by(expr: &Expr) -> Vec<LocalId> {
    let mut locals = Vec::new();
    expr.walk(&mut |part| {
        if let ExprKind::Local(local) = part.kind {
            locals.push(local);
        }
    });
    locals
}
