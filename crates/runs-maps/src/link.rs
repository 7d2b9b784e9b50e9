//! The linker: merges a file with the Patterns that it imports, and resolves its ids against the
//! result.

mod renames;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Location};
use runs_text::SourceFile;
use runs_text::suggest::did_you_mean;
use runs_value::Name;
use rustc_hash::FxHashMap;

use crate::ast::{Ast, Id, IdUse, Import, Role};
use crate::formatting::{join_list, number, one_line};
use crate::library::{BUNDLED_PREFIX, Document, DocumentId, Library, suggest};
use crate::limits;
use crate::rules::{Definition, IdKind, Rules};

/// Each suggestion compares a name with all others, so a file of nothing but mistakes gets only so many.
const MAX_SUGGESTIONS: usize = 100;

/// Links each file once, however many import it.
pub(crate) struct Linker<'a> {
    /// What is wrong in each file that has been linked.
    pub diagnostics: Vec<(DocumentId, Diagnostic)>,
    library: &'a Library,
    done: FxHashMap<DocumentId, Rc<Linked>>,
    /// The files that are being linked, and the import that each is at.
    chain: Vec<(DocumentId, &'a Id)>,
    imported_ids: usize,
    suggestions: usize,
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
    is_incomplete: bool,
}

impl<'a> Linker<'a> {
    pub(crate) fn new(library: &'a Library) -> Linker<'a> {
        let (diagnostics, done, chain) = Default::default();
        Linker { diagnostics, library, done, chain, imported_ids: 0, suggestions: 0 }
    }

    pub(crate) fn link(&mut self, id: DocumentId) -> Rc<Linked> {
        if let Some(linked) = self.done.get(&id) {
            return linked.clone();
        }
        let ast = self.library.ast(id);
        self.diagnostics.extend(ast.diagnostics.iter().map(|diagnostic| (id, diagnostic.clone())));
        let linked = if ast.is_instance { self.instance(id) } else { self.score(id) };
        self.check_id_uses(id, self.library.file(id), ast, &linked);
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
            let ast = instance.ast();
            if ast.is_instance || ast.rules.is_empty() && ast.imports.is_empty() {
                self.diagnostics
                    .extend(ast.diagnostics.iter().map(|diagnostic| (id, diagnostic.clone())));
                self.check_id_uses(id, &instance.file, ast, linked);
            } else {
                let message =
                    "this is a Score, and a Content Instance only sets `initial:` and `marks:`";
                let start = Location { file: instance.file.clone(), range: 0..0 };
                self.diagnostics.push((id, Diagnostic::new(Code::BadScore, start, message)));
            }
        }
        let ast = self.library.ast(id);
        if ast.is_instance && ast.score.is_none() && !ast.is_incomplete {
            let message = "this has no States or Verbs, so it is a Content Instance, and it names no `score:`";
            self.report(id, Code::BadScore, &(0..0), message);
        }
        if ast.is_instance { linked.score } else { Some(id) }
    }

    fn instance(&mut self, id: DocumentId) -> Linked {
        let unknown = Linked { is_incomplete: true, ..Linked::default() };
        let Some(path) = &self.library.ast(id).score else { return unknown };
        let score = self.library.follow(id, &path.name);
        let Some(score) = score.filter(|&score| !self.library.ast(score).is_instance) else {
            let message = format!("`{}` is not a Score of this package", one_line(&path.name));
            self.report(id, Code::BadScore, &path.range, message);
            return unknown;
        };
        let linked = self.link(score);
        let is_incomplete = linked.is_incomplete || self.library.ast(id).is_incomplete;
        Linked { rules: linked.rules.clone(), score: Some(score), is_incomplete, ..unknown }
    }

    fn score(&mut self, id: DocumentId) -> Linked {
        let ast = self.library.ast(id);
        self.check_pattern_name(id);
        let mut linked = Linked {
            rules: ast.rules.clone(),
            is_incomplete: ast.is_incomplete,
            ..Linked::default()
        };
        for import in &ast.imports {
            self.chain.push((id, &import.written));
            let pattern = self.find(id, import).filter(|&pattern| self.may_enter(pattern));
            match pattern.map(|pattern| self.link(pattern)) {
                Some(pattern) => self.merge(id, import, &pattern, &mut linked),
                None => linked.is_incomplete = true,
            }
            linked.imports.push(pattern);
            self.chain.pop();
        }
        if !linked.is_incomplete && !linked.rules.keys().any(|(kind, _)| *kind == IdKind::State) {
            self.report(
                id,
                Code::BadScore,
                &(0..0),
                "a Score needs at least one State, under `states:`",
            );
            linked.is_incomplete = true;
        }
        if !linked.is_incomplete {
            self.check_new_names(id, &linked);
        }
        linked
    }

