//! JSON with a key twice, which two programs might read differently.

use runs_commons::nostr::TagKind;
use runs_release::aems;

use super::*;

const REPEATED: &str = "is repeated";

#[test]
fn in_a_release_and_in_a_relays_message() {
    let (keys, player) = (Keys::generate(), Author::player());
    let sound = TestRelease::physics(&keys, "1.0.0");
    let content = sound.release.content.replacen('{', r#"{"version":"9.0.0","#, 1);
    let release = EventBuilder::new(RELEASE_KIND, content).sign_with_keys(&keys).unwrap();
    let twofold = TestRelease { release, ..sound.clone() };
    let relay = relay_with(&[&twofold, &sound], Behavior::default());
    player.run(&["add", &twofold.nevent(), "--relay", &relay.url]).refused(1, REPEATED);

    relay.state().behavior.rewrite = Some(|text| text.replacen('{', r#"{"content":"","#, 1));
    player.run(&["add", &sound.nevent(), "--relay", &relay.url]).refused(2, REPEATED);
}

#[test]
fn in_properties() {
    let (author, relay) = (Author::player(), MockRelay::start(Behavior::default()));
    author.use_relays(&[&relay.url], LONG_TIMEOUT);
    let entity = author.last_line(&["aems", "entity", "sword"]);
    author.project.write("sword.json", r#"{"damage": 1, "damage": 2}"#);
    author
        .run(&["aems", "manifestation", "a", "--entity", &entity, "--properties", "sword.json"])
        .refused(2, REPEATED);

    let property = Tag::custom(TagKind::custom("property"), ["edge", r#"{"a":1,"a":2}"#, "json"]);
    let event = EventBuilder::new(aems::MANIFESTATION, "{}").tags([Tag::identifier("b"), property]);
    let event = event.sign_with_keys(&author.keys).unwrap();
    let name = runs_release::naddr(&aems::address(&event), &[]);
    relay.state().events.push(event);
    author.run(&["add", &name]).refused(1, REPEATED);
}

#[test]
fn in_a_data_file() {
    let source = "record level\n  size: int\nconst LEVEL: level\n  source: \"level.json\"\n";
    let author =
        Author::new("game", &[("a.runs", source), ("level.json", r#"{"size":1,"size":2}"#)]);
    assert_has(&author.problems().concat(), &["bad-data", REPEATED]);
}
