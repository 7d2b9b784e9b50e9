//! Streams JSON into flat memory, with no tree in between. A tree takes up to a hundred times the
//! memory of the value.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::{Error, expectation, read, unknown_key, wrong_length};
use crate::{FlatMut, Name, Repr, Value};

/// With `arbitrary_precision`, `serde_json` gives a number that is no integer as an object with
/// this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

/// Reads a value into a place, as [`read`] does, but no field may be left out. So a small file
/// cannot stand for a huge value. The outer error is for input that is not JSON.
///
/// After either error, the input cannot be read any further.
pub fn read_whole<'de, D: Deserializer<'de>>(
    input: D,
    place: FlatMut<'_>,
) -> Result<Result<(), Error>, D::Error> {
    let mut type_error = None;
    let outcome = Reader { place, type_error: &mut type_error }.deserialize(input);
    type_error.map_or(outcome.map(Ok), |type_error| Ok(Err(type_error)))
}

struct Reader<'a> {
    place: FlatMut<'a>,
    /// Why the JSON is not of the type. It is kept here since serde's errors cannot gain a path.
    type_error: &'a mut Option<Error>,
}

impl Reader<'_> {
    fn scalar<E: de::Error>(mut self, json: &Json) -> Result<(), E> {
        match read(self.place.ty(), json) {
            Ok(value) => self.place.set(&value),
            Err(error) => return refuse(self.type_error, error),
        }
        Ok(())
    }

    /// Most of a large state is integers, which need no detour through text.
    fn integer<E: de::Error>(mut self, n: i128) -> Result<(), E> {
        let repr = self.place.ty().without_optional().repr().filter(|repr| repr.is_integer());
        match repr.and_then(Repr::bits).filter(|bits| bits.range().contains(&n)) {
            Some(bits) => self.place.set(&Value::Int(bits.wrap(n))),
            None => return self.scalar(&json_integer(n)),
        }
        Ok(())
    }

    fn unexpected<E: de::Error>(self, found: &str) -> Result<(), E> {
        let expected = expectation(self.place.ty().without_optional());
        refuse(self.type_error, Error::new(format!("expected {expected}, found {found}")))
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", self.place.ty())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.scalar(&Json::Null)
    }

    fn visit_bool<E: de::Error>(self, b: bool) -> Result<(), E> {
        self.scalar(&b.into())
    }

    fn visit_i64<E: de::Error>(self, n: i64) -> Result<(), E> {
        self.integer(n.into())
    }

    fn visit_u64<E: de::Error>(self, n: u64) -> Result<(), E> {
        self.integer(n.into())
    }

    fn visit_f64<E: de::Error>(self, x: f64) -> Result<(), E> {
        self.scalar(&x.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.scalar(&text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        let Some(list) = self.place.ty().without_optional().as_list() else {
            return self.unexpected("an array");
        };
        let (mut place, type_error) = (self.place.make_present(), self.type_error);
        let mut length = 0;
        while length < list.bound.capacity() as usize {
            if !list.bound.is_exact() {
                place.resize(length + 1);
            }
            let element = place.reborrow().part(length).expect("the list has room");
            match array.next_element_seed(Reader { place: element, type_error }) {
                Ok(Some(())) => length += 1,
                Ok(None) => break,
                Err(error) => return Err(inside(type_error, &format!("[{length}]"), error)),
            }
        }
        if length == list.bound.capacity() as usize {
            while array.next_element::<IgnoredAny>()?.is_some() {
                length += 1;
            }
        }
        if !list.bound.admits(length as u64) {
            return refuse(type_error, wrong_length(list, length));
        }
        place.resize(length);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let mut next_key = object.next_key_seed(Key)?;
        if next_key.as_deref() == Some(NUMBER_KEY) {
            let number = object.next_value::<String>()?.parse().map_err(de::Error::custom)?;
            return self.scalar(&Json::Number(number));
        }
        let Some(record) = self.place.ty().without_optional().as_record() else {
            return self.unexpected("an object");
        };
        let (mut place, type_error) = (self.place.make_present(), self.type_error);
        let mut is_read = vec![false; record.fields().len()];
        while let Some(key) = next_key {
            let Some((position, _)) = record.field(&key) else {
                return refuse(type_error, unknown_key(record, &key));
            };
            if std::mem::replace(&mut is_read[position], true) {
                return refuse(type_error, Error::new("the key is repeated".into()).inside(&key));
            }
            let field = place.reborrow().part(position).expect("the record has the field");
            let outcome = object.next_value_seed(Reader { place: field, type_error });
            outcome.map_err(|error| inside(type_error, &key, error))?;
            next_key = object.next_key_seed(Key)?;
        }
        match record.fields().iter().zip(is_read).find(|(_, is_read)| !is_read) {
            Some((field, _)) => {
                refuse(type_error, Error::new("it is missing".into()).inside(&field.name))
            }
            None => Ok(()),
        }
    }
}

/// Reads a key, with no allocation if it is short.
struct Key;

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Name;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Name, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Name;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Name, E> {
        Ok(key.into())
    }
}

fn json_integer(n: i128) -> Json {
    serde_json::Number::from_i128(n).expect("numbers have arbitrary precision").into()
}

fn refuse<E: de::Error>(type_error: &mut Option<Error>, error: Error) -> Result<(), E> {
    Err(E::custom(type_error.insert(error)))
}

fn inside<E>(type_error: &mut Option<Error>, step: &str, error: E) -> E {
    *type_error = type_error.take().map(|type_error| type_error.inside(step));
    error
}
