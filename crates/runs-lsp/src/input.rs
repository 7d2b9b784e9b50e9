//! Reads standard input with a limit on the size of a message. The protocol library has none, and
//! would buffer a message of any length.

use std::io::{self, ErrorKind};

use runs_framing::{FramingError, Reader, write_message};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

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
            Ok(body) => body,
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
