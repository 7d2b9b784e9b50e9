//! Renames in files whose text the editor does not share with the server.
//!
//! Helix and Neovim share only the kinds of file that they were set up to. An edit of a test, worked
//! out from the disk, would land in a buffer that may have any other text. So they are sent none.
//! Such a file follows the source instead: it is changed on disk when the source is saved with the
//! new name, and changed back if it is saved with the old one again. The editor's own check for
//! changes on disk then protects its buffer. Until then, the server works with the text to come.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_ide::{Replay, renames_made};
use runs_workspace::read_text;
use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp_server::ls_types::Position;

/// How many saved renames can still be undone in the files that follow.
const MOST_KEPT: usize = 32;

#[derive(Default)]
pub(crate) struct Renames {
    /// Oldest first.
    list: Vec<Rename>,
    /// The text of each follower when a rename was last saved or taken back.
    left_on_disk: FxHashMap<PathBuf, Arc<str>>,
}

pub(crate) struct Rename {
    replay: Replay,
    followers: FxHashMap<PathBuf, Delivery>,
    /// The editor's text of the source has the new name.
    is_made: bool,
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
pub(crate) struct Unshared {
    /// With each rename that the editor has made.
    pub(crate) text: Arc<str>,
    /// How far the client's text can go, if it was sent edits.
    pub(crate) sent_end: Option<Position>,
    worked_out_from: (Arc<str>, Vec<[bool; 2]>),
}

pub(crate) type UnsharedFiles = FxHashMap<PathBuf, Unshared>;

impl Rename {
    /// `None` if nothing follows it.
    pub(crate) fn new(replay: Replay, followers: Vec<(PathBuf, Delivery)>) -> Option<Rename> {
        (!followers.is_empty()).then(|| Rename {
            replay,
            followers: followers.into_iter().collect(),
            is_made: false,
            is_saved: false,
            was_ever_saved: false,
            may_be_applied: false,
        })
    }

    /// Whether a follower has the rename on disk, and whether it should have it in the editor.
    fn progress_in(&self, path: &Path) -> [bool; 2] {
        match self.followers.get(path) {
            Some(Delivery::OnSave) => [self.is_saved, self.is_made],
            Some(Delivery::Sent { .. }) => [false, self.is_made],
            None => [false, false],
        }
    }

    /// Whether the disk may not be all that there is to know of a follower.
    fn is_unsettled(&self, delivery: &Delivery) -> bool {
        match delivery {
            Delivery::OnSave => self.is_made != self.is_saved,
            Delivery::Sent { .. } => self.may_be_applied,
        }
    }
}

impl Renames {
    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn push(&mut self, rename: Rename) {
        self.list.retain(|it| it.may_be_applied && !it.followers.is_empty());
        if self.list.len() >= MOST_KEPT && self.list[0].is_made == self.list[0].is_saved {
            self.list.remove(0);
        }
        self.list.push(rename);
    }

    pub(crate) fn note_edit(&mut self, is_edited: impl Fn(&Path) -> bool) {
        for rename in self.list.iter_mut().filter(|it| !it.may_be_applied) {
            rename.may_be_applied = is_edited(rename.replay.origin());
        }
    }

    pub(crate) fn followers(&self) -> FxHashSet<&Path> {
        self.list.iter().flat_map(|it| it.followers.keys()).map(PathBuf::as_path).collect()
    }

    /// Finds which renames the editor and the disk have now, and has the followers on disk agree.
    /// `in_editor` gives a source's text. Gives what went wrong.
    pub(crate) fn follow(&mut self, in_editor: impl Fn(&Path) -> Option<String>) -> Vec<String> {
        let on_disk = |path: &Path| read_text(path).ok();
        let replays: Vec<_> = self.list.iter().map(|it| &it.replay).collect();
        let (made, saved) = (renames_made(&replays, &in_editor), renames_made(&replays, on_disk));
        let was_saved: Vec<_> = self.list.iter().map(|it| it.is_saved).collect();
        for (rename, (made, saved)) in self.list.iter_mut().zip(made.into_iter().zip(saved)) {
            let origin = rename.replay.origin();
            rename.is_made = made.unwrap_or(rename.is_made);
            rename.may_be_applied |= rename.is_made;
            // The name may have left the file, or the file its place, before it was saved.
            let if_all_is_saved =
                || (in_editor(origin) == on_disk(origin)).then_some(rename.is_made);
            rename.is_saved = saved.or_else(if_all_is_saved).unwrap_or(rename.is_saved);
        }
        let turned = self.list.iter().zip(&was_saved).filter(|(it, was)| it.is_saved != **was);
        let paths: FxHashSet<_> = turned.flat_map(|(it, _)| it.followers.keys().cloned()).collect();
        let troubles = paths.iter().filter_map(|path| self.write(path, &was_saved).err()).collect();
        self.list.iter_mut().for_each(|it| it.was_ever_saved |= it.is_saved);
        troubles
    }

