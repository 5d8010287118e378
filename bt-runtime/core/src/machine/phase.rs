//! Where an agent is in its tree, as a number that `tick_all` groups by. It affects speed only.

use core::any::Any;

#[derive(Clone, Copy)]
pub struct Phase {
    /// Stands for the running nodes.
    pub place: u32,
    /// The sum of their counters. Leaves that have counted as far tend to end in the same tick.
    pub progress: u32,
}

impl Phase {
    pub const NONE: Self = Self { place: 0, progress: 0 };
    /// A prime, so that every digit of `place` matters.
    pub const GROUPS: usize = 509;

    /// Takes in a part of the tree, as a more significant digit. `weight` is the range of what came before.
    #[inline(always)]
    #[must_use]
    pub fn and(self, weight: u32, part: Self) -> Self {
        let place = self.place.wrapping_add(part.place.wrapping_mul(weight));
        Self { place, progress: self.progress.wrapping_add(part.progress) }
    }

    #[inline(always)]
    #[must_use]
    pub fn group(self) -> usize {
        (self.place.wrapping_mul(8) | (self.progress % 8)) as usize % Self::GROUPS
    }
}

/// A leaf has come as far as its `#[state]` says, if that is an integer.
#[inline(always)]
pub fn progress(state: &dyn Any) -> Phase {
    macro_rules! first_of {
        ($($integer:ty)*) => { None$(.or(state.downcast_ref::<$integer>().map(|count| *count as u32)))* };
    }
    Phase { place: 0, progress: first_of!(u8 u16 u32 u64 usize i32).unwrap_or(0) }
}
