//! Just enough of an editor to type in one file.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Rig;

pub(super) struct Editor {
    pub(super) server: Child,
    replies: BufReader<ChildStdout>,
    uri: String,
    /// Numbers both versions and requests.
    count: u64,
}

impl Editor {
    pub(super) fn open(rig: &Rig, folder: &Path, file: &str) -> Result<Editor> {
        let mut server =
            rig.runs(folder).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(server.stdout.take().context("no stdout")?);
        let root = format!("file://{}", folder.display());
        let mut editor = Editor { server, replies, uri: format!("{root}/{file}"), count: 0 };
        editor.request("initialize", json!({ "rootUri": root, "capabilities": {} }))?;
        editor.send(json!({ "method": "initialized", "params": {} }))?;
        let text = std::fs::read_to_string(folder.join(file))?;
        let document =
            json!({ "uri": editor.uri, "languageId": "runs", "version": 0, "text": text });
        editor.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        )?;
        Ok(editor)
    }

    /// Replaces a line from a column to its end.
    pub(super) fn type_at(&mut self, line: usize, column: usize, text: &str) -> Result<()> {
        self.count += 1;
        let range = json!({ "start": { "line": line, "character": column }, "end": { "line": line, "character": 9999 } });
        let document = json!({ "uri": self.uri, "version": self.count });
        let params = json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": text }] });
        self.send(json!({ "method": "textDocument/didChange", "params": params }))
    }

    /// Waits for the diagnostics of what was last typed, and says how many there are.
    pub(super) fn diagnostics(&mut self) -> Result<usize> {
        let version = self.count;
        let found = self.wait_for(|message| message["params"]["version"] == version)?;
        Ok(found["params"]["diagnostics"].as_array().context("no diagnostics")?.len())
    }

    /// Says how many completions there are.
    pub(super) fn complete(&mut self, line: usize, column: usize) -> Result<usize> {
        let params = json!({ "textDocument": { "uri": self.uri }, "position": { "line": line, "character": column } });
        let reply = self.request("textDocument/completion", params)?;
        Ok(reply["result"]["items"]
            .as_array()
            .with_context(|| format!("no completions: {reply}"))?
            .len())
    }

    pub(super) fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let message = read_message(&mut self.replies)?;
            if is_wanted(&message) {
                return Ok(message);
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.count += 1;
        let id = self.count;
        self.send(json!({ "id": id, "method": method, "params": params }))?;
        self.wait_for(|message| message["id"] == id)
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        write_message(&mut self.server, &message)
    }
}

/// The debug adapter frames its messages in the same way.
pub(super) fn read_message(output: &mut impl BufRead) -> Result<Value> {
    let header = output.lines().take(2).collect::<Result<String, _>>()?;
    let mut body = vec![0; header.rsplit(' ').next().context("no header")?.parse()?];
    output.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}

pub(super) fn write_message(server: &mut Child, message: &Value) -> Result<()> {
    let body = message.to_string();
    let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
    Ok(server.stdin.as_mut().context("no stdin")?.write_all(framed.as_bytes())?)
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
