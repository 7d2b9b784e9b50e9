//! Each test gives source with a `$0` for the cursor, and shows what the editor would get.

mod annotations;
mod cards;
mod completion;
mod fixes;
mod navigation;
mod rename;
mod robustness;

use runs_analysis::{Database, Dependency, File, Location, Package, file_diagnostics};
use runs_ide::FilePosition;
use salsa::Setter;

/// The package `game`, which sees a package with the prefix `physics` as `phys`.
struct Fixture {
    db: Database,
    packages: [Package; 2],
    position: FilePosition,
}

const PHYSICS: &str = "\
# Anything that moves.
record body
  position: vec2 # Where it is.
  velocity: vec2

# Moves a body on by one step.
processor step
  inputs:
    body: body
    seconds: float # How long the step is.
  outputs:
    body: body
  body.position += body.velocity * seconds
";

const SHIPS: &str = "\
# What a ship is doing.
enum mode
  idle
  flying # Under way.
  wrecked

record ship
  scope: internal
  fields:
    mode: mode
    # Burns away.
    fuel: int32 = 100
    position: vec2
    velocity: vec2
    target: vec2?

const FLEET = 4

processor burn
  inputs:
    ship: ship
    cost: int32
  outputs:
    ship: ship
    stalled: bool
  ship.fuel -= cost
  output stalled = ship.fuel < 0
";

impl Fixture {
    fn new(main: &str) -> Fixture {
        Fixture::with_ships(main, SHIPS)
    }

    fn with_ships(main: &str, ships: &str) -> Fixture {
        let mut db = Database::default();
        let packages = ["game", "physics"].map(|prefix| db.add_package(prefix, Some(prefix)));
        let [game, physics] = packages;
        let mut position = None;
        let mut file = |package, path: &str, text: &str| {
            let file = File::create(&db, package, path.into(), &text.replace("$0", ""));
            position = position.or(text.find("$0").map(|offset| FilePosition { file, offset }));
            file
        };
        let files = vec![file(game, "main.runs", main), file(game, "ships.runs", ships)];
        let library = vec![file(physics, "physics.runs", PHYSICS)];
        let position = position.unwrap_or(FilePosition { file: files[0], offset: 0 });
        game.set_files(&mut db).to(files);
        game.set_dependencies(&mut db)
            .to(vec![Dependency { prefix: "phys".into(), package: Some(physics) }]);
        physics.set_files(&mut db).to(library);
        Fixture { db, packages, position }
    }

    fn text(&self) -> &str {
        &self.position.file.source(&self.db).text
    }

    fn files(&self) -> Vec<File> {
        self.packages.iter().flat_map(|package| package.files(&self.db)).copied().collect()
    }

    fn errors(&self) -> Vec<String> {
        let found = self.files().into_iter().flat_map(|file| file_diagnostics(&self.db, file));
        found.filter(|found| found.is_error()).map(|found| found.message.clone()).collect()
    }

    /// Makes the edits, and gives each line that is new, under its file's name.
    fn apply(&mut self, edits: &[(Location, String)]) -> String {
        let mut shown = String::new();
        for file in self.files() {
            let old = file.source(&self.db).clone();
            let mut own: Vec<_> = edits.iter().filter(|(at, _)| at.file == old).collect();
            own.sort_by_key(|(at, _)| at.range.start);
            let mut new = old.text.to_string();
            own.iter().rev().for_each(|(at, text)| new.replace_range(at.range.clone(), text));
            let mut kept: Vec<_> = old.text.lines().collect();
            for line in new.lines() {
                match kept.iter().position(|other| *other == line) {
                    Some(position) => drop(kept.remove(position)),
                    None => shown += &format!("{}|{line}\n", old.path.display()),
                }
            }
            file.set_text(&mut self.db, &new);
        }
        shown
    }
}

/// Such as `ships.runs: fuel: «int32» = 100`.
fn shown(Location { file, range }: &Location) -> String {
    let (before, after) =
        (file.text[..range.start].rsplit('\n').next(), file.text[range.end..].lines().next());
    let name = file.path.file_name().unwrap().display();
    format!(
        "{name}: {}«{}»{}\n",
        before.unwrap().trim_start(),
        &file.text[range.clone()],
        after.unwrap_or_default()
    )
}

/// A Processor with these lines for a body.
fn in_body(lines: &str) -> String {
    let header =
        "processor steer\n  inputs:\n    ship: ship\n    turn: float\n  outputs:\n    ship: ship\n";
    lines.lines().fold(header.to_owned(), |text, line| format!("{text}  {line}\n"))
}

/// A Network with these lines for phases.
fn in_phases(lines: &str) -> String {
    let header = "network tick\n  requires:\n    seconds: float\n  state:\n    ships: ship[FLEET]\n    cost: int32\n  phases:\n";
    lines.lines().fold(header.to_owned(), |text, line| format!("{text}    {line}\n"))
}

/// A dispatch over ships with these lines for arcs.
fn in_arcs(lines: &str) -> String {
    in_phases(&lines.lines().fold("- dispatch: ships\n  arcs:\n".to_owned(), |text, line| {
        format!("{text}    {line}\n")
    }))
}
