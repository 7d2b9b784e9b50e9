//! Adds a note to an unknown-name error when an ignored file declares that name. The ignored files
//! are searched lazily and breadth first, up to a limit.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use runs_analysis::{Code, Diagnostic, Package};
use runs_maps::is_score;
use runs_syntax::ast::{self, AstNode, FieldLike, Named};

use super::Ignored;
use crate::{PackageInfo, Snapshot, disk};

/// An ignored folder may be of any size, so the search through them all ends at either of these.
const MAX_ENTRIES: usize = 5000;
const MAX_FILES: usize = 200;

/// An ignored source or Score, and what it would add to the package.
#[derive(Debug, PartialEq)]
pub(crate) struct IgnoredNames {
    file: Ignored,
    names: Vec<String>,
    has_network: bool,
}

impl PackageInfo {
    /// The sources and Scores that ignore files keep out of it, nearest first.
    pub fn ignored_sources(&self) -> impl Iterator<Item = &Ignored> {
        self.ignored_names().iter().map(|it| &it.file)
    }

    fn ignored_names(&self) -> &[IgnoredNames] {
        self.contents.ignored_names.get_or_init(|| search(&self.contents.ignored))
    }
}

impl Snapshot {
    /// Adds a note to an error that would not be there if a file were not ignored.
    pub(crate) fn add_ignore_note(&self, package: Package, problem: &mut Diagnostic) {
        let Some(name) = unknown_name(problem) else { return };
        let ignored_by = self.info(package).and_then(|info| info.ignored_by.as_ref());
        let note = match ignored_by {
            Some(ignored) => {
                Some(format!("this file is checked apart from its package: {ignored}"))
            }
            None => self.ignored_declaration(package, name),
        };
        let note = note.filter(|note| !problem.notes.contains(note));
        problem.notes.extend(note);
    }

    /// Why a name is missing, if an ignored file declares it.
    pub(crate) fn ignored_declaration(&self, package: Package, name: &str) -> Option<String> {
        let bare = name.rsplit(':').next()?;
        let file = self.find_ignored(package, |it| it.names.iter().any(|name| name == bare))?;
        Some(format!("`{bare}` is in a file that is left out: {file}"))
    }

    /// Why no tick was found, if an ignored file has a Network.
    pub(crate) fn ignored_network(&self, package: Package) -> Option<String> {
        let file = self.find_ignored(package, |it| it.has_network)?;
        Some(format!("a file with a Network is left out: {file}"))
    }

    fn find_ignored(
        &self,
        package: Package,
        is_wanted: impl Fn(&IgnoredNames) -> bool,
    ) -> Option<&Ignored> {
        let packages = self.with_dependencies(package).into_iter();
        Some(&packages.flat_map(PackageInfo::ignored_names).find(|it| is_wanted(it))?.file)
    }
}

/// The name at an error that may be about a missing declaration, without quotes, folder or version.
fn unknown_name(problem: &Diagnostic) -> Option<&str> {
    use Code::*;
    let may_be_missing = matches!(
        problem.code,
        UnknownName
            | UnknownType
            | UnknownField
            | UnknownMember
            | UnknownPattern
            | BadManifest
            | BadVariant
            | BadScore
    );
    let written = problem.location.file.text.get(problem.location.range.clone())?;
    written
        .trim_matches(['"', '\''])
        .rsplit('/')
        .next()?
        .split('@')
        .next()
        .filter(|_| may_be_missing)
}

fn search(ignored: &[Ignored]) -> Vec<IgnoredNames> {
    let mut queue = VecDeque::from_iter(ignored.iter().cloned());
    let (mut found, mut entries_left) = (Vec::new(), MAX_ENTRIES);
    while found.len() < MAX_FILES
        && let Some(next) = queue.pop_front()
    {
        let Ok(metadata) = next.path.symlink_metadata() else { continue };
        if metadata.is_file() {
            found.extend(IgnoredNames::read(next));
        } else if metadata.is_dir() && !disk::has_manifest(&next.path) {
            let entries = next.path.read_dir().into_iter().flatten().flatten().take(entries_left);
            let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
            entries_left -= paths.len();
            paths.retain(|path| !disk::is_hidden(path));
            paths.sort();
            queue.extend(paths.into_iter().map(|path| Ignored { path, ..next.clone() }));
        }
    }
    found
}

impl IgnoredNames {
    fn read(file: Ignored) -> Option<IgnoredNames> {
        let path: &Path = &file.path;
        if is_score(path) {
            let pattern = runs_maps::declared_pattern(&disk::read_text(path).ok()?);
            let names = pattern.into_iter().chain([path.file_name()?.display().to_string()]);
            return Some(IgnoredNames { names: names.collect(), has_network: false, file });
        }
        let text = disk::is_source(path).then(|| disk::read_text(path))?.ok()?;
        let root = runs_syntax::parse(&text).syntax();
        let declarations = Vec::from_iter(root.children().filter_map(ast::Declaration::cast));
        let is_network = |it: &ast::Declaration| matches!(it, ast::Declaration::Network(_));
        let names = declarations.iter().flat_map(added_names).map(|it| it.ident().text().into());
        let (names, has_network) = (names.collect(), declarations.iter().any(is_network));
        Some(IgnoredNames { file, names, has_network })
    }
}

fn added_names(declaration: &ast::Declaration) -> Vec<ast::Name> {
    let members = declaration.syntax().descendants().filter_map(ast::Member::cast);
    let members = members.filter_map(|member| member.name());
    match declaration {
        ast::Declaration::Extend(_) => {
            declaration.fields().filter_map(|field| field.name()).chain(members).collect()
        }
        _ => declaration.name().into_iter().chain(members).collect(),
    }
}
