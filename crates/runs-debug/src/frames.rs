//! A stack that reads like the Network: Processors, elements, phases and the tick.

use runs_analysis::Location;
use runs_ir::{FunctionKind, Site, StepKind, Value};

use crate::outline::Repetition;
use crate::stop::{Call, Stop};
use crate::take::{Part, When};

/// One line of the stack. The frames of one Network, its phases and its element have one scope.
#[derive(Debug, Clone)]
pub struct Frame {
    pub name: String,
    pub location: Location,
    /// A position among the stop's calls.
    pub(crate) call: usize,
    pub(crate) start: Start,
}

/// Where a frame began.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Start {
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
            frames.extend(self.levels(call, position == 0).into_iter().map(
                |(name, site, start)| Frame {
                    name,
                    start,
                    location: self.code.locate(call.function, site),
                    call: position,
                },
            ));
        }
        frames.reverse();
        frames
    }

    /// The names and sites of one call's frames, from the outermost inwards.
    fn levels(&self, call: &Call, is_root: bool) -> Vec<(String, Site, Start)> {
        let function = &self.code.function(call.function).code;
        let (name, tick) = (function.name.to_string(), format!("tick {}", self.tick()));
        match (function.kind, is_root) {
            (_, true) if self.when == When::Init => vec![("init".into(), Stop::NAME, Start::Call)],
            (_, true) if self.when.part() == Part::View => {
                vec![(format!("view at {tick}"), Stop::NAME, Start::Call)]
            }
            (FunctionKind::Network, true) => self.wiring(format!("{tick}: {name}"), call),
            (FunctionKind::Network, false) => self.wiring(name, call),
            (_, true) => vec![(tick, Stop::NAME, Start::Call), (name, call.site, Start::Call)],
            (_, false) => vec![(name, call.site, Start::Call)],
        }
    }

    fn wiring(&self, network: String, call: &Call) -> Vec<(String, Site, Start)> {
        let Some(point) = self.code.point(call.function, call.site) else {
            return vec![(network, call.site, Start::Call)];
        };
        let quote = |site| self.quote(call, site);
        let (mut levels, mut element) = (vec![(network, Stop::NAME, Start::Call)], String::new());
        for repetition in &*point.around {
            levels.push(match repetition {
                Repetition::Dispatch { site, list } => {
                    element = self.element(call, list.as_deref());
                    (format!("phase {}", quote(*site)), *site, Start::Step(*site))
                }
                Repetition::Iterate { site, round } => match call.local(*round) {
                    Some(Value::Int(done)) => (
                        format!("phase {} (round {})", quote(*site), done + 1),
                        *site,
                        Start::Step(*site),
                    ),
                    _ => (format!("phase {}", quote(*site)), *site, Start::Step(*site)),
                },
            });
        }
        let word = match point.kind {
            StepKind::Statement | StepKind::Phase => "phase",
            StepKind::Guard => "guard",
            StepKind::Arc => "arc",
        };
        let start = if call.slot.is_some() { Start::Element } else { Start::Step(point.site) };
        levels.push((format!("{element}{word} {}", quote(point.site)), call.site, start));
        levels
    }

    /// Such as `ships[2] (id 7): `.
    fn element(&self, call: &Call, list: Option<&str>) -> String {
        let Some(slot) = call.slot else { return String::new() };
        let place = list.map_or_else(|| format!("slot {slot}"), |list| format!("{list}[{slot}]"));
        let id = call.named(".").and_then(|(binding, element)| {
            let ty = self.code.function(call.function).code.type_at(&binding.place);
            let (position, field) = ty.without_optional().as_record()?.field("id")?;
            Some(element.as_ref()?.parts().get(position)?.display(&field.ty))
        });
        id.map_or_else(|| format!("{place}: "), |id| format!("{place} (id {id}): "))
    }
}
