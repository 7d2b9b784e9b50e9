//! Paths such as `ships[2].fuel`, `costs[strike]` or `effect.amount`, and the parts that they name.
//!
//! A member's field is named as in source, without its member. So which part a path names can
//! depend on the value, and against a type alone it may name several.

mod edit;
mod number;

use runs_value::{Flat, ListStorage, Storage, Type, json};

pub(crate) use self::edit::{Edit, type_at};
pub(crate) use self::number::NumberPath;

/// One piece of a path as it is written.
#[derive(Clone, Copy)]
enum Key<'a> {
    Name(&'a str),
    /// What is between the brackets.
    Index(&'a str),
}

/// From a value to one of its children, looking through an optional.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Step {
    /// For a field of a tagged union, the member that it must hold.
    member: Option<usize>,
    /// A field's position, a list's index, or the position of a table's member.
    position: usize,
}

/// There is at least one key.
fn parse(path: &str) -> Result<Vec<Key<'_>>, json::Error> {
    let malformed = || error(path, "expected a path such as `ships[2].fuel`".into());
    let mut keys = Vec::new();
    for segment in path.split('.') {
        let mut pieces = segment.split('[');
        keys.push(Key::Name(pieces.next().filter(|name| !name.is_empty()).ok_or_else(malformed)?));
        for piece in pieces {
            keys.push(Key::Index(piece.strip_suffix(']').ok_or_else(malformed)?));
        }
    }
    Ok(keys)
}

impl Key<'_> {
    /// The steps that this may mean in a value of that type: one, or one for each member that has
    /// such a field. The error is a message.
    fn steps(self, ty: &Type, is_first: bool) -> Result<Vec<Step>, String> {
        let no_field = |name| match is_first {
            true => format!("the state has no `{name}`"),
            false => format!("a `{ty}` has no field `{name}`"),
        };
        let position = match (self, ty.without_optional().storage()) {
            (Key::Name(name), Storage::Record(record)) => {
                record.field(name).ok_or_else(|| no_field(name))?.0
            }
            (Key::Name(name), Storage::TaggedUnion(enumeration)) => {
                let steps = (0..enumeration.members.len()).filter_map(|member| {
                    let (position, _) = enumeration.fields(member).field(name)?;
                    Some(Step { member: Some(member), position })
                });
                let steps = Some(Vec::from_iter(steps)).filter(|steps| !steps.is_empty());
                return steps.ok_or_else(|| format!("no member of `{ty}` has a field `{name}`"));
            }
            (
                Key::Name(name) | Key::Index(name),
                Storage::List(ListStorage { keys: Some(keys), .. }),
            ) => json::find_member(keys, name).map_err(|error| error.message)?,
            (Key::Index(digits), Storage::List(_)) => {
                digits.parse().map_err(|_| "expected a path such as `ships[2].fuel`")?
            }
            (Key::Name(name), _) => return Err(no_field(name)),
            (Key::Index(_), _) => return Err(format!("a `{ty}` is not a list")),
        };
        Ok(vec![Step::to(position)])
    }
}

impl Step {
    fn to(position: usize) -> Step {
        Step { member: None, position }
    }

    /// `None` past the end of a list, inside a `none`, or in another member.
    fn read(self, parent: Flat<'_>) -> Option<Flat<'_>> {
        let parent = parent.present()?;
        (parent.member() == self.member).then(|| parent.part(self.position))?
    }

    /// The record that has the field, or else the list or the table.
    fn container(self, parent: &Type) -> &Type {
        let parent = parent.without_optional();
        parent.as_enum().zip(self.member).map_or(parent, |(it, member)| it.payload(member))
    }

    /// The type at the end of this step, and the name of its field or its table's member.
    fn child(self, parent: &Type) -> (&Type, Option<&str>) {
        match self.container(parent).storage() {
            Storage::Record(record) => {
                let field = &record.fields()[self.position];
                (&field.ty, Some(&field.name))
            }
            Storage::List(list) => {
                (list.element, list.keys.map(|keys| &*keys.members[self.position]))
            }
            _ => unreachable!("the step is of this type"),
        }
    }

    /// Adds this step to a path, and gives the type at its end.
    fn write<'a>(self, parent: &'a Type, path: &mut String) -> &'a Type {
        let (ty, name) = self.child(parent);
        *path += &match name {
            Some(name) if path.is_empty() => name.into(),
            Some(name) => format!(".{name}"),
            None => format!("[{}]", self.position),
        };
        ty
    }
}

fn error(path: &str, message: String) -> json::Error {
    json::Error { path: path.into(), message }
}
