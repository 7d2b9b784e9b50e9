//! `runs fmt`: formats a package's sources in place, or lists those that would change.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use runs_analysis::{Code, Diagnostic, File};
use runs_files::write_atomically;
use runs_workspace::{MANIFEST_NAME, Snapshot};

use crate::output::{self, Status, count};
use crate::project;

/// Lay out a package's sources in the canonical style
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Change nothing, and list the files that are not formatted
    #[arg(long)]
    check: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, _) = project::open(&self.path)?;
        project::warn_if_all_is_ignored(&workspace);
        let (mut files, mut errors) = (Vec::<File>::new(), Vec::new());
        // A release must stay as its author signed it.
        for info in workspace.packages().filter(|info| info.is_opened && info.release.is_none()) {
            files.extend(info.package.files(workspace.db()));
            let problems = workspace.package_diagnostics(info.package).into_iter();
            errors.extend(problems.filter(|problem| is_unread_source(&workspace, problem)));
        }

        let (mut changed, mut has_io_error) = (Vec::new(), false);
        for &file in &files {
            let source = file.source(workspace.db());
            match runs_syntax::format(&source.text) {
                None => errors.extend(syntax_errors(&workspace, file)),
                Some(text) if *text == *source.text => {}
                Some(_) if self.check => changed.push(&source.path),
                Some(text) => match write_atomically(&source.path, text.as_bytes()) {
                    Ok(_) => changed.push(&source.path),
                    Err(error) => {
                        let path = output::display_path(&source.path);
                        output::error(format!("cannot write `{path}`: {error}"));
                        has_io_error = true;
                    }
                },
            }
        }

        let mut out = io::stdout().lock();
        let listing =
            changed.iter().try_for_each(|path| writeln!(out, "{}", output::display_path(path)));
        if output::unless_closed(listing)? {
            self.summarise(changed.len(), files.len(), &errors);
        }
        Ok(if has_io_error {
            Status::Error
        } else if !errors.is_empty() || self.check && !changed.is_empty() {
            Status::Failed
        } else {
            Status::Success
        })
    }

    fn summarise(&self, changed: usize, all: usize, errors: &[Diagnostic]) {
        output::show_diagnostics(errors);
        let broken: HashSet<_> = errors.iter().map(|it| &it.location.file.path).collect();
        let verb = if self.check { "Would change" } else { "Changed" };
        let rest = match broken.len() {
            0 => String::new(),
            n => format!(", and left alone {} with errors", count(n, "file")),
        };
        anstream::eprintln!("{verb} {changed} of {}{rest}", count(all, "file"));
    }
}

fn is_unread_source(workspace: &Snapshot, problem: &Diagnostic) -> bool {
    let path = &problem.location.file.path;
    problem.is_error() && !path.ends_with(MANIFEST_NAME) && workspace.file(path).is_none()
}

fn syntax_errors(workspace: &Snapshot, file: File) -> Vec<Diagnostic> {
    let mut errors = runs_analysis::file_diagnostics(workspace.db(), file).to_vec();
    errors.retain(|it| matches!(it.code, Code::Syntax | Code::Unsupported | Code::LimitExceeded));
    errors
}
