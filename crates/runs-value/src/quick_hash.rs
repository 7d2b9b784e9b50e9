//! A hash of the state that is quick enough to take at every tick. Recordings store it, so it never
//! changes.
//!
//! Like [`state_hash`](crate::state_hash()) it is of the values, whatever their layout. It is the
//! NH function of UMAC over blocks of words, chained with SplitMix64. The keys are fixed, so it is
//! not collision-resistant. Each type is compiled once to a plan of offsets and keys.
//!
//! | Value | Words of 64 bits |
//! |---|---|
//! | `bool`, integer or fixed point | 0 or 1, or the raw form |
//! | float of either size | its bits as a binary64, with every NaN alike |
//! | string, or an enum member's name | its length, and then each byte, [`absorb`]ed |
//! | list, or optional | the hash of what it holds, as a [`Row`] |
//! | record | its fields' words in the byte order of their names. A field that has more than [`MAX_FIELD_WORDS`] gives its hash instead, as a row of one. |
//! | table | those of a record with a field for each member |
//! | member with fields | the word of its name, which then absorbs the hash of its fields as a row of one record |
//!
//! The state is a row of one.

use std::sync::Arc;

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use crate::state_hash::float_bits;
use crate::{
    Flat, ListStorage, Memory, Node, Region, Repr, Scalar, ScalarFormat, Storage, Strings, Type,
    ValueView, flat,
};

/// Records share their parts, so without this a plan could be as large as the state.
const MAX_FIELD_WORDS: usize = 64;
const BLOCK_WORDS: usize = 512;

/// Fields that a hash leaves out, each as its record's qualified name and its own.
pub type OmittedFields = &'static [(&'static str, &'static str)];

/// Keeps its plan for as long as the state's type stays the same.
#[derive(Default)]
pub struct QuickHasher(Option<(Type, OmittedFields, Row)>);

/// How to hash values of one type that lie in a row. Their count is absorbed, and then the sum of
/// each block of them, in which every word adds a [`term`]. A sum has no order, so words can be
/// taken as they lie in memory, and several at once.
struct Row {
    stride: usize,
    /// The offsets of one value's 64-bit numbers, and whether each is a float.
    direct_words: Vec<(usize, bool)>,
    others: Vec<Word>,
    values_in_block: usize,
    /// For each value of a block: those of its direct words in the order of memory, then the others'.
    keys: Vec<u64>,
    /// Whether the memory holds the words themselves, with nothing between them.
    is_dense: bool,
}

#[derive(Clone)]
struct Word {
    offset: usize,
    ty: Type,
    load: Load,
}

#[derive(Clone)]
enum Load {
    /// A 64-bit number, which is its own word.
    Direct,
    Bool,
    /// The word for each member.
    Member(Arc<[u64]>),
    Scalar,
    /// For each member, the word of its name, and the row of its fields if it has any.
    Tagged(Arc<[(u64, Option<Row>)]>),
    /// With where its first value starts.
    Row(Arc<Row>, Count, usize),
}

#[derive(Clone, Copy)]
enum Count {
    Exactly(usize),
    Length,
    Flag,
}

/// Memoizes each type's words, in the order of the table above.
#[derive(Default)]
struct Planner {
    omitted: OmittedFields,
    words: FxHashMap<Type, Arc<[Word]>>,
    wide_records: FxHashMap<Type, Arc<Row>>,
}

impl QuickHasher {
    pub fn hash(&mut self, memory: &Memory) -> u64 {
        self.hash_as(memory, memory.ty(Region::State), &[])
    }

    /// The hash that the state would have if its fields and members were named as in `names`,
    /// which must differ from the state's type in nothing else, and if it lacked some fields.
    pub fn hash_as(&mut self, memory: &Memory, names: &Type, omitted: OmittedFields) -> u64 {
        let state = memory.flat(Region::State);
        self.0.take_if(|(planned, without, _)| planned != names || *without != omitted);
        let plan =
            || (names.clone(), omitted, Planner { omitted, ..Planner::default() }.row(names, 1));
        self.0.get_or_insert_with(plan).2.hash(state.bytes, 1, state.strings)
    }
}

impl Planner {
    fn row(&mut self, ty: &Type, capacity: usize) -> Row {
        let mut ranked: Vec<_> = self.words(ty).iter().cloned().enumerate().collect();
        ranked.sort_by_key(|(_, word)| (!matches!(word.load, Load::Direct), word.offset));
        let (stride, width) = (ty.layout().size as usize, ranked.len());
        let values_in_block = BLOCK_WORDS.div_ceil(width.max(1)).next_power_of_two();
        let keys_of = |i| ranked.iter().map(move |(rank, word)| key(i * width + rank, &word.ty));
        let keys = (0..values_in_block.min(capacity)).flat_map(keys_of).collect();
        let words = ranked.into_iter().map(|(_, word)| word);
        let (direct_words, others): (Vec<_>, _) =
            words.partition(|it| matches!(it.load, Load::Direct));
        let direct_words: Vec<_> =
            direct_words.iter().map(|it| (it.offset, is_float(&it.ty))).collect();
        Row {
            stride,
            is_dense: stride == 8 * direct_words.len(),
            direct_words,
            others,
            values_in_block,
            keys,
        }
    }

