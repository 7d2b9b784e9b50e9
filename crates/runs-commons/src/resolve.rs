//! Dependency resolution: chooses one release of each package, by fixpoint iteration.
//!
//! Each pass walks the known graph breadth first, chooses again for each package from all the
//! requirements on it, and fetches whatever was missing in one batch. So round trips grow with the
//! depth of the graph, not its size. There is no backtracking: a conflict is reported instead.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use runs_release::{
    DependencyRequest, EventId, Lock, MAX_DEPTH, MAX_PACKAGES, PackageId, Pin, Release,
    ReleaseRequirement,
};

use crate::search::check_author;
use crate::{Commons, Error, Result};

/// Far more than the deepest graph takes, unless the choices oscillate.
const MAX_PASSES: usize = 16 * MAX_DEPTH;

pub(crate) type Choices = BTreeMap<PackageId, Pin>;

/// What a pass found.
#[derive(Default)]
struct Pass {
    edges: BTreeMap<PackageId, Vec<Edge>>,
    /// The releases to fetch, each with the request that needs it.
    missing: BTreeMap<EventId, DependencyRequest>,
    unlisted: BTreeSet<PackageId>,
    conflict: Option<Error>,
}

struct Edge {
    request: DependencyRequest,
    from: Option<PackageId>,
    /// The release that the dependent was built with.
    built_with: Option<EventId>,
}

impl Commons {
    /// Keeps each locked release that still meets its requirements, except where `is_updated` says.
    pub(crate) fn resolve(
        &mut self,
        requests: &[DependencyRequest],
        lock: &Lock,
        is_updated: impl Fn(&PackageId) -> bool,
    ) -> Result<Choices> {
        let mut choices = Choices::new();
        let mut locked = BTreeSet::from_iter(lock.releases.values().map(|pin| pin.id));
        for _ in 0..MAX_PASSES {
            let mut pass = self.walk(requests, &choices)?;
            let mut next = Choices::new();
            let edges = std::mem::take(&mut pass.edges);
            for (package, edges) in &edges {
                let locked = lock.releases.get(package);
                let chosen = self.choose(package, edges, locked, is_updated(package), &mut pass);
                let chosen = chosen.or_else(|| choices.get(package).cloned());
                next.extend(chosen.map(|pin| (package.clone(), pin)));
            }
            if next == choices && pass.missing.is_empty() && pass.unlisted.is_empty() {
                return pass.conflict.or_else(|| find_cycle(&edges)).map_or(Ok(choices), Err);
            }
            choices = next;
            self.list_packages(&pass.unlisted)?;
            let mut wanted = self.load_releases_from_disk(&pass.missing.keys().copied().collect());
            if !wanted.is_empty() {
                // The lock names the whole graph, so one trip can do for all its levels.
                wanted.append(&mut locked);
                let failures = self.fetch_releases(&wanted)?.into_iter();
                let mut needed =
                    failures.filter_map(|(id, why)| Some((pass.missing.get(&id)?, why)));
                if let Some((request, why)) = needed.next() {
                    return Err(why.requested_by(request));
                }
            }
        }
        Err(Error::Refused(
            "the dependencies never settle: each choice of versions undoes another".into(),
        ))
    }

    fn walk(&self, requests: &[DependencyRequest], choices: &Choices) -> Result<Pass> {
        let mut pass = Pass::default();
        let root = |request: &DependencyRequest| {
            (Edge { request: request.clone(), from: None, built_with: None }, 1)
        };
        let mut queue = VecDeque::from_iter(requests.iter().map(root));
        while let Some((edge, depth)) = queue.pop_front() {
            let Some(package) = self.package_of(&edge.request, &mut pass)? else { continue };
            let is_first = !pass.edges.contains_key(&package);
            if is_first && depth > MAX_DEPTH {
                let limit =
                    format!("the dependencies go deeper than the limit of {MAX_DEPTH} levels");
                return Err(Error::Refused(limit));
            }
            if let Some(pin) = choices.get(&package).filter(|_| is_first) {
                match self.releases.get(&pin.id) {
                    None => _ = pass.missing.insert(pin.id, edge.request.clone()),
                    Some(release) if release.pin() != pin => {
                        return Err(lock_mismatch(pin, release.pin()));
                    }
                    Some(release) => {
                        queue.extend(edge.outgoing(release).map(|next| (next, depth + 1)));
                    }
                }
            }
            pass.edges.entry(package).or_default().push(edge);
        }
        let unchosen = pass.missing.keys().filter(|&&id| choices.values().all(|it| it.id != id));
        if pass.edges.len() + unchosen.count() > MAX_PACKAGES {
            return Err(Error::Refused(format!(
                "the build has more than the limit of {MAX_PACKAGES} packages"
            )));
        }
        Ok(pass)
    }

