//! Publishes a package, idempotently. Files are sent first and the release last, so that no relay
//! has a release that it cannot serve.

mod outbox;
mod signer;
mod split;
mod upload;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use nostr_sdk::{EventBuilder, EventId, Keys, RelayUrl, Tag, Timestamp};
use runs_release::{
    Contents, FILE_KIND, FileContent, LATEST_KIND, MAX_BINARY_BYTES, MAX_PACKAGE_BYTES, PackageId,
    Release, VerifiedPackage,
};
use tracing::info_span;

use self::outbox::Outbox;
use self::signer::Signer;
pub(crate) use self::signer::sign;
use self::split::Limits;
use self::upload::SentCounts;
use crate::connection::SendFailure;
use crate::pool::Events;
use crate::{Commons, Error, Result};

/// Relays refuse old events, so an older file is signed again unless they all have it.
const MAX_REUSED_AGE: Duration = Duration::from_secs(180 * 24 * 60 * 60);
const UNPUBLISHED: &str = "no relay took the release";

/// A package that is ready to be signed.
pub struct Draft {
    /// Its `format`, `files`, `binary` and `previous_note_id` are still to be filled in.
    pub contents: Contents,
    pub files: BTreeMap<String, DraftFile>,
    /// Its transitive dependencies.
    pub dependencies: Vec<Arc<VerifiedPackage>>,
}

pub struct DraftFile {
    pub bytes: Arc<[u8]>,
    /// The qualified names that it declares, in order, each after its offset.
    pub declares: Vec<(usize, String)>,
    content: FileContent,
}

pub struct Published {
    pub release: Arc<Release>,
    /// False if this very release had been signed before.
    pub is_new: bool,
    /// At least one of them succeeded.
    pub outcomes: Vec<RelayOutcome>,
}

/// How sending to one relay ended.
pub struct RelayOutcome {
    pub relay: RelayUrl,
    /// How many events it lacked, and took.
    pub sent: usize,
    pub failure: Option<String>,
}

impl DraftFile {
    pub fn new(bytes: Arc<[u8]>, declares: Vec<(usize, String)>) -> DraftFile {
        DraftFile { content: FileContent::encode(&bytes), bytes, declares }
    }
}

impl Draft {
    /// Fails if the release would break a limit or a rule on paths, so that no one could fetch it.
    pub fn check(&self) -> Result<()> {
        let mut contents = self.contents.clone();
        contents.files = self.files.keys().map(|path| (path.clone(), Vec::new())).collect();
        if self.files.values().map(|file| file.bytes.len()).sum::<usize>() > MAX_PACKAGE_BYTES {
            return Err(unpublishable("it is larger than the limit of 64 MiB".into()));
        }
        let sizes = || self.binary_files().map(|(path, file)| (file.bytes.len(), path));
        let total: usize = sizes().map(|(size, _)| size).sum();
        if let Some((size, path)) = sizes().max().filter(|_| total > MAX_BINARY_BYTES) {
            return Err(unpublishable(format!(
                "its images, samples and other binary files take {total} bytes, and the limit is \
                 16 MiB\n  the largest is `{path}`, with {size} bytes"
            )));
        }
        contents.check().map_err(unpublishable)
    }

    fn binary_files(&self) -> impl Iterator<Item = (&String, &DraftFile)> {
        self.files.iter().filter(|(_, file)| file.content.is_binary)
    }
}

impl Commons {
    /// Repeating it only sends each relay what it still lacks. `with_dependencies` copies the
    /// dependencies to the relays too.
    pub fn publish(
        &mut self,
        draft: &Draft,
        keys: &Keys,
        with_dependencies: bool,
    ) -> Result<Published> {
        draft.check()?;
        let id = PackageId { prefix: draft.contents.umbrella.clone(), author: keys.public_key() };
        let _span =
            info_span!("publish", package = %id, version = %draft.contents.version).entered();
        let mut outbox = Outbox::open(&self.home, &id)?;
        self.list_packages(&[id.clone()].into())?;
        let signed = outbox.events.values().filter(|event| event.kind != FILE_KIND);
        let signed = signed.filter_map(|event| Release::read(event.clone()).ok());
        self.releases.extend(signed.map(|release| (release.pin().id, release.into())));
        let mut history = Vec::from_iter(self.releases_of(&id).cloned());
        history.sort_by(|a, b| a.pin().version.cmp(&b.pin().version));

        let mut sent_counts = SentCounts::new();
        let order = |it: &Release| it.pin().version.cmp_precedence(&draft.contents.version);
        let existing = history.iter().find(|release| order(release).is_eq());
        let package = match existing {
            Some(release) => {
                let package = self.check_is_unchanged(draft, release, &outbox)?;
                self.upload_files(&package, &mut sent_counts);
                package
            }
            None => {
                let previous = history.iter().rfind(|release| order(release).is_lt());
                let latest = history.iter().map(|release| release.event().created_at + 1).max();
                let now = latest.unwrap_or_default().max(Timestamp::now());
                self.sign_and_upload_files(
                    Signer { draft, keys, previous, now },
                    &mut outbox,
                    &mut sent_counts,
                )?
            }
        };
        self.provide_dependencies(draft, with_dependencies, &mut sent_counts);
        self.outcomes(UNPUBLISHED, &sent_counts)?;

        let release = package.release().clone();
        let event = release.event();
        outbox.events.extend(package.events().map(|event| (event.id, event.clone())));
        outbox.save()?;
        let asked = self.relays.working().count();
        let failures = self.upload(&[event], |_| "the release".into(), &mut sent_counts);
        let refusals = failures.iter().filter(|(_, it)| matches!(it, SendFailure::Refused { .. }));
        if existing.is_none() && refusals.count() == asked {
            // Every relay refused it, so its version is free again.
            outbox.events.remove(&event.id);
            outbox.save()?;
        }
        let outcomes = self.outcomes(UNPUBLISHED, &sent_counts)?;
        if history.iter().all(|release| order(release).is_le()) {
            self.publish_latest_pointer(&release, keys);
        }
        Ok(Published { release, is_new: existing.is_none(), outcomes })
    }

