//! The limit on a file's constants and data refuses the same declaration, whatever came before.

use runs_analysis::{Database, File, ItemType, file_diagnostics, file_items, item_type};
use salsa::Setter;

use crate::package_of;

/// Constants that each take an eighth of what one file may.
fn large_constants(count: usize) -> String {
    let constant = |number| format!("const A{number}: large\n  source: \"empty.json\"\n");
    (0..count).map(constant).collect()
}

fn file_with(db: &mut Database, text: &str) -> File {
    let (package, files) = package_of(db, &[text, "record large\n  a: int[2048][2048]\n"]);
    package.set_data(db).to([("empty.json".to_owned(), Ok("{}".into()))].into());
    files[0]
}

/// The text at each diagnostic of a file.
fn refused(db: &Database, file: File) -> Vec<&str> {
    let diagnostics = file_diagnostics(db, file).iter();
    diagnostics.map(|it| &it.location.file.text[it.location.range.clone()]).collect()
}

#[test]
fn a_constant_that_is_deleted_no_longer_counts() {
    let mut db = Database::default();
    let file = file_with(&mut db, &large_constants(12));
    assert_eq!(refused(&db, file), ["A8"]);
    file.set_text(&mut db, &large_constants(8));
    assert!(refused(&db, file).is_empty());
}

#[test]
fn the_order_of_earlier_queries_makes_no_difference() {
    let mut db = Database::default();
    let file = file_with(&mut db, &large_constants(12));
    for &item in file_items(&db, file).iter().rev() {
        assert!(matches!(item_type(&db, item), ItemType::Constant(_)));
    }
    assert_eq!(refused(&db, file), ["A8"]);
}

#[test]
fn constants_are_counted_before_one_that_names_them_all() {
    let terms: Vec<_> = (0..1000).map(|number| format!("A{number}.a[0][0]")).collect();
    let mut db = Database::default();
    let text = format!("const SUM = {}\n{}", terms.join(" + "), large_constants(1000));
    let file = file_with(&mut db, &text);
    assert_eq!(refused(&db, file), ["A8"]);
}
