//! How a debugger in another process finds a host and connects to it.
//!
//! The host listens on loopback, and a connection must start with its [`Secret`]. The port and the
//! secret are in a discovery file that only the host's user can read. The host holds a lock on that
//! file, so an unlocked one was left by a host that has died.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use runs_workspace::stack_bytes;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};
use tracing::{debug, info};

use crate::{Builder, Secret};

/// In the toolchain's home folder.
const FOLDER: &str = "players";
const FORMAT: &str = "runs-player";
const VERSION: u64 = 1;

/// A connection that has not presented the secret by now is closed.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

/// Debuggers can find the host until this is dropped.
pub struct Registration {
    _file: NamedTempFile,
}

/// The names of these fields are the file format.
#[derive(Serialize, Deserialize)]
struct DiscoveryFile {
    format: String,
    version: u64,
    program: PathBuf,
    port: u16,
    secret: Secret,
}

/// What hosts and debuggers know a game by. It is the same for every path that means that game.
pub fn program_key(builder: &Builder) -> io::Result<PathBuf> {
    let info = builder.workspace().info(builder.package()).filter(|info| info.manifest.is_some());
    info.map_or(builder.root(), |info| &info.folder).canonicalize()
}

/// Listens for debuggers of the game with this [`program_key`]. Each connection that presents the
/// secret is passed to `serve`, on a thread of its own.
pub fn listen(
    home: &Path,
    program: PathBuf,
    serve: impl Fn(&TcpStream) -> io::Result<()> + Send + Sync + 'static,
) -> io::Result<Registration> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (port, secret) = (listener.local_addr()?.port(), Secret::generate()?);
    let contents = DiscoveryFile { format: FORMAT.into(), version: VERSION, program, port, secret };
    let registration = Registration { _file: contents.write(&home.join(FOLDER))? };
    info!(port, "listening for debuggers");

    let serve = Arc::new(serve);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (secret, serve) = (contents.secret.clone(), serve.clone());
            _ = thread::Builder::new().stack_size(stack_bytes()).spawn(move || {
                if let Err(error) = authenticate(&stream, &secret).and_then(|()| serve(&stream)) {
                    debug!(%error, "a debugger's connection failed");
                }
                stream.shutdown(Shutdown::Both)
            });
        }
    });
    Ok(registration)
}

/// Connects to the host that was started last on the game with this [`program_key`], if there is
/// one. It also removes the files of hosts that have died.
pub fn connect(home: &Path, program: &Path) -> io::Result<Option<TcpStream>> {
    let paths = fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten().map(|it| it.path());
    let (mut hosts, mut damage) = (Vec::new(), None);
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "json")) {
        let Ok(file) = File::open(&path) else { continue };
        if file.try_lock().is_ok() {
            _ = fs::remove_file(path);
            continue;
        }
        match DiscoveryFile::read(&file) {
            Ok(Some(host)) if host.program == program => {
                hosts.push((file.metadata()?.modified()?, host));
            }
            Ok(_) => {}
            Err(error) => damage = Some(format!("`{}` is damaged: {error}", path.display())),
        }
    }
    let Some((_, host)) = hosts.into_iter().max_by_key(|(time, _)| *time) else {
        return damage.map_or(Ok(None), |damage| Err(io::Error::other(damage)));
    };
    info!(port = host.port, "connecting to a host");
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, host.port))?;
    stream.set_nodelay(true)?;
    stream.write_all(host.secret.expose().as_bytes())?;
    Ok(Some(stream))
}

impl DiscoveryFile {
    /// `None` if it is of another format or version.
    fn read(file: impl Read) -> io::Result<Option<DiscoveryFile>> {
        let json: serde_json::Value = runs_files::json::from_str(&io::read_to_string(file)?)?;
        let is_supported = json["format"] == FORMAT && json["version"] == VERSION;
        Ok(is_supported.then(|| serde_json::from_value(json)).transpose()?)
    }

    /// The file is locked before it has its name, and is removed when the result is dropped.
    fn write(&self, folder: &Path) -> io::Result<NamedTempFile> {
        fs::create_dir_all(folder)?;
        // A temporary file is its owner's alone from the start.
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.as_file().lock_shared()?;
        draft.write_all(&serde_json::to_vec(self)?)?;
        let path = folder.join(format!("{}.json", self.port));
        Ok(NamedTempFile::from_parts(draft.persist(&path)?, TempPath::try_from_path(path)?))
    }
}

fn authenticate(mut stream: &TcpStream, secret: &Secret) -> io::Result<()> {
    let mut presented = vec![0; secret.expose().len()];
    stream.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
    stream.read_exact(&mut presented)?;
    if !secret.matches(&presented) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the secret is wrong"));
    }
    stream.set_read_timeout(None)?;
    stream.set_nodelay(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_still_opens_and_a_later_one_is_passed_over() {
        let sample = include_str!("../../../test-data/formats/player-1.json");
        assert_eq!(DiscoveryFile::read(sample.as_bytes()).unwrap().unwrap().port, 41234);
        let later = sample.replace("\"version\":1", "\"version\":2");
        assert!(DiscoveryFile::read(later.as_bytes()).unwrap().is_none());
    }
}
