//! Paths into a region's type, which can be resolved again in a later version of it.

use runs_value::{Field, Name, Type};

use super::{child_origins, successors};

/// It is empty for the whole.
#[derive(Debug, Clone, Default)]
pub(super) struct TypePath(pub Vec<Step>);

/// Each has the type that it leaves, so that its position can be followed through renames.
#[derive(Debug, Clone)]
pub(super) enum Step {
    /// The field at that position of a record.
    Field(Type, usize),
    /// Every element of a list.
    Elements,
    /// The fields of the member at that position of an enum, wherever that member is held.
    Member(Type, usize),
    /// A table's element for the member at that position.
    Entry {
        table: Type,
        member: usize,
        /// Whether a change here is to this member alone, and not to every element alike.
        is_singled_out: bool,
    },
}

impl TypePath {
    pub(super) fn then(&self, step: Step) -> TypePath {
        TypePath(self.0.iter().cloned().chain([step]).collect())
    }

    /// The same place in another version of the region, by name and by `was:`, and its type there.
    pub(super) fn find_in<'a>(&self, region: &'a Type) -> Option<(TypePath, &'a Type)> {
        let (mut steps, mut ty) = (Vec::new(), region);
        for step in &self.0 {
            let moved;
            (moved, ty) = step.find_in(ty.without_optional())?;
            steps.push(moved);
        }
        Some((TypePath(steps), ty))
    }

    /// Whether the other place is strictly inside this one.
    pub(super) fn encloses(&self, other: &TypePath) -> bool {
        other.0.len() > self.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| a.name() == b.name())
    }

    pub(super) fn has_same_names(&self, other: &TypePath) -> bool {
        self.0.iter().map(Step::name).eq(other.0.iter().map(Step::name))
    }

    pub(super) fn parent(&self) -> TypePath {
        TypePath(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// The steps after the outermost list.
    fn inside_element(&self) -> &[Step] {
        let list = self.0.iter().position(|step| matches!(step, Step::Elements));
        list.map_or(&[], |list| &self.0[list + 1..])
    }

    /// Whether the elements of the outermost list still have their `id`s if this place is lost.
    pub(super) fn preserves_id(&self) -> bool {
        match self.inside_element() {
            [Step::Member(..), step, ..] | [step, ..] => {
                step.field().is_some_and(|it| it.name != "id")
            }
            [] => false,
        }
    }

    pub(super) fn ends_at_id(&self) -> bool {
        self.0.last().and_then(Step::field).is_some_and(|field| field.name == "id")
    }

    /// The member that an element of the outermost list must hold to have this place.
    pub(super) fn member_of_element(&self) -> Option<usize> {
        if let [Step::Member(_, member), ..] = self.inside_element() { Some(*member) } else { None }
    }

    /// How many lists it goes through.
    pub(super) fn lists(&self) -> usize {
        self.0.iter().filter(|step| matches!(step, Step::Elements)).count()
    }

    /// As a [`Change`](super::Change) gives it, such as `ships[].fuel` or `effect.damage.amount`.
    pub(super) fn shown(&self) -> String {
        let steps = self.0.iter().enumerate().map(|(i, step)| match (step, step.name()) {
            (Step::Entry { is_singled_out: false, .. }, _) | (_, None) => "[]".into(),
            (_, Some(name)) => format!("{}{name}", if i == 0 { "" } else { "." }),
        });
        steps.collect()
    }
}

impl Step {
    pub(super) fn field(&self) -> Option<&Field> {
        let Step::Field(record, position) = self else { return None };
        Some(&record.as_record()?.fields()[*position])
    }

    fn name(&self) -> Option<&Name> {
        match self {
            Step::Field(..) => self.field().map(|field| &field.name),
            Step::Elements => None,
            Step::Member(ty, member) => Some(&ty.as_enum()?.members[*member]),
            Step::Entry { table, member, .. } => {
                Some(&table.as_list()?.keys.as_ref()?.members[*member])
            }
        }
    }

    /// This step from another version of the type that it leaves, and the type at its end.
    fn find_in<'a>(&self, new: &'a Type) -> Option<(Step, &'a Type)> {
        Some(match *self {
            Step::Field(ref old, position) => {
                let position = child_origins(old, new)?.successor(position)?;
                (Step::Field(new.clone(), position), &new.as_record()?.fields()[position].ty)
            }
            Step::Elements => {
                (Step::Elements, &new.as_list().filter(|it| it.keys.is_none())?.element)
            }
            Step::Member(ref old, member) => {
                let member = successors(old.as_enum()?, new.as_enum()?)[member]?;
                (Step::Member(new.clone(), member), new.as_enum()?.payload(member))
            }
            Step::Entry { ref table, member, is_singled_out } => {
                let member = child_origins(table, new)?.successor(member)?;
                (
                    Step::Entry { table: new.clone(), member, is_singled_out },
                    &new.as_list()?.element,
                )
            }
        })
    }
}
