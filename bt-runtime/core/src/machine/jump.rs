//! `shift_time`: the clock jumps, and every point in time goes with it.

use super::{Beat, Pause, PollingRate, RetryAfter};
use crate::Time;

#[derive(Clone, Copy)]
pub struct Jump {
    pub from: Time,
    pub to: Time,
}

/// The jumps that hold at one node.
#[derive(Clone, Copy)]
pub struct Jumps {
    pub clock: Jump,
    /// For the timers that stand still in a kept place.
    pub place: Jump,
    is_paused: bool,
}

impl Jumps {
    #[must_use]
    pub fn new(from: Time, to: Time) -> Self {
        Self { clock: Jump { from, to }, place: Jump { from, to }, is_paused: false }
    }

    /// Those inside a `sequence(resume)`. A kept place counts from its last tick, which may lie before the new epoch.
    #[must_use]
    pub fn within(self, last_tick: &mut Time, is_running: bool) -> Self {
        let (from, is_paused) = (*last_tick, self.is_paused || !is_running);
        last_tick.jump(self.clock);
        Self { place: if is_paused { Jump { from, to: *last_tick } } else { self.clock }, is_paused, ..self }
    }
}

pub trait Timed {
    fn jump(&mut self, jump: Jump);
}

/// `Time::MAX` stands for "never", and stays.
impl Timed for Time {
    fn jump(&mut self, Jump { from, to }: Jump) {
        let moved = (u128::from(self.as_nanos()) + u128::from(to.as_nanos())).saturating_sub(from.as_nanos().into());
        if *self != Self::MAX {
            *self = Self::from_nanos(moved.try_into().unwrap_or(u64::MAX));
        }
    }
}

/// A cooldown that has never been started stays ready.
pub fn jump_cooldown(ready_at: &mut Time, jump: Jump) {
    if *ready_at != Time::ZERO {
        ready_at.jump(jump);
    }
}

impl Timed for Pause {
    fn jump(&mut self, jump: Jump) {
        self.until.iter_mut().for_each(|until| until.jump(jump));
    }
}

impl Timed for Beat {
    /// A beat that would fall before the new epoch is missed, and the later ones keep their times.
    fn jump(&mut self, jump: Jump) {
        let early = jump.from.as_nanos().saturating_sub(self.next.as_nanos().saturating_add(jump.to.as_nanos()));
        let period = self.period.as_nanos().max(1);
        self.next.jump(jump);
        if early > 0 {
            self.next = Time::from_nanos((period - early % period) % period);
        }
    }
}

impl Timed for PollingRate {
    fn jump(&mut self, jump: Jump) {
        self.next.jump(jump);
    }
}

impl Timed for RetryAfter {
    fn jump(&mut self, jump: Jump) {
        self.at.iter_mut().for_each(|at| at.jump(jump));
    }
}
