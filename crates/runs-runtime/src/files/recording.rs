//! A whole run as lines of JSON: a header, then all that happened, in order.
//!
//! The names of these items and their fields are the file format.

mod lines;
mod recorder;
mod replay;

use runs_ir::Memory;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub(crate) use self::recorder::{Note, Recorder};
pub use self::replay::{Mismatch, Replay, ReplayError, ReplayFrom};

/// How many of a state hash's hex digits a recording keeps.
const HASH_DIGITS: usize = 16;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    seed: u64,
    /// Of the state at the start.
    hash: ShortHash,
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
    Tick(u64, ShortHash),
    /// A tick faulted in this way, and was undone.
    Fault(String),
    /// New code came in. This is a save from just afterwards.
    Reload(Json),
    /// The game was rewound, restarted or loaded, to this save.
    Jump(Json),
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
struct ShortHash(String);

impl ShortHash {
    fn of(memory: &Memory) -> ShortHash {
        let mut hash = memory.state_hash();
        hash.truncate(HASH_DIGITS);
        ShortHash(hash)
    }
}

impl TryFrom<String> for ShortHash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<ShortHash, Self::Error> {
        let is_hash = text.len() == HASH_DIGITS && text.bytes().all(|it| it.is_ascii_hexdigit());
        is_hash.then(|| ShortHash(text.to_lowercase())).ok_or("a hash must be 16 hex digits")
    }
}
