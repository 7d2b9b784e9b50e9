//! Every kind of breakpoint that the client has asked for, which may be before there is a game.

use std::path::Path;
use std::sync::Arc;

use dap::requests::{
    SetBreakpointsArguments, SetDataBreakpointsArguments, SetFunctionBreakpointsArguments,
};
use dap::types::{Breakpoint, SourceBreakpoint};
use runs_debug::{BreakpointId, BreakpointRequest, BreakpointTarget, Sources};

use crate::client::{Client, Spot};
use crate::corrections::to_protocol;

#[derive(Default)]
pub(crate) struct Breakpoints {
    last_id: BreakpointId,
    entries: Vec<Entry>,
}

/// Breakpoints that are replaced together.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Group {
    /// As the client spells it.
    File(String),
    Functions,
    Data,
    /// Those of `:watch`, of which the client knows nothing.
    Console,
}

struct Entry {
    group: Group,
    wish: BreakpointRequest,
    /// Where it last could be placed. History may still have code that it is in.
    placed: Option<Arc<runs_debug::Breakpoint>>,
    /// What the client was last told.
    shown: Breakpoint,
}

pub(crate) fn on_lines(
    arguments: SetBreakpointsArguments,
    client: &Client,
) -> Result<(Group, Vec<BreakpointRequest>), String> {
    #[expect(deprecated, reason = "a client may still send only `lines`")]
    let SetBreakpointsArguments { source, breakpoints, lines, .. } = arguments;
    let spelling = source.path.ok_or("breakpoints need a `source` with a `path`")?;
    let path = std::path::absolute(&spelling).unwrap_or_default();
    let plain = |line| SourceBreakpoint { line, ..SourceBreakpoint::default() };
    let wanted = breakpoints.unwrap_or_else(|| lines.into_iter().flatten().map(plain).collect());
    let wishes = wanted.into_iter().map(|it| {
        let target = BreakpointTarget::Line(path.clone(), client.line_from_one(it.line));
        BreakpointRequest {
            log_message: filled(it.log_message),
            ..wish(target, it.condition, it.hit_condition)
        }
    });
    Ok((Group::File(spelling), wishes.collect()))
}

pub(crate) fn on_functions(
    arguments: SetFunctionBreakpointsArguments,
) -> (Group, Vec<BreakpointRequest>) {
    let all = arguments.breakpoints.into_iter();
    (
        Group::Functions,
        all.map(|it| wish(BreakpointTarget::Function(it.name), it.condition, it.hit_condition))
            .collect(),
    )
}

pub(crate) fn on_data(arguments: SetDataBreakpointsArguments) -> (Group, Vec<BreakpointRequest>) {
    let all = arguments.breakpoints.into_iter();
    (
        Group::Data,
        all.map(|it| wish(BreakpointTarget::Data(it.data_id), it.condition, it.hit_condition))
            .collect(),
    )
}

impl Breakpoints {
    /// With no sources, they wait, and are unverified for the reason given.
    pub(crate) fn set(
        &mut self,
        (group, wishes): (Group, Vec<BreakpointRequest>),
        client: &mut Client,
        sources: Result<&Sources, &str>,
    ) -> Vec<Breakpoint> {
        let mut old: Vec<_> = self.entries.extract_if(.., |entry| entry.group == group).collect();
        let add = |mut wish: BreakpointRequest| {
            self.last_id += 1;
            wish.id = self.last_id;
            // A client sends all of a file's breakpoints to change one, and the others count on.
            let is_same = |it: &Entry| {
                (&it.wish.target, &it.wish.condition, &it.wish.hit_condition)
                    == (&wish.target, &wish.condition, &wish.hit_condition)
            };
            if let Some(position) = old.iter().position(is_same) {
                wish.hits = old.remove(position).wish.hits;
            }
            let mut entry =
                Entry { group: group.clone(), wish, placed: None, shown: Breakpoint::default() };
            entry.place(client, sources);
            self.entries.push_mut(entry).shown.clone()
        };
        wishes.into_iter().map(add).collect()
    }

    /// Follows each to the source as it is now, and gives those that the client must hear of.
    pub(crate) fn update(&mut self, client: &mut Client, sources: &Sources) -> Vec<Breakpoint> {
        let changed = self.entries.iter_mut().filter_map(|entry| {
            if let (BreakpointTarget::Line(path, line), Some(placed)) =
                (&mut entry.wish.target, &entry.placed)
                && let Some(now) = sources.relocate_breakpoint(placed)
            {
                (*path, *line) =
                    (now.file.path.clone(), now.file.position(now.range.start).line.into());
            }
            let before = to_protocol(&entry.shown);
            entry.place(client, Ok(sources));
            (entry.group != Group::Console && to_protocol(&entry.shown) != before)
                .then(|| entry.shown.clone())
        });
        changed.collect()
    }

    pub(crate) fn placed(&self) -> Vec<Arc<runs_debug::Breakpoint>> {
        self.entries.iter().filter_map(|entry| entry.placed.clone()).collect()
    }

    /// The places that `:watch` has been given.
    pub(crate) fn watched(&self) -> Vec<String> {
        let watched =
            self.entries.iter().filter_map(|entry| match (&entry.group, &entry.wish.target) {
                (Group::Console, BreakpointTarget::Data(path)) => Some(path.clone()),
                _ => None,
            });
        watched.collect()
    }
}

impl Entry {
    fn place(&mut self, client: &mut Client, sources: Result<&Sources, &str>) {
        if let (Group::File(spelling), Ok(sources)) = (&self.group, sources)
            && let Some(own) = Some(Path::new(spelling))
                .filter(|it| it.is_absolute())
                .and_then(|it| sources.workspace_path(it))
        {
            client.learn_spelling(own, spelling);
        }
        let placed = sources
            .map_err(String::from)
            .and_then(|it| it.resolve_breakpoint(&self.wish).map_err(|why| why.to_string()));
        self.shown = Breakpoint {
            id: Some(self.wish.id),
            verified: placed.is_ok(),
            ..Breakpoint::default()
        };
        match placed {
            // It has no column, which an editor would show as a second mark inside the line.
            Ok(placed) => {
                if let Some(Spot { source, line, .. }) = placed.location().map(|it| client.spot(it))
                {
                    (self.shown.source, self.shown.line) = (Some(source), Some(line));
                }
                self.placed = Some(Arc::new(placed));
            }
            // Even this has a line, since Helix fails on a breakpoint without one.
            Err(reason) => {
                self.shown.message = Some(reason);
                if let BreakpointTarget::Line(_, line) = self.wish.target {
                    self.shown.line = Some(client.own_line(line));
                }
            }
        }
    }
}

fn wish(
    target: BreakpointTarget,
    condition: Option<String>,
    hit_condition: Option<String>,
) -> BreakpointRequest {
    BreakpointRequest {
        condition: filled(condition),
        hit_condition: filled(hit_condition),
        ..BreakpointRequest::new(0, target)
    }
}

fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
