//! What a host gives a game between two ticks.

use runs_ir::{Name, Type, Value, json};
use serde_json::Value as Json;

/// New values for some of a record's fields. Each replaces the old value whole.
#[derive(Debug, Clone)]
pub(crate) struct Fields {
    pub values: Vec<(Name, Value)>,
    /// About how much memory they take.
    pub bytes: usize,
}

/// New values for some of a game's `requires:` names, which suit the build that they were read for.
#[derive(Debug, Clone)]
pub struct Inputs(pub(crate) Fields);

impl Inputs {
    /// Reads an object whose keys are names in `requires`.
    pub fn read(requires: &Type, object: &Json) -> Result<Inputs, json::Error> {
        Fields::read(requires, object).map(Inputs)
    }
}

impl Fields {
    pub(crate) fn read(ty: &Type, object: &Json) -> Result<Fields, json::Error> {
        let whole = json::read(ty, object)?;
        let fields = ty.as_record().map_or(&[][..], |record| record.fields());
        let values: Vec<_> = (fields.iter().zip(whole.parts()))
            .filter(|(field, _)| object.get(&*field.name).is_some())
            .map(|(field, value)| (field.name.clone(), value.clone()))
            .collect();
        let bytes = values.iter().map(|(_, value)| size_of::<Name>() + weight(value)).sum();
        Ok(Fields { values, bytes })
    }
}

fn weight(value: &Value) -> usize {
    let text = if let Value::String(text) = value { text.len() } else { 0 };
    size_of::<Value>() + text + value.parts().iter().map(weight).sum::<usize>()
}
