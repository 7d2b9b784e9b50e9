//! Refusing a giant message by its header. The protocol's library would hold all of it in memory.

use std::io::{self, ErrorKind};

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Room for the largest source file, with its escapes.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const MAX_HEADER_BYTES: u64 = 4 << 10;

/// Copies messages until the input ends, or one is too large. A lost edit would leave the server
/// with another text than the editor's, so none is skipped.
pub(crate) async fn pass_on(
    mut input: impl AsyncBufRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let refusal = |reason: String| Err(io::Error::new(ErrorKind::InvalidData, reason));
    loop {
        let mut header = Vec::new();
        let mut lines = (&mut input).take(MAX_HEADER_BYTES);
        while !header.ends_with(b"\n\r\n") && !header.ends_with(b"\n\n") {
            match lines.read_until(b'\n', &mut header).await? {
                0 if lines.limit() == 0 => return refusal("a message's header has no end".into()),
                0 => return Ok(()),
                _ => {}
            }
        }
        let length = length_in(&String::from_utf8_lossy(&header));
        if length > MAX_MESSAGE_BYTES {
            let limit = MAX_MESSAGE_BYTES >> 20;
            return refusal(format!(
                "a message of {length} bytes is over the limit of {limit} MiB"
            ));
        }
        output.write_all(&header).await?;
        tokio::io::copy_buf(&mut (&mut input).take(length), &mut output).await?;
    }
}

/// A header with no length is for the library to answer.
fn length_in(header: &str) -> u64 {
    let length = |line: &str| line.strip_prefix("Content-Length:")?.trim().parse().ok();
    header.lines().filter_map(length).next_back().unwrap_or(0)
}
