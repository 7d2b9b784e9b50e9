//! Noticing that a workspace's files have changed on disk.
//!
//! Folders are watched rather than files, since saving by rename replaces a file. Each is watched
//! alone, so an ignored folder costs nothing however large it is.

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
use crate::{MANIFEST_NAME, STACK_BYTES, Snapshot, data, disk, unsupported_notation};

/// A save is over when nothing has happened for this long.
const QUIET: Duration = Duration::from_millis(25);
/// Or for this long, if each file that it touched is known to be whole again.
const QUIET_WHEN_WHOLE: Duration = Duration::from_millis(1);
/// Files that never stop changing are still reported this often.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
#[error("cannot watch for changes: {0}")]
pub struct WatchError(#[from] notify::Error);

/// Dropping it stops its threads.
pub(crate) struct Watcher {
    backend: RecommendedWatcher,
    interest: Arc<Mutex<Interest>>,
    changes: mpsc::Sender<Vec<Change>>,
    /// The paths of each burst of changes that is over.
    bursts: mpsc::Receiver<FxHashSet<PathBuf>>,
    /// Some folder could not be watched, so anything may have changed.
    is_partly_blind: bool,
    /// Why that began, until it has been told.
    pub error: Option<WatchError>,
}

/// Stands for a change that cannot be put down to one path.
const ANYTHING: &str = "";

/// All paths are identities.
#[derive(Clone, Default)]
struct Interest {
    /// Folders in which any source, manifest, ignore file or folder matters.
    folders: FxHashSet<PathBuf>,
    /// Folders in which anything visible matters, since nothing there should change.
    read_only: FxHashSet<PathBuf>,
    /// Other paths that matter.
    paths: FxHashSet<PathBuf>,
    /// Those of them that links lead to.
    targets: FxHashSet<PathBuf>,
    /// The folders that the backend is known to be watching.
    watched: FxHashSet<PathBuf>,
}

/// Something that matters has happened to a path.
struct Change {
    path: PathBuf,
    /// It was closed after writing, or renamed into place. Not every system tells of the first.
    is_whole: bool,
}

impl Watcher {
    /// `on_change` is called on another thread, once for each burst of changes.
    pub(crate) fn new(mut on_change: impl FnMut() + Send + 'static) -> Result<Watcher, WatchError> {
        let interest = Arc::<Mutex<Interest>>::default();
        let ((changes, changed), (ended, bursts)) = (mpsc::channel(), mpsc::channel());
        let handler = {
            let (interest, changes) = (interest.clone(), changes.clone());
            move |event: notify::Result<Event>| {
                let found = match event {
                    Ok(event) if !event.need_rescan() => lock(&interest).take_in(&event),
                    other => {
                        debug!(event = ?other, "events may have been lost");
                        vec![Change { path: ANYTHING.into(), is_whole: false }]
                    }
                };
                if !found.is_empty() {
                    _ = changes.send(found);
                }
            }
        };
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let backend = RecommendedWatcher::new(handler, Config::default().with_event_kinds(kinds))?;
        let tell = move || {
            while let Ok(first) = changed.recv() {
                _ = ended.send(burst(first, &changed));
                on_change();
            }
        };
        let thread = std::thread::Builder::new().name("watcher".into()).stack_size(STACK_BYTES);
        thread.spawn(tell).map_err(notify::Error::io)?;
        Ok(Watcher { backend, interest, changes, bursts, is_partly_blind: false, error: None })
    }

    /// The identities of what has changed since the last call. `None` if that could be anything.
    pub(crate) fn take_changes(&mut self) -> Option<FxHashSet<PathBuf>> {
        let changed: FxHashSet<_> = self.bursts.try_iter().flatten().collect();
        let interest = lock(&self.interest);
        let is_unknown = self.is_partly_blind
            || changed.contains(Path::new(ANYTHING))
            || !changed.is_disjoint(&interest.targets)
            || changed.iter().any(|path| interest.is_read_only(path));
        (!is_unknown).then_some(changed)
    }

    /// Watches what the snapshot was read from. Whatever is new to it counts as changed, since it
    /// may have changed after it was read.
    pub(crate) fn follow(&mut self, snapshot: &Snapshot) {
        let new = Interest::of(snapshot);
        // The lock is let go before the backend is called, whose thread may be waiting for it.
        let old = std::mem::replace(&mut *lock(&self.interest), new.clone());
        for folder in old.watched.difference(&new.watched) {
            _ = self.backend.unwatch(folder);
        }
        // A `source:` that is being typed names one missing file after another.
        let mut doubtful =
            Vec::from_iter(new.paths.difference(&old.paths).filter(|it| it.exists()));
        doubtful.extend(new.folders.difference(&old.folders));
        let was_blind = std::mem::take(&mut self.is_partly_blind);
        for folder in new.watched.difference(&old.watched) {
            match self.backend.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => doubtful.push(folder),
                Err(error) => {
                    lock(&self.interest).watched.remove(folder);
                    // A folder that is gone or closed to us has nothing to tell.
                    if folder.read_dir().is_ok() {
                        info!(folder = %folder.display(), %error, "cannot watch a folder");
                        self.is_partly_blind = true;
                        self.error = self.error.take().or((!was_blind).then(|| error.into()));
                    }
                }
            }
        }
        if !doubtful.is_empty() {
            debug!(folders = new.watched.len(), "watching");
            let change = |path: &PathBuf| Change { path: path.clone(), is_whole: false };
            _ = self.changes.send(doubtful.into_iter().map(change).collect());
        }
    }
}

