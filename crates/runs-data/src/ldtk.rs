//! Projects of the LDtk editor.

use runs_value::{Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::grid::{FLIP_X, FLIP_Y, Size, Tile, TileLayer, cell_type, tile_number};
use crate::json;
use crate::level::{Layer, objects_type};
use crate::names::key_of;
use crate::node::{Entry, Kind, Node};
use crate::problem::{Problem, Result, listing, quote};
use crate::reader::{File, Reader, plain_list};
use crate::source::resolve;

struct Project<'a> {
    path: &'a str,
    root: &'a Node,
}

/// `selector` is a world if there are several, then a level, then a layer, as far as it goes.
pub(crate) fn read(reader: &mut Reader, file: &File, selector: &str, ty: &Type) -> Result<Value> {
    let root = json::parse(file)?;
    let project = Project { path: &file.path, root: &root };
    let mut names: &[&str] = &selector.split_terminator('/').collect::<Vec<_>>();
    let mut levels = levels(&root);
    let is_first = |it: &&Node| names.first() == Some(&it.text_of("identifier"));
    if let Some(world) = root.elements_of("worlds").iter().find(is_first) {
        (levels, names) = (world.elements_of("levels").iter().collect(), &names[1..]);
    }
    let Some((name, names)) = names.split_first() else {
        return project.all_levels(reader, &levels, ty);
    };
    let level = project.load(reader, find(&levels, "identifier", name, "level", &file.path)?)?;
    let layers: Vec<_> = level.elements_of("layerInstances").iter().collect();
    let layer = |wanted| find(&layers, "__identifier", wanted, "layer", name);
    match names {
        [] => project.level(reader, &level, ty),
        [name] => project.layer(reader, layer(name)?, ty),
        [name, "tiles"] => project.tiles(reader, layer(name)?, ty),
        _ => Err(Problem::new(None, format!("{} goes on past a layer", quote(selector)))
            .help("only `/tiles` may follow one")),
    }
}

/// The files of the levels that are saved apart.
pub(crate) fn references(root: &Node) -> Vec<SmolStr> {
    levels(root)
        .into_iter()
        .filter_map(|it| Some(it.get("externalRelPath")?.text().into()))
        .collect()
}

fn levels(root: &Node) -> Vec<&Node> {
    let worlds = std::iter::once(root).chain(root.elements_of("worlds"));
    worlds.flat_map(|world| world.elements_of("levels")).collect()
}

fn find<'a>(
    nodes: &[&'a Node],
    key: &str,
    name: &str,
    noun: &str,
    owner: &str,
) -> Result<&'a Node> {
    let mut found = nodes.iter().filter(|it| it.text_of(key) == name);
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (Some(_), Some(second)) => {
            let message = format!("another {noun} is called {} too", quote(name));
            Err(Problem::new(second.require(key)?.span, message)
                .help("write its world before it, as in `#World/Level_0/Walls`"))
        }
        (None, _) => {
            Err(Problem::new(None, format!("{} has no {noun} {}", quote(owner), quote(name)))
                .choices(name, nodes.iter().map(|it| it.text_of(key))))
        }
    }
}

