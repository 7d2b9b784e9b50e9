//! Step tables, which are to this debugger what line tables are to others: the steps that each
//! function can stop at, and the loop phases around each step.

use std::sync::{Arc, OnceLock};

use runs_analysis::{Location, bundled_packages};
use runs_interp::Interpreter;
use runs_ir::{
    BindingId, Block, EntryPoint, Function, FunctionId, FunctionKind, LinkedFunction, LocalId,
    Metering, Place, Projection, Role, Site, Step, StepKind, Stmt, StmtKind,
};
use runs_value::{DeclName, Name, Region, Type};

use crate::path::{Key, StatePath};
use crate::position_map::Anchor;
use crate::sources::Sources;
use crate::stop::Stop;

/// A tick, an `init` or a view, with a step table for each of its functions.
pub(crate) struct DebugCode {
    pub(crate) entry: EntryPoint,
    pub(crate) interpreter: Interpreter,
    /// If this is a view, the type of the state that its inputs come from.
    viewed_state: Option<Type>,
    /// If this is a test, the site of each `advance` and the tick that it calls.
    advances: Vec<(Site, FunctionId)>,
    /// The keys of the bundled packages.
    bundled: Vec<Name>,
    /// Each is built lazily.
    tables: Vec<OnceLock<StepTable>>,
}

/// A step that a function can stop at.
pub(crate) struct StepInfo {
    pub(crate) site: Site,
    pub(crate) kind: StepKind,
    pub(crate) scope: Option<BindingId>,
    /// The enclosing loop phases, outermost first.
    pub(crate) loops: Arc<[LoopPhase]>,
}

/// A phase that runs other steps repeatedly. Stepping treats it as a call.
#[derive(Clone)]
pub(crate) enum LoopPhase {
    /// `list` is spelt as in the source. It is `None` if the list has no name.
    Dispatch {
        site: Site,
        list: Option<String>,
        ty: Type,
    },
    Iterate {
        site: Site,
        round: LocalId,
    },
}

struct StepTable {
    /// In the order of the source.
    steps: Vec<StepInfo>,
    /// For each site, how many of the steps start no later than it does.
    steps_started: Vec<usize>,
}

impl DebugCode {
    pub(crate) fn new(entry: &EntryPoint, sources: &Sources) -> DebugCode {
        let tables = entry.program.functions.iter().map(|_| OnceLock::new()).collect();
        DebugCode {
            entry: entry.clone(),
            interpreter: Interpreter::new(entry),
            viewed_state: None,
            advances: advances(&entry.program[entry.program.root()]),
            bundled: bundled_packages(sources.db())
                .map(|it| it.key(sources.db()).clone())
                .collect(),
            tables,
        }
    }

    pub(crate) fn of_view(view: &EntryPoint, tick: &EntryPoint, sources: &Sources) -> DebugCode {
        DebugCode { viewed_state: Some(tick.state.clone()), ..DebugCode::new(view, sources) }
    }

    /// The type of the game's state.
    pub(crate) fn state(&self) -> &Type {
        self.viewed_state.as_ref().unwrap_or(&self.entry.state)
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.tables.len() as u32).map(FunctionId)
    }

    pub(crate) fn root(&self) -> &Function {
        &self.function(self.entry.program.root()).code
    }

    pub(crate) fn is_test(&self) -> bool {
        self.root().kind == FunctionKind::Test
    }

    /// Whether a call from this site of the root is a test's tick.
    pub(crate) fn is_advance(&self, site: Site) -> bool {
        self.advances.iter().any(|&(advance, _)| advance == site)
    }

    pub(crate) fn is_bundled(&self, function: FunctionId) -> bool {
        self.bundled.contains(&self.function(function).code.name.package)
    }

    /// The locals of the root that are the tick's own names. A test has other ports besides.
    pub(crate) fn tick_names(&self) -> impl Iterator<Item = (LocalId, Region)> {
        let root = self.root();
        let outputs = root.outputs.iter().map(|&id| (id, Region::Produces));
        let ports = outputs.chain(root.inputs.iter().map(|&id| (id, Region::Requires)));
        ports.filter_map(move |(id, otherwise)| {
            if !self.is_test() {
                let (region, _) = self.entry.home(&root.local(id).name, otherwise);
                return (region == otherwise || otherwise == Region::Produces)
                    .then_some((id, region));
            }
            match root.bindings.iter().find(|it| it.place.local == id)?.role {
                Role::State => Some((id, Region::State)),
                Role::Requires => Some((id, Region::Requires)),
                Role::Produces => Some((id, Region::Produces)),
                _ => None,
            }
        })
    }

    /// If this is a test, its tick and the port there for one of the tick's names.
    pub(crate) fn port_in_tick(&self, name: LocalId) -> Option<(FunctionId, LocalId)> {
        let (_, tick) = *self.advances.first()?;
        let (code, wanted) = (&self.function(tick).code, self.root().local(name));
        let mut ports = code.outputs.iter().chain(&code.inputs);
        Some((tick, *ports.find(|&&port| code.local(port) == wanted)?))
    }

    /// The instances of a declaration: one for each set of capacities and type arguments that it
    /// is used with.
    pub(crate) fn functions_of(&self, name: &DeclName) -> impl Iterator<Item = FunctionId> {
        self.functions().filter(move |&id| self.function(id).code.name == *name)
    }

    /// The root's output, or a view's input, that holds the state entry that a path starts with.
    pub(crate) fn state_local(&self, path: &StatePath) -> Option<LocalId> {
        let Key::Field(name) = path.0.first()? else { return None };
        self.state().as_record()?.field(name)?;
        let root = self.root();
        let ports = if self.viewed_state.is_some() { &root.inputs } else { &root.outputs };
        ports.iter().copied().find(|&id| root.local(id).name == *name)
    }

    pub(crate) fn function(&self, id: FunctionId) -> &LinkedFunction {
        &self.entry.program[id]
    }

    /// In the order of the source.
    pub(crate) fn steps(&self, function: FunctionId) -> &[StepInfo] {
        &self.table(function).steps
    }

    /// The step that a site is, or is a part of.
    pub(crate) fn step_at(&self, function: FunctionId, site: Site) -> Option<&StepInfo> {
        Some(&self.steps(function)[self.position(function, site)?])
    }

    pub(crate) fn anchor(&self, function: FunctionId, site: Site) -> Option<Anchor> {
        Some(Anchor::new(
            self.function(function),
            self.steps(function),
            self.position(function, site)?,
        ))
    }

    /// How deep a stack is, counting its calls and the phases that they are inside.
    pub(crate) fn depth(&self, stack: impl Iterator<Item = (FunctionId, Site)>) -> usize {
        let phases = |(function, site)| self.step_at(function, site).map_or(0, |at| at.loops.len());
        stack.map(|call| 1 + phases(call)).sum()
    }

    pub(crate) fn locate(&self, function: FunctionId, site: Site) -> Location {
        let source = &self.function(function).source;
        Location { file: source.file.clone(), range: source.range(site) }
    }

    fn position(&self, function: FunctionId, site: Site) -> Option<usize> {
        self.table(function).steps_started.get(site.0 as usize)?.checked_sub(1)
    }

    fn table(&self, id: FunctionId) -> &StepTable {
        self.tables[id.0 as usize].get_or_init(|| {
            let (source, steps) = (&self.function(id).source, collect_steps(self.function(id)));
            let started_by =
                |start| steps.partition_point(|it| source.range(it.site).start <= start);
            let steps_started =
                source.ranges.iter().map(|range| started_by(range.start as usize)).collect();
            StepTable { steps, steps_started }
        })
    }
}

