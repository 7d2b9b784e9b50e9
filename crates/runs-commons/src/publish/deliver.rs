//! Getting signed events onto the relays.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use nostr_sdk::{Event, EventId, RelayUrl};
use tracing::info;

use super::Answer;
use crate::relay::SendFailure;
use crate::{Commons, Progress, Result};

/// How many events each relay was sent.
pub(crate) type Tally = BTreeMap<RelayUrl, usize>;

impl Commons {
    /// Sends each working relay those of the events that it lacks. One that does not take them all
    /// has failed from then on, and is among those given back.
    pub(crate) fn deliver(
        &mut self,
        events: &[&Event],
        name_of: impl Fn(EventId) -> String,
        tally: &mut Tally,
    ) -> Vec<(RelayUrl, SendFailure)> {
        let held = self.held(&events.iter().map(|event| event.id).collect());
        let total = held.values().map(|ids| events.len().saturating_sub(ids.len())).sum();
        let (done, tally) = (Cell::new(0), RefCell::new(tally));
        let failures = self.relays.each(async |relay| {
            let url = relay.url.clone();
            let lacking = events.iter().copied().filter(|event| !held[&url].contains(&event.id));
            let on_accepted = || {
                *tally.borrow_mut().entry(url.clone()).or_default() += 1;
                done.update(|done| done + 1);
                (self.observer)(Progress::Step { doing: "Publishing", done: done.get(), total });
            };
            let lacking = Vec::from_iter(lacking);
            info!(events = lacking.len(), "sending");
            let failure = relay.send(&lacking, on_accepted).await.err()?;
            relay.failure = Some(match &failure {
                SendFailure::Refused { event, .. } => failure.describe(&name_of(*event)),
                SendFailure::Broken(what) => what.clone(),
            });
            Some((url, failure))
        });
        (self.observer)(Progress::Idle);
        failures.into_iter().flatten().collect()
    }

    /// Which of these events each working relay has.
    pub(super) fn held(
        &mut self,
        ids: &BTreeSet<EventId>,
    ) -> BTreeMap<RelayUrl, BTreeSet<EventId>> {
        let answers = self.relays.each(async |relay| {
            let mut held = BTreeSet::new();
            relay.get(ids, |event| _ = held.insert(event.id)).await;
            relay.failure.is_none().then(|| (relay.url.clone(), held))
        });
        answers.into_iter().flatten().collect()
    }

    /// What each relay did, unless every one of them failed.
    pub(crate) fn answers(&self, if_none: &str, tally: &Tally) -> Result<Vec<Answer>> {
        if self.relays.working().next().is_none() {
            return Err(self.relays.blame(if_none, ""));
        }
        let answers = self.relays.all.iter().map(|relay| Answer {
            relay: relay.url.clone(),
            sent: tally.get(&relay.url).copied().unwrap_or(0),
            failure: relay.failure.clone(),
        });
        Ok(answers.collect())
    }
}

impl SendFailure {
    pub(crate) fn describe(&self, event: &str) -> String {
        match self {
            SendFailure::Refused { reason, .. } => format!("refused {event}: {reason}"),
            SendFailure::Broken(what) => what.clone(),
        }
    }
}