impl Interest {
    fn of(snapshot: &Snapshot) -> Interest {
        let mut interest = Interest::default();
        for info in snapshot.packages() {
            interest.folders.extend(info.contents.folders.iter().cloned());
            let names = info.package.data(snapshot.db()).keys();
            let data = names.filter(|it| data::stays_inside(it)).map(|it| info.folder.join(it));
            let others = info.watched.iter().chain(info.contents.folders.first()).cloned();
            for path in others.chain(data).filter(|path| path.is_absolute()) {
                let identity = disk::identity(&path);
                interest.add_path(&identity);
                if let Some(target) = path.canonicalize().ok().filter(|it| *it != identity) {
                    interest.add_path(&target);
                    interest.targets.insert(target);
                }
            }
        }
        for folder in &snapshot.index.read_only_folders {
            interest.add_path(folder);
            interest.read_only.insert(folder.clone());
            interest.watched.extend(folder.is_dir().then(|| folder.clone()));
        }
        interest.watched.extend(interest.folders.iter().cloned());
        interest
    }

    /// A path whose folder is missing is awaited from the nearest one that is there.
    fn add_path(&mut self, path: &Path) {
        for (step, folder) in path.ancestors().zip(path.ancestors().skip(1)) {
            self.paths.insert(step.to_owned());
            if folder.is_dir() {
                self.watched.insert(folder.to_owned());
                break;
            }
        }
    }

    /// What matters in an event.
    fn take_in(&mut self, event: &Event) -> Vec<Change> {
        let is_whole = matches!(
            event.kind,
            EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(RenameMode::To))
        );
        let matters = |path: &&PathBuf| match event.kind {
            // Each end of such a rename has had an event of its own.
            EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => false,
            EventKind::Access(_) if !is_whole => false,
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                if self.watched.contains(*path) =>
            {
                // Another folder may take its name, and would not be watched.
                self.watched.retain(|folder| !folder.starts_with(path));
                true
            }
            _ => self.paths.contains(*path) || self.is_listed(path) || self.is_read_only(path),
        };
        let paths = event.paths.iter().filter(matters);
        let paths = paths.inspect(|path| debug!(path = %path.display(), kind = ?event.kind, "event"));
        paths.map(|path| Change { path: path.clone(), is_whole }).collect()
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

/// Waits for a burst of changes to end, and gives their paths.
fn burst(first: Vec<Change>, changes: &mpsc::Receiver<Vec<Change>>) -> FxHashSet<PathBuf> {
    let (start, mut next) = (Instant::now(), Some(first));
    let (mut changed, mut unfinished) = (FxHashSet::default(), FxHashSet::default());
    while let Some(found) = next {
        for Change { path, is_whole } in found {
            _ = if is_whole { unfinished.remove(&path) } else { unfinished.insert(path.clone()) };
            changed.insert(path);
        }
        let quiet = if unfinished.is_empty() { QUIET_WHEN_WHOLE } else { QUIET };
        next = (start.elapsed() < LONGEST_WAIT).then(|| changes.recv_timeout(quiet).ok()).flatten();
    }
    changed
}

fn lock(interest: &Mutex<Interest>) -> MutexGuard<'_, Interest> {
    interest.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use notify::event::CreateKind;

    use super::*;

    /// From outside, an event that is passed over looks like one that has not come yet.
    #[test]
    fn reading_and_stray_files_do_not_matter() {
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
        for (kind, path, matters) in cases {
            let game = FxHashSet::from_iter([PathBuf::from("/game")]);
            let (folders, paths) = (game.clone(), game.clone());
            let mut interest = Interest { folders, paths, watched: game, ..Interest::default() };
            assert_eq!(
                !interest.take_in(&Event::new(kind).add_path(path.into())).is_empty(),
                matters,
                "{path}"
            );
        }
    }
}
