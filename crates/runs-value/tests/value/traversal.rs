//! The storage description and the traversal that is built on it.

use runs_value::{
    Bound, FlatBuf, Node, ScalarFormat, Storage, Tree, Type, TypeTable, ValueView, json, state_hash,
};

use crate::{fleet, read, record};

#[test]
fn a_tree_and_its_flat_copy_read_alike() {
    let ty = fleet();
    let value = read(&ty, r#"{"ships": [{"fuel": "-0", "name": "é", "x": -1.5}, {}]}"#);
    let mut buffer = FlatBuf::zeroed(ty.clone()).unwrap();
    buffer.flat_mut().set(&value);
    let (tree, flat) = (Tree { ty: &ty, value: &value }, buffer.flat());
    assert_eq!(flat.to_value(), value);
    assert_eq!(flat.display(), tree.display());
    assert_eq!(state_hash(flat), state_hash(tree));
    assert_eq!(buffer.to_json(), json::write(&ty, &value));
    let Node::List(ships) = flat.child(0).unwrap().node() else { panic!("it is a list") };
    let names: Vec<_> = ships.map(|ship| ship.child(2).unwrap().display()).collect();
    assert_eq!(names, ["\"é\"", "none"]);
    assert!(tree.child(0).unwrap().child(2).is_none());
}

#[test]
fn a_host_finds_a_value_from_the_description_alone() {
    let ty =
        record([("on", Type::Bool), ("xs", Type::list(Type::FLOAT.optional(), Bound::AtMost(3)))]);
    let mut buffer = FlatBuf::zeroed(ty.clone()).unwrap();
    buffer.flat_mut().set(&read(&ty, r#"{"xs": [null, 2.5]}"#));

    let Storage::Record(record) = ty.storage() else { panic!("it is a record") };
    let (xs, start) = record.fields_with_offsets().nth(1).unwrap();
    let Storage::List(list) = xs.ty.storage() else { panic!("it is a list") };
    let Storage::Optional { value, offset } = list.element.storage() else {
        panic!("it is an optional")
    };
    assert_eq!((start, list.offset, list.stride, offset), (8, 8, 16, 8));
    assert_eq!(value.storage(), Storage::Scalar(ScalarFormat::Float64));
    let at = (start + list.element_offset(1) + offset) as usize;
    assert_eq!(buffer.flat().bytes()[at..at + 8], 2.5_f64.to_le_bytes());
}

#[test]
fn a_shared_type_is_visited_and_stored_once() {
    let ty = (0..100).fold(Type::Bool, |half, _| record([("a", half.clone()), ("b", half)]));
    let depths: Vec<_> = Type::post_order([&ty]).into_iter().map(Type::depth).collect();
    assert_eq!(depths, Vec::from_iter(0..=100));
    let text = serde_json::to_string(&TypeTable::of([&ty; 3])).unwrap();
    let [_, state, _] = serde_json::from_str::<TypeTable>(&text).unwrap().resolve().unwrap();
    assert!(state == ty);
}
