//! Lines, columns and suggestions.

use runs_text::suggest::{TieBreak, closest, did_you_mean};
use runs_text::{ColumnUnit, LineColumn, LineIndex, SourceFile};

#[test]
fn lines_and_columns() {
    for (before, after, line, column) in [
        ("\u{feff}", "a", 1, 1),
        ("é🚀", "", 1, 3),
        ("a\r\n\rb\nc", "d", 4, 2),
        ("a\r", "\n", 1, 2),
    ] {
        let file = SourceFile { path: "".into(), text: format!("{before}{after}").into() };
        assert_eq!(file.position(before.len()), LineColumn { line, column }, "{before:?}");
    }
}

#[test]
fn columns_in_each_unit() {
    let index = LineIndex::new("\u{feff}a\r\né🚀x\r\n".into());
    let x = index.text().find('x').unwrap();
    for (unit, column) in [(ColumnUnit::Utf8, 6), (ColumnUnit::Utf16, 3), (ColumnUnit::Utf32, 2)] {
        assert_eq!(index.line_and_column(x, unit), (1, column));
        assert_eq!(index.offset(1, column, unit), x);
        assert_eq!(index.offset(1, column - 1, unit), x - '🚀'.len_utf8());
        assert_eq!(index.offset(1, 99, unit), x + 1);
        assert_eq!(index.offset(9, 0, unit), index.text().len());
        assert_eq!(index.line_and_column(usize::MAX, unit), (2, 0));
    }
    assert_eq!((index.line_count(), index.line_text(0), index.line_text(1)), (3, "a", "é🚀x"));
}

#[test]
fn a_bom_takes_a_column_only_in_a_buffer() {
    let indices = [LineIndex::new, LineIndex::counting_bom].map(|new| new("\u{feff}ab".into()));
    let columns = indices.map(|index| index.line_and_column(4, ColumnUnit::Utf16).1);
    assert_eq!(columns, [1, 2]);
}

#[test]
fn thresholds_and_ties_are_the_callers() {
    let words = ["rat", "cat", "horse"];
    assert_eq!(closest("BAT", words, |_| 1, TieBreak::First), Some("rat"));
    assert_eq!(closest("BAT", words, |_| 1, TieBreak::Alphabetical), Some("cat"));
    assert_eq!(closest("hrs", words, |_| 1, TieBreak::First), None);
    assert_eq!(closest("hrs", words, |word| word.len() / 2, TieBreak::First), Some("horse"));
}

#[test]
fn a_matching_prefix_breaks_a_tie_between_names() {
    assert_eq!(did_you_mean("b:shpi", ["a:ship", "b:ship"]), Some("b:ship"));
    assert_eq!(did_you_mean("x", ["y"]), None);
}
