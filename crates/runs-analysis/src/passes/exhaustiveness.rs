//! Exhaustiveness and reachability of guards: gaps, overlaps and dead arcs in a set of arcs.
//!
//! Each guard becomes a formula over tests of a subject against a constant. Whatever else it says
//! is opaque, and a warning must hold whichever way that turns out. [`search`] looks for a witness.

mod search;

use indexmap::IndexMap;
use runs_ir::{CompareOp, Site};
use runs_value::{Bound, Repr, Type, Value};

use self::search::{Domain, Formula, Goal, Outcome, Sample, Search, Witness};
use crate::access_path::{AccessPath, Projection};
use crate::const_eval::fold_constant;
use crate::definition::BuiltInKind;
use crate::diagnostic::{Anchor, Code, FixKind, Problem};
use crate::hir;
use crate::shapes::is_integer;
use crate::stack::ensure_stack;
use crate::tables::{
    Coercion, DispatchInfo, ExprResolution, Inference, StatementResolution, Subject, Tables,
};

const MAX_ARCS_OFFERED: usize = 16;

/// The subject of a test.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Tested {
    Value(AccessPath),
    Presence(AccessPath),
    Length(AccessPath),
}

struct Subjects<'a> {
    tables: &'a Tables,
    known: IndexMap<Tested, (Type, Domain)>,
}

pub(super) fn check(phases: &[hir::Phase], inference: &Inference) -> Vec<Problem> {
    let (tables, has_errors) = (&inference.tables, inference.report.incomplete);
    let (enclosing, problems) = Default::default();
    let mut checker = GuardChecker { tables, has_errors, enclosing, dispatch: None, problems };
    checker.phases(phases);
    checker.problems
}

struct GuardChecker<'a> {
    tables: &'a Tables,
    has_errors: bool,
    /// The guards of the phases around the arcs.
    enclosing: Vec<&'a hir::Expr>,
    dispatch: Option<&'a DispatchInfo>,
    problems: Vec<Problem>,
}

impl<'a> GuardChecker<'a> {
    fn phases(&mut self, phases: &'a [hir::Phase]) {
        for phase in phases {
            let depth = self.enclosing.len();
            self.enclosing.extend(&phase.guard);
            match &phase.kind {
                hir::PhaseKind::Dispatch(dispatch) => {
                    if let Some(StatementResolution::Dispatch(info)) =
                        self.tables.statement(dispatch.site)
                    {
                        self.dispatch = Some(info);
                        self.arcs(dispatch.site, &dispatch.arcs);
                        self.dispatch = None;
                    }
                }
                hir::PhaseKind::Choice(site, arcs) => self.arcs(*site, arcs),
                hir::PhaseKind::Iterate { phases, .. } | hir::PhaseKind::Group(phases) => {
                    ensure_stack(|| self.phases(phases));
                }
                hir::PhaseKind::Fire(_) | hir::PhaseKind::Error => {}
            }
            self.enclosing.truncate(depth);
        }
    }

