//! `runs test`: selects the test files, runs them, and reports the results.

mod compare;
mod file;
mod runner;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use runs_analysis::Package;
use runs_workspace::{BuildError, Snapshot};
use serde_json::json;

use self::file::{Case, TestFile};
use self::runner::{TestResult, TestRunner};
use crate::output::{self, ERROR_STYLE, Format, SUCCESS_STYLE, Status, count};
use crate::project::{self, EngineChoice};

/// Run the JSON tests in a package's `tests` folder
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Run only this test file. May be given more than once
    #[arg(long, value_name = "FILE")]
    only: Vec<PathBuf>,
    /// Print the test files, and run none
    #[arg(long)]
    list: bool,
    /// A line for each test and why it failed, or one object a test
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    engine: EngineChoice,
}

struct Reporter {
    format: Format,
    passed: usize,
    failed: usize,
    warnings: usize,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, _) = project::open(&self.path)?;
        let files = self.files(&workspace)?;
        if self.list {
            files.iter().try_for_each(|(_, path)| self.print_name(path))?;
            return Ok(Status::Success);
        }
        let mut reporter = Reporter { format: self.format, passed: 0, failed: 0, warnings: 0 };
        for (package, path) in files {
            let runner = TestRunner { snapshot: &workspace, package, engine: self.engine.get() };
            match TestFile::read(&path) {
                Ok(TestFile::Scenario(scenario)) => {
                    reporter.add(&path, None, runner.scenario(&scenario), scenario.warning())?;
                }
                Ok(TestFile::Cases { processor, cases }) => {
                    for (number, (case, result)) in (1..).zip(runner.cases(&processor, &cases)) {
                        reporter.add(&path, Some((number, case)), result, case.warning())?;
                    }
                }
                Err(error) => reporter.add(&path, None, Err(error), None)?,
            }
        }
        let Reporter { format, passed, failed, warnings } = reporter;
        let mut summary = match passed + failed {
            0 => "No tests: they are the `.json` files in a package's `tests` folder".into(),
            all => format!("{}: {passed} passed, {failed} failed", count(all, "test")),
        };
        summary.extend((warnings > 0).then(|| format!(", {}", count(warnings, "warning"))));
        if format == Format::Human {
            output::unless_closed(writeln!(io::stdout(), "{summary}"))?;
        }
        Ok(if failed > 0 { Status::Failed } else { Status::Success })
    }

    fn print_name(&self, path: &Path) -> io::Result<()> {
        let name = output::display_path(path).to_string();
        match self.format {
            Format::Human => writeln!(io::stdout(), "{name}"),
            Format::Json => output::print_json(&json!({ "file": name })),
        }
    }

    /// The test files to run, each with its package.
    fn files(&self, workspace: &Snapshot) -> anyhow::Result<Vec<(Package, PathBuf)>> {
        let mut files = Vec::new();
        for info in workspace.packages().filter(|info| info.is_opened) {
            let paths = workspace.tests_to_run(info).with_context(|| {
                format!("cannot read the tests of `{}`", output::display_path(&info.folder))
            })?;
            files.extend(paths.into_iter().map(|path| (info.package, path)));
        }
        let mut only = Vec::new();
        for path in &self.only {
            let shown = path.display();
            let real = path.canonicalize().with_context(|| format!("cannot read `{shown}`"))?;
            let is_test = files.iter().any(|(_, it)| it.canonicalize().is_ok_and(|it| it == real));
            ensure!(is_test, "`{shown}` is not one of this package's tests");
            only.push(real);
        }
        if !only.is_empty() {
            files.retain(|(_, path)| path.canonicalize().is_ok_and(|real| only.contains(&real)));
        }
        Ok(files)
    }
}

impl Reporter {
    fn add(
        &mut self,
        path: &Path,
        case: Option<(usize, &Case)>,
        result: TestResult,
        warning: Option<&str>,
    ) -> io::Result<()> {
        let reasons = result.unwrap_or_else(|error| {
            let diagnostics = error.downcast_ref::<BuildError>().into_iter();
            let shown = diagnostics.flat_map(|it| &it.diagnostics);
            let shown =
                shown.map(|it| it.render(output::current_dir(), self.format == Format::Human));
            std::iter::once(format!("{error:#}")).chain(shown).collect()
        });
        let has_passed = reasons.is_empty();
        self.passed += usize::from(has_passed);
        self.failed += usize::from(!has_passed);
        let warning = warning.filter(|_| has_passed);
        self.warnings += usize::from(warning.is_some());
        let mut name = output::display_path(path).to_string();
        if self.format == Format::Json {
            let case = case.map(|(number, _)| number);
            let line = json!({
                "file": name,
                "case": case,
                "passed": has_passed,
                "reasons": reasons,
                "warnings": warning.as_slice(),
            });
            return output::unless_closed(output::print_json(&line)).map(drop);
        }
        if let Some((number, case)) = case {
            name += &format!(", case {number}");
            name.extend(case.name.iter().map(|title| format!(" ({title})")));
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
}
