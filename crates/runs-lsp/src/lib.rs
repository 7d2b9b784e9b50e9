//! The Language Server Protocol, over `runs-ide` and a `runs-workspace`.
//!
//! Handlers share one task. Each applies its change or takes its snapshot before it first waits, so
//! every request sees the text that came before it. The work is done on another thread, where a
//! newer edit cancels it and a panic costs that request alone. Only completion is not cancelled.
//!
//! A message passes through `input` (size limits, repeated keys), `logging`, `normalize` and
//! `server` (dispatch) to a handler in `requests`. To add a request, write its handler there, route
//! it in `server`, and advertise it in `capabilities`. A method that is not in the protocol is
//! registered in this file.
//!
//! | Module | Job |
//! |---|---|
//! | `state`, `document`, `snapshot` | The mutable state, an open document, and a request's view. |
//! | `client`, `capabilities` | What the client and the server each support. |
//! | `diagnostics`, `refresh` | What the server sends unasked. |
//! | `deferred_renames` | Renames in files that the editor does not synchronize. |
//! | `fetch` | The command that fetches dependencies. |
//! | `lines`, `markup` | Positions and text, in the forms that the client takes. |

mod capabilities;
mod client;
mod deferred_renames;
mod diagnostics;
mod document;
mod fetch;
mod input;
mod lines;
mod logging;
mod markup;
mod normalize;
mod refresh;
mod requests;
mod server;
mod snapshot;
mod state;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use runs_workspace::stack_bytes;
use tokio::runtime::Builder;
use tower_lsp_server::LspService;

/// Slow requests must not keep a later edit, which would cancel them, from being read.
const MAX_CONCURRENT_REQUESTS: usize = 256;
/// More would rarely be busy, and each has a large stack.
const MAX_WORKERS: usize = 3;

/// Serves on stdin and stdout until `exit`, or until stdin closes. Says whether `shutdown` came
/// first. `home` is where the bundled packages are put on disk.
pub fn serve(home: &Path) -> io::Result<bool> {
    let runtime = Builder::new_current_thread().enable_time().build()?;
    // These are apart from the threads that read and write, which must never wait behind a request.
    let workers = Builder::new_current_thread()
        .max_blocking_threads(MAX_WORKERS)
        .thread_stack_size(stack_bytes())
        .build()?;
    let (state, was_shut_down) = (state::SharedState::new(home), Arc::new(AtomicBool::new(false)));
    let outcome = runtime.block_on(async {
        let start = |client| {
            let (state, workers) = (state.clone(), workers.handle().clone());
            server::Server::new(client, state, workers, home, was_shut_down.clone())
        };
        let (service, socket) =
            LspService::build(start).custom_method("runs/graph", server::Server::graph).finish();
        let (writer, reader) = tokio::io::duplex(1 << 16);
        let server = tower_lsp_server::Server::new(reader, tokio::io::stdout(), socket);
        let service = logging::LogRequests(normalize::NormalizeRequests(service));
        tokio::select! {
            biased;
            () = server.concurrency_level(MAX_CONCURRENT_REQUESTS).serve(service) => Ok(()),
            Err(error) = input::forward_stdin(writer) => Err(error),
        }
    });
    // Work that is still running is of no use now.
    runtime.shutdown_background();
    workers.shutdown_background();
    // An editor that saves and quits leaves no time for the pause before this.
    state.lock().save_renames();
    outcome.map(|()| was_shut_down.load(Ordering::Relaxed))
}
