//! Test discovery: finds the JSON files in a package's `tests` folder.

use std::io;
use std::path::{Path, PathBuf};

use crate::listing::visible_entries;
use crate::{PackageInfo, Snapshot, data, disk};

const FOLDER: &str = "tests";

/// Whether a test would be at this path, which is relative to its package.
pub fn is_test(path: &Path) -> bool {
    path.starts_with(FOLDER) && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
}

impl PackageInfo {
    /// The JSON files at any depth in its `tests` folder, in order of their paths. Hidden files and
    /// nested packages are left out. Ignored files are not, so that no test is skipped unseen.
    pub fn test_files(&self) -> io::Result<Vec<PathBuf>> {
        let (mut found, folder) = (Vec::new(), self.folder.join(FOLDER));
        if folder.is_dir() {
            self.find_tests(&folder, &mut Vec::new(), &mut found)?;
        }
        Ok(found)
    }

    /// Links are followed, so `entered` records each folder's canonical path, to stop at cycles.
    fn find_tests(
        &self,
        folder: &Path,
        entered: &mut Vec<PathBuf>,
        found: &mut Vec<PathBuf>,
    ) -> io::Result<()> {
        let canonical = disk::canonical(folder);
        let is_nested_package = !entered.is_empty() && disk::has_manifest(folder);
        if is_nested_package || entered.contains(&canonical) {
            return Ok(());
        }
        self.check_inside(folder)?;
        entered.push(canonical);
        for path in visible_entries(folder)?.iter().map(|entry| entry.path()) {
            if path.is_dir() {
                self.find_tests(&path, entered, found)?;
            } else if path.strip_prefix(&self.folder).is_ok_and(is_test) {
                self.check_inside(&path)?;
                found.push(path);
            }
        }
        Ok(())
    }

    fn check_inside(&self, path: &Path) -> io::Result<()> {
        disk::check_inside(&disk::canonical(&self.folder), &disk::canonical(path)).map_err(
            |cause| {
                let path = path.strip_prefix(&self.folder).unwrap_or(path);
                io::Error::other(format!("`{}`: {cause}", path.display()))
            },
        )
    }
}

impl Snapshot {
    /// A package's [test files](PackageInfo::test_files), less those that a `source:` reads as data.
    pub fn tests_to_run(&self, info: &PackageInfo) -> io::Result<Vec<PathBuf>> {
        let mut files = info.test_files()?;
        files.retain(|path| data::names_of(&self.db, info, &disk::canonical(path)).is_empty());
        Ok(files)
    }
}
