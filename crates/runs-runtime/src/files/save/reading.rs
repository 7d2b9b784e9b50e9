//! Reading a save in one pass, straight into flat memory.

use std::collections::HashSet;
use std::fmt::{self, Display};

use runs_value::{FlatBuf, MAX_STATE_BYTES, Name, Region, Type, TypeTable, json, state_hash};
use serde::Deserialize;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor,
};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::Save;
use crate::files::format::{self, SAVE};

/// Leaves room to count on for ever, and is exact in a reader that has only doubles.
const MAX_TICK: u64 = 1 << 53;
/// For each of [`Region::ALL`].
const REGION_KEYS: [&str; 3] = ["inputs", "state", "produces"];

impl<'de> Deserialize<'de> for Save {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Save, D::Error> {
        input.deserialize_map(PartialSave::default())
    }
}

/// What has been read so far. The keys may come in any order.
#[derive(Default)]
struct PartialSave {
    format: Json,
    version: Json,
    types: Option<[Type; 3]>,
    regions: [Option<Values>; 3],
    /// The others, which are parsed once the file is known to be a save of a known version.
    texts: Vec<(String, Box<RawValue>)>,
}

enum Values {
    Read(FlatBuf),
    /// They came before their types, as in version 1.
    Text(Box<RawValue>),
}

impl<'de> Visitor<'de> for PartialSave {
    type Value = Save;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a save")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Save, A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = object.next_key::<String>()? {
            if !seen.insert(key.clone()) {
                return Err(damaged(runs_files::json::repeated_key::<A::Error>(&key)));
            }
            let region = REGION_KEYS.iter().position(|it| *it == key);
            match (key.as_str(), region, &self.types) {
                ("format", ..) => {
                    self.format = object.next_value::<format::Buffered<_>>()?.0;
                    SAVE.check_name(&self.format).map_err(de::Error::custom)?;
                }
                ("version", ..) => self.version = object.next_value::<format::Buffered<_>>()?.0,
                (_, Some(i), Some(types)) => {
                    let values = object.next_value_seed(RegionSeed(REGION_KEYS[i], &types[i]))?;
                    self.regions[i] = Some(Values::Read(values));
                }
                (_, Some(i), None) => self.regions[i] = Some(Values::Text(object.next_value()?)),
                ("tick" | "seed" | "hash" | "given" | "types", ..) => {
                    self.texts.push((key.clone(), object.next_value()?));
                    if key == "types" && seen.contains("format") && seen.contains("version") {
                        self.types = Some(self.read_types()?);
                    }
                }
                _ => _ = object.next_value::<format::Buffered<IgnoredAny>>()?,
            }
        }
        self.finish()
    }
}

impl PartialSave {
    fn read_types<E: de::Error>(&self) -> Result<[Type; 3], E> {
        SAVE.check_name(&self.format).and(SAVE.check_version(&self.version)).map_err(E::custom)?;
        self.required::<TypeTable, E>("types")?.resolve().map_err(damaged)
    }

    fn finish<E: de::Error>(mut self) -> Result<Save, E> {
        let types = self.types.take().map_or_else(|| self.read_types(), Ok)?;
        let (tick, seed) = (self.required("tick")?, self.required("seed")?);
        if tick > MAX_TICK {
            return Err(damaged("its `tick` is too large"));
        }
        let given = self.required::<Vec<String>, E>("given")?.iter().map(Name::new).collect();
        let hash: Option<String> = self.optional("hash")?.flatten();
        let [inputs, state, produces] = [0, 1, 2].map(|i| match self.regions[i].take() {
            Some(Values::Read(values)) => Ok(values),
            Some(Values::Text(text)) => RegionSeed(REGION_KEYS[i], &types[i])
                .deserialize(&mut format::deserializer(text.get().as_bytes()))
                .map_err(|error| E::custom(format::without_position(&error))),
            None => Err(damaged(E::missing_field(REGION_KEYS[i]))),
        });
        let regions = [inputs?, state?, produces?];
        if hash.is_some_and(|hash| hash != state_hash(regions[Region::State as usize].flat())) {
            return Err(damaged(
                "its state does not match its `hash`; if you edited it, remove that key",
            ));
        }
        Ok(Save { tick, seed, given, regions, continues: None })
    }

    fn required<T: DeserializeOwned, E: de::Error>(&self, key: &'static str) -> Result<T, E> {
        self.optional(key)?.ok_or_else(|| damaged(E::missing_field(key)))
    }

    fn optional<T: DeserializeOwned, E: de::Error>(&self, key: &str) -> Result<Option<T>, E> {
        let text = self.texts.iter().find(|(name, _)| name == key);
        let parsed = text.map(|(_, text)| runs_files::json::from_str(text.get())).transpose();
        parsed.map_err(|error| damaged(format!("`{key}`: {}", format::without_position(&error))))
    }
}

/// Reads the values under a key, which are of that type.
struct RegionSeed<'a>(&'static str, &'a Type);

impl<'de> DeserializeSeed<'de> for RegionSeed<'_> {
    type Value = FlatBuf;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<FlatBuf, D::Error> {
        let RegionSeed(key, ty) = self;
        if ty.layout().size > MAX_STATE_BYTES {
            return Err(damaged(format!("`{key}` would take more than 1 GiB")));
        }
        let mut values = FlatBuf::zeroed(ty.clone()).map_err(de::Error::custom)?;
        let read = json::read_whole(input, values.flat_mut())?;
        read.map(|()| values).map_err(|error| damaged(error.inside(key)))
    }
}

fn damaged<E: de::Error>(why: impl Display) -> E {
    E::custom(format!("the save is damaged: {why}"))
}
