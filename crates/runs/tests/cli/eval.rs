//! `runs eval`

use serde_json::json;

use crate::counter;

#[test]
fn outputs_and_faults_are_the_same_on_both_engines() {
    let project = counter();
    for engine in ["jit", "interp"] {
        let eval = |inputs| {
            project.run(&["eval", ".", "demo:add", "--inputs", inputs, "--engine", engine])
        };
        assert_eq!(eval(r#"{"total": 1, "by": 2}"#).json(0), json!({"total": 3}));
        let fault = &eval(r#"{"by": -1}"#).json(3)["fault"];
        let values = json!(["kind", "message", "file", "line"].map(|key| &fault[key]));
        assert_eq!(
            values,
            json!(["precondition", "the precondition `by >= 0` is false", "game.runs", 16])
        );
    }
}

#[test]
fn bad_requests_name_their_cause() {
    let project = counter();
    let cases = [
        ("ad", "{}", "did you mean `add`?"),
        ("add", "{", "`--inputs` is not JSON"),
        ("add", r#"{"by": 1, "by": 2}"#, r#"the key "by" is repeated"#),
        ("add", "[]", "expected an object"),
        ("add", r#"{"totl": 1}"#, "`totl`: unknown key; did you mean `total`?"),
        ("add", r#"{"by": 1.5}"#, "`by`: 1.5 is not a whole number"),
    ];
    for (name, inputs, reason) in cases {
        project.run(&["eval", ".", name, "--inputs", inputs]).refused(2, reason);
    }
}

#[test]
fn only_errors_that_the_entry_reaches_stop_it() {
    let project = counter();
    project.edit("game.runs", "by * STEP", "by * STPE");
    assert_eq!(project.run(&["eval", ".", "setup"]).json(0), json!({"total": 100}));
    project.run(&["eval", ".", "add"]).refused(1, "error[unknown-name]");
}
