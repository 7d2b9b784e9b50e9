//! Uploads signed events to the relays, skipping those that a relay has already.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use nostr_sdk::{Event, EventId, RelayUrl};
use tracing::info;

use super::RelayOutcome;
use crate::connection::SendFailure;
use crate::{Commons, Progress, Result};

/// How many events each relay was sent.
pub(crate) type SentCounts = BTreeMap<RelayUrl, usize>;

impl Commons {
    /// Sends each working relay the events that it lacks. A relay that does not accept them all is
    /// marked as failed, and is returned with its failure.
    pub(crate) fn upload(
        &mut self,
        events: &[&Event],
        name_of: impl Fn(EventId) -> String,
        sent_counts: &mut SentCounts,
    ) -> Vec<(RelayUrl, SendFailure)> {
        let present = self.events_on_relays(&events.iter().map(|event| event.id).collect());
        let total = present.values().map(|ids| events.len().saturating_sub(ids.len())).sum();
        let (done, sent_counts) = (Cell::new(0), RefCell::new(sent_counts));
        let failures = self.relays.each(async |relay| {
            let url = relay.url.clone();
            let lacking = events.iter().copied().filter(|event| !present[&url].contains(&event.id));
            let on_accepted = || {
                *sent_counts.borrow_mut().entry(url.clone()).or_default() += 1;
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
    pub(super) fn events_on_relays(
        &mut self,
        ids: &BTreeSet<EventId>,
    ) -> BTreeMap<RelayUrl, BTreeSet<EventId>> {
        let outcomes = self.relays.each(async |relay| {
            let mut present = BTreeSet::new();
            relay.get(ids, |event| _ = present.insert(event.id)).await;
            relay.failure.is_none().then(|| (relay.url.clone(), present))
        });
        outcomes.into_iter().flatten().collect()
    }

    /// What each relay did, unless every one of them failed.
    pub(crate) fn outcomes(
        &self,
        if_none: &str,
        sent_counts: &SentCounts,
    ) -> Result<Vec<RelayOutcome>> {
        if self.relays.working().next().is_none() {
            return Err(self.relays.unavailable(if_none, ""));
        }
        let outcomes = self.relays.all.iter().map(|relay| RelayOutcome {
            relay: relay.url.clone(),
            sent: sent_counts.get(&relay.url).copied().unwrap_or(0),
            failure: relay.failure.clone(),
        });
        Ok(outcomes.collect())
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
