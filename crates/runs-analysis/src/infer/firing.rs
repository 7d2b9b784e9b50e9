//! Wiring a `processor:` or `network:` line: its arguments, and the place that each output goes to.

use runs_ir::{Role, Site};
use runs_value::{Field, Name, Type};
use rustc_hash::FxHashSet;

use super::InferenceContext;
use super::call::Callee;
use super::coercion::converts;
use super::operand::Operand;
use super::write_back::{Destination, Target, first_place};
use crate::access_path::VariableId;
use crate::diagnostic::{Anchor, Code, Problem, listing};
use crate::hir::{self, ExprId};
use crate::resolve::lookup;
use crate::shapes::MergePlanner;
use crate::symbol::{Cursor, Symbol, Usage};
use crate::tables::{PlaceOrigin, StatementResolution};

impl<'db> InferenceContext<'db> {
    pub(super) fn firing(&mut self, firing: &hir::Firing) {
        match self.callee(&firing.target) {
            Some(callee) => self.wire_firing(callee, firing),
            None => {
                let arguments = firing.arguments.as_deref().unwrap_or_default();
                self.describe_missing_callee(&firing.target, arguments, first_place);
                let outputs = self.suggested_outputs(&firing.target);
                self.recover_firing(firing, &outputs);
            }
        }
    }

    pub(super) fn wire_firing(&mut self, mut callee: Callee<'db>, firing: &hir::Firing) {
        let by_name = match firing.arguments {
            Some(_) => None,
            None => self.arguments_by_name(&callee, firing.site),
        };
        let written = firing.arguments.as_ref().or(by_name.as_ref());
        let arguments =
            written.and_then(|written| self.arguments(&mut callee, written, firing.site));
        let callee = &callee;
        let (Some(written), Some(arguments)) = (written, arguments) else {
            for output in firing.binds.iter().filter_map(|bind| bind.output.as_ref()) {
                self.output_position(callee, output);
            }
            return self.recover_firing(firing, &callee.signature.outputs);
        };

        let binds = firing.binds.iter().enumerate();
        let mut destinations: Vec<_> =
            binds.filter_map(|(position, bind)| self.bind_output(callee, position, bind)).collect();
        let bound = firing.binds.iter().filter_map(|bind| Some(&bind.output.as_ref()?.name));
        let bound: FxHashSet<_> = bound.collect();
        let outputs = callee.signature.outputs.iter().enumerate();
        for (output, field) in outputs.filter(|(_, field)| !bound.contains(&field.name)) {
            let (site, target) = match callee.signature.input(&field.name) {
                Some((input, _)) if arguments[input].ty == Type::Unknown => {
                    self.assume_written(written[input].without_reference());
                    continue;
                }
                Some((input, _))
                    if let Some(target) =
                        self.place_passed(input, &written[input], &arguments[input]) =>
                {
                    (written[input].site, Some(target))
                }
                _ => (firing.site, self.same_name(callee, &field.name, firing.site)),
            };
            destinations.extend(target.map(|target| Destination { output, site, target }));
        }
        destinations.sort_by_key(|destination| destination.output);
        destinations.retain(|destination| self.check_not_dispatched_list(callee, destination));
        let wiring = self.wire_call(firing.site, callee, arguments, destinations);
        self.record_statement(firing.site, StatementResolution::Call(wiring));
        // The names that the source leaves unwritten were recorded at this site.
        if let Some(source) = &mut self.source {
            source.occurrences.remove(&firing.site);
            source.types.remove(&firing.site);
        }
        self.record_name(firing.target.site, Usage::Read, || Symbol::Item(callee.name.clone()));
    }

    /// With no parentheses, each input takes the variable of its own name.
    fn arguments_by_name(&mut self, callee: &Callee<'db>, site: Site) -> Option<Vec<hir::Expr>> {
        let names = callee.signature.inputs.iter().map(|input| &input.name);
        let absent: Vec<_> = names.clone().filter(|name| self.scope.get(name).is_none()).collect();
        if let Some(first) = absent.first() {
            let message = format!(
                "`{}` needs {}, and nothing here has that name",
                callee.name,
                listing(&absent)
            );
            let problem = Problem::new(Code::UnknownName, site, message)
                .related(Anchor::Part(callee.name.clone(), (*first).clone()), "this input")
                .help("with no parentheses, each input takes the name of its own from the Network");
            self.report(problem);
            return None;
        }
        let argument = |name: &Name| {
            self.record_variable_match(name, || Symbol::Part(callee.name.clone(), name.clone()));
            let path = hir::Path { site, prefix: None, name: name.clone() };
            self.synthetic_ids.expr(site, hir::ExprKind::Path(path))
        };
        Some(names.map(argument).collect())
    }

    /// The line of `binds:` at this position.
    fn bind_output(
        &mut self,
        callee: &Callee<'db>,
        position: usize,
        bind: &hir::Bind,
    ) -> Option<Destination> {
        let found = bind.output.as_ref().and_then(|output| self.output_position(callee, output));
        let Some(output) = found else {
            self.assume_written(&bind.place);
            return None;
        };
        let (root, site, name) = (bind.place.root(), bind.place.site, bind.place.root_name());
        name.iter().for_each(|name| self.record_value_cursor(&name.name, None));
        let place = match &name {
            Some(name) if name.site == site && self.scope.binding(&name.name).is_none() => {
                return Some(Destination { output, site, target: Target::New(name.clone(), None) });
            }
            Some(name) => {
                let variable = self.assignable(name)?;
                self.outputs.written.insert(variable);
                self.place_in_variable(variable, &bind.place)?
            }
            None if root.kind == hir::ExprKind::Element => {
                let element = self.element(ExprId::unrecorded(root.site));
                let element = self.widen(element);
                self.place_in(element, &bind.place)?
            }
            None => {
                self.report_not_a_place(&bind.place);
                return None;
            }
        };
        self.record_write(&bind.place);
        let target = Target::Place { place, name, origin: PlaceOrigin::Bind(position) };
        Some(Destination { output, site, target })
    }

