//! The saved forms of the built-in facets. Names, and the order of variants and fields, are part of the format.

use super::failure::{ErrorRecord, FailureRecord};
use crate::model::{Facet, Plain};
use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use bt_core::machine::{Aim, Arming, Beat, Blank, Pause, PollingRate, RangeItems, RetryAfter, Stage, Tally};
use bt_core::{ControlFlowError, Time};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Saved as 16 hexadecimal digits, since many readers of JSON round numbers above 2^53.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hex(pub u64);

impl From<Hex> for String {
    fn from(Hex(number): Hex) -> Self {
        format!("{number:016x}")
    }
}

impl TryFrom<String> for Hex {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        let is_canonical = text.len() == 16 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        let number = u64::from_str_radix(&text, 16).ok().filter(|_| is_canonical);
        number.map(Self).ok_or("expected 16 lower-case hexadecimal digits")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Outline", deny_unknown_fields)]
pub struct OutlineRecord<'a> {
    pub tree: Cow<'a, str>,
    pub fingerprint: Hex,
    pub parameters: Vec<Cow<'a, str>>,
    /// The number of children, and the hashes of the name, the text and the shape.
    pub nodes: Vec<(u32, u32, u32, u32)>,
    /// The index of a node, its keyword, and whether it has clean-up.
    pub keywords: Vec<(u32, Cow<'a, str>, bool)>,
}

/// How a user's value is written.
#[derive(Deserialize)]
#[serde(variant_identifier, rename_all = "snake_case")]
pub enum Form {
    Plain,
    Packed,
}

pub const STORED: (&str, &[&str]) = ("Stored", &["plain", "packed"]);

/// What is left of the range of a `for_each`.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Range", rename_all = "snake_case")]
pub enum RangeRecord<T> {
    Empty,
    Exclusive(T, T),
    Inclusive(T, T),
}

impl<T> RangeRecord<T> {
    pub fn of<'a, Item: PartialOrd>(range: &'a RangeItems<Item>, end: impl Fn(&'a Item) -> T) -> Self {
        match range {
            RangeItems::Exclusive(range) if !range.is_empty() => Self::Exclusive(end(&range.start), end(&range.end)),
            RangeItems::Inclusive(range) if !range.is_empty() => Self::Inclusive(end(range.start()), end(range.end())),
            _ => Self::Empty,
        }
    }

