//! Enums with fields, and tables.

use std::collections::HashSet;

use runs_value::{
    Bound, DeclName, EnumMember, Field, FlatBuf, Layout, Region, Tree, Type, TypeTable, Value,
    json, state_hash,
};

use crate::json::check;
use crate::memory::memory;
use crate::quick_hash::hash_of_last;
use crate::{enumeration, read, record};

fn union<const N: usize>(members: [(&str, Vec<Field>); N]) -> Type {
    let members =
        members.map(|(name, fields)| EnumMember { name: name.into(), was: vec![], fields });
    Type::enumeration(DeclName { package: "".into(), qualified: "effect".into() }, members.into())
}

fn field(name: &str, ty: Type) -> Field {
    Field::new(name.into(), ty)
}

/// `draw(count: int = 1)`, `say(loud: bool, text: string)` and `skip`.
fn effect() -> Type {
    union([
        ("draw", vec![Field { default: Some(Value::Int(1)), ..field("count", Type::INT) }]),
        ("say", vec![field("loud", Type::Bool), field("text", Type::String)]),
        ("skip", vec![]),
    ])
}

fn table(element: Type, members: [&str; 2]) -> Type {
    let Type::Enum(keys) = enumeration(members) else { panic!("it has no fields") };
    Type::table(element, keys)
}

/// Both hashes of a state with one field.
fn hashes(ty: &Type, text: &str) -> (String, u64) {
    let state = record([("it", ty.clone())]);
    let value = Value::record(vec![read(ty, text)]);
    (state_hash(Tree { ty: &state, value: &value }), hash_of_last(&state, &[value]))
}

fn stream(ty: &Type, text: &str) -> Result<Value, String> {
    let mut buffer = FlatBuf::zeroed(ty.clone()).unwrap();
    let outcome =
        json::read_whole(&mut serde_json::Deserializer::from_str(text), buffer.flat_mut());
    outcome.unwrap().map(|()| buffer.flat().value()).map_err(|error| error.to_string())
}

#[test]
fn a_tagged_union_is_a_tag_and_its_largest_member() {
    assert_eq!(effect().layout(), Layout { size: 16, align: 8 });
    assert_eq!(effect().as_enum().unwrap().field_offset(1, 1), 12);
    let bytes = Type::list(Type::Bool, Bound::Exactly(5));
    let uneven = union([("a", vec![field("x", bytes)]), ("b", vec![field("x", Type::String)])]);
    assert_eq!(uneven.layout(), Layout { size: 12, align: 4 });
    assert!(matches!(union([("a", vec![]), ("b", vec![])]), Type::Enum(_)));
}

#[test]
fn it_starts_as_its_first_member() {
    let ty = record([("all", table(effect(), ["on", "off"]))]);
    let start = memory(ty.clone()).unwrap().get(Region::State);
    assert_eq!(start, ty.default_value());
    assert_eq!(start.display(&ty), "{ all = { on = draw(1), off = draw(1) } }");
    assert_eq!(ty.to_string(), "{ all: effect[mode] }");
}

#[test]
fn members_in_json() {
    check(
        &effect(),
        r#"
        "skip" => "skip"
        {"skip": {}} => "skip"
        "draw" => {"draw":{"count":1}}
        {"say": {"text": "hi"}} => {"say":{"loud":false,"text":"hi"}}
        "drew" => `effect` has no member `drew`; did you mean `draw`?
        {"draw": {"cont": 2}} => `draw.cont`: unknown key; did you mean `count`?
        {"draw": 2} => `draw`: expected an object (`{ count: int }`), found 2
        {"draw": {}, "skip": {}} => expected the name of a member of `effect`, or an object with that one key, found {"draw":{},"skip":{}}
    "#,
    );
}

#[test]
fn tables_in_json() {
    check(
        &table(Type::INT, ["a", "on"]),
        r#"
        {"on": 2} => {"a":0,"on":2}
        {"a": true} => `a`: expected a number (`int`), found true
        {"onn": 2} => `mode` has no member `onn`; did you mean `on`?
        [1, 2] => expected an object (`int[mode]`), found [1,2]
    "#,
    );
}

