//! Help, completions, and the messages for wrong usage.

use crate::counter;
use crate::support::Project;

#[test]
fn the_manual_has_every_command() {
    let pages =
        [include_str!("../../../../docs/commands.md"), include_str!("../../../../docs/commons.md")];
    let help = Project::new(&[]).run(&["--help"]).stdout;
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    let names = Vec::from_iter(names.filter(|name| *name != "help"));
    assert_eq!(names[..2], ["new", "play"]);
    for name in names {
        assert!(pages.iter().any(|page| page.contains(&format!("| [`runs {name}"))), "{name}");
    }
}

#[test]
fn each_shell_is_given_commands_and_options() {
    let project = Project::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = project.run(&["completions", shell]).stdout;
        assert!(script.contains("lineage") && script.contains("deny-warnings"), "{shell}");
    }
}

#[test]
fn a_folder_with_no_source_is_not_taken_for_a_game() {
    let project = Project::new(&[]);
    let commands: [&[&str]; 6] = [
        &["play", "--no-open"],
        &["run", "--ticks", "1"],
        &["eval", "steer"],
        &["graph"],
        &["build", "--out", "game"],
        &["fetch"],
    ];
    commands.iter().for_each(|args| project.run(args).refused(2, "`runs new NAME` makes"));
    project.run(&["new", "pong"]);
    commands.iter().for_each(|args| project.run(args).refused(2, "below it: `pong`"));
}

#[test]
fn a_wrong_argument_is_told_what_would_do() {
    let project = counter();
    let cases: [(&[&str], &str); 5] = [
        (&["run", "--watch"], "provided:\n  --stdio\n\n"),
        (&["test", "--only", "runs.toml"], "is not one of this package's tests"),
        (&["search", "--relay", "nowhere"], "such as ws://"),
        (&["search", "--author", "me"], "not a whole `npub`"),
        (&["add", "../physics"], "KEY = { path = \"FOLDER\" }"),
    ];
    cases.iter().for_each(|(args, reason)| project.run(args).refused(2, reason));
}
