//! A `processor:` or `network:` line: its arguments, and where each output lands.

use runs_ir::{Expr, Field, Name, Role, Site, Step, Type};
use rustc_hash::FxHashSet;

use super::Checker;
use super::access::Access;
use super::call::Callee;
use super::scope::Entry;
use super::write_back::{Destination, Target, first_place};
use crate::diagnostic::{Anchor, Code, Problem, listing};
use crate::hir;
use crate::notes::{Cursor, Symbol, Usage};
use crate::resolve::lookup;

impl<'db> Checker<'db> {
    pub(super) fn firing(&mut self, firing: &hir::Firing, step: Option<Step>) {
        match self.callee(&firing.target) {
            Some(callee) => self.fire_callee(&callee, firing, step),
            None => {
                let arguments = firing.arguments.as_deref().unwrap_or_default();
                self.describe_missing_callee(&firing.target, arguments, first_place);
                let outputs = self.guess_outputs(&firing.target);
                self.pretend_to_fire(firing, &outputs);
            }
        }
    }

    pub(super) fn fire_callee(
        &mut self,
        callee: &Callee<'db>,
        firing: &hir::Firing,
        step: Option<Step>,
    ) {
        let by_name = firing
            .arguments
            .is_none()
            .then(|| self.arguments_by_name(callee, firing.site))
            .flatten();
        let written = firing.arguments.as_ref().or(by_name.as_ref());
        let arguments = written.and_then(|written| self.arguments(callee, written, firing.site));
        let (Some(written), Some(arguments)) = (written, arguments) else {
            for output in firing.binds.iter().filter_map(|bind| bind.output.as_ref()) {
                self.output_position(callee, output);
            }
            return self.pretend_to_fire(firing, &callee.signature.outputs);
        };

        let mut destinations: Vec<_> =
            firing.binds.iter().filter_map(|bind| self.bind(callee, bind)).collect();
        let bound = firing.binds.iter().filter_map(|bind| Some(&bind.output.as_ref()?.name));
        let bound: FxHashSet<_> = bound.collect();
        let outputs = callee.signature.outputs.iter().enumerate();
        for (output, field) in outputs.filter(|(_, field)| !bound.contains(&field.name)) {
            let input = callee.signature.input(&field.name).map(|(input, _)| input);
            let destination = match input.map(|input| (&written[input], &arguments[input])) {
                Some((written, passed)) if passed.ty == Type::Unknown => {
                    self.count_as_written(written);
                    None
                }
                Some((written, passed))
                    if let Some(target) = self.place_passed(written, passed) =>
                {
                    Some((written.site, target))
                }
                _ => self
                    .own_name(callee, &field.name, firing.site)
                    .map(|target| (firing.site, target)),
            };
            destinations.extend(destination.map(|(site, target)| Destination {
                output,
                site,
                target,
            }));
        }
        destinations.sort_by_key(|destination| destination.output);
        destinations.retain(|destination| self.spares_dispatched_list(callee, destination));
        self.note_landings(firing.site, callee, &destinations);
        self.fire((firing.site, step), callee, arguments, destinations);
        // Names that the source leaves unwritten have borrowed this site.
        if let Some(notes) = &mut self.notes {
            notes.occurrences.remove(&firing.site);
            notes.types.remove(&firing.site);
        }
        self.note(firing.target.site, Usage::Read, || Symbol::Item(callee.name.clone()));
    }

    fn note_landings(&mut self, site: Site, callee: &Callee<'db>, destinations: &[Destination]) {
        let Some(mut notes) = self.notes.take() else { return };
        let landing = |Destination { output, target, .. }: &Destination| {
            let place = match target {
                Target::Place(place, _) => self.spell(&Access::of(place)),
                Target::New(name, _) => format!("new {}", name.name),
            };
            (callee.signature.outputs[*output].name.clone(), place)
        };
        notes.landings.insert(site, destinations.iter().map(landing).collect());
        self.notes = Some(notes);
    }