#[test]
fn streaming_leaves_nothing_out() {
    let ty = table(effect().optional(), ["a", "b"]);
    let whole = r#"{"b": "skip", "a": {"say": {"text": "hi", "loud": true}}}"#;
    assert_eq!(stream(&ty, whole), Ok(read(&ty, whole)));
    for (text, error) in [
        (r#"{"a": null}"#, "`b`: it is missing"),
        (r#"{"a": "draw"}"#, "`a.draw.count`: it is missing"),
        (r#"{"a": {"draw": {}}}"#, "`a.draw.count`: it is missing"),
        (r#"{"a": {"draw": {"count": 1}, "skip": {}}}"#, "found several keys"),
        (r#"{"a": {}}"#, "found {}"),
        ("[null, null]", "found an array"),
    ] {
        let found = stream(&ty, text).unwrap_err();
        assert!(found.ends_with(error), "{text}: {found}");
    }
}

#[test]
fn a_table_hashes_as_a_record_whatever_the_order_of_its_members() {
    let text = r#"{"a": "skip", "b": {"draw": {"count": 3}}}"#;
    let expected = hashes(&record([("a", effect()), ("b", effect())]), text);
    assert_eq!(hashes(&table(effect(), ["a", "b"]), text), expected);
    assert_eq!(hashes(&table(effect(), ["b", "a"]), text), expected);
}

#[test]
fn a_hash_is_of_the_member_and_its_fields() {
    assert_eq!(hashes(&effect(), r#""skip""#), hashes(&enumeration(["x", "skip"]), r#""skip""#));
    let texts = [
        r#""skip""#,
        r#""draw""#,
        r#"{"draw": {"count": 0}}"#,
        r#""say""#,
        r#"{"say": {"text": "a"}}"#,
    ];
    let (full, quick): (HashSet<_>, HashSet<_>) =
        texts.iter().map(|it| hashes(&effect(), it)).unzip();
    assert_eq!((full.len(), quick.len()), (texts.len(), texts.len()));
}

#[test]
fn what_another_member_left_behind_is_never_read() {
    let ty = record([("it", effect())]);
    // Where `say` has its string, this leaves an index that no string has.
    let [draw, skip] =
        [r#"{"it": {"draw": {"count": -1}}}"#, r#"{"it": "skip"}"#].map(|it| read(&ty, it));
    let history = [draw, skip.clone()];
    assert_eq!(hash_of_last(&ty, &history), hash_of_last(&ty, &history[1..]));
    let mut state = memory(ty.clone()).unwrap();
    history.iter().for_each(|value| state.set(Region::State, value).unwrap());
    let mut copy = FlatBuf::zeroed(ty.clone()).unwrap();
    copy.flat_mut().copy_from(state.flat(Region::State));
    assert_eq!(copy.flat().value(), skip);

    let say = read(&ty, r#"{"it": {"say": {"text": "hi"}}}"#);
    state.set(Region::State, &say).unwrap();
    copy.flat_mut().copy_from(state.flat(Region::State));
    assert_eq!(copy.flat().value(), say);
}

#[test]
fn members_that_share_a_type_take_no_exponential_time() {
    let twice = |half: Type, _| {
        union([("a", vec![field("x", half.clone())]), ("b", vec![field("x", half)])])
    };
    let ty = record([("all", Type::list((0..100).fold(Type::Bool, twice), Bound::Exactly(2)))]);
    assert!(!ty.holds_strings());
    assert_eq!(Type::post_order([&ty]).len(), 103);
    let value = ty.default_value();
    assert_eq!(memory(ty.clone()).unwrap().get(Region::State), value);
    assert_ne!(hash_of_last(&ty, &[value]), 0);

    // A damaged save can describe this, and is only refused for its size afterwards.
    let huge = (0..100).fold(Type::Bool, |half, _| record([("a", half.clone()), ("b", half)]));
    assert_eq!(union([("a", vec![field("x", huge)])]).layout().size, u64::MAX);
}

#[test]
fn the_type_table_keeps_fields_and_keys() {
    let ty = record([("all", table(effect(), ["a", "b"]))]);
    let text = serde_json::to_string(&TypeTable::with_defaults([&ty; 3]).unwrap()).unwrap();
    let resolve = |text: &str| serde_json::from_str::<TypeTable>(text).unwrap().resolve();
    assert!(resolve(&text).unwrap()[1] == ty);
    let error = resolve(&text.replace(r#""keys":4"#, r#""keys":3"#)).unwrap_err();
    assert_eq!(error, "`types.table[5]`: a table's keys must be an enum with no fields");
}