    /// `None` if that is not known until a release has been fetched.
    fn package_of(
        &self,
        request: &DependencyRequest,
        pass: &mut Pass,
    ) -> Result<Option<PackageId>> {
        let (id, author) = match &request.requirement {
            ReleaseRequirement::Range { package, .. } => return Ok(Some(package.clone())),
            ReleaseRequirement::Exact { id, author } => (id, author),
        };
        let Some(pin) = self.releases.get(id).map(|release| release.pin()) else {
            pass.missing.insert(*id, request.clone());
            return Ok(None);
        };
        check_author(pin, *author).map_err(|error| error.requested_by(request))?;
        Ok(Some(pin.package.clone()))
    }

    /// If it returns `None`, `pass` has what must be fetched first, or the conflict.
    fn choose(
        &self,
        package: &PackageId,
        edges: &[Edge],
        locked: Option<&Pin>,
        is_updated: bool,
        pass: &mut Pass,
    ) -> Option<Pin> {
        let satisfies_all =
            |pin: &&Pin| edges.iter().all(|edge| edge.request.requirement.matches(pin));
        let known = |id: &EventId| self.releases.get(id).map(|release| release.pin());
        let exact = edges.iter().find_map(|edge| match &edge.request.requirement {
            ReleaseRequirement::Exact { id, .. } => known(id),
            ReleaseRequirement::Range { .. } => None,
        });
        if let Some(pin) = exact.or(locked.filter(|pin| !is_updated && satisfies_all(pin))) {
            if !satisfies_all(&pin) {
                pass.conflict = Some(self.conflict(package, edges));
            }
            return Some(pin.clone());
        }
        // As in Go, what authors built with is preferred to what has come out since.
        let built_with: Option<Vec<_>> = edges.iter().map(|edge| edge.built_with).collect();
        if let Some(ids) = built_with.filter(|_| !is_updated) {
            let requests = edges.iter().map(|edge| edge.request.clone());
            let unknown = Vec::from_iter(
                ids.iter().copied().zip(requests).filter(|(id, _)| known(id).is_none()),
            );
            if !unknown.is_empty() {
                pass.missing.extend(unknown);
                return None;
            }
            if let Some(pin) =
                ids.iter().filter_map(known).filter(satisfies_all).max_by_key(|it| &it.version)
            {
                return Some(pin.clone());
            }
        }
        if !self.listed.contains(package) {
            pass.unlisted.insert(package.clone());
            return None;
        }
        let candidates = self.releases_of(package).map(|release| release.pin()).chain(locked);
        // The lock comes last, so it wins a tie, and no relay can take a package back in time.
        let Some(newest) =
            candidates.filter(satisfies_all).max_by(|a, b| a.version.cmp_precedence(&b.version))
        else {
            pass.conflict = Some(self.conflict(package, edges));
            return None;
        };
        if Some(newest) != locked {
            pass.conflict = pass.conflict.take().or(self.check_version_is_unique(newest).err());
        }
        Some(newest.clone())
    }

