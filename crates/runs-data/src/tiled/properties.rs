//! Classes and custom properties.

use crate::node::{Entry, Kind, Node, Origin};

/// Tiled 1.9 saved it as `class`, and every other version as `type`.
pub(super) fn class(node: &Node) -> Option<&Node> {
    ["type", "class"].into_iter().filter_map(|key| node.get(key)).find(|it| !it.text().is_empty())
}

/// Takes the value of a `properties` key.
pub(super) fn properties(all: Option<&Node>, origin: Origin) -> Vec<Entry> {
    let Some(all) = all else { return Vec::new() };
    let listed = all.elements().iter().filter_map(|property| {
        let name = property.get("name")?;
        Some(Entry::new(name.text(), name.span, value(property)))
    });
    // Before Tiled 1.2, JSON had them as an object.
    listed.chain(all.entries().iter().cloned()).map(|it| it.with_origin(origin)).collect()
}

/// The value of a property, or of an item of a list.
fn value(property: &Node) -> Node {
    match (property.text_of("type"), property.get("value")) {
        ("list", _) => {
            Node::array(property.span, property.elements_of("value").iter().map(value).collect())
        }
        ("class", Some(members @ Node { kind: Kind::Object(_), .. })) => unwrap_items(members),
        ("class", _) => {
            Node::object(property.span, properties(property.get("properties"), Origin::Own))
        }
        (_, Some(value)) => value.clone(),
        (_, None) => Node { span: property.span, kind: Kind::Null },
    }
}

/// In JSON a class's members are bare values, but the items of a list still come with their types.
fn unwrap_items(member: &Node) -> Node {
    match &member.kind {
        Kind::Array(items) => Node::array(member.span, items.iter().map(value).collect()),
        Kind::Object(members) => {
            let unwrap = |it: &Entry| Entry { key: it.key.clone(), value: unwrap_items(&it.value) };
            Node::object(member.span, members.iter().map(unwrap).collect())
        }
        _ => member.clone(),
    }
}
