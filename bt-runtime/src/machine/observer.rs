//! When an observer evaluates its condition: on a signal, in every tick, or at its own rate.
//!
//! Each option of a guard is a type parameter, [`Absent`] unless the guard has it, so a plain polled
//! guard takes no space and no time here.

use super::{Schedule, Seen, Signals, Stamps};
use crate::{Time, Wake};
use core::time::Duration;

/// The timers and snapshots of one guard.
#[derive(Clone, Debug)]
pub struct Observer<S, Rate = Absent, Retrigger = Absent, Retry = Absent> {
    pub seen: Seen<S>,
    pub rate: Rate,
    pub retrigger: Retrigger,
    pub retry: Retry,
}

/// What an observer should do in this tick.
#[derive(Clone, Copy)]
pub struct Look {
    /// Evaluate the condition.
    pub due: bool,
    /// If it is true, fire, even though it was true before.
    pub renewed: bool,
}

impl<S: Stamps, P: Default, R: Default, A: Default> Default for Observer<S, P, R, A> {
    #[inline]
    fn default() -> Self {
        Self { seen: Seen::default(), rate: P::default(), retrigger: R::default(), retry: A::default() }
    }
}

/// An [`Observer`] with any options.
pub trait Watch {
    type Stamps: Stamps;

    /// Starts afresh, just before the guard tests its entry condition.
    fn start(&mut self, stamps: Self::Stamps, now: Time);

    /// Makes the next look evaluate, signal or not.
    fn forget(&mut self);

    /// Notes that the guard's child has failed.
    fn child_failed(&mut self, now: Time);

    fn look(&mut self, signals: Signals<Self::Stamps>, now: Time) -> Look;

    /// Whether a pending abort is tried in this tick.
    fn is_on_beat(&self) -> bool;

    /// Whether it has a `polling_rate`.
    fn is_paced(&self) -> bool;

    /// Adds when it next has to look.
    fn schedule(&self, signals: Signals<Self::Stamps>, pending: bool, schedule: &mut Schedule);
}

impl<S: Stamps, P: Pace, R: Renewal<S>, A: SecondChance> Watch for Observer<S, P, R, A> {
    type Stamps = S;

    #[inline]
    fn start(&mut self, stamps: S, now: Time) {
        self.seen.update(stamps);
        self.rate.restart(now);
        self.retrigger.signalled(stamps);
        self.retry.cancel();
    }

    #[inline]
    fn forget(&mut self) {
        self.seen.forget();
    }

    #[inline]
    fn child_failed(&mut self, now: Time) {
        self.retry.start(now);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look(&mut self, signals: Signals<S>, now: Time) -> Look {
        let retrying = self.retry.elapses(now);
        let due = match self.rate.polls(now, retrying) {
            Some(due) => due,
            None => !signals.complete || self.seen.update(signals.stamps) || retrying,
        };
        Look { due, renewed: due && (self.retrigger.signalled(signals.stamps) | retrying) }
    }

    #[inline]
    fn is_on_beat(&self) -> bool {
        self.rate.polled_last()
    }

    #[inline]
    fn is_paced(&self) -> bool {
        self.rate.next_poll().is_some()
    }

    #[inline]
    fn schedule(&self, signals: Signals<S>, pending: bool, schedule: &mut Schedule) {
        schedule.add(self.retry.wake());
        match self.rate.next_poll() {
            Some(time) => schedule.add(Wake::At(time)),
            None if pending || !signals.complete => schedule.add(Wake::NextTick),
            None => {
                schedule.signalled |= self.seen.differs(&signals.stamps);
                schedule.watching |= signals.silent;
            }
        }
    }
}

/// An option that the guard does not have.
#[derive(Clone, Debug, Default)]
pub struct Absent;

/// `polling_rate`.
pub trait Pace {
    #[inline]
    fn restart(&mut self, _now: Time) {}

    /// Whether to poll now, or `None` if there is no rate to go by.
    #[inline]
    fn polls(&mut self, _now: Time, _forced: bool) -> Option<bool> {
        None
    }

    #[inline]
    fn polled_last(&self) -> bool {
        true
    }

    #[inline]
    fn next_poll(&self) -> Option<Time> {
        None
    }
}

impl Pace for Absent {}

#[derive(Clone, Debug, Default)]
pub struct PollingRate {
    pub period: Duration,
    pub(crate) next: Time,
    polled_last: bool,
}

impl Pace for PollingRate {
    #[inline]
    fn restart(&mut self, now: Time) {
        self.next = now + self.period;
    }

    #[inline]
    fn polls(&mut self, now: Time, forced: bool) -> Option<bool> {
        self.polled_last = forced || now >= self.next;
        if self.polled_last {
            self.restart(now);
        }
        Some(self.polled_last)
    }

    #[inline]
    fn polled_last(&self) -> bool {
        self.polled_last
    }

    #[inline]
    fn next_poll(&self) -> Option<Time> {
        Some(self.next)
    }
}

/// `retrigger`. It has a snapshot of its own, because an evaluation without a signal must not fire it.
pub trait Renewal<S> {
    /// Whether a signal has fired since the last call.
    #[inline]
    fn signalled(&mut self, _: S) -> bool {
        false
    }
}

impl<S> Renewal<S> for Absent {}

impl<S: Stamps> Renewal<S> for Seen<S> {
    #[inline]
    fn signalled(&mut self, stamps: S) -> bool {
        let before = self.clone();
        self.update(stamps) && before.means_a_signal(&stamps)
    }
}

/// `retry_after`.
pub trait SecondChance {
    #[inline]
    fn start(&mut self, _now: Time) {}

    #[inline]
    fn cancel(&mut self) {}

    /// True once, when the delay is over.
    #[inline]
    fn elapses(&mut self, _now: Time) -> bool {
        false
    }

    #[inline]
    fn wake(&self) -> Wake {
        Wake::Idle
    }
}

impl SecondChance for Absent {}

#[derive(Clone, Debug, Default)]
pub struct RetryAfter {
    pub period: Duration,
    pub(crate) at: Option<Time>,
}

impl SecondChance for RetryAfter {
    #[inline]
    fn start(&mut self, now: Time) {
        self.at = Some(now + self.period);
    }

    #[inline]
    fn cancel(&mut self) {
        self.at = None;
    }

    #[inline]
    fn elapses(&mut self, now: Time) -> bool {
        self.at.take_if(|at| now >= *at).is_some()
    }

    #[inline]
    fn wake(&self) -> Wake {
        self.at.map_or(Wake::Idle, Wake::At)
    }
}
