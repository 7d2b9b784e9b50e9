//! Rewrites that are offered where nothing is wrong.

use runs_analysis::{Db, Fix};
use runs_syntax::ast::AstNode;
use runs_syntax::lines::line_at;

use crate::edit::try_edit_file;
use crate::locate::{FilePosition, item_at, range_of, syntax_of};

/// On a declaration's first line or among its ports: its signature in the other spelling.
pub fn refactorings(db: &dyn Db, position: FilePosition) -> Vec<Fix> {
    Vec::from_iter(respell_signature(db, position))
}

fn respell_signature(db: &dyn Db, position: FilePosition) -> Option<Fix> {
    let item = item_at(db, position).filter(|item| item.kind(db).is_code())?;
    let (syntax, text) = (syntax_of(db, item)?, &position.file.source(db).text);
    let name = range_of(&syntax.name()?);
    let ends = syntax.fields().map(|port| range_of(&port).end);
    let end = ends.chain(syntax.param_list().map(|list| range_of(&list).end)).max();
    // What could not be parsed has no place in the other spelling.
    let extent =
        syntax.syntax().text_range().start().into()..=line_at(text, end?.max(name.end)).end;
    let mut errors = runs_analysis::parse(db, position.file).errors().iter();
    if !extent.contains(&position.offset)
        || errors.any(|it| extent.contains(&it.range.start().into()))
    {
        return None;
    }
    let has_brackets = syntax.param_list().is_some();
    if has_brackets && syntax.field_lists().next().is_some() {
        return None;
    }
    let edits = try_edit_file(db, position.file, |editor| match has_brackets {
        true => editor.move_ports_to_sections(&syntax),
        false => editor.move_ports_to_brackets(&syntax),
    })?;
    let title = match has_brackets {
        true => "List the ports under `inputs:` and `outputs:`",
        false => "List the ports in brackets",
    };
    Some(Fix { title: title.to_owned(), edits })
}
