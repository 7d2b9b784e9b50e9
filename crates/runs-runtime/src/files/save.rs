//! A serializable snapshot, with enough of its types to migrate into a program that has changed.
//!
//! A stored field goes in `Save`, `SaveRef` and `Stored`. `reading` must list its key, since it
//! skips unknown ones, and must do without it in an older save. Recordings embed saves, so raise
//! both versions in `format`, and add a sample of each to `test-data/formats`.

mod reading;

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_files::Output;
use runs_value::{Flat, FlatBuf, MemoryError, Name, Region, TypeTable, json, state_hash};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;
use serde_json::error::Category;

use super::format::{self, NOT_UTF8, SAVE, SAVE_FILE};
use super::{BUFFER_BYTES, FileError, FileVersion};
use crate::engine::CodeVersion;
use crate::snapshot::Snapshot;
use crate::{ChangeKind, Migration};

/// From [`Runner::save`](crate::Runner::save) or a file. It can go to another thread to be written.
#[derive(Debug, Clone)]
pub struct Save {
    tick: u64,
    seed: u64,
    given: Vec<Name>,
    /// For each of [`Region::ALL`].
    regions: [FlatBuf; 3],
    /// The file that this was read or played on from, with no value lost since.
    continues: Option<FileVersion>,
}

/// A save that borrows its values, so that writing one takes no copy of the state.
pub(crate) struct SaveRef<'a> {
    tick: u64,
    seed: u64,
    given: &'a [Name],
    regions: [Flat<'a>; 3],
    continues: Option<&'a FileVersion>,
}

/// The types come before the values, so that a reader need not hold the text.
#[derive(Serialize)]
struct Stored<'a> {
    format: &'static str,
    version: u64,
    tick: u64,
    seed: u64,
    hash: String,
    types: TypeTable,
    given: Vec<&'a str>,
    inputs: Flat<'a>,
    produces: Flat<'a>,
    state: Flat<'a>,
}

impl Save {
    pub fn read(path: &Path) -> Result<Save, FileError> {
        let error = |reason: String| FileError::new("load", path, reason);
        let open = || -> io::Result<_> {
            let mut reader = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
            let version = FileVersion::of(path, &reader.get_ref().metadata()?);
            Ok((format::skip_bom(&mut reader)?, version, reader))
        };
        let (is_utf8, continues, reader) = open().map_err(|why| error(why.to_string()))?;
        if !is_utf8 {
            return Err(error(NOT_UTF8.into()));
        }
        let mut input = format::deserializer(reader);
        let save = Save::deserialize(&mut input).and_then(|save| input.end().map(|()| save));
        save.map(|save| Save { continues, ..save }).map_err(|why| {
            error(match why.classify() {
                Category::Eof => "it is cut short".into(),
                Category::Syntax => format!("it is not a save, or it is damaged: {why}"),
                Category::Data | Category::Io => format::without_position(&why),
            })
        })
    }

    /// The path has its old contents or the whole save, whatever happens. Only a save is replaced.
    /// Unless this goes on from that save with nothing lost, it is kept at the path that this gives.
    pub fn write(&self, path: &Path) -> Result<Option<PathBuf>, FileError> {
        self.borrowed().write(path)
    }

    /// How many ticks were complete.
    pub fn ticks(&self) -> u64 {
        self.tick
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn state(&self) -> Json {
        self.regions[Region::State as usize].to_json()
    }

    /// Changes nothing unless the new state is of the saved one's type.
    pub fn set_state(&mut self, state: &Json) -> Result<(), json::Error> {
        let mut new = self.regions[Region::State as usize].clone();
        json::read_whole(state, new.flat_mut()).expect("it is JSON")?;
        self.regions[Region::State as usize] = new;
        Ok(())
    }

    pub(crate) fn of(snapshot: &Snapshot, seed: u64) -> Save {
        Save::try_of(snapshot, seed).expect("there is memory for a copy of the state")
    }

    pub(crate) fn try_of(snapshot: &Snapshot, seed: u64) -> Result<Save, MemoryError> {
        let [inputs, state, produces] = snapshot.regions().map(|region| {
            let mut copy = FlatBuf::zeroed(region.ty().clone())?;
            copy.flat_mut().copy_from(region);
            Ok::<_, MemoryError>(copy)
        });
        let (given, continues) = (snapshot.given.clone(), snapshot.continues.clone());
        Ok(Save {
            tick: snapshot.at.tick,
            seed,
            given,
            regions: [inputs?, state?, produces?],
            continues,
        })
    }

    pub(crate) fn restore(&self, code: &Arc<CodeVersion>) -> (Snapshot, Migration) {
        let mut snapshot =
            Snapshot { continues: self.continues.clone(), ..Snapshot::with_defaults(code) };
        snapshot.at.tick = self.tick;
        let mut migration = snapshot.take_values(self.borrowed().regions, &self.given);
        // A file does not say what the defaults were.
        for changes in [&mut migration.state, &mut migration.inputs] {
            changes.retain(|change| change.kind != ChangeKind::DefaultChanged);
        }
        (snapshot, migration)
    }

    fn borrowed(&self) -> SaveRef<'_> {
        let Save { tick, seed, given, regions, continues } = self;
        let regions = regions.each_ref().map(FlatBuf::flat);
        SaveRef { tick: *tick, seed: *seed, given, regions, continues: continues.as_ref() }
    }
}

impl<'a> SaveRef<'a> {
    pub(crate) fn of(snapshot: &'a Snapshot, seed: u64) -> SaveRef<'a> {
        let (given, continues) = (&snapshot.given, snapshot.continues.as_ref());
        SaveRef { tick: snapshot.at.tick, seed, given, regions: snapshot.regions(), continues }
    }

    /// As [`Save::write`].
    pub(crate) fn write(&self, path: &Path) -> Result<Option<PathBuf>, FileError> {
        let write = || -> io::Result<_> {
            let draft = Output::new(path, SAVE_FILE)?.draft()?;
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, draft.file());
            serde_json::to_writer(&mut out, self)?;
            out.write_all(b"\n")?;
            out.into_inner()?;
            if self.continues.is_some_and(|loaded| loaded.is_at(path)) {
                return draft.commit().map(|_| None);
            }
            let (_, backup) = draft.commit_with_backup()?;
            backup.map_or(Ok(None), runs_files::Backup::unless_same)
        };
        write().map_err(|error| FileError::new("write", path, error))
    }
}

impl Serialize for Save {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.borrowed().serialize(out)
    }
}

impl Serialize for SaveRef<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let [inputs, state, produces] = self.regions;
        let stored = Stored {
            format: SAVE.name,
            version: SAVE.version,
            tick: self.tick,
            seed: self.seed,
            hash: state_hash(state),
            types: TypeTable::of(self.regions.map(Flat::ty)),
            given: self.given.iter().map(Name::as_str).collect(),
            inputs,
            produces,
            state,
        };
        stored.serialize(out)
    }
}
