//! Reads and publishes AEMS events. They are addressable (NIP-01): a newer one replaces the old.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use nostr_sdk::{Event, EventBuilder, Filter, Keys, Kind, Tag, Timestamp};
use runs_release::aems::{self, MAX_IDENTIFIER_BYTES};
use runs_release::{Coordinate, printable};

use crate::publish::sign;
use crate::{Commons, Error, RelayOutcome, Result};

pub struct Posted {
    pub address: Coordinate,
    pub outcomes: Vec<RelayOutcome>,
}

impl Commons {
    /// The current event at an address. `noun` says what it is, for the error.
    pub fn current(&mut self, address: &Coordinate, noun: &str) -> Result<Event> {
        self.newest_at(&[address.clone()].into())?.remove(address).ok_or_else(|| {
            let what = format!("the {noun} `{}` cannot be fetched", printable(&address.identifier));
            self.relays.unavailable(&what, "does not have it")
        })
    }

    /// Publishes an event in place of whatever its author has under that kind and identifier.
    pub fn post(
        &mut self,
        keys: &Keys,
        kind: Kind,
        identifier: &str,
        tags: Vec<Tag>,
        content: &serde_json::Value,
    ) -> Result<Posted> {
        if !(1..=MAX_IDENTIFIER_BYTES).contains(&identifier.len()) {
            return Err(Error::Refused("an identifier must have from 1 to 255 bytes".into()));
        }
        let address = Coordinate::new(kind, keys.public_key()).identifier(identifier);
        // Of two in one second, relays keep the one with the lower id, which may be the older.
        let old = self.newest_at(&[address.clone()].into())?.remove(&address);
        let now = old.map_or(Timestamp::now(), |old| Timestamp::now().max(old.created_at + 1));
        let event = EventBuilder::new(kind, content.to_string()).tag(Tag::identifier(identifier));
        let event = sign(event.tags(tags).custom_created_at(now), keys);
        let mut sent_counts = BTreeMap::new();
        self.upload(&[&event], |_| "it".into(), &mut sent_counts);
        Ok(Posted { address, outcomes: self.outcomes("no relay took the event", &sent_counts)? })
    }

    /// The newest event at each address, over all relays: some keep replaced events, and some lack
    /// the replacement.
    pub(crate) fn newest_at(
        &mut self,
        addresses: &BTreeSet<Coordinate>,
    ) -> Result<BTreeMap<Coordinate, Event>> {
        if addresses.is_empty() {
            return Ok(BTreeMap::new());
        }
        let filters = Vec::from_iter(addresses.iter().map(Filter::from));
        let mut events = Vec::from_iter(self.list("Reading", &filters)?.into_values());
        events.sort_by_key(|event| (event.created_at, Reverse(event.id)));
        Ok(events.into_iter().map(|event| (aems::address(&event), event)).collect())
    }
}
