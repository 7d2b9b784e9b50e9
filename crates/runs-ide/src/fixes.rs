//! Quick fixes. The analyzer says what kind of fix a diagnostic has, and this builds its edits with
//! [`runs_syntax::edit`].

use runs_analysis::{
    Db, Diagnostic, File, Fix, FixKind, Location, Package, RESERVED_PREFIXES, bundled_packages,
    find,
};
use runs_syntax::ast::{self, Assignment, AstNode, FieldListKind};
use runs_syntax::edit::make;
use runs_value::{DeclName, Field, Type};

use crate::display::{default_literal, type_source};
use crate::edit::edit_file;
use crate::locate::{
    FilePosition, is_name_char, item_at, node_around, range_of, syntax_of, text_range,
};

/// The fixes for a diagnostic of a source file, likeliest first.
pub fn fixes(db: &dyn Db, file: File, diagnostic: &Diagnostic) -> Vec<Fix> {
    let at = &diagnostic.location;
    let computed = diagnostic.fix_kind.as_ref().and_then(|kind| match kind {
        FixKind::Cast { to, is_related: false } => cast(db, file, at, to),
        FixKind::Cast { to, is_related: true } => {
            cast(db, file, &diagnostic.related.first()?.0, to)
        }
        FixKind::AddFields(fields) => add_fields(db, file.package(db), fields),
        FixKind::FillLiteral(fields) => fill_literal(db, file, at, fields),
        FixKind::AddArcs(guards) => add_arcs(db, file, at, guards),
        FixKind::CreateProcessor { inputs, outputs } => {
            create_processor(db, file, at, inputs, outputs)
        }
        FixKind::SetOutput { place, ty } => set_output(db, file, diagnostic, place, ty),
        _ => None,
    });
    diagnostic.fix.iter().cloned().chain(computed).collect()
}

fn cast(db: &dyn Db, file: File, at: &Location, to: &Type) -> Option<Fix> {
    let ty = type_node(db, file.package(db), to)?;
    let expr = node_around::<ast::Expr>(db, file, &at.range)?;
    Some(Fix {
        title: format!("Convert with `as {}`", ty.syntax()),
        edits: edit_file(db, file, |editor| editor.add_cast(&expr, text_range(&at.range), &ty)),
    })
}

