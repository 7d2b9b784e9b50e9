//! Inputs as people save them and hosts send them: one JSON object a line, one line a tick.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use runs_value::Type;

use super::text_lines::{LineError, TextLine, TextLines};
use crate::{Inputs, Runner};

const MAX_LINE_BYTES: usize = 16 << 20;

/// The lines that are not blank. A line that is too long is refused without being held.
pub struct InputLines<R>(TextLines<R>);

/// It is kept as text, so it suits any version of a game that takes such inputs.
pub struct InputLine(TextLine);

/// An inputs file, read as it is needed. Its errors name the file and the line.
pub struct InputsFile {
    path: PathBuf,
    lines: InputLines<BufReader<File>>,
}

impl InputLine {
    /// Makes this the game's next inputs, or says what is wrong with it.
    pub fn give_to(&self, runner: &mut Runner) -> Result<(), String> {
        self.read(&runner.newest_game().tick.requires).map(|inputs| runner.hold(inputs))
    }

    fn read(&self, requires: &Type) -> Result<Inputs, String> {
        let object =
            runs_files::json::from_str(self.0.text.as_deref().map_err(
                |problem| match problem {
                    LineError::TooLong => "the line is longer than 16 MiB",
                    LineError::NotUtf8 => "the line is not UTF-8",
                },
            )?);
        // To serde, every line is the first.
        let object = object.map_err(|error| {
            let problem = if error.is_data() { "is ambiguous" } else { "is not JSON" };
            format!("the line {problem}: {error}").replace(" line 1 column", " column")
        })?;
        Inputs::read(requires, &object).map_err(|error| error.to_string())
    }
}

impl InputsFile {
    pub fn open(path: &Path) -> Result<InputsFile, String> {
        let file = File::open(path);
        let file = file.map_err(|error| format!("cannot open `{}`: {error}", path.display()))?;
        Ok(InputsFile { path: path.into(), lines: InputLines::new(BufReader::new(file)) })
    }

    pub fn next_line(&mut self) -> Result<Option<InputLine>, String> {
        self.lines
            .next()
            .transpose()
            .map_err(|error| format!("cannot read `{}`: {error}", self.path.display()))
    }

    /// What one of this file's lines gives a game that requires these.
    pub fn inputs(&self, line: &InputLine, requires: &Type) -> Result<Inputs, String> {
        line.read(requires)
            .map_err(|why| format!("{}:{}: {why}", self.path.display(), line.0.number))
    }
}

impl<R: BufRead> InputLines<R> {
    pub fn new(reader: R) -> InputLines<R> {
        InputLines(TextLines::new(reader, MAX_LINE_BYTES))
    }
}

impl<R: BufRead> Iterator for InputLines<R> {
    type Item = io::Result<InputLine>;

    fn next(&mut self) -> Option<io::Result<InputLine>> {
        Some(self.0.read().transpose()?.map(InputLine))
    }
}
