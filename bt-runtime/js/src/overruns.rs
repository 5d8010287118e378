//! How much time a call gets once the time limit has been overrun.
//!
//! An endless loop comes back in each frame and on each entity, and must not cost the whole limit each time.
//! But a loop that only some entities fall into should not stop the others.

use core::time::Duration;
use std::time::Instant;

/// What a call gets in place of the limit, on top of twice the longest call that its entity has finished.
const SHORT: Duration = Duration::from_millis(1);
/// Lost time is forgiven after this many times its length.
const PATIENCE: u32 = 20;
const MAX_DOUBLINGS: u32 = 6;

/// The time that one file has lost to overruns, over all its entities.
pub struct Losses {
    limit: Duration,
    /// What was not yet forgiven at the last overrun, and when that was.
    unforgiven: Option<(Duration, Instant)>,
}

/// How the calls of one entity have gone.
#[derive(Default)]
pub struct Record {
    longest: Duration,
    overruns: u32,
    last_overrun: Option<Overrun>,
}

#[derive(Clone, Copy)]
struct Overrun {
    at: Instant,
    was_short: bool,
}

impl Losses {
    pub fn new(limit: Duration) -> Self {
        Self { limit, unforgiven: None }
    }

    /// The time for this entity's next call, or `None` if it is not to run. `now` is read only after an overrun.
    pub fn allow(&self, record: &Record, now: impl FnOnce() -> Instant) -> Option<Duration> {
        if self.unforgiven.is_none() {
            return Some(self.limit);
        }
        let now = now();
        let memory = self.limit.saturating_mul(PATIENCE << record.overruns.saturating_sub(1).min(MAX_DOUBLINGS));
        let recent = record.last_overrun.filter(|overrun| now - overrun.at < memory);
        let (lost, most) = (self.lost(now), self.limit.saturating_mul(3));
        if lost >= most || recent.is_some_and(|overrun| overrun.was_short) {
            None
        } else if lost >= most / 2 || recent.is_some() {
            Some(self.short(record))
        } else {
            Some(self.limit)
        }
    }

    pub fn short(&self, record: &Record) -> Duration {
        (SHORT + 2 * record.longest).min(self.limit)
    }

    pub fn note_overrun(&mut self, record: &mut Record, allowed: Duration, spent: Duration, now: Instant) {
        self.unforgiven = Some((self.lost(now) + spent.min(self.limit), now));
        record.overruns = record.overruns.saturating_add(1);
        record.last_overrun = Some(Overrun { at: now, was_short: allowed <= self.short(record) });
    }

    fn lost(&self, now: Instant) -> Duration {
        self.unforgiven.map_or(Duration::ZERO, |(lost, then)| lost.saturating_sub((now - then) / PATIENCE))
    }
}

impl Record {
    pub fn note_finish(&mut self, spent: Duration) {
        self.longest = self.longest.max(spent);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    const LIMIT: Duration = Duration::from_millis(250);

    /// Runs an endless loop on a made-up clock, and gives what it cost.
    fn spin(losses: &mut Losses, record: &mut Record, now: &mut Instant) -> Duration {
        let Some(allowed) = losses.allow(record, || *now) else { return Duration::ZERO };
        *now += allowed;
        losses.note_overrun(record, allowed, allowed, *now);
        allowed
    }

    #[test]
    fn a_crowd_of_endless_loops_costs_three_limits_and_then_a_twentieth_of_the_time() {
        let (mut losses, start) = (Losses::new(LIMIT), Instant::now());
        let mut crowd: Vec<_> = (0..2000).map(|_| Record::default()).collect();
        let (mut now, mut lost) = (start, Duration::ZERO);
        for _ in 0..1000 {
            lost += crowd.iter_mut().map(|record| spin(&mut losses, record, &mut now)).sum();
            assert!(lost <= 3 * LIMIT + SHORT + (now - start) / 20);
            now += Duration::from_millis(16);
        }
    }

    #[test]
    fn one_endless_loop_is_tried_ever_more_seldom_and_takes_nothing_from_the_others() {
        let (mut losses, mut record, mut now) = (Losses::new(LIMIT), Record::default(), Instant::now());
        let mut tries = Vec::new();
        for second in 0..100 {
            let cost = spin(&mut losses, &mut record, &mut now);
            tries.extend((!cost.is_zero()).then_some((second, cost)));
            assert_eq!(losses.allow(&Record::default(), || now), Some(LIMIT));
            now += Duration::from_secs(1);
        }
        assert_eq!(tries, [(0, LIMIT), (1, SHORT), (11, LIMIT), (12, SHORT), (52, LIMIT), (53, SHORT)]);
    }

    #[test]
    fn a_slow_script_keeps_the_time_that_it_is_known_to_need() {
        let (mut losses, mut record, mut now) = (Losses::new(LIMIT), Record::default(), Instant::now());
        record.note_finish(Duration::from_millis(20));
        spin(&mut losses, &mut record, &mut now);
        assert_eq!(losses.allow(&record, || now), Some(Duration::from_millis(41)));
        assert_eq!(losses.allow(&record, || now + 20 * LIMIT), Some(LIMIT));
    }
}