/// In the order of the source.
pub(crate) fn collect_steps(function: &LinkedFunction) -> Vec<StepInfo> {
    let mut steps = Vec::new();
    let mut pending: Vec<(&Block, Arc<[LoopPhase]>)> = vec![(&function.code.body, [].into())];
    while let Some((block, loops)) = pending.pop() {
        for statement in block {
            steps.extend(own_steps(statement).map(|(site, step)| StepInfo {
                site,
                kind: step.kind,
                scope: step.scope,
                loops: loops.clone(),
            }));
            let inside = match loop_phase(function, statement) {
                Some(phase) => loops.iter().cloned().chain([phase]).collect(),
                None => loops.clone(),
            };
            pending.extend(statement.blocks().into_iter().map(|inner| (inner, inside.clone())));
        }
    }
    steps.sort_by_key(|step_info| function.source.range(step_info.site).start);
    steps
}

/// A test runs `init` in the same way as a tick, at the site of its title.
fn advances(root: &LinkedFunction) -> Vec<(Site, FunctionId)> {
    let mut found = Vec::new();
    for outer in root.code.body.iter().filter(|it| it.site != Stop::NAME) {
        outer.walk(&mut |statement| {
            if let StmtKind::Range { metering: Metering::PerIteration, body, .. } = &statement.kind
            {
                found.extend(body.iter().filter_map(|inner| match &inner.kind {
                    StmtKind::Call { call, .. } => Some((inner.site, root.callees[call.callee])),
                    _ => None,
                }));
            }
        });
    }
    found
}

/// The steps of a statement itself, without those in its blocks.
fn own_steps(statement: &Stmt) -> impl Iterator<Item = (Site, Step)> {
    let arms = match &statement.kind {
        StmtKind::If { arms, .. } => &arms[..],
        _ => &[],
    };
    let all = arms.iter().map(|arm| (arm.site, arm.step)).chain([(statement.site, statement.step)]);
    all.filter_map(|(site, step)| Some((site, step?)))
}

fn loop_phase(function: &LinkedFunction, statement: &Stmt) -> Option<LoopPhase> {
    let site = statement.site;
    match &statement.kind {
        StmtKind::Dispatch(dispatch) => {
            let ty = function.code.type_at(&dispatch.list).clone();
            Some(LoopPhase::Dispatch { site, list: format_place(function, &dispatch.list), ty })
        }
        StmtKind::Range { variable, .. } if function.code.kind == FunctionKind::Network => {
            Some(LoopPhase::Iterate { site, round: *variable })
        }
        _ => None,
    }
}

fn format_place(function: &LinkedFunction, place: &Place) -> Option<String> {
    let local = function.code.local(place.local);
    let (mut text, mut ty) = (local.name.to_string(), &local.ty);
    for projection in &place.path {
        text += &match projection {
            Projection::Field(position) => format!(".{}", ty.as_record()?.fields()[*position].name),
            Projection::Index { index, .. } => format!("[{}]", function.source.text(index.site)),
            Projection::Present => String::new(),
            &Projection::MemberField { member, field } => {
                format!(".{}", ty.as_enum()?.fields(member).fields()[field].name)
            }
        };
        ty = projection.part_of(ty);
    }
    (!local.name.is_empty()).then_some(text)
}
