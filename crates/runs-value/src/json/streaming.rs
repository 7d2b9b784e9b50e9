//! Streams JSON into flat memory, with no tree in between. A tree takes up to a hundred times the
//! memory of the value.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::{Error, find_field, find_member, read, unexpected, wrong_length};
use crate::{EnumType, FlatMut, ListStorage, Name, Repr, Storage, Type, Value};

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
        refuse(self.type_error, unexpected(self.place.ty().without_optional(), found))
    }

    /// Reads a record or a table. The object must have each of the names once.
    fn children<'de, 'n, A: MapAccess<'de>>(
        self,
        mut object: A,
        mut next_key: Option<Name>,
        names: impl ExactSizeIterator<Item = &'n Name>,
        position_of: impl Fn(&str) -> Result<usize, Error>,
    ) -> Result<(), A::Error> {
        let (mut place, type_error) = (self.place.make_present(), self.type_error);
        let mut is_read = vec![false; names.len()];
        while let Some(key) = next_key {
            let position = position_of(&key).or_else(|error| refuse(type_error, error))?;
            if std::mem::replace(&mut is_read[position], true) {
                return refuse(type_error, Error::new("the key is repeated".into()).inside(&key));
            }
            let child = place.reborrow().part(position).expect("the position is of a child");
            let outcome = object.next_value_seed(Reader { place: child, type_error });
            outcome.map_err(|error| inside(type_error, &key, error))?;
            next_key = object.next_key_seed(Key)?;
        }
        match names.zip(is_read).find(|(_, is_read)| !is_read) {
            Some((name, _)) => refuse(type_error, missing(name)),
            None => Ok(()),
        }
    }

    /// Reads `{"damage": {"amount": 6}}`.
    fn member<'de, A: MapAccess<'de>>(
        self,
        mut object: A,
        name: Option<Name>,
        enumeration: &EnumType,
    ) -> Result<(), A::Error> {
        let Some(name) = name else { return self.unexpected("{}") };
        let (place, type_error) = (self.place.make_present(), self.type_error);
        let ty = place.ty();
        let member = find_member(enumeration, &name).or_else(|error| refuse(type_error, error))?;
        let Some(fields) = place.set_member(member) else {
            let why = Error::new("it has no fields, so it is written as a string".into());
            return refuse(type_error, why.inside(&name));
        };
        let outcome = object.next_value_seed(Reader { place: fields, type_error });
        outcome.map_err(|error| inside(type_error, &name, error))?;
        match object.next_key_seed(Key)? {
            Some(_) => refuse(type_error, unexpected(ty, "several keys")),
            None => Ok(()),
        }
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
        if let Type::TaggedUnion(enumeration) = self.place.ty().without_optional()
            && let Some(member) = enumeration.position(text)
            && let [field, ..] = enumeration.fields(member).fields()
        {
            return refuse(self.type_error, missing(&field.name).inside(text));
        }
        self.scalar(&text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        let storage = self.place.ty().without_optional().storage();
        let Storage::List(list @ ListStorage { keys: None, .. }) = storage else {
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
            return refuse(type_error, wrong_length(list.bound, length));
        }
        place.resize(length);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let first_key = object.next_key_seed(Key)?;
        if first_key.as_deref() == Some(NUMBER_KEY) {
            let number = object.next_value::<String>()?.parse().map_err(de::Error::custom)?;
            return self.scalar(&Json::Number(number));
        }
        match self.place.ty().without_optional().storage() {
            Storage::Record(record) => {
                let names = record.fields().iter().map(|field| &field.name);
                self.children(object, first_key, names, |key| find_field(record, key))
            }
            Storage::List(ListStorage { keys: Some(keys), .. }) => {
                self.children(object, first_key, keys.members.iter(), |key| find_member(keys, key))
            }
            Storage::TaggedUnion(enumeration) => self.member(object, first_key, enumeration),
            Storage::Scalar(_) | Storage::Optional { .. } | Storage::List(_) => {
                self.unexpected("an object")
            }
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

fn missing(name: &str) -> Error {
    Error::new("it is missing".into()).inside(name)
}

fn refuse<T, E: de::Error>(type_error: &mut Option<Error>, error: Error) -> Result<T, E> {
    Err(E::custom(type_error.insert(error)))
}

fn inside<E>(type_error: &mut Option<Error>, step: &str, error: E) -> E {
    *type_error = type_error.take().map(|type_error| type_error.inside(step));
    error
}
