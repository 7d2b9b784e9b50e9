//! Renders a line chart of amounts over steps as SVG.

use std::fmt;

use crate::formatting::number;

const WIDTH: f64 = 320.0;
const HEIGHT: f64 = 150.0;
/// The plot's edges. The axes' labels are outside them.
const LEFT: f64 = 42.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 22.0;

pub(super) struct Chart<'a> {
    /// It is already escaped.
    pub label: &'a str,
    pub steps: &'a [u32],
    /// The most that the upright axis must show, and what follows its numbers.
    pub top: (u64, &'a str),
    /// Each has a class, and a lower and an upper edge.
    pub bands: Vec<(&'a str, [Vec<f64>; 2])>,
    pub line: Vec<f64>,
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last_step = u64::from(self.steps[self.steps.len() - 1]).max(1);
        let (top, unit) = self.top;
        let (across, up) = (spacing(last_step), spacing(top));
        let top = top.max(1).next_multiple_of(up);
        let x = |step: u64| LEFT + (RIGHT - LEFT) * step as f64 / last_step as f64;
        let y = |value: f64| BOTTOM - (BOTTOM - TOP) * value / top as f64;
        let points = |values: &[f64]| {
            let steps = self.steps.iter().map(|&step| u64::from(step)).chain([last_step]);
            let points = steps.zip(values.iter().chain(values.last()));
            points
                .map(|(step, &value)| format!("{:.1},{:.1}", x(step), y(value)))
                .collect::<Vec<_>>()
        };

        write!(
            f,
            r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{}">"#,
            self.label
        )?;
        for value in (0..=top / up).map(|tick| tick * up) {
            let y = y(value as f64);
            write!(f, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#)?;
            write!(
                f,
                r#"<text class="up" x="{}" y="{:.1}">{}{unit}</text>"#,
                LEFT - 6.0,
                y + 3.5,
                short(value)
            )?;
        }
        for step in (0..=last_step / across).map(|tick| tick * across) {
            write!(f, r#"<text x="{:.1}" y="{}">{}</text>"#, x(step), BOTTOM + 15.0, short(step))?;
        }
        for (class, [lower, upper]) in &self.bands {
            let outline: Vec<_> =
                points(upper).into_iter().chain(points(lower).into_iter().rev()).collect();
            write!(f, r#"<polygon class="{class}" points="{}"/>"#, outline.join(" "))?;
        }
        write!(f, r#"<polyline points="{}"/></svg>"#, points(&self.line).join(" "))
    }
}

/// A round number that cuts an axis into at most five parts.
fn spacing(most: u64) -> u64 {
    let round = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    round.into_iter().find(|spacing| most.div_ceil(*spacing) <= 5).unwrap_or(most)
}

/// A tick has at most two digits that are not zero.
fn short(value: u64) -> String {
    let units = [(1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let unit = units.into_iter().find(|&(size, _)| value as f64 >= size);
    unit.map_or_else(|| number(value), |(size, letter)| format!("{}{letter}", value as f64 / size))
}
