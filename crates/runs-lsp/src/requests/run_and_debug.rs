//! Handlers for code lenses, inline values and `runs/graph`.

use runs_analysis::{ItemKind, file_items, tick_of};
use runs_graph::Graph;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::ls_types::*;

use crate::snapshot::ServerSnapshot;
use crate::state::path_of;

/// Of `runs/graph`.
#[derive(Deserialize)]
pub(crate) struct GraphParams {
    /// Any file or folder of the package, or a Score to draw.
    uri: Uri,
    /// In place of the game's tick.
    entry: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum GraphResponse {
    Svg(String),
    /// Why there is no picture. While the user types, that is usual, and so no error.
    Problem(String),
}

/// What to draw, or why there is nothing.
pub(crate) fn graph(
    snapshot: &ServerSnapshot,
    GraphParams { uri, entry }: GraphParams,
) -> Result<Graph, String> {
    let (workspace, path) = (&snapshot.workspace, path_of(&uri));
    if let Some(score) = workspace.score(&path) {
        let net = workspace.scores().net(score, None).map_err(|found| {
            found.into_iter().find(|it| it.is_error()).map(|it| it.message).unwrap_or_default()
        })?;
        return Ok(net.graph().into());
    }
    let package = workspace.package_at(&path).ok_or("this file is not in a RUNS package")?;
    let game = (workspace.game(package, entry.as_deref()))
        .map_err(|error| error.diagnostics.first().map_or(error.message, with_location))?;
    Ok(Graph::new(&game.tick.program, &game.produced))
}

/// This is slow and cannot be cancelled, so it has no [`ServerSnapshot`] for an edit to wait on.
pub(crate) fn lay_out(graph: Result<Graph, String>) -> GraphResponse {
    let svg = graph.and_then(|graph| graph.to_svg().map_err(|error| error.to_string()));
    svg.map_or_else(GraphResponse::Problem, GraphResponse::Svg)
}

/// Over each Network and each test. The client carries the commands out.
pub(crate) fn code_lenses(
    snapshot: &ServerSnapshot,
    params: CodeLensParams,
) -> Option<Vec<CodeLens>> {
    let (db, uri) = (snapshot.db(), params.text_document.uri);
    let (file, lines) = snapshot.file(&uri)?;
    let package = file.package(db);
    let is_own = snapshot.workspace.info(package).is_some_and(|info| info.is_opened);
    let tick = tick_of(db, package, snapshot.workspace.settings(package).tick.as_deref()).ok();
    let mut lenses = Vec::new();
    for &item in file_items(db, file) {
        let is_tick = Some(item) == tick;
        let commands = match item.kind(db) {
            ItemKind::Test if is_own => &TEST_COMMANDS[..],
            _ if is_own && is_tick => &COMMANDS[..],
            ItemKind::Network if is_own => &COMMANDS[1..],
            ItemKind::Network | ItemKind::SubNetwork => &COMMANDS[2..],
            _ => continue,
        };
        let entry = (!is_tick).then(|| item.name(db).to_string());
        let arguments = match item.test_title(db) {
            Some(title) => vec![json!(uri), json!(title)],
            None => vec![json!({ "uri": uri, "entry": entry })],
        };
        lenses.extend(commands.iter().map(|&(title, command)| CodeLens {
            range: lines.range(&item.name_location(db).range),
            command: Some(Command::new(title.into(), command.into(), Some(arguments.clone()))),
            data: None,
        }));
    }
    Some(lenses)
}

pub(crate) fn inline_values(
    snapshot: &ServerSnapshot,
    params: InlineValueParams,
) -> Option<Vec<InlineValue>> {
    let position = params.context.stopped_location.start;
    let (stop, lines) =
        snapshot.position(&TextDocumentPositionParams::new(params.text_document, position))?;
    let value = |range: std::ops::Range<usize>| {
        let expression = Some(stop.file.source(snapshot.db()).text[range.clone()].to_owned());
        InlineValueEvaluatableExpression { range: lines.range(&range), expression }.into()
    };
    Some(runs_ide::inline_values(snapshot.db(), stop).into_iter().map(value).collect())
}

fn with_location(
    runs_analysis::Diagnostic { location, message, .. }: &runs_analysis::Diagnostic,
) -> String {
    let name = location.file.path.file_name().unwrap_or_default().display();
    format!("{name}:{}: {message}", location.file.position(location.range.start).line)
}

const COMMANDS: [(&str, &str); 3] =
    [("Play", "runs.play"), ("Debug", "runs.debug"), ("Graph", "runs.graph")];

const TEST_COMMANDS: [(&str, &str); 2] = [("Run", "runs.runTest"), ("Debug", "runs.debugTest")];
