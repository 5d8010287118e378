//! Where a region of a tree stands.

use super::{KeptBy, Phase, State};
use crate::{Time, Wake};

/// An enum with a variant for each stop, which holds what the node there needs.
pub trait Counter: Sized {
    type State: State;

    const IDLE: Self;
    /// For each stop, twice its node's number, and one more if it is before that node.
    const STOPS: &'static [u16];

    fn of<'a>(run: &'a mut Self::State, kept: &'a mut KeptBy<Self::State>) -> &'a mut Self;

    /// 0 if it is idle.
    fn index(&self) -> u32;

    /// Moves between stops that hold nothing of the user's. `deadline` is for a `wait`.
    fn move_to(&mut self, index: u32, deadline: Time);

    /// When the leaf or the `wait` that it is at wants a tick.
    fn wake(&self) -> Wake;

    fn inner_phase(&self) -> Phase;

    /// The node that it is at or before, or 0.
    #[inline]
    fn node(&self) -> u32 {
        u32::from(Self::STOPS[self.index() as usize] / 2)
    }

    /// The node that it is at, unless it is idle or before one.
    #[inline]
    fn occupant(&self) -> Option<u32> {
        let entry = u32::from(Self::STOPS[self.index() as usize]);
        entry.is_multiple_of(2).then_some(entry / 2)
    }

    /// The innermost node that runs while it is at this stop, or 0.
    #[inline]
    #[must_use]
    fn innermost(index: usize, parents: &[u16]) -> u32 {
        let entry = Self::STOPS[index];
        u32::from(if entry.is_multiple_of(2) { entry / 2 } else { parents[usize::from(entry / 2)] })
    }

    #[inline]
    fn running_node(&self, parents: &[u16]) -> u32 {
        Self::innermost(self.index() as usize, parents)
    }

    #[inline]
    fn phase(&self) -> Phase {
        Phase { place: self.index(), progress: 0 }.and(Self::STOPS.len() as u32, self.inner_phase())
    }
}
