//! `runs aems`: publishes AEMS events, and copies a record between a save and an Asset's State.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use runs_commons::nostr::{Kind, Tag, TagKind, Timestamp};
use runs_commons::{Commons, Keys};
use runs_release::aems::{self, ASSET, ENTITY, MANIFESTATION, STATE};
use runs_release::{Coordinate, Event, Nip19Coordinate, RelayUrl, naddr, npub, printable};
use runs_runtime::{Save, without_bom};
use serde_json::{Map, Value as Json, json};

use super::key;
use crate::commons::{self, RelayArgs, refusal, status};
use crate::game_files;
use crate::output::{self, Status};

type Object = Map<String, Json>;

/// Publish AEMS things, and carry a record between a save file and an Asset's State
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Publish an Entity, a role that any game may interpret; print its naddr
    Entity {
        /// Such as `health-potion`
        id: String,
        /// What people call it [default: the id]
        #[arg(long)]
        name: Option<String>,
        /// What it is, in a sentence
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        description: String,
        #[command(flatten)]
        relays: RelayArgs,
    },
    /// Publish a Manifestation, one game's version of an Entity; print its naddr
    Manifestation {
        /// Such as `my_game:potion`
        id: String,
        /// The Entity that it is a version of
        #[arg(long, value_name = "NADDR", value_parser = |it: &str| aems::read_naddr(it, ENTITY))]
        entity: Nip19Coordinate,
        /// A JSON object
        #[arg(long, value_name = "FILE")]
        properties: PathBuf,
        #[command(flatten)]
        relays: RelayArgs,
    },
    /// Publish an Asset, your own instance of a Manifestation; print its naddr
    Asset {
        /// Such as `my-first-potion`
        id: String,
        /// The Manifestation that it is an instance of
        #[arg(long, value_name = "NADDR", value_parser = |it: &str| aems::read_naddr(it, MANIFESTATION))]
        manifestation: Nip19Coordinate,
        #[command(flatten)]
        relays: RelayArgs,
    },
    /// Publish a record of a save file as the State of an Asset of yours
    Save(Transfer),
    /// Write an Asset's State into a record of a save file
    Load(Transfer),
}

#[derive(clap::Args)]
struct Transfer {
    /// From `runs run --save`, or from the player
    file: PathBuf,
    /// A record in its state, such as `ships[0]`
    place: String,
    /// The Asset whose State it is
    #[arg(long, value_name = "NADDR", value_parser = |it: &str| aems::read_naddr(it, ASSET))]
    asset: Nip19Coordinate,
    #[command(flatten)]
    relays: RelayArgs,
}

/// An event to publish.
struct Post<'a> {
    kind: Kind,
    id: &'a str,
    tags: Vec<Tag>,
    content: Json,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        match self.action {
            Action::Entity { id, name, description, relays } => {
                let tags = vec![tag("name", [name.as_ref().unwrap_or(&id)])];
                let post = Post {
                    kind: ENTITY,
                    id: &id,
                    tags,
                    content: json!({ "description": description }),
                };
                post.send(&mut writing(&relays, &[])?, &key::unlock()?)?;
            }
            Action::Manifestation { id, entity, properties, relays } => {
                let properties = read_object(&properties)
                    .with_context(|| format!("cannot read `{}`", properties.display()))?;
                let parent = reading(&relays, &entity)?.current(&entity, "Entity")?;
                let tags =
                    [vec![link("entity", &parent)], aems::property_tags(&properties)].concat();
                let post = Post { kind: MANIFESTATION, id: &id, tags, content: json!({}) };
                post.send(&mut writing(&relays, &entity.relays)?, &key::unlock()?)?;
            }
            Action::Asset { id, manifestation, relays } => {
                let parent =
                    reading(&relays, &manifestation)?.current(&manifestation, "Manifestation")?;
                let tags = vec![
                    link("manifestation", &parent),
                    tag("acquired", [Timestamp::now().to_string()]),
                ];
                let post = Post { kind: ASSET, id: &id, tags, content: json!({}) };
                post.send(&mut writing(&relays, &manifestation.relays)?, &key::unlock()?)?;
            }
            Action::Save(transfer) => transfer.save()?,
            Action::Load(transfer) => transfer.load()?,
        }
        Ok(Status::Success)
    }
}