    pub fn restored<Item>(self, end: impl Fn(T) -> Item) -> RangeItems<Item> {
        match self {
            Self::Empty => RangeItems::Empty,
            Self::Exclusive(start, last) => RangeItems::Exclusive(end(start)..end(last)),
            Self::Inclusive(start, last) => RangeItems::Inclusive(end(start)..=end(last)),
        }
    }
}

/// No run gets through this many iterations, and every reader of JSON keeps the number exact.
const MAX_COUNT: u64 = (1 << 53) - 1;

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tally", deny_unknown_fields)]
struct TallyRecord {
    succeeded: u16,
    failed: u16,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PauseRecord {
    next: Time,
    /// Text, since JSON has no infinity, and its readers may round a number's last digit.
    backoff: String,
    max: Time,
    until: Option<Time>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PollRecord {
    period: Time,
    next: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RetryRecord {
    period: Time,
    at: Option<Time>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ArmingRecord {
    WasFalse,
    WasTrue,
    Pending,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StageRecord {
    Succeeded,
    Failed,
    Halted,
    Undo,
    Finally,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum HalterRecord {
    Fail,
    Restart,
    Enter,
    Stopping,
    Paused,
    Resetting,
}

/// Converts between an enum of the machine's and its record. The machine's first variant is never saved.
macro_rules! twins {
    ($($own:ident without $unsaved:ident, $record:ident: $($ours:ident = $saved:ident),*;)*) => {$(
        impl From<$record> for $own {
            fn from(record: $record) -> Self {
                match record { $($record::$saved => Self::$ours,)* }
            }
        }

        impl $record {
            fn write<S: Serializer>(own: $own, serializer: S) -> Result<S::Ok, S::Error> {
                match own {
                    $own::$unsaved => Err(serde::ser::Error::custom("a snapshot holds a facet that says nothing")),
                    $($own::$ours => Self::$saved.serialize(serializer),)*
                }
            }
        }
    )*};
}

twins! {
    Arming without Off, ArmingRecord: Low = WasFalse, High = WasTrue, Pending = Pending;
    Stage without Running, StageRecord:
        Succeeded = Succeeded, Failed = Failed, Halted = Halted, Undo = Undo, Finally = Finally;
    Aim without Nothing, HalterRecord:
        Fail = Fail, Restart = Restart, Enter = Enter, Outside = Stopping, Paused = Paused, Reset = Resetting;
}

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            // Some formats leave out a unit.
            Self::Flag => true.serialize(serializer),
            Self::Time(time) => time.serialize(serializer),
            Self::Count(left) => MAX_COUNT.min(*left).serialize(serializer),
            &Self::Pause(Pause { next, backoff, max, until }) => {
                PauseRecord { next, backoff: backoff.to_string(), max, until }.serialize(serializer)
            }
            &Self::Beat(Beat { period, next }) | &Self::Poll(PollingRate { period, next, .. }) => {
                PollRecord { period, next }.serialize(serializer)
            }
            Self::Failure(failure) => FailureRecord::of(failure).serialize(serializer),
            Self::Tally(tally) => TallyRecord::serialize(tally, serializer),
            Self::Order(untried) => untried.serialize(serializer),
            &Self::Retry(RetryAfter { period, at }) => RetryRecord { period, at }.serialize(serializer),
            Self::Arming(arming) => ArmingRecord::write(*arming, serializer),
            Self::Stage(stage) => StageRecord::write(*stage, serializer),
            Self::Aim(aim) => HalterRecord::write(*aim, serializer),
        }
    }
}

/// Reads a facet that holds nothing of the user's.
pub fn plain<'de, D: Deserializer<'de>>(
    facet: Facet,
    deserializer: D,
    restore: impl FnOnce(ErrorRecord) -> ControlFlowError,
) -> Result<Plain, D::Error> {
    use Facet as F;
    let require = |holds: bool, otherwise: &str| if holds { Ok(()) } else { Err(D::Error::custom(otherwise)) };
    Ok(match facet {
        F::Running | F::Signalled | F::Next | F::Kept | F::PassedOver | F::Renewal => {
            require(bool::deserialize(deserializer)?, "it can only be `true`")?;
            Plain::Flag
        }
        F::Deadline | F::ReadyAt | F::Period | F::LastTick => Plain::Time(Time::deserialize(deserializer)?),
        F::Left => {
            let left = u64::deserialize(deserializer)?;
            require((1..=MAX_COUNT).contains(&left), "the count is out of range")?;
            Plain::Count(left)
        }
        F::Pause | F::LongestPause => {
            let PauseRecord { next, backoff, max, until } = PauseRecord::deserialize(deserializer)?;
            let backoff = backoff.parse().unwrap_or(f64::NAN);
            require(backoff >= 0.0, "its `backoff` is not a factor")?;
            require(next <= max, "the next pause is longer than the longest")?;
            Plain::Pause(Pause { next, backoff, max, until })
        }
        F::Beat => PollRecord::deserialize(deserializer)
            .map(|PollRecord { period, next }| Plain::Beat(Beat { period, next }))?,
        F::Poll => {
            let (PollRecord { period, next }, mut rate) = (PollRecord::deserialize(deserializer)?, PollingRate::BLANK);
            (rate.period, rate.next) = (period, next);
            Plain::Poll(rate)
        }
        F::Retry => {
            let RetryRecord { period, at } = RetryRecord::deserialize(deserializer)?;
            Plain::Retry(RetryAfter { period, at })
        }
        F::Failure | F::Erred | F::HeldFailure => {
            Plain::Failure(FailureRecord::deserialize(deserializer)?.restored(restore))
        }
        F::Tally => Plain::Tally(TallyRecord::deserialize(deserializer)?),
        F::Order => Plain::Order(Vec::deserialize(deserializer)?),
        F::Armed => Plain::Arming(ArmingRecord::deserialize(deserializer)?.into()),
        F::Stage => Plain::Stage(StageRecord::deserialize(deserializer)?.into()),
        F::Halter => Plain::Aim(HalterRecord::deserialize(deserializer)?.into()),
        F::State | F::Memory | F::Value | F::Bound | F::Items | F::Range | F::LastValue | F::Arguments => {
            return Err(Error::custom("this node never has one"));
        }
        F::Subtree | F::Packed => return Err(Error::custom("this version of the format has none")),
    })
}
