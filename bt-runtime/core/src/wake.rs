use crate::Time;

/// When a tree next needs a tick.
///
/// Skipping ticks until then, or until an observed key changes or a future wakes, changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wake {
    /// It has work that it could do at once.
    Now,
    /// It polls something, so it wants every tick at your usual rate.
    NextTick,
    /// It waits for this time.
    At(Time),
    /// It waits only for signals and futures.
    Idle,
}

/// Collects all that a tree waits for, from [`Tree::schedule`](crate::Tree::schedule).
#[derive(Debug, Default)]
pub struct Schedule {
    pub(crate) now: bool,
    pub(crate) next_tick: bool,
    pub(crate) at: Option<Time>,
    /// A watched signal has fired. Apart from `now`, so that a runner does not spin on a tree that
    /// writes to its own keys.
    pub(crate) signalled: bool,
    /// An observer is watching something that another task might change with no wake-up.
    pub(crate) watching: bool,
    /// A child of a control node wants a tick at once.
    pub(crate) lent_now: bool,
    pub(crate) looping: bool,
}

impl Schedule {
    /// Adds one thing to wait for.
    #[inline]
    pub fn add(&mut self, wake: Wake) {
        match wake {
            Wake::Now => self.now = true,
            Wake::NextTick => self.next_tick = true,
            Wake::At(time) => self.at = Some(self.at.map_or(time, |earlier| earlier.min(time))),
            Wake::Idle => {}
        }
    }

    /// Adds what a loop waits for between two iterations. If that is a tick, and a future has just ended, a runner
    /// goes on at once.
    #[inline]
    pub fn add_loop(&mut self, wake: Wake) {
        self.looping |= matches!(wake, Wake::Now | Wake::NextTick);
        self.add(wake);
    }

    /// Says that the tree watches something that may change with no wake-up, so a runner looks once per period.
    #[inline]
    pub fn watch(&mut self) {
        self.watching = true;
    }

    /// Whether [`Schedule::watch`] was called.
    #[inline]
    #[must_use]
    pub fn is_watching(&self) -> bool {
        self.watching
    }

    /// Adds what the children of a control node wait for. The node may pass over one that wants a tick
    /// at once, for ever, so a runner lets that wait for the next period.
    #[inline]
    pub fn add_lent(&mut self, children: impl FnOnce(&mut Self)) {
        let now = core::mem::take(&mut self.now);
        children(self);
        self.lent_now |= core::mem::replace(&mut self.now, now);
    }

    /// The most urgent of them.
    #[inline]
    #[must_use]
    pub fn wake(&self) -> Wake {
        if self.now || self.lent_now || self.signalled {
            Wake::Now
        } else if self.next_tick {
            Wake::NextTick
        } else {
            self.at.map_or(Wake::Idle, Wake::At)
        }
    }
}
