//! Finds the first value in which two snapshots differ, though their types may differ too. It reads
//! flat memory, since a large state cannot be made into a tree after every tick.

use std::sync::Arc;

use runs_value::{Flat, Region, Type, json};
use serde_json::Value as Json;

use super::pairing::Pairing;
use crate::engine::CodeVersion;
use crate::migration::exactly;
use crate::snapshot::Snapshot;

/// Fields are paired as in a reload, and one that only one side has is not compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    /// How many ticks were complete.
    pub tick: u64,
    /// In the state, or else in what is produced, by the new names. For lists that differ only in
    /// length, it is such as `len(ships)`.
    pub path: String,
    /// As JSON. A record or a list is only named by its type, and a member comes without its fields.
    pub old: String,
    pub new: String,
}

/// A difference, whose path grows outwards from where it was found.
struct PartialDifference {
    path: String,
    is_length: bool,
    values: [String; 2],
}

impl Difference {
    /// `versions` go from the old snapshot's code to the new one's.
    pub(super) fn between(
        old: &Snapshot,
        new: &Snapshot,
        versions: &[Arc<CodeVersion>],
    ) -> Option<Difference> {
        let found = [Region::State, Region::Produces].into_iter().find_map(|region| {
            let types: Vec<_> = versions.iter().map(|code| code.game.tick.ty(region)).collect();
            Pairing::of(&types).compare(old.memory.flat(region), new.memory.flat(region))
        })?;
        let path = found.path.trim_start_matches('.');
        let path = if found.is_length { format!("len({path})") } else { path.into() };
        let (tick, [old, new]) = (new.at.tick, found.values);
        Some(Difference { tick, path, old, new })
    }
}

impl Pairing {
    fn compare(&self, old: Flat, new: Flat) -> Option<PartialDifference> {
        match (self, old.present(), new.present()) {
            (_, None, None) => None,
            (Pairing::Identical, ..) => {
                let size = old.ty().layout().size as usize;
                // Bytes may differ only in padding, past the end of a list, or outside a member.
                (old.bytes()[..size] != new.bytes()[..size])
                    .then(|| Pairing::of_parts(&[old.ty()]).compare(old, new))?
            }
            (Pairing::Fields(pairs), Some(old), Some(new)) => {
                pairs.iter().find_map(|(from, to, pairing)| {
                    let found = pairing.compare(old.part(*from)?, new.part(*to)?)?;
                    Some(found.inside(&format!(".{}", new.fields().nth(*to)?.0.name)))
                })
            }
            (Pairing::Elements(pairing), Some(old), Some(new)) => {
                let mut pairs = old.contents().zip(new.contents()).enumerate();
                let element = pairs.find_map(|(i, (old, new))| {
                    Some(pairing.compare(old, new)?.inside(&format!("[{i}]")))
                });
                let lengths = [old, new].map(|list| list.contents().len());
                element.or_else(|| {
                    let values = || lengths.map(|length| length.to_string());
                    let found = || PartialDifference {
                        path: String::new(),
                        is_length: true,
                        values: values(),
                    };
                    (lengths[0] != lengths[1]).then(found)
                })
            }
            (Pairing::Entries(pairs, pairing), Some(old), Some(new)) => {
                pairs.iter().find_map(|&(from, to)| {
                    let found = pairing.compare(old.part(from)?, new.part(to)?)?;
                    Some(
                        found.inside(&format!(
                            ".{}",
                            new.ty().as_list()?.keys.as_ref()?.members[to]
                        )),
                    )
                })
            }
            (Pairing::Members(members), Some(old), Some(new))
                if let Some(member) = &members[old.member()?]
                    && new.member() == Some(member.position) =>
            {
                member.fields()?.compare(old, new)
            }
            (Pairing::Whole, Some(old), Some(new)) if is_same_scalar(old, new) => None,
            (_, old, new) => Some(PartialDifference {
                path: String::new(),
                is_length: false,
                values: [old, new].map(show),
            }),
        }
    }
}

impl PartialDifference {
    fn inside(self, step: &str) -> PartialDifference {
        PartialDifference { path: format!("{step}{}", self.path), ..self }
    }
}

fn is_same_scalar(old: Flat, new: Flat) -> bool {
    match (old.ty(), new.ty()) {
        (from, to) if from.depth() > 0 || to.depth() > 0 => false,
        (from, to) if from == to => old.value() == new.value(),
        (Type::Number(from), Type::Number(to)) => {
            exactly(&old.value(), from.repr, to.repr) == Some(new.value())
        }
        (from, to) => json::write(from, &old.value()) == json::write(to, &new.value()),
    }
}

fn show(value: Option<Flat>) -> String {
    match value {
        None => "null".into(),
        Some(value) if let Some((ty, member)) = value.ty().as_enum().zip(value.member()) => {
            Json::from(&*ty.members[member]).to_string()
        }
        Some(whole) if whole.ty().depth() > 0 => format!("a `{}`", whole.ty()),
        Some(scalar) => json::write(scalar.ty(), &scalar.value()).to_string(),
    }
}
