//! The Nostr client that publishes, finds and fetches packages, and a relay for localhost.
//!
//! Relays are untrusted: an event is used only if it verifies and matches the request. Calls block,
//! and no relay is contacted until a call needs something that is not on disk.
//!
//! | Module | Job |
//! |---|---|
//! | `connection`, `pool` | The client for one relay, and for several at once. |
//! | `resolve`, `download`, `sync` | Choosing dependencies, fetching them, and writing the lock. |
//! | `publish`, `search`, `aems` | Publishing and finding releases, and AEMS events. |
//! | `key`, `settings` | The user's signing key and default relays. |
//! | `server` | The relay for localhost. |

mod aems;
mod connection;
mod download;
pub mod key;
mod pool;
mod publish;
mod resolve;
mod search;
mod server;
mod settings;
mod sync;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use nostr::{self, Keys};
use runs_release::{EventId, FileError, PackageId, RelayUrl, Release, Store, StoredPackage};

pub use crate::aems::Posted;
use crate::pool::RelayPool;
pub use crate::publish::{Draft, DraftFile, Published, RelayOutcome};
pub use crate::search::Ancestor;
pub use crate::server::LocalRelay;
pub use crate::settings::Settings;
pub use crate::sync::{Synced, Update};

/// A client for one command. It caches what the relays sent, and remembers which of them failed.
pub struct Commons {
    home: PathBuf,
    store: Store,
    relays: RelayPool,
    observer: Rc<dyn Fn(Progress)>,
    releases: BTreeMap<EventId, Arc<Release>>,
    /// The releases that were verified on disk.
    stored: BTreeMap<EventId, StoredPackage>,
    /// The packages of which `releases` has all that the relays do.
    listed: BTreeSet<PackageId>,
    seen_on: BTreeMap<EventId, BTreeSet<RelayUrl>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    /// `total` is 0 if it is not known.
    Step {
        doing: &'static str,
        done: usize,
        total: usize,
    },
    /// The step is over.
    Idle,
    Warning(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is invalid, and would be on any relay.
    #[error("{0}")]
    Refused(String),
    /// The relays could not provide it. The message says what each one did.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Key(String),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Commons {
    /// `folder` is the package being worked on, if there is one. Only the settings' relays are contacted.
    pub fn new(
        home: &Path,
        folder: Option<&Path>,
        Settings { relays, timeout }: Settings,
        observer: impl Fn(Progress) + 'static,
    ) -> Result<Commons> {
        Ok(Commons {
            home: home.into(),
            store: Store::new(home, folder),
            relays: RelayPool::new(relays, timeout)?,
            observer: Rc::new(observer),
            releases: BTreeMap::new(),
            stored: BTreeMap::new(),
            listed: BTreeSet::new(),
            seen_on: BTreeMap::new(),
        })
    }

    /// Fails if no relay is configured. Call it before asking for a password.
    pub fn check_has_relays(&self) -> Result<()> {
        match self.relays.all.is_empty() {
            true => Err(self.relays.unavailable("nothing can be sent", "")),
            false => Ok(()),
        }
    }

    /// The relays that have listed an event.
    pub fn relays_with(&self, id: EventId) -> Vec<RelayUrl> {
        self.seen_on.get(&id).into_iter().flatten().cloned().collect()
    }

    fn warn(&self, warning: String) {
        (self.observer)(Progress::Warning(warning));
    }
}
