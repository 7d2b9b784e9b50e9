//! Coercions, which are the conversions that need no `as`, and what to say when there is none.

use runs_ir::Site;
use runs_value::{Repr, Type};

use super::InferenceContext;
use super::operand::Operand;
use crate::diagnostic::{Anchor, Code, FixKind, Problem};
use crate::shapes::{Difference, differences, fits, grow, is_integer, is_sized_integer, is_table};
use crate::tables::Coercion;

impl InferenceContext<'_> {
    /// Converts a value that is stored or passed as a `to`.
    pub(super) fn coerce(&mut self, value: Operand, to: &Type) -> Operand {
        self.coerce_for(value, to, None)
    }

    /// `origin` is what asks for the type, with a label for it.
    pub(super) fn coerce_for(
        &mut self,
        value: Operand,
        to: &Type,
        origin: Option<(Anchor, &str)>,
    ) -> Operand {
        if !converts(&value.ty, to) {
            let mut problem = self.mismatch(&value, to);
            if let Some((anchor, label)) = origin {
                problem = problem.related(anchor, label);
            }
            return self.fail(value.id, problem);
        }
        let target = to.without_optional();
        if value.ty == Type::INT && is_sized_integer(target) {
            let range = target.repr().and_then(Repr::bits).map(|bits| bits.range());
            if !value.integer.zip(range).is_some_and(|(n, range)| range.contains(&n)) {
                self.report(implicit_narrowing(value.site(), target).fix_kind(cast(target)));
            }
        }
        self.convert(value, to)
    }

    /// Converts to a written type, whose `T[]`s take the value's capacity if that is larger.
    pub(super) fn coerce_growing(&mut self, value: Operand, to: &Type) -> Operand {
        let to = grow(to, &value.ty);
        self.coerce(value, &to)
    }

    /// Records a conversion that is known to exist.
    pub(super) fn convert(&mut self, value: Operand, to: &Type) -> Operand {
        let value = if matches!(to, Type::Optional(_)) { self.widen(value) } else { value };
        self.record_field_matches(&value.ty, to);
        let target = to.without_optional();
        if value.ty == *to {
            value
        } else if value.ty == Type::Unknown || *to == Type::Unknown {
            self.error(value.id)
        } else if value.ty != *target && is_integer(&value.ty) && is_integer(target) {
            let integer = self.record_coercion(value, Coercion::Integer, target.clone());
            self.convert(integer, to)
        } else {
            self.record_coercion(value, Coercion::Structural, to.clone())
        }
    }

    /// Gives back a value whose type passes `test`, and reports any other as breaking `rule`.
    pub(super) fn require(
        &mut self,
        value: Operand,
        rule: &str,
        test: impl Fn(&Type) -> bool,
    ) -> Operand {
        match &value.ty {
            Type::Unknown => self.error(value.id),
            ty if test(ty) => value,
            // But for its broken field, it might have been a vector.
            Type::Record(record) if record.fields().iter().any(|it| it.ty == Type::Unknown) => {
                self.error(value.id)
            }
            Type::Optional(inner) if test(inner) => self.fail(value.id, self.unchecked(&value)),
            _ => self.fail(value.id, operand_problem(&value, rule)),
        }
    }

    /// As [`InferenceContext::require`], for the operands of one operator. Only the first misuse is
    /// reported.
    pub(super) fn require_all(
        &mut self,
        values: Vec<Operand>,
        rule: &str,
        test: impl Fn(&Type) -> bool,
    ) -> Vec<Operand> {
        let mut is_misused = false;
        let each = |value: Operand| {
            let is_wrong = !test(value.ty.without_optional()) && value.ty != Type::Unknown;
            if is_wrong && std::mem::replace(&mut is_misused, true) {
                return self.error(value.id);
            }
            self.require(value, rule, &test)
        };
        values.into_iter().map(each).collect()
    }

    pub(super) fn unchecked(&self, optional: &Operand) -> Problem {
        let place =
            optional.place().map(|it| it.display_in(&self.tables.variables, self.element_place()));
        let subject = place.as_ref().map_or("this".to_owned(), |place| format!("`{place}`"));
        let help = match place.filter(|place| !place.contains("[_]")) {
            Some(place) => {
                format!("test it first, as in `if {place} != none`, and do not write it in between, or write `{place} ?? fallback`")
            }
            None => "follow it with `?? fallback`, or bind it with `let` and test that name against `none`".to_owned(),
        };
        Problem::new(
            Code::UncheckedOptional,
            optional.site(),
            format!("{subject} may be `none` here"),
        )
        .label(format!("this is `{}`", optional.ty))
        .help(help)
    }

    fn mismatch(&self, value: &Operand, to: &Type) -> Problem {
        match &value.ty {
            Type::Optional(inner) if **inner != Type::Never && converts(inner, to) => {
                self.unchecked(value)
            }
            Type::Number(_) if to.without_optional().repr().is_some() => {
                mismatch_problem(value.site(), &value.ty, to).fix_kind(cast(to.without_optional()))
            }
            from => mismatch_problem(value.site(), from, to),
        }
    }
}

