//! Whole functions: their ports as variables, their body, and what must hold when it ends.

use runs_ir::{Role, Site};
use runs_value::{Bound, Field, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Callee;
use super::coercion::converts;
use super::definite_assignment::Assigned;
use super::expr::Expectation;
use super::generics::is_generic_number;
use super::instantiation::with_capacities;
use super::narrowing::{Fact, Predicate};
use super::{InferenceContext, infer_header};
use crate::access_path::VariableId;
use crate::definition::{ItemType, Signature};
use crate::diagnostic::{Code, Problem};
use crate::hir::{self, ItemKind};
use crate::items::{Item, NAME_SITE};
use crate::shapes::{is_sized_integer, map_open_bounds, open_capacities};
use crate::symbol::Symbol;
use crate::tables::{Coercion, ExprResolution};

/// What the source says about a function's ports, beyond their types.
struct Ports<'h> {
    kind: ItemKind,
    /// Where each name is declared, as an output if it is one.
    sites: FxHashMap<&'h Name, Site>,
    set_with_output: FxHashSet<&'h Name>,
}

impl<'db> InferenceContext<'db> {
    pub(super) fn function(
        &mut self,
        item: Item<'db>,
        body: &hir::Body,
        capacities: &[Option<u32>],
    ) {
        let (header, kind) = (infer_header(self.db, item), item.kind(self.db));
        if kind == ItemKind::Test {
            return self.test_function(item, body);
        }
        let ItemType::Code(signature) = &header.item_type else {
            unreachable!("only code has a body")
        };
        self.report.incomplete = header.report.incomplete;
        let ports = Ports::of(kind, item.header(self.db), body);
        self.bind_ports(signature, &ports, capacities);

        for condition in &body.preconditions {
            self.condition(condition);
            self.flow.facts.extend(self.facts_if(condition, true));
        }
        self.has_references = body.has_references && kind.has_statements();
        self.statements(&body.statements);
        self.phases(&body.phases);

        let has_syntax_error = item.has_syntax_error(self.db);
        for (output, field) in self.tables.outputs.clone().into_iter().zip(&signature.outputs) {
            let site = ports.site(&field.name);
            if kind == ItemKind::Processor {
                self.check_assigned_at_end(output, site);
            } else if signature.input(&field.name).is_none() && !has_syntax_error {
                self.check_written(output, site);
            }
        }
        self.check_flow_budget();
        self.report.incomplete |= has_syntax_error;
    }

    /// See [`infer_expression`](super::infer_expression).
    pub(super) fn expression_function(&mut self, variables: &[Field], expr: &hir::Expr) {
        for variable in variables {
            self.bind_input(&variable.name, variable.ty.clone(), Role::Input);
        }
        self.tables.entry = std::mem::take(&mut self.effects);
        let value = self.infer(expr, Expectation::None);
        self.tables.outputs = vec![self.add_variable("value", value.ty)];
    }

    /// See [`infer_wrapper`](super::infer_wrapper).
    pub(super) fn wrapper_function(&mut self, signature: &Signature, target: Item<'db>) {
        let (sites, set_with_output) = Default::default();
        self.bind_ports(signature, &Ports { kind: ItemKind::Network, sites, set_with_output }, &[]);
        if let Some(callee) = self.as_callee(target, NAME_SITE) {
            self.wire_by_name(callee);
        }
    }

    /// Enters a call under the site of the declaration's name, with each port wired to the
    /// variable of its name.
    pub(super) fn wire_by_name(&mut self, callee: Callee<'db>) {
        let target =
            hir::Path { site: NAME_SITE, prefix: None, name: callee.name.qualified.clone() };
        let firing = hir::Firing { site: NAME_SITE, target, arguments: None, binds: Vec::new() };
        self.wire_firing(callee, &firing);
    }

    fn bind_ports(&mut self, signature: &Signature, ports: &Ports<'_>, capacities: &[Option<u32>]) {
        let (input_role, output_role) = match ports.kind {
            ItemKind::Network => (Role::Requires, Role::Produces),
            _ => (Role::Input, Role::Output),
        };
        let mut capacities = capacities.iter().copied();
        for field in &signature.inputs {
            self.bind_input(&field.name, with_capacities(&field.ty, &mut capacities), input_role);
        }
        for field in &signature.outputs {
            let given: Vec<_> =
                capacities.by_ref().take(open_capacities(&field.ty, None).len()).collect();
            let ty = with_capacities(&field.ty, &mut given.iter().copied());
            let output = match given.iter().any(Option::is_some) {
                true => self.add_variable(field.name.clone(), ty),
                false => self.add_growing_variable(&field.name, ports.site(&field.name), &ty),
            };
            self.outputs.by_name.insert(field.name.clone(), output);
            self.tables.outputs.push(output);
            match signature.input(&field.name) {
                Some((input, _)) => {
                    self.initialize_from_input(output, self.tables.inputs[input], field, ports);
                }
                None => {
                    self.outputs.results.push(output);
                    self.bind_port(&field.name, output, output_role);
                    self.initialize_from_default(output, field, ports);
                }
            }
        }
        self.outputs.written.clear();
        self.tables.entry = std::mem::take(&mut self.effects);
    }

