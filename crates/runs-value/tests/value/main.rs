//! Values as hosts see them: in JSON, in flat memory, in a hash and on a line.

mod enums;
mod json;
mod memory;
mod quick_hash;
mod traversal;

use std::sync::Arc;

use runs_value::{Bits, Bound, DeclName, Encoding, EnumType, Field, Repr, Type, Value, state_hash};

const FIXED: Type = Type::number(Repr::Bits(Bits::FIXED16));
const WORD: Type =
    Type::number(Repr::Bits(Bits { encoding: Encoding::OnesComplement, ..Bits::signed(18) }));

fn record<const N: usize>(fields: [(&str, Type); N]) -> Type {
    Type::shape(fields.map(|(name, ty)| Field::new(name.into(), ty)).into())
}

fn enumeration(members: [&str; 2]) -> Type {
    let name = DeclName { package: "".into(), qualified: "mode".into() };
    Type::Enum(Arc::new(EnumType::new(name, members.map(Into::into).into())))
}

/// `{ ships: ship[max: 3], pair: ship[2] }`
fn fleet() -> Type {
    let fuel = Field { default: Some(Value::Int(100)), ..Field::new("fuel".into(), WORD) };
    let rest = [
        ("mode", enumeration(["idle", "flying"])),
        ("name", Type::String.optional()),
        ("x", FIXED),
    ];
    let ship = Type::shape(
        [fuel].into_iter().chain(rest.map(|(name, ty)| Field::new(name.into(), ty))).collect(),
    );
    record([
        ("ships", Type::list(ship.clone(), Bound::AtMost(3))),
        ("pair", Type::list(ship, Bound::Exactly(2))),
    ])
}

fn read(ty: &Type, text: &str) -> Value {
    runs_value::json::read(ty, &text.parse().unwrap()).unwrap()
}

#[test]
fn a_value_on_one_line() {
    let value = read(&fleet(), r#"{"ships": [{"fuel": "-0", "name": "a\"b", "x": -1.5}]}"#);
    let line = value.display(&fleet());
    assert!(line.starts_with(
        r#"{ ships = [{ fuel = -0, mode = idle, name = "a\"b", x = -1.5 }], pair = [{ fuel = 100,"#
    ));
    let long = Type::list(Type::INT, Bound::Exactly(100_000));
    assert_eq!(long.default_value().display(&long), format!("[{}0...", "0, ".repeat(66)));
}

#[test]
fn the_hash_is_of_the_documented_bytes() {
    let hash = |ty: &Type, value| {
        let mut flat = runs_value::FlatBuf::zeroed(ty.clone()).unwrap();
        flat.flat_mut().set(value);
        state_hash(flat.flat())
    };
    let ty = record([
        ("b", Type::list(Type::FLOAT.optional(), Bound::AtMost(9))),
        ("a", enumeration(["x", "on"])),
    ]);
    let bytes: [&[u8]; 5] = [
        &2_u64.to_le_bytes(),
        b"on",
        &2_u64.to_le_bytes(),
        &[0, 1],
        &0x7ff8_0000_0000_0000_u64.to_le_bytes(),
    ];
    let value = Value::record(vec![
        Value::list(vec![Value::None, Value::Float(-f64::NAN)]),
        Value::Member(1),
    ]);
    assert_eq!(hash(&ty, &value), blake3::hash(&bytes.concat()).to_string());
    let minus_one = Value::Int(-1);
    assert_eq!(hash(&WORD, &minus_one), blake3::hash(&[0xff; 8]).to_string());
}
