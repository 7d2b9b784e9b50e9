//! Reading JSON as people save it, whole or a line at a time.

use std::io::{self, BufRead, Read};

use runs_runtime::Runner;
use serde_json::Value as Json;

const MAX_LINE_BYTES: usize = 16 << 20;

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The lines that are not blank. A line that is too long is refused without being held.
pub(crate) struct JsonLines<R> {
    reader: R,
    number: usize,
    /// The last line was refused before its end was read.
    is_mid_line: bool,
}

pub(crate) struct Line {
    /// From 1.
    pub number: usize,
    value: Result<Json, String>,
}

impl Line {
    /// Makes this the game's next inputs, or says what is wrong with it.
    pub(crate) fn give_to(&self, runner: &mut Runner) -> Result<(), String> {
        runner.set_inputs(self.value.as_ref()?).map_err(|error| error.to_string())
    }
}

impl<R: BufRead> JsonLines<R> {
    pub(crate) fn new(reader: R) -> JsonLines<R> {
        JsonLines { reader, number: 0, is_mid_line: false }
    }

    fn read(&mut self) -> io::Result<Option<Line>> {
        if self.is_mid_line {
            self.reader.skip_until(b'\n')?;
        }
        loop {
            let mut bytes = Vec::new();
            let mut capped = self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1);
            if capped.read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            self.is_mid_line = bytes.len() > MAX_LINE_BYTES && !bytes.ends_with(b"\n");
            let value = match str::from_utf8(&bytes).map(|text| without_bom(text).trim_end()) {
                _ if self.is_mid_line => Err("the line is longer than 16 MiB".into()),
                Err(_) => Err("the line is not UTF-8".into()),
                Ok("") => continue,
                Ok(text) => serde_json::from_str(text).map_err(|error| {
                    // To serde, every line is the first.
                    format!("the line is not JSON: {error}").replace(" line 1 column", " column")
                }),
            };
            return Ok(Some(Line { number: self.number, value }));
        }
    }
}

impl<R: BufRead> Iterator for JsonLines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<io::Result<Line>> {
        self.read().transpose()
    }
}
