//! An object as the keys of a record, with what it inherits from its template and its tile.

use super::Map;
use super::properties::{class, properties};
use crate::grid::tile_entries;
use crate::node::{Entry, Node, Origin};
use crate::problem::Result;
use crate::reader::Reader;

/// The keys that Tiled leaves out of a file where they have these values.
const DEFAULTS: [(&str, &str); 6] = [
    ("id", "0"),
    ("name", ""),
    ("width", "0"),
    ("height", "0"),
    ("rotation", "0"),
    ("visible", "true"),
];

impl Map {
    pub(super) fn object(&mut self, reader: &mut Reader, object: &Node) -> Result<Node> {
        let span = object.span;
        let template =
            object.get("template").map(|it| self.library.template(reader, it)).transpose()?;
        let base = template.as_ref().map(|it| &it.object);
        let get = |key: &str| object.get(key).or_else(|| base?.get(key));
        let number = |key| get(key).map_or(Ok(0.0), Node::real);
        let owner = template.as_deref().filter(|_| object.get("gid").is_none());
        let gid = get("gid").filter(|it| it.text() != "0");
        let shown = gid.map(|gid| self.library.object_tile(reader, gid, owner)).transpose()?;

        let mut entries = properties(object.get("properties"), Origin::Own);
        entries.extend(template.iter().flat_map(|it| &it.properties).cloned());
        if let Some(shown) = &shown {
            entries.extend(shown.tile.properties.iter().cloned());
            entries.extend(tile_entries(shown.code, span));
        }
        let mut add = |key, value| entries.push(Entry::built_in(key, value));
        for (key, default) in DEFAULTS {
            add(key, get(key).cloned().unwrap_or_else(|| Node::string(span, default)));
        }
        let class =
            class(object).or_else(|| class(base?)).or_else(|| shown.as_ref()?.tile.class.as_ref());
        add("class", class.cloned().unwrap_or_else(|| Node::string(span, "")));
        let anchor =
            shown.as_ref().map_or([0.0; 2], |it| self.anchor(&it.tileset.object_alignment));
        let axes = [["x", "corner_x", "width"], ["y", "corner_y", "height"]];
        for (axis, [key, corner, extent]) in axes.into_iter().enumerate() {
            let at = get(key).map_or(span, |it| it.span);
            let position = number(key)? - self.origin_in_pixels[axis];
            add(key, Node::string(at, position));
            add(corner, Node::string(at, position - anchor[axis] * number(extent)?));
        }
        if let Some(points) = get("polygon").or_else(|| get("polyline")) {
            add("points", points.clone());
        }
        if let Some(text) = get("text").and_then(|it| it.get("text")) {
            add("text", text.clone());
        }
        self.library.count_inherited(&entries, span)?;
        Ok(Node::object(span, entries))
    }

    /// Where a tile object's position is in it, as fractions of its width and height.
    fn anchor(&self, alignment: &str) -> [f64; 2] {
        let alignment = match (alignment, self.root.text_of("orientation")) {
            ("" | "unspecified", "isometric") => "bottom",
            ("" | "unspecified", _) => "bottomleft",
            (alignment, _) => alignment,
        };
        [["left", "right"], ["top", "bottom"]].map(|sides| {
            match sides.map(|it| alignment.contains(it)) {
                [true, _] => 0.0,
                [_, true] => 1.0,
                _ => 0.5,
            }
        })
    }
}
