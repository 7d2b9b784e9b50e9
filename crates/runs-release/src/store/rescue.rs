//! Backs up the files that a user changed or added in a release's root, before the root is replaced
//! or removed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::{ATTRIBUTES_NAME, EVENTS_NAME, files_below, files_folder, unpacked_files};
use crate::{VerifiedPackage, printable};

/// A file that differed from the release, and where it was copied.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RescuedFile {
    pub original: PathBuf,
    pub copy: PathBuf,
}

/// Copies the files that differ from `package` to a new folder in `rescue_folder`. With no
/// `package` to compare with, it copies them all.
pub(super) fn rescue(
    root: &Path,
    package: Option<&VerifiedPackage>,
    rescue_folder: &Path,
) -> io::Result<Vec<RescuedFile>> {
    let mut signed = BTreeMap::new();
    if let Some(package) = package {
        let folder = files_folder(root, package.release());
        signed.extend(unpacked_files(package).map(|(path, bytes)| (folder.join(path), bytes)));
    }
    let metadata_files = [EVENTS_NAME, ATTRIBUTES_NAME].map(|name| root.join(name));
    // macOS writes `.DS_Store` in any folder that is looked at.
    let mut files = files_below(root, |name| name != ".DS_Store");
    files.retain(|file| {
        let is_signed = signed.get(file).is_some_and(|bytes| super::has_bytes(file, bytes));
        let is_nonempty = file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        is_nonempty && !is_signed && !metadata_files.contains(file)
    });
    if files.is_empty() {
        return Ok(Vec::new());
    }
    fs::create_dir_all(rescue_folder)?;
    let folder = tempfile::Builder::new().prefix("").tempdir_in(rescue_folder)?.keep();
    let copy_file = |original: PathBuf| {
        let copy = folder.join(original.strip_prefix(root).expect("it was found there"));
        fs::create_dir_all(copy.parent().unwrap_or(&folder))?;
        fs::copy(&original, &copy)?;
        Ok(RescuedFile { original, copy })
    };
    files.into_iter().map(copy_file).collect()
}

impl fmt::Display for RescuedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = printable(&self.original.file_name().unwrap_or_default().to_string_lossy());
        let copy = self.copy.display();
        write!(f, "`{name}` had been changed or added, and is kept as `{copy}`")
    }
}
