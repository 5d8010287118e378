//! The hash behind fingerprints and checksums. It is part of the format, so it must not change.

use alloc::format;
use alloc::string::String;
use bt_core::machine::{GOLDEN_GAMMA, mix};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default)]
pub struct Hash(pub u64);

impl Hash {
    pub fn word(self, word: u64) -> Self {
        Self(mix(self.0.wrapping_add(GOLDEN_GAMMA) ^ word))
    }

    pub fn text(self, text: impl AsRef<[u8]>) -> Self {
        let bytes = text.as_ref();
        let little_endian = |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        bytes.chunks(8).map(little_endian).fold(self.word(bytes.len() as u64), Self::word)
    }
}

/// Saved as 16 hexadecimal digits, since many readers of JSON round numbers above 2^53.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hex(pub u64);

impl From<Hex> for String {
    fn from(Hex(number): Hex) -> Self {
        format!("{number:016x}")
    }
}

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = u64::from_str_radix(&text, 16).ok().map(Self).filter(|&number| String::from(number) == text);
        number.ok_or_else(|| format!("{text:?} is not 16 lower-case hexadecimal digits"))
    }
}
