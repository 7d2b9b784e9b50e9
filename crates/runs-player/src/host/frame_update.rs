//! Frame updates: what has changed since a page's last frame. They own their data, so they can
//! leave the game's thread.

use std::path::Path;

use runs_ir::Game;
use runs_runtime::{FaultReport, MarkKind, Rerun, Runner, Save, Side};
use runs_value::Memory;
use runs_workspace::Asset;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::recording::Recording;
use super::{PlayerHost, Replay};
use crate::audio::AudioUpdate;
use crate::controls;
use crate::scene::Scene;

/// A timeline shows this many of the newest marks, and every reload that lost a value.
const MAX_MARKS: usize = 300;
const MAX_PROBLEMS: usize = 20;

/// The change counters at the time of a frame. The next update is a delta against them.
#[derive(Clone, Copy)]
pub(crate) struct Revision {
    changes: u64,
    steps: u64,
    audio: usize,
    assets: u64,
}

/// What one frame has that the last did not.
pub(crate) struct FrameUpdate {
    pub revision: Revision,
    pub status: Status,
    /// `None` if they are unchanged.
    pub notes: Option<GameInfo>,
    /// The game's and then its ghost's, or `None` if they are unchanged.
    pub scenes: Option<Vec<Scene>>,
    pub view_fault: Option<Json>,
    pub audio: AudioUpdate,
    pub assets: Vec<(String, Asset)>,
}

#[derive(Serialize)]
pub(crate) struct Status {
    mode: &'static str,
    tick: u64,
    earliest: u64,
    latest: u64,
    speed: f64,
}

/// What changes more seldom than each tick.
#[derive(Serialize)]
pub(crate) struct GameInfo {
    title: String,
    tick_rate: f64,
    seed: Option<String>,
    controls: Vec<Json>,
    marks: Vec<Json>,
    problem_count: usize,
    problems: Vec<String>,
    /// Whether the last save is in the game despite its problems.
    has_built: bool,
    fault: Option<Json>,
    /// Whether play goes on once the fault is mended. It does not after a step, or a debugger's stop.
    resumes_when_mended: bool,
    warning: Option<String>,
    reload: Option<Json>,
    losses: Vec<Json>,
    new_defaults: Vec<String>,
    replay: Option<Json>,
}

impl PlayerHost {
    pub(crate) fn frame_update(&mut self, before: Option<Revision>) -> FrameUpdate {
        let revision = Revision {
            changes: self.changes,
            steps: self.steps,
            audio: self.audio.count(),
            assets: self.assets.revision(),
        };
        let has_changed = before.is_none_or(|before| before.changes != revision.changes);
        let has_moved = has_changed || before.is_some_and(|before| before.steps != revision.steps);
        let (scenes, view_fault) = match has_moved.then(|| self.draw()).transpose() {
            Ok(scenes) => (scenes, None),
            Err(fault) => (Some(Vec::new()), Some(fault_to_json(&fault, &self.options.base))),
        };
        FrameUpdate {
            revision,
            status: self.status(),
            notes: has_changed.then(|| self.notes()),
            scenes,
            view_fault,
            audio: self.audio.since(before.unwrap_or(revision).audio),
            assets: self.assets.since(before.map_or(0, |before| before.assets)),
        }
    }

    /// The values that are shown.
    pub(crate) fn memory(&self) -> Option<&Memory> {
        let of_rerun = self.rerun().map(|rerun| rerun.memory(Side::New));
        of_rerun.or(self.runner.as_ref().map(Runner::memory))
    }

    /// The code that [`PlayerHost::memory`] is for.
    pub(crate) fn game(&self) -> Option<&Game> {
        let runner = self.runner.as_ref()?;
        Some(if self.rerun().is_some() { runner.newest_game() } else { runner.game() })
    }

    pub(crate) fn save(&self) -> Option<Save> {
        let runner = self.runner.as_ref()?;
        Some(self.rerun().map_or_else(|| runner.save(), |rerun| rerun.save(runner.seed())))
    }

    fn rerun(&self) -> Option<&Rerun> {
        self.replay.as_ref()?.rerun.as_ref()
    }

    fn draw(&mut self) -> Result<Vec<Scene>, FaultReport> {
        let outputs = |drawn: Option<Result<&Memory, FaultReport>>| {
            let memory = drawn.transpose()?;
            Ok(memory.map(Scene::of))
        };
        let Some(rerun) = self.replay.as_mut().and_then(|replay| replay.rerun.as_mut()) else {
            return Ok(Vec::from_iter(outputs(self.runner.as_mut().and_then(Runner::draw))?));
        };
        let mut drawn = Vec::from_iter(outputs(rerun.draw(Side::New))?);
        if !drawn.is_empty() && (rerun.difference().is_some() || rerun.fault().is_some()) {
            drawn.extend(outputs(rerun.draw(Side::Old))?);
        }
        Ok(drawn)
    }