    /// The followers that differ from the disk, or may in the client. `known` saves work.
    pub(crate) fn unshared_files(&mut self, known: &UnsharedFiles) -> UnsharedFiles {
        let unsettled = self.list.iter().flat_map(|rename| {
            rename.followers.iter().filter(|(_, it)| rename.is_unsettled(it)).map(|(path, _)| path)
        });
        let paths: FxHashSet<_> = unsettled.cloned().collect();
        let entry = |path: PathBuf| Some((path.clone(), self.unshared(&path, known.get(&path))?));
        paths.into_iter().filter_map(entry).collect()
    }

    /// The editor has opened a follower, and it is the editor's from now on. Gives the text that
    /// its buffer should have.
    pub(crate) fn hand_over(&mut self, path: &Path, text: &str) -> String {
        let is_sent = |it: &Rename| matches!(it.followers.get(path), Some(Delivery::Sent { .. }));
        self.release(path, is_sent);
        let progress: Vec<_> = self.list.iter().map(|it| it.progress_in(path)).collect();
        self.release(path, |it| it.is_made != it.is_saved);
        self.carry(path, text, &progress)
    }

    fn unshared(&mut self, path: &Path, known: Option<&Unshared>) -> Option<Unshared> {
        let on_disk = self.read(path)?;
        let progress: Vec<_> = self.list.iter().map(|it| it.progress_in(path)).collect();
        let worked_out_from = (on_disk.clone(), progress);
        let text = match known.filter(|it| it.worked_out_from == worked_out_from) {
            Some(known) => known.text.clone(),
            None => self.carry(path, &on_disk, &worked_out_from.1).into(),
        };
        let end = |rename: &Rename| match rename.followers.get(path)? {
            Delivery::Sent { end, .. } if rename.may_be_applied => Some(*end),
            _ => None,
        };
        let sent_end = self.list.iter().filter_map(end).max();
        (sent_end.is_some() || text != on_disk).then_some(Unshared {
            text,
            sent_end,
            worked_out_from,
        })
    }

    fn write(&mut self, path: &Path, was_saved: &[bool]) -> Result<(), String> {
        let Some(old) = self.read(path) else { return Ok(()) };
        let progress = |(rename, &was): (&Rename, &bool)| match rename.followers.get(path) {
            Some(Delivery::OnSave) => [was, rename.is_saved],
            _ => [false, false],
        };
        let progress: Vec<_> = self.list.iter().zip(was_saved).map(progress).collect();
        let new = self.carry(path, &old, &progress);
        if new != *old {
            // Working out the new text takes a moment, in which the editor may have saved the file.
            if read_text(path).is_ok_and(|present| present != *old) {
                return self.write(path, was_saved);
            }
            runs_files::write_atomically(path, new.as_bytes()).map_err(|cause| {
                format!("cannot carry the rename into `{}`: {cause}", path.display())
            })?;
        }
        self.left_on_disk.insert(path.into(), new.into());
        Ok(())
    }

    /// A follower's text on disk. If someone else has written it, whatever renames were over with
    /// leave it alone from now on: git, for one, takes them back there by itself.
    fn read(&mut self, path: &Path) -> Option<Arc<str>> {
        let text: Arc<str> = read_text(path).ok()?.into();
        if self.left_on_disk.get(path).is_some_and(|left| *left != text) {
            self.left_on_disk.remove(path);
            self.release(path, |it| it.was_ever_saved);
        }
        self.release(path, |it| {
            matches!(it.followers.get(path), Some(Delivery::Sent { on_disk, .. }) if *on_disk != text)
        });
        Some(text)
    }

    fn release(&mut self, path: &Path, is_over: impl Fn(&Rename) -> bool) {
        self.list.iter_mut().filter(|it| is_over(it)).for_each(|it| _ = it.followers.remove(path));
    }

    /// `progress` says, for each rename, whether the text has it and whether it should. Each was
    /// worked out after those before it, so the later ones come off first.
    fn carry(&self, path: &Path, text: &str, progress: &[[bool; 2]]) -> String {
        let agreed = progress.iter().take_while(|[has, should]| has == should).count();
        let rest = self.list.iter().map(|it| &it.replay).zip(progress).skip(agreed);
        let to_undo = rest.clone().rev().filter(|(_, [has, _])| *has);
        let text = to_undo.fold(text.to_owned(), |text, (replay, _)| replay.undo(path, &text));
        let to_redo = rest.filter(|(_, [_, should])| *should);
        to_redo.fold(text, |text, (replay, _)| replay.redo(path, &text))
    }
}
