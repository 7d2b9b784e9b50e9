//! Deferred renames, for files whose text the editor does not synchronize with the server (unshared
//! files).
//!
//! Helix and Neovim synchronize only the kinds of file that they were set up to. An edit of a test,
//! computed from the disk, would be applied to a buffer that may have any other text. So they are
//! sent none. Such a file is a dependent of the source instead: it is changed on disk when the
//! source is saved with the new name, and changed back if it is saved with the old one again. The
//! editor's own check for changes on disk then protects its buffer. Until then, the server works
//! with an overlay of the renamed text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_ide::{RecordedRename, detect_renames};
use runs_workspace::read_text;
use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp_server::ls_types::Position;

/// How many saved renames can still be undone in their dependents.
const MAX_KEPT: usize = 32;

#[derive(Default)]
pub(crate) struct DeferredRenames {
    /// Oldest first.
    list: Vec<DeferredRename>,
    /// The text of each dependent when a rename was last saved or taken back.
    last_written: FxHashMap<PathBuf, Arc<str>>,
}

pub(crate) struct DeferredRename {
    recorded: RecordedRename,
    dependents: FxHashMap<PathBuf, Delivery>,
    /// The editor's text of the source has the new name.
    is_in_editor: bool,
    /// The disk's has.
    is_saved: bool,
    was_ever_saved: bool,
    /// The source has been edited since, so the client may have applied the rename.
    may_be_applied: bool,
}

/// How a file that is not open gets a rename.
pub(crate) enum Delivery {
    /// The server changes it on disk.
    OnSave,
    /// The client was sent the edit, and is expected to open the file or to write it. Until it does,
    /// the file is still `on_disk`, and the client's text of it goes no further than `end`.
    Sent { on_disk: Arc<str>, end: Position },
}

/// A file that is not open, and whose text on disk is not the one to work with.
#[derive(Clone)]
pub(crate) struct UnsharedFile {
    /// With each rename that the editor has made.
    pub(crate) text: Arc<str>,
    /// How far the client's text can go, if it was sent edits.
    pub(crate) sent_end: Option<Position>,
    cache_key: (Arc<str>, Vec<[bool; 2]>),
}

pub(crate) type UnsharedFiles = FxHashMap<PathBuf, UnsharedFile>;

impl DeferredRename {
    /// `None` if it has no dependents.
    pub(crate) fn new(
        recorded: RecordedRename,
        dependents: Vec<(PathBuf, Delivery)>,
    ) -> Option<DeferredRename> {
        (!dependents.is_empty()).then(|| DeferredRename {
            recorded,
            dependents: dependents.into_iter().collect(),
            is_in_editor: false,
            is_saved: false,
            was_ever_saved: false,
            may_be_applied: false,
        })
    }

    /// Whether a dependent has the rename on disk, and whether it should have it in the editor.
    fn status_in(&self, path: &Path) -> [bool; 2] {
        match self.dependents.get(path) {
            Some(Delivery::OnSave) => [self.is_saved, self.is_in_editor],
            Some(Delivery::Sent { .. }) => [false, self.is_in_editor],
            None => [false, false],
        }
    }

    /// Whether the disk may not be all that there is to know of a dependent.
    fn is_unsettled(&self, delivery: &Delivery) -> bool {
        match delivery {
            Delivery::OnSave => self.is_in_editor != self.is_saved,
            Delivery::Sent { .. } => self.may_be_applied,
        }
    }
}

impl DeferredRenames {
    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn push(&mut self, rename: DeferredRename) {
        self.list.retain(|it| it.may_be_applied && !it.dependents.is_empty());
        if self.list.len() >= MAX_KEPT && self.list[0].is_in_editor == self.list[0].is_saved {
            self.list.remove(0);
        }
        self.list.push(rename);
    }

    pub(crate) fn record_edit(&mut self, is_edited: impl Fn(&Path) -> bool) {
        for rename in self.list.iter_mut().filter(|it| !it.may_be_applied) {
            rename.may_be_applied = is_edited(rename.recorded.origin());
        }
    }

    pub(crate) fn dependents(&self) -> FxHashSet<&Path> {
        self.list.iter().flat_map(|it| it.dependents.keys()).map(PathBuf::as_path).collect()
    }

    /// Finds which renames the editor and the disk have now, and has the dependents on disk agree.
    /// `in_editor` gives a source's text. Gives the warnings to show.
    pub(crate) fn sync_to_disk(
        &mut self,
        in_editor: impl Fn(&Path) -> Option<String>,
    ) -> Vec<String> {
        let on_disk = |path: &Path| read_text(path).ok();
        let recorded_renames: Vec<_> = self.list.iter().map(|it| &it.recorded).collect();
        let (made, saved) = (
            detect_renames(&recorded_renames, &in_editor),
            detect_renames(&recorded_renames, on_disk),
        );
        let was_saved: Vec<_> = self.list.iter().map(|it| it.is_saved).collect();
        for (rename, (made, saved)) in self.list.iter_mut().zip(made.into_iter().zip(saved)) {
            let origin = rename.recorded.origin();
            rename.is_in_editor = made.unwrap_or(rename.is_in_editor);
            rename.may_be_applied |= rename.is_in_editor;
            // The name may have left the file, or the file its place, before it was saved.
            let if_all_is_saved =
                || (in_editor(origin) == on_disk(origin)).then_some(rename.is_in_editor);
            rename.is_saved = saved.or_else(if_all_is_saved).unwrap_or(rename.is_saved);
        }
        let toggled = self.list.iter().zip(&was_saved).filter(|(it, was)| it.is_saved != **was);
        let paths: FxHashSet<_> =
            toggled.flat_map(|(it, _)| it.dependents.keys().cloned()).collect();
        let warnings = paths.iter().filter_map(|path| self.write(path, &was_saved).err()).collect();
        self.list.iter_mut().for_each(|it| it.was_ever_saved |= it.is_saved);
        warnings
    }

