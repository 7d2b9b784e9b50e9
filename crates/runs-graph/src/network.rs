//! Builds the graph of a Network by one walk of its IR in the order of execution, with a node for
//! each phase.

mod firing;

use std::collections::HashSet;

use runs_ir::{
    Arm, Block, Dispatch, Expr, ExprKind, FunctionKind, LinkedFunction, Program, Site, StepKind,
    Stmt, StmtKind,
};
use runs_value::{Name, Value};

use crate::constraints::ConstraintBuilder;
use crate::def_use::{DefUse, Read, ReadKind, Row};
use crate::model::{Graph, Location, Node, NodeId, NodeKind, Role};
use crate::phases::{has_earlier_step, is_computation, is_phase};
use crate::scope::{Destination, Origin, Scope};
use crate::text;

/// Sub-Networks are opened a level at a time, for as long as there are at most this many phases.
const MAX_PHASES: usize = 60;
const MAX_LEVELS: usize = 4;

pub(crate) fn graph(program: &Program, produced: &[Name]) -> Graph {
    let root = &program[program.root()];
    let mut builder = GraphBuilder {
        program,
        def_use: DefUse::default(),
        nodes: Vec::new(),
        constraints: ConstraintBuilder::default(),
        levels: levels_to_expand(program),
    };
    let mut scope = builder.root_scope(root, produced);
    if root.code.kind == FunctionKind::Network {
        builder.phases(&mut scope, &root.code.body, None);
    } else {
        builder.lone_firing(&mut scope);
    }
    let GraphBuilder { def_use, mut nodes, constraints, .. } = builder;
    let edges = def_use.draw(&mut nodes);
    let rank_constraints = constraints.finish(&nodes, &edges);
    Graph {
        title: root.code.name.to_string(),
        legend: crate::model::NETWORK_LEGEND,
        nodes,
        edges,
        rank_constraints,
    }
}

struct GraphBuilder<'a> {
    program: &'a Program,
    def_use: DefUse,
    nodes: Vec<Node>,
    constraints: ConstraintBuilder,
    /// How many more levels of sub-Networks to open.
    levels: usize,
}

/// The number and the row of a phase or an arc.
#[derive(Clone)]
struct Placement {
    number: String,
    row: Row,
}

/// The nodes at the top and at the bottom of a phase.
#[derive(Default)]
struct PhaseEnds {
    first: Vec<NodeId>,
    last: Vec<NodeId>,
}

