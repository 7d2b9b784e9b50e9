//! The inspector's tree of values, flattened into its visible rows. What is not visible is not
//! read, so the size of the state costs nothing.

use std::collections::HashMap;

use runs_value::{Field, Flat, Memory, Node, Region, Scalar, Tagged, Type, ValueView};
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
    /// The values of a `bool` or an enum.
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
            Some(Node::Record(_) | Node::Tagged(_)) => ("branch", 0),
            Some(Node::Scalar(scalar)) => (scalar_kind(scalar), 0),
            Some(Node::Optional(_)) | None => ("none", 0),
        };
        let members = match ty.without_optional() {
            Type::Enum(enumeration) => {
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
        if start.is_none() || !is_record(value) {
            summarise(value, &mut shown);
        }
        let exact = if kind == "branch" { shown.clone() } else { exact(value) };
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

fn is_record(value: Flat) -> bool {
    value.present().is_some_and(|value| value.ty().as_record().is_some())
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
        Node::Table(_) | Node::Tagged(_) => *line += &value.display(),
        Node::Record(fields) => {
            for (i, (field, value)) in fields.iter().enumerate() {
                if line.len() > SUMMARY_CHARACTERS {
                    return line.push('…');
                }
                *line += &format!("{}{} ", if i == 0 { "" } else { ", " }, field.name);
                line.extend(is_record(value).then_some('{'));
                summarise(value, line);
                line.extend(is_record(value).then_some('}'));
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
