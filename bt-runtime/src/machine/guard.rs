//! The rules of a guard that observes. The emitted machine decides where they apply, and halts.

use super::{Arming, Host, Input, Look, Probe, Query, ReadSignals, Schedule, Signals, Stamps, State, Watch};
use super::{catch, observed, passed, peek, required};
use crate::Status;
use core::marker::PhantomData;

/// Gives each guard its own copy of the code here, but only in an optimized build. `call` says why.
#[cfg(not(debug_assertions))]
pub type Apart<const NODE: usize> = [(); NODE];
#[cfg(debug_assertions)]
pub type Apart<const NODE: usize> = ();

/// One guard of one tree, as a constant.
pub struct Guard<S, Cx: ?Sized, O: Watch, Which> {
    pub which: PhantomData<Which>,
    pub node: u32,
    /// Where its [`Arming`] is kept, if it aborts lower priorities.
    pub slot: Option<usize>,
    /// The entry condition, with `invert` applied.
    pub gate: Query<S, Cx, bool>,
    /// `evaluate_for_observer`, likewise.
    pub instead: Option<Query<S, Cx, bool>>,
    pub signals: ReadSignals<S, Cx, O::Stamps>,
    pub observer: fn(&S) -> &O,
    pub observer_mut: fn(&mut S) -> &mut O,
}

/// What a guard with `self` does about its running child.
pub enum Verdict {
    Resume,
    Restart,
    Abort,
}

