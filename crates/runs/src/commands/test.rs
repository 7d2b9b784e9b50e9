//! `runs test`

mod compare;
mod file;
mod judge;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use runs_workspace::BuildError;
use serde_json::json;

use self::file::{Case, TestFile};
use self::judge::{Judge, Verdict};
use crate::output::{self, BAD, GOOD, Status, count};
use crate::project::{self, EngineChoice};

/// Run a package's `tests/*.json`
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Run only this test file. May be given more than once
    #[arg(long, value_name = "FILE")]
    only: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    engine: EngineChoice,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A line for each test, and why it failed
    Human,
    /// One object a test
    Json,
}

struct Tally {
    format: Format,
    passed: usize,
    failed: usize,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, _) = project::open(&self.path)?;
        let mut tally = Tally { format: self.format, passed: 0, failed: 0 };
        let find = |path: &PathBuf| {
            path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
        };
        let only = self.only.iter().map(find).collect::<anyhow::Result<Vec<_>>>()?;
        for info in workspace.packages().filter(|info| info.is_opened) {
            let judge =
                Judge { snapshot: &workspace, package: info.package, engine: self.engine.get() };
            let unreadable =
                || format!("cannot read the tests of `{}`", output::shown(&info.folder));
            for path in info.test_files().with_context(unreadable)? {
                if !only.is_empty() && !find(&path).is_ok_and(|path| only.contains(&path)) {
                    continue;
                }
                match TestFile::read(&path) {
                    Ok(TestFile::Scenario(scenario)) => {
                        tally.add(&path, None, judge.scenario(&scenario))?;
                    }
                    Ok(TestFile::Cases { processor, cases }) => {
                        for (number, (case, verdict)) in (1..).zip(judge.cases(&processor, &cases))
                        {
                            tally.add(&path, Some((number, case)), verdict)?;
                        }
                    }
                    Err(error) => tally.add(&path, None, Err(error))?,
                }
            }
        }
        let Tally { format, passed, failed } = tally;
        let summary = match passed + failed {
            0 => "No tests: they are the `.json` files in a package's `tests` folder".into(),
            all => format!("{}: {passed} passed, {failed} failed", count(all, "test")),
        };
        if format == Format::Human {
            output::unless_closed(writeln!(io::stdout(), "{summary}"))?;
        }
        Ok(if failed > 0 { Status::Failed } else { Status::Fine })
    }
}

impl Tally {
    fn add(
        &mut self,
        path: &Path,
        case: Option<(usize, &Case)>,
        verdict: Verdict,
    ) -> io::Result<()> {
        let reasons = verdict.unwrap_or_else(|error| {
            let diagnostics = error.downcast_ref::<BuildError>().into_iter();
            let shown = diagnostics.flat_map(|it| &it.diagnostics);
            let shown = shown.map(|it| it.render(output::base(), self.format == Format::Human));
            std::iter::once(format!("{error:#}")).chain(shown).collect()
        });
        let has_passed = reasons.is_empty();
        self.passed += usize::from(has_passed);
        self.failed += usize::from(!has_passed);
        let mut name = output::shown(path).to_string();
        if self.format == Format::Json {
            let case = case.map(|(number, _)| number);
            let line =
                json!({ "file": name, "case": case, "passed": has_passed, "reasons": reasons });
            return output::unless_closed(output::print_json(&line)).map(drop);
        }
        if let Some((number, case)) = case {
            name += &format!(", case {number}");
            name.extend(case.name.iter().map(|title| format!(" ({title})")));
        }
        let mut text = if has_passed {
            format!("{GOOD}ok{GOOD:#}      {name}\n")
        } else {
            format!("{BAD}FAILED{BAD:#}  {name}\n")
        };
        text.extend(reasons.iter().flat_map(|it| it.lines()).map(|line| format!("  {line}\n")));
        output::unless_closed(anstream::stdout().write_all(text.as_bytes())).map(|_| ())
    }
}
