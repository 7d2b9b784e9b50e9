//! `runs check` and `runs explain`, and what all commands share.

pub(crate) mod ignoring;

use std::process::Stdio;

use serde_json::json;

use crate::counter;
use crate::support::{Outcome, Project};

const TYPO: &str = "# é\nrecord ship\n  fuel: nit\n";

#[test]
fn the_default_path_is_the_package_around() {
    let project = counter();
    let outcome = Outcome::of(project.command(&["check"]).current_dir(project.root.join("data")));
    assert_eq!((outcome.status, &*outcome.stdout), (0, ""));
    assert_eq!(outcome.stderr, "Checked 1 file: 0 errors, 0 warnings\n");
}

#[test]
fn a_person_sees_the_source_and_a_summary() {
    let outcome = Project::new(&[("a.runs", TYPO)]).run(&["check", "a.runs"]);
    assert_eq!(outcome.status, 1);
    for part in ["error[unknown-type]", " a.runs:3:9", "fuel: nit", "did you mean `int`?"] {
        assert!(outcome.stdout.contains(part), "{}", outcome.stdout);
    }
    assert_eq!(outcome.stderr, "Checked 1 file: 1 error, 0 warnings\n");
}

#[test]
fn a_script_sees_one_object_a_line() {
    let found = Project::new(&[("a.runs", TYPO)]).run(&["check", "--format", "json"]).json(1);
    let keys = ["file", "line", "column", "end_line", "end_column", "severity", "code"];
    let values = json!(keys.map(|key| &found[key]));
    assert_eq!(values, json!(["a.runs", 3, 9, 3, 12, "error", "unknown-type"]));
}

#[test]
fn warnings_fail_only_on_request() {
    let project = Project::new(&[("a.runs", "processor p\n  let idle = 1\n")]);
    assert_eq!(project.run(&["check"]).status, 0);
    assert_eq!(project.run(&["check", "--deny-warnings"]).status, 1);
}

#[test]
fn colour_follows_the_environment() {
    let project = Project::new(&[("a.runs", TYPO)]);
    let cases: [(&[&str], bool); 3] =
        [(&[], false), (&["CLICOLOR_FORCE"], true), (&["CLICOLOR_FORCE", "NO_COLOR"], false)];
    for (variables, has_colour) in cases {
        let outcome =
            Outcome::of(project.command(&["check"]).envs(variables.iter().map(|it| (it, "1"))));
        assert_eq!(outcome.stdout.contains('\u{1b}'), has_colour, "{variables:?}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_exit_status() {
    let project = counter();
    project.write("typo.runs", TYPO);
    let cases: [(&[&str], i32); 5] = [
        (&["check"], 1),
        (&["explain"], 0),
        (&["test"], 0),
        (&["run", "--ticks", "1"], 0),
        (&["run", "--stdio"], 0),
    ];
    for (args, status) in cases {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(project.command(args).stdout(Stdio::from(writer)));
        assert_eq!(outcome.status, status, "{args:?}");
        assert!(!outcome.stderr.contains("pipe"), "{args:?}: {outcome:?}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let project = counter();
    project.run(&["check", "gone"]).refused(2, "cannot open `gone`");
    project.run(&["chek"]).refused(2, "'check'");
    project.run(&["run"]).refused(2, "--ticks");
    project.run(&["run", "--ticks", "1", "--watch"]).refused(2, "--watch");
    project.run(&["explain", "shape-mismach"]).refused(2, "did you mean `shape-mismatch`?");
}

#[test]
fn every_listed_code_is_explained() {
    let project = Project::new(&[]);
    let list = project.run(&["explain"]).stdout;
    let codes: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(codes.contains(&"unused") && codes.contains(&"list-bound"), "{list}");
    for code in codes {
        let outcome = project.run(&["explain", code]);
        assert!(outcome.stdout.starts_with(&format!("# {code}\n\n")), "{outcome:?}");
    }
}
