//! Filling a constant or a state entry from its `source:`, a JSON file or an AEMS Manifestation.

use runs_ir::Site;
use runs_value::{Bound, Type, Value, json};
use serde_json::Value as Json;

use super::InferenceContext;
use crate::diagnostic::{Code, Problem};
use crate::outline::MANIFESTATION_SOURCE;
use crate::shapes::grow;

/// JSON may leave out fields, so a short file can stand for a large value.
const MAX_BYTES: u64 = 64 << 20;

/// Why data is refused, unless that has been reported elsewhere.
type DataError = Option<(Code, String)>;

impl InferenceContext<'_> {
    /// A `T[]` grows to hold the data.
    pub(super) fn read_file(&mut self, path: &str, ty: &Type, site: Site) -> Option<(Type, Value)> {
        let missing = bad_data(format!("`{path}` is not a file of this package"));
        let read = self.json_at(path, missing, site);
        let read = read.and_then(|data| self.fill(path, grown_for_json(ty, &data), &data, site));
        self.report_data_error(read, site)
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
        let read = self.json_at(text, None, site).and_then(|mut properties| {
            drop_undeclared(ty, &mut properties)
                .map_err(|error| data_mismatch(text, ty, &error))?;
            self.fill(text, ty.clone(), &properties, site)
        });
        self.report_data_error(read, site)
    }

    fn json_at(
        &mut self,
        source: &str,
        if_missing: DataError,
        site: Site,
    ) -> Result<Json, DataError> {
        let text = self.package.data(self.db).get(source).ok_or(if_missing)?;
        let text =
            text.as_ref().map_err(|why| bad_data(format!("`{source}` cannot be read: {why}")))?;
        self.charge(text.len() as u64, site).then_some(()).ok_or(None)?;
        let data = runs_files::json::from_str(text).map_err(|why| match why.is_data() {
            true => bad_data(format!("in `{source}`, {why}")),
            false => bad_data(format!("`{source}` is not JSON: {why}")),
        })?;
        if self.report.incomplete { Err(None) } else { Ok(data) }
    }

    fn fill(
        &mut self,
        source: &str,
        ty: Type,
        data: &Json,
        site: Site,
    ) -> Result<(Type, Value), DataError> {
        if ty.layout().size > MAX_BYTES {
            let message = format!("a `source:` can fill up to 64 MiB, and `{ty}` takes more");
            return Err(Some((Code::LimitExceeded, message)));
        }
        self.charge(ty.layout().size, site).then_some(()).ok_or(None)?;
        let value = json::read(&ty, data).map_err(|error| data_mismatch(source, &ty, &error))?;
        Ok((ty, value))
    }

    fn report_data_error<T>(&mut self, outcome: Result<T, DataError>, site: Site) -> Option<T> {
        self.report.incomplete |= outcome.is_err();
        if let Err(Some((code, message))) = &outcome {
            self.report(Problem::new(*code, site, message));
        }
        outcome.ok()
    }
}

/// A type whose `T[]`s are large enough for the arrays of some JSON.
pub(crate) fn grown_for_json(ty: &Type, data: &Json) -> Type {
    let Some(list) = ty.without_optional().as_list() else { return ty.clone() };
    let elements: Vec<&Json> = match (data, &list.keys) {
        (Json::Array(elements), None) => elements.iter().collect(),
        (Json::Object(entries), Some(_)) => entries.values().collect(),
        _ => return ty.clone(),
    };
    let element =
        elements.iter().fold(list.element.clone(), |ty, element| grown_for_json(&ty, element));
    grow(ty, &Type::list(element, Bound::Exactly(elements.len().try_into().unwrap_or(u32::MAX))))
}

fn data_mismatch(source: &str, ty: &Type, error: &json::Error) -> DataError {
    bad_data(format!("`{source}` does not fit `{ty}`: {error}"))
}

fn bad_data(message: String) -> DataError {
    Some((Code::BadData, message))
}

/// As with any shape, properties that the record does not declare are no concern of its own, and
/// each field needs one unless a literal could leave it out.
fn drop_undeclared(ty: &Type, value: &mut Json) -> Result<(), json::Error> {
    let (Some(record), Some(object)) = (ty.without_optional().as_record(), value.as_object_mut())
    else {
        return Ok(());
    };
    object.retain(|name, _| record.field(name).is_some());
    record.fields().iter().try_for_each(|field| {
        let message = "there is no such property, and the field has no default".into();
        let checked = match object.get_mut(&*field.name) {
            Some(inner) => drop_undeclared(&field.ty, inner),
            None if field.may_be_left_out() => Ok(()),
            None => Err(json::Error { path: String::new(), message }),
        };
        checked.map_err(|error| error.inside(&field.name))
    })
}
