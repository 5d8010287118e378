//! What every way of running shares: one tick, and the choice of when to take the next.

use crate::wake::Schedule;
use crate::{Outcome, Step, Time, Tree};
use core::marker::PhantomData;
use core::task::Waker;
use core::time::Duration;

pub(super) const DEFAULT_PERIOD: Duration = Duration::from_millis(10);

/// A run of a tree. Dropping it before the end halts the tree.
pub(super) struct Driver<'a, T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E> {
    tree: &'a mut T,
    cx: &'a mut Cx,
    pub period: Duration,
    /// The next periodic tick, while the tree wants those.
    beat: Option<Time>,
    has_ended: bool,
    signature: PhantomData<fn(E) -> V>,
}

/// What to do after a tick.
pub(super) enum Next<V> {
    End(Outcome<V>),
    /// Tick again, once others have had their turn.
    Yield,
    /// Sleep until the waker is woken, or until this time if there is one.
    Sleep(Option<Time>),
}

impl<'a, T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E> Driver<'a, T, Cx, V, E> {
    #[inline]
    pub fn new(tree: &'a mut T, cx: &'a mut Cx) -> Self {
        Self { tree, cx, period: DEFAULT_PERIOD, beat: None, has_ended: false, signature: PhantomData }
    }

    #[inline]
    pub fn tick(&mut self, now: Time, waker: &Waker) -> Next<V> {
        assert!(!self.has_ended, "the future of a tree's run was polled after it had ended");
        let outcome = self.tree.tick_with(self.cx, &mut Step::new(now).with_waker(waker));
        if !outcome.is_running() {
            self.has_ended = true;
            return Next::End(outcome);
        }

        let mut schedule = Schedule::default();
        self.tree.schedule(self.cx, &mut schedule);
        // Two things wait for the beat, though `next_wake` would have them at once, since either could go
        // on for ever: a signal, which the tree itself may send in every tick, and a deadline that this
        // tick has left overdue, as when a control node passes over a waiting child.
        let overdue = schedule.at.take_if(|at| *at <= now).is_some();
        let wants_beat = schedule.next_tick || schedule.watching || schedule.signalled || overdue;
        self.beat = wants_beat.then(|| self.beat_after(now));

        let deadline = schedule.at.into_iter().chain(self.beat).min();
        if schedule.now || deadline == Some(now) { Next::Yield } else { Next::Sleep(deadline) }
    }

    /// Keeps to the rhythm, so that a timer's lateness does not add up. Beats that were missed are dropped.
    #[inline]
    fn beat_after(&self, now: Time) -> Time {
        let latest = now + self.period;
        match self.beat {
            Some(beat) if now < beat => beat.min(latest),
            Some(beat) if now < beat + self.period => beat + self.period,
            _ => latest,
        }
    }
}

impl<T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E> Drop for Driver<'_, T, Cx, V, E> {
    #[inline]
    fn drop(&mut self) {
        if !self.has_ended {
            self.tree.halt(self.cx);
        }
    }
}
