//! Tests of the three formats, on Networks compiled from source.

mod flow;
mod formats;

use runs_analysis::{Database, GameSettings, compile_game};
use runs_graph::Graph;

const DUEL: &str = include_str!("duel.runs");

/// The graph of `tick`.
fn graph(source: &str) -> Graph {
    let mut db = Database::default();
    let file = db.add_lone_file("a \"b\" & <c>.runs", source);
    let settings = GameSettings { tick: Some("tick".into()), ..GameSettings::default() };
    let game = compile_game(&db, file.package(&db), &settings).unwrap();
    Graph::new(&game.tick.program, &game.produced)
}
