//! Values from a tree.

use std::rc::Rc;

use runs_value::{Field, Type, Value, json};
use serde_json::Value as Json;

use crate::names::Parts;
use crate::node::{Entry, Key, Kind, Node, Origin};
use crate::problem::{Problem, Result, Span, listing};
use crate::reader::{Reader, Step, plain_list};

impl Reader<'_> {
    pub(crate) fn fill(&mut self, node: &Node, ty: &Type) -> Result<Value> {
        let Node { span, kind } = node;
        match (kind, ty) {
            // What is wrong with the type has been reported.
            (_, Type::Unknown) | (Kind::Null, Type::Optional(_)) => Ok(Value::None),
            (Kind::Bool(_) | Kind::Number(_) | Kind::String(_), _) if !self.is_json() => {
                self.cell(node.text(), *span, ty)
            }
            (_, Type::Optional(inner)) => self.fill(node, inner),
            (Kind::Array(elements), _) if let Some(list) = plain_list(ty) => {
                self.list(list, *span, elements, |reader, it| reader.fill(it, &list.element))
            }
            (Kind::Object(entries), _) if let Some(list) = plain_list(ty) => {
                self.list(list, *span, entries, |reader, it| reader.fill(&it.value, &list.element))
            }
            (Kind::Object(entries), Type::Record(_) | Type::List(_)) => {
                Ok(assemble(ty, self.object(ty, None, *span, entries)?))
            }
            (Kind::Object(entries), Type::Enum(_) | Type::TaggedUnion(_))
                if let Some(class) = entries.iter().find(|it| is_class(&it.key)) =>
            {
                self.member_with(ty, &class.value, entries)
            }
            (Kind::Object(entries), Type::TaggedUnion(_)) if let [only] = &entries[..] => {
                self.keyed_member(ty, only)
            }
            (Kind::String(_), Type::Enum(_) | Type::TaggedUnion(_)) => {
                self.member_with(ty, node, &[])
            }
            (Kind::String(path), Type::Asset(kind)) => Ok(self.handle(*kind, path, *span)),
            (Kind::Null, _) => self.scalar(&Json::Null, *span, ty),
            (&Kind::Bool(it), _) => self.scalar(&it.into(), *span, ty),
            (Kind::String(text), _) => self.scalar(&text.as_str().into(), *span, ty),
            (Kind::Number(text), _) => self.number(text, *span, ty),
            (Kind::Array(_) | Kind::Object(_), _) => {
                Err(self.misfit(*span, json::unexpected(ty, &node.describe())))
            }
        }
    }

    /// A number as JSON writes it.
    pub(crate) fn number(&self, text: &str, span: Span, ty: &Type) -> Result<Value> {
        let number = text.parse().map_err(|_| self.misfit(span, "this number is malformed"))?;
        self.scalar(&Json::Number(number), span, ty)
    }

    /// The value of each field, which `read` gives from the position of its key.
    pub(crate) fn fields(
        &mut self,
        parts: &Rc<Parts>,
        span: Span,
        keys: &[&Key],
        mut read: impl FnMut(&mut Self, usize, &Field) -> Result<Value>,
    ) -> Result<Vec<Value>> {
        let chosen = self.bind(parts, keys)?;
        if chosen.iter().all(Option::is_none)
            && keys.iter().any(|key| key.origin != Origin::BuiltIn)
            && parts.fields.iter().any(|it| !it.may_be_left_out())
            && !parts.fields.iter().any(|it| self.has_warned_of(it))
        {
            let message = format!("nothing here is a part of `{}`, so all is ignored", parts.owner);
            let help = format!("its parts are {}", listing(parts.keys()));
            self.warn(Problem::new(span, message).help(help));
        }
        let values = parts.fields.iter().zip(chosen).map(|(field, key)| match key {
            None => Ok(field.default_value()),
            Some(at) => self.within(Step::Name(keys[at].name.clone()), |it| read(it, at, field)),
        });
        values.collect()
    }

    /// A field's value, where a level's editor may have left it unset.
    pub(crate) fn field(&mut self, node: &Node, field: &Field) -> Result<Value> {
        let is_unset = match &node.kind {
            Kind::Null => true,
            Kind::String(text) => {
                text.is_empty() && field.may_be_left_out() && field.ty != Type::String
            }
            _ => false,
        };
        if is_unset && !self.is_json() {
            Ok(field.default_value())
        } else {
            self.fill(node, &field.ty)
        }
    }

    fn object(
        &mut self,
        ty: &Type,
        member: Option<usize>,
        span: Span,
        entries: &[Entry],
    ) -> Result<Vec<Value>> {
        let parts = self.parts(ty, member);
        let keys: Vec<_> = entries.iter().map(|entry| &entry.key).collect();
        self.fields(&parts, span, &keys, |reader, at, field| {
            let (Entry { key, value }, ty) = (&entries[at], field.ty.without_optional());
            match ty {
                Type::TaggedUnion(_) if is_class(key) && !value.text().is_empty() => {
                    reader.member_with(ty, value, entries)
                }
                _ => reader.field(value, field),
            }
        })
    }

    /// The member that `name` names, with any fields that it has taken from `entries`.
    fn member_with(&mut self, ty: &Type, name: &Node, entries: &[Entry]) -> Result<Value> {
        let member = self.member(ty, name.text(), name.span)?;
        Ok(match ty {
            Type::Enum(_) => Value::Member(member as u32),
            _ => Value::tagged(member as u32, self.object(ty, Some(member), name.span, entries)?),
        })
    }

    /// `{"damage": {"amount": 6}}`
    fn keyed_member(&mut self, ty: &Type, Entry { key, value }: &Entry) -> Result<Value> {
        self.within(Step::Name(key.name.clone()), |reader| match &value.kind {
            Kind::Object(entries) => {
                reader.member_with(ty, &Node::string(key.span, &key.name), entries)
            }
            _ => {
                let message = format!("expected an object of fields, found {}", value.describe());
                Err(reader.misfit(value.span, message))
            }
        })
    }

    fn scalar(&self, json: &Json, span: Span, ty: &Type) -> Result<Value> {
        json::read(ty, json).map_err(|error| self.misfit(span, error))
    }
}

/// A record or a table, from its parts.
pub(crate) fn assemble(ty: &Type, parts: Vec<Value>) -> Value {
    if ty.without_optional().as_list().is_some() {
        Value::list(parts)
    } else {
        Value::record(parts)
    }
}

fn is_class(key: &Key) -> bool {
    key.origin == Origin::BuiltIn && key.name == "class"
}
