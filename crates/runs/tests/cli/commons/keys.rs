//! `runs key`

use std::io::Write;

use runs_commons::nostr::ToBech32;

use super::*;

fn run(project: &Project, args: &[&str], password: &str, input: &str) -> Outcome {
    let mut command = project.command(args);
    command.env_remove("RUNS_SECRET_KEY").env("RUNS_KEY_PASSWORD", password);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(input.as_bytes()).unwrap();
    drop(writer);
    Outcome::of(command.stdin(reader))
}

#[test]
fn an_imported_key_is_stored_encrypted_and_signs() {
    let Author { project, keys } = Author::new("physics", &[("motion.runs", MOTION)]);
    let (nsec, public) = (keys.secret_key().to_bech32().unwrap(), npub(&keys.public_key()) + "\n");
    let relay = MockRelay::start(Behavior::default());
    let publish = ["publish", "--relay", &relay.url];
    let outcomes = [
        run(&project, &publish, "", ""),
        run(&project, &["key", "import", &nsec], "sésame", ""),
        run(&project, &["key", "import"], "sésame", &nsec[..nsec.len() - 1]),
        run(&project, &["key", "import"], "sésame", &format!("\u{feff}{nsec}\r\n")),
        run(&project, &["key", "new"], "other", ""),
        run(&project, &publish, "wrong", ""),
        run(&project, &publish, "sésame", ""),
        run(&project, &["key", "export"], "", ""),
    ];
    let [keyless, misplaced, mistyped, imported, second, locked_out, published, exported] =
        &outcomes;
    keyless.refused(2, "there is no key");
    misplaced.refused(2, "on standard input");
    mistyped.refused(2, "the input is not a secret key");
    assert_eq!(imported.stdout, public);
    second.refused(2, "there is a key already");
    locked_out.refused(2, "the password is wrong");
    assert_eq!((published.status, relay.state().events[0].pubkey), (0, keys.public_key()));

    let path = project.home().join("keys/key.json");
    let seen = format!("{outcomes:?}{}", fs::read_to_string(&path).unwrap());
    assert!(!seen.contains(&nsec[5..30]) && !seen.contains(&keys.secret_key().to_secret_hex()));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);

    let elsewhere = Project::new(&[]);
    assert_eq!(run(&elsewhere, &["key", "import"], "sésame", &exported.stdout).stdout, public);
}

#[test]
fn a_key_is_made_once_and_only_under_a_password() {
    let project = Project::new(&[]);
    let mut no_password = project.command(&["key"]);
    no_password.env_remove("RUNS_SECRET_KEY").env_remove("RUNS_KEY_PASSWORD");
    Outcome::of(&mut no_password).refused(2, "set RUNS_KEY_PASSWORD");
    run(&project, &["key"], "", "").refused(2, "must not be empty");
    let made = run(&project, &["key"], "sésame", "").stdout;
    assert!(made.starts_with("npub1"));
    assert_eq!(Outcome::of(&mut no_password).stdout, made);
}
