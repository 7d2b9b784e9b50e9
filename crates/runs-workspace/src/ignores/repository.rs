//! Finds a git repository's exclude files and the files that it tracks.
//!
//! Its configuration and its index are read by running `git`. Where that is not installed, the
//! patterns alone decide.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use crate::disk;

pub(super) struct Repository {
    /// The top of the working tree, which may be a linked one or a submodule's.
    pub top: PathBuf,
    /// The user's own, and then the repository's `info/exclude`. They need not exist.
    pub exclude_files: Vec<PathBuf>,
    pub ignores_case: bool,
    index: PathBuf,
    tracked: OnceLock<BTreeSet<PathBuf>>,
}

impl Repository {
    /// The repository whose working tree starts at this very folder.
    pub(super) fn at(top: &Path) -> Option<Repository> {
        let dot_git = top.join(".git");
        let git_dir = match disk::read_text(&dot_git) {
            Ok(text) => top.join(text.strip_prefix("gitdir: ")?.trim_end()),
            Err(_) => dot_git,
        };
        git_dir.join("HEAD").symlink_metadata().ok()?;
        let common_dir = disk::read_text(&git_dir.join("commondir"));
        let common_dir = common_dir.map_or(git_dir.clone(), |text| git_dir.join(text.trim_end()));

        let keys = r"^core\.(excludesfile|ignorecase)$";
        let settings = git_output(top, &["config", "-z", "--type=path", "--get-regexp", keys]);
        let setting = |key: &str| {
            settings.iter().rev().find_map(|entry| entry.strip_prefix(key)?.strip_prefix('\n'))
        };
        let global_excludes = setting("core.excludesfile").map(|path| top.join(path));
        let global_excludes = global_excludes.or_else(ignore::gitignore::gitconfig_excludes_path);
        let is_true = |value: &str| ["true", "yes", "on", "1"].contains(&&*value.to_lowercase());
        Some(Repository {
            top: top.into(),
            exclude_files: global_excludes
                .into_iter()
                .chain([disk::canonical(&common_dir).join("info/exclude")])
                .collect(),
            ignores_case: setting("core.ignorecase").is_some_and(is_true),
            index: git_dir.join("index"),
            tracked: OnceLock::new(),
        })
    }

    /// The file that is created when a folder becomes the top of a repository.
    pub(super) fn marker(folder: &Path) -> PathBuf {
        folder.join(".git/HEAD")
    }

    /// Whether git tracks this file, or any below this folder.
    pub(super) fn tracks(&self, path: &Path) -> bool {
        let list = || git_output(&self.top, &["ls-files", "-z"]).into_iter().map(PathBuf::from);
        let tracked = self.tracked.get_or_init(|| list().collect());
        let path = path.strip_prefix(&self.top).unwrap_or(path);
        tracked.range(path.to_owned()..).next().is_some_and(|first| first.starts_with(path))
    }

    pub(super) fn consulted_index(&self) -> Option<PathBuf> {
        self.tracked.get().map(|_| self.index.clone())
    }
}

/// The entries that git prints with `-z`. There are none if it fails.
fn git_output(top: &Path, arguments: &[&str]) -> Vec<String> {
    let mut git = Command::new("git");
    // A repository's settings can name programs to run, and opening a folder must run none.
    git.args(["-c", "core.fsmonitor="]).env("GIT_ALLOW_PROTOCOL", "");
    // In a hook, these name the hook's own repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let output = git.args(arguments).current_dir(top).stdin(Stdio::null()).output();
    let printed = output.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&printed).split_terminator('\0').map(String::from).collect()
}
