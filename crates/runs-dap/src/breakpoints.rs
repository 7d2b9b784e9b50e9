//! `setBreakpoints`, which may come before the game is launched.

use std::path::Path;

use dap::requests::SetBreakpointsArguments;
use dap::types::{Breakpoint, SourceBreakpoint};
use runs_debug::{BreakpointId, Debugger};

use crate::client::{Client, Spot};

#[derive(Default)]
pub(crate) struct Breakpoints {
    last_id: BreakpointId,
    /// Those that were set before the launch.
    waiting: Vec<FileBreakpoints>,
}

struct FileBreakpoints {
    path: String,
    wanted: Vec<(BreakpointId, SourceBreakpoint)>,
}

impl Breakpoints {
    /// With no debugger, they wait, and are unverified for the reason given.
    pub(crate) fn set(
        &mut self,
        arguments: SetBreakpointsArguments,
        client: &mut Client,
        debugger: Result<&mut Debugger, &str>,
    ) -> Result<Vec<Breakpoint>, String> {
        #[expect(deprecated, reason = "a client may still send only `lines`")]
        let SetBreakpointsArguments { source, breakpoints, lines, .. } = arguments;
        let path = source.path.ok_or("breakpoints need a `source` with a `path`")?;
        let plain = |line| SourceBreakpoint { line, ..SourceBreakpoint::default() };
        let wanted =
            breakpoints.unwrap_or_else(|| lines.into_iter().flatten().map(plain).collect());
        let wanted: Vec<_> = (self.last_id + 1..).zip(wanted).collect();
        self.last_id += wanted.len() as BreakpointId;

        let file = FileBreakpoints { path, wanted };
        let reason = match debugger {
            Ok(debugger) => return Ok(file.place(client, debugger)),
            Err(reason) => reason,
        };
        let replies = file.wanted.iter().map(|(id, it)| unverified(*id, it, reason)).collect();
        self.waiting.retain(|old| old.path != file.path);
        self.waiting.push(file);
        Ok(replies)
    }

    /// Places those that were waiting for the launch.
    pub(crate) fn launched(
        &mut self,
        client: &mut Client,
        debugger: &mut Debugger,
    ) -> Vec<Breakpoint> {
        self.waiting.drain(..).flat_map(|file| file.place(client, debugger)).collect()
    }
}

impl FileBreakpoints {
    fn place(&self, client: &mut Client, debugger: &mut Debugger) -> Vec<Breakpoint> {
        let path = std::path::absolute(&self.path).unwrap_or_default();
        if let Some(own) = debugger.own_path(&path).filter(|_| Path::new(&self.path).is_absolute())
        {
            client.learn_spelling(own, &self.path);
        }
        let plain: Vec<_> = (self.wanted.iter().filter(|(_, it)| is_plain(it)))
            .map(|(id, it)| runs_debug::Breakpoint { id: *id, line: client.line_from_one(it.line) })
            .collect();
        let mut places = debugger.set_breakpoints(&path, &plain).into_iter();
        let reply = |(id, wanted): &(BreakpointId, SourceBreakpoint)| match is_plain(wanted)
            .then(|| places.next())
            .flatten()
        {
            Some(Ok(location)) => verified(*id, client.spot(&location)),
            Some(Err(reason)) => unverified(*id, wanted, &reason.to_string()),
            None => {
                unverified(*id, wanted, "conditions, hit counts and log messages are not supported")
            }
        };
        self.wanted.iter().map(reply).collect()
    }
}

fn is_plain(breakpoint: &SourceBreakpoint) -> bool {
    let SourceBreakpoint { condition, hit_condition, log_message, .. } = breakpoint;
    [condition, hit_condition, log_message].into_iter().flatten().all(|it| it.trim().is_empty())
}

/// It has no column, which an editor would show as a second mark inside the line.
fn verified(id: BreakpointId, Spot { source, line, .. }: Spot) -> Breakpoint {
    let (id, source, line) = (Some(id), Some(source), Some(line));
    Breakpoint { id, verified: true, source, line, ..Breakpoint::default() }
}

/// Even this has a line, since Helix fails on a breakpoint without one.
fn unverified(id: BreakpointId, wanted: &SourceBreakpoint, reason: &str) -> Breakpoint {
    let (id, line, message) = (Some(id), Some(wanted.line), Some(reason.into()));
    Breakpoint { id, verified: false, message, line, ..Breakpoint::default() }
}
