//! Deep texts are refused, long ones are not, and both fit on a small stack.

use runs_syntax::{ErrorCode, MAX_FILE_SIZE, MAX_NESTING};

use crate::parse;

const LIMIT: usize = MAX_NESTING as usize;

/// Gives the codes of the errors and the depth of the tree.
fn measure(text: String) -> (Vec<ErrorCode>, usize) {
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(move || {
        let parse = parse(&text);
        let (mut depth, mut deepest) = (0, 0);
        for event in parse.syntax().preorder() {
            depth = if matches!(event, rowan::WalkEvent::Enter(_)) { depth + 1 } else { depth - 1 };
            deepest = depth.max(deepest);
        }
        (parse.errors().iter().map(|error| error.code).collect(), deepest)
    });
    thread.unwrap().join().unwrap()
}

fn check_nesting(text: impl Fn(usize) -> String, far_past: usize) {
    assert_eq!(measure(text(LIMIT)).0, [], "{}", text(2));
    for depth in [LIMIT + 1, far_past] {
        assert_eq!(measure(text(depth)).0, [ErrorCode::LimitExceeded], "{}", text(2));
    }
}

#[test]
fn nested_expressions_and_types() {
    for (before, open, middle, close) in [
        ("= ", "(", "1", ")"),
        ("= ", "[\n", "1", "\n]"),
        ("= ", "{ a = ", "1", " }"),
        ("= ", "f(", "1", ")"),
        ("= ", "a[", "1", "]"),
        ("= ", "a with { b = ", "1", " }"),
        ("= ", "- ", "1", ""),
        ("= ", "& ", "a", ""),
        ("= ", "[", "1", " for a in b]"),
        ("= ", "[a for a in ", "b", "]"),
        ("= ", "[a for a in b if ", "c", "]"),
        ("= ", "a is b??(", "1", ")"),
        ("= ", "if a then ", "1", " else 2"),
        ("= ", "", "a", ".b"),
        ("= ", "", "a", "[0]"),
        ("= ", "", "a", " as int"),
        ("= ", "a or b and c==d|e^f&g<<h+i*(", "1", ")"),
        ("= ", "(", "1", "*a+b<<c&d^e|f==g and h or i)"),
    ] {
        let text = |n| {
            format!("const A {before}{}{middle}{}\nconst B = 1", open.repeat(n), close.repeat(n))
        };
        check_nesting(text, 5000);
    }
    check_nesting(|n| format!("field a: int{}", "[1]".repeat(n)), 5000);
    check_nesting(|n| format!("field a: int{}", "?".repeat(n)), 5000);
}

#[test]
fn suffixes_count_towards_what_they_enclose() {
    let text =
        format!("const A = {}a{}", "(".repeat(100), format!("{})", ".b".repeat(100)).repeat(100));
    assert_eq!(measure(text).0, [ErrorCode::LimitExceeded]);
}

#[test]
fn nested_blocks_and_phases() {
    let stairs = |n, line: &str| (1..=n).map(|i| " ".repeat(i) + line).collect::<String>();
    let blocks = |n| format!("processor p\n{}{} x = 1\n", stairs(n, "if a:\n"), " ".repeat(n));
    check_nesting(blocks, 600);
    let arms = |i| format!("{0}match a:\n{0} b:\n", " ".repeat(2 * i + 1));
    let matches = |n| {
        format!("processor p\n{}{} x = 1\n", String::from_iter((0..n).map(arms)), " ".repeat(2 * n))
    };
    check_nesting(matches, 400);
    let phases = |n| {
        format!(
            "network n\nphases:\n{}{}- processor: f\n",
            stairs(n - 1, "- phases:\n"),
            " ".repeat(n)
        )
    };
    check_nesting(phases, 600);
}

#[test]
fn long_chains_are_flat() {
    for (start, link, end) in [
        ("const A = 1", " + 2 * 3", ""),
        ("const A = a", " and b", ""),
        ("const A = a", " ?? b", ""),
        ("processor p\n match a:\n", "  b, c:\n   return\n", ""),
        ("const A = if a then 1", " elif b then 2", " else 3"),
        ("const A = if a then 1", "\nelse if b then 2", " else 3"),
        ("processor p\n if a:\n  x = 1\n", " elif b:\n  x = 2\n", ""),
        ("network n\n arcs:\n", " - guard: a\n   skip: true\n", ""),
    ] {
        let (errors, depth) = measure(format!("{start}{}{end}", link.repeat(10_000)));
        assert_eq!(errors, [], "{link}");
        assert!(depth < 10, "{link}");
    }
}

#[test]
fn file_size() {
    assert_eq!(measure(" ".repeat(MAX_FILE_SIZE)).0, []);
    assert_eq!(measure(" ".repeat(MAX_FILE_SIZE + 1)).0, [ErrorCode::LimitExceeded]);
}
