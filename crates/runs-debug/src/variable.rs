//! A named value as the debugger shows it: a one-line summary, and children on demand.

use std::ops::Range;

use runs_value::{Node, Tree, ValueView};
use runs_value::{Type, Value};

use crate::path::{Key, StatePath, format_path, key_at};

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// `None` for an output that has not been written.
    pub value: Option<Value>,
    /// An expression that gives this value in the frame that it came from.
    pub expression: Option<String>,
    /// The part of the state that this is, or that it was passed from.
    pub state_path: Option<StatePath>,
    /// What to show in place of the value.
    pub(crate) display_text: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChildCount {
    Fields(usize),
    Elements(usize),
}

impl Variable {
    pub(crate) fn new(name: &str, ty: Type, value: Option<Value>) -> Variable {
        let expression = value.is_some().then(|| name.into());
        Variable { name: name.into(), ty, value, expression, state_path: None, display_text: None }
    }

    /// The value on one line, as source would spell it. A list that is cut off says its length.
    pub fn summary(&self) -> String {
        if let Some(text) = &self.display_text {
            return text.clone();
        }
        let Some(value) = &self.value else { return "<not set>".into() };
        let line = value.display(&self.ty);
        match self.child_count() {
            Some(ChildCount::Elements(length)) if line.ends_with("...") => {
                format!("({length} elements) {line}")
            }
            _ => line,
        }
    }

    /// `None` if there is nothing to expand.
    pub fn child_count(&self) -> Option<ChildCount> {
        count_children(self.tree()?)
    }

    /// The fields or elements at those of the positions that exist.
    pub fn children(&self, positions: Range<usize>) -> Vec<Variable> {
        let child = |position| {
            let whole = self.tree()?;
            whole.child(position).map(|part| self.child(key_at(whole, position), part))
        };
        positions.map_while(child).collect()
    }

    fn tree(&self) -> Option<Tree<'_>> {
        Some(Tree { ty: &self.ty, value: self.value.as_ref()? })
    }

    fn child(&self, key: Key, Tree { ty, value }: Tree) -> Variable {
        let name = match &key {
            Key::Index(index) => format!("[{index}]"),
            Key::Field(name) | Key::Entry(name) => name.to_string(),
        };
        let is_place = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_.[]".contains(c));
        let path = |whole: &str| format_path(whole, std::slice::from_ref(&key));
        let expression = self.expression.as_deref().map(|whole| match whole {
            "." => format!(".{}", path("")),
            _ if is_place(whole) => path(whole),
            _ => path(&format!("({whole})")),
        });
        let state_path = self.state_path.as_ref().map(|whole| whole.join(key));
        Variable {
            name,
            ty: ty.clone(),
            value: Some(value.clone()),
            expression,
            state_path,
            display_text: None,
        }
    }
}

fn count_children(value: Tree) -> Option<ChildCount> {
    match value.node() {
        Node::Scalar(_) => None,
        Node::Optional(value) => count_children(value?),
        Node::List(elements) => Some(elements.len()).filter(|&n| n > 0).map(ChildCount::Elements),
        Node::Table(entries) => Some(ChildCount::Fields(entries.iter().len())),
        Node::Record(fields) | Node::Tagged(runs_value::Tagged { fields, .. }) => {
            Some(fields.iter().len()).filter(|&n| n > 0).map(ChildCount::Fields)
        }
    }
}
