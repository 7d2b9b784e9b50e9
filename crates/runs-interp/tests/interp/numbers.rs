//! What numbers do at their edges. Each answer is worked out from the language reference.

use runs_analysis::{Database, compile_expression};

const TYPES: &str = "\
type word\n  width: 18\n  complement: ones\n\
type nibble\n  width: 4\n\
type quarters\n  width: 8\n  fraction_bits: 2\n\
type ones_quarters\n  width: 8\n  complement: ones\n  fraction_bits: 2\n\
enum mode\n  idle\n  flying\n\
const MAX = 9223372036854775807\n";

/// Each line is `expression => value or fault`. `x:t` is `x`, passed through a Processor as a `t`,
/// so that nothing is worked out before the program runs.
#[track_caller]
fn check(cases: &str) {
    let types = "int int8 int64 uint8 uint16 uint64 float float32 fixed16 word nibble quarters ones_quarters";
    let identity = |ty| {
        format!(
            "processor to_{ty}\n  inputs:\n    a: {ty}\n  outputs:\n    b: {ty}\n  output b = a\n"
        )
    };
    let mut db = Database::default();
    let source = TYPES.to_owned() + &types.split(' ').map(identity).collect::<String>();
    let package = db.add_lone_file("numbers.runs", &source).package(&db);
    for (text, expected) in cases.trim().lines().map(|case| case.split_once(" => ").unwrap()) {
        let spell = |word: &str| match word.split_once(':') {
            Some((value, ty)) => format!("to_{ty}({value})"),
            None => word.into(),
        };
        let text = text.split_whitespace().map(spell).collect::<Vec<_>>().join(" ");
        let entry = compile_expression(&db, package, &[], &text, 100)
            .unwrap_or_else(|e| panic!("{text}: {e:?}"));
        let found = match runs_interp::call(&entry.program, Vec::new(), entry.budget) {
            Ok(values) => values[0].display(&entry.produces.as_record().unwrap().fields()[0].ty),
            Err(fault) => fault.kind.code().into(),
        };
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn int_is_exact() {
    check(
        "
        MAX:int + 1 => overflow
        -MAX:int - 1 => -9223372036854775808
        -( -MAX:int - 1) => overflow
        abs( -MAX:int - 1) => overflow
        ( -MAX:int - 1) / -1 => overflow
        ( -MAX:int - 1) % -1 => 0
        -7:int / 2 => -3
        -7:int % 2 => -1
        7:int % -2 => 1
        7:int % 0 => division-by-zero
        1:int << 62 => 4611686018427387904
        1:int << 63 => overflow
        -1:int << 63 => -9223372036854775808
        0:int << 1000 => 0
        -1:int << 1000 => overflow
        -5:int >> 1 => -3
        -5:int >> 1000 => -1
        1:int >> -1:int => negative-shift
    ",
    );
}

#[test]
fn sized_integers_wrap() {
    check(
        "
        127:int8 + 1 => -128
        -128:int8 / -1 => -128
        abs( -128:int8 ) => -128
        ( -MAX:int64 - 1) / -1 => -9223372036854775808
        - 1:uint8 => 255
        ~ 1:uint8 => 254
        7:nibble + 1 => -8
        1:int8 << 7 => -128
        1:int8 << 8 => 0
        -128:int8 >> 8 => -1
        255:uint8 >> 8 => 0
        1:int8 >>> 1 => -128
        1:uint16 >>> 17 => 32768
        3:nibble >>> 1 => -7
    ",
    );
}

#[test]
fn uint64_uses_its_top_bit() {
    check(
        "
        0:uint64 - 1 => 18446744073709551615
        ~ 0:uint64 * ~ 0:uint64 => 1
        ~ 0:uint64 / 2 => 9223372036854775807
        ~ 0:uint64 >> 63 => 1
        1:uint64 >>> 1 => 9223372036854775808
        ~ 0:uint64 > -1:int => true
        ~ 0:uint64 == -1:int => false
        ~ 0:uint64 as int => bad-conversion
        ~ 0:uint64 as int8 => -1
        ~ 0:uint64 as float => 1.8446744073709552e19
        1:uint8 << ~ 0:uint64 => 0
    ",
    );
}

#[test]
fn ones_complement_has_two_zeros() {
    check(
        "
        131071:word + 1 => -131071
        -131071:word - 1 => 131071
        5:word + -5 => 0
        - 0:word => -0
        ~ 5:word => -5
        - 0:word == 0 => true
        - 0:word < 0 => false
        - 0:word + - 0:word => 0
        abs( - 0:word ) => -0
        min( - 0:word , 0) => -0
        -1:word * 0 => 0
        512:word * 512 => 1
        -7:word / 2 => -3
        -6:word % 2 => 0
        1:word / - 0:word => division-by-zero
        -1:word >> 1 => -0
        -1:word << 1 => -3
        1:word >>> 1 => -131071
        1:word << - 0:word => 1
        262143:int as word => -0
        262142:int as word => -1
        262144:int as word => 1
        -262143:int as word => 0
        - 0:word as int => 0
        - 0:word as float => 0.0
        -1:word as uint8 => 255
    ",
    );
}

#[test]
fn fixed_point() {
    check(
        "
        0.25:quarters * 0.25 => 0.0
        -0.25:quarters * 0.25 => -0.25
        -0.25:ones_quarters * 0.25 => -0.25
        -0.25:quarters / 2 => 0.0
        1:quarters / 0.75 => 1.25
        1:quarters / 0 => division-by-zero
        31.75:quarters + 0.25 => -32.0
        31.75:ones_quarters + 0.25 => -31.75
        1:fixed16 >> 16 => 0.0000152587890625
        -1.75:quarters as int => -1
        -0.75:quarters as uint8 => 0
        -1:quarters as uint8 => bad-conversion
        33:int as quarters => -31.0
        32:int as ones_quarters => -31.75
        0.375:fixed16 as quarters => 0.5
        0.125:fixed16 as quarters => 0.0
        32:fixed16 as quarters => bad-conversion
        0.625:float as quarters => 0.5
        31.875:float as quarters => bad-conversion
        -32.125:float as quarters => -32.0
    ",
    );
}

#[test]
fn floats() {
    check(
        "
        0.1:float + 0.2 => 0.30000000000000004
        16777216:float32 + 1 => 16777216.0
        -1:float / 0 => -Infinity
        sqrt( -1:float ) => NaN
        floor( -0.5:float ) => -1.0
        abs( - 0:float ) => 0.0
        min( 0:float , - 0:float ) => 0.0
        min( 0:float / 0, 1) => NaN
        min(1, 0:float / 0) => 1.0
        [ 0:float / 0] == [ 0:float / 0] => false
        [ - 0:float ] == [ 0:float ] => true
        ( 0:float / 0) as int => bad-conversion
        -128.9:float as int8 => -128
        128:float as int8 => bad-conversion
        9223372036854775808.0:float as int => bad-conversion
        9223372036854775808.0:float as uint64 => 9223372036854775808
        1152921573326323713:int as float32 as int => 1152921642045800448
        1e300:float as float32 => Infinity
        mode.flying as int8 + true as int8 => 2
    ",
    );
}
