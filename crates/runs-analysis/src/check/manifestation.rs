//! Filling a constant or a state entry from an AEMS Manifestation.

use runs_ir::{Type, Value, json};
use serde_json::Value as Json;

use super::Checker;

/// What such a `source:` starts with. The whole of it is a key of the package's `data`, whose text
/// is the properties as a JSON object.
pub const MANIFESTATION_SOURCE: &str = "aems:manifestation/";

impl Checker<'_> {
    pub(super) fn read_manifestation(
        &mut self,
        source: &str,
        ty: &Type,
    ) -> Result<Option<(Type, Value)>, String> {
        let text = match self.package.data(self.db).get(source) {
            Some(Ok(text)) if !self.report.incomplete => text,
            Some(Err(reason)) => return Err(format!("`{source}` cannot be read: {reason}")),
            // With no entry it has not been fetched, which the manifest reports.
            _ => {
                self.report.incomplete = true;
                return Ok(None);
            }
        };
        let misfit = |error: json::Error| format!("`{source}` does not fit `{ty}`: {error}");
        let mut properties = serde_json::from_str(text).map_err(|error| error.to_string())?;
        narrow(ty, &mut properties).map_err(misfit)?;
        Ok(Some((ty.clone(), json::read(ty, &properties).map_err(misfit)?)))
    }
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
