//! Formats numbers, lists and tables for messages and reports.

use std::fmt::{self, Display};

/// Such as `1,048,576`.
pub fn number(value: impl Display) -> String {
    let mut digits = value.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Such as `1 Verb` or `2,000 Verbs`.
pub(crate) fn count(amount: impl Display, noun: &str) -> String {
    let amount = number(amount);
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

/// Such as `a, b and c`.
pub(crate) fn join_list(items: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match &items[..] {
        [others @ .., last] if !others.is_empty() => {
            format!("{} {last_word} {last}", others.join(", "))
        }
        _ => items.concat(),
    }
}

/// An author's text on one line, with nothing that a terminal or a comment would act on.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control() || it == '\u{feff}');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Writes a heading over indented rows, whose columns line up. With no rows it writes nothing.
pub(crate) fn write_table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    heading: &str,
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let rows: Vec<_> = rows.into_iter().collect();
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(f, "\n{heading}")?;
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [_; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let padded = |(cell, width): (&String, usize)| {
            format!("  {cell}{}", " ".repeat(width - cell.chars().count()))
        };
        writeln!(f, "{}", row.iter().zip(widths).map(padded).collect::<String>().trim_end())
    })
}