    /// Returns the package as it was published, if the draft is that same package.
    fn check_is_unchanged(
        &mut self,
        draft: &Draft,
        release: &Arc<Release>,
        outbox: &Outbox,
    ) -> Result<VerifiedPackage> {
        let events = self.parts_of(release, outbox)?;
        let package = self.assemble(release.clone(), &events)?;
        let (old, new) = (package.files(), &draft.files);
        let is_changed = |path: &&String| old.get(*path) != new.get(*path).map(|file| &file.bytes);
        let settings = Contents {
            format: draft.contents.format,
            files: BTreeMap::new(),
            binary: BTreeSet::new(),
            previous_note_id: None,
            ..release.contents().clone()
        };
        let difference = match old.keys().chain(new.keys()).find(is_changed) {
            Some(path) => format!("`{path}` differs"),
            None if settings != draft.contents => "its manifest or its lock differs".into(),
            None => return Ok(package),
        };
        Err(Error::Refused(format!(
            "{} is already published with other content: {difference}\n  \
             a release never changes, so raise `version` in runs.toml",
            release.pin()
        )))
    }

    fn sign_and_upload_files(
        &mut self,
        signer: Signer,
        outbox: &mut Outbox,
        sent_counts: &mut SentCounts,
    ) -> Result<VerifiedPackage> {
        let advertised = self.advertised_limits();
        let mut reusable = self.reusable_parts(signer.previous, outbox)?;
        let (package, limits) = self.sign_to_fit(&signer, &advertised, &reusable)?;
        outbox.keep_files(&package)?;
        reusable.extend(package.events().map(|event| (event.id, event.clone())));
        let mut failures = self.upload_files(&package, sent_counts);

        // Some relays have a small limit and do not advertise it.
        failures.retain(|(_, failure)| {
            matches!(failure, SendFailure::Refused { event, reason }
                if reason.starts_with("invalid") && Limits::CONSERVATIVE.violation(&reusable[event]).is_some())
        });
        let smaller = failures
            .first()
            .and_then(|_| signer.sign(limits.min(Limits::CONSERVATIVE), &reusable).ok());
        // More parts make a longer release, which must not cost it the other relays.
        let Some(smaller) = smaller.filter(|it| limits.violation(it.release().event()).is_none())
        else {
            return Ok(package);
        };
        for relay in &mut self.relays.all {
            relay.failure.take_if(|_| failures.iter().any(|(url, _)| *url == relay.url));
        }
        outbox.keep_files(&smaller)?;
        self.upload_files(&smaller, sent_counts);
        Ok(smaller)
    }

    /// Splits the files for the strictest relay that can take the result. Stricter ones are marked
    /// as failed.
    fn sign_to_fit(
        &mut self,
        signer: &Signer,
        advertised: &BTreeMap<RelayUrl, Limits>,
        reusable: &Events,
    ) -> Result<(VerifiedPackage, Limits)> {
        loop {
            let limits = self.relays.working().map(|relay| advertised[&relay.url]);
            let limits = limits.filter(|it| it.is_usable()).fold(Limits::DEFAULT, Limits::min);
            let package = signer.sign(limits, reusable)?;
            let working = self.relays.all.iter_mut().filter(|relay| relay.failure.is_none());
            let exceeded = working.filter_map(|relay| {
                let own = advertised[&relay.url];
                let (event, violation) =
                    package.events().find_map(|it| Some((it, own.violation(it)?)))?;
                Some((
                    own,
                    relay,
                    format!("cannot take {}, which {violation}", name_in(&package, event.id)),
                ))
            });
            match exceeded.min_by_key(|(own, ..)| own.message_bytes.min(own.content_bytes)) {
                Some((_, relay, failure)) => relay.failure = Some(failure),
                None => return Ok((package, limits)),
            }
        }
    }

