//! The current source of the game, which may be newer than the code that runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use runs_analysis::{Db, Location, Package, packages_seen_from};
use runs_ir::{EntryPoint, Function, Game};
use runs_live::{Builder, Host, LiveSession, StartWatchError};
use runs_text::{ColumnUnit, LineIndex};
use runs_workspace::{Workspace, read_text};

use crate::position_map::{MappedPosition, map_position};
use crate::step_table::DebugCode;
use crate::test_run::is_test;

pub struct Sources {
    pub builder: Builder,
    /// The view, the `init` and the tick of the newest version that runs.
    pub(crate) running: Vec<DebugCode>,
}

/// Shared because conditions are compiled on the game's thread, and all else on the client's.
#[derive(Clone)]
pub struct SharedSources(Arc<Mutex<Sources>>);

impl SharedSources {
    pub fn new(builder: Builder) -> SharedSources {
        SharedSources(Arc::new(Sources { builder, running: Vec::new() }.into()))
    }

    pub fn lock(&self) -> MutexGuard<'_, Sources> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has a session rebuild the game from these very sources, so that they are analyzed once.
    pub fn watch_with(&self, session: &mut LiveSession<impl Host>) -> Result<(), StartWatchError> {
        session.watch_shared(self.0.clone())
    }
}

impl AsMut<Builder> for Sources {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Sources {
    pub fn workspace(&self) -> &Workspace {
        self.builder.workspace()
    }

    pub fn package(&self) -> Package {
        self.builder.package()
    }

    /// Whether the file may have been saved since it was read.
    pub fn is_stale(&self, path: &Path) -> bool {
        let known = self.workspace().file(path).map(|file| &*file.source(self.db()).text);
        read_text(path).ok().as_deref() != known
    }

    /// Records the code that the next new tick will run.
    pub fn set_running_game(&mut self, game: &Game) {
        let view = self.view(game).map(|view| DebugCode::of_view(&view, &game.tick, self));
        let entries = game.init.iter().chain([&game.tick]).map(|it| DebugCode::new(it, self));
        self.running = view.into_iter().chain(entries).collect();
    }

    /// The package's view, if it can draw this game. A test is not drawn.
    fn view(&self, game: &Game) -> Option<EntryPoint> {
        (!is_test(game)).then(|| self.workspace().view(self.package(), game).ok())??
    }

    /// The folders of the packages that the game depends on, directly or not.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let seen = packages_seen_from(self.db(), self.package()).iter();
        let others = seen.filter(|&&it| it != self.package());
        others.filter_map(|&it| Some(self.workspace().info(it)?.folder.clone())).collect()
    }

    /// The path by which locations name this file.
    pub fn workspace_path(&self, path: &Path) -> Option<&Path> {
        Some(&self.workspace().file(path)?.source(self.db()).path)
    }

    /// Maps a location in an older text to the current one. If its first line has changed or gone,
    /// the error has the nearest line.
    pub fn map_to_current(&self, old: &Location) -> Result<Location, Location> {
        let file = self.workspace().file(&old.file.path).ok_or_else(|| old.clone())?;
        let file = file.source(self.db()).clone();
        if file.text == old.file.text {
            return Ok(old.clone());
        }
        let [old_index, new_index] = [&old.file, &file].map(|it| LineIndex::of(it));
        let [before, after] = [&old_index, &new_index].map(|index| {
            let lines = (0..index.line_count()).map(|line| index.line_text(line).trim_end());
            Vec::from_iter(lines.map(String::from))
        });
        let moved = |offset| {
            let (line, column) = old_index.line_and_column(offset, ColumnUnit::Utf8);
            let column = column.min(before[line].len());
            match map_position(&before, line, &after) {
                MappedPosition::Unchanged(line) => Ok(new_index.line_range(line).start + column),
                other => Err(new_index.line_range(other.nearest()).start),
            }
        };
        match moved(old.range.start) {
            Ok(start) => Ok(Location { file, range: start..moved(old.range.end).unwrap_or(start) }),
            Err(start) => Err(Location { file, range: start..start }),
        }
    }

    pub(crate) fn db(&self) -> &dyn Db {
        self.workspace().db()
    }

    /// The package whose names a function's source uses.
    pub(crate) fn package_of(&self, function: &Function) -> Package {
        let mut packages = packages_seen_from(self.db(), self.package()).iter().copied();
        packages.find(|it| *it.key(self.db()) == function.name.package).unwrap_or(self.package())
    }
}
