//! Reads JSON and paths that were written before a rename, by the names that `was:` gives.
//!
//! A current name always wins over a former one, since nothing else could then name its owner.

use runs_value::{RecordType, Type, Value, json};
use serde_json::{Map, Value as Json};

/// As [`json::read`], but fields and members may go by their former names.
pub(crate) fn read(ty: &Type, json: &Json) -> Result<Value, json::Error> {
    json::read(ty, json).or_else(|_| json::read(ty, &update_json(ty, json)))
}

/// The position of the field that has this name, or else that had it.
fn find_field(record: &RecordType, name: &str) -> Option<usize> {
    let had_it = || record.fields().iter().position(|field| field.was.iter().any(|it| it == name));
    record.field(name).map(|(position, _)| position).or_else(had_it)
}

/// The same JSON with current names. Whatever is not of the type is left for the reader to refuse.
pub(crate) fn update_json(ty: &Type, json: &Json) -> Json {
    match (ty.without_optional(), json) {
        (Type::Enum(enumeration), Json::String(name)) if enumeration.position(name).is_none() => {
            let position = enumeration.was.iter().position(|was| was.iter().any(|it| it == name));
            position.map_or(name.as_str(), |position| &enumeration.members[position]).into()
        }
        (Type::List(list), Json::Array(elements)) => {
            elements.iter().map(|element| update_json(&list.element, element)).collect()
        }
        (Type::Record(record), Json::Object(object)) => {
            let mut updated = Map::new();
            for (key, value) in object {
                let field = find_field(record, key).map(|position| &record.fields()[position]);
                // If a field is given under two names, one stays unknown, and so is an error.
                let is_free = |name: &str| {
                    name == key || !(object.contains_key(name) || updated.contains_key(name))
                };
                match field.filter(|field| is_free(&field.name)) {
                    Some(it) => updated.insert(it.name.to_string(), update_json(&it.ty, value)),
                    None => updated.insert(key.clone(), value.clone()),
                };
            }
            updated.into()
        }
        _ => json.clone(),
    }
}

/// The same path, such as `ships[2].fuel`, with current names, as far as the type has them.
pub(crate) fn update_path(whole: &Type, path: &str) -> String {
    let mut ty = Some(whole);
    let segments = path.split('.').map(|segment| {
        let (name, indices) = segment.split_at(segment.find('[').unwrap_or(segment.len()));
        let record = ty.and_then(|ty| ty.innermost().as_record());
        let field = record.and_then(|record| Some(&record.fields()[find_field(record, name)?]));
        ty = field.map(|field| &field.ty);
        format!("{}{indices}", field.map_or(name, |field| &field.name))
    });
    segments.collect::<Vec<_>>().join(".")
}
