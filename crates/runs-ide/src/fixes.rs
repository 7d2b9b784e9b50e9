//! Quick fixes. The analyzer says what kind of fix a diagnostic has, and this builds its edits with
//! [`runs_syntax::edit`].

use indexmap::IndexSet;
use runs_analysis::{
    Code, Db, Diagnostic, File, Fix, FixKind, Location, Package, RESERVED_PREFIXES,
    bundled_packages, find,
};
use runs_syntax::ast::{self, Assignment, AstNode, FieldLike, FieldListKind};
use runs_syntax::edit::make;
use runs_value::{DeclName, Field, Name, Type, display_type_parameters};

use crate::display::{default_literal, type_source};
use crate::edit::{edit_file, try_edit_file};
use crate::locate::{
    FilePosition, is_name_char, item_at, node_around, range_of, root, syntax_of, text_range,
};
use crate::references::highlights;

/// The fixes for a diagnostic of a source file, likeliest first.
pub fn fixes(db: &dyn Db, file: File, diagnostic: &Diagnostic) -> Vec<Fix> {
    let at = &diagnostic.location;
    let computed = diagnostic.fix_kind.as_ref().and_then(|kind| match kind {
        FixKind::Cast { to, is_related: false } => cast(db, file, at, to),
        FixKind::Cast { to, is_related: true } => {
            cast(db, file, &diagnostic.related.first()?.0, to)
        }
        FixKind::AddFields(fields) => add_fields(db, file.package(db), fields),
        FixKind::FillLiteral(fields) => fill_literal(db, file, diagnostic, fields),
        FixKind::AddArcs(guards) => add_arcs(db, file, at, guards),
        FixKind::AddCases(members) => add_cases(db, file, at, members),
        FixKind::AddReference { remaining } => {
            add_reference(db, file, &diagnostic.related.first()?.0, remaining)
        }
        FixKind::MakeOutput(name) => make_output(db, file, at, name),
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

fn fill_literal(db: &dyn Db, file: File, diagnostic: &Diagnostic, fields: &[Field]) -> Option<Fix> {
    let literal = node_around::<ast::RecordExpr>(db, file, &diagnostic.location.range)?;
    let what = if diagnostic.code == Code::MissingCase { "cases" } else { "fields" };
    let entries = fields.iter().map(|field| make::entry(&field.name, &default_expr(&field.ty)?));
    let entries: Vec<_> = entries.collect::<Option<_>>()?;
    Some(Fix {
        title: format!("Add the missing {what}"),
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

fn add_cases(db: &dyn Db, file: File, at: &Location, members: &[Name]) -> Option<Fix> {
    let statement = node_around::<ast::MatchStmt>(db, file, &at.range)?;
    let arms: Vec<_> = members.iter().map(|it| make::match_arm(it)).collect::<Option<_>>()?;
    Some(Fix {
        title: "Add the missing cases".to_owned(),
        edits: edit_file(db, file, |editor| editor.add_arms(&statement, &arms)),
    })
}

/// `remaining` are the outputs that the call then gives.
fn add_reference(db: &dyn Db, file: File, at: &Location, remaining: &[Name]) -> Option<Fix> {
    let argument = node_around::<ast::Expr>(db, file, &at.range)?;
    let call = argument.syntax().ancestors().skip(1).find_map(ast::CallExpr::cast)?;
    // One output is the value itself, so `roll.value` becomes `roll`.
    let mut reads = Vec::new();
    if let ([_], Some(binding)) = (remaining, call.syntax().parent().and_then(ast::LetStmt::cast)) {
        let offset = range_of(&binding.name()?).start;
        for found in highlights(db, FilePosition { file, offset }) {
            let name = node_around::<ast::NameExpr>(db, file, &found.location.range);
            let read = name.and_then(|name| ast::FieldExpr::cast(name.syntax().parent()?));
            reads.extend(read.and_then(|read| Some((read.base()?, read))));
        }
    }
    Some(Fix {
        title: format!("Pass `&{}`, so that the call updates it", argument.syntax()),
        edits: edit_file(db, file, |editor| {
            editor.add_reference(&argument);
            reads.iter().for_each(|(base, read)| editor.replace(read.syntax(), base));
        }),
    })
}

fn make_output(db: &dyn Db, file: File, at: &Location, name: &str) -> Option<Fix> {
    let owner = syntax_of(db, item_at(db, FilePosition { file, offset: at.range.start })?)?;
    let input = owner.fields().find(|it| it.name().is_some_and(|it| it.syntax().text() == name))?;
    Some(Fix {
        title: format!("Make `{name}` an output too"),
        edits: try_edit_file(db, file, |editor| editor.add_output_for(&owner, &input))?,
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
    let mut parameters = Vec::from_iter(inputs.iter().map(|input| input.ty.innermost().clone()));
    parameters.retain(|ty| matches!(ty, Type::Parameter(_)));
    let parameters = Vec::from_iter(IndexSet::<_>::from_iter(parameters));
    let header = format!("{name}{}", display_type_parameters(&parameters));
    let port = |port: &Field| {
        let ty = type_node(db, package, &port.ty).or_else(|| make::ty("int"))?;
        make::field(&port.name, &ty, None)
    };
    let results = Vec::from_iter(outputs.iter().filter(|output| !inputs.contains(output)));
    let set_each = |set: fn(&ast::Expr, &ast::Expr) -> Option<ast::Stmt>| {
        let each = results.iter().map(|it| set(&make::expr(&it.name)?, &default_expr(&it.ty)?));
        each.collect::<Option<Vec<_>>>()
    };
    let processor = if lists_ports_in_sections(db, file) {
        let section = |kind, ports: &[Field]| {
            Some(make::field_list(kind, &ports.iter().map(port).collect::<Option<Vec<_>>>()?))
        };
        let lists = [(FieldListKind::Inputs, inputs), (FieldListKind::Outputs, outputs)];
        let lists = lists.into_iter().filter(|(_, ports)| !ports.is_empty());
        let sections: Vec<_> = lists.map(|it| section(it.0, it.1)).collect::<Option<_>>()?;
        make::processor(&header, &sections, &set_each(make::output_stmt)?)?
    } else {
        let input = |it| if outputs.contains(it) { make::inout(&port(it)?) } else { port(it) };
        let inputs: Vec<_> = inputs.iter().map(input).collect::<Option<_>>()?;
        let body = match results[..] {
            [only] if only.name == "result" => vec![make::return_stmt(&default_expr(&only.ty)?)?],
            _ => set_each(make::assignment)?,
        };
        let results: Vec<_> = results.iter().map(|it| port(it)).collect::<Option<_>>()?;
        make::short_processor(&header, &inputs, &results, &body)?
    };
    let caller = syntax_of(db, item_at(db, FilePosition { file, offset: at.range.start })?)?;
    Some(Fix {
        title: format!("Create the Processor `{name}`"),
        edits: edit_file(db, file, |editor| editor.insert_after(caller.syntax(), &[processor])),
    })
}

/// Whether the file has `inputs:` or `outputs:`, and no ports in brackets.
fn lists_ports_in_sections(db: &dyn Db, file: File) -> bool {
    let declarations = || root(db, file).children().filter_map(ast::Declaration::cast);
    let mut sections = declarations().flat_map(|it| it.field_lists()).map(|list| list.kind());
    sections.any(|kind| matches!(kind, FieldListKind::Inputs | FieldListKind::Outputs))
        && declarations().all(|it| it.param_list().is_none())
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
            let statements: Vec<_> = processor.statements().collect();
            let is_never_set = diagnostic.related.is_empty()
                && statements.first().is_none_or(|first| offset < range_of(first).start);
            let results = processor.syntax().children().find_map(ast::ResultList::cast);
            let is_unnamed = |list: ast::ResultList| list.fields().all(|it| it.name().is_none());
            let new = match prefers_assignment(&processor, place) {
                _ if is_never_set && place == "result" && results.is_some_and(is_unnamed) => {
                    make::return_stmt(&value)?
                }
                true => make::assignment(&target, &value)?,
                false => make::output_stmt(&target, &value)?,
            };
            edit_file(db, file, |editor| match &statements[..] {
                [.., last] if is_never_set => editor.insert_after(last.syntax(), &[new]),
                // An initial value serves every path, and later writes replace it.
                [first, ..] => editor.insert_before(first.syntax(), &new),
                [] => editor.add_first_statement(&processor, &new),
            })
        }
        _ => return None,
    };
    Some(Fix { title: format!("Set `{place}`"), edits })
}

/// An output is set either by assignment or with `output`. Where it is not set yet, the spelling
/// of the signature decides.
fn prefers_assignment(processor: &ast::ProcessorDecl, place: &str) -> bool {
    let root = |place: &str| place.split(|letter| !is_name_char(letter)).next().map(str::to_owned);
    let writes = |other: ast::Expr| root(&other.syntax().to_string()) == root(place);
    let nodes = || processor.syntax().descendants();
    let has_brackets = nodes().any(|node| ast::ParamList::can_cast(node.kind()));
    nodes().filter_map(|it| ast::AssignStmt::cast(it)?.place()).any(writes)
        || (has_brackets
            && !nodes().filter_map(|it| ast::OutputStmt::cast(it)?.place()).any(writes))
}

fn type_node(db: &dyn Db, package: Package, ty: &Type) -> Option<ast::Type> {
    make::ty(&type_source(db, package, ty)?)
}

fn default_expr(ty: &Type) -> Option<ast::Expr> {
    make::expr(&default_literal(ty)?)
}
