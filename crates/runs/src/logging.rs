//! The log that `RUNS_LOG` switches on. It goes to stderr, since stdout may be a protocol's.

use std::{env, io};

use anyhow::Context;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::prelude::*;

pub(crate) fn start() -> anyhow::Result<()> {
    let Some(filter) = env::var_os("RUNS_LOG").filter(|it| !it.is_empty()) else { return Ok(()) };
    let filter = filter.to_string_lossy();
    let filter = match filter.parse::<LevelFilter>() {
        // A level alone is for our own crates, since salsa would drown them out.
        Ok(level) => Targets::new().with_target("runs", level),
        Err(_) => (filter.parse())
            .context("`RUNS_LOG` is not a filter such as `info` or `runs_lsp=debug`")?,
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .log_internal_errors(false)
        .with_timer(Uptime::default())
        .with_span_events(FmtSpan::CLOSE);
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}
