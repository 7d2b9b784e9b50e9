//! Reads what `source:` lines reach: data files, the files that those refer to, images and samples,
//! and Manifestations.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path};
use std::sync::Arc;

use runs_analysis::{Database, MANIFESTATION_SOURCE, normalized_path};
use runs_value::AssetKind;

use crate::overlays::Overlays;
use crate::{Asset, PackageInfo, disk};

/// The files that one package's `source:` lines reach.
#[derive(Default)]
pub(crate) struct PackageData {
    /// By their paths as written. Each is read once, and shared until it changes.
    files: BTreeMap<String, Arc<DataFile>>,
    /// Those of them that are here since a data file names them as assets.
    pub named_assets: BTreeSet<String>,
}

enum DataFile {
    Text {
        text: Arc<str>,
        /// The other files that reading this one needs.
        references: Vec<String>,
        may_name_assets: bool,
    },
    Asset(Asset),
    Unreadable(String),
}

/// Where a package's files are read from.
pub(crate) struct DataReader<'a> {
    pub info: &'a PackageInfo,
    pub overlays: &'a Overlays,
}

impl DataReader<'_> {
    /// Follows references from these sources. What is in `old` and is not stale is not read again.
    pub(crate) fn load(
        &self,
        sources: &[String],
        named_assets: BTreeSet<String>,
        old: &PackageData,
        is_stale: impl Fn(&str) -> bool,
    ) -> PackageData {
        let mut pending = Vec::from_iter(sources.iter().chain(&named_assets).cloned());
        let mut files = BTreeMap::new();
        while let Some(path) = pending.pop() {
            if files.contains_key(&path) {
                continue;
            }
            let file = match old.files.get(&path) {
                Some(file) if !is_stale(&path) => Some(file.clone()),
                old => self.read(&path, old.map(Arc::as_ref)).map(Arc::new),
            };
            if let Some(DataFile::Text { references, .. }) = file.as_deref() {
                pending.extend(references.iter().cloned());
            }
            files.extend(file.map(|file| (path, file)));
        }
        PackageData { files, named_assets }
    }

    /// `None` if the manifest has a diagnostic for it already.
    fn read(&self, path: &str, old: Option<&DataFile>) -> Option<DataFile> {
        let file = if let Some(name) = path.strip_prefix(MANIFESTATION_SOURCE) {
            match self.info.manifestations.get(name) {
                Some(properties) => Ok(DataFile::text(path, properties.as_ref()?)),
                None => Err(format!("the manifest has no `{name}` under `[aems]`")),
            }
        } else if let Some(kind) = AssetKind::of_file(path) {
            self.bytes(path).and_then(|bytes| match old {
                // Checking an image decodes it, which a reload of everything should not repeat.
                Some(DataFile::Asset(old)) if old.bytes == bytes => {
                    Ok(DataFile::Asset(old.clone()))
                }
                _ => Asset::check(kind, bytes).map(DataFile::Asset),
            })
        } else {
            self.bytes(path).and_then(|bytes| Ok(DataFile::text(path, &decode(path, &bytes)?)))
        };
        Some(file.unwrap_or_else(DataFile::Unreadable))
    }

    fn bytes(&self, path: &str) -> Result<Arc<[u8]>, String> {
        let PackageInfo { folder, release, .. } = self.info;
        if let Some(package) = release {
            let bytes = normalized_path(path).and_then(|path| package.files().get(&path).cloned());
            return bytes.ok_or_else(|| "the release has no such file".into());
        }
        if folder.is_relative() {
            return Err("this file has not been saved, so it is in no folder".into());
        }
        if !stays_inside(path) {
            return Err("the path must be relative to the package, and stay inside it".into());
        }
        let canonical = disk::canonical(&folder.join(path));
        let read = || -> io::Result<_> {
            disk::check_inside(&disk::canonical(folder), &canonical)?;
            // An editor that opens an image as text does not have its bytes.
            match self.overlays.get(&canonical).filter(|_| AssetKind::of_file(path).is_none()) {
                Some(text) => Ok(text.clone().into()),
                None => disk::read_bytes(&canonical).map(Arc::from),
            }
        };
        read().map_err(|cause| cause.to_string())
    }
}

impl DataFile {
    fn text(path: &str, text: &str) -> DataFile {
        let lower = text.to_ascii_lowercase();
        let mut extensions = AssetKind::ALL.into_iter().flat_map(AssetKind::extensions);
        DataFile::Text {
            text: text.into(),
            references: runs_data::referenced_files(path, text),
            may_name_assets: extensions.any(|extension| lower.contains(extension)),
        }
    }
}

impl PackageData {
    /// What the analyzer is given, which has nothing of an asset's contents.
    pub(crate) fn texts(&self) -> BTreeMap<String, Result<Arc<str>, String>> {
        let text = |file: &DataFile| match file {
            DataFile::Text { text, .. } => Ok(text.clone()),
            DataFile::Asset(_) => Ok("".into()),
            DataFile::Unreadable(why) => Err(why.clone()),
        };
        self.files.iter().map(|(path, file)| (path.clone(), text(file))).collect()
    }

    pub(crate) fn assets(&self) -> impl Iterator<Item = (&str, &Asset)> {
        self.files.iter().filter_map(|(path, file)| match &**file {
            DataFile::Asset(asset) => Some((&**path, asset)),
            _ => None,
        })
    }

    /// If not, there is no need to infer any types to find out which they are.
    pub(crate) fn may_name_assets(&self) -> bool {
        self.files.values().any(|it| matches!(**it, DataFile::Text { may_name_assets: true, .. }))
    }
}

/// The paths in a package's data that lead to this canonical one.
pub(crate) fn names_of(db: &Database, info: &PackageInfo, canonical: &Path) -> Vec<String> {
    let is_same_file = |written: &&String| {
        Path::new(written).file_name() == canonical.file_name()
            && disk::canonical(&info.folder.join(written)) == canonical
    };
    info.package.data(db).keys().filter(is_same_file).cloned().collect()
}

/// The text of a data file, less any BOM. Spreadsheets and Notepad also save UTF-16, which has a
/// BOM, and Windows-1252.
fn decode(path: &str, bytes: &[u8]) -> Result<String, String> {
    let path = path.to_ascii_lowercase();
    let is_plain_text = [".csv", ".tsv", ".txt"].iter().any(|it| path.ends_with(it));
    let (text, is_malformed) = match str::from_utf8(bytes) {
        Ok(text) => (text.strip_prefix('\u{feff}').unwrap_or(text).into(), false),
        Err(_) if is_plain_text => {
            let (text, _, is_malformed) = encoding_rs::WINDOWS_1252.decode(bytes);
            (text, is_malformed)
        }
        Err(_) => return Err("it is not saved as UTF-8".into()),
    };
    match is_malformed || is_plain_text && text.contains('\0') {
        true => Err("it is not text in UTF-8, UTF-16 with a BOM, or Windows-1252".into()),
        false => Ok(text.into_owned()),
    }
}

/// Whether a path, as it is written, never goes above the folder that it starts in.
pub(crate) fn stays_inside(written: &str) -> bool {
    let step = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    Path::new(written).components().try_fold(0, step).is_some()
}
