//! Tests: the game that one starts, and the statements `advance` and `expect`.

use std::rc::Rc;

use runs_ir::{HostValue, Instance, Role, Site};
use runs_value::{Field, Repr, Type, Value};

use super::InferenceContext;
use super::call::Callee;
use super::expr::Expectation;
use super::literal::LiteralKind;
use super::scope::ScopeEntry;
use super::write_back::{Destination, Target};
use crate::access_path::VariableId;
use crate::diagnostic::{Code, Problem};
use crate::game::tested_game;
use crate::hir::{self, ExprId};
use crate::items::{Item, NAME_SITE};
use crate::shapes::{UINT64, integer_of, is_integer};
use crate::symbol::{Symbol, Usage};
use crate::tables::{AdvanceInfo, ExpectInfo, PlaceOrigin, StatementResolution};

/// A larger operand is not shown, since each `expect` would have to copy it.
const MAX_OPERAND_BYTES: u64 = 1 << 20;

/// The tick, and the test's variable for each of its inputs and outputs.
pub(super) struct TestedGame<'db> {
    tick: Callee<'db>,
    inputs: Vec<VariableId>,
    outputs: Vec<VariableId>,
    frame_numbers: Vec<VariableId>,
}

impl<'db> InferenceContext<'db> {
    pub(super) fn test_function(&mut self, item: Item<'db>, body: &hir::Body) {
        let failed = self.add_variable("failed", Type::INT.optional());
        self.tables.outputs.push(failed);
        let seed = body.seed.as_ref().and_then(|seed| self.seed(seed)).unwrap_or(0);
        self.test = Some(match tested_game(self.db, self.package) {
            Ok((tick, init)) => self.start_game(*tick, *init, seed).ok_or("its tick has errors"),
            Err(reason) => Err(reason),
        });
        // Starting the game recorded the names of the tick and of `init` at this site.
        self.record_name(NAME_SITE, Usage::Declare, || Symbol::Item(item.name(self.db)));
        self.has_references = body.has_references;
        self.statements(&body.statements);
        self.check_flow_budget();
        self.report.incomplete |= item.has_syntax_error(self.db);
    }

    pub(super) fn advance(&mut self, site: Site, written: &hir::Expr) {
        let count = self.infer(written, Expectation::None);
        self.require(count, "`advance` needs a number of ticks", is_integer);
        let game = match self.test.clone() {
            Some(Ok(game)) => game,
            Some(Err(reason)) => {
                let message = "this package has no tick for `advance` to run";
                return self.report(Problem::new(Code::UnknownName, site, message).help(reason));
            }
            None => return self.report(outside_test("advance", site)),
        };
        let arguments = game.inputs.iter().map(|&input| self.implicit_read(site, input)).collect();
        let destinations = game.outputs.iter().enumerate().map(|(output, &variable)| {
            let (place, origin) = (variable.into(), PlaceOrigin::SameName);
            Destination { output, site, target: Target::Place { place, name: None, origin } }
        });
        let wiring = self.wire_call(site, &game.tick, arguments, destinations.collect());
        for &input in &game.inputs {
            self.track_write(&input.into(), &self.tables[input].ty.clone(), site);
        }
        let info = AdvanceInfo { wiring, frame_numbers: game.frame_numbers.clone() };
        self.record_statement(site, StatementResolution::Advance(Box::new(info)));
    }

    pub(super) fn expect(&mut self, site: Site, condition: &hir::Expr) {
        self.condition(condition);
        self.flow.facts.extend(self.facts_if(condition, true));
        if self.test.is_none() {
            let help = "to check an input, list the condition under `preconditions:`";
            return self.report(outside_test("expect", site).help(help));
        }
        let mut shown = Vec::new();
        self.shown_operands(condition, true, &mut shown);
        self.shown_loop_variables(condition, &mut shown);
        let output_for = |id| {
            let value = Field::new("value".into(), self.tables.expr_type(id).clone());
            let name = format!("operand{}", self.tables.outputs.len());
            let output = self.add_variable(name, Type::shape(vec![value]).optional());
            self.tables.outputs.push(output);
            (id, output)
        };
        let operands = shown.into_iter().map(output_for).collect();
        self.tables.has_compound_exprs = true;
        let info = ExpectInfo { condition: condition.site, operands };
        self.record_statement(site, StatementResolution::Expect(info));
    }

