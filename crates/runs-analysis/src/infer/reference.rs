//! `&place`: calls in expressions that write an output back, and what their writes may not overlap.

use runs_ir::Site;
use runs_value::Type;

use super::InferenceContext;
use super::assignment::WriteSyntax;
use super::call::Callee;
use super::expr::Expectation;
use super::operand::Operand;
use super::write_back::{Destination, Target};
use crate::access_path::AccessPath;
use crate::diagnostic::{Anchor, Code, FixKind, Problem};
use crate::hir::{self, ExprId};
use crate::tables::{ExprResolution, PlaceOrigin, StatementResolution};

/// How far back a mistake's call is sought, so that many mistakes do not take quadratic time.
const MAX_CALLS_SEARCHED: usize = 64;

impl<'db> InferenceContext<'db> {
    /// A `&place` that is not an argument of a Processor in a body's statements.
    pub(super) fn stray_reference(
        &mut self,
        place: &hir::Expr,
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        self.infer_for_errors([place]);
        if self.has_references && expect.hint() == Some(&Type::Unknown) {
            return self.error(id);
        }
        let (message, help) = match self.has_references {
            true => ("`&` goes only before an argument of a Processor", "leave it out"),
            false => (
                "`&` writes to a place, which only the statements of a body can do",
                "leave it out; a phase writes its outputs back without it",
            ),
        };
        self.fail(id, Problem::new(Code::Syntax, id.site, message).help(help))
    }

    /// A value that does not fit is most likely missing a `&`, if it is the record of a call's
    /// outputs and one of those could have been written back.
    pub(super) fn with_reference_help(&self, mut problem: Problem) -> Problem {
        let type_at = |site| Some(&self.tables.expr(ExprId::written(site))?.ty);
        let is_mismatch = matches!(problem.code, Code::TypeMismatch | Code::ShapeMismatch);
        let Some(ty) = type_at(problem.site).filter(|_| is_mismatch) else { return problem };
        let mut calls =
            self.tables.unapplied_updates.range(..=problem.site).rev().take(MAX_CALLS_SEARCHED);
        let found = calls.find(|&(&call, _)| type_at(call) == Some(ty));
        let Some(((&call, updates), result)) = found.zip(ty.as_record()) else { return problem };
        let (argument, (output, remaining)) = (updates[0].argument, updates[0].split(result));
        problem.related.insert(0, (Anchor::Here(argument), "passed without `&`".into()));
        problem.fix_kind = (call == problem.site).then_some(FixKind::AddReference { remaining });
        problem.help(format!(
            "the call gives all its outputs: write `&` before the argument for `{output}`, to have that one written back"
        ))
    }

    /// A call in an expression with `&` before some arguments. `first_write` is where the writes of
    /// its arguments start in [`InferenceContext::reference_writes`].
    pub(super) fn updating_call(
        &mut self,
        callee: &Callee<'db>,
        (written, arguments): (&[hir::Expr], Vec<Operand>),
        id: ExprId,
        first_write: usize,
    ) -> Operand {
        let (site, mut is_whole) = (id.site, self.check_references(callee, written, &arguments));
        let mut destinations = Vec::new();
        for (output, field) in callee.signature.outputs.iter().enumerate() {
            let destination = match callee.signature.input(&field.name) {
                Some((input, _)) if written[input].referent().is_some() => {
                    self.argument_destination(output, input, &written[input], &arguments[input])
                }
                _ => Some(Destination { output, site, target: Target::Temporary }),
            };
            is_whole &= destination.is_some();
            destinations.extend(destination);
        }
        self.check_nested_writes(callee, &destinations, first_write);
        let is_place: Vec<_> = arguments.iter().map(|it| it.place().is_some()).collect();
        let wiring = self.wire_call(site, callee, arguments, destinations);

        let (remaining, written_back): (Vec<_>, Vec<_>) =
            wiring.writes.iter().partition(|write| write.origin == PlaceOrigin::NewVariable);
        self.reference_writes.extend(written_back.iter().map(|it| (it.place.clone(), it.site)));
        let outputs = remaining.iter().map(|it| (it.output, it.value.ty.clone())).collect();
        let variables: Box<[_]> = remaining.iter().map(|it| it.place.variable).collect();
        self.record_statement(site, StatementResolution::Call(wiring));
        if !is_whole {
            return self.error(id);
        }
        if variables.is_empty() {
            let message = format!(
                "`{}` gives no value here, since every output is written back",
                callee.name
            );
            let problem = Problem::new(Code::TypeMismatch, site, message);
            return self.fail(id, problem.help("call it on a line of its own"));
        }
        self.tables.has_compound_exprs = true;
        let ty = self.call_result(callee, outputs, (written, &is_place), site);
        self.record_aggregate(id, ty, ExprResolution::UpdatingCall(variables))
    }

