//! The stack trace of a stop. Besides calls, it has a virtual frame for each phase and dispatched
//! element, so that it reads like the Network.

use runs_analysis::Location;
use runs_ir::{FunctionKind, Site, StepKind};
use runs_value::{Type, Value};

use crate::path::{format_path, index_key};
use crate::step_table::LoopPhase;
use crate::stop::{CallSnapshot, Stop};
use crate::tick_replay::{Invocation, InvocationKind};

/// A stack frame. The frames of one Network, its phases and its element share one scope.
#[derive(Debug, Clone)]
pub struct Frame {
    pub name: String,
    pub location: Location,
    /// An index into the stop's calls.
    pub(crate) call: usize,
    pub(crate) start: FrameStart,
}

/// Where a frame began, which is where restarting it goes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FrameStart {
    Call,
    /// The last time that its call reached this step.
    Step(Site),
    /// The first step for the element that is being dispatched.
    Element,
}

impl Stop {
    /// From the innermost outwards. There is at least one.
    pub fn frames(&self) -> Vec<Frame> {
        let mut frames = Vec::new();
        for (position, call) in self.calls.iter().enumerate() {
            frames.extend(self.frames_of_call(position).into_iter().map(|(name, site, start)| {
                Frame {
                    name,
                    start,
                    location: self.code.locate(call.function, site),
                    call: position,
                }
            }));
        }
        frames.reverse();
        frames
    }

    /// Whether the call at that position is one that an `advance` has made.
    pub(crate) fn is_tick_of_test(&self, position: usize) -> bool {
        position == 1 && self.code.is_advance(self.calls[0].site)
    }

    /// The names and sites of one call's frames, from the outermost inwards.
    fn frames_of_call(&self, position: usize) -> Vec<(String, Site, FrameStart)> {
        let call = &self.calls[position];
        let (name, tick) = (self.name_of_call(position), format!("tick {}", self.tick()));
        match (self.function_of(call).kind, position == 0 || self.is_tick_of_test(position)) {
            (_, true) if self.invocation == Invocation::Init => {
                vec![("init".into(), Stop::NAME, FrameStart::Call)]
            }
            (_, true) if self.invocation.kind() == InvocationKind::View => {
                vec![(format!("view at {tick}"), Stop::NAME, FrameStart::Call)]
            }
            (FunctionKind::Test, _) => vec![(name, call.site, FrameStart::Call)],
            (FunctionKind::Network, true) => self.network_frames(format!("{tick}: {name}"), call),
            (FunctionKind::Network, false) => self.network_frames(name, call),
            (_, true) => {
                vec![(tick, Stop::NAME, FrameStart::Call), (name, call.site, FrameStart::Call)]
            }
            (_, false) => vec![(name, call.site, FrameStart::Call)],
        }
    }

    fn network_frames(
        &self,
        network: String,
        call: &CallSnapshot,
    ) -> Vec<(String, Site, FrameStart)> {
        let Some(step_info) = self.code.step_at(call.function, call.site) else {
            return vec![(network, call.site, FrameStart::Call)];
        };
        let quote = |site| self.quote(call, site);
        let (mut frames, mut element) =
            (vec![(network, Stop::NAME, FrameStart::Call)], String::new());
        for phase in &*step_info.loops {
            frames.push(match phase {
                LoopPhase::Dispatch { site, list, ty } => {
                    element = self.element_label(call, list.as_deref(), ty);
                    (format!("phase {}", quote(*site)), *site, FrameStart::Step(*site))
                }
                LoopPhase::Iterate { site, round } => match call.local(*round) {
                    Some(Value::Int(done)) => (
                        format!("phase {} (round {})", quote(*site), done + 1),
                        *site,
                        FrameStart::Step(*site),
                    ),
                    _ => (format!("phase {}", quote(*site)), *site, FrameStart::Step(*site)),
                },
            });
        }
        let word = match step_info.kind {
            StepKind::Statement | StepKind::Phase => "phase",
            StepKind::Guard => "guard",
            StepKind::Arc => "arc",
        };
        let start = if call.slot.is_some() {
            FrameStart::Element
        } else {
            FrameStart::Step(step_info.site)
        };
        frames.push((format!("{element}{word} {}", quote(step_info.site)), call.site, start));
        frames
    }

    /// Such as `ships[2] (id 7): `.
    fn element_label(&self, call: &CallSnapshot, list: Option<&str>, ty: &Type) -> String {
        let Some(slot) = call.slot else { return String::new() };
        let of_list = |list| format_path(list, &[index_key(ty, slot as usize)]);
        let place = list.map_or_else(|| format!("slot {slot}"), of_list);
        let id = call.binding(".").and_then(|(binding, element)| {
            let ty = self.code.function(call.function).code.type_at(&binding.place);
            let (position, field) = ty.without_optional().as_record()?.field("id")?;
            Some(element.as_ref()?.parts().get(position)?.display(&field.ty))
        });
        id.map_or_else(|| format!("{place}: "), |id| format!("{place} (id {id}): "))
    }
}