    fn bind_input(&mut self, name: &Name, ty: Type, role: Role) {
        let variable = self.add_variable(name.clone(), ty);
        self.tables.inputs.push(variable);
        self.bind_port(name, variable, role);
    }

    fn bind_port(&mut self, name: &Name, variable: VariableId, role: Role) {
        let symbol = Symbol::Part(self.name.clone(), name.clone());
        self.bind(name, self.new_binding(variable, role, symbol));
    }

    fn initialize_from_input(
        &mut self,
        output: VariableId,
        input: VariableId,
        field: &Field,
        ports: &Ports<'_>,
    ) {
        let site = ports.site(&field.name);
        let [from, to] =
            [input, output].map(|it| map_open_bounds(&self.tables[it].ty, &mut |_| Bound::Open(0)));
        let would_wrap = from != to && is_sized_integer(to.without_optional()) && from == Type::INT;
        if !converts(&from, &to) || would_wrap {
            return self.initialize_from_default(output, field, ports);
        }
        self.copy_variable(output, input, site);
        if from == to && !ports.set_with_output.contains(&field.name) {
            // Every assignment would update both, so they may as well be one.
            let role = if ports.kind == ItemKind::Network { Role::State } else { Role::Output };
            return self.bind_port(&field.name, output, role);
        }
        self.outputs.of_input.insert(input, output);
        if from == to {
            self.flow.facts.push(Fact { predicate: Predicate::Mirrors { output, input }, site });
        }
    }

    /// An output of a Processor that has no default is left for its body to assign.
    fn initialize_from_default(&mut self, output: VariableId, field: &Field, ports: &Ports<'_>) {
        let is_variable_list = field.ty.as_list().is_some_and(|list| !list.bound.is_exact());
        if ports.kind == ItemKind::Processor && field.default.is_none() && !is_variable_list {
            self.flow.assigned.insert(output, Assigned::nothing());
            return;
        }
        self.start_at_default(output, field, ports.site(&field.name));
    }

    pub(super) fn start_at_default(&mut self, output: VariableId, field: &Field, site: Site) {
        let id = self.synthetic_ids.next_at(site);
        let value = match &field.default {
            Some(default) if is_generic_number(&field.ty) => {
                let whole = self.record_constant(id, Type::INT, default.clone());
                self.record_coercion(whole, Coercion::Integer, field.ty.clone())
            }
            Some(default) => self.record_constant(id, field.ty.clone(), default.clone()),
            None => self.record_expr(id, self.tables[output].ty.clone(), ExprResolution::Default),
        };
        self.copy_value(output, value);
    }

    fn check_written(&mut self, output: VariableId, site: Site) {
        if !self.outputs.written.contains(&output) && !self.outputs.suppressed.contains(&output) {
            let name = &self.tables[output].name;
            let problem =
                Problem::new(Code::UnassignedOutput, site, format!("no phase writes `{name}`"));
            self.report(problem.help(format!(
                "run a Processor that has an output `{name}`, or send one there with `binds:`"
            )));
        }
    }
}

impl<'h> Ports<'h> {
    fn of(kind: ItemKind, header: &'h hir::Header, body: &'h hir::Body) -> Ports<'h> {
        let mut sites = FxHashMap::default();
        if let hir::Header::Processor(ports) | hir::Header::Network(ports) = header {
            let (inputs, others): (Vec<_>, Vec<_>) =
                ports.iter().partition(|port| port.section == hir::Section::Inputs);
            let names = inputs.iter().chain(&others).map(|port| &port.field.name);
            sites.extend(names.map(|name| (&name.name, name.site)));
        }
        let mut set_with_output = FxHashSet::default();
        let mut visit = |statement: &'h hir::Stmt| {
            if let hir::StmtKind::Output { target, .. } = &statement.kind {
                set_with_output.extend(target.root().bare_name());
            }
        };
        body.statements.iter().for_each(|statement| statement.walk(&mut visit));
        Ports { kind, sites, set_with_output }
    }

    fn site(&self, name: &Name) -> Site {
        self.sites.get(name).copied().unwrap_or(NAME_SITE)
    }
}
