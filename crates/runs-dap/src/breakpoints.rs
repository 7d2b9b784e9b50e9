//! The breakpoints of every kind that the client has set, which it may do before there is a game.

use std::path::Path;
use std::sync::Arc;

use dap::requests::{
    SetBreakpointsArguments, SetDataBreakpointsArguments, SetFunctionBreakpointsArguments,
};
use dap::types::{Breakpoint, SourceBreakpoint};
use runs_debug::{BreakpointId, BreakpointRequest, BreakpointTarget, Sources};

use crate::client::{Client, ClientPosition};
use crate::corrections::to_protocol;

#[derive(Default)]
pub(crate) struct Breakpoints {
    last_id: BreakpointId,
    entries: Vec<TrackedBreakpoint>,
}

/// Breakpoints that are replaced together.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Group {
    /// The path is as the client wrote it.
    File(String),
    Functions,
    Data,
    /// Those of `:watch`, of which the client knows nothing.
    Console,
}

struct TrackedBreakpoint {
    group: Group,
    request: BreakpointRequest,
    /// Its last successful resolution. History may still have code that it is in.
    resolved: Option<Arc<runs_debug::Breakpoint>>,
    /// What the client was last told.
    reported: Breakpoint,
}

pub(crate) fn line_requests(
    arguments: SetBreakpointsArguments,
    client: &Client,
) -> Result<(Group, Vec<BreakpointRequest>), String> {
    #[expect(deprecated, reason = "a client may still send only `lines`")]
    let SetBreakpointsArguments { source, breakpoints, lines, .. } = arguments;
    let client_path = source.path.ok_or("breakpoints need a `source` with a `path`")?;
    let path = std::path::absolute(&client_path).unwrap_or_default();
    let plain = |line| SourceBreakpoint { line, ..SourceBreakpoint::default() };
    let wanted = breakpoints.unwrap_or_else(|| lines.into_iter().flatten().map(plain).collect());
    let requests = wanted.into_iter().map(|it| {
        let target = BreakpointTarget::Line(path.clone(), client.line_from_one(it.line));
        BreakpointRequest {
            log_message: non_blank(it.log_message),
            ..new_request(target, it.condition, it.hit_condition)
        }
    });
    Ok((Group::File(client_path), requests.collect()))
}

pub(crate) fn function_requests(
    arguments: SetFunctionBreakpointsArguments,
) -> (Group, Vec<BreakpointRequest>) {
    let requests = arguments
        .breakpoints
        .into_iter()
        .map(|it| new_request(BreakpointTarget::Function(it.name), it.condition, it.hit_condition));
    (Group::Functions, requests.collect())
}

pub(crate) fn data_requests(
    arguments: SetDataBreakpointsArguments,
) -> (Group, Vec<BreakpointRequest>) {
    let requests = arguments
        .breakpoints
        .into_iter()
        .map(|it| new_request(BreakpointTarget::Data(it.data_id), it.condition, it.hit_condition));
    (Group::Data, requests.collect())
}

impl Breakpoints {
    /// Replaces a group. With no sources, the breakpoints are pending, and unverified for the
    /// reason given.
    pub(crate) fn set(
        &mut self,
        (group, requests): (Group, Vec<BreakpointRequest>),
        client: &mut Client,
        sources: Result<&Sources, &str>,
    ) -> Vec<Breakpoint> {
        let mut old: Vec<_> = self.entries.extract_if(.., |entry| entry.group == group).collect();
        let add = |mut request: BreakpointRequest| {
            self.last_id += 1;
            request.id = self.last_id;
            // A client resends all of a file's breakpoints to change one, and the others keep their
            // hit counts.
            let is_same = |it: &TrackedBreakpoint| {
                (&it.request.target, &it.request.condition, &it.request.hit_condition)
                    == (&request.target, &request.condition, &request.hit_condition)
            };
            if let Some(position) = old.iter().position(is_same) {
                request.hits = old.remove(position).request.hits;
            }
            let mut entry = TrackedBreakpoint {
                group: group.clone(),
                request,
                resolved: None,
                reported: Breakpoint::default(),
            };
            entry.resolve(client, sources);
            self.entries.push_mut(entry).reported.clone()
        };
        requests.into_iter().map(add).collect()
    }

    /// Resolves each again in the current source, and returns those that the client must be told
    /// of.
    pub(crate) fn update(&mut self, client: &mut Client, sources: &Sources) -> Vec<Breakpoint> {
        let changed = self.entries.iter_mut().filter_map(|entry| {
            if let (BreakpointTarget::Line(path, line), Some(resolved)) =
                (&mut entry.request.target, &entry.resolved)
                && let Some(now) = sources.relocate_breakpoint(resolved)
            {
                (*path, *line) =
                    (now.file.path.clone(), now.file.position(now.range.start).line.into());
            }
            let before = to_protocol(&entry.reported);
            entry.resolve(client, Ok(sources));
            (entry.group != Group::Console && to_protocol(&entry.reported) != before)
                .then(|| entry.reported.clone())
        });
        changed.collect()
    }

    pub(crate) fn resolved(&self) -> Vec<Arc<runs_debug::Breakpoint>> {
        self.entries.iter().filter_map(|entry| entry.resolved.clone()).collect()
    }

    /// The places that `:watch` has been given.
    pub(crate) fn watched(&self) -> Vec<String> {
        let watched =
            self.entries.iter().filter_map(|entry| match (&entry.group, &entry.request.target) {
                (Group::Console, BreakpointTarget::Data(path)) => Some(path.clone()),
                _ => None,
            });
        watched.collect()
    }
}

impl TrackedBreakpoint {
    fn resolve(&mut self, client: &mut Client, sources: Result<&Sources, &str>) {
        if let (Group::File(client_path), Ok(sources)) = (&self.group, sources)
            && let Some(own) = Some(Path::new(client_path))
                .filter(|it| it.is_absolute())
                .and_then(|it| sources.workspace_path(it))
        {
            client.set_client_path(own, client_path);
        }
        let resolved = sources
            .map_err(String::from)
            .and_then(|it| it.resolve_breakpoint(&self.request).map_err(|why| why.to_string()));
        self.reported = Breakpoint {
            id: Some(self.request.id),
            verified: resolved.is_ok(),
            ..Breakpoint::default()
        };
        match resolved {
            // It has no column, which an editor would show as a second mark inside the line.
            Ok(resolved) => {
                if let Some(ClientPosition { source, line, .. }) =
                    resolved.location().map(|it| client.position(it))
                {
                    (self.reported.source, self.reported.line) = (Some(source), Some(line));
                }
                self.resolved = Some(Arc::new(resolved));
            }
            // Even this has a line, since Helix fails on a breakpoint without one.
            Err(reason) => {
                self.reported.message = Some(reason);
                if let BreakpointTarget::Line(_, line) = self.request.target {
                    self.reported.line = Some(client.client_line(line));
                }
            }
        }
    }
}

fn new_request(
    target: BreakpointTarget,
    condition: Option<String>,
    hit_condition: Option<String>,
) -> BreakpointRequest {
    BreakpointRequest {
        condition: non_blank(condition),
        hit_condition: non_blank(hit_condition),
        ..BreakpointRequest::new(0, target)
    }
}

fn non_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
