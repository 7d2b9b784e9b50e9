//! Parts of a game that are named by a path, such as `ships[2].fuel`: reading them, and editing them.

use std::sync::Arc;

use runs_ir::{Memory, Region, Repr, Type, Value, json};
use serde_json::Value as Json;

/// A path, resolved against one version's types.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    region: Region,
    /// A field's position or a list's index, for each step. There is at least one.
    steps: Vec<usize>,
    ty: Type,
}

/// A new value for a part of the state.
#[derive(Debug, Clone)]
pub(crate) struct Edit {
    pub path: String,
    place: Place,
    value: Value,
}

impl Place {
    /// Looks in the state, then in what is produced, then in the inputs.
    pub(crate) fn anywhere(memory: &Memory, path: &str) -> Result<Place, json::Error> {
        let name = path.split(['.', '[']).next().unwrap_or(path);
        let has = |region: &Region| memory.ty(*region).as_record().unwrap().field(name).is_some();
        let region = [Region::State, Region::Produces, Region::Requires].into_iter().find(has);
        Place::within(memory, region.unwrap_or(Region::State), path)
    }

    /// Fails unless a plot can show this place.
    pub(crate) fn of_number(memory: &Memory, path: &str) -> Result<Place, json::Error> {
        let place = Place::anywhere(memory, path)?;
        match place.ty.without_optional() {
            Type::Number(_) | Type::Bool => Ok(place),
            other => Err(error(path, format!("a `{other}` is not a number"))),
        }
    }

    /// `None` if nothing is there now.
    pub(crate) fn number(&self, memory: &Memory) -> Option<f64> {
        match memory.part(self.region, &self.steps)? {
            Value::Bool(b) => Some(u8::from(b).into()),
            Value::Float(x) => Some(x),
            Value::Float32(x) => Some(x.into()),
            Value::Int(raw) => {
                let bits = self.ty.without_optional().repr().and_then(Repr::bits)?;
                Some(bits.units(raw) as f64 / bits.scale())
            }
            _ => None,
        }
    }

    fn within(memory: &Memory, region: Region, path: &str) -> Result<Place, json::Error> {
        let malformed = || error(path, "expected a path such as `ships[2].fuel`".into());
        let (mut ty, mut steps) = (memory.ty(region), Vec::new());
        for segment in path.split('.') {
            let mut pieces = segment.split('[');
            let name = pieces.next().filter(|name| !name.is_empty()).ok_or_else(malformed)?;
            let field = ty.without_optional().as_record().and_then(|record| record.field(name));
            let (position, field) = field.ok_or_else(|| match steps.is_empty() {
                true => error(path, format!("the state has no `{name}`")),
                false => error(path, format!("a `{ty}` has no field `{name}`")),
            })?;
            steps.push(position);
            ty = &field.ty;
            for index in pieces {
                let index = index.strip_suffix(']').and_then(|digits| digits.parse().ok());
                steps.push(index.ok_or_else(malformed)?);
                let list = ty.without_optional().as_list();
                ty = &list.ok_or_else(|| error(path, format!("a `{ty}` is not a list")))?.element;
            }
        }
        Ok(Place { region, steps, ty: ty.clone() })
    }
}

impl Edit {
    /// An edit that can be applied to this memory.
    pub(crate) fn read(memory: &Memory, path: &str, value: &Json) -> Result<Edit, json::Error> {
        let place = Place::within(memory, Region::State, path)?;
        if memory.part(Region::State, &place.steps).is_none() {
            return Err(error(path, "it is past the end of a list, or inside a `none`".into()));
        }
        let value = json::read(&place.ty, value).map_err(|error| error.inside(path))?;
        Ok(Edit { path: path.into(), place, value })
    }

    pub(crate) fn value_as_json(&self) -> Json {
        json::write(&self.place.ty, &self.value)
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Edit>() + self.path.len() + weight(&self.value)
    }

    pub(crate) fn apply(&self, memory: &mut Memory) {
        let (entry, inside) = self.place.steps.split_at(1);
        let mut whole = memory.part(Region::State, entry).expect("the state has its entries");
        *inside.iter().fold(&mut whole, |value, &step| match value {
            Value::Record(parts) | Value::List(parts) => &mut Arc::make_mut(parts)[step],
            _ => unreachable!("the place was there when the edit was read"),
        }) = self.value.clone();
        memory.set_part(Region::State, entry[0], &whole).expect("it was read as the place's type");
    }
}

fn error(path: &str, message: String) -> json::Error {
    json::Error { path: path.into(), message }
}

fn weight(value: &Value) -> usize {
    let text = if let Value::String(text) = value { text.len() } else { 0 };
    size_of::<Value>() + text + value.parts().iter().map(weight).sum::<usize>()
}
