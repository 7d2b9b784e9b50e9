//! A tree of data in which each part knows its place. It is cheap to clone.

use std::rc::Rc;
use std::str::FromStr;

use runs_text::truncate;
use smol_str::{SmolStr, ToSmolStr};

use crate::problem::{Problem, Result, Span};

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// For an array or an object, only its start.
    pub(crate) span: Span,
    pub(crate) kind: Kind,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Null,
    Bool(bool),
    /// As it is written, so that no digit is lost.
    Number(SmolStr),
    String(SmolStr),
    Array(Rc<[Node]>),
    Object(Rc<[Entry]>),
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) key: Key,
    pub(crate) value: Node,
}

#[derive(Debug, Clone)]
pub(crate) struct Key {
    pub(crate) name: SmolStr,
    pub(crate) span: Span,
    pub(crate) origin: Origin,
}

/// Of two keys for one field, the one whose origin comes first here is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Own,
    Template,
    Tile,
    /// Such as an object's `x`, which a level's editor gives to all of them.
    BuiltIn,
}

impl Key {
    pub(crate) fn new(name: &str, span: Span) -> Key {
        Key { name: name.into(), span, origin: Origin::Own }
    }
}

impl Entry {
    pub(crate) fn new(name: &str, span: Span, value: Node) -> Entry {
        Entry { key: Key::new(name, span), value }
    }

    pub(crate) fn built_in(name: &str, value: Node) -> Entry {
        Entry::new(name, value.span, value).with_origin(Origin::BuiltIn)
    }

    pub(crate) fn with_origin(self, origin: Origin) -> Entry {
        Entry { key: Key { origin, ..self.key }, ..self }
    }
}

impl Node {
    pub(crate) fn string(span: Span, text: impl ToSmolStr) -> Node {
        Node { span, kind: Kind::String(text.to_smolstr()) }
    }

    pub(crate) fn array(span: Span, elements: Vec<Node>) -> Node {
        Node { span, kind: Kind::Array(elements.into()) }
    }

    pub(crate) fn object(span: Span, entries: Vec<Entry>) -> Node {
        Node { span, kind: Kind::Object(entries.into()) }
    }

    /// Empty unless this is an object.
    pub(crate) fn entries(&self) -> &[Entry] {
        if let Kind::Object(entries) = &self.kind { entries } else { &[] }
    }

    /// Empty unless this is an array.
    pub(crate) fn elements(&self) -> &[Node] {
        if let Kind::Array(elements) = &self.kind { elements } else { &[] }
    }

    /// Empty unless this is a scalar.
    pub(crate) fn text(&self) -> &str {
        match &self.kind {
            Kind::Number(text) | Kind::String(text) => text,
            Kind::Bool(true) => "true",
            Kind::Bool(false) => "false",
            Kind::Null | Kind::Array(_) | Kind::Object(_) => "",
        }
    }

    /// The value of a key, unless it is `null`.
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        let entry = self.entries().iter().find(|entry| entry.key.name == key)?;
        (!matches!(entry.value.kind, Kind::Null)).then_some(&entry.value)
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Node> {
        self.get(key).ok_or_else(|| Problem::new(self.span, format!("`{key}` is missing here")))
    }

    pub(crate) fn text_of(&self, key: &str) -> &str {
        self.get(key).map_or("", Node::text)
    }

    pub(crate) fn elements_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::elements)
    }

    /// A count, a size or an id.
    pub(crate) fn whole<T: FromStr>(&self) -> Result<T> {
        self.text().parse().map_err(|_| self.unexpected("a whole number in range"))
    }

    pub(crate) fn real(&self) -> Result<f64> {
        let number = self.text().parse().ok().filter(|it: &f64| it.is_finite());
        number.ok_or_else(|| self.unexpected("a number"))
    }

    /// The keys that are there, as built-in ones under other names.
    pub(crate) fn built_ins(&self, names: &[(&str, &str)]) -> Vec<Entry> {
        let entry =
            |&(name, key): &(&str, &str)| Some(Entry::built_in(name, self.get(key)?.clone()));
        names.iter().filter_map(entry).collect()
    }

    /// For a message.
    pub(crate) fn describe(&self) -> String {
        match &self.kind {
            Kind::Null => "null".into(),
            Kind::String(text) => truncate(format!("{text:?}")),
            Kind::Bool(_) | Kind::Number(_) => truncate(self.text().into()),
            Kind::Array(_) => "an array".into(),
            Kind::Object(_) => "an object".into(),
        }
    }

    fn unexpected(&self, expected: &str) -> Problem {
        Problem::new(self.span, format!("expected {expected}, found {}", self.describe()))
    }
}
