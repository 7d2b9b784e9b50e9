//! A whole run as lines of JSON: a header, then all that happened, in order.
//!
//! The names of these items and their fields are the file format.

mod lines;
mod recorder;
mod replay;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value as Json;

pub(crate) use self::recorder::{Message, Recorder};
pub use self::replay::{LastPart, Mismatch, Replay, ReplayError, ReplayFrom};
use super::format::{Buffered, RECORDING, buffered};
use crate::Save;

/// `S` is a save.
#[derive(Serialize, Deserialize)]
struct Header<S = Save> {
    format: FormatName,
    version: Version,
    seed: u64,
    /// Of the state at the start.
    hash: Hash,
    /// Without one, the game starts from its `init`.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<S>,
}

/// Each is written as the newest, and checked as it is read, before anything else is trusted.
struct FormatName;
struct Version;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Inputs(#[serde(deserialize_with = "buffered")] Json),
    Edit {
        path: String,
        #[serde(deserialize_with = "buffered")]
        value: Json,
    },
    /// A tick ran. That many were then complete, and the state had that hash.
    Tick(u64, Hash),
    /// A tick faulted in this way, and was undone.
    Fault(String),
    /// New code came in. This is a save from just afterwards.
    Reload(Box<Save>),
    /// The game was rewound, restarted or loaded, to this save.
    Jump(Box<Save>),
}

/// What a [`QuickHasher`](runs_value::QuickHasher) gives, which is written as 16 hex digits.
#[derive(PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
struct Hash(u64);

impl Serialize for FormatName {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(RECORDING.name)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u64(RECORDING.version)
    }
}

impl<'de> Deserialize<'de> for FormatName {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<FormatName, D::Error> {
        RECORDING.check_name(&value_or_null(input)?).map(|()| FormatName).map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Version, D::Error> {
        RECORDING.check_version(&value_or_null(input)?).map(|()| Version).map_err(de::Error::custom)
    }
}

/// It is null too if its key is missing.
fn value_or_null<'de, D: Deserializer<'de>>(input: D) -> Result<Json, D::Error> {
    Ok(Option::deserialize(input)?.map_or(Json::Null, |Buffered(value)| value))
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Hash, Self::Error> {
        let hash = u64::from_str_radix(&text, 16).ok().filter(|_| text.len() == 16);
        hash.map(Hash).ok_or("a hash must be 16 hex digits")
    }
}
