//! `runs test`: selects the tests, runs them, and reports the results.

mod compare;
mod file;
mod report;
mod runner;
mod source;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use runs_analysis::{Code, Diagnostic, Location, Package, package_items, parse};
use runs_runtime::without_bom;
use runs_text::suggest::did_you_mean;
use runs_workspace::{BuildError, PackageInfo, Snapshot};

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
    /// Where a `test` is declared.
    line: Option<u32>,
    kind: Kind,
}

enum Kind {
    Json,
    Titled(String),
    /// A syntax error keeps it from being declared, and must not keep it from failing.
    Unreadable(Box<Diagnostic>),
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
        for found @ Found { package, kind, .. } in &chosen {
            match kind {
                Kind::Json => {
                    let runner = TestRunner { snapshot, package: *package, engine };
                    run_json(&runner, found, &mut reporter)?;
                }
                Kind::Titled(title) => {
                    reporter.add(&found.name(), source_runner.run(*package, title))?;
                }
                Kind::Unreadable(error) => {
                    let (message, diagnostics) = ("it cannot be read".into(), vec![*error.clone()]);
                    reporter.add(&found.name(), Err(BuildError { message, diagnostics }.into()))?;
                }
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

fn run_json(runner: &TestRunner, file: &Found, reporter: &mut Reporter) -> io::Result<()> {
    let outcome = |reasons, warning| Outcome { reasons, warning, ..Outcome::default() };
    match TestFile::read(&file.path) {
        Ok(TestFile::Scenario(scenario)) => {
            let result = runner.scenario(&scenario);
            reporter.add(&file.name(), result.map(|it| outcome(it, scenario.warning())))
        }
        Ok(TestFile::Cases { processor, cases }) => {
            (1..).zip(runner.cases(&processor, &cases)).try_for_each(|(number, (case, result))| {
                let name =
                    TestName { case: Some(number), title: case.name.as_deref(), ..file.name() };
                reporter.add(&name, result.map(|it| outcome(it, case.warning())))
            })
        }
        Err(error) => reporter.add(&file.name(), Err(error)),
    }
}

/// A package's own tests, in order of their paths and lines.
fn find_tests(snapshot: &Snapshot, info: &PackageInfo) -> anyhow::Result<Vec<Found>> {
    let (db, package) = (snapshot.db(), info.package);
    let files = snapshot.tests_to_run(info).with_context(|| {
        format!("cannot read the tests of `{}`", output::display_path(&info.folder))
    })?;
    let files = files.into_iter().map(|path| Found { package, path, line: None, kind: Kind::Json });
    let in_source = |Location { file, range }: &Location, kind| Found {
        package,
        path: file.path.clone(),
        line: Some(file.position(range.start).line),
        kind,
    };
    let titled = package_items(db, package).filter_map(|item| {
        let title = item.test_title(db)?.into();
        Some(in_source(&item.name_location(db), Kind::Titled(title)))
    });
    let broken = package.files(db).iter().filter(|&&file| !parse(db, file).errors().is_empty());
    let errors = broken.flat_map(|&file| snapshot.file_diagnostics(file));
    let unreadable = errors.filter(|it| it.code == Code::Syntax && is_on_test_line(&it.location));
    let unreadable =
        unreadable.map(|it| in_source(&it.location, Kind::Unreadable(it.clone().into())));
    let mut found = Vec::from_iter(files.chain(titled).chain(unreadable));
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    found.dedup_by(|later, first| (&later.path, later.line) == (&first.path, first.line));
    Ok(found)
}

fn is_on_test_line(Location { file, range }: &Location) -> bool {
    let start = file.text[..range.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    without_bom(&file.text[start..]).starts_with("test ")
}

impl Found {
    fn title(&self) -> Option<&str> {
        let Kind::Titled(title) = &self.kind else { return None };
        Some(title)
    }

    fn name(&self) -> TestName<'_> {
        TestName { path: &self.path, line: self.line, case: None, title: self.title() }
    }
}
