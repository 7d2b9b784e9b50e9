//! `runs search`, `runs fork` and `runs lineage`, and varying what was found.

use super::*;

fn found(user: &Author, args: &[&str]) -> Vec<Json> {
    let outcome = user.ok(&[&["search", "--format", "json"], args].concat());
    outcome.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn search_gives_the_newest_of_each_package_that_matches() {
    let (keys, other) = (Keys::generate(), Keys::generate());
    let releases = [
        TestRelease::new(&keys, "gravity", "1.9.0", json!({})),
        TestRelease::new(&keys, "gravity", "1.10.0", json!({})),
        TestRelease::new(&keys, "gravity", "2.0.0-beta", json!({})),
        TestRelease::new(
            &other,
            "arcade",
            "1.0.0",
            json!({ "components": ["arcade:GRAVITY", "arcade:ship"] }),
        ),
        TestRelease::new(
            &other,
            "advert",
            "1.0.0",
            json!({ "description": "No gravity\n\u{1b}[2Jat all" }),
        ),
        TestRelease::new(&other, "noise", "1.0.0", json!({})),
        TestRelease::new(&other, "gravity", "junk", json!({})),
    ];
    let (relay, user) = (relay_with(&releases.each_ref(), Behavior::default()), Author::player());
    user.use_relays(&[&MockRelay::dead_url(), &relay.url], LONG_TIMEOUT);
    let brief = |args: &[&str]| {
        Json::from_iter(
            found(&user, args).iter().map(|it| json!([it["prefix"], it["version"], it["matches"]])),
        )
    };
    let by_other = [json!(["arcade", "1.0.0", ["arcade:GRAVITY"]]), json!(["advert", "1.0.0", []])];
    assert_eq!(brief(&["Gravity"]), json!([["gravity", "1.10.0", []], by_other[0], by_other[1]]));
    let other = npub(&other.public_key());
    assert_eq!(brief(&["gravity", "--author", &other]), json!(by_other));
    assert_eq!(brief(&["arcade:sh"]), json!([["arcade", "1.0.0", ["arcade:ship"]]]));
    assert_eq!(found(&user, &[]).len(), 4);

    let shown = user.ok(&["search", "advert"]).stdout;
    assert_has(&shown, &["  No gravity  [2Jat all\n"]);
    Author::player().ok(&["add", shown.split("runs add ").nth(1).unwrap().trim()]);
}

#[test]
fn fits_finds_processors_by_shape() {
    const OTHERS: &str = "\
record spinner
  x: int
  angle: float
record wide
  x: float
record nothing
processor spin
  inputs:
    it: spinner
processor widen
  inputs:
    it: wide
processor ignore
  inputs:
    it: nothing
processor count
  inputs:
    all: physics:body[]
    limit: int
processor broken
  inputs:
    it: physics:body
  let a = unknown
";
    let keys = Keys::generate();
    let physics =
        TestRelease::with_files(&keys, "physics", "1.0.0", &[("a.runs", MOTION)], json!({}));
    let more = json!({ "dependencies": { "physics": physics.release.id } });
    let crowd = TestRelease::with_files(&keys, "crowd", "1.0.0", &[("a.runs", OTHERS)], more);
    let lost =
        TestRelease { parts: Vec::new(), ..TestRelease::new(&keys, "lost", "1.0.0", json!({})) };
    let relay = relay_with(&[&physics, &crowd, &lost], Behavior::default());
    let source =
        "record ship\n  fuel: int\n  speed: int\n  x: int\nrecord typo\n  x: nit\nconst A = 1\n";
    let user = Author::new("game", &[("game.runs", source)]);
    user.use_relays(&[&relay.url], LONG_TIMEOUT);
    let matches =
        Json::from_iter(found(&user, &["--fits", "ship"]).iter().map(|it| it["matches"].clone()));
    assert_eq!(
        matches,
        json!([["crowd:count(all: physics:body[], ...)"], ["physics:drift(body: physics:body)"]])
    );
    assert!(!user.project.root.join("runs.lock").exists());
    user.run(&["search", "--fits", "A"]).refused(2, "`A` is a constant");
    user.run(&["search", "--fits", "typo"]).refused(2, "`typo` has errors");
}

#[test]
fn generic_processors_fit_last_and_tests_and_private_names_are_not_offered() {
    const KIT: &str = "\
enum side
  left
  right
enum order
  hold
  march(steps: int)
record unit
  x: int
processor rank[T, N: number](all: T[], keys: N[]) -> int
  return len(all) + len(keys)
processor double[N: number](n: N) -> N
  return n * 2
processor face(units: unit[side], order: order) -> int
  return if order is march then units[left].x else 0
processor _helper(it: unit) -> int
  return it.x
test \"doubling\"
  expect double(2) == 4
";
    let (relay, author) =
        (MockRelay::start(Behavior::default()), Author::new("kit", &[("a.runs", KIT)]));
    let kit = author.publish(&relay.url);
    let any = "processor same[T](x: T) -> T\n  return x\n";
    Author::new("any", &[("a.runs", any)]).publish(&relay.url);
    let user = Author::new("game", &[("game.runs", "record ship\n  x: int\n  fuel: int\n")]);
    user.use_relays(&[&relay.url], LONG_TIMEOUT);
    user.ok(&["add", &kit]);
    let matches =
        |args: &[&str]| Json::from_iter(found(&user, args).iter().map(|it| it["matches"].clone()));
    let (rank, same) = ("kit:rank[T, N: number](all: T[], ...)", "any:same[T](x: T)");
    assert_eq!(
        matches(&["--fits", "ship"]),
        json!([["kit:face(units: kit:unit[kit:side], ...)", rank], [same]])
    );
    assert_eq!(
        matches(&["--fits", "kit:order"]),
        json!([["kit:face(order: kit:order, ...)", rank], [same]])
    );
    let offered = ["double", "face", "order", "rank", "side", "unit"].map(|it| format!("kit:{it}"));
    assert_eq!(matches(&["kit"]), json!([offered]));
}

#[test]
fn a_fork_is_a_working_copy_whose_lineage_leads_back() {
    let keys = Keys::generate();
    let [used, newer] =
        ["1.0.0", "1.1.0"].map(|it| TestRelease::new(&keys, "noise", it, json!({})));
    let relay = relay_with(&[&used], Behavior::default());
    let test =
        r#"{"processor": "physics:drift", "cases": [{"inputs": {}, "expected_outputs": {}}]}"#;
    let tricky =
        "# physics:body\nrecord tricky\n  physics:int\n  name: string = \"physics:body\"\n";
    let files = [("motion.runs", MOTION), ("tricky.runs", tricky), ("tests/drift.json", test)];
    let author = Author::new("physics", &files);
    author.append(&format!(
        "[game]\ntick = \"physics:drift\"\n[dependencies]\n{}",
        range("noise", &keys, "1")
    ));
    author.ok(&["fetch", "--relay", &relay.url]);
    author.publish(&relay.url);
    author.project.edit("runs.toml", "1.0.0", "1.1.0");
    let original = author.publish(&relay.url);
    relay.add_release(&newer);

    let forker = Author { project: Project::new(&[]), keys: Keys::generate() };
    forker.run(&["fork", &original, "--prefix", "no-good"]).refused(2, "start with a letter");
    assert_eq!(fs::read_dir(&forker.project.root).unwrap().count(), 0);
    forker.run(&["play", &original]).refused(2, "`runs fork` makes a copy");
    forker.ok(&["fork", &original, "--prefix", "moon"]);
    forker.run(&["fork", &original, "moon"]).refused(2, "exists already");
    assert_eq!(forker.project.read("moon/motion.runs"), MOTION.replace("physics:", "moon:"));
    assert_eq!(forker.project.read("moon/tricky.runs"), tricky);
    assert_has(&forker.project.read("moon/runs.lock"), &[&used.release.id.to_hex()]);
    assert!(
        !forker.project.root.join("moon/motion.runs").metadata().unwrap().permissions().readonly()
    );
    forker.ok(&["check", "moon"]);
    assert_has(&forker.ok(&["test", "moon"]).stdout, &["1 passed"]);

    forker.ok(&["publish", "moon", "--relay", &relay.url]);
    forker.project.edit("moon/runs.toml", "1.1.0", "2.0.0");
    let fork = forker.last_line(&["publish", "moon", "--relay", &relay.url]);
    let reader = Author::player();
    let lineage = || {
        let lines = reader.ok(&["lineage", &fork]).stdout;
        Vec::from_iter(
            lines.lines().filter_map(|line| Some(line.split_once(',')?.0.trim().to_owned())),
        )
    };
    assert_eq!(
        lineage(),
        ["moon 2.0.0", "after moon 1.1.0", "forked from physics 1.1.0", "after physics 1.0.0"]
    );
    let original = runs_release::read_nevent(&original).unwrap().event_id;
    relay.state().events.retain(|event| event.id != original);
    assert_eq!(lineage()[2..], [format!("forked from {original}")]);
}

#[test]
fn a_fork_has_its_new_prefix_in_every_kind_of_file() {
    let scenario = "\u{feff}{\"about\": \"demo:tick\", \"entry\": \"demo\\u003atick\", \"ticks\": 1,\r\n\
                    \"expected_state\": {\"total\": 101}}";
    let data = r#"{"entry": "demo:tick"}"#;
    let files = [
        ("tests/deep/Entry.JSON", scenario),
        ("tests/data/door.json", data),
        (
            "door.runs",
            "record door\n  entry: string\nconst DOOR: door\n  source: \"tests/data/door.json\"\n",
        ),
        ("lever.maps.yaml", "pattern: demo:lever\nversion: 1.0\nstates: [up]\n"),
        ("room.maps.yaml", "description: demo:lever\nimports: [\"demo:lever@1.0\"]\n"),
    ];
    let noise = TestRelease::new(&Keys::generate(), "noise", "1.0.0", json!({}));
    let relay = relay_with(&[&noise], Behavior::default());
    let author = Author::new("demo", &[crate::COUNTER, &files].concat());
    author.append("[game]\ninit = \"demo:setup\"\nreload = \"demo:setup\"");
    author.ok(&["add", &noise.nevent(), "--relay", &relay.url]);
    let (name, forker) = (author.publish(&relay.url), Author::player());
    forker.run(&["fork", &name, "--prefix", "noise"]).refused(2, "a dependency called `noise`");
    forker.ok(&["fork", &name, "--prefix", "moon"]);
    forker.ok(&["check", "moon"]);
    assert_has(&forker.ok(&["test", "moon"]).stdout, &["2 passed"]);
    let read = |path: &str| forker.project.read(&format!("moon/{path}"));
    assert_eq!(read("tests/deep/Entry.JSON"), scenario.replace("demo\\u003a", "moon:"));
    assert_eq!(read("tests/data/door.json"), data);
    assert_eq!(read("room.maps.yaml"), "description: demo:lever\nimports: [\"moon:lever@1.0\"]\n");
}

#[test]
fn house_rules_for_a_published_game_are_published_and_played_in_turn() {
    let (relay, author) =
        (MockRelay::start(Behavior::default()), Author::new("demo", crate::COUNTER));
    author.append("[game]\ntick = \"tick\"\ninit = \"demo:setup\"\n[input]\nby = { negative = \"A\", positive = \"D\" }");
    let varier = Author::new("hard", &[("hard.runs", "const STEP: int = 1000\n")]);
    varier.ok(&["add", &author.publish(&relay.url)]);
    varier.append("[game]\nfrom = \"demo\"\n[replace]\n\"demo:STEP\" = \"hard:STEP\"");
    let variant = varier.publish(&relay.url);
    varier.clear_cache();
    assert_eq!(varier.problems(), ["runs.toml missing-dependency: `demo` has not been fetched"]);

    let player = Author { project: Project::new(&[]), keys: Keys::generate() };
    player.ok(&["fork", &variant]);
    assert_eq!(player.run(&["run", "hard", "--ticks", "2"]).json(0)["state"]["total"], 2100);
}

#[test]
fn a_score_imports_a_pattern_from_a_release() {
    let pattern = "pattern: lamp\nversion: 1.0\nstates:\n  - id: dark\n";
    let (relay, author) = (
        MockRelay::start(Behavior::default()),
        Author::new("kit", &[("patterns/lamp.maps.yaml", pattern)]),
    );
    let user = Author::new(
        "game",
        &[("game.maps.yaml", "imports:\n  - kit:lamp@1.0\nstates:\n  - id: hall\n")],
    );
    assert_has(&user.problems()[0], &["unknown-pattern"]);
    user.ok(&["add", &author.publish(&relay.url)]);
    user.ok(&["check"]);
}
