//! CSV and TSV, as spreadsheets save them.
//!
//! The type decides what the file leaves open: the header is the row that names most of its
//! fields, and the delimiter is the one that gives such a row.

mod columns;
mod rows;
mod totals;

use std::cmp::Reverse;
use std::rc::Rc;

use runs_value::{ListType, Type, Value};
use rustc_hash::FxHashSet;

use self::columns::{Columns, dotted, has_parts};
use self::rows::{MAX_COLUMNS, Row, rows};
use self::totals::is_totals;
use crate::grid::{MAX_CELLS, Size, cell_type};
use crate::names::{Parts, simplify};
use crate::node::Key;
use crate::number::Decimals;
use crate::problem::{Problem, Result, count, listing, quote};
use crate::reader::{File, Reader, plain_list};
use crate::source::extension;

/// The last wins a tie. Text has more commas in it than semicolons, and more of those than tabs.
const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];
/// How many rows that are not empty are searched for the header.
const HEADER_ROWS: usize = 100;

/// How the first row that matters is recognised.
enum Layout<'a> {
    /// It is a header with this name in it.
    Column(&'a str),
    /// It is a header with the names of these parts.
    Parts(Rc<Parts>),
    /// It starts with one of these members, and its value follows.
    Pairs(Rc<Parts>),
    Grid,
}

pub(crate) fn read(reader: &mut Reader, file: &File, column: &str, ty: &Type) -> Result<Value> {
    let (list, layout) = layout(reader, column, ty)?;
    let (start, delimiter) = delimiter(file, &layout);
    let all = checked_rows(rows(file, start, delimiter), &layout)?;
    let Some((first, _)) = layout.find_first(&all) else {
        return Err(layout.not_found(file, all.iter().find(|row| row.filled().next().is_some())));
    };
    let header = &all[first];
    // A sheet may have a margin of empty columns.
    let starts = all[first..].iter().filter_map(|row| Some(row.filled().next()?.0));
    let first_column = starts.min().unwrap_or(0);
    let headings = header.filled().map(|(at, cell)| (at, Key::new(&cell.text, cell.span)));
    let (columns, body) = match &layout {
        Layout::Grid => return read_grid(reader, &all, ty, delimiter),
        Layout::Pairs(_) => (Columns::One(first_column + 1, "value".into()), &all[first..]),
        Layout::Column(name) => {
            let mut matching = headings.filter(|(_, key)| is_named(&key.name, name));
            let (at, key) = matching.next().expect("the header has the column");
            if let Some((_, again)) = matching.next() {
                let message = format!("the column {} is repeated", quote(&again.name));
                return Err(Problem::new(again.span, message));
            }
            (Columns::One(at, key.name), &all[first + 1..])
        }
        Layout::Parts(_) => {
            let headings: Vec<_> = headings.collect();
            (Columns::bind(reader, &list.element, &headings, header.span())?, &all[first + 1..])
        }
    };
    check_widths(header, body)?;
    let numeric = columns.numeric(&list.element);
    let numbers = body.iter().flat_map(|row| numeric.iter().filter_map(|&at| row.get(at)));
    reader.decimals = decimals(numbers.map(|cell| &*cell.text), delimiter);
    let body = without_totals(reader, body, ty);
    match ty.without_optional().keys() {
        Some(keys) => read_table(reader, (header, body), (first_column, &columns), &keys, list),
        None => {
            let body: Vec<_> = body.iter().filter(|row| !columns.are_empty(row)).collect();
            let excess = body.get(list.bound.capacity() as usize).copied();
            reader.reserve(list, body.len(), excess.unwrap_or(header).span())?;
            let default = list.element.default_value();
            let values = body.iter().map(|row| columns.read(reader, row, &list.element, &default));
            values.collect::<Result<_>>().map(Value::list)
        }
    }
}

fn layout<'a>(
    reader: &mut Reader,
    column: &'a str,
    ty: &'a Type,
) -> Result<(&'a ListType, Layout<'a>)> {
    let Some(list) = ty.without_optional().as_list() else {
        let message = format!("a spreadsheet fills a list or a table, which `{ty}` is not");
        return Err(
            Problem::new(None, message).help(format!("write `{ty}[]`, for one of each row"))
        );
    };
    let layout = match ty.without_optional().keys() {
        _ if !column.is_empty() => Layout::Column(column),
        _ if has_parts(&list.element) => Layout::Parts(reader.parts(&list.element, None)),
        Some(keys) => Layout::Pairs(reader.parts(&keys, None)),
        None if plain_list(&list.element).is_some() => Layout::Grid,
        None => {
            let message = format!("`{ty}` takes one column, and this names none");
            let help = format!("name it after a `#`, as in `\"{}#Cost\"`", reader.request.source);
            return Err(Problem::new(None, message).help(help));
        }
    };
    Ok((list, layout))
}

