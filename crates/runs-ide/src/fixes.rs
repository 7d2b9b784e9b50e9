//! Quick fixes: the text that mends a diagnostic.

use std::ops::Range;

use runs_analysis::{
    Db, Diagnostic, File, Fix, Item, Location, Package, RESERVED_PREFIXES, Remedy,
    bundled_packages, find,
};
use runs_ir::{DeclName, Field, Type};
use runs_syntax::ast::{self, Assignment, AstNode};

use crate::lines::{indentation_at, line_at, line_end};
use crate::locate::{Position, is_in_name, item_at, node_around, range_of, syntax_of};
use crate::spelling::{placeholder, written_type};

/// The ways to mend a diagnostic of a source file, likeliest first.
pub fn fixes(db: &dyn Db, file: File, diagnostic: &Diagnostic) -> Vec<Fix> {
    let at = &diagnostic.location;
    let worked_out = diagnostic.remedy.as_ref().and_then(|remedy| match remedy {
        Remedy::Cast { to, is_related: false } => cast(db, file, at, to),
        Remedy::Cast { to, is_related: true } => cast(db, file, &diagnostic.related.first()?.0, to),
        Remedy::AddFields(fields) => add_fields(db, file.package(db), fields),
        Remedy::FillLiteral(fields) => fill_literal(db, file, at, fields),
        Remedy::AddArcs(guards) => add_arcs(db, file, at, guards),
        Remedy::CreateProcessor { inputs, outputs } => {
            create_processor(db, file, at, inputs, outputs)
        }
        Remedy::SetOutput { place, ty } => set_output(db, file, diagnostic, place, ty),
        _ => None,
    });
    diagnostic.fix.iter().cloned().chain(worked_out).collect()
}

fn cast(db: &dyn Db, file: File, at: &Location, to: &Type) -> Option<Fix> {
    let to = written_type(db, file.package(db), to)?;
    let value = &at.file.text[at.range.clone()];
    let expr = node_around::<ast::Expr>(db, file, &at.range)?;
    let is_loose = matches!(expr, ast::Expr::Binary(_) | ast::Expr::If(_));
    let text = if is_loose { format!("({value}) as {to}") } else { format!("{value} as {to}") };
    Some(Fix { title: format!("Convert with `as {to}`"), edits: vec![(at.clone(), text)] })
}

