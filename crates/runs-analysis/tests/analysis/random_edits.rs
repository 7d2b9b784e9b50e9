//! After any edits, the incremental result is the fresh one.

use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use runs_analysis::{
    Database, File, file_diagnostics, file_items, function, item_type, semantic_info_of,
};

use crate::package_of;

const START: [&str; 4] = [
    "\
const SIZE = twice(2)
const START: ship = { mode = flying }

enum mode
  idle
  flying

record ship
  mode: mode
  fuel: int = SIZE * 10
  trail: int[max: SIZE]
  target: body?
",
    "\
record body
  fuel: int

processor twice
  inputs:
    n: int
  outputs:
    n: int
  n *= 2

processor burn
  inputs:
    body: body
    log: int[]
  outputs:
    body: body
    log: int[]
  for i in range(SIZE) from spent = 0:
    let spent = spent + twice(i)
  body.fuel -= spent
  log = log ++ [spent]
",
    "\
processor drain
  inputs:
    bodies: body[]
  outputs:
    bodies: body[]
  for i in range(len(bodies)):
    let spent = len(burn(&bodies[i], []))
    bodies[i].fuel = spent

network tick
  state:
    ships: ship[SIZE] = [START; SIZE]
    log: int[max: 9]
  phases:
    - dispatch: ships
      arcs:
        - guard: .mode == flying and .target == none
          processor: burn(., log)
        - guard: true
          skip: true
    - processor: drain(ships)
",
    "\
enum order
  wait
  move(by: int = twice(len(mode)), to: body? = none)

const RATE: int[mode] = { idle = 0, flying = cost(move(3)) }

processor larger[N: number](a: N, b: N) -> N
  return if b > a then b else a

processor cost(order: order) -> int
  match order:
    move:
      return larger(order.by, 1)
    wait:
      return 0

test \"ships burn fuel\"
  advance SIZE
  let left = [ship.fuel * RATE[ship.mode] for ship in ships if ship.mode is flying]
  expect list:pop(&left) ?? 0 < 40
",
];

#[derive(Debug, Clone)]
enum Edit {
    /// One word becomes another of the package, which makes and breaks cycles and clashes.
    Word(Index),
    DeleteLine,
    /// A line from anywhere goes before this one.
    CopyLine(Index),
    Cut(usize),
    Undo,
}

fn edit() -> impl Strategy<Value = (Index, Index, Edit)> {
    let kind = prop_oneof![
        4 => any::<Index>().prop_map(Edit::Word),
        1 => Just(Edit::DeleteLine),
        1 => any::<Index>().prop_map(Edit::CopyLine),
        1 => (1..9_usize).prop_map(Edit::Cut),
        2 => Just(Edit::Undo),
    ];
    (any::<Index>(), any::<Index>(), kind)
}

fn edited(text: &str, start: &str, at: Index, edit: &Edit) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric();
    let all = START.concat();
    let lines: Vec<_> = all.split_inclusive('\n').collect();
    let at = at.index(text.len() + 1);
    let (before, after) = text.split_at(at);
    let (line, next_line) = (
        before.rfind('\n').map_or(0, |end| end + 1),
        after.find('\n').map_or(text.len(), |end| at + end + 1),
    );
    match edit {
        Edit::Word(word) => {
            let words: Vec<_> =
                all.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty()).collect();
            [
                before.trim_end_matches(is_in_word),
                words[word.index(words.len())],
                after.trim_start_matches(is_in_word),
            ]
            .concat()
        }
        Edit::DeleteLine => [&text[..line], &text[next_line..]].concat(),
        Edit::CopyLine(copied) => {
            [&text[..line], lines[copied.index(lines.len())], &text[line..]].concat()
        }
        Edit::Cut(length) => [before, after.get(*length..).unwrap_or_default()].concat(),
        Edit::Undo => start.to_owned(),
    }
}

fn assert_same((a, a_files): (&Database, &[File]), (b, b_files): (&Database, &[File])) {
    for (&x, &y) in a_files.iter().zip(b_files) {
        let rendered = |db, file| {
            file_diagnostics(db, file)
                .iter()
                .map(|it| it.render(Path::new(""), false))
                .collect::<Vec<_>>()
        };
        assert_eq!(rendered(a, x), rendered(b, y));
        assert_eq!(file_items(a, x).len(), file_items(b, y).len());
        for (&x, &y) in file_items(a, x).iter().zip(file_items(b, y)) {
            assert_eq!(
                (item_type(a, x), function(a, x), semantic_info_of(a, x)),
                (item_type(b, y), function(b, y), semantic_info_of(b, y))
            );
        }
    }
}

#[test]
fn the_starting_package_is_clean() {
    let mut db = Database::default();
    let (_, files) = package_of(&mut db, &START);
    files.iter().for_each(|&file| assert_eq!(file_diagnostics(&db, file), []));
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn incremental_equals_fresh(edits in vec(edit(), 1..12)) {
        let mut texts = START.map(String::from);
        let mut db = Database::default();
        let (_, files) = package_of(&mut db, &texts);
        for (file, at, edit) in edits {
            let file = file.index(texts.len());
            texts[file] = edited(&texts[file], START[file], at, &edit);
            files[file].set_text(&mut db, &texts[file]);
            // Asking about the edited file first, as an editor does, varies the order of queries.
            file_diagnostics(&db, files[file]);
            let mut fresh = Database::default();
            let (_, fresh_files) = package_of(&mut fresh, &texts);
            assert_same((&db, &files), (&fresh, &fresh_files));
        }
    }
}