/// Where the rows start, and what is between their cells.
fn delimiter(file: &File, layout: &Layout<'_>) -> (usize, u8) {
    let start = file.start();
    // Excel reads this line, so programs that write for it add one.
    if let [b's', b'e', b'p', b'=', delimiter @ ..0x80, b'\r' | b'\n', ..] =
        file.text.as_bytes()[start..]
    {
        return (start + "sep=,".len(), delimiter);
    }
    let is_tsv = extension(&file.path) == "tsv";
    let fitness = |&delimiter: &u8| {
        let filled = rows(file, start, delimiter).filter(|row| row.filled().next().is_some());
        let sample: Vec<_> = filled.take(HEADER_ROWS).collect();
        let (first, score) = layout.find_first(&sample).unwrap_or_default();
        let is_split = sample.get(first).is_some_and(|row| row.0.len() > 1);
        (score, is_split, is_tsv && delimiter == b'\t')
    };
    (start, DELIMITERS.into_iter().max_by_key(fitness).expect("there are some"))
}

/// A spreadsheet may save a million empty rows, so only a grid keeps those.
fn checked_rows(rows: impl Iterator<Item = Row>, layout: &Layout<'_>) -> Result<Vec<Row>> {
    let (mut kept, mut cells) = (Vec::new(), 0);
    for row in rows {
        if let Some(cell) = row.0.iter().find(|cell| cell.is_unclosed) {
            return Err(Problem::new(cell.span, "this quote is not closed at the end of its cell")
                .help("inside a quoted cell, a quote is written twice"));
        }
        let is_kept = matches!(layout, Layout::Grid) || row.filled().next().is_some();
        cells += if is_kept { row.0.len() } else { 0 };
        if row.0.len() > MAX_COLUMNS || cells > MAX_CELLS {
            let message =
                format!("a spreadsheet can have {MAX_COLUMNS} columns and {MAX_CELLS} cells");
            return Err(Problem::limit(row.span(), message));
        }
        kept.extend(is_kept.then_some(row));
    }
    Ok(kept)
}

fn decimals<'a>(numbers: impl Iterator<Item = &'a str>, delimiter: u8) -> Decimals {
    Decimals::shown_by(numbers).unwrap_or(match delimiter {
        b',' => Decimals::Point,
        b';' => Decimals::Probably(','),
        _ => Decimals::Probably('.'),
    })
}

fn is_named(heading: &str, name: &str) -> bool {
    heading == name || (!simplify(name).is_empty() && simplify(heading) == simplify(name))
}

impl Layout<'_> {
    /// The position of the first row that matters, and how many names in it show that.
    fn find_first(&self, rows: &[Row]) -> Option<(usize, usize)> {
        let filled = rows.iter().enumerate().filter(|(_, row)| row.filled().next().is_some());
        let scored = filled.take(HEADER_ROWS).map(|(at, row)| (at, self.score(row)));
        let mut found = scored.filter(|&(_, score)| score > 0);
        match self {
            Layout::Pairs(_) | Layout::Grid => found.next(),
            // A title may be one of the names, but it has fewer cells than the header.
            Layout::Column(_) | Layout::Parts(_) => found.max_by_key(|&(at, score)| {
                (score, rows[at].filled().nth(1).is_some(), Reverse(at))
            }),
        }
    }

    fn score(&self, row: &Row) -> usize {
        let texts = row.filled().map(|(_, cell)| &*cell.text);
        match self {
            Layout::Column(name) => texts.filter(|it| is_named(it, name)).take(1).count(),
            Layout::Parts(parts) => {
                let named = |it| Some(parts.find(it)?.position);
                let found = texts.filter_map(|it| named(it).or_else(|| Some(dotted(parts, it)?.0)));
                found.collect::<FxHashSet<_>>().len()
            }
            Layout::Pairs(members) => texts.take(1).filter(|it| members.find(it).is_some()).count(),
            Layout::Grid => 1,
        }
    }

    fn not_found(&self, file: &File, first: Option<&Row>) -> Problem {
        let Some(row) = first else {
            return Problem::new(file.span(0..0), format!("{} is empty", quote(&file.path)));
        };
        let (parts, message) = match self {
            Layout::Column(name) => {
                let message = format!("{} has no column {}", quote(&file.path), quote(name));
                let headings: Vec<_> = row.filled().map(|(_, cell)| &*cell.text).collect();
                return Problem::new(None, message).choices(name, headings.into_iter());
            }
            Layout::Parts(parts) => (parts, "there is no header: no row names a part of"),
            Layout::Pairs(parts) => (parts, "no row starts with a member of"),
            Layout::Grid => unreachable!("any row starts a grid"),
        };
        Problem::new(row.span(), format!("{message} `{}`", parts.owner))
            .help(format!("those are {}", listing(parts.keys())))
    }
}

