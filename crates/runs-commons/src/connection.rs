//! The NIP-01 client for one relay: pipelined subscriptions, pagination, and sending events with
//! backoff.
//!
//! This uses the SDK's transport but not its pool, which silently drops a forged event or an `OK`
//! with no id, and reports a timeout as an empty answer. Our errors must say what each relay did.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use async_wsocket::futures_util::{SinkExt, StreamExt};
use async_wsocket::{ConnectionMode, Message};
use nostr_sdk::filter::MatchEventOptions;
use nostr_sdk::pool::transport::websocket::{
    DefaultWebsocketTransport, WebSocketSink, WebSocketStream, WebSocketTransport,
};
use nostr_sdk::{Event, EventId, Filter, RelayUrl, Timestamp};
use runs_release::printable;
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tracing::{debug, info};

/// A request for this many is under 16 KiB, which is the least that relays are known to take.
const IDS_PER_REQUEST: usize = 200;
/// Relays commonly allow twenty subscriptions.
const REQUESTS_AT_ONCE: usize = 16;
const EVENTS_AT_ONCE: usize = 16;
const PAGE_SIZE: usize = 500;
/// A listing has no natural end, so it is cut off at any of these.
const MAX_LISTED: usize = 10_000;
const MAX_LISTED_BYTES: usize = 128 << 20;
const MAX_LISTING_TIMEOUTS: u32 = 6;

pub(crate) struct Connection {
    pub url: RelayUrl,
    /// Why it failed. A failed relay gets no more requests.
    pub failure: Option<String>,
    /// How many events it sent that were forged, or not asked for.
    pub invalid_events: usize,
    /// Whether a listing had to be cut off.
    pub is_truncated: bool,
    timeout: Duration,
    socket: Option<(WebSocketSink, WebSocketStream)>,
    /// A request outlives its caller when another relay answers first.
    open: BTreeMap<String, Request>,
    requests_made: u64,
    notice: Option<String>,
}

/// Why a relay did not take some events.
#[derive(Debug)]
pub(crate) enum SendFailure {
    Refused { event: EventId, reason: String },
    Broken(String),
}

struct Request {
    filter: Filter,
    page: Page,
}

type Page = BTreeMap<EventId, Timestamp>;

impl Connection {
    pub(crate) fn new(url: RelayUrl, timeout: Duration) -> Connection {
        Connection {
            url,
            failure: None,
            invalid_events: 0,
            is_truncated: false,
            timeout,
            socket: None,
            open: BTreeMap::new(),
            requests_made: 0,
            notice: None,
        }
    }

    /// Calls `on_event` with each of these events that the relay has.
    pub(crate) async fn get(&mut self, ids: &BTreeSet<EventId>, mut on_event: impl FnMut(Event)) {
        let by_id = |ids: &[EventId]| Filter::new().ids(ids.iter().copied()).limit(ids.len());
        let filters =
            Vec::from_iter(ids.iter().copied()).chunks(IDS_PER_REQUEST).map(by_id).collect();
        // A short page may be the relay's limit, so only an empty one means that it has no more.
        let remaining = |Request { filter, page }: Request| {
            let rest = filter.ids.into_iter().flatten().filter(|id| !page.contains_key(id));
            let rest = Vec::from_iter(rest);
            Vec::from_iter((!page.is_empty() && !rest.is_empty()).then(|| by_id(&rest)))
        };
        let on_event = |event| {
            on_event(event);
            true
        };
        self.failure = self.read(filters, on_event, remaining).await.err();
    }

    /// Every event that matches one of the filters.
    pub(crate) async fn list(&mut self, filters: &[Filter]) -> BTreeMap<EventId, Event> {
        let (mut events, mut bytes, mut is_truncated) = (BTreeMap::new(), 0, false);
        let end = Instant::now() + self.timeout * MAX_LISTING_TIMEOUTS;
        let on_event = |event: Event| {
            bytes += event.content.len()
                + event.tags.iter().flat_map(|tag| tag.as_slice()).map(String::len).sum::<usize>();
            events.insert(event.id, event);
            is_truncated =
                events.len() >= MAX_LISTED || bytes > MAX_LISTED_BYTES || Instant::now() > end;
            !is_truncated
        };
        let mut longest_page = 0;
        let next_pages = |request: Request| {
            longest_page = request.page.len().max(longest_page);
            request.next_pages(longest_page)
        };
        let filters = filters.iter().map(|filter| filter.clone().limit(PAGE_SIZE)).collect();
        self.failure = self.read(filters, on_event, next_pages).await.err();
        self.is_truncated |= is_truncated;
        events
    }

