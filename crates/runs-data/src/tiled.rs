//! Maps of the Tiled editor, in XML or JSON.

mod library;
mod object;
mod properties;
mod tile_data;
mod xml;

use runs_value::{Type, Value};
use smol_str::SmolStr;

use self::library::Library;
use self::properties::properties;
use crate::grid::{MAX_CELLS, Size, TileLayer};
use crate::json;
use crate::level::{Layer, objects_type};
use crate::node::{Entry, Node, Origin};
use crate::problem::{Problem, Result, quote};
use crate::reader::{File, Reader};

struct Map {
    root: Node,
    library: Library,
    /// The bounds of an infinite map, which all its layers share.
    bounds: Option<Bounds>,
    /// Where the top left cell is, as objects are placed.
    origin_in_pixels: [f64; 2],
}

/// A rectangle of tiles.
#[derive(Clone, Copy, Default)]
struct Bounds {
    start: [i64; 2],
    end: [i64; 2],
}

pub(crate) fn read(reader: &mut Reader, file: &File, name: &str, ty: &Type) -> Result<Value> {
    let root = parse(file)?;
    if root.get("tilewidth").is_none() || root.get("orientation").is_none() {
        return Err(Problem::new(None, format!("{} is not a map of Tiled", quote(&file.path)))
            .help("after the `#` comes the name of a map's layer, or a JSON Pointer such as `/levels/0`"));
    }
    let bounds = chunk_bounds(&root)?;
    let origin_in_pixels = bounds.map_or(Ok([0.0; 2]), |it| in_pixels(&root, it.start))?;
    let library = Library::new(&root, &file.path)?;
    let layer = if name.is_empty() { &root } else { find_layer(&root, name, &file.path)? };
    Map { root: root.clone(), library, bounds, origin_in_pixels }.layer(reader, layer, ty)
}

/// The tilesets and templates that a map or a template names.
pub(crate) fn references(file: &File) -> Vec<SmolStr> {
    let Ok(root) = parse(file) else { return Vec::new() };
    let tilesets = root.elements_of("tilesets").iter().chain(root.get("tileset"));
    let mut names: Vec<_> = tilesets.filter_map(|it| it.get("source")).collect();
    walk(&root, &mut Vec::new(), &mut |layer, _| {
        names.extend(layer.elements_of("objects").iter().filter_map(|it| it.get("template")));
    });
    names.into_iter().map(|it| it.text().into()).collect()
}

/// Tiled lets a map, a tileset or a template have any extension.
fn parse(file: &File) -> Result<Node> {
    let is_json = file.text[file.start()..].trim_start().starts_with(['{', '/']);
    if is_json { json::parse(file) } else { xml::parse(file) }
}

/// Visits each layer, with the names of the groups that it is in and then its own.
fn walk<'a>(
    group: &'a Node,
    names: &mut Vec<&'a str>,
    visit: &mut dyn FnMut(&'a Node, &[&'a str]),
) {
    for layer in group.elements_of("layers") {
        names.push(layer.text_of("name"));
        visit(layer, names);
        walk(layer, names, visit);
        names.pop();
    }
}

/// A layer by its name, after as many of its groups as are needed to tell it from others.
fn find_layer<'a>(root: &'a Node, wanted: &str, path: &str) -> Result<&'a Node> {
    let (mut all, mut whole, mut partial) = (Vec::new(), Vec::new(), Vec::new());
    walk(root, &mut Vec::new(), &mut |layer, names| {
        all.push(layer.text_of("name"));
        let mut rest = wanted;
        for (depth, name) in names.iter().enumerate().rev() {
            if rest == *name {
                return if depth == 0 { whole.push(layer) } else { partial.push(layer) };
            }
            let Some(outer) = rest.strip_suffix(name).and_then(|it| it.strip_suffix('/')) else {
                return;
            };
            rest = outer;
        }
    });
    match (if whole.is_empty() { partial } else { whole })[..] {
        [only] => Ok(only),
        [] => Err(Problem::new(None, format!("{} has no layer {}", quote(path), quote(wanted)))
            .choices(wanted, all.into_iter())),
        [_, second, ..] => {
            let span = second.get("name").map_or(second.span, |it| it.span);
            Err(Problem::new(span, format!("another layer is called {} too", quote(wanted)))
                .help("rename one, or write its group before it, as in `#cave/ground`"))
        }
    }
}

/// The least rectangle that holds every chunk of every layer, and the map's own origin.
fn chunk_bounds(root: &Node) -> Result<Option<Bounds>> {
    let mut chunks = Vec::new();
    walk(root, &mut Vec::new(), &mut |layer, _| chunks.extend(layer.elements_of("chunks")));
    if chunks.is_empty() && !matches!(root.text_of("infinite"), "1" | "true") {
        return Ok(None);
    }
    let mut all = Bounds::default();
    for chunk in chunks {
        let Bounds { start, end } = Bounds::of_chunk(chunk)?;
        for axis in 0..2 {
            all.start[axis] = all.start[axis].min(start[axis]);
            all.end[axis] = all.end[axis].max(end[axis]);
        }
    }
    Ok(Some(all))
}

