//! A client for `runs lsp`.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use serde_json::{Value, json};

use super::dap::{framed, read_message};
use super::{DEADLINE, Project};

pub(crate) struct Lsp {
    child: Child,
    messages: Receiver<Value>,
    sent: i64,
    /// The last diagnostics of each URI.
    published: HashMap<String, Vec<Value>>,
    pub capabilities: Value,
}

impl Lsp {
    /// Starts the server with the project's folder for a root.
    pub(crate) fn start(project: &Project) -> Lsp {
        Lsp::start_with(project, json!({}))
    }

    /// The same, with some groups of capabilities beside the usual ones.
    pub(crate) fn start_with(project: &Project, mut capabilities: Value) -> Lsp {
        let markdown = json!(["markdown"]);
        capabilities["textDocument"] = json!({
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } },
            "completion": {
                "completionItem": { "documentationFormat": markdown },
                "completionItemKind": { "valueSet": Vec::from_iter(1..=25) },
            },
            "documentSymbol": {
                "hierarchicalDocumentSymbolSupport": true,
                "symbolKind": { "valueSet": Vec::from_iter(1..=26) },
            },
            "hover": { "contentFormat": markdown },
            "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1] } },
            "rename": { "prepareSupport": true },
            "signatureHelp": {
                "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } },
            },
        });
        Lsp::start_as(
            project,
            json!({ "rootUri": uri(&project.root), "capabilities": capabilities }),
        )
    }

    pub(crate) fn start_as(project: &Project, initialize: Value) -> Lsp {
        let mut command = project.command(&["lsp", "--stdio"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
        });
        let mut lsp =
            Lsp { child, messages, sent: 0, published: HashMap::new(), capabilities: Value::Null };
        lsp.capabilities = lsp.request("initialize", initialize)["capabilities"].take();
        lsp.notify("initialized", json!({}));
        lsp
    }

    pub(crate) fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "runs", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(crate) fn change(&mut self, uri: &str, change: Value) {
        self.sent += 1;
        let document = json!({ "uri": uri, "version": self.sent });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    /// Waits until a document's diagnostics have these codes, and gives them.
    #[track_caller]
    pub(crate) fn diagnostics(&mut self, uri: &str, codes: &[&str]) -> Vec<Value> {
        loop {
            let has_codes = |found: &&Vec<Value>| {
                found.iter().map(|it| it["code"].as_str().unwrap()).eq(codes.iter().copied())
            };
            if let Some(found) = self.published.get(uri).filter(has_codes) {
                return found.clone();
            }
            assert!(
                self.receive().is_some(),
                "wanted {codes:?} for {uri}, but have {:#?}",
                self.published
            );
        }
    }

    /// Sends a request about a document, with more parameters.
    #[track_caller]
    pub(crate) fn about(&mut self, method: &str, uri: &str, mut more: Value) -> Value {
        more["textDocument"] = json!({ "uri": uri });
        self.request(&format!("textDocument/{method}"), more)
    }

    #[track_caller]
    pub(crate) fn at(&mut self, method: &str, uri: &str, line: usize, character: usize) -> Value {
        let position = json!({ "line": line, "character": character });
        self.about(method, uri, json!({ "position": position }))
    }

    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.attempt(method, params).unwrap_or_else(|error| panic!("`{method}` failed: {error}"))
    }

    /// As editors do, it asks again if a change on disk overtook the request.
    pub(crate) fn attempt(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        loop {
            let id = self.send_request(method, params.clone());
            match self.reply(id) {
                Err(error) if error["code"] == -32801 => {}
                reply => return reply,
            }
        }
    }

    pub(crate) fn send_request(&mut self, method: &str, params: Value) -> i64 {
        self.sent += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params }));
        self.sent
    }

    pub(crate) fn reply(&mut self, id: impl Into<Value>) -> Result<Value, Value> {
        let id = id.into();
        loop {
            let mut message = self.receive().expect("the server replies");
            if message["id"] == id && message["method"].is_null() {
                return message
                    .get_mut("error")
                    .map(Value::take)
                    .map_or_else(|| Ok(message["result"].take()), Err);
            }
        }
    }

    /// Waits for a message from the server. If it is a request, it is granted.
    #[track_caller]
    pub(crate) fn expect(&mut self, method: &str) -> Value {
        loop {
            let mut message = self.receive_any().expect("a message comes");
            if message["method"] == method {
                if let Some(id) = message.get("id") {
                    let result =
                        (method == "workspace/applyEdit").then(|| json!({ "applied": true }));
                    self.send(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
                }
                return message["params"].take();
            }
        }
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub(crate) fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Waits for the server to end by itself.
    pub(crate) fn exit_status(mut self) -> i32 {
        let last =
            std::iter::repeat_with(|| self.messages.recv_timeout(DEADLINE)).find_map(Result::err);
        assert_eq!(last, Some(RecvTimeoutError::Disconnected));
        self.child.wait().unwrap().code().unwrap()
    }

    pub(crate) fn send_text(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(&framed(text.as_bytes())).unwrap();
    }

    fn send(&mut self, message: Value) {
        self.send_text(&message.to_string());
    }

    fn receive(&mut self) -> Option<Value> {
        let is_trouble =
            |it: &Value| it["method"] == "window/showMessage" && it["params"]["type"] != 3;
        self.receive_any().inspect(|it| assert!(!is_trouble(it), "{it}"))
    }

    fn receive_any(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(DEADLINE).ok()?;
        if let (Some(uri), Some(found)) =
            (message["params"]["uri"].as_str(), message["params"]["diagnostics"].as_array())
        {
            self.published.insert(uri.to_owned(), found.clone());
        }
        Some(message)
    }
}

impl Drop for Lsp {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(crate) fn uri(path: &Path) -> String {
    tower_lsp_server::ls_types::Uri::from_file_path(path).unwrap().as_str().to_owned()
}

pub(crate) fn path(uri: &Value) -> PathBuf {
    let uri: tower_lsp_server::ls_types::Uri = uri.as_str().unwrap().parse().unwrap();
    uri.to_file_path().unwrap().into()
}

/// A text with some edits made, where each character is one column.
pub(crate) fn edited(text: &str, edits: &Value) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let offset = |position: &Value| {
        let [line, column] =
            ["line", "character"].map(|it| position[it].as_u64().unwrap() as usize);
        let before = lines.iter().take(line).map(|it| it.len()).sum::<usize>();
        let rest = lines.get(line).map_or("", |it| it.trim_end_matches(['\r', '\n']));
        before + rest.char_indices().nth(column).map_or(rest.len(), |(at, _)| at)
    };
    let mut text = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        text.replace_range(range, edit["newText"].as_str().unwrap());
    }
    text
}

/// A range within one line.
pub(crate) fn span(line: usize, start: usize, end: usize) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}