    /// A relay whose description is malformed is marked as failed.
    fn advertised_limits(&mut self) -> BTreeMap<RelayUrl, Limits> {
        let timeout = self.relays.timeout;
        let working = self.relays.all.iter_mut().filter(|relay| relay.failure.is_none());
        let queries = Vec::from_iter(working.map(|relay| {
            let url = relay.url.clone();
            (relay, thread::spawn(move || Limits::advertised(&url, timeout)))
        }));
        let mut advertised = BTreeMap::new();
        for (relay, query) in queries {
            match query.join().expect("the request does not panic") {
                Ok(limits) => _ = advertised.insert(relay.url.clone(), limits),
                Err(failure) => relay.failure = Some(failure),
            }
        }
        advertised
    }

    /// The file events that were signed before, except those that a relay might refuse as too old.
    fn reusable_parts(
        &mut self,
        previous: Option<&Arc<Release>>,
        outbox: &Outbox,
    ) -> Result<Events> {
        let mut parts = outbox.events.clone();
        if let Some(previous) = previous {
            parts.extend(self.parts_of(previous, outbox)?);
            parts.retain(|_, event| event.pubkey == previous.event().pubkey);
        }
        parts.retain(|_, event| event.kind == FILE_KIND);
        let oldest = Timestamp::now() - MAX_REUSED_AGE;
        let old =
            BTreeSet::from_iter(parts.values().filter(|it| it.created_at < oldest).map(|it| it.id));
        let present = self.events_on_relays(&old);
        parts.retain(|id, _| {
            !old.contains(id) || present.values().all(|present| present.contains(id))
        });
        Ok(parts)
    }

    /// As many of the events of a release's files as can be had.
    fn parts_of(&mut self, release: &Release, outbox: &Outbox) -> Result<Events> {
        let (here, elsewhere): (BTreeSet<_>, _) =
            release.contents().parts().into_iter().partition(|id| outbox.events.contains_key(id));
        let mut events = self.get("Comparing", &elsewhere)?;
        events.extend(here.into_iter().map(|id| (id, outbox.events[&id].clone())));
        Ok(events)
    }

    fn upload_files(
        &mut self,
        package: &VerifiedPackage,
        sent_counts: &mut SentCounts,
    ) -> Vec<(RelayUrl, SendFailure)> {
        let mut parts = Vec::from_iter(package.events().filter(|event| event.kind == FILE_KIND));
        // If any is too large, that is known at once.
        parts.sort_by_key(|event| std::cmp::Reverse(event.content.len()));
        self.upload(&parts, |id| name_in(package, id), sent_counts)
    }

    /// Whoever fetches a release asks only their own relays for its dependencies.
    fn provide_dependencies(
        &mut self,
        draft: &Draft,
        should_copy: bool,
        sent_counts: &mut SentCounts,
    ) {
        let releases = draft.dependencies.iter().map(|package| package.release());
        if should_copy {
            let events = draft.dependencies.iter().flat_map(|package| package.events());
            let events = BTreeMap::from_iter(events.map(|event| (event.id, event))).into_values();
            let (parts, releases): (Vec<_>, Vec<_>) = events.partition(|it| it.kind == FILE_KIND);
            for events in [parts, releases] {
                self.upload(&events, |_| "a dependency".into(), sent_counts);
            }
            return;
        }
        for (url, present) in
            self.events_on_relays(&releases.clone().map(|it| it.pin().id).collect())
        {
            let lacking =
                releases.clone().map(|it| it.pin()).filter(|pin| !present.contains(&pin.id));
            let lacking = Vec::from_iter(lacking.map(ToString::to_string)).join(", ");
            if !lacking.is_empty() {
                self.warn(format!(
                    "{url} does not have {lacking}, which this depends on; `--with-dependencies` copies them there"
                ));
            }
        }
    }

    /// Points the author's latest-release event at this one. That is optional, so a refusal only
    /// warns.
    fn publish_latest_pointer(&mut self, release: &Release, keys: &Keys) {
        let tags = [Tag::identifier(&release.pin().package.prefix), Tag::event(release.pin().id)];
        let latest = EventBuilder::new(LATEST_KIND, "").tags(tags);
        let latest = sign(latest.custom_created_at(release.event().created_at), keys);
        let warnings = self.relays.each(async |relay| {
            let failure = relay.send(&[&latest], || {}).await.err()?;
            Some(format!(
                "{} {}",
                relay.url,
                failure.describe("to mark this release as the latest")
            ))
        });
        warnings.into_iter().flatten().for_each(|warning| self.warn(warning));
    }
}

fn name_in(package: &VerifiedPackage, id: EventId) -> String {
    let file = package.release().contents().files.iter().find(|(_, ids)| ids.contains(&id));
    file.map_or("the release".into(), |(path, _)| format!("`{path}`"))
}

fn unpublishable(why: String) -> Error {
    Error::Refused(format!("the package cannot be published: {why}"))
}
