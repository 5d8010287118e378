//! Shares tokio's budget among the futures of one tree.
//!
//! Tokio lets a task do only so much in one poll, and a tree polls its futures in a fixed order. So one that
//! always has work would leave nothing for those after it. Instead, a poll in which some went without is followed
//! by polls for those alone, until each has had its turn.

use core::cell::Cell;
use core::task::{Poll, Waker};

/// Whether the task may do more in this poll.
#[inline]
pub(crate) fn has_budget() -> bool {
    #[cfg(feature = "tokio")]
    return tokio::task::coop::has_budget_remaining();
    #[cfg(not(feature = "tokio"))]
    true
}

/// What the futures of a tree have got in one poll of its run.
#[derive(Default)]
pub(crate) struct Round {
    is_catching_up: bool,
    /// The run has never had two futures at once, so it is seldom polled for the sake of another.
    #[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "only futures ask"))]
    pub is_alone: bool,
    any_served: Cell<bool>,
    any_starved: Cell<bool>,
}

impl Round {
    #[inline]
    pub fn new(is_catching_up: bool, is_alone: bool) -> Self {
        Self { is_catching_up, is_alone, ..Self::default() }
    }

    /// Whether any future may be polled now, and will find budget.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.is_catching_up && has_budget()
    }

    /// Whether the next poll is for the starved alone. If none was served, something else took the budget, and
    /// holding the others back would not help.
    #[inline]
    pub fn needs_catching_up(&self) -> bool {
        self.any_starved.get() && (self.any_served.get() || !self.is_catching_up)
    }
}

/// How a future's last poll went.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Turn {
    #[default]
    Fair,
    Starved,
    /// It spent the budget, and no runner keeps rounds. Sitting out one turn is the best that it can do alone.
    Greedy,
}

impl Turn {
    /// Polls, unless it is the turn of others.
    #[inline]
    pub fn take<T>(&mut self, round: Option<&Round>, waker: &Waker, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        let is_funded = has_budget();
        if self.sits_out(round, waker, is_funded) {
            return Poll::Pending;
        }
        // Not every future needs budget, so one is polled even when there is none.
        let answer = poll();
        self.end(round, is_funded, answer.is_pending());
        answer
    }

    /// Whether it is the turn of others. If so, this wakes `waker`, to be asked again.
    #[inline]
    pub fn sits_out(&mut self, round: Option<&Round>, waker: &Waker, is_funded: bool) -> bool {
        let sits_out = match round {
            Some(round) => round.is_catching_up && *self != Self::Starved,
            None => is_funded && *self == Self::Greedy,
        };
        if sits_out {
            *self = Self::Fair;
            waker.wake_by_ref();
        }
        sits_out
    }

    /// Notes how a poll went.
    #[inline]
    pub fn end(&mut self, round: Option<&Round>, was_funded: bool, is_pending: bool) {
        match round {
            Some(round) if was_funded || !is_pending => {
                round.any_served.set(true);
                *self = Self::Fair;
            }
            Some(round) => {
                round.any_starved.set(true);
                *self = Self::Starved;
            }
            None if was_funded && !has_budget() => *self = Self::Greedy,
            None => {}
        }
    }
}
