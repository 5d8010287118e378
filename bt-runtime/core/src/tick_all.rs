//! Ticking many agents that share one tree.
//!
//! A loop over a crowd that is out of step spends most of its time on mispredicted branches. So each
//! chunk is grouped by [`Phase`] first, and agents that will take the same path are ticked in a row,
//! by the same code as `tick`. Where grouping would not pay, this is the plain loop.

use crate::machine::{Compiled, Phase, State};
use crate::{Outcome, Time, Tree};
use core::mem;

/// Small enough to stay in the second-level cache while it is visited out of order.
const CHUNK: usize = 2048;
/// A branch predictor learns a smaller crowd by heart.
const MIN_GROUPED_AGENTS: usize = 2048;
/// A larger crowd comes from main memory, which is quick only in order.
const MAX_CROWD_BYTES: usize = 24 << 20;
const CACHE_LINE: usize = 64;
/// Larger agents lose more to cache misses, when visited out of order, than they gain.
const MAX_GROUPED_BYTES: usize = 2 * CACHE_LINE;

#[inline]
#[track_caller]
pub(crate) fn tick_in_order<T: Tree<Cx, Value, Event>, Cx, Value, Event>(
    trees: &mut [T],
    contexts: &mut [Cx],
    now: Time,
    mut ended: impl FnMut(usize, Outcome<Value>),
) {
    assert!(
        trees.len() == contexts.len(),
        "`tick_all` needs one context for each tree, but got {} trees and {} contexts",
        trees.len(),
        contexts.len(),
    );
    for (index, (tree, cx)) in trees.iter_mut().zip(contexts).enumerate() {
        let outcome = tree.tick(cx, now);
        if !outcome.is_running() {
            ended(index, outcome);
        }
    }
}

/// `tick_all` of a compiled tree.
#[inline]
#[track_caller]
pub fn tick_crowd<T, Cx, Event>(
    trees: &mut [T],
    contexts: &mut [Cx],
    now: Time,
    ended: impl FnMut(usize, Outcome<T::Value>),
) where
    T: Compiled + Tree<Cx, T::Value, Event>,
{
    let is_small_enough = size_of::<T>() + size_of::<Cx>() <= MAX_GROUPED_BYTES
        && size_of_val(trees) + size_of_val(contexts) <= MAX_CROWD_BYTES;
    if is_small_enough && trees.len() == contexts.len() && is_out_of_step(trees) {
        tick_grouped(trees, contexts, now, ended);
    } else {
        tick_in_order(trees, contexts, now, ended);
    }
}

/// Whether many neighbours are at different nodes, judging by a few pairs.
fn is_out_of_step<T: Compiled>(trees: &[T]) -> bool {
    const SAMPLES: usize = 32;
    let differ = |pair: &&[T]| pair[0].state().0.phase().place != pair[1].state().0.phase().place;
    trees.len() >= MIN_GROUPED_AGENTS
        && trees.windows(2).step_by(trees.len() / SAMPLES).filter(differ).count() > SAMPLES / 3
}

/// The agents of one chunk, as a linked list for each phase. Adding one takes no branch.
struct Groups {
    first: [u16; Phase::GROUPS],
    next: [u16; CHUNK],
}

impl Groups {
    const END: u16 = u16::MAX;
    const EMPTY: Self = Self { first: [Self::END; Phase::GROUPS], next: [Self::END; CHUNK] };

    #[inline(always)]
    fn add<T: Compiled>(&mut self, index: usize, tree: &T) {
        self.next[index % CHUNK] = mem::replace(&mut self.first[tree.state().0.phase().group()], index as u16);
    }
}

#[inline(never)]
fn tick_grouped<T: Compiled + Tree<Cx, T::Value, Event>, Cx, Event>(
    mut trees: &mut [T],
    mut contexts: &mut [Cx],
    now: Time,
    mut ended: impl FnMut(usize, Outcome<T::Value>),
) {
    let mut upcoming = Groups::EMPTY;
    trees.iter().take(CHUNK).enumerate().for_each(|(index, tree)| upcoming.add(index, tree));
    for base in (0..trees.len()).step_by(CHUNK) {
        let length = trees.len().min(CHUNK);
        let (own_trees, own_contexts);
        ((own_trees, trees), (own_contexts, contexts)) = (trees.split_at_mut(length), contexts.split_at_mut(length));
        let groups = mem::replace(&mut upcoming, Groups::EMPTY);
        let mut ahead = 0;
        for &first in &groups.first {
            let mut index = usize::from(first);
            while let Some(tree) = own_trees.get_mut(index) {
                // The next chunk is grouped as this one is ticked, so waiting for its memory is hidden.
                if let Some(later) = trees.get(ahead) {
                    upcoming.add(ahead, later);
                }
                ahead += 1;
                let outcome = tree.tick(&mut own_contexts[index], now);
                if !outcome.is_running() {
                    ended(base + index, outcome);
                }
                index = groups.next[index % CHUNK].into();
            }
        }
    }
}