    /// With no parentheses, each input takes the name of its own.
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
        names.clone().for_each(|name| {
            self.tie_variable(name, || Symbol::Part(callee.name.clone(), name.clone()))
        });
        let path =
            |name: &Name| hir::ExprKind::Path(hir::Path { site, prefix: None, name: name.clone() });
        Some(names.map(|name| hir::Expr { site, kind: path(name) }).collect())
    }

    fn bind(&mut self, callee: &Callee<'db>, bind: &hir::Bind) -> Option<Destination> {
        let found = bind.output.as_ref().and_then(|output| self.output_position(callee, output));
        let Some(output) = found else {
            self.count_as_written(&bind.place);
            return None;
        };
        let (root, site) = (bind.place.root(), bind.place.site);
        root.bare_name().into_iter().for_each(|name| self.note_value_cursor(name, None));
        let name = root.bare_name().map(|name| hir::Ident { site: root.site, name: name.clone() });
        let start = match &name {
            Some(name) if root.site == site && self.scope.variable(&name.name).is_none() => {
                return Some(Destination { output, site, target: Target::New(name.clone(), None) });
            }
            Some(name) => {
                let local = self.assignable(name)?;
                self.outputs.written.insert(local);
                self.locals.read(local, root.site)
            }
            None if root.kind == hir::ExprKind::Element => {
                super::flow::widen(self.element(root.site))
            }
            None => {
                self.report_not_a_place(&bind.place);
                return None;
            }
        };
        let place = self.place_in(start, &bind.place)?;
        self.note_written(&bind.place);
        Some(Destination { output, site, target: Target::Place(place, name) })
    }

    fn output_position(&mut self, callee: &Callee<'db>, output: &hir::Ident) -> Option<usize> {
        self.note_cursor(&output.name, |_| Cursor::Output(callee.signature.outputs.clone()));
        let names = callee.signature.outputs.iter().map(|field| &field.name);
        let position = callee.signature.output(&output.name).map(|(position, _)| position);
        if position.is_some() {
            self.note(output.site, Usage::Read, || {
                Symbol::Part(callee.name.clone(), output.name.clone())
            });
        } else {
            let message = format!("`{}` has no output called `{}`", callee.name, output.name);
            let problem = Problem::new(Code::UnknownField, output.site, message)
                .note(format!("its outputs are {}", listing(names.clone())));
            self.report(problem.suggest(self.guess(&output.name, names)));
        }
        position
    }

    fn place_passed(&mut self, written: &hir::Expr, passed: &Expr) -> Option<Target> {
        let root = written.root();
        let name = root.bare_name().map(|name| hir::Ident { site: root.site, name: name.clone() });
        let variable = name.as_ref().and_then(|name| self.scope.variable(&name.name));
        let place =
            passed.as_place().filter(|_| variable.is_none_or(|v| v.role != Role::LoopVariable))?;
        self.note_written(written);
        Some(Target::Place(place, name))
    }

    fn own_name(&mut self, callee: &Callee<'db>, output: &Name, site: Site) -> Option<Target> {
        let name = hir::Ident { site, name: output.clone() };
        self.tie_variable(output, || Symbol::Part(callee.name.clone(), output.clone()));
        match self.scope.variable(output).map(|variable| (variable.local, variable.role)) {
            Some((_, Role::LoopVariable)) => self.assignable(&name).and(None),
            Some((local, _)) => Some(Target::Place(local.into(), Some(name))),
            None => {
                Some(Target::New(name, Some(Symbol::Part(callee.name.clone(), output.clone()))))
            }
        }
    }

    fn spares_dispatched_list(&mut self, callee: &Callee<'db>, destination: &Destination) -> bool {
        if let (Target::Place(place, Some(_)), Some(dispatching)) =
            (&destination.target, &self.wiring.dispatching)
            && Access::of(place).may_overlap(&dispatching.list)
        {
            let output = &callee.signature.outputs[destination.output].name;
            let message =
                format!("the output `{output}` would write the list that is being dispatched");
            let problem = Problem::new(Code::ConflictingWrites, destination.site, message)
                .related(Anchor::Here(dispatching.site), "dispatched here")
                .help("write the element through `.`, and change the list in a later phase");
            self.report(problem);
            return false;
        }
        true
    }

    /// The outputs of what a misspelt target was probably meant to be.
    fn guess_outputs(&mut self, target: &hir::Path) -> Vec<Field> {
        let meant = self.meant_callee(target).and_then(|name| lookup(self.db, self.package, &name));
        let Some(hir::Header::Processor(ports) | hir::Header::Network(ports)) =
            meant.map(|i| i.header(self.db))
        else {
            self.excuse_all_outputs();
            return Vec::new();
        };
        let outputs = ports.iter().filter(|port| port.section == hir::Section::Outputs);
        outputs.map(|port| Field::new(port.field.name.name.clone(), Type::Unknown)).collect()
    }

    /// A firing with a mistake still counts as writing its outputs, so that it is the only one shown.
    fn pretend_to_fire(&mut self, firing: &hir::Firing, outputs: &[Field]) {
        self.report.incomplete = true;
        firing.binds.iter().for_each(|bind| self.count_as_written(&bind.place));
        let passed =
            firing.arguments.iter().flatten().filter_map(|argument| argument.root().bare_name());
        let passed: Vec<_> =
            passed.filter_map(|name| self.scope.variable(name)).map(|v| v.local).collect();
        self.outputs.written.extend(passed);
        outputs.iter().for_each(|output| self.count_name_as_written(&output.name, &output.ty));
    }

    fn count_as_written(&mut self, place: &hir::Expr) {
        if let Some(name) = place.root().bare_name() {
            self.count_name_as_written(name, &Type::Unknown);
        }
    }

    fn count_name_as_written(&mut self, name: &Name, ty: &Type) {
        if let Some(variable) = self.scope.variable(name) {
            self.outputs.written.insert(variable.local);
            return;
        }
        let local = self.locals.add(name.clone(), ty.clone());
        let variable =
            self.variable(local, Role::Local, Symbol::ShapeField(Type::Unknown, name.clone()));
        self.scope.bind(name.clone(), Entry::Variable(variable));
        self.scope.doubtful.insert(name.clone());
    }
}
