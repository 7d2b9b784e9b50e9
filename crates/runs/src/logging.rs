//! The log that `RUNS_LOG` switches on. It goes to stderr, since stdout may be a protocol's.

use std::{env, io};

use anyhow::Context;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::prelude::*;

pub(crate) fn start() -> anyhow::Result<()> {
    let Some(filter) = env::var_os("RUNS_LOG").filter(|it| !it.is_empty()) else { return Ok(()) };
    let filter: Targets = (filter.to_string_lossy().parse())
        .context("`RUNS_LOG` is not a filter such as `info` or `runs_lsp=debug`")?;
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .log_internal_errors(false)
        .with_timer(Uptime::default())
        .with_span_events(FmtSpan::CLOSE);
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}
