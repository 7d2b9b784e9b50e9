//! Matches the names in data with the fields and members of types.

use std::rc::Rc;

use runs_text::suggest::did_you_mean;
use runs_value::{EnumType, Field, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::node::{Key, Origin};
use crate::problem::{Problem, ProblemKind, Result, Span, quote};
use crate::reader::Reader;

/// Each is compared with every field, so the search for typos ends somewhere.
const MAX_UNKNOWN_KEYS: usize = 4096;

/// A field or a member that data calls by its present name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct NameUse {
    /// A record or an enum.
    pub owner: Type,
    /// For a field of an enum's member, that member.
    pub member: Option<Name>,
    pub name: Name,
    /// Where JSON spells it. Other files are written by other programs, and are not for editing.
    pub span: Option<Span>,
}

/// The named parts of a type: the fields of a record or of a member, or an enum's members.
pub(crate) struct Parts {
    pub(crate) owner: Type,
    member: Option<Name>,
    /// Members are given as fields. In a table they have its element's type.
    pub(crate) fields: Vec<Field>,
    exact: FxHashMap<SmolStr, Match>,
    /// Empty for JSON.
    loose: FxHashMap<String, Match>,
}

#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub(crate) position: usize,
    /// It is by a `was:`, which gives way to a present name.
    is_former: bool,
}

#[derive(Default)]
pub(crate) struct NameCache {
    parts: FxHashMap<(Type, Option<usize>), Rc<Parts>>,
    /// The field that each unknown key may be a typo for, until that has been reported.
    typos: FxHashMap<(*const Parts, SmolStr), Option<usize>>,
    warnings: FxHashSet<String>,
    uses: FxHashSet<NameUse>,
}

/// A name without case, spaces or punctuation, in which `Max HP` and `max_hp` are the same.
pub(crate) fn simplify(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What data calls a field.
pub(crate) fn key_of(field: &Field) -> &Name {
    field.source_key.as_ref().unwrap_or(&field.name)
}

impl Parts {
    fn new(ty: &Type, member: Option<usize>, is_json: bool) -> Parts {
        let members = |of: &EnumType, ty: &Type| {
            let field = |(name, was): (&Name, &Vec<Name>)| Field {
                was: was.clone(),
                ..Field::new(name.clone(), ty.clone())
            };
            of.members.iter().zip(&of.was).map(field).collect()
        };
        let fields: Vec<Field> = match (ty, ty.as_enum(), member) {
            (Type::Record(record), ..) => record.fields().to_vec(),
            (Type::List(list), ..) if let Some(keys) = &list.keys => members(keys, &list.element),
            (_, Some(of), Some(member)) => of.fields(member).fields().to_vec(),
            (_, Some(of), None) => members(of, ty),
            _ => Vec::new(),
        };
        let (mut exact, mut loose) = (FxHashMap::default(), FxHashMap::default());
        let present = fields.iter().enumerate().map(|(at, field)| (key_of(field), at, false));
        let renamed = fields.iter().enumerate().filter(|(_, field)| field.source_key.is_none());
        let former = renamed.flat_map(|(at, field)| field.was.iter().map(move |it| (it, at, true)));
        for (name, position, is_former) in present.chain(former) {
            let found = Match { position, is_former };
            exact.entry(name.clone()).or_insert(found);
            if !is_json && !simplify(name).is_empty() {
                loose.entry(simplify(name)).or_insert(found);
            }
        }
        let member = member.zip(ty.as_enum()).map(|(at, of)| of.members[at].clone());
        Parts { owner: ty.keys().unwrap_or_else(|| ty.clone()), member, fields, exact, loose }
    }

    pub(crate) fn find(&self, name: &str) -> Option<Match> {
        let loosely = || (!self.loose.is_empty()).then(|| self.loose.get(&simplify(name)))?;
        self.exact.get(name).or_else(loosely).copied()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|field| key_of(field).as_str())
    }

    fn likely_meant(&self, unknown: &str) -> Option<usize> {
        let (unknown, keys) = (simplify(unknown), self.keys().map(simplify).collect::<Vec<_>>());
        let meant =
            keys.iter().find(|it| **it == unknown).or_else(|| did_you_mean(&unknown, &keys))?;
        keys.iter().position(|it| it == meant)
    }
}

