//! A bearer token for a server on loopback, where any local user or web page can connect.

use std::io;

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

/// 128 random bits, in hexadecimal. It has no `Debug` or `Display`, so that no log can show it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn generate() -> io::Result<Secret> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(io::Error::other)?;
        Ok(Secret(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    /// The text that a client must present.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Compares in constant time.
    pub fn matches(&self, presented: &[u8]) -> bool {
        presented.ct_eq(self.0.as_bytes()).into()
    }
}
