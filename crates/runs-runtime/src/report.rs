//! What a host is told after a tick.

use std::path::Path;

use runs_ir::{Region, json, state_hash};
use serde_json::Value as Json;

use crate::FaultReport;
use crate::moment::Moment;

#[derive(Debug, Clone)]
pub struct Report {
    /// Completed ticks.
    pub tick: u64,
    pub state: Json,
    pub produces: Json,
    pub hash: String,
    /// What stopped the next tick.
    pub fault: Option<FaultReport>,
}

impl Report {
    pub(crate) fn of(moment: &Moment) -> Report {
        let game = &moment.code.game;
        let value = moment.memory.get(Region::State);
        let state = json::write(&game.tick.state, &value);
        let others = json::write(&game.tick.produces, &moment.memory.get(Region::Produces));
        let names = game.produced.iter().map(|name| name.as_str());
        let produces = names.map(|name| (name, state.get(name).unwrap_or(&others[name]).clone()));
        Report {
            tick: moment.at.tick,
            produces: produces.collect(),
            hash: state_hash(&game.tick.state, &value),
            state,
            fault: None,
        }
    }

    /// A fault's paths below `base` are given relative to it.
    pub fn into_json(self, base: &Path) -> Json {
        let Report { tick, state, produces, hash, fault } = self;
        let always = [
            ("tick", tick.into()),
            ("state", state),
            ("produces", produces),
            ("hash", hash.into()),
        ];
        always.into_iter().chain(fault.map(|fault| ("fault", fault.to_json(base)))).collect()
    }
}
