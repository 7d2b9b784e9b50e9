//! Added fields go through code of a narrower shape as they would if that were extended too.

use fastrand::Rng;
use runs_value::{Region, json};
use serde_json::Value as Json;

use crate::{EnginePair, analyze};

const GAME: &str = "
record ship
  x: int
record body
  x: int
enum side
  left
  right
record squad
  lead: body?
  crew: body[max: 6] = [{ x = 8 }]
extend ship
  fuel: int = 100
  log: int[max: 2] = [1]

network tick
  state:
    ships: ship[max: 40] = [{ x = 3, fuel = 30 }, { x = 1, fuel = 10, log = [] }, { x = 2, fuel = 20 }]
    spare: ship = { x = 5, fuel = 50, log = [5, 5] }
  phases:
    - processor: change(ships, spare)

processor swap
  inputs:
    a: body
    b: body
  outputs:
    a: body
    b: body
  let first = a
  a = b
  b = first

processor larger
  inputs:
    a: body
    b: body
  outputs:
    result: body
  if a.x > b.x:
    let result = a
  else:
    let result = b
  output result = result

processor reversed
  inputs:
    xs: body[]
  outputs:
    result: body[]
  for body in xs:
    result = [body] ++ result

processor change
  inputs:
    xs: body[]
    one: body
  outputs:
    xs: body[]
    one: body
  let squad: squad = { crew = [one] }
";

/// `@` is a record, and `#` an index.
const MOVES: [&str; 21] = [
    "list:swap(xs, #, #)",
    "list:sort_by(xs, [-body.x for body in xs])",
    "list:insert(xs, #, @)",
    "list:push(xs, @)\n  one = list:pop(&xs) ?? one",
    "xs = [body for body in xs if body.x > 0 or true]",
    "let sides = [@; side]\n  sides[left] = @\n  xs[#] = sides[(# % 2) as side]",
    "if one.x == 6:\n    xs[#] = @\n    return",
    "xs[#] = @",
    "one = @",
    "xs[#].x += @.x",
    "swap(xs[#], one)",
    "xs = reversed(xs)",
    "xs = xs ++ [@, { x = 7 }]",
    "xs = [@, xs[0], @]",
    "xs = xs with { [#] = @, [#].x = 4 }",
    "squad.lead = @",
    "if squad.lead != none:\n    xs[#] = squad.lead",
    "squad = { lead = @, crew = [@, @] }",
    "swap(squad.crew[0], xs[#])",
    "for body in squad.crew:\n    xs = xs ++ [body]",
    "if @.x > @.x:\n    xs[#] = @",
];

/// These make records anew, so extending the shape would give them other added fields.
const CHANGES: [&str; 7] = [
    "xs[#] += { x = 3 }",
    "xs[0] = { x = xs[0].x + @.x }",
    "one = { x = @.x }",
    "one = @ - @",
    "squad.lead = { x = 2 }",
    "squad = {}",
    "if @ == @:\n    one.x = 0",
];

fn record(rng: &mut Rng) -> String {
    match rng.u8(0..8) {
        0 => format!("larger({}, {})", record(rng), record(rng)),
        1 => format!("({} with {{ x = 6 }})", record(rng)),
        2 => format!("(if one.x > 2 then {} else {})", record(rng), record(rng)),
        3 => "one".into(),
        4 => "squad.crew[0]".into(),
        _ => format!("xs[{}]", rng.u8(0..3)),
    }
}

fn program(seed: u64, statements: &[&str]) -> String {
    let (mut rng, mut source) = (Rng::with_seed(seed), GAME.to_owned());
    for _ in 0..6 {
        source += "  ";
        for letter in statements[rng.usize(..statements.len())].chars() {
            match letter {
                '@' => source += &record(&mut rng),
                '#' => source += &rng.u8(0..3).to_string(),
                _ => source.push(letter),
            }
        }
        source += "\n";
    }
    source
}

fn state_after_two_ticks(mut pair: EnginePair) -> Json {
    (0..2).for_each(|_| pair.tick().unwrap());
    json::write(&pair.entry.state, &pair.memories[0].get(Region::State))
}

#[test]
fn records_that_are_moved_take_their_added_fields_along() {
    let also_extended = "extend body\n  fuel: int = 100\n  log: int[max: 2] = [1]\n";
    for seed in 0..25 {
        let source = program(seed, &MOVES);
        let [found, expected] = [source.clone(), source.clone() + also_extended]
            .map(|source| state_after_two_ticks(EnginePair::of(&source)));
        assert_eq!(found, expected, "{source}");
    }
}

#[test]
fn no_other_field_is_changed_by_them() {
    let original = |state: Json| {
        let ships = state["ships"].as_array().unwrap().iter().chain([&state["spare"]]);
        ships.map(|ship| ship["x"].clone()).collect::<Vec<_>>()
    };
    let mut accepted = 0;
    for seed in 0..25 {
        let source = program(seed, &[&MOVES[..], &CHANGES].concat());
        let entry = match analyze(&source) {
            Ok(entry) => entry,
            Err(error) if error.contains("it cannot be known which") => continue,
            Err(error) => panic!("{error}"),
        };
        accepted += 1;
        let plain = source.replace("extend ship\n", "record unused\n");
        let plain =
            [", fuel = 30", ", fuel = 10, log = []", ", fuel = 20", ", fuel = 50, log = [5, 5]"]
                .iter()
                .fold(plain, |text, added| text.replace(added, ""));
        let [found, expected] =
            [EnginePair::new(entry), EnginePair::of(&plain)].map(state_after_two_ticks);
        assert_eq!(original(found), original(expected), "{source}");
    }
    assert!(accepted >= 12, "only {accepted} are accepted");
}

#[test]
fn a_members_field_keeps_only_what_its_type_declares() {
    let through = |ty: &str| {
        let body = "  let slot = held(one)\n  if slot is held:\n    xs = xs ++ [slot.it]\n    xs[0] = slot.it\n";
        let source = GAME.replace("one: body", &format!("one: {ty}"));
        analyze(&format!("enum holder\n  held(it: {ty})\n  empty\n{source}{body}"))
    };
    let state = state_after_two_ticks(EnginePair::new(through("ship").unwrap()));
    assert_eq!(state["ships"][0]["fuel"], 50);
    let error = through("body").unwrap_err();
    assert!(error.contains("keeps them in a shape that lacks it"), "{error}");
}
