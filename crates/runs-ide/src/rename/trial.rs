//! Trying a rename on a copy of the workspace.
//!
//! A new name can clash, which shows as a new diagnostic. It can also hide another name or catch
//! an output that was meant for elsewhere, which shows only in the IR.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use runs_analysis::{
    Code, Copies, Database, Db, Dependency, File, ItemKind, Location, file_diagnostics, file_items,
    function, is_variant, packages_seen_from,
};
use runs_ir::{Expr, ExprKind, Function, Projection, SourceFile};
use rustc_hash::{FxHashMap, FxHasher};
use salsa::Setter;

use super::Companions;
use super::manifest::replacements;

/// Says what would go wrong if the second name were written at these places.
pub(super) fn run(
    db: &dyn Db,
    packages: &[Companions],
    places: &[Location],
    names: [&str; 2],
) -> Result<(), String> {
    let (copy, files) = renamed_copy(db, packages, places, names[1]);
    // Only a Network can use a name without spelling it.
    let may_change = |&(before, _): &(File, File)| {
        let is_network = |kind| matches!(kind, ItemKind::Network | ItemKind::SubNetwork);
        names.iter().any(|name| before.source(db).text.contains(name))
            || before.source(db).text.contains("source")
            || file_items(db, before).iter().any(|item| is_network(item.kind(db)))
    };
    let mut files: Vec<_> = files.into_iter().filter(may_change).collect();
    // A clash is the cause of whatever else goes wrong, so it is the one to tell of.
    files.sort_by_key(|&(_, after)| {
        file_diagnostics(&copy, after).iter().all(|found| found.code != Code::DuplicateName)
    });
    for &(before, after) in &files {
        let mut known: Vec<_> =
            file_diagnostics(db, before).iter().map(|known| known.code).collect();
        let mut errors: Vec<_> =
            file_diagnostics(&copy, after).iter().filter(|found| found.is_error()).collect();
        errors.sort_by_key(|error| error.code != Code::DuplicateName);
        for error in errors {
            match known.iter().position(|&code| code == error.code) {
                Some(position) => drop(known.swap_remove(position)),
                None => return Err(format!("{}, at {}", error.message, describe(&error.location))),
            }
        }
    }
    for (before, after) in files {
        for (&before, &after) in file_items(db, before).iter().zip(file_items(&copy, after)) {
            if function(db, before).map(|code| wiring(code))
                != function(&copy, after).map(|code| wiring(code))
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

/// The copy, and each file beside its counterpart there.
fn renamed_copy(
    db: &dyn Db,
    packages: &[Companions],
    places: &[Location],
    new: &str,
) -> (Database, Vec<(File, File)>) {
    let mut by_path = FxHashMap::<_, Vec<_>>::default();
    places
        .iter()
        .for_each(|place| by_path.entry(&place.file.path).or_default().push(place.range.clone()));
    let renamed = |file: &SourceFile| {
        let mut text = file.text.to_string();
        by_path
            .get(&file.path)
            .into_iter()
            .flatten()
            .rev()
            .for_each(|range| text.replace_range(range.clone(), new));
        text
    };
    let mut copy = Database::default();
    let counterparts: FxHashMap<_, _> = (packages.iter().map(|companions| companions.package))
        .map(|package| {
            (package.key(db), copy.add_package(package.key(db), package.prefix(db).as_deref()))
        })
        .collect();
    let mut pairs = Vec::new();
    for companions in packages {
        let (package, counterpart) = (companions.package, counterparts[companions.package.key(db)]);
        let create = |file: &File| {
            File::create(
                &copy,
                counterpart,
                file.source(db).path.clone(),
                &renamed(file.source(db)),
            )
        };
        let files: Vec<_> = package.files(db).iter().map(create).collect();
        pairs.extend(package.files(db).iter().copied().zip(files.iter().copied()));
        let dependencies =
            package.dependencies(db).iter().map(|Dependency { prefix, package }| Dependency {
                prefix: prefix.clone(),
                package: package.and_then(|package| counterparts.get(package.key(db)).copied()),
            });
        let data = package.data(db).iter().map(|(path, text)| {
            (
                path.clone(),
                companions
                    .data_file(db, path)
                    .map_or(text.clone(), |file| Ok(renamed(&file).into())),
            )
        });
        counterpart.set_files(&mut copy).to(files);
        counterpart.set_dependencies(&mut copy).to(dependencies.collect());
        counterpart.set_list_limit(&mut copy).to(package.list_limit(db));
        counterpart.set_data(&mut copy).to(data.collect());
        counterpart.set_game_from(&mut copy).to(package.game_from(db).clone());
        let manifest = companions.manifest.as_deref().map(renamed).unwrap_or_default();
        counterpart.set_replacements(&mut copy).to(replacements(&manifest));
    }
    let mut copies = Copies::default();
    for companions in packages.iter().filter(|it| is_variant(db, it.package)) {
        let counterpart = counterparts[companions.package.key(db)];
        let originals = counterpart.dependencies(&copy).clone();
        let varied = copies.update(&mut copy, counterpart, &originals);
        counterpart.set_dependencies(&mut copy).to(varied);
        let varied = packages_seen_from(db, companions.package).iter();
        let varied = varied.zip(packages_seen_from(&copy, counterpart));
        for (before, after) in varied.filter(|(before, _)| before.copied_for(db).is_some()) {
            pairs.extend(before.files(db).iter().copied().zip(after.files(&copy).iter().copied()));
        }
    }
    (copy, pairs)
}

fn describe(location: &Location) -> String {
    let name = location.file.path.file_name().unwrap_or_default().to_string_lossy();
    format!("{name}:{}", location.file.position(location.range.start).line)
}

/// A hash of what a function reads, calls and writes, with no name in it.
fn wiring(function: &Function) -> u64 {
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
        ExprKind::Constant(value) => value.hash(hasher),
        ExprKind::Local(local) => local.hash(hasher),
        ExprKind::Call(call) => call.callee.hash(hasher),
        ExprKind::Project(_, step) if let Projection::Field(position) = **step => {
            position.hash(hasher)
        }
        _ => {}
    }
}
