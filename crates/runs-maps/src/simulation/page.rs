//! Renders a simulation as a self-contained HTML page of charts, with no script.

use std::fmt::{self, Formatter};

use html_escape::encode_double_quoted_attribute as escape;

use super::chart::Chart;
use super::{Distribution, Simulation};
use crate::formatting::{count, number};

impl Simulation<'_> {
    pub fn to_html(&self) -> String {
        fmt::from_fn(|f| self.write_page(f)).to_string()
    }

    fn write_page(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let heading = self.net.heading();
        let title = escape(&heading);
        writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>")?;
        writeln!(f, r#"<meta name="viewport" content="width=device-width, initial-scale=1"/>"#)?;
        writeln!(
            f,
            "<title>{title}: simulation</title>\n<style>\n{}</style>",
            include_str!("page.css")
        )?;
        writeln!(f, "</head>\n<body>\n<h1>{title}</h1>")?;
        self.net.description.iter().try_for_each(|it| writeln!(f, "<p>{}</p>", escape(it)))?;
        writeln!(
            f,
            "<p>{}. At each step, every enabled Verb is as likely as any other.</p>",
            self.summary()
        )?;
        self.write_start(f)?;
        self.write_tables(f)?;
        let steps: Vec<_> = self.samples.iter().map(|sample| sample.step).collect();
        self.write_states(f, &steps)?;
        if !self.net.marks().is_empty() {
            self.write_marks(f, &steps)?;
        }
        writeln!(f, "</body>\n</html>")
    }

    fn write_start(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, r#"<p class="start">Play starts {}"#, escape(&self.net.starting_place()))?;
        write!(f, "{}", if self.net.marks().is_empty() { "." } else { ", with" })?;
        for (mark, amount, origin) in self.net.starting_marks() {
            write!(f, "\n<span><code>{}</code> {}", escape(mark), number(amount))?;
            origin.iter().try_for_each(|it| write!(f, " <small>from {}</small>", escape(it)))?;
            write!(f, "</span>")?;
        }
        writeln!(f, "</p>")
    }

    fn write_tables(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "<div class=\"pair\">\n<section><h2>How playthroughs end</h2>")?;
        writeln!(f, "<p>One ends when no Verb is enabled.</p><table>")?;
        for (place, playthroughs, median) in self.outcomes() {
            let median =
                median.map_or(String::new(), |step| format!("median {}", count(step, "Verb")));
            write_bar(f, &place, self.share(playthroughs), &self.percent(playthroughs), &median)?;
        }
        writeln!(f, "</table></section>\n<section><h2>Verbs</h2>")?;
        writeln!(f, "<p>Firings in a mean playthrough.</p><table>")?;
        let most = self.firings.iter().copied().fold(1, u64::max) as f64;
        for (position, (verb, &firings)) in self.net.verbs.iter().zip(&self.firings).enumerate() {
            let (each, note) =
                (self.firings_each(position), if firings == 0 { "never" } else { "" });
            write_bar(f, &verb.id, firings as f64 / most, &format!("{each:.2}"), note)?;
        }
        writeln!(f, "</table></section>\n</div>")
    }

    fn write_states(&self, f: &mut Formatter<'_>, steps: &[u32]) -> fmt::Result {
        writeln!(
            f,
            "<h2>States</h2>\n<p>The share of playthroughs that have reached each, by Verbs fired.</p>"
        )?;
        writeln!(f, r#"<div class="charts states">"#)?;
        for (state, times) in self.arrivals.iter().enumerate() {
            let line: Vec<_> =
                steps.iter().map(|&step| 100.0 * self.share(times.count_by(step))).collect();
            let detail = match times.distribution() {
                None => "never reached".to_owned(),
                Some(Distribution { max: 0, .. }) => "from the start".to_owned(),
                Some(it) => format!(
                    "soonest {}, median {}, 90% by {}",
                    number(it.min),
                    number(it.median),
                    number(it.p90)
                ),
            };
            let bands = vec![("outer", [vec![0.0; steps.len()], line.clone()])];
            let chart =
                Chart { label: &escape(self.net.id(state)), steps, top: (100, "%"), bands, line };
            self.write_figure(f, state, &self.percent(times.count()), &detail, &chart)?;
        }
        writeln!(f, "</div>")
    }

    fn write_marks(&self, f: &mut Formatter<'_>, steps: &[u32]) -> fmt::Result {
        writeln!(
            f,
            "<h2>Marks</h2>\n<p>The amount of each, by Verbs fired. A playthrough that has ended keeps its amounts."
        )?;
        for (class, meaning) in
            [("median", "median"), ("inner", "middle 80%"), ("outer", "least to most")]
        {
            writeln!(f, r#"<span class="key {class}">{meaning}</span>"#)?;
        }
        writeln!(f, "</p>\n<div class=\"charts marks\">")?;
        for (position, mark) in self.net.marks().enumerate() {
            let distributions: Vec<_> =
                self.samples.iter().map(|sample| sample.distributions[position]).collect();
            let series = |part: fn(&Distribution) -> i64| {
                distributions.iter().map(|it| part(it) as f64).collect()
            };
            let chart = Chart {
                label: &escape(self.net.id(mark)),
                steps,
                top: (distributions.iter().map(|it| it.max as u64).fold(1, u64::max), ""),
                bands: vec![
                    ("outer", [series(|it| it.min), series(|it| it.max)]),
                    ("inner", [series(|it| it.p10), series(|it| it.p90)]),
                ],
                line: series(|it| it.median),
            };
            let Distribution { min, max, mean, .. } = distributions[distributions.len() - 1];
            let detail = match min == max {
                true => format!("always ends at {}", number(min)),
                false => format!("ends at {} to {}, mean {mean:.2}", number(min), number(max)),
            };
            self.write_figure(f, mark, "", &detail, &chart)?;
        }
        writeln!(f, "</div>")
    }

    fn write_figure(
        &self,
        f: &mut Formatter<'_>,
        place: usize,
        figure: &str,
        detail: &str,
        chart: &Chart,
    ) -> fmt::Result {
        let description = escape(self.net.places[place].description.as_deref().unwrap_or_default());
        write!(f, r#"<figure title="{description}"><figcaption><code>{}</code>"#, chart.label)?;
        writeln!(f, "<b>{}</b><small>{detail}</small></figcaption>{chart}</figure>", escape(figure))
    }
}

fn write_bar(
    f: &mut Formatter<'_>,
    name: &str,
    share: f64,
    figure: &str,
    note: &str,
) -> fmt::Result {
    write!(f, r#"<tr><th scope="row">{}</th>"#, escape(name))?;
    write!(f, r#"<td class="bar"><div style="width: {:.1}%"></div></td>"#, share * 100.0)?;
    writeln!(f, r#"<td class="figure">{}</td><td><small>{note}</small></td></tr>"#, escape(figure))
}
