//! The steps of each function of a game, and the phases around each step.

use std::sync::{Arc, OnceLock};

use runs_analysis::Location;
use runs_interp::Interpreter;
use runs_ir::{
    BindingId, Block, DeclName, Entry, Expr, Function, FunctionId, FunctionKind, Linked, LocalId,
    Place, Projection, Site, Step, StepKind, Stmt, StmtKind, Type,
};

use crate::follow::Anchor;
use crate::path::{Key, StatePath};

/// A tick, an `init` or a view, with an outline of each of its functions.
pub(crate) struct Code {
    pub(crate) entry: Entry,
    pub(crate) interpreter: Interpreter,
    /// If this is a view, the type of the state that its inputs come from.
    viewed: Option<Type>,
    /// Each is made when it is first needed.
    outlines: Vec<OnceLock<Outline>>,
}

/// A step that a function can stop at.
pub(crate) struct Point {
    pub(crate) site: Site,
    pub(crate) kind: StepKind,
    pub(crate) scope: Option<BindingId>,
    /// From the outermost inwards.
    pub(crate) around: Arc<[Repetition]>,
}

/// A phase that runs other steps again and again. Stepping treats it as a call.
#[derive(Clone)]
pub(crate) enum Repetition {
    /// `list` is spelt as in the source. It is `None` if the list has no name.
    Dispatch {
        site: Site,
        list: Option<String>,
    },
    Iterate {
        site: Site,
        round: LocalId,
    },
}

struct Outline {
    /// In the order of the source.
    points: Vec<Point>,
    /// For each site, how many of the points start no later than it does.
    started: Vec<usize>,
}

impl Code {
    pub(crate) fn new(entry: &Entry) -> Code {
        let outlines = entry.program.functions.iter().map(|_| OnceLock::new()).collect();
        Code { entry: entry.clone(), interpreter: Interpreter::new(entry), viewed: None, outlines }
    }

    pub(crate) fn of_view(view: &Entry, tick: &Entry) -> Code {
        Code { viewed: Some(tick.state.clone()), ..Code::new(view) }
    }

    /// The type of the game's state.
    pub(crate) fn state(&self) -> &Type {
        self.viewed.as_ref().unwrap_or(&self.entry.state)
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.outlines.len() as u32).map(FunctionId)
    }

    pub(crate) fn root(&self) -> &Function {
        &self.function(self.entry.program.root()).code
    }

    /// A declaration may be here more than once, with other capacities.
    pub(crate) fn functions_of(&self, name: &DeclName) -> impl Iterator<Item = FunctionId> {
        self.functions().filter(move |&id| self.function(id).code.name == *name)
    }

    /// The root's output, or a view's input, that holds the state entry that a path starts with.
    pub(crate) fn state_local(&self, path: &StatePath) -> Option<LocalId> {
        let Key::Field(name) = path.0.first()? else { return None };
        self.state().as_record()?.field(name)?;
        let root = self.root();
        let ports = if self.viewed.is_some() { &root.inputs } else { &root.outputs };
        ports.iter().copied().find(|&id| root.local(id).name == *name)
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Linked {
        &self.entry.program[id]
    }

    /// In the order of the source.
    pub(crate) fn points(&self, function: FunctionId) -> &[Point] {
        &self.outline(function).points
    }

    /// The step that a site is, or is a part of.
    pub(crate) fn point(&self, function: FunctionId, site: Site) -> Option<&Point> {
        Some(&self.points(function)[self.position(function, site)?])
    }

    pub(crate) fn anchor(&self, function: FunctionId, site: Site) -> Option<Anchor> {
        Some(Anchor::new(
            self.function(function),
            self.points(function),
            self.position(function, site)?,
        ))
    }

    /// How deep a stack is, counting its calls and the phases that they are inside.
    pub(crate) fn depth(&self, stack: impl Iterator<Item = (FunctionId, Site)>) -> usize {
        let phases = |(function, site)| self.point(function, site).map_or(0, |at| at.around.len());
        stack.map(|call| 1 + phases(call)).sum()
    }

    pub(crate) fn locate(&self, function: FunctionId, site: Site) -> Location {
        let source = &self.function(function).source;
        Location { file: source.file.clone(), range: source.range(site) }
    }

    fn position(&self, function: FunctionId, site: Site) -> Option<usize> {
        self.outline(function).started.get(site.0 as usize)?.checked_sub(1)
    }

    fn outline(&self, id: FunctionId) -> &Outline {
        self.outlines[id.0 as usize].get_or_init(|| {
            let (source, points) = (&self.function(id).source, points(self.function(id)));
            let started_by =
                |start| points.partition_point(|it| source.range(it.site).start <= start);
            let started =
                source.ranges.iter().map(|range| started_by(range.start as usize)).collect();
            Outline { points, started }
        })
    }
}

