//! The inspector's tree of values, flattened into its visible rows. What is not visible is not
//! read, so the size of the state costs nothing.

use std::collections::HashMap;

use runs_value::{Field, Flat, Memory, Name, Node, Region, Scalar, Tagged, Type, ValueView};
use serde::Serialize;
use serde_json::Value as Json;

use crate::literal;

const PAGE_SIZE: usize = 20;
const SUMMARY_CHARACTERS: usize = 60;

/// The paths of the open branches, each with the first element to show.
pub(crate) type OpenBranches = HashMap<String, usize>;

#[derive(Serialize)]
pub(crate) struct Row {
    path: String,
    name: String,
    depth: usize,
    r#type: String,
    is_optional: bool,
    kind: &'static str,
    shown: String,
    /// What an edit starts from.
    exact: String,
    /// The values of a `bool`, or the members of an enum. One with fields makes its row a branch.
    members: Vec<String>,
    page: Option<Page>,
}

#[derive(Serialize, Clone, Copy)]
struct Page {
    start: usize,
    size: usize,
    total: usize,
}

pub(crate) fn rows(memory: &Memory, region: Region, open: &OpenBranches) -> Vec<Row> {
    let mut builder = RowBuilder { open, rows: Vec::new() };
    builder.add_parts("", 0, memory.flat(region), 0);
    builder.rows
}

struct RowBuilder<'a> {
    open: &'a OpenBranches,
    rows: Vec<Row>,
}

impl RowBuilder<'_> {
    /// `first` is the first element of a list to show.
    fn add_parts(&mut self, path: &str, depth: usize, whole: Flat, first: usize) {
        match whole.node() {
            Node::Scalar(_) | Node::Optional(None) => {}
            Node::Optional(Some(value)) => self.add_parts(path, depth, value, first),
            Node::List(elements) => {
                for (i, value) in elements.enumerate().skip(first).take(PAGE_SIZE) {
                    self.add(format!("{path}[{i}]"), format!("[{i}]"), depth, value);
                }
            }
            Node::Table(entries) => {
                for (key, value) in entries.iter().skip(first).take(PAGE_SIZE) {
                    self.add(format!("{path}.{key}"), key.to_string(), depth, value);
                }
            }
            Node::Record(fields) | Node::Tagged(Tagged { fields, .. }) => {
                let dot = if path.is_empty() { "" } else { "." };
                for (Field { name, .. }, value) in fields.iter() {
                    self.add(format!("{path}{dot}{name}"), name.to_string(), depth, value);
                }
            }
        }
    }

    fn add(&mut self, path: String, name: String, depth: usize, value: Flat) {
        let ty = value.ty();
        let (kind, total) = match value.present().map(ValueView::node) {
            Some(Node::List(elements)) => ("branch", elements.len()),
            Some(Node::Table(entries)) => ("branch", entries.iter().len()),
            Some(Node::Tagged(tagged)) if tagged.fields.is_empty() => ("member", 0),
            Some(Node::Record(_) | Node::Tagged(_)) => ("branch", 0),
            Some(Node::Scalar(scalar)) => (scalar_kind(scalar), 0),
            Some(Node::Optional(_)) | None => ("none", 0),
        };
        let members = match ty.without_optional() {
            Type::Enum(enumeration) | Type::TaggedUnion(enumeration) => {
                enumeration.members.iter().map(|it| it.to_string()).collect()
            }
            Type::Bool => vec!["false".into(), "true".into()],
            _ => Vec::new(),
        };
        let start = self.open.get(&path).copied();
        let page = start.filter(|_| total > PAGE_SIZE).map(|start| Page {
            start: start.min(total - 1),
            size: PAGE_SIZE,
            total,
        });
        let mut shown = String::new();
        match value.present().map(ValueView::node).filter(|_| start.is_some()) {
            // The rows below have the rest.
            Some(Node::Record(_) | Node::Table(_)) => {}
            Some(Node::Tagged(tagged)) => shown += tagged.name(),
            _ => summarise(value, &mut shown),
        }
        let exact = match value.present().map(ValueView::node) {
            Some(Node::Tagged(tagged)) => tagged.name().to_string(),
            _ if kind == "branch" => shown.clone(),
            _ => exact(value),
        };
        self.rows.push(Row {
            path: path.clone(),
            name,
            depth,
            r#type: ty.to_string(),
            is_optional: matches!(ty, Type::Optional(_)),
            kind,
            shown,
            exact,
            members,
            page,
        });
        if start.is_some() {
            self.add_parts(&path, depth + 1, value, page.map_or(0, |page| page.start));
        }
    }
}

fn scalar_kind(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Integer(..) | Scalar::Float32(_) | Scalar::Float64(_) => "number",
        Scalar::Bool(_) => "bool",
        Scalar::Member(..) => "member",
        Scalar::String(_) => "text",
        Scalar::Never => "none",
    }
}

fn exact(scalar: Flat) -> String {
    literal::write(scalar.ty(), &scalar.value())
}

/// Adds a value's one-line form, in which fractions are short enough to read as they change.
fn summarise(value: Flat, line: &mut String) {
    match value.node() {
        Node::Optional(None) => line.push_str("none"),
        Node::Optional(Some(value)) => summarise(value, line),
        Node::List(elements) => {
            let length = elements.len();
            *line += &format!("{length} item{}", if length == 1 { "" } else { "s" });
        }
        Node::Table(entries) => summarise_named(entries.iter(), line),
        Node::Record(fields) => {
            summarise_named(fields.iter().map(|(it, value)| (&it.name, value)), line)
        }
        Node::Tagged(tagged) => {
            *line += tagged.name();
            if !tagged.fields.is_empty() {
                line.push('(');
                summarise_named(tagged.fields.iter().map(|(it, value)| (&it.name, value)), line);
                line.push(')');
            }
        }
        Node::Scalar(Scalar::String(text)) => *line += &Json::from(&**text).to_string(),
        Node::Scalar(_) if value.ty().repr().is_some_and(|repr| !repr.is_integer()) => {
            let exact = exact(value);
            *line += &match exact.parse::<f64>() {
                Ok(x) if x == 0.0 || (0.01..1e9).contains(&x.abs()) => format!("{x:.3}"),
                Ok(x) if x.is_finite() => format!("{x:.2e}"),
                _ => exact,
            };
        }
        Node::Scalar(_) => *line += &exact(value),
    }
}

fn summarise_named<'a>(children: impl Iterator<Item = (&'a Name, Flat<'a>)>, line: &mut String) {
    for (i, (name, value)) in children.enumerate() {
        if line.len() > SUMMARY_CHARACTERS {
            return line.push('…');
        }
        let node = value.present().map(ValueView::node);
        let needs_braces = matches!(node, Some(Node::Record(_) | Node::Table(_)));
        *line += &format!("{}{name} ", if i == 0 { "" } else { ", " });
        line.extend(needs_braces.then_some('{'));
        summarise(value, line);
        line.extend(needs_braces.then_some('}'));
    }
}