    fn arcs(&mut self, site: Site, written: &[hir::Arc]) {
        let mut subjects = Subjects { tables: self.tables, known: IndexMap::new() };
        let formula = |arc: &hir::Arc| match &arc.guard {
            Some(guard) => self.formula(guard, &mut subjects),
            None => Formula::Constant(true),
        };
        let arcs: Vec<_> = written.iter().map(formula).collect();
        let tests_strings = subjects.known.values().any(|(ty, _)| *ty == Type::String);
        let around: Vec<_> =
            self.enclosing.iter().map(|guard| self.formula(guard, &mut subjects)).collect();
        let mut search = Search::new(subjects.known.values().map(|(_, domain)| domain));
        let around = || around.iter().map(Goal::certainly);

        // The gap is sought first, so that a long set of arcs cannot use up the fuel for it.
        let none = Goal::All(arcs.iter().map(Goal::certainly_not).chain(around()).collect());
        let gap = (!tests_strings && !arcs.is_empty()).then(|| search.find(&none));
        if let Some(Outcome::Found(witness)) = gap {
            let message =
                format!("there is a case that no arc takes{}", self.describe(&witness, &subjects));
            let help = "add an arc for it, with `skip: true` if nothing should happen";
            let guards = self.guards_for_gaps(&mut search, arcs.clone(), &subjects);
            self.problems.push(
                Problem::new(Code::GuardGap, site, message)
                    .help(help)
                    .fix_kind(FixKind::AddArcs(guards)),
            );
        }

        let mut live: Vec<usize> = Vec::new();
        for (position, arc) in arcs.iter().enumerate() {
            let earlier = arcs[..position].iter().map(Goal::possibly_not);
            let fires = [Goal::possibly(arc)].into_iter().chain(earlier).collect();
            match search.find_with_nan(&Goal::All(fires)) {
                Outcome::Found(_) => {}
                Outcome::GaveUp => break,
                Outcome::Impossible => {
                    let never_true =
                        search.find_with_nan(&Goal::possibly(arc)) == Outcome::Impossible;
                    let reason = if never_true {
                        "its guard is never true"
                    } else {
                        "earlier arcs take every case that it would"
                    };
                    let message = format!("this arc can never fire: {reason}");
                    self.problems.push(Problem::new(
                        Code::UnreachableArc,
                        written[position].guard_site(),
                        message,
                    ));
                    continue;
                }
            }
            let is_catch_all = position + 1 == arcs.len() && *arc == Formula::Constant(true);
            let others =
                Goal::Any(live.iter().map(|&other| Goal::certainly(&arcs[other])).collect());
            let both =
                Goal::All([Goal::certainly(arc), others].into_iter().chain(around()).collect());
            if !is_catch_all
                && let Outcome::Found(witness) = search.find(&both)
                && let Some(&other) =
                    live.iter().find(|&&other| search.holds(&arcs[other], &witness))
            {
                let message =
                    format!("two arcs take the same case{}", self.describe(&witness, &subjects));
                let problem =
                    Problem::new(Code::GuardOverlap, written[position].guard_site(), message)
                        .label("this arc loses")
                        .related(
                            Anchor::Here(written[other].guard_site()),
                            "this arc comes first, and fires",
                        );
                self.problems.push(
                    problem.help("narrow one guard, or make this the last arc with `guard: true`"),
                );
            }
            live.push(position);
        }
    }

    /// A guard for each case that is left, while those can be counted, and then a catch-all.
    fn guards_for_gaps(
        &self,
        search: &mut Search,
        mut arcs: Vec<Formula>,
        subjects: &Subjects<'_>,
    ) -> Vec<String> {
        let mut guards = Vec::new();
        loop {
            let is_counted = |(subject, _): &(usize, Sample)| {
                matches!(
                    subjects.known[*subject].0,
                    Type::Bool | Type::Enum(_) | Type::TaggedUnion(_)
                )
            };
            match search.find(&Goal::All(arcs.iter().map(Goal::certainly_not).collect())) {
                Outcome::Found(case)
                    if guards.len() < MAX_ARCS_OFFERED
                        && !case.is_empty()
                        && case.iter().all(is_counted) =>
                {
                    guards.push(self.guard_for(&case, subjects));
                    let is = |(subject, constant)| Formula::Test {
                        subject,
                        op: CompareOp::Equal,
                        constant,
                    };
                    arcs.push(Formula::All(case.into_iter().map(is).collect()));
                }
                Outcome::Impossible => return guards,
                Outcome::Found(_) | Outcome::GaveUp => {
                    return [guards, vec!["true".to_owned()]].concat();
                }
            }
        }
    }

    fn formula(&self, guard: &hir::Expr, subjects: &mut Subjects<'_>) -> Formula {
        use hir::ExprKind as Hir;
        let mut each =
            |parts: &[hir::Expr]| parts.iter().map(|part| self.formula(part, subjects)).collect();
        let value_of = |expr| fold_constant(self.tables, self.has_errors, expr);
        let type_of = |expr: &hir::Expr| self.tables.expr_type(expr.id());
        let test = match (&guard.kind, self.tables.resolution(guard.id())) {
            (_, None) => None,
            _ if let Some(Value::Bool(constant)) = value_of(guard) => {
                Some(Formula::Constant(constant))
            }
            (Hir::And(parts), _) => Some(Formula::All(each(parts))),
            (Hir::Or(parts), _) => Some(Formula::Any(each(parts))),
            (Hir::Unary(hir::UnaryOp::Not, operand), _) => {
                Some(self.formula(operand, subjects).negated())
            }
            (Hir::Compare(op, ..), Some(ExprResolution::NoneTest { subject, .. })) => {
                let place = match subject.as_deref() {
                    Some(Subject::Place(place)) => self.unaliased(place),
                    _ => None,
                };
                let is_present = place.map_or(Formula::Opaque, |place| subjects.presence(place));
                Some(if *op == CompareOp::Equal { is_present.negated() } else { is_present })
            }
            (Hir::Is { is_negated, .. }, Some(ExprResolution::MemberTest { member, subject })) => {
                let place = match subject.as_deref() {
                    Some(Subject::Place(place)) => self.unaliased(place),
                    _ => None,
                };
                let is_member = place.map(|place| subjects.member(place, *member));
                is_member.map(|it| if *is_negated { it.negated() } else { it })
            }
            (Hir::Compare(op, left, right), _) => match (value_of(left), value_of(right)) {
                (None, Some(constant)) => {
                    self.comparison(left, *op, (&constant, type_of(right)), subjects)
                }
                (Some(constant), None) => {
                    self.comparison(right, flipped(*op), (&constant, type_of(left)), subjects)
                }
                _ => None,
            },
            _ => self.comparison(
                guard,
                CompareOp::Equal,
                (&Value::Bool(true), &Type::Bool),
                subjects,
            ),
        };
        test.unwrap_or(Formula::Opaque)
    }

