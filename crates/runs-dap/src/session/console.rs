//! The console commands that start with a colon, through which any client can go backwards.
//!
//! To add one, list it in `COMMANDS` and match it in `run_console_command`. One that moves the game
//! gives a [`ResumeAction`], and one that asks a question defers a call to the controller.

use dap::requests::EvaluateArguments;
use dap::responses::EvaluateResponse;
use dap::types::{CompletionItem, CompletionItemType, EvaluateArgumentsContext};
use runs_debug::{BreakpointRequest, BreakpointTarget, ResumeAction};

use super::Session;
use crate::breakpoints::Group;
use crate::messages::{Request, RequestResult, body};

/// Each one's name, what it takes, and what it does.
const COMMANDS: [(&str, &str, &str); 10] = [
    ("back", " [in]", "step back, over calls or into them"),
    ("reverse", "", "run backwards to a breakpoint"),
    ("restart", "", "go back to the start of this frame"),
    ("tick", " [N]", "go to the start of the next tick, or N ticks on or back"),
    ("goto", " N", "go to the start of tick N"),
    ("why", " PLACE", "name the last write that changed it"),
    ("watch", " PLACE", "stop where this part of the state changes"),
    ("unwatch", " [PLACE]", "stop watching it, or everything"),
    ("set", " PLACE = VALUE", "set a part of the state, and run this tick again"),
    ("help", "", "list these commands"),
];

impl Session {
    /// Runs a command, given the text after its colon.
    pub(super) fn run_console_command(
        &mut self,
        text: &str,
        arguments: &EvaluateArguments,
        request: &Request,
    ) -> RequestResult {
        let (name, rest) =
            text.split_once(char::is_whitespace).map_or((text, ""), |it| (it.0, it.1.trim()));
        let known = COMMANDS.iter().find(|command| command.0 == name);
        let (_, parameters, _) =
            known.ok_or_else(|| format!("there is no command `:{name}`; try `:help`"))?;
        let usage = || format!("write `:{name}{parameters}`");
        // An editor evaluates these by itself, at every stop.
        let is_automatic = matches!(
            arguments.context,
            Some(EvaluateArgumentsContext::Watch | EvaluateArgumentsContext::Hover)
        );
        if name == "help" {
            return text_result(
                COMMANDS
                    .map(|(name, parameters, help)| {
                        format!("{:<20}{help}", format!(":{name}{parameters}"))
                    })
                    .join("\n"),
            );
        } else if is_automatic && name != "why" {
            return Err(format!("`:{name}` is for the console"));
        }
        let inspector = self.state.inspector()?;
        let (frame, tick) = (inspector.frame(arguments.frame_id)?.clone(), inspector.stop().tick());
        let action = match (name, rest) {
            ("back", "") => ResumeAction::StepBack,
            ("back", "in") => ResumeAction::StepBackIn,
            ("reverse", "") => ResumeAction::ContinueBack,
            ("restart", "") => ResumeAction::Restart(frame),
            ("tick", "") => ResumeAction::Goto(inspector.stop().next_tick()),
            ("tick", count) => {
                ResumeAction::Goto(tick.saturating_add_signed(count.parse().map_err(|_| usage())?))
            }
            ("goto", tick) => ResumeAction::Goto(tick.parse().map_err(|_| usage())?),
            ("why", place) if !place.is_empty() => {
                let place = place.to_owned();
                return self.defer(request, move |controller, target| {
                    text_result(controller.why(target, &frame, &place)?)
                });
            }
            ("watch" | "unwatch", place) => {
                return self.watch(name == "watch", arguments.frame_id, place);
            }
            ("set", assignment) => {
                let (place, value) = assignment.split_once('=').ok_or_else(usage)?;
                let (_, path) = self.state_path(arguments.frame_id, place)?;
                return self.set(request, &frame, path, value, |now| {
                    text_result(format!("{} = {}", now.name, now.summary()))
                });
            }
            _ => return Err(usage()),
        };
        let status = match action {
            ResumeAction::Goto(tick) => format!("going to tick {tick}"),
            _ => "going back".into(),
        };
        self.resume(action)?;
        self.send_continued();
        text_result(status)
    }

    fn watch(&mut self, is_wanted: bool, frame_id: Option<i64>, place: &str) -> RequestResult {
        let mut watched = self.breakpoints.watched();
        if !place.is_empty() {
            let path = self.state_path(frame_id, place)?.1.to_string();
            watched.retain(|other| *other != path);
            watched.extend(is_wanted.then_some(path));
        } else if !is_wanted {
            watched.clear();
        }
        let requests = watched
            .iter()
            .map(|path| BreakpointRequest::new(0, BreakpointTarget::Data(path.clone())));
        self.set_breakpoints((Group::Console, requests.collect()))?;
        text_result(format!(
            "watching {}",
            if watched.is_empty() { "nothing".into() } else { watched.join(", ") }
        ))
    }
}

/// `None` unless the text is the start of a command's name.
pub(super) fn complete_command(text: &str) -> Option<Vec<CompletionItem>> {
    let typed = text.trim_start().strip_prefix(':').filter(|typed| !typed.contains(' '))?;
    let items =
        COMMANDS.iter().filter(|command| command.0.starts_with(typed)).map(|(name, _, help)| {
            CompletionItem {
                label: format!(":{name}"),
                detail: Some((*help).into()),
                type_field: Some(CompletionItemType::Keyword),
                length: Some(typed.len() as i64 + 1),
                ..CompletionItem::default()
            }
        });
    Some(items.collect())
}

fn text_result(result: String) -> RequestResult {
    body(EvaluateResponse { result, ..EvaluateResponse::default() })
}
