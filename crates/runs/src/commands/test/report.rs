//! Prints each test's result as it comes, for people or as JSON, and counts them.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use runs_analysis::Location;
use runs_workspace::BuildError;
use serde_json::{Value as Json, json};

use crate::output::{self, ERROR_STYLE, Format, SUCCESS_STYLE, Status, count};

pub(super) struct TestName<'a> {
    pub path: &'a Path,
    /// Where a `test` is declared.
    pub line: Option<u32>,
    /// The number of a case in a JSON file.
    pub case: Option<usize>,
    pub title: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// Why the test failed. There are none if it passed.
    pub reasons: Vec<String>,
    /// Where in a `test` it failed.
    pub location: Option<Location>,
    /// Those of a failed `expect`, such as `score = 14`.
    pub operands: Vec<String>,
    pub warning: Option<&'static str>,
}

pub(super) struct Reporter {
    format: Format,
    passed: usize,
    failed: usize,
    warnings: usize,
    /// An error in the game fails every test, and people are shown it once.
    shown_errors: HashSet<String>,
}

impl Reporter {
    pub(super) fn new(format: Format) -> Reporter {
        Reporter { format, passed: 0, failed: 0, warnings: 0, shown_errors: HashSet::new() }
    }

    pub(super) fn list(&self, name: &TestName) -> io::Result<()> {
        match self.format {
            Format::Human => writeln!(io::stdout(), "{name}"),
            Format::Json => output::print_json(&name.to_json()),
        }
    }

    /// The error is why the test cannot be run.
    pub(super) fn add(
        &mut self,
        name: &TestName,
        result: anyhow::Result<Outcome>,
    ) -> io::Result<()> {
        let Outcome { reasons, location, operands, warning } =
            result.unwrap_or_else(|error| self.cannot_run(&error));
        let has_passed = reasons.is_empty();
        self.passed += usize::from(has_passed);
        self.failed += usize::from(!has_passed);
        let warning = warning.filter(|_| has_passed);
        self.warnings += usize::from(warning.is_some());
        if self.format == Format::Json {
            let mut line = name.to_json();
            line["case"] = json!(name.case);
            line["passed"] = json!(has_passed);
            line["reasons"] = json!(reasons);
            line["warnings"] = json!(warning.as_slice());
            line["location"] = json!(location.as_ref().map(location_json));
            line["operands"] = json!(operands);
            return output::unless_closed(output::print_json(&line)).map(drop);
        }
        let mut text = if has_passed {
            format!("{SUCCESS_STYLE}ok{SUCCESS_STYLE:#}      {name}\n")
        } else {
            format!("{ERROR_STYLE}FAILED{ERROR_STYLE:#}  {name}\n")
        };
        text.extend(reasons.iter().flat_map(|it| it.lines()).map(|line| format!("  {line}\n")));
        output::unless_closed(anstream::stdout().write_all(text.as_bytes()))?;
        warning.iter().for_each(|warning| output::warn(format!("{name}: {warning}")));
        Ok(())
    }

    /// Prints the totals.
    pub(super) fn finish(self) -> io::Result<Status> {
        let Reporter { format, passed, failed, warnings, .. } = self;
        let mut summary = match passed + failed {
            0 => "No tests: write a `test` in any source, or a `.json` file in `tests`".into(),
            all => format!("{}: {passed} passed, {failed} failed", count(all, "test")),
        };
        summary.extend((warnings > 0).then(|| format!(", {}", count(warnings, "warning"))));
        if format == Format::Human {
            output::unless_closed(writeln!(io::stdout(), "{summary}"))?;
        }
        Ok(if failed > 0 { Status::Failed } else { Status::Success })
    }

    fn cannot_run(&mut self, error: &anyhow::Error) -> Outcome {
        let diagnostics = error.downcast_ref::<BuildError>().map_or(&[][..], |it| &it.diagnostics);
        let is_human = self.format == Format::Human;
        let rendered = diagnostics.iter().map(|it| it.render(output::current_dir(), is_human));
        let shown = rendered.filter(|it| !is_human || self.shown_errors.insert(it.clone()));
        let shown = Vec::from_iter(shown);
        let note = if shown.len() < diagnostics.len() { " (see above)" } else { "" };
        Outcome {
            reasons: std::iter::once(format!("{error:#}{note}")).chain(shown).collect(),
            location: diagnostics.first().map(|it| it.location.clone()),
            ..Outcome::default()
        }
    }
}

impl TestName<'_> {
    fn to_json(&self) -> Json {
        let file = output::display_path(self.path).to_string();
        json!({ "file": file, "line": self.line, "name": self.title })
    }
}

impl fmt::Display for TestName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", output::display_path(self.path))?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))?;
        self.case.iter().try_for_each(|case| write!(f, ", case {case}"))?;
        self.title.iter().try_for_each(|title| write!(f, " ({title})"))
    }
}

fn location_json(Location { file, range }: &Location) -> Json {
    let [start, end] = [range.start, range.end].map(|offset| file.position(offset));
    json!({
        "file": output::display_path(&file.path).to_string(),
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
    })
}
