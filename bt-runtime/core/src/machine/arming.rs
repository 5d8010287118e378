//! What a `lower_priority` observer remembers: two bits.

/// The compiler writes these numbers. Nearly every look finds `Low`, which is then one test of a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arming {
    /// It has not ended since it, or a node around it, was entered.
    Off = 3,
    /// Armed, and its condition was false when last seen.
    Low = 0,
    /// Armed, and its condition has been true all along. It does not fire, so a branch that keeps
    /// failing cannot starve the ones after it.
    High = 1,
    /// Its condition has turned true. It fires as soon as its gates are open.
    Pending = 2,
}

impl Arming {
    pub const LOW: u8 = Self::Low as u8;
    pub const HIGH: u8 = Self::High as u8;
    pub const PENDING: u8 = Self::Pending as u8;
    pub const OFF: u8 = Self::Off as u8;

    #[inline]
    #[must_use]
    pub fn get(armed: &[u8], slot: usize) -> Self {
        [Self::Low, Self::High, Self::Pending, Self::Off][usize::from((armed[slot / 4] >> (slot % 4 * 2)) & 3)]
    }

    #[inline]
    pub fn store(self, armed: &mut [u8], slot: usize) {
        let shift = slot % 4 * 2;
        armed[slot / 4] = armed[slot / 4] & !(3 << shift) | (self as u8) << shift;
    }
}

/// Turns the observers in `start..end` off. There must be some.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn disarm(armed: &mut [u8], start: usize, end: usize) {
    let (first, last) = (start / 4, (end - 1) / 4);
    let from_start = u8::MAX << (start % 4 * 2);
    let up_to_end = u8::MAX >> (6 - (end - 1) % 4 * 2);
    if first == last {
        armed[first] |= from_start & up_to_end;
    } else {
        armed[first] |= from_start;
        armed[first + 1..last].fill(u8::MAX);
        armed[last] |= up_to_end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disarming_touches_exactly_its_range() {
        for end in 1..=12 {
            for start in 0..end {
                let mut armed = [0; 3];
                disarm(&mut armed, start, end);
                for slot in 0..12 {
                    let expected = if (start..end).contains(&slot) { Arming::Off } else { Arming::Low };
                    assert_eq!(Arming::get(&armed, slot), expected);
                }
            }
        }
    }
}
