//! `runs run --stdio`

use serde_json::json;

use crate::counter;

#[test]
fn a_line_in_is_a_tick_and_a_line_out() {
    let project = counter();
    let mut game = project.start(&["run", "--stdio"]);
    assert_eq!(game.receive(), json!({"event": "ready"}));
    assert_eq!(game.ask("\u{feff}{\"by\": 2}\r")["state"], json!({"total": 102}));
    game.send("");
    game.ask("{}");
    let last = game.ask("{\"by\": 10}");
    assert_eq!(last, project.run(&["run", "--inputs", "inputs.jsonl"]).json(0));
    assert_eq!(game.finish(), 0);
}

#[test]
fn the_game_goes_on_after_a_bad_line_or_a_fault() {
    let project = counter();
    let mut game = project.start(&["run", "--stdio"]);
    game.receive();
    let good = game.ask("{}");
    let long = vec![b'x'; 17 << 20];
    let cases: [(&[u8], &str); 6] = [
        (b"nonsense", "error"),
        (b"{\"by\": 5, \"stray\": 1}", "error"),
        (b"{\"by\": 5, \"by\": 6}", "error"),
        (b"\xff", "error"),
        (&long, "error"),
        (b"{\"by\": -1}", "fault"),
    ];
    for (line, key) in cases {
        let mut reply = game.ask(line);
        assert!(reply.as_object_mut().unwrap().remove(key).is_some(), "{reply}");
        assert_eq!(reply, good);
    }
    assert_eq!(game.ask("{\"by\": 3}")["state"]["total"], 104);
    assert_eq!(game.finish(), 0);
}
