//! Grids, which are lists of rows, and the tiles in them.

use runs_value::{Type, Value};
use rustc_hash::FxHashMap;

use crate::node::{Entry, Node};
use crate::problem::{Problem, Result, Span, count};
use crate::reader::{Reader, admits, plain_list};

/// Compressed or empty tiles take no room in a file.
pub(crate) const MAX_CELLS: usize = 1 << 22;

/// A tile's code is its number and these bits, as in Tiled.
pub(crate) const FLIP_X: u32 = 1 << 31;
pub(crate) const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
const NUMBER_BITS: u32 = (1 << 28) - 1;

#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) width: usize,
    pub(crate) height: usize,
}

pub(crate) struct TileLayer<'a> {
    pub(crate) span: Span,
    pub(crate) size: Size,
    /// What the level's editor calls the top left cell.
    pub(crate) origin: [i64; 2],
    /// Row by row.
    pub(crate) codes: Vec<u32>,
    /// The place of a cell, from its position in `codes`. It may be slow.
    pub(crate) span_of: &'a dyn Fn(usize) -> Option<Span>,
    /// How to give a tile a class.
    pub(crate) class_help: &'static str,
}

/// What a tileset says of a tile.
#[derive(Clone, Default)]
pub(crate) struct Tile {
    pub(crate) class: Option<Node>,
    pub(crate) properties: Vec<Entry>,
}

/// The `T` of a `T[rows][columns]`.
pub fn cell_type(ty: &Type) -> Result<&Type> {
    let row = plain_list(ty).and_then(|rows| plain_list(&rows.element));
    row.map(|row| &row.element).ok_or_else(|| {
        Problem::new(None, format!("a grid fills a list of rows, which `{ty}` is not")).help(
            format!("write `{}[][]`, or give the numbers of rows and columns", ty.innermost()),
        )
    })
}

pub(crate) fn tile_number(code: u32) -> u32 {
    code & NUMBER_BITS
}

/// The keys that a tile's code gives to a record.
pub(crate) fn tile_entries(code: u32, span: Span) -> Vec<Entry> {
    let flips = [("flip_x", FLIP_X), ("flip_y", FLIP_Y), ("flip_diagonal", FLIP_DIAGONAL)];
    let flips = flips.map(|(name, bit)| Entry::built_in(name, Node::string(span, code & bit != 0)));
    [Entry::built_in("tile", Node::string(span, tile_number(code)))]
        .into_iter()
        .chain(flips)
        .collect()
}

impl Size {
    pub(crate) fn new(width: u64, height: u64, span: Span) -> Result<Size> {
        if width.max(1).saturating_mul(height.max(1)) > MAX_CELLS as u64 {
            let message =
                format!("a grid can have {MAX_CELLS} cells, and this is {width} by {height}");
            return Err(Problem::limit(span, message));
        }
        Ok(Size { width: width as usize, height: height as usize })
    }

    /// The size that two keys of an object give.
    pub(crate) fn of(node: &Node, [width, height]: [&str; 2]) -> Result<Size> {
        let (width, height) = (node.require(width)?, node.require(height)?);
        Size::new(width.whole()?, height.whole()?, width.span)
    }

    pub(crate) fn cells(self) -> usize {
        self.width * self.height
    }

    pub(crate) fn check_count(self, found: usize, span: Span) -> Result<()> {
        if found == self.cells() {
            return Ok(());
        }
        let (Size { width, height }, wanted) = (self, count(self.cells(), "tile"));
        Err(Problem::new(span, format!("{width} by {height} is {wanted}, but this has {found}")))
    }
}

impl Reader<'_> {
    /// `cell` is given each position in turn, row by row.
    pub(crate) fn grid(
        &mut self,
        ty: &Type,
        span: Span,
        Size { width, height }: Size,
        mut cell: impl FnMut(&mut Self, usize) -> Result<Value>,
    ) -> Result<Value> {
        let element = cell_type(ty)?;
        let rows = plain_list(ty).expect("it has a type of cell");
        let row = plain_list(&rows.element).expect("it has a type of cell");
        if !admits(rows, height) || !admits(row, width) {
            let size = format!("{} of {}", count(height, "row"), count(width, "cell"));
            return Err(self
                .misfit(span, format!("this grid has {size}, which does not fit `{ty}`"))
                .help(format!("the rows come first, as in `{element}[{height}][{width}]`")));
        }
        self.reserve(rows, height, span)?;
        (0..height).try_for_each(|_| self.reserve(row, width, span))?;
        let rows = (0..height).map(|y| {
            let cells = (0..width).map(|x| cell(self, y * width + x));
            cells.collect::<Result<_>>().map(Value::list)
        });
        rows.collect::<Result<_>>().map(Value::list)
    }

    /// `look_up` is asked about a tile's number only if the type needs more than that.
    pub(crate) fn tile_layer(
        &mut self,
        ty: &Type,
        layer: &TileLayer<'_>,
        mut look_up: impl FnMut(&mut Self, u32) -> Result<Tile>,
    ) -> Result<Value> {
        let (element, mut known) = (cell_type(ty)?, FxHashMap::<u32, Value>::default());
        let is_plain = matches!(element.without_optional(), Type::Number(_) | Type::Bool);
        let has_flips = element.without_optional().as_record().is_some();
        self.grid(ty, layer.span, layer.size, |reader, at| {
            let number = tile_number(layer.codes[at]);
            let code = if has_flips && number != 0 { layer.codes[at] } else { number };
            if let Some(value) = known.get(&code) {
                return Ok(value.clone());
            }
            let tile =
                if is_plain || code == 0 { Tile::default() } else { look_up(reader, number)? };
            let value =
                reader.tile(code, tile, layer, element).map_err(|error| layer.locate(error, at));
            let value = reader.recover(value)?;
            known.insert(code, value.clone());
            Ok(value)
        })
    }

    fn tile(&mut self, code: u32, tile: Tile, layer: &TileLayer<'_>, ty: &Type) -> Result<Value> {
        let (span, number) = (layer.span, tile_number(code));
        match (ty.without_optional(), tile.class) {
            _ if code == 0 => Ok(ty.default_value()),
            (Type::Bool, _) => Ok(Value::Bool(true)),
            (ty @ Type::Number(_), _) => self.number(&number.to_string(), span, ty),
            (ty @ (Type::Enum(_) | Type::TaggedUnion(_)), None) => {
                let message = format!("tile {number} has no class, so it is no member of `{ty}`");
                Err(self.misfit(span, message).help(layer.class_help))
            }
            (Type::String, class) => {
                Ok(Value::String(class.as_ref().map_or("", Node::text).into()))
            }
            (ty, class) => {
                let mut entries = tile_entries(code, span);
                entries.push(Entry::built_in("class", class.unwrap_or(Node::string(span, ""))));
                entries.extend(tile.properties);
                self.fill(&Node::object(span, entries), ty)
            }
        }
    }
}

impl TileLayer<'_> {
    /// Names the cell in an error, and moves the error there unless it is in a tileset.
    fn locate(&self, mut error: Problem, at: usize) -> Problem {
        if error.span == Some(self.span) {
            error.span = (self.span_of)(at).or(error.span);
        }
        let x = self.origin[0] + (at % self.size.width) as i64;
        let y = self.origin[1] + (at / self.size.width) as i64;
        Problem { message: format!("{}, at x {x}, y {y}", error.message), ..error }
    }
}
