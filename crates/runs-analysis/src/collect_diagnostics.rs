//! Collects the diagnostics of every stage, for a file or for all that an entry reaches, and
//! locates them in the text.

use indexmap::IndexSet;
use runs_ir::SourceMap;
use runs_syntax::{ErrorCode, SyntaxError, TextRange};
use runs_value::DeclName;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::bundled::RESERVED_PREFIXES;
use crate::cycles::{cycle_representative, recursion_problem};
use crate::db::{Db, File, Package};
use crate::diagnostic::{Anchor, Code, Diagnostic, Fix, Location, Problem};
use crate::hir::ItemKind;
use crate::infer::{infer_body, infer_header};
use crate::items::{Item, NAME_SITE, file_items, owners_of, parse};
use crate::link::link;
use crate::lower::lower_instance;
use crate::name_references::file_references;
use crate::outline::{extending_files, read_outline};
use crate::passes::body_problems;
use crate::resolve::{declarations_of, declared_as, find};
use crate::step_limit::{is_past_step_limit, item_past_step_limit, step_limit_problem};
use crate::tables::Report;
use crate::variants::extensions_of;

/// How many are shown of one declaration, errors first.
const MAX_PROBLEMS: usize = 200;

/// Everything that is wrong in a file, in written order, and in the data that it reads.
#[salsa::tracked(returns(deref))]
pub fn file_diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let syntax = parse(db, file).errors().iter().map(|error| from_syntax(db, file, error));
    let mut diagnostics: Vec<_> = syntax.collect();
    match item_past_step_limit(db, file) {
        Some(item) => diagnostics.push(step_limit_problem().locate(db, item)),
        None => diagnostics.extend(file_items(db, file).iter().flat_map(|&item| {
            let all = problems(db, item).iter().chain(extension_problem(db, item));
            all.map(move |problem| problem.locate(db, item))
        })),
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.location.range.start);
    diagnostics
}

/// Parses a file, and does the rest of the work that every other file's diagnostics wait for. Doing
/// this for all files first lets it be spread over threads.
pub fn prepare_file(db: &dyn Db, file: File) {
    read_outline(db, file);
    file_references(db, file);
}

/// The diagnostics that belong to one declaration.
pub(crate) fn item_diagnostics<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Diagnostic> {
    let file = item.file(db);
    if let Some(item) = item_past_step_limit(db, file) {
        return vec![step_limit_problem().locate(db, item)];
    }
    let own = syntax_errors(db, file).get(&item).into_iter().flatten();
    let syntax = own.map(|&position| from_syntax(db, file, &parse(db, file).errors()[position]));
    syntax.chain(problems(db, item).iter().map(|problem| problem.locate(db, item))).collect()
}

/// The declarations that cannot run, among those named and all that they reach. One that
/// `is_refused` is among them, and is not looked into.
pub(crate) fn errors_reached<'db, 'a>(
    db: &'db dyn Db,
    package: Package,
    names: impl IntoIterator<Item = &'a DeclName>,
    is_refused: impl Fn(Item<'db>) -> bool,
) -> Vec<Item<'db>> {
    let named = names.into_iter().flat_map(|name| declarations_of(db, package, name));
    let mut reached: IndexSet<_, FxBuildHasher> = named.copied().collect();
    let (mut next, mut broken) = (0, Vec::new());
    while let Some(&item) = reached.get_index(next) {
        next += 1;
        if is_refused(item) {
            broken.push(item);
            continue;
        }
        let (is_broken, needs) = errors_and_dependencies(db, item);
        broken.extend(is_broken.then_some(item));
        reached.extend(needs);
    }
    broken
}

/// Whether a declaration has errors, and the others that must have none for it to run. Each reload
/// asks this of the whole game, so it is one query.
#[salsa::tracked]
fn errors_and_dependencies<'db>(db: &'db dyn Db, item: Item<'db>) -> (bool, Vec<Item<'db>>) {
    let is_broken = item.has_syntax_error(db)
        || reports(db, item).any(|report| report.incomplete)
        || problems(db, item).iter().any(Problem::is_error);
    let uses = reports(db, item).flat_map(|report| &report.uses);
    let used = uses.flat_map(|name| declarations_of(db, item.package(db), name));
    let needs = used.chain(extensions_of(db, item)).copied().chain(cycle_representative(db, item));
    (is_broken, needs.collect())
}

#[salsa::tracked(returns(deref))]
fn problems<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Problem> {
    let of_body =
        item.kind(db).has_body().then(|| body_problems(db, item, &[])).into_iter().flatten();
    let checked = infer_header(db, item).report.problems.iter().chain(of_body).cloned();
    let naming = naming_problem(db, item).into_iter();
    let mut all: Vec<_> = naming.chain(recursion_problem(db, item)).chain(checked).collect();
    if all.len() > MAX_PROBLEMS {
        all.sort_by_key(|problem| !problem.is_error());
        let note = format!("{} more of this declaration are not shown", all.len() - MAX_PROBLEMS);
        all.truncate(MAX_PROBLEMS);
        let last = all.pop().map(|last| last.note(note));
        all.extend(last);
    }
    all
}

/// A field that an `extend` added is propagated through all that a top-level Network runs, so this
/// is checked only once that has no other error.
fn extension_problem<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Problem> {
    #[salsa::tracked]
    fn added_field_problem<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Problem> {
        let package = item.package(db);
        errors_reached(db, package, [&item.name(db)], |it| is_past_step_limit(db, it))
            .is_empty()
            .then_some(())?;
        match link(db, package, lower_instance(db, item, &[]).clone(), |_| SourceMap::default()) {
            Err((None, problem)) => Some(*problem),
            _ => None,
        }
    }
    let is_extended = || !extending_files(db, item.package(db).variant(db)).is_empty();
    (item.kind(db) == ItemKind::Network && is_extended())
        .then(|| added_field_problem(db, item).as_ref())?
}

