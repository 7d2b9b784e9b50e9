//! The examples in the documentation.

use runs_analysis::{Code, explain};
use runs_ir::FaultKind;
use runs_value::Bound;

use crate::harness::check;

const PAGES: [(&str, &str); 5] = [
    ("docs/data.md", include_str!("../../../../docs/data.md")),
    ("docs/language.md", include_str!("../../../../docs/language.md")),
    ("docs/diagnostics.md", include_str!("../../../../docs/diagnostics.md")),
    ("docs/lists.md", include_str!("../../../../docs/lists.md")),
    ("docs/math.md", include_str!("../../../../docs/math.md")),
];

const FAULTS: [FaultKind; 8] = [
    FaultKind::DivisionByZero,
    FaultKind::Overflow,
    FaultKind::IndexOutOfRange { index: 0, length: 0 },
    FaultKind::ListBound { length: 1, bound: Bound::AtMost(0) },
    FaultKind::BadConversion,
    FaultKind::NegativeShift,
    FaultKind::Precondition,
    FaultKind::Budget,
];

#[test]
fn every_example_does_what_it_says() {
    for (name, page) in PAGES {
        let examples = examples(page);
        assert!(!examples.is_empty(), "{name} has no examples");
        check(examples.into_iter().map(|example| (name.to_owned(), example)));
    }
}

#[test]
fn every_code_and_fault_is_explained_with_an_example_and_its_fix() {
    let codes = Code::ALL.iter().map(|code| match code {
        Code::ReloadFault => (code.name(), "-> fault".into()),
        _ => (code.name(), format!("#< {code}")),
    });
    let faults = FAULTS.map(|fault| (fault.code(), format!("-> fault {}", fault.code())));
    for (name, assertion) in codes.chain(faults) {
        let section = explain(name).unwrap_or_else(|| panic!("`{name}` has no section"));
        // These are not about RUNS source.
        if [Code::BadManifest, Code::MissingDependency, Code::UnreadableFile]
            .map(Code::name)
            .contains(&name)
            || section.contains("```yaml")
        {
            continue;
        }
        let [failing, fix] = &examples(section)[..] else { panic!("`{name}` needs two examples") };
        assert!(failing.contains(&assertion), "the example of `{name}` does not show it");
        assert!(!fix.contains("#<") && !fix.contains("-> fault"), "the fix of `{name}` fails");
    }
}

/// Each block of RUNS, padded to keep its line numbers.
fn examples(page: &str) -> Vec<String> {
    let lines: Vec<_> = page.lines().collect();
    let example = |fence: usize| {
        let code = lines[fence + 1..].iter().take_while(|line| **line != "```");
        code.fold("\n".repeat(fence), |text, line| text + "\n" + line)
    };
    (0..lines.len()).filter(|&at| lines[at] == "```runs").map(example).collect()
}
