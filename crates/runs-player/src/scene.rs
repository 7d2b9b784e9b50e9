//! A copy of what a view drew. The page reads the outputs just as they lie in memory, so this says
//! where they are, and leaves out the unused ends of their lists.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use runs_value::{Flat, Memory, Region, Storage, Type, Value};
use serde::Serialize;

use crate::layout::{CAMERA, Kind, Layout, PRESENTED, for_each_record};

/// A value of up to this many bytes is copied whole, which is faster than looking inside it.
const MAX_WHOLE_BYTES: u64 = 1024;
/// A list with at least this many elements is compressed.
const MIN_COMPRESSED_LENGTH: usize = 1024;

#[derive(Default, Serialize)]
pub(crate) struct Scene {
    outputs: Vec<Output>,
    /// Those that the outputs hold, by their indices.
    strings: BTreeMap<u32, String>,
    /// Of the region that has the outputs.
    ranges: Vec<ByteRange>,
    /// Those of each range in turn.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

#[derive(Serialize)]
struct Output {
    kind: &'static str,
    layout: Layout,
}

#[derive(Serialize)]
struct ByteRange {
    start: usize,
    end: usize,
    /// The words in each element, if it is compressed.
    period: Option<usize>,
    /// How many bytes it is sent as.
    size: usize,
}

impl Scene {
    /// Takes the memory of a view that has run.
    pub(crate) fn of(view: &Memory) -> Scene {
        let (mut scene, region) = (Scene::default(), view.flat(Region::Produces));
        // The bytes of every part go on to the same end.
        let address = |value: Flat| region.bytes().len() - value.bytes().len();
        for (_, value) in region.fields() {
            let output = |kind: &Kind| {
                let layout = kind.layout(value.ty(), address(value) as u64)?;
                Some(Output { kind: kind.name, layout })
            };
            let before = scene.outputs.len();
            scene
                .outputs
                .extend(output(&CAMERA).into_iter().chain(PRESENTED.iter().find_map(output)));
            if scene.outputs.len() > before {
                scene.add_ranges(value, &address);
                scene.add_strings(value);
            }
        }
        scene
    }

    fn add_ranges(&mut self, value: Flat, address: &impl Fn(Flat) -> usize) {
        let size = value.ty().layout().size;
        let (leading_bytes, is_whole) = match value.ty().storage() {
            _ if size <= MAX_WHOLE_BYTES => (size, true),
            Storage::List(list) if list.stride <= MAX_WHOLE_BYTES => {
                (list.element_offset(value.contents().len()), true)
            }
            Storage::List(list) => (list.offset, false),
            Storage::Optional { offset, .. } => (offset, false),
            Storage::Scalar(_) | Storage::Record(_) | Storage::TaggedUnion(_) => (0, false),
        };
        let (start, before) = (address(value), self.bytes.len());
        let bytes = &value.bytes()[..leading_bytes as usize];
        let period = match value.ty().storage() {
            Storage::List(list) if is_whole && list.element.as_record().is_some() => {
                let is_long = value.contents().len() >= MIN_COMPRESSED_LENGTH;
                (is_long && list.element.layout().align >= 4).then_some(list.stride as usize / 4)
            }
            _ => None,
        };
        match period {
            Some(period) => compress(bytes.as_chunks().0, period, &mut self.bytes),
            None => self.bytes.extend_from_slice(bytes),
        }
        let size = self.bytes.len() - before;
        self.ranges.extend((size > 0).then(|| ByteRange {
            start,
            end: start + bytes.len(),
            period,
            size,
        }));
        if !is_whole {
            let parts = value.contents().chain(value.fields().map(|(_, field)| field));
            parts.for_each(|part| self.add_ranges(part, address));
        }
    }

    /// Each is a field of a record, or in a list that is one.
    fn add_strings(&mut self, output: Flat) {
        let fields = output.ty().innermost().as_record().into_iter().flat_map(|it| it.fields());
        let positions: Vec<_> =
            (0..).zip(fields).filter(|(_, it)| it.ty.holds_strings()).map(|(at, _)| at).collect();
        if positions.is_empty() {
            return;
        }
        for_each_record(output, &mut |record| {
            for field in positions.iter().filter_map(|&position| record.part(position)) {
                self.add_string(field);
                field.contents().for_each(|element| self.add_string(element));
            }
        });
    }

    fn add_string(&mut self, value: Flat) {
        if let (Type::String | Type::Asset(_), Some(&index)) =
            (value.ty(), value.bytes().first_chunk())
            && let Entry::Vacant(entry) = self.strings.entry(u32::from_le_bytes(index))
            && let Value::String(text) = value.value()
        {
            entry.insert(text.to_string());
        }
    }
}

/// Most fields of a shape are those of the one before, so a word is left out if it repeats the one
/// that is `period` words earlier. Each 32 words follow a mask, with a bit set for each that is there.
fn compress(words: &[[u8; 4]], period: usize, out: &mut Vec<u8>) {
    for (block, start) in words.chunks(32).zip((0..).step_by(32)) {
        let (mut mask, mask_at) = (0_u32, out.len());
        out.extend_from_slice(&[0; 4]);
        for (bit, word) in block.iter().enumerate() {
            if start + bit < period || words[start + bit - period] != *word {
                mask |= 1 << bit;
                out.extend_from_slice(word);
            }
        }
        out[mask_at..][..4].copy_from_slice(&mask.to_le_bytes());
    }
}
