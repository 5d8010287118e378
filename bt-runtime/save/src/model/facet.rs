//! The pieces of state that a node can have.

use alloc::vec::Vec;
use bt_core::machine::{Aim, Arming, Beat, Pause, PollingRate, RetryAfter, Stage, Tally};
use bt_core::{Failure, Time};
use core::fmt;
use serde::{Deserialize, Serialize};

/// The names and their order are part of the format, whose reference says what each holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Facet {
    Running,
    Deadline,
    State,
    Memory,
    Value,
    Bound,
    Items,
    Left,
    Pause,
    Failure,
    LastValue,
    Tally,
    Order,
    ReadyAt,
    Period,
    Armed,
    Poll,
    Retry,
    Signalled,
    /// Only in format 1.
    Subtree,
    Arguments,
    /// Only in format 1.
    Packed,
    Next,
    Kept,
    Range,
    LastTick,
    LongestPause,
    Beat,
    Erred,
    PassedOver,
    Stage,
    Halter,
    HeldFailure,
    Renewal,
}

impl Facet {
    /// Whether it holds a user's value.
    #[must_use]
    pub fn is_stored(self) -> bool {
        matches!(
            self,
            Self::State | Self::Memory | Self::Value | Self::LastValue | Self::Bound | Self::Items | Self::Range
        )
    }
}

impl fmt::Display for Facet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A set of facets.
#[derive(Clone, Copy, Default)]
pub struct Facets(u64);

impl Facets {
    #[must_use]
    pub const fn of(mut facets: &[Facet]) -> Self {
        let mut set = Self(0);
        while let [facet, rest @ ..] = facets {
            (set, facets) = (set.with(*facet, true), rest);
        }
        set
    }

    #[must_use]
    pub const fn with(self, facet: Facet, is_added: bool) -> Self {
        Self(self.0 | (is_added as u64) << facet as u8)
    }

    #[must_use]
    pub const fn has(self, facet: Facet) -> bool {
        self.0 >> facet as u8 & 1 == 1
    }
}

/// Where a node has one of the user's values.
#[derive(Clone, Copy)]
pub enum Slot {
    Facet(Facet),
    Argument(usize),
}

/// What a facet holds. `V` stands for a user's value.
pub enum Datum<V> {
    Plain(Plain),
    Value(V),
    /// `None` for a parameter that has no value.
    Arguments(Vec<Option<V>>),
    /// A user's value that has nowhere to go.
    Unread,
}

#[derive(Clone)]
pub enum Plain {
    /// The facet says all by being there.
    Flag,
    Time(Time),
    Count(u64),
    Pause(Pause),
    Beat(Beat),
    Failure(Failure),
    Tally(Tally),
    /// The positions of the children that have not been tried, next first.
    Order(Vec<u16>),
    Arming(Arming),
    Poll(PollingRate),
    Retry(RetryAfter),
    Stage(Stage),
    Aim(Aim),
}

impl<V> From<Plain> for Datum<V> {
    fn from(plain: Plain) -> Self {
        Self::Plain(plain)
    }
}
