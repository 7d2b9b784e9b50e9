//! The user's signing key, stored encrypted with a password as NIP-49 describes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use nostr::nips::nip49::{EncryptedSecretKey, KeySecurity};
use nostr_sdk::{FromBech32, Keys, PublicKey};
use runs_release::FileError;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const FORMAT: &str = "runs-key";
const VERSION: u64 = 1;
/// scrypt takes 64 MiB and about a tenth of a second.
const LOG_N: u8 = 16;

/// A key as it is on disk.
#[derive(Serialize, Deserialize)]
pub struct EncryptedKey {
    format: String,
    version: u64,
    pub public_key: PublicKey,
    pub ncryptsec: EncryptedSecretKey,
}

pub fn path(home: &Path) -> PathBuf {
    home.join("keys").join("key.json")
}

/// The key in `RUNS_SECRET_KEY`, if that is set.
pub fn from_environment() -> Result<Option<Keys>> {
    let text = env::var_os("RUNS_SECRET_KEY").filter(|text| !text.is_empty());
    text.map(|text| parse(&text.to_string_lossy(), "RUNS_SECRET_KEY")).transpose()
}

/// Reads an `nsec` or 64 hexadecimal digits. The error names `source`, and never the text.
pub fn parse(text: &str, source: &str) -> Result<Keys> {
    Keys::parse(text.trim()).map_err(|_| {
        Error::Key(format!(
            "{source} is not a secret key, which is `nsec1...` or 64 hexadecimal digits"
        ))
    })
}

impl EncryptedKey {
    pub fn new(keys: &Keys, password: &str) -> Result<EncryptedKey> {
        if password.is_empty() {
            return Err(Error::Key("the password must not be empty".into()));
        }
        let locked =
            EncryptedSecretKey::new(keys.secret_key(), password, LOG_N, KeySecurity::Unknown);
        let ncryptsec = locked.map_err(|error| Error::Key(error.to_string()))?;
        Ok(EncryptedKey::of(keys, ncryptsec))
    }

    /// Takes an `ncryptsec` from another program, which keeps its password.
    pub fn import(text: &str, password: &str) -> Result<EncryptedKey> {
        let ncryptsec = EncryptedSecretKey::from_bech32(text.trim())
            .map_err(|_| Error::Key("the `ncryptsec` is cut short or mistyped".into()))?;
        Ok(EncryptedKey::of(&decrypt(&ncryptsec, password)?, ncryptsec))
    }

    pub fn read(home: &Path) -> Result<Option<EncryptedKey>> {
        let path = path(home);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(FileError::at("read", &path))?,
        };
        match runs_files::json::from_slice::<EncryptedKey>(&bytes) {
            Ok(key) if (&*key.format, key.version) == (FORMAT, VERSION) => Ok(Some(key)),
            _ => Err(FileError::at("read", &path)("it is damaged, or from a later `runs`").into()),
        }
    }

    /// Only its owner can read the file. A key that is there already is never replaced.
    pub fn write(&self, home: &Path) -> Result<()> {
        let path = path(home);
        let write = || -> io::Result<()> {
            let folder = path.parent().unwrap_or(home);
            fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(draft, "{}", serde_json::to_string_pretty(self)?)?;
            draft.as_file().sync_all()?;
            Ok(draft.persist_noclobber(&path).map(drop)?)
        };
        Ok(write().map_err(FileError::at("write", &path))?)
    }

    pub fn unlock(&self, password: &str) -> Result<Keys> {
        decrypt(&self.ncryptsec, password)
    }

    fn of(keys: &Keys, ncryptsec: EncryptedSecretKey) -> EncryptedKey {
        EncryptedKey {
            format: FORMAT.into(),
            version: VERSION,
            public_key: keys.public_key(),
            ncryptsec,
        }
    }
}

fn decrypt(ncryptsec: &EncryptedSecretKey, password: &str) -> Result<Keys> {
    /// NIP-49's own table goes up to this, which takes 4 GiB.
    const MAX_LOG_N: u8 = 22;
    if ncryptsec.log_n() > MAX_LOG_N {
        return Err(Error::Key("unlocking the key would take more than 4 GiB of memory".into()));
    }
    let secret = ncryptsec.decrypt_with_max_log_n(password, MAX_LOG_N);
    secret.map(Keys::new).map_err(|_| Error::Key("the password is wrong".into()))
}
