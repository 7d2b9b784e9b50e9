//! Resuming and pausing the game, and translating the debugger's events into the protocol's.

use std::mem;
use std::sync::Arc;

use dap::events::{ContinuedEventBody, Event, StoppedEventBody};
use dap::types::{OutputEventCategory, StoppedEventReason};
use runs_debug::{BreakpointTarget, Controller, DebugTarget, Reason, ResumeAction, Stop};
use serde_json::Map;

use super::{Input, Session, State, THREAD};
use crate::inspect::Inspector;
use crate::messages::{Reply, Request, RequestResult};

/// The exit status of `runs run` after a fault.
const FAULTED: i64 = 3;
/// That of `runs test` after a failure.
const FAILED: i64 = 1;

impl Session {
    pub(super) fn on_debugger_event(&mut self, event: runs_debug::Event) {
        match event {
            runs_debug::Event::Continued => self.leave_stop(true),
            runs_debug::Event::Stopped(stop) => self.stopped(stop),
            runs_debug::Event::ValuesChanged(stop) => {
                if let State::Stopped(inspector) = &mut self.state {
                    inspector.update_values(stop);
                    self.invalidate_variables();
                }
            }
            runs_debug::Event::Rerun { is_same_place } => {
                self.is_rerunning = true;
                // Helix moves its cursor to any stop that follows a `continued`.
                if !is_same_place && !self.client.is_helix() {
                    self.send_continued();
                }
            }
            runs_debug::Event::Output(line, location) => {
                self.print_at(OutputEventCategory::Console, line, location.as_ref());
            }
            runs_debug::Event::Reloaded(game, migration) => self.reloaded(&game, &migration),
            runs_debug::Event::Resumed(migration) => self.resumed(&migration),
            runs_debug::Event::Ended(report) if let Some(title) = &self.test => {
                let (outcome, exit_code) = match &report.fault {
                    Some(fault) => (format!("failed: {fault}"), FAILED),
                    None => ("passed".into(), 0),
                };
                self.print(OutputEventCategory::Stdout, format!("test \"{title}\" {outcome}"));
                self.end(Some(exit_code));
            }
            runs_debug::Event::Ended(report) => {
                let exit_code = if report.fault.is_some() { FAULTED } else { 0 };
                let mut line = Vec::new();
                report.print(&mut line, "".as_ref(), Map::new()).expect("a `Vec` takes any bytes");
                self.print(OutputEventCategory::Stdout, String::from_utf8_lossy(&line).trim_end());
                self.end(Some(exit_code));
            }
            runs_debug::Event::Failed(reason) => {
                self.print(OutputEventCategory::Stderr, reason);
                self.end(None);
            }
        }
    }

    pub(super) fn resume(&mut self, action: ResumeAction) -> RequestResult {
        let (_, debuggee) = self.state.at_stop(&self.debuggee)?;
        debuggee.game.send_and_run(|controller, target| controller.resume(target, action));
        self.leave_stop(false);
        Ok(Reply::EMPTY)
    }

    /// A client knows that the game runs if it asked for that, and must otherwise be notified.
    fn leave_stop(&mut self, notifies_client: bool) {
        if let State::Stopped(inspector) = &self.state {
            self.next_ids = inspector.next_ids();
            self.state = State::Running;
            if notifies_client {
                self.send_continued();
            }
        }
    }

    pub(super) fn send_continued(&mut self) {
        self.send_event(Event::Continued(ContinuedEventBody {
            thread_id: THREAD,
            all_threads_continued: Some(true),
        }));
    }

    /// Has the game's thread answer a request. A `pause` interrupts a long search.
    pub(super) fn defer(
        &mut self,
        request: &Request,
        job: impl FnOnce(&mut Controller, &mut dyn DebugTarget) -> RequestResult + Send + 'static,
    ) -> RequestResult {
        let (request, inbox) = (request.clone(), self.inbox.clone());
        let (_, debuggee) = self.state.at_stop(&self.debuggee)?;
        debuggee.game.send(move |controller, target| {
            _ = inbox.send(Input::Answered(request, job(controller, target)))
        });
        self.unanswered += 1;
        Ok(Reply::Later)
    }

    pub(super) fn pause(&mut self) -> RequestResult {
        match (&self.state, &self.debuggee) {
            (State::Running, Some(debuggee)) => {
                self.pause.set(true);
                debuggee.game.send_and_run(|_, _| {});
            }
            // The request may have crossed a `stopped` event, so it is no error to be stopped.
            _ => {
                self.state.inspector()?;
                self.pause.set(self.unanswered > 0);
            }
        }
        Ok(Reply::EMPTY)
    }

    fn stopped(&mut self, stop: Arc<Stop>) {
        self.pause.set(false);
        let is_rerun = mem::take(&mut self.is_rerunning);
        let named = |name: &str| StoppedEventReason::String(name.into());
        let (reason, description) = match &stop.reason {
            Reason::Step => (StoppedEventReason::Step, None),
            Reason::Entry if self.has_stopped => {
                (StoppedEventReason::Entry, Some("the start of history".into()))
            }
            Reason::Entry => (StoppedEventReason::Entry, None),
            Reason::Pause => (StoppedEventReason::Pause, None),
            Reason::Goto => (StoppedEventReason::Goto, Some(format!("tick {}", stop.tick()))),
            Reason::Restart => (named("restart"), None),
            Reason::Edit => (named("edit"), None),
            Reason::Reload => (named("reload"), None),
            Reason::Fault { code: Reason::FAILED_EXPECT, .. } => {
                (StoppedEventReason::Exception, Some("a failed `expect`".into()))
            }
            Reason::Fault { code, .. } => {
                (StoppedEventReason::Exception, Some(format!("fault `{code}`")))
            }
            Reason::Breakpoint { target, note, .. } => {
                note.iter().for_each(|note| self.print(OutputEventCategory::Console, note));
                let reason = match target {
                    BreakpointTarget::Line(..) => StoppedEventReason::Breakpoint,
                    BreakpointTarget::Function(_) => StoppedEventReason::Function,
                    BreakpointTarget::Data(_) => StoppedEventReason::Data,
                };
                (reason, note.clone())
            }
        };
        let mut event = StoppedEventBody {
            reason,
            description,
            thread_id: Some(THREAD),
            preserve_focus_hint: is_rerun.then_some(true),
            text: None,
            all_threads_stopped: Some(true),
            hit_breakpoint_ids: None,
        };
        match &stop.reason {
            Reason::Breakpoint { ids, .. } => event.hit_breakpoint_ids = Some(ids.clone()),
            Reason::Fault { message, .. } => event.text = Some(message.clone()),
            _ => {}
        }
        self.has_stopped = true;
        self.send_event(Event::Stopped(event));
        if let State::Stopped(before) = &self.state {
            self.next_ids = before.ids_after_reload();
        }
        self.state = State::Stopped(Inspector::new(stop, self.next_ids));
        if is_rerun {
            self.invalidate_variables();
        }
    }
}
