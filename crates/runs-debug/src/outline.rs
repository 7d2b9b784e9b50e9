//! The steps of each function of a game, and the phases around each step.

use std::sync::Arc;

use runs_analysis::Location;
use runs_ir::{
    Block, Entry, FunctionId, FunctionKind, Game, Linked, LocalId, Place, Projection, Site, Step,
    StepKind, Stmt, StmtKind,
};

/// All the code of a game.
pub(crate) struct GameCode {
    pub(crate) init: Option<Arc<Code>>,
    pub(crate) tick: Arc<Code>,
}

/// Which of a game's two programs runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Init,
    Tick,
}

/// An entry, with an outline of each of its functions.
pub(crate) struct Code {
    pub(crate) stage: Stage,
    pub(crate) entry: Entry,
    outlines: Vec<Outline>,
}

/// A step that a function can stop at.
pub(crate) struct Point {
    pub(crate) site: Site,
    pub(crate) kind: StepKind,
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

impl GameCode {
    pub(crate) fn new(game: &Game) -> GameCode {
        let init = game.init.as_ref().map(|init| Code::new(Stage::Init, init));
        GameCode { init, tick: Code::new(Stage::Tick, &game.tick) }
    }

    pub(crate) fn of(&self, stage: Stage) -> &Arc<Code> {
        self.init.as_ref().filter(|_| stage == Stage::Init).unwrap_or(&self.tick)
    }

    /// A declaration may be here more than once, with other capacities or in both stages.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (&Code, FunctionId)> {
        let stages = self.init.iter().chain([&self.tick]);
        stages.flat_map(|code| (0..code.outlines.len() as u32).map(|i| (&**code, FunctionId(i))))
    }
}

impl Code {
    fn new(stage: Stage, entry: &Entry) -> Arc<Code> {
        let outlines = entry.program.functions.iter().map(Outline::new).collect();
        Arc::new(Code { stage, entry: entry.clone(), outlines })
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Linked {
        &self.entry.program[id]
    }

    /// In the order of the source.
    pub(crate) fn points(&self, function: FunctionId) -> &[Point] {
        &self.outlines[function.0 as usize].points
    }

    /// The step that a site is, or is a part of.
    pub(crate) fn point(&self, function: FunctionId, site: Site) -> Option<&Point> {
        let Outline { points, started } = &self.outlines[function.0 as usize];
        points[..*started.get(site.0 as usize)?].last()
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
}

impl Outline {
    fn new(function: &Linked) -> Outline {
        let mut points = Vec::new();
        let mut pending: Vec<(&Block, Arc<[Repetition]>)> = vec![(&function.code.body, [].into())];
        while let Some((block, around)) = pending.pop() {
            for statement in block {
                points.extend(steps(statement).map(|(site, step)| Point {
                    site,
                    kind: step.kind,
                    around: around.clone(),
                }));
                let inside = match repetition(function, statement) {
                    Some(phase) => around.iter().cloned().chain([phase]).collect(),
                    None => around.clone(),
                };
                pending.extend(statement.blocks().into_iter().map(|inner| (inner, inside.clone())));
            }
        }
        let start = |point: &Point| function.source.range(point.site).start;
        points.sort_by_key(start);
        let started = (function.source.ranges.iter())
            .map(|range| points.partition_point(|point| start(point) <= range.start as usize))
            .collect();
        Outline { points, started }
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
