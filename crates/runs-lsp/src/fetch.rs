//! The command that fetches missing dependencies from the commons and repairs damaged ones, its
//! code action, and the provenance shown in a hover.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use runs_analysis::Code;
use runs_commons::{Commons, Progress, Settings, Update};
use runs_release::{RemoteDependencies, npub};
use tokio::sync::watch;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::request::WorkDoneProgressCreate;
use tower_lsp_server::ls_types::*;
use tracing::info;

use crate::diagnostics::to_lsp;
use crate::normalize::parse_uri;
use crate::snapshot::ServerSnapshot;
use crate::state::{ServerState, path_of};

/// It takes the URI of a file or folder of a package. With none, it is for every open package.
pub(crate) const COMMAND: &str = "runs.fetchDependencies";
const TITLE: &str = "Fetch dependencies";

/// What to fetch. It holds no snapshot, so edits go on while it runs.
pub(crate) struct FetchJob {
    /// What has been restored already, in words for the user.
    repairs: Vec<String>,
    packages: Vec<RemoteDependencies>,
    shows_progress: bool,
}

/// Offered in a damaged copy, and anywhere in a package that lacks something, since not every editor
/// serves manifests.
pub(crate) fn action(snapshot: &ServerSnapshot, path: &Path) -> Option<CodeAction> {
    let workspace = &snapshot.workspace;
    let info = workspace.package_at(path).and_then(|package| workspace.info(package));
    let arguments = match workspace.is_in_damaged_copy(path) {
        true => None,
        false => {
            workspace.packages_to_fetch(Some(info?.package)).first()?;
            Some(vec![Uri::from_file_path(&info?.folder)?.as_str().into()])
        }
    };
    let of_package = info.map(|it| workspace.package_diagnostics(it.package)).unwrap_or_default();
    let found = of_package.iter().chain(workspace.damaged_bundled());
    let missing = found.filter(|it| it.code == Code::MissingDependency);
    let here =
        missing.filter_map(|it| to_lsp(snapshot, it)).filter(|(uri, _)| path_of(uri) == path);
    Some(CodeAction {
        title: TITLE.into(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(here.map(|(_, converted)| converted).collect()),
        command: Some(Command::new(TITLE.into(), COMMAND.into(), arguments)),
        ..Default::default()
    })
}

/// For a name that a release declares.
pub(crate) fn provenance(
    snapshot: &ServerSnapshot,
    position: runs_ide::FilePosition,
) -> Option<String> {
    let declared = runs_ide::definition(snapshot.db(), position).into_iter().next()?;
    let pin = snapshot.workspace.release_at(&declared.file.path)?.pin();
    Some(format!("From `{pin}` by `{}`, event `{}`.", npub(&pin.package.author), pin.id))
}

impl FetchJob {
    /// Restores what is damaged and needs no relay, and finds what is left to fetch.
    pub(crate) fn new(state: &mut ServerState, params: ExecuteCommandParams) -> Result<FetchJob> {
        if params.command != COMMAND {
            return Err(Error::invalid_params(format!("there is no command `{}`", params.command)));
        }
        let cannot = |why: String| Error::invalid_params(format!("cannot fetch: {why}"));
        let repairs = state.workspace.repair().map_err(|why| cannot(why.to_string()))?.messages();
        let snapshot = state.snapshot();
        let named = |argument: &LSPAny| {
            let package =
                || snapshot.workspace.package_at(&path_of(&parse_uri(argument.as_str()?)?));
            package().ok_or_else(|| Error::invalid_params(format!("{argument} is in no package")))
        };
        let package_filter = params.arguments.first().map(named).transpose()?;
        let needs = snapshot
            .workspace
            .packages_to_fetch(package_filter)
            .into_iter()
            .map(|it| snapshot.workspace.remote_dependencies(it));
        let packages = needs.collect::<std::result::Result<_, _>>();
        let packages = packages.map_err(|why| cannot(why.to_string()))?;
        Ok(FetchJob { repairs, packages, shows_progress: snapshot.client.shows_progress })
    }

    /// The user is told of a repair or a failure, and if there was nothing to do.
    pub(crate) async fn run(self, client: &Client, home: &Path) {
        for repair in &self.repairs {
            client.show_message(MessageType::INFO, repair).await;
        }
        if self.packages.is_empty() {
            if self.repairs.is_empty() {
                client.show_message(MessageType::INFO, "No dependency is missing.").await;
            }
            return;
        }
        let (report, mut steps) = watch::channel(String::new());
        let (home, packages) = (home.to_owned(), self.packages);
        let work = tokio::task::spawn_blocking(move || {
            Vec::from_iter(
                packages.iter().filter_map(|needs| fetch(needs, &home, report.clone()).err()),
            )
        });
        if let Some(token) = new_token(client, self.shows_progress).await {
            let progress =
                client.progress(token, "Fetching dependencies").with_message("").begin().await;
            while steps.changed().await.is_ok() {
                let step = steps.borrow_and_update().clone();
                progress.report(step).await;
            }
            progress.finish().await;
        }
        for failure in work.await.unwrap_or_default() {
            client.show_message(MessageType::ERROR, failure).await;
        }
    }
}

fn fetch(
    needs: &RemoteDependencies,
    home: &Path,
    report: watch::Sender<String>,
) -> runs_commons::Result<()> {
    let observer = move |progress| match progress {
        Progress::Step { doing, total: 0, .. } => _ = report.send(doing.into()),
        Progress::Step { doing, done, total } => _ = report.send(format!("{doing} {done}/{total}")),
        Progress::Warning(warning) => _ = report.send(warning),
        Progress::Idle => {}
    };
    let sync = || {
        let settings = Settings::read(home)?.with(needs.relays.clone());
        Commons::new(home, Some(&needs.folder), settings, observer)?
            .sync(needs, &Update::Nothing)?
            .save()
    };
    let (started, package) = (Instant::now(), needs.folder.display());
    sync()
        .inspect(|()| info!(%package, elapsed = ?started.elapsed(), "fetched dependencies"))
        .inspect_err(
            |error| info!(%package, %error, elapsed = ?started.elapsed(), "a fetch failed"),
        )
}

async fn new_token(client: &Client, shows_progress: bool) -> Option<ProgressToken> {
    static NEXT_ID: AtomicU32 = AtomicU32::new(0);
    let token =
        ProgressToken::String(format!("runs/fetch/{}", NEXT_ID.fetch_add(1, Ordering::Relaxed)));
    let params = shows_progress.then(|| WorkDoneProgressCreateParams { token: token.clone() })?;
    client.send_request::<WorkDoneProgressCreate>(params).await.ok().map(|()| token)
}
