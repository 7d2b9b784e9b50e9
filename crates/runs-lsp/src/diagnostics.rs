//! Computes and publishes diagnostics on a background thread, which also runs the other debounced
//! work.
//!
//! The file that is being typed in is checked at once. The rest of the workspace is debounced, so a
//! keystroke costs the same in any size of package.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use runs_analysis::{Code, Diagnostic, Severity};
use runs_workspace::{remove_repeats, stack_bytes};
use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::ErrorCode;
use tower_lsp_server::ls_types::{self as lsp, Uri};
use tracing::{debug, info};

use crate::refresh::ChangesSinceRefresh;
use crate::snapshot::{ServerSnapshot, catch_panic_or_cancel};
use crate::state::{SharedState, path_of};

const DEBOUNCE: Duration = Duration::from_millis(150);
/// Long enough for an editor to save its other files too.
const DEBOUNCE_AFTER_SAVE: Duration = Duration::from_millis(50);

pub(crate) enum Change {
    Edited(Uri),
    Workspace,
    /// A file was written while renames may be waiting for that.
    Saved,
}

struct Publisher {
    state: SharedState,
    client: Client,
    runtime: Handle,
    /// What the editor is showing, where that is anything.
    published: HashMap<Uri, Vec<lsp::Diagnostic>>,
}

/// Starts publishing after each change that is sent.
pub(crate) fn start(state: SharedState, client: Client) -> Sender<Change> {
    let (sender, changes) = mpsc::channel();
    let mut publisher =
        Publisher { state, client, runtime: Handle::current(), published: HashMap::new() };
    let thread = std::thread::Builder::new().stack_size(stack_bytes());
    thread.spawn(move || publisher.run(&changes)).expect("a thread can be started");
    sender
}

