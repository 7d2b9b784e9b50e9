//! Values in flat memory.

use runs_value::{Bound, Memory, MemoryError, Region, Strings, Type, Value};

use crate::{WORD, fleet, read, record};

pub(crate) fn memory(state: Type) -> Result<Memory, MemoryError> {
    let requires = record([("word", WORD), ("text", Type::String)]);
    Memory::new(&[requires, state, record([])])
}

#[test]
fn values_come_back_as_they_went_in() {
    let mut memory = memory(fleet()).unwrap();
    let snapshot = memory.clone();
    let value = read(
        &fleet(),
        r#"{"ships": [{"fuel": "-0", "name": "é", "x": -1.5}, {"mode": "flying"}]}"#,
    );
    memory.set(Region::State, &value).unwrap();
    assert_eq!(memory.get(Region::State), value);
    memory.clone_from(&snapshot);
    assert_eq!(memory.get(Region::State), fleet().default_value());
}

#[test]
fn a_wrong_value_changes_nothing() {
    let mut memory = memory(fleet()).unwrap();
    let half_right = Value::record(vec![Value::Int(1), Value::None]);
    assert!(memory.set(Region::Requires, &half_right).is_err());
    assert_eq!(
        memory.set_field(Region::Requires, "word", &Value::Int(1 << 17)),
        Err(MemoryError::WrongType(WORD))
    );
    assert_eq!(
        memory.set_field(Region::State, "word", &Value::Int(1)),
        Err(MemoryError::UnknownField("word".into()))
    );
    assert_eq!(memory.field(Region::Requires, "word"), Some(Value::Int(0)));
}

#[test]
fn strings_outlast_being_renumbered() {
    let mut memory = memory(fleet()).unwrap();
    let value = read(&fleet(), r#"{"ships": [{"name": "first"}, {}, {"name": "second"}]}"#);
    memory.set(Region::State, &value).unwrap();
    let mut constants = Strings::default();
    constants.intern(&"second".into());
    memory.addresses(&constants);
    for i in 0..1000 {
        let text = Value::String(i.to_string().into());
        memory.set_field(Region::Requires, "text", &text).unwrap();
        assert_eq!(memory.field(Region::Requires, "text"), Some(text));
    }
    assert_eq!(memory.get(Region::State), value);
}

#[test]
fn size_is_limited() {
    let state = |count| record([("xs", Type::list(Type::INT, Bound::Exactly(count)))]);
    assert!(memory(state(1 << 27)).is_ok());
    assert_eq!(memory(state((1 << 27) + 1)).err(), Some(MemoryError::TooLarge("state")));
}
