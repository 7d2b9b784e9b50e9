//! The process dies in the middle of writing the lock or the cache.

use super::*;
use crate::killed::kill_at_each_block;

/// A player who has fetched `physics` 1.0.0, and a relay that has since got the second release.
fn setup() -> (Author, MockRelay, TestRelease) {
    let keys = Keys::generate();
    let (old, player) = (TestRelease::physics(&keys, "1.0.0"), Author::player());
    let relay = relay_with(&[&old], Behavior::default());
    player.use_relays(&[&relay.url], LONG_TIMEOUT);
    player.append(&format!("[dependencies]\n{}", range("physics", &keys, "1")));
    player.ok(&["fetch"]);
    let new = TestRelease::physics(&keys, "1.1.0");
    relay.add_release(&new);
    (player, relay, new)
}

#[test]
fn the_cache_never_has_half_a_release() {
    let (player, _relay, new) = setup();
    kill_at_each_block(&player.command(&["update"]), || {
        assert!(!player.cached(&new).exists());
        assert_eq!(player.physics_version(), "1.0.0");
    });
    assert_eq!(player.physics_version(), "1.1.0");
}

#[test]
fn the_lock_stays_as_it_was() {
    let (player, relay, new) = setup();
    let others =
        ["combat", "weather"].map(|it| TestRelease::new(&player.keys, it, "1.0.0", json!({})));
    for (release, key) in others.iter().zip(["combat", "weather"]) {
        relay.add_release(release);
        player.append(&format!("{key} = \"{}\"", release.nevent()));
    }
    player.ok(&["fetch"]);
    player.ok(&["fork", &new.nevent(), "../so that it is cached"]);
    let lock = player.project.read("runs.lock");
    kill_at_each_block(&player.command(&["update"]), || {
        assert_eq!(player.project.read("runs.lock"), lock);
    });
    assert_eq!(player.physics_version(), "1.1.0");
}
