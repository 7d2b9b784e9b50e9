//! `runs check`: prints a package's diagnostics.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use runs_analysis::{Diagnostic, Printer};

use crate::output::{self, Format, Status, count};
use crate::project;

/// Report the mistakes in a package
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Each diagnostic over its source, or as one object a line
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, _) = project::open_any(&self.path)?;
        project::warn_if_all_is_ignored(&workspace);
        let diagnostics = workspace.diagnostics();
        let errors = diagnostics.iter().filter(|it| it.is_error()).count();
        let warnings = diagnostics.len() - errors;
        if output::unless_closed(self.print(&diagnostics))? && self.format == Format::Human {
            let scores = workspace.packages().flat_map(|info| workspace.scores_of(info.package));
            let checked = match workspace.files().len() + scores.count() {
                0 if errors > 0 => "Nothing could be checked".into(),
                files => format!("Checked {}", count(files, "file")),
            };
            let (errors, warnings) = (count(errors, "error"), count(warnings, "warning"));
            anstream::eprintln!("{checked}: {errors}, {warnings}");
        }
        // The process is about to end, and freeing a large database takes a while.
        std::mem::forget(workspace);
        let failed = errors > 0 || self.deny_warnings && warnings > 0;
        Ok(if failed { Status::Failed } else { Status::Success })
    }

    fn print(&self, diagnostics: &[Diagnostic]) -> io::Result<()> {
        let mut printer = Printer::new(output::current_dir());
        if self.format == Format::Json {
            let mut out = BufWriter::new(io::stdout().lock());
            diagnostics.iter().try_for_each(|it| writeln!(out, "{}", printer.to_json(it)))?;
            return out.flush();
        }
        let mut out = anstream::stdout().lock();
        diagnostics.iter().try_for_each(|it| writeln!(out, "{}\n", printer.render(it, true)))
    }
}
