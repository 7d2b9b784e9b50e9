//! Published packages at rest: the events that they are made of, the lock file that pins them, and
//! the folders that they are unpacked in. `docs/events.md` describes the events.
//!
//! Nothing here uses the network. A [`Release`] or a [`Package`] exists only if it was verified.

pub mod aems;
mod files;
mod lock;
mod manifest;
mod package;
mod paths;
mod release;
mod store;
mod want;

use nostr::Kind;
pub use nostr::nips::nip01::Coordinate;
pub use nostr::nips::nip19::{FromBech32, Nip19Coordinate, Nip19Event, ToBech32};
pub use nostr::{Event, EventId, PublicKey, RelayUrl};

pub use crate::files::{FileError, read_bytes, read_events, read_text, write_events, write_text};
pub use crate::lock::{LOCK_NAME, Lock};
pub use crate::manifest::{MANIFEST_NAME, table_as_json};
pub use crate::package::Package;
pub use crate::paths::check_paths;
pub use crate::release::{Contents, Release, Requirement, Settings};
pub use crate::store::{Installed, LoadError, Rescued, Store, Stored, VENDOR_NAME};
pub use crate::want::{Ask, Needs, PackageId, Pin, Want, naddr, nevent, npub, read_nevent};

/// The standard allots no kinds, so these three are ours.
pub const FILE_KIND: Kind = Kind::Custom(2871);
pub const RELEASE_KIND: Kind = Kind::Custom(2872);
pub const LATEST_KIND: Kind = Kind::Custom(38717);

/// The `t` tag of every file and release.
pub const TOPIC: &str = "runs";

pub const MAX_FILE_BYTES: usize = 16 << 20;
pub const MAX_PACKAGE_BYTES: usize = 64 << 20;
/// Of one release.
pub const MAX_FILES: usize = 4096;
/// The events of all of one release's files.
pub const MAX_PARTS: usize = 16_384;
/// In one build.
pub const MAX_PACKAGES: usize = 1024;
/// Dependencies of dependencies.
pub const MAX_DEPTH: usize = 64;

/// A stranger's words, cut short and with nothing in them that a terminal would obey.
pub fn printable(text: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    let shown = text.chars().take(MOST_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(MOST_CHARACTERS).map(|_| '…')).collect()
}
