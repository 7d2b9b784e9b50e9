//! Terminal output and exit statuses. Results go to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::builder::styling::{AnsiColor, Style};
use runs_analysis::{Diagnostic, Printer};
use runs_runtime::{ChangeKind, LoadError, Migration};
use runs_workspace::BuildError;

/// `anstream` takes these out again unless it is writing to a terminal that wants colour.
pub(crate) const ERROR_STYLE: Style = AnsiColor::BrightRed.on_default().bold();
pub(crate) const SUCCESS_STYLE: Style = AnsiColor::Green.on_default().bold();
const WARNING_STYLE: Style = AnsiColor::Yellow.on_default().bold();

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Success = 0,
    /// The source has errors, or a check failed.
    Failed = 1,
    /// Wrong usage, or I/O.
    Error = 2,
    Faulted = 3,
}

/// The value of a `--format`: for people, or one JSON object a line.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    #[value(alias = "text")]
    Human,
    Json,
}

/// The current folder. Paths below it are shown relative to it.
pub(crate) fn current_dir() -> &'static Path {
    static CURRENT_DIR: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    &CURRENT_DIR
}

pub(crate) fn display_path(path: &Path) -> std::path::Display<'_> {
    path.strip_prefix(current_dir()).unwrap_or(path).display()
}

/// Prints one line, in one write.
pub(crate) fn print_json(value: &serde_json::Value) -> io::Result<()> {
    io::stdout().write_all(format!("{value}\n").as_bytes())
}

/// Such as "1 error" or "2 errors".
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Prints a line on stderr. Unlike `eprintln!`, it does not panic once the terminal has closed,
/// when there may still be a game to save.
pub(crate) fn print_status(line: impl Display) {
    _ = writeln!(anstream::stderr(), "{line}");
}

pub(crate) fn warn(warning: impl Display) {
    print_status(format_args!("{WARNING_STYLE}warning{WARNING_STYLE:#}: {warning}"));
}

pub(crate) fn error(error: impl Display) {
    print_status(format_args!("{ERROR_STYLE}error{ERROR_STYLE:#}: {error:#}"));
}

/// Shows each over its source, on stderr.
pub(crate) fn show_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let mut printer = Printer::new(current_dir());
    for diagnostic in diagnostics {
        print_status(format_args!("{}\n", printer.render(diagnostic, true)));
    }
}

/// `cause` is such as "loading".
pub(crate) fn report_migration(cause: &str, migration: &Migration) {
    for change in migration.losses() {
        let (path, kind, detail) = (&change.path, change.kind.name(), &change.detail);
        warn(format!("{cause} lost a value at `{path}` ({kind}: {detail})"));
    }
    let changes = migration.state.iter().chain(&migration.inputs);
    for change in changes.filter(|change| change.kind == ChangeKind::Restored) {
        print_status(format!(
            "{SUCCESS_STYLE}Restored{SUCCESS_STYLE:#} the value at `{}`",
            change.path
        ));
    }
    migration.notes().iter().for_each(|note| print_status(format!("note: {note}")));
}

/// Prints a command's error, unless it is a broken pipe, and chooses the exit status.
pub(crate) fn report_failure(error: &anyhow::Error) -> Status {
    if error.downcast_ref::<io::Error>().is_some_and(is_closed_pipe) {
        return Status::Success;
    }
    let diagnostics = error.downcast_ref::<BuildError>().map_or(&[][..], |it| &it.diagnostics);
    show_diagnostics(diagnostics);
    self::error(error);
    let is_refusal = matches!(error.downcast_ref(), Some(runs_commons::Error::Refused(_)));
    if diagnostics.is_empty() && !error.is::<LoadError>() && !is_refusal {
        Status::Error
    } else {
        Status::Failed
    }
}

/// Turns a broken pipe into `Ok(false)`, for a command whose exit status matters even if no one
/// reads its output.
pub(crate) fn unless_closed(outcome: io::Result<()>) -> io::Result<bool> {
    match outcome {
        Err(error) if is_closed_pipe(&error) => Ok(false),
        other => other.map(|()| true),
    }
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