/// Where a cell is, in the units that objects are placed in.
fn in_pixels(map: &Node, [x, y]: [i64; 2]) -> Result<[f64; 2]> {
    let number = |key| map.get(key).map_or(Ok(0.0), Node::real);
    let (width, height) = (number("tilewidth")?, number("tileheight")?);
    let side =
        if map.text_of("orientation") == "hexagonal" { number("hexsidelength")? } else { 0.0 };
    let [width, height] = match (map.text_of("orientation"), map.text_of("staggeraxis")) {
        ("isometric", _) => [height, height],
        ("staggered" | "hexagonal", "x") => [(width + side) / 2.0, height],
        ("staggered" | "hexagonal", _) => [width, (height + side) / 2.0],
        _ => [width, height],
    };
    Ok([x as f64 * width, y as f64 * height])
}

impl Bounds {
    fn of_chunk(chunk: &Node) -> Result<Bounds> {
        let [x, y] =
            [chunk.require("x")?.whole::<i32>()?, chunk.require("y")?.whole()?].map(i64::from);
        let Size { width, height } = Size::of(chunk, ["width", "height"])?;
        Ok(Bounds { start: [x, y], end: [x + width as i64, y + height as i64] })
    }

    fn extent(self) -> [usize; 2] {
        [0, 1].map(|axis| (self.end[axis] - self.start[axis]) as usize)
    }

    /// The position of a cell among these, row by row.
    fn index_of(self, cell: [i64; 2]) -> Option<usize> {
        let is_inside = (0..2).all(|axis| (self.start[axis]..self.end[axis]).contains(&cell[axis]));
        let [x, y] = [0, 1].map(|axis| (cell[axis] - self.start[axis]) as usize);
        is_inside.then(|| y * self.extent()[0] + x)
    }

    fn cell_at(self, index: usize) -> [i64; 2] {
        let [width, _] = self.extent();
        [self.start[0] + (index % width) as i64, self.start[1] + (index / width) as i64]
    }
}

impl Map {
    fn layer(&mut self, reader: &mut Reader, layer: &Node, ty: &Type) -> Result<Value> {
        match layer.text_of("type") {
            "tilelayer" => self.tile_layer(reader, layer, ty),
            "objectgroup" => {
                let list = objects_type(ty)?;
                reader.list(list, layer.span, layer.elements_of("objects"), |reader, object| {
                    let object = self.object(reader, object)?;
                    reader.fill(&object, &list.element)
                })
            }
            "group" | "map" | "" => self.group(reader, layer, ty),
            _ => Err(Problem::new(layer.span, "this layer has neither tiles nor objects")),
        }
    }

    /// The map or a group, as a record of its layers and its properties.
    fn group(&mut self, reader: &mut Reader, group: &Node, ty: &Type) -> Result<Value> {
        let mut entries = properties(group.get("properties"), Origin::Own);
        entries.extend(
            self.root.built_ins(&[("tile_width", "tilewidth"), ("tile_height", "tileheight")]),
        );
        match self.bounds {
            None => {
                entries.extend(self.root.built_ins(&[("width", "width"), ("height", "height")]))
            }
            Some(bounds) => {
                let extent = ["width", "height"].into_iter().zip(bounds.extent());
                entries.extend(
                    extent.map(|(key, it)| Entry::built_in(key, Node::string(group.span, it))),
                );
            }
        }
        let layers = Layer::all(group.elements_of("layers"), "name");
        reader.level(ty, group.span, &entries, &layers, |reader, layer, ty| {
            self.layer(reader, layer, ty)
        })
    }

    fn tile_layer(&mut self, reader: &mut Reader, layer: &Node, ty: &Type) -> Result<Value> {
        let (size, codes) = match self.bounds {
            Some(bounds) => join_chunks(layer, bounds)?,
            None => {
                let size = Size::of(layer, ["width", "height"])?;
                (size, tile_data::decode(layer, layer.require("data")?, size)?)
            }
        };
        let bounds = self.bounds;
        let span_of = |at| match bounds {
            None => tile_data::span_of(layer, layer.get("data")?, at),
            Some(bounds) => layer.elements_of("chunks").iter().rev().find_map(|chunk| {
                let at = Bounds::of_chunk(chunk).ok()?.index_of(bounds.cell_at(at))?;
                tile_data::span_of(layer, chunk.get("data")?, at)
            }),
        };
        let tiles = TileLayer {
            span: layer.span,
            size,
            origin: bounds.unwrap_or_default().start,
            codes,
            span_of: &span_of,
            class_help: "in Tiled, edit the tileset, select the tile and set its Class",
        };
        reader.tile_layer(ty, &tiles, |reader, number| self.library.tile(reader, number))
    }
}

fn join_chunks(layer: &Node, bounds: Bounds) -> Result<(Size, Vec<u32>)> {
    let [width, height] = bounds.extent();
    let size = Size::new(width as u64, height as u64, layer.span)?;
    let (mut codes, mut decoded) = (vec![0; size.cells()], 0);
    for chunk in layer.elements_of("chunks") {
        let (own, own_size) = (Bounds::of_chunk(chunk)?, Size::of(chunk, ["width", "height"])?);
        decoded += own_size.cells();
        if decoded > MAX_CELLS {
            let message = format!("a grid can have {MAX_CELLS} cells, and these chunks have more");
            return Err(Problem::limit(chunk.span, message));
        }
        for (at, code) in
            tile_data::decode(layer, chunk.require("data")?, own_size)?.into_iter().enumerate()
        {
            codes[bounds.index_of(own.cell_at(at)).expect("the bounds hold every chunk")] = code;
        }
    }
    Ok((size, codes))
}
