//! What a release is made of, for this platform: an archive of the binary with its manual and
//! examples, and the VS Code extension with the binary inside.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, ensure};

use crate::{cargo, root};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The binary to pack [default: a release build]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Where to put the files [default: target/dist]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let binary = match self.binary {
            Some(binary) => binary,
            None => {
                cargo("build --release --locked")?;
                root().join(format!("target/release/runs{EXE_SUFFIX}"))
            }
        };
        let out = path::absolute(self.out.unwrap_or_else(|| root().join("target/dist")))?;
        fs::create_dir_all(&out)?;
        let name = format!("runs-{VERSION}-{}", platform());
        archive(&binary, &name, &out.join(format!("{name}.tar.gz")))?;
        extension(&binary, &out.join(format!("{name}.vsix")))
    }
}

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// As VS Code names it.
fn platform() -> String {
    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    format!("{os}-{}", ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"))
}

fn archive(binary: &Path, name: &str, file: &Path) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join(name);
    stage(binary, &folder)?;
    for name in ["README.md", "CHANGELOG.md", "docs", "examples"] {
        copy(&root().join(name), &folder.join(name))?;
    }
    run(Command::new("tar").arg("-czf").args([file, name.as_ref()]).current_dir(&scratch))?;
    println!("{}", file.display());
    Ok(())
}

fn extension(binary: &Path, file: &Path) -> anyhow::Result<()> {
    let folder = root().join("editors/vscode");
    let npm = |arguments: &str| {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(arguments.split(' ')).current_dir(&folder);
        npm
    };
    run(&mut npm("ci --silent --prefer-offline --ignore-scripts --no-audit --no-fund"))?;
    run(&mut npm("run --silent build"))?;
    stage(binary, &folder.join("dist"))?;
    let version = format!("{VERSION} --no-update-package-json --target {}", platform());
    run(npm(&format!("run --silent package -- {version} --out")).arg(file))?;
    println!("{}", file.display());
    Ok(())
}

fn stage(binary: &Path, folder: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    fs::copy(binary, folder.join(format!("runs{EXE_SUFFIX}")))
        .with_context(|| format!("cannot copy {}", binary.display()))?;
    fs::copy(root().join("LICENSE"), folder.join("LICENSE"))?;
    Ok(())
}

/// A file, or a folder with all that is in it.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    from.read_dir()?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.stdout(io::stderr()).status();
    ensure!(
        status.with_context(|| format!("cannot start {command:?}"))?.success(),
        "{command:?} failed"
    );
    Ok(())
}
