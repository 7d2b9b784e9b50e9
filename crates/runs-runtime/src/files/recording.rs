//! A whole run as lines of JSON: a header, then all that happened, in order.
//!
//! The names of these items and their fields are the file format.

mod lines;
mod recorder;
mod replay;

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;

pub(crate) use self::recorder::{Note, Recorder};
pub use self::replay::{Mismatch, Replay, ReplayError, ReplayFrom};

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    seed: u64,
    /// Of the state at the start.
    hash: Hash,
    /// A save. Without one, the game starts from its `init`.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<Json>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Inputs(Json),
    Edit {
        path: String,
        value: Json,
    },
    /// A tick ran. That many were then complete, and the state had that hash.
    Tick(u64, Hash),
    /// A tick faulted in this way, and was undone.
    Fault(String),
    /// New code came in. This is a save from just afterwards.
    Reload(Json),
    /// The game was rewound, restarted or loaded, to this save.
    Jump(Json),
}

/// What a [`QuickHasher`](runs_ir::QuickHasher) gives, which is written as 16 hex digits.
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