impl Transfer {
    fn save(&self) -> anyhow::Result<()> {
        let mut state = Save::read(&self.file)?.state();
        let properties = aems::property_tags(record_at(&mut state, &self.place)?);
        let keys = key::unlock()?;
        if keys.public_key() != self.asset.public_key {
            let owner = npub(&self.asset.public_key);
            return Err(refusal(format!(
                "the Asset belongs to {owner}, and only its owner's State counts"
            )));
        }
        let asset = reading(&self.relays, &self.asset)?.current(&self.asset, "Asset")?;
        let tags = [vec![link("asset", &asset)], properties].concat();
        let post = Post { kind: STATE, id: &self.asset.identifier, tags, content: json!({}) };
        post.send(&mut writing(&self.relays, &self.asset.relays)?, &keys)
    }

    fn load(&self) -> anyhow::Result<()> {
        let mut save = Save::read(&self.file)?;
        let mut state = save.state();
        let record = record_at(&mut state, &self.place)?;
        let address = Coordinate { kind: STATE, ..self.asset.coordinate.clone() };
        let event = reading(&self.relays, &self.asset)?.current(&address, "State of the Asset")?;
        let mismatch =
            |why: String| refusal(format!("the State does not fit `{}`: {why}", self.place));
        let properties = aems::properties(&event).map_err(mismatch)?;
        if !properties.keys().any(|name| record.contains_key(name)) {
            return Err(mismatch("none of its properties is a field there".into()));
        }
        write_back(record, properties);
        save.set_state(&state).map_err(|error| mismatch(printable(&error.to_string())))?;
        game_files::report_outcomes(save.write(&self.file), Ok(None))?;
        status("Loaded", format!("`{}` of `{}`", self.place, self.file.display()));
        Ok(())
    }
}

impl Post<'_> {
    fn send(self, commons: &mut Commons, keys: &Keys) -> anyhow::Result<()> {
        let posted = commons.post(keys, self.kind, self.id, self.tags, &self.content)?;
        let relays = commons::report(&posted.outcomes);
        Ok(writeln!(io::stdout(), "{}", naddr(&posted.address, &relays))?)
    }
}

fn reading(relays: &RelayArgs, name: &Nip19Coordinate) -> anyhow::Result<Commons> {
    relays.reading(commons::current_dependencies()?.as_ref(), &name.relays)
}

fn writing(relays: &RelayArgs, hints: &[RelayUrl]) -> anyhow::Result<Commons> {
    let usual = commons::current_dependencies()?
        .map(|dependencies| dependencies.own_relays)
        .unwrap_or_default();
    commons::connect(None, relays.writing(&[hints, &usual].concat())?)
}

fn tag<T: Into<String>>(name: &'static str, values: impl IntoIterator<Item = T>) -> Tag {
    Tag::custom(TagKind::custom(name), values)
}

fn link(name: &'static str, parent: &Event) -> Tag {
    tag(name, [parent.id.to_hex(), aems::address(parent).identifier])
}

fn read_object(path: &Path) -> anyhow::Result<Object> {
    let object: Object =
        runs_files::json::from_str(without_bom(&runs_workspace::read_text(path)?))?;
    ensure!(
        !has_dotted_key(&object),
        "a key has a `.` in it, which in a property means a field of an inner object"
    );
    Ok(object)
}

fn has_dotted_key(object: &Object) -> bool {
    object
        .iter()
        .any(|(key, value)| key.contains('.') || value.as_object().is_some_and(has_dotted_key))
}

fn record_at<'a>(state: &'a mut Json, place: &str) -> anyhow::Result<&'a mut Object> {
    let pointer = format!("/{}", place.replace(['.', '['], "/").replace(']', ""));
    let value = state
        .pointer_mut(&pointer)
        .with_context(|| format!("the save's state has no `{place}`"))?;
    value.as_object_mut().with_context(|| format!("`{place}` is not a record"))
}

/// As when a Processor's output is written back: only the fields that both have change.
fn write_back(record: &mut Object, properties: Object) {
    for (name, value) in properties {
        match (record.get_mut(&name), value) {
            (Some(Json::Object(inner)), Json::Object(value)) => write_back(inner, value),
            (Some(field), value) => *field = value,
            (None, _) => {
                output::warn(format!("no field takes the property `{}`", printable(&name)))
            }
        }
    }
}
