//! The facets that a node can have in a save, and the saved forms of the built-in ones.
//!
//! Names, and the order of variants and fields, are part of the format.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use bt_core::Time;
use bt_core::machine::{Arming, Blank, Order, Pause, PollingRate, RetryAfter, Tally};
use core::fmt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    Subtree,
    Arguments,
    /// Holds other facets as postcard bytes: those that some formats would not give back.
    Packed,
}

impl fmt::Display for Facet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A part of the machine that has a saved form of its own.
pub trait Recorded: Sized {
    type Record: Serialize + DeserializeOwned + 'static;

    fn record(&self) -> Self::Record;

    /// The error says what is wrong with the record.
    fn restored(record: Self::Record) -> Result<Self, &'static str>;
}

impl Recorded for Time {
    type Record = Self;

    fn record(&self) -> Self {
        *self
    }

    fn restored(time: Self) -> Result<Self, &'static str> {
        Ok(time)
    }
}

/// No run gets through this many iterations, and every reader of JSON keeps the number exact.
const MAX_COUNT: u64 = (1 << 53) - 1;

/// The iterations that a loop has left.
impl Recorded for u64 {
    type Record = Self;

    fn record(&self) -> Self {
        MAX_COUNT.min(*self)
    }

    fn restored(left: Self) -> Result<Self, &'static str> {
        if (1..=MAX_COUNT).contains(&left) { Ok(left) } else { Err("the count is out of range") }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TallyRecord {
    succeeded: u16,
    failed: u16,
}

impl Recorded for Tally {
    type Record = TallyRecord;

    fn record(&self) -> TallyRecord {
        TallyRecord { succeeded: self.succeeded, failed: self.failed }
    }

    fn restored(TallyRecord { succeeded, failed }: TallyRecord) -> Result<Self, &'static str> {
        Ok(Self { succeeded, failed })
    }
}

impl<const N: usize> Recorded for Order<N> {
    /// The next to be tried comes first.
    type Record = Vec<u16>;

    fn record(&self) -> Vec<u16> {
        self.children[..usize::from(self.left)].iter().rev().copied().collect()
    }

    fn restored(mut untried: Vec<u16>) -> Result<Self, &'static str> {
        let mut order = Self::BLANK;
        untried.reverse();
        order.children.get_mut(..untried.len()).ok_or("it lists too many children")?.copy_from_slice(&untried);
        order.left = untried.len() as u16;
        Ok(order)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PauseRecord {
    next: Time,
    /// Text, since JSON has no infinity, and its readers may round a number's last digit.
    backoff: String,
    max: Time,
    pub(super) until: Option<Time>,
}

impl Recorded for Pause {
    type Record = PauseRecord;

    fn record(&self) -> PauseRecord {
        let Self { next, backoff, max, until } = self;
        PauseRecord { next: *next, backoff: backoff.to_string(), max: *max, until: *until }
    }

    fn restored(PauseRecord { next, backoff, max, until }: PauseRecord) -> Result<Self, &'static str> {
        let backoff = backoff.parse().ok().filter(|factor| *factor >= 0.0).ok_or("its `backoff` is not a factor")?;
        if next > max {
            return Err("the next pause is longer than the longest");
        }
        Ok(Self { next, backoff, max, until })
    }
}

/// What an armed observer knows of its condition.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArmingRecord {
    WasFalse,
    WasTrue,
    Pending,
}

impl Recorded for Arming {
    type Record = ArmingRecord;

    /// One that is off is not saved.
    fn record(&self) -> ArmingRecord {
        match self {
            Self::Off | Self::Low => ArmingRecord::WasFalse,
            Self::High => ArmingRecord::WasTrue,
            Self::Pending => ArmingRecord::Pending,
        }
    }

    fn restored(record: ArmingRecord) -> Result<Self, &'static str> {
        Ok(match record {
            ArmingRecord::WasFalse => Self::Low,
            ArmingRecord::WasTrue => Self::High,
            ArmingRecord::Pending => Self::Pending,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PollRecord {
    period: Time,
    next: Time,
}

impl Recorded for PollingRate {
    type Record = PollRecord;

    fn record(&self) -> PollRecord {
        PollRecord { period: self.period, next: self.next }
    }

    fn restored(PollRecord { period, next }: PollRecord) -> Result<Self, &'static str> {
        let mut rate = Self::BLANK;
        (rate.period, rate.next) = (period, next);
        Ok(rate)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RetryRecord {
    period: Time,
    at: Option<Time>,
}

impl Recorded for RetryAfter {
    type Record = RetryRecord;

    fn record(&self) -> RetryRecord {
        RetryRecord { period: self.period, at: self.at }
    }

    fn restored(RetryRecord { period, at }: RetryRecord) -> Result<Self, &'static str> {
        Ok(Self { period, at })
    }
}

/// A facet that says all by being there. It is `true` rather than nothing, which some formats leave out.
pub struct Flag;

impl Recorded for Flag {
    type Record = bool;

    fn record(&self) -> bool {
        true
    }

    fn restored(is_set: bool) -> Result<Self, &'static str> {
        is_set.then_some(Self).ok_or("it can only be `true`")
    }
}
