//! `runs graph`

use crate::counter;

#[test]
fn each_format_draws_the_entry() {
    let project = counter();
    for (args, start, holds) in [
        (&["graph"][..], "<svg ", "=\"game.runs\" data-line=\"27\""),
        (&["graph", "--format", "dot"], "digraph \"demo:tick\"", "state, produces int"),
        (&["graph", ".", "--format", "mermaid"], "flowchart TB", "1 demo:add"),
        (&["graph", "--entry", "setup", "--format", "dot"], "digraph \"demo:setup\"", "total"),
    ] {
        let outcome = project.run(args);
        assert!(
            outcome.stdout.starts_with(start) && outcome.stdout.contains(holds),
            "{outcome:#?}"
        );
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    }
}

#[test]
fn refusals() {
    let project = counter();
    project.run(&["graph", "--entry", "tock"]).refused(2, "did you mean `tick`?");
    let phase = "    - processor: add(total, by)\n";
    project.edit("game.runs", phase, &phase.repeat(500));
    project.run(&["graph"]).refused(2, "use `--format dot`");
    project.edit("game.runs", "add(total, by)", "add(total)");
    project.run(&["graph"]).refused(1, "argument-count");
}
