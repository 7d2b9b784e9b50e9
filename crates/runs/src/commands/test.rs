//! `runs test`

mod compare;
mod file;
mod judge;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use runs_workspace::BuildError;

use self::file::TestFile;
use self::judge::{Judge, Verdict};
use crate::output::{self, BAD, GOOD, Status, count};
use crate::project::{self, EngineChoice};

/// Run a package's `tests/*.json`
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    engine: EngineChoice,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, _) = project::open(&self.path)?;
        let mut tally = Tally::default();
        for info in workspace.packages().filter(|info| info.is_opened) {
            let judge =
                Judge { snapshot: &workspace, package: info.package, engine: self.engine.get() };
            let unreadable =
                || format!("cannot read the tests of `{}`", output::shown(&info.folder));
            for path in info.test_files().with_context(unreadable)? {
                let name = output::shown(&path);
                match TestFile::read(&path) {
                    Ok(TestFile::Scenario(scenario)) => {
                        tally.add(&name.to_string(), judge.scenario(&scenario))?;
                    }
                    Ok(TestFile::Cases { processor, cases }) => {
                        for (number, (case, verdict)) in (1..).zip(judge.cases(&processor, &cases))
                        {
                            let title = case.name.as_ref().map(|title| format!(" ({title})"));
                            let title = title.unwrap_or_default();
                            tally.add(&format!("{name}, case {number}{title}"), verdict)?;
                        }
                    }
                    Err(error) => tally.add(&name.to_string(), Err(error))?,
                }
            }
        }
        let Tally { passed, failed } = tally;
        let summary = match passed + failed {
            0 => "No tests: they are the `.json` files in a package's `tests` folder".into(),
            all => format!("{}: {passed} passed, {failed} failed", count(all, "test")),
        };
        output::unless_closed(writeln!(io::stdout(), "{summary}"))?;
        Ok(if failed > 0 { Status::Failed } else { Status::Fine })
    }
}

impl Tally {
    fn add(&mut self, name: &str, verdict: Verdict) -> io::Result<()> {
        let reasons = verdict.unwrap_or_else(|error| {
            let diagnostics = error.downcast_ref::<BuildError>().into_iter();
            let shown = diagnostics.flat_map(|it| &it.diagnostics);
            let shown = shown.map(|it| it.render(output::base(), true));
            std::iter::once(format!("{error:#}")).chain(shown).collect()
        });
        let mut text = if reasons.is_empty() {
            self.passed += 1;
            format!("{GOOD}ok{GOOD:#}      {name}\n")
        } else {
            self.failed += 1;
            format!("{BAD}FAILED{BAD:#}  {name}\n")
        };
        text.extend(reasons.iter().flat_map(|it| it.lines()).map(|line| format!("  {line}\n")));
        output::unless_closed(anstream::stdout().write_all(text.as_bytes())).map(|_| ())
    }
}
