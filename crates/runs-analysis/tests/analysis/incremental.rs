//! What an edit reruns, read from salsa's own log of events.

use std::sync::{Arc, Mutex};

use runs_analysis::{Database, File, file_diagnostics, file_items, function, semantic_info_of};
use salsa::plumbing::AsId;
use salsa::{Database as _, DatabaseKeyIndex, EventKind};

use crate::package_of;

const SHIPS: &str = "\
const TANK = 100

record ship
  fuel: int = TANK

processor burn
  inputs:
    ship: ship
  outputs:
    ship: ship
  ship.fuel -= 1

processor refuel
  inputs:
    ship: ship
  outputs:
    ship: ship
  ship.fuel = TANK
";

const GAME: &str = "\
processor burn_twice
  inputs:
    ship: ship
  outputs:
    ship: ship
  burn(ship)
  burn(ship)

network tick
  state:
    ship: ship
  phases:
    - processor: burn_twice(ship)
    - processor: refuel(ship)
";

struct Watched {
    db: Database,
    files: Vec<File>,
    /// Each query that was looked at, and whether it ran.
    log: Arc<Mutex<Vec<(DatabaseKeyIndex, bool)>>>,
}

impl Watched {
    fn new(texts: &[String]) -> Watched {
        let log = Arc::<Mutex<Vec<_>>>::default();
        let writer = log.clone();
        let mut db = Database::with_event_log(move |event| match event.kind {
            EventKind::WillExecute { database_key } => {
                writer.lock().unwrap().push((database_key, true))
            }
            EventKind::DidValidateMemoizedValue { database_key } => {
                writer.lock().unwrap().push((database_key, false))
            }
            _ => {}
        });
        let (_, files) = package_of(&mut db, texts);
        assert!(files.iter().all(|&file| file_diagnostics(&db, file).is_empty()));
        Watched { db, files, log }
    }

    fn edit(&mut self, old: &str, new: &str) {
        let text = self.files[0].source(&self.db).text.replacen(old, new, 1);
        self.log.lock().unwrap().clear();
        self.files[0].set_text(&mut self.db, &text);
    }

    /// Such as `body of burn`, for each header and body that is inferred again.
    fn rechecked(&self) -> Vec<String> {
        self.files.iter().for_each(|&file| drop(file_diagnostics(&self.db, file).to_vec()));
        let items: Vec<_> =
            self.files.iter().flat_map(|&file| file_items(&self.db, file)).collect();
        let log = self.log.lock().unwrap().clone();
        let describe = |(key, ran): (DatabaseKeyIndex, bool)| {
            let query = self.db.ingredient_debug_name(key.ingredient_index());
            let item = items.iter().find(|item| item.as_id() == key.key_index())?;
            let part = query.strip_prefix("infer_").filter(|_| ran)?;
            Some(format!("{part} of {}", item.bare_name(&self.db)))
        };
        let mut rechecked: Vec<_> = log.into_iter().filter_map(describe).collect();
        rechecked.sort();
        rechecked
    }
}

#[track_caller]
fn check(old: &str, new: &str, expected: &[&str]) {
    let mut watched = Watched::new(&[SHIPS.into(), GAME.into()]);
    watched.edit(old, new);
    assert_eq!(watched.rechecked(), expected);
}

#[test]
fn an_edit_to_a_body_rechecks_that_body_alone() {
    check("ship.fuel -= 1", "ship.fuel -= 2", &["body of burn"]);
    check("ship.fuel -= 1", "let cost = TANK / 10\n  ship.fuel -= cost", &["body of burn"]);
    check("ship.fuel -= 1", "refuel(ship)", &["body of burn"]);
    check("ship.fuel -= 1", "ship.feul -= (", &["body of burn"]);
}

#[test]
fn moving_text_rechecks_nothing() {
    check("const TANK", "# How much a ship holds.\n\nconst TANK", &[]);
    check("ship.fuel -= 1", "ship.fuel   -=   (1) # Each tick.", &[]);
}

#[test]
fn a_new_declaration_disturbs_no_other() {
    check("record ship", "const OTHER = 1\n\nrecord ship", &["header of OTHER"]);
}

#[test]
fn an_edit_to_a_signature_rechecks_its_callers_and_no_further() {
    check(
        "    ship: ship\n  ship.fuel -= 1",
        "    ship: ship\n    _spare: int = 0\n  ship.fuel -= 1",
        &["body of burn", "body of burn_twice", "header of burn"],
    );
}

#[test]
fn a_keystroke_costs_the_same_in_any_size_of_package() {
    let queries_looked_at = |copies: usize| {
        let others = (0..copies)
            .map(|n| GAME.replace("twice", &format!("v{n}")).replace("tick", &format!("tick{n}")));
        let mut watched =
            Watched::new(&[SHIPS.into()].into_iter().chain(others).collect::<Vec<_>>());
        // The first edit of a file makes it volatile, which is paid for once.
        for (old, new) in [("-= 1", "-= 2"), ("-= 2", "-= tank"), ("-= tank", "-= TANK")] {
            watched.edit(old, new);
            file_diagnostics(&watched.db, watched.files[0]);
        }
        watched.log.lock().unwrap().len()
    };
    assert_eq!(queries_looked_at(3), queries_looked_at(60));
}

#[test]
fn diagnostics_and_the_editor_lower_nothing() {
    let watched = Watched::new(&[SHIPS.into(), GAME.into()]);
    let items = file_items(&watched.db, watched.files[1]);
    let lowered = || {
        let log = watched.log.lock().unwrap().clone();
        let queries =
            log.iter().map(|it| watched.db.ingredient_debug_name(it.0.ingredient_index()));
        queries.filter(|query| query.starts_with("lower_")).count()
    };
    assert!(items.iter().all(|&item| !semantic_info_of(&watched.db, item).types.is_empty()));
    assert_eq!(lowered(), 0);
    function(&watched.db, items[0]);
    assert_eq!(lowered(), 1);
}
