//! Merges a file with the Patterns that it imports, and checks its ids against the result.

mod renames;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Location, near_miss};
use runs_ir::{Name, SourceFile};
use rustc_hash::FxHashMap;

use crate::library::{BUNDLED_PREFIX, Document, DocumentId, Library, suggest};
use crate::limits;
use crate::rules::{Definition, Rules, Sort};
use crate::sheet::{Id, Import, Mention, Role, Sheet};
use crate::words::{listing, number, one_line};

/// Each guess compares a name with all others, so a file of nothing but mistakes gets only so many.
const MOST_GUESSES: usize = 100;

/// Links each file once, however many import it.
pub(crate) struct Linker<'a> {
    /// What is wrong in each file that has been linked.
    pub problems: Vec<(DocumentId, Diagnostic)>,
    library: &'a Library,
    done: FxHashMap<DocumentId, Rc<Linked>>,
    /// The files that are being linked, and the import that each is at.
    chain: Vec<(DocumentId, &'a Id)>,
    imported_ids: usize,
    guesses: usize,
}

#[derive(Default)]
pub(crate) struct Linked {
    /// The file's own definitions come first. An Instance has its Score's.
    pub rules: Rules,
    /// The Pattern that each import means.
    pub imports: Vec<Option<DocumentId>>,
    /// The Score of an Instance.
    pub score: Option<DocumentId>,
    /// Whether definitions may be missing, so that an unknown id need not be a mistake.
    has_gaps: bool,
}

