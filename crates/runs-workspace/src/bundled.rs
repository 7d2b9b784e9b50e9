//! Writes read-only copies of the bundled packages to disk, so that editors and debuggers can show
//! them, and detects damage to the copies.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use runs_analysis::{BUNDLED_FILES, Code, Diagnostic};
use runs_files::Backup;
use runs_maps::BUNDLED_PATTERNS;
use runs_release::RescuedFile;

use crate::disk;

/// `RUNS_HOME`, or else `runs` in the platform's data folder.
pub fn home() -> PathBuf {
    let chosen = env::var_os("RUNS_HOME").and_then(|home| std::path::absolute(home).ok());
    chosen.unwrap_or_else(|| dirs::data_dir().unwrap_or_else(env::temp_dir).join("runs"))
}

/// The folder is named after its contents, so that versions of the toolchain can share a home.
pub(crate) fn root(home: &Path) -> PathBuf {
    let mut hasher = blake3::Hasher::new();
    for (path, text) in BUNDLED_FILES.iter().chain(BUNDLED_PATTERNS) {
        hasher.update(format!("{path} {}\n", text.len()).as_bytes()).update(text.as_bytes());
    }
    home.join("bundled").join(&hasher.finalize().to_hex()[..16])
}

/// Each file is written atomically, so several servers may do this at once. One that was edited is
/// kept as a numbered backup.
pub(crate) fn write(root: &Path) -> io::Result<Vec<RescuedFile>> {
    let mut rescued = Vec::new();
    for (path, text) in BUNDLED_FILES.iter().chain(BUNDLED_PATTERNS) {
        let path = root.join(path);
        if has_text(&path, text) {
            continue;
        }
        let folder = path.parent().unwrap_or(root);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        let mut permissions = file.as_file().metadata()?.permissions();
        permissions.set_readonly(true);
        file.as_file().set_permissions(permissions)?;
        let backup = Backup::unless_empty(&path)?;
        file.persist(&path)?;
        // Another server may have written the file since it was compared.
        let copy = backup.map_or(Ok(None), Backup::unless_same)?;
        rescued.extend(copy.map(|copy| RescuedFile { original: path, copy }));
    }
    Ok(rescued)
}

/// An error in each file that is not as it was written.
pub(crate) fn damage(root: &Path) -> Vec<Diagnostic> {
    let files = BUNDLED_FILES.iter().chain(BUNDLED_PATTERNS);
    let problem = |(path, _): &(&str, &str)| {
        let message =
            format!("this copy of the bundled `{path}` is damaged; games use the original");
        let at = disk::file_start(&root.join(path));
        let problem = Diagnostic::new(Code::MissingDependency, at, message);
        Diagnostic { help: Some("run `runs fetch`".into()), ..problem }
    };
    files.filter(|(path, text)| !has_text(&root.join(path), text)).map(problem).collect()
}

fn has_text(path: &Path, text: &str) -> bool {
    disk::read_text(path).is_ok_and(|found| found == text)
}
