//! Reading JSON in which a repeated key is an error. Left to itself, `serde_json` keeps the last
//! value and silently drops the others.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// As [`serde_json::from_str`].
pub fn from_str<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    serde_json::from_str::<DistinctKeys>(text)?;
    serde_json::from_str(text)
}

/// As [`serde_json::from_slice`].
pub fn from_slice<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> serde_json::Result<T> {
    serde_json::from_slice::<DistinctKeys>(bytes)?;
    serde_json::from_slice(bytes)
}

/// The error for the first repeated key, in a text that a library will parse. Any other mistake is
/// left for that to find.
pub fn find_repeated_key(bytes: &[u8]) -> Option<serde_json::Error> {
    serde_json::from_slice::<DistinctKeys>(bytes).err().filter(serde_json::Error::is_data)
}

/// The error for a key that its object already has.
pub fn repeated_key<E: de::Error>(key: &str) -> E {
    E::custom(format!("the key {key:?} is repeated"))
}

/// Any JSON value in which no object has a key twice.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<DistinctKeys, D::Error> {
        input.deserialize_any(DistinctKeys)
    }
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = DistinctKeys;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<DistinctKeys, A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = object.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(repeated_key(&key));
            }
            object.next_value::<DistinctKeys>()?;
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<DistinctKeys, A::Error> {
        while array.next_element::<DistinctKeys>()?.is_some() {}
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<DistinctKeys, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<DistinctKeys, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<DistinctKeys, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<DistinctKeys, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<DistinctKeys, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<DistinctKeys, E> {
        Ok(self)
    }
}
