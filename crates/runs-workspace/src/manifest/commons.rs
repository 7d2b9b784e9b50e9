//! Parses the parts of a manifest that refer to the commons: releases, Manifestations and relays.

use runs_analysis::{Code, Location};
use runs_release::{
    Coordinate, EventId, PackageId, PublicKey, RelayUrl, ReleaseRequirement, aems, read_nevent,
};
use toml_edit::Item;

use super::{Reader, Setting};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CommonsSettings {
    /// Those under `[commons]`.
    pub relays: Vec<RelayUrl>,
    pub forked_from: Option<EventId>,
    /// The relays that lines of `[dependencies]` and `[aems]` name.
    pub(crate) hints: Vec<RelayUrl>,
    /// The address is `None` if the line has a mistake, which has been reported.
    pub(crate) manifestations: Vec<(String, Option<Coordinate>, Location)>,
}

impl Reader {
    pub(super) fn commons(&mut self, setting: &Setting) {
        match setting.key {
            "relays" => self.manifest.commons.relays = self.relays(setting),
            _ => self.unknown(setting, "`[commons]`", &["relays"]),
        }
    }

    pub(super) fn forked_from(&mut self, setting: &Setting) {
        let name = self.nip19_name(setting, "a release", read_nevent);
        self.manifest.commons.forked_from = name.as_ref().map(|name| name.event_id);
        self.manifest.commons.hints.extend(name.into_iter().flat_map(|name| name.relays));
    }

    pub(super) fn manifestation(&mut self, line: &Setting) {
        let read = |text: &str| aems::read_naddr(text, aems::MANIFESTATION);
        let (address, relays) = self
            .nip19_name(line, "a Manifestation", read)
            .map(|it| (it.coordinate, it.relays))
            .unzip();
        let at = self.locate(line.value_at.clone());
        self.manifest.commons.manifestations.push((line.key.into(), address, at));
        self.manifest.commons.hints.extend(relays.into_iter().flatten());
    }

    /// `physics = "nevent1..."`
    pub(super) fn exact_release(&mut self, line: &Setting) -> Option<ReleaseRequirement> {
        let name = self.nip19_name(line, "a release", read_nevent)?;
        self.manifest.commons.hints.extend(name.relays);
        Some(ReleaseRequirement::Exact { id: name.event_id, author: name.author })
    }

    /// `noise = { author = "npub1...", version = "1.2" }`
    pub(super) fn range_of_releases(
        &mut self,
        line: &Setting,
        parts: &[Setting],
    ) -> Option<ReleaseRequirement> {
        let part = |key| parts.iter().find(|part| part.key == key);
        let (Some(author), Some(version), None) = (part("author"), part("version"), part("path"))
        else {
            let message =
                format!("`{}` needs an `author` and a `version`, and no `path`", line.key);
            self.report(Code::BadManifest, line.value_at.clone(), message);
            return None;
        };
        let author = self
            .expect(author, "a key such as \"npub1...\"", |it| PublicKey::parse(it.as_str()?).ok());
        let versions =
            self.expect(version, "a range such as \"1.2\"", |it| it.as_str()?.parse().ok());
        let prefix = match part("prefix") {
            Some(prefix) => {
                self.string(prefix).and_then(|it| self.prefix(&it, &prefix.value_at))?
            }
            None => line.key.into(),
        };
        let relays = part("relays").map(|relays| self.relays(relays));
        self.manifest.commons.hints.extend(relays.into_iter().flatten());
        let package = PackageId { prefix: prefix.into(), author: author? };
        Some(ReleaseRequirement::Range { package, versions: versions? })
    }

    fn relays(&mut self, setting: &Setting) -> Vec<RelayUrl> {
        let parse = |value: &Item| {
            value.as_array()?.iter().map(|url| RelayUrl::parse(url.as_str()?).ok()).collect()
        };
        self.expect(setting, "a list of ws:// or wss:// URLs", parse).unwrap_or_default()
    }

    fn nip19_name<T>(
        &mut self,
        setting: &Setting,
        wanted: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        let message_for = |why| format!("`{}` does not name {wanted}: {why}", setting.key);
        let name = read(&self.string(setting)?).map_err(message_for);
        name.map_err(|message| {
            _ = self.report(Code::BadManifest, setting.value_at.clone(), message)
        })
        .ok()
    }
}
