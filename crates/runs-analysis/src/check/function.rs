//! Whole functions: their ports as locals, their body, and what must hold when it ends.

use runs_ir::{
    DeclName, Field, Function, FunctionKind, LocalId, Name, Role, Site, StepKind, StmtKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assigned::Assigned;
use super::call::with_capacities;
use super::convert::converts;
use super::declaration::Meaning;
use super::defaults::default_of;
use super::expr::Expect;
use super::flow::{Claim, Fact, Need};
use super::scope::Entry;
use super::signature::Signature;
use super::{CheckedBody, Checker, header, settle};
use crate::db::{Db, Package};
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::items::{Item, ItemKind, NAME_SITE};
use crate::notes::Symbol;
use crate::shapes::{is_sized_integer, map_open_bounds, open_capacities};

/// A function that evaluates one expression over some variables, into the output `value`.
pub(crate) fn check_expression(
    db: &dyn Db,
    package: Package,
    variables: &[Field],
    expr: &hir::Expr,
) -> CheckedBody {
    let name = DeclName { package: package.key(db).clone(), qualified: "expression".into() };
    let walk = |checker: &mut Checker<'_>| {
        let inputs = variables.iter().map(|variable| checker.port(variable, Role::Input)).collect();
        let value = checker.infer(expr, Expect::Nothing);
        let output = checker.locals.add("value", value.ty.clone());
        checker.emit(expr.site, None, StmtKind::Assign { place: output.into(), value });
        checker.finish(FunctionKind::Expression, inputs, vec![output])
    };
    settle(|| Checker::new(db, package, name.clone()), walk).0
}

/// A Network with this signature that runs `target` once, wired by name. Its one site is the
/// target's name.
pub(crate) fn check_wired<'db>(
    db: &'db dyn Db,
    package: Package,
    signature: &Signature,
    target: Item<'db>,
) -> CheckedBody {
    let name = DeclName { package: package.key(db).clone(), qualified: "[game]".into() };
    let walk = |checker: &mut Checker<'db>| {
        let ports = Ports {
            kind: ItemKind::Network,
            sites: FxHashMap::default(),
            set_with_output: FxHashSet::default(),
        };
        let (inputs, outputs) = checker.ports(signature, &ports, &[]);
        if let Some(callee) = checker.as_callee(target, NAME_SITE) {
            let target =
                hir::Path { site: NAME_SITE, prefix: None, name: callee.name.qualified.clone() };
            let firing =
                hir::Firing { site: NAME_SITE, target, arguments: None, binds: Vec::new() };
            checker.fire_callee(&callee, &firing, None);
        }
        checker.finish(FunctionKind::Network, inputs, outputs)
    };
    settle(|| Checker::new(db, package, name.clone()), walk).0
}

/// What the source says about a function's ports, beyond their types.
struct Ports<'h> {
    kind: ItemKind,
    /// Where each name is declared, as an output if it is one.
    sites: FxHashMap<&'h Name, Site>,
    set_with_output: FxHashSet<&'h Name>,
}

impl<'db> Checker<'db> {
    pub(super) fn function(
        &mut self,
        item: Item<'db>,
        body: &hir::Body,
        capacities: &[Option<u32>],
    ) -> Function {
        let (header, kind) = (header(self.db, item), item.kind(self.db));
        let Meaning::Code(signature) = &header.meaning else {
            unreachable!("only code has a body")
        };
        self.report.incomplete = header.report.incomplete;
        let ports = Ports::of(kind, item.header(self.db), body);
        let (inputs, outputs) = self.ports(signature, &ports, capacities);

        for condition in &body.preconditions {
            let (step, condition) = (self.step(StepKind::Statement), self.condition(condition));
            self.flow.facts.extend(self.facts_if(&condition, true));
            self.emit(condition.site, step, StmtKind::Require(condition));
        }
        self.statements(&body.statements);
        self.phases(&body.phases);

        let is_garbled = item.has_syntax_error(self.db);
        for (&output, field) in outputs.iter().zip(&signature.outputs) {
            let site = ports.site(&field.name);
            if kind == ItemKind::Processor {
                self.require_set(output, &[], Need::Return(site));
            } else if signature.input(&field.name).is_none() && !is_garbled {
                self.require_written(output, site);
            }
        }
        self.report_if_untracked();
        self.report.incomplete |= is_garbled;
        let kind = match kind {
            ItemKind::Processor => FunctionKind::Processor,
            _ => FunctionKind::Network,
        };
        self.finish(kind, inputs, outputs)
    }

    pub(super) fn report_unsettled(&mut self) {
        let problem = Problem::new(
            Code::LimitExceeded,
            NAME_SITE,
            "the types of this body's locals do not settle",
        );
        self.report(problem.help("give a type to each local that starts as `[]` or `none`"));
    }

