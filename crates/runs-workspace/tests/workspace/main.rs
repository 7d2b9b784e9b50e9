//! Workspaces over real folders.

mod assets;
mod data;
mod editing;
mod input;
mod manifests;
mod opening;
mod releases;
#[cfg(unix)]
mod special_files;
mod watching;

use std::fs;
use std::path::PathBuf;

use runs_workspace::Workspace;

const MANIFEST: &str = "[package]\nprefix = \"game\"\n";
/// One error, which shows that the file was read.
const BROKEN: &str = "const A: nothing = 1\n";

struct Folder {
    root: PathBuf,
    _guard: tempfile::TempDir,
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Folder {
        let guard = tempfile::Builder::new().prefix("jeu [é] ").tempdir().unwrap();
        let folder = Folder { root: guard.path().canonicalize().unwrap(), _guard: guard };
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, link: &str, target: &str) {
        std::os::unix::fs::symlink(self.path(target), self.path(link)).unwrap();
    }

    fn open(&self, path: &str) -> Workspace {
        let mut workspace = Workspace::new(&self.path(".home"));
        workspace.open(&self.path(path)).unwrap();
        workspace
    }

    /// Each as `file:line:column code`.
    fn problems(&self, workspace: &Workspace) -> Vec<String> {
        let brief = |found: &runs_analysis::Diagnostic| {
            let json = found.to_json(&self.root);
            let file = json["file"].as_str().unwrap().replace('\\', "/");
            format!("{file}:{}:{} {}", json["line"], json["column"], found.code)
        };
        workspace.diagnostics().iter().map(brief).collect()
    }

    /// The sources of each package, with `|` between packages.
    fn sources(&self, workspace: &Workspace) -> String {
        let db = workspace.db();
        let of = |info: &runs_workspace::PackageInfo| {
            let paths = info.package.files(db).iter().map(|file| &file.source(db).path);
            let paths = paths.map(|path| path.strip_prefix(&self.root).unwrap_or(path).display());
            paths.map(|path| path.to_string().replace('\\', "/")).collect::<Vec<_>>().join(" ")
        };
        workspace.packages().map(of).collect::<Vec<_>>().join(" | ")
    }
}

fn manifest(prefix: &str, dependencies: &[(&str, &str)]) -> String {
    let lines = dependencies.iter().map(|(key, path)| format!("{key} = {{ path = \"{path}\" }}\n"));
    format!("[package]\nprefix = \"{prefix}\"\n[dependencies]\n{}", lines.collect::<String>())
}
