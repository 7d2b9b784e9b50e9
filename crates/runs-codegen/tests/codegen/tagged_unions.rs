//! Members of an enum share their memory, and in registers the words that it is split into.

use std::sync::Arc;

use fastrand::Rng;
use runs_codegen::dump_mir;
use runs_ir::StmtKind;
use runs_value::{Region, Value};

use crate::generator::{NUMBER_DECLARATIONS, NUMBERS};
use crate::{EnginePair, analyze, generator, processor};

/// Runs a body on two random values of an enum `e`: one alone and some in a list.
#[track_caller]
fn check(declarations: &str, body: &str) {
    for is_small in [true, false] {
        let source = format!(
            "{declarations}\nnetwork tick\n  state:\n    one: e\n    many: e[2]\n    n: int\n    i: uint8\n  \
             phases:\n    - iterate: 2\n      phases:\n        - processor: f\n{}",
            processor("f", &["one: e", "many: e[2]", "n: int"], body, is_small)
        );
        let (mut pair, mut rng) = (EnginePair::of(&source), Rng::with_seed(1));
        let finished = (0..40).filter(|_| {
            pair.set(Region::State, &generator::value(&mut rng, &pair.entry.state));
            pair.tick().is_ok()
        });
        assert_ne!(finished.count(), 0, "{body}");
    }
}

#[test]
fn every_kind_of_number_shares_a_word_with_its_neighbours_and_with_other_members() {
    for (number, other) in NUMBERS.iter().zip(["float", "int", "float32"].iter().cycle()) {
        let declarations = format!(
            "{NUMBER_DECLARATIONS}enum e\n  a(x: {number}, y: {number}, z: bool, w: {number}?)\n  b(x: {other})\n  c"
        );
        let body = "let spare = many[i % 2]\nmatch one:\n  a:\n    one.y = -one.x\n    one.z = one.w == one.x\n    \
                    many[0] = a(one.y, one.w ?? 1, one.z, one.x)\n  b:\n    one.x = min(one.x, 3)\n  c:\n    one = spare\n\
                    n = (one == many[1]) as int";
        check(&declarations, body);
    }
}

const NESTED: &str = "
enum inner
  small(x: int8, y: uint8)
  named(name: string)
record pair
  left: inner
  right: inner?
enum e
  wide(x: float, y: int)
  both(flag: bool, pair: pair)
";

#[test]
fn an_enum_in_an_enum_is_packed_into_the_same_words() {
    check(
        NESTED,
        "if one is both and one.pair.left is small:\n  one.pair.left.x -= 1\n  one.pair.right = one.pair.left\n\
         elif one is both:\n  many[1] = both(one.flag, one.pair with { left = small(-1, i) })\nelse:\n  one = many[0]",
    );
}

#[test]
fn a_small_one_is_never_in_memory() {
    let source = format!(
        "{NESTED}processor tick(inout one: e, other: e)\n  if one != other:\n    one = wide(1, 2)\n"
    );
    let text: String =
        dump_mir(&analyze(&source).unwrap()).unwrap().iter().map(ToString::to_string).collect();
    assert!(text.contains("Extract") && !text.contains(": e") && !text.contains("<-"), "{text}");
}

/// Each member has a list where another has something else.
const LISTS: &str = "
enum e
  numbers(xs: int[max: 40], last: int)
  words(first: string, names: string[max: 90])
  empty
";

#[test]
fn a_field_that_was_read_outlives_its_member() {
    for body in [
        "if one is numbers:\n  let xs = one.xs\n  one = words(\"a\", [\"b\", \"c\"])\n  many[0] = numbers(xs, len(xs))",
        "if one is words:\n  one = numbers([len(one.names), 7], 0)\nif one is numbers:\n  n = len(one.xs)",
        "let old = one\nif one is numbers:\n  list:push(one.xs, 1)\n  one.last = 2\nmany[1] = old",
        "for _ in range(i % 4):\n  if one is numbers:\n    n = len(one.xs)\n    one = many[0]\n  elif one is words:\n    one = numbers([1], len(one.names))",
        "let xs: int[max: 40] = [1, 2]\nif one is numbers:\n  xs = one.xs\nn = 9 / (i as int % 2)\none = numbers(xs, 0)",
        "n = (one == many[0]) as int + (many[0] != many[1]) as int\nlist:swap(many, 0, 1)",
    ] {
        check(LISTS, body);
    }
}

#[test]
fn constants_that_differ_only_in_their_member_are_kept_apart() {
    let declarations = "enum e\n  full(xs: int[max: 2])\n  left\n  right\nconst LEFT: e = left\nconst RIGHT: e = right";
    check(declarations, "many[0] = LEFT\nmany[1] = RIGHT");
}

#[test]
fn a_write_back_is_skipped_once_its_member_is_gone() {
    for more in ["", "  third(xs: int[max: 3])"] {
        let mut entry = analyze(&format!(
            "enum e\n  first(x: int)\n  second(y: float)\n{more}\n\
             processor change(inout whole: e, inout part: int)\n  whole = second(0.5)\n  part = 77\n\
             processor tick(inout one: e, inout other: e)\n  if one is first:\n    change(other, one.x)\n"
        ))
        .unwrap();
        // The analyzer refuses two writes that are certain to overlap.
        let root = Arc::make_mut(&mut entry.program).functions.last_mut().unwrap();
        Arc::make_mut(&mut root.code).body.last_mut().unwrap().walk_mut(&mut |statement| {
            if let StmtKind::Call { writes, .. } = &mut statement.kind {
                writes[0].place = writes[1].place.local.into();
            }
        });
        let mut pair = EnginePair::new(entry);
        pair.tick().unwrap();
        let expected = Value::tagged(1, vec![Value::Float(0.5)]);
        assert_eq!(pair.memories[1].field(Region::State, "one"), Some(expected));
    }
}
