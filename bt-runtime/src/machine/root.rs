//! The calls that users make on an outermost tree.

use super::{Compiled, Host, Input, Machine, Reporting, Schedule, State};
use crate::{Failure, Outcome, Request, Status, Step, Wake};
use core::any::Any;
use core::mem::ManuallyDrop;

const MAX_REGIONS_IN_REGISTERS: usize = 20;

/// A tree's state, with its random generator if `RANDOM` is 1.
#[derive(Clone, Debug)]
pub struct Root<S, const RANDOM: usize> {
    pub state: S,
    pub generator: Generator<RANDOM>,
}

/// Zero until it is seeded or first used. Bytes, so that an absent one does not raise the alignment.
#[derive(Clone, Debug)]
pub struct Generator<const PRESENT: usize>(pub [[u8; 8]; PRESENT]);

impl<S: State, const RANDOM: usize> Root<S, RANDOM> {
    #[inline]
    pub fn new(params: Option<S::Params>) -> Self {
        let mut state = S::default();
        state.swap_params(&mut { params });
        Self { state, generator: Generator([[0; 8]; RANDOM]) }
    }

    #[inline]
    pub fn seed(&mut self, seed: u64) {
        self.generator.0.fill(super::order::seeded(seed).to_le_bytes());
    }

    #[inline]
    pub fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
        if self.generator.0.first() == Some(&[0; 8]) {
            self.seed(draw());
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tick<T, Cx: ?Sized, H: Host<Cx>>(tree: &mut T, cx: &mut Cx, host: H, input: &Input<'_>) -> Outcome<T::Value>
where
    T: Compiled<State: Machine<Cx>>,
{
    // User code's panics are caught. A clean-up for others would force the host into memory in every tick.
    let mut host = ManuallyDrop::new(host);
    let (state, generator) = tree.parts();
    // The optimizer would split a tree in a local variable into registers. With many counters, that takes it minutes.
    if const { T::State::REGIONS > MAX_REGIONS_IN_REGISTERS } {
        core::hint::black_box(&raw const *state);
    }
    if let Some(generator) = generator.first() {
        host.frame().generator = u64::from_le_bytes(*generator);
    }
    let status = state.step_inline(cx, &mut *host, input);
    if let Some(generator) = generator.first_mut() {
        *generator = host.frame().generator.to_le_bytes();
    }
    // With a way out of its own, the optimizer can see that the usual tick leaves nothing to drop.
    if status == Status::Running && !host.unwinding() {
        drop(ManuallyDrop::into_inner(host));
        return Outcome::Running;
    }
    let outcome = match status {
        Status::Running => Outcome::Running,
        Status::Success => Outcome::Success(T::take_value(state)),
        Status::Failure => Outcome::Failure(host.frame().failure()),
    };
    let mut host = ManuallyDrop::into_inner(host);
    if host.unwinding() {
        state.halt(cx, &mut host);
        resume_panic(&mut host);
    }
    outcome
}

#[inline]
pub fn step<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    tree: &mut T,
    cx: &mut Cx,
    outer: &mut H,
    step: &mut Step<'_, Cx>,
    event: Option<&dyn Any>,
) -> Outcome<T::Value> {
    let request = step.request();
    let (input, on_error) = step.split(event);
    let host = Reporting { outer, on_error };
    match request {
        Request::Tick | Request::Notify => tick(tree, cx, host, &input),
        Request::Stop | Request::Halt => {
            halt(tree, cx, host);
            Outcome::Failure(Failure::stopped())
        }
    }
}

pub fn halt<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(tree: &mut T, cx: &mut Cx, mut host: H) {
    tree.parts().0.halt(cx, &mut host);
    resume_panic(&mut host);
}

pub fn reset<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(tree: &mut T, cx: &mut Cx, mut host: H) {
    let (state, _) = tree.parts();
    state.halt(cx, &mut host);
    state.forget(cx, &mut host);
    state.disarm();
    resume_panic(&mut host);
}

#[inline]
pub fn schedule<T: Compiled<State: Machine<Cx>>, Cx: ?Sized>(tree: &T, cx: &Cx, schedule: &mut Schedule) {
    if tree.state().is_running() {
        tree.state().schedule(cx, schedule);
    } else {
        schedule.add(Wake::Now);
    }
}

#[inline]
pub fn next_wake<T: Compiled<State: Machine<Cx>>, Cx: ?Sized>(tree: &T, cx: &Cx) -> Wake {
    let mut wanted = Schedule::default();
    schedule(tree, cx, &mut wanted);
    wanted.wake()
}

#[inline]
fn resume_panic<Cx: ?Sized, H: Host<Cx>>(host: &mut H) {
    if let Some(panic) = host.frame().panic.take() {
        #[cfg(feature = "std")]
        std::panic::resume_unwind(panic);
        #[cfg(not(feature = "std"))]
        match panic {}
    }
}
