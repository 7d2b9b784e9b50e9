//! A tree of values as the rows that show of it.

use std::collections::HashMap;

use runs_ir::{Memory, Region, Type, Value, json};
use serde::Serialize;
use serde_json::Value as Json;

const PAGE_SIZE: usize = 20;
const SUMMARY_CHARACTERS: usize = 60;

/// The paths of the open branches, each with the first element to show.
pub(crate) type Open = HashMap<String, usize>;

#[derive(Serialize)]
pub(crate) struct Row {
    path: String,
    name: String,
    depth: usize,
    r#type: String,
    kind: &'static str,
    shown: String,
    /// What an edit starts from.
    exact: String,
    members: Vec<String>,
    page: Option<Page>,
}

#[derive(Serialize, Clone, Copy)]
struct Page {
    start: usize,
    size: usize,
    total: usize,
}

pub(crate) fn rows(memory: &Memory, region: Region, open: &Open) -> Vec<Row> {
    let mut tree = Tree { open, rows: Vec::new() };
    tree.add_parts("", 0, memory.ty(region), &memory.get(region), None);
    tree.rows
}

struct Tree<'a> {
    open: &'a Open,
    rows: Vec<Row>,
}

impl Tree<'_> {
    fn add_parts(
        &mut self,
        path: &str,
        depth: usize,
        ty: &Type,
        whole: &Value,
        page: Option<Page>,
    ) {
        match ty.without_optional() {
            Type::Record(record) => {
                let dot = if path.is_empty() { "" } else { "." };
                for (field, value) in record.fields().iter().zip(whole.parts()) {
                    let name = field.name.to_string();
                    self.add(format!("{path}{dot}{name}"), name, depth, &field.ty, value);
                }
            }
            Type::List(list) => {
                let elements = whole.parts().iter().enumerate();
                for (i, value) in elements.skip(page.map_or(0, |it| it.start)).take(PAGE_SIZE) {
                    self.add(format!("{path}[{i}]"), format!("[{i}]"), depth, &list.element, value);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, path: String, name: String, depth: usize, ty: &Type, value: &Value) {
        let kind = match value {
            Value::Record(_) | Value::List(_) => "branch",
            Value::Int(_) | Value::Float(_) | Value::Float32(_) => "number",
            Value::Bool(_) => "bool",
            Value::Member(_) => "member",
            Value::String(_) => "text",
            Value::None => "none",
        };
        let members = match ty.without_optional() {
            Type::Enum(enumeration) => {
                enumeration.members.iter().map(|it| it.to_string()).collect()
            }
            _ => Vec::new(),
        };
        let (start, total) = (self.open.get(&path).copied(), value.parts().len());
        let page = start
            .filter(|_| matches!(value, Value::List(_)) && total > PAGE_SIZE)
            .map(|start| Page { start: start.min(total - 1), size: PAGE_SIZE, total });
        let mut shown = String::new();
        if start.is_none() || !matches!(value, Value::Record(_)) {
            summarise(ty, value, &mut shown);
        }
        let exact = if kind == "branch" { shown.clone() } else { exact(ty, value) };
        let r#type = ty.to_string();
        self.rows.push(Row {
            path: path.clone(),
            name,
            depth,
            r#type,
            kind,
            shown,
            exact,
            members,
            page,
        });
        if start.is_some() {
            self.add_parts(&path, depth + 1, ty, value, page);
        }
    }
}

fn exact(ty: &Type, leaf: &Value) -> String {
    match json::write(ty, leaf) {
        Json::Null => "none".into(),
        Json::String(text) => text,
        other => other.to_string(),
    }
}

/// Adds a value's one-line form, in which fractions are short enough to read as they change.
fn summarise(ty: &Type, value: &Value, line: &mut String) {
    match (value, ty.without_optional()) {
        (Value::List(elements), _) => {
            *line +=
                &format!("{} item{}", elements.len(), if elements.len() == 1 { "" } else { "s" });
        }
        (Value::Record(values), Type::Record(record)) => {
            for (i, (field, value)) in record.fields().iter().zip(values.iter()).enumerate() {
                if line.len() > SUMMARY_CHARACTERS {
                    return line.push('…');
                }
                let is_nested = matches!(value, Value::Record(_));
                *line += &format!("{}{} ", if i == 0 { "" } else { ", " }, field.name);
                line.extend(is_nested.then_some('{'));
                summarise(&field.ty, value, line);
                line.extend(is_nested.then_some('}'));
            }
        }
        (Value::String(text), _) => *line += &Json::from(&**text).to_string(),
        (_, Type::Number(number)) if !number.repr.is_integer() => {
            let exact = exact(ty, value);
            *line += &match exact.parse::<f64>() {
                Ok(x) if x == 0.0 || (0.01..1e9).contains(&x.abs()) => format!("{x:.3}"),
                Ok(x) if x.is_finite() => format!("{x:.2e}"),
                _ => exact,
            };
        }
        _ => *line += &exact(ty, value),
    }
}
