//! Sends each request to all relays concurrently and merges the results, so that no single relay
//! can decide or delay the answer.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::Duration;

use async_wsocket::futures_util::future::join_all;
use nostr_sdk::{Event, EventId, Filter, RelayUrl};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Notify;
use tracing::{Instrument, info, info_span};

use crate::connection::Connection;
use crate::{Commons, Error, Progress, Result};

/// The most content that one request may download.
const MAX_DOWNLOAD_BYTES: usize = 512 << 20;

pub(crate) type Events = BTreeMap<EventId, Event>;

pub(crate) struct RelayPool {
    pub all: Vec<Connection>,
    pub timeout: Duration,
    runtime: Option<Runtime>,
}

impl RelayPool {
    pub(crate) fn new(mut urls: Vec<RelayUrl>, timeout: Duration) -> io::Result<RelayPool> {
        #[expect(deprecated, reason = "the SDK's transport is built on ring, and one is enough")]
        let provider = rustls::crypto::ring::default_provider();
        // It fails only if this was done before.
        _ = provider.install_default();
        let mut seen = BTreeSet::new();
        urls.retain(|url| seen.insert(url.clone()));
        let all = urls.into_iter().map(|url| Connection::new(url, timeout)).collect();
        Ok(RelayPool {
            all,
            timeout,
            runtime: Some(Builder::new_current_thread().enable_all().build()?),
        })
    }

    pub(crate) fn working(&self) -> impl Iterator<Item = &Connection> {
        self.all.iter().filter(|relay| relay.failure.is_none())
    }

    /// Runs `work` on every working relay concurrently, and waits for all of them.
    pub(crate) fn each<T>(&mut self, work: impl AsyncFn(&mut Connection) -> T) -> Vec<T> {
        let working = self.all.iter_mut().filter(|relay| relay.failure.is_none());
        let runtime = self.runtime.as_ref().expect("only dropping takes it");
        let work = &work;
        runtime.block_on(join_all(working.map(|relay| {
            let span = info_span!("relay", url = %relay.url);
            let task = async move {
                let result = work(&mut *relay).await;
                if let Some(failure) = &relay.failure {
                    info!(failure, "giving up on the relay");
                }
                result
            };
            task.instrument(span)
        })))
    }

    /// An error with a line for each relay: its failure, or `otherwise` if it answered.
    pub(crate) fn unavailable(&self, what: &str, otherwise: &str) -> Error {
        if self.all.is_empty() {
            return Error::Unavailable(format!(
                "{what}, since no relay is named\n  \
                 pass `--relay URL`, or list `relays` under `[commons]` in the manifest; \
                 `runs relay` serves one on this machine"
            ));
        }
        let line = |relay: &Connection| {
            let invalid_events = match relay.invalid_events {
                0 => String::new(),
                1 => "sent an event that was forged or not asked for, and ".into(),
                invalid_events => {
                    format!("sent {invalid_events} events that were forged or not asked for, and ")
                }
            };
            format!(
                "\n  {} {invalid_events}{}",
                relay.url,
                relay.failure.as_deref().unwrap_or(otherwise)
            )
        };
        Error::Unavailable(format!("{what}{}", self.all.iter().map(line).collect::<String>()))
    }
}

impl Drop for RelayPool {
    /// Dropping a runtime would wait for a dead relay's name to be looked up.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Commons {
    /// Those of these events that any relay has. An id is a hash, so the first answer is final, and
    /// slower relays are waited for only while something is missing.
    pub(crate) fn get(&mut self, doing: &'static str, ids: &BTreeSet<EventId>) -> Result<Events> {
        self.get_in_batches(doing, std::slice::from_ref(ids))
    }

    /// The same, asking a relay for each batch only once it has sent the one before. No id may be in
    /// two of them.
    pub(crate) fn get_in_batches(
        &mut self,
        doing: &'static str,
        batches: &[BTreeSet<EventId>],
    ) -> Result<Events> {
        let total = batches.iter().map(BTreeSet::len).sum();
        if total == 0 {
            return Ok(Events::new());
        }
        let (found, is_finished) = (RefCell::new((Events::new(), 0)), Notify::new());
        let step = |done| (self.observer)(Progress::Step { doing, done, total });
        let on_event = |event: Event| {
            let (events, bytes) = &mut *found.borrow_mut();
            let size = event.content.len();
            if events.insert(event.id, event).is_none() {
                *bytes += size;
                step(events.len());
            }
            if events.len() == total || *bytes > MAX_DOWNLOAD_BYTES {
                is_finished.notify_waiters();
            }
        };
        step(0);
        self.relays.each(async |relay| {
            let get_all = async {
                for ids in batches {
                    if relay.failure.is_none() {
                        relay.get(ids, &on_event).await;
                    }
                }
            };
            tokio::select! {
                () = is_finished.notified() => {}
                () = get_all => {}
            }
        });
        (self.observer)(Progress::Idle);
        match found.into_inner() {
            (events, bytes @ ..=MAX_DOWNLOAD_BYTES) => {
                info!(step = doing, requested = total, found = events.len(), bytes, "fetched");
                Ok(events)
            }
            _ => Err(Error::Refused("the download is larger than the limit of 512 MiB".into())),
        }
    }

    /// What all the relays together have that matches. Any of them may have the newest, so each is
    /// waited for. It fails only if none answers.
    pub(crate) fn list(&mut self, doing: &'static str, filters: &[Filter]) -> Result<Events> {
        (self.observer)(Progress::Step { doing, done: 0, total: 0 });
        let outcomes = self.relays.each(async |relay| {
            let events = relay.list(filters).await;
            let cut_off = relay.is_truncated.then(|| "has more than can be listed".to_owned());
            (relay.url.clone(), events, relay.failure.clone().or(cut_off))
        });
        (self.observer)(Progress::Idle);
        if self.relays.working().next().is_none() {
            return Err(self.relays.unavailable("nothing can be looked up", ""));
        }
        let mut all = Events::new();
        for (url, events, warning) in outcomes {
            warning.into_iter().for_each(|warning| self.warn(format!("{url} {warning}")));
            events
                .keys()
                .for_each(|&id| _ = self.seen_on.entry(id).or_default().insert(url.clone()));
            all.extend(events);
        }
        info!(step = doing, events = all.len(), "listed");
        Ok(all)
    }
}
