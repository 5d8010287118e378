//! The state of an action that takes `#[waker]`.

use super::Input;
use crate::Wake;
use crate::runner::fairness::{Turn, has_budget};
use core::fmt;
use core::task::Poll;

/// Its `#[state]`, and whether its last answer was `Poll::Pending`.
#[derive(Clone, Copy, Default)]
pub struct Sleeper<S> {
    pub held: S,
    is_asleep: bool,
    turn: Turn,
    is_funded: bool,
}

impl<S> Sleeper<S> {
    /// Whether to pass over a pending action, so that starved futures catch up. Only a runner's tick does, since
    /// it has no event to miss.
    #[inline]
    pub fn sits_out(&mut self, input: &Input<'_>) -> bool {
        self.is_funded = has_budget();
        let round = input.exchange.and_then(|exchange| exchange.round);
        self.is_asleep && round.is_some() && self.turn.sits_out(round, input.waker, self.is_funded)
    }

    /// An action that answers with a `Poll` is treated as a future would be.
    #[inline]
    pub fn note(&mut self, answer: Option<Poll<()>>, input: &Input<'_>) {
        self.is_asleep = answer == Some(Poll::Pending);
        if let (Some(answer), Some(exchange)) = (answer, input.exchange) {
            exchange.future_ended.set(exchange.future_ended.get() || answer.is_ready());
            self.turn.end(exchange.round, self.is_funded, answer.is_pending());
        }
    }

    #[inline]
    #[must_use]
    pub fn wake(&self) -> Wake {
        if self.is_asleep { Wake::Idle } else { Wake::NextTick }
    }
}

impl<S: fmt::Debug> fmt::Debug for Sleeper<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.held.fmt(f)
    }
}

/// No waker outlives a save, so a loaded action is awake.
#[cfg(feature = "serde")]
mod saving {
    use super::Sleeper;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    impl<S: Serialize> Serialize for Sleeper<S> {
        fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
            self.held.serialize(serializer)
        }
    }

    impl<'de, S: Deserialize<'de>> Deserialize<'de> for Sleeper<S> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            S::deserialize(deserializer).map(|held| Self {
                held,
                is_asleep: false,
                turn: super::Turn::Fair,
                is_funded: true,
            })
        }
    }
}

/// `Answered(&answer).__readiness()` finds a `Poll`, inside `Result`s too.
pub struct Answered<'a, T>(pub &'a T);

pub trait HoldsPoll {
    fn readiness(&self) -> Poll<()>;
}

impl<T> HoldsPoll for Poll<T> {
    #[inline]
    fn readiness(&self) -> Poll<()> {
        if self.is_ready() { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl<T: HoldsPoll, E> HoldsPoll for Result<T, E> {
    #[inline]
    fn readiness(&self) -> Poll<()> {
        self.as_ref().map_or(Poll::Ready(()), T::readiness)
    }
}

impl<T: HoldsPoll> Answered<'_, T> {
    #[inline]
    #[must_use]
    pub fn __readiness(self) -> Option<Poll<()>> {
        Some(self.0.readiness())
    }
}

pub trait HoldsNoPoll {
    #[inline]
    fn __readiness(&self) -> Option<Poll<()>> {
        None
    }
}

impl<T> HoldsNoPoll for Answered<'_, T> {}
