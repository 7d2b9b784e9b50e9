//! Splits a stream into messages by their `Content-Length` headers.

use std::io::{self, BufRead, Read, Write};

/// Room for the largest source file, with its escapes.
const MAX_MESSAGE_BYTES: u64 = 32 << 20;

/// Only the end of a longer header line is kept.
const MAX_LINE_BYTES: usize = 1 << 10;

const LENGTH: &str = "content-length:";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FramingError {
    #[error("a message must start with a `Content-Length` header")]
    NoLength,
    #[error("`Content-Length` must be a number of bytes")]
    BadLength,
    #[error("a message of {0} bytes is over the limit of 32 MiB")]
    TooLarge(u64),
}

pub(crate) struct Reader<R> {
    input: R,
    /// After an error no length can be trusted, so all is skipped up to the next header.
    is_lost: bool,
}

pub(crate) fn write_message(output: &mut impl Write, body: &str) -> io::Result<()> {
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

impl<R: BufRead> Reader<R> {
    pub(crate) fn new(input: R) -> Reader<R> {
        Reader { input, is_lost: false }
    }

    /// `None` at the end of the input.
    pub(crate) fn next_message(&mut self) -> io::Result<Option<Result<Vec<u8>, FramingError>>> {
        let length = match self.headers()? {
            None => return Ok(None),
            Some(Ok(length)) => length,
            Some(Err(error)) => {
                self.is_lost = true;
                return Ok(Some(Err(error)));
            }
        };
        self.is_lost = false;
        let mut body = Vec::new();
        let read = self.input.by_ref().take(length).read_to_end(&mut body)?;
        Ok((read as u64 == length).then_some(Ok(body)))
    }

    fn headers(&mut self) -> io::Result<Option<Result<u64, FramingError>>> {
        let (mut length, mut has_headers) = (None, false);
        while let Some(line) = self.line()? {
            // What is left of a broken message has no line end, so a header may follow it directly.
            match (line.rsplit_once(LENGTH), line.is_empty()) {
                (Some((_, number)), _) => length = Some(parse_length(number)),
                (None, false) => has_headers = !self.is_lost,
                (None, true) if length.is_some() => return Ok(length),
                (None, true) if has_headers => return Ok(Some(Err(FramingError::NoLength))),
                (None, true) => {}
            }
        }
        Ok(None)
    }

    /// Trimmed, and in lower case.
    fn line(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        while !line.ends_with(b"\n") {
            line.drain(..line.len().saturating_sub(MAX_LINE_BYTES));
            if self.input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
        }
        Ok(Some(String::from_utf8_lossy(&line).trim().to_ascii_lowercase()))
    }
}

fn parse_length(number: &str) -> Result<u64, FramingError> {
    match number.trim().parse() {
        Ok(length @ ..=MAX_MESSAGE_BYTES) => Ok(length),
        Ok(length) => Err(FramingError::TooLarge(length)),
        Err(_) => Err(FramingError::BadLength),
    }
}

#[cfg(test)]
mod tests {
    use super::FramingError::{BadLength, NoLength, TooLarge};
    use super::*;

    const GOOD: &str = "Content-Length: 2\r\n\r\n{}";

    #[track_caller]
    fn check(stream: &str, expected: &[Result<&str, FramingError>]) {
        let mut reader = Reader::new(stream.as_bytes());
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
        let header = "Content-Length: 33554433\r\n\r\n";
        for body in [String::new(), "x".repeat(33_554_433)] {
            check(&format!("{header}{body}{GOOD}"), &[Err(TooLarge(33_554_433)), Ok("{}")]);
        }
    }

    #[test]
    fn input_may_end_anywhere() {
        (0..GOOD.len()).for_each(|end| check(&GOOD[..end], &[]));
    }
}
