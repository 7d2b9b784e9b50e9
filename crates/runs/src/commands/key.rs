//! `runs key`: generates, imports, exports and unlocks the signing key.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use anyhow::{Context, ensure};
use runs_commons::Keys;
use runs_commons::key::{self, EncryptedKey};
use runs_release::{ToBech32, npub};
use runs_runtime::without_bom;
use runs_workspace::home;

use crate::commons::status;
use crate::output::Status;

const PASSWORD_VARIABLE: &str = "RUNS_KEY_PASSWORD";
const NO_KEY: &str = "there is no key; `runs key` makes one, or RUNS_SECRET_KEY can give one";

/// Print your public key, first making a signing key if you have none
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a key, and store it under a password
    New,
    /// Store a key that you have: an nsec, an ncryptsec or hex, typed or on standard input
    Import {
        /// Taken only so that the error about it does not repeat it.
        #[arg(hide = true)]
        misplaced: Option<String>,
    },
    /// Print the stored key as an ncryptsec, which is still encrypted, for a backup
    Export,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let stored = EncryptedKey::read(&home())?;
        let line = match (self.action, stored) {
            (None, _) if let Some(keys) = key::from_environment()? => npub(&keys.public_key()),
            (Some(Action::Import { misplaced: Some(_) }), _) => anyhow::bail!(
                "give the key at the prompt or on standard input: other programs can see arguments, \
                 and your shell may have kept this one in its history"
            ),
            (None, Some(key)) => npub(&key.public_key),
            (Some(Action::Export), key) => key.context(NO_KEY)?.ncryptsec.to_bech32()?,
            (Some(_), Some(key)) => anyhow::bail!(
                "there is a key already, {}; to use another, first move `{}` somewhere safe",
                npub(&key.public_key),
                key::path(&home()).display()
            ),
            (None | Some(Action::New), None) => {
                store(EncryptedKey::new(&Keys::generate(), &new_password()?)?)?
            }
            (Some(Action::Import { .. }), None) => store(import()?)?,
        };
        writeln!(io::stdout(), "{line}")?;
        Ok(Status::Success)
    }
}

/// The key to sign with. It may ask for a password.
pub(crate) fn unlock() -> anyhow::Result<Keys> {
    match key::from_environment()? {
        Some(keys) => Ok(keys),
        None => Ok(EncryptedKey::read(&home())?
            .context(NO_KEY)?
            .unlock(&password("Password for your key: ")?)?),
    }
}

fn import() -> anyhow::Result<EncryptedKey> {
    let mut text = String::new();
    match io::stdin().is_terminal() {
        true => text = rpassword::prompt_password("Secret key: ")?,
        false => _ = io::stdin().lock().take(4096).read_line(&mut text)?,
    }
    Ok(match without_bom(&text).trim() {
        text if text.starts_with("ncryptsec1") => {
            EncryptedKey::import(text, &password("Its password: ")?)?
        }
        text => EncryptedKey::new(&key::parse(text, "the input")?, &new_password()?)?,
    })
}

fn store(key: EncryptedKey) -> anyhow::Result<String> {
    key.write(&home())?;
    status("Stored", key::path(&home()).display());
    anstream::eprintln!(
        "Back it up: without it and its password, you cannot publish new versions."
    );
    Ok(npub(&key.public_key))
}

fn new_password() -> anyhow::Result<String> {
    let first = password("Choose a password for the key: ")?;
    ensure!(first == password("Again: ")?, "the passwords differ");
    Ok(first)
}

fn password(prompt: &str) -> anyhow::Result<String> {
    if let Ok(password) = std::env::var(PASSWORD_VARIABLE) {
        return Ok(password);
    }
    ensure!(
        io::stderr().is_terminal(),
        "a password is needed, and there is no terminal to ask on; set {PASSWORD_VARIABLE}"
    );
    Ok(rpassword::prompt_password(prompt)?)
}
