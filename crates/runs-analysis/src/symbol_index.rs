//! The symbol index: searching the names that a package can write, at a cost that does not grow
//! with the package.
//!
//! Completion matches subsequences, after a bitset of letters has ruled most names out. Suggestions
//! walk the sorted names as a trie, with a row of the Damerau-Levenshtein table at each node.

use runs_text::suggest::{MAX_NAME_LENGTH, max_edit_distance, split_prefix};
use runs_value::Name;
use rustc_hash::FxHashSet;

use crate::bundled;
use crate::db::{Db, File, Package};
use crate::hir::ItemKind;
use crate::items::qualify;
use crate::outline::{members, namespace};
use crate::resolve::package_under;

/// A declaration that a package can name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IndexedSymbol {
    /// The shortest way to write it there.
    pub written: Name,
    pub kind: ItemKind,
    pub file: File,
}

/// The declarations of some kinds whose names have the typed letters in that order, whatever their
/// case. The package's own come first, and each package's are in written order. Says too whether
/// any were left out: a package gives at most `limit` of each kind, first those that start as
/// typed.
pub fn search_symbols(
    db: &dyn Db,
    package: Package,
    wanted: fn(ItemKind) -> bool,
    typed: &str,
    limit: usize,
) -> (Vec<IndexedSymbol>, bool) {
    let (mut found, mut has_more) = (Vec::new(), false);
    for owner in NamedPackage::all(db, package) {
        let rest = unmatched(typed, &qualify(owner.written_prefix(), ""));
        let (start, letters) = (split_prefix(rest).1.to_ascii_lowercase(), letters_of(rest));
        let mut chosen = Vec::new();
        for KindIndex { names, letters: all, .. } in owner.kinds(wanted) {
            let from = names.partition_point(|it| *it.folded < *start);
            let starting =
                from..from + names[from..].partition_point(|it| it.folded.starts_with(&start));
            let order = starting.clone().chain(0..starting.start).chain(starting.end..names.len());
            let mut matches = (order.filter(|&at| letters & !all[at] == 0).map(|at| &names[at]))
                .filter(|entry| owner.offers(entry) && unmatched(rest, &entry.key).is_empty());
            chosen.extend(matches.by_ref().take(limit));
            has_more |= matches.next().is_some();
        }
        chosen.sort_by_key(|entry| entry.position);
        found.extend(chosen.into_iter().map(|entry| owner.indexed(entry)));
    }
    (found, has_more)
}

/// Whether some name that the package can write starts with this prefix and a colon.
pub fn is_prefix(db: &dyn Db, package: Package, prefix: &str) -> bool {
    package.prefix(db).as_deref() == Some(prefix)
        || symbol_index(db, package).prefixes.contains(prefix)
        || NamedPackage::all(db, package).any(|owner| owner.prefix.is_some_and(|it| it == prefix))
}

/// The declarations of some kinds that are the fewest edits away from a name, if any are near it.
pub(crate) fn names_near(
    db: &dyn Db,
    package: Package,
    wanted: fn(ItemKind) -> bool,
    written: &str,
) -> Vec<IndexedSymbol> {
    nearest(written, |search| {
        let mut found = Vec::new();
        for owner in NamedPackage::all(db, package) {
            let near = owner.kinds(wanted).flat_map(|of_kind| search.among(&of_kind.names));
            found
                .extend(near.filter(|entry| owner.offers(entry)).map(|entry| owner.indexed(entry)));
        }
        found
    })
}

/// The same, among the members of a package's enums.
pub(crate) fn members_near(db: &dyn Db, package: Package, written: &str) -> Vec<Name> {
    let names = member_index(db, package);
    nearest(written, |search| search.among(names).into_iter().map(|it| it.key.clone()).collect())
}

/// Searches with more and more edits, until something is found.
fn nearest<T>(written: &str, find: impl Fn(FuzzySearch<'_>) -> Vec<T>) -> Vec<T> {
    let name = split_prefix(written).1.to_ascii_lowercase();
    let tries = (0..=max_edit_distance(&name)).filter(|_| name.len() <= MAX_NAME_LENGTH);
    let mut found = tries.map(|edits| find(FuzzySearch { name: name.as_bytes(), edits }));
    found.find(|found| !found.is_empty()).unwrap_or_default()
}

#[derive(Debug, Default, PartialEq, Eq)]
struct SymbolIndex {
    kinds: Vec<KindIndex>,
    /// Those that a package with no manifest declares under.
    prefixes: FxHashSet<Name>,
}

/// A package's declarations of one kind.
#[derive(Debug, PartialEq, Eq)]
struct KindIndex {
    kind: ItemKind,
    /// In the order of `folded`.
    names: Vec<IndexedName>,
    /// The [`letters_of`] each key. They lie together, so that thousands are ruled out at once.
    letters: Vec<u64>,
}

#[derive(Debug, PartialEq, Eq)]
struct IndexedName {
    key: Name,
    /// With no prefix, and in lower case.
    folded: Name,
    /// In the package's [`namespace`], or among its [`members`].
    position: usize,
}

impl IndexedName {
    fn new(position: usize, key: &Name) -> IndexedName {
        IndexedName {
            key: key.clone(),
            folded: split_prefix(key).1.to_ascii_lowercase().into(),
            position,
        }
    }
}

#[salsa::tracked(returns(deref))]
fn member_index(db: &dyn Db, package: Package) -> Vec<IndexedName> {
    let all = members(db, package).keys().enumerate();
    let mut names = Vec::from_iter(all.map(|(position, key)| IndexedName::new(position, key)));
    names.sort_by(|a, b| a.folded.cmp(&b.folded));
    names
}

#[salsa::tracked]
fn symbol_index(db: &dyn Db, package: Package) -> SymbolIndex {
    let mut symbol_index = SymbolIndex::default();
    let all = namespace(db, package).iter().enumerate();
    for (position, (key, declared)) in all.filter(|(_, (_, it))| it[0].kind != ItemKind::Test) {
        let (kind, (prefix, _), entry) =
            (declared[0].kind, split_prefix(key), IndexedName::new(position, key));
        match symbol_index.kinds.iter_mut().find(|of_kind| of_kind.kind == kind) {
            Some(of_kind) => of_kind.names.push(entry),
            None => {
                symbol_index.kinds.push(KindIndex { kind, names: vec![entry], letters: Vec::new() })
            }
        }
        symbol_index.prefixes.extend((!prefix.is_empty()).then(|| prefix.into()));
    }
    for KindIndex { names, letters, .. } in &mut symbol_index.kinds {
        names.sort_by(|a, b| a.folded.cmp(&b.folded));
        letters.extend(names.iter().map(|entry| letters_of(&entry.key)));
    }
    symbol_index
}

/// A package whose declarations `user` can name.
struct NamedPackage<'db> {
    db: &'db dyn Db,
    user: Package,
    package: Package,
    /// `None` for the user itself.
    prefix: Option<&'db Name>,
}

