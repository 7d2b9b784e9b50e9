//! Every operation on every number type agrees on every pair of edge values.

use runs_value::{Region, Value};

use crate::EnginePair;
use crate::generator::{NUMBER_DECLARATIONS, NUMBERS, edges};

/// Tries each expression, with its type, on all edges of the inputs `a` and `b`.
fn check(a: &str, b: &str, expressions: &[(String, &str)]) {
    let mut source = format!(
        "{NUMBER_DECLARATIONS}processor tick\n  inputs:\n    which: int\n    a: {a}\n    b: {b}\n  outputs:\n"
    );
    source.extend(expressions.iter().enumerate().map(|(i, (_, ty))| format!("    r{i}: {ty}?\n")));
    for (i, (expression, _)) in expressions.iter().enumerate() {
        source += &format!("  output r{i} = if which == {i} then {expression} else none\n");
    }
    let mut pair = EnginePair::of(&source);
    let fields = pair.entry.requires.as_record().unwrap().fields();
    let [a, b] = [1, 2].map(|i| edges(fields[i].ty.repr().unwrap()));
    for (which, (expression, _)) in expressions.iter().enumerate() {
        let has_b = expression.split([' ', ')']).any(|word| word == "b");
        let b = b.iter().step_by(if has_b { 1 + b.len() / 40 * 4 } else { b.len() });
        for (b, a) in b.flat_map(|b| a.iter().map(move |a| (b, a))) {
            pair.set(
                Region::Requires,
                &Value::record(vec![Value::Int(which as i64), a.clone(), b.clone()]),
            );
            let _ = pair.tick();
        }
    }
}

fn is_integer(ty: &str) -> bool {
    !ty.contains("float") && !ty.contains("fixed")
}

#[test]
fn arithmetic() {
    for ty in NUMBERS {
        let mut all = vec![
            "a + b",
            "a - b",
            "a * b",
            "a / b",
            "a / 2",
            "min(a, b)",
            "max(a, b)",
            "-a",
            "abs(a)",
        ];
        all.extend(if ty.contains("float") {
            ["sqrt(a)", "floor(a)"]
        } else {
            ["~a", "a & b ^ (a | 1)"]
        });
        all.extend(is_integer(ty).then_some("a % b"));
        let tests = ["a < b", "a == b"].map(|test| (test.into(), "bool"));
        check(
            ty,
            ty,
            &all.into_iter().map(|text| (text.into(), ty)).chain(tests).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn shifts() {
    let counts = ["int", "uint64", "ones18"].into_iter().cycle();
    for (ty, count) in NUMBERS.into_iter().filter(|ty| !ty.contains("float")).zip(counts) {
        let shifts = ["a << b", "a >> b"].into_iter().chain((ty != "int").then_some("a >>> b"));
        check(ty, count, &shifts.map(|text| (text.into(), ty)).collect::<Vec<_>>());
    }
}

#[test]
fn casts() {
    for from in NUMBERS {
        check(from, "int", &NUMBERS.map(|to| (format!("a as {to}"), to)));
    }
}

#[test]
fn a_float_converts_if_its_whole_part_fits() {
    for to in NUMBERS.into_iter().filter(|ty| is_integer(ty)) {
        let mut pair = EnginePair::of(&format!(
            "{NUMBER_DECLARATIONS}processor tick\n  inputs:\n    a: float\n  outputs:\n    r: {to}\n  output r = a as {to}\n"
        ));
        let result = &pair.entry.produces.as_record().unwrap().fields()[0];
        let range = result.ty.repr().unwrap().bits().unwrap().range();
        for end in [*range.start() - 1, *range.start(), *range.end(), *range.end() + 1] {
            for a in [(end as f64).next_down(), end as f64, (end as f64).next_up()] {
                pair.set(Region::Requires, &Value::record(vec![Value::Float(a)]));
                assert_eq!(pair.tick().is_ok(), range.contains(&(a as i128)), "{a} as {to}");
            }
        }
    }
}

#[test]
fn uint64_beside_int() {
    let tests = ["==", "!=", "<", "<=", ">", ">="].map(|op| (format!("a {op} b"), "bool"));
    check("uint64", "int", &tests);
    check("int", "uint64", &tests);
}
