//! What a host is told after a tick.

use std::path::Path;

use runs_ir::json::Typed;
use runs_ir::{Field, Region, Type, Value, state_hash};
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::FaultReport;
use crate::moment::Moment;

#[derive(Debug, Clone)]
pub struct Report {
    /// Completed ticks.
    pub tick: u64,
    pub state: Typed,
    pub produces: Typed,
    pub hash: String,
    /// What stopped the next tick.
    pub fault: Option<FaultReport>,
}

#[derive(Serialize)]
struct Printed<'a> {
    tick: u64,
    state: &'a Typed,
    produces: &'a Typed,
    hash: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<Json>,
    #[serde(flatten)]
    extras: Map<String, Json>,
}

impl Report {
    pub(crate) fn of(Moment { at, code, memory, .. }: &Moment) -> Report {
        let tick = &code.game.tick;
        let values = Region::ALL.map(|region| memory.get(region));
        let (fields, produced) = Iterator::unzip(code.game.produced.iter().map(|name| {
            let (region, position) = tick.home(name, Region::Produces);
            let record = tick.ty(region).as_record().expect("a region is a record");
            let field = Field::new(name.clone(), record.fields()[position].ty.clone());
            (field, values[region as usize].parts()[position].clone())
        }));
        let [_, state, _] = values;
        Report {
            tick: at.tick,
            hash: state_hash(&tick.state, &state),
            state: Typed { ty: tick.state.clone(), value: state },
            produces: Typed { ty: Type::shape(fields), value: Value::record(produced) },
            fault: None,
        }
    }

    /// A fault's paths below `base` are given relative to it.
    pub fn into_json(self, base: &Path) -> Json {
        serde_json::to_value(self.printed(base, Map::new())).expect("every key is a string")
    }

    /// The same as a line, with more members at its end. It builds no tree of JSON, which would
    /// take longer than most ticks, and several times the state's memory.
    pub fn to_line(&self, base: &Path, extras: Map<String, Json>) -> String {
        serde_json::to_string(&self.printed(base, extras)).expect("every key is a string") + "\n"
    }

    fn printed(&self, base: &Path, extras: Map<String, Json>) -> Printed<'_> {
        let Report { tick, state, produces, hash, fault } = self;
        let fault = fault.as_ref().map(|fault| fault.to_json(base));
        Printed { tick: *tick, state, produces, hash, fault, extras }
    }
}
