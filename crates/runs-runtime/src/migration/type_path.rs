//! Paths into a region's type, which can be resolved again in a later version of it.

use std::fmt;
use std::sync::Arc;

use runs_value::{RecordType, Type};

use super::origins;

/// It is shown as `ships[].fuel`, and is empty for the whole.
#[derive(Debug, Clone, Default)]
pub(super) struct TypePath(pub Vec<Step>);

#[derive(Debug, Clone)]
pub(super) enum Step {
    /// The field at that position.
    Field(Arc<RecordType>, usize),
    /// Every element of a list.
    Elements,
}

impl TypePath {
    pub(super) fn then(&self, step: Step) -> TypePath {
        TypePath(self.0.iter().cloned().chain([step]).collect())
    }

    /// The same place in another version of the region, by name and by `was:`, and its type there.
    pub(super) fn find_in<'a>(&self, region: &'a Type) -> Option<(TypePath, &'a Type)> {
        let (mut steps, mut ty) = (Vec::new(), region);
        for step in &self.0 {
            ty = match (step, ty.without_optional()) {
                (Step::Field(old, position), Type::Record(new)) => {
                    let position =
                        origins(old, new).iter().position(|it| *it == Some(*position))?;
                    steps.push(Step::Field(new.clone(), position));
                    &new.fields()[position].ty
                }
                (Step::Elements, Type::List(list)) => {
                    steps.push(Step::Elements);
                    &list.element
                }
                _ => return None,
            };
        }
        Some((TypePath(steps), ty))
    }

    /// Whether the other place is strictly inside this one.
    pub(super) fn encloses(&self, other: &TypePath) -> bool {
        let start = other.0.get(..self.0.len()).filter(|start| start.len() < other.0.len());
        start.is_some_and(|start| TypePath(start.to_vec()).to_string() == self.to_string())
    }

    pub(super) fn parent(&self) -> TypePath {
        TypePath(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// Whether the elements of the outermost list still have their `id`s if this place is lost.
    pub(super) fn preserves_id(&self) -> bool {
        let inside = self.0.iter().skip_while(|step| !matches!(step, Step::Elements)).nth(1);
        matches!(inside, Some(Step::Field(record, at)) if record.fields()[*at].name != "id")
    }

    /// How many lists it goes through.
    pub(super) fn lists(&self) -> usize {
        self.0.iter().filter(|step| matches!(step, Step::Elements)).count()
    }
}

impl fmt::Display for TypePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(i, step)| match step {
            Step::Field(record, position) => {
                write!(f, "{}{}", if i == 0 { "" } else { "." }, record.fields()[*position].name)
            }
            Step::Elements => f.write_str("[]"),
        })
    }
}
