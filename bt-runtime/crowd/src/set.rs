//! A set of small numbers, which is quick to visit both when it is nearly empty and when it is full.

const WORD: usize = u64::BITS as usize;
pub const CAPACITY: usize = WORD * WORD;

pub struct Set {
    words: [u64; WORD],
    /// A bit for each word that is not zero.
    occupied: u64,
}

impl Set {
    pub const EMPTY: Self = Self { words: [0; WORD], occupied: 0 };

    #[inline]
    pub fn insert(&mut self, number: usize) {
        self.words[number / WORD % WORD] |= 1 << (number % WORD);
        self.occupied |= 1 << (number / WORD % WORD);
    }

    #[inline]
    pub fn remove(&mut self, number: usize) {
        let word = &mut self.words[number / WORD % WORD];
        *word &= !(1 << (number % WORD));
        self.occupied &= !(u64::from(*word == 0) << (number / WORD % WORD));
    }

    pub fn contains(&self, number: usize) -> bool {
        self.words[number / WORD] & 1 << (number % WORD) != 0
    }

    /// The least member that is not below `start`, which must be below the capacity.
    #[inline]
    pub fn first_from(&self, start: usize) -> Option<usize> {
        let near = ones(self.words[start / WORD] >> (start % WORD)).next().map(|bit| start + bit);
        let first_in = |index: usize| index * WORD + self.words[index].trailing_zeros() as usize;
        near.or_else(|| ones(self.occupied & !1 << (start / WORD)).next().map(first_in))
    }

    /// Visits the members in order. If `keep` panics, that member and the later ones stay.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for index in ones(self.occupied) {
            for number in ones(self.words[index % WORD]).map(|bit| index * WORD + bit) {
                if !keep(number) {
                    self.remove(number);
                }
            }
        }
    }
}

/// The positions of the bits that are set, from the lowest.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = core::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}