/// A spreadsheet pads its header, so a longer row has a delimiter that should have been quoted.
fn check_widths(header: &Row, body: &[Row]) -> Result<()> {
    let width = header.0.len();
    match body.iter().find_map(|row| Some((row, row.filled().find(|&(at, _)| at >= width)?.1))) {
        None => Ok(()),
        Some((row, cell)) => {
            let message = format!("this row has {} cells, and the header has {width}", row.0.len());
            Err(Problem::new(cell.span, message).help("a cell with a delimiter in it needs quotes"))
        }
    }
}

/// A table keeps its last row if that is a member's, whatever the member is called.
fn without_totals<'a>(reader: &mut Reader, body: &'a [Row], ty: &Type) -> &'a [Row] {
    let Some((last, above)) = body.split_last() else { return body };
    let members = ty.without_optional().keys().map(|keys| reader.parts(&keys, None));
    let is_member = (members.zip(last.filled().next()))
        .is_some_and(|(members, (_, name))| members.find(&name.text).is_some());
    if !is_member && is_totals(last, above, reader.decimals) { above } else { body }
}

fn read_table(
    reader: &mut Reader,
    (header, body): (&Row, &[Row]),
    (key_column, columns): (usize, &Columns),
    keys: &Type,
    list: &ListType,
) -> Result<Value> {
    let (members, default) = (reader.parts(keys, None), list.element.default_value());
    let (mut values, mut has_stray_row) = (vec![None; members.fields.len()], false);
    for row in body.iter().filter(|row| row.get(key_column).is_some() || !columns.are_empty(row)) {
        let (name, span) = row.get(key_column).map_or(("", row.span()), |it| (&it.text, it.span));
        let member = reader.member(keys, name, span).and_then(|member| match values[member] {
            Some(_) => {
                Err(Problem::new(span, format!("there is already a row for {}", quote(name))))
            }
            None => Ok(member),
        });
        match member {
            Ok(member) => {
                values[member] = Some(columns.read(reader, row, &list.element, &default)?)
            }
            Err(error) => {
                has_stray_row = true;
                reader.recover(Err(error))?;
            }
        }
    }
    let missing = members.keys().zip(&values).filter(|(_, value)| value.is_none());
    let missing = listing(missing.map(|(name, _)| name));
    if !missing.is_empty() && !has_stray_row && !matches!(list.element, Type::Optional(_)) {
        return Err(Problem::new(header.span(), format!("there is no row for {missing}"))
            .help(format!("add one, or write `{}?[{keys}]`", list.element)));
    }
    Ok(Value::list(values.into_iter().map(|it| it.unwrap_or(Value::None)).collect()))
}

fn read_grid(reader: &mut Reader, rows: &[Row], ty: &Type, delimiter: u8) -> Result<Value> {
    let (element, span, width) = (cell_type(ty)?, rows[0].span(), rows[0].0.len());
    let size = Size::new(width as u64, rows.len() as u64, span)?;
    if let Some(row) = rows.iter().find(|row| row.0.len() != width) {
        let found = count(row.0.len(), "cell");
        return Err(Problem::new(
            row.span(),
            format!("this row has {found}, and the first has {width}"),
        ));
    }
    reader.decimals = decimals(rows.iter().flat_map(|row| &row.0).map(|it| &*it.text), delimiter);
    reader.grid(ty, span, size, |reader, at| {
        let Some(cell) = rows[at / width].get(at % width) else {
            return Ok(element.default_value());
        };
        let value = reader.cell(&cell.text, cell.span, element);
        reader.recover(value)
    })
}
