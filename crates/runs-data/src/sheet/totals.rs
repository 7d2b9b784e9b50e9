//! Recognises the row of totals under a table, which is no data.

use super::rows::Row;
use crate::names::simplify;
use crate::number::{Decimals, to_json};

/// What spreadsheets and their users call it, in the languages whose `TRUE` is read.
const LABELS: [&str; 10] = [
    "total",
    "totals",
    "grandtotal",
    "sum",
    "summe",
    "gesamt",
    "ergebnis",
    "somme",
    "totale",
    "totaal",
];

/// A card may be called Total, so one of the row's cells must also be the sum of those above it.
pub(super) fn is_totals(row: &Row, above: &[Row], decimals: Decimals) -> bool {
    let number = |row: &Row, column| {
        let text = &row.get(column)?.text;
        let json = to_json(text, decimals, false).or_else(|_| to_json(text, decimals, true));
        json.ok()?.parse::<f64>().ok()
    };
    let is_sum = |column| {
        let terms: Vec<_> = above.iter().filter_map(|row| number(row, column)).collect();
        let sum: f64 = terms.iter().sum();
        // Adding decimals as floats is not exact.
        let is_close = |total: f64| (total - sum).abs() <= 1e-9 * sum.abs();
        terms.len() > 1 && sum != 0.0 && number(row, column).is_some_and(is_close)
    };
    let mut cells = row.filled();
    cells.next().is_some_and(|(_, label)| LABELS.contains(&&*simplify(&label.text)))
        && cells.any(|(column, _)| is_sum(column))
}
