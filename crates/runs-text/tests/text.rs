//! Lines, columns and suggestions.

use runs_text::{Position, SourceFile};

#[test]
fn lines_and_columns() {
    for (before, after, line, column) in [
        ("\u{feff}", "a", 1, 1),
        ("é🚀", "", 1, 3),
        ("a\r\n\rb\nc", "d", 4, 2),
        ("a\r", "\n", 1, 2),
    ] {
        let file = SourceFile { path: "".into(), text: format!("{before}{after}").into() };
        assert_eq!(file.position(before.len()), Position { line, column }, "{before:?}");
    }
}
