//! A hash of the state that is quick enough to take at every tick. Recordings store it, so it never
//! changes.
//!
//! Like [`state_hash`](crate::state_hash) it is of the values, whatever their layout. It tells of
//! accidents, and would not withstand someone who looks for a collision.
//!
//! | Value | Words of 64 bits |
//! |---|---|
//! | `bool`, integer or fixed point | 0 or 1, or the raw form |
//! | float of either size | its bits as a binary64, with every NaN alike |
//! | string, or an enum member's name | its length, and then each byte, [`absorb`]ed |
//! | list, or optional | the hash of what it holds, as a [`Row`] |
//! | record | its fields' words in the byte order of their names. A field that has more than [`MAX_FIELD_WORDS`] gives its hash instead, as a row of one. |
//!
//! The state is a row of one.

use std::sync::Arc;

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use crate::hash::float_bits;
use crate::{Memory, Region, Repr, Strings, Type, Value, flat};

/// Records share their parts, so without this a plan could be as large as the state.
const MAX_FIELD_WORDS: usize = 64;
const BLOCK_WORDS: usize = 512;

/// Keeps its plan for as long as the state's type stays the same.
#[derive(Default)]
pub struct QuickHasher(Option<(Type, Row)>);

/// How to hash values of one type that lie in a row. Their count is absorbed, and then the sum of
/// each block of them, in which every word adds a [`term`]. A sum has no order, so words can be
/// taken as they lie in memory, and several at once.
struct Row {
    stride: usize,
    /// The offsets of one value's words that lie whole in memory, and whether each is a float.
    wholes: Vec<(usize, bool)>,
    others: Vec<Word>,
    values_in_block: usize,
    /// For each value of a block: those of its whole words in the order of memory, then the others'.
    keys: Vec<u64>,
    /// Whether the memory holds the words themselves, with nothing between them.
    is_plain: bool,
}

#[derive(Clone)]
struct Word {
    offset: usize,
    ty: Type,
    reading: Reading,
}

#[derive(Clone)]
enum Reading {
    Whole,
    Bool,
    /// The word for each member.
    Member(Arc<[u64]>),
    Scalar,
    /// With where its first value starts.
    Row(Arc<Row>, Count, usize),
}

#[derive(Clone, Copy)]
enum Count {
    Exactly(usize),
    Length,
    Flag,
}

/// Has each type's words, in the order of the table above.
#[derive(Default)]
struct Planner {
    words: FxHashMap<Type, Arc<[Word]>>,
    wide_records: FxHashMap<Type, Arc<Row>>,
}

impl QuickHasher {
    pub fn hash(&mut self, memory: &Memory) -> u64 {
        let state = memory.flat(Region::State);
        self.0.take_if(|(planned, _)| planned != state.ty);
        let plan = || (state.ty.clone(), Planner::default().row(state.ty, 1));
        self.0.get_or_insert_with(plan).1.hash(state.bytes, 1, state.strings)
    }
}

impl Planner {
    fn row(&mut self, ty: &Type, capacity: usize) -> Row {
        let mut ranked: Vec<_> = self.words(ty).iter().cloned().enumerate().collect();
        ranked.sort_by_key(|(_, word)| (!matches!(word.reading, Reading::Whole), word.offset));
        let (stride, width) = (ty.layout().size as usize, ranked.len());
        let values_in_block = BLOCK_WORDS.div_ceil(width.max(1)).next_power_of_two();
        let keys_of = |i| ranked.iter().map(move |(rank, word)| key(i * width + rank, &word.ty));
        let keys = (0..values_in_block.min(capacity)).flat_map(keys_of).collect();
        let words = ranked.into_iter().map(|(_, word)| word);
        let (wholes, others): (Vec<_>, _) =
            words.partition(|it| matches!(it.reading, Reading::Whole));
        let wholes: Vec<_> = wholes.iter().map(|it| (it.offset, is_float(&it.ty))).collect();
        Row { stride, is_plain: stride == 8 * wholes.len(), wholes, others, values_in_block, keys }
    }

    fn words(&mut self, ty: &Type) -> Arc<[Word]> {
        if let Some(known) = self.words.get(ty) {
            return known.clone();
        }
        let words: Arc<[Word]> = match ty.as_record() {
            Some(record) => {
                let of_field = |&i: &usize| self.field(&record.fields()[i].ty, record.offset(i));
                record.by_name.iter().flat_map(of_field).collect()
            }
            None => [Word { offset: 0, ty: ty.clone(), reading: self.reading(ty) }].into(),
        };
        self.words.insert(ty.clone(), words.clone());
        words
    }

