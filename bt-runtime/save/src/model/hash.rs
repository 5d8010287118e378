//! The hash by which a save knows nodes. It is part of the format, so it must not change.

use bt_core::machine::{GOLDEN_GAMMA, mix};

#[derive(Clone, Copy)]
pub struct Hash(pub u64);

impl Hash {
    pub const EMPTY: Self = Self(0);

    pub const fn word(self, word: u64) -> Self {
        Self(mix(self.0.wrapping_add(GOLDEN_GAMMA) ^ word))
    }

    pub const fn text(self, text: &str) -> Self {
        let (mut hash, mut rest) = (self.word(text.len() as u64), text.as_bytes());
        while let Some((word, tail)) = rest.split_first_chunk() {
            (hash, rest) = (hash.word(u64::from_le_bytes(*word)), tail);
        }
        if rest.is_empty() {
            return hash;
        }
        let mut word = 0;
        while let [head @ .., last] = rest {
            (word, rest) = (word << 8 | *last as u64, head);
        }
        hash.word(word)
    }

    /// As many bits as fit in four bytes of a variable-length integer.
    pub const fn short(self) -> u32 {
        self.0 as u32 & 0x0FFF_FFFF
    }
}
