//! Each kind of file, as people really save it.

use crate::{COUNTER, counter};

#[test]
fn boms_line_ends_and_blank_lines_change_nothing() {
    let results = |project: &crate::support::Project| {
        let commands: [&[&str]; 3] = [&["check"], &["test"], &["run", "--inputs", "inputs.jsonl"]];
        commands.map(|args| project.run(args)).map(|outcome| (outcome.status, outcome.stdout))
    };
    let clean = results(&counter());
    assert_eq!(clean.each_ref().map(|(status, _)| *status), [0; 3]);
    let savings: [fn(&str) -> String; 4] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| format!("\n{}", text.replace('\n', "  \n \n")),
        |text| text.trim_end().into(),
    ];
    for (path, text) in COUNTER {
        for saved in savings.map(|save| save(text)) {
            let project = counter();
            project.write(path, &saved);
            assert_eq!(results(&project), clean, "{path} saved as {saved:?}");
        }
    }
}
