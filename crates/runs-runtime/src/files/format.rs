//! The keys `format` and `version`, by which a save or a recording says what it is, and reading
//! JSON that is too large to hold.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use runs_files::Kind;
use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value as Json;
use serde_json::de::IoRead;
use serde_json::value::RawValue;

use super::BUFFER_BYTES;

pub(super) const SAVE: Format = Format { name: "runs-save", noun: "save", version: 2 };
pub(super) const RECORDING: Format =
    Format { name: "runs-recording", noun: "recording", version: 2 };

pub const SAVE_FILE: Kind = Kind { noun: SAVE.noun, recognizes: |file| SAVE.is_named_by(file) };
pub const RECORDING_FILE: Kind =
    Kind { noun: RECORDING.noun, recognizes: |file| RECORDING.is_named_by(file) };

pub(super) const NOT_UTF8: &str = "it is not UTF-8";

pub(super) struct Format {
    pub name: &'static str,
    noun: &'static str,
    /// The newest, which is the one written. Every earlier one must stay readable.
    pub version: u64,
}

impl Format {
    /// Takes the value of `format`, which is null if there is none.
    pub(super) fn check_name(&self, name: &Json) -> Result<(), String> {
        let noun = self.noun;
        match [SAVE, RECORDING].iter().find(|it| name == it.name) {
            Some(found) if found.name == self.name => Ok(()),
            Some(other) => Err(format!("it is a {}, not a {noun}", other.noun)),
            None => Err(format!("it is not a RUNS {noun}")),
        }
    }

    /// The same for `version`.
    pub(super) fn check_version(&self, version: &Json) -> Result<(), String> {
        match version.as_u64() {
            Some(version) if version > self.version => Err(format!(
                "it is a {} of version {version}, and this `runs` reads up to version {}; update `runs`",
                self.noun, self.version
            )),
            Some(1..) => Ok(()),
            _ => Err("its `version` is not a whole number from 1 up".into()),
        }
    }

    /// Whether the file starts with an object that has this `format`. The rest may be damaged.
    fn is_named_by(&self, file: &mut File) -> io::Result<bool> {
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file);
        let mut name = Json::Null;
        if skip_bom(&mut reader)? {
            _ = deserializer(reader).deserialize_map(FormatName(&mut name));
        }
        Ok(name == self.name)
    }
}

/// Reads an object as far as its `format`.
struct FormatName<'a>(&'a mut Json);

impl<'de> Visitor<'de> for FormatName<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key::<String>()? {
            if key == "format" {
                *self.0 = object.next_value::<Buffered<_>>()?.0;
                break;
            }
            object.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Passes over a byte order mark, and says whether the first line starts as UTF-8 does.
pub(super) fn skip_bom(reader: &mut impl BufRead) -> io::Result<bool> {
    let start = reader.fill_buf()?;
    let line = start.split(|byte| matches!(byte, b'\r' | b'\n')).next().unwrap_or(start);
    let is_utf8 = str::from_utf8(line).err().is_none_or(|error| error.error_len().is_none());
    if start.starts_with("\u{feff}".as_bytes()) {
        reader.consume("\u{feff}".len());
    }
    Ok(is_utf8)
}

/// It has no limit on depth, since a state may be deeper than the usual one. So all that is read
/// from it must be led by a type, or be [`Buffered`].
pub(super) fn deserializer<R: Read>(reader: R) -> serde_json::Deserializer<IoRead<R>> {
    let mut deserializer = serde_json::Deserializer::from_reader(reader);
    deserializer.disable_recursion_limit();
    deserializer
}

/// A part of a stream that is held whole and then parsed, with the usual limit on depth and no
/// repeated key.
pub(super) struct Buffered<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Buffered<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Buffered<T>, D::Error> {
        let text = Box::<RawValue>::deserialize(input)?;
        let parsed = runs_files::json::from_str(text.get());
        parsed.map(Buffered).map_err(|error| de::Error::custom(without_position(&error)))
    }
}

pub(super) fn buffered<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    input: D,
) -> Result<T, D::Error> {
    Ok(Buffered::deserialize(input)?.0)
}

/// The error's words, less the line and column that end them.
pub(super) fn without_position(error: &serde_json::Error) -> String {
    let (words, position) =
        (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    words.strip_suffix(&position).unwrap_or(&words).into()
}
