//! How diagnostics read, how little an edit costs, and how the modules depend on each other. What
//! the language means is tested by the corpus in `test-data/language`.

mod incremental;
mod layers;
mod messages;
mod random_edits;
mod step_limit;

use runs_analysis::{Database, File, Package};
use salsa::Setter;

/// A package with the prefix `game`.
fn package_of(db: &mut Database, texts: &[impl AsRef<str>]) -> (Package, Vec<File>) {
    let package = db.add_package("game", Some("game"));
    let create = |(text, number): (&str, u32)| {
        File::create(db, package, format!("{number}.runs").into(), text)
    };
    let files: Vec<_> = texts.iter().map(AsRef::as_ref).zip(0..).map(create).collect();
    package.set_files(db).to(files.clone());
    files.iter().for_each(|file| file.mark_durable(db));
    (package, files)
}
