//! A grid of characters, which a legend turns into values.

use std::cmp::Reverse;

use runs_value::{Type, Value};
use rustc_hash::FxHashMap;

use crate::grid::Size;
use crate::problem::{Problem, Result, Span, count, listing, quote};
use crate::reader::{File, Reader};

pub(crate) fn read(
    reader: &mut Reader,
    file: &File,
    legend: &[(char, Value)],
    ty: &Type,
) -> Result<Value> {
    let mut meanings: FxHashMap<char, Value> = legend.iter().cloned().collect();
    let rows = rows(file, |it| it.is_whitespace() && !meanings.contains_key(&it));
    let Some(&(span, _)) = rows.first() else {
        return Err(Problem::new(file.span(0..0), format!("{} is empty", quote(&file.path))));
    };
    let width = usual_width(&rows);
    let size = Size::new(width as u64, rows.len() as u64, span)?;
    if let Some((span, row)) = rows.iter().find(|(_, row)| row.chars().count() != width) {
        let found = count(row.chars().count(), "character");
        let problem = Problem::new(*span, format!("this row has {found}, and others have {width}"));
        return Err(match meanings.contains_key(&' ') {
            true => problem.help("spaces at the end of a row count, and an editor may remove them"),
            false => problem,
        });
    }
    let mut cells = rows.iter().flat_map(|&(span, row)| {
        row.char_indices().map(move |(at, it)| (span.part(at..at + it.len_utf8()), it))
    });
    reader.grid(ty, span, size, |reader, _| {
        let (span, character) = cells.next().expect("no row is short");
        if let Some(value) = meanings.get(&character) {
            return Ok(value.clone());
        }
        // Each unknown character is reported once.
        meanings.insert(character, Value::None);
        let known: Vec<_> = legend.iter().map(|(it, _)| it.to_string()).collect();
        let message = format!("{:?} is not in the legend", character.to_string());
        let help = format!("it has {}", listing(known.iter().map(String::as_str)));
        reader.recover(Err(Problem::new(span, message).help(help)))
    })
}

/// The lines from the first that is not empty to the last, without the padding at their ends.
fn rows(file: &File, is_padding: impl Fn(char) -> bool) -> Vec<(Span, &str)> {
    let (mut rows, mut start) = (Vec::new(), file.start());
    for line in file.text[start..].split_inclusive(['\r', '\n']) {
        let is_end_of_crlf = line == "\n" && file.text[..start].ends_with('\r');
        let row = line.trim_end_matches(['\r', '\n']).trim_end_matches(&is_padding);
        if !(is_end_of_crlf || row.is_empty() && rows.is_empty()) {
            rows.push((file.span(start..start + row.len()), row));
        }
        start += line.len();
    }
    rows.truncate(rows.iter().rposition(|(_, row)| !row.is_empty()).map_or(0, |last| last + 1));
    rows
}

/// The width of most rows, so that the odd one is blamed even if it is the first.
fn usual_width(rows: &[(Span, &str)]) -> usize {
    let mut tally = FxHashMap::default();
    for (at, (_, row)) in rows.iter().enumerate().filter(|(_, (_, row))| !row.is_empty()) {
        tally.entry(row.chars().count()).or_insert((0, Reverse(at))).0 += 1;
    }
    tally.into_iter().max_by_key(|&(_, votes)| votes).map_or(0, |(width, _)| width)
}