    fn words(&mut self, ty: &Type) -> Arc<[Word]> {
        if let Some(known) = self.words.get(ty) {
            return known.clone();
        }
        let words: Arc<[Word]> = match ty.storage() {
            Storage::Record(record) => {
                let (owner, omitted) = (record.name().map_or("", |it| &it.qualified), self.omitted);
                let is_hashed = |&&i: &&usize| {
                    omitted.iter().all(|&it| it != (owner, &*record.fields()[i].name))
                };
                let of_field = |&i: &usize| self.field(&record.fields()[i].ty, record.offset(i));
                record.by_name.iter().filter(is_hashed).flat_map(of_field).collect()
            }
            Storage::List(list @ ListStorage { keys: Some(keys), .. }) => {
                let of_member = |&i: &usize| self.field(list.element, list.element_offset(i));
                keys.by_name.iter().flat_map(of_member).collect()
            }
            _ => [Word { offset: 0, ty: ty.clone(), load: self.load(ty) }].into(),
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
        vec![Word { offset, ty: ty.clone(), load: Load::Row(row, Count::Exactly(1), 0) }]
    }

    fn load(&mut self, ty: &Type) -> Load {
        match ty.storage() {
            Storage::Scalar(_) if ty.layout().size == 8 => Load::Direct,
            Storage::Scalar(ScalarFormat::Bool) => Load::Bool,
            Storage::Scalar(ScalarFormat::Enum(enumeration)) => {
                Load::Member(enumeration.members.iter().map(|name| hash_text(name)).collect())
            }
            Storage::Scalar(_) => Load::Scalar,
            Storage::Optional { value, offset } => {
                Load::Row(self.row(value, 1).into(), Count::Flag, offset as usize)
            }
            Storage::List(list) => {
                let capacity = list.bound.capacity() as usize;
                let count =
                    if list.bound.is_exact() { Count::Exactly(capacity) } else { Count::Length };
                Load::Row(self.row(list.element, capacity).into(), count, list.offset as usize)
            }
            Storage::TaggedUnion(enumeration) => {
                let members = enumeration.members.iter().enumerate().map(|(member, name)| {
                    let payload = enumeration.payload(member);
                    let has_fields = payload.children().next().is_some();
                    (hash_text(name), has_fields.then(|| self.row(payload, 1)))
                });
                Load::Tagged(members.collect())
            }
            Storage::Record(_) => unreachable!("a record's words are those of its fields"),
        }
    }
}

impl Row {
    fn hash(&self, bytes: &[u8], count: usize, strings: &Strings) -> u64 {
        let blocks = bytes[..count * self.stride].chunks(self.values_in_block * self.stride);
        blocks.fold(absorb(0, count as u64), |hash, block| {
            let quick = if self.is_dense { dense_sum(block, &self.keys) } else { None };
            absorb(hash, quick.unwrap_or_else(|| self.sum(block, strings)))
        })
    }

    fn sum(&self, block: &[u8], strings: &Strings) -> u64 {
        let (mut sum, mut keys) = (0_u64, self.keys.iter());
        for value in block.chunks(self.stride) {
            for (&(offset, is_float), key) in self.direct_words.iter().zip(&mut keys) {
                let word = u64::from_le_bytes(flat::first_bytes(&value[offset..]));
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
        let value = Flat { ty: &self.ty, bytes, strings };
        match &self.load {
            Load::Direct => unreachable!("its row reads it"),
            Load::Bool => bytes[0].into(),
            Load::Member(words) if words.len() <= 0x100 => words[usize::from(bytes[0])],
            Load::Member(words) => words[value.word() as usize],
            Load::Tagged(members) => {
                let enumeration = self.ty.as_enum().expect("the word is of a tagged union");
                let (name, fields) = &members[flat::tag(enumeration, bytes)];
                let payload = &bytes[enumeration.payload_offset() as usize..];
                fields.as_ref().map_or(*name, |row| absorb(*name, row.hash(payload, 1, strings)))
            }
            Load::Row(row, count, first) => {
                let count = match count {
                    Count::Exactly(count) => *count,
                    Count::Length => u32::from_le_bytes(flat::first_bytes(bytes)) as usize,
                    Count::Flag => bytes[0].into(),
                };
                row.hash(&bytes[*first..], count, strings)
            }
            Load::Scalar => match value.node() {
                Node::Scalar(Scalar::Integer(_, raw)) => raw as u64,
                Node::Scalar(Scalar::Float32(x)) => float_bits(x.into()),
                Node::Scalar(Scalar::String(string)) => hash_text(string),
                _ => 0,
            },
        }
    }
}

/// The sum of a dense block, unless one of its words may be a NaN.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn dense_sum(block: &[u8], keys: &[u64]) -> Option<u64> {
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

fn hash_text(text: &str) -> u64 {
    text.bytes().map(u64::from).fold(absorb(0, text.len() as u64), absorb)
}

/// One step of SplitMix64, from the sum of the two.
fn absorb(hash: u64, word: u64) -> u64 {
    let x = hash.wrapping_add(word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
