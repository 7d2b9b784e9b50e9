//! Fingerprints that let types compare in constant time.
//!
//! Records share their parts, so walking two of them can take exponential time. The hash is
//! cryptographic because native code trusts that equal types have equal layouts.

use std::hash::{Hash, Hasher};

pub(crate) type Digest = [u8; 32];

pub(crate) fn digest(value: &impl Hash) -> Digest {
    let mut hasher = Blake3(blake3::Hasher::new());
    value.hash(&mut hasher);
    hasher.0.finalize().into()
}

struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let digest: Digest = self.0.finalize().into();
        u64::from_le_bytes(std::array::from_fn(|i| digest[i]))
    }
}

/// Implements `Eq` and `Hash` for a struct by its `digest` field.
macro_rules! compare_by_digest {
    ($ty:ty) => {
        impl PartialEq for $ty {
            fn eq(&self, other: &$ty) -> bool {
                self.digest == other.digest
            }
        }

        impl Eq for $ty {}

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write(&self.digest);
            }
        }
    };
}

pub(crate) use compare_by_digest;
