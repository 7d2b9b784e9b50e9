//! How `runs play` lets a debugger in, and how an adapter finds it.
//!
//! The player listens on loopback, where any user or web page can connect. So a connection must
//! start with a secret, which is in a file that only the player's user can read. The player holds a
//! lock on that file, so the file of one that has died is known for what it is.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use runs_analysis::Package;
use runs_player::Host;
use runs_workspace::{STACK_BYTES, Snapshot};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use tempfile::NamedTempFile;

const FORMAT: &str = "runs-player";
const VERSION: u64 = 1;

/// A connection that has not given the secret by now is closed.
const PATIENCE: Duration = Duration::from_secs(5);

/// Debuggers can find the player until this is dropped.
pub struct Door {
    _sign: NamedTempFile,
}

/// The player whose process this is.
#[derive(Clone)]
pub(crate) struct Resident {
    pub(crate) host: Host,
    pub(crate) url: String,
}

/// The names of these fields are the file format.
#[derive(Serialize, Deserialize)]
struct Sign {
    format: String,
    version: u64,
    program: PathBuf,
    port: u16,
    secret: String,
}

/// The same for every path that means one game.
pub fn identity(workspace: &Snapshot, package: Package, path: &Path) -> io::Result<PathBuf> {
    let info = workspace.info(package).filter(|info| info.manifest.is_some());
    info.map_or(path, |info| &info.folder).canonicalize()
}

impl Door {
    /// Takes the game's [`identity`], and the address of its page.
    pub fn open(program: PathBuf, host: Host, url: String) -> io::Result<Door> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(io::Error::other)?;
        let secret = format!("{:032x}", u128::from_le_bytes(bytes));
        let port = listener.local_addr()?.port();
        let sign = Sign { format: FORMAT.into(), version: VERSION, program, port, secret };

        fs::create_dir_all(folder())?;
        // A temporary file is its owner's alone from the start.
        let mut draft = NamedTempFile::new_in(folder())?;
        draft.as_file().lock_shared()?;
        draft.write_all(&serde_json::to_vec(&sign)?)?;
        let path = folder().join(format!("{port}.json"));
        let file = NamedTempFile::from_parts(
            draft.persist(&path)?,
            tempfile::TempPath::try_from_path(path)?,
        );

        let resident = Resident { host, url };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (secret, resident) = (sign.secret.clone(), resident.clone());
                _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                    _ = admit(&stream, &secret, resident);
                    stream.shutdown(Shutdown::Both)
                });
            }
        });
        Ok(Door { _sign: file })
    }
}

/// Connects to the player of a game that was started last, if there is one.
pub(crate) fn knock(program: &Path) -> io::Result<Option<TcpStream>> {
    let files = fs::read_dir(folder()).into_iter().flatten().flatten().map(|entry| entry.path());
    let (mut signs, mut damage) = (Vec::new(), None);
    for path in files.filter(|path| path.extension().is_some_and(|it| it == "json")) {
        let Ok(file) = File::open(&path) else { continue };
        if file.try_lock().is_ok() {
            _ = fs::remove_file(path);
            continue;
        }
        match Sign::read(&file) {
            Ok(Some(sign)) if sign.program == program => {
                signs.push((file.metadata()?.modified()?, sign));
            }
            Ok(_) => {}
            Err(error) => damage = Some(format!("`{}` is damaged: {error}", path.display())),
        }
    }
    let Some((_, sign)) = signs.into_iter().max_by_key(|(time, _)| *time) else {
        return damage.map_or(Ok(None), |damage| Err(io::Error::other(damage)));
    };
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, sign.port))?;
    stream.set_nodelay(true)?;
    stream.write_all(sign.secret.as_bytes())?;
    Ok(Some(stream))
}

impl Sign {
    /// `None` if it is of another format or version.
    fn read(file: impl Read) -> io::Result<Option<Sign>> {
        let json: serde_json::Value = runs_files::json::from_str(&io::read_to_string(file)?)?;
        let is_ours = json["format"] == FORMAT && json["version"] == VERSION;
        Ok(is_ours.then(|| serde_json::from_value(json)).transpose()?)
    }
}

fn admit(mut stream: &TcpStream, secret: &str, resident: Resident) -> io::Result<()> {
    let mut given = vec![0; secret.len()];
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.read_exact(&mut given)?;
    if given.ct_ne(secret.as_bytes()).into() {
        return Ok(());
    }
    stream.set_read_timeout(None)?;
    stream.set_nodelay(true)?;
    crate::converse(stream.try_clone()?, BufWriter::new(stream), Some(resident))
}

fn folder() -> PathBuf {
    runs_workspace::home().join("players")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_still_opens_and_a_later_one_is_passed_over() {
        let sample = include_str!("../../../test-data/formats/player-1.json");
        assert_eq!(Sign::read(sample.as_bytes()).unwrap().unwrap().port, 41234);
        let later = sample.replace("\"version\":1", "\"version\":2");
        assert!(Sign::read(later.as_bytes()).unwrap().is_none());
    }
}
