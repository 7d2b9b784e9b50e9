//! Assignment and `output`: finding the place that is written, and keeping outputs up to date.

use indexmap::IndexMap;
use runs_ir::{Role, Site};
use runs_value::{Field, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::InferenceContext;
use super::definite_assignment::UnassignedPath;
use super::expr::Expectation;
use super::operand::Operand;
use super::scope::{Binding, ScopeEntry};
use crate::access_path::{AccessPath, VariableId};
use crate::diagnostic::{Anchor, Code, FixKind, Problem, listing};
use crate::hir::{self, ExprId, ItemKind};
use crate::symbol::{Cursor, Symbol, Usage};
use crate::tables::{ImplicitCopy, StatementResolution};

#[derive(Default)]
pub(super) struct Outputs {
    pub(super) by_name: IndexMap<Name, VariableId>,
    /// Those that are not inputs. `return` sets the only one.
    pub(super) results: Vec<VariableId>,
    /// Whether a `return` has set that.
    pub(super) has_return: bool,
    /// The output that each input starts, where the input is read apart from it.
    pub(super) of_input: FxHashMap<VariableId, VariableId>,
    /// Every variable that anything has written, whole or in part.
    pub(super) written: FxHashSet<VariableId>,
    /// Outputs that draw no more errors for being unassigned.
    pub(super) suppressed: FxHashSet<VariableId>,
    pub(super) unassigned_paths: Vec<UnassignedPath>,
    /// The first write in each syntax to each name.
    first_writes: FxHashMap<(Name, WriteSyntax), Site>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum WriteSyntax {
    /// `output p = e`
    Output,
    /// `p = e`
    Plain,
}

impl InferenceContext<'_> {
    pub(super) fn assignment(
        &mut self,
        site: Site,
        syntax: WriteSyntax,
        target: &hir::Expr,
        op: Option<hir::BinaryOp>,
        value: &hir::Expr,
    ) {
        let (reported, first_write) = (self.report.problems.len(), self.reference_writes.len());
        let Some(name) = target.root_name() else {
            self.report_not_a_place(target);
            self.suppress_unassigned_outputs();
            return self.infer_for_errors([value]);
        };
        self.check_write_syntax(&name, syntax);
        let is_new = self.scope.binding(&name.name).is_none_or(|binding| {
            // An input that cannot start its output cannot hold the output's values either.
            binding.role == Role::Input
                && self.outputs.by_name.contains_key(&name.name)
                && !self.outputs.of_input.contains_key(&binding.variable)
        });
        if syntax == WriteSyntax::Plain && is_new && op.is_none() && name.site == target.site {
            return self.assign_new_name(site, &name, value);
        }

        let variable = match syntax {
            WriteSyntax::Output => self.output_named(&name),
            WriteSyntax::Plain => self.assignable(&name),
        };
        let Some(place) = variable.and_then(|it| self.place_in_variable(it, target)) else {
            self.outputs.suppressed.extend(variable);
            return self.infer_for_errors([value]);
        };
        let ty = self.tables.place_type(&place).clone();
        let value = match op {
            None => self.infer(value, Expectation::CoerceTo(&ty)),
            Some(op) => self.compound(&hir::Expr::compound(site, target, op, value), &ty, reported),
        };
        if syntax == WriteSyntax::Output {
            self.track_output_write(place.clone(), target.site);
        }
        self.check_overlap(first_write, &place, target.site, || "the assignment".into());
        self.record_write(target);
        self.store(&place, value, site);
        if syntax == WriteSyntax::Plain {
            self.copy_to_output(&name, place.variable);
        }
        self.record_statement(site, StatementResolution::Assign(place));
    }

    /// Coerces a value to the type of the place that it is written to, and tracks the write.
    pub(super) fn store(&mut self, place: &AccessPath, value: Operand, site: Site) {
        let ty = self.grow_to_hold(place, &value.ty);
        let value = self.coerce(value, &ty);
        self.add_dependencies(place.variable, &value);
        self.track_write(place, &ty, site);
    }

    /// Stores a value that has no HIR, as an effect of the present statement.
    pub(super) fn copy_value(&mut self, to: VariableId, value: Operand) {
        self.effects.copies.push(ImplicitCopy { to, value: value.id });
        let site = value.site();
        self.store(&to.into(), value, site);
    }

    pub(super) fn copy_variable(&mut self, to: VariableId, from: VariableId, site: Site) {
        let value = self.implicit_read(site, from);
        self.copy_value(to, value);
    }

    /// After an assignment to a variable, an output of the same name takes the whole new value.
    pub(super) fn copy_to_output(&mut self, name: &hir::Ident, variable: VariableId) {
        if let Some(&output) = self.outputs.by_name.get(&name.name).filter(|&&it| it != variable) {
            self.variables[variable].is_read = true;
            let port = Symbol::Part(self.name.clone(), name.name.clone());
            self.record_variable_match(&name.name, || port);
            self.copy_variable(output, variable, name.site);
        }
    }

    /// The variable that an assignment to a name updates.
    pub(super) fn assignable(&mut self, name: &hir::Ident) -> Option<VariableId> {
        let Some(Binding { variable, role, symbol, .. }) = self.scope.binding(&name.name).cloned()
        else {
            let path = hir::Path { site: name.site, prefix: None, name: name.name.clone() };
            let value = self.infer_name(&path, ExprId::unrecorded(name.site), Expectation::None);
            if value.ty != Type::Unknown {
                let message = format!("`{}` is a constant, which never changes", name.name);
                self.report(Problem::new(Code::AssignToInput, name.site, message));
            }
            return None;
        };
        self.record_name(name.site, Usage::Write, || symbol);
        self.record_variable_type(name.site, variable);
        let (what, help) = match role {
            // A phase may write to any name, though the write may go no further.
            Role::Input
                if self.item.is_some_and(|item| item.kind(self.db) == ItemKind::SubNetwork) =>
            {
                return Some(variable);
            }
            Role::Input if !self.outputs.by_name.contains_key(&name.name) => (
                "only an input",
                "make it `inout` or list it under `outputs:` too, or bind a copy with `let`",
            ),
            Role::LoopVariable => {
                ("a loop's variable", "loop over `range(len(xs))` and assign to `xs[i]`")
            }
            _ => return Some(variable),
        };
        let message = format!("`{}` is {what}, so it cannot be assigned", name.name);
        let problem = Problem::new(Code::AssignToInput, name.site, message).help(help);
        self.report(match role {
            Role::Input => problem.fix_kind(FixKind::MakeOutput(name.name.clone())),
            _ => problem,
        });
        None
    }

    /// Notes a write, and reports one that is in the other syntax than an earlier one.
    pub(super) fn check_write_syntax(&mut self, name: &hir::Ident, syntax: WriteSyntax) {
        if syntax == WriteSyntax::Plain {
            for frame in &mut self.loops {
                frame.assigned.entry(name.name.clone()).or_insert(name.site);
            }
        }
        let (other, label) = match syntax {
            WriteSyntax::Output => (WriteSyntax::Plain, "assigned here"),
            WriteSyntax::Plain => (WriteSyntax::Output, "set with `output` here"),
        };
        let first_writes = &mut self.outputs.first_writes;
        let is_first =
            *first_writes.entry((name.name.clone(), syntax)).or_insert(name.site) == name.site;
        if let Some(&earlier) = first_writes.get(&(name.name.clone(), other))
            && is_first
            && self.outputs.by_name.contains_key(&name.name)
        {
            let message =
                format!("`{}` is written both with `output` and by assignment", name.name);
            let problem = Problem::new(Code::MixedWrites, name.site, message)
                .related(Anchor::Here(earlier), label)
                .note("an assignment gives the output its whole value, so `output` writes would be lost")
                .help("use one spelling for this name throughout the Processor");
            self.report(problem);
        }
    }

    /// After a mistake that may have been meant as a write to any output.
    pub(super) fn suppress_unassigned_outputs(&mut self) {
        self.outputs.suppressed.extend(self.outputs.by_name.values().copied());
    }

    pub(super) fn report_not_a_place(&mut self, target: &hir::Expr) {
        if self.infer(target, Expectation::None).ty != Type::Unknown {
            let problem =
                Problem::new(Code::AssignToInput, target.site, "this cannot be written to");
            self.report(problem.help("write to a name, or to a field or an element of one"));
        }
    }

    fn assign_new_name(&mut self, site: Site, name: &hir::Ident, value: &hir::Expr) {
        self.record_value_cursor(&name.name, None);
        let output = self.outputs.by_name.get(&name.name).map(|&it| self.tables[it].ty.clone());
        let value =
            self.infer(value, output.as_ref().map_or(Expectation::None, Expectation::CoerceTo));
        if let Some(ScopeEntry::Error(error)) = self.scope.get(&name.name) {
            error.variables.iter().for_each(|&variable| self.variables[variable].is_read = true);
        }
        let variable = self.bind_new(name, &value.ty.clone(), value, site).variable;
        self.copy_to_output(name, variable);
        self.record_statement(site, StatementResolution::Assign(variable.into()));
    }

    fn output_named(&mut self, name: &hir::Ident) -> Option<VariableId> {
        if let Some(&output) = self.outputs.by_name.get(&name.name) {
            let symbol = Symbol::Part(self.name.clone(), name.name.clone());
            self.record_name(name.site, Usage::Write, || symbol);
            self.record_variable_type(name.site, output);
            return Some(output);
        }
        self.record_cursor(&name.name, |this| {
            let output = |(name, &variable): (&Name, &VariableId)| {
                Field::new(name.clone(), this.tables[variable].ty.clone())
            };
            Cursor::Output(this.outputs.by_name.iter().map(output).collect())
        });
        let names = self.outputs.by_name.keys();
        let meant = self.suggest_among(&name.name, names.clone()).cloned();
        let message = format!("`{}` has no output called `{}`", self.name, name.name);
        let (code, help) = match self.scope.binding(&name.name) {
            Some(Binding { role: Role::Input, .. }) => (
                Code::AssignToInput,
                "it is only an input: list it under `outputs:` too".to_owned(),
            ),
            _ => (Code::UnknownName, format!("its outputs are {}", listing(names))),
        };
        self.outputs.suppressed.extend(meant.as_ref().map(|meant| self.outputs.by_name[meant]));
        let problem = Problem::new(code, name.site, message).help(help).suggest(meant);
        self.report(match code {
            Code::AssignToInput => problem.fix_kind(FixKind::MakeOutput(name.name.clone())),
            _ => problem,
        });
        None
    }

    /// Infers the desugared value of `p += e`, which names the place again. The problems from
    /// `reported` on are those of the place, and are not reported twice.
    fn compound(&mut self, desugared: &hir::Expr, ty: &Type, reported: usize) -> Operand {
        let of_place = self.report.problems.len();
        let value = self.infer(desugared, Expectation::CoerceTo(ty));
        let again = self.report.problems.split_off(of_place);
        let fresh: Vec<_> =
            again.into_iter().filter(|p| !self.report.problems[reported..].contains(p)).collect();
        self.report.problems.extend(fresh);
        value
    }
}
