//! The conflict check: applies a rename to a copy of the workspace, and compares the two.
//!
//! A new name can clash with another, which shows as a new diagnostic. It can also shadow a name or
//! capture an output that was meant for elsewhere. That shows only in the IR, so each function is
//! compared by a hash that ignores names.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use runs_analysis::{
    Code, CompileError, Database, Db, File, ItemKind, Location, Symbol, compile_game, compile_view,
    data_reads_of, file_diagnostics, file_items, function, packages_seen_from,
};
use runs_ir::{EntryPoint, Expr, ExprKind, Function, Projection};
use runs_value::Type;
use rustc_hash::FxHasher;

use super::workspace_copy::WorkspaceCopy;
use super::{Edit, Game, NonSourceFiles, RenamePlan};
use crate::locate::is_name_char;

/// The error describes the first conflict that the plan would cause.
pub(super) fn check(
    db: &dyn Db,
    packages: &[NonSourceFiles],
    plan: &RenamePlan,
    new: &str,
) -> Result<(), String> {
    let (copy, copied) = WorkspaceCopy::of(db, packages).edited(&plan.edits).load();
    let files = packages.iter().zip(&copied);
    let files = files.flat_map(|(before, after)| paired_files(db, before, &copy, after));
    compare_files(
        db,
        &copy,
        files.filter(|&(file, _)| may_change(db, file, plan, new)).collect(),
        &plan.edits,
    )?;
    for (before, after) in packages.iter().zip(&copied) {
        let before = Game::of(db, packages, before);
        if plan.symbols.iter().any(|symbol| before.has_port(db, symbol))
            && let Ok(known) = game_dataflow(db, &before)
            && game_dataflow(&copy, &Game::of(&copy, &copied, after)) != Ok(known)
        {
            return Err("that name is in use, so the game would be wired differently".into());
        }
    }
    Ok(())
}

/// Each file of a package, and of the copies that it has as a variant, beside its counterpart.
fn paired_files(
    db: &dyn Db,
    before: &NonSourceFiles,
    copy: &Database,
    after: &NonSourceFiles,
) -> Vec<(File, File)> {
    let seen = packages_seen_from(db, before.package).iter();
    let seen = seen.zip(packages_seen_from(copy, after.package));
    let own = seen.filter(|(it, _)| **it == before.package || it.copied_for(db).is_some());
    let files = own.flat_map(|(before, after)| before.files(db).iter().zip(after.files(copy)));
    files.map(|(&before, &after)| (before, after)).collect()
}

fn may_change(db: &dyn Db, file: File, plan: &RenamePlan, new: &str) -> bool {
    let source = file.source(db);
    if plan.symbols.iter().all(|symbol| matches!(symbol, Symbol::Local(..))) {
        return plan.edits.iter().any(|(at, _)| at.file.path == source.path);
    }
    let has_word = |name: &str| source.text.split(|it| !is_name_char(it)).any(|word| word == name);
    // Only a Network or a data file can use a name that the source does not spell, and only a part's.
    let is_network = |kind| matches!(kind, ItemKind::Network | ItemKind::SubNetwork);
    let has_network = || file_items(db, file).iter().any(|item| is_network(item.kind(db)));
    let is_part = plan.symbols.iter().any(|symbol| !matches!(symbol, Symbol::Item(_)));
    has_word(&plan.old) || has_word(new) || (is_part && (has_word("source") || has_network()))
}

