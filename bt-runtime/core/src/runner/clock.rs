//! The one epoch of all runs in a process.
//!
//! It is the Unix epoch rather than the first run. A paused tokio clock stands at the moment when its
//! runtime was made, which may be before the first run; and saved deadlines keep their meaning after a restart.

use super::suspend::{self, Reading};
use crate::Time;
use core::time::Duration;
use std::sync::LazyLock;
use std::time::Instant;

/// One moment on both clocks. Each suspend since then is added, so that times keep up with the wall clock.
static ANCHOR: LazyLock<(Instant, Time)> = LazyLock::new(|| {
    let Reading { instant, wall } = Reading::now();
    (instant, wall.into())
});

/// Thirty years, which every system's instants reach.
const FAR_FUTURE: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

impl From<Instant> for Time {
    /// The time that runners give to a tick at that instant: how long it is after the Unix epoch.
    #[inline]
    fn from(instant: Instant) -> Self {
        let (anchor, time) = *ANCHOR;
        let awake =
            instant.checked_duration_since(anchor).map_or_else(|| time - (anchor - instant), |later| time + later);
        Self::from_nanos(awake.as_nanos().saturating_add(suspend::nanos(awake)))
    }
}

impl From<Time> for Instant {
    /// The reverse of `Time::from`. A time beyond the range of this system's instants is brought within it.
    #[inline]
    fn from(time: Time) -> Self {
        instant_at(time, suspend::nanos_now())
    }
}

#[inline]
pub(super) fn instant_at(time: Time, suspended_nanos: u64) -> Instant {
    let (anchor, anchor_time) = *ANCHOR;
    let awake = Time::from_nanos(time.as_nanos().saturating_sub(suspended_nanos));
    if awake < anchor_time {
        return anchor.checked_sub(anchor_time - awake).unwrap_or(anchor);
    }
    anchor.checked_add(awake - anchor_time).unwrap_or_else(|| anchor + FAR_FUTURE)
}
