//! Validates the paths in a release: each must name the same file, inside the package, on every
//! operating system.

use std::collections::BTreeMap;

use crate::{LOCK_NAME, MANIFEST_NAME, printable};

const MAX_PATH_BYTES: usize = 255;

pub fn check_paths<'a>(paths: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
    // Each file and folder by its name in lower case, with its spelling and whether it is a file.
    let mut seen = BTreeMap::new();
    for path in paths {
        if let Some(problem) = path.split('/').find_map(name_problem) {
            return Err(format!("the path `{}` {problem}", printable(path)));
        }
        if path.len() > MAX_PATH_BYTES {
            return Err(format!("the path `{}` is longer than 255 bytes", printable(path)));
        }
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], false));
        for component in folders.chain([(path, true)]) {
            if *seen.entry(component.0.to_lowercase()).or_insert(component) != component {
                return Err(format!("two paths share the name `{}`, ignoring case", component.0));
            }
        }
    }
    Ok(())
}

fn name_problem(name: &str) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let is_device = matches!(
        lower.split('.').next().unwrap_or_default().trim_end().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    if name.is_empty() || name == ".." {
        Some("leaves the package")
    } else if name.starts_with('.') {
        Some("is hidden")
    } else if lower == MANIFEST_NAME || lower == LOCK_NAME {
        Some("is kept for the toolchain's own file")
    } else if is_device
        || name.ends_with(['.', ' '])
        || name.contains(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c))
    {
        Some("cannot be a file's name on every system")
    } else {
        None
    }
}
