//! Follows a Network's phases in order, making a node for each.

mod firing;

use std::collections::HashSet;

use runs_ir::{
    Arm, Block, Dispatch, Expr, ExprKind, FunctionKind, Linked, Name, Program, Site, StepKind,
    Stmt, StmtKind, Value,
};

use crate::ledger::{Ledger, Purpose, Read, Row};
use crate::model::{Graph, Kind, Location, Node, NodeId, Role};
use crate::order::Order;
use crate::scope::{Home, Origin, Scope};
use crate::text;

/// Sub-Networks are opened a level at a time, for as long as there are at most this many phases.
const MOST_PHASES: usize = 60;
const MOST_LEVELS: usize = 4;

pub(crate) fn graph(program: &Program, produced: &[Name]) -> Graph {
    let root = &program[program.root()];
    let mut tracer = Tracer {
        program,
        ledger: Ledger::default(),
        nodes: Vec::new(),
        order: Order::default(),
        levels: levels_to_open(program),
    };
    let mut scope = tracer.root_scope(root, produced);
    if root.code.kind == FunctionKind::Network {
        tracer.phases(&mut scope, &root.code.body, None);
    } else {
        tracer.lone_firing(&mut scope);
    }
    let Tracer { ledger, mut nodes, order, .. } = tracer;
    let edges = ledger.draw(&mut nodes);
    let ties = order.ties(&nodes, &edges);
    Graph { title: root.code.name.to_string(), key: crate::model::NETWORK_KEY, nodes, edges, ties }
}

struct Tracer<'a> {
    program: &'a Program,
    ledger: Ledger,
    nodes: Vec<Node>,
    order: Order,
    /// How many more levels of sub-Networks to open.
    levels: usize,
}

/// Where a phase or an arc stands.
#[derive(Clone)]
struct Spot {
    number: String,
    row: Row,
}

/// The nodes at the top and at the bottom of a phase.
#[derive(Default)]
struct Ends {
    first: Vec<NodeId>,
    last: Vec<NodeId>,
}

