//! Reading the files that `source:` lines name.

use std::path::{Component, Path};
use std::sync::Arc;

use crate::disk;
use crate::overlays::Overlays;

/// The text of the file at `written` in a package's folder, or why it cannot be had.
pub(crate) fn read(folder: &Path, written: &str, overlays: &Overlays) -> Result<Arc<str>, String> {
    if folder.is_relative() {
        return Err("this file has not been saved, so it is in no folder".into());
    }
    if !stays_inside(written) {
        return Err("the path must be relative to the package, and stay inside it".into());
    }
    let path = folder.join(written);
    if path.canonicalize().is_ok_and(|real| !real.starts_with(disk::identity(folder))) {
        return Err("a link leads out of the package".into());
    }
    let text = overlays.read(&disk::identity(&path)).map_err(|cause| cause.to_string())?;
    Ok(text.strip_prefix('\u{feff}').map_or(text.clone(), Arc::from))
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
