//! Calls whose outputs are written to places (copy-in, copy-out): call statements, firings
//! and calls with `&`.

use runs_ir::{Role, Site};
use runs_value::{Bound, Field, Type};
use rustc_hash::FxHashMap;

use super::InferenceContext;
use super::call::Callee;
use super::coercion::{converts, implicit_narrowing, mismatch_problem};
use super::expr::Expectation;
use super::instantiation::Instantiation;
use super::operand::Operand;
use crate::access_path::{AccessPath, Projection, Variable, VariableId};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ExprId};
use crate::shapes::{MergePlanner, fits, is_sized_integer, map_open_bounds};
use crate::symbol::Symbol;
use crate::tables::{OutputWrite, PlaceOrigin, StatementResolution, Wiring, WriteConversion};

/// Where one output goes.
pub(super) struct Destination {
    pub(super) output: usize,
    pub(super) site: Site,
    pub(super) target: Target,
}

pub(super) enum Target {
    /// `name` is that of the variable that the place is in. It is `None` for a dispatch's `.`.
    Place { place: AccessPath, name: Option<hir::Ident>, origin: PlaceOrigin },
    /// A name that does not exist yet. The symbol is `None` if the source declares it there.
    New(hir::Ident, Option<Symbol>),
    /// A variable with no name, from which the call's value is read.
    Temporary,
}

impl<'db> InferenceContext<'db> {
    /// `call` is the statement's expression.
    pub(super) fn call_statement(
        &mut self,
        site: Site,
        call: ExprId,
        target: &hir::Path,
        written: &[hir::Expr],
    ) {
        let goes_nowhere =
            Problem::new(Code::Unused, site, "nothing is written back from this call")
                .help("an output goes back to the place that is passed for the input of its name");
        if let Some(built_in) = self.built_in(target) {
            self.call_built_in(built_in, written, call, Expectation::None);
            self.record_statement(site, StatementResolution::AsWritten);
            return self.report(goes_nowhere);
        }
        let Some(mut callee) = self.callee(target) else {
            return self.describe_missing_callee(target, written, first_place);
        };
        let first_write = self.reference_writes.len();
        let Some(arguments) = self.arguments(&mut callee, written, site) else { return };
        self.check_references(&callee, written, &arguments);
        let mut destinations = Vec::new();
        for (output, field) in callee.signature.outputs.iter().enumerate() {
            let Some((input, _)) = callee.signature.input(&field.name) else { continue };
            destinations.extend(self.argument_destination(
                output,
                input,
                &written[input],
                &arguments[input],
            ));
        }
        self.check_nested_writes(&callee, &destinations, first_write);
        if destinations.is_empty()
            && !callee.signature.outputs.is_empty()
            && !self.report.incomplete
        {
            self.report(goes_nowhere);
        }
        let wiring = self.wire_call(site, &callee, arguments, destinations);
        self.record_statement(site, StatementResolution::Call(wiring));
    }

    /// Checks a call against its destinations, and tracks its writes.
    pub(super) fn wire_call(
        &mut self,
        site: Site,
        callee: &Callee<'db>,
        arguments: Vec<Operand>,
        mut destinations: Vec<Destination>,
    ) -> Box<Wiring> {
        let outputs = &callee.signature.outputs;
        let mut place_types = vec![None; outputs.len()];
        for Destination { output, target, .. } in &mut destinations {
            let Target::Place { place, .. } = target else { continue };
            let declared = map_open_bounds(&outputs[*output].ty, &mut |_| Bound::Open(0));
            let declared = callee.substitute(declared);
            if matches!(declared, Type::Optional(_)) {
                place.steps.pop_if(|last| *last == Projection::Present);
            }
            let ty = self.grow_to_hold(place, &declared);
            place_types[*output].get_or_insert(ty);
        }
        self.check_conflicts(callee, &destinations);
        let passed: Vec<_> = arguments.iter().map(|it| it.place().cloned()).collect();
        let Instantiation { callee: instance, arguments, output_types } =
            self.instantiate(callee, arguments, &place_types, site);

        let reads = arguments.iter().flat_map(|it| self.variables_read_by(it)).copied();
        let dependencies = self.variables.loop_dependencies(reads);
        let (mut writes, mut written) = (Vec::with_capacity(destinations.len()), Vec::new());
        for Destination { output, site, target } in destinations {
            let value =
                Variable { name: outputs[output].name.clone(), ty: output_types[output].clone() };
            let (place, name, origin) = match target {
                Target::Place { place, name, origin } => (place, name, origin),
                Target::New(name, symbol) => {
                    let variable = self.declare_output_variable(&name, symbol, &value.ty);
                    (variable.into(), None, PlaceOrigin::NewVariable)
                }
                Target::Temporary => {
                    (self.add_variable("", value.ty.clone()).into(), None, PlaceOrigin::NewVariable)
                }
            };
            let input = callee.signature.input(&value.name).map(|(input, _)| input);
            let passed_as = input.filter(|&input| passed[input].as_ref() == Some(&place));
            let ty = self.tables.place_type(&place).clone();
            let conversion = match passed_as {
                // A place that did not fit the input has been reported already.
                Some(input) if arguments[input].ty == Type::Unknown => WriteConversion::Error,
                _ => self.write_conversion(callee, &value, (site, &ty)),
            };
            self.track_write(&place, &ty, site);
            self.variables.add_dependencies(place.variable, &dependencies);
            written.extend(name.map(|name| (name, place.variable)));
            let was_passed = passed_as.is_some();
            writes.push(OutputWrite { output, value, site, place, origin, conversion, was_passed });
        }
        for (name, variable) in written {
            self.copy_to_output(&name, variable);
        }
        let arguments = arguments.iter().map(|argument| argument.id).collect();
        let element = self.element_place().cloned();
        Box::new(Wiring { callee: instance, arguments, writes, element })
    }

