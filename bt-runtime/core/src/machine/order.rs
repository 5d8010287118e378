//! The order in which a random or utility selector tries its children.

use super::{Blank, Frame};
use crate::Stamp;

/// For up to this many children, counting those that each beats is quicker than sorting.
const MAX_COUNTED: usize = 8;

/// The children that are still to be tried, last first.
#[derive(Clone, Debug)]
pub struct Order<const N: usize> {
    pub children: [u16; N],
    pub left: u16,
}

impl<const N: usize> Blank for Order<N> {
    const BLANK: Self = Self { children: [0; N], left: 0 };
}

impl<const N: usize> Order<N> {
    /// Highest score first, and ties in source order. A child whose score is NaN is left out.
    #[inline]
    #[must_use]
    pub fn by_score(scores: &[f64; N]) -> Self {
        let goes_before = |a: usize, b: usize| scores[a] > scores[b] || scores[a] == scores[b] && a < b;
        if N > MAX_COUNTED {
            let mut order = Self::of(|child| !scores[child].is_nan());
            order
                .remaining()
                .sort_unstable_by(|&a, &b| goes_before(a.into(), b.into()).cmp(&goes_before(b.into(), a.into())));
            return order;
        }
        let mut order = Self::BLANK;
        for child in (0..N).filter(|&child| !scores[child].is_nan()) {
            order.children[(0..N).filter(|&other| goes_before(child, other)).count()] = child as u16;
            order.left += 1;
        }
        order
    }

    /// Each place is drawn in proportion to the weights. A child whose weight is zero, negative or
    /// NaN is left out.
    pub fn by_weight(weights: &[f64; N], frame: &mut Frame<'_>) -> Self {
        let mut order = Self::of(|child| weights[child] > 0.0);
        // Keeps the sum finite.
        let weight = |child: u16| weights[usize::from(child)].min(1e300);
        let mut undrawn = order.remaining();
        while undrawn.len() > 1 {
            let mut point = uniform(&mut frame.generator) * undrawn.iter().map(|&child| weight(child)).sum::<f64>();
            let last = undrawn.len() - 1;
            let passed = |&child: &u16| {
                point -= weight(child);
                point < 0.0
            };
            let drawn = undrawn.iter().position(passed).unwrap_or(last);
            undrawn.swap(drawn, last);
            undrawn = &mut undrawn[..last];
        }
        order
    }

    /// The next child to try. It is out of range if none is left.
    #[inline]
    pub fn take_next(&mut self) -> u16 {
        let Some(left) = self.left.checked_sub(1) else { return u16::MAX };
        self.left = left;
        self.children[usize::from(left)]
    }

    /// Starts over with all the children by their new scores, but with the rival that won first.
    pub fn adopt(&mut self, rivals: &Rivals<N>) {
        let winner = rivals.better.children[usize::from(rivals.better.left)];
        self.clone_from(&rivals.all);
        let remaining = self.remaining();
        if let Some(place) = remaining.iter().position(|&child| child == winner) {
            remaining[place..].rotate_left(1);
        }
    }

    fn of(takes_part: impl Fn(usize) -> bool) -> Self {
        let mut order = Self::BLANK;
        for child in (0..).take(N).filter(|&child| takes_part(usize::from(child))) {
            order.children[usize::from(order.left)] = child;
            order.left += 1;
        }
        order
    }

    fn remaining(&mut self) -> &mut [u16] {
        &mut self.children[..usize::from(self.left)]
    }
}

/// The children of a reactive utility selector that score higher than its running one.
#[derive(Clone, Debug)]
pub struct Rivals<const N: usize> {
    better: Order<N>,
    /// Worked out only if some are better.
    all: Order<N>,
}

impl<const N: usize> Blank for Rivals<N> {
    const BLANK: Self = Self { better: Order::BLANK, all: Order::BLANK };
}

impl<const N: usize> Rivals<N> {
    /// `margin` is the bits of an `f64`. A running child whose score is NaN yields to any other.
    #[inline]
    pub fn challenge(&mut self, scores: &[f64; N], running: u64, margin: u64) {
        let own = scores[running as usize];
        let bar = own + f64::from_bits(margin);
        if !bar.is_nan() && !scores.iter().any(|&score| score > bar) {
            self.better.left = 0;
            return;
        }
        let is_better = |child: usize| child != running as usize && (scores[child] > bar || own.is_nan());
        let better = core::array::from_fn(|child| if is_better(child) { scores[child] } else { f64::NAN });
        *self = Self { better: Order::by_score(&better), all: Order::by_score(scores) };
    }

    #[inline]
    pub fn take_next(&mut self) -> u16 {
        self.better.take_next()
    }
}

/// The generator for a seed. It is never zero, which stands for "not seeded".
pub(super) fn seeded(seed: u64) -> u64 {
    mix(seed).max(1)
}

/// The next number in `0..1`.
fn uniform(generator: &mut u64) -> f64 {
    (draw(generator) >> 11) as f64 / (1_u64 << 53) as f64
}

/// SplitMix64. Saves hold its state, so the algorithm must not change.
pub(super) fn draw(generator: &mut u64) -> u64 {
    if *generator == 0 {
        *generator = seeded(Stamp::unique().0);
    }
    *generator = generator.wrapping_add(GOLDEN_GAMMA);
    mix(*generator)
}

pub const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

pub const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