pub(super) fn operand_problem(value: &Operand, rule: &str) -> Problem {
    let message = format!("{rule}, but this is `{}`", value.ty);
    let problem = Problem::new(Code::TypeMismatch, value.site(), message);
    match &value.ty {
        Type::Parameter(it) if it.is_number => problem.note(
            "a generic number has only `+ - * /`, the order, `min`, `max`, `clamp` and `abs`",
        ),
        Type::Parameter(it) => problem
            .note(format!("a `{}` can only be copied, stored and tested for equality", it.name))
            .help(format!("for arithmetic and order, declare it as `[{}: number]`", it.name)),
        _ => problem,
    }
}

/// Two values that must have one type do not.
pub(super) fn unification_problem(
    (site, ty): (Site, &Type),
    other: &Operand,
    rule: &str,
) -> Problem {
    let mut message = format!("{rule}, but these are `{ty}` and `{}`", other.ty);
    let mut code = Code::TypeMismatch;
    if have_shapes(ty, &other.ty) {
        code = Code::ShapeMismatch;
        let [a, b] = [ty, &other.ty].map(Type::without_optional);
        let lacks = |from: &Type, to, is_wanted: fn(&Difference) -> bool| {
            let found = differences(from, to).into_iter().filter(is_wanted);
            found.map(|difference| format!("; in `{from}`, {difference}")).collect::<String>()
        };
        message += &(lacks(b, a, |_| true) + &lacks(a, b, |difference| difference.found.is_none()));
    }
    let problem = Problem::new(code, other.site(), message)
        .label(format!("`{}`", other.ty))
        .related(Anchor::Here(site), format!("`{ty}`"));
    match (ty.repr(), other.ty.repr()) {
        (Some(first), Some(second)) => {
            // An integer loses nothing by becoming the other kind of number.
            let is_related = first.is_integer() && !second.is_integer();
            let to = if is_related { &other.ty } else { ty }.clone();
            problem.help("convert one of them with `as`").fix_kind(FixKind::Cast { to, is_related })
        }
        _ => problem,
    }
}

/// Whether a `from` may be stored or passed as a `to`.
pub(super) fn converts(from: &Type, to: &Type) -> bool {
    let target = to.without_optional();
    let is_exact = *from == Type::INT || *target == Type::INT;
    (is_exact && is_integer(from) && is_integer(target)) || fits(from, to)
}

pub(super) fn implicit_narrowing(site: Site, to: &Type) -> Problem {
    Problem::new(
        Code::ImplicitNarrowing,
        site,
        format!("this `int` wraps if it does not fit in `{to}`"),
    )
    .help(format!("if that is as it should be, say so with `as {to}`"))
}

/// A `from` is where a `to` is needed.
pub(super) fn mismatch_problem(site: Site, from: &Type, to: &Type) -> Problem {
    if !have_shapes(from, to) {
        let problem = Problem::new(
            Code::TypeMismatch,
            site,
            format!("this is `{from}`, but `{to}` is needed"),
        );
        return match (from.repr(), to.without_optional().repr()) {
            (Some(_), Some(_)) => {
                problem.help(format!("convert it with `as {}`", to.without_optional()))
            }
            _ if *from == Type::String && matches!(to.without_optional(), Type::Asset(_)) => {
                problem.help("name the file in a `source:` line, under a constant of that type")
            }
            _ => problem,
        };
    }
    let differences = differences(from, to);
    let reasons: Vec<_> = differences.iter().map(Difference::to_string).collect();
    let message = format!("`{from}` does not fit `{to}`: {}", reasons.join("; "));
    let sides = [(to, "the shape that is needed"), (from, "the shape that it has")];
    let mut problem = Problem::new(Code::ShapeMismatch, site, message);
    match [from, to].map(|ty| is_table(ty.without_optional())) {
        [true, false] => problem = problem.help("its values as a list are `[x for x in table]`"),
        [false, true] => problem = problem.help("name each member, as in `{ a = 1, b = 2 }`"),
        _ => {}
    }
    if let Some(lacking) = differences.into_iter().map(|difference| difference.lacking).collect() {
        problem = problem.fix_kind(FixKind::AddFields(lacking));
    }
    sides.into_iter().fold(problem, |problem, (ty, label)| match ty.innermost().declaration() {
        Some(name) => problem.related(Anchor::Declaration(name.clone()), label),
        None => problem,
    })
}

fn cast(to: &Type) -> FixKind {
    FixKind::Cast { to: to.clone(), is_related: false }
}

fn have_shapes(a: &Type, b: &Type) -> bool {
    matches!(
        (a.without_optional(), b.without_optional()),
        (Type::Record(_), Type::Record(_)) | (Type::List(_), Type::List(_))
    )
}
