//! Reads standard input, with two checks that the protocol library lacks: it would buffer a message
//! of any length, and keep the last value of a repeated key.

use std::io::{self, ErrorKind};

use runs_framing::{FramingError, Reader, write_message};
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tower_lsp_server::jsonrpc::Error;

/// The method of a request that stands in for a refused message. Only the library can write to the
/// client, so `normalize` answers it with the error in its parameters.
pub(crate) const REFUSED_METHOD: &str = "$/runs/refused";

/// Enough for the largest source file, with its escapes.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const MAX_HEADER_BYTES: u64 = 4 << 10;

/// Forwards messages until the input ends, or one is over a limit. That is fatal: skipping an edit
/// would leave the server with another text than the editor's.
pub(crate) async fn forward_stdin(mut output: impl AsyncWrite + Unpin) -> io::Result<()> {
    let (sender, mut messages) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut reader =
            Reader::new(io::stdin().lock(), MAX_MESSAGE_BYTES).with_header_limit(MAX_HEADER_BYTES);
        while let Some(message) = reader.next_message().transpose()
            && sender.blocking_send(message).is_ok()
        {}
    });
    while let Some(message) = messages.recv().await {
        let body = match message? {
            Ok(body) => match runs_files::json::find_repeated_key(&body) {
                Some(error) => refusal(&body, &error).to_string().into_bytes(),
                None => body,
            },
            // This is not JSON, so the library answers with the protocol's parse error.
            Err(error @ (FramingError::NoLength | FramingError::BadLength)) => {
                error.to_string().into_bytes()
            }
            Err(error) => return Err(io::Error::new(ErrorKind::InvalidData, error)),
        };
        let mut framed = Vec::new();
        write_message(&mut framed, body)?;
        output.write_all(&framed).await?;
    }
    Ok(())
}

/// What the library gets in place of a message. A notification's error has a null `id`, as a parse
/// error does, and a response fails the request that the server is waiting on.
fn refusal(body: &[u8], why: &serde_json::Error) -> Value {
    let message: Value = serde_json::from_slice(body).unwrap_or_default();
    let error = Error { message: why.to_string().into(), ..Error::invalid_request() };
    match message.get("result").or(message.get("error")) {
        Some(_) => json!({ "jsonrpc": "2.0", "id": message["id"], "error": error }),
        None => {
            json!({ "jsonrpc": "2.0", "id": message["id"], "method": REFUSED_METHOD, "params": error })
        }
    }
}