    /// As `--seed` takes it: the bits of a `uint64`.
    fn seed(&mut self, written: &hir::Expr) -> Option<u64> {
        let seed = self.infer(written, Expectation::CoerceTo(&UINT64));
        let seed = self.require(seed, "a seed must be an integer", is_integer);
        integer_of(&self.evaluate(written)?, &seed.ty).map(|seed| seed as u64)
    }

    /// Declares the test's variables at their defaults, and runs `init`.
    fn start_game(
        &mut self,
        tick: Item<'db>,
        init: Option<Item<'db>>,
        seed: u64,
    ) -> Option<Rc<TestedGame<'db>>> {
        let tick = self.as_callee(tick, NAME_SITE)?;
        let signature = tick.signature;
        let (mut names, mut state, mut frame_numbers) = (Vec::new(), Vec::new(), Vec::new());
        for field in &signature.inputs {
            let variable = self.add_variable(field.name.clone(), field.ty.clone());
            match signature.host_values.iter().find(|(name, _)| *name == field.name) {
                Some((_, HostValue::DeltaTime)) => {
                    let seconds = 1.0 / self.package.game(self.db).tick_rate;
                    self.start_as(variable, Value::Float(seconds));
                }
                Some((_, HostValue::FrameNumber)) => {
                    self.start_as(variable, Value::Int(0));
                    frame_numbers.push(variable);
                }
                None => self.start_at_default(variable, field, NAME_SITE),
            }
            let is_state = signature.output(&field.name).is_some();
            state.extend(is_state.then(|| field.clone()));
            names.push((variable, if is_state { Role::State } else { Role::Requires }));
        }
        let inputs: Vec<_> = names.iter().map(|&(variable, _)| variable).collect();
        let mut outputs = Vec::new();
        for (field, ty) in signature.outputs.iter().zip(self.tick_output_types(&tick)) {
            outputs.push(signature.input(&field.name).map_or_else(
                || {
                    let variable = self.add_variable(field.name.clone(), ty);
                    self.start_at_default(variable, field, NAME_SITE);
                    names.push((variable, Role::Produces));
                    variable
                },
                |(input, _)| inputs[input],
            ));
        }
        let bindings: Vec<_> = (names.into_iter())
            .map(|(variable, role)| {
                let name = self.tables[variable].name.clone();
                let symbol = Symbol::Part(tick.name.clone(), name.clone());
                (name, self.new_binding(variable, role, symbol))
            })
            .collect();