impl<'a> GraphBuilder<'a> {
    fn root_scope(&mut self, root: &'a LinkedFunction, produced: &[Name]) -> Scope<'a> {
        let code = &root.code;
        let [inputs, outputs] = [&code.inputs, &code.outputs]
            .map(|ports| ports.iter().map(|&port| &code.local(port).name).collect::<HashSet<_>>());
        let mut scope = Scope::new(root);
        for &port in code.inputs.iter().chain(&code.outputs) {
            let (key, local) = (scope.key(port), code.local(port));
            if scope.destinations.contains_key(&key) {
                continue;
            }
            let role = match (inputs.contains(&local.name), outputs.contains(&local.name)) {
                (true, true) if produced.contains(&local.name) => Role::Published,
                (true, true) => Role::State,
                (true, false) => Role::Requires,
                (false, _) => Role::Produces,
            };
            let record = self.def_use.declare(local, role);
            let version = self.def_use.version(record, None, Location::of_name(&root.source));
            scope
                .destinations
                .insert(key.clone(), vec![Destination { record, path: String::new() }]);
            scope.values.insert(key, vec![Origin { version, path: String::new(), is_exact: true }]);
        }
        scope
    }

    /// Visits a list of phases, and gives the nodes at the bottom of the last.
    fn phases(
        &mut self,
        scope: &mut Scope<'a>,
        block: &'a Block,
        group: Option<NodeId>,
    ) -> Vec<NodeId> {
        let prefix = group.map_or(String::new(), |it| format!("{}.", self.nodes[it.0].number));
        let mut last = Vec::from_iter(group);
        let mut position = 0;
        for statement in block {
            if !is_phase(statement, block) {
                scope.track_temporary(statement);
                continue;
            }
            position += 1;
            let row = Row { group, leader: NodeId(self.nodes.len()) };
            let placement = Placement { number: format!("{prefix}{position}"), row };
            let ends = stacker::maybe_grow(128 << 10, 2 << 20, || {
                self.phase(scope, statement, &placement)
            });
            if !ends.first.is_empty() {
                self.constraints.add_sequence(&last, &ends.first);
                last = ends.last;
            }
        }
        last
    }

    fn phase(
        &mut self,
        scope: &mut Scope<'a>,
        statement: &'a Stmt,
        placement: &Placement,
    ) -> PhaseEnds {
        let site = statement.site;
        match &statement.kind {
            StmtKind::Call { call, writes } => self.firing(scope, (call, writes), site, placement),
            StmtKind::Dispatch(dispatch) => self.dispatch(scope, dispatch, site, placement),
            StmtKind::Range { end: count, body, .. } => {
                let name = format!("iterate {}", scope.expr_text(count));
                let group = self.add(scope, NodeKind::Phase, &name, site, placement);
                self.test(scope, group, placement.row, count);
                self.inside(scope, group, |this, scope| this.phases(scope, body, Some(group)))
            }
            StmtKind::Remove => self.removal(scope, site, placement),
            StmtKind::If { arms, .. } => match &arms[..] {
                [] => PhaseEnds::at(self.add(scope, NodeKind::Action, "skip", site, placement)),
                [arm] if !is_arc(arm) => self.guarded(scope, arm, placement),
                _ => self.arcs(scope, arms, placement),
            },
            _ => PhaseEnds::default(),
        }
    }

    fn dispatch(
        &mut self,
        scope: &mut Scope<'a>,
        dispatch: &'a Dispatch,
        site: Site,
        placement: &Placement,
    ) -> PhaseEnds {
        let name = format!("dispatch {}", scope.place_text(&dispatch.list));
        let group = self.add(scope, NodeKind::Phase, name.trim_end(), site, placement);
        scope.dispatch = Some((dispatch.slot, &dispatch.list));
        if let Some(order) = &dispatch.order {
            let direction = if order.descending { "descending" } else { "ascending" };
            let note = format!("by {} {direction}", scope.expr_text(&order.key));
            self.nodes[group.0].notes.extend(text::wrap(&note));
            self.test(scope, group, placement.row, &order.key);
        }
        let ends = self.inside(scope, group, |this, scope| {
            let row = Row { group: Some(group), leader: NodeId(this.nodes.len()) };
            let arms = dispatch.body.iter().find_map(|statement| match &statement.kind {
                StmtKind::If { arms, .. } => Some(&arms[..]),
                _ => None,
            });
            let ends =
                this.arcs(scope, arms.unwrap_or_default(), &Placement { row, ..placement.clone() });
            this.constraints.add_sequence(&[group], &ends.first);
            if ends.last.is_empty() { vec![group] } else { ends.last }
        });
        scope.dispatch = None;
        ends
    }

    /// Visits a group's contents, and draws what they wrote last under the group.
    fn inside(
        &mut self,
        scope: &mut Scope<'a>,
        group: NodeId,
        contents: impl FnOnce(&mut Self, &mut Scope<'a>) -> Vec<NodeId>,
    ) -> PhaseEnds {
        let start = self.def_use.next_version();
        let last = contents(self, scope);
        self.constraints.set_bottom(group, &last);
        scope.merge_writes(
            &scope.written_since(start),
            self.nodes[group.0].group,
            &mut self.def_use,
        );
        PhaseEnds { first: vec![group], last }
    }

    /// Every arc starts from the same values, and they all write to the same new ones.
    fn arcs(&mut self, scope: &mut Scope<'a>, arms: &'a [Arm], placement: &Placement) -> PhaseEnds {
        let (before, start) = (scope.values.clone(), self.def_use.next_version());
        let (mut ends, mut written) = (PhaseEnds::default(), Vec::new());
        for (position, arm) in arms.iter().enumerate() {
            let placement = Placement {
                number: placement.number.clone() + &letters(position),
                row: placement.row,
            };
            let guard = match arm.condition.kind {
                ExprKind::Constant(Value::Bool(true)) if arms.len() == 1 => String::new(),
                ExprKind::Constant(Value::Bool(true)) => "otherwise".to_owned(),
                _ => scope.expr_text(&arm.condition),
            };
            arm.prelude.iter().for_each(|statement| scope.track_temporary(statement));
            self.guard(scope, &guard, &arm.condition, &placement, |this, scope| {
                arm.body.iter().for_each(|statement| scope.track_temporary(statement));
                let action = arm.body.iter().find(|statement| is_phase(statement, &arm.body));
                let own =
                    action.map_or_else(PhaseEnds::default, |it| this.phase(scope, it, &placement));
                ends.first.extend(own.first);
                let is_skip = action.is_some_and(|it| matches!(it.kind, StmtKind::If { .. }));
                if !is_skip || arms.len() == 1 || scope.dispatch.is_none() {
                    ends.last.extend(own.last);
                }
            });
            written.extend(scope.written_since(start));
            scope.values.clone_from(&before);
        }
        scope.merge_writes(&written, placement.row.group, &mut self.def_use);
        ends
    }

    fn guarded(&mut self, scope: &mut Scope<'a>, arm: &'a Arm, placement: &Placement) -> PhaseEnds {
        let phases: Vec<_> = arm.body.iter().filter(|it| is_phase(it, &arm.body)).collect();
        arm.prelude.iter().for_each(|statement| scope.track_temporary(statement));
        self.guard(
            scope,
            &scope.expr_text(&arm.condition),
            &arm.condition,
            placement,
            |this, scope| match phases[..] {
                [only] if only.step.is_some() || has_earlier_step(only) => {
                    arm.body.iter().for_each(|statement| scope.track_temporary(statement));
                    this.phase(scope, only, placement)
                }
                _ => {
                    let group = this.add(scope, NodeKind::Phase, "phases", arm.site, placement);
                    this.inside(scope, group, |this, scope| {
                        this.phases(scope, &arm.body, Some(group))
                    })
                }
            },
        )
    }

    /// Puts a guard on the way into the first node that `guarded` adds. Its text goes on the edge
    /// from the dispatched list or else from the first Record that it reads.
    fn guard<T>(
        &mut self,
        scope: &mut Scope<'a>,
        guard: &str,
        condition: &Expr,
        placement: &Placement,
        guarded: impl FnOnce(&mut Self, &mut Scope<'a>) -> T,
    ) -> T {
        let mut origins = scope.dispatch.map_or(Vec::new(), |(_, list)| scope.origins_at(list));
        origins.extend(scope.origins(condition));
        let mut lines = if guard.is_empty() { Vec::new() } else { text::wrap(guard) };
        let by = NodeId(self.nodes.len());
        for origin in origins {
            let kind = ReadKind::Test(std::mem::take(&mut lines));
            let location = Location::of(&scope.function.source, condition.site);
            self.def_use.read(origin.version, Read { by, row: placement.row, kind, location });
        }
        let result = guarded(self, scope);
        if !lines.is_empty() {
            let word = if guard == "otherwise" { "" } else { "if " };
            self.nodes[by.0].notes.extend(text::wrap(&format!("{word}{guard}")));
        }
        result
    }

    /// Draws what a group's count or order reads.
    fn test(&mut self, scope: &Scope<'a>, by: NodeId, row: Row, expr: &Expr) {
        for origin in scope.origins(expr) {
            let location = Location::of(&scope.function.source, expr.site);
            let read = Read { by, row, kind: ReadKind::Test(Vec::new()), location };
            self.def_use.read(origin.version, read);
        }
    }

    fn add(
        &mut self,
        scope: &Scope<'a>,
        kind: NodeKind,
        name: &str,
        site: Site,
        placement: &Placement,
    ) -> NodeId {
        let mut notes =
            if kind == NodeKind::Phase { text::wrap(name) } else { vec![name.to_owned()] };
        self.nodes.push(Node {
            kind,
            number: placement.number.clone(),
            name: notes.remove(0),
            notes,
            group: placement.row.group,
            location: Location::of(&scope.function.source, site),
            target: None,
        });
        NodeId(self.nodes.len() - 1)
    }
}

impl PhaseEnds {
    fn at(node: NodeId) -> PhaseEnds {
        PhaseEnds { first: vec![node], last: vec![node] }
    }
}

fn is_arc(arm: &Arm) -> bool {
    arm.body.iter().filter_map(|statement| statement.step).any(|step| step.kind == StepKind::Arc)
}

/// `a` to `z`, then `aa`.
fn letters(position: usize) -> String {
    let before = (position / 26).checked_sub(1).map_or(String::new(), letters);
    format!("{before}{}", char::from(b'a' + (position % 26) as u8))
}

fn levels_to_expand(program: &Program) -> usize {
    // For each function, how many phases are inside it when `level` levels are open.
    let mut sizes = vec![0usize; program.functions.len()];
    for level in 0..=MAX_LEVELS {
        let size = |function: &LinkedFunction| {
            let mut size = 0usize;
            let mut count = |statement: &Stmt| {
                let inner = match &statement.kind {
                    StmtKind::Call { call, .. } => sizes[function.callees[call.callee].0 as usize],
                    _ => 0,
                };
                size =
                    size.saturating_add(inner).saturating_add((!is_computation(statement)).into());
            };
            if function.code.kind == FunctionKind::Network {
                function.code.body.iter().for_each(|statement| statement.walk(&mut count));
            }
            size
        };
        sizes = program.functions.iter().map(size).collect();
        if sizes[program.root().0 as usize] > MAX_PHASES {
            return level.saturating_sub(1);
        }
    }
    MAX_LEVELS
}
