//! A launched game, its breakpoints, and where it is at rest.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{Diagnostic, File, Location, Package};
use runs_runtime::Report;
use runs_workspace::{BuildError, OpenError, Workspace, read_text};
use rustc_hash::FxHashMap;

use crate::breakpoints::{Breakpoint, BreakpointId, Placed, Placer, Traps, Unplaced};
use crate::evaluate::{EvaluateError, evaluate};
use crate::frames::Frame;
use crate::outline::GameCode;
use crate::run::{Controls, Halt, Motion, Run};
use crate::stop::Stop;
use crate::timeline::Timeline;
use crate::variable::Variable;

pub struct Debugger {
    workspace: Workspace,
    package: Package,
    code: Arc<GameCode>,
    controls: Arc<Controls>,
    breakpoints: FxHashMap<File, Vec<(BreakpointId, Placed)>>,
    /// `None` while a [`Run`] has it.
    timeline: Option<Timeline>,
    stop: Option<Arc<Stop>>,
}

#[derive(Debug, Clone, Default)]
pub struct Launch {
    /// A package's folder, any folder, or one file.
    pub program: PathBuf,
    /// Another tick than the package's own.
    pub entry: Option<String>,
    /// A file with one line of inputs a tick.
    pub inputs: Option<PathBuf>,
    /// The game ends after this many ticks.
    pub ticks: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Build(#[from] BuildError),
    /// The inputs are wrong, or the game is too large.
    #[error("{0}")]
    Start(String),
}

pub enum Event {
    Stopped(Arc<Stop>),
    /// The last tick is complete, or the game was resumed after a fault.
    Ended(Box<Report>),
}

impl Debugger {
    /// Compiles the game and runs none of it, not even `init`.
    pub fn launch(launch: &Launch) -> Result<Debugger, LaunchError> {
        let mut workspace = Workspace::new(&runs_workspace::home());
        let package = workspace.open(&launch.program)?;
        let game = workspace.game(package, launch.entry.as_deref())?;
        let code = Arc::new(GameCode::new(&game));
        let timeline = Some(Timeline::new(game, launch).map_err(LaunchError::Start)?);
        let (controls, breakpoints) = Default::default();
        Ok(Debugger { workspace, package, code, controls, breakpoints, timeline, stop: None })
    }

    /// Puts the bundled packages where frames inside them say that they are.
    pub fn write_bundled_sources(&self) -> std::io::Result<()> {
        self.workspace.write_bundled()
    }

    /// Replaces a file's breakpoints, also during a run, and says where each one stops.
    pub fn set_breakpoints(
        &mut self,
        path: &Path,
        wanted: &[Breakpoint],
    ) -> Vec<Result<Location, Unplaced>> {
        let db = self.workspace.db();
        let Some(file) = self.workspace.file(path) else {
            return vec![Err(Unplaced::ForeignFile); wanted.len()];
        };
        let has_changed = read_text(path).is_ok_and(|text| text != *file.source(db).text);
        let placer = Placer::new(db, &self.code, file);
        let mut kept = Vec::new();
        let place = |&Breakpoint { id, line }| {
            if has_changed {
                return Err(Unplaced::ChangedFile);
            }
            let placed = placer.place(line)?;
            kept.push((id, placed.clone()));
            Ok(placed.location)
        };
        let locations = wanted.iter().map(place).collect();
        self.breakpoints.insert(file, kept);
        self.controls.set_traps(Traps::new(&self.code, self.breakpoints.values().flatten()));
        locations
    }

    /// How locations spell the source at a path.
    pub fn own_path(&self, path: &Path) -> Option<&Path> {
        Some(&self.workspace.file(path)?.source(self.workspace.db()).path)
    }

    /// `None` if the game is running already. Before the first stop, any step goes to the entry.
    pub fn resume(&mut self, motion: Motion) -> Option<Run> {
        let (timeline, from) = (self.timeline.take()?, self.stop.take());
        Some(Run::new(timeline, self.code.clone(), self.controls.clone(), from.as_deref(), motion))
    }

    /// Asks the run to stop. A tick that is running as native code finishes first.
    pub fn pause(&self) {
        self.controls.pause();
    }

    /// Takes the game back from a run.
    pub fn halt(&mut self, Halt { timeline, event }: Halt) -> Event {
        self.timeline = Some(timeline);
        if let Event::Stopped(stop) = &event {
            self.stop = Some(stop.clone());
        }
        event
    }

    pub fn evaluate(
        &self,
        stop: &Stop,
        frame: &Frame,
        expression: &str,
    ) -> Result<Variable, EvaluateError> {
        evaluate(self.workspace.db(), self.package, stop, frame, expression)
    }
}

/// A run would otherwise go on for ever.
impl Drop for Debugger {
    fn drop(&mut self) {
        self.pause();
    }
}

impl LaunchError {
    /// The errors in the source that stand in the way.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            LaunchError::Build(error) => &error.diagnostics,
            LaunchError::Open(_) | LaunchError::Start(_) => &[],
        }
    }
}
