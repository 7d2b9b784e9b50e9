//! The kinds of asset: files that a host draws or plays, and that logic knows only by a handle.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The names of the variants are part of the file format of a save.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AssetKind {
    Image,
    Sample,
}

impl AssetKind {
    pub const ALL: [AssetKind; 2] = [AssetKind::Image, AssetKind::Sample];

    /// How the names of its files end, in any case.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            AssetKind::Image => &[".png"],
            AssetKind::Sample => &[".wav", ".ogg", ".opus"],
        }
    }

    pub fn of_file(path: &str) -> Option<AssetKind> {
        let path = path.to_ascii_lowercase();
        let is_its = |kind: &AssetKind| kind.extensions().iter().any(|it| path.ends_with(it));
        AssetKind::ALL.into_iter().find(is_its)
    }
}

/// The name of the handle's type.
impl fmt::Display for AssetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            AssetKind::Image => "view:image",
            AssetKind::Sample => "view:sample",
        })
    }
}
