//! Published packages on disk: the Nostr events that they are made of, the lock file that pins
//! them, and the store that they are unpacked in. `docs/events.md` describes the events.
//!
//! Nothing here uses the network. A [`Release`] or a [`VerifiedPackage`] can only be constructed by
//! verifying it. An id is a hash, so it proves what a release contains but not who wrote it: anyone
//! can put an event that names another author in `vendor/`, and its id in the lock. That is why
//! loading from disk checks the signature too, and why this crate needs secp256k1.
//!
//! | Module | Job |
//! |---|---|
//! | `release`, `package`, `paths` | The release event, its verified files, and their paths. |
//! | `manifest`, `requirement` | Conversion to and from a manifest, and what one may ask for. |
//! | `lock`, `store`, `files` | `runs.lock`, the cache and `vendor/`, and their file I/O. |
//! | `nip19`, `aems` | Bech32 names, and AEMS events. |

pub mod aems;
mod files;
mod lock;
mod manifest;
mod nip19;
mod package;
mod paths;
mod release;
mod requirement;
mod store;

use nostr::Kind;
pub use nostr::nips::nip01::Coordinate;
pub use nostr::nips::nip19::{FromBech32, Nip19Coordinate, Nip19Event, ToBech32};
pub use nostr::{Event, EventId, PublicKey, RelayUrl};

pub use crate::files::{
    FileError, read_bytes, read_events, read_text, text_of, write_events, write_text,
};
pub use crate::lock::{LOCK_NAME, Lock};
pub use crate::manifest::{MANIFEST_NAME, table_as_json};
pub use crate::nip19::{naddr, nevent, npub, read_nevent};
pub use crate::package::{FileContent, VerifiedPackage};
pub use crate::paths::check_paths;
pub use crate::release::{Contents, ManifestTable, Release, Requirement};
pub use crate::requirement::{
    DependencyRequest, PackageId, Pin, ReleaseRequirement, RemoteDependencies,
};
pub use crate::store::{Installed, LoadError, RescuedFile, Store, StoredPackage, VENDOR_NAME};

/// The standard allocates no event kinds, so these three are this toolchain's choice.
pub const FILE_KIND: Kind = Kind::Custom(2871);
pub const RELEASE_KIND: Kind = Kind::Custom(2872);
pub const LATEST_KIND: Kind = Kind::Custom(38717);

/// The `t` tag of every file and release.
pub const TOPIC: &str = "runs";

pub const MAX_FILE_BYTES: usize = 16 << 20;
pub const MAX_PACKAGE_BYTES: usize = 64 << 20;
/// What a release's binary files may take together when it is published. Their events then come to
/// 22 MB, and strfry by default hangs up on a client for which it has 32 MiB waiting.
pub const MAX_BINARY_BYTES: usize = 16 << 20;
/// The most files in one release.
pub const MAX_FILES: usize = 4096;
/// The most file events in one release.
pub const MAX_PARTS: usize = 16_384;
/// The most packages in one build.
pub const MAX_PACKAGES: usize = 1024;
/// The deepest dependency graph.
pub const MAX_DEPTH: usize = 64;

/// Makes untrusted text safe to show: truncates it, and replaces control characters.
pub fn printable(text: &str) -> String {
    const MAX_CHARACTERS: usize = 200;
    let shown = text.chars().take(MAX_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(MAX_CHARACTERS).map(|_| '…')).collect()
}