    fn declare_output_variable(
        &mut self,
        name: &hir::Ident,
        symbol: Option<Symbol>,
        ty: &Type,
    ) -> VariableId {
        let variable = self.add_growing_variable(&name.name, name.site, ty);
        let binding = match symbol {
            Some(symbol) => {
                let message = format!("nothing reads this phase's output `{}`", name.name);
                let problem = Problem::new(Code::Unused, name.site, message).help(format!(
                    "pass it on, list it under `produces:`, or drop it with `binds:` and `_{0}: .{0}`",
                    name.name
                ));
                self.variables[variable].if_unused =
                    Some(problem).filter(|_| !name.name.starts_with('_'));
                self.new_binding(variable, Role::Local, symbol)
            }
            None => self.declare(name, variable, Role::Local),
        };
        self.bind(&name.name, binding);
        variable
    }

    fn write_conversion(
        &mut self,
        callee: &Callee<'db>,
        Variable { name, ty: value }: &Variable,
        (site, place): (Site, &Type),
    ) -> WriteConversion {
        if converts(value, place) && !fits(value, place) {
            if is_sized_integer(place.without_optional()) {
                self.report(implicit_narrowing(site, place.without_optional()));
            }
            return WriteConversion::Integer;
        }
        self.record_field_matches(value, place);
        if MergePlanner::default().plan(value, place).is_some() {
            return WriteConversion::Merge;
        }
        let problem = match value {
            Type::Optional(inner) if converts(inner, place) => {
                let message =
                    format!("the output `{name}` may be `none`, but it goes to a `{place}`");
                Problem::new(Code::UncheckedOptional, site, message)
            }
            _ => {
                mismatch_problem(site, value, place).label(format!("the output `{name}` goes here"))
            }
        };
        self.report(problem.related(Anchor::Part(callee.name.clone(), name.clone()), "the output"));
        WriteConversion::Error
    }

    fn check_conflicts(&mut self, callee: &Callee<'db>, destinations: &[Destination]) {
        let mut by_root = FxHashMap::<_, Vec<(&Destination, Option<&AccessPath>)>>::default();
        for later in destinations {
            let (root, place) = match &later.target {
                Target::Place { place, .. } => (Ok(place.variable), Some(place)),
                Target::New(new, _) => (Err(&new.name), None),
                Target::Temporary => continue,
            };
            let others = by_root.entry(root).or_default();
            let aliases =
                |other: Option<&AccessPath>| other.zip(place).is_none_or(|(a, b)| a.must_alias(b));
            let earlier = others.iter().find(|(_, other)| aliases(*other)).map(|&(it, _)| it);
            others.push((later, place));
            let Some(earlier) = earlier else { continue };
            let [a, b] = [earlier, later].map(|to| &callee.signature.outputs[to.output].name);
            let message =
                format!("the outputs `{a}` and `{b}` of `{}` go to the same place", callee.name);
            let problem = Problem::new(Code::ConflictingWrites, later.site, message)
                .label(format!("`{b}` goes here"))
                .related(Anchor::Here(earlier.site), format!("`{a}` goes here"));
            self.report(problem.note("one of the two writes would be lost"));
        }
    }
}

/// What a call that writes back most likely changes.
pub(super) fn first_place(places: Vec<Field>) -> Vec<Field> {
    places.into_iter().take(1).collect()
}