impl<'a> Tracer<'a> {
    fn root_scope(&mut self, root: &'a Linked, produced: &[Name]) -> Scope<'a> {
        let code = &root.code;
        let [inputs, outputs] = [&code.inputs, &code.outputs]
            .map(|ports| ports.iter().map(|&port| &code.local(port).name).collect::<HashSet<_>>());
        let mut scope = Scope::new(root);
        for &port in code.inputs.iter().chain(&code.outputs) {
            let (key, local) = (scope.key(port), code.local(port));
            if scope.homes.contains_key(&key) {
                continue;
            }
            let role = match (inputs.contains(&local.name), outputs.contains(&local.name)) {
                (true, true) if produced.contains(&local.name) => Role::Published,
                (true, true) => Role::State,
                (true, false) => Role::Requires,
                (false, _) => Role::Produces,
            };
            let record = self.ledger.declare(local, role);
            let version = self.ledger.version(record, None, Location::of_name(&root.source));
            scope.homes.insert(key.clone(), vec![Home { record, path: String::new() }]);
            scope.values.insert(key, vec![Origin { version, path: String::new(), is_exact: true }]);
        }
        scope
    }

    /// Traces a list of phases, and gives the nodes at the bottom of the last.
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
            if !is_phase(statement) {
                scope.pass(statement);
                continue;
            }
            position += 1;
            let row = Row { group, leader: NodeId(self.nodes.len()) };
            let spot = Spot { number: format!("{prefix}{position}"), row };
            let ends =
                stacker::maybe_grow(128 << 10, 2 << 20, || self.phase(scope, statement, &spot));
            if !ends.first.is_empty() {
                self.order.follow(&last, &ends.first);
                last = ends.last;
            }
        }
        last
    }

    fn phase(&mut self, scope: &mut Scope<'a>, statement: &'a Stmt, spot: &Spot) -> Ends {
        let site = statement.site;
        match &statement.kind {
            StmtKind::Call { call, writes } => self.firing(scope, (call, writes), site, spot),
            StmtKind::Dispatch(dispatch) => self.dispatch(scope, dispatch, site, spot),
            StmtKind::Range { count, body, .. } => {
                let name = format!("iterate {}", scope.spell(count));
                let group = self.add(scope, Kind::Phase, &name, site, spot);
                self.test(scope, group, spot.row, count);
                self.inside(scope, group, |this, scope| this.phases(scope, body, Some(group)))
            }
            StmtKind::Remove => self.removal(scope, site, spot),
            StmtKind::If { arms, .. } => match &arms[..] {
                [] => Ends::at(self.add(scope, Kind::Action, "skip", site, spot)),
                [arm] if !is_arc(arm) => self.guarded(scope, arm, spot),
                _ => self.arcs(scope, arms, spot),
            },
            _ => Ends::default(),
        }
    }

    fn dispatch(
        &mut self,
        scope: &mut Scope<'a>,
        dispatch: &'a Dispatch,
        site: Site,
        spot: &Spot,
    ) -> Ends {
        let name = format!("dispatch {}", scope.spell_place(&dispatch.list));
        let group = self.add(scope, Kind::Phase, name.trim_end(), site, spot);
        scope.dispatch = Some((dispatch.slot, &dispatch.list));
        if let Some(order) = &dispatch.order {
            let direction = if order.descending { "descending" } else { "ascending" };
            let note = format!("by {} {direction}", scope.spell(&order.key));
            self.nodes[group.0].notes.extend(text::wrap(&note));
            self.test(scope, group, spot.row, &order.key);
        }
        let ends = self.inside(scope, group, |this, scope| {
            let row = Row { group: Some(group), leader: NodeId(this.nodes.len()) };
            let arms = dispatch.body.iter().find_map(|statement| match &statement.kind {
                StmtKind::If { arms, .. } => Some(&arms[..]),
                _ => None,
            });
            let ends = this.arcs(scope, arms.unwrap_or_default(), &Spot { row, ..spot.clone() });
            this.order.follow(&[group], &ends.first);
            if ends.last.is_empty() { vec![group] } else { ends.last }
        });
        scope.dispatch = None;
        ends
    }

    /// Traces a group's contents, and draws what they wrote last under the group.
    fn inside(
        &mut self,
        scope: &mut Scope<'a>,
        group: NodeId,
        contents: impl FnOnce(&mut Self, &mut Scope<'a>) -> Vec<NodeId>,
    ) -> Ends {
        let start = self.ledger.now();
        let last = contents(self, scope);
        self.order.close(group, &last);
        scope.settle(&scope.written_since(start), self.nodes[group.0].group, &mut self.ledger);
        Ends { first: vec![group], last }
    }

    /// Every arc starts from the same values, and they all write to the same new ones.
    fn arcs(&mut self, scope: &mut Scope<'a>, arms: &'a [Arm], spot: &Spot) -> Ends {
        let (before, start) = (scope.values.clone(), self.ledger.now());
        let (mut ends, mut written) = (Ends::default(), Vec::new());
        for (position, arm) in arms.iter().enumerate() {
            let spot = Spot { number: spot.number.clone() + &letters(position), row: spot.row };
            let guard = match arm.condition.kind {
                ExprKind::Constant(Value::Bool(true)) if arms.len() == 1 => String::new(),
                ExprKind::Constant(Value::Bool(true)) => "otherwise".to_owned(),
                _ => scope.spell(&arm.condition),
            };
            self.guard(scope, &guard, &arm.condition, &spot, |this, scope| {
                arm.body.iter().for_each(|statement| scope.pass(statement));
                let action = arm.body.iter().find(|statement| is_phase(statement));
                let own = action.map_or_else(Ends::default, |it| this.phase(scope, it, &spot));
                ends.first.extend(own.first);
                let is_skip = action.is_some_and(|it| matches!(it.kind, StmtKind::If { .. }));
                if !is_skip || arms.len() == 1 || scope.dispatch.is_none() {
                    ends.last.extend(own.last);
                }
            });
            written.extend(scope.written_since(start));
            scope.values.clone_from(&before);
        }
        scope.settle(&written, spot.row.group, &mut self.ledger);
        ends
    }

    fn guarded(&mut self, scope: &mut Scope<'a>, arm: &'a Arm, spot: &Spot) -> Ends {
        let phases: Vec<_> = arm.body.iter().filter(|statement| is_phase(statement)).collect();
        self.guard(scope, &scope.spell(&arm.condition), &arm.condition, spot, |this, scope| {
            match phases[..] {
                [only] if only.step.is_some() => {
                    arm.body.iter().for_each(|statement| scope.pass(statement));
                    this.phase(scope, only, spot)
                }
                _ => {
                    let group = this.add(scope, Kind::Phase, "phases", arm.site, spot);
                    this.inside(scope, group, |this, scope| {
                        this.phases(scope, &arm.body, Some(group))
                    })
                }
            }
        })
    }

    /// Puts a guard on the way into the first node that `guarded` adds. Its text goes on the edge
    /// from the dispatched list or else from the first Record that it reads.
    fn guard<T>(
        &mut self,
        scope: &mut Scope<'a>,
        guard: &str,
        condition: &Expr,
        spot: &Spot,
        guarded: impl FnOnce(&mut Self, &mut Scope<'a>) -> T,
    ) -> T {
        let mut origins = scope.dispatch.map_or(Vec::new(), |(_, list)| scope.origins_at(list));
        origins.extend(scope.origins(condition));
        let mut lines = if guard.is_empty() { Vec::new() } else { text::wrap(guard) };
        let by = NodeId(self.nodes.len());
        for origin in origins {
            let purpose = Purpose::Test(std::mem::take(&mut lines));
            let location = Location::of(&scope.function.source, condition.site);
            self.ledger.read(origin.version, Read { by, row: spot.row, purpose, location });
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
            let read = Read { by, row, purpose: Purpose::Test(Vec::new()), location };
            self.ledger.read(origin.version, read);
        }
    }

    fn add(
        &mut self,
        scope: &Scope<'a>,
        kind: Kind,
        name: &str,
        site: Site,
        spot: &Spot,
    ) -> NodeId {
        let mut notes = if kind == Kind::Phase { text::wrap(name) } else { vec![name.to_owned()] };
        self.nodes.push(Node {
            kind,
            number: spot.number.clone(),
            name: notes.remove(0),
            notes,
            group: spot.row.group,
            location: Location::of(&scope.function.source, site),
            target: None,
        });
        NodeId(self.nodes.len() - 1)
    }
}

impl Ends {
    fn at(node: NodeId) -> Ends {
        Ends { first: vec![node], last: vec![node] }
    }
}

/// Whether the author wrote this, rather than the analyzer.
fn is_phase(statement: &Stmt) -> bool {
    !matches!(statement.kind, StmtKind::Assign { .. } | StmtKind::Require(_))
}

fn is_arc(arm: &Arm) -> bool {
    arm.body.iter().filter_map(|statement| statement.step).any(|step| step.kind == StepKind::Arc)
}

/// `a` to `z`, then `aa`.
fn letters(position: usize) -> String {
    let before = (position / 26).checked_sub(1).map_or(String::new(), letters);
    format!("{before}{}", char::from(b'a' + (position % 26) as u8))
}

fn levels_to_open(program: &Program) -> usize {
    // For each function, how many phases are inside it when `level` levels are open.
    let mut sizes = vec![0usize; program.functions.len()];
    for level in 0..=MOST_LEVELS {
        let size = |function: &Linked| {
            let mut size = 0usize;
            let mut count = |statement: &Stmt| {
                let inner = match &statement.kind {
                    StmtKind::Call { call, .. } => sizes[function.callees[call.callee].0 as usize],
                    _ => 0,
                };
                size = size.saturating_add(inner).saturating_add(is_phase(statement).into());
            };
            if function.code.kind == FunctionKind::Network {
                function.code.body.iter().for_each(|statement| statement.walk(&mut count));
            }
            size
        };
        sizes = program.functions.iter().map(size).collect();
        if sizes[program.root().0 as usize] > MOST_PHASES {
            return level.saturating_sub(1);
        }
    }
    MOST_LEVELS
}
