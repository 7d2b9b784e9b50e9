//! The process dies in the middle of writing a file, and nothing that was stored is lost.

use std::process::Command;

use crate::counter;

/// Has the system kill a command at the first byte that it writes to a file, then at the 513th, and
/// so on until it gets through. `check` is called after each death.
#[track_caller]
pub(crate) fn kill_at_each_block(command: &Command, mut check: impl FnMut()) {
    for blocks in 0.. {
        let mut limited = Command::new("sh");
        limited.args(["-c", &format!("ulimit -c 0 && ulimit -f {blocks} && exec \"$@\""), "sh"]);
        limited.arg(command.get_program()).args(command.get_args());
        limited.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let output = limited.current_dir(command.get_current_dir().unwrap()).output().unwrap();
        if output.status.success() {
            return assert!(blocks > 1, "no death came in the middle of a file");
        }
        // If whatever runs the tests ignores the signal, the write fails instead.
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code().is_none() || stderr.contains("too large"), "{output:?}");
        check();
    }
}

#[test]
fn a_save_stays_as_it_was() {
    let project = counter();
    project.edit("game.runs", "  state:\n", "  state:\n    cells: int[400]\n");
    let saved = project.run(&["run", "--ticks", "1", "--save", "save.json"]).json(0);
    let load = || project.run(&["run", "--ticks", "0", "--load", "save.json"]).json(0);
    let go_on = ["run", "--load", "save.json", "--ticks", "1", "--save", "save.json"];
    kill_at_each_block(&project.command(&go_on), || assert_eq!(load(), saved));
    assert_eq!(load()["tick"], 2);
}

#[test]
fn a_recording_opens_up_to_where_it_ends() {
    let project = counter();
    project.run(&["run", "--ticks", "3", "--record", "run.jsonl"]).json(0);
    let mut ends = Vec::new();
    kill_at_each_block(
        &project.command(&["run", "--ticks", "40", "--record", "run.jsonl"]),
        || {
            let whole_lines = project.read("run.jsonl").matches('\n').count();
            let replayed = project.run(&["run", "--replay", "run.jsonl"]).json(0);
            assert_eq!(replayed["tick"], whole_lines - 1);
            ends.push(whole_lines - 1);
        },
    );
    assert!(
        ends[0] == 3 && ends.is_sorted_by(|a, b| a < b),
        "the earlier one, then more: {ends:?}"
    );
}

#[test]
fn a_source_that_is_being_formatted_stays_as_it_was() {
    let project = counter();
    let untidy: String = (0..80).map(|n| format!("const   N{n}={n}\n")).collect();
    project.write("more.runs", &untidy);
    assert_eq!(project.run(&["check"]).status, 0);
    kill_at_each_block(&project.command(&["fmt"]), || {
        assert_eq!(project.read("more.runs"), untidy)
    });
    // The drafts that were left are not taken for sources.
    assert_eq!(
        [["check"].as_slice(), &["fmt", "--check"]].map(|it| project.run(it).status),
        [0, 0]
    );
}
