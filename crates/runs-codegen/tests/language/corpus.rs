//! The cases in `test-data/language`.

use std::fs;

use fastrand::Rng;

use crate::harness::{breakdowns, cases, check};

#[test]
fn every_case_holds() {
    check(files());
}

#[test]
fn a_bom_crlf_trailing_spaces_and_no_last_newline_change_nothing() {
    let untidy = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "  \r\n"));
    let about_layout = files().into_iter().filter(|(name, _)| name.contains("layout"));
    check(about_layout.map(|(name, text)| (name, untidy(&text))));
}

#[test]
fn a_case_with_a_word_changed_never_breaks_the_toolchain() {
    let cases: Vec<_> = files().iter().flat_map(|(_, text)| cases(text)).collect();
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let text = mutant(&cases[rng.usize(..cases.len())], &mut rng);
        let found = breakdowns(&text);
        assert!(found.is_empty(), "{found:?} in:\n{text}");
    }
}

#[test]
#[should_panic(expected = "6 failures")]
fn the_harness_notices_each_kind_of_wrong_assertion() {
    let text = "const A = 1  #< syntax\nconst B = nothing\n#: A -> 2\n#: A -> 1 as float\n\
                #: A -> fault overflow\n#: C -> type-mismatch\n";
    check([("wrong".into(), text.into())]);
}

/// A case in which a few words of code are replaced by others of it, with a few of its runs.
fn mutant(case: &str, rng: &mut Rng) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (comments, code): (Vec<_>, Vec<_>) = case.lines().partition(|line| line.starts_with('#'));
    let code: Vec<_> = code.iter().map(|line| line.split("  #<").next().unwrap()).collect();
    let code = code.join("\n") + "\n";
    let pieces = code.as_bytes().chunk_by(|&a, &b| is_in_word(a.into()) == is_in_word(b.into()));
    let mut pieces: Vec<_> = pieces.collect();
    let words: Vec<_> = (0..pieces.len()).filter(|&at| is_in_word(pieces[at][0].into())).collect();
    for _ in 0..rng.usize(1..3) {
        // Later words belong to the case itself, and near ones are more often in scope.
        let to = rng.usize(..words.len()).max(rng.usize(..words.len()));
        let from = rng.usize(to.saturating_sub(20)..words.len().min(to + 20));
        pieces[words[to]] = pieces[words[from]];
    }
    // An expression's variables must have sound types, which a changed `given` may not.
    let can_run = |line: &&str| {
        let verbs = if code.contains("given") { &["#: call ", "#: tick "][..] } else { &["#: "] };
        verbs.iter().any(|verb| line.starts_with(verb))
    };
    let runs = rng.choose_multiple(comments.into_iter().filter(can_run), 3);
    String::from_utf8_lossy(&pieces.concat()).into_owned() + &runs.join("\n")
}

fn files() -> Vec<(String, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../test-data/language");
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.ends_with(".runs"))
        .collect();
    names.sort();
    assert!(!names.is_empty());
    let read = |name: &String| fs::read_to_string(format!("{folder}/{name}")).unwrap();
    names.iter().map(|name| (format!("test-data/language/{name}"), read(name))).collect()
}