/// The positions of the syntax errors that keep each declaration of a file from running.
#[salsa::tracked]
fn syntax_errors(db: &dyn Db, file: File) -> FxHashMap<Item<'_>, Vec<usize>> {
    let items = file_items(db, file);
    let ranges: Vec<_> = items.iter().map(|item| item.range(db)).collect();
    let mut errors = FxHashMap::<_, Vec<_>>::default();
    for (position, error) in parse(db, file).errors().iter().enumerate() {
        for &owner in &items[owners_of(error, &ranges)] {
            errors.entry(owner).or_default().push(position);
        }
    }
    errors
}

fn reports<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = &'db Report> {
    let body = item.kind(db).has_body().then(|| &infer_body(db, item).report);
    std::iter::once(&infer_header(db, item).report).chain(body)
}

fn naming_problem<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Problem> {
    if item.kind(db) == ItemKind::Extend {
        return None;
    }
    let (package, bare) = (item.package(db), item.bare_name(db));
    let own = package.prefix(db).as_ref();
    match (item.prefix(db).as_ref().filter(|&written| Some(written) != own), own) {
        (Some(written), _) if RESERVED_PREFIXES.contains(&written.as_str()) => {
            let message = format!("the prefix `{written}:` is reserved for the bundled package");
            let problem = Problem::new(Code::ReservedPrefix, NAME_SITE, message);
            Some(problem.help("declare it under a prefix of your own"))
        }
        (Some(written), Some(own)) => {
            let message = format!("this package declares under `{own}:`, not `{written}:`");
            let problem = Problem::new(Code::ForeignPrefix, NAME_SITE, message);
            Some(problem.suggest(Some(format!("{own}:{bare}"))))
        }
        _ => {
            let first = *declared_as(db, package, item.key(db)).first()?;
            (first != item).then(|| {
                if item.kind(db) == ItemKind::Test {
                    let message = format!("there is already a test called {bare}");
                    return Problem::new(Code::DuplicateName, NAME_SITE, message)
                        .related(Anchor::Declaration(item.name(db)), "first here");
                }
                let (name, kind) = (item.name(db), first.kind(db).describe());
                Problem::new(Code::DuplicateName, NAME_SITE, format!("`{name}` is declared twice"))
                    .label("again here")
                    .related(Anchor::Declaration(name), format!("first here, as {kind}"))
                    .help("types, constants, Processors and Networks share one namespace")
            })
        }
    }
}

fn from_syntax(db: &dyn Db, file: File, error: &SyntaxError) -> Diagnostic {
    let locate = |range: TextRange| Location { file: file.source(db).clone(), range: range.into() };
    Diagnostic::of_syntax_error(error, locate)
}

impl Diagnostic {
    pub(crate) fn of_syntax_error(
        error: &SyntaxError,
        locate: impl Fn(TextRange) -> Location,
    ) -> Diagnostic {
        let code = match error.code {
            ErrorCode::Syntax => Code::Syntax,
            ErrorCode::Unsupported => Code::Unsupported,
            ErrorCode::LimitExceeded => Code::LimitExceeded,
        };
        let fix = error.fix.as_ref().map(|fix| Fix {
            title: fix.title.clone(),
            edits: fix
                .edits
                .iter()
                .map(|edit| (locate(edit.range), edit.new_text.clone()))
                .collect(),
        });
        let diagnostic = Diagnostic::new(code, locate(error.range), &error.message);
        Diagnostic { help: error.help.clone(), fix, ..diagnostic }
    }
}

impl Problem {
    /// Gives it a place, as a problem of `item`.
    pub(crate) fn locate<'db>(&self, db: &'db dyn Db, item: Item<'db>) -> Diagnostic {
        self.locate_in(db, item.package(db), &item.source(db))
    }

    /// The same, for code of a package whose sites are in `source`.
    pub(crate) fn locate_in(
        &self,
        db: &dyn Db,
        package: Package,
        source: &SourceMap,
    ) -> Diagnostic {
        let here = |site| Location { file: source.file.clone(), range: source.range(site) };
        let declaration = |name| find(db, package, name);
        let related = self.related.iter().filter_map(|(anchor, label)| {
            let location = match anchor {
                Anchor::Here(site) => here(*site),
                Anchor::Within(name, site) => declaration(name)?.locate(db, *site),
                Anchor::Declaration(name) => declaration(name)?.name_location(db),
                Anchor::Part(name, part) => declaration(name)?.part_location(db, part)?,
            };
            Some((location, label.clone()))
        });
        let location = self.in_data.as_deref().cloned().unwrap_or_else(|| here(self.site));
        let fix = self.replacement.as_ref().map(|text| Fix {
            title: format!("Change to `{text}`"),
            edits: vec![(location.clone(), text.clone())],
        });
        let mut diagnostic = Diagnostic {
            related: related.collect(),
            fix,
            fix_kind: self.fix_kind.clone(),
            ..self.at(location)
        };
        if let Some(variant) = package.copied_for(db) {
            let name = variant.prefix(db).as_deref().unwrap_or_default();
            diagnostic.notes.push(format!("this is with the `extend` and `[replace]` of `{name}`"));
        }
        diagnostic
    }
}
