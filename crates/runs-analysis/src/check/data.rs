//! Filling a constant or a state entry from its `source:`, a JSON file or an AEMS Manifestation.

use runs_ir::{Bound, Site, Type, Value, json};
use serde_json::Value as Json;

use super::Checker;
use super::allowance::overdrawn;
use crate::diagnostic::{Code, Problem};
use crate::shapes::grow;

/// What a Manifestation's `source:` starts with. The whole of it is a key of the package's `data`,
/// whose text is the properties as a JSON object.
pub const MANIFESTATION_SOURCE: &str = "aems:manifestation/";

/// JSON may leave out fields, so a short file can stand for a large value.
const MOST_BYTES: u64 = 64 << 20;

/// Why data is refused, unless that has been reported elsewhere.
type Refusal = Option<(Code, String)>;

impl Checker<'_> {
    /// A `T[]` grows to hold the data.
    pub(super) fn read_file(&mut self, path: &str, ty: &Type, site: Site) -> Option<(Type, Value)> {
        let missing = bad(format!("`{path}` is not a file of this package"));
        let read = self.json_at(path, missing);
        let read = read.and_then(|data| self.fill(path, grown_for_json(ty, &data), &data));
        self.unless_refused(read, site)
    }

    pub(super) fn read_reference(
        &mut self,
        text: &str,
        ty: &Type,
        site: Site,
    ) -> Option<(Type, Value)> {
        if !text.starts_with(MANIFESTATION_SOURCE) {
            let message = format!("`{text}` is not a source that can be read");
            self.report(Problem::new(Code::Unsupported, site, message).help(
                "name a JSON file of the package, as in `source: \"data/level.json\"`, \
                 or a line of `[aems]`, as in `source: aems:manifestation/needle`",
            ));
            return None;
        }
        // With no entry it has not been fetched, which the manifest reports.
        let read = self.json_at(text, None).and_then(|mut properties| {
            narrow(ty, &mut properties).map_err(|error| misfit(text, ty, &error))?;
            self.fill(text, ty.clone(), &properties)
        });
        self.unless_refused(read, site)
    }

    fn json_at(&mut self, source: &str, if_missing: Refusal) -> Result<Json, Refusal> {
        let text = self.package.data(self.db).get(source).ok_or(if_missing)?;
        let text = text.as_ref().map_err(|why| bad(format!("`{source}` cannot be read: {why}")))?;
        self.pay_for_bytes(text.len() as u64)?;
        let data = runs_files::json::from_str(text).map_err(|why| match why.is_data() {
            true => bad(format!("in `{source}`, {why}")),
            false => bad(format!("`{source}` is not JSON: {why}")),
        })?;
        if self.report.incomplete { Err(None) } else { Ok(data) }
    }

    fn fill(&mut self, source: &str, ty: Type, data: &Json) -> Result<(Type, Value), Refusal> {
        if ty.layout().size > MOST_BYTES {
            let message = format!("a `source:` can fill up to 64 MiB, and `{ty}` takes more");
            return Err(Some((Code::LimitExceeded, message)));
        }
        self.pay_for_bytes(ty.layout().size)?;
        let value = json::read(&ty, data).map_err(|error| misfit(source, &ty, &error))?;
        Ok((ty, value))
    }

    fn pay_for_bytes(&mut self, bytes: u64) -> Result<(), Refusal> {
        if self.pay(bytes) { Ok(()) } else { Err(Some((Code::LimitExceeded, overdrawn()))) }
    }

    fn unless_refused<T>(&mut self, outcome: Result<T, Refusal>, site: Site) -> Option<T> {
        self.report.incomplete |= outcome.is_err();
        if let Err(Some((code, message))) = &outcome {
            self.report(Problem::new(*code, site, message));
        }
        outcome.ok()
    }
}

/// A type whose `T[]`s are large enough for the arrays of some JSON.
pub(crate) fn grown_for_json(ty: &Type, data: &Json) -> Type {
    let (Some(list), Some(elements)) = (ty.without_optional().as_list(), data.as_array()) else {
        return ty.clone();
    };
    let element =
        elements.iter().fold(list.element.clone(), |ty, element| grown_for_json(&ty, element));
    grow(ty, &Type::list(element, Bound::Exactly(elements.len().try_into().unwrap_or(u32::MAX))))
}

fn misfit(source: &str, ty: &Type, error: &json::Error) -> Refusal {
    bad(format!("`{source}` does not fit `{ty}`: {error}"))
}

fn bad(message: String) -> Refusal {
    Some((Code::BadData, message))
}

/// As with any shape, properties that the record does not declare are no concern of its own, and
/// each field needs one unless a literal could leave it out.
fn narrow(ty: &Type, value: &mut Json) -> Result<(), json::Error> {
    let (Some(record), Some(object)) = (ty.without_optional().as_record(), value.as_object_mut())
    else {
        return Ok(());
    };
    object.retain(|name, _| record.field(name).is_some());
    record.fields().iter().try_for_each(|field| {
        let message = "there is no such property, and the field has no default".into();
        let narrowed = match object.get_mut(&*field.name) {
            Some(inner) => narrow(&field.ty, inner),
            None if field.may_be_left_out() => Ok(()),
            None => Err(json::Error { path: String::new(), message }),
        };
        narrowed.map_err(|error| error.inside(&field.name))
    })
}