impl Project<'_> {
    fn all_levels(&self, reader: &mut Reader, levels: &[&Node], ty: &Type) -> Result<Value> {
        let Some(list) = plain_list(ty) else {
            let names = listing(levels.iter().map(|it| it.text_of("identifier")));
            let message = format!("a world fills a list of levels, which `{ty}` is not");
            return Err(Problem::new(None, message).help(format!("name one of them: {names}")));
        };
        let mut opened = FxHashSet::default();
        reader.list(list, self.root.span, levels, |reader, level| {
            if let Some(name) = level.get("externalRelPath")
                && !opened.insert(resolve(self.path, name.text()))
            {
                return Err(Problem::new(name.span, "another level is in this file too"));
            }
            let level = self.load(reader, level)?;
            self.level(reader, &level, &list.element)
        })
    }

    /// A level with its layers, which may be in a file of its own.
    fn load(&self, reader: &mut Reader, level: &Node) -> Result<Node> {
        match (level.get("layerInstances"), level.get("externalRelPath")) {
            (None, Some(name)) => {
                json::parse(&reader.open(&resolve(self.path, name.text()), Some(name.span))?)
            }
            _ => Ok(level.clone()),
        }
    }

    fn level(&self, reader: &mut Reader, level: &Node, ty: &Type) -> Result<Value> {
        let mut entries = custom_fields(level);
        entries.extend(level.built_ins(&[
            ("name", "identifier"),
            ("iid", "iid"),
            ("x", "worldX"),
            ("y", "worldY"),
            ("width", "pxWid"),
            ("height", "pxHei"),
        ]));
        let layers = Layer::all(level.elements_of("layerInstances"), "__identifier");
        reader.level(ty, level.span, &entries, &layers, |reader, it, ty| self.layer(reader, it, ty))
    }

    fn layer(&self, reader: &mut Reader, layer: &Node, ty: &Type) -> Result<Value> {
        match layer.text_of("__type") {
            "IntGrid" => self.int_grid(reader, layer, ty),
            "Entities" => {
                let (list, entities) = (objects_type(ty)?, layer.elements_of("entityInstances"));
                reader.list(list, layer.span, entities, |reader, it| {
                    reader.fill(&entity(it)?, &list.element)
                })
            }
            _ => self.tiles(reader, layer, ty),
        }
    }

    fn int_grid(&self, reader: &mut Reader, layer: &Node, ty: &Type) -> Result<Value> {
        let (size, data) = (Size::of(layer, ["__cWid", "__cHei"])?, layer.require("intGridCsv")?);
        size.check_count(data.elements().len(), data.span)?;
        let mut classes = FxHashMap::default();
        for value in self.definition("layers", layer.text_of("layerDefUid"), "intGridValues") {
            classes.insert(value.require("value")?.whole::<u32>()?, value.get("identifier"));
        }
        let tiles = TileLayer {
            span: layer.span,
            size,
            origin: [0, 0],
            codes: data.elements().iter().map(Node::whole).collect::<Result<_>>()?,
            span_of: &|at| Some(data.elements()[at].span),
            class_help: "in LDtk, edit the layer and give that value a name",
        };
        reader.tile_layer(ty, &tiles, |_, number| {
            Ok(Tile { class: classes.get(&number).copied().flatten().cloned(), ..Tile::default() })
        })
    }

    /// The tiles that were painted or that rules placed. Of several in a cell, the top one counts.
    fn tiles(&self, reader: &mut Reader, layer: &Node, ty: &Type) -> Result<Value> {
        let size = Size::of(layer, ["__cWid", "__cHei"])?;
        let cell_size = layer.require("__gridSize")?.real()?;
        let (mut codes, mut spans) = (vec![0; size.cells()], FxHashMap::default());
        for tile in layer.elements_of("autoLayerTiles").iter().chain(layer.elements_of("gridTiles"))
        {
            // A rule may move a tile by some pixels, even out of the level.
            let [x, y] = pair(tile.require("px")?)?.map(|it| (it / cell_size).round());
            if (0.0..size.width as f64).contains(&x) && (0.0..size.height as f64).contains(&y) {
                let (at, id) = (y as usize * size.width + x as usize, tile.require("t")?);
                let flips = tile.get("f").map_or(Ok(0), Node::whole::<u32>)?;
                codes[at] = tile_number(id.whole::<u32>()?.saturating_add(1))
                    | ((flips & 1) * FLIP_X)
                    | ((flips >> 1 & 1) * FLIP_Y);
                spans.insert(at, id.span);
            }
        }
        // Of a tile's tags, one that is a member of the enum is preferred.
        let cell = cell_type(ty)?.without_optional();
        let mut fields = cell.as_record().into_iter().flat_map(|it| it.fields());
        let class = fields.find(|it| key_of(it) == "class").map_or(cell, |it| &it.ty);
        let members = reader.parts(class, None);
        let mut tags = FxHashMap::<u32, (bool, &Node)>::default();
        for tag in self.definition("tilesets", layer.text_of("__tilesetDefUid"), "enumTags") {
            let name = tag.require("enumValueId")?;
            let is_member = members.find(name.text()).is_some();
            for id in tag.elements_of("tileIds") {
                let best = tags.entry(id.whole()?).or_insert((is_member, name));
                if is_member && !best.0 {
                    *best = (true, name);
                }
            }
        }
        let tiles = TileLayer {
            span: layer.span,
            size,
            origin: [0, 0],
            codes,
            span_of: &|at| spans.get(&at).copied(),
            class_help: "in LDtk, choose an enum for the tileset and tag the tile with a value of it",
        };
        reader.tile_layer(ty, &tiles, |_, number| {
            Ok(Tile { class: tags.get(&(number - 1)).map(|it| it.1.clone()), ..Tile::default() })
        })
    }

    /// A list in the definition of a layer or a tileset.
    fn definition(&self, kind: &str, uid: &str, key: &str) -> &[Node] {
        let all = self.root.get("defs").map_or(&[][..], |it| it.elements_of(kind));
        all.iter().find(|it| it.text_of("uid") == uid).map_or(&[], |it| it.elements_of(key))
    }
}

fn entity(entity: &Node) -> Result<Node> {
    let mut entries = custom_fields(entity);
    entries.extend(entity.built_ins(&[
        ("class", "__identifier"),
        ("name", "__identifier"),
        ("iid", "iid"),
        ("width", "width"),
        ("height", "height"),
    ]));
    let place = entity.require("px")?;
    let (position, pivot) = (pair(place)?, entity.get("__pivot").map_or(Ok([0.0; 2]), pair)?);
    let axes = [["x", "corner_x", "width"], ["y", "corner_y", "height"]];
    for (axis, [key, corner, extent]) in axes.into_iter().enumerate() {
        let (written, extent) =
            (&place.elements()[axis], entity.get(extent).map_or(Ok(0.0), Node::real)?);
        entries.push(Entry::built_in(key, written.clone()));
        let edge = position[axis] - pivot[axis] * extent;
        entries.push(Entry::built_in(corner, Node::string(written.span, edge)));
    }
    Ok(Node::object(entity.span, entries))
}

fn custom_fields(owner: &Node) -> Vec<Entry> {
    let fields = owner.elements_of("fieldInstances").iter().filter_map(|field| {
        let name = field.get("__identifier")?;
        let value =
            field.get("__value").map_or(Node { span: name.span, kind: Kind::Null }, field_value);
        Some(Entry::new(name.text(), name.span, value))
    });
    fields.collect()
}

/// A point has `x` and `y`, and a reference to an entity is its `iid`.
fn field_value(value: &Node) -> Node {
    match &value.kind {
        Kind::Array(items) => Node::array(value.span, items.iter().map(field_value).collect()),
        _ if value.get("cx").is_some() => {
            Node::object(value.span, value.built_ins(&[("x", "cx"), ("y", "cy")]))
        }
        _ => value.get("entityIid").unwrap_or(value).clone(),
    }
}

fn pair(node: &Node) -> Result<[f64; 2]> {
    match node.elements() {
        [x, y] => Ok([x.real()?, y.real()?]),
        _ => Err(Problem::new(node.span, "expected an array of two numbers")),
    }
}
