//! The time limit of the script that this thread is running.

use core::cell::Cell;
use core::time::Duration;
use std::time::Instant;

/// How long a script goes on once it is seen to be late. So a single stall, such as a thread that lost
/// its core or a machine that slept, does not stop one that is nearly done.
const GRACE: Duration = Duration::from_micros(500);

#[derive(Clone, Copy)]
struct Clock {
    start: Instant,
    limit: Duration,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    InTime,
    Late,
    Stopped,
}

std::thread_local!(static CLOCK: Cell<Option<Clock>> = const { Cell::new(None) });

/// A limit that holds until it is dropped. The enclosing script's then holds again.
pub struct TimeLimit(Option<Clock>);

impl TimeLimit {
    pub fn start(limit: Duration) -> Self {
        Self(CLOCK.replace(Some(Clock { start: Instant::now(), limit, stage: Stage::InTime })))
    }

    pub fn spent(&self) -> Duration {
        CLOCK.get().map_or(Duration::ZERO, |clock| clock.start.elapsed())
    }
}

impl Drop for TimeLimit {
    fn drop(&mut self) {
        CLOCK.set(self.0);
    }
}

/// Whether the script must stop.
pub fn is_expired() -> bool {
    let Some(clock) = CLOCK.get() else { return false };
    let spent = clock.start.elapsed();
    if spent >= clock.limit {
        CLOCK.set(Some(match clock.stage {
            Stage::InTime => Clock { limit: spent + GRACE, stage: Stage::Late, ..clock },
            _ => Clock { stage: Stage::Stopped, ..clock },
        }));
    }
    was_enforced()
}

/// Whether the script was told to stop.
pub fn was_enforced() -> bool {
    CLOCK.get().is_some_and(|clock| clock.stage == Stage::Stopped)
}

/// Does work whose time is not the script's.
pub fn excluding<R>(work: impl FnOnce() -> R) -> R {
    let (start, result) = (Instant::now(), work());
    CLOCK.set(CLOCK.get().map(|clock| Clock { start: clock.start + start.elapsed(), ..clock }));
    result
}
