//! The release event: parsing, validating and building it. It names every file and dependency by
//! its hash.

use std::collections::{BTreeMap, BTreeSet};

use nostr::{EventBuilder, Tag, TagKind};
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{
    Event, EventId, MAX_FILES, MAX_PACKAGES, MAX_PARTS, PackageId, Pin, PublicKey, RELEASE_KIND,
    ReleaseRequirement, TOPIC, aems, check_paths, printable,
};

const MAX_NAME_BYTES: usize = 64;

/// A signed release whose content is well formed and within the limits.
#[derive(Debug, Clone, PartialEq)]
pub struct Release {
    event: Event,
    contents: Contents,
    pin: Pin,
}

/// A table of the manifest, as JSON.
pub type ManifestTable = serde_json::Map<String, Json>;

/// The JSON in a release event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub format: u64,
    pub umbrella: String,
    pub version: Version,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    pub previous_note_id: Option<EventId>,
    pub forked_from: Option<EventId>,
    #[serde(default)]
    pub components: Vec<String>,
    pub files: BTreeMap<String, Vec<EventId>>,
    /// The paths of the files that are written in base64. Format 1 has none.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub binary: BTreeSet<String>,
    #[serde(default)]
    pub dependencies: BTreeMap<String, EventId>,
    /// The version range of each dependency that is not pinned to one release.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requirements: BTreeMap<String, Requirement>,
    #[serde(default, skip_serializing_if = "ManifestTable::is_empty")]
    pub game: ManifestTable,
    #[serde(default, skip_serializing_if = "ManifestTable::is_empty")]
    pub input: ManifestTable,
    #[serde(default, skip_serializing_if = "ManifestTable::is_empty")]
    pub replace: ManifestTable,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub aems: BTreeMap<String, Event>,
}

/// An entry of [`Contents::requirements`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub author: PublicKey,
    pub umbrella: String,
    pub version: VersionReq,
}

impl Release {
    /// Verifies an event's id and signature, and parses it. The error says why it is not a release.
    pub fn read(event: Event) -> Result<Release, String> {
        event.verify().map_err(|_| "its id or its signature is wrong")?;
        if event.kind != RELEASE_KIND {
            return Err(format!("it is of kind {}, and a release is of kind 2872", event.kind));
        }
        let malformed = |error| format!("it is malformed: {}", printable(&format!("{error}")));
        let mut json: Json = runs_files::json::from_str(&event.content).map_err(malformed)?;
        match json["format"].as_u64() {
            // Format 1 gives this key no meaning.
            Some(Contents::TEXT_FORMAT) => _ = json.as_object_mut().map(|it| it.remove("binary")),
            Some(Contents::BINARY_FORMAT) => {}
            Some(later @ 3..) => {
                return Err(format!(
                    "it is in format {later}, and this `runs` reads up to 2; update `runs`"
                ));
            }
            _ => return Err("its `format` is not a whole number from 1 up".into()),
        }
        let contents: Contents = serde_json::from_value(json).map_err(malformed)?;
        contents.check()?;
        let package = PackageId { prefix: contents.umbrella.clone(), author: event.pubkey };
        let pin = Pin { package, version: contents.version.clone(), id: event.id };
        Ok(Release { event, contents, pin })
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    pub fn pin(&self) -> &Pin {
        &self.pin
    }
}

impl Contents {
    /// A release with no binary file is written in this format, which every toolchain reads.
    pub const TEXT_FORMAT: u64 = 1;
    pub const BINARY_FORMAT: u64 = 2;

    /// Each dependency's key, its requirement, and the release that the author built with.
    pub fn dependency_requirements(
        &self,
    ) -> impl Iterator<Item = (&str, ReleaseRequirement, EventId)> {
        self.dependencies.iter().map(|(key, &id)| {
            let requirement = match self.requirements.get(key) {
                Some(Requirement { author, umbrella, version }) => ReleaseRequirement::Range {
                    package: PackageId { prefix: umbrella.clone(), author: *author },
                    versions: version.clone(),
                },
                None => ReleaseRequirement::Exact { id, author: None },
            };
            (&**key, requirement, id)
        })
    }

    /// The ids of all its file events.
    pub fn parts(&self) -> BTreeSet<EventId> {
        self.files.values().flatten().copied().collect()
    }

    /// The ids of the events of its binary files.
    pub fn binary_parts(&self) -> BTreeSet<EventId> {
        self.binary.iter().filter_map(|path| self.files.get(path)).flatten().copied().collect()
    }

    /// The release event, ready to be signed. It cannot be split, and tags for the many parts of
    /// binary files would double its size.
    pub fn to_event(&self) -> EventBuilder {
        let topics = [TOPIC, &self.umbrella].map(|topic| Tag::custom(TagKind::t(), [topic]));
        let text_parts = &self.parts() - &self.binary_parts();
        let links = self.previous_note_id.into_iter().chain(text_parts).map(Tag::event);
        let content = serde_json::to_string(self).expect("its keys are all strings");
        EventBuilder::new(RELEASE_KIND, content).tags(topics).tags(links)
    }

    pub fn check(&self) -> Result<(), String> {
        let required = self.requirements.values().map(|it| &it.umbrella);
        let mut prefixes = self.dependencies.keys().chain(required).chain([&self.umbrella]);
        if let Some(bad) = prefixes.find(|prefix| !is_prefix(prefix)) {
            return Err(format!("`{}` cannot be a prefix", printable(bad)));
        }
        if ["runs", "math", "view"].contains(&&*self.umbrella) {
            return Err(format!("the prefix `{}` is reserved", self.umbrella));
        }
        let limits = [
            (self.version.to_string().len(), MAX_NAME_BYTES, "characters in its version"),
            (self.files.len(), MAX_FILES, "files"),
            (self.files.values().map(Vec::len).sum(), MAX_PARTS, "parts of files"),
            (self.dependencies.len(), MAX_PACKAGES, "dependencies"),
        ];
        if let Some((count, limit, what)) = limits.iter().find(|(count, limit, _)| count > limit) {
            return Err(format!("it has {count} {what}, and the limit is {limit}"));
        }
        if let Some(stray) = self.binary.iter().find(|path| !self.files.contains_key(*path)) {
            return Err(format!("`{}` is listed as binary, but is no file", printable(stray)));
        }
        check_paths(self.files.keys().map(String::as_str))?;
        self.aems.iter().try_for_each(|(name, event)| {
            aems::check_manifestation(event)
                .map_err(|why| format!("its Manifestation `{}` is unsound: {why}", printable(name)))
        })
    }
}

pub(crate) fn is_prefix(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES
        && text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
