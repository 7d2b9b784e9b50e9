//! Finds releases by keyword, by name or by version range, and traces a release's lineage.

use std::collections::BTreeMap;
use std::sync::Arc;

use nostr_sdk::{EventId, Filter, PublicKey};
use runs_release::{Nip19Event, PackageId, Pin, RELEASE_KIND, Release, TOPIC, npub};
use semver::VersionReq;

use crate::{Commons, Error, Result};

const MAX_ANCESTORS: usize = 1000;

/// A step back in a release's history.
pub struct Ancestor {
    /// Whether the step is from a fork to what it copied, rather than to an earlier version.
    pub is_origin: bool,
    pub id: EventId,
    pub release: Result<Arc<Release>>,
}

impl Commons {
    /// The newest release of each package that has these words in its prefix, its description or
    /// a name that it declares. The closest matches come first.
    pub fn search(&mut self, words: &str, author: Option<PublicKey>) -> Result<Vec<Arc<Release>>> {
        let by_author = Filter { authors: author.map(|it| [it].into()), ..Filter::new() };
        let tagged = |topic| by_author.clone().kind(RELEASE_KIND).hashtag(topic);
        // Relays match only whole tags. This one is found even where the rest is too much to list.
        let prefix = words.split(':').next().filter(|prefix| !prefix.is_empty());
        self.list_releases(
            "Searching",
            &Vec::from_iter(prefix.into_iter().chain([TOPIC]).map(tagged)),
        )?;

        let mut all = Vec::from_iter(self.releases.values());
        all.sort_by(|a, b| recency(a).cmp(&recency(b)));
        let newest = BTreeMap::from_iter(all.into_iter().map(|it| (&it.pin().package, it)));
        let words = words.to_lowercase();
        let ranked =
            newest.into_values().filter_map(|it| Some((match_rank(it, &words)?, it.clone())));
        let mut found = Vec::from_iter(ranked);
        found.sort_by_key(|(match_rank, _)| *match_rank);
        Ok(found.into_iter().map(|(_, release)| release).collect())
    }

    /// The release that an `nevent` names.
    pub fn exact(&mut self, name: &Nip19Event) -> Result<Arc<Release>> {
        let release = self.release(name.event_id)?;
        check_author(release.pin(), name.author).map(|()| release)
    }

    /// With no range, a pre-release is chosen only if there is nothing else.
    pub fn newest(
        &mut self,
        package: &PackageId,
        range: Option<&VersionReq>,
    ) -> Result<Arc<Release>> {
        self.list_packages(&[package.clone()].into())?;
        let suits = |it: &&Arc<Release>| range.is_none_or(|range| range.matches(&it.pin().version));
        let newest =
            self.releases_of(package).filter(suits).max_by(|a, b| recency(a).cmp(&recency(b)));
        let Some(newest) = newest else {
            let range = range.map(|range| format!(" {range}")).unwrap_or_default();
            return Err(self
                .relays
                .unavailable(&format!("{package}{range} cannot be found"), "has no such release"));
        };
        self.check_version_is_unique(newest.pin())?;
        Ok(newest.clone())
    }

    /// A release's earlier versions, then what the first of them was forked from, and so on back.
    /// It ends at the first that cannot be had.
    pub fn lineage(&mut self, release: &Arc<Release>) -> Vec<Ancestor> {
        let mut ancestors = Vec::new();
        let mut child = release.clone();
        while ancestors.len() < MAX_ANCESTORS {
            let (package, contents) = (&child.pin().package, child.contents());
            let Some(id) = contents.previous_note_id.or(contents.forked_from) else { break };
            let is_origin = contents.previous_note_id.is_none();
            if !is_origin && !self.load_releases_from_disk(&[id].into()).is_empty() {
                // One listing saves a trip for each version. If it fails, so will the request by id.
                _ = self.list_packages(&[package.clone()].into());
            }
            let release = self.release(id).and_then(|parent| match &parent.pin().package {
                other if !is_origin && other != package => Err(Error::Refused(format!(
                    "release {id} is named as an earlier version, but it is of {other}"
                ))),
                _ => Ok(parent),
            });
            let parent = release.as_ref().ok().cloned();
            ancestors.push(Ancestor { is_origin, id, release });
            let Some(parent) = parent else { break };
            child = parent;
        }
        ancestors
    }
}

pub(crate) fn check_author(pin: &Pin, named: Option<PublicKey>) -> Result<()> {
    match named {
        Some(named) if named != pin.package.author => Err(Error::Refused(format!(
            "{pin} is by {}, who is not the author that its `nevent` names",
            npub(&pin.package.author)
        ))),
        _ => Ok(()),
    }
}

fn recency(release: &Release) -> impl Ord {
    (release.pin().version.pre.is_empty(), &release.pin().version)
}

/// How closely a release matches words in lower case, if it does at all.
fn match_rank(release: &Release, words: &str) -> Option<usize> {
    let contents = release.contents();
    let prefix = contents.umbrella.to_lowercase();
    let has_words = |text: &String| text.to_lowercase().contains(words);
    let matches = [
        prefix == words,
        prefix.contains(words),
        contents.components.iter().any(has_words),
        contents.description.iter().any(has_words),
    ];
    matches.iter().position(|&is_match| is_match)
}
