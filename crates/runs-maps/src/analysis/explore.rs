//! Explicit-state exploration: a breadth-first search of the reachable configurations.

use std::collections::BTreeSet;

use super::bounds::Bounds;
use super::store::{ConfigurationStore, pack};
use crate::guard::Interval;
use crate::limits;
use crate::net::{GuardFault, Net};

const PROGRESS_EVERY: u32 = 250_000;
/// How many sets of States the deadlocks, or the choices, are sorted into.
const MAX_GROUPS: usize = 10;

pub(super) struct Exploration {
    pub store: ConfigurationStore,
    pub is_complete: bool,
    /// What was seen. Only a complete search makes these true of all configurations.
    pub bounds: Bounds,
    /// For each State, the fewest Verbs that put a token on it.
    pub shortest: Vec<Option<u32>>,
    pub deadlocks: ConfigurationCounts,
    /// Where two enabled Verbs lead to different configurations.
    pub choices: ConfigurationCounts,
}

/// A count of configurations, and the nearest of them by which States hold tokens.
#[derive(Default)]
pub(super) struct ConfigurationCounts {
    pub count: u32,
    pub groups: Vec<Group>,
}

pub(super) struct Group {
    pub states: Vec<usize>,
    pub count: u32,
    pub nearest: u32,
    /// Those that are enabled in any of them.
    pub verbs: BTreeSet<usize>,
}

pub(super) fn run(
    net: &Net,
    limit: u32,
    progress: &mut dyn FnMut(u32),
) -> Result<Exploration, GuardFault> {
    let mut explored = Exploration::of_start(net);
    let mut amounts = vec![0; net.places.len()];
    let (mut sparse, mut enabled, mut packed) = (Vec::new(), Vec::new(), Vec::new());
    let (mut id, mut depth, mut next_depth_at) = (0, 0, 1);
    while id < explored.store.len() {
        if id == next_depth_at {
            (depth, next_depth_at) = (depth + 1, explored.store.len());
        }
        explored.store.load(id, &mut sparse, &mut amounts);
        net.find_enabled(&amounts, &mut enabled).map_err(|(verb, fault)| GuardFault {
            verb: net.verbs[verb].id.clone(),
            fault,
            when: super::report::after(net, &explored.store.path_to(id)),
        })?;
        let occupied = &sparse[..sparse.partition_point(|(place, _)| net.states().contains(place))];
        explored.record_enabled(net, id, occupied, &enabled);
        for &verb in &enabled {
            let changes = &net.verbs[verb].changes;
            pack(&sparse, changes, &mut packed);
            if explored.store.contains(&packed) {
                continue;
            }
            if explored.store.len() >= limit.min(limits::CONFIGURATIONS)
                || explored.store.size() > limits::STORED_BYTES
            {
                return Ok(explored);
            }
            explored.store.add(&packed, id, verb);
            for &(place, change) in changes {
                explored.record_amount(place, amounts[place] + change, depth + 1);
            }
            if explored.store.len().is_multiple_of(PROGRESS_EVERY) {
                progress(explored.store.len());
            }
        }
        id += 1;
    }
    explored.is_complete = true;
    Ok(explored)
}

impl Exploration {
    fn of_start(net: &Net) -> Exploration {
        let (mut store, mut packed) = (ConfigurationStore::default(), Vec::new());
        pack(&Vec::from_iter(net.start.iter().copied().enumerate()), &[], &mut packed);
        store.add(&packed, 0, 0);
        Exploration {
            store,
            is_complete: false,
            bounds: Bounds::of_start(net),
            shortest: net.states().map(|state| (net.start[state] > 0).then_some(0)).collect(),
            deadlocks: ConfigurationCounts::default(),
            choices: ConfigurationCounts::default(),
        }
    }

    fn record_enabled(&mut self, net: &Net, id: u32, occupied: &[(usize, i64)], enabled: &[usize]) {
        enabled.iter().for_each(|&verb| self.bounds.may_fire[verb] = true);
        let changes = |verb: &usize| &net.verbs[*verb].changes;
        match enabled {
            [] => self.deadlocks.add(id, occupied, enabled),
            [first, others @ ..] if others.iter().any(|other| changes(other) != changes(first)) => {
                self.choices.add(id, occupied, enabled);
            }
            _ => {}
        }
    }

    fn record_amount(&mut self, place: usize, amount: i64, depth: u32) {
        Interval::include(&mut self.bounds.intervals[place], amount);
        if let Some(shortest) = self.shortest.get_mut(place).filter(|_| amount > 0) {
            shortest.get_or_insert(depth);
        }
    }
}

impl ConfigurationCounts {
    fn add(&mut self, id: u32, occupied: &[(usize, i64)], enabled: &[usize]) {
        self.count += 1;
        let states = || occupied.iter().map(|&(state, _)| state);
        let has_room = self.groups.len() < MAX_GROUPS;
        let group =
            match self.groups.iter().position(|group| group.states.iter().copied().eq(states())) {
                Some(position) => &mut self.groups[position],
                None if has_room => self.groups.push_mut(Group {
                    states: states().collect(),
                    count: 0,
                    nearest: id,
                    verbs: BTreeSet::new(),
                }),
                None => return,
            };
        group.count += 1;
        group.verbs.extend(enabled);
    }
}