    /// Fails if its author has signed two releases with that version.
    pub(crate) fn check_version_is_unique(&self, pin: &Pin) -> Result<()> {
        let has_same_version = |other: &&Pin| other.version.cmp_precedence(&pin.version).is_eq();
        let duplicates =
            self.releases_of(&pin.package).map(|release| release.pin()).filter(has_same_version);
        let names = duplicates.map(|it| runs_release::nevent(it.id, Some(it.package.author), &[]));
        match &Vec::from_iter(names)[..] {
            [] | [_] => Ok(()),
            names => Err(Error::Refused(format!(
                "{pin} was published more than once; depend on the one that you mean by its `nevent`\n  {}",
                names.join("\n  ")
            ))),
        }
    }

    fn conflict(&self, package: &PackageId, edges: &[Edge]) -> Error {
        let line = |Edge { request, .. }: &Edge| {
            let wanted = match &request.requirement {
                ReleaseRequirement::Exact { id, .. } => {
                    format!("exactly {} ({})", self.releases[id].pin().version, &id.to_hex()[..12])
                }
                ReleaseRequirement::Range { versions, .. } => versions.to_string(),
            };
            format!("\n  {} asks for {wanted}", request.dependent)
        };
        let asked: String = edges.iter().map(line).collect();
        let versions = BTreeSet::from_iter(self.releases_of(package).map(|it| &it.pin().version));
        if versions.is_empty() {
            return self
                .relays
                .unavailable(&format!("{package} cannot be found{asked}"), "has no release of it");
        }
        let mut message = format!("no one release of {package} suits all that need it{asked}");
        if self.listed.contains(package) {
            let versions = Vec::from_iter(versions.iter().map(ToString::to_string));
            message += &format!("\n  the relays have {}", versions.join(", "));
        }
        Error::Refused(message)
    }
}

impl Edge {
    /// The edges out of the release that was chosen for this one.
    fn outgoing(&self, release: &Release) -> impl Iterator<Item = Edge> {
        let pin = release.pin();
        release.contents().dependency_requirements().map(move |(key, requirement, id)| Edge {
            request: DependencyRequest {
                dependent: format!("{} -> {pin}", self.request.dependent),
                key: key.into(),
                requirement,
            },
            from: Some(pin.package.clone()),
            built_with: Some(id),
        })
    }
}

impl Error {
    fn requested_by(self, request: &DependencyRequest) -> Error {
        let explain = |why| format!("{} needs `{}`, but {why}", request.dependent, request.key);
        match self {
            Error::Refused(why) => Error::Refused(explain(why)),
            Error::Unavailable(why) => Error::Unavailable(explain(why)),
            other => other,
        }
    }
}

fn lock_mismatch(locked: &Pin, real: &Pin) -> Error {
    Error::Refused(format!(
        "runs.lock says that release {} is {} {}, but it is {} {}; restore the file, or remove it",
        locked.id, locked.package, locked.version, real.package, real.version
    ))
}

/// Hashes cannot form a cycle, but version ranges can. This removes packages with no dependents
/// until none is left, as Kahn's algorithm does.
fn find_cycle(edges: &BTreeMap<PackageId, Vec<Edge>>) -> Option<Error> {
    let mut remaining = BTreeSet::from_iter(edges.keys());
    let dependent_of = |package: &PackageId, remaining: &BTreeSet<&PackageId>| {
        edges[package]
            .iter()
            .filter_map(|edge| edge.from.as_ref())
            .find(|it| remaining.contains(it))
    };
    while let Some(&unused) =
        remaining.iter().find(|package| dependent_of(package, &remaining).is_none())
    {
        remaining.remove(unused);
    }
    // Each remaining package has a remaining dependent, so following them finds a cycle.
    let mut chain = vec![*remaining.first()?];
    let start = loop {
        let next = dependent_of(chain.last()?, &remaining)?;
        let seen = chain.iter().position(|&package| package == next);
        chain.push(next);
        if let Some(start) = seen {
            break start;
        }
    };
    let names = Vec::from_iter(chain[start..].iter().rev().map(|package| &*package.prefix));
    Some(Error::Refused(format!(
        "packages depend on each other in a circle: {}",
        names.join(" -> ")
    )))
}
