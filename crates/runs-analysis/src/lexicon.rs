//! Searching the names that a package can write, at a cost that does not grow with the package.

use runs_ir::Name;
use rustc_hash::FxHashSet;

use crate::bundled;
use crate::db::{Db, File, Package};
use crate::items::{ItemKind, qualify};
use crate::outline::{members, namespace};
use runs_text::suggest::{MAX_NAME_LENGTH, max_edit_distance, split_prefix};

/// A declaration that a package can name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Nameable {
    /// The shortest way to write it there.
    pub written: Name,
    pub kind: ItemKind,
    pub file: File,
}

/// The declarations of some kinds whose names have the typed letters in that order, whatever their
/// case. The package's own come first, and each package's are in written order. Says too whether
/// any were left out: a package gives at most `most` of each kind, first those that start as typed.
pub fn names_like(
    db: &dyn Db,
    package: Package,
    wanted: fn(ItemKind) -> bool,
    typed: &str,
    most: usize,
) -> (Vec<Nameable>, bool) {
    let (mut found, mut has_more) = (Vec::new(), false);
    for owner in Owner::all(db, package) {
        let rest = unmatched(typed, &qualify(owner.written_prefix(), ""));
        let (start, letters) = (split_prefix(rest).1.to_ascii_lowercase(), letters_of(rest));
        let mut chosen = Vec::new();
        for Shelf { words, letters: all, .. } in owner.shelves(wanted) {
            let from = words.partition_point(|it| *it.folded < *start);
            let starting =
                from..from + words[from..].partition_point(|it| it.folded.starts_with(&start));
            let order = starting.clone().chain(0..starting.start).chain(starting.end..words.len());
            let mut matches = (order.filter(|&at| letters & !all[at] == 0).map(|at| &words[at]))
                .filter(|word| owner.offers(word) && unmatched(rest, &word.key).is_empty());
            chosen.extend(matches.by_ref().take(most));
            has_more |= matches.next().is_some();
        }
        chosen.sort_by_key(|word| word.position);
        found.extend(chosen.into_iter().map(|word| owner.nameable(word)));
    }
    (found, has_more)
}

/// Whether some name that the package can write starts with this prefix and a colon.
pub fn is_prefix(db: &dyn Db, package: Package, prefix: &str) -> bool {
    package.prefix(db).as_deref() == Some(prefix)
        || lexicon(db, package).prefixes.contains(prefix)
        || Owner::all(db, package).any(|owner| owner.prefix.is_some_and(|it| it == prefix))
}

/// The declarations of some kinds that are the fewest slips away from a name, if any are near it.
pub(crate) fn names_near(
    db: &dyn Db,
    package: Package,
    wanted: fn(ItemKind) -> bool,
    written: &str,
) -> Vec<Nameable> {
    nearest(written, |search| {
        let mut found = Vec::new();
        for owner in Owner::all(db, package) {
            let near = owner.shelves(wanted).flat_map(|shelf| search.among(&shelf.words));
            found.extend(near.filter(|word| owner.offers(word)).map(|word| owner.nameable(word)));
        }
        found
    })
}

/// The same, among the members of a package's enums.
pub(crate) fn members_near(db: &dyn Db, package: Package, written: &str) -> Vec<Name> {
    let words = member_words(db, package);
    nearest(written, |search| search.among(words).into_iter().map(|it| it.key.clone()).collect())
}