/// In the order of the source.
pub(crate) fn points(function: &Linked) -> Vec<Point> {
    let mut points = Vec::new();
    let mut pending: Vec<(&Block, Arc<[Repetition]>)> = vec![(&function.code.body, [].into())];
    while let Some((block, around)) = pending.pop() {
        for statement in block {
            points.extend(steps(statement).map(|(site, step)| Point {
                site,
                kind: step.kind,
                scope: step.scope,
                around: around.clone(),
            }));
            let inside = match repetition(function, statement) {
                Some(phase) => around.iter().cloned().chain([phase]).collect(),
                None => around.clone(),
            };
            pending.extend(statement.blocks().into_iter().map(|inner| (inner, inside.clone())));
        }
    }
    points.sort_by_key(|point| function.source.range(point.site).start);
    points
}

/// The expressions of a statement itself, without those in its blocks.
pub(crate) fn expressions(statement: &Stmt) -> Vec<&Expr> {
    match &statement.kind {
        StmtKind::Assign { place, value } => {
            [value].into_iter().chain(place.path.iter().filter_map(Projection::index)).collect()
        }
        StmtKind::Call { call, .. } => call.arguments.iter().collect(),
        StmtKind::Require(only)
        | StmtKind::Range { count: only, .. }
        | StmtKind::Each { list: only, .. } => vec![only],
        StmtKind::If { arms, .. } => arms.iter().map(|arm| &arm.condition).collect(),
        StmtKind::Dispatch(dispatch) => dispatch.order.iter().map(|order| &order.key).collect(),
        StmtKind::Break | StmtKind::Remove => Vec::new(),
    }
}

/// The steps of a statement itself, without those in its blocks.
fn steps(statement: &Stmt) -> impl Iterator<Item = (Site, Step)> {
    let arms = match &statement.kind {
        StmtKind::If { arms, .. } => &arms[..],
        _ => &[],
    };
    let all = arms.iter().map(|arm| (arm.site, arm.step)).chain([(statement.site, statement.step)]);
    all.filter_map(|(site, step)| Some((site, step?)))
}

fn repetition(function: &Linked, statement: &Stmt) -> Option<Repetition> {
    let site = statement.site;
    match &statement.kind {
        StmtKind::Dispatch(dispatch) => {
            Some(Repetition::Dispatch { site, list: spell(function, &dispatch.list) })
        }
        StmtKind::Range { variable, .. } if function.code.kind == FunctionKind::Network => {
            Some(Repetition::Iterate { site, round: *variable })
        }
        _ => None,
    }
}

fn spell(function: &Linked, place: &Place) -> Option<String> {
    let local = function.code.local(place.local);
    let (mut text, mut ty) = (local.name.to_string(), &local.ty);
    for projection in &place.path {
        text += &match projection {
            Projection::Field(position) => format!(".{}", ty.as_record()?.fields()[*position].name),
            Projection::Index { index, .. } => format!("[{}]", function.source.text(index.site)),
            Projection::Present => String::new(),
        };
        ty = projection.part_of(ty);
    }
    (!local.name.is_empty()).then_some(text)
}
