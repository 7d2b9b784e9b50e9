//! Reads the data files and Manifestations that `source:` lines name.

use std::path::{Component, Path};
use std::sync::Arc;

use runs_analysis::{Database, MANIFESTATION_SOURCE};

use crate::overlays::Overlays;
use crate::{PackageInfo, disk};

/// The text that a `source:` names, or why it cannot be read. `None` if the manifest has a
/// diagnostic for it already.
pub(crate) fn load(
    info: &PackageInfo,
    written: &str,
    overlays: &Overlays,
) -> Option<Result<Arc<str>, String>> {
    if let Some(name) = written.strip_prefix(MANIFESTATION_SOURCE) {
        let unlisted = || Some(Err(format!("the manifest has no `{name}` under `[aems]`")));
        return info.manifestations.get(name).map_or_else(unlisted, |text| text.clone().map(Ok));
    }
    let text = match &info.release {
        Some(package) => {
            let text = package.files().get(&normalize(written)).filter(|_| stays_inside(written));
            text.cloned().ok_or_else(|| "the release has no such file".into())
        }
        None => read(&info.folder, written, overlays),
    };
    Some(text.map(|text| text.strip_prefix('\u{feff}').map_or(text.clone(), Arc::from)))
}

/// The `source:` names of a package that resolve to this canonical path.
pub(crate) fn names_of(db: &Database, info: &PackageInfo, canonical: &Path) -> Vec<String> {
    let is_same_file = |written: &&String| {
        Path::new(written).file_name() == canonical.file_name()
            && disk::canonical(&info.folder.join(written)) == canonical
    };
    info.package.data(db).keys().filter(is_same_file).cloned().collect()
}

/// Removes `.` and `..` lexically from a path that [stays inside](stays_inside).
pub(crate) fn normalize(written: &str) -> String {
    let mut parts = Vec::new();
    for part in written.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn read(folder: &Path, written: &str, overlays: &Overlays) -> Result<Arc<str>, String> {
    if folder.is_relative() {
        return Err("this file has not been saved, so it is in no folder".into());
    }
    if !stays_inside(written) {
        return Err("the path must be relative to the package, and stay inside it".into());
    }
    let text = overlays.read_in(&disk::canonical(folder), &disk::canonical(&folder.join(written)));
    text.map_err(|cause| cause.to_string())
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
