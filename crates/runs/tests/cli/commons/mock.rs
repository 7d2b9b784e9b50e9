//! A mock relay on loopback, with configurable faults, which records the requests that it gets.

use std::cmp::Reverse;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use runs_commons::nostr::filter::MatchEventOptions;
use runs_commons::nostr::{Event, Filter};
use serde_json::{Value as Json, json};
use tungstenite::Message;

use super::TestRelease;

#[derive(Clone)]
pub(super) struct MockRelay {
    pub url: String,
    shared: Arc<(Mutex<State>, Condvar)>,
}

#[derive(Default)]
pub(super) struct State {
    pub behavior: Behavior,
    pub events: Vec<Event>,
    pub connections: usize,
    pub requests: Vec<Filter>,
    /// How many requests the client has closed.
    pub closed: usize,
    /// Every event that was sent to it, whether or not it took it.
    pub received: Vec<Event>,
}

#[derive(Default, Clone)]
pub(super) struct Behavior {
    /// The most events that it gives for one request.
    pub page: Option<usize>,
    /// Changes each event on its way out.
    pub tamper: Option<fn(&mut Json)>,
    /// Changes the text of each message, and of its NIP-11 document, on its way out.
    pub rewrite: Option<fn(String) -> String>,
    pub ignores_filters: bool,
    pub ending: Ending,
    /// It answers no request while this is true.
    pub stalls: Option<Condition>,
    /// It keeps its answers back while this is true, but goes on reading.
    pub buffers: Option<fn(&State) -> bool>,
    /// For its NIP-11 document.
    pub limitation: Json,
    /// Says what to do about an event, in place of taking it.
    pub rejection: Option<fn(&State, &Event) -> Option<Rejection>>,
}

pub(super) type Condition = Arc<dyn Fn() -> bool + Send + Sync>;

/// What comes after the events of a request.
#[derive(Default, Clone, Copy)]
pub(super) enum Ending {
    #[default]
    Eose,
    EoseWithMore,
    Closed(&'static str),
    Silence,
    /// Notices and nonsense, for ever.
    Noise,
    HangUp,
}

pub(super) enum Rejection {
    Refuse(&'static str),
    RefuseWithoutId(&'static str),
    HangUp,
}

impl MockRelay {
    pub(super) fn start(behavior: Behavior) -> MockRelay {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let mock = MockRelay {
            url,
            shared: Arc::new((Mutex::new(State { behavior, ..State::default() }), Condvar::new())),
        };
        let server = mock.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = server.clone();
                thread::spawn(move || server.serve(stream));
            }
        });
        mock
    }

    /// A port that is ours, where each connection is dropped at once.
    pub(super) fn dead_url() -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        thread::spawn(move || listener.incoming().for_each(drop));
        url
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.shared.0.lock().unwrap()
    }

    pub(super) fn add_release(&self, release: &TestRelease) {
        self.state().events.extend(release.parts.iter().chain([&release.release]).cloned());
    }

    /// The kinds of the events that were sent to it since this was last asked.
    pub(super) fn take_kinds(&self) -> Vec<u16> {
        self.state().received.drain(..).map(|event| event.kind.as_u16()).collect()
    }

    pub(super) fn wait_until(&self, condition: impl Fn(&State) -> bool) {
        let waited =
            self.shared
                .1
                .wait_timeout_while(self.state(), Duration::from_secs(120), |it| !condition(it));
        assert!(!waited.unwrap().1.timed_out());
    }

    fn serve(&self, mut stream: TcpStream) -> Option<()> {
        self.state().connections += 1;
        stream.set_nodelay(true).ok()?;
        let mut head = [0; 2048];
        let length = loop {
            let length = stream.peek(&mut head).ok().filter(|&length| length > 0)?;
            if head[..length].ends_with(b"\r\n\r\n") || head[0] != b'G' {
                break length;
            }
        };
        if String::from_utf8_lossy(&head[..length]).contains("application/nostr+json") {
            stream.read_exact(&mut head[..length]).ok()?;
            let Behavior { limitation, rewrite, .. } = self.state().behavior.clone();
            let body =
                rewrite.unwrap_or(|text| text)(json!({ "limitation": limitation }).to_string());
            return write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .ok();
        }
        let mut socket = tungstenite::accept(stream).ok()?;
        let mut replies = Vec::new();
        loop {
            let message: Json = socket.read().ok()?.to_text().ok()?.parse().ok()?;
            let behavior = self.state().behavior.clone();
            match message[0].as_str()? {
                "EVENT" => {
                    replies.push(self.store(serde_json::from_value(message[1].clone()).unwrap())?)
                }
                "REQ" => replies.extend(
                    self.answer(&message[1], serde_json::from_value(message[2].clone()).unwrap()),
                ),
                _ => self.state().closed += 1,
            }
            self.shared.1.notify_all();
            while behavior.stalls.as_ref().is_some_and(|stalls| stalls()) {
                thread::sleep(Duration::from_millis(5));
            }
            if behavior.buffers.is_some_and(|buffers| buffers(&self.state())) {
                continue;
            }
            let rewrite = behavior.rewrite.unwrap_or(std::convert::identity);
            for reply in replies.drain(..) {
                socket.send(Message::text(rewrite(reply.to_string()))).ok()?;
            }
            match behavior.ending {
                Ending::HangUp => return None,
                Ending::Noise => loop {
                    for noise in [r#"["NOTICE","\u001b[2Jplease hold"]"#, "{]", r#"["EOSE"]"#] {
                        socket.send(Message::text(noise)).ok()?;
                    }
                    thread::sleep(Duration::from_millis(2));
                },
                _ => {}
            }
        }
    }

    fn store(&self, event: Event) -> Option<Json> {
        let mut state = self.state();
        state.received.push(event.clone());
        match state.behavior.rejection.and_then(|rejection| rejection(&state, &event)) {
            Some(Rejection::HangUp) => None,
            Some(Rejection::Refuse(reason)) => Some(json!(["OK", event.id, false, reason])),
            Some(Rejection::RefuseWithoutId(reason)) => Some(json!(["OK", "", false, reason])),
            None => Some(json!(["OK", state.events.push_mut(event).id, true, ""])),
        }
    }

    fn answer(&self, name: &Json, filter: Filter) -> Vec<Json> {
        let state = &mut *self.state();
        let behavior = &state.behavior;
        let matches = |event: &&Event| {
            behavior.ignores_filters || filter.match_event(event, MatchEventOptions::new())
        };
        let mut events = Vec::from_iter(state.events.iter().filter(matches));
        events.sort_by_key(|event| (Reverse(event.created_at), event.id));
        let reply = |event: &Event| {
            let mut event = json!(event);
            behavior.tamper.inspect(|tamper| tamper(&mut event));
            json!(["EVENT", name, event])
        };
        let end = match behavior.ending {
            Ending::Eose => Some(json!(["EOSE", name])),
            Ending::EoseWithMore => Some(json!(["EOSE", name, ["more"]])),
            Ending::Closed(reason) => Some(json!(["CLOSED", name, reason])),
            Ending::Silence | Ending::Noise | Ending::HangUp => None,
        };
        let replies =
            events.into_iter().take(behavior.page.unwrap_or(500)).map(reply).chain(end).collect();
        state.requests.push(filter);
        replies
    }
}
