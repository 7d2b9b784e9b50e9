//! Tilesets and templates, which are read when they are first needed.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::parse;
use super::properties::{class, properties};
use crate::grid::{Tile, tile_number};
use crate::node::{Entry, Node, Origin};
use crate::problem::{Problem, Result, Span};
use crate::reader::Reader;
use crate::source::resolve;

/// Each object has a copy of what it inherits, so a short file can stand for a great deal.
const MAX_INHERITED_BYTES: usize = 64 << 20;

pub(super) struct Library {
    map_path: String,
    /// The map's tilesets, in the order of their first tiles' numbers.
    declared: Vec<Rc<Declared>>,
    /// By the path of an external one, and otherwise by where it is in the map.
    tilesets: FxHashMap<std::result::Result<String, Span>, Rc<Tileset>>,
    templates: FxHashMap<String, Rc<Template>>,
    inherited_bytes: usize,
}

/// A tileset as a map or a template lists it.
struct Declared {
    first: u32,
    /// If it is in a file of its own.
    path: Option<String>,
    node: Node,
}

pub(super) struct Tileset {
    pub(super) object_alignment: String,
    tiles: FxHashMap<u32, Tile>,
}

pub(super) struct Template {
    pub(super) object: Node,
    pub(super) properties: Vec<Entry>,
    tileset: Option<Rc<Declared>>,
    /// The number that the map gives to the first tile of that tileset.
    first_in_map: Option<u32>,
}

/// The tile that an object shows.
pub(super) struct ObjectTile {
    /// As the map numbers it.
    pub(super) code: u32,
    pub(super) tile: Tile,
    pub(super) tileset: Rc<Tileset>,
}

impl Declared {
    fn new(node: &Node, from: &str) -> Result<Rc<Declared>> {
        let path = node.get("source").map(|source| resolve(from, source.text()));
        Ok(Rc::new(Declared {
            first: node.require("firstgid")?.whole()?,
            path,
            node: node.clone(),
        }))
    }
}

impl Library {
    pub(super) fn new(map: &Node, path: &str) -> Result<Library> {
        let declared = map.elements_of("tilesets").iter().map(|it| Declared::new(it, path));
        let mut declared = declared.collect::<Result<Vec<_>>>()?;
        declared.sort_by_key(|it| it.first);
        let (tilesets, templates) = Default::default();
        Ok(Library { map_path: path.to_owned(), declared, tilesets, templates, inherited_bytes: 0 })
    }

    /// The tile of a layer. One that is in no tileset has no class.
    pub(super) fn tile(&mut self, reader: &mut Reader, number: u32) -> Result<Tile> {
        let Some(declared) = self.declared_with(number) else { return Ok(Tile::default()) };
        let tileset = self.tileset(reader, &declared)?;
        Ok(tileset.tiles.get(&(number - declared.first)).cloned().unwrap_or_default())
    }

    /// The tile that a `gid` names, which is an object's own unless its template is given.
    pub(super) fn object_tile(
        &mut self,
        reader: &mut Reader,
        gid: &Node,
        template: Option<&Template>,
    ) -> Result<ObjectTile> {
        let code: u32 = gid.whole()?;
        let number = tile_number(code);
        let declared = template.map_or_else(|| self.declared_with(number), |it| it.tileset.clone());
        let Some(declared) = declared.filter(|it| it.first <= number) else {
            return Err(Problem::new(gid.span, format!("tile {number} is in no tileset")));
        };
        let (tileset, id) = (self.tileset(reader, &declared)?, number - declared.first);
        let first = template.map_or(Some(declared.first), |it| it.first_in_map);
        let in_map = first.map_or(0, |first| tile_number(first.wrapping_add(id)));
        let tile = tileset.tiles.get(&id).cloned().unwrap_or_default();
        Ok(ObjectTile { code: code - number + in_map, tile, tileset })
    }

    pub(super) fn template(&mut self, reader: &mut Reader, name: &Node) -> Result<Rc<Template>> {
        let path = resolve(&self.map_path, name.text());
        if let Some(template) = self.templates.get(&path) {
            return Ok(template.clone());
        }
        let root = parse(&reader.open(&path, Some(name.span))?)?;
        let object = root.require("object")?.clone();
        let tileset = root.get("tileset").map(|it| Declared::new(it, &path)).transpose()?;
        let in_map =
            tileset.as_ref().and_then(|own| self.declared.iter().find(|it| it.path == own.path));
        let template = Rc::new(Template {
            properties: properties(object.get("properties"), Origin::Template),
            first_in_map: in_map.map(|it| it.first),
            object,
            tileset,
        });
        self.templates.insert(path, template.clone());
        Ok(template)
    }

    /// Counts the keys of an object, some of which are copies.
    pub(super) fn count_inherited(&mut self, entries: &[Entry], span: Span) -> Result<()> {
        fn bytes(node: &Node) -> usize {
            let parts =
                node.elements().iter().map(bytes).chain(node.entries().iter().map(entry_bytes));
            1 + node.text().len() + parts.sum::<usize>()
        }
        fn entry_bytes(entry: &Entry) -> usize {
            entry.key.name.len() + bytes(&entry.value)
        }
        self.inherited_bytes += entries.iter().map(entry_bytes).sum::<usize>();
        if self.inherited_bytes > MAX_INHERITED_BYTES {
            let message =
                "with their templates and tiles, these objects have more than 64 MiB of data";
            return Err(Problem::limit(span, message));
        }
        Ok(())
    }

    fn declared_with(&self, number: u32) -> Option<Rc<Declared>> {
        self.declared[..self.declared.partition_point(|it| it.first <= number)].last().cloned()
    }

    fn tileset(&mut self, reader: &mut Reader, declared: &Declared) -> Result<Rc<Tileset>> {
        let key = declared.path.clone().ok_or(declared.node.span);
        if let Some(tileset) = self.tilesets.get(&key) {
            return Ok(tileset.clone());
        }
        let node = match &declared.path {
            Some(path) => {
                parse(&reader.open(path, declared.node.get("source").map(|it| it.span))?)?
            }
            None => declared.node.clone(),
        };
        let tileset = Rc::new(Tileset::new(&node)?);
        self.tilesets.insert(key, tileset.clone());
        Ok(tileset)
    }
}

impl Tileset {
    fn new(node: &Node) -> Result<Tileset> {
        let mut tiles = FxHashMap::<u32, Tile>::default();
        for tile in node.elements_of("tiles") {
            let properties = properties(tile.get("properties"), Origin::Tile);
            tiles.insert(
                tile.require("id")?.whole()?,
                Tile { class: class(tile).cloned(), properties },
            );
        }
        // Before Tiled 1.2, JSON had two objects whose keys were the ids.
        let by_id = |key| {
            let entries = node.get(key).map_or(&[][..], Node::entries).iter();
            entries.filter_map(|it| Some((it.key.name.parse::<u32>().ok()?, &it.value)))
        };
        for (id, tile) in by_id("tiles") {
            tiles.entry(id).or_default().class = class(tile).cloned();
        }
        for (id, all) in by_id("tileproperties") {
            tiles.entry(id).or_default().properties = properties(Some(all), Origin::Tile);
        }
        Ok(Tileset { object_alignment: node.text_of("objectalignment").to_owned(), tiles })
    }
}
