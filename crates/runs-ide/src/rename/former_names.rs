//! The `was:` lines that carry renamed parts of the state through a reload, and out of old saves.

use indexmap::IndexSet;
use runs_analysis::{Db, Item, ItemKind, Location, Package, Symbol, package_items};
use runs_ir::Type;
use runs_syntax::SyntaxNode;
use runs_syntax::ast::{self, AstNode, FieldListKind};

use super::{Edit, Game};
use crate::lines::{indentation_at, line_at, line_end};
use crate::locate::{node_around, owner, range_of, syntax_of};
use crate::spelling::signature_of;

/// Notes the old name under each renamed part that some game holds.
pub(super) fn edits(
    db: &dyn Db,
    games: &[Game<'_>],
    renamed: &IndexSet<Symbol>,
    new: &str,
) -> Vec<Edit> {
    if !renamed.iter().any(|symbol| matches!(symbol, Symbol::Part(..))) {
        return Vec::new();
    }
    let mut edits = Vec::new();
    for game in games {
        let package = game.companions.package;
        let held = held_parts(db, game);
        let parts = renamed.iter().filter(|symbol| held.contains(*symbol));
        edits.extend(parts.filter_map(|part| note_former_name(db, package, part, new)));
    }
    edits
}

/// The state entries and held inputs of whatever can be the tick, and every field and member in them.
fn held_parts(db: &dyn Db, game: &Game<'_>) -> IndexSet<Symbol> {
    let items = package_items(db, game.companions.package);
    let networks = items.filter(|item| item.kind(db) == ItemKind::Network);
    let (mut parts, mut types) = (IndexSet::new(), IndexSet::new());
    for tick in game.tick.into_iter().chain(networks) {
        for input in signature_of(db, tick).iter().flat_map(|signature| &signature.inputs) {
            parts.insert(Symbol::Part(tick.name(db), input.name.clone()));
            types.insert(input.ty.innermost());
        }
    }
    let mut next = 0;
    while let Some(&ty) = types.get_index(next) {
        match ty {
            Type::Record(record) => {
                parts.extend(record.fields().iter().map(|field| Symbol::field(ty, &field.name)));
                types.extend(record.fields().iter().map(|field| field.ty.innermost()));
            }
            Type::Enum(of) => {
                parts.extend(of.members.iter().map(|it| Symbol::Part(of.name.clone(), it.clone())));
            }
            _ => {}
        }
        next += 1;
    }
    parts
}

fn note_former_name(db: &dyn Db, package: Package, part: &Symbol, new: &str) -> Option<Edit> {
    let Symbol::Part(_, old) = part else { return None };
    let declarer = owner(db, package, part)?.part_declarer(db, old)?;
    let node = declaration_of(db, declarer, old)?;
    let file = declarer.file(db).source(db);
    let text = &file.text;
    let edit = |range, text: String| Some((Location { file: file.clone(), range }, text));

    let annotations = node.children().filter_map(ast::Annotation::cast);
    let lines: Vec<_> =
        annotations.filter(|it| it.key().is_some_and(|key| key.syntax().text() == "was")).collect();
    let saying = |name: &str| lines.iter().filter_map(|it| it.text()).find(|it| it.text() == name);
    if let Some(outdated) = saying(new) {
        return edit(outdated.text_range().into(), old.to_string());
    }
    if saying(old).is_some() {
        return None;
    }
    // The newest name goes first, since that is the one to try first.
    if let Some(start) = lines.first().map(|first| range_of(first).start) {
        let line = format!("was: {old}{}{}", line_end(text), indentation_at(text, start));
        return edit(start..start, line);
    }
    let end = line_at(text, node.text_range().end().into()).end;
    edit(end..end, format!("{}{}was: {old}", line_end(text), indentation_under(text, &node)))
}

/// A port can be declared twice, and the state takes its `was:` from where it comes in.
fn declaration_of(db: &dyn Db, declarer: Item<'_>, name: &str) -> Option<SyntaxNode> {
    if declarer.kind(db) == ItemKind::Enum {
        let at = declarer.part_location(db, name)?;
        let member: ast::Member = node_around(db, declarer.file(db), &at.range)?;
        return Some(member.syntax().clone());
    }
    let is_outgoing = |field: &ast::Field| {
        let section = field.syntax().parent().and_then(ast::FieldList::cast).map(|it| it.kind());
        matches!(section, Some(FieldListKind::Outputs | FieldListKind::Produces))
    };
    let is_named = |field: &ast::Field| {
        ast::FieldLike::name(field).is_some_and(|it| it.syntax().text() == name)
    };
    let field = syntax_of(db, declarer)?.fields().find(|it| is_named(it) && !is_outgoing(it))?;
    Some(field.syntax().clone())
}

/// That of the keys under a field or a member, or one step in if it has none.
fn indentation_under(text: &str, node: &SyntaxNode) -> String {
    let is_key = |child: &SyntaxNode| {
        let kind = child.kind();
        ast::DefaultValue::can_cast(kind)
            || ast::Source::can_cast(kind)
            || ast::Annotation::can_cast(kind)
    };
    let indentation = |node: &SyntaxNode| indentation_at(text, node.text_range().start().into());
    match node.children().find(is_key) {
        Some(key) => indentation(&key).to_owned(),
        None => format!("{}  ", indentation(node)),
    }
}
