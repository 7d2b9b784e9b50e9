//! Runs a [`SyntaxEditor`] on a file of the database.

use runs_analysis::{Db, File, Location};
use runs_syntax::TextEdit;
use runs_syntax::edit::SyntaxEditor;

/// A range of a file, and the text that replaces it.
pub type Edit = (Location, String);

pub(crate) fn edit_file(
    db: &dyn Db,
    file: File,
    edit: impl FnOnce(&mut SyntaxEditor<'_>),
) -> Vec<Edit> {
    let always = |editor: &mut SyntaxEditor<'_>| {
        edit(editor);
        Some(())
    };
    try_edit_file(db, file, always).unwrap_or_default()
}

/// For an edit that may find that it cannot be made.
pub(crate) fn try_edit_file(
    db: &dyn Db,
    file: File,
    edit: impl FnOnce(&mut SyntaxEditor<'_>) -> Option<()>,
) -> Option<Vec<Edit>> {
    let source = file.source(db);
    let mut editor = SyntaxEditor::new(&source.text);
    edit(&mut editor)?;
    let locate = |TextEdit { range, new_text }| {
        (Location { file: source.clone(), range: range.into() }, new_text)
    };
    Some(editor.finish().into_iter().map(locate).collect())
}
