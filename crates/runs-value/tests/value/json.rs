//! Values to and from JSON.

use runs_value::{Bits, Repr, Type, json};

use crate::{FIXED, WORD, fleet};

/// Each line is `JSON => how it is written back, or the error`.
#[track_caller]
pub(crate) fn check(ty: &Type, cases: &str) {
    for (text, expected) in cases.trim().lines().map(|case| case.split_once(" => ").unwrap()) {
        let found = json::read(ty, &text.parse().unwrap()).map(|value| {
            let written = json::write(ty, &value).to_string();
            assert_eq!(crate::read(ty, &written), value, "{written} does not read back");
            written
        });
        assert_eq!(found.unwrap_or_else(|error| error.to_string()), expected, "{text}");
    }
}

#[test]
fn integers() {
    check(
        &Type::INT,
        r#"
        3.0 => 3
        1e2 => 100
        -0 => 0
        1500e-2 => 15
        0e999999999999999999999 => 0
        -9223372036854775808 => -9223372036854775808
        1.5 => 1.5 is not a whole number, which `int` needs
        1e-99 => 1e-99 is not a whole number, which `int` needs
        "-0" => expected a number (`int`), found "-0"
    "#,
    );
    check(
        &Type::number(Repr::Bits(Bits::unsigned(64))),
        "
        18446744073709551615 => 18446744073709551615
        -1 => -1 is out of range for `uint64`, which holds 0 to 18446744073709551615
    ",
    );
    check(
        &WORD,
        r#"
        "-0" => "-0"
        -131071 => -131071
        -131072 => -131072 is out of range for `int18`, which holds -131071 to 131071
    "#,
    );
    assert!(json::read(&Type::INT, &"1e999999999999".parse().unwrap()).is_err());
}

#[test]
fn fixed_point_rounds_to_even() {
    check(
        &FIXED,
        "
        2 => 2.0
        0.1 => 0.100006103515625
        -0.0000152587890625 => -0.0000152587890625
        0.00000762939453125 => 0.0
        0.00002288818359375 => 0.000030517578125
        0.00000762939453125000000000000000000000000000000000001 => 0.0000152587890625
        32768 => 32768 is out of range for `fixed16`, which holds -32768.0 to 32767.9999847412109375
    ",
    );
}

#[test]
fn floats() {
    check(
        &Type::FLOAT,
        r#"
        3 => 3.0
        -0.0 => -0.0
        5e-324 => 5e-324
        "NaN" => "NaN"
        "-Infinity" => "-Infinity"
        1e+999 => 1e+999 is out of range for `float`
    "#,
    );
    check(
        &Type::number(Repr::Float32),
        "
        0.1 => 0.10000000149011612
        1e+39 => 1e+39 is out of range for `float32`
    ",
    );
}

#[test]
fn mistakes_are_named_by_path() {
    check(
        &fleet(),
        r#"
        {"ships": [{}, {"feul": 1}]} => `ships[1].feul`: unknown key; did you mean `fuel`?
        {"zzz": 1} => `zzz`: unknown key; the choices are `ships`, `pair`
        {"ships": [{"mode": "Flying"}]} => `ships[0].mode`: `mode` has no member `Flying`; did you mean `flying`?
        {"ships": [{"name": 1}]} => `ships[0].name`: expected a string, found 1
        {"ships": [{}, {}, {}, {}]} => `ships`: expected a length of at most 3, found 4
        {"pair": []} => `pair`: expected a length of exactly 2, found 0
    "#,
    );
}
