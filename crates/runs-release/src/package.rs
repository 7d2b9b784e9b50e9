//! A release with the verified bytes of all its files, and how those bytes are written in events.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::{Event, EventId, FILE_KIND, MAX_FILE_BYTES, MAX_PACKAGE_BYTES, Release};

#[derive(Debug, PartialEq)]
pub struct VerifiedPackage {
    release: Arc<Release>,
    parts: Vec<Event>,
    files: BTreeMap<String, Arc<[u8]>>,
}

/// What the contents of a file's events come to, when they are joined.
pub struct FileContent {
    pub text: String,
    /// Whether the text is the file in base64.
    pub is_binary: bool,
}

impl FileContent {
    /// An event holds only Unicode, and a relay's database may not hold a NUL.
    pub fn encode(bytes: &[u8]) -> FileContent {
        match str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => FileContent { text: text.into(), is_binary: false },
            _ => FileContent { text: BASE64_STANDARD.encode(bytes), is_binary: true },
        }
    }

    fn decode(self) -> Option<Vec<u8>> {
        match self.is_binary {
            true => BASE64_STANDARD.decode(self.text).ok(),
            false => Some(self.text.into_bytes()),
        }
    }

    /// The size of the file, if the text is well formed.
    fn decoded_len(&self) -> usize {
        match self.is_binary {
            true => {
                let padding = self.text.bytes().rev().take(2).filter(|&it| it == b'=').count();
                (self.text.len() - padding) * 3 / 4
            }
            false => self.text.len(),
        }
    }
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
            let is_binary = release.contents().binary.contains(path);
            let mut content = FileContent { text: String::new(), is_binary };
            for id in ids {
                let part =
                    events.get(id).ok_or_else(|| format!("a part of `{path}` is missing"))?;
                content.text += &part.content;
                let problem = if content.decoded_len() > MAX_FILE_BYTES {
                    "is larger than the limit of 16 MiB"
                } else if total + content.decoded_len() > MAX_PACKAGE_BYTES {
                    "takes the package past the limit of 64 MiB"
                } else if part.id != *id || !part.verify_id() {
                    "is not what the release names"
                } else if part.kind != FILE_KIND {
                    "is an event of another kind than a file"
                } else if part.pubkey != release.event().pubkey {
                    "is by another author than the release"
                } else {
                    parts.entry(id).or_insert_with(|| part.clone());
                    continue;
                };
                return Err(format!("`{path}` {problem}"));
            }
            let bytes = content.decode().ok_or_else(|| format!("`{path}` is not in base64"))?;
            total += bytes.len();
            files.insert(path.clone(), bytes.into());
        }
        let parts = parts.into_values().collect();
        Ok(VerifiedPackage { release, parts, files })
    }

    pub fn release(&self) -> &Arc<Release> {
        &self.release
    }

    /// By path. The manifest is not among them, since it is [made](Release::manifest) from the release.
    pub fn files(&self) -> &BTreeMap<String, Arc<[u8]>> {
        &self.files
    }

    /// The files' events, and last the release.
    pub fn events(&self) -> impl Iterator<Item = &Event> + Clone {
        self.parts.iter().chain([self.release.event()])
    }
}
