//! Identifiers for packages and releases, and the requirements that manifests put on them.

use std::fmt;
use std::path::PathBuf;

use semver::{Version, VersionReq};

use crate::{Coordinate, EventId, PublicKey, RelayUrl, npub, printable};

/// Anyone may use any prefix, so a package is identified by its author and its prefix.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackageId {
    pub prefix: String,
    pub author: PublicKey,
}

/// One release of one package, as the lock lists it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pin {
    pub package: PackageId,
    pub version: Version,
    pub id: EventId,
}

/// The releases that a line of `[dependencies]` accepts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReleaseRequirement {
    Exact { id: EventId, author: Option<PublicKey> },
    Range { package: PackageId, versions: VersionReq },
}

/// An edge of the dependency graph, before it is resolved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DependencyRequest {
    /// The chain of packages that leads to the dependent, formatted for messages.
    pub dependent: String,
    pub key: String,
    pub requirement: ReleaseRequirement,
}

/// What a package and its path dependencies need from the commons.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RemoteDependencies {
    /// Where the lock file is.
    pub folder: PathBuf,
    pub requests: Vec<DependencyRequest>,
    /// The lines of `[aems]`.
    pub manifestations: Vec<(String, Coordinate)>,
    /// Every relay that the manifests name.
    pub relays: Vec<RelayUrl>,
    /// Those under the package's own `[commons]`, which it also publishes to.
    pub own_relays: Vec<RelayUrl>,
}

impl ReleaseRequirement {
    pub fn matches(&self, pin: &Pin) -> bool {
        match self {
            ReleaseRequirement::Exact { id, author } => {
                *id == pin.id && author.is_none_or(|author| author == pin.package.author)
            }
            ReleaseRequirement::Range { package, versions } => {
                *package == pin.package && versions.matches(&pin.version)
            }
        }
    }
}

impl fmt::Display for PackageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", npub(&self.author), printable(&self.prefix))
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.package.prefix, self.version)
    }
}
