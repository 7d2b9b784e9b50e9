//! Filling a constant or a state entry from the properties of an AEMS Manifestation.

use runs_ir::Site;
use runs_value::{Type, Value, json};
use serde_json::Value as Json;

use super::InferenceContext;
use crate::diagnostic::{Code, Problem};
use crate::outline::MANIFESTATION_SOURCE;
use crate::symbol::DataRead;

impl InferenceContext<'_> {
    pub(super) fn read_reference(
        &mut self,
        source: &str,
        ty: &Type,
        site: Site,
    ) -> Option<(Type, Value)> {
        if !source.starts_with(MANIFESTATION_SOURCE) {
            let message = format!("`{source}` is not a source that can be read");
            self.report(Problem::new(Code::Unsupported, site, message).help(
                "name a data file of the package, as in `source: \"data/level.json\"`, \
                 or a line of `[aems]`, as in `source: aems:manifestation/needle`",
            ));
            return None;
        }
        let value = self.manifestation(source, ty, site).unwrap_or_else(|message| {
            self.report(Problem::new(Code::BadData, site, message));
            None
        });
        self.report.incomplete |= value.is_none();
        if let Some(tables) = &mut self.source {
            tables.data_reads.push(DataRead {
                ty: ty.clone(),
                value: value.clone(),
                names: Vec::new(),
            });
        }
        Some((ty.clone(), value?))
    }

    /// `None` if the reason has been reported elsewhere.
    fn manifestation(
        &mut self,
        source: &str,
        ty: &Type,
        site: Site,
    ) -> Result<Option<Value>, String> {
        // With no entry it has not been fetched, which the manifest reports.
        let Some(text) = self.package.data(self.db).get(source) else { return Ok(None) };
        let text = text.as_ref().map_err(|why| format!("`{source}` cannot be read: {why}"))?;
        if !self.charge(text.len() as u64, site) {
            return Ok(None);
        }
        let properties = runs_files::json::from_str(text).map_err(|why| match why.is_data() {
            true => format!("in `{source}`, {why}"),
            false => format!("`{source}` is not JSON: {why}"),
        })?;
        if self.report.incomplete || !self.charge_for_filling(ty, site) {
            return Ok(None);
        }
        let value = declared(ty, &properties).and_then(|it| json::read(ty, &it));
        value.map(Some).map_err(|error| format!("`{source}` does not fit `{ty}`: {error}"))
    }
}

/// The properties that a record declares, under its names for them. As with any shape, others are
/// no concern of its own, and each field needs one unless a literal could leave it out.
fn declared(ty: &Type, value: &Json) -> Result<Json, json::Error> {
    let (Some(record), Some(object)) = (ty.without_optional().as_record(), value.as_object())
    else {
        let has_handle = Type::post_order([ty]).iter().any(|it| matches!(it, Type::Asset(_)));
        let message = "a Manifestation cannot name a file".into();
        return if has_handle {
            Err(json::Error { path: String::new(), message })
        } else {
            Ok(value.clone())
        };
    };
    let properties = record.fields().iter().filter_map(|field| {
        let message = "there is no such property, and the field has no default".into();
        let property = match object.get(field.source_key.as_ref().unwrap_or(&field.name).as_str()) {
            Some(inner) => declared(&field.ty, inner),
            None if field.may_be_left_out() => return None,
            None => Err(json::Error { path: String::new(), message }),
        };
        Some(property.map(|it| (field.name.to_string(), it)).map_err(|it| it.inside(&field.name)))
    });
    properties.collect::<Result<_, _>>().map(Json::Object)
}
