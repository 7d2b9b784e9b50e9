//! Profiles the top-level phases of a tick as native code, by timing prefixes of it.
//!
//! Ordinary ticks have no timers. Instead, there is a program for the first phase, one for the
//! first two, and so on. Each is timed on a copy of the memory, and a phase is charged what it
//! adds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use runs_ir::{
    Block, EntryPoint, Expr, ExprKind, Function, FunctionKind, Game, Machine, Site, Stmt, StmtKind,
};
use runs_value::Memory;

use crate::{Engine, LoadError};

/// The quickest of this many runs counts, since noise only ever adds time.
const ROUNDS: usize = 9;
/// A small game's tick is too short for the clock, so a round runs it on as many copies as fill this.
const BATCH_BYTES: usize = 16 << 10;

/// Times the phases of one version of a game. It can go to another thread.
pub struct PhaseTimer {
    tick: EntryPoint,
    /// What a run costs before any phase.
    baseline: Box<dyn Machine>,
    /// Each phase, and a machine that stops after it.
    phases: Vec<(PhaseTime, Box<dyn Machine>)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PhaseTime {
    /// What it calls, or such as `dispatch ships`. A tick that is a Processor is one phase.
    pub name: String,
    /// In the tick's file, from 1.
    pub line: u32,
    pub time: Duration,
}

impl PhaseTimer {
    /// Compiles the game once for each phase, so call it off the game's thread, and keep the result
    /// until the next reload.
    pub fn new(game: &Game) -> Result<PhaseTimer, LoadError> {
        let tick = game.tick.clone();
        let root = &tick.program[tick.program.root()];
        let body = &root.code.body;
        let is_network = root.code.kind == FunctionKind::Network;
        let mut starts: Vec<_> = (0..body.len()).filter(|&i| is_phase(&body[i])).collect();
        let mut names: Vec<_> = phases(body).map(|phase| name(&tick, phase)).collect();
        if !is_network || starts.is_empty() {
            starts = vec![starts.first().copied().unwrap_or(body.len())];
            names = vec![root.code.name.to_string()];
        }
        let load = |end| Engine::Jit.compile(&prefix(&tick, end));
        let ends = starts.iter().skip(1).copied().chain([body.len()]);
        let phases = starts.iter().zip(ends).zip(names).map(|((&start, end), name)| {
            let site = body.get(start).map_or(Site(0), |stmt| stmt.site);
            let line = root.source.file.position(root.source.range(site).start).line;
            Ok((PhaseTime { name, line, time: Duration::ZERO }, load(end)?))
        });
        let phases = phases.collect::<Result<_, LoadError>>()?;
        Ok(PhaseTimer { baseline: load(starts[0])?, phases, tick })
    }

    /// Times the tick that would follow this memory, such as a clone of `Runner::memory`. `None` if
    /// the memory has other types than this game's, or if that tick faults.
    pub fn measure(&mut self, memory: &Memory) -> Option<Vec<PhaseTime>> {
        memory.suits(&self.tick).then_some(())?;
        let mut copies = vec![memory.clone(); (BATCH_BYTES / memory.size()).clamp(1, 64)];
        let mut before = quickest(&mut *self.baseline, memory, &mut copies)?;
        let times = self.phases.iter_mut().map(|(phase, machine)| {
            let so_far = quickest(&mut **machine, memory, &mut copies)?.max(before);
            Some(PhaseTime {
                time: so_far - std::mem::replace(&mut before, so_far),
                ..phase.clone()
            })
        });
        times.collect()
    }
}

fn quickest(machine: &mut dyn Machine, memory: &Memory, copies: &mut [Memory]) -> Option<Duration> {
    (0..ROUNDS).try_fold(Duration::MAX, |best, _| {
        for copy in &mut *copies {
            copy.clone_from(memory);
        }
        let start = Instant::now();
        copies.iter_mut().try_for_each(|copy| machine.run(copy)).ok()?;
        Some(best.min(start.elapsed() / copies.len() as u32))
    })
}

fn is_phase(stmt: &Stmt) -> bool {
    let has_guard = |arms: &[runs_ir::Arm]| arms.iter().any(|arm| arm.step.is_some());
    stmt.step.is_some() || matches!(&stmt.kind, StmtKind::If { arms, .. } if has_guard(arms))
}

/// The statements of each phase. Only the first of them has its step.
fn phases(block: &[Stmt]) -> impl Iterator<Item = &[Stmt]> {
    block.chunk_by(|_, next| !is_phase(next)).filter(|statements| is_phase(&statements[0]))
}

fn name(tick: &EntryPoint, phase: &[Stmt]) -> String {
    let root = &tick.program[tick.program.root()].code;
    // The others only compute values for it.
    let is_action = |stmt: &&Stmt| {
        matches!(stmt.kind, StmtKind::Call { .. } | StmtKind::Dispatch(_))
            || stmt.blocks().into_iter().flatten().any(is_phase)
    };
    match &phase.iter().rfind(is_action).unwrap_or(&phase[0]).kind {
        StmtKind::Call { call, .. } => {
            let callee = &root.callees[call.callee].name;
            let own =
                callee.qualified.split_once(':').filter(|_| callee.package == root.name.package);
            own.map_or(callee.to_string(), |(_, name)| name.into())
        }
        StmtKind::Dispatch(dispatch) => {
            let (list, mut name) = (&dispatch.list, String::from("dispatch "));
            name += &root.local(list.local).name;
            let mut ty = &root.local(list.local).ty;
            for step in &list.path {
                if let (runs_ir::Projection::Field(i), Some(record)) = (step, ty.as_record()) {
                    name += &format!(".{}", record.fields()[*i].name);
                }
                ty = step.part_of(ty);
            }
            name
        }
        StmtKind::Range { body, .. } => format!("iterate {}", names(tick, [body])),
        StmtKind::If { arms, otherwise } => {
            names(tick, arms.iter().map(|arm| &arm.body).chain([otherwise]))
        }
        _ => "skip".into(),
    }
}

/// A group goes by the phases inside it.
fn names<'a>(tick: &EntryPoint, blocks: impl IntoIterator<Item = &'a Block>) -> String {
    let inside = blocks.into_iter().flat_map(|block| phases(block));
    let mut names: Vec<_> = inside.map(|phase| name(tick, phase)).collect();
    names.dedup();
    if names.is_empty() { "skip".into() } else { names.join(", ") }
}

/// The tick, with only the first statements of its root.
fn prefix(tick: &EntryPoint, statements: usize) -> EntryPoint {
    let mut program = (*tick.program).clone();
    let root = program.functions.last_mut().expect("a program has a root");
    let produces = tick.produces.as_record().expect("a region is a record");
    let is_whole = statements == root.code.body.len();
    // What a later phase would have produced must still be written.
    let defaults = root.code.outputs.iter().filter(|_| !is_whole).filter_map(|&output| {
        let (_, field) = produces.field(&root.code.local(output).name)?;
        let (site, kind) = (Site(0), ExprKind::Constant(field.default_value()));
        let value = Expr { site, ty: field.ty.clone(), kind };
        Some(Stmt { site, step: None, kind: StmtKind::Assign { place: output.into(), value } })
    });
    let body = defaults.chain(root.code.body[..statements].iter().cloned()).collect();
    root.code = Arc::new(Function { body, ..(*root.code).clone() });
    EntryPoint { program: Arc::new(program), ..tick.clone() }
}
