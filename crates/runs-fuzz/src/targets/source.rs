//! RUNS source. As in `test-data/language`, a line `#: EXPRESSION -> ...` is evaluated.

use std::cell::RefCell;

use runs_analysis::{
    Database, File, GameSettings, ItemType, Package, compile_expression, compile_game,
    file_diagnostics, file_items, item_type, lookup, semantic_info_of,
};
use runs_ir::EntryPoint;
use runs_value::{Region, Type};

use super::{files_in, show};
use crate::EnginePair;

const BUDGET: u64 = 1000;
/// Running takes far longer than checking, so only so many Processors and expressions are run.
const MAX_RUNS: usize = 1;
const MAX_VALUE_BYTES: u64 = 1 << 16;

thread_local! {
    /// Each input is an edit to one file, so that the bundled packages are read only once.
    static EDITOR: RefCell<(Database, File)> = {
        let mut db = Database::default();
        let file = db.add_lone_file("case.runs", "");
        RefCell::new((db, file))
    };
}

/// Each case of the language's tests, with the expressions that come last.
pub(super) fn samples() -> Vec<Vec<u8>> {
    let mut samples = Vec::new();
    for file in files_in("test-data/language", ".runs") {
        let mut cases = file.split("\n## ");
        let shared = cases.next().unwrap_or_default();
        for case in cases {
            let text = format!("{shared}\n## {case}\n");
            let mut lines: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
            lines.extend(expressions(&text).take(MAX_RUNS).map(|(line, _)| line));
            samples.push(lines.join("\n").into_bytes());
        }
    }
    samples
}

pub(super) fn check(bytes: &[u8]) -> bool {
    let text = &*String::from_utf8_lossy(bytes);
    let parse = runs_syntax::parse(text);
    assert!(parse.syntax().text() == text, "the tree does not print back");
    if let Some(formatted) = runs_syntax::format(text) {
        assert_eq!(runs_syntax::format(&formatted).as_ref(), Some(&formatted));
        let visible = |text: &str| text.replace(char::is_whitespace, "");
        assert_eq!(visible(&formatted), visible(text));
    }
    EDITOR.with_borrow_mut(|(db, file)| {
        file.set_text(db, text);
        show(file_diagnostics(db, *file));
        file_items(db, *file).iter().for_each(|&item| _ = semantic_info_of(db, item));
        let is_clean = !file_diagnostics(db, *file).iter().any(|it| it.is_error());
        let mut entries = entries(db, *file, text, is_clean);
        entries.retain(is_small);
        entries.iter().cloned().for_each(run);
        !entries.is_empty()
    })
}

/// The last first, each after its whole line.
fn expressions(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let expression = |line| Some((line, str::strip_prefix(line, "#: ")?.split(" -> ").next()?));
    text.lines().rev().filter_map(expression)
}

fn entries(db: &Database, file: File, text: &str, is_clean: bool) -> Vec<EntryPoint> {
    let package = file.package(db);
    let code = file_items(db, file).iter().rev().filter(|item| item.kind(db).is_code());
    let ticks = code.take(MAX_RUNS).map(|item| {
        let tick = Some(item.name(db).to_string());
        let settings = GameSettings { tick, tick_budget: BUDGET, ..GameSettings::default() };
        compile_game(db, package, &settings).map(|game| game.tick)
    });
    // An expression's variables must have sound types.
    let variables = if is_clean { given(db, package) } else { &[] };
    let values = expressions(text).take(MAX_RUNS);
    let values = values.map(|(_, text)| compile_expression(db, package, variables, text, BUDGET));
    ticks.chain(values).flatten().collect()
}

fn given(db: &Database, package: Package) -> &[runs_value::Field] {
    match lookup(db, package, "given").map(|item| item_type(db, item)) {
        Some(ItemType::Type(Type::Record(record))) => record.fields(),
        _ => &[],
    }
}

fn is_small(entry: &EntryPoint) -> bool {
    let locals = entry.program.functions.iter().flat_map(|it| &it.code.locals);
    let mut types = locals.map(|local| &local.ty).chain(Region::ALL.map(|it| entry.ty(it)));
    types.all(|ty| ty.layout().size <= MAX_VALUE_BYTES)
}

fn run(entry: EntryPoint) {
    EnginePair::new(entry).play(0);
}