    fn comparison(
        &self,
        subject: &hir::Expr,
        op: CompareOp,
        (constant, constant_type): (&Value, &Type),
        subjects: &mut Subjects<'_>,
    ) -> Option<Formula> {
        let sample = Sample::of(constant, constant_type.without_optional())?;
        let info = self.tables.expr(subject.id())?;
        // A sized integer that is made an `int` still has only its own values.
        let coercions = match &info.coercions[..] {
            [rest @ .., (Coercion::Integer, Type::INT)] => rest,
            all => all,
        };
        let ty = info.type_after(coercions);
        match (&subject.kind, &info.resolution, coercions) {
            (hir::ExprKind::Cast(operand, _), _, [])
                if *ty == Type::INT && is_integer(self.tables.expr_type(operand.id())) =>
            {
                return self.comparison(operand, op, (constant, constant_type), subjects);
            }
            (hir::ExprKind::Call(_, arguments), ExprResolution::BuiltIn(BuiltInKind::Len), []) => {
                let list = self.tables.expr(arguments[0].id())?;
                let bound = list.type_after(&list.coercions).as_list()?.bound;
                let known = (Type::INT, Domain::integers(0..=max_length(bound), 1));
                let length = Tested::Length(self.unaliased(list.place_after(&list.coercions)?)?);
                return Some(subjects.test(length, known, op, sample));
            }
            _ => {}
        }
        let mut place = self.unaliased(info.place_after(coercions)?)?;
        if let Type::Optional(inner) = ty {
            let present = subjects.presence(place.clone());
            place.steps.push(Projection::Present);
            let known = ((**inner).clone(), domain_of(inner)?);
            let equal = subjects.test(Tested::Value(place), known, CompareOp::Equal, sample);
            let equal = Formula::All(vec![present, equal]);
            return Some(if op == CompareOp::Equal { equal } else { equal.negated() });
        }
        let domain = match self.dispatch.filter(|dispatch| dispatch.slot == place.variable) {
            Some(dispatch) => Domain::integers(0..=(max_length(dispatch.bound?) - 1).max(0), 1),
            None => domain_of(ty)?,
        };
        Some(subjects.test(Tested::Value(place), (ty.clone(), domain), op, sample))
    }

    /// The place, if no other spelling can be an alias of it, as `xs[j]` can be of `xs[i]`.
    fn unaliased(&self, place: &AccessPath) -> Option<AccessPath> {
        let (text, indices) = (self.display(place), place.index_variables());
        let is_in_list = |it: &&DispatchInfo| {
            it.list.may_alias(place) && place.steps.len() > it.list.steps.len()
        };
        let is_unaliased = match self.dispatch.filter(is_in_list) {
            Some(dispatch) => {
                text.starts_with('.') && indices.len() == dispatch.list.index_variables().len() + 1
            }
            None => indices.iter().all(|&index| self.dispatch.is_some_and(|it| it.slot == index)),
        };
        (is_unaliased && !text.contains("[_]")).then(|| place.clone())
    }

    fn display(&self, place: &AccessPath) -> String {
        place.display_in(&self.tables.variables, self.dispatch.map(|dispatch| &dispatch.element))
    }

    /// Such as ": `.mode == idle and .fuel == 0`".
    fn describe(&self, witness: &Witness, subjects: &Subjects<'_>) -> String {
        if witness.is_empty() {
            String::new()
        } else {
            format!(": `{}`", self.guard_for(witness, subjects))
        }
    }

