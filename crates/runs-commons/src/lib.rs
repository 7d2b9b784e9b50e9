//! Publishing, finding and fetching packages over Nostr, and a relay for one machine.
//!
//! Nothing that a relay says is believed: an event counts only if it verifies and was asked for.
//! Calls block, and no relay is contacted until one of them needs something that is not on disk.

mod aems;
mod download;
mod find;
pub mod key;
mod publish;
mod relay;
mod relays;
mod resolve;
mod server;
mod settings;
mod sync;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use nostr::{self, Keys};
use runs_release::{EventId, FileError, PackageId, RelayUrl, Release, Store, Stored};

pub use crate::aems::Posted;
pub use crate::find::Ancestor;
pub use crate::publish::{Answer, Draft, DraftFile, Published};
use crate::relays::Relays;
pub use crate::server::LocalRelay;
pub use crate::settings::Settings;
pub use crate::sync::{Synced, Update};

/// One command's dealings with some relays. It remembers what they sent, and which of them failed.
pub struct Commons {
    home: PathBuf,
    store: Store,
    relays: Relays,
    observer: Rc<dyn Fn(Progress)>,
    releases: BTreeMap<EventId, Arc<Release>>,
    /// The releases that were found sound on disk.
    stored: BTreeMap<EventId, Stored>,
    /// The packages of which `releases` has all that the relays do.
    listed: BTreeSet<PackageId>,
    sightings: BTreeMap<EventId, BTreeSet<RelayUrl>>,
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
    /// What was asked for is wrong, and would be on any relay.
    #[error("{0}")]
    Refused(String),
    /// The relays did not serve. The message says what each did.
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
            relays: Relays::new(relays, timeout)?,
            observer: Rc::new(observer),
            releases: BTreeMap::new(),
            stored: BTreeMap::new(),
            listed: BTreeSet::new(),
            sightings: BTreeMap::new(),
        })
    }

    /// So that no password is asked for in vain.
    pub fn check_has_relays(&self) -> Result<()> {
        match self.relays.all.is_empty() {
            true => Err(self.relays.blame("nothing can be sent", "")),
            false => Ok(()),
        }
    }

    /// The relays that have listed an event.
    pub fn relays_with(&self, id: EventId) -> Vec<RelayUrl> {
        self.sightings.get(&id).into_iter().flatten().cloned().collect()
    }

    fn warn(&self, warning: String) {
        (self.observer)(Progress::Warning(warning));
    }
}
