//! Each kind of file, as people really save it.

use crate::support::{Outcome, Project};
use crate::{COUNTER, counter};

/// Each file of [`game_with_files`] that a command names, and that command.
const READERS: [(&str, &[&str]); 4] = [
    ("inputs.jsonl", &["run", "--inputs", "inputs.jsonl"]),
    ("tests/play.json", &["test"]),
    ("save.json", &["run", "--load", "save.json", "--ticks", "1"]),
    ("run.jsonl", &["run", "--replay", "run.jsonl"]),
];

/// The game, with a save and a recording of it.
fn game_with_files() -> Project {
    let project = counter();
    let files = ["--save", "save.json", "--record", "run.jsonl"];
    project.run(&[READERS[0].1, &files].concat()).json(0);
    project
}

#[test]
fn boms_line_ends_and_blank_lines_change_nothing() {
    let savings: [fn(&str) -> String; 5] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\n{}", text.replace('\n', "  \n \n")),
        |text| text.trim_end().into(),
    ];
    let project = game_with_files();
    let sources = COUNTER[..3].iter().map(|(path, _)| (*path, READERS[0].1));
    for (path, args) in sources.chain(READERS) {
        let (text, clean) = (project.read(path), project.run(args));
        assert_eq!(clean.status, 0, "{clean:#?}");
        // TOML has no such line end.
        let is_legal = |saved: &String| !path.ends_with(".toml") || saved.contains('\n');
        for saved in savings.iter().map(|save| save(&text)).filter(is_legal) {
            project.write(path, &saved);
            let Outcome { status, stdout, stderr } = project.run(args);
            assert_eq!((status, &stdout), (0, &clean.stdout), "{path} as {saved:?}: {stderr}");
        }
        project.write(path, text);
    }
}

#[test]
fn a_file_that_is_not_utf8_is_named() {
    let project = game_with_files();
    for (path, args) in READERS {
        let text = project.read(path);
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1 = [b"{\"\xe9\": 1, ", &text.as_bytes()[1..]].concat();
        for bytes in [utf16, latin1] {
            project.write(path, bytes);
            let outcome = project.run(args);
            let said = [&*outcome.stdout, &outcome.stderr].concat();
            let name = path.trim_start_matches("tests/");
            assert!(
                outcome.status != 0 && said.contains(name) && said.contains("UTF-8"),
                "{outcome:#?}"
            );
        }
        project.write(path, text);
    }
}
