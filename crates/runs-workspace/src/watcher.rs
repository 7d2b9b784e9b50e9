//! Noticing that a workspace's files have changed on disk.
//!
//! Folders are watched rather than files, since saving by rename replaces a file. Each is watched
//! alone, so an ignored folder costs nothing however large it is.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use crate::{MANIFEST_NAME, Snapshot, data, disk};

/// A save is over when nothing has happened for this long.
const QUIET: Duration = Duration::from_millis(25);
/// Files that never stop changing are still reported this often.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

/// Dropping it stops its threads.
pub struct Watcher {
    backend: RecommendedWatcher,
    interest: Arc<Mutex<Interest>>,
    changes: mpsc::Sender<()>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot watch for changes: {0}")]
pub struct WatchError(#[from] notify::Error);

/// All paths are identities.
#[derive(Default)]
struct Interest {
    /// Folders in which any source, manifest, ignore file or folder matters.
    folders: FxHashSet<PathBuf>,
    /// Other paths that matter.
    paths: FxHashSet<PathBuf>,
    /// The folders that the backend is known to be watching.
    watched: FxHashSet<PathBuf>,
}

impl Watcher {
    /// `on_change` is called on another thread, once for each burst of changes. The owner of the
    /// workspace should then [`refresh`](crate::Workspace::refresh) it and [`follow`](Self::follow) it.
    pub fn new(mut on_change: impl FnMut() + Send + 'static) -> Result<Watcher, WatchError> {
        let interest = Arc::<Mutex<Interest>>::default();
        let (changes, changed) = mpsc::channel();
        let backend = notify::recommended_watcher({
            let (interest, changes) = (interest.clone(), changes.clone());
            move |event: notify::Result<Event>| {
                if event.is_err() || event.is_ok_and(|event| lock(&interest).take_in(&event)) {
                    _ = changes.send(());
                }
            }
        })?;
        std::thread::spawn(move || {
            while changed.recv().is_ok() {
                let start = Instant::now();
                while start.elapsed() < LONGEST_WAIT && changed.recv_timeout(QUIET).is_ok() {}
                on_change();
            }
        });
        Ok(Watcher { backend, interest, changes })
    }

    /// Watches what the snapshot was read from. If that takes in a new folder, `on_change` is
    /// called once more, since the folder may have changed after it was read.
    pub fn follow(&mut self, snapshot: &Snapshot) -> Result<(), WatchError> {
        let new = Interest::of(snapshot);
        let wanted = new.watched.clone();
        // The lock is let go before the backend is called, whose thread may be waiting for it.
        let old = std::mem::replace(&mut *lock(&self.interest), new).watched;
        for folder in old.difference(&wanted) {
            _ = self.backend.unwatch(folder);
        }
        let mut outcome = Ok(());
        for folder in wanted.difference(&old) {
            match self.backend.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => _ = self.changes.send(()),
                Err(error) => {
                    lock(&self.interest).watched.remove(folder);
                    // A folder that is gone or closed to us has nothing to tell.
                    if folder.read_dir().is_ok() {
                        outcome = Err(error.into());
                    }
                }
            }
        }
        outcome
    }
}

impl Interest {
    fn of(snapshot: &Snapshot) -> Interest {
        let mut interest = Interest::default();
        for info in snapshot.packages() {
            interest.folders.extend(info.folders.iter().cloned());
            let names = info.package.data(snapshot.db()).keys();
            let data = names.filter(|it| data::stays_inside(it)).map(|it| info.folder.join(it));
            let others = info.watched.iter().chain(info.folders.first()).cloned();
            for path in others.chain(data).filter(|path| path.is_absolute()) {
                interest.add_path(&disk::identity(&path));
                if let Ok(target) = path.canonicalize() {
                    interest.add_path(&target);
                }
            }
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

    /// Says whether the event matters.
    fn take_in(&mut self, event: &Event) -> bool {
        let mut matters = event.need_rescan();
        for path in &event.paths {
            match event.kind {
                EventKind::Access(_) => continue,
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                    if self.watched.contains(path) =>
                {
                    // Another folder may take its name, and would not be watched.
                    self.watched.retain(|folder| !folder.starts_with(path));
                    matters = true;
                }
                _ => matters |= self.paths.contains(path) || self.is_listed(path),
            }
        }
        matters
    }

    /// Whether the path could change what a package's folders hold.
    fn is_listed(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_visible = || {
            disk::is_source(path)
                || runs_maps::is_score(path)
                || self.folders.contains(path)
                || path.is_dir()
        };
        path.parent().is_some_and(|folder| self.folders.contains(folder))
            && ([MANIFEST_NAME, ".gitignore", ".ignore"].contains(&&*name)
                || !name.starts_with('.') && is_visible())
    }
}

fn lock(interest: &Mutex<Interest>) -> MutexGuard<'_, Interest> {
    interest.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use notify::event::{AccessKind, CreateKind};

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
            let mut interest =
                Interest { folders: game.clone(), paths: game.clone(), watched: game };
            assert_eq!(
                interest.take_in(&Event::new(kind).add_path(path.into())),
                matters,
                "{path}"
            );
        }
    }
}
