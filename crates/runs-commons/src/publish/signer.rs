//! Turns a draft into signed events, reusing the file events that have not changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use nostr_sdk::{Event, EventBuilder, Keys, Tag, Timestamp};
use runs_release::{Contents, FILE_KIND, Release, VerifiedPackage};

use super::split::{Limits, split};
use super::{Draft, unpublishable};
use crate::Result;
use crate::pool::Events;

pub(super) struct Signer<'a> {
    pub draft: &'a Draft,
    pub keys: &'a Keys,
    pub previous: Option<&'a Arc<Release>>,
    /// Later than every other release of the package, so that the newest is never in doubt.
    pub now: Timestamp,
}

impl Signer<'_> {
    pub(super) fn sign(&self, limits: Limits, reusable: &Events) -> Result<VerifiedPackage> {
        let mut contents = self.draft.contents.clone();
        contents.previous_note_id = self.previous.map(|release| release.pin().id);
        contents.binary = self.draft.binary_files().map(|(path, _)| path.clone()).collect();
        contents.format = match contents.binary.is_empty() {
            true => Contents::TEXT_FORMAT,
            false => Contents::BINARY_FORMAT,
        };
        let by_content = BTreeMap::from_iter(reusable.values().map(|it| (&*it.content, it)));
        let mut events = Events::new();
        for (path, file) in &self.draft.files {
            let part = |(content, tags): (&str, Vec<Tag>)| match by_content
                .get(content)
                .filter(|it| it.tags.as_slice() == tags)
            {
                Some(&event) => event.clone(),
                None => sign(
                    EventBuilder::new(FILE_KIND, content).tags(tags).custom_created_at(self.now),
                    self.keys,
                ),
            };
            let parts = self.unchanged(path, limits, reusable);
            let parts =
                parts.unwrap_or_else(|| split(file, limits).into_iter().map(part).collect());
            contents.files.insert(path.clone(), parts.iter().map(|event| event.id).collect());
            events.extend(parts.into_iter().map(|event| (event.id, event)));
        }
        let release = sign(contents.to_event().custom_created_at(self.now), self.keys);
        VerifiedPackage::assemble(Release::read(release).map_err(unpublishable)?.into(), &events)
            .map_err(unpublishable)
    }

    /// A file's events from the previous release, if its text is unchanged and they fit the limits.
    fn unchanged(&self, path: &str, limits: Limits, reusable: &Events) -> Option<Vec<Event>> {
        let ids = self.previous?.contents().files.get(path)?;
        let fitting = |id| reusable.get(id).filter(|event| limits.violation(event).is_none());
        let parts: Vec<_> = ids.iter().map(fitting).collect::<Option<_>>()?;
        let mut rest = &*self.draft.files[path].content.text;
        for part in &parts {
            rest = rest.strip_prefix(&part.content)?;
        }
        rest.is_empty().then(|| parts.into_iter().cloned().collect())
    }
}

pub(crate) fn sign(event: EventBuilder, keys: &Keys) -> Event {
    event.sign_with_keys(keys).expect("the keys are at hand, and are the author's")
}
