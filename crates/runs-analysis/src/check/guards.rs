//! Gaps, overlaps and dead arcs in a set of guards.
//!
//! Each guard becomes a formula over tests of a subject against a constant. Whatever else it says
//! is opaque, and a warning must hold whichever way that turns out.

mod search;

use indexmap::IndexMap;
use runs_ir::{Bound, CompareOp, Expr, ExprKind, Repr, Site, Type, UnaryOp, Value};

use self::search::{Domain, Example, Formula, Goal, Outcome, Sample, Search};
use super::Checker;
use super::access::{Access, Hop};
use crate::diagnostic::{Anchor, Code, Problem, Remedy};
use crate::shapes::is_sized_integer;

const MOST_ARCS_OFFERED: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Subject {
    Value(Access),
    Presence(Access),
    Length(Access),
}

#[derive(Default)]
struct Subjects(IndexMap<Subject, (Type, Domain)>);

impl Checker<'_> {
    pub(super) fn analyse_guards(&mut self, site: Site, guards: &[&Expr]) {
        let mut subjects = Subjects::default();
        let arcs: Vec<_> = guards.iter().map(|guard| self.formula(guard, &mut subjects)).collect();
        let tests_strings = subjects.0.values().any(|(ty, _)| *ty == Type::String);
        let around: Vec<_> =
            self.wiring.guards.iter().map(|guard| self.formula(guard, &mut subjects)).collect();
        let mut search = Search::new(subjects.0.values().map(|(_, domain)| domain));
        let around = || around.iter().map(Goal::certainly);

        // The gap is sought first, so that a long set of arcs cannot use up the effort for it.
        let none = Goal::All(arcs.iter().map(Goal::certainly_not).chain(around()).collect());
        let gap = (!tests_strings && !arcs.is_empty()).then(|| search.find(&none));
        if let Some(Outcome::Found(example)) = gap {
            let message =
                format!("there is a case that no arc takes{}", self.describe(&example, &subjects));
            let help = "add an arc for it, with `skip: true` if nothing should happen";
            let guards = self.guards_for_gaps(&mut search, arcs.clone(), &subjects);
            self.report(
                Problem::new(Code::GuardGap, site, message)
                    .help(help)
                    .remedy(Remedy::AddArcs(guards)),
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
                    self.report(Problem::new(Code::UnreachableArc, guards[position].site, message));
                    continue;
                }
            }
            let is_catch_all = position + 1 == arcs.len() && *arc == Formula::Constant(true);
            let others =
                Goal::Any(live.iter().map(|&other| Goal::certainly(&arcs[other])).collect());
            let both =
                Goal::All([Goal::certainly(arc), others].into_iter().chain(around()).collect());
            if !is_catch_all
                && let Outcome::Found(example) = search.find(&both)
                && let Some(&other) =
                    live.iter().find(|&&other| search.holds(&arcs[other], &example))
            {
                let message =
                    format!("two arcs take the same case{}", self.describe(&example, &subjects));
                let problem = Problem::new(Code::GuardOverlap, guards[position].site, message)
                    .label("this arc loses")
                    .related(Anchor::Here(guards[other].site), "this arc comes first, and fires");
                self.report(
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
        subjects: &Subjects,
    ) -> Vec<String> {
        let mut guards = Vec::new();
        loop {
            let is_counted = |(subject, _): &(usize, Sample)| {
                matches!(subjects.0[*subject].0, Type::Bool | Type::Enum(_))
            };
            match search.find(&Goal::All(arcs.iter().map(Goal::certainly_not).collect())) {
                Outcome::Found(case)
                    if guards.len() < MOST_ARCS_OFFERED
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

    fn formula(&self, guard: &Expr, subjects: &mut Subjects) -> Formula {
        let mut each =
            |parts: &[Expr]| parts.iter().map(|part| self.formula(part, subjects)).collect();
        let test = match &guard.kind {
            _ if let Some(Value::Bool(constant)) = self.value_of(guard) => {
                return Formula::Constant(constant);
            }
            ExprKind::And(parts) => return Formula::All(each(parts)),
            ExprKind::Or(parts) => return Formula::Any(each(parts)),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                return self.formula(operand, subjects).negated();
            }
            ExprKind::IsPresent(optional) => {
                self.plain_place(optional).map(|place| subjects.presence(place))
            }
            ExprKind::Compare(op, left, right) => match (self.value_of(left), self.value_of(right))
            {
                (None, Some(constant)) => {
                    self.comparison(left, *op, (&constant, &right.ty), subjects)
                }
                (Some(constant), None) => {
                    self.comparison(right, flipped(*op), (&constant, &left.ty), subjects)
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
        subject: &Expr,
        op: CompareOp,
        (constant, constant_type): (&Value, &Type),
        subjects: &mut Subjects,
    ) -> Option<Formula> {
        let sample = Sample::of(constant, constant_type.without_optional())?;
        match (&subject.kind, &subject.ty) {
            (ExprKind::Cast(sized), &Type::INT) if is_sized_integer(&sized.ty) => {
                self.comparison(sized, op, (constant, constant_type), subjects)
            }
            (ExprKind::Length(list), _) => {
                let domain = Domain::integers(0..=most_elements(list.ty.as_list()?.bound), 1);
                Some(subjects.test(
                    Subject::Length(self.plain_place(list)?),
                    (Type::INT, domain),
                    op,
                    sample,
                ))
            }
            (_, Type::Optional(inner)) => {
                let mut place = self.plain_place(subject)?;
                let present = subjects.presence(place.clone());
                place.steps.push(Hop::Present);
                let known = ((**inner).clone(), domain_of(inner)?);
                let equal = Formula::All(vec![
                    present,
                    subjects.test(Subject::Value(place), known, CompareOp::Equal, sample),
                ]);
                Some(if op == CompareOp::Equal { equal } else { equal.negated() })
            }
            (_, ty) => {
                let place = self.plain_place(subject)?;
                let domain =
                    match self.wiring.dispatching.as_ref().filter(|d| d.slot == place.local) {
                        Some(dispatching) => {
                            Domain::integers(0..=(most_elements(dispatching.bound?) - 1).max(0), 1)
                        }
                        None => domain_of(ty)?,
                    };
                Some(subjects.test(Subject::Value(place), (ty.clone(), domain), op, sample))
            }
        }
    }

    /// A place that is known by its spelling alone. `xs[i]` and `xs[j]` may be one, so they are not.
    fn plain_place(&self, expr: &Expr) -> Option<Access> {
        let place = Access::read_by(expr)?;
        let is_element = self.spell(&place).starts_with('.');
        let moving_indices = place.index_locals().len();
        let dispatching = self.wiring.dispatching.as_ref();
        let is_plain = match dispatching
            .filter(|d| d.list.may_overlap(&place) && place.steps.len() > d.list.steps.len())
        {
            Some(dispatching) => {
                is_element && moving_indices == dispatching.list.index_locals().len() + 1
            }
            None => place
                .index_locals()
                .iter()
                .all(|&index| dispatching.is_some_and(|d| d.slot == index)),
        };
        (is_plain && !self.spell(&place).contains("[_]")).then_some(place)
    }

    /// Such as ": `.mode == idle and .fuel == 0`".
    fn describe(&self, example: &Example, subjects: &Subjects) -> String {
        if example.is_empty() {
            String::new()
        } else {
            format!(": `{}`", self.guard_for(example, subjects))
        }
    }

    fn guard_for(&self, example: &Example, subjects: &Subjects) -> String {
        let clause = |(subject, sample): &(usize, Sample)| {
            let (subject, (ty, _)) = subjects.0.get_index(*subject)?;
            let value = sample.value(ty);
            Some(match (subject, &value) {
                (Subject::Presence(place), Value::Bool(true)) => {
                    format!("{} != none", self.spell(place))
                }
                (Subject::Presence(place), _) => format!("{} == none", self.spell(place)),
                (Subject::Value(place), Value::Bool(true)) => self.spell(place),
                (Subject::Value(place), Value::Bool(false)) => format!("not {}", self.spell(place)),
                (Subject::Value(place), _) => {
                    format!("{} == {}", self.spell(place), value.display(ty))
                }
                (Subject::Length(place), _) => {
                    format!("len({}) == {}", self.spell(place), value.display(ty))
                }
            })
        };
        example.iter().filter_map(clause).collect::<Vec<_>>().join(" and ")
    }
}

impl Subjects {
    fn test(
        &mut self,
        subject: Subject,
        known: (Type, Domain),
        op: CompareOp,
        constant: Sample,
    ) -> Formula {
        let (Subject::Value(place) | Subject::Presence(place) | Subject::Length(place)) = &subject;
        let inside = place.steps.iter().rposition(|hop| *hop == Hop::Present);
        let inside =
            inside.map(|end| Access { local: place.local, steps: place.steps[..end].to_vec() });
        let entry = self.0.entry(subject);
        let subject = entry.index();
        entry.or_insert(known).1.constants.push(constant.clone());
        let test = Formula::Test { subject, op, constant };
        let Some(optional) = inside else { return test };
        Formula::Given(Box::new(self.presence(optional)), Box::new(test))
    }

    fn presence(&mut self, optional: Access) -> Formula {
        let known = (Type::Bool, Domain::integers(0..=1, 1));
        self.test(Subject::Presence(optional), known, CompareOp::Equal, Sample::Units(1))
    }
}

fn domain_of(ty: &Type) -> Option<Domain> {
    Some(match ty {
        Type::Bool => Domain::integers(0..=1, 1),
        Type::Enum(enumeration) => {
            // Members that no guard names act alike, but each of the first few may need an arc.
            let members = enumeration.members.len() as i128;
            let mut domain = Domain::integers(0..=members - 1, 1);
            domain.constants.extend((0..members).take(2 * MOST_ARCS_OFFERED).map(Sample::Units));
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
fn most_elements(bound: Bound) -> i128 {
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
