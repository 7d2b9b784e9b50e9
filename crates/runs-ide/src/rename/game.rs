//! A package's entry points (`tick`, `init`, `reload` and `view`), and the name links between their
//! ports.

use indexmap::IndexSet;
use runs_analysis::{Db, GameSettings, Item, Symbol, tick_of};

use super::NonSourceFiles;
use crate::display::signature_of;

pub(super) struct Game<'a> {
    pub(super) non_source: &'a NonSourceFiles,
    /// The packages that it takes `[game]` and `[input]` from, nearest first.
    pub(super) bases: Vec<&'a NonSourceFiles>,
    /// Only the names are the manifest's.
    pub(super) settings: GameSettings,
    pub(super) tick: Option<Item<'a>>,
    init: Option<Item<'a>>,
    reload: Option<Item<'a>>,
    view: Option<Item<'a>>,
}

impl<'a> Game<'a> {
    pub(super) fn of(
        db: &'a dyn Db,
        packages: &'a [NonSourceFiles],
        non_source: &'a NonSourceFiles,
    ) -> Game<'a> {
        let [tick, init, reload, view] =
            ["tick", "init", "reload", "view"].map(|key| non_source.game_key(db, packages, key));
        let code = |name: Option<&str>| tick_of(db, non_source.package, name).ok();
        let base = |derived: &&'a NonSourceFiles| derived.base(db, packages);
        Game {
            non_source,
            bases: std::iter::successors(base(&non_source), base).collect(),
            tick: code(tick.as_deref()),
            init: init.as_deref().and_then(|name| code(Some(name))),
            reload: reload.as_deref().and_then(|name| code(Some(name))),
            view: view.as_deref().and_then(|name| code(Some(name))),
            settings: GameSettings { tick, init, reload, view, ..GameSettings::default() },
        }
    }

    /// The others are wired to the tick by name.
    pub(super) fn name_links(&self, db: &dyn Db) -> Vec<(Symbol, Symbol)> {
        let Some((tick, of_tick)) = self.tick.and_then(|it| Some((it, signature_of(db, it)?)))
        else {
            return Vec::new();
        };
        let mut links = Vec::new();
        for wired in [self.init, self.reload, self.view].into_iter().flatten() {
            let ports =
                signature_of(db, wired).into_iter().flat_map(|s| s.inputs.iter().chain(&s.outputs));
            for port in ports {
                let Some((_, state)) = of_tick.output(&port.name) else { continue };
                let [a, b] =
                    [wired, tick].map(|owner| Symbol::Part(owner.name(db), port.name.clone()));
                links
                    .extend([(a, b)].into_iter().chain(Symbol::shared_fields(&port.ty, &state.ty)));
            }
        }
        links
    }

    /// Whether the symbol is a port of an entry point.
    pub(super) fn has_port(&self, db: &dyn Db, symbol: &Symbol) -> bool {
        let mut entries = [self.tick, self.init, self.reload, self.view].into_iter().flatten();
        matches!(symbol, Symbol::Part(owner, _) if entries.any(|it| it.name(db) == *owner))
    }

    /// The host fills the input `seed` of `init` and of `reload`, unless the state has one.
    pub(super) fn check_keeps_seed(
        &self,
        db: &dyn Db,
        renamed: &IndexSet<Symbol>,
    ) -> Result<(), String> {
        let signature = |code: Option<Item<'a>>| signature_of(db, code?);
        let is_state = signature(self.tick).is_some_and(|it| it.output("seed").is_some());
        let takes_seed = |code: &Item<'a>| {
            !is_state && signature(Some(*code)).is_some_and(|it| it.input("seed").is_some())
        };
        let seeded = [self.init, self.reload].into_iter().flatten().filter(takes_seed);
        let mut names = seeded.map(|code| code.name(db));
        match names.find(|name| renamed.contains(&Symbol::Part(name.clone(), "seed".into()))) {
            Some(name) => Err(format!(
                "`seed` must keep its name, by which `{name}` is given the game's seed"
            )),
            None => Ok(()),
        }
    }
}