    fn ports(
        &mut self,
        signature: &Signature,
        ports: &Ports<'_>,
        capacities: &[Option<u32>],
    ) -> (Vec<LocalId>, Vec<LocalId>) {
        let is_top_level = ports.kind == ItemKind::Network;
        let mut capacities = capacities.iter().copied();
        let mut inputs = FxHashMap::default();
        let mut input = |field: &Field| {
            let sized = Field { ty: with_capacities(&field.ty, &mut capacities), ..field.clone() };
            let local = self.port(&sized, if is_top_level { Role::Requires } else { Role::Input });
            inputs.insert(field.name.clone(), local);
            local
        };
        let input_locals = signature.inputs.iter().map(&mut input).collect();

        let mut output_locals = Vec::new();
        for field in &signature.outputs {
            let site = ports.site(&field.name);
            let given: Vec<_> =
                capacities.by_ref().take(open_capacities(&field.ty, None).len()).collect();
            let ty = with_capacities(&field.ty, &mut given.iter().copied());
            let output = match given.iter().any(Option::is_some) {
                true => self.locals.add(field.name.clone(), ty),
                false => self.growing_local(&field.name, site, &ty),
            };
            self.outputs.by_name.insert(field.name.clone(), output);
            match inputs.get(&field.name) {
                Some(&input) => self.start_as_input(output, input, field, ports),
                None => {
                    self.name_port(
                        &field.name,
                        output,
                        if is_top_level { Role::Produces } else { Role::Output },
                    );
                    self.start_alone(output, field, ports);
                }
            }
            output_locals.push(output);
        }
        self.outputs.written.clear();
        (input_locals, output_locals)
    }

    fn port(&mut self, field: &Field, role: Role) -> LocalId {
        let local = self.locals.add(field.name.clone(), field.ty.clone());
        self.name_port(&field.name, local, role);
        local
    }

    fn name_port(&mut self, name: &Name, local: LocalId, role: Role) {
        let variable = self.variable(local, role, Symbol::Part(self.name.clone(), name.clone()));
        self.scope.bind(name.clone(), Entry::Variable(variable));
    }

    fn start_as_input(
        &mut self,
        output: LocalId,
        input: LocalId,
        field: &Field,
        ports: &Ports<'_>,
    ) {
        let site = ports.site(&field.name);
        let [from, to] = [input, output]
            .map(|local| map_open_bounds(&self.locals[local].ty, &mut |_| runs_ir::Bound::Open(0)));
        let would_wrap =
            from != to && is_sized_integer(to.without_optional()) && from == runs_ir::Type::INT;
        if !converts(&from, &to) || would_wrap {
            return self.start_alone(output, field, ports);
        }
        self.store(output.into(), self.locals.read(input, site), site, None);
        if from == to && !ports.set_with_output.contains(&field.name) {
            // Every assignment would update both, so they may as well be one.
            return self.name_port(
                &field.name,
                output,
                if ports.kind == ItemKind::Network { Role::State } else { Role::Output },
            );
        }
        self.outputs.twins.insert(input, output);
        if from == to {
            self.flow.facts.push(Fact { claim: Claim::Mirrors { output, input }, site });
        }
    }

    fn start_alone(&mut self, output: LocalId, field: &Field, ports: &Ports<'_>) {
        let is_variable_list = field.ty.as_list().is_some_and(|list| !list.bound.is_exact());
        if ports.kind == ItemKind::Processor && field.default.is_none() && !is_variable_list {
            self.flow.assigned.insert(output, Assigned::nothing());
            return;
        }
        let site = ports.site(&field.name);
        let value = default_of(field, &self.locals[output].ty, site);
        self.store(output.into(), value, site, None);
    }

    fn require_written(&mut self, output: LocalId, site: Site) {
        if !self.outputs.written.contains(&output) && !self.outputs.excused.contains(&output) {
            let name = &self.locals[output].name;
            let problem =
                Problem::new(Code::UnassignedOutput, site, format!("no phase writes `{name}`"));
            self.report(problem.help(format!(
                "run a Processor that has an output `{name}`, or send one there with `binds:`"
            )));
        }
    }

    fn finish(
        &mut self,
        kind: FunctionKind,
        inputs: Vec<LocalId>,
        outputs: Vec<LocalId>,
    ) -> Function {
        // Code with a hole in it may have meant to read more than it does.
        if !self.report.incomplete {
            let unused = self.locals.unused();
            self.report.problems.extend(unused);
        }
        Function {
            name: self.name.clone(),
            kind,
            locals: std::mem::take(&mut self.locals.declared),
            inputs,
            outputs,
            callees: self.callees.drain(..).collect(),
            bindings: std::mem::take(&mut self.scope.bindings),
            body: std::mem::take(&mut self.block),
        }
    }
}

impl<'h> Ports<'h> {
    fn of(kind: ItemKind, header: &'h hir::Header, body: &'h hir::Body) -> Ports<'h> {
        let mut sites = FxHashMap::default();
        if let hir::Header::Processor(ports) | hir::Header::Network(ports) = header {
            let (inputs, others): (Vec<_>, Vec<_>) =
                ports.iter().partition(|port| port.section == hir::Section::Inputs);
            sites.extend(
                inputs
                    .iter()
                    .chain(&others)
                    .map(|port| (&port.field.name.name, port.field.name.site)),
            );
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