    /// Sends events, and waits until each is accepted.
    pub(crate) async fn send(
        &mut self,
        events: &[&Event],
        mut on_accepted: impl FnMut(),
    ) -> Result<(), SendFailure> {
        let mut queue = VecDeque::from_iter(events.iter().copied());
        let mut waiting = VecDeque::new();
        // The first goes alone, so that a relay that wants none of them has only one to refuse.
        let (mut window, mut pause) = (1, Duration::ZERO);
        let mut deadline = Instant::now() + self.timeout;
        while !(queue.is_empty() && waiting.is_empty()) {
            if waiting.is_empty() {
                sleep(pause).await;
            }
            while waiting.len() < window
                && let Some(event) = queue.pop_front()
            {
                self.send_message(json!(["EVENT", event])).await.map_err(SendFailure::Broken)?;
                waiting.push_back(event);
                deadline = Instant::now() + self.timeout;
            }
            let message = self.receive_message(deadline).await.map_err(SendFailure::Broken)?;
            let [kind, Json::String(id), Json::Bool(is_stored), rest @ ..] = &message[..] else {
                continue;
            };
            // Some relays refuse with an empty id. They answer in order.
            let is_acknowledged =
                |it: &&Event| it.id.to_hex() == *id || id.is_empty() && !is_stored;
            let position = waiting.iter().position(is_acknowledged).filter(|_| kind == "OK");
            let Some(event) = position.and_then(|it| waiting.remove(it)) else { continue };
            let reason = rest.first().and_then(Json::as_str).unwrap_or_default();
            debug!(event = %event.id, is_stored, reason = printable(reason), "acknowledged");
            deadline = Instant::now() + self.timeout;
            if *is_stored || reason.starts_with("duplicate:") {
                window = if pause.is_zero() { EVENTS_AT_ONCE } else { 1 };
                pause /= 2;
                on_accepted();
            } else if reason.starts_with("rate-limited:") && pause < self.timeout {
                let factor = if waiting.is_empty() { 2 } else { 1 };
                pause = (pause * factor).max(Duration::from_millis(100));
                window = 1;
                queue.push_back(event);
            } else {
                // Answers that are still on their way must not be taken for later ones.
                self.socket = None;
                self.open.clear();
                return Err(SendFailure::Refused { event: event.id, reason: printable(reason) });
            }
        }
        Ok(())
    }

    /// Subscribes to each filter, and to those that `next_filters` derives from each result.
    /// `on_event` gets every event that verifies and matches, and returns whether to continue.
    async fn read(
        &mut self,
        mut queue: VecDeque<Filter>,
        mut on_event: impl FnMut(Event) -> bool,
        mut next_filters: impl FnMut(Request) -> Vec<Filter>,
    ) -> Result<(), String> {
        while let Some((name, _)) = self.open.pop_first() {
            self.send_message(json!(["CLOSE", name])).await?;
        }
        let mut window = REQUESTS_AT_ONCE;
        let mut deadline = Instant::now() + self.timeout;
        while !(queue.is_empty() && self.open.is_empty()) {
            while self.open.len() < window
                && let Some(filter) = queue.pop_front()
            {
                self.requests_made += 1;
                let name = format!("runs-{}", self.requests_made);
                debug!(
                    subscription = name,
                    ids = filter.ids.as_ref().map(BTreeSet::len),
                    "requesting"
                );
                self.send_message(json!(["REQ", name, filter])).await?;
                self.open.insert(name, Request { filter, page: Page::new() });
                deadline = Instant::now() + self.timeout;
            }
            let mut message = self.receive_message(deadline).await?;
            let [Json::String(kind), Json::String(name), rest @ ..] = &mut message[..] else {
                continue;
            };
            let Some(request) = self.open.get_mut(name) else { continue };
            match (&**kind, rest) {
                ("EVENT", [event, ..]) => {
                    let Some(event) = request.validate(event.take()) else {
                        debug!(
                            subscription = name,
                            "dropped an event that is forged or unrequested"
                        );
                        self.invalid_events += 1;
                        continue;
                    };
                    if request.page.insert(event.id, event.created_at).is_some() {
                        continue;
                    }
                    if !on_event(event) {
                        return Ok(());
                    }
                }
                ("CLOSED", [Json::String(reason), ..])
                    if !reason.is_empty() && !request.is_complete() =>
                {
                    // It may only limit the number of subscriptions, so retry them one at a time.
                    if window == 1 && self.open.len() == 1 {
                        return Err(format!("refused the request: {}", printable(reason)));
                    }
                    window = 1;
                    queue.extend(self.open.remove(name).map(|request| request.filter));
                }
                ("EOSE" | "CLOSED", _) => {
                    debug!(subscription = name, events = request.page.len(), "end of results");
                    queue.extend(self.open.remove(name).into_iter().flat_map(&mut next_filters));
                    if kind == "EOSE" {
                        self.send_message(json!(["CLOSE", name])).await?;
                    }
                }
                _ => continue,
            }
            deadline = Instant::now() + self.timeout;
        }
        Ok(())
    }

