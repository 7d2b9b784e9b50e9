//! A value with a name, and its parts.

use std::ops::Range;

use runs_ir::{Type, Value};

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// `None` for an output that has not been written.
    pub value: Option<Value>,
    /// An expression that gives this value in the frame that it came from.
    pub expression: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parts {
    Fields(usize),
    Elements(usize),
}

impl Variable {
    pub(crate) fn named(name: &str, ty: Type, value: Option<Value>) -> Variable {
        let expression = value.is_some().then(|| name.into());
        Variable { name: name.into(), ty, value, expression }
    }

    /// The value on one line, as source would spell it. A list that is cut off says its length.
    pub fn summary(&self) -> String {
        let Some(value) = &self.value else { return "<not set>".into() };
        let line = value.display(&self.ty);
        match self.parts() {
            Some(Parts::Elements(length)) if line.ends_with("...") => {
                format!("({length} elements) {line}")
            }
            _ => line,
        }
    }

    /// `None` if there is nothing to expand.
    pub fn parts(&self) -> Option<Parts> {
        match self.value.as_ref().filter(|value| !value.parts().is_empty())? {
            Value::List(elements) => Some(Parts::Elements(elements.len())),
            record => Some(Parts::Fields(record.parts().len())),
        }
    }

    /// The fields or elements at those of the positions that exist.
    pub fn children(&self, positions: Range<usize>) -> Vec<Variable> {
        let values = self.value.as_ref().map_or(&[][..], Value::parts);
        let positions = positions.start..positions.end.min(values.len());
        positions.filter_map(|position| self.child(position, &values[position])).collect()
    }

    fn child(&self, position: usize, value: &Value) -> Option<Variable> {
        let (name, ty, dot) = match self.ty.without_optional() {
            Type::List(list) => (format!("[{position}]"), &list.element, ""),
            ty => {
                let field = &ty.as_record()?.fields()[position];
                (field.name.to_string(), &field.ty, ".")
            }
        };
        let is_place = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_.[]".contains(c));
        let expression = self.expression.as_deref().map(|whole| match whole {
            "." => format!(".{name}"),
            _ if is_place(whole) => format!("{whole}{dot}{name}"),
            _ => format!("({whole}){dot}{name}"),
        });
        Some(Variable { name, ty: ty.clone(), value: Some(value.clone()), expression })
    }
}
