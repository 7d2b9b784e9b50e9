//! AEMS events: their kinds and addresses, and conversion between `property` tags and JSON.

use nostr::{Kind, Tag, TagKind};
use serde_json::{Map, Value as Json};

use crate::{Coordinate, Event, FromBech32, Nip19Coordinate, printable};

pub const ENTITY: Kind = Kind::Custom(30050);
pub const MANIFESTATION: Kind = Kind::Custom(30051);
pub const ASSET: Kind = Kind::Custom(30052);
pub const STATE: Kind = Kind::Custom(30053);

/// An `naddr` cannot hold a longer one.
pub const MAX_IDENTIFIER_BYTES: usize = 255;

const PROPERTY: &str = "property";
/// The most dot-separated parts in a property's name.
const MAX_NESTING: usize = 32;

pub fn address(event: &Event) -> Coordinate {
    Coordinate::new(event.kind, event.pubkey)
        .identifier(event.tags.identifier().unwrap_or_default())
}

/// Reads the `naddr` of an event of that kind.
pub fn read_naddr(text: &str, kind: Kind) -> Result<Nip19Coordinate, String> {
    let name = Nip19Coordinate::from_bech32(text.trim().trim_start_matches("nostr:"));
    match name.map_err(|_| "it is not a whole `naddr`; it may have been cut short or mistyped")? {
        name if name.kind == kind => Ok(name),
        name => Err(format!("it names an event of kind {}, and {kind} is needed", name.kind)),
    }
}

pub fn check_manifestation(event: &Event) -> Result<(), String> {
    event.verify().map_err(|_| "its id or its signature is wrong")?;
    if event.kind != MANIFESTATION {
        return Err(format!("it is of kind {}, not {MANIFESTATION}", event.kind));
    }
    if address(event).identifier.len() > MAX_IDENTIFIER_BYTES {
        return Err("its `d` tag is longer than 255 bytes".into());
    }
    properties(event).map(drop)
}

/// An event's properties as an object. A dot in a name means a nested object.
pub fn properties(event: &Event) -> Result<Map<String, Json>, String> {
    let mut all = Map::new();
    for tag in event.tags.iter().map(Tag::as_slice) {
        let (name, text, ty) = match tag {
            [kind, name, text, rest @ ..] if kind == PROPERTY => (name, text, rest.first()),
            _ => continue,
        };
        let error_for = |problem: &str| format!("the property `{}` {problem}", printable(name));
        let value =
            read_value(text, ty.map(String::as_str)).map_err(|problem| error_for(&problem))?;
        let mut steps: Vec<_> = name.split('.').collect();
        if steps.len() > MAX_NESTING {
            return Err(error_for("is nested too deeply"));
        }
        let last = steps.pop().unwrap_or_default();
        let object = steps.into_iter().try_fold(&mut all, |object, step| {
            object.entry(step).or_insert_with(|| Map::new().into()).as_object_mut()
        });
        if object.is_none_or(|object| object.insert(last.into(), value).is_some()) {
            return Err(error_for("is given twice"));
        }
    }
    Ok(all)
}

/// The tags that [`properties`] reads back as this object.
pub fn property_tags(object: &Map<String, Json>) -> Vec<Tag> {
    let mut tags = Vec::new();
    flatten("", object, &mut tags);
    tags
}

fn flatten(prefix: &str, object: &Map<String, Json>, tags: &mut Vec<Tag>) {
    for (key, value) in object {
        let name = format!("{prefix}{key}");
        let (text, ty) = match value {
            Json::Object(inner) if !inner.is_empty() => {
                flatten(&format!("{name}."), inner, tags);
                continue;
            }
            Json::String(text) => (text.clone(), "string"),
            Json::Bool(flag) => (flag.to_string(), "boolean"),
            Json::Number(number) if is_integer(number) => (number.to_string(), "integer"),
            Json::Number(number) => (number.to_string(), "float"),
            other => (other.to_string(), "json"),
        };
        tags.push(Tag::custom(TagKind::custom(PROPERTY), [name, text, ty.into()]));
    }
}

fn read_value(text: &str, ty: Option<&str>) -> Result<Json, String> {
    let json = match runs_files::json::from_str::<Json>(text) {
        Err(error) if error.is_data() && ty == Some("json") => {
            return Err(format!("is malformed: {}", printable(&error.to_string())));
        }
        other => other.ok(),
    };
    match (ty, json) {
        (Some("integer"), Some(Json::Number(number))) if is_integer(&number) => Ok(number.into()),
        (Some("float" | "number") | None, Some(Json::Number(number))) => Ok(number.into()),
        (Some("boolean") | None, Some(Json::Bool(flag))) => Ok(flag.into()),
        (Some("json"), Some(value)) => Ok(value),
        (Some(ty @ ("integer" | "float" | "number" | "boolean" | "json")), _) => {
            Err(format!("is said to be of type {ty}, but is `{}`", printable(text)))
        }
        _ => Ok(text.into()),
    }
}

fn is_integer(number: &serde_json::Number) -> bool {
    !number.as_str().contains(['.', 'e', 'E'])
}
