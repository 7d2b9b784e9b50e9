//! The first line of a recording.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use super::Hash;
use crate::Save;
use crate::files::format::{Buffered, RECORDING};

/// `S` is a save.
#[derive(Serialize)]
pub(super) struct Header<S = Save> {
    format: &'static str,
    pub version: u64,
    pub seed: u64,
    /// Of the state at the start.
    pub hash: Hash,
    /// Without one, the game starts from its `init`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<S>,
}

impl<S> Header<S> {
    pub(super) fn new(seed: u64, hash: Hash, start: Option<S>) -> Header<S> {
        Header { format: RECORDING.name, version: RECORDING.version, seed, hash, start }
    }
}

/// A derived reader would miss a repeat among the keys that it skips.
impl<'de> Deserialize<'de> for Header {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Header, D::Error> {
        input.deserialize_map(HeaderVisitor)
    }
}

struct HeaderVisitor;

impl<'de> Visitor<'de> for HeaderVisitor {
    type Value = Header;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a recording")
    }

    /// The format and the version are checked as they come, before what follows them is trusted.
    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Header, A::Error> {
        let (mut name, mut version) = (Json::Null, Json::Null);
        let (mut seed, mut hash, mut start) = (None, None, None);
        let mut seen = HashSet::new();
        while let Some(key) = object.next_key::<String>()? {
            if !seen.insert(key.clone()) {
                return Err(runs_files::json::repeated_key(&key));
            }
            match key.as_str() {
                "format" => {
                    Buffered(name) = object.next_value()?;
                    RECORDING.check_name(&name).map_err(A::Error::custom)?;
                }
                "version" => {
                    Buffered(version) = object.next_value()?;
                    RECORDING.check_version(&version).map_err(A::Error::custom)?;
                }
                "seed" => seed = Some(object.next_value()?),
                "hash" => hash = Some(object.next_value()?),
                "start" => start = object.next_value()?,
                _ => _ = object.next_value::<Buffered<IgnoredAny>>()?,
            }
        }
        let is_known = RECORDING.check_name(&name).and(RECORDING.check_version(&version));
        is_known.map_err(A::Error::custom)?;
        let seed = seed.ok_or_else(|| A::Error::missing_field("seed"))?;
        let hash = hash.ok_or_else(|| A::Error::missing_field("hash"))?;
        let version = version.as_u64().expect("it has been checked");
        Ok(Header { version, ..Header::new(seed, hash, start) })
    }
}
