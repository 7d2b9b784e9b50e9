//! Hashes a replayed state under the names that it had when it was recorded.
//!
//! A hash depends on the order of the fields' names and on the members' names, and a recording
//! that begins with `init` does not say what those were. So when a hash differs, a bounded
//! breadth-first search tries the former names that `was:` gives. A naming is adopted only if it
//! also explains an earlier hash, so that values which have merely changed places still differ.

use std::collections::VecDeque;
use std::sync::Arc;

use runs_value::{
    EnumMember, Field, Memory, Name, OmittedFields, QuickHasher, RecordType, Region, ScalarFormat,
    Storage, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_NAMINGS_TRIED: usize = 512;
/// A search of a large state tries fewer, so that it hashes about this much.
const MAX_BYTES_SEARCHED: usize = 4 << 30;
/// No copy of a larger state is kept.
const MAX_WITNESS_BYTES: usize = 16 << 20;
/// Bundled records have gained these since version 1 of recordings, whose hashes lack them.
const ADDED_IN_VERSION_2: OmittedFields =
    &[("view:text", "strings"), ("view:text", "wrap_width"), ("view:text", "line_spacing")];

#[derive(Default)]
pub(super) struct ReplayHasher {
    hasher: QuickHasher,
    /// For the state's type, once there has been a state.
    search: Option<Box<Search>>,
    /// Whether the recording is known to have the current names, or has differed under all.
    is_settled: bool,
}

struct Search {
    state: Type,
    omitted: OmittedFields,
    /// How many former names each renamed field and member has, in the post-order of their types.
    counts: Vec<usize>,
    naming: Naming,
    /// The state's type under that naming.
    renamed: Type,
    matches: u64,
    /// An earlier state that matched, with its hash. It is renewed at each power of two.
    witness: Option<(Memory, u64)>,
}

/// For each renamed field and member: 0 for its current name, or else which former one, from 1.
type Naming = Vec<usize>;

impl ReplayHasher {
    /// For the ticks after a save, which does say whether anything has been renamed since.
    pub(super) fn after_save(has_renames: bool) -> ReplayHasher {
        ReplayHasher { is_settled: !has_renames, ..ReplayHasher::default() }
    }

    /// Gives `recorded` if the state matches it but for renames, and otherwise the state's hash.
    pub(super) fn hash(&mut self, memory: &Memory, recorded: Option<u64>, version: u64) -> u64 {
        let omitted = if version == 1 { ADDED_IN_VERSION_2 } else { &[] };
        let state = memory.ty(Region::State);
        self.search.take_if(|search| search.state != *state);
        let search = self.search.get_or_insert_with(|| Box::new(Search::new(state, omitted)));
        let hash = self.hasher.hash_as(memory, &search.renamed, omitted);
        let Some(recorded) = recorded.filter(|_| !self.is_settled) else { return hash };
        if hash != recorded && !search.find_naming(memory, recorded) {
            self.is_settled = true;
            return hash;
        }
        search.count_match(memory, recorded);
        recorded
    }
}

impl Search {
    fn new(state: &Type, omitted: OmittedFields) -> Search {
        let types = Type::post_order_with_keys([state]);
        let counts =
            types.iter().flat_map(names_in).map(|(_, was)| was.len()).filter(|&count| count > 0);
        let counts: Vec<_> = counts.collect();
        let (naming, renamed) = (vec![0; counts.len()], state.clone());
        Search { state: state.clone(), omitted, counts, naming, renamed, matches: 0, witness: None }
    }

    fn count_match(&mut self, memory: &Memory, hash: u64) {
        self.matches += 1;
        let is_wanted = !self.counts.is_empty() && memory.size() <= MAX_WITNESS_BYTES;
        if is_wanted && self.matches.is_power_of_two() {
            self.witness = Some((memory.clone(), hash));
        }
    }

    /// Searches outwards from the present naming and from the one in which all is renamed, changing
    /// one name at a time. Says whether it has adopted one.
    fn find_naming(&mut self, memory: &Memory, recorded: u64) -> bool {
        let mut queue = VecDeque::from([self.naming.clone(), vec![1; self.counts.len()]]);
        let limit = (MAX_BYTES_SEARCHED / memory.size()).clamp(queue.len(), MAX_NAMINGS_TRIED);
        let mut seen: FxHashSet<Naming> = queue.iter().cloned().collect();
        while let Some(naming) = queue.pop_front() {
            if naming != self.naming
                && let Some(renamed) = rename(&self.state, &naming)
                && self.explains(&renamed, memory, recorded)
            {
                (self.naming, self.renamed) = (naming, renamed);
                return true;
            }
            for (index, &count) in self.counts.iter().enumerate() {
                for choice in 0..=count {
                    if seen.len() < limit {
                        let mut next = naming.clone();
                        next[index] = choice;
                        queue.extend(seen.insert(next.clone()).then_some(next));
                    }
                }
            }
        }
        false
    }

    fn explains(&self, renamed: &Type, memory: &Memory, recorded: u64) -> bool {
        let mut hasher = QuickHasher::default();
        hasher.hash_as(memory, renamed, self.omitted) == recorded
            && self
                .witness
                .iter()
                .all(|(earlier, hash)| hasher.hash_as(earlier, renamed, self.omitted) == *hash)
    }
}

/// The current name and the former ones of each field, or of each member and then its fields.
fn names_in(ty: &Type) -> Vec<(&Name, &[Name])> {
    match ty.as_enum() {
        Some(enumeration) => {
            let members = enumeration.members.iter().zip(&enumeration.was).enumerate();
            let of_member = |(i, (name, was))| {
                std::iter::once((name, Vec::as_slice(was))).chain(names_in(enumeration.payload(i)))
            };
            members.flat_map(of_member).collect()
        }
        None => {
            let fields = ty.as_record().map_or(&[][..], RecordType::fields);
            fields.iter().map(|field| (&field.name, &field.was[..])).collect()
        }
    }
}

/// The type under a naming, unless two fields or members would then have one name.
fn rename(state: &Type, naming: &[usize]) -> Option<Type> {
    let mut renamer = Renamer { choices: naming.iter(), renamed: FxHashMap::default() };
    for ty in Type::post_order_with_keys([state]) {
        let new = renamer.rename(&ty)?;
        renamer.renamed.insert(ty, new);
    }
    renamer.renamed.remove(state)
}

/// Takes choices in the order of [`names_in`].
struct Renamer<'a> {
    choices: std::slice::Iter<'a, usize>,
    renamed: FxHashMap<Type, Type>,
}