    /// The dependents that differ from the disk, or may in the client. `known` saves work.
    pub(crate) fn unshared_files(&mut self, known: &UnsharedFiles) -> UnsharedFiles {
        let unsettled = self.list.iter().flat_map(|rename| {
            rename.dependents.iter().filter(|(_, it)| rename.is_unsettled(it)).map(|(path, _)| path)
        });
        let paths: FxHashSet<_> = unsettled.cloned().collect();
        let entry = |path: PathBuf| Some((path.clone(), self.unshared(&path, known.get(&path))?));
        paths.into_iter().filter_map(entry).collect()
    }

    /// The editor has opened a dependent, and it is the editor's from now on. Gives the text that
    /// its buffer should have.
    pub(crate) fn transfer_to_editor(&mut self, path: &Path, text: &str) -> String {
        let is_sent =
            |it: &DeferredRename| matches!(it.dependents.get(path), Some(Delivery::Sent { .. }));
        self.remove_dependent(path, is_sent);
        let status: Vec<_> = self.list.iter().map(|it| it.status_in(path)).collect();
        self.remove_dependent(path, |it| it.is_in_editor != it.is_saved);
        self.convert(path, text, &status)
    }

    fn unshared(&mut self, path: &Path, known: Option<&UnsharedFile>) -> Option<UnsharedFile> {
        let on_disk = self.read(path)?;
        let status: Vec<_> = self.list.iter().map(|it| it.status_in(path)).collect();
        let cache_key = (on_disk.clone(), status);
        let text = match known.filter(|it| it.cache_key == cache_key) {
            Some(known) => known.text.clone(),
            None => self.convert(path, &on_disk, &cache_key.1).into(),
        };
        let end = |rename: &DeferredRename| match rename.dependents.get(path)? {
            Delivery::Sent { end, .. } if rename.may_be_applied => Some(*end),
            _ => None,
        };
        let sent_end = self.list.iter().filter_map(end).max();
        (sent_end.is_some() || text != on_disk).then_some(UnsharedFile {
            text,
            sent_end,
            cache_key,
        })
    }

    fn write(&mut self, path: &Path, was_saved: &[bool]) -> Result<(), String> {
        let Some(old) = self.read(path) else { return Ok(()) };
        let status = |(rename, &was): (&DeferredRename, &bool)| match rename.dependents.get(path) {
            Some(Delivery::OnSave) => [was, rename.is_saved],
            _ => [false, false],
        };
        let status: Vec<_> = self.list.iter().zip(was_saved).map(status).collect();
        let new = self.convert(path, &old, &status);
        if new != *old {
            // Working out the new text takes a moment, in which the editor may have saved the file.
            if read_text(path).is_ok_and(|present| present != *old) {
                return self.write(path, was_saved);
            }
            runs_files::write_atomically(path, new.as_bytes()).map_err(|cause| {
                format!("cannot carry the rename into `{}`: {cause}", path.display())
            })?;
        }
        self.last_written.insert(path.into(), new.into());
        Ok(())
    }

    /// A dependent's text on disk. If someone else has written it, the renames that were already saved
    /// leave it alone from now on: git, for one, takes them back there by itself.
    fn read(&mut self, path: &Path) -> Option<Arc<str>> {
        let text: Arc<str> = read_text(path).ok()?.into();
        if self.last_written.get(path).is_some_and(|left| *left != text) {
            self.last_written.remove(path);
            self.remove_dependent(path, |it| it.was_ever_saved);
        }
        self.remove_dependent(path, |it| {
            matches!(it.dependents.get(path), Some(Delivery::Sent { on_disk, .. }) if *on_disk != text)
        });
        Some(text)
    }

    fn remove_dependent(&mut self, path: &Path, is_finished: impl Fn(&DeferredRename) -> bool) {
        self.list
            .iter_mut()
            .filter(|it| is_finished(it))
            .for_each(|it| _ = it.dependents.remove(path));
    }

    /// `status` says, for each rename, whether the text has it and whether it should. Each was
    /// worked out after those before it, so the later ones come off first.
    fn convert(&self, path: &Path, text: &str, status: &[[bool; 2]]) -> String {
        let agreed = status.iter().take_while(|[has, should]| has == should).count();
        let remaining = self.list.iter().map(|it| &it.recorded).zip(status).skip(agreed);
        let to_undo = remaining.clone().rev().filter(|(_, [has, _])| *has);
        let text = to_undo.fold(text.to_owned(), |text, (recorded, _)| recorded.undo(path, &text));
        let to_redo = remaining.filter(|(_, [_, should])| *should);
        to_redo.fold(text, |text, (recorded, _)| recorded.redo(path, &text))
    }
}
