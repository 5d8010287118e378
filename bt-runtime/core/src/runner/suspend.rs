//! How long the machine has been suspended, which `Instant` does not count on every system.

use crate::Time;
use core::cell::Cell;
use core::time::Duration;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Instant, SystemTime};

/// How often a thread looks at the wall clock, at most.
const NANOS_BETWEEN_LOOKS: u64 = 1_000_000;
/// A smaller gain of the wall clock is drift.
const MIN_JUMP: Duration = Duration::from_millis(100);

static LEDGER: LazyLock<Mutex<Ledger>> = LazyLock::new(|| Mutex::new(Ledger::new(Reading::now(), uptime())));

std::thread_local!(static LAST: Cell<Option<(Time, u64)>> = const { Cell::new(None) });

/// The time spent suspended since the first call. `about` is roughly now, and only spares reading the clocks.
#[inline]
pub(super) fn nanos(about: Time) -> u64 {
    match LAST.get() {
        Some((then, total)) if about.as_nanos().abs_diff(then.as_nanos()) < NANOS_BETWEEN_LOOKS => total,
        _ => {
            let total = nanos_now();
            LAST.set(Some((about, total)));
            total
        }
    }
}

/// What [`nanos`] last said on this thread.
#[cfg(feature = "tokio")]
#[inline]
pub(super) fn last_nanos() -> u64 {
    LAST.get().map_or_else(nanos_now, |(_, total)| total)
}

#[cold]
pub(super) fn nanos_now() -> u64 {
    Time::from(LEDGER.lock().unwrap_or_else(PoisonError::into_inner).note(Reading::now(), uptime)).as_nanos()
}

/// One moment on both clocks.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub instant: Instant,
    pub wall: Duration,
}

impl Reading {
    pub fn now() -> Self {
        // A thread that loses the processor between the two would see a jump.
        loop {
            let (instant, wall) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
            if instant.elapsed() < MIN_JUMP / 2 {
                return Self { instant, wall };
            }
        }
    }
}

/// The time since boot, suspends included, where the system tells it.
fn uptime() -> Option<Duration> {
    let text = cfg!(target_os = "linux").then(|| std::fs::read_to_string("/proc/uptime"))?.ok()?;
    Duration::try_from_secs_f64(text.split(' ').next()?.parse().ok()?).ok()
}

struct Ledger {
    first: Instant,
    first_uptime: Option<Duration>,
    last: Reading,
    total: Duration,
}

impl Ledger {
    fn new(first: Reading, first_uptime: Option<Duration>) -> Self {
        Self { first: first.instant, first_uptime, last: first, total: Duration::ZERO }
    }

    /// The wall clock jumps ahead after a suspend, but also when it is set. Only the uptime tells which.
    fn note(&mut self, now: Reading, uptime: impl FnOnce() -> Option<Duration>) -> Duration {
        let jump = now.wall.saturating_sub(self.last.wall + (now.instant - self.last.instant));
        self.last = now;
        if jump >= MIN_JUMP {
            let unexplained = self
                .first_uptime
                .zip(uptime())
                .map_or(jump, |(first, uptime)| uptime.saturating_sub(first + (now.instant - self.first) + self.total));
            self.total += if unexplained >= MIN_JUMP / 2 { jump.min(unexplained) } else { Duration::ZERO };
        }
        self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The totals after each of these readings of the steady clock, the wall clock and the uptime, in seconds.
    fn totals<const N: usize>(has_uptime: bool, readings: [[u64; 3]; N]) -> [u64; N] {
        let (start, seconds) = (Instant::now(), Duration::from_secs);
        let reading = |steady, wall| Reading { instant: start + seconds(steady), wall: seconds(wall) };
        let mut ledger = Ledger::new(reading(0, 1000), has_uptime.then(|| seconds(50)));
        readings
            .map(|[steady, wall, up]| ledger.note(reading(steady, wall), || has_uptime.then(|| seconds(up))).as_secs())
    }

    #[test]
    fn suspends_add_up() {
        for has_uptime in [true, false] {
            let readings = [[5, 1005, 55], [6, 1106, 156], [7, 1107, 157], [8, 1128, 178]];
            assert_eq!(totals(has_uptime, readings), [0, 100, 100, 120]);
        }
    }

    #[test]
    fn setting_the_clock_is_no_suspend() {
        assert_eq!(totals(true, [[1, 9001, 51], [2, 2, 52], [3, 13, 63]]), [0, 0, 10]);
        assert_eq!(totals(false, [[1, 1, 0], [2, 12, 0]]), [0, 10]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn linux_tells_its_uptime() {
        assert!(uptime().is_some_and(|uptime| !uptime.is_zero()));
    }
}