/// Searches with more and more slips, until something is found.
fn nearest<T>(written: &str, find: impl Fn(Search<'_>) -> Vec<T>) -> Vec<T> {
    let name = split_prefix(written).1.to_ascii_lowercase();
    let tries = (0..=max_edit_distance(&name)).filter(|_| name.len() <= MAX_NAME_LENGTH);
    let mut found = tries.map(|slips| find(Search { name: name.as_bytes(), slips }));
    found.find(|found| !found.is_empty()).unwrap_or_default()
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Lexicon {
    shelves: Vec<Shelf>,
    /// Those that a package with no manifest declares under.
    prefixes: FxHashSet<Name>,
}

/// A package's declarations of one kind.
#[derive(Debug, PartialEq, Eq)]
struct Shelf {
    kind: ItemKind,
    /// In the order of `folded`.
    words: Vec<Word>,
    /// The [`letters_of`] each key. They lie together, so that thousands are ruled out at once.
    letters: Vec<u64>,
}

#[derive(Debug, PartialEq, Eq)]
struct Word {
    key: Name,
    /// With no prefix, and in lower case.
    folded: Name,
    /// In the package's [`namespace`], or among its [`members`].
    position: usize,
}

impl Word {
    fn new(position: usize, key: &Name) -> Word {
        Word { key: key.clone(), folded: split_prefix(key).1.to_ascii_lowercase().into(), position }
    }
}

#[salsa::tracked(returns(deref))]
fn member_words(db: &dyn Db, package: Package) -> Vec<Word> {
    let all = members(db, package).keys().enumerate();
    let mut words = Vec::from_iter(all.map(|(position, key)| Word::new(position, key)));
    words.sort_by(|a, b| a.folded.cmp(&b.folded));
    words
}

#[salsa::tracked]
fn lexicon(db: &dyn Db, package: Package) -> Lexicon {
    let mut lexicon = Lexicon::default();
    for (position, (key, declared)) in namespace(db, package).iter().enumerate() {
        let (kind, (prefix, _), word) =
            (declared[0].kind, split_prefix(key), Word::new(position, key));
        match lexicon.shelves.iter_mut().find(|shelf| shelf.kind == kind) {
            Some(shelf) => shelf.words.push(word),
            None => lexicon.shelves.push(Shelf { kind, words: vec![word], letters: Vec::new() }),
        }
        lexicon.prefixes.extend((!prefix.is_empty()).then(|| prefix.into()));
    }
    for Shelf { words, letters, .. } in &mut lexicon.shelves {
        words.sort_by(|a, b| a.folded.cmp(&b.folded));
        letters.extend(words.iter().map(|word| letters_of(&word.key)));
    }
    lexicon
}

/// A package whose declarations `user` can name.
struct Owner<'db> {
    db: &'db dyn Db,
    user: Package,
    package: Package,
    /// `None` for the user itself.
    prefix: Option<&'db Name>,
}

impl<'db> Owner<'db> {
    fn all(db: &'db dyn Db, user: Package) -> impl Iterator<Item = Owner<'db>> {
        let dependencies =
            user.dependencies(db).iter().filter_map(|it| Some((Some(&it.prefix), it.package?)));
        let bundled = bundled::bundled_packages(db).filter(move |&other| other != user);
        let bundled = bundled.map(move |other| (other.prefix(db).as_ref(), other));
        let all = [(None, user)].into_iter().chain(dependencies).chain(bundled);
        all.map(move |(prefix, package)| Owner { db, user, package, prefix })
    }

    fn shelves(&self, wanted: fn(ItemKind) -> bool) -> impl Iterator<Item = &'db Shelf> + use<'db> {
        lexicon(self.db, self.package).shelves.iter().filter(move |shelf| wanted(shelf.kind))
    }

    /// Another package's names that start with `_` are its own business.
    fn offers(&self, word: &Word) -> bool {
        self.package == self.user || !word.key.starts_with('_')
    }

    /// The one that its names cannot do without.
    fn written_prefix(&self) -> Option<&'db Name> {
        self.prefix.filter(|&prefix| prefix != "runs")
    }

    fn nameable(&self, Word { key, position, .. }: &Word) -> Nameable {
        let is_hidden = namespace(self.db, self.user).contains_key(key);
        let prefix = if is_hidden { self.prefix } else { self.written_prefix() };
        let declared = &namespace(self.db, self.package)[*position][0];
        Nameable { written: qualify(prefix, key), kind: declared.kind, file: declared.file }
    }
}

/// Walks sorted words as a tree of their letters, and leaves each branch that has too many slips.
#[derive(Clone, Copy)]
struct Search<'a> {
    name: &'a [u8],
    slips: usize,
}

impl Search<'_> {
    fn among(self, words: &[Word]) -> Vec<&Word> {
        let (top, mut found) = (Vec::from_iter(0..=self.name.len()), Vec::new());
        self.descend(words, 0, [&top, &top], &mut found);
        found
    }

    /// The words share their first `depth` letters. `row` has the slips between those and each
    /// start of the name, and `above` has the same for one letter fewer.
    fn descend<'w>(
        self,
        words: &'w [Word],
        depth: usize,
        [above, row]: [&[usize]; 2],
        found: &mut Vec<&'w Word>,
    ) {
        let (ended, mut rest) =
            words.split_at(words.partition_point(|it| it.folded.len() == depth));
        found.extend(ended.iter().filter(|_| row[self.name.len()] <= self.slips));
        while let Some(first) = rest.first().map(|word| word.folded.as_bytes()) {
            let mut next = vec![depth + 1];
            for (at, &letter) in self.name.iter().enumerate() {
                let is_swap = depth > 0
                    && at > 0
                    && [first[depth], first[depth - 1]] == [self.name[at - 1], letter];
                let diagonal = row[at] + usize::from(letter != first[depth]);
                let swapped = if is_swap { above[at - 1] + 1 } else { diagonal };
                next.push(diagonal.min(swapped).min(row[at + 1] + 1).min(next[at] + 1));
            }
            let alike = rest.partition_point(|word| word.folded.as_bytes()[depth] == first[depth]);
            if next.iter().any(|&slips| slips <= self.slips) {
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