pub(crate) fn to_lsp(
    snapshot: &ServerSnapshot,
    diagnostic: &Diagnostic,
) -> Option<(Uri, lsp::Diagnostic)> {
    let lsp::Location { uri, range } = snapshot.location(&diagnostic.location)?;
    let related = diagnostic.related.iter().filter_map(|(at, message)| {
        Some(lsp::DiagnosticRelatedInformation {
            location: snapshot.location(at)?,
            message: message.clone(),
        })
    });
    let lines = [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&diagnostic.help);
    let is_unused = matches!(diagnostic.code, Code::Unused | Code::UnreachableArc);
    let converted = lsp::Diagnostic {
        range,
        severity: Some(match diagnostic.code.severity() {
            Severity::Error => lsp::DiagnosticSeverity::ERROR,
            Severity::Warning => lsp::DiagnosticSeverity::WARNING,
        }),
        code: Some(lsp::NumberOrString::String(diagnostic.code.name().to_owned())),
        source: Some("runs".to_owned()),
        message: lines.cloned().collect::<Vec<_>>().join("\n"),
        related_information: snapshot.client.has_related_information.then(|| related.collect()),
        tags: (is_unused && snapshot.client.has_unnecessary_tag)
            .then(|| vec![lsp::DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    };
    Some((uri, converted))
}

impl Publisher {
    fn run(&mut self, changes: &Receiver<Change>) {
        let (mut debounce, mut changed) = (Duration::MAX, ChangesSinceRefresh::default());
        loop {
            match changes.recv_timeout(debounce) {
                Ok(first) => {
                    let mut edited = Vec::new();
                    for change in [first].into_iter().chain(changes.try_iter()) {
                        changed.add(&change);
                        match change {
                            Change::Edited(uri) if !edited.contains(&uri) => edited.push(uri),
                            Change::Saved => debounce = DEBOUNCE_AFTER_SAVE,
                            _ => {}
                        }
                    }
                    edited.into_iter().for_each(|uri| self.publish_document(uri));
                    debounce = debounce.min(DEBOUNCE);
                }
                Err(RecvTimeoutError::Timeout) => {
                    if self.sync_renames() {
                        changed.add(&Change::Workspace);
                    }
                    debounce = if self.publish_workspace() { Duration::MAX } else { DEBOUNCE };
                    let snapshot = self.state.lock().snapshot();
                    std::mem::take(&mut changed).refresh(&snapshot, &self.client, &self.runtime);
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Says whether the workspace changed.
    fn sync_renames(&self) -> bool {
        let has_changed = catch_panic_or_cancel(|| Ok(self.state.lock().sync_renames()));
        let warnings = std::mem::take(&mut self.state.lock().warnings);
        for warning in warnings {
            self.runtime.block_on(self.client.show_message(lsp::MessageType::WARNING, warning));
        }
        has_changed != Ok(false)
    }

    fn publish_document(&mut self, uri: Uri) {
        let started = Instant::now();
        let snapshot = self.state.lock().snapshot();
        let path = path_of(&uri);
        let Some(version) = snapshot.document(&path).map(|it| it.version) else { return };
        let found: Result<Option<Vec<_>>, _> = catch_panic_or_cancel(move || {
            let convert = |found: &Diagnostic| Some(to_lsp(&snapshot, found)?.1);
            Ok(snapshot
                .workspace
                .diagnostics_at(&path)
                .map(|it| it.iter().filter_map(convert).collect()))
        });
        let elapsed = started.elapsed();
        match found {
            Ok(Some(found)) => {
                info!(
                    uri = uri.as_str(),
                    version,
                    count = found.len(),
                    ?elapsed,
                    "checked a document"
                );
                self.publish(uri, found, Some(version));
            }
            Ok(None) => {}
            Err(error) => {
                debug!(uri = uri.as_str(), %error, ?elapsed, "stopped checking a document")
            }
        }
    }

    /// Gives `false` if an edit cancelled it, so that it must run again.
    fn publish_workspace(&mut self) -> bool {
        let started = Instant::now();
        let snapshot = self.state.lock().snapshot();
        let mut all: HashMap<_, _> =
            self.published.keys().map(|uri| (uri.clone(), Vec::new())).collect();
        let outcome = catch_panic_or_cancel(move || {
            let workspace = &snapshot.workspace;
            // A bug that one file runs into must not hide what is wrong in the others.
            let mut parts = workspace.for_files(&workspace.files(), |workspace, file| {
                catch_panic_or_cancel(|| Ok(workspace.file_diagnostics(file)))
            });
            parts.extend(snapshot.packages().into_iter().map(|package| {
                catch_panic_or_cancel(|| Ok(workspace.package_diagnostics(package)))
            }));
            parts.push(Ok(workspace.damaged_bundled().to_vec()));
            salsa::Database::unwind_if_revision_cancelled(snapshot.db());
            let mut found: Vec<_> = parts.into_iter().flatten().flatten().collect();
            remove_repeats(&mut found);
            for (uri, found) in found.iter().filter_map(|found| to_lsp(&snapshot, found)) {
                all.entry(uri).or_default().push(found);
            }
            let versioned = |(uri, found)| {
                (snapshot.document(&path_of(&uri)).map(|document| document.version), uri, found)
            };
            Ok(all.into_iter().map(versioned).collect::<Vec<_>>())
        });
        let all = match outcome {
            Ok(all) => all,
            Err(error) => {
                debug!(%error, elapsed = ?started.elapsed(), "stopped checking the workspace");
                return error.code != ErrorCode::ContentModified;
            }
        };
        let count: usize = all.iter().map(|(_, _, found)| found.len()).sum();
        info!(count, elapsed = ?started.elapsed(), "checked the workspace");
        for (version, uri, found) in all {
            if self.published.get(&uri) != Some(&found) {
                self.publish(uri, found, version);
            }
        }
        true
    }

    fn publish(&mut self, uri: Uri, found: Vec<lsp::Diagnostic>, version: Option<i32>) {
        match found.is_empty() {
            true => self.published.remove(&uri),
            false => self.published.insert(uri.clone(), found.clone()),
        };
        let version = version.filter(|_| !self.state.lock().client.refuses_diagnostic_versions);
        self.runtime.block_on(self.client.publish_diagnostics(uri, found, version));
    }
}
