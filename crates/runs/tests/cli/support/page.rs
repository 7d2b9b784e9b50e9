//! `runs play`, and the socket through which its page drives it.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value as Json, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use super::scene::texts_of;
use super::{DEADLINE, Project, RunningCommand};

pub(crate) struct Page {
    pub url: String,
    pub process: RunningCommand,
    /// All that the frames so far have told: `status`, `notes`, `scenes`, `view_fault` and `tones`.
    /// Each scene is given the `texts` that it draws.
    pub shown: Json,
    socket: WebSocket<TcpStream>,
}

impl Page {
    /// Starts `runs play` with these arguments.
    pub(crate) fn play(project: &Project, args: &[&str]) -> Page {
        let mut process = project.start(&[&["play", "--no-open"], args].concat());
        Page::open(process.receive_line(), process)
    }

    /// Another page on the same game, in place of this one.
    pub(crate) fn reopen(self) -> Page {
        Page::open(self.url, self.process)
    }

    fn open(url: String, process: RunningCommand) -> Page {
        let mut request = format!("ws{}socket", &url[4..]).into_client_request().unwrap();
        let address = request.uri().authority().unwrap().to_string();
        request.headers_mut().insert("origin", format!("http://{address}").parse().unwrap());
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        stream.set_nodelay(true).unwrap();
        let socket = tungstenite::client(request, stream).unwrap().0;
        let mut page = Page { url, process, shown: json!({ "tones": [] }), socket };
        page.read_frame();
        page
    }

    /// As [`Page::play`], paused at tick 0.
    pub(crate) fn paused(project: &Project, args: &[&str]) -> Page {
        let mut page = Page::play(project, args);
        page.command(json!("pause"));
        page.command(json!("restart"));
        page
    }

    /// Gives a command, and says why if it is refused.
    pub(crate) fn attempt(&mut self, command: Json) -> Option<String> {
        self.send(json!({ "command": command }));
        self.read_frame()
    }

    #[track_caller]
    pub(crate) fn command(&mut self, command: Json) {
        assert_eq!(self.attempt(command), None);
    }

    pub(crate) fn step(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.command(json!("step")));
    }

    /// Asks for frames until one meets the condition.
    #[track_caller]
    pub(crate) fn wait_until(&mut self, condition: impl Fn(&Json) -> bool) {
        super::wait_until("the page shows what it should", || {
            self.read_frame();
            condition(&self.shown)
        });
    }

    /// Does what makes a reload, and waits for its mark.
    #[track_caller]
    pub(crate) fn reload(&mut self, save: impl FnOnce()) {
        let marks = self.shown["notes"]["marks"].clone();
        save();
        self.wait_until(|shown| shown["notes"]["marks"] != marks);
    }

    pub(crate) fn ask(&mut self, request: impl ToString) -> Json {
        self.send(request);
        self.answer()
    }

    /// The plot of a number, once it has every tick from that one to the one that is shown.
    #[track_caller]
    pub(crate) fn plot(&mut self, path: &str, from: u64) -> Json {
        let mut plot = Json::Null;
        super::wait_until("the plot has its past", || {
            plot =
                self.ask(json!({ "inspect": { "open": {}, "plots": [path] } }))["plots"][0].take();
            let points = plot["points"].as_array().unwrap();
            let has = |tick| points.iter().any(|point| point[0] == tick);
            (from..=plot["tick"].as_u64().unwrap()).all(has)
        });
        plot
    }

    /// Sends only the head of a message that is to have this many bytes.
    pub(crate) fn send_header_only(&mut self, length: u64) -> Json {
        let (text, long_and_masked, mask) = (0x81, 0xff, [0; 4]);
        let head = [&[text, long_and_masked][..], &length.to_be_bytes(), &mask].concat();
        self.socket.get_mut().write_all(&head).unwrap();
        self.answer()
    }

    fn answer(&mut self) -> Json {
        self.socket.read().unwrap().to_text().unwrap().parse().unwrap()
    }

    /// A value of the state or of the inputs, as the inspector has it.
    #[track_caller]
    pub(crate) fn value(&mut self, path: &str) -> String {
        let open: Json = path.match_indices(['.', '[']).map(|(end, _)| (&path[..end], 0)).collect();
        let answer = self.ask(json!({ "inspect": { "open": open, "plots": [] } }));
        let mut rows = ["state", "requires"].iter().flat_map(|it| answer[it].as_array().unwrap());
        let row = rows.find(|row| row["path"] == path).expect("there is such a row");
        row["exact"].as_str().unwrap().into()
    }

    fn send(&mut self, request: impl ToString) {
        self.socket.send(Message::text(request.to_string())).unwrap();
    }

    /// Takes in one more frame, and gives any refusal that came before it.
    fn read_frame(&mut self) -> Option<String> {
        self.send(json!("frame"));
        let mut refusal = None;
        let bytes = loop {
            match self.socket.read().unwrap() {
                Message::Binary(bytes) => break bytes,
                other => {
                    let answer: Json = other.to_text().unwrap().parse().unwrap();
                    refusal = Some(answer["refused"].as_str().unwrap().into());
                }
            }
        };
        let length = u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize;
        let (head, mut rest) = bytes[4..].split_at(length);
        let mut frame: Json = serde_json::from_slice(head).unwrap();
        for scene in frame["scenes"].as_array_mut().into_iter().flatten() {
            scene["texts"] = texts_of(scene, &mut rest).into();
        }
        for (key, told_with) in [
            ("status", "status"),
            ("notes", "notes"),
            ("scenes", "scenes"),
            ("view_fault", "scenes"),
        ] {
            if !frame[told_with].is_null() {
                self.shown[key] = frame[key].clone();
            }
        }
        let heard = frame["tones"].as_array().unwrap();
        self.shown["tones"].as_array_mut().unwrap().extend_from_slice(heard);
        refusal
    }
}
