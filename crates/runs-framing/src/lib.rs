//! Message framing for the base protocol of LSP and DAP: header lines, an empty line, and then as
//! many bytes as the `Content-Length` header says.
//!
//! Memory use is bounded whatever the input. After a malformed header the reader resynchronizes at
//! the next `Content-Length`, so the caller chooses whether an error is fatal.

use std::io::{self, BufRead, Read, Write};

/// Only the end of a longer header line is kept.
const MAX_LINE_BYTES: usize = 1 << 10;

const CONTENT_LENGTH: &str = "content-length:";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FramingError {
    #[error("a message must start with a `Content-Length` header")]
    NoLength,
    #[error("`Content-Length` must be a number of bytes")]
    BadLength,
    #[error("a message of {length} bytes is over the limit of {} MiB", .limit >> 20)]
    TooLarge { length: u64, limit: u64 },
    #[error("a message's header has no end")]
    HeaderTooLong,
}

/// Splits a byte stream into message bodies.
pub struct Reader<R> {
    input: R,
    max_message_bytes: u64,
    max_header_bytes: u64,
    /// After an error no length can be trusted, so input is skipped up to the next header.
    is_resynchronizing: bool,
}

pub fn write_message(output: &mut impl Write, body: impl AsRef<[u8]>) -> io::Result<()> {
    let body = body.as_ref();
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(body)?;
    output.flush()
}

impl<R: BufRead> Reader<R> {
    /// A longer message is refused by its header, before its body is read.
    pub fn new(input: R, max_message_bytes: u64) -> Reader<R> {
        Reader { input, max_message_bytes, max_header_bytes: u64::MAX, is_resynchronizing: false }
    }

    /// Refuses a header that has not ended within so many bytes. By default it is read to its end.
    pub fn with_header_limit(self, max_header_bytes: u64) -> Reader<R> {
        Reader { max_header_bytes, ..self }
    }

    /// The next body, or `None` at the end of the input.
    pub fn next_message(&mut self) -> io::Result<Option<Result<Vec<u8>, FramingError>>> {
        let Some(header) = self.read_header()? else { return Ok(None) };
        self.is_resynchronizing = header.is_err();
        let length = match header {
            Ok(length) => length,
            Err(error) => return Ok(Some(Err(error))),
        };
        let mut body = Vec::new();
        let read = self.input.by_ref().take(length).read_to_end(&mut body)?;
        Ok((read as u64 == length).then_some(Ok(body)))
    }

    /// Reads through the empty line that ends a header, and gives the length of the body.
    fn read_header(&mut self) -> io::Result<Option<Result<u64, FramingError>>> {
        let mut header = self.input.by_ref().take(self.max_header_bytes);
        let (mut length, mut has_other_fields) = (None, false);
        while let Some(line) = read_line(&mut header)? {
            // What is left of a broken message has no line end, so a header may follow it directly.
            match (line.rsplit_once(CONTENT_LENGTH), line.is_empty()) {
                (Some((_, number)), _) => {
                    length = Some(parse_length(number, self.max_message_bytes));
                }
                (None, false) => has_other_fields = !self.is_resynchronizing,
                (None, true) if length.is_some() => return Ok(length),
                (None, true) if has_other_fields => return Ok(Some(Err(FramingError::NoLength))),
                (None, true) => {}
            }
        }
        Ok((header.limit() == 0).then_some(Err(FramingError::HeaderTooLong)))
    }
}

/// The next line, trimmed and in lower case.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        line.drain(..line.len().saturating_sub(MAX_LINE_BYTES));
        if input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
    }
    Ok(Some(String::from_utf8_lossy(&line).trim().to_ascii_lowercase()))
}

fn parse_length(number: &str, limit: u64) -> Result<u64, FramingError> {
    match number.trim().parse() {
        Ok(length) if length <= limit => Ok(length),
        Ok(length) => Err(FramingError::TooLarge { length, limit }),
        Err(_) => Err(FramingError::BadLength),
    }
}

#[cfg(test)]
mod tests {
    use super::FramingError::{BadLength, HeaderTooLong, NoLength, TooLarge};
    use super::*;

    const LIMIT: u64 = 1 << 20;
    const GOOD: &str = "Content-Length: 2\r\n\r\n{}";

    #[track_caller]
    fn check(stream: &str, expected: &[Result<&str, FramingError>]) {
        let mut reader = Reader::new(stream.as_bytes(), LIMIT);
        let messages: Vec<_> = std::iter::from_fn(|| reader.next_message().unwrap()).collect();
        let expected: Vec<_> = expected.iter().map(|it| it.clone().map(Vec::from)).collect();
        assert_eq!(messages, expected);
    }

    #[test]
    fn a_length_counts_bytes() {
        let mut stream = Vec::new();
        write_message(&mut stream, "\"é🚀\"").unwrap();
        assert!(stream.starts_with(b"Content-Length: 8\r\n\r\n"));
        check(&(String::from_utf8(stream).unwrap() + GOOD), &[Ok("\"é🚀\""), Ok("{}")]);
    }

    #[test]
    fn headers_may_vary() {
        check("content-length:2\n\n{}", &[Ok("{}")]);
        check("A: b\r\nContent-Length: 2\r\nContent-Type: json\r\n\r\n{}", &[Ok("{}")]);
        check(&format!("{GOOD}\r\n\r\n{GOOD}"), &[Ok("{}"), Ok("{}")]);
    }

    #[test]
    fn a_broken_message_costs_one_error() {
        check(&format!("A: b\r\n\r\n{{\n\n}}{GOOD}"), &[Err(NoLength), Ok("{}")]);
        check(&format!("Content-Length: -2\r\n\r\n{{}}{GOOD}"), &[Err(BadLength), Ok("{}")]);
        check(&format!("Content-Length: 1\r\n\r\n{{}}{GOOD}"), &[Ok("{"), Ok("{}")]);
    }

    #[test]
    fn a_message_over_the_limit_is_skipped_whether_or_not_it_is_sent() {
        let header = "Content-Length: 1048577\r\n\r\n";
        let error = TooLarge { length: LIMIT + 1, limit: LIMIT };
        assert_eq!(error.to_string(), "a message of 1048577 bytes is over the limit of 1 MiB");
        for body in [String::new(), "x".repeat(1_048_577)] {
            check(&format!("{header}{body}{GOOD}"), &[Err(error.clone()), Ok("{}")]);
        }
    }

    #[test]
    fn the_header_limit_applies_to_each_header() {
        let stream = GOOD.repeat(2) + &"x".repeat(30);
        let mut reader = Reader::new(stream.as_bytes(), LIMIT).with_header_limit(25);
        for expected in [Ok("{}".into()), Ok("{}".into()), Err(HeaderTooLong)] {
            assert_eq!(reader.next_message().unwrap(), Some(expected));
        }
    }

    #[test]
    fn input_may_end_anywhere() {
        (0..GOOD.len()).for_each(|end| check(&GOOD[..end], &[]));
    }
}
