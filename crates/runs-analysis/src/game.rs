//! Finding a package's game: the declarations that `[game]` names, or else its one top-level
//! Network.

use indexmap::IndexSet;
use runs_text::suggest::did_you_mean;
use runs_value::{Bound, Type};

use crate::db::{Db, Package};
use crate::diagnostic::listing;
use crate::hir::ItemKind;
use crate::items::Item;
use crate::outline::namespace;
use crate::resolve::{declared_as, lookup, package_under};
use crate::shapes::map_open_bounds;
use crate::symbol_index::names_near;
use crate::variants::replacement_of;

/// How many elements a `T[]` output of a view holds, at least.
const VIEW_LIST_LIMIT: u32 = 1 << 16;

/// The view that a package's manifest names, if it can be run.
#[salsa::tracked]
pub(crate) fn view_of(db: &dyn Db, package: Package) -> Option<Item<'_>> {
    find_entry(db, package, package.game(db).view.as_deref()?).ok()
}

/// The type of the place that a view's output of this type is drawn from.
pub(crate) fn as_view_output(ty: &Type) -> Type {
    let mut limit = VIEW_LIST_LIMIT;
    map_open_bounds(ty, &mut |own| Bound::AtMost(own.max(std::mem::take(&mut limit))))
}

/// The tick and the `init` that a package's tests run, or why it has none.
#[salsa::tracked]
pub(crate) fn tested_game(
    db: &dyn Db,
    package: Package,
) -> Result<(Item<'_>, Option<Item<'_>>), String> {
    let game = package.game(db);
    let tick = find_tick(db, package, game.tick.as_deref())?;
    Ok((tick, game.init.as_deref().map(|name| find_entry(db, package, name)).transpose()?))
}

/// The declaration that is the tick: the one named, or else the only top-level Network of the
/// package whose game this is.
pub(crate) fn find_tick<'db>(
    db: &'db dyn Db,
    package: Package,
    name: Option<&str>,
) -> Result<Item<'db>, String> {
    if let Some(name) = name {
        return find_entry(db, package, name);
    }
    if let Some(base) = package.game_from(db).as_ref().and_then(|it| package_under(db, package, it))
        && base != package
    {
        return find_tick(db, base, None);
    }
    let networks =
        namespace(db, package).iter().filter(|(_, declared)| declared[0].kind == ItemKind::Network);
    let networks =
        networks.map(|(key, _)| after_replacement(db, declared_as(db, package, key.clone())[0]));
    let networks = Vec::from_iter(networks.collect::<IndexSet<_>>());
    let found = match networks[..] {
        [only] => return Ok(only),
        [] => "there is no top-level Network to run".to_owned(),
        _ => format!(
            "there are several top-level Networks, {}",
            listing(networks.iter().map(|item| item.name(db)))
        ),
    };
    Err(format!("{found}: name the tick with `tick` under `[game]` in runs.toml"))
}

/// The Processor or Network of that name, if a host can run it.
pub(crate) fn find_entry<'db>(
    db: &'db dyn Db,
    package: Package,
    name: &str,
) -> Result<Item<'db>, String> {
    match lookup(db, package, name).map(|item| after_replacement(db, item)) {
        Some(item) if !item.kind(db).is_code() => {
            Err(format!("`{name}` is {}, which cannot be run", item.kind(db).describe()))
        }
        Some(item) if item.is_generic(db) => Err(format!(
            "`{name}` is generic, so only a call can give it its types: call it from a Processor or a test"
        )),
        Some(item) => Ok(item),
        None => {
            let code = names_near(db, package, ItemKind::is_code, name).into_iter();
            let meant = did_you_mean(name, code.map(|other| other.written));
            let hint = meant.map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
            Err(format!("there is no Processor or Network called `{name}`{hint}"))
        }
    }
}

fn after_replacement<'db>(db: &'db dyn Db, named: Item<'db>) -> Item<'db> {
    replacement_of(db, named).unwrap_or(named)
}