    /// Whether each `&` is before a place, and for an input that is also an output. If not, that is
    /// reported.
    pub(super) fn check_references(
        &mut self,
        callee: &Callee<'db>,
        written: &[hir::Expr],
        arguments: &[Operand],
    ) -> bool {
        let mut are_valid = true;
        for ((written, value), input) in written.iter().zip(arguments).zip(&callee.signature.inputs)
        {
            let Some(place) = written.referent() else { continue };
            if callee.signature.output(&input.name).is_none() {
                let message = format!(
                    "`{}` does not give `{}` back, so `&` has nothing to write",
                    callee.name, input.name
                );
                let problem = Problem::new(Code::AssignToInput, written.site, message)
                    .related(Anchor::Part(callee.name.clone(), input.name.clone()), "only an input")
                    .help("leave the `&` out, or make that input `inout`");
                self.report(problem);
            } else if value.place().is_some() && place.root_name().is_some() {
                continue;
            } else if value.ty != Type::Unknown {
                let problem =
                    Problem::new(Code::AssignToInput, place.site, "this cannot be written to");
                self.report(
                    problem.help("`&` goes before a variable, or a field or an element of one"),
                );
            }
            are_valid = false;
        }
        are_valid
    }

    /// Where an output goes back to, if the argument for its input is a place that may be assigned.
    pub(super) fn argument_destination(
        &mut self,
        output: usize,
        input: usize,
        written: &hir::Expr,
        value: &Operand,
    ) -> Option<Destination> {
        let written = written.without_reference();
        let (place, name) = value.place().zip(written.root_name())?;
        self.check_write_syntax(&name, WriteSyntax::Plain);
        self.assignable(&name)?;
        self.record_write(written);
        let origin = PlaceOrigin::Argument(input);
        let target = Target::Place { place: place.clone(), name: Some(name), origin };
        Some(Destination { output, site: written.site, target })
    }

    /// Reports a `&place` in a call's arguments that may overlap a place that the call writes back.
    pub(super) fn check_nested_writes(
        &mut self,
        callee: &Callee<'db>,
        destinations: &[Destination],
        first_write: usize,
    ) {
        for Destination { site, target, .. } in destinations {
            if let Target::Place { place, .. } = target {
                self.check_overlap(first_write, place, *site, || format!("`{}`", callee.name));
            }
        }
    }

    /// Reports a `&place` since `first_write` that may overlap a place that `writer` writes later.
    pub(super) fn check_overlap(
        &mut self,
        first_write: usize,
        place: &AccessPath,
        site: Site,
        writer: impl FnOnce() -> String,
    ) {
        let mut earlier = self.reference_writes[first_write..].iter();
        let Some((other, other_site)) = earlier.find(|(it, _)| it.may_alias(place)) else { return };
        let message = format!(
            "`{}` is written here, and {} may write over it",
            other.display(&self.tables.variables),
            writer()
        );
        let problem = Problem::new(Code::ConflictingWrites, *other_site, message)
            .related(Anchor::Here(site), "written afterwards")
            .note("one of the two writes could be lost")
            .help("make this call first, on a line of its own, and bind its value with `let`");
        self.report(problem);
    }
}