fn add_fields(db: &dyn Db, package: Package, fields: &[(DeclName, Field)]) -> Option<Fix> {
    let mut edits = Vec::new();
    for (name, field) in fields {
        let record = find(db, package, name)
            .filter(|record| bundled_packages(db).all(|p| p != record.package(db)))?;
        // With a default, the record's literals and saves stay valid.
        let default = match field.default.as_ref().filter(|_| field.ty.depth() == 0) {
            Some(own) => make::expr(&own.display(&field.ty))?,
            None => default_expr(&field.ty)?,
        };
        let ty = type_node(db, record.package(db), &field.ty)?;
        let (syntax, new) =
            (syntax_of(db, record)?, make::field(&field.name, &ty, Some(&default))?);
        for edit in edit_file(db, record.file(db), |editor| editor.add_field(&syntax, &new)) {
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }
    let title = match fields {
        [(name, field)] => format!("Add `{}` to `{name}`", field.name),
        _ => format!("Add the fields that `{}` lacks", fields.first()?.0),
    };
    Some(Fix { title, edits })
}

fn fill_literal(db: &dyn Db, file: File, at: &Location, fields: &[Field]) -> Option<Fix> {
    let literal = node_around::<ast::RecordExpr>(db, file, &at.range)?;
    let entries = fields.iter().map(|field| make::entry(&field.name, &default_expr(&field.ty)?));
    let entries: Vec<_> = entries.collect::<Option<_>>()?;
    Some(Fix {
        title: "Add the missing fields".to_owned(),
        edits: edit_file(db, file, |editor| editor.add_entries(&literal, &entries)),
    })
}

fn add_arcs(db: &dyn Db, file: File, at: &Location, guards: &[String]) -> Option<Fix> {
    let arcs = match node_around::<ast::Dispatch>(db, file, &at.range) {
        Some(dispatch) => ast::Step::cast(dispatch.syntax().parent()?)?.arcs()?,
        None => node_around::<ast::Arcs>(db, file, &at.range)?,
    };
    let last = arcs.steps().last()?;
    let new = guards.iter().map(|guard| make::skip_arc(&make::expr(guard)?));
    let new: Vec<_> = new.collect::<Option<_>>()?;
    let title = if guards.len() == 1 { "Add the missing arc" } else { "Add the missing arcs" };
    Some(Fix {
        title: title.to_owned(),
        edits: edit_file(db, file, |editor| editor.insert_after(last.syntax(), &new)),
    })
}

fn create_processor(
    db: &dyn Db,
    file: File,
    at: &Location,
    inputs: &[Field],
    outputs: &[Field],
) -> Option<Fix> {
    let (package, name) = (file.package(db), &at.file.text[at.range.clone()]);
    if let Some((prefix, _)) = name.split_once(':')
        && package
            .prefix(db)
            .as_ref()
            .map_or(RESERVED_PREFIXES.contains(&prefix), |own| own != prefix)
    {
        return None;
    }
    let port = |port: &Field| {
        let ty = type_node(db, package, &port.ty).or_else(|| make::ty("int"))?;
        make::field(&port.name, &ty, None)
    };
    let section = |kind, ports: &[Field]| {
        Some(make::field_list(kind, &ports.iter().map(port).collect::<Option<Vec<_>>>()?))
    };
    let mut sections = Vec::new();
    if !inputs.is_empty() {
        sections.push(section(FieldListKind::Inputs, inputs)?);
    }
    sections.push(section(FieldListKind::Outputs, outputs)?);
    let body = (outputs.iter().filter(|output| !inputs.contains(output)))
        .map(|output| make::output_stmt(&make::expr(&output.name)?, &default_expr(&output.ty)?));
    let processor = make::processor(name, &sections, &body.collect::<Option<Vec<_>>>()?)?;
    let caller = syntax_of(db, item_at(db, FilePosition { file, offset: at.range.start })?)?;
    Some(Fix {
        title: format!("Create the Processor `{name}`"),
        edits: edit_file(db, file, |editor| editor.insert_after(caller.syntax(), &[processor])),
    })
}

fn set_output(
    db: &dyn Db,
    file: File,
    diagnostic: &Diagnostic,
    place: &str,
    ty: &Type,
) -> Option<Fix> {
    let offset = diagnostic.location.range.start;
    let target = make::expr(place).filter(|_| !place.contains("[_]"))?;
    let value = default_expr(ty)?;
    let edits = match syntax_of(db, item_at(db, FilePosition { file, offset })?)? {
        ast::Declaration::Bundle(bundle) => {
            let last = bundle.outputs().last()?.statements().last()?;
            let new = make::assignment(&target, &value)?;
            edit_file(db, file, |editor| editor.insert_after(last.syntax(), &[new]))
        }
        ast::Declaration::Processor(processor) => {
            let new = match is_assigned(&processor, place) {
                true => make::assignment(&target, &value)?,
                false => make::output_stmt(&target, &value)?,
            };
            let statements: Vec<_> = processor.statements().collect();
            let is_never_set = diagnostic.related.is_empty()
                && statements.first().is_some_and(|first| offset < range_of(first).start);
            let last_section = processor.syntax().last_child()?;
            edit_file(db, file, |editor| match &statements[..] {
                [.., last] if is_never_set => editor.insert_after(last.syntax(), &[new]),
                // An initial value serves every path, and later writes replace it.
                [first, ..] => editor.insert_before(first.syntax(), &new),
                [] => editor.insert_after(&last_section, &[new]),
            })
        }
        _ => return None,
    };
    Some(Fix { title: format!("Set `{place}`"), edits })
}

/// Whether the body writes the place's output by assignment, which `output` must not be mixed with.
fn is_assigned(processor: &ast::ProcessorDecl, place: &str) -> bool {
    let root = |place: &str| place.split(|letter| !is_name_char(letter)).next().map(str::to_owned);
    let assignments = processor.syntax().descendants().filter_map(ast::AssignStmt::cast);
    assignments
        .filter_map(|statement| statement.place())
        .any(|other| root(&other.syntax().to_string()) == root(place))
}

fn type_node(db: &dyn Db, package: Package, ty: &Type) -> Option<ast::Type> {
    make::ty(&type_source(db, package, ty)?)
}

fn default_expr(ty: &Type) -> Option<ast::Expr> {
    make::expr(&default_literal(ty)?)
}
