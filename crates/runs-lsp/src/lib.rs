//! The Language Server Protocol, over `runs-ide` and a `runs-workspace`.
//!
//! Handlers share one task. Each applies its change or takes its snapshot before it first waits,
//! so every request sees the text that came before it. The work is done on another thread, where a
//! newer edit cancels it and a panic costs that request alone. Only completion is not cancelled.

mod capabilities;
mod diagnostics;
mod fetch;
mod gate;
mod lines;
mod requests;
mod server;
mod view;
mod world;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use runs_workspace::STACK_BYTES;
use tower_lsp_server::LspService;

/// Slow requests must not keep a later edit, which would cancel them, from being read.
const MOST_REQUESTS_AT_ONCE: usize = 256;

/// Serves on stdin and stdout until `exit`, or until stdin closes. Says whether `shutdown` came
/// first. `home` is where the bundled packages are put on disk.
pub fn serve(home: &Path) -> io::Result<bool> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().thread_stack_size(STACK_BYTES).build()?;
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let outcome = runtime.block_on(async {
        let (service, socket) =
            LspService::build(|client| server::Server::new(client, home, was_shut_down.clone()))
                .custom_method("runs/graph", server::Server::graph)
                .finish();
        let (inlet, outlet) = tokio::io::duplex(1 << 16);
        let server = tower_lsp_server::Server::new(outlet, tokio::io::stdout(), socket);
        let gate = gate::pass_on(tokio::io::BufReader::new(tokio::io::stdin()), inlet);
        tokio::select! {
            biased;
            () = server.concurrency_level(MOST_REQUESTS_AT_ONCE).serve(service) => Ok(()),
            Err(refusal) = gate => Err(refusal),
        }
    });
    // A read of stdin may still be waiting.
    runtime.shutdown_background();
    outcome.map(|()| was_shut_down.load(Ordering::Relaxed))
}
