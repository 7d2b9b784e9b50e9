//! Which files are ignored: those that git ignores, and those that an `.ignore` file names.

mod explain;
mod pattern;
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

/// An ignore file that cannot be read, so that there is no telling what is ignored.
pub(crate) type Unreadable = Box<Diagnostic>;

/// The rules that hold in one folder. All paths here are identities.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    repository: Option<Arc<Repository>>,
    /// In both of these a later file overrides an earlier, and any `.ignore` overrides git's.
    git_files: Vec<Arc<IgnoreFile>>,
    dot_ignore_files: Vec<Arc<IgnoreFile>>,
    /// The line that names the folder itself, and so all that is in it.
    inherited: Option<Rule>,
    is_git_alone: bool,
}

struct IgnoreFile {
    path: PathBuf,
    matcher: Gitignore,
    /// Each line as it is written, by what the matcher was given for it.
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
    /// The rules for the sources of the package in a folder. What they are read from is added to
    /// `watched`.
    pub(crate) fn for_package(
        folder: &Path,
        watched: &mut Vec<PathBuf>,
    ) -> Result<Rules, Unreadable> {
        let rules = Rules::default().descend_to(folder, watched)?;
        let is_ignored_whole = match disk::has_manifest(folder) {
            true => rules.ignoring(&folder.join(MANIFEST_NAME), false).is_some(),
            false => rules.inherited.is_some() && !rules.is_tracked(folder),
        };
        // Such as a game below a home folder that is a repository of dotfiles. That repository does
        // not hold the package, and has no say in what is part of it.
        let is_from_above = rules.repository.as_ref().is_some_and(|it| it.top != folder);
        if is_ignored_whole && is_from_above { Rules::default().read(folder) } else { Ok(rules) }
    }

    /// The rules of git itself in a package's folder.
    pub(crate) fn of_git(folder: &Path) -> Result<Rules, Unreadable> {
        Rules { is_git_alone: true, ..Rules::default() }.descend_to(folder, &mut Vec::new())
    }

    /// The rules in a folder that is directly in this one.
    pub(crate) fn enter(&self, folder: &Path) -> Result<Rules, Unreadable> {
        match Repository::at(folder) {
            Some(repository) => self.start_afresh(repository),
            None => Rules { inherited: self.matching(folder, true), ..self.clone() }.read(folder),
        }
    }

    /// What ignores an entry of this folder. As for git, no rule of its own holds for what it tracks.
    pub(crate) fn ignoring(&self, path: &Path, is_folder: bool) -> Option<Rule> {
        let rule = self.matching(path, is_folder)?;
        (rule.file.ends_with(DOT_IGNORE) || !self.is_tracked(path)).then_some(rule)
    }

    /// What ignores a file at any depth below this folder.
    pub(crate) fn ignoring_below(
        &self,
        folder: &Path,
        file: &Path,
    ) -> Result<Option<Rule>, Unreadable> {
        let mut rules = self.clone();
        for step in folders_between(folder, file.parent().unwrap_or(folder)) {
            if let Some(rule) = rules.ignoring(step, true) {
                return Ok(Some(rule));
            }
            rules = rules.enter(step)?;
        }
        Ok(rules.ignoring(file, false))
    }

    /// Git's index, if what it tracks has made a difference or could.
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
        let rules = self.start_afresh(repository)?;
        folders_between(&top, folder).try_fold(rules, |rules, step| rules.enter(step))
    }

    fn start_afresh(&self, repository: Repository) -> Result<Rules, Unreadable> {
        let repository = Arc::new(repository);
        let mut rules = Rules {
            repository: Some(repository.clone()),
            is_git_alone: self.is_git_alone,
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
        if !self.is_git_alone {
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
        let is_gits = !file.ends_with(DOT_IGNORE);
        let ignores_case = is_gits && self.repository.as_ref().is_some_and(|it| it.ignores_case);
        let mut builder = GitignoreBuilder::new(folder);
        _ = builder.case_insensitive(ignores_case);
        let mut lines = FxHashMap::default();
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // For git too, a malformed pattern matches nothing.
            let glob = if is_gits { pattern::as_glob(line) } else { Some(line.into()) };
            if let Some(glob) = glob.filter(|glob| builder.add_line(None, glob).is_ok()) {
                lines.insert(glob.trim_end().into(), line.trim_end().into());
            }
        }
        let matcher =
            builder.build().map_err(|it| disk::unreadable(file, &io::Error::other(it)))?;
        let files = if is_gits { &mut self.git_files } else { &mut self.dot_ignore_files };
        files.push(IgnoreFile { path: file.into(), matcher, lines }.into());
        Ok(())
    }

    fn matching(&self, path: &Path, is_folder: bool) -> Option<Rule> {
        // The outer `None` is for a path that no line names, and the inner for one that `!` does.
        let verdict = |files: &[Arc<IgnoreFile>]| {
            files.iter().rev().find_map(|file| match file.matcher.matched(path, is_folder) {
                Match::None => None,
                Match::Whitelist(_) => Some(None),
                Match::Ignore(glob) => {
                    let pattern = file.lines[glob.original().trim_end()].clone();
                    Some(Some(Rule { file: file.path.clone(), pattern }))
                }
            })
        };
        verdict(&self.dot_ignore_files)
            .unwrap_or_else(|| self.inherited.clone().or_else(|| verdict(&self.git_files)?))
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
