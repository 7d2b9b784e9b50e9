//! Hashes a replayed state under the names that it had when it was recorded.
//!
//! A hash depends on the order of the fields' names and on the members' names, and a recording
//! that begins with `init` does not say what those were. So when a hash differs, a bounded
//! breadth-first search tries the former names that `was:` gives. A naming is adopted only if it
//! also explains an earlier hash, so that values which have merely changed places still differ.

use std::collections::VecDeque;
use std::sync::Arc;

use runs_value::{EnumType, Field, Memory, Name, QuickHasher, RecordType, Region, Type};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_NAMINGS_TRIED: usize = 512;
/// A search of a large state tries fewer, so that it hashes about this much.
const MAX_BYTES_SEARCHED: usize = 4 << 30;
/// No copy of a larger state is kept.
const MAX_WITNESS_BYTES: usize = 16 << 20;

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
    pub(super) fn hash(&mut self, memory: &Memory, recorded: Option<u64>) -> u64 {
        let state = memory.ty(Region::State);
        self.search.take_if(|search| search.state != *state);
        let search = self.search.get_or_insert_with(|| Box::new(Search::new(state)));
        let hash = self.hasher.hash_as(memory, &search.renamed);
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
    fn new(state: &Type) -> Search {
        let types = Type::post_order([state]).into_iter();
        let counts = types.flat_map(names_in).map(|(_, was)| was.len()).filter(|&count| count > 0);
        let counts: Vec<_> = counts.collect();
        let (naming, renamed) = (vec![0; counts.len()], state.clone());
        Search { state: state.clone(), counts, naming, renamed, matches: 0, witness: None }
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
        hasher.hash_as(memory, renamed) == recorded
            && self.witness.iter().all(|(earlier, hash)| hasher.hash_as(earlier, renamed) == *hash)
    }
}

/// The current name and the former ones of each field or member.
fn names_in(ty: &Type) -> Vec<(&Name, &[Name])> {
    match ty {
        Type::Record(record) => record.fields().iter().map(|it| (&it.name, &it.was[..])).collect(),
        Type::Enum(it) => it.members.iter().zip(it.was.iter().map(Vec::as_slice)).collect(),
        _ => Vec::new(),
    }
}

/// The type under a naming, unless two fields or members would then have one name.
fn rename(state: &Type, naming: &[usize]) -> Option<Type> {
    let (mut choices, mut renamed) = (naming.iter(), FxHashMap::<&Type, Type>::default());
    for ty in Type::post_order([state]) {
        let mut names: Vec<Name> = Vec::new();
        for (name, was) in names_in(ty) {
            let choice = if was.is_empty() { 0 } else { *choices.next()? };
            names.push(choice.checked_sub(1).map_or(name, |former| &was[former]).clone());
        }
        if FxHashSet::from_iter(&names).len() < names.len() {
            return None;
        }
        let new = match ty {
            Type::Enum(it) => Type::Enum(Arc::new(EnumType::new(it.name.clone(), names))),
            Type::Optional(value) => renamed[&**value].clone().optional(),
            Type::List(list) => Type::list(renamed[&list.element].clone(), list.bound),
            Type::Record(record) => {
                let fields = names.into_iter().zip(record.fields());
                let fields = fields.map(|(name, it)| Field::new(name, renamed[&it.ty].clone()));
                Type::Record(Arc::new(RecordType::new(record.name().cloned(), fields.collect())))
            }
            Type::Bool | Type::String | Type::Number(_) | Type::Never | Type::Unknown => ty.clone(),
        };
        renamed.insert(ty, new);
    }
    renamed.remove(state)
}
