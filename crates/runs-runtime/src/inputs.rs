//! The inputs that a host gives a game between two ticks, and their compact encoding for history.

use std::sync::Arc;

use runs_value::{Type, Value, json};
use serde_json::Value as Json;

use crate::former_names;

/// New values for some of a game's `requires:` names, which suit the build that they were read for.
#[derive(Debug, Clone)]
pub struct Inputs {
    /// By the field's position. Each replaces the old value whole.
    pub(crate) values: Vec<(usize, Value)>,
}

/// Inputs in a tenth of the room that trees of values take. It never leaves the process.
#[derive(Debug, Clone)]
pub(crate) struct Packed(pub Arc<[u8]>);

impl Inputs {
    /// Reads an object whose keys are names in `requires`. A name that a `was:` gives is taken as
    /// the new one.
    pub fn read(requires: &Type, object: &Json) -> Result<Inputs, json::Error> {
        Inputs::read_current(requires, object).or_else(|_| {
            Inputs::read_current(requires, &former_names::update_json(requires, object))
        })
    }

    fn read_current(requires: &Type, object: &Json) -> Result<Inputs, json::Error> {
        let whole = json::read(requires, object)?;
        let fields = requires.as_record().map_or(&[][..], |record| record.fields());
        let given = (0..fields.len()).filter(|&i| object.get(&*fields[i].name).is_some());
        Ok(Inputs { values: given.map(|i| (i, whole.parts()[i].clone())).collect() })
    }

    /// `buffer` is scratch space, which saves growing one each time.
    pub(crate) fn pack(&self, buffer: &mut Vec<u8>) -> Packed {
        buffer.clear();
        for (position, value) in &self.values {
            write_varint(*position as u64, buffer);
            write_value(value, buffer);
        }
        Packed(buffer[..].into())
    }
}

impl Packed {
    pub(crate) fn unpack(&self) -> Inputs {
        let mut bytes = &self.0[..];
        let next = || {
            (!bytes.is_empty()).then(|| (read_varint(&mut bytes) as usize, read_value(&mut bytes)))
        };
        Inputs { values: std::iter::from_fn(next).collect() }
    }
}

/// A tag, a word, and then any text, member or parts. A float's bytes are swapped so that round ones are short.
fn write_value(value: &Value, out: &mut Vec<u8>) {
    let (tag, word) = match value {
        Value::None => (b'-', 0),
        Value::Bool(b) => (b'b', (*b).into()),
        Value::Int(raw) => (b'i', ((raw << 1) ^ (raw >> 63)) as u64),
        Value::Float(x) => (b'd', x.to_bits().swap_bytes()),
        Value::Float32(x) => (b'f', x.to_bits().swap_bytes().into()),
        Value::Member(position) => (b'm', (*position).into()),
        Value::String(text) => (b's', text.len() as u64),
        Value::Record(parts) => (b'r', parts.len() as u64),
        Value::List(parts) => (b'l', parts.len() as u64),
        Value::Tagged(_, parts) => (b't', parts.len() as u64),
    };
    out.push(tag);
    write_varint(word, out);
    match value {
        Value::String(text) => out.extend(text.as_bytes()),
        Value::Tagged(member, _) => write_varint((*member).into(), out),
        _ => {}
    }
    value.parts().iter().for_each(|part| write_value(part, out));
}

fn read_value(bytes: &mut &[u8]) -> Value {
    let (tag, word) = (read_byte(bytes), read_varint(bytes));
    match tag {
        b'-' => Value::None,
        b'b' => Value::Bool(word != 0),
        b'i' => Value::Int((word >> 1) as i64 ^ -((word & 1) as i64)),
        b'd' => Value::Float(f64::from_bits(word.swap_bytes())),
        b'f' => Value::Float32(f32::from_bits((word as u32).swap_bytes())),
        b'm' => Value::Member(word as u32),
        b's' => {
            let text = bytes.split_off(..word as usize).expect("it was packed whole");
            Value::String(String::from_utf8_lossy(text).into())
        }
        b'r' => Value::record((0..word).map(|_| read_value(bytes)).collect()),
        b'l' => Value::list((0..word).map(|_| read_value(bytes)).collect()),
        b't' => {
            let member = read_varint(bytes) as u32;
            Value::tagged(member, (0..word).map(|_| read_value(bytes)).collect())
        }
        _ => unreachable!("no value has this tag"),
    }
}

/// Unsigned LEB128.
fn write_varint(mut word: u64, out: &mut Vec<u8>) {
    while word >= 0x80 {
        out.push(word as u8 | 0x80);
        word >>= 7;
    }
    out.push(word as u8);
}

fn read_varint(bytes: &mut &[u8]) -> u64 {
    match read_byte(bytes) {
        last @ ..0x80 => last.into(),
        low => u64::from(low & 0x7f) | read_varint(bytes) << 7,
    }
}

fn read_byte(bytes: &mut &[u8]) -> u8 {
    *bytes.split_off_first().expect("it was packed whole")
}