impl<'db> NamedPackage<'db> {
    fn all(db: &'db dyn Db, user: Package) -> impl Iterator<Item = NamedPackage<'db>> {
        let dependencies =
            user.dependencies(db).iter().filter_map(|it| Some((Some(&it.prefix), it.package?)));
        let bundled = bundled::bundled_packages(db).filter(move |&other| {
            let under_its_prefix =
                other.prefix(db).as_ref().and_then(|it| package_under(db, user, it));
            other != user && under_its_prefix == Some(other)
        });
        let bundled = bundled.map(move |other| (other.prefix(db).as_ref(), other));
        let all = [(None, user)].into_iter().chain(dependencies).chain(bundled);
        all.map(move |(prefix, package)| NamedPackage { db, user, package, prefix })
    }

    fn kinds(
        &self,
        wanted: fn(ItemKind) -> bool,
    ) -> impl Iterator<Item = &'db KindIndex> + use<'db> {
        symbol_index(self.db, self.package).kinds.iter().filter(move |of_kind| wanted(of_kind.kind))
    }

    /// Another package's names that start with `_` are private to it.
    fn offers(&self, entry: &IndexedName) -> bool {
        self.package == self.user || !entry.key.starts_with('_')
    }

    /// The one that its names cannot do without.
    fn written_prefix(&self) -> Option<&'db Name> {
        self.prefix.filter(|&prefix| prefix != "runs")
    }

    fn indexed(&self, IndexedName { key, position, .. }: &IndexedName) -> IndexedSymbol {
        let is_hidden = namespace(self.db, self.user).contains_key(key);
        let prefix = if is_hidden { self.prefix } else { self.written_prefix() };
        let declared = &namespace(self.db, self.package)[*position][0];
        IndexedSymbol { written: qualify(prefix, key), kind: declared.kind, file: declared.file }
    }
}

/// Walks sorted names as a trie, and prunes each branch that has too many edits.
#[derive(Clone, Copy)]
struct FuzzySearch<'a> {
    name: &'a [u8],
    edits: usize,
}

impl FuzzySearch<'_> {
    fn among(self, names: &[IndexedName]) -> Vec<&IndexedName> {
        let (top, mut found) = (Vec::from_iter(0..=self.name.len()), Vec::new());
        self.descend(names, 0, [&top, &top], &mut found);
        found
    }

    /// The names share their first `depth` letters. `row` has the edits between those and each
    /// start of the name, and `above` has the same for one letter fewer.
    fn descend<'w>(
        self,
        names: &'w [IndexedName],
        depth: usize,
        [above, row]: [&[usize]; 2],
        found: &mut Vec<&'w IndexedName>,
    ) {
        let (ended, mut rest) =
            names.split_at(names.partition_point(|it| it.folded.len() == depth));
        found.extend(ended.iter().filter(|_| row[self.name.len()] <= self.edits));
        while let Some(first) = rest.first().map(|entry| entry.folded.as_bytes()) {
            let mut next = vec![depth + 1];
            for (at, &letter) in self.name.iter().enumerate() {
                let is_swap = depth > 0
                    && at > 0
                    && [first[depth], first[depth - 1]] == [self.name[at - 1], letter];
                let diagonal = row[at] + usize::from(letter != first[depth]);
                let swapped = if is_swap { above[at - 1] + 1 } else { diagonal };
                next.push(diagonal.min(swapped).min(row[at + 1] + 1).min(next[at] + 1));
            }
            let alike =
                rest.partition_point(|entry| entry.folded.as_bytes()[depth] == first[depth]);
            if next.iter().any(|&edits| edits <= self.edits) {
                self.descend(&rest[..alike], depth + 1, [row, &next], found);
            }
            rest = &rest[alike..];
        }
    }
}

/// What is left of the typed letters after those that a name has in order, whatever their case.
fn unmatched<'a>(typed: &'a str, name: &str) -> &'a str {
    let mut letters = name.chars();
    typed.trim_start_matches(|wanted: char| letters.any(|it| it.eq_ignore_ascii_case(&wanted)))
}

/// A bit for each letter and digit, whatever its case, one for a colon and one for all else.
fn letters_of(name: &str) -> u64 {
    let bit = |letter: char| letter.to_digit(36).unwrap_or(36 + u32::from(letter == ':'));
    name.chars().fold(0, |all, letter| all | 1 << bit(letter))
}