impl Renamer<'_> {
    /// The types inside it must have been renamed.
    fn rename(&mut self, ty: &Type) -> Option<Type> {
        Some(match ty.storage() {
            Storage::Scalar(ScalarFormat::Enum(enumeration))
            | Storage::TaggedUnion(enumeration) => {
                let mut members = Vec::new();
                for (i, name) in enumeration.members.iter().enumerate() {
                    let name = self.choose(name, &enumeration.was[i])?;
                    let fields = self.fields(enumeration.fields(i))?;
                    members.push(EnumMember { name, was: Vec::new(), fields });
                }
                if !are_distinct(members.iter().map(|member| &member.name)) {
                    return None;
                }
                Type::enumeration(enumeration.name.clone(), members)
            }
            Storage::Scalar(_) => ty.clone(),
            Storage::Optional { value, .. } => self.renamed[value].clone().optional(),
            Storage::List(list) => {
                let element = self.renamed[list.element].clone();
                match ty.keys().map(|keys| &self.renamed[&keys]) {
                    Some(Type::Enum(keys)) => Type::table(element, keys.clone()),
                    _ => Type::list(element, list.bound),
                }
            }
            Storage::Record(record) => Type::Record(Arc::new(RecordType::new(
                record.name().cloned(),
                self.fields(record)?,
            ))),
        })
    }

    fn fields(&mut self, record: &RecordType) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for Field { name, ty, was, .. } in record.fields() {
            fields.push(Field::new(self.choose(name, was)?, self.renamed[ty].clone()));
        }
        are_distinct(fields.iter().map(|field| &field.name)).then_some(fields)
    }

    fn choose(&mut self, name: &Name, was: &[Name]) -> Option<Name> {
        let choice = if was.is_empty() { 0 } else { *self.choices.next()? };
        Some(choice.checked_sub(1).map_or(name, |former| &was[former]).clone())
    }
}

fn are_distinct<'a>(names: impl ExactSizeIterator<Item = &'a Name>) -> bool {
    names.len() == FxHashSet::from_iter(names).len()
}
