//! The cases in `test-data/language`.

use std::fs;

use crate::harness::check;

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
#[should_panic(expected = "18 failures")]
fn the_harness_notices_each_kind_of_wrong_assertion_in_each_packaging() {
    let text = "const A = 1  #< syntax\nconst B = nothing\n#: A -> 2\n#: A -> 1 as float\n\
                #: A -> fault overflow\n#: C -> type-mismatch\n";
    check([("wrong".into(), text.into())]);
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