impl<S: State, Cx: ?Sized, O: Watch, Which> Guard<S, Cx, O, Which> {
    /// Tests the gate. One that refuses entry is armed, with a false baseline.
    #[inline]
    pub fn enter<H: Host<Cx>>(&self, state: &mut S, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> bool {
        self.start(state, cx, host, input);
        let open = passed(required::<S, Cx, H, bool>(cx, host, self.node, |cx| (self.gate)(state, cx)), host.frame());
        if !open {
            self.arm(state, Arming::Low);
        }
        open
    }

    /// Decides, just before its child is resumed, whether the child may go on.
    #[inline]
    pub fn check<H: Host<Cx>>(&self, state: &mut S, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> Verdict {
        if input.again || host.unwinding() {
            return Verdict::Resume;
        }
        let look = self.look(state, cx, host, input, true);
        if !look.due {
            return Verdict::Resume;
        }
        let result = required::<S, Cx, H, bool>(cx, host, self.node, |cx| self.watched()(state, cx));
        host.trace(self.node, Probe::Polled(result == Some(true)));
        match result {
            Some(true) if look.renewed => {
                host.trace(self.node, Probe::Retriggers);
                return Verdict::Restart;
            }
            Some(true) => return Verdict::Resume,
            Some(false) => host.frame().fail(),
            None => {}
        }
        host.trace(self.node, Probe::AbortsSelf);
        // The snapshot dates from before the halt, so a change that a hook makes is noticed.
        self.arm(state, Arming::Low);
        self.distrust_gate(state);
        Verdict::Abort
    }

    /// Arms the guard after its child has ended. The baseline is the entry condition as it is now.
    #[inline]
    pub fn child_ended<H: Host<Cx>>(
        &self,
        state: &mut S,
        cx: &mut Cx,
        host: &mut H,
        input: &Input<'_>,
        status: Status,
    ) {
        self.start(state, cx, host, input);
        if status == Status::Failure {
            (self.observer_mut)(state).child_failed(input.now);
        }
        let holds = self.observe(state, cx, host, self.gate) == Some(true);
        self.arm(state, Arming::baseline(holds));
    }

    /// Lets the guard look, if it is armed, and says whether it wants to abort a later branch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stirs<H: Host<Cx>>(
        &self,
        state: &mut S,
        cx: &mut Cx,
        host: &mut H,
        input: &Input<'_>,
        surely_armed: bool,
    ) -> bool {
        let Some(slot) = self.slot else { return false };
        let is_low = if surely_armed {
            Arming::is_low_if_armed(state.armed(), slot)
        } else {
            Arming::Low.is_in(state.armed(), slot)
        };
        // The two calls are alike, but nearly every look finds a false condition still false, and
        // with `Low` as a constant that case compiles to a test and no store.
        if is_low {
            return self.stirs_from(Arming::Low, state, cx, host, input);
        }
        cold();
        match Arming::get(state.armed(), slot) {
            Arming::Off => false,
            arming => self.stirs_from(arming, state, cx, host, input),
        }
    }

    #[inline]
    fn stirs_from<H: Host<Cx>>(
        &self,
        before: Arming,
        state: &mut S,
        cx: &mut Cx,
        host: &mut H,
        input: &Input<'_>,
    ) -> bool {
        let look = self.look(state, cx, host, input, before != Arming::Low);
        if !look.due {
            return before == Arming::Pending && (self.observer)(state).is_on_beat();
        }
        let holds = self.observe(state, cx, host, self.watched()) == Some(true);
        host.trace(self.node, Probe::Polled(holds));
        let after = before.after(holds, look.renewed);
        if after != before {
            cold();
            self.arm(state, after);
        }
        after == Arming::Pending
    }

    /// What [`Guard::stirs`] said in this tick.
    #[inline]
    pub fn stirred(&self, state: &S) -> bool {
        self.arming(state) == Arming::Pending && (self.observer)(state).is_on_beat()
    }

    /// Adds when it has to look at its running child.
    #[inline]
    pub fn schedule(&self, state: &S, cx: &Cx, schedule: &mut Schedule) {
        let pending = self.arming(state) == Arming::Pending;
        (self.observer)(state).schedule(self.peek(state, cx), pending, schedule);
    }

    /// Adds when it has to look, if it is armed.
    #[inline]
    pub fn schedule_armed(&self, state: &S, cx: &Cx, schedule: &mut Schedule) {
        if self.arming(state) != Arming::Off {
            self.schedule(state, cx, schedule);
        }
    }

    /// Its signals, outside a tick.
    #[inline]
    pub fn peek(&self, state: &S, cx: &Cx) -> Signals<O::Stamps> {
        peek(state, cx, None, self.signals)
    }

    #[inline]
    pub fn arming(&self, state: &S) -> Arming {
        self.slot.map_or(Arming::Off, |slot| Arming::get(state.armed(), slot))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn arm(&self, state: &mut S, arming: Arming) {
        if let Some(slot) = self.slot {
            arming.store(state.armed_mut(), slot);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn watched(&self) -> Query<S, Cx, bool> {
        self.instead.unwrap_or(self.gate)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start<H: Host<Cx>>(&self, state: &mut S, cx: &mut Cx, host: &mut H, input: &Input<'_>) {
        let signals = self.read_signals(state, cx, host, input);
        (self.observer_mut)(state).start(signals.stamps, input.now);
        self.distrust_gate(state);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_signals<H: Host<Cx>>(&self, state: &S, cx: &mut Cx, host: &mut H, input: &Input<'_>) -> Signals<O::Stamps> {
        if const { O::Stamps::LEN == 0 } {
            return Signals::UNREADABLE;
        }
        observed::<S, Cx, H, _>(cx, host, self.node, |cx| (self.signals)(state, cx, input.given_waker()))
            .unwrap_or(Signals::UNREADABLE)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn observe<H: Host<Cx>, T>(&self, state: &S, cx: &mut Cx, host: &mut H, query: Query<S, Cx, T>) -> Option<T> {
        observed::<S, Cx, H, T>(cx, host, self.node, |cx| query(state, cx))
    }

    /// The gate's answer says nothing about `evaluate_for_observer`, so that needs no signal at first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distrust_gate(&self, state: &mut S) {
        if self.instead.is_some() {
            (self.observer_mut)(state).forget();
        }
    }

    /// Asks the observer whether to evaluate. `believed` is what the condition was when last seen.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look<H: Host<Cx>>(&self, state: &mut S, cx: &mut Cx, host: &mut H, input: &Input<'_>, believed: bool) -> Look {
        let signals = self.read_signals(state, cx, host, input);
        let look = (self.observer_mut)(state).look(signals, input.now);
        if H::TRACED && host.audits() && !look.due && !(self.observer)(state).is_paced() {
            let holds = matches!(catch(|| self.watched()(state, cx)), Ok(Ok(true)));
            if holds != believed {
                host.trace(self.node, Probe::MissedSignal);
            }
        }
        look
    }
}

/// Tells the optimizer that this path is rare.
#[cold]
#[inline]
fn cold() {}
