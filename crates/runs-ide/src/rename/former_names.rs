//! Adds the `was:` annotations that migrate renamed parts of the state through a reload, and out of
//! old saves, and that go on reading data which has the old name.

use indexmap::IndexSet;
use runs_analysis::{Db, Item, ItemKind, Package, Symbol, package_items};
use runs_syntax::SyntaxNode;
use runs_syntax::ast::{self, AstNode, FieldListKind};
use runs_syntax::edit::make;
use runs_value::Type;

use super::{Edit, Game};
use crate::display::signature_of;
use crate::edit::edit_file;
use crate::locate::{member_field_syntax, node_around, owner, syntax_of};

/// Records the old name under each renamed part of some game's state, or that is `in_data`.
pub(super) fn edits(
    db: &dyn Db,
    games: &[Game<'_>],
    in_data: &IndexSet<Symbol>,
    renamed: &IndexSet<Symbol>,
    new: &str,
) -> Vec<Edit> {
    if !renamed.iter().any(|symbol| matches!(symbol, Symbol::Part(..) | Symbol::MemberField(..))) {
        return Vec::new();
    }
    let mut edits = Vec::new();
    for game in games {
        let package = game.non_source.package;
        let held = stateful_parts(db, game);
        let parts =
            renamed.iter().filter(|symbol| held.contains(*symbol) || in_data.contains(*symbol));
        edits.extend(parts.filter_map(|part| add_former_name(db, package, part, new)).flatten());
    }
    edits
}

/// The state entries and held inputs of whatever can be the tick, and every field and member in them.
fn stateful_parts(db: &dyn Db, game: &Game<'_>) -> IndexSet<Symbol> {
    let items = package_items(db, game.non_source.package);
    let networks = items.filter(|item| item.kind(db) == ItemKind::Network);
    let (mut parts, mut types) = (IndexSet::new(), Vec::new());
    for tick in game.tick.into_iter().chain(networks) {
        for input in signature_of(db, tick).iter().flat_map(|signature| &signature.inputs) {
            parts.insert(Symbol::Part(tick.name(db), input.name.clone()));
            types.push(input.ty.clone());
        }
    }
    parts.extend(parts_of(types));
    parts
}

/// Every field and member in some types, at any depth.
pub(super) fn parts_of(types: impl IntoIterator<Item = Type>) -> IndexSet<Symbol> {
    let (mut parts, mut types) = (IndexSet::new(), IndexSet::<Type>::from_iter(types));
    let mut next = 0;
    while let Some(ty) = types.get_index(next).cloned() {
        match &ty {
            Type::Optional(inner) => types.extend([Type::clone(inner)]),
            Type::List(list) => types.extend([list.element.clone()].into_iter().chain(ty.keys())),
            Type::Record(record) => {
                parts.extend(record.fields().iter().map(|field| Symbol::field(&ty, &field.name)));
                types.extend(record.fields().iter().map(|field| field.ty.clone()));
            }
            Type::Enum(of) | Type::TaggedUnion(of) => {
                for (position, member) in of.members.iter().enumerate() {
                    parts.insert(Symbol::Part(of.name.clone(), member.clone()));
                    for field in of.fields(position).fields() {
                        let (owner, name) = (of.name.clone(), field.name.clone());
                        parts.insert(Symbol::MemberField(owner, member.clone(), name));
                        types.insert(field.ty.clone());
                    }
                }
            }
            _ => {}
        }
        next += 1;
    }
    parts
}

fn add_former_name(db: &dyn Db, package: Package, part: &Symbol, new: &str) -> Option<Vec<Edit>> {
    let owner = owner(db, package, part)?;
    let (old, declarer, node) = match part {
        Symbol::Part(_, old) => {
            let declarer = owner.part_declarer(db, old)?;
            (old, declarer, declaration_of(db, declarer, old)?)
        }
        Symbol::MemberField(_, member, old) => {
            (old, owner, member_field_syntax(db, owner, member, old)?.syntax().clone())
        }
        _ => return None,
    };
    let annotations = node.children().filter_map(ast::Annotation::cast);
    let existing: Vec<_> =
        annotations.filter(|it| it.key().is_some_and(|key| key.syntax().text() == "was")).collect();
    let find = |name: &str| existing.iter().filter_map(|it| it.text()).find(|it| it.text() == name);
    let annotation = make::annotation("was", old)?;
    Some(edit_file(db, declarer.file(db), |editor| match (find(new), existing.first()) {
        (Some(outdated), _) => editor.replace_token(&outdated, old),
        _ if find(old).is_some() => {}
        // The newest name goes first, since that is the one to try first.
        (None, Some(first)) => editor.add_annotation_before(first, &annotation),
        (None, None) => editor.add_annotation(&node, &annotation),
    }))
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