    fn guard_for(&self, witness: &Witness, subjects: &Subjects<'_>) -> String {
        let clause = |(subject, sample): &(usize, Sample)| {
            let (subject, (ty, _)) = subjects.known.get_index(*subject)?;
            let value = sample.value(ty);
            Some(match (subject, &value) {
                (Tested::Presence(place), Value::Bool(true)) => {
                    format!("{} != none", self.display(place))
                }
                (Tested::Presence(place), _) => format!("{} == none", self.display(place)),
                (Tested::Value(place), Value::Bool(true)) => self.display(place),
                (Tested::Value(place), Value::Bool(false)) => {
                    format!("not {}", self.display(place))
                }
                (Tested::Value(place), &Value::Member(member))
                    if let Type::TaggedUnion(union) = ty =>
                {
                    format!("{} is {}", self.display(place), union.members[member as usize])
                }
                (Tested::Value(place), _) => {
                    format!("{} == {}", self.display(place), value.display(ty))
                }
                (Tested::Length(place), _) => {
                    format!("len({}) == {}", self.display(place), value.display(ty))
                }
            })
        };
        witness.iter().filter_map(clause).collect::<Vec<_>>().join(" and ")
    }
}

impl Subjects<'_> {
    fn test(
        &mut self,
        subject: Tested,
        known: (Type, Domain),
        op: CompareOp,
        constant: Sample,
    ) -> Formula {
        let (Tested::Value(place) | Tested::Presence(place) | Tested::Length(place)) = &subject;
        let is_narrowing = |step: &Projection| {
            matches!(step, Projection::Present | Projection::MemberField { .. })
        };
        let inside = place.steps.iter().rposition(is_narrowing).map(|end| {
            let whole = AccessPath { variable: place.variable, steps: place.steps[..end].to_vec() };
            (whole, place.steps[end].clone())
        });
        let entry = self.known.entry(subject);
        let subject = entry.index();
        entry.or_insert(known).1.constants.push(constant.clone());
        let test = Formula::Test { subject, op, constant };
        let given = match inside {
            None => return test,
            Some((union, Projection::MemberField { member, .. })) => self.member(union, member),
            Some((optional, _)) => self.presence(optional),
        };
        Formula::Given(Box::new(given), Box::new(test))
    }

    /// Whether an enum holds the member at this position.
    fn member(&mut self, place: AccessPath, member: usize) -> Formula {
        let ty = self.tables.place_type(&place).clone();
        let Some(domain) = domain_of(&ty) else { return Formula::Opaque };
        self.test(
            Tested::Value(place),
            (ty, domain),
            CompareOp::Equal,
            Sample::Units(member as i128),
        )
    }

    fn presence(&mut self, optional: AccessPath) -> Formula {
        let known = (Type::Bool, Domain::integers(0..=1, 1));
        self.test(Tested::Presence(optional), known, CompareOp::Equal, Sample::Units(1))
    }
}

fn domain_of(ty: &Type) -> Option<Domain> {
    Some(match ty {
        Type::Bool => Domain::integers(0..=1, 1),
        Type::Enum(enumeration) | Type::TaggedUnion(enumeration) => {
            // Members that no guard names act alike, but each of the first few may need an arc.
            let members = enumeration.members.len() as i128;
            let mut domain = Domain::integers(0..=members - 1, 1);
            domain.constants.extend((0..members).take(2 * MAX_ARCS_OFFERED).map(Sample::Units));
            domain
        }
        Type::String => Domain::texts(),
        Type::Number(number) => match number.repr.bits() {
            Some(bits) => Domain::integers(bits.range(), 1 << bits.fraction_bits),
            None => Domain::reals(number.repr == Repr::Float32),
        },
        _ => return None,
    })
}

/// The capacity of a `T[]` is the caller's to choose.
fn max_length(bound: Bound) -> i128 {
    if matches!(bound, Bound::Open(_)) { u32::MAX } else { bound.capacity() }.into()
}

fn flipped(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Less => CompareOp::Greater,
        CompareOp::LessOrEqual => CompareOp::GreaterOrEqual,
        CompareOp::Greater => CompareOp::Less,
        CompareOp::GreaterOrEqual => CompareOp::LessOrEqual,
        CompareOp::Equal | CompareOp::NotEqual => op,
    }
}
