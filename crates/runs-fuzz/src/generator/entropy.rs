//! The source of the generator's choices: a fuzzer's bytes while they last, and then a seeded
//! generator.

use std::ops::{Add, Bound, RangeBounds, Rem, Sub};

use fastrand::Rng;

pub(super) struct Entropy {
    bytes: std::vec::IntoIter<u8>,
    rng: Rng,
}

impl Entropy {
    pub(super) fn new(bytes: &[u8], seed: u64) -> Entropy {
        Entropy { bytes: Vec::from(bytes).into_iter(), rng: Rng::with_seed(seed) }
    }

    pub(super) fn bool(&mut self) -> bool {
        self.bytes.next().map_or_else(|| self.rng.bool(), |byte| byte % 2 == 1)
    }

    pub(super) fn u32(&mut self, range: impl RangeBounds<u32>) -> u32 {
        self.next_byte_in(&range).unwrap_or_else(|| self.rng.u32(range))
    }

    pub(super) fn usize(&mut self, range: impl RangeBounds<usize>) -> usize {
        self.next_byte_in(&range).unwrap_or_else(|| self.rng.usize(range))
    }

    pub(super) fn choice<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.usize(..items.len())))
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.usize(..at + 1)));
    }

    /// The range must leave out its end.
    fn next_byte_in<T>(&mut self, range: &impl RangeBounds<T>) -> Option<T>
    where
        T: Copy + From<u8> + Add<Output = T> + Sub<Output = T> + Rem<Output = T>,
    {
        let byte = T::from(self.bytes.next()?);
        let Bound::Excluded(&end) = range.end_bound() else { panic!("the range is not `..end`") };
        let start =
            if let Bound::Included(&start) = range.start_bound() { start } else { 0.into() };
        Some(start + byte % (end - start))
    }
}
