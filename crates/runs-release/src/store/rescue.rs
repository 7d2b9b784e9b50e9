//! Keeping what someone changed or added in a release's folder, before that is replaced or removed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::{ATTRIBUTES_NAME, EVENTS_NAME, files_below, folder_in, unpacked};
use crate::{Package, printable};

/// A file that its release's author did not sign.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rescued {
    pub was_at: PathBuf,
    pub kept_at: PathBuf,
}

/// Copies each such file of an entry into a new folder in `shelter`. With no `package` to compare
/// them with, any of them may be one.
pub(super) fn rescue(
    entry: &Path,
    package: Option<&Package>,
    shelter: &Path,
) -> io::Result<Vec<Rescued>> {
    let mut signed = BTreeMap::new();
    if let Some(package) = package {
        let folder = folder_in(entry, package.release());
        signed.extend(unpacked(package).map(|(path, text)| (folder.join(path), text)));
    }
    let metadata_files = [EVENTS_NAME, ATTRIBUTES_NAME].map(|name| entry.join(name));
    // macOS writes `.DS_Store` in any folder that is looked at.
    let mut files = files_below(entry, |name| name != ".DS_Store");
    files.retain(|file| {
        let is_signed = signed.get(file).is_some_and(|text| super::holds(file, text));
        let has_contents = file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        has_contents && !is_signed && !metadata_files.contains(file)
    });
    if files.is_empty() {
        return Ok(Vec::new());
    }
    fs::create_dir_all(shelter)?;
    let folder = tempfile::Builder::new().prefix("").tempdir_in(shelter)?.keep();
    let copy = |was_at: PathBuf| {
        let kept_at = folder.join(was_at.strip_prefix(entry).expect("it was found there"));
        fs::create_dir_all(kept_at.parent().unwrap_or(&folder))?;
        fs::copy(&was_at, &kept_at)?;
        Ok(Rescued { was_at, kept_at })
    };
    files.into_iter().map(copy).collect()
}

impl fmt::Display for Rescued {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = printable(&self.was_at.file_name().unwrap_or_default().to_string_lossy());
        let kept_at = self.kept_at.display();
        write!(f, "`{name}` was not what its release's author signed, and is kept as `{kept_at}`")
    }
}
