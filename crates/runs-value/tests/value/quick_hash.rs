//! The hash that recordings store.

use std::collections::HashSet;

use runs_value::{Bound, QuickHasher, Region, Repr, Type, Value};
use serde_json::{Value as Json, json};

use crate::memory::memory;
use crate::{WORD, enumeration, fleet, record};

fn hash(ty: &Type, json: &Json) -> u64 {
    hash_of_last(ty, &[runs_value::json::read(ty, json).unwrap()])
}

/// The earlier values leave some of themselves in the memory's spare room.
pub(crate) fn hash_of_last(ty: &Type, values: &[Value]) -> u64 {
    let mut memory = memory(ty.clone()).unwrap();
    values.iter().for_each(|value| memory.set(Region::State, value).unwrap());
    QuickHasher::default().hash(&memory)
}

fn list_of(element: Type, bound: Bound) -> Type {
    record([("all", Type::list(element, bound))])
}

/// The first type's elements are summed as they lie, and the others' word by word.
#[test]
fn the_layout_does_not_matter() {
    let float32 = Type::number(Repr::Float32);
    let all = Vec::from_iter((0..700).map(|i| match i {
        300 => json!({"x": "NaN", "y": "Infinity", "n": 0}),
        _ => json!({"x": f64::from(i) / 4.0, "y": -0.0, "n": 350 - i}),
    }));
    let elements = [
        record([("x", Type::FLOAT), ("y", Type::FLOAT), ("n", Type::INT)]),
        record([("n", Type::INT), ("y", Type::FLOAT), ("x", Type::FLOAT)]),
        record([
            ("y", float32),
            ("n", Type::number(Repr::Bits(runs_value::Bits::signed(16)))),
            ("x", Type::FLOAT),
        ]),
    ];
    let bounds = [Bound::Exactly(700), Bound::AtMost(700), Bound::AtMost(5000)];
    let types = elements.into_iter().zip(bounds).map(|(element, bound)| list_of(element, bound));
    let hashes = HashSet::<_>::from_iter(types.map(|ty| hash(&ty, &json!({ "all": all }))));
    assert_eq!(hashes.len(), 1);

    let [one, other] = [["idle", "flying"], ["flying", "idle"]]
        .map(|members| hash(&record([("mode", enumeration(members))]), &json!({"mode": "idle"})));
    assert_eq!(one, other);
}

#[test]
fn spare_room_and_the_bits_of_a_nan_do_not_matter() {
    let ty = list_of(Type::FLOAT, Bound::AtMost(9));
    let state = |floats: &[f64]| {
        Value::record(vec![Value::list(floats.iter().copied().map(Value::Float).collect())])
    };
    let odd_nan = f64::from_bits(0xfff0_0000_0000_0001);
    assert_eq!(
        hash_of_last(&ty, &[state(&[7.0; 9]), state(&[1.0, odd_nan])]),
        hash_of_last(&ty, &[state(&[1.0, f64::NAN])])
    );
}

/// Sums of words miss these unless each place has a key of its own.
#[test]
fn moves_and_changes_of_sign_are_told_apart() {
    for (ty, zero, marks) in [
        (Type::INT, Value::Int(0), [1, -1, i64::MIN].map(Value::Int)),
        (Type::FLOAT, Value::Float(0.0), [2.0, -2.0, -0.0].map(Value::Float)),
    ] {
        let mut memory = memory(list_of(ty, Bound::Exactly(1024))).unwrap();
        let (mut hasher, mut seen) = (QuickHasher::default(), HashSet::new());
        let places = || (0..1024).step_by(64);
        for (a, b) in places().flat_map(|a| places().filter(move |&b| b > a).map(move |b| (a, b))) {
            for (first, second) in marks.iter().flat_map(|it| marks.iter().map(move |to| (it, to)))
            {
                let mut all = vec![zero.clone(); 1024];
                (all[a], all[b]) = (first.clone(), second.clone());
                memory.set_field(Region::State, "all", &Value::list(all)).unwrap();
                assert!(seen.insert(hasher.hash(&memory)), "{first:?} at {a}, {second:?} at {b}");
            }
        }
    }
}

#[test]
fn every_kind_of_part_counts() {
    let ships = [
        json!([]),
        json!([{}]),
        json!([{}, {}]),
        json!([{"fuel": 0}]),
        json!([{"fuel": "-0"}]),
        json!([{"mode": "flying"}]),
        json!([{"name": ""}]),
        json!([{"name": "ab"}]),
        json!([{"name": "ba"}]),
        json!([{"x": 0.5}]),
    ];
    let hashes = ships.each_ref().map(|ships| hash(&fleet(), &json!({ "ships": ships })));
    assert_eq!(HashSet::from(hashes).len(), ships.len());
}

#[test]
fn a_record_that_doubles_is_hashed_to_its_last_part() {
    let ty = (0..12).fold(WORD, |half, _| record([("a", half.clone()), ("b", half)]));
    let last = (0..12).fold(json!(1), |inner, _| json!({ "b": inner }));
    assert_ne!(hash(&ty, &last), hash(&ty, &json!({})));
}

/// Recordings hold these.
#[test]
fn it_stays_as_it_is() {
    let long = json!({ "all": Vec::from_iter(0..1000) });
    let wide = (0..8).fold(Type::Bool, |half, _| record([("a", half.clone()), ("b", half)]));
    let hashes = [
        hash(&fleet(), &json!({"ships": [{"name": "é", "x": -1.5}]})),
        hash(&list_of(Type::FLOAT, Bound::AtMost(1000)), &long),
        hash(&wide, &json!({})),
    ];
    assert_eq!(hashes, [0x63e3_34ca_f5ce_bd97, 0x2716_f5c4_db2f_3b86, 0x66e0_5fb8_316e_0f1a]);
}