fn add_fields(db: &dyn Db, package: Package, fields: &[(DeclName, Field)]) -> Option<Fix> {
    let mut edits = Vec::new();
    for (name, field) in fields {
        let record = find(db, package, name)
            .filter(|record| bundled_packages(db).all(|p| p != record.package(db)))?;
        let ty = written_type(db, record.package(db), &field.ty)?;
        let (file, syntax) = (record.file(db), syntax_of(db, record)?);
        // With a default, the record's literals and saves stay whole.
        let own = field.default.as_ref().filter(|_| field.ty.depth() == 0);
        let default = own.map(|own| own.display(&field.ty)).or_else(|| placeholder(&field.ty))?;
        let line = format!("{}: {ty} = {default}", field.name);
        let edit = match syntax.fields().last() {
            Some(last) => lines_after(db, file, range_of(&last), &[line]),
            None => lines_after(db, file, range_of(&syntax), &[format!("  {line}")]),
        };
        if !edits.contains(&edit) {
            edits.push(edit);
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
    let entries =
        fields.iter().map(|field| Some(format!("{} = {}", field.name, placeholder(&field.ty)?)));
    let entries = entries.collect::<Option<Vec<_>>>()?.join(", ");
    let edit = match literal.entries().last().map(|last| range_of(&last).end) {
        Some(end) => (Location { range: end..end, ..at.clone() }, format!(", {entries}")),
        None => (at.clone(), format!("{{ {entries} }}")),
    };
    Some(Fix { title: "Add the missing fields".to_owned(), edits: vec![edit] })
}

fn add_arcs(db: &dyn Db, file: File, at: &Location, guards: &[String]) -> Option<Fix> {
    let arcs = match node_around::<ast::Dispatch>(db, file, &at.range) {
        Some(dispatch) => ast::Step::cast(dispatch.syntax().parent()?)?.arcs()?,
        None => node_around::<ast::Arcs>(db, file, &at.range)?,
    };
    let lines: Vec<_> = guards
        .iter()
        .flat_map(|guard| [format!("- guard: {guard}"), "  skip: true".to_owned()])
        .collect();
    let title = if guards.len() == 1 { "Add the missing arc" } else { "Add the missing arcs" };
    Some(Fix {
        title: title.to_owned(),
        edits: vec![lines_after(db, file, range_of(&arcs.steps().last()?), &lines)],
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
    let mut lines = vec![String::new(), format!("processor {name}")];
    for (section, ports) in [("inputs", inputs), ("outputs", outputs)] {
        lines.extend((!ports.is_empty() || section == "outputs").then(|| format!("  {section}:")));
        let ty =
            |port: &Field| written_type(db, package, &port.ty).unwrap_or_else(|| "int".to_owned());
        lines.extend(ports.iter().map(|port| format!("    {}: {}", port.name, ty(port))));
    }
    for output in outputs.iter().filter(|output| !inputs.contains(output)) {
        lines.push(format!("  output {} = {}", output.name, placeholder(&output.ty)?));
    }
    let caller = item_at(db, Position { file, offset: at.range.start })?;
    let edit = lines_after(db, file, caller.range(db).into(), &lines);
    Some(Fix { title: format!("Create the Processor `{name}`"), edits: vec![edit] })
}

fn set_output(
    db: &dyn Db,
    file: File,
    diagnostic: &Diagnostic,
    place: &str,
    ty: &Type,
) -> Option<Fix> {
    let item = item_at(db, Position { file, offset: diagnostic.location.range.start })?;
    let line = format!("{place} = {}", placeholder(ty).filter(|_| !place.contains("[_]"))?);
    let edit = match syntax_of(db, item)? {
        ast::Declaration::Bundle(bundle) => {
            lines_after(db, file, range_of(&bundle.outputs().last()?.statements().last()?), &[line])
        }
        ast::Declaration::Processor(processor) => {
            let line = if is_assigned(&processor, place) { line } else { format!("output {line}") };
            let statements: Vec<_> =
                processor.statements().map(|statement| range_of(&statement)).collect();
            let is_never_set = diagnostic.related.is_empty()
                && statements
                    .first()
                    .is_some_and(|first| diagnostic.location.range.start < first.start);
            match (statements.first(), statements.last()) {
                (_, Some(last)) if is_never_set => lines_after(db, file, last.clone(), &[line]),
                // A first value serves every path, and later writes replace it.
                (Some(first), _) => line_before(db, file, first.start, &line),
                _ => lines_after(db, file, last_section(db, item)?, &[line]),
            }
        }
        _ => return None,
    };
    Some(Fix { title: format!("Set `{place}`"), edits: vec![edit] })
}

/// Whether the body writes the place's output by assignment, which `output` must not be mixed with.
fn is_assigned(processor: &ast::ProcessorDecl, place: &str) -> bool {
    let root = |place: &str| place.split(|letter| !is_in_name(letter)).next().map(str::to_owned);
    let assignments = processor.syntax().descendants().filter_map(ast::AssignStmt::cast);
    assignments
        .filter_map(|statement| statement.place())
        .any(|other| root(&other.syntax().to_string()) == root(place))
}

fn last_section(db: &dyn Db, item: Item<'_>) -> Option<Range<usize>> {
    Some(syntax_of(db, item)?.syntax().last_child()?.text_range().into())
}

/// Adds lines after the one on which `sibling` ends, indented as it starts.
fn lines_after(
    db: &dyn Db,
    file: File,
    sibling: Range<usize>,
    lines: &[String],
) -> (Location, String) {
    let source = file.source(db);
    let (indentation, line_end) =
        (indentation_at(&source.text, sibling.start), line_end(&source.text));
    let end = line_at(&source.text, sibling.end).end;
    let text = lines
        .iter()
        .flat_map(|line| [line_end, if line.is_empty() { "" } else { indentation }, line]);
    (Location { file: source.clone(), range: end..end }, text.collect())
}

fn line_before(db: &dyn Db, file: File, sibling: usize, line: &str) -> (Location, String) {
    let source = file.source(db);
    let text = [line, line_end(&source.text), indentation_at(&source.text, sibling)].concat();
    (Location { file: source.clone(), range: sibling..sibling }, text)
}
