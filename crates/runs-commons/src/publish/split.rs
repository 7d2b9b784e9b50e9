//! Splits a file into events that fit the relays' size limits (NIP-11).

use std::time::Duration;

use nostr_sdk::{Event, JsonUtil, RelayUrl, Tag, TagKind};
use runs_release::{TOPIC, printable};
use serde_json::Value as Json;

use super::DraftFile;

/// All of an `EVENT` message but its content and the names that it declares, with room to spare.
const ENVELOPE_BYTES: usize = 400;
/// `["t",""],`
const TAG_BYTES: usize = 9;
/// Smaller limits are ignored, so that one relay cannot force a huge number of parts.
const SMALLEST_BYTES: usize = 1024;

/// A relay's limits on one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Limits {
    pub message_bytes: usize,
    pub content_bytes: usize,
    pub tags: usize,
}

impl Limits {
    pub(crate) const NONE: Limits =
        Limits { message_bytes: usize::MAX, content_bytes: usize::MAX, tags: usize::MAX };
    /// Within strfry's defaults, so that a release can be copied to most relays later.
    pub(crate) const DEFAULT: Limits = Limits { message_bytes: 64_000, tags: 2000, ..Limits::NONE };
    /// For a relay that refuses large events without having said so.
    pub(crate) const CONSERVATIVE: Limits =
        Limits { content_bytes: 4096, tags: 100, ..Limits::DEFAULT };

    /// The limits in a relay's NIP-11 document. A relay need not have one, so the only error is for
    /// a document that is ambiguous.
    pub(crate) fn advertised(url: &RelayUrl, timeout: Duration) -> Result<Limits, String> {
        // Only the relay that was named is contacted: no proxy, and nowhere that it points to.
        let config = ureq::config::Config::builder().proxy(None).max_redirects(0);
        let agent = config.timeout_global(Some(timeout)).build().new_agent();
        let request = agent.get(url.as_str().replacen("ws", "http", 1));
        let response = request.header("Accept", "application/nostr+json").call();
        let text =
            response.and_then(|mut it| it.body_mut().with_config().limit(1 << 20).read_to_string());
        let document: Json = match runs_files::json::from_str(&text.unwrap_or_default()) {
            Err(error) if error.is_data() => {
                return Err(format!(
                    "sent a malformed description: {}",
                    printable(&error.to_string())
                ));
            }
            parsed => parsed.unwrap_or_default(),
        };
        let limit = |key: &str| {
            let limit = document["limitation"][key].as_u64().filter(|&limit| limit > 0);
            limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
        };
        Ok(Limits {
            message_bytes: limit("max_message_length"),
            content_bytes: limit("max_content_length"),
            tags: limit("max_event_tags"),
        })
    }

    pub(crate) fn min(self, other: Limits) -> Limits {
        Limits {
            message_bytes: self.message_bytes.min(other.message_bytes),
            content_bytes: self.content_bytes.min(other.content_bytes),
            tags: self.tags.min(other.tags),
        }
    }

    pub(crate) fn is_usable(self) -> bool {
        self.message_bytes.min(self.content_bytes) >= SMALLEST_BYTES && self.tags >= 3
    }

    /// Describes the first limit that an event exceeds, if any.
    pub(crate) fn violation(self, event: &Event) -> Option<String> {
        let measures = [
            (event.as_json().len() + r#"["EVENT",]"#.len(), self.message_bytes, "bytes"),
            (event.content.chars().count(), self.content_bytes, "characters of content"),
            (event.tags.len(), self.tags, "tags"),
        ];
        let (has, limit, unit) = measures.into_iter().find(|(has, limit, _)| has > limit)?;
        Some(format!("has {has} {unit}, and the limit is {limit}"))
    }
}

/// The content and the tags of each event of a file. Cuts are at the ends of lines where they can be.
pub(crate) fn split(file: &DraftFile, limits: Limits) -> Vec<(&str, Vec<Tag>)> {
    let names_from =
        |start: usize| &file.declares[file.declares.partition_point(|(at, _)| *at < start)..];
    let mut parts = Vec::new();
    let mut start = 0;
    while start < file.content.text.len() {
        let rest = &file.content.text[start..];
        let mut names = names_from(start).iter().peekable();
        let (mut bytes, mut tags) = (ENVELOPE_BYTES, 1);
        let too_far = rest.char_indices().find(|&(at, c)| {
            bytes += escaped_length(c);
            while let Some((_, name)) = names.next_if(|(declared, _)| *declared <= start + at) {
                (bytes, tags) = (bytes + name.len() + TAG_BYTES, tags + 1);
            }
            let is_too_long =
                bytes > limits.message_bytes || at + c.len_utf8() > limits.content_bytes;
            at > 0 && (is_too_long || tags > limits.tags)
        });
        let length =
            too_far.map_or(rest.len(), |(at, _)| rest[..at].rfind('\n').map_or(at, |it| it + 1));
        let names = names_from(start).iter().take_while(|(at, _)| *at < start + length);
        let topics = [TOPIC].into_iter().chain(names.map(|(_, name)| &**name));
        parts.push((&rest[..length], topics.map(|it| Tag::custom(TagKind::t(), [it])).collect()));
        start += length;
    }
    parts
}

/// A character's length in a JSON string.
fn escaped_length(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        '\0'..='\x1f' => 6,
        _ => c.len_utf8(),
    }
}
