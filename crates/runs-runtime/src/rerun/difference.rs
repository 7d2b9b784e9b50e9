//! Finding where two outcomes part, though their types may differ. It reads flat memory, since a
//! large state cannot be made into a tree after every tick.

use runs_ir::{Flat, Region, Type, Value, json};

use crate::migration::{exactly, origins};
use crate::moment::Moment;

/// Fields are paired as in a reload, and one that only one side has is not compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    /// How many ticks were complete.
    pub tick: u64,
    /// In the state, or else in what is produced, by the new names. For lists that differ only in
    /// length, it is such as `len(ships)`.
    pub path: String,
    /// As JSON. A record or a list is only named by its type.
    pub old: String,
    pub new: String,
}

/// How the values of two types are compared.
enum Pairing {
    /// Equal bytes mean equal values.
    Identical,
    /// The old and the new position of each field that both have.
    Fields(Vec<(usize, usize, Pairing)>),
    Elements(Box<Pairing>),
    Whole,
}

/// A difference, whose path grows outwards from where it was found.
struct Found {
    path: String,
    is_length: bool,
    values: [String; 2],
}

impl Difference {
    pub(super) fn between(old: &Moment, new: &Moment) -> Option<Difference> {
        let found = [Region::State, Region::Produces].into_iter().find_map(|region| {
            let (old, new) = (old.memory.flat(region), new.memory.flat(region));
            Pairing::of(old.ty(), new.ty()).compare(old, new)
        })?;
        let path = found.path.trim_start_matches('.');
        let path = if found.is_length { format!("len({path})") } else { path.into() };
        let (tick, [old, new]) = (new.at.tick, found.values);
        Some(Difference { tick, path, old, new })
    }
}

impl Pairing {
    fn of(old: &Type, new: &Type) -> Pairing {
        // Each memory numbers its strings in its own way.
        if old == new && !holds_strings(old) {
            Pairing::Identical
        } else {
            Pairing::of_parts(old, new)
        }
    }

    fn of_parts(old: &Type, new: &Type) -> Pairing {
        match (old.without_optional(), new.without_optional()) {
            (Type::Record(old), Type::Record(new)) => {
                let pairs = origins(old, new).into_iter().enumerate().filter_map(|(to, from)| {
                    Some((from?, to, Pairing::of(&old.fields()[from?].ty, &new.fields()[to].ty)))
                });
                Pairing::Fields(pairs.collect())
            }
            (Type::List(old), Type::List(new)) => {
                Pairing::Elements(Pairing::of(&old.element, &new.element).into())
            }
            _ => Pairing::Whole,
        }
    }

    fn compare(&self, old: Flat, new: Flat) -> Option<Found> {
        match (self, present(old), present(new)) {
            (_, None, None) => None,
            (Pairing::Identical, ..) => {
                let size = old.ty().layout().size as usize;
                // Bytes may differ only in padding, or past the end of a list.
                (old.bytes()[..size] != new.bytes()[..size])
                    .then(|| Pairing::of_parts(old.ty(), new.ty()).compare(old, new))?
            }
            (Pairing::Fields(pairs), Some(old), Some(new)) => {
                pairs.iter().find_map(|(from, to, pairing)| {
                    let found = pairing.compare(old.part(*from)?, new.part(*to)?)?;
                    Some(found.inside(&format!(".{}", new.ty().as_record()?.fields()[*to].name)))
                })
            }
            (Pairing::Elements(pairing), Some(old), Some(new)) => {
                let mut pairs = old.contents().zip(new.contents()).enumerate();
                let element = pairs.find_map(|(i, (old, new))| {
                    Some(pairing.compare(old, new)?.inside(&format!("[{i}]")))
                });
                let lengths = [old, new].map(|list| list.contents().size_hint().0);
                element.or_else(|| {
                    let values = || lengths.map(|length| length.to_string());
                    let found = || Found { path: String::new(), is_length: true, values: values() };
                    (lengths[0] != lengths[1]).then(found)
                })
            }
            (_, Some(old), Some(new)) if is_same_scalar(old, new) => None,
            (_, old, new) => {
                Some(Found { path: String::new(), is_length: false, values: [old, new].map(show) })
            }
        }
    }
}

impl Found {
    fn inside(self, step: &str) -> Found {
        Found { path: format!("{step}{}", self.path), ..self }
    }
}

fn is_same_scalar(old: Flat, new: Flat) -> bool {
    match (old.ty(), new.ty()) {
        (Type::Record(_) | Type::List(_), _) | (_, Type::Record(_) | Type::List(_)) => false,
        (from, to) if from == to => old.value() == new.value(),
        (Type::Number(from), Type::Number(to)) => {
            exactly(&old.value(), from.repr, to.repr) == Some(new.value())
        }
        (from, to) => match (from, old.value(), to, new.value()) {
            (Type::Enum(from), Value::Member(old), Type::Enum(to), Value::Member(new)) => {
                let name = &from.members[old as usize];
                *name == to.members[new as usize] || to.was[new as usize].contains(name)
            }
            (from, old, to, new) => json::write(from, &old) == json::write(to, &new),
        },
    }
}

fn show(value: Option<Flat>) -> String {
    match value {
        None => "null".into(),
        Some(whole) if whole.ty().depth() > 0 => format!("a `{}`", whole.ty()),
        Some(scalar) => json::write(scalar.ty(), &scalar.value()).to_string(),
    }
}

fn holds_strings(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Record(record) => record.fields().iter().any(|field| holds_strings(&field.ty)),
        other => *other == Type::String,
    }
}

/// What an optional holds, if anything. Any other value is itself.
fn present(value: Flat) -> Option<Flat> {
    if let Type::Optional(_) = value.ty() { value.contents().next() } else { Some(value) }
}
