//! Gathering the diagnostics of a file, or of all that an entry reaches.

use indexmap::IndexSet;
use runs_ir::{DeclName, Source};
use runs_syntax::{ErrorCode, SyntaxError, TextRange};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Anchor, Code, Diagnostic, Fix, Location, Problem, Severity};
use crate::bundled::RESERVED_PREFIXES;
use crate::check::{self, Report};
use crate::cycles::{cycle_leader, file_mentions, recursion_problem};
use crate::db::{Db, File, Package};
use crate::items::{
    Item, ItemKind, NAME_SITE, declarations_of, declared_as, file_items, owners_of, parse,
};
use crate::link::link;
use crate::outline::{extending_files, read_outline};
use crate::variants::extensions_of;

/// How many are shown of one declaration, errors first.
const MOST_PROBLEMS: usize = 200;

/// Everything that is wrong in a file, in written order.
#[salsa::tracked(returns(deref))]
pub fn file_diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let syntax = parse(db, file).errors().iter().map(|error| from_syntax(db, file, error));
    let items = file_items(db, file).iter();
    let meaning = items.flat_map(|&item| {
        let all = problems(db, item).iter().chain(extension_problem(db, item));
        all.map(move |problem| problem.locate(db, item))
    });
    let mut diagnostics: Vec<_> = syntax.chain(meaning).collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.location.range.start);
    diagnostics
}

/// Parses a file, and does the rest of the work that every other file's diagnostics wait for. Doing
/// this for all files first lets it be spread over threads.
pub fn prepare_file(db: &dyn Db, file: File) {
    read_outline(db, file);
    file_mentions(db, file);
}

/// The diagnostics that belong to one declaration.
pub(crate) fn item_diagnostics<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Diagnostic> {
    let file = item.file(db);
    let own = syntax_errors(db, file).get(&item).into_iter().flatten();
    let syntax = own.map(|&position| from_syntax(db, file, &parse(db, file).errors()[position]));
    syntax.chain(problems(db, item).iter().map(|problem| problem.locate(db, item))).collect()
}

/// The declarations that cannot run, among those named and all that they reach.
pub(crate) fn errors_reached<'db, 'a>(
    db: &'db dyn Db,
    package: Package,
    names: impl IntoIterator<Item = &'a DeclName>,
) -> Vec<Item<'db>> {
    let named = names.into_iter().flat_map(|name| declarations_of(db, package, name));
    let mut reached: IndexSet<_, FxBuildHasher> = named.copied().collect();
    let (mut next, mut broken) = (0, Vec::new());
    while let Some(&item) = reached.get_index(next) {
        let (is_broken, needs) = standing(db, item);
        broken.extend(is_broken.then_some(item));
        reached.extend(needs);
        next += 1;
    }
    broken
}

/// Whether a declaration has errors, and the others that must have none for it to run. Each reload
/// asks this of the whole game, so it is one query.
#[salsa::tracked]
fn standing<'db>(db: &'db dyn Db, item: Item<'db>) -> (bool, Vec<Item<'db>>) {
    let is_broken = item.has_syntax_error(db)
        || reports(db, item).any(|report| report.incomplete)
        || problems(db, item).iter().any(|problem| problem.code.severity() == Severity::Error);
    let uses = reports(db, item).flat_map(|report| &report.uses);
    let used = uses.flat_map(|name| declarations_of(db, item.package(db), name));
    let needs = used.chain(extensions_of(db, item)).copied().chain(cycle_leader(db, item));
    (is_broken, needs.collect())
}

#[salsa::tracked(returns(deref))]
fn problems<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Problem> {
    let checked = reports(db, item).flat_map(|report| report.problems.iter().cloned());
    let naming = naming_problem(db, item).into_iter();
    let mut all: Vec<_> = naming.chain(recursion_problem(db, item)).chain(checked).collect();
    if all.len() > MOST_PROBLEMS {
        all.sort_by_key(|problem| problem.code.severity() != Severity::Error);
        let note = format!("{} more of this declaration are not shown", all.len() - MOST_PROBLEMS);
        all.truncate(MOST_PROBLEMS);
        let last = all.pop().map(|last| last.note(note));
        all.extend(last);
    }
    all
}

/// A field that an `extend` added is followed through all that a top-level Network runs, and so
/// only once that has no other error.
fn extension_problem<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Problem> {
    #[salsa::tracked]
    fn followed<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Problem> {
        let package = item.package(db);
        errors_reached(db, package, [&item.name(db)]).is_empty().then_some(())?;
        match link(db, package, check::body(db, item).function.clone(), |_| Source::default()) {
            Err((None, problem)) => Some(*problem),
            _ => None,
        }
    }
    let is_extended = || !extending_files(db, item.package(db).variant(db)).is_empty();
    (item.kind(db) == ItemKind::Network && is_extended()).then(|| followed(db, item).as_ref())?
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
    let body = item.kind(db).is_code().then(|| &check::body(db, item).report);
    std::iter::once(&check::header(db, item).report).chain(body)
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
