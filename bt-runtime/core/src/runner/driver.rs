//! What every way of running shares: the steps of one poll, and the choice of when to poll next.

use super::fairness::{Round, has_budget};
use crate::{Outcome, Request, Schedule, Step, Time, Tree};
use core::marker::PhantomData;
use core::task::Waker;
use core::time::Duration;

pub(super) const DEFAULT_PERIOD: Duration = Duration::from_millis(10);

/// One poll takes at most this many steps, and starts none after this long. Then others get their turn.
const MAX_STEPS: u32 = 128;
const MAX_POLL: Duration = Duration::from_millis(1);

/// Observers may set each other off for ever. After this many looks in one poll, the next waits for the beat.
const MAX_LOOKS: u32 = 16;

/// A paused clock moves only while every task sleeps. So a run that has been busy for this many polls with no
/// end in sight, and in no time at all, sleeps between polls.
const MAX_TIMELESS_POLLS: u16 = 4096;

/// A run of a tree. Dropping it before the end halts the tree.
pub(super) struct Driver<'a, T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E> {
    tree: &'a mut T,
    cx: &'a mut Cx,
    pub period: Duration,
    /// The next periodic tick, while the tree wants those.
    beat: Option<Time>,
    /// What the next poll begins with.
    pub request: Request,
    is_catching_up: bool,
    is_alone: bool,
    timeless_polls: u16,
    has_ended: bool,
    signature: PhantomData<fn(E) -> V>,
}

/// What to do after a poll.
pub(super) enum Next<V> {
    End(Outcome<V>),
    /// Poll again, once others have had their turn.
    Yield,
    /// Sleep until the waker is woken, or until this time if there is one.
    Sleep(Option<Time>),
}

impl<'a, T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E> Driver<'a, T, Cx, V, E> {
    #[inline]
    pub fn new(tree: &'a mut T, cx: &'a mut Cx) -> Self {
        Self {
            tree,
            cx,
            period: DEFAULT_PERIOD,
            beat: None,
            request: Request::Tick,
            is_catching_up: false,
            is_alone: true,
            timeless_polls: 0,
            has_ended: false,
            signature: PhantomData,
        }
    }

    /// Takes a tick, and then any steps that should not wait. Those call no running action again.
    #[inline]
    pub fn poll(&mut self, clock: &impl Fn() -> Time, waker: &Waker) -> Next<V> {
        assert!(!self.has_ended, "the future of a tree's run was polled after it had ended");
        let (began, round) = (clock(), Round::new(self.is_catching_up, self.is_alone));
        let (mut now, mut request, mut steps) = (began, core::mem::take(&mut self.request), 1);
        let mut looks = 0;
        loop {
            let mut step = Step::new(now).with_request(request).with_waker(waker).with_clock(clock);
            step.exchange.round = Some(&round);
            let outcome = self.tree.tick_with(self.cx, &mut step);
            if !outcome.is_running() {
                self.has_ended = true;
                return Next::End(outcome);
            }
            self.is_catching_up = round.needs_catching_up();
            self.is_alone &= step.exchange.running_futures.get() < 2;

            let mut schedule = Schedule::default();
            self.tree.schedule(self.cx, &mut schedule);
            // A loop over futures is paced by them, as `loop { recv().await }` is.
            let goes_on = step.future_ended() && schedule.looping;
            // A look also starts the next iteration of a loop, which may signal again.
            let most_looks = if schedule.looping { 1 } else { MAX_LOOKS };
            if goes_on {
                now = clock();
                if steps >= MAX_STEPS || now - began >= MAX_POLL || !has_budget() {
                    return if schedule.now { Next::Yield } else { self.stay_busy(&schedule, began, now) };
                }
            } else if schedule.signalled && !schedule.now && looks < most_looks {
                (now, looks) = (clock(), looks + 1);
            } else {
                return self.rest(schedule, now, clock);
            }
            (request, steps) = (Request::Notify, steps + 1);
        }
    }

    /// Chooses the next poll, after a step at `now`.
    #[inline]
    fn rest(&mut self, mut schedule: Schedule, now: Time, clock: &impl Fn() -> Time) -> Next<V> {
        // Two things wait for the beat, though `next_wake` would have them at once, since either could go
        // on for ever: a signal that is left after the last look, and a deadline that this
        // tick has left overdue, as when a control node passes over a waiting child.
        let overdue = schedule.at.take_if(|at| *at <= now).is_some();
        let wants_beat = schedule.next_tick || schedule.lent_now || schedule.watching || schedule.signalled || overdue;
        self.beat = wants_beat.then(|| self.beat_after(now));

        if schedule.now {
            Next::Yield
        } else if self.beat == Some(now) {
            self.stay_busy(&schedule, now, clock())
        } else {
            self.timeless_polls = 0;
            Next::Sleep(schedule.at.into_iter().chain(self.beat).min())
        }
    }

    /// Goes on at once, unless that keeps the clock from moving.
    fn stay_busy(&mut self, schedule: &Schedule, began: Time, now: Time) -> Next<V> {
        self.timeless_polls = if now == began { self.timeless_polls.saturating_add(1) } else { 0 };
        if self.timeless_polls < MAX_TIMELESS_POLLS {
            return Next::Yield;
        }
        let nap = now + self.period.max(Duration::from_nanos(1));
        Next::Sleep(Some(schedule.at.filter(|at| *at > now).map_or(nap, |at| at.min(nap))))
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
