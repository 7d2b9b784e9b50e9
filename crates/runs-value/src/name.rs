//! Identifiers, and the names of declarations.

use std::fmt;

/// An identifier. Cheap to clone.
pub type Name = smol_str::SmolStr;

/// Identifies a declaration among all the packages of a build.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclName {
    /// Tells apart packages that share a prefix. It is never shown, hashed into state or stored.
    pub package: Name,
    /// The name as people read it: `arcade:ship`, or `ship` in a package with no prefix.
    pub qualified: Name,
}

impl DeclName {
    /// The name without its prefix.
    pub fn bare(&self) -> &str {
        self.qualified.split_once(':').map_or(&self.qualified, |(_, bare)| bare)
    }
}

impl fmt::Display for DeclName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.qualified)
    }
}
