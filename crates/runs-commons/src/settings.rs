//! Reads the user's `settings.toml`: default relays and the timeout.

use std::io;
use std::path::Path;
use std::time::Duration;

use runs_release::{FileError, MAX_FILE_BYTES, RelayUrl, read_text};
use toml_edit::{DocumentMut, Item};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    pub relays: Vec<RelayUrl>,
    /// How long a relay may send nothing of use before it is given up on.
    pub timeout: Duration,
}

impl Settings {
    pub fn read(home: &Path) -> Result<Settings, FileError> {
        let path = home.join("settings.toml");
        let text = match read_text(&path, MAX_FILE_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            other => other.map_err(FileError::at("read", &path))?,
        };
        Settings::parse(&text).map_err(FileError::at("read", &path))
    }

    /// With these relays before the user's own.
    pub fn with(self, relays: impl IntoIterator<Item = RelayUrl>) -> Settings {
        Settings { relays: relays.into_iter().chain(self.relays).collect(), ..self }
    }

    fn parse(text: &str) -> Result<Settings, String> {
        let document = text.parse::<DocumentMut>().map_err(|error| error.to_string())?;
        let mut settings = Settings { relays: Vec::new(), timeout: Duration::from_secs(10) };
        if let Some((key, _)) = document.iter().find(|(key, _)| *key != "commons") {
            return Err(format!("it has no key `{key}`; its settings go under `[commons]`"));
        }
        let commons = document.get("commons").and_then(Item::as_table_like);
        for (key, value) in commons.iter().flat_map(|table| table.iter()) {
            match key {
                "relays" => {
                    let read = |it: &toml_edit::Value| RelayUrl::parse(it.as_str()?).ok();
                    let urls = value.as_array().and_then(|urls| urls.iter().map(read).collect());
                    settings.relays =
                        urls.ok_or("`relays` must be a list of ws:// or wss:// URLs")?;
                }
                "timeout" => {
                    let seconds = value.as_float().or(value.as_integer().map(|it| it as f64));
                    let seconds = seconds.filter(|seconds| (0.1..=3600.0).contains(seconds));
                    let seconds = seconds.ok_or("`timeout` must be from 0.1 to 3600 seconds")?;
                    settings.timeout = Duration::from_secs_f64(seconds);
                }
                _ => return Err(format!("`[commons]` has `relays` and `timeout`, but no `{key}`")),
            }
        }
        Ok(settings)
    }
}
