//! Decides which files are ignored, by the rules of gitignore(5) and by `.ignore` files.
//!
//! [`Rules`] is a stack of ignore files that grows as a walk descends, and starts again at the top
//! of each repository. The last matching pattern wins, an ignored folder's contents stay ignored,
//! and git's patterns do not apply to tracked files.

mod explain;
mod glob;
mod repository;

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use runs_analysis::Diagnostic;
use rustc_hash::FxHashMap;

pub(crate) use self::explain::IgnoredNames;
use self::repository::Repository;
use crate::disk::{self, MANIFEST_NAME};

const GITIGNORE: &str = ".gitignore";
const DOT_IGNORE: &str = ".ignore";
pub(crate) const IGNORE_FILES: [&str; 2] = [GITIGNORE, DOT_IGNORE];
/// Each line of an ignore file becomes a regular expression.
const MAX_IGNORE_BYTES: usize = 128 << 10;

/// The error for an ignore file that cannot be read.
pub(crate) type Unreadable = Box<Diagnostic>;

/// The rules that apply in one folder. All paths here are canonical.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    repository: Option<Arc<Repository>>,
    /// In both of these a later file overrides an earlier, and any `.ignore` overrides git's.
    git_files: Vec<Arc<IgnoreFile>>,
    dot_ignore_files: Vec<Arc<IgnoreFile>>,
    /// The rule that ignores the folder itself, and so everything in it.
    inherited: Option<Rule>,
    is_git_only: bool,
}

struct IgnoreFile {
    path: PathBuf,
    matcher: Gitignore,
    /// Maps each glob that the matcher was given back to the line as it is written.
    lines: FxHashMap<String, String>,
}

/// A line of an ignore file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Rule {
    file: PathBuf,
    pattern: String,
}

/// A file or folder that is ignored. It is shown as the reason, such as
/// "`lib` is ignored by `lib/` in `.gitignore`".
#[derive(Debug, Clone, PartialEq)]
pub struct Ignored {
    pub(crate) path: PathBuf,
    pub(crate) rule: Rule,
    /// The package's folder, from which paths are shown.
    pub(crate) package: PathBuf,
}

impl Rules {
    /// The rules for the sources of the package in a folder. The files that they depend on are
    /// added to `watched`.
    pub(crate) fn for_package(
        folder: &Path,
        watched: &mut Vec<PathBuf>,
    ) -> Result<Rules, Unreadable> {
        let rules = Rules::default().descend_to(folder, watched)?;
        let is_ignored_whole = match disk::has_manifest(folder) {
            true => rules.rule_ignoring(&folder.join(MANIFEST_NAME), false).is_some(),
            false => rules.inherited.is_some() && !rules.is_tracked(folder),
        };
        // A repository that ignores the whole package, such as one of dotfiles in the home folder,
        // does not decide which files belong to it.
        let is_from_above = rules.repository.as_ref().is_some_and(|it| it.top != folder);
        if is_ignored_whole && is_from_above { Rules::default().read(folder) } else { Ok(rules) }
    }

    /// Only git's rules in a package's folder, with no `.ignore` files.
    pub(crate) fn git_only(folder: &Path) -> Result<Rules, Unreadable> {
        Rules { is_git_only: true, ..Rules::default() }.descend_to(folder, &mut Vec::new())
    }

    /// The rules in a folder that is directly in this one.
    pub(crate) fn enter(&self, folder: &Path) -> Result<Rules, Unreadable> {
        match Repository::at(folder) {
            Some(repository) => self.enter_repository(repository),
            None => Rules { inherited: self.matching(folder, true), ..self.clone() }.read(folder),
        }
    }

    /// The rule that ignores a child of this folder. As in git, tracked files are exempt from git's
    /// rules.
    pub(crate) fn rule_ignoring(&self, path: &Path, is_folder: bool) -> Option<Rule> {
        let rule = self.matching(path, is_folder)?;
        (rule.file.ends_with(DOT_IGNORE) || !self.is_tracked(path)).then_some(rule)
    }

    /// The rule that ignores a file at any depth below this folder.
    pub(crate) fn rule_ignoring_descendant(
        &self,
        folder: &Path,
        file: &Path,
    ) -> Result<Option<Rule>, Unreadable> {
        let mut rules = self.clone();
        for step in folders_between(folder, file.parent().unwrap_or(folder)) {
            if let Some(rule) = rules.rule_ignoring(step, true) {
                return Ok(Some(rule));
            }
            rules = rules.enter(step)?;
        }
        Ok(rules.rule_ignoring(file, false))
    }

    /// The path of git's index, if it had to be read.
    pub(crate) fn consulted_index(&self) -> Option<PathBuf> {
        self.repository.as_ref()?.consulted_index()
    }

