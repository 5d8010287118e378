//! The saved forms of the types that users keep in their contexts and leaves, and of the states of leaves.

use crate::machine::{Hooked, Task};
use crate::{Key, Signal, Status, Time};
use core::time::Duration;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// As its value.
impl<T: Serialize> Serialize for Key<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Key<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::loaded)
    }
}

/// As its value.
#[cfg(feature = "std")]
impl<T: Serialize> Serialize for crate::SharedKey<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Key::serialize(&self.snapshot(), serializer)
    }
}

/// As a new key, to which there is no other handle yet.
#[cfg(feature = "std")]
impl<'de, T: Deserialize<'de>> Deserialize<'de> for crate::SharedKey<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Key::deserialize(deserializer).map(Self::sharing)
    }
}

/// As `()`.
impl Serialize for Signal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<'de> Deserialize<'de> for Signal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Self::loaded())
    }
}

/// Seconds and nanoseconds apart, since many readers of JSON round numbers above 2^53.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Time", deny_unknown_fields)]
struct TimeRecord {
    secs: u64,
    nanos: u32,
}

/// As the `secs` and `nanos` since the epoch.
impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let since_epoch = self.as_duration();
        TimeRecord { secs: since_epoch.as_secs(), nanos: since_epoch.subsec_nanos() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let TimeRecord { secs, nanos } = TimeRecord::deserialize(deserializer)?;
        let since_epoch = (nanos < 1_000_000_000).then(|| Duration::new(secs, nanos));
        let since_epoch = since_epoch.filter(|since_epoch| *since_epoch <= Self::MAX.as_duration());
        since_epoch.map(Self::from).ok_or_else(|| D::Error::custom("the time is out of range"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Status", rename = "Status")]
enum StatusRecord {
    Running,
    Success,
    Failure,
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StatusRecord::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Status {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StatusRecord::deserialize(deserializer)
    }
}

impl<S: Serialize, Room> Serialize for Hooked<S, Room> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        self.own.serialize(serializer)
    }
}

impl<'de, S: Deserialize<'de>, Room: Default> Deserialize<'de> for Hooked<S, Room> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        S::deserialize(deserializer).map(Self::from)
    }
}

const RUNNING_FUTURE: &str = "it is an async action, and its future is running";

impl<F: ?Sized> Serialize for Task<F> {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(RUNNING_FUTURE))
    }
}

impl<'de, F: ?Sized> Deserialize<'de> for Task<F> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom(RUNNING_FUTURE))
    }
}