fn compare_files(
    db: &dyn Db,
    copy: &Database,
    mut files: Vec<(File, File)>,
    edits: &[Edit],
) -> Result<(), String> {
    // A clash is the cause of whatever else goes wrong, so it is the one to report.
    files.sort_by_key(|&(_, after)| {
        file_diagnostics(copy, after).iter().all(|found| found.code != Code::DuplicateName)
    });
    for &(before, after) in &files {
        let mut known: Vec<_> =
            file_diagnostics(db, before).iter().map(|known| known.code).collect();
        let mut errors: Vec<_> =
            file_diagnostics(copy, after).iter().filter(|found| found.is_error()).collect();
        errors.sort_by_key(|error| error.code != Code::DuplicateName);
        for error in errors {
            match known.iter().position(|&code| code == error.code) {
                Some(position) => drop(known.swap_remove(position)),
                None => {
                    let at = describe(&map_to_original(&error.location, edits));
                    return Err(format!("{}, at {at}", error.message));
                }
            }
        }
    }
    // A change to data changes each function that reads it, so it is the one to report.
    for &(before, after) in &files {
        for (&before, &after) in file_items(db, before).iter().zip(file_items(copy, after)) {
            let mut reads = data_reads_of(db, before).into_iter().zip(data_reads_of(copy, after));
            if reads.any(|(old, new)| old.value.is_some() && old.value != new.value) {
                let (name, at) = (before.name(db), describe(&before.name_location(db)));
                return Err(format!(
                    "the `source:` of `{name}` at {at} would then give another value"
                ));
            }
        }
    }
    for (before, after) in files {
        for (&before, &after) in file_items(db, before).iter().zip(file_items(copy, after)) {
            if function(db, before).map(|code| dataflow_hash(code))
                != function(copy, after).map(|code| dataflow_hash(code))
            {
                let (name, at) = (before.name(db), describe(&before.name_location(db)));
                return Err(format!(
                    "that name is in use, so `{name}` at {at} would do something else"
                ));
            }
        }
    }
    Ok(())
}

/// What the host gives each entry and takes from it, and how that is wired, with no name in it.
fn game_dataflow(db: &dyn Db, game: &Game<'_>) -> Result<Vec<([usize; 3], u64)>, CompileError> {
    let package = game.non_source.package;
    let built = compile_game(db, package, &game.settings)?;
    let view = game.settings.view.as_deref().map(|it| compile_view(db, package, &built.tick, it));
    // A view that is broken before and after is no reason to refuse.
    let view = view.and_then(Result::ok);
    let outline = |EntryPoint { program, requires, state, produces, .. }: &EntryPoint| {
        let regions = [requires, state, produces].map(|it| it.as_record());
        let sizes = regions.map(|it| it.map_or(0, |record| record.fields().len()));
        (sizes, dataflow_hash(&program[program.root()].code))
    };
    let others = [&built.init, &built.reload, &view].into_iter().flatten();
    Ok([&built.tick].into_iter().chain(others).map(outline).collect())
}

/// Where a place of the copy is in the text that the user sees, which lacks the new `was:` lines.
fn map_to_original(place: &Location, edits: &[Edit]) -> Location {
    let (mut file, mut start) = (&place.file, place.range.start);
    for (at, text) in edits.iter().filter(|(at, _)| at.file.path == place.file.path) {
        file = &at.file;
        if at.range.start < start {
            start = (start + at.range.len()).saturating_sub(text.len()).max(at.range.start);
        }
    }
    Location { file: file.clone(), range: start..start }
}

fn describe(location: &Location) -> String {
    let name = location.file.path.file_name().unwrap_or_default().to_string_lossy();
    format!("{name}:{}", location.file.position(location.range.start).line)
}

/// A hash of what a function reads, calls and writes, with no name in it.
fn dataflow_hash(function: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    for outer in &function.body {
        outer.walk(&mut |statement| {
            discriminant(&statement.kind).hash(&mut hasher);
            let (places, exprs) = statement.operands();
            places.iter().for_each(|place| place.local.hash(&mut hasher));
            let indices = places.iter().flat_map(|place| &place.path).filter_map(Projection::index);
            indices
                .chain(exprs)
                .for_each(|expr| expr.walk(&mut |part| hash_node(part, &mut hasher)));
        });
    }
    hasher.finish()
}

fn hash_node(expr: &Expr, hasher: &mut FxHasher) {
    discriminant(&expr.kind).hash(hasher);
    match &expr.kind {
        // `x as string` gives a member's name, whatever that is.
        ExprKind::Constant(_) if *expr.ty.innermost() == Type::String => {}
        ExprKind::Constant(value) => value.hash(hasher),
        ExprKind::Member(position, _) => position.hash(hasher),
        ExprKind::Project(_, step) if let Projection::MemberField { member, field } = **step => {
            (member, field).hash(hasher)
        }
        ExprKind::Local(local) => local.hash(hasher),
        ExprKind::Call(call) => call.callee.hash(hasher),
        ExprKind::Project(_, step) if let Projection::Field(position) = **step => {
            position.hash(hasher)
        }
        _ => {}
    }
}
