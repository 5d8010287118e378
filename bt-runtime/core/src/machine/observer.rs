//! The timers of an observer: `polling_rate` and `retry_after`.

use super::{Blank, Frame};
use crate::{Time, Wake};

#[derive(Clone, Debug)]
pub struct PollingRate {
    pub period: Time,
    pub next: Time,
    has_polled: bool,
}

impl Blank for PollingRate {
    const BLANK: Self = Self { period: Time::ZERO, next: Time::ZERO, has_polled: false };
}

impl PollingRate {
    #[inline]
    pub fn set_period(&mut self, nanos: u64) {
        self.period = Time::from_nanos(nanos);
    }

    #[inline]
    pub fn restart(&mut self, frame: &mut Frame<'_>) {
        self.next = frame.after(self.period.as_nanos());
    }

    /// Whether to look in this tick. If so, the next period starts.
    #[inline]
    pub fn polls(&mut self, is_forced: bool, frame: &mut Frame<'_>) -> bool {
        self.has_polled = is_forced || frame.has_reached(self.next);
        if self.has_polled {
            self.restart(frame);
        }
        self.has_polled
    }

    /// What [`PollingRate::polls`] said last.
    #[inline]
    #[must_use]
    pub fn has_polled(&self) -> bool {
        self.has_polled
    }

    #[inline]
    #[must_use]
    pub fn wake(&self) -> Wake {
        Wake::At(self.next)
    }
}

#[derive(Clone, Debug)]
pub struct RetryAfter {
    pub period: Time,
    pub at: Option<Time>,
}

impl Blank for RetryAfter {
    const BLANK: Self = Self { period: Time::ZERO, at: None };
}

impl RetryAfter {
    #[inline]
    pub fn set_period(&mut self, nanos: u64) {
        self.period = Time::from_nanos(nanos);
    }

    #[inline]
    pub fn restart(&mut self, frame: &mut Frame<'_>) {
        self.at = Some(frame.after(self.period.as_nanos()));
    }

    #[inline]
    pub fn cancel(&mut self) {
        self.at = None;
    }

    /// True once, when the delay is over.
    #[inline]
    pub fn expires(&mut self, frame: &Frame<'_>) -> bool {
        self.at.take_if(|at| frame.has_reached(*at)).is_some()
    }

    #[inline]
    #[must_use]
    pub fn wake(&self) -> Wake {
        self.at.map_or(Wake::Idle, Wake::At)
    }
}