    fn check_pattern_name(&mut self, id: DocumentId) {
        let library = self.library;
        let Some((name, range)) = &library.ast(id).pattern else { return };
        match (name.prefix.as_deref(), library.package(id).prefix.as_deref()) {
            (Some(BUNDLED_PREFIX), _) => {
                self.report(id, Code::ReservedPrefix, range, "`maps:` is for the bundled Patterns");
            }
            (Some(written), Some(own)) if written != own => {
                let message = format!("this package's prefix is `{own}`, not `{written}`");
                self.report(id, Code::ForeignPrefix, range, message);
            }
            _ => {}
        }
        let has_manifest = library.package(id).prefix.is_some();
        let duplicate = library.beside(id).take_while(|&other| other != id).find_map(|other| {
            let (it, range) = library.ast(other).pattern.as_ref()?;
            let is_same = (&it.name, it.version) == (&name.name, name.version)
                && (has_manifest || it.prefix == name.prefix);
            is_same.then(|| Location { file: library.file(other).clone(), range: range.clone() })
        });
        if let Some(duplicate) = duplicate {
            let message = format!("the Pattern `{name}` is given twice");
            self.report(id, Code::DuplicateName, range, message)
                .related
                .push((duplicate, "also here".into()));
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
        let versions = join_list(versions.map(|it| it.version), "and");
        let package = self.library.package(id);
        let dependency =
            package.dependencies.iter().find(|(prefix, _)| Some(prefix) == wanted.prefix.as_ref());
        let help = match (wanted.prefix.as_deref(), dependency) {
            _ if !versions.is_empty() => format!("it is there as version {versions}"),
            (Some(prefix), Some((_, None))) => {
                format!("the dependency `{prefix}` could not be loaded")
            }
            (Some(prefix), None)
                if prefix != BUNDLED_PREFIX && Some(prefix) != package.prefix.as_deref() =>
            {
                format!("`{prefix}` is not among the `[dependencies]` in runs.toml")
            }
            _ => format!(
                "the Patterns in reach are {}",
                join_list(names.clone().take(12).map(|it| format!("`{it}`")), "and")
            ),
        };
        let message = format!("there is no Pattern `{wanted}`");
        let diagnostic = self.report(id, Code::UnknownPattern, &import.written.range, message);
        diagnostic.help = Some(help);
        if versions.is_empty() {
            suggest(diagnostic, did_you_mean(&import.written.name, names.map(ToString::to_string)));
        }
        None
    }

    fn may_enter(&mut self, pattern: DocumentId) -> bool {
        let (start, code, message) = match self.chain.iter().position(|&(open, _)| open == pattern)
        {
            Some(start) => {
                let cycle = self.chain.last().into_iter().chain(&self.chain[start..]);
                let cycle: Vec<_> = cycle.map(|(_, import)| &*import.name).collect();
                (
                    start,
                    Code::Recursion,
                    format!("Patterns import each other in a circle: {}", cycle.join(" -> ")),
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
        into.is_incomplete |= pattern.is_incomplete;
        if self.imported_ids > limits::IMPORTED_IDS {
            return;
        }
        self.check_renames(id, import, pattern);
        let renames: FxHashMap<_, _> =
            import.renames.iter().map(|(from, to)| (&from.name, to)).collect();
        let own = &self.library.ast(id).rules;
        for ((kind, name), definition) in &pattern.rules {
            let mut rename = |_, name: &Name| {
                self.imported_ids += 1;
                renames.get(name).map_or(name, |to| &to.name).clone()
            };
            let key = (*kind, rename(*kind, name));
            let arcs = definition.arcs.iter().map(|arc| arc.map(&mut rename)).collect();
            let location = renames
                .get(name)
                .map_or(definition.location.clone(), |to| self.location(id, &to.range));
            let definition = Definition { location, arcs, ..definition.clone() };
            match into.rules.get(&key) {
                None => _ = into.rules.insert(key, definition),
                Some(first) if own.contains_key(&key) || first.is_equivalent(&definition) => {}
                Some(first) => {
                    let message = format!("two imports define the {kind} `{}` differently", key.1);
                    let diagnostic =
                        self.report(id, Code::DuplicateName, &import.written.range, message);
                    diagnostic.related.push((first.location.clone(), "one of them".into()));
                    diagnostic.help = Some(
                        "give one another name with `rename:`, or define it in this file".into(),
                    );
                }
            }
        }
        if self.imported_ids > limits::IMPORTED_IDS {
            into.is_incomplete = true;
            let (root, import) = self.chain[0];
            let message =
                format!("imports bring in more than {} ids", number(limits::IMPORTED_IDS));
            self.report(root, Code::LimitExceeded, &import.range, message);
        }
    }

    fn check_id_uses(
        &mut self,
        owner: DocumentId,
        file: &Arc<SourceFile>,
        ast: &Ast,
        linked: &Linked,
    ) {
        for IdUse { id: Id { name, range }, kind, role } in &ast.id_uses {
            if linked.is_incomplete
                || *role == Role::Unverified
                || linked.rules.contains_key(&(*kind, name.clone()))
            {
                continue;
            }
            let (code, message) = match linked.kinds_of(name).next() {
                Some(other) if *role == Role::EndOfArc => (
                    Code::BadArc,
                    format!(
                        "an Arc joins a State to a Verb, and `{name}` is a {other}, not a State"
                    ),
                ),
                Some(other) => (Code::UnknownName, format!("`{name}` is a {other}, not a {kind}")),
                None => (Code::UnknownName, format!("there is no {kind} `{name}`")),
            };
            let location = Location { file: file.clone(), range: range.clone() };
            let mut diagnostic = Diagnostic::new(code, location, message);
            suggest(&mut diagnostic, self.suggestion(name, linked.names(*kind)));
            self.diagnostics.push((owner, diagnostic));
        }
    }

    fn suggestion<'n>(
        &mut self,
        name: &str,
        names: impl Iterator<Item = &'n Name>,
    ) -> Option<&'n Name> {
        self.suggestions += 1;
        (self.suggestions <= MAX_SUGGESTIONS).then(|| did_you_mean(name, names))?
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
        let diagnostic = Diagnostic::new(code, self.location(id, range), message);
        &mut self.diagnostics.push_mut((id, diagnostic)).1
    }
}

impl Linked {
    pub(crate) fn names(&self, kind: IdKind) -> impl Iterator<Item = &Name> {
        self.rules.keys().filter(move |key| key.0 == kind).map(|(_, name)| name)
    }

    pub(crate) fn kinds_of(&self, name: &Name) -> impl Iterator<Item = IdKind> {
        IdKind::ALL.into_iter().filter(|&kind| self.rules.contains_key(&(kind, name.clone())))
    }
}
