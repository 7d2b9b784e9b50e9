//! Publishing diagnostics, and what else waits for a pause, on a thread of their own.
//!
//! The file that is being typed in is checked at once. The rest of the workspace waits for a pause,
//! so a keystroke costs the same in any size of package.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use runs_analysis::{Code, Diagnostic, Severity};
use runs_workspace::STACK_BYTES;
use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::ErrorCode;
use tower_lsp_server::ls_types::{self as lsp, Uri};
use tracing::{debug, info};

use crate::refresh::Changed;
use crate::view::{View, guarded};
use crate::world::{SharedWorld, path_of};

const PAUSE: Duration = Duration::from_millis(150);
/// Long enough for an editor to save its other files too.
const PAUSE_AFTER_SAVE: Duration = Duration::from_millis(50);

pub(crate) enum Change {
    Edited(Uri),
    Elsewhere,
    /// A file was written while renames may be waiting for that.
    Saved,
}

struct Publisher {
    world: SharedWorld,
    client: Client,
    runtime: Handle,
    /// What the editor is showing, where that is anything.
    shown: HashMap<Uri, Vec<lsp::Diagnostic>>,
}

/// Starts publishing after each change that is sent.
pub(crate) fn start(world: SharedWorld, client: Client) -> Sender<Change> {
    let (sender, changes) = mpsc::channel();
    let mut publisher =
        Publisher { world, client, runtime: Handle::current(), shown: HashMap::new() };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || publisher.run(&changes)).expect("a thread can be started");
    sender
}

pub(crate) fn to_lsp(view: &View, diagnostic: &Diagnostic) -> Option<(Uri, lsp::Diagnostic)> {
    let lsp::Location { uri, range } = view.location(&diagnostic.location)?;
    let related = diagnostic.related.iter().filter_map(|(at, message)| {
        Some(lsp::DiagnosticRelatedInformation {
            location: view.location(at)?,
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
        related_information: view.client.has_related_information.then(|| related.collect()),
        tags: (is_unused && view.client.fades_unused_code)
            .then(|| vec![lsp::DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    };
    Some((uri, converted))
}

impl Publisher {
    fn run(&mut self, changes: &Receiver<Change>) {
        let (mut pause, mut changed) = (Duration::MAX, Changed::default());
        loop {
            match changes.recv_timeout(pause) {
                Ok(first) => {
                    let mut edited = Vec::new();
                    for change in [first].into_iter().chain(changes.try_iter()) {
                        changed.add(&change);
                        match change {
                            Change::Edited(uri) if !edited.contains(&uri) => edited.push(uri),
                            Change::Saved => pause = PAUSE_AFTER_SAVE,
                            _ => {}
                        }
                    }
                    edited.into_iter().for_each(|uri| self.publish_document(uri));
                    pause = pause.min(PAUSE);
                }
                Err(RecvTimeoutError::Timeout) => {
                    if self.follow_renames() {
                        changed.add(&Change::Elsewhere);
                    }
                    pause = if self.publish_workspace() { Duration::MAX } else { PAUSE };
                    let view = self.world.lock().view();
                    std::mem::take(&mut changed).refresh(&view, &self.client, &self.runtime);
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Says whether the workspace changed.
    fn follow_renames(&self) -> bool {
        let has_changed = guarded(|| Ok(self.world.lock().follow_renames()));
        let troubles = std::mem::take(&mut self.world.lock().troubles);
        for trouble in troubles {
            self.runtime.block_on(self.client.show_message(lsp::MessageType::WARNING, trouble));
        }
        has_changed != Ok(false)
    }

    fn publish_document(&mut self, uri: Uri) {
        let started = Instant::now();
        let view = self.world.lock().view();
        let path = path_of(&uri);
        let Some(version) = view.document(&path).map(|it| it.version) else { return };
        let found: Result<Option<Vec<_>>, _> = guarded(move || {
            let convert = |found: &Diagnostic| Some(to_lsp(&view, found)?.1);
            Ok(view
                .snapshot
                .diagnostics_at(&path)
                .map(|it| it.iter().filter_map(convert).collect()))
        });
        let elapsed = started.elapsed();
        match found {
            Ok(Some(found)) => {
                info!(uri = uri.as_str(), version, count = found.len(), ?elapsed, "checked a document");
                self.publish(uri, found, Some(version));
            }
            Ok(None) => {}
            Err(error) => debug!(uri = uri.as_str(), %error, ?elapsed, "stopped checking a document"),
        }
    }

    /// Says whether it is done with, as it is not if another edit came first.
    fn publish_workspace(&mut self) -> bool {
        let started = Instant::now();
        let view = self.world.lock().view();
        let mut all: HashMap<_, _> =
            self.shown.keys().map(|uri| (uri.clone(), Vec::new())).collect();
        let outcome = guarded(move || {
            let snapshot = &view.snapshot;
            // A bug that one file runs into must not hide what is wrong in the others.
            let mut parts = snapshot.for_files(&snapshot.files(), |snapshot, file| {
                guarded(|| Ok(snapshot.file_diagnostics(file)))
            });
            parts.extend(
                view.packages()
                    .into_iter()
                    .map(|package| guarded(|| Ok(snapshot.package_diagnostics(package)))),
            );
            parts.push(Ok(snapshot.damaged_bundled().to_vec()));
            salsa::Database::unwind_if_revision_cancelled(view.db());
            for (uri, found) in
                parts.iter().flatten().flatten().filter_map(|found| to_lsp(&view, found))
            {
                all.entry(uri).or_default().push(found);
            }
            let versioned = |(uri, found)| {
                (view.document(&path_of(&uri)).map(|document| document.version), uri, found)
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
            if self.shown.get(&uri) != Some(&found) {
                self.publish(uri, found, version);
            }
        }
        true
    }

    fn publish(&mut self, uri: Uri, found: Vec<lsp::Diagnostic>, version: Option<i32>) {
        match found.is_empty() {
            true => self.shown.remove(&uri),
            false => self.shown.insert(uri.clone(), found.clone()),
        };
        let version = version.filter(|_| !self.world.lock().client.refuses_diagnostic_versions);
        self.runtime.block_on(self.client.publish_diagnostics(uri, found, version));
    }
}
