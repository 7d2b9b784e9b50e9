//! Watches a workspace's files with `notify`, and debounces the events into batches of changed
//! paths.
//!
//! Folders are watched rather than files, since saving by rename replaces a file. Watches are not
//! recursive, so an ignored folder costs nothing however large it is.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use rustc_hash::FxHashSet;
use tracing::{debug, info};

use crate::ignores::IGNORE_FILES;
use crate::{MANIFEST_NAME, Snapshot, data, disk, stack_bytes, unsupported_notation};

/// A batch ends when there has been no event for this long.
const DEBOUNCE: Duration = Duration::from_millis(25);
/// Or for this long, if each file in it is known to be completely written.
const DEBOUNCE_WHEN_COMPLETE: Duration = Duration::from_millis(1);
/// Files that never stop changing are still reported this often.
const MAX_DEBOUNCE: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
#[error("cannot watch for changes: {0}")]
pub struct WatchError(#[from] notify::Error);

/// Dropping it stops its threads.
pub(crate) struct Watcher {
    backend: RecommendedWatcher,
    watch_set: Arc<Mutex<WatchSet>>,
    changes: mpsc::Sender<Vec<Change>>,
    /// The changed paths of each finished batch.
    bursts: mpsc::Receiver<FxHashSet<PathBuf>>,
    /// Some folder could not be watched, so anything may have changed.
    has_unwatched_folder: bool,
    /// The cause of that, until the owner takes it.
    pub error: Option<WatchError>,
}

/// Marks a change whose path is not known.
const UNKNOWN_PATH: &str = "";

/// What to watch, and which events are relevant. All paths are canonical.
#[derive(Clone, Default)]
struct WatchSet {
    /// Folders in which any source, manifest, ignore file or folder matters.
    folders: FxHashSet<PathBuf>,
    /// Folders in which anything visible matters, since nothing there should change.
    read_only: FxHashSet<PathBuf>,
    /// Other paths that matter.
    paths: FxHashSet<PathBuf>,
    /// Those of them that links lead to.
    link_targets: FxHashSet<PathBuf>,
    /// The folders that the backend is known to be watching.
    watched: FxHashSet<PathBuf>,
}

/// A relevant event at one path.
struct Change {
    path: PathBuf,
    /// It was closed after writing, or renamed into place. Not every system reports the first.
    is_complete: bool,
}

impl Watcher {
    /// `on_change` is called on another thread, once for each batch of changes.
    pub(crate) fn new(mut on_change: impl FnMut() + Send + 'static) -> Result<Watcher, WatchError> {
        let watch_set = Arc::<Mutex<WatchSet>>::default();
        let ((changes, changed), (ended, bursts)) = (mpsc::channel(), mpsc::channel());
        let handler = {
            let (watch_set, changes) = (watch_set.clone(), changes.clone());
            move |event: notify::Result<Event>| {
                let found = match event {
                    Ok(event) if !event.need_rescan() => lock(&watch_set).relevant_changes(&event),
                    other => {
                        debug!(event = ?other, "events may have been lost");
                        vec![Change { path: UNKNOWN_PATH.into(), is_complete: false }]
                    }
                };
                if !found.is_empty() {
                    _ = changes.send(found);
                }
            }
        };
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let backend = RecommendedWatcher::new(handler, Config::default().with_event_kinds(kinds))?;
        let notify_owner = move || {
            while let Ok(first) = changed.recv() {
                _ = ended.send(debounce(first, &changed));
                on_change();
            }
        };
        let thread = std::thread::Builder::new().name("watcher".into()).stack_size(stack_bytes());
        thread.spawn(notify_owner).map_err(notify::Error::io)?;
        Ok(Watcher {
            backend,
            watch_set,
            changes,
            bursts,
            has_unwatched_folder: false,
            error: None,
        })
    }

    /// The canonical paths that changed since the last call. `None` if anything may have.
    pub(crate) fn take_changes(&mut self) -> Option<FxHashSet<PathBuf>> {
        let changed: FxHashSet<_> = self.bursts.try_iter().flatten().collect();
        let watch_set = lock(&self.watch_set);
        let is_unknown = self.has_unwatched_folder
            || changed.contains(Path::new(UNKNOWN_PATH))
            || !changed.is_disjoint(&watch_set.link_targets)
            || changed.iter().any(|path| watch_set.is_read_only(path));
        (!is_unknown).then_some(changed)
    }

    /// Watches what the snapshot was read from. Whatever is new to it counts as changed, since it
    /// may have changed after it was read.
    pub(crate) fn update_watches(&mut self, snapshot: &Snapshot) {
        let new = WatchSet::of(snapshot);
        // The lock is let go before the backend is called, whose thread may be waiting for it.
        let old = std::mem::replace(&mut *lock(&self.watch_set), new.clone());
        for folder in old.watched.difference(&new.watched) {
            _ = self.backend.unwatch(folder);
        }
        // A `source:` that is being typed names one missing file after another.
        let mut possibly_changed =
            Vec::from_iter(new.paths.difference(&old.paths).filter(|it| it.exists()));
        possibly_changed.extend(new.folders.difference(&old.folders));
        let had_unwatched_folder = std::mem::take(&mut self.has_unwatched_folder);
        for folder in new.watched.difference(&old.watched) {
            match self.backend.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => possibly_changed.push(folder),
                Err(error) => {
                    lock(&self.watch_set).watched.remove(folder);
                    // A folder that is missing or unreadable would have no events anyway.
                    if folder.read_dir().is_ok() {
                        info!(folder = %folder.display(), %error, "cannot watch a folder");
                        self.has_unwatched_folder = true;
                        self.error =
                            self.error.take().or((!had_unwatched_folder).then(|| error.into()));
                    }
                }
            }
        }
        if !possibly_changed.is_empty() {
            debug!(folders = new.watched.len(), "watching");
            let change = |path: &PathBuf| Change { path: path.clone(), is_complete: false };
            _ = self.changes.send(possibly_changed.into_iter().map(change).collect());
        }
    }
}