    /// Reads the ignore files from the top of a folder's repository down. In no repository, only
    /// the folder's own count.
    fn descend_to(self, folder: &Path, watched: &mut Vec<PathBuf>) -> Result<Rules, Unreadable> {
        watched.push(Repository::marker(folder));
        let Some(repository) = folder.ancestors().find_map(Repository::at) else {
            return self.read(folder);
        };
        let top = repository.top.clone();
        let above = folder.ancestors().skip(1).take_while(|it| it.starts_with(&top));
        watched.extend(above.flat_map(|it| IGNORE_FILES.map(|name| it.join(name))));
        watched.extend(repository.exclude_files.iter().cloned());
        let rules = self.enter_repository(repository)?;
        folders_between(&top, folder).try_fold(rules, |rules, step| rules.enter(step))
    }

    fn enter_repository(&self, repository: Repository) -> Result<Rules, Unreadable> {
        let repository = Arc::new(repository);
        let mut rules = Rules {
            repository: Some(repository.clone()),
            is_git_only: self.is_git_only,
            ..Rules::default()
        };
        // `/dev/null` is a usual way to name no file.
        for file in repository.exclude_files.iter().filter(|it| it.is_file()) {
            rules.add(&repository.top, file)?;
        }
        rules.read(&repository.top)
    }

    /// Adds a folder's own ignore files.
    fn read(mut self, folder: &Path) -> Result<Rules, Unreadable> {
        self.add(folder, &folder.join(GITIGNORE))?;
        if !self.is_git_only {
            self.add(folder, &folder.join(DOT_IGNORE))?;
        }
        Ok(self)
    }

    fn add(&mut self, folder: &Path, file: &Path) -> Result<(), Unreadable> {
        let bytes = match runs_release::read_bytes(file, MAX_IGNORE_BYTES) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            // The folder cannot be entered, which its listing reports.
            Err(_) if file.symlink_metadata().is_err() => return Ok(()),
            // `.ignore` is also a common name for a folder of scratch files.
            Err(_) if file.is_dir() => return Ok(()),
            other => other.map_err(|cause| disk::unreadable(file, &cause))?,
        };
        let is_git_file = !file.ends_with(DOT_IGNORE);
        let ignores_case =
            is_git_file && self.repository.as_ref().is_some_and(|it| it.ignores_case);
        let mut builder = GitignoreBuilder::new(folder);
        _ = builder.case_insensitive(ignores_case);
        let mut lines = FxHashMap::default();
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // For git too, a malformed pattern matches nothing.
            let glob = if is_git_file { glob::from_git_pattern(line) } else { Some(line.into()) };
            if let Some(glob) = glob.filter(|glob| builder.add_line(None, glob).is_ok()) {
                lines.insert(glob.trim_end().into(), line.trim_end().into());
            }
        }
        let matcher =
            builder.build().map_err(|it| disk::unreadable(file, &io::Error::other(it)))?;
        let files = if is_git_file { &mut self.git_files } else { &mut self.dot_ignore_files };
        files.push(IgnoreFile { path: file.into(), matcher, lines }.into());
        Ok(())
    }

    fn matching(&self, path: &Path, is_folder: bool) -> Option<Rule> {
        // The outer `None` means that no pattern matches, and the inner that a `!` pattern does.
        let last_match = |files: &[Arc<IgnoreFile>]| {
            files.iter().rev().find_map(|file| match file.matcher.matched(path, is_folder) {
                Match::None => None,
                Match::Whitelist(_) => Some(None),
                Match::Ignore(glob) => {
                    let pattern = file.lines[glob.original().trim_end()].clone();
                    Some(Some(Rule { file: file.path.clone(), pattern }))
                }
            })
        };
        last_match(&self.dot_ignore_files)
            .unwrap_or_else(|| self.inherited.clone().or_else(|| last_match(&self.git_files)?))
    }

    fn is_tracked(&self, path: &Path) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.tracks(path))
    }
}

impl fmt::Display for Ignored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ignored { path, rule: Rule { file, pattern }, package } = self;
        let [path, file] = [path, file].map(|it| it.strip_prefix(package).unwrap_or(it).display());
        write!(f, "`{path}` is ignored by `{}` in `{file}`", runs_release::printable(pattern))
    }
}

/// Each folder on the way down from `top`, which is not among them, to `bottom`.
fn folders_between<'a>(top: &Path, bottom: &'a Path) -> impl Iterator<Item = &'a Path> + use<'a> {
    Vec::from_iter(bottom.ancestors().take_while(|it| *it != top)).into_iter().rev()
}
