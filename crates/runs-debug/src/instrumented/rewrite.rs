//! The instrumentation pass: rewrites IR so that it faults where a breakpoint would be hit, and
//! otherwise behaves the same.
//!
//! Each condition is linked in as a function and tested before its step. What it needs from outside
//! the function (`tick`, `slot`, the tick's ports) is passed down as extra parameters, as in lambda
//! lifting.

use std::sync::Arc;

use runs_ir::{
    Block, Call, EntryPoint, Expr, ExprKind, Function, FunctionId, Instance, LinkedFunction, Local,
    LocalId, Place, Program, Projection, Role, Site, Stmt, StmtKind, UnaryOp,
};
use runs_value::{ExtraInput, Field, Type, Value};

use super::watchpoint::insert_watchpoint;
use crate::condition::{NO_SLOT, Operand};
use crate::resolved_breakpoints::{ResolvedBreakpoint, ResolvedBreakpoints};

/// The site of all inserted code, by which a trap is told from the game's own faults.
pub(super) const TRAP_SITE: Site = Site::DEBUGGER;

/// No source can have this name.
const TICK_INPUT: &str = "[tick]";

/// Rewrites one function.
struct Rewriter<'a> {
    resolved: &'a ResolvedBreakpoints,
    id: FunctionId,
    function: Function,
    callees: Vec<FunctionId>,
    /// The new program so far.
    functions: &'a mut Vec<LinkedFunction>,
    /// For each function of the old program so far, its new id and its extra parameters.
    rewritten: &'a [(FunctionId, Vec<Operand>)],
    extra_parameters: Vec<(Operand, LocalId)>,
    /// The slot of the dispatch that is being rewritten.
    slot: Option<LocalId>,
    /// Locals that a condition may read before the function's own code has set them.
    needs_default: Vec<LocalId>,
}

/// Also returns the input that passes `tick`, if a condition needs it.
pub(super) fn instrument(resolved: &ResolvedBreakpoints) -> (EntryPoint, Option<ExtraInput>) {
    let old = &resolved.code.entry;
    let (mut functions, mut rewritten) = (Vec::new(), Vec::<(_, Vec<_>)>::new());
    for (linked, id) in old.program.functions.iter().zip((0..).map(FunctionId)) {
        let callees = linked.callees.iter().map(|callee| rewritten[callee.0 as usize].0).collect();
        let mut rewriter = Rewriter {
            resolved,
            id,
            function: (*linked.code).clone(),
            callees,
            functions: &mut functions,
            rewritten: &rewritten,
            extra_parameters: Vec::new(),
            slot: None,
            needs_default: Vec::new(),
        };
        rewriter.rewrite();
        let Rewriter { mut function, callees, extra_parameters, .. } = rewriter;
        if id == old.program.root() {
            resolved
                .watchpoints
                .iter()
                .for_each(|(path, _)| insert_watchpoint(&mut function, &resolved.code, path));
        }
        rewritten.push((
            FunctionId(functions.len() as u32),
            extra_parameters.into_iter().map(|it| it.0).collect(),
        ));
        functions.push(LinkedFunction {
            code: Arc::new(function),
            callees,
            source: linked.source.clone(),
        });
    }
    let needs_tick =
        rewritten.last().is_some_and(|(_, extra_parameters)| !extra_parameters.is_empty());
    let tick_input = needs_tick.then(|| ExtraInput::new(&old.requires, TICK_INPUT.into()));
    let requires = tick_input.as_ref().map_or(&old.requires, ExtraInput::requires).clone();
    (EntryPoint { program: Arc::new(Program { functions }), requires, ..old.clone() }, tick_input)
}

pub(super) fn expr(ty: Type, kind: ExprKind) -> Expr {
    Expr { site: TRAP_SITE, ty, kind }
}

pub(super) fn int(n: i64) -> Expr {
    expr(Type::INT, ExprKind::Constant(Value::Int(n)))
}

pub(super) fn statement(kind: StmtKind) -> Stmt {
    Stmt { site: TRAP_SITE, step: None, kind }
}

pub(super) fn read(function: &Function, place: &Place) -> Expr {
    let whole = expr(function.local(place.local).ty.clone(), ExprKind::Local(place.local));
    place.path.iter().cloned().fold(whole, project)
}

pub(super) fn project(whole: Expr, part: Projection) -> Expr {
    expr(part.part_of(&whole.ty).clone(), ExprKind::Project(whole.into(), part.into()))
}

pub(super) fn add_local(function: &mut Function, name: &str, ty: Type) -> LocalId {
    function.locals.push(Local { name: name.into(), ty });
    LocalId(function.locals.len() as u32 - 1)
}

