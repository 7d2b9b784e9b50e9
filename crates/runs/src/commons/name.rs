//! Parses the ways to name a release on the command line, and looks the release up.

use std::str::FromStr;
use std::sync::Arc;

use runs_commons::Commons;
use runs_release::{
    LATEST_KIND, Lock, Nip19Event, PackageId, PublicKey, RelayUrl, Release, RemoteDependencies,
    aems, read_nevent,
};
use semver::VersionReq;

use super::{RelayArgs, current_dependencies, refusal};

/// For a command that is about one release, and works outside any package.
#[derive(clap::Args)]
pub(crate) struct ReleaseArgs {
    /// An nevent, `npub1.../PREFIX`, or one of this package's dependencies
    release: ReleaseName,
    #[command(flatten)]
    relays: RelayArgs,
}

pub(crate) struct FoundRelease {
    pub release: Arc<Release>,
    pub commons: Commons,
    /// Where someone else might find it.
    pub hints: Vec<RelayUrl>,
}

#[derive(Clone)]
pub(crate) enum ReleaseName {
    /// `nevent1...`
    Exact(Nip19Event),
    /// `npub1.../physics`, the same with `@1.2`, or the `naddr` of an author's latest.
    Newest(PackageId, Option<VersionReq>, Vec<RelayUrl>),
    /// A dependency of the package that the command is run in.
    Dependency(String),
}

impl ReleaseArgs {
    pub(crate) fn find(&self) -> anyhow::Result<FoundRelease> {
        let (dependencies, named) = (current_dependencies()?, self.release.hints());
        let mut commons = self.relays.reading(dependencies.as_ref(), named)?;
        let release = self.release.find(&mut commons, dependencies.as_ref())?;
        let usual =
            dependencies.filter(|_| named.is_empty()).map(|it| it.relays).unwrap_or_default();
        Ok(FoundRelease { release, commons, hints: [named, &self.relays.relays, &usual].concat() })
    }
}

impl FromStr for ReleaseName {
    type Err = String;

    fn from_str(text: &str) -> Result<ReleaseName, String> {
        let text = text.trim().trim_start_matches("nostr:");
        if text.starts_with("nevent1") || text.starts_with("note1") {
            read_nevent(text).map(ReleaseName::Exact)
        } else if text.starts_with("naddr1") {
            let name = aems::read_naddr(text, LATEST_KIND)?;
            let package = PackageId { prefix: name.identifier.clone(), author: name.public_key };
            Ok(ReleaseName::Newest(package, None, name.relays))
        } else if let Some((author, rest)) = text.split_once('/') {
            let author = PublicKey::parse(author).map_err(|_| {
                "what is before the `/` is not an `npub`; a dependency on a folder is written in \
                 runs.toml, as `KEY = { path = \"FOLDER\" }`"
            })?;
            let (prefix, range) =
                rest.split_once('@').map_or((rest, None), |(it, range)| (it, Some(range)));
            let range = range.map(str::parse).transpose();
            let range = range.map_err(|_| "what is after the `@` is not a range such as 1.2")?;
            Ok(ReleaseName::Newest(PackageId { prefix: prefix.into(), author }, range, Vec::new()))
        } else {
            Ok(ReleaseName::Dependency(text.into()))
        }
    }
}

impl ReleaseName {
    pub(crate) fn hints(&self) -> &[RelayUrl] {
        match self {
            ReleaseName::Exact(Nip19Event { relays, .. }) | ReleaseName::Newest(_, _, relays) => {
                relays
            }
            ReleaseName::Dependency(_) => &[],
        }
    }

    pub(crate) fn find(
        &self,
        commons: &mut Commons,
        dependencies: Option<&RemoteDependencies>,
    ) -> anyhow::Result<Arc<Release>> {
        match self {
            ReleaseName::Exact(name) => Ok(commons.exact(name)?),
            ReleaseName::Newest(package, range, _) => Ok(commons.newest(package, range.as_ref())?),
            ReleaseName::Dependency(key) => {
                let lock = dependencies
                    .map(|dependencies| Lock::read(&dependencies.folder))
                    .transpose()?
                    .unwrap_or_default();
                let requests = dependencies
                    .iter()
                    .flat_map(|dependencies| &dependencies.requests)
                    .filter(|request| request.key == *key);
                let by_prefix = lock.releases.values().filter(|pin| pin.package.prefix == *key);
                match requests
                    .filter_map(|request| lock.find(&request.requirement))
                    .chain(by_prefix)
                    .next()
                {
                    Some(pin) => Ok(commons.release(pin.id)?),
                    None => Err(refusal(format!(
                        "`{key}` is not a fetched dependency here, and anyone may publish under that prefix\n  \
                         give an `nevent`, or `npub1.../{key}`; `runs search {key}` lists them"
                    ))),
                }
            }
        }
    }
}