    async fn send_message(&mut self, message: Json) -> Result<(), String> {
        if self.socket.is_none() {
            let (url, mode) = ((&self.url).into(), ConnectionMode::Direct);
            let connecting = DefaultWebsocketTransport.connect(url, &mode, self.timeout * 2);
            let socket =
                timeout(self.timeout, connecting).await.map_err(|_| self.timeout_message())?;
            let unreachable =
                |error| format!("could not be reached: {}", printable(&format!("{error}")));
            self.socket = Some(socket.map_err(unreachable)?);
            info!("connected");
        }
        let (sink, _) = self.socket.as_mut().expect("it has just been connected");
        match timeout(self.timeout, sink.send(Message::Text(message.to_string()))).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(_)) => Err(self.with_notice("closed the connection".into())),
            Err(_) => Err(self.timeout_message()),
        }
    }

    /// The next message, or an empty one if it is not a JSON array.
    async fn receive_message(&mut self, deadline: Instant) -> Result<Vec<Json>, String> {
        // A relay that sends without pause must neither starve the others nor outlast its deadline.
        tokio::task::yield_now().await;
        let (_, stream) = self.socket.as_mut().expect("something was said first");
        let text = match timeout_at(deadline, stream.next()).await {
            Ok(Some(Ok(Message::Close(_)) | Err(_)) | None) => {
                return Err(self.with_notice("closed the connection".into()));
            }
            Ok(Some(Ok(_))) if Instant::now() > deadline + self.timeout => {
                return Err(self.timeout_message());
            }
            Ok(Some(Ok(Message::Text(text)))) => text,
            Ok(Some(Ok(_))) => String::new(),
            Err(_) => return Err(self.timeout_message()),
        };
        let message = match runs_files::json::from_str(&text) {
            Ok(Json::Array(message)) => message,
            // A repeated key: another client might take the message to say something else.
            Err(error) if error.is_data() => {
                return Err(format!("sent a malformed message: {}", printable(&error.to_string())));
            }
            _ => Vec::new(),
        };
        if let [kind, Json::String(notice), ..] = &message[..]
            && kind == "NOTICE"
        {
            debug!(text = printable(notice), "notice");
            self.notice = Some(printable(notice));
        }
        Ok(message)
    }

    fn timeout_message(&self) -> String {
        self.with_notice(format!("did not answer within {} s", self.timeout.as_secs_f64()))
    }

    fn with_notice(&self, what: String) -> String {
        self.notice.iter().fold(what, |what, notice| format!("{what}, after saying: {notice}"))
    }
}

impl Request {
    fn validate(&self, json: Json) -> Option<Event> {
        let event = serde_json::from_value(json).ok()?;
        (self.filter.match_event(&event, MatchEventOptions::new()) && event.verify().is_ok())
            .then_some(event)
    }

    fn is_complete(&self) -> bool {
        self.filter.ids.as_ref().is_some_and(|ids| ids.len() == self.page.len())
    }

    /// Pages go back in time, and overlap by a second, since a page may end in the middle of one.
    fn next_pages(self, longest_page: usize) -> Vec<Filter> {
        let Request { filter, page } = self;
        let Some(&oldest) = page.values().min().filter(|_| filter.since.is_none()) else {
            return Vec::new();
        };
        if filter.until != Some(oldest) {
            return vec![filter.until(oldest)];
        }
        let earlier = (oldest.as_secs() > 0).then(|| filter.clone().until(oldest - 1));
        // A second that fills a page can only be had whole by asking for less at a time.
        let is_full = page.len() == longest_page && longest_page > 1;
        let narrower = if is_full { split(&filter.since(oldest)) } else { Vec::new() };
        earlier.into_iter().chain(narrower).collect()
    }
}

/// A filter for each value of a tag that this one gives several of, or else for each author.
fn split(filter: &Filter) -> Vec<Filter> {
    if let Some((&tag, values)) = filter.generic_tags.iter().find(|(_, values)| values.len() > 1) {
        let only = |value: &String| {
            let mut narrower = filter.clone();
            narrower.generic_tags.insert(tag, [value.clone()].into());
            narrower
        };
        return values.iter().map(only).collect();
    }
    let authors = filter.authors.iter().filter(|authors| authors.len() > 1).flatten();
    authors.map(|&author| Filter { authors: Some([author].into()), ..filter.clone() }).collect()
}
