//! A stack that reads like the Network: Processors, elements, phases and the tick.

use runs_analysis::Location;
use runs_ir::{FunctionKind, Site, StepKind, Value};

use crate::outline::{Repetition, Stage};
use crate::stop::{Call, Stop};

/// One line of the stack. The frames of one Network, its phases and its element have one scope.
#[derive(Debug, Clone)]
pub struct Frame {
    pub name: String,
    pub location: Location,
    /// A position among the stop's calls.
    pub(crate) call: usize,
}

impl Stop {
    /// From the innermost outwards. There is at least one.
    pub fn frames(&self) -> Vec<Frame> {
        let mut frames = Vec::new();
        for (position, call) in self.calls.iter().enumerate() {
            frames.extend(self.levels(call, position == 0).into_iter().map(|(name, site)| Frame {
                name,
                location: self.code.locate(call.function, site),
                call: position,
            }));
        }
        frames.reverse();
        frames
    }

    /// The names and sites of one call's frames, from the outermost inwards.
    fn levels(&self, call: &Call, is_root: bool) -> Vec<(String, Site)> {
        let function = &self.code.function(call.function).code;
        let (name, tick) = (function.name.to_string(), format!("tick {}", self.tick));
        match (function.kind, is_root) {
            (_, true) if self.code.stage == Stage::Init => vec![("init".into(), Stop::NAME)],
            (FunctionKind::Network, true) => self.wiring(format!("{tick}: {name}"), call),
            (FunctionKind::Network, false) => self.wiring(name, call),
            (_, true) => vec![(tick, Stop::NAME), (name, call.site)],
            (_, false) => vec![(name, call.site)],
        }
    }

    fn wiring(&self, network: String, call: &Call) -> Vec<(String, Site)> {
        let Some(point) = self.code.point(call.function, call.site) else {
            return vec![(network, call.site)];
        };
        let source = &self.code.function(call.function).source;
        let quote = |site| source.text(site).split_whitespace().collect::<Vec<_>>().join(" ");
        let (mut levels, mut element) = (vec![(network, Stop::NAME)], String::new());
        for repetition in &*point.around {
            levels.push(match repetition {
                Repetition::Dispatch { site, list } => {
                    element = self.element(call, list.as_deref());
                    (format!("phase {}", quote(*site)), *site)
                }
                Repetition::Iterate { site, round } => match call.local(*round) {
                    Some(Value::Int(done)) => {
                        (format!("phase {} (round {})", quote(*site), done + 1), *site)
                    }
                    _ => (format!("phase {}", quote(*site)), *site),
                },
            });
        }
        let word = match point.kind {
            StepKind::Statement | StepKind::Phase => "phase",
            StepKind::Guard => "guard",
            StepKind::Arc => "arc",
        };
        levels.push((format!("{element}{word} {}", quote(point.site)), call.site));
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