impl Rewriter<'_> {
    fn rewrite(&mut self) {
        let mut body = std::mem::take(&mut self.function.body);
        self.block(&mut body);
        let defaults = self.needs_default.iter().map(|&local| {
            let ty = &self.function.local(local).ty;
            let value = expr(ty.clone(), ExprKind::Constant(ty.default_value()));
            statement(StmtKind::Assign { place: local.into(), value })
        });
        self.function.body = defaults.chain(body).collect();
    }

    fn block(&mut self, block: &mut Block) {
        for mut old in std::mem::take(block) {
            block.extend(old.step.and_then(|_| self.trap(old.site)));
            self.statement(&mut old);
            block.push(old);
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        let outer_slot = self.slot;
        let inner_slot = match &statement.kind {
            StmtKind::Dispatch(dispatch) => Some(dispatch.slot),
            _ => outer_slot,
        };
        // A dispatch finds its list before it has a slot.
        let (places, operands) = statement.operands_mut();
        let projections = places.into_iter().flat_map(|place| &mut place.path);
        projections.filter_map(Projection::index_mut).for_each(|index| self.rewrite_calls(index));
        self.slot = inner_slot;
        operands.into_iter().for_each(|operand| self.rewrite_calls(operand));
        statement.blocks_mut().into_iter().for_each(|block| self.block(block));
        match &mut statement.kind {
            StmtKind::Call { call, .. } => self.pass_extra_arguments(call),
            StmtKind::If { arms, .. } => {
                for arm in arms {
                    arm.prelude.splice(..0, arm.step.and_then(|_| self.trap(arm.site)));
                }
            }
            _ => {}
        }
        self.slot = outer_slot;
    }

    fn rewrite_calls(&mut self, root: &mut Expr) {
        root.walk_mut(&mut |inner| {
            if let ExprKind::Call(call) = &mut inner.kind {
                self.pass_extra_arguments(call);
            }
        });
    }

    fn pass_extra_arguments(&mut self, call: &mut Call) {
        let callee = self.resolved.code.function(self.id).callees[call.callee];
        let (_, extra_parameters) = &self.rewritten[callee.0 as usize];
        call.arguments.extend(extra_parameters.iter().map(|operand| self.operand(operand)));
    }

    /// A statement that faults if a breakpoint at that site is hit, if there is one.
    fn trap(&mut self, site: Site) -> Option<Stmt> {
        let resolved = self.resolved.by_site.get(&(self.id, site))?;
        let conditions = resolved.iter().map(|breakpoint| self.call_condition(breakpoint));
        let hit = expr(Type::Bool, ExprKind::Or(conditions.collect()));
        let missed = expr(Type::Bool, ExprKind::Unary(UnaryOp::Not, hit.into()));
        Some(statement(StmtKind::Require(missed)))
    }

    fn call_condition(&mut self, breakpoint: &ResolvedBreakpoint) -> Expr {
        let Some(condition) = &breakpoint.condition else {
            return expr(Type::Bool, ExprKind::Constant(Value::Bool(true)));
        };
        let first = self.functions.len() as u32;
        self.functions.extend(condition.entry.program.functions.iter().map(|linked| {
            LinkedFunction {
                callees: linked.callees.iter().map(|callee| FunctionId(first + callee.0)).collect(),
                ..linked.clone()
            }
        }));
        let root = &self.functions[self.functions.len() - 1].code;
        self.function.callees.push(Instance {
            name: root.name.clone(),
            capacities: Vec::new(),
            type_arguments: Vec::new(),
        });
        self.callees.push(FunctionId(self.functions.len() as u32 - 1));
        let argument = |(field, operand): &(Field, Operand)| match self.operand(operand) {
            value if value.ty == field.ty => value,
            // The slot of a table is a member.
            slot => expr(field.ty.clone(), ExprKind::Cast(slot.into())),
        };
        let arguments = condition.operands.iter().map(argument).collect();
        expr(Type::Bool, ExprKind::Call(Call { callee: self.callees.len() - 1, arguments }))
    }

    fn operand(&mut self, operand: &Operand) -> Expr {
        let is_root = self.id == self.resolved.code.entry.program.root();
        let place = match (operand, self.slot) {
            (Operand::Own(binding), _) => {
                if !matches!(binding.role, Role::Element | Role::LoopVariable) {
                    self.require_default(binding.place.local);
                }
                binding.place.clone()
            }
            (Operand::Slot, Some(slot)) => slot.into(),
            (Operand::Slot, None) if is_root => return int(NO_SLOT),
            (&Operand::Root(local, _), _) if is_root => {
                self.require_default(local);
                local.into()
            }
            (&Operand::Root(_, Some((tick, port))), _) if tick == self.id => {
                self.require_default(port);
                port.into()
            }
            _ => self.extra_parameter(operand).into(),
        };
        read(&self.function, &place)
    }

    /// Native code must never read what is not set. An output that is also an input is set at once.
    fn require_default(&mut self, local: LocalId) {
        let Function { inputs, outputs, .. } = &self.function;
        let name = &self.function.local(local).name;
        let is_copied = outputs.contains(&local)
            && inputs.iter().any(|&it| self.function.local(it).name == *name);
        if !(is_copied || inputs.contains(&local) || self.needs_default.contains(&local)) {
            self.needs_default.push(local);
        }
    }

    fn extra_parameter(&mut self, operand: &Operand) -> LocalId {
        if let Some((_, local)) = self.extra_parameters.iter().find(|(known, _)| known == operand) {
            return *local;
        }
        let local = match operand {
            Operand::Root(id, _) => {
                add_local(&mut self.function, "", self.resolved.code.root().local(*id).ty.clone())
            }
            Operand::Tick => add_local(&mut self.function, TICK_INPUT, Type::INT),
            _ => add_local(&mut self.function, "", Type::INT),
        };
        self.function.inputs.push(local);
        self.extra_parameters.push((operand.clone(), local));
        local
    }
}
