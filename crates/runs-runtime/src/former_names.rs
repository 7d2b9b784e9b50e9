//! Reads JSON that was written before a rename, by the names that `was:` gives.
//!
//! A current name always wins over a former one, since nothing else could then name its owner.

use runs_value::{
    EnumType, Field, ListStorage, RecordType, ScalarFormat, Storage, Type, Value, json,
};
use serde_json::{Map, Value as Json};

/// As [`json::read`], but fields and members may go by their former names.
pub(crate) fn read(ty: &Type, json: &Json) -> Result<Value, json::Error> {
    json::read(ty, json).or_else(|_| json::read(ty, &update_json(ty, json)))
}

/// The field that has this name, or else that had it.
pub(crate) fn find_field<'a>(record: &'a RecordType, name: &str) -> Option<&'a Field> {
    let had_it = || record.fields().iter().find(|field| field.was.iter().any(|it| it == name));
    record.field(name).map(|(_, field)| field).or_else(had_it)
}

/// The position of the member that has this name, or else that had it.
pub(crate) fn find_member(enumeration: &EnumType, name: &str) -> Option<usize> {
    let had_it = || enumeration.was.iter().position(|was| was.iter().any(|it| it == name));
    enumeration.position(name).or_else(had_it)
}

/// The same JSON with current names. Whatever is not of the type is left for the reader to refuse.
pub(crate) fn update_json(ty: &Type, json: &Json) -> Json {
    match (ty.without_optional().storage(), json) {
        (
            Storage::Scalar(ScalarFormat::Enum(it)) | Storage::TaggedUnion(it),
            Json::String(name),
        ) => find_member(it, name).map_or(name.as_str(), |member| &it.members[member]).into(),
        (Storage::TaggedUnion(enumeration), Json::Object(object)) => update_object(object, |key| {
            let member = find_member(enumeration, key)?;
            Some((&enumeration.members[member], enumeration.payload(member)))
        }),
        (Storage::List(ListStorage { element, keys: Some(keys), .. }), Json::Object(object)) => {
            update_object(object, |key| Some((&keys.members[find_member(keys, key)?], element)))
        }
        (Storage::List(list), Json::Array(elements)) => {
            elements.iter().map(|element| update_json(list.element, element)).collect()
        }
        (Storage::Record(record), Json::Object(object)) => {
            update_object(object, |key| find_field(record, key).map(|it| (&*it.name, &it.ty)))
        }
        _ => json.clone(),
    }
}

/// `find` gives a key's current name, and the type of its value.
fn update_object<'a>(
    object: &Map<String, Json>,
    find: impl Fn(&str) -> Option<(&'a str, &'a Type)>,
) -> Json {
    let mut updated = Map::new();
    for (key, value) in object {
        // If one thing is given under two names, one stays unknown, and so is an error.
        let is_free =
            |name: &str| name == key || !(object.contains_key(name) || updated.contains_key(name));
        match find(key).filter(|(name, _)| is_free(name)) {
            Some((name, ty)) => updated.insert(name.into(), update_json(ty, value)),
            None => updated.insert(key.clone(), value.clone()),
        };
    }
    updated.into()
}
