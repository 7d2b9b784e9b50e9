//! A recorded rename, which can be redone or undone later in one file whose text may have changed
//! since.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use runs_analysis::Db;
use runs_text::SourceFile;
use runs_value::Name;

use super::workspace_copy::{WorkspaceCopy, apply};
use super::{Edit, NonSourceFiles, plan};
use crate::locate::FilePosition;

const BOM: char = '\u{feff}';

/// A rename, with the workspace as it was before and after.
pub struct RecordedRename {
    /// The file in which it was asked for.
    origin: Arc<SourceFile>,
    pub(super) before: WorkspaceVersion,
    pub(super) after: WorkspaceVersion,
    edits: Vec<Edit>,
}

pub(super) struct WorkspaceVersion {
    pub(super) contents: WorkspaceCopy,
    pub(super) name: Name,
    /// Where the name is in the origin.
    offset: usize,
}

impl RecordedRename {
    /// `edits` are what [`rename`](super::rename) gave for the other arguments. `None` if they
    /// change nothing.
    pub fn new(
        db: &dyn Db,
        packages: &[NonSourceFiles],
        position: FilePosition,
        new: &str,
        edits: &[Edit],
    ) -> Option<RecordedRename> {
        let origin = position.file.source(db).clone();
        let (old, after) =
            names_in(edits, &origin.path, new).find(|(old, _)| position.offset <= old.end)?;
        let contents = WorkspaceCopy::of(db, packages);
        let after =
            WorkspaceVersion { contents: contents.edited(edits), name: new.into(), offset: after };
        let before =
            WorkspaceVersion { contents, name: origin.text[old.clone()].into(), offset: old.start };
        Some(RecordedRename { origin, before, after, edits: edits.to_vec() })
    }

    /// The file in which it was asked for.
    pub fn origin(&self) -> &Path {
        &self.origin.path
    }

    /// Every manifest, data file and test, since any of them could come to have the name.
    pub fn non_source_paths(&self) -> impl Iterator<Item = &Path> {
        self.before.contents.non_source_files().map(|file| &*file.path)
    }

    /// A text of a file, with the rename made.
    pub fn redo(&self, path: &Path, text: &str) -> String {
        self.convert(&self.before, &self.after, path, text)
    }

    /// A text of a file, with the rename taken back.
    pub fn undo(&self, path: &Path, text: &str) -> String {
        self.convert(&self.after, &self.before, path, text)
    }

    /// Where each renamed name of a file starts, before and after.
    pub(super) fn places(&self, path: &Path) -> (Vec<usize>, Vec<usize>) {
        names_in(&self.edits, path, &self.after.name).map(|(old, new)| (old.start, new)).unzip()
    }

    fn convert(
        &self,
        from: &WorkspaceVersion,
        to: &WorkspaceVersion,
        path: &Path,
        text: &str,
    ) -> String {
        let (mark, text) = text.split_at(text.len() - text.trim_start_matches(BOM).len());
        let known =
            [from, to].map(|it| it.contents.text(path).map(|it| it.trim_start_matches(BOM)));
        let converted = match known {
            [Some(same), Some(renamed)] if same == text => Some(renamed.to_owned()),
            _ if text.contains(&*from.name) => self.rename_again(from, &to.name, path, text),
            _ => None,
        };
        [mark, converted.as_deref().unwrap_or(text)].concat()
    }

    fn rename_again(
        &self,
        from: &WorkspaceVersion,
        new: &str,
        path: &Path,
        text: &str,
    ) -> Option<String> {
        let contents = from.contents.with_texts(|file| (file.path == path).then(|| text.into()));
        let (db, packages) = contents.load();
        let mut files = packages.iter().flat_map(|it| it.package.files(&db));
        let file = *files.find(|file| file.source(&db).path == self.origin.path)?;
        let plan = plan(&db, &packages, FilePosition { file, offset: from.offset }, new).ok()?;
        Some(apply(text, plan.edits.iter().filter(|(at, _)| at.file.path == path)))
    }
}

/// Each name that becomes `new` in a file, with where it starts once all the edits are made.
fn names_in<'a>(
    edits: &'a [Edit],
    path: &'a Path,
    new: &'a str,
) -> impl Iterator<Item = (Range<usize>, usize)> + 'a {
    let (mut added, mut removed) = (0, 0);
    edits.iter().filter(move |(at, _)| at.file.path == path).filter_map(move |(at, text)| {
        let start = at.range.start + added - removed;
        (added, removed) = (added + text.len(), removed + at.range.len());
        (text == new).then(|| (at.range.clone(), start))
    })
}
