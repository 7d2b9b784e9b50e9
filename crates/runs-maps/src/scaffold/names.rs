//! Name mangling: gives each id a unique RUNS identifier. An id stays as it is, unless it is not a
//! valid identifier or is taken.

use indexmap::IndexMap;
use runs_analysis::{BUILT_IN_FUNCTIONS, BUILT_IN_TYPES, RESERVED_PREFIXES};
use runs_syntax::SyntaxKind;
use rustc_hash::FxHashSet;

use crate::net::Net;

/// The names that every scaffold declares or uses.
const RESERVED_NAMES: [&str; 7] = ["tick", "verb", "nothing", "fired", "states", "marks", "slot"];

pub(super) struct Names {
    pub prefix: String,
    /// Each place's path in the tick's state, such as `marks.inventory.keys`.
    pub places: Vec<String>,
    /// Each Verb's Processor, and its member of `enum verb`.
    pub verbs: Vec<String>,
    pub records: Vec<Record>,
}

pub(super) struct Record {
    pub name: String,
    pub about: String,
    pub places: Vec<(String, usize)>,
    /// The fields that are records, and their types.
    pub groups: Vec<(String, String)>,
}

/// Names that must differ from each other.
#[derive(Default)]
struct Scope(FxHashSet<String>);

impl Names {
    pub(super) fn of(net: &Net) -> Names {
        let mut package = Scope::default();
        package.0.extend(RESERVED_NAMES.map(String::from));
        package.0.extend(BUILT_IN_TYPES.iter().map(|it| it.0.to_owned()));
        package.0.extend(BUILT_IN_FUNCTIONS.iter().map(|it| it.name.to_owned()));
        let verbs = package.unique_names(net.verbs.iter().map(|verb| &*verb.id));
        let prefix = Scope(RESERVED_PREFIXES.into_iter().map(String::from).collect())
            .unique_name(&net.title.to_lowercase());
        let mut names = Names {
            prefix,
            places: vec![String::new(); net.places.len()],
            verbs,
            records: Vec::new(),
        };

        let states = net.states().map(|state| (vec![net.id(state).as_str()], state));
        let states = Group { path: "states".into(), members: states.collect() };
        names.add_record(states, "states".into(), "The tokens on each State.".into(), &mut package);
        let marks: Vec<_> =
            net.marks().map(|mark| (net.id(mark).split('.').collect(), mark)).collect();
        if !marks.is_empty() {
            let marks = Group { path: "marks".into(), members: marks };
            names.add_record(
                marks,
                "marks".into(),
                "The amount of each Mark.".into(),
                &mut package,
            );
        }
        names
    }

    /// A dotted name becomes records inside each other.
    fn add_record(&mut self, group: Group, name: String, about: String, package: &mut Scope) {
        let (mut leaves, mut branches) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
        for (words, place) in group.members {
            match words[..] {
                [word] => leaves.push((word, place)),
                _ => branches.entry(words[0]).or_default().push((words[1..].to_vec(), place)),
            }
        }
        let words = branches.keys().copied().chain(leaves.iter().map(|&(word, _)| word));
        let mut fields = Scope::default().unique_names(words);
        let places: Vec<_> =
            fields.drain(branches.len()..).zip(leaves.iter().map(|&(_, place)| place)).collect();
        for (field, place) in &places {
            self.places[*place] = format!("{}.{field}", group.path);
        }
        let groups: Vec<_> =
            fields.into_iter().map(|field| (field.clone(), package.unique_name(&field))).collect();
        self.records.push(Record { name, about, places, groups: groups.clone() });
        for ((field, name), (word, members)) in groups.into_iter().zip(branches) {
            let inner = Group { path: format!("{}.{field}", group.path), members };
            self.add_record(inner, name, format!("The Marks under `{word}`."), package);
        }
    }
}

/// Places that share a record, each with the words of its name that are left.
struct Group<'a> {
    path: String,
    members: Vec<(Vec<&'a str>, usize)>,
}

impl Scope {
    /// The ids that need no change go first, so that none of them loses its name to another.
    fn unique_names<'a>(&mut self, ids: impl Iterator<Item = &'a str>) -> Vec<String> {
        let kept: Vec<_> =
            ids.map(|id| (id, to_identifier(id) == id && self.0.insert(id.to_owned()))).collect();
        kept.into_iter()
            .map(|(id, is_kept)| if is_kept { id.to_owned() } else { self.unique_name(id) })
            .collect()
    }

    fn unique_name(&mut self, id: &str) -> String {
        let name = to_identifier(id);
        let mut candidates = [name.clone(), format!("{name}_")]
            .into_iter()
            .chain((self.0.len()..).map(|n| format!("{name}_{n}")));
        let free = candidates.find(|it| !self.0.contains(it)).unwrap_or_default();
        self.0.insert(free.clone());
        free
    }
}

fn to_identifier(id: &str) -> String {
    let name: String =
        id.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
    match name.starts_with(|it: char| it.is_ascii_alphabetic()) {
        false => format!("x{name}"),
        true if SyntaxKind::of_word(&name).is_reserved() => name + "_",
        true => name,
    }
}