impl<'a> Linker<'a> {
    pub(crate) fn new(library: &'a Library) -> Linker<'a> {
        let (problems, done, chain) = Default::default();
        Linker { problems, library, done, chain, imported_ids: 0, guesses: 0 }
    }

    pub(crate) fn link(&mut self, id: DocumentId) -> Rc<Linked> {
        if let Some(linked) = self.done.get(&id) {
            return linked.clone();
        }
        let sheet = self.library.sheet(id);
        self.problems.extend(sheet.problems.iter().map(|problem| (id, problem.clone())));
        let linked = if sheet.is_instance { self.instance(id) } else { self.score(id) };
        self.check_mentions(id, self.library.file(id), sheet, &linked);
        self.done.entry(id).or_insert(Rc::new(linked)).clone()
    }

    /// The Score that a linked file stands for. It also checks an Instance that is to be applied.
    pub(crate) fn score_to_play(
        &mut self,
        id: DocumentId,
        linked: &Linked,
        instance: Option<&Document>,
    ) -> Option<DocumentId> {
        if let Some(instance) = instance {
            let sheet = instance.sheet();
            if sheet.is_instance || sheet.rules.is_empty() && sheet.imports.is_empty() {
                self.problems.extend(sheet.problems.iter().map(|problem| (id, problem.clone())));
                self.check_mentions(id, &instance.file, sheet, linked);
            } else {
                let message =
                    "this is a Score, and a Content Instance only sets `initial:` and `marks:`";
                let start = Location { file: instance.file.clone(), range: 0..0 };
                self.problems.push((id, Diagnostic::new(Code::BadScore, start, message)));
            }
        }
        let sheet = self.library.sheet(id);
        if sheet.is_instance && sheet.score.is_none() && !sheet.has_gaps {
            let message = "this has no States or Verbs, so it is a Content Instance, and it names no `score:`";
            self.report(id, Code::BadScore, &(0..0), message);
        }
        if sheet.is_instance { linked.score } else { Some(id) }
    }

    fn instance(&mut self, id: DocumentId) -> Linked {
        let unknown = Linked { has_gaps: true, ..Linked::default() };
        let Some(path) = &self.library.sheet(id).score else { return unknown };
        let score = self.library.follow(id, &path.name);
        let Some(score) = score.filter(|&score| !self.library.sheet(score).is_instance) else {
            let message = format!("`{}` is not a Score of this package", one_line(&path.name));
            self.report(id, Code::BadScore, &path.range, message);
            return unknown;
        };
        let linked = self.link(score);
        let has_gaps = linked.has_gaps || self.library.sheet(id).has_gaps;
        Linked { rules: linked.rules.clone(), score: Some(score), has_gaps, ..unknown }
    }

    fn score(&mut self, id: DocumentId) -> Linked {
        let sheet = self.library.sheet(id);
        self.check_pattern_name(id);
        let mut linked =
            Linked { rules: sheet.rules.clone(), has_gaps: sheet.has_gaps, ..Linked::default() };
        for import in &sheet.imports {
            self.chain.push((id, &import.written));
            let pattern = self.find(id, import).filter(|&pattern| self.may_enter(pattern));
            match pattern.map(|pattern| self.link(pattern)) {
                Some(pattern) => self.merge(id, import, &pattern, &mut linked),
                None => linked.has_gaps = true,
            }
            linked.imports.push(pattern);
            self.chain.pop();
        }
        if !linked.has_gaps && !linked.rules.keys().any(|(sort, _)| *sort == Sort::State) {
            self.report(
                id,
                Code::BadScore,
                &(0..0),
                "a Score needs at least one State, under `states:`",
            );
            linked.has_gaps = true;
        }
        if !linked.has_gaps {
            self.check_new_names(id, &linked);
        }
        linked
    }

    fn check_pattern_name(&mut self, id: DocumentId) {
        let library = self.library;
        let Some((name, range)) = &library.sheet(id).pattern else { return };
        match (name.prefix.as_deref(), library.shelf(id).prefix.as_deref()) {
            (Some(BUNDLED_PREFIX), _) => {
                self.report(id, Code::ReservedPrefix, range, "`maps:` is for the bundled Patterns");
            }
            (Some(written), Some(own)) if written != own => {
                let message = format!("this package's prefix is `{own}`, not `{written}`");
                self.report(id, Code::ForeignPrefix, range, message);
            }
            _ => {}
        }
        let has_manifest = library.shelf(id).prefix.is_some();
        let twin = library.beside(id).take_while(|&other| other != id).find_map(|other| {
            let (it, range) = library.sheet(other).pattern.as_ref()?;
            let is_same = (&it.name, it.version) == (&name.name, name.version)
                && (has_manifest || it.prefix == name.prefix);
            is_same.then(|| Location { file: library.file(other).clone(), range: range.clone() })
        });
        if let Some(twin) = twin {
            let message = format!("the Pattern `{name}` is given twice");
            self.report(id, Code::DuplicateName, range, message)
                .related
                .push((twin, "also here".into()));
        }
    }

    fn find(&mut self, id: DocumentId, import: &Import) -> Option<DocumentId> {
        let wanted = import.pattern.as_ref()?;
        let seen = self.library.patterns_seen_from(id);
        if let Some(&(_, found)) = seen.iter().find(|(name, _)| name == wanted) {
            return Some(found);
        }
        let names = seen.iter().map(|(name, _)| name);
        let versions =
            names.clone().filter(|it| (&it.prefix, &it.name) == (&wanted.prefix, &wanted.name));
        let versions = listing(versions.map(|it| it.version), "and");
        let shelf = self.library.shelf(id);
        let dependency =
            shelf.dependencies.iter().find(|(prefix, _)| Some(prefix) == wanted.prefix.as_ref());
        let help = match (wanted.prefix.as_deref(), dependency) {
            _ if !versions.is_empty() => format!("it is there as version {versions}"),
            (Some(prefix), Some((_, None))) => {
                format!("the dependency `{prefix}` could not be loaded")
            }
            (Some(prefix), None)
                if prefix != BUNDLED_PREFIX && Some(prefix) != shelf.prefix.as_deref() =>
            {
                format!("`{prefix}` is not among the `[dependencies]` in runs.toml")
            }
            _ => format!(
                "the Patterns in reach are {}",
                listing(names.clone().take(12).map(|it| format!("`{it}`")), "and")
            ),
        };
        let message = format!("there is no Pattern `{wanted}`");
        let problem = self.report(id, Code::UnknownPattern, &import.written.range, message);
        problem.help = Some(help);
        if versions.is_empty() {
            suggest(problem, near_miss(&import.written.name, names.map(ToString::to_string)));
        }
        None
    }

    fn may_enter(&mut self, pattern: DocumentId) -> bool {
        let (start, code, message) = match self.chain.iter().position(|&(open, _)| open == pattern)
        {
            Some(start) => {
                let circle = self.chain.last().into_iter().chain(&self.chain[start..]);
                let circle: Vec<_> = circle.map(|(_, import)| &*import.name).collect();
                (
                    start,
                    Code::Recursion,
                    format!("Patterns import each other in a circle: {}", circle.join(" -> ")),
                )
            }
            None if self.chain.len() > limits::IMPORT_DEPTH => (
                0,
                Code::LimitExceeded,
                format!("imports go more than {} Patterns deep", limits::IMPORT_DEPTH),
            ),
            None => return self.imported_ids <= limits::IMPORTED_IDS,
        };
        let (importer, import) = self.chain[start];
        self.report(importer, code, &import.range, message);
        false
    }

    fn merge(&mut self, id: DocumentId, import: &Import, pattern: &Linked, into: &mut Linked) {
        into.has_gaps |= pattern.has_gaps;
        if self.imported_ids > limits::IMPORTED_IDS {
            return;
        }
        self.check_renames(id, import, pattern);
        let renames: FxHashMap<_, _> =
            import.renames.iter().map(|(from, to)| (&from.name, to)).collect();
        let own = &self.library.sheet(id).rules;
        for ((sort, name), definition) in &pattern.rules {
            let mut rename = |_, name: &Name| {
                self.imported_ids += 1;
                renames.get(name).map_or(name, |to| &to.name).clone()
            };
            let key = (*sort, rename(*sort, name));
            let arcs = definition.arcs.iter().map(|arc| arc.map(&mut rename)).collect();
            let location = renames
                .get(name)
                .map_or(definition.location.clone(), |to| self.location(id, &to.range));
            let definition = Definition { location, arcs, ..definition.clone() };
            match into.rules.get(&key) {
                None => _ = into.rules.insert(key, definition),
                Some(first) if own.contains_key(&key) || first.plays_like(&definition) => {}
                Some(first) => {
                    let message = format!("two imports define the {sort} `{}` differently", key.1);
                    let problem =
                        self.report(id, Code::DuplicateName, &import.written.range, message);
                    problem.related.push((first.location.clone(), "one of them".into()));
                    problem.help = Some(
                        "give one another name with `rename:`, or define it in this file".into(),
                    );
                }
            }
        }
        if self.imported_ids > limits::IMPORTED_IDS {
            into.has_gaps = true;
            let (root, import) = self.chain[0];
            let message =
                format!("imports bring in more than {} ids", number(limits::IMPORTED_IDS));
            self.report(root, Code::LimitExceeded, &import.range, message);
        }
    }

    fn check_mentions(
        &mut self,
        owner: DocumentId,
        file: &Arc<SourceFile>,
        sheet: &Sheet,
        linked: &Linked,
    ) {
        for Mention { id: Id { name, range }, sort, role } in &sheet.mentions {
            if linked.has_gaps
                || *role == Role::Guess
                || linked.rules.contains_key(&(*sort, name.clone()))
            {
                continue;
            }
            let (code, message) = match linked.sorts_of(name).next() {
                Some(other) if *role == Role::EndOfArc => (
                    Code::BadArc,
                    format!(
                        "an Arc joins a State to a Verb, and `{name}` is a {other}, not a State"
                    ),
                ),
                Some(other) => (Code::UnknownName, format!("`{name}` is a {other}, not a {sort}")),
                None => (Code::UnknownName, format!("there is no {sort} `{name}`")),
            };
            let location = Location { file: file.clone(), range: range.clone() };
            let mut problem = Diagnostic::new(code, location, message);
            suggest(&mut problem, self.guess(name, linked.names(*sort)));
            self.problems.push((owner, problem));
        }
    }

    fn guess<'n>(&mut self, name: &str, names: impl Iterator<Item = &'n Name>) -> Option<&'n Name> {
        self.guesses += 1;
        (self.guesses <= MOST_GUESSES).then(|| near_miss(name, names))?
    }

    fn location(&self, id: DocumentId, range: &Range<usize>) -> Location {
        Location { file: self.library.file(id).clone(), range: range.clone() }
    }

    fn report(
        &mut self,
        id: DocumentId,
        code: Code,
        range: &Range<usize>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let problem = Diagnostic::new(code, self.location(id, range), message);
        &mut self.problems.push_mut((id, problem)).1
    }
}

impl Linked {
    pub(crate) fn names(&self, sort: Sort) -> impl Iterator<Item = &Name> {
        self.rules.keys().filter(move |key| key.0 == sort).map(|(_, name)| name)
    }

    pub(crate) fn sorts_of(&self, name: &Name) -> impl Iterator<Item = Sort> {
        Sort::ALL.into_iter().filter(|&sort| self.rules.contains_key(&(sort, name.clone())))
    }
}
