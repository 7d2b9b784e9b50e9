//! A release with the verified text of all its files.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Event, EventId, FILE_KIND, MAX_FILE_BYTES, MAX_PACKAGE_BYTES, Release};

#[derive(Debug, PartialEq)]
pub struct VerifiedPackage {
    release: Arc<Release>,
    parts: Vec<Event>,
    files: BTreeMap<String, Arc<str>>,
}

impl VerifiedPackage {
    /// Joins each file from its events. A file event's id is its hash and the release's signature
    /// covers that id, so the file event's own signature need not be checked.
    pub fn assemble(
        release: Arc<Release>,
        events: &BTreeMap<EventId, Event>,
    ) -> Result<VerifiedPackage, String> {
        let (mut files, mut parts, mut total) = (BTreeMap::new(), BTreeMap::new(), 0);
        for (path, ids) in &release.contents().files {
            let mut text = String::new();
            for id in ids {
                let part =
                    events.get(id).ok_or_else(|| format!("a part of `{path}` is missing"))?;
                total += part.content.len();
                let problem = if text.len() + part.content.len() > MAX_FILE_BYTES {
                    "is larger than the limit of 16 MiB"
                } else if total > MAX_PACKAGE_BYTES {
                    "takes the package past the limit of 64 MiB"
                } else if part.id != *id || !part.verify_id() {
                    "is not what the release names"
                } else if part.kind != FILE_KIND {
                    "is an event of another kind than a file"
                } else if part.pubkey != release.event().pubkey {
                    "is by another author than the release"
                } else {
                    text += &part.content;
                    parts.entry(id).or_insert_with(|| part.clone());
                    continue;
                };
                return Err(format!("`{path}` {problem}"));
            }
            files.insert(path.clone(), text.into());
        }
        let parts = parts.into_values().collect();
        Ok(VerifiedPackage { release, parts, files })
    }

    pub fn release(&self) -> &Arc<Release> {
        &self.release
    }

    /// By path. The manifest is not among them, since it is [made](Release::manifest) from the release.
    pub fn files(&self) -> &BTreeMap<String, Arc<str>> {
        &self.files
    }

    /// The files' events, and last the release.
    pub fn events(&self) -> impl Iterator<Item = &Event> + Clone {
        self.parts.iter().chain([self.release.event()])
    }
}
