//! `runs test`: selects the tests, runs them, and reports the results.

mod compare;
mod file;
mod report;
mod runner;
mod source;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use runs_analysis::{Package, package_items};
use runs_text::suggest::did_you_mean;
use runs_workspace::{PackageInfo, Snapshot};

use self::file::TestFile;
use self::report::{Outcome, Reporter, TestName};
use self::runner::TestRunner;
use self::source::SourceTestRunner;
use crate::output::{self, Format, Status};
use crate::project::{self, EngineChoice};

/// Run a package's `test`s, and the JSON tests in its `tests` folder
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Run only the tests in this file. May be given more than once
    #[arg(long, value_name = "FILE")]
    only: Vec<PathBuf>,
    /// Run only the `test` with this title. May be given more than once
    #[arg(long, value_name = "TITLE", allow_hyphen_values = true)]
    name: Vec<String>,
    /// Print the `test`s and the test files, and run none
    #[arg(long)]
    list: bool,
    /// A line for each test and why it failed, or one object a test
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    engine: EngineChoice,
}

/// A JSON test file, or one `test` in a source.
struct Found {
    package: Package,
    path: PathBuf,
    /// The title and the line of a `test`.
    declaration: Option<(String, u32)>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, _) = project::open(&self.path)?;
        let mut all = Vec::new();
        for info in workspace.packages().filter(|info| info.is_opened) {
            all.extend(find_tests(&workspace, info)?);
        }
        let (chosen, mut reporter) = (self.choose(all)?, Reporter::new(self.format));
        if self.list {
            chosen.iter().try_for_each(|found| reporter.list(&found.name()))?;
            return Ok(Status::Success);
        }
        let (snapshot, engine) = (&*workspace, self.engine.get());
        let mut source_runner = SourceTestRunner::new(snapshot, engine);
        for found @ Found { package, path, declaration } in &chosen {
            if let Some((title, _)) = declaration {
                reporter.add(&found.name(), source_runner.run(*package, title))?;
                continue;
            }
            let runner = TestRunner { snapshot, package: *package, engine };
            let outcome = |reasons, warning| Outcome { reasons, warning, location: None };
            match TestFile::read(path) {
                Ok(TestFile::Scenario(scenario)) => {
                    let result = runner.scenario(&scenario);
                    reporter
                        .add(&found.name(), result.map(|it| outcome(it, scenario.warning())))?;
                }
                Ok(TestFile::Cases { processor, cases }) => {
                    for (number, (case, result)) in (1..).zip(runner.cases(&processor, &cases)) {
                        let title = case.name.as_deref();
                        let name = TestName { case: Some(number), title, ..found.name() };
                        reporter.add(&name, result.map(|it| outcome(it, case.warning())))?;
                    }
                }
                Err(error) => reporter.add(&found.name(), Err(error))?,
            }
        }
        Ok(reporter.finish()?)
    }

    /// Applies `--only` and `--name`, each of which must match something.
    fn choose(&self, mut tests: Vec<Found>) -> anyhow::Result<Vec<Found>> {
        let is_in =
            |found: &Found, real: &Path| found.path.canonicalize().is_ok_and(|it| it == real);
        let mut only = Vec::new();
        for path in &self.only {
            let shown = path.display();
            let real = path.canonicalize().with_context(|| format!("cannot read `{shown}`"))?;
            let has_test = tests.iter().any(|found| is_in(found, &real));
            ensure!(has_test, "`{shown}` is not one of this package's tests, and declares none");
            only.push(real);
        }
        tests.retain(|found| only.is_empty() || only.iter().any(|real| is_in(found, real)));
        for name in &self.name {
            let titles = || tests.iter().filter_map(Found::title);
            ensure!(
                titles().any(|title| title == name),
                "there is no test called \"{name}\"{}",
                did_you_mean(name, titles())
                    .map_or(String::new(), |meant| format!("; did you mean \"{meant}\"?"))
            );
        }
        let is_named = |title: &str| self.name.iter().any(|name| name == title);
        tests.retain(|found| self.name.is_empty() || found.title().is_some_and(is_named));
        Ok(tests)
    }
}

/// A package's own tests, in order of their paths and lines.
fn find_tests(snapshot: &Snapshot, info: &PackageInfo) -> anyhow::Result<Vec<Found>> {
    let (db, package) = (snapshot.db(), info.package);
    let files = snapshot.tests_to_run(info).with_context(|| {
        format!("cannot read the tests of `{}`", output::display_path(&info.folder))
    })?;
    let declared = package_items(db, package).filter_map(|item| {
        let title = item.test_title(db)?.to_owned();
        let at = item.name_location(db);
        let declaration = Some((title, at.file.position(at.range.start).line));
        Some(Found { package, path: at.file.path.clone(), declaration })
    });
    let files = files.into_iter().map(|path| Found { package, path, declaration: None });
    let mut found = Vec::from_iter(declared.chain(files));
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

impl Found {
    fn title(&self) -> Option<&str> {
        self.declaration.as_ref().map(|(title, _)| &**title)
    }

    fn name(&self) -> TestName<'_> {
        let line = self.declaration.as_ref().map(|&(_, line)| line);
        TestName { path: &self.path, line, case: None, title: self.title() }
    }
}
