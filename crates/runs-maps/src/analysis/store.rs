//! The visited set of the search: a hash set of packed configurations, each with its parent.
//!
//! Most States of a large Score are empty, so a configuration is stored sparsely, as varints of the
//! gap to each occupied place and its amount.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// The places that hold something, in order, with their amounts.
pub(super) type Sparse = [(usize, i64)];

#[derive(Default)]
pub(super) struct ConfigurationStore {
    bytes: Vec<u8>,
    entries: Vec<StoredConfiguration>,
    /// Positions in `entries`, with their hashes, so that growing need not read the bytes.
    table: HashTable<(u32, u32)>,
}

struct StoredConfiguration {
    /// Where its bytes end.
    end: u32,
    parent: u32,
    verb: u32,
}

impl ConfigurationStore {
    pub(super) fn len(&self) -> u32 {
        self.entries.len() as u32
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn contains(&self, packed: &[u8]) -> bool {
        let hash = hash(packed);
        self.table
            .find(widen_hash(hash), |&(id, other)| other == hash && self.packed(id) == packed)
            .is_some()
    }

    /// Adds a configuration that is not yet here.
    pub(super) fn add(&mut self, packed: &[u8], parent: u32, verb: usize) -> u32 {
        let (id, hash) = (self.len(), hash(packed));
        self.bytes.extend_from_slice(packed);
        self.entries.push(StoredConfiguration {
            end: self.bytes.len() as u32,
            parent,
            verb: verb as u32,
        });
        self.table.insert_unique(widen_hash(hash), (id, hash), |&(_, hash)| widen_hash(hash));
        id
    }

    /// Turns `sparse` and `amounts`, which hold one configuration, into another.
    pub(super) fn load(&self, id: u32, sparse: &mut Vec<(usize, i64)>, amounts: &mut [i64]) {
        sparse.drain(..).for_each(|(place, _)| amounts[place] = 0);
        let (mut bytes, mut place) = (self.packed(id).iter(), 0);
        while let Some(gap) = read_varint(&mut bytes) {
            place += gap as usize;
            amounts[place] = read_varint(&mut bytes).unwrap_or_default() as i64;
            sparse.push((place, amounts[place]));
        }
    }

    /// The Verbs that lead from the start to a configuration.
    pub(super) fn path_to(&self, mut id: u32) -> Vec<usize> {
        let mut verbs = Vec::new();
        while id != 0 {
            let entry = &self.entries[id as usize];
            verbs.push(entry.verb as usize);
            id = entry.parent;
        }
        verbs.reverse();
        verbs
    }

    fn packed(&self, id: u32) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |before| self.entries[before as usize].end);
        &self.bytes[start as usize..self.entries[id as usize].end as usize]
    }
}

/// Packs the sum of a configuration and some changes.
pub(super) fn pack(before: &Sparse, changes: &Sparse, packed: &mut Vec<u8>) {
    packed.clear();
    let mut last = 0;
    let mut put = |place: usize, amount: i64| {
        if amount != 0 {
            write_varint(packed, (place - last) as u64);
            write_varint(packed, amount as u64);
            last = place;
        }
    };
    let mut rest = before;
    for &(place, mut amount) in changes {
        while let [(occupied, held_amount), others @ ..] = rest
            && *occupied <= place
        {
            if *occupied == place {
                amount += held_amount
            } else {
                put(*occupied, *held_amount)
            }
            rest = others;
        }
        put(place, amount);
    }
    rest.iter().for_each(|&(place, amount)| put(place, amount));
}

/// LEB128: seven bits a byte, the lowest first.
fn write_varint(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_varint(bytes: &mut std::slice::Iter<u8>) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.next()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}

fn hash(packed: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(packed);
    hasher.finish() as u32
}

/// The table reads both ends of a hash.
fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
