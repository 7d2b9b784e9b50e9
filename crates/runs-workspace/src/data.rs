//! Reading the files and Manifestations that `source:` lines name.

use std::path::{Component, Path};
use std::sync::Arc;

use runs_analysis::{Database, MANIFESTATION_SOURCE};

use crate::overlays::Overlays;
use crate::{PackageInfo, disk};

/// The text of what a `source:` names, or why it cannot be had. `None` if the manifest says why.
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
            let text = package.files().get(&plain(written)).filter(|_| stays_inside(written));
            text.cloned().ok_or_else(|| "the release has no such file".into())
        }
        None => read(&info.folder, written, overlays),
    };
    Some(text.map(|text| text.strip_prefix('\u{feff}').map_or(text.clone(), Arc::from)))
}

/// The `source:` names of a package that mean the file with this identity.
pub(crate) fn names_of(db: &Database, info: &PackageInfo, identity: &Path) -> Vec<String> {
    let means_it = |written: &&String| {
        Path::new(written).file_name() == identity.file_name()
            && disk::identity(&info.folder.join(written)) == identity
    };
    info.package.data(db).keys().filter(means_it).cloned().collect()
}

/// A path that stays inside, with no `.` or `..` in it.
pub(crate) fn plain(written: &str) -> String {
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
    let text = overlays.read_in(&disk::identity(folder), &disk::identity(&folder.join(written)));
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