    fn field(&mut self, ty: &Type, offset: u64) -> Vec<Word> {
        let (words, offset) = (self.words(ty), offset as usize);
        if words.len() <= MAX_FIELD_WORDS {
            return words
                .iter()
                .map(|it| Word { offset: offset + it.offset, ..it.clone() })
                .collect();
        }
        let row = self.wide_records.get(ty).cloned().unwrap_or_else(|| self.row(ty, 1).into());
        self.wide_records.insert(ty.clone(), row.clone());
        vec![Word { offset, ty: ty.clone(), reading: Reading::Row(row, Count::Exactly(1), 0) }]
    }

    fn reading(&mut self, ty: &Type) -> Reading {
        match ty {
            Type::Number(_) if ty.layout().size == 8 => Reading::Whole,
            Type::Enum(it) => Reading::Member(it.members.iter().map(|it| text(it)).collect()),
            Type::Bool => Reading::Bool,
            Type::Optional(inner) => Reading::Row(
                self.row(inner, 1).into(),
                Count::Flag,
                ty.offset_in_optional() as usize,
            ),
            Type::List(list) => {
                let capacity = list.bound.capacity() as usize;
                let count =
                    if list.bound.is_exact() { Count::Exactly(capacity) } else { Count::Length };
                Reading::Row(
                    self.row(&list.element, capacity).into(),
                    count,
                    list.elements_offset() as usize,
                )
            }
            _ => Reading::Scalar,
        }
    }
}

impl Row {
    fn hash(&self, bytes: &[u8], count: usize, strings: &Strings) -> u64 {
        let blocks = bytes[..count * self.stride].chunks(self.values_in_block * self.stride);
        blocks.fold(absorb(0, count as u64), |hash, block| {
            let quick = if self.is_plain { plain_sum(block, &self.keys) } else { None };
            absorb(hash, quick.unwrap_or_else(|| self.sum(block, strings)))
        })
    }

    fn sum(&self, block: &[u8], strings: &Strings) -> u64 {
        let (mut sum, mut keys) = (0_u64, self.keys.iter());
        for value in block.chunks(self.stride) {
            for (&(offset, is_float), key) in self.wholes.iter().zip(&mut keys) {
                let word = u64::from_le_bytes(flat::first(&value[offset..]));
                let word = if is_float { float_bits(f64::from_bits(word)) } else { word };
                sum = sum.wrapping_add(term(word ^ key));
            }
            for (word, key) in self.others.iter().zip(&mut keys) {
                sum = sum.wrapping_add(term(word.read(&value[word.offset..], strings) ^ key));
            }
        }
        sum
    }
}

impl Word {
    #[inline(always)]
    fn read(&self, bytes: &[u8], strings: &Strings) -> u64 {
        match &self.reading {
            Reading::Whole => unreachable!("its row reads it"),
            Reading::Bool => bytes[0].into(),
            Reading::Member(words) if words.len() <= 0x100 => words[usize::from(bytes[0])],
            Reading::Member(words) => words[flat::word(&self.ty, bytes) as usize],
            Reading::Row(row, count, first) => {
                let count = match count {
                    Count::Exactly(count) => *count,
                    Count::Length => u32::from_le_bytes(flat::first(bytes)) as usize,
                    Count::Flag => bytes[0].into(),
                };
                row.hash(&bytes[*first..], count, strings)
            }
            Reading::Scalar => match flat::load(&self.ty, bytes, strings) {
                Value::Int(raw) => raw as u64,
                Value::Float32(x) => float_bits(x.into()),
                Value::String(it) => text(&it),
                _ => 0,
            },
        }
    }
}

/// The sum of a plain block, unless one of its words may be a NaN.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn plain_sum(block: &[u8], keys: &[u64]) -> Option<u64> {
    let (mut sum, mut may_have_nan) = (0_u64, false);
    for (word, key) in block.as_chunks().0.iter().zip(keys) {
        let keyed = u64::from_le_bytes(*word) ^ key;
        may_have_nan |= f64::from_bits(keyed).is_nan();
        sum = sum.wrapping_add(term(keyed));
    }
    (!may_have_nan).then_some(sum)
}

/// What the word at that place in a block is XORed with. It leaves a NaN a NaN, and keeps a small
/// negative integer from looking like one.
fn key(place: usize, ty: &Type) -> u64 {
    (absorb(0, place as u64) >> 12) | (u64::from(!is_float(ty)) << 62)
}

fn is_float(ty: &Type) -> bool {
    ty.repr().is_some_and(Repr::is_float)
}

/// The product of a keyed word's halves, as in UMAC's NH.
#[inline(always)]
fn term(keyed: u64) -> u64 {
    (keyed & 0xffff_ffff) * (keyed >> 32)
}

fn text(text: &str) -> u64 {
    text.bytes().map(u64::from).fold(absorb(0, text.len() as u64), absorb)
}

/// One step of SplitMix64, from the sum of the two.
fn absorb(hash: u64, word: u64) -> u64 {
    let x = hash.wrapping_add(word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
