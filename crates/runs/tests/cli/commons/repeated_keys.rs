//! JSON with a key twice, which two programs might read differently.

use runs_commons::nostr::{JsonUtil, TagKind};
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
fn in_a_relays_description() {
    let rewrite = |text: String| text.replace("max_content_length", "max_message_length");
    let limitation = json!({ "max_message_length": 9000, "max_content_length": 8000 });
    let relay =
        MockRelay::start(Behavior { limitation, rewrite: Some(rewrite), ..Behavior::default() });
    let author = Author::new("physics", &[("motion.runs", MOTION)]);
    author.run(&["publish", "--relay", &relay.url]).refused(2, REPEATED);
    assert_eq!(relay.take_kinds(), [0; 0]);
}

#[test]
fn in_a_message_to_the_local_relay() {
    let author = Author::player();
    let relay = LocalRelay::start(&author.project);
    let (mut socket, _) = tungstenite::connect(&relay.url).unwrap();
    let mut ask = |text: &str| {
        socket.send(text.into()).unwrap();
        socket.read().unwrap().to_text().unwrap().parse::<Json>().unwrap()
    };
    let event = EventBuilder::text_note("signed").sign_with_keys(&author.keys).unwrap();
    let sound = format!(r#"["EVENT",{}]"#, event.as_json());
    let twofold = sound.replacen('{', r#"{"content":"forged","#, 1);
    for message in [&twofold, r#"["REQ","a",{"kinds":[1],"kinds":[2]}]"#] {
        let answer = ask(message);
        assert_eq!(answer[0], "NOTICE");
        assert_has(answer[1].as_str().unwrap(), &[REPEATED]);
    }
    assert_eq!(ask(r#"["REQ","b",{"kinds":[1]}]"#), json!(["EOSE", "b"]));
    assert_eq!(ask(&sound), json!(["OK", event.id, true, ""]));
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
