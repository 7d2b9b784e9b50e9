//! `RUNS_LOG`

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::counter;
use crate::support::Outcome;

#[test]
fn the_log_tells_of_a_reload_and_leaves_stdout_to_the_host() {
    let project = counter();
    let mut command = project.command(&["run", "--stdio", "--watch"]);
    command.env("RUNS_LOG", "debug").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), r#"{"event":"ready"}"#);
    project.edit("game.runs", "by * STEP", "by");
    assert_eq!(lines.next().unwrap(), r#"{"event":"reloaded","migration":[]}"#);
    let log = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        ["runs_workspace", "runs_live", "game.runs"].iter().all(|it| log.contains(it)),
        "{log}"
    );
    assert!(!log.contains("salsa::"), "{log}");
}

#[test]
fn there_is_no_log_unless_it_is_asked_for_and_a_bad_filter_is_refused() {
    let project = counter();
    let run =
        |filter| Outcome::of(project.command(&["run", "--ticks", "1"]).env("RUNS_LOG", filter));
    assert_eq!(run("").stderr, "");
    run("runs=loud").refused(2, "`RUNS_LOG` is not a filter");
}
