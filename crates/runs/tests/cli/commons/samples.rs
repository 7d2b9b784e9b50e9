//! What earlier versions of the toolchain wrote must still open.

use super::*;

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

#[test]
fn version_1_of_each_format_opens() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/formats/commons-1");
    let project = Project::new(&[]);
    copy(&samples.join("home"), &project.home());
    copy(&samples.join("game"), &project.root);
    copy(&samples.join("forge"), &project.root.join("forge"));
    let state = || project.run(&["run", "--ticks", "2"]).json(0)["state"].take();
    assert_eq!(state(), json!({ "blade": { "damage": 18 } }), "from the lock and `vendor`");

    let relay = LocalRelay::start(&project);
    fs::remove_dir_all(project.root.join("vendor")).unwrap();
    assert_eq!(project.run(&["fetch", "--locked", "--relay", &relay.url]).status, 0);
    assert_eq!(state(), json!({ "blade": { "damage": 18 } }), "from the relay's log");

    let empty = MockRelay::start(Behavior::default());
    let mut publish = project.command(&["publish", "forge", "--relay", &empty.url]);
    let published =
        Outcome::of(publish.env_remove("RUNS_SECRET_KEY").env("RUNS_KEY_PASSWORD", "sample"));
    let release = runs_release::read_nevent(&published.stdout).expect(&published.stderr).event_id;
    assert!(project.read("runs.lock").contains(&release.to_hex()), "from the key and the outbox");
}

#[test]
fn a_release_of_format_2_opens() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/formats/commons-2");
    let project = Project::new(&[]);
    copy(&sample, &project.root);
    let state = project.run(&["run", "--ticks", "2"]).json(0)["state"].take();
    assert_eq!(state, crate::assets::gallery_state());
}
