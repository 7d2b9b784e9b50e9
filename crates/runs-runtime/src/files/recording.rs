//! A whole run as lines of JSON: a header, then all that happened, in order.
//!
//! The names of these items and their fields are the file format.

mod header;
mod lines;
mod recorder;
mod replay;

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;

use self::header::Header;
pub(crate) use self::recorder::{Message, Recorder};
pub use self::replay::{LastPart, Mismatch, Replay, ReplayError, ReplayFrom};
use super::format::buffered;
use crate::Save;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Inputs(#[serde(deserialize_with = "buffered")] Json),
    Edit(#[serde(deserialize_with = "buffered")] EditLine),
    /// A tick ran. That many were then complete, and the state had that hash.
    Tick(u64, Hash),
    /// A tick faulted in this way, and was undone.
    Fault(String),
    /// New code came in. This is a save from just afterwards.
    Reload(Box<Save>),
    /// The game was rewound, restarted or loaded, to this save.
    Jump(Box<Save>),
}

#[derive(Serialize, Deserialize)]
struct EditLine {
    path: String,
    value: Json,
}

/// What a [`QuickHasher`](runs_value::QuickHasher) gives, which is written as 16 hex digits.
#[derive(PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
struct Hash(u64);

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
