//! Reads what a `source:` names as a value of a type, or says where the data is wrong.
//!
//! It does no I/O: [`read`] asks for the text of each file, and [`referenced_files`] tells a loader
//! which those will be. `docs/data.md` has the rules.
//!
//! | Module | Job |
//! |---|---|
//! | `source` | The file, the format and the part of it that a `source:` names. |
//! | `json`, `sheet`, `text_grid`, `tiled`, `ldtk` | The formats. |
//! | `node` | The tree that JSON and XML are parsed to. |
//! | `reader`, `problem` | The state of one read, its limits, and what it reports. |
//! | `names` | Matching keys with fields and members. |
//! | `fill`, `cell`, `number`, `grid`, `level` | Values from a tree, a cell's text, tiles and layers. |

mod cell;
mod fill;
mod grid;
mod json;
mod ldtk;
mod level;
mod names;
mod node;
mod number;
mod problem;
mod reader;
mod sheet;
mod source;
mod text_grid;
mod tiled;

use std::sync::Arc;

use runs_value::{AssetKind, Type, Value};

pub use self::grid::cell_type;
pub use self::names::NameUse;
pub use self::problem::{Problem, ProblemKind, Span};
use self::reader::Reader;
pub use self::reader::check_size;
use self::source::{Format, Source};
pub use self::source::{file_of, referenced_files, takes_legend};

pub struct Request<'a> {
    /// As it is written, such as `maps/cave.tmx#ground`.
    pub source: &'a str,
    /// A `T[]` takes any number of elements, so the caller must grow it to hold the value.
    pub ty: &'a Type,
    /// What each character of a text grid stands for.
    pub legend: &'a [(char, Value)],
    /// The text at a path from the package's root, or why there is none.
    pub open: &'a dyn Fn(&str) -> Result<Arc<str>, String>,
    /// The handle of an image or a sample, from a data file's path and a path that it has.
    pub handle: &'a dyn Fn(AssetKind, &str, &str) -> Result<Value, String>,
    /// Whether to fill in [`Outcome::names`].
    pub lists_names: bool,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// `None` if any of the problems is an error.
    pub value: Option<Value>,
    pub problems: Vec<Problem>,
    /// The fields and members that the data names.
    pub names: Vec<NameUse>,
    /// The path and the text of each file that was read, which a [`Span`] indexes.
    pub files: Vec<(String, Arc<str>)>,
}

pub fn read(request: &Request<'_>) -> Outcome {
    let Source { file, selector, format } = Source::parse(request.source);
    let format = if request.legend.is_empty() { format } else { Format::TextGrid };
    let (ty, mut reader) = (request.ty, Reader::new(request, format));
    let file = check_size(ty).and_then(|()| reader.open(file, None));
    let value = file.and_then(|file| match format {
        Format::Json => json::read(&mut reader, &file, selector, ty),
        Format::Sheet => sheet::read(&mut reader, &file, selector, ty),
        Format::TextGrid => text_grid::read(&mut reader, &file, request.legend, ty),
        Format::Tiled => tiled::read(&mut reader, &file, selector, ty),
        Format::Ldtk => ldtk::read(&mut reader, &file, selector, ty),
    });
    reader.finish(value)
}