    fn output_position(&mut self, callee: &Callee<'db>, output: &hir::Ident) -> Option<usize> {
        self.record_cursor(&output.name, |_| Cursor::Output(callee.signature.outputs.clone()));
        let names = callee.signature.outputs.iter().map(|field| &field.name);
        let position = callee.signature.output(&output.name).map(|(position, _)| position);
        if position.is_some() {
            self.record_name(output.site, Usage::Read, || {
                Symbol::Part(callee.name.clone(), output.name.clone())
            });
        } else {
            let message = format!("`{}` has no output called `{}`", callee.name, output.name);
            let problem = Problem::new(Code::UnknownField, output.site, message)
                .note(format!("its outputs are {}", listing(names.clone())));
            self.report(problem.suggest(self.suggest_among(&output.name, names)));
        }
        position
    }

    fn place_passed(
        &mut self,
        input: usize,
        written: &hir::Expr,
        passed: &Operand,
    ) -> Option<Target> {
        let name = written.root_name();
        let binding = name.as_ref().and_then(|name| self.scope.binding(&name.name));
        let place =
            passed.place().filter(|_| binding.is_none_or(|it| it.role != Role::LoopVariable))?;
        self.record_write(written);
        Some(Target::Place { place: place.clone(), name, origin: PlaceOrigin::Argument(input) })
    }

    /// The variable that has an output's name.
    fn same_name(&mut self, callee: &Callee<'db>, output: &Name, site: Site) -> Option<Target> {
        let name = hir::Ident { site, name: output.clone() };
        let port = || Symbol::Part(callee.name.clone(), output.clone());
        self.record_variable_match(output, port);
        match self.scope.binding(output).map(|binding| (binding.variable, binding.role)) {
            Some((_, Role::LoopVariable)) => self.assignable(&name).and(None),
            Some((variable, Role::Local)) if self.is_another_result(callee, output, variable) => {
                Some(Target::New(name, Some(port())))
            }
            Some((variable, _)) => Some(Target::Place {
                place: variable.into(),
                name: Some(name),
                origin: PlaceOrigin::SameName,
            }),
            None => Some(Target::New(name, Some(port()))),
        }
    }

    /// Many Processors have a `result`, so one phase's must not fix the type of the next one's.
    fn is_another_result(&self, callee: &Callee<'db>, output: &Name, earlier: VariableId) -> bool {
        let Some((_, field)) = callee.signature.output(output).filter(|_| output == "result")
        else {
            return false;
        };
        let (own, earlier) = (callee.substitute(field.ty.clone()), &self.tables[earlier].ty);
        !converts(&own, earlier) && MergePlanner::default().plan(&own, earlier).is_none()
    }

    /// Whether an output leaves alone the list that is being dispatched. If not, that is reported.
    fn check_not_dispatched_list(
        &mut self,
        callee: &Callee<'db>,
        destination: &Destination,
    ) -> bool {
        if let Target::Place { place, name: Some(_), .. } = &destination.target
            && let Some((site, dispatch)) = &self.phase.dispatch
            && place.may_alias(&dispatch.list)
        {
            let output = &callee.signature.outputs[destination.output].name;
            let message =
                format!("the output `{output}` would write the list that is being dispatched");
            let problem = Problem::new(Code::ConflictingWrites, destination.site, message)
                .related(Anchor::Here(*site), "dispatched here")
                .help("write the element through `.`, and change the list in a later phase");
            self.report(problem);
            return false;
        }
        true
    }

    /// The outputs of what a misspelt target was probably meant to be.
    fn suggested_outputs(&mut self, target: &hir::Path) -> Vec<Field> {
        let meant =
            self.suggest_callee(target).and_then(|name| lookup(self.db, self.package, &name));
        let Some(hir::Header::Processor(ports) | hir::Header::Network(ports)) =
            meant.map(|item| item.header(self.db))
        else {
            self.suppress_unassigned_outputs();
            return Vec::new();
        };
        let outputs = ports.iter().filter(|port| port.section == hir::Section::Outputs);
        outputs.map(|port| Field::new(port.field.name.name.clone(), Type::Unknown)).collect()
    }

    /// A firing with a mistake still counts as writing its outputs, so that no more errors follow.
    fn recover_firing(&mut self, firing: &hir::Firing, outputs: &[Field]) {
        self.report.incomplete = true;
        firing.binds.iter().for_each(|bind| self.assume_written(&bind.place));
        let passed =
            firing.arguments.iter().flatten().filter_map(|argument| argument.root().bare_name());
        let passed = passed.filter_map(|name| self.scope.binding(name));
        self.outputs.written.extend(passed.map(|binding| binding.variable));
        outputs.iter().for_each(|output| self.assume_name_written(&output.name, &output.ty));
        self.record_statement(firing.site, StatementResolution::AsWritten);
    }

    fn assume_written(&mut self, place: &hir::Expr) {
        if let Some(name) = place.root().bare_name() {
            self.assume_name_written(name, &Type::Unknown);
        }
    }

    fn assume_name_written(&mut self, name: &Name, ty: &Type) {
        if let Some(binding) = self.scope.binding(name) {
            self.outputs.written.insert(binding.variable);
            return;
        }
        let variable = self.add_variable(name.clone(), ty.clone());
        let symbol = Symbol::ShapeField(Type::Unknown, name.clone());
        self.bind(name, self.new_binding(variable, Role::Local, symbol));
        self.scope.maybe_bound.insert(name.clone());
    }
}