    fn status(&self) -> Status {
        let mode = match (&self.fault, &self.runner) {
            (Some(_), _) => "faulted",
            (_, None) => "broken",
            _ if self.is_playing => "playing",
            _ => "paused",
        };
        let runner = self.runner.as_ref();
        let tick = self.rerun().map(Rerun::ticks).or(runner.map(Runner::ticks)).unwrap_or(0);
        let (earliest, latest) = runner.map_or((0, 0), |runner| runner.history().into_inner());
        Status { mode, tick, earliest, latest, speed: self.speed }
    }

    fn notes(&self) -> GameInfo {
        let (runner, base) = (self.runner.as_ref(), &self.options.base);
        let controls = self.controls.bindings().iter().map(
            |binding| json!({ "path": binding.path, "names": controls::names(&binding.source) }),
        );
        let (problem_count, problems) = match &self.build_error {
            Some(error) if error.diagnostics.is_empty() => (1, vec![format!("error: {error}")]),
            failure => {
                let errors = failure.as_ref().map_or(&self.errors, |error| &error.diagnostics);
                let shown = errors.iter().take(MAX_PROBLEMS);
                (errors.len(), shown.map(|it| it.render(base, false)).collect())
            }
        };
        GameInfo {
            title: self.title.clone(),
            tick_rate: runner.map_or(1.0, |runner| runner.newest_game().tick_rate),
            seed: runner.filter(|it| takes_seed(it.newest_game())).map(|it| it.seed().to_string()),
            controls: controls.collect(),
            marks: runner.map(marks).unwrap_or_default(),
            problem_count,
            problems,
            has_built: self.build_error.is_none(),
            fault: self.fault.as_ref().map(|fault| fault_to_json(fault, base)),
            resumes_when_mended: self.is_playing,
            warning: self.warning.clone(),
            reload: self.migrations.last_as_json(),
            losses: self.migrations.losses_as_json(runner),
            new_defaults: runner.map(|it| self.migrations.offered_defaults(it)).unwrap_or_default(),
            replay: self.replay.as_ref().map(|replay| replay.to_json(base)),
        }
    }
}

impl Replay {
    fn to_json(&self, base: &Path) -> Json {
        let (from, to) = self.segment.ticks().into_inner();
        let difference =
            self.rerun.as_ref().and_then(Rerun::difference).map(
                |it| json!({ "tick": it.tick, "path": it.path, "old": it.old, "new": it.new }),
            );
        let recording = self.recording.as_ref();
        let fault = self.rerun.as_ref().and_then(Rerun::fault);
        let fault = fault.or(recording.and_then(|recording| recording.fault.as_ref()));
        let skipped_edits = self.rerun.as_ref().map_or(&[][..], Rerun::skipped_edits);
        json!({
            "from": from,
            "to": to,
            "ready": !self.is_stale,
            "difference": difference,
            "fault": fault.map(|fault| fault_to_json(fault, base)),
            "skipped_edits": skipped_edits,
            "skipped_reloads": self.rerun.as_ref().map_or(&[][..], Rerun::skipped_reloads),
            "lost": self.rerun.as_ref().map_or(&[][..], Rerun::lost_paths),
            "recording": recording.map(Recording::to_json),
        })
    }
}

impl Recording {
    fn to_json(&self) -> Json {
        let mismatch = self
            .mismatch
            .as_ref()
            .map(|it| json!({ "tick": it.tick, "recorded": it.recorded, "replayed": it.replayed }));
        json!({ "name": self.name, "skipped": self.skipped, "mismatch": mismatch })
    }
}

fn takes_seed(game: &Game) -> bool {
    let entries = game.init.iter().chain(&game.reload);
    entries.filter_map(|entry| entry.requires.as_record()).any(|it| it.field("seed").is_some())
}

fn marks(runner: &Runner) -> Vec<Json> {
    let oldest = runner.marks().len().saturating_sub(MAX_MARKS);
    let marks = runner.marks().enumerate().filter_map(|(position, mark)| {
        let (kind, lost): (_, Vec<_>) = match &mark.kind {
            MarkKind::Reload(moved) => ("reload", moved.losses().map(|it| &it.path).collect()),
            MarkKind::Fault(_) => ("fault", Vec::new()),
            MarkKind::Edit(_) => ("edit", Vec::new()),
        };
        (position >= oldest || !lost.is_empty())
            .then(|| json!({ "position": position, "tick": mark.tick, "kind": kind, "lost": lost }))
    });
    marks.collect()
}

/// A fault's usual JSON, and as `source` its line: before, at and after the fault.
fn fault_to_json(report: &FaultReport, base: &Path) -> Json {
    let mut described = report.to_json(base);
    described["source"] = json!(report.frames().last().map_or([""; 3], |frame| {
        let source = &report.program[frame.function].source;
        let (before, rest) = source.file.text.split_at(source.range(frame.site).start);
        let is_break = ['\r', '\n'];
        let rest = rest.split(is_break).next().unwrap_or_default();
        let (at, after) = rest.split_at(source.range(frame.site).len().min(rest.len()));
        [before.rsplit(is_break).next().unwrap_or_default().trim_start(), at, after]
    }));
    described
}
