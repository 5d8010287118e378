//! The one epoch of all runs in a process.
//!
//! It is the Unix epoch rather than the first run. A paused tokio clock stands at the moment when its
//! runtime was made, which may be before the first run; and saved deadlines keep their meaning after a restart.

use super::suspend::{self, Reading};
use crate::Time;
use core::time::Duration;
use std::sync::LazyLock;
use std::time::Instant;

static FIRST: LazyLock<Reading> = LazyLock::new(Reading::now);

/// One instant, and its time. That moves on with each suspend, so that times keep up with the wall clock.
#[inline]
fn anchor(about: Instant) -> (Instant, Time) {
    (FIRST.instant, (FIRST.wall + suspend::total(about)).into())
}

/// Thirty years, which every system's instants reach.
const FAR_FUTURE: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

impl From<Instant> for Time {
    /// The time that runners give to a tick at that instant: how long it is after the Unix epoch.
    #[inline]
    fn from(instant: Instant) -> Self {
        let (anchor, time) = anchor(instant);
        instant.checked_duration_since(anchor).map_or_else(|| time - (anchor - instant), |later| time + later)
    }
}

impl From<Time> for Instant {
    /// The reverse of `Time::from`. A time beyond the range of this system's instants is brought within it.
    #[inline]
    fn from(time: Time) -> Self {
        let (anchor, anchor_time) = anchor(Instant::now());
        if time < anchor_time {
            return anchor.checked_sub(anchor_time - time).unwrap_or(anchor);
        }
        anchor.checked_add(time - anchor_time).unwrap_or_else(|| anchor + FAR_FUTURE)
    }
}
