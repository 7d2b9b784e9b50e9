//! Manifestations at build time, and State at save and load.

use super::*;

const GAME: &str = "\
record point
  x: float
  y: float

record sword
  damage: int
  name: string
  tip: point
  runes: uint8[max: 4]
  is_cursed: bool = true

const SWORD: sword
  source: aems:manifestation/flame_blade

processor wear
  inputs:
    held: sword
  outputs:
    held: sword
  held.damage -= 1
  held.tip.x += 0.1

network tick
  state:
    held: sword
      source: aems:manifestation/flame_blade
    spares: sword[2]
  phases:
    - processor: wear(held)
";

/// Has published a Manifestation, and depends on it.
struct Publisher {
    author: Author,
    relay: MockRelay,
    entity: String,
}

fn sword(damage: i64) -> Json {
    json!({ "damage": damage, "name": "Flame \"é\"", "tip": { "x": 0.5, "y": 2 }, "runes": [1, 2], "lore": "unused" })
}

impl Publisher {
    fn new() -> (Publisher, String) {
        let (author, relay) =
            (Author::new("rpg", &[("game.runs", GAME)]), MockRelay::start(Behavior::default()));
        author.append(&format!("[commons]\nrelays = [\"{}\"]", relay.url));
        let publisher =
            Publisher { entity: author.last_line(&["aems", "entity", "sword"]), author, relay };
        let name = publisher.publish_sword(sword(120));
        publisher.author.ok(&["add", &name]);
        (publisher, name)
    }

    /// The relay keeps the events that this replaces, as some do.
    fn publish_sword(&self, properties: Json) -> String {
        self.author.project.write("sword.json", format!("\u{feff}{properties}\r\n"));
        let id = "rpg:flame-blade";
        self.author.last_line(&[
            "aems",
            "manifestation",
            id,
            "--entity",
            &self.entity,
            "--properties",
            "sword.json",
        ])
    }
}

fn held(author: &Author, path: &str) -> Json {
    author.run(&["run", path, "--ticks", "0"]).json(0)["state"]["held"].take()
}

#[test]
fn a_manifestation_is_pinned_and_travels_with_the_lock_and_the_release() {
    let (publisher, _) = Publisher::new();
    let Publisher { author, relay, .. } = &publisher;
    let expected = json!({ "damage": 120, "name": "Flame \"é\"", "tip": { "x": 0.5, "y": 2.0 }, "runes": [1, 2], "is_cursed": true });
    assert_eq!(held(author, "."), expected);
    let [entity, manifestation] = &relay.state().events.clone()[..] else { panic!() };
    let tags = json!(manifestation.tags);
    assert_eq!(
        (&tags[1], &tags[2]),
        (&json!(["entity", entity.id, "sword"]), &json!(["property", "damage", "120", "integer"]))
    );

    let release = author.publish(&relay.url);
    publisher.publish_sword(sword(7));
    author.ok(&["fetch"]);
    assert_eq!(held(author, ".")["damage"], 120);
    author.ok(&["update", "flame_blade"]);
    assert_eq!(held(author, ".")["damage"], 7);

    relay.state().events.retain(|event| event.kind != manifestation.kind);
    let source = "network tick\n  state:\n    held: rpg:sword = rpg:SWORD\n";
    let user = Author::new("game", &[("game.runs", source)]);
    user.ok(&["add", &release]);
    user.ok(&["fork", "rpg"]);
    assert_eq!([held(&user, "."), held(&user, "rpg")], [expected.clone(), expected]);

    author.project.edit("runs.lock", r#""damage","7""#, r#""damage","999""#);
    author.run(&["run", "--ticks", "0"]).refused(1, "its id or its signature is wrong");
}

#[test]
fn a_manifestation_must_have_the_shape() {
    let (publisher, _) = Publisher::new();
    let misfits = [
        ("damage", json!(1.5), "damage"),
        ("runes", json!([300]), "runes[0]"),
        (
            "tip",
            json!({ "x": 1 }),
            "`tip.y`: there is no such property, and the field has no default",
        ),
    ];
    for (name, value, reason) in misfits {
        let mut properties = sword(1);
        properties[name] = value;
        publisher.publish_sword(properties);
        publisher.author.ok(&["update"]);
        assert_has(
            &publisher.author.problems()[0],
            &["game.runs bad-data:", "does not fit `rpg:sword`", reason],
        );
    }
    fs::remove_file(publisher.author.project.root.join("runs.lock")).unwrap();
    assert_eq!(
        publisher.author.problems(),
        ["runs.toml missing-dependency: `flame_blade` has not been fetched"]
    );
    publisher.author.project.edit("runs.toml", "flame_blade", "# flame_blade");
    assert_has(
        &publisher.author.problems()[0],
        &["the manifest has no `flame_blade` under `[aems]`"],
    );
}

#[test]
fn a_record_goes_from_a_save_to_an_asset_and_back() {
    let (Publisher { author, relay, .. }, manifestation) = Publisher::new();
    let asset = author.last_line(&["aems", "asset", "mine", "--manifestation", &manifestation]);
    let transfer =
        |action, file, place| author.run(&["aems", action, file, place, "--asset", &asset]);
    author.ok(&["run", "--ticks", "0", "--save", "new.json"]);
    transfer("load", "new.json", "held")
        .refused(2, "the State of the Asset `mine` cannot be fetched");
    assert_eq!(transfer("save", "new.json", "held").status, 0);
    let asked = relay.state().connections;
    let worn =
        author.run(&["run", "--ticks", "3", "--save", "worn.json"]).json(0)["state"]["held"].take();
    assert_eq!(relay.state().connections, asked);
    assert_eq!(transfer("save", "worn.json", "held").status, 0);
    let state = relay.state().events.last().cloned().unwrap();
    assert_eq!((state.kind.as_u16(), &json!(state.tags)[1][0]), (30053, &json!("asset")));

    let before = author.project.read("new.json");
    transfer("load", "new.json", "held.damage").refused(2, "is not a record");
    transfer("load", "new.json", "spares[2]").refused(2, "has no `spares[2]`");
    transfer("load", "new.json", "held.tip").refused(1, "none of its properties is a field there");
    assert_eq!(author.project.read("new.json"), before);
    assert_eq!(transfer("load", "new.json", "spares[1]").status, 0);
    let state = author.run(&["run", "--ticks", "0", "--load", "new.json"]).json(0)["state"].take();
    assert_eq!((&state["spares"][1], &state["held"]["damage"]), (&worn, &json!(120)));

    let thief = Author { keys: Keys::generate(), ..author };
    thief
        .run(&["aems", "save", "new.json", "held", "--asset", &asset])
        .refused(1, "only its owner's State counts");
    thief.project.edit(
        "game.runs",
        "runes: uint8[max: 4]",
        "runes: uint8[max: 2]\n  unused: int = 0",
    );
    thief.project.edit("game.runs", "is_cursed: bool = true", "is_cursed: int = 0");
    thief.ok(&["run", "--ticks", "0", "--save", "other.json"]);
    thief
        .run(&["aems", "load", "other.json", "held", "--asset", &asset])
        .refused(1, "held.is_cursed");
}
