//! One moment of a game, with enough of its types to move into a program that has changed since.

mod types;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use runs_files::write_atomically;
use runs_ir::{Name, Region, Type, Value, json, state_hash};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub(crate) use self::types::Types;
use super::{FileError, MAX_JSON_BYTES, NOT_UTF8, RECORDING, SAVE, TOO_LARGE};
use super::{to_line, without_bom};
use crate::engine::Code;
use crate::migration::{carry, carry_names};
use crate::moment::Moment;
use crate::{ChangeKind, Migration};

/// Leaves room to count on for ever, and is exact in a reader that has only doubles.
const MAX_TICK: u64 = 1 << 53;
const CUT_SHORT: &str = "it is cut short";

/// From [`Runner::save`](crate::Runner::save) or a file. It can go to another thread to be written.
#[derive(Debug, Clone)]
pub struct Save {
    tick: u64,
    seed: u64,
    given: Vec<Name>,
    /// For each of [`Region::ALL`].
    regions: [(Type, Value); 3],
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u64,
    tick: u64,
    seed: u64,
    hash: Option<String>,
    state: Json,
    inputs: Json,
    given: Vec<String>,
    produces: Json,
    types: Types,
}

impl Save {
    pub fn read(path: &Path) -> Result<Save, FileError> {
        let error = |reason: String| FileError::new("load", path, reason);
        let mut bytes = Vec::new();
        let read = |file: File| file.take(MAX_JSON_BYTES as u64 + 1).read_to_end(&mut bytes);
        let length = File::open(path).and_then(read).map_err(|it| error(it.to_string()))?;
        if length > MAX_JSON_BYTES {
            return Err(error(TOO_LARGE.into()));
        }
        let text = without_bom(match str::from_utf8(&bytes) {
            Ok(text) => text,
            Err(why) if why.error_len().is_none() => return Err(error(CUT_SHORT.into())),
            Err(_) => return Err(error(NOT_UTF8.into())),
        });
        let parsed = serde_json::from_str(text).map_err(|why| match why.is_eof() {
            true => CUT_SHORT.into(),
            false => format!("it is not a save, or it is damaged: {why}"),
        });
        let object = parsed.or_else(|reason| recording_header(text).ok_or(reason));
        object.and_then(Save::from_json).map_err(error)
    }

    /// The path has its old contents or the whole save, whatever happens.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        let written = self.to_json().and_then(|it| write_atomically(path, &to_line(&it)?));
        written.map(drop).map_err(|error| FileError::new("write", path, error))
    }

    /// How many ticks were complete.
    pub fn ticks(&self) -> u64 {
        self.tick
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn state(&self) -> Json {
        let (ty, value) = &self.regions[Region::State as usize];
        json::write(ty, value)
    }

    /// Changes nothing unless the new state is of the saved one's type.
    pub fn set_state(&mut self, state: &Json) -> Result<(), json::Error> {
        let (ty, value) = &mut self.regions[Region::State as usize];
        *value = check_whole(ty, state).and_then(|()| json::read(ty, state))?;
        Ok(())
    }

    pub(crate) fn of(moment: &Moment, seed: u64) -> Save {
        let Moment { at, memory, given, .. } = moment;
        let regions = Region::ALL.map(|region| (memory.ty(region).clone(), memory.get(region)));
        Save { tick: at.tick, seed, given: given.clone(), regions }
    }

    pub(crate) fn restore(&self, code: &Arc<Code>) -> (Moment, Migration) {
        let mut moment = Moment::blank(code);
        moment.at.tick = self.tick;
        moment.given = carry_names(&self.regions[0].0, &self.given, &code.game.tick.requires);
        let [inputs, state, _] = Region::ALL.map(|region| {
            let (ty, value) = &self.regions[region as usize];
            let mut changes = carry(ty, value, &mut moment.memory, region);
            // A file does not say what the defaults were.
            changes.retain(|change| change.kind != ChangeKind::DefaultChanged);
            changes
        });
        (moment, Migration { state, inputs })
    }

    pub(super) fn to_json(&self) -> io::Result<Json> {
        let types =
            Types::of(self.regions.each_ref().map(|(ty, _)| ty)).map_err(io::Error::other)?;
        let [inputs, state, produces] = self.regions.each_ref().map(|(ty, it)| json::write(ty, it));
        let stored = Stored {
            format: SAVE.name.into(),
            version: SAVE.version,
            tick: self.tick,
            seed: self.seed,
            hash: Some(self.hash()),
            state,
            inputs,
            given: self.given.iter().map(Name::to_string).collect(),
            produces,
            types,
        };
        Ok(serde_json::to_value(stored)?)
    }

    pub(super) fn from_json(object: Json) -> Result<Save, String> {
        SAVE.check(&object)?;
        let damaged = |why: String| format!("the save is damaged: {why}");
        let stored: Stored =
            serde_json::from_value(object).map_err(|it| damaged(it.to_string()))?;
        if stored.tick > MAX_TICK {
            return Err(damaged("its `tick` is too large".into()));
        }
        let [inputs, state, produces] = stored.types.resolve().map_err(damaged)?;
        let read = |key, ty: Type, object: &Json| {
            let value = check_whole(&ty, object).and_then(|()| json::read(&ty, object));
            value.map(|value| (ty, value)).map_err(|error| damaged(error.inside(key).to_string()))
        };
        let regions = [
            read("inputs", inputs, &stored.inputs)?,
            read("state", state, &stored.state)?,
            read("produces", produces, &stored.produces)?,
        ];
        let given = stored.given.iter().map(Name::new).collect();
        let save = Save { tick: stored.tick, seed: stored.seed, given, regions };
        if stored.hash.is_some_and(|hash| hash != save.hash()) {
            let why = "its state does not match its `hash`; if you edited it, remove that key";
            return Err(damaged(why.into()));
        }
        Ok(save)
    }

    fn hash(&self) -> String {
        let (ty, value) = &self.regions[Region::State as usize];
        state_hash(ty, value)
    }
}

/// The first line, if it begins a recording. Reading that as a save gives the most useful error.
fn recording_header(text: &str) -> Option<Json> {
    let first: Json = text.lines().next()?.parse().ok()?;
    (first["format"] == RECORDING.name).then_some(first)
}

/// A save leaves out no field, so a small file cannot stand for a huge value.
fn check_whole(ty: &Type, value: &Json) -> Result<(), json::Error> {
    match (ty.without_optional(), value) {
        (Type::Record(record), Json::Object(object)) => {
            record.fields().iter().try_for_each(|field| {
                let missing =
                    || json::Error { path: String::new(), message: "it is missing".into() };
                let part = object.get(&*field.name).ok_or_else(missing);
                part.and_then(|it| check_whole(&field.ty, it)).map_err(|it| it.inside(&field.name))
            })
        }
        (Type::List(list), Json::Array(elements)) => (0..).zip(elements).try_for_each(|(i, it)| {
            check_whole(&list.element, it).map_err(|error| error.inside(&format!("[{i}]")))
        }),
        _ => Ok(()),
    }
}