impl Reader<'_> {
    /// The parts of a record, a table or an enum, or the fields of one of an enum's members.
    pub(crate) fn parts(&mut self, ty: &Type, member: Option<usize>) -> Rc<Parts> {
        let (ty, is_json) = (ty.without_optional(), self.is_json());
        let entry = self.name_cache.parts.entry((ty.clone(), member));
        entry.or_insert_with(|| Rc::new(Parts::new(ty, member, is_json))).clone()
    }

    /// The position of the member of an enum that a name means.
    pub(crate) fn member(&mut self, ty: &Type, name: &str, span: Span) -> Result<usize> {
        let parts = self.parts(ty, None);
        let Some(found) = parts.find(name) else {
            let message = match name {
                "" => format!("this is empty, and needs the name of a member of `{ty}`"),
                _ => format!("`{ty}` has no member {}", quote(name)),
            };
            return Err(self.misfit(span, message).choices(name, parts.keys()));
        };
        self.record_use(&parts, found, span);
        Ok(found.position)
    }

    /// For each field, the position of the key that fills it.
    pub(crate) fn bind(&mut self, parts: &Rc<Parts>, keys: &[&Key]) -> Result<Vec<Option<usize>>> {
        let mut chosen: Vec<Option<(usize, Match)>> = vec![None; parts.fields.len()];
        let rank = |(at, found): (usize, Match)| (keys[at].origin, found.is_former);
        let mut unknown = Vec::new();
        for (at, &key) in keys.iter().enumerate() {
            let Some(found) = parts.find(&key.name) else {
                unknown.extend((key.origin != Origin::BuiltIn).then_some(key));
                continue;
            };
            match chosen[found.position] {
                Some(other) if rank(other) < rank((at, found)) => {}
                Some(other) if rank(other) == rank((at, found)) => {
                    let (first, field) =
                        (quote(&keys[other.0].name), &parts.fields[found.position]);
                    let message =
                        format!("{} repeats {first}: both fill `{}`", quote(&key.name), field.name);
                    return Err(self.misfit(key.span, message));
                }
                _ => chosen[found.position] = Some((at, found)),
            }
        }
        for &(at, found) in chosen.iter().flatten() {
            self.record_use(parts, found, keys[at].span);
        }
        let mut chosen: Vec<_> = chosen.into_iter().map(|it| Some(it?.0)).collect();
        // Several fields may have one `source_key:`.
        for (position, field) in parts.fields.iter().enumerate() {
            chosen[position] = chosen[parts.exact[key_of(field)].position];
        }
        if chosen.contains(&None) {
            unknown.into_iter().for_each(|key| self.warn_of_typo(parts, key, &chosen));
        }
        Ok(chosen)
    }

    /// Gives a warning, unless the same has been given at another place.
    pub(crate) fn warn(&mut self, problem: Problem) {
        if self.name_cache.warnings.insert(problem.message.clone()) {
            self.outcome.problems.push(Problem { kind: ProblemKind::UnknownKey, ..problem });
        }
    }

    /// Whether a key has been reported as a typo for this field.
    pub(crate) fn has_warned_of(&self, field: &Field) -> bool {
        let ending = takes_default(field);
        self.name_cache.warnings.iter().any(|message| message.ends_with(&ending))
    }

    fn warn_of_typo(&mut self, parts: &Rc<Parts>, key: &Key, chosen: &[Option<usize>]) {
        let typos = &mut self.name_cache.typos;
        if typos.len() >= MAX_UNKNOWN_KEYS {
            return;
        }
        let entry = typos.entry((Rc::as_ptr(parts), key.name.clone()));
        let meant = entry.or_insert_with(|| parts.likely_meant(&key.name));
        if let Some(position) = meant.take_if(|position| chosen[*position].is_none()) {
            let field = &parts.fields[position];
            let message = format!("{} is ignored, {}", quote(&key.name), takes_default(field));
            let help = format!("did you mean `{}`?", key_of(field));
            self.warn(Problem::new(key.span, message).help(help));
        }
    }

    fn record_use(&mut self, parts: &Parts, found: Match, span: Span) {
        let field = &parts.fields[found.position];
        if !self.request.lists_names || found.is_former || field.source_key.is_some() {
            return;
        }
        let length = field.name.len();
        // With an escape in it, it would be longer.
        let is_spelled = self.is_json() && span.range().len() == length + 2;
        let name_use = NameUse {
            owner: parts.owner.clone(),
            member: parts.member.clone(),
            name: field.name.clone(),
            span: is_spelled.then(|| span.part(1..1 + length)),
        };
        if is_spelled || self.name_cache.uses.insert(name_use.clone()) {
            self.outcome.names.push(name_use);
        }
    }
}

fn takes_default(field: &Field) -> String {
    format!("so `{}` takes its default", field.name)
}
