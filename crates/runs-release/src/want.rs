//! Ways to name a package or a release, and to ask for one.

use std::fmt;
use std::path::PathBuf;

use nostr::nips::nip19::Nip19;
use semver::{Version, VersionReq};

use crate::{
    Coordinate, EventId, FromBech32, Nip19Coordinate, Nip19Event, PublicKey, RELEASE_KIND,
    RelayUrl, ToBech32,
};

/// A prefix is only a label, so a package is its author's key with that label.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackageId {
    pub prefix: String,
    pub author: PublicKey,
}

/// Which release of which package.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pin {
    pub package: PackageId,
    pub version: Version,
    pub id: EventId,
}

/// What a line of `[dependencies]` accepts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Want {
    Exact { id: EventId, author: Option<PublicKey> },
    Range { package: PackageId, versions: VersionReq },
}

/// One package's need of another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ask {
    /// The chain of packages that leads to the one that asks, as people read it.
    pub by: String,
    pub key: String,
    pub want: Want,
}

/// What a package and its path dependencies need from the commons.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Needs {
    /// Where the lock file is.
    pub folder: PathBuf,
    pub asks: Vec<Ask>,
    /// The lines of `[aems]`.
    pub manifestations: Vec<(String, Coordinate)>,
    /// Every relay that the manifests name.
    pub relays: Vec<RelayUrl>,
    /// Those under the package's own `[commons]`, which it also publishes to.
    pub own_relays: Vec<RelayUrl>,
}

impl Want {
    pub fn admits(&self, pin: &Pin) -> bool {
        match self {
            Want::Exact { id, author } => {
                *id == pin.id && author.is_none_or(|author| author == pin.package.author)
            }
            Want::Range { package, versions } => {
                *package == pin.package && versions.matches(&pin.version)
            }
        }
    }
}

pub fn npub(author: &PublicKey) -> String {
    let Ok(text) = author.to_bech32();
    text
}

/// The name to paste for a release. The relays are hints at where to find it.
pub fn nevent(id: EventId, author: Option<PublicKey>, relays: &[RelayUrl]) -> String {
    let name = Nip19Event { event_id: id, author, kind: Some(RELEASE_KIND), relays: hints(relays) };
    name.to_bech32().expect("the hints are few and short")
}

/// The name to paste for an addressable event. Its identifier must be at most 255 bytes long.
pub fn naddr(address: &Coordinate, relays: &[RelayUrl]) -> String {
    let name = Nip19Coordinate::new(address.clone(), hints(relays));
    name.to_bech32().expect("the hints are few and short")
}

/// Reads an `nevent` or a `note`, with or without `nostr:` before it.
pub fn read_nevent(text: &str) -> Result<Nip19Event, String> {
    match Nip19::from_bech32(text.trim().trim_start_matches("nostr:")) {
        Ok(Nip19::Event(Nip19Event { kind: Some(kind), .. })) if kind != RELEASE_KIND => Err(
            format!("it names an event of kind {kind}, and a release is of kind {RELEASE_KIND}"),
        ),
        Ok(Nip19::Event(name)) => Ok(name),
        Ok(Nip19::EventId(id)) => Ok(Nip19Event::new(id)),
        Ok(_) => Err("it is not an `nevent`".into()),
        Err(_) => Err("it is not a whole `nevent`; it may have been cut short or mistyped".into()),
    }
}

impl fmt::Display for PackageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", npub(&self.author), crate::printable(&self.prefix))
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.package.prefix, self.version)
    }
}

/// As many relays as leave a name within the 1,023 characters that bech32 allows.
fn hints(relays: &[RelayUrl]) -> Vec<RelayUrl> {
    relays.iter().filter(|url| url.as_str().len() <= 100).take(3).cloned().collect()
}
