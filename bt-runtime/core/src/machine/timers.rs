//! The waits between a loop's iterations. Lengths are kept as `Time`s, which are half the size of a `Duration`.

use super::{Blank, Frame};
use crate::{Time, Wake};
use core::time::Duration;

/// A timer that stands still while a `sequence(resume)` keeps its place.
pub trait Shift {
    fn shift(&mut self, nanos: u64);
}

impl Shift for Time {
    #[inline]
    fn shift(&mut self, nanos: u64) {
        *self = Self::from_nanos(self.as_nanos().saturating_add(nanos));
    }
}

/// A loop's `pause`, `backoff` and `max_pause`.
#[derive(Clone, Debug)]
pub struct Pause {
    pub next: Time,
    pub backoff: f64,
    pub max: Time,
    pub until: Option<Time>,
}

impl Blank for Pause {
    const BLANK: Self = Self { next: Time::ZERO, backoff: 1.0, max: Time::MAX, until: None };
}

impl Pause {
    #[inline]
    pub fn start_pause(&mut self, nanos: u64) {
        *self = Self { next: Time::from_nanos(nanos), ..Self::BLANK };
    }

    /// From the bits of an `f64`.
    #[inline]
    pub fn set_backoff(&mut self, bits: u64) {
        self.backoff = f64::from_bits(bits);
    }

    #[inline]
    pub fn set_max(&mut self, nanos: u64) {
        self.max = Time::from_nanos(nanos);
        self.next = self.next.min(self.max);
    }

    /// Starts the next pause, and says whether there is one: zero is no pause.
    #[inline]
    pub fn begin<const BACKS_OFF: bool>(&mut self, frame: &mut Frame<'_>) -> bool {
        let nanos = self.take_length::<BACKS_OFF>();
        self.wait_for(nanos, frame)
    }

    /// The same for a range, of which this is the start.
    pub fn begin_up_to<const BACKS_OFF: bool>(&mut self, longest: &mut Self, frame: &mut Frame<'_>) -> bool {
        let nanos = frame.draw_between(self.take_length::<BACKS_OFF>(), longest.take_length::<BACKS_OFF>());
        self.wait_for(nanos, frame)
    }

    /// The constant keeps floating point routines out of loops without `backoff`.
    #[inline]
    fn take_length<const BACKS_OFF: bool>(&mut self) -> u64 {
        let nanos = self.next.as_nanos();
        if BACKS_OFF && nanos > 0 && self.backoff != 1.0 {
            let longer = Duration::try_from_secs_f64(self.next.as_duration().as_secs_f64() * self.backoff);
            self.next = longer.map_or(self.max, |longer| Time::from(longer).min(self.max));
        }
        nanos
    }

    #[inline]
    fn wait_for(&mut self, nanos: u64, frame: &mut Frame<'_>) -> bool {
        self.until = (nanos > 0).then(|| frame.after(nanos));
        self.until.is_some()
    }

    #[inline]
    #[must_use]
    pub fn is_over(&self, frame: &Frame<'_>) -> bool {
        self.until.is_none_or(|until| frame.has_reached(until))
    }

    #[inline]
    #[must_use]
    pub fn wake(&self, without_pause: Wake) -> Wake {
        self.until.map_or(without_pause, Wake::At)
    }
}

impl Shift for Pause {
    #[inline]
    fn shift(&mut self, nanos: u64) {
        self.until.iter_mut().for_each(|until| until.shift(nanos));
    }
}

/// A loop's `every`.
#[derive(Clone, Debug)]
pub struct Beat {
    pub period: Time,
    /// The first beat on which no iteration has started.
    pub next: Time,
}

impl Blank for Beat {
    const BLANK: Self = Self { period: Time::ZERO, next: Time::ZERO };
}

impl Beat {
    #[inline]
    pub fn start_beat(&mut self, nanos: u64, frame: &mut Frame<'_>) {
        *self = Self { period: Time::from_nanos(nanos), next: frame.after(0) };
    }

    /// As an iteration starts.
    #[inline]
    pub fn take_beat(&mut self, frame: &Frame<'_>) {
        self.drop_beats_before(frame.input.now.as_nanos().saturating_add(1));
    }

    /// As one ends. Says whether the next beat is still to come.
    #[inline]
    pub fn begin(&mut self, frame: &mut Frame<'_>) -> bool {
        self.drop_beats_before(frame.after(0).as_nanos());
        !self.is_over(frame)
    }

    #[inline]
    fn drop_beats_before(&mut self, nanos: u64) {
        let (late, period) = (nanos.saturating_sub(self.next.as_nanos()), self.period.as_nanos());
        if late > 0 && period > 0 {
            self.next.shift(late.div_ceil(period).saturating_mul(period));
        }
    }

    #[inline]
    #[must_use]
    pub fn is_over(&self, frame: &Frame<'_>) -> bool {
        self.period == Time::ZERO || frame.has_reached(self.next)
    }

    #[inline]
    #[must_use]
    pub fn wake(&self, without_beat: Wake) -> Wake {
        if self.period == Time::ZERO { without_beat } else { Wake::At(self.next) }
    }
}

impl Shift for Beat {
    #[inline]
    fn shift(&mut self, nanos: u64) {
        self.next.shift(nanos);
    }
}
