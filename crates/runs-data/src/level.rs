//! What Tiled and LDtk have in common: a level is a record of its layers and its properties.

use runs_value::{Field, ListType, Type, Value};

use crate::names::key_of;
use crate::node::{Entry, Key, Node};
use crate::problem::{Problem, Result, Span, listing, quote};
use crate::reader::{Reader, plain_list};

pub(crate) struct Layer<'a> {
    key: Key,
    node: &'a Node,
}

impl<'a> Layer<'a> {
    /// `name_key` is the key that has a layer's name.
    pub(crate) fn all(nodes: &'a [Node], name_key: &str) -> Vec<Layer<'a>> {
        let layer = |node: &'a Node| {
            let name = node.get(name_key)?;
            Some(Layer { key: Key::new(name.text(), name.span), node })
        };
        nodes.iter().filter_map(layer).collect()
    }
}

/// The type that a layer of objects fills.
pub(crate) fn objects_type(ty: &Type) -> Result<&ListType> {
    let is_object = |it: &Type| it.as_record().is_some() || it.as_enum().is_some();
    plain_list(ty).filter(|list| is_object(list.element.without_optional())).ok_or_else(|| {
        Problem::new(
            None,
            format!("a layer of objects fills a list of records, which `{ty}` is not"),
        )
    })
}

/// Whether a field is for a layer or a group of them, and has nothing to take in its place.
fn needs_layer(field: &Field) -> bool {
    let is_group = field.ty.as_record().is_some_and(|it| it.fields().iter().any(needs_layer));
    field.default.is_none()
        && !matches!(field.ty, Type::Optional(_))
        && (plain_list(&field.ty).is_some() || is_group)
}

impl Reader<'_> {
    /// Only the layers that the record has fields for are read.
    pub(crate) fn level(
        &mut self,
        ty: &Type,
        span: Span,
        properties: &[Entry],
        layers: &[Layer<'_>],
        mut read_layer: impl FnMut(&mut Self, &Node, &Type) -> Result<Value>,
    ) -> Result<Value> {
        if ty.without_optional().as_record().is_none() {
            let names = listing(layers.iter().map(|layer| &*layer.key.name));
            let message = format!("a whole level or group fills a record, which `{ty}` is not");
            return Err(
                Problem::new(None, message).help(format!("name one of its layers: {names}"))
            );
        }
        let keys = properties.iter().map(|it| &it.key).chain(layers.iter().map(|it| &it.key));
        let (parts, keys) = (self.parts(ty, None), keys.collect::<Vec<_>>());
        let mut missing: Vec<_> = parts.fields.iter().filter(|it| needs_layer(it)).collect();
        let values = self.fields(&parts, span, &keys, |reader, at, field| {
            missing.retain(|it| it.name != field.name);
            match properties.get(at) {
                Some(property) => reader.field(&property.value, field),
                None => read_layer(reader, layers[at - properties.len()].node, &field.ty),
            }
        })?;
        let Some(field) = missing.first() else { return Ok(Value::record(values)) };
        let problem = self.misfit(span, format!("there is no layer {}", quote(key_of(field))));
        Err(problem.help(format!("add one, or give the field `{}` a default", field.name)))
    }
}