impl WatchSet {
    fn of(snapshot: &Snapshot) -> WatchSet {
        let mut watch_set = WatchSet::default();
        for info in snapshot.packages() {
            watch_set.folders.extend(info.contents.folders.iter().cloned());
            let names = info.package.data(snapshot.db()).keys();
            let data = names.filter(|it| data::stays_inside(it)).map(|it| info.folder.join(it));
            let others = info.watched.iter().chain(info.contents.folders.first()).cloned();
            for path in others.chain(data).filter(|path| path.is_absolute()) {
                let canonical = disk::canonical(&path);
                watch_set.add_path(&canonical);
                if let Some(target) = path.canonicalize().ok().filter(|it| *it != canonical) {
                    watch_set.add_path(&target);
                    watch_set.link_targets.insert(target);
                }
            }
        }
        for folder in &snapshot.index.read_only_folders {
            watch_set.add_path(folder);
            watch_set.read_only.insert(folder.clone());
            watch_set.watched.extend(folder.is_dir().then(|| folder.clone()));
        }
        watch_set.watched.extend(watch_set.folders.iter().cloned());
        watch_set
    }

    /// If the path's folder is missing, this watches its nearest existing ancestor.
    fn add_path(&mut self, path: &Path) {
        for (step, folder) in path.ancestors().zip(path.ancestors().skip(1)) {
            self.paths.insert(step.to_owned());
            if folder.is_dir() {
                self.watched.insert(folder.to_owned());
                break;
            }
        }
    }

    /// Filters an event's paths.
    fn relevant_changes(&mut self, event: &Event) -> Vec<Change> {
        let is_complete = matches!(
            event.kind,
            EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(RenameMode::To))
        );
        let is_relevant = |path: &&PathBuf| match event.kind {
            // Each end of such a rename has had an event of its own.
            EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => false,
            EventKind::Access(_) if !is_complete => false,
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                if self.watched.contains(*path) =>
            {
                // Another folder may take its name, and would not be watched.
                self.watched.retain(|folder| !folder.starts_with(path));
                true
            }
            _ => self.paths.contains(*path) || self.is_listed(path) || self.is_read_only(path),
        };
        let paths = event.paths.iter().filter(is_relevant);
        let paths =
            paths.inspect(|path| debug!(path = %path.display(), kind = ?event.kind, "event"));
        paths.map(|path| Change { path: path.clone(), is_complete }).collect()
    }

    fn is_read_only(&self, path: &Path) -> bool {
        path.parent().is_some_and(|it| self.read_only.contains(it)) && !disk::is_hidden(path)
    }

    /// Whether the path could change what a package's folders hold.
    fn is_listed(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_visible = || {
            disk::is_source(path)
                || runs_maps::is_score(path)
                || unsupported_notation(path).is_some()
                || self.folders.contains(path)
                || path.is_dir()
        };
        path.parent().is_some_and(|folder| self.folders.contains(folder))
            && (name == MANIFEST_NAME
                || IGNORE_FILES.contains(&&*name)
                || !name.starts_with('.') && is_visible())
    }
}

/// Waits for a batch of changes to end, and returns their paths.
fn debounce(first: Vec<Change>, changes: &mpsc::Receiver<Vec<Change>>) -> FxHashSet<PathBuf> {
    let (start, mut next) = (Instant::now(), Some(first));
    let (mut changed, mut unfinished) = (FxHashSet::default(), FxHashSet::default());
    while let Some(found) = next {
        for Change { path, is_complete } in found {
            _ = if is_complete {
                unfinished.remove(&path)
            } else {
                unfinished.insert(path.clone())
            };
            changed.insert(path);
        }
        let timeout = if unfinished.is_empty() { DEBOUNCE_WHEN_COMPLETE } else { DEBOUNCE };
        next =
            (start.elapsed() < MAX_DEBOUNCE).then(|| changes.recv_timeout(timeout).ok()).flatten();
    }
    changed
}

fn lock(watch_set: &Mutex<WatchSet>) -> MutexGuard<'_, WatchSet> {
    watch_set.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use notify::event::CreateKind;

    use super::*;

    /// A unit test, since from outside a filtered event looks like one that has not arrived yet.
    #[test]
    fn reads_and_unrelated_files_are_not_changes() {
        let (read, create) =
            (EventKind::Access(AccessKind::Any), EventKind::Create(CreateKind::File));
        let cases = [
            (create, "/game/a.runs", true),
            (read, "/game/a.runs", false),
            (read, "/game", false),
            (create, "/game/.#a.runs", false),
            (create, "/game/a.runs~", false),
            (create, "/beside/a.runs", false),
        ];
        for (kind, path, is_relevant) in cases {
            let game = FxHashSet::from_iter([PathBuf::from("/game")]);
            let (folders, paths) = (game.clone(), game.clone());
            let mut watch_set = WatchSet { folders, paths, watched: game, ..WatchSet::default() };
            assert_eq!(
                !watch_set.relevant_changes(&Event::new(kind).add_path(path.into())).is_empty(),
                is_relevant,
                "{path}"
            );
        }
    }
}
