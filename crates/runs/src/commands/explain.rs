//! `runs explain`: prints the documentation of a diagnostic or fault code.

use std::io::{self, Write};

use anyhow::bail;
use runs_analysis::{Code, explain};
use runs_ir::FaultKind;
use runs_text::suggest::did_you_mean;

use crate::output::Status;

/// Say what a diagnostic or a fault means, with an example and its fix
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Such as `shape-mismatch`. Leave it out to list them all
    code: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let mut out = io::stdout().lock();
        let Some(code) = self.code else {
            codes().try_for_each(|(code, sort)| writeln!(out, "{code:<22}{sort}"))?;
            return Ok(Status::Success);
        };
        let Some(text) = explain(&code) else {
            match did_you_mean(&code, codes().map(|(code, _)| code)) {
                Some(meant) => bail!("there is no code `{code}`; did you mean `{meant}`?"),
                None => bail!("there is no code `{code}`; `runs explain` lists them"),
            }
        };
        writeln!(out, "# {code}\n\n{text}")?;
        Ok(Status::Success)
    }
}

/// Each code, with whether it is an error, a warning or a fault.
pub(super) fn codes() -> impl Iterator<Item = (&'static str, String)> {
    let diagnostics = Code::ALL.iter().map(|code| (code.name(), code.severity().to_string()));
    diagnostics.chain(FaultKind::CODES.map(|kind| (kind, "fault".into())))
}