        // `init` sees only the state and the seed, and its other outputs are dropped.
        if let Some(init) = init.and_then(|init| self.as_callee(init, NAME_SITE)) {
            let mark = self.scope.mark();
            for (name, binding) in bindings.iter().filter(|(_, it)| it.role == Role::State) {
                self.scope.insert(name.clone(), ScopeEntry::Variable(binding.clone()));
            }
            self.run_init(init.signature.seed_input(&state), seed, init);
            self.scope.rewind(mark);
        }
        for (name, binding) in bindings {
            self.bind(&name, binding);
        }
        self.tables.entry = std::mem::take(&mut self.effects);
        Some(Rc::new(TestedGame { tick, inputs, outputs, frame_numbers }))
    }

    /// With the capacities that they have in a game.
    fn tick_output_types(&mut self, tick: &Callee<'db>) -> Vec<Type> {
        let capacities = tick.signature.capacities_as_tick();
        let has_open_lists = !capacities.is_empty();
        let instance = Instance { name: tick.name.clone(), capacities, type_arguments: Vec::new() };
        let inferred = has_open_lists.then(|| self.inferred_outputs(tick, &instance, NAME_SITE));
        let declared = || tick.signature.outputs.iter().map(|field| field.ty.clone()).collect();
        inferred.flatten().unwrap_or_else(declared)
    }

    fn run_init(&mut self, seed_input: Option<&Field>, seed: u64, init: Callee<'db>) {
        if let Some(Field { name, ty, .. }) = seed_input
            && let Some(bits) = ty.repr().and_then(Repr::bits)
        {
            let variable = self.add_variable(name.clone(), ty.clone());
            self.start_as(variable, Value::Int(bits.from_pattern(seed)));
            let symbol = Symbol::Part(init.name.clone(), name.clone());
            let binding = self.new_binding(variable, Role::Requires, symbol);
            self.scope.insert(name.clone(), ScopeEntry::Variable(binding));
        }
        let entry = std::mem::take(&mut self.effects);
        self.wire_by_name(init);
        if let Some(call) = self.tables.statements.get_mut(&NAME_SITE) {
            for dropped in std::mem::take(&mut call.effects.bindings) {
                self.variables[dropped.variable].is_read = true;
            }
        }
        self.effects = entry;
    }

    fn start_as(&mut self, variable: VariableId, value: Value) {
        let id = self.synthetic_ids.next_at(NAME_SITE);
        let value = self.record_constant(id, self.tables[variable].ty.clone(), value);
        self.copy_value(variable, value);
    }

    /// Finds the loops' variables that a condition reads, which tell in what iteration it failed.
    fn shown_loop_variables(&self, part: &hir::Expr, shown: &mut Vec<ExprId>) {
        match &part.kind {
            hir::ExprKind::Path(path) => {
                let binding = self.scope.binding(&path.name).filter(|_| path.prefix.is_none());
                if binding.is_some_and(|it| it.role == Role::LoopVariable)
                    && !shown.contains(&part.id())
                    && self.can_show(part.id())
                {
                    shown.push(part.id());
                }
            }
            // Its own variables may have the same names.
            hir::ExprKind::Comprehension(_) => {}
            _ => part.operands().into_iter().for_each(|it| self.shown_loop_variables(it, shown)),
        }
    }

    fn can_show(&self, id: ExprId) -> bool {
        self.tables.expr(id).is_some() && {
            let ty = self.tables.expr_type(id);
            *ty != Type::Unknown && ty.layout().size <= MAX_OPERAND_BYTES
        }
    }

    /// Finds the values that explain why a condition was false.
    fn shown_operands(&mut self, condition: &hir::Expr, is_whole: bool, shown: &mut Vec<ExprId>) {
        use hir::ExprKind as Hir;
        let operands = match &condition.kind {
            Hir::And(_) | Hir::Or(_) | Hir::Unary(hir::UnaryOp::Not, _) => {
                let parts = condition.operands().into_iter();
                return parts.for_each(|part| self.shown_operands(part, false, shown));
            }
            Hir::Compare(..) | Hir::Call(..) => condition.operands(),
            Hir::Is { operand, .. } => vec![&**operand],
            _ if is_whole => Vec::new(),
            _ => vec![condition],
        };
        for operand in operands {
            let is_literal = match &operand.kind {
                Hir::Path(path) => !self.names_a_value(path),
                _ => {
                    let mut has_variable = false;
                    operand.walk(&mut |part| {
                        has_variable |=
                            self.tables.expr(part.id()).is_some_and(|it| it.place.is_some());
                    });
                    !has_variable && self.literal_kind(operand) != LiteralKind::Typed
                }
            };
            if !is_literal && self.can_show(operand.id()) {
                shown.push(operand.id());
            }
        }
    }
}

fn outside_test(word: &str, site: Site) -> Problem {
    Problem::new(Code::Syntax, site, format!("`{word}` must be inside a `test`"))
}
